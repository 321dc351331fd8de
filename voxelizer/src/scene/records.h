/* The records of a scene's arrays. A baked scene is these written out, so docs/vxb-format.md describes them
 * too, they have no padding, and changing one takes a new version of that format. */
#pragma once

#include "base/table.h"
#include "base/vector.h"

enum { VXL_MAX_TEXTURE_LEVELS = 16 };

/* Every `name` here is an offset into the scene's `text`. Offset 0 is the empty name. */

/* A box, and a sphere about its middle. Empty if `low` is above `high`. */
typedef struct vxl_bounds {
    double low[3], high[3];
    double radius;
} vxl_bounds;

#define VXL_NO_BOUNDS ((vxl_bounds){{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, 0})

typedef struct vxl_totals {
    uint64_t listed_triangles, usable_triangles, not_finite_triangles; /* over all instances */
    vxl_bounds bounds;
    double projected_area; /* of the triangles, summed over the three axes, in world units */
    double float_step;     /* the coarsest rounding of any coordinate, in world units */
} vxl_totals;

typedef struct vxl_origin {
    uint64_t vertices;      /* before deindexing */
    double metres_per_unit; /* 0 if unknown */
    double step; /* the coarsest rounding of a position in the file, where the meshes do not show it */
} vxl_origin;

/* Whether a scene's floats are those of its file, or have lost digits that the file had. */
typedef enum vxl_rounding {
    VXL_NOT_ROUNDED,   /* the file has floats itself, or its numbers were recentred first */
    VXL_PARTS_ROUNDED, /* each vertex and each node's move became a float */
    VXL_MAP_ROUNDED    /* positions in the world became floats too, as in an IFC that Assimp read */
} vxl_rounding;

/* From here on floats step by a thousandth: a millimetre, if the unit is a metre. */
#define VXL_FAR_FROM_ORIGIN 8192.0

/* The advice that messages give for VXL_MAP_ROUNDED. */
#define VXL_INSTALL_IFC_CONVERT                                                                              \
    "install IfcOpenShell (conda-forge's package ifcopenshell) so that its IfcConvert is on PATH"

/* The turn and scale that loading applied to the file's own coordinates. Zeroed, it applied none. */
typedef struct vxl_conversion {
    int8_t axes[3];   /* for x, y and z: which of the file's it is, counted from 1, and negated if reversed */
    uint8_t rounding; /* a vxl_rounding */
    uint8_t reserved[4];
    double scale;
} vxl_conversion;

typedef struct vxl_face {
    uint32_t corners[3]; /* count from the mesh's first vertex */
} vxl_face;

/* The attributes that a vertex may have, in the order in which they are stored. */
typedef enum vxl_slot {
    VXL_SLOT_POSITION,
    VXL_SLOT_NORMAL,  /* of any length. Where it is zero or not finite, the face's normal holds. */
    VXL_SLOT_TANGENT, /* x, y, z and the bitangent's sign */
    /* The UVs of each map, with its transform applied and v pointing down. Maps that have the same UVs may
     * have the same offset. */
    VXL_SLOT_UV,
    VXL_SLOT_MASK_UV,
    VXL_SLOT_METALLIC_UV,
    VXL_SLOT_ROUGHNESS_UV,
    VXL_SLOT_EMISSION_UV,
    VXL_SLOT_COLOUR,     /* linear r, g, b and alpha */
    VXL_SLOT_INFLUENCES, /* pairs of a joint's number within the mesh, and its weight */
    VXL_SLOT_COUNT
} vxl_slot;

/* Loops over the slots that hold a map's UVs. */
#define VXL_EACH_MAP_SLOT(slot)                                                                              \
    for (vxl_slot slot = VXL_SLOT_UV; (slot) <= VXL_SLOT_EMISSION_UV;                                        \
         (slot)++) // NOLINT(bugprone-macro-parentheses)

typedef struct vxl_sampler {
    uint32_t texture; /* or VXL_ABSENT */
    uint32_t wrap[2];
} vxl_sampler;

