/* Multi-properties: layers of colours and textures over a base material. A scene's mesh has one texture, so
 * the layers are blended while loading. Colours alone are blended at the corners. Textures that lie alike are
 * baked into one, and any other triangle gets a chart of its own in an atlas. */
#pragma once

#include "import/3mf/builder.h"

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
