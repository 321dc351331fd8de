/* What the parts of the FBX reader share. docs/fbx.md has the rules that they follow. */
#pragma once

#include "import/fbx/geometry.h"
#include "import/fbx/objects.h"
#include "import/import.h"

/* The properties that place a node. transform.c makes a translation, a rotation and a scale of them. */
typedef enum vxl_fbx_vector {
    VXL_FBX_TRANSLATION,
    VXL_FBX_ROTATION,
    VXL_FBX_SCALING,
    VXL_FBX_ROTATION_OFFSET,
    VXL_FBX_ROTATION_PIVOT,
    VXL_FBX_SCALING_OFFSET,
    VXL_FBX_SCALING_PIVOT,
    VXL_FBX_PRE_ROTATION,
    VXL_FBX_POST_ROTATION,
    VXL_FBX_VECTOR_COUNT
} vxl_fbx_vector;

/* The properties' names. */
extern const char *const vxl_fbx_vector_names[VXL_FBX_VECTOR_COUNT];

/* Rotations are Euler angles in degrees. */
typedef struct vxl_fbx_transform {
    double of[VXL_FBX_VECTOR_COUNT][3];
    int order; /* of VXL_FBX_ROTATION's turns, from 0: xyz, xzy, yzx, yxz, zxy, zyx */
} vxl_fbx_transform;

enum { VXL_FBX_XYZ = 0, VXL_FBX_ORDER_COUNT = 6 };

typedef struct vxl_fbx_quaternion {
    double of[4]; /* x, y, z, w */
} vxl_fbx_quaternion;

vxl_fbx_quaternion vxl_fbx_from_euler(const double degrees[3], int order);
void vxl_fbx_to_euler(vxl_fbx_quaternion turn, int order, double degrees[3]);
/* Turns by `inner`, then by `outer`. */
vxl_fbx_quaternion vxl_fbx_multiply(vxl_fbx_quaternion outer, vxl_fbx_quaternion inner);

/* Returns the translation, rotation and scale. The translation includes the pivots and offsets. */
vxl_trs vxl_fbx_trs(const vxl_fbx_transform *transform);

/* What is known of a model. It has the same number as its node in the scene. */
typedef struct vxl_fbx_node {
    const vxl_fbx_object *model;
    vxl_fbx_transform saved;
    /* A node with an unusual inherit type takes its parent's scale out, between its rotation and its
     * translation. It multiplies its own by that of `scale_node`, unless that is VXL_ABSENT. */
    bool undoes_parent_scale, has_undone_scale;
    uint32_t scale_node;
    double scale[3]; /* its own, times that factor */
} vxl_fbx_node;

/* A geometry on a node that is shown. */
typedef struct vxl_fbx_use {
    uint32_t node, geometry;
    size_t first_material; /* in the reader's `group_materials`: one for each of the geometry's groups */
} vxl_fbx_use;

/* A blend shape. Its channel's percentage blends between the channel's shapes, and no shape at 0. */
typedef struct vxl_fbx_shape {
    const vxl_fbx_record *record;
    const vxl_fbx_record *vertex_percents; /* Blender's weight for each vertex that it moves, or NULL */
    vxl_word name;
    uint32_t channel;
    double percent;       /* at which it counts in full */
    double neighbours[2]; /* the percentages of the shapes below and above it, or NAN */
    bool neighbour_is_last[2];
} vxl_fbx_shape;

typedef struct vxl_fbx {
    vxl_import *import;
    vxl_context *context;
    vxl_fbx_document document;
    vxl_fbx_objects objects;
    bool is_from_blender, is_from_maya;
    double ticks_per_second;

    VXL_LIST(vxl_fbx_node) nodes;
    VXL_LIST(vxl_fbx_use) uses;
    VXL_LIST(vxl_fbx_geometry) geometries;
    VXL_LIST(vxl_fbx_layer) layers;

    VXL_LIST(uint32_t) group_materials;
    vxl_fbx_index materials; /* the import's, by the object and any textures of version 6 */
    vxl_fbx_index uv_sets;   /* a number from 1 for each name that a texture has for its set */
    vxl_fbx_index videos;    /* the objects that hold an image, by its file's name */
    VXL_LIST(void *) images; /* embedded ones that had to be decoded from text, or joined */

    VXL_LIST(vxl_fbx_shape) shapes;
    VXL_LIST(double) saved_percents; /* of each blend shape channel */
    vxl_fbx_index channels;          /* their numbers, by the object and the property that animate them */

    uint64_t deformer_numbers;     /* that have been read; see skins.c */
    uint64_t numbers_for_vertices; /* that are allowed beyond the file's own */
} vxl_fbx;

