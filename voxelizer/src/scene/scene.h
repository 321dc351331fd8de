/* The scene: flat arrays that refer to one another by index. */
#pragma once

#include "base/arrays.h"
#include "base/id_names.h"
#include "base/input.h"
#include "base/text.h"
#include "scene/clouds.h"
#include "scene/patches.h"

#include <voxelizer/model.h>

#define VXL_MAX_TRIANGLES 1000000000U /* over all instances */
#define VXL_MAX_TEXELS 0x80000000U    /* over all textures and their mipmaps */
#define VXL_LIGHT_GREY 0.57758F       /* sRGB 200 */
enum { VXL_MAX_TEXTURE_SIDE = 32768, VXL_MAX_NODE_DEPTH = 1024 };

/* The scene's arrays, in the order of a baked scene's sections. Texels are sRGB, red in the low byte, top row
 * first. */
#define VXL_SCENE_ARRAYS(X)                                                                                  \
    X(float, floats)                                                                                         \
    X(vxl_face, faces)                                                                                       \
    X(vxl_mesh, meshes)                                                                                      \
    X(vxl_instance, instances)                                                                               \
    X(vxl_material, materials)                                                                               \
    X(vxl_texture, textures)                                                                                 \
    X(uint32_t, texels)                                                                                      \
    X(vxl_node, nodes)                                                                                       \
    X(vxl_joint, joints)                                                                                     \
    X(vxl_morph, morphs)                                                                                     \
    X(vxl_animation, animations)                                                                             \
    X(vxl_animation_channel, channels)                                                                       \
    X(double, numbers)                                                                                       \
    X(char, text)

struct vxl_scene {
#define VXL_DECLARE_ARRAY(type, name) VXL_LIST(type) name; // NOLINT(bugprone-macro-parentheses)
    VXL_SCENE_ARRAYS(VXL_DECLARE_ARRAY)
#undef VXL_DECLARE_ARRAY
    VXL_LIST(uint32_t) instance_ids; /* for the id channel; instances past its end have none */
    const vxl_id_names *id_names;    /* may be NULL; not owned */
    vxl_id_names *own_id_names;      /* what that points to, if the scene has names of its own */
    bool has_automatic_ids;          /* from a vxl_ids or VXL_SCENE_PART_IDS: their order means nothing */
    vxl_clouds clouds;               /* the totals' bounds include them */
    vxl_totals totals;
    vxl_origin origin;
    vxl_conversion conversion;
    bool is_assembly;          /* each root node stands for one model's file */
    bool has_turned_model;     /* of an assembly: the conversion of one of its models has a turn */
    bool is_turned;            /* it has been mirrored and rotated for its job's grid */
    vxl_patches patches;       /* sorted; only a scene that was loaded for one job has any */
    vxl_texts files;           /* the paths that the scene was read from */
    vxl_mapping baked;         /* unless empty, the arrays lie in it, and can change but not grow */
    vxl_mesh *migrated_meshes; /* holds the meshes if `baked` has records of an earlier version */
};

/* scene.c */
/* Copies a baked scene's arrays out of its mapping, so that they can grow. */
vxl_status vxl_scene_own_arrays(vxl_context *context, vxl_scene *scene);
vxl_status vxl_scene_add_name(vxl_context *context, vxl_scene *scene, vxl_word text, uint32_t *name);
vxl_status vxl_scene_reserve_numbers(vxl_context *context, vxl_scene *scene, size_t count);
/* Reserves room for one more mesh, whose faces and floats are then written after the last ones. */
vxl_status vxl_scene_reserve_mesh(vxl_context *context, vxl_scene *scene, uint64_t triangles,
                                  uint64_t floats);
/* Reserves room for more instances, which hold this many triangles in all. */
vxl_status vxl_scene_reserve_instances(vxl_context *context, vxl_scene *scene, uint64_t instances,
                                       uint64_t triangles);
/* Sets the stride and the offsets, for the slots whose bits are set. */
void vxl_mesh_lay_out(vxl_mesh *mesh, unsigned slots);
/* Appends a mesh whose faces and vertices have been written into the reserved room. */
vxl_mesh *vxl_scene_commit_mesh(vxl_scene *scene, vxl_mesh mesh);