/* A material as it applies to one mesh. The fields mean the same as those of vxl_mesh_desc. */
typedef struct vxl_appearance {
    float colour[4];
    float cutoff;
    uint32_t has_vertex_alpha;
    vxl_sampler colour_map, mask;
    /* Each factor multiplies its map, and a map whose factor is 0 is absent. Metallic is its texture's red
     * and roughness its green, both after decoding from sRGB. The maps' alpha is ignored. */
    float metallic, roughness;
    float emission[3]; /* linear, and it may exceed 1 */
    vxl_sampler metallic_map, roughness_map, emission_map;
} vxl_appearance;

#define VXL_NO_SAMPLER ((vxl_sampler){VXL_ABSENT})

/* The sampler whose UVs are in that slot. As with strchr(), the result is only as writable as the argument.
 */
static inline vxl_sampler *vxl_sampler_in(const vxl_appearance *appearance, vxl_slot slot) {
    return (vxl_sampler *)(slot == VXL_SLOT_UV             ? &appearance->colour_map
                           : slot == VXL_SLOT_MASK_UV      ? &appearance->mask
                           : slot == VXL_SLOT_METALLIC_UV  ? &appearance->metallic_map
                           : slot == VXL_SLOT_ROUGHNESS_UV ? &appearance->roughness_map
                                                           : &appearance->emission_map);
}

/* What a mesh's model has, but the mesh lacks. */
enum {
    VXL_LACKS_METALLIC_MAP = 1,
    VXL_LACKS_ROUGHNESS_MAP = 2,
    VXL_LACKS_PBR = 4 /* it was baked in a version without metallic, roughness and emission */
};

/* The triangles of one object that share a material. */
typedef struct vxl_mesh {
    uint64_t first_float;
    uint32_t vertex_count, stride;    /* the stride and the offsets are in floats */
    uint32_t offsets[VXL_SLOT_COUNT]; /* 0 for an absent attribute; the position is always at 0 */
    uint32_t first_face, listed_face_count;
    uint32_t face_count; /* those that are finite and have an area, which come first */
    uint32_t not_finite_face_count;
    uint32_t first_joint, joint_count, influence_count;
    uint32_t first_morph, morph_count;
    uint32_t material; /* or VXL_ABSENT */
    uint32_t is_posed; /* it is an instance's deformed copy of another mesh */
    vxl_appearance appearance;
    uint16_t lacks; /* VXL_LACKS_ flags */
    uint16_t morphs_have_normals;
    double centre[3]; /* was subtracted from its positions */
    vxl_bounds bounds;
    double projected_areas[3]; /* the summed area of its faces, as seen along each axis */
} vxl_mesh;

typedef struct vxl_instance {
    vxl_affine to_world; /* from the mesh's positions as they are stored */
    uint32_t mesh;
    uint32_t node;         /* or VXL_ABSENT */
    uint32_t rest_mesh;    /* the mesh that `mesh` is a posed copy of, or VXL_ABSENT */
    uint32_t first_weight; /* in the scene's `numbers`: each morph target's saved weight */
} vxl_instance;

typedef struct vxl_material {
    uint32_t name, texture;
    float colour[4];
} vxl_material;

typedef struct vxl_texture {
    uint32_t name;
    uint32_t width, height, level_count;
    uint32_t alpha;            /* a vxl_alpha_mode. A cut-out's is the share of each texel that is left. */
    uint16_t alpha_is_a_guess; /* the file does not say that it is a cut-out */
    uint16_t holds_values;     /* its red is metallic and its green roughness */
    uint32_t first_texel[VXL_MAX_TEXTURE_LEVELS]; /* each level halves the sides, rounding down */
} vxl_texture;

typedef enum vxl_path { VXL_PATH_TRANSLATION, VXL_PATH_ROTATION, VXL_PATH_SCALE, VXL_PATH_WEIGHT } vxl_path;

/* Translation, rotation and scale, indexed by vxl_path. A rotation is a quaternion x, y, z, w; the other two
 * leave their fourth number 0. */
typedef struct vxl_trs {
    double of[VXL_PATH_WEIGHT][4];
} vxl_trs;