static inline uint32_t vxl_fbx_place_of(const vxl_fbx *fbx, const vxl_fbx_object *object) {
    return object ? (uint32_t)(object - fbx->objects.all.at) : VXL_ABSENT;
}

/* The steps of reading, in their order. */
vxl_status vxl_fbx_read_nodes(vxl_fbx *fbx);
vxl_status vxl_fbx_find_textures(vxl_fbx *fbx);
vxl_status vxl_fbx_read_geometries(vxl_fbx *fbx);
vxl_status vxl_fbx_read_materials(vxl_fbx *fbx);
vxl_status vxl_fbx_read_meshes(vxl_fbx *fbx);
vxl_status vxl_fbx_read_animations(vxl_fbx *fbx);

/* nodes.c. Turns the text form's &quot; back into a quotation mark, in a name in the scene's text. */
void vxl_fbx_unescape_name(const vxl_fbx *fbx, uint32_t name);
/* Multiplies a node's own scale by the one that it inherits, which may be NULL. */
void vxl_fbx_inherit_scale(const vxl_fbx_node *node, const double *inherited, double scale[3]);

/* shaders.c */
vxl_status vxl_fbx_describe_material(vxl_fbx *fbx, const vxl_fbx_object *object, vxl_file_material *material);

/* textures.c. Fills the map from a texture. It leaves the map alone if `texture` is NULL or has no image. */
vxl_status vxl_fbx_read_map(vxl_fbx *fbx, vxl_fbx_object *texture, vxl_map *map);

static inline bool vxl_fbx_is_texture(const vxl_fbx_object *object) {
    return object->class == VXL_FBX_TEXTURE || object->class == VXL_FBX_LAYERED_TEXTURE;
}

/* meshes.c. Appends a mesh to the scene for each of the geometry's groups. */
vxl_status vxl_fbx_add_meshes(vxl_fbx *fbx, const vxl_fbx_use *use, const vxl_affine *offset);

/* skins.c. Counting and reading fail once far more has been read than the file holds. Following a connection
 * counts as VXL_FBX_NUMBERS_FOR_A_LINK. */
enum { VXL_FBX_NUMBERS_FOR_A_LINK = 256 };
vxl_status vxl_fbx_count_deformer_numbers(vxl_fbx *fbx, uint64_t count);
vxl_status vxl_fbx_read_deformer_array(vxl_fbx *fbx, vxl_fbx_array *array);

vxl_status vxl_fbx_find_skins(vxl_fbx *fbx);
/* Whether the node moves its skinned mesh on top of what the bones do. */
bool vxl_fbx_moves_skin(const vxl_fbx *fbx, const vxl_fbx_use *use);
/* Adds the joints to the scene, and sets the mesh's counts. `*influences` is then the caller's to free, and
 * stays NULL if there is no skin. */
vxl_status vxl_fbx_read_skin(vxl_fbx *fbx, const vxl_fbx_use *use, vxl_file_mesh *desc, float **influences);

/* shapes.c */
vxl_status vxl_fbx_find_shapes(vxl_fbx *fbx, vxl_fbx_geometry *geometry);
double vxl_fbx_shape_weight(const vxl_fbx_shape *shape, double percent);
/* Writes x, y, z for each shape of each vertex into zeroed `deltas`, after the linear part of `offset`. */
vxl_status vxl_fbx_read_deltas(vxl_fbx *fbx, const vxl_fbx_geometry *geometry, const vxl_affine *offset,
                               float *deltas);
