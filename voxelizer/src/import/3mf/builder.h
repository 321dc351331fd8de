/* From a parsed document to the scene. The hierarchy comes first, then each triangle's material, then the
 * textures of those, and last the meshes. */
#pragma once

#include "import/3mf/document.h"

/* A triangle's material, or VXL_ABSENT. If the material takes colours or UVs, `values` has the corners'
 * places in the document's list of those. */
typedef struct vxl_3mf_look {
    uint32_t material, values[3];
} vxl_3mf_look;

/* Triangles of one object, and the filament of those that have no colour of their own. */
typedef struct vxl_3mf_range {
    uint32_t object, first_face, face_count, filament;
} vxl_3mf_range;

/* Some of a painted triangle, or all of another one. */
typedef struct vxl_3mf_piece {
    vxl_face face;
    uint32_t triangle; /* the object's triangle */
    uint32_t filament; /* or 0 if it is not painted */
} vxl_3mf_piece;

/* A range as it is placed in the scene, any number of times. It makes one mesh for each of its materials. */
typedef struct vxl_3mf_shape {
    vxl_3mf_range range;
    VXL_LIST(vxl_3mf_piece) pieces; /* in place of the range's triangles, if its object is painted */
    size_t face_count;
    vxl_3mf_look *looks; /* for each face, or NULL if all have `look` */
    vxl_3mf_look look;
    uint32_t first_mesh, mesh_count;
} vxl_3mf_shape;

typedef struct vxl_3mf_placement {
    uint32_t node, shape;
} vxl_3mf_placement;

/* An image in the archive. */
typedef struct vxl_3mf_picture {
    vxl_mapping file;
    uint32_t image; /* the import's, once it is made; else VXL_ABSENT */
    bool is_decoded;
    uint32_t size[2];
    uint32_t *texels; /* NULL until it is decoded, and if that fails */
} vxl_3mf_picture;

/* What a material has besides its colour. It is a table's key, so it has no padding. */
typedef struct vxl_3mf_traits {
    uint32_t name;
    uint32_t display; /* or VXL_ABSENT */
    uint32_t is_translucent;
} vxl_3mf_traits;

/* A triangle that waits for a square of its own in an atlas. */
typedef struct vxl_3mf_chart {
    vxl_3mf_traits traits;
    uint32_t side;
    uint32_t order;
    uint32_t group, entries[3];
    vxl_3mf_look *look;
} vxl_3mf_chart;

typedef struct vxl_3mf_builder {
    vxl_3mf *document;
    vxl_import *import;
    vxl_context *context;

    vxl_table shape_numbers; /* by range */
    VXL_LIST(vxl_3mf_shape) shapes;
    VXL_LIST(vxl_3mf_placement) placements;

    VXL_LIST(uint8_t) material_slots; /* for each material: VXL_SLOT_COLOUR, VXL_SLOT_UV or 0 */
    vxl_table filament_materials, colour_materials, blend_materials, baked_materials;
    vxl_3mf_id last_id; /* of the group that was last looked up */
    uint32_t last_group;

    vxl_table picture_numbers; /* by member */
    VXL_LIST(vxl_3mf_picture) pictures;
    uint64_t decoded_texels, baking_cost;
    VXL_LIST(vxl_mapping) baked;
    VXL_LIST(vxl_3mf_chart) charts;
} vxl_3mf_builder;

/* nodes.c. Reads the parts that the build leads to, and checks that its objects are whole, form no
 * cycle, and are not too many once each use is counted. */
vxl_status vxl_3mf_resolve(vxl_3mf *document);
/* Makes the scene's nodes, and lists the shapes and their placements. */
vxl_status vxl_3mf_add_nodes(vxl_3mf_builder *builder);

/* paint.c. Makes the shape's pieces. Their new corners are added to its object's points. */
vxl_status vxl_3mf_split_paint(vxl_3mf *document, vxl_3mf_shape *shape);

static inline const vxl_3mf_properties *vxl_3mf_properties_of(const vxl_3mf_object *object, size_t face) {
    return face < object->properties.count ? &object->properties.at[face] : &object->defaults;
}

/* looks.c */
vxl_status vxl_3mf_find_looks(vxl_3mf_builder *builder, vxl_3mf_shape *shape);

