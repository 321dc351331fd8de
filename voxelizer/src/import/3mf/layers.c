/* Multi-properties: layers of colours and textures over a base material. A scene's mesh has one texture, so
 * the layers are blended while loading. Colours alone are blended at the corners. Textures that lie alike are
 * baked into one, and any other triangle gets a chart of its own in an atlas. */
#include "import/3mf/builder.h"

/* For all baked squares, by vxl_3mf_baking_cost(). A group's second one, for another colour beneath, is made
 * only within the smaller limit. */
#define MAX_COST ((uint64_t)1 << 29)
#define MAX_COST_WITH_VARIANTS ((uint64_t)1 << 26)

/* The property group of one of a multi-property's layers, or NULL if it is not defined. */
static const vxl_3mf_group *group_of_layer(const vxl_3mf *document, const vxl_3mf_group *multi,
                                           uint32_t number) {
    vxl_3mf_layer *layer = &document->layers.at[multi->first_layer + number];
    if (layer->group == VXL_ABSENT)
        layer->group = vxl_3mf_look_up(&document->group_ids, multi->id.part, layer->group_id);
    return layer->group == VXL_ABSENT ? NULL : &document->groups.at[layer->group];
}

static void entries_of_layer(const vxl_3mf *document, const vxl_3mf_group *multi, const uint32_t entries[3],
                             uint32_t layer, uint32_t own[3]) {
    for (int k = 0; k < 3; k++)
        own[k] = document->multis.at[multi->first + (size_t)entries[k] * multi->layer_count + layer];
}

bool vxl_3mf_has_entries(const vxl_3mf *document, const vxl_3mf_group *group, const uint32_t entries[3]) {
    if (group->kind == VXL_3MF_DISPLAYS || entries[0] >= group->count)
        return false;
    if (group->kind != VXL_3MF_BASES && (entries[1] >= group->count || entries[2] >= group->count))
        return false;
    for (uint32_t i = 0; i < group->layer_count; i++) {
        const vxl_3mf_group *layer = group_of_layer(document, group, i);
        uint32_t own[3];
        entries_of_layer(document, group, entries, i, own);
        if (!layer || layer->kind == VXL_3MF_MULTIS || !vxl_3mf_has_entries(document, layer, own))
            return false;
    }
    return true;
}

static vxl_status add_layer(vxl_3mf_builder *builder, const vxl_3mf_group *group, const uint32_t entries[3],
                            bool multiplies, vxl_3mf_stack *stack) {
    const vxl_3mf *document = builder->document;
    vxl_3mf_face_layer layer = {multiplies};
    if (group->kind == VXL_3MF_UVS) {
        const vxl_3mf_picture *picture = NULL;
        VXL_TRY(vxl_3mf_decode_texture(builder, (vxl_3mf_id){group->id.part, group->texture_id},
                                       &layer.texture, &picture));
        if (!picture)
            return VXL_OK;
        layer.texels = picture->texels;
        memcpy(layer.size, picture->size, sizeof layer.size);
    }
    for (int k = 0; k < 3; k++) {
        const size_t entry = group->first + entries[group->kind == VXL_3MF_BASES ? 0 : k];
        const float *values = group->kind == VXL_3MF_UVS       ? document->uvs.at[entry].uv
                              : group->kind == VXL_3MF_COLOURS ? document->colours.at[entry].rgba
                                                               : document->bases.at[entry].colour;
        memcpy(layer.corners[k], values, (group->kind == VXL_3MF_UVS ? 2 : 4) * sizeof *values);
    }
    stack->layers[stack->count++] = layer;
    return VXL_OK;
}

vxl_status vxl_3mf_stack_of(vxl_3mf_builder *builder, const vxl_3mf_group *group, const uint32_t entries[3],
                            vxl_3mf_stack *stack) {
    const vxl_3mf *document = builder->document;
    /* The first layer gives the name and the display properties. */
    const vxl_3mf_group *lowest = group_of_layer(document, group, 0);
    uint32_t own[3];
    entries_of_layer(document, group, entries, 0, own);
    stack->count = 0;
    stack->has_base = lowest->kind == VXL_3MF_BASES;
    stack->base = (vxl_3mf_colour){{VXL_LIGHT_GREY, VXL_LIGHT_GREY, VXL_LIGHT_GREY, 1}};
    stack->traits = (vxl_3mf_traits){group->name, vxl_3mf_display_of(document, lowest, own[0])};
    if (stack->has_base) {
        stack->base = vxl_3mf_base_colour(document, lowest, own[0]);
        stack->traits.name = document->bases.at[lowest->first + own[0]].name;
        stack->traits.is_translucent = stack->base.rgba[3] < 1;
    }
    for (uint32_t i = stack->has_base ? 1 : 0; i < group->layer_count; i++) {
        entries_of_layer(document, group, entries, i, own);
        VXL_TRY(add_layer(builder, group_of_layer(document, group, i), own,
                          document->layers.at[group->first_layer + i].multiplies, stack));
        stack->has_base |= stack->count == 0; /* grey stands in for a lost first layer */
    }
    return VXL_OK;
}

