/* Blending layers in linear light, by the equations of the materials extension's chapter 5. */
#include "base/task_queue.h"
#include "import/3mf/builder.h"
#include "scene/texture.h"

enum { TEXELS_PER_TASK = 1 << 14, TASKS_BETWEEN_POLLS = 64 };

static vxl_3mf_colour colour_of(const vxl_3mf *document, const vxl_3mf_face_layer *layer,
                                const double weights[3]) {
    double value[4];
    for (int i = 0; i < 4; i++)
        value[i] = weights[0] * layer->corners[0][i] + weights[1] * layer->corners[1][i] +
                   weights[2] * layer->corners[2][i];
    const vxl_3mf_texture *texture = layer->texture;
    if (!texture)
        return (vxl_3mf_colour){{(float)value[0], (float)value[1], (float)value[2], (float)value[3]}};
    const size_t row = layer->size[1] - 1 - vxl_texel_along(value[1], layer->size[1], texture->wrap[1]);
    const uint32_t texel =
        layer->texels[row * layer->size[0] + vxl_texel_along(value[0], layer->size[0], texture->wrap[0])];
    const bool is_outside = (texture->has_border[0] && fabs(value[0] - 0.5) > 0.5 + 1e-9) ||
                            (texture->has_border[1] && fabs(value[1] - 0.5) > 0.5 + 1e-9);
    const float *linear = document->linear;
    return (vxl_3mf_colour){{linear[texel & 255], linear[texel >> 8 & 255], linear[texel >> 16 & 255],
                             is_outside ? 0 : (float)(texel >> 24) / 255}};
}

static void mix(float under[4], const float over[4]) {
    for (int channel = 0; channel < 3; channel++)
        under[channel] = over[channel] * over[3] + under[channel] * (1 - over[3]);
    under[3] = over[3] + under[3] * (1 - over[3]);
}

/* The layers are blended with one another first, and only then laid over a base material. */
vxl_3mf_colour vxl_3mf_blend(const vxl_3mf *document, const vxl_3mf_stack *stack, const double weights[3]) {
    vxl_3mf_colour result = stack->base;
    if (stack->count == 0)
        return result;
    vxl_3mf_colour layers = colour_of(document, &stack->layers[0], weights);
    for (uint32_t i = 1; i < stack->count; i++) {
        const vxl_3mf_colour next = colour_of(document, &stack->layers[i], weights);
        for (int channel = 0; channel < 4 && stack->layers[i].multiplies; channel++)
            layers.rgba[channel] *= next.rgba[channel];
        if (!stack->layers[i].multiplies)
            mix(layers.rgba, next.rgba);
    }
    layers.rgba[3] = stack->has_base ? layers.rgba[3] : 1;
    mix(result.rgba, layers.rgba);
    return result;
}

/* The nearest sRGB byte, by bisection, which is several times as fast as pow(). */
static uint32_t byte_of(const float linear[256], float value) {
    uint32_t byte = 0;
    for (uint32_t step = 128; step > 0; step /= 2)
        byte += value + value >= linear[byte + step - 1] + linear[byte + step] ? step : 0;
    return byte;
}

typedef struct baking {
    const vxl_3mf *document;
    const vxl_3mf_stack *stack;
    const vxl_3mf_bake_target *target;
    uint32_t rows_per_task, first_row;
} baking;

static vxl_3mf_colour sample(const baking *work, double x, double y) {
    const vxl_3mf_bake_target *target = work->target;
    double weights[3] = {0, target->origin[0] + target->step[0] * x, target->origin[1] + target->step[1] * y};
    if (target->is_triangle) {
        const double beyond = vxl_max(weights[1] + weights[2] - 1, 0) / 2;
        weights[1] = vxl_clamp(weights[1] - beyond, 0, 1);
        weights[2] = vxl_clamp(weights[2] - beyond, 0, 1);
    }
    weights[0] = 1 - weights[1] - weights[2];
    return vxl_3mf_blend(work->document, work->stack, weights);
}

/* Bakes one texel, with blue in the low byte. */
static uint32_t bake_texel(const baking *work, uint32_t x, uint32_t y) {
    const uint32_t side = work->target->samples;
    float mean[4] = {0};
    for (uint32_t down = 0; down < side; down++) {
        for (uint32_t across = 0; across < side; across++) {
            const vxl_3mf_colour colour = sample(work, x + (across + 0.5) / side, y + (down + 0.5) / side);
            for (int channel = 0; channel < 4; channel++)
                mean[channel] += colour.rgba[channel] / (float)(side * side);
        }
    }
    const float *linear = work->document->linear;
    return (uint32_t)(vxl_clamp(mean[3], 0, 1) * 255 + 0.5) << 24 | byte_of(linear, mean[0]) << 16 |
           byte_of(linear, mean[1]) << 8 | byte_of(linear, mean[2]);
}

static void bake_rows(void *argument, size_t task) {
    const baking *work = argument;
    const vxl_3mf_bake_target *target = work->target;
    const uint32_t first = work->first_row + (uint32_t)task * work->rows_per_task;
    for (uint32_t y = first; y < first + work->rows_per_task && y < target->size[1]; y++) {
        for (uint32_t x = 0; x < target->size[0]; x++)
            target->texels[y * target->stride + x] = bake_texel(work, x, y);
    }
}

vxl_status vxl_3mf_bake(const vxl_3mf *document, const vxl_3mf_stack *stack,
                        const vxl_3mf_bake_target *target) {
    baking work = {document, stack, target, TEXELS_PER_TASK / target->size[0] + 1};
    for (; work.first_row < target->size[1]; work.first_row += TASKS_BETWEEN_POLLS * work.rows_per_task) {
        const size_t tasks = (target->size[1] - work.first_row - 1) / work.rows_per_task + 1;
        VXL_TRY(vxl_parallel(document->context, (vxl_progress_range){0},
                             vxl_min_size(tasks, TASKS_BETWEEN_POLLS), bake_rows, &work));
        VXL_TRY(vxl_poll(document->context));
    }
    return VXL_OK;
}

vxl_status vxl_3mf_add_baked_material(vxl_3mf_builder *builder, vxl_3mf_traits traits, const uint32_t size[2],
                                      uint32_t **texels, uint32_t *material) {
    vxl_import *import = builder->import;
    VXL_TRY(VXL_RESERVE(builder->context, builder->baked, 1));
    vxl_mapping *pixels = &builder->baked.at[builder->baked.count];
    VXL_TRY(vxl_map_zeros(builder->context, (size_t)size[0] * size[1] * sizeof **texels, pixels));
    builder->baked.count++;
    *texels = (uint32_t *)pixels->data;
    VXL_TRY(vxl_3mf_add_material(builder, traits, NULL, VXL_SLOT_UV, material));
    const vxl_image image = {
        .data = pixels->data, .bytes = pixels->bytes, .is_bgra = true, .width = size[0], .height = size[1]};
    return vxl_import_embedded_image(import, vxl_word_of("blended layers"), image,
                                     &import->materials.at[*material].colour_map.image);
}