/* materials.c. Appends a material to the import. `colour` may be NULL, and `slot` 0. */
vxl_status vxl_3mf_add_material(vxl_3mf_builder *builder, vxl_3mf_traits traits, const float colour[4],
                                vxl_slot slot, uint32_t *material);
/* The display properties of a group's entry, or VXL_ABSENT. */
uint32_t vxl_3mf_display_of(const vxl_3mf *document, const vxl_3mf_group *group, uint32_t entry);
/* The colour of a base material, with the opacity that its display properties give it. */
vxl_3mf_colour vxl_3mf_base_colour(const vxl_3mf *document, const vxl_3mf_group *group, uint32_t entry);
vxl_status vxl_3mf_add_texture_material(vxl_3mf_builder *builder, const vxl_3mf_group *group,
                                        uint32_t *material);

/* Warns of a texture that is lost, and `*picture` is then NULL. It lasts until the next call, and its texels
 * until the end. */
vxl_status vxl_3mf_decode_texture(vxl_3mf_builder *builder, vxl_3mf_id id, const vxl_3mf_texture **texture,
                                  const vxl_3mf_picture **picture);

/* meshes.c. Makes each shape's meshes, and attaches them to the nodes. */
vxl_status vxl_3mf_add_meshes(vxl_3mf_builder *builder);

/* One layer as it lies on one triangle. */
typedef struct vxl_3mf_face_layer {
    bool multiplies;
    const vxl_3mf_texture *texture; /* NULL for colours */
    const uint32_t *texels;
    uint32_t size[2];
    float corners[3][4]; /* colours, or UVs */
} vxl_3mf_face_layer;

typedef struct vxl_3mf_stack {
    vxl_3mf_traits traits;
    bool has_base;
    vxl_3mf_colour base;
    uint32_t count;
    vxl_3mf_face_layer layers[VXL_3MF_MAX_LAYERS];
} vxl_3mf_stack;

/* A rectangle of an image, and where its texels lie on a triangle. The image's point (x, y), counted in
 * texels from the rectangle's top left, has the weights origin[0] + step[0] * x of the second corner and
 * origin[1] + step[1] * y of the third. */
typedef struct vxl_3mf_bake_target {
    uint32_t *texels;
    size_t stride;
    uint32_t size[2];
    double origin[2], step[2];
    bool is_triangle; /* what lies outside the triangle repeats its edge */
    uint32_t samples; /* along each side of a texel */
} vxl_3mf_bake_target;

/* Texels times layers, which bounds both the time and the memory that baking takes. */
static inline uint64_t vxl_3mf_baking_cost(const vxl_3mf_group *group, uint32_t width, uint32_t height) {
    return (uint64_t)width * height * vxl_max_size(group->layer_count, 2);
}

/* layers.c */
/* Whether a triangle may use these entries of the group, and of its layers if it has any. */
bool vxl_3mf_has_entries(const vxl_3mf *document, const vxl_3mf_group *group, const uint32_t entries[3]);
/* Gathers a triangle's layers, for entries that the group has. A lost texture's layer is left out. */
vxl_status vxl_3mf_stack_of(vxl_3mf_builder *builder, const vxl_3mf_group *group, const uint32_t entries[3],
                            vxl_3mf_stack *stack);
/* Finds a layered triangle's material. `look` may be filled in only by vxl_3mf_bake_charts(), so it must stay
 * where it is. */
vxl_status vxl_3mf_look_of_layers(vxl_3mf_builder *builder, vxl_3mf_group *group, const uint32_t entries[3],
                                  vxl_3mf_look *look);

/* blend.c */
vxl_3mf_colour vxl_3mf_blend(const vxl_3mf *document, const vxl_3mf_stack *stack, const double weights[3]);
vxl_status vxl_3mf_bake(const vxl_3mf *document, const vxl_3mf_stack *stack,
                        const vxl_3mf_bake_target *target);
/* Adds a material with a blank image of that size, whose texels are then baked. */
vxl_status vxl_3mf_add_baked_material(vxl_3mf_builder *builder, vxl_3mf_traits traits, const uint32_t size[2],
                                      uint32_t **texels, uint32_t *material);

/* atlas.c */
vxl_status vxl_3mf_add_chart(vxl_3mf_builder *builder, const vxl_3mf_stack *stack, vxl_3mf_chart chart);
vxl_status vxl_3mf_bake_charts(vxl_3mf_builder *builder);