static vxl_status look_of_colours(vxl_3mf_builder *builder, const vxl_3mf_stack *stack, vxl_3mf_look *look) {
    vxl_3mf *document = builder->document;
    for (int k = 0; k < 3; k++) {
        const vxl_3mf_colour colour =
            vxl_3mf_blend(document, stack, (const double[3]){k == 0, k == 1, k == 2});
        look->values[k] = (uint32_t)document->colours.count;
        VXL_TRY(VXL_APPEND(builder->context, document->colours, &colour, 1));
    }
    look->material = vxl_table_get(&builder->blend_materials, &stack->traits, sizeof stack->traits);
    if (look->material != VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(vxl_3mf_add_material(builder, stack->traits, NULL, VXL_SLOT_COLOUR, &look->material));
    return vxl_table_set(builder->context, &builder->blend_materials, &stack->traits, sizeof stack->traits,
                         look->material);
}

/* Whether the layer's colour follows from the UVs of `lead`, in a way that repeats as that one does. */
static bool follows(const vxl_3mf_face_layer *layer, const vxl_3mf_face_layer *lead) {
    bool is_alike = true;
    for (int k = 0; k < 3; k++) {
        for (int channel = 0; !layer->texture && channel < 4; channel++)
            is_alike &= layer->corners[k][channel] == layer->corners[0][channel];
        for (int axis = 0; layer->texture && axis < 2; axis++) {
            const float value = layer->corners[k][axis];
            const bool wraps_alike =
                layer->texture->wrap[axis] == lead->texture->wrap[axis] && !layer->texture->has_border[axis];
            is_alike &= value == lead->corners[k][axis] && (wraps_alike || (value >= 0 && value <= 1));
        }
    }
    return is_alike;
}

/* Bakes the whole square of UVs, unless too much is baked already. */
static vxl_status bake_square(vxl_3mf_builder *builder, vxl_3mf_group *group, const vxl_3mf_stack *triangle,
                              const vxl_3mf_face_layer *lead, uint32_t *material) {
    static const float square[3][4] = {{0, 0}, {1, 0}, {0, 1}};
    vxl_3mf_stack stack = *triangle;
    vxl_3mf_bake_target target = {.size = {1, 1}, .origin = {0, 1}, .samples = 1};
    for (vxl_3mf_face_layer *layer = stack.layers; layer < stack.layers + stack.count; layer++) {
        if (layer->texture)
            memcpy(layer->corners, square, sizeof square);
        for (int axis = 0; axis < 2; axis++)
            target.size[axis] = (uint32_t)vxl_max_size(target.size[axis], layer->size[axis]);
    }
    const uint64_t total = builder->baking_cost + vxl_3mf_baking_cost(group, target.size[0], target.size[1]);
    if (total > (group->material == VXL_ABSENT ? MAX_COST : MAX_COST_WITH_VARIANTS))
        return VXL_OK;
    builder->baking_cost = total;
    VXL_TRY(vxl_3mf_add_baked_material(builder, stack.traits, target.size, &target.texels, material));
    group->material = *material;
    memcpy(builder->import->materials.at[*material].colour_map.wrap, lead->texture->wrap,
           sizeof lead->texture->wrap);
    target.stride = target.size[0];
    target.step[0] = 1.0 / target.size[0];
    target.step[1] = -1.0 / target.size[1];
    return vxl_3mf_bake(builder->document, &stack, &target);
}

/* The material stays VXL_ABSENT if there is no room for its texture. */
static vxl_status look_of_square(vxl_3mf_builder *builder, vxl_3mf_group *group, const vxl_3mf_stack *stack,
                                 const vxl_3mf_face_layer *lead, vxl_3mf_look *look) {
    vxl_3mf *document = builder->document;
    struct {
        vxl_3mf_id group;
        vxl_3mf_traits traits;
        float colours[VXL_3MF_MAX_LAYERS][4];
    } key;
    key.group = group->id;
    key.traits = stack->traits;
    size_t colours = 0;
    for (const vxl_3mf_face_layer *layer = stack->layers; layer < stack->layers + stack->count; layer++) {
        if (!layer->texture)
            memcpy(key.colours[colours++], layer->corners[0], sizeof *key.colours);
    }
    const size_t bytes = sizeof key - (VXL_3MF_MAX_LAYERS - colours) * sizeof *key.colours;
    look->material = vxl_table_get(&builder->baked_materials, &key, bytes);
    if (look->material == VXL_ABSENT) {
        VXL_TRY(bake_square(builder, group, stack, lead, &look->material));
        if (look->material == VXL_ABSENT)
            return VXL_OK;
        VXL_TRY(vxl_table_set(builder->context, &builder->baked_materials, &key, bytes, look->material));
    }
    for (int k = 0; k < 3; k++) {
        look->values[k] = (uint32_t)document->uvs.count;
        VXL_TRY(VXL_APPEND(builder->context, document->uvs, lead->corners[k], 1));
    }
    return VXL_OK;
}

vxl_status vxl_3mf_look_of_layers(vxl_3mf_builder *builder, vxl_3mf_group *group, const uint32_t entries[3],
                                  vxl_3mf_look *look) {
    if (group->name == 0)
        VXL_TRY(vxl_3mf_add_name(builder->document, NULL, "Layers", group->id.id, &group->name));
    vxl_3mf_stack stack;
    VXL_TRY(vxl_3mf_stack_of(builder, group, entries, &stack));
    const vxl_3mf_face_layer *lead = NULL;
    for (uint32_t i = 0; i < stack.count && !lead; i++)
        lead = stack.layers[i].texture ? &stack.layers[i] : NULL;
    if (!lead)
        return look_of_colours(builder, &stack, look);
    bool lie_alike = true;
    for (uint32_t i = 0; i < stack.count; i++)
        lie_alike &= follows(&stack.layers[i], lead);
    look->material = VXL_ABSENT;
    if (lie_alike)
        VXL_TRY(look_of_square(builder, group, &stack, lead, look));
    if (look->material != VXL_ABSENT)
        return VXL_OK;
    const vxl_3mf_chart chart = {.group = (uint32_t)(group - builder->document->groups.at),
                                 .entries = {entries[0], entries[1], entries[2]},
                                 .look = look};
    return vxl_3mf_add_chart(builder, &stack, chart);
}