/* channels.c. Refuses channels, given as bit c for channel c, whose maps were left out when the scene was
 * loaded. Warns of those that an earlier version of the baked format did not store. */
vxl_status vxl_scene_require_channels(vxl_context *context, const vxl_scene *scene, uint32_t channels);
/* The same in two steps, for a caller that does not keep the scene. */
uint32_t vxl_scene_lacks(const vxl_scene *scene);
vxl_status vxl_check_lacks(vxl_context *context, uint32_t lacks, uint32_t channels);

/* measure.c */
/* Chooses the point around which coordinates within these bounds are best kept as floats. */
void vxl_choose_centre(const vxl_bounds *bounds, double centre[3]);
/* Puts the mesh's usable faces first, and finds their count, bounds and projected areas. */
void vxl_mesh_measure(vxl_context *context, vxl_scene *scene, vxl_mesh *mesh);
/* Turns a transform of the mesh's original positions into one of its stored, recentred positions. */
vxl_affine vxl_uncentred(const vxl_affine *to_world, const vxl_mesh *mesh);
void vxl_bounds_include(vxl_bounds *bounds, const vxl_bounds *other);
void vxl_warn_not_finite(vxl_context *context, const char *name, uint64_t count);

/* pose.c */
/* Places every instance and measures the scene. A NULL `animation` gives the pose that the file saved. No
 * array grows, so a baked scene can be posed. */
vxl_status vxl_scene_pose(vxl_context *context, vxl_scene *scene, const vxl_animation *animation,
                          double seconds);
/* Measures the instances again, where they are. */
vxl_status vxl_scene_measure(vxl_context *context, vxl_scene *scene);
/* Moves the whole scene, in the pose that it has and in any later one, and measures it again. The transform
 * must have an inverse. */
vxl_status vxl_scene_transform(vxl_context *context, vxl_scene *scene, const vxl_affine *transform);

static inline void vxl_bounds_extend(vxl_bounds *bounds, const double point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        bounds->low[axis] = vxl_min(bounds->low[axis], point[axis]);
        bounds->high[axis] = vxl_max(bounds->high[axis], point[axis]);
    }
}

static inline const char *vxl_name_of(const vxl_scene *scene, uint32_t name) {
    return name ? scene->text.at + name : "";
}

static inline float *vxl_vertex_of(const vxl_scene *scene, const vxl_mesh *mesh, size_t vertex) {
    return scene->floats.at + mesh->first_float + vertex * mesh->stride;
}

static inline void vxl_face_corners(const vxl_scene *scene, const vxl_mesh *mesh, uint32_t face,
                                    double corners[3][3]) {
    const uint32_t *indices = scene->faces.at[mesh->first_face + face].corners;
    for (int k = 0; k < 3; k++) {
        const float *position = vxl_vertex_of(scene, mesh, indices[k]);
        for (int axis = 0; axis < 3; axis++)
            corners[k][axis] = position[axis];
    }
}

static inline vxl_alpha_mode vxl_alpha_of(const vxl_scene *scene, const vxl_sampler *sampler) {
    return sampler->texture == VXL_ABSENT ? VXL_ALPHA_OPAQUE
                                          : (vxl_alpha_mode)scene->textures.at[sampler->texture].alpha;
}

static inline uint32_t vxl_id_of_instance(const vxl_scene *scene, uint32_t instance) {
    return instance < scene->instance_ids.count ? scene->instance_ids.at[instance] : 0;
}

static inline bool vxl_scene_has_ids(const vxl_scene *scene) {
    return scene->instance_ids.count > 0 || vxl_clouds_have_ids(&scene->clouds);
}

/* Whether it has neither a point nor a triangle with an area. */
static inline bool vxl_scene_is_empty(const vxl_scene *scene) {
    return scene->totals.usable_triangles == 0 && scene->clouds.count == 0;
}

#define VXL_TEXEL_ALPHA 0xFF000000U

/* A scene that was loaded for one job may have only patches of a level. The last level is always whole. */
static inline bool vxl_level_is_whole(const vxl_texture *texture, uint32_t level) {
    return texture->first_texel[level] != VXL_ABSENT;
}
