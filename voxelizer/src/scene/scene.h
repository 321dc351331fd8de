/* The scene: flat arrays that refer to one another by index. */
#pragma once

#include "base/list.h"
#include "base/vector.h"

#include <voxelizer/scene.h>

#define VXL_ABSENT UINT32_MAX
#define VXL_MAX_TRIANGLES 1000000000U /* over all instances */
#define VXL_MAX_VERTICES 4000000000U
#define VXL_MAX_TEXELS 0x80000000U /* over all textures and their mipmaps */
enum { VXL_MAX_TEXTURE_SIDE = 32768, VXL_MAX_TEXTURE_LEVELS = 16 };

typedef struct vxl_position {
    float xyz[3];
} vxl_position;

typedef struct vxl_uv {
    float uv[2];
} vxl_uv;

typedef struct vxl_colour {
    float rgb[3]; /* linear */
} vxl_colour;

typedef struct vxl_face {
    uint32_t corners[3]; /* count from the mesh's first vertex */
} vxl_face;

typedef struct vxl_mesh {
    uint32_t first_position, first_uv, first_colour; /* the last two may be VXL_ABSENT */
    uint32_t first_face, face_count;                 /* only those that are finite and have an area */
    uint32_t listed_face_count, vertex_count;
    uint32_t texture; /* or VXL_ABSENT */
    uint32_t wrap[2];
    vxl_colour colour;
    double centre[3]; /* was subtracted from its positions */
} vxl_mesh;

typedef struct vxl_instance {
    vxl_affine to_world;
    uint32_t mesh;
} vxl_instance;

typedef struct vxl_texture {
    uint32_t width, height, level_count;
    uint32_t first_texel[VXL_MAX_TEXTURE_LEVELS]; /* each level halves the sides, rounding down */
} vxl_texture;

struct vxl_scene {
    VXL_LIST(vxl_position) positions;
    VXL_LIST(vxl_uv) uvs;
    VXL_LIST(vxl_colour) colours;
    VXL_LIST(vxl_face) faces;
    VXL_LIST(vxl_mesh) meshes;
    VXL_LIST(vxl_instance) instances;
    VXL_LIST(vxl_texture) textures;
    VXL_LIST(uint32_t) texels; /* sRGB, red in the low byte, top row first */
    uint64_t listed_triangles;
    uint64_t usable_triangles;
    uint64_t not_finite_triangles;
    double bounds_min[3], bounds_max[3];
    double projected_area; /* the triangles' shadows along all three axes, in world units */
};

/* Copies a mesh without placing it. `desc` has been checked, but its indices have not. */
vxl_status vxl_scene_append_mesh(vxl_context *context, vxl_scene *scene, const vxl_mesh_desc *desc);
/* Makes room for more instances, which hold this many triangles in all. */
vxl_status vxl_scene_reserve_instances(vxl_context *context, vxl_scene *scene, uint64_t instances,
                                       uint64_t triangles);
/* Adds an instance for which room was made. */
void vxl_scene_place(vxl_scene *scene, uint32_t mesh, const vxl_affine *to_world);
void vxl_scene_warn_not_finite(vxl_context *context, const char *name, uint64_t count);

/* Copies the pixels and makes their mipmaps. `desc` has been checked and its defaults filled in. */
vxl_status vxl_scene_append_texture(vxl_context *context, vxl_scene *scene, const vxl_texture_desc *desc);

static inline uint32_t vxl_level_side(uint32_t side, uint32_t level) {
    return side >> level ? side >> level : 1;
}

static inline void vxl_face_corners(const vxl_scene *scene, const vxl_mesh *mesh, uint32_t face,
                                    double corners[3][3]) {
    const uint32_t *indices = scene->faces.at[mesh->first_face + face].corners;
    for (int k = 0; k < 3; k++) {
        for (int axis = 0; axis < 3; axis++)
            corners[k][axis] = scene->positions.at[mesh->first_position + indices[k]].xyz[axis];
    }
}

/* The sum of a triangle's shadows along the three axes. Counts it if that is not finite. */
static inline double vxl_scene_measure(vxl_scene *scene, double corners[3][3]) {
    double normal[3];
    vxl_area_normal(corners[0], corners[1], corners[2], normal);
    const double area = vxl_sum_abs(normal);
    if (!isfinite(area))
        scene->not_finite_triangles++;
    return area;
}