#define VXL_IDENTITY_TRS ((vxl_trs){{{0}, {0, 0, 0, 1}, {1, 1, 1}}})

typedef struct vxl_node {
    uint32_t name;
    uint32_t parent; /* an earlier node, or VXL_ABSENT */
    uint64_t triangles;
    vxl_affine to_parent;
    vxl_trs parts;     /* `to_parent` taken apart, for an animation that replaces only some of it */
    vxl_bounds bounds; /* in the world, with its descendants */
} vxl_node;

/* The flags of a mesh's last joint. */
enum {
    VXL_MOVES_SKIN = 1, /* it holds no vertex, and is applied after each of the others */
    /* The weight of each vertex's last influence is the share by which it is blended as dual quaternions. */
    VXL_HAS_DUAL_SHARES = 2
};

typedef struct vxl_joint {
    vxl_affine from_mesh;
    uint32_t node, flags;
} vxl_joint;

typedef struct vxl_morph {
    uint64_t first_float; /* vxl_morph_width() floats to add to each vertex */
    uint32_t name, reserved;
} vxl_morph;

typedef struct vxl_animation {
    uint32_t name, first_channel, channel_count, reserved;
    double seconds;
} vxl_animation;

typedef enum vxl_interpolation { VXL_LINEAR, VXL_STEP, VXL_CUBIC } vxl_interpolation;

/* The `morph` of a scale channel that does not give the node's own scale, but one of its parent's to take out
 * again between the node's rotation and its translation. */
enum { VXL_UNDOES_SCALE = 1 };

/* A key is its time in seconds and its value. A cubic one is time, slope before, value and slope after. */
typedef struct vxl_animation_channel {
    uint32_t node, path;
    uint32_t morph; /* for a weight, which target of the node's meshes; for a scale, see VXL_UNDOES_SCALE */
    uint32_t interpolation;
    uint32_t first_number, key_count;
} vxl_animation_channel;

static inline bool vxl_undoes_scale(const vxl_animation_channel *channel) {
    return channel->path == VXL_PATH_SCALE && channel->morph == VXL_UNDOES_SCALE;
}

static inline uint32_t vxl_path_width(uint32_t path) {
    return path == VXL_PATH_WEIGHT ? 1 : path == VXL_PATH_ROTATION ? 4 : 3;
}

static inline uint32_t vxl_key_numbers(const vxl_animation_channel *channel) {
    return 1 + vxl_path_width(channel->path) * (channel->interpolation == VXL_CUBIC ? 3 : 1);
}

/* The number of floats that this attribute takes in each vertex. */
static inline uint64_t vxl_slot_width(const vxl_mesh *mesh, int slot) {
    static const uint8_t widths[VXL_SLOT_COUNT] = {3, 3, 4, 2, 2, 2, 2, 2, 4};
    return slot == VXL_SLOT_INFLUENCES ? 2 * (uint64_t)mesh->influence_count : widths[slot];
}

/* The number of floats that a morph target has for each vertex: x, y, z for the position, and perhaps for the
 * normal. */
static inline size_t vxl_morph_width(const vxl_mesh *mesh) {
    return mesh->morphs_have_normals ? 6 : 3;
}

/* The earliest slot whose floats this one has: itself, unless it shares another map's UVs. */
static inline vxl_slot vxl_first_slot_like(const vxl_mesh *mesh, vxl_slot slot) {
    VXL_EACH_MAP_SLOT (earlier) {
        if (earlier < slot && mesh->offsets[slot] && mesh->offsets[earlier] == mesh->offsets[slot])
            return earlier;
    }
    return slot;
}

/* Whether the mesh has this attribute, in floats that no earlier slot has. */
static inline bool vxl_has_own_floats(const vxl_mesh *mesh, vxl_slot slot) {
    return slot == VXL_SLOT_POSITION || (mesh->offsets[slot] && vxl_first_slot_like(mesh, slot) == slot);
}

static inline uint32_t vxl_level_side(uint32_t side, uint32_t level) {
    return side >> level ? side >> level : 1;
}
