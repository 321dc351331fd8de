#include "slice.h"

#include "list.h"

#include <stdlib.h>

enum { MOST_TEXELS_A_SIDE = 4096 };

slice_place find_slice(const view *how, const document *shown) {
    const int axis = how->cut.axis;
    if (axis == NO_CUT || shown->tiles || !has_channel(shown->info.channels & FIELD_CHANNELS, shown->channel))
        return (slice_place){NO_CUT};
    const cell_range cells = view_cells(how, shown);
    const float plane =
        (float)(how->cut.keeps_low ? cells.high : cells.low)[axis] * (float)document_cell_side(shown);
    const float layer = glm_clamp(plane - (float)how->cut.keeps_low, 0, (float)shown->info.size[axis] - 1);
    return (slice_place){axis, (uint32_t)layer, plane};
}

uint32_t colour_in_slice(const document *shown, uint32_t value) {
    const float reach = shown->finest.scale.reach;
    const bool is_scaled = shown->channel == VXL_CHANNEL_DISTANCE && reach > 0;
    return false_colour(shown->channel, is_scaled ? value_of(float_of(value) / reach) : value);
}

voxel_values values_in_slice(const document *shown, const uint32_t cell[3]) {
    voxel_values values = values_at(shown->context, &shown->finest, cell);
    if (values.of[VXL_CHANNEL_COLOUR] != 0)
        return values;
    values.channels &= FIELD_CHANNELS;
    if (has_channel(values.channels, VXL_CHANNEL_DISTANCE))
        values.of[VXL_CHANNEL_DISTANCE] =
            value_of(distance_at(shown->finest.volume, shown->finest.scale, cell));
    return values;
}

/* `row` is a box of `count` cells in a line. An empty cell in it is on the same side as the cell before it.
 */
static void read_row(const document *shown, const uint32_t row[6], uint32_t count, uint8_t *filled,
                     uint32_t *values) {
    const voxel_tree *tree = &shown->finest;
    vxl_voxels_read_dense(shown->context, tree->volume, shown->channel, row, filled, values);
    for (uint32_t i = 0; i < count && shown->channel == VXL_CHANNEL_DISTANCE; i++) {
        if (!filled[i])
            values[i] = value_of(i == 0 ? distance_at(tree->volume, tree->scale, row)
                                        : copysignf(tree->scale.reach, float_of(values[i - 1])));
    }
}

slice_image read_slice(const document *shown, slice_place place) {
    const int across = (place.axis + 1) % 3;
    const int down = (place.axis + 2) % 3;
    const uint32_t *size = shown->info.size;
    const uint32_t stride =
        ((size[across] > size[down] ? size[across] : size[down]) - 1) / MOST_TEXELS_A_SIDE + 1;
    slice_image image = {{(size[across] - 1) / stride + 1, (size[down] - 1) / stride + 1}, stride};
    image.texels = calloc((size_t)image.sides[0] * image.sides[1], sizeof *image.texels);
    uint8_t *filled = calloc(size[across], sizeof *filled);
    uint32_t *values = calloc(size[across], sizeof *values);
    if (!image.texels || !filled || !values)
        exit_out_of_memory();
    const float spacing = shown->channel == VXL_CHANNEL_DISTANCE ? line_spacing(shown->finest.scale) : 0;
    uint32_t row[6] = {0, 0, 0, 1, 1, 1};
    row[place.axis] = place.layer;
    row[3 + across] = size[across];
    for (slice_texel *texel = image.texels; row[down] < size[down]; row[down] += stride) {
        read_row(shown, row, size[across], filled, values);
        for (uint32_t i = 0; i < size[across]; i += stride, texel++)
            *texel = i > 0 && values[i] == values[i - stride]
                         ? texel[-1]
                         : (slice_texel){colour_in_slice(shown, values[i]),
                                         spacing > 0 ? float_of(values[i]) / spacing : 0};
    }
    free(filled);
    free(values);
    return image;
}
