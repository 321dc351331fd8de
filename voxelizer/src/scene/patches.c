#include "scene/patches.h"

#include <stdlib.h>
#include <voxelizer/scene.h>

enum { LEAST_GRAIN = 8 };

/* A tap reads up to half a texel past its middle. The rest is for rounding. */
#define MARGIN_TEXELS 1.0
/* Back ends interpolate coordinates in floats, and are off by less than this share of them. */
#define FLOAT_ERROR 4e-6

typedef struct interval {
    double low, high;
} interval;

static double mirrored(double coordinate) {
    return 1 - fabs(coordinate - 2 * floor(coordinate / 2) - 1);
}

/* Applies the wrap mode. The result starts within 0 to 1, and only a repeating one may end past 1. */
static interval wrapped(interval span, uint32_t wrap) {
    if (wrap == VXL_WRAP_CLAMP)
        return (interval){vxl_clamp(span.low, 0, 1), vxl_clamp(span.high, 0, 1)};
    if (!(span.high - span.low < 1))
        return (interval){0, 1};
    if (wrap == VXL_WRAP_REPEAT)
        return (interval){span.low - floor(span.low), span.high - floor(span.low)};
    const double ends[2] = {mirrored(span.low), mirrored(span.high)};
    const double turn = floor(span.high) > span.low ? mirrored(floor(span.high)) : ends[0];
    return (interval){vxl_min(turn, vxl_min(ends[0], ends[1])), vxl_max(turn, vxl_max(ends[0], ends[1]))};
}

static void cover(interval span, uint32_t side, uint16_t *start, uint16_t *size) {
    const uint32_t first = (uint32_t)vxl_min(span.low * side, side - 1);
    const uint32_t last = (uint32_t)(span.high * side);
    uint32_t grain = LEAST_GRAIN;
    while (4 * grain <= last - first)
        grain *= 2;
    const uint32_t low = first & -grain;
    const uint32_t high = (last | (grain - 1)) + 1;
    const bool passes_edge = span.high >= 1;
    const bool takes_all = passes_edge && high - low > side / 2;
    *start = (uint16_t)(takes_all ? 0 : low);
    *size = (uint16_t)(takes_all ? side : (passes_edge || high < side ? high : side) - low);
}

vxl_patch vxl_patch_around(const vxl_texture *texture, const vxl_sampler *sampler, uint32_t level,
                           float uvs[3][2], const float reach[2]) {
    vxl_patch patch = {sampler->texture, level};
    for (int axis = 0; axis < 2; axis++) {
        const uint32_t side = vxl_level_side(axis == 0 ? texture->width : texture->height, level);
        const double low = vxl_min(uvs[0][axis], vxl_min(uvs[1][axis], uvs[2][axis]));
        const double high = vxl_max(uvs[0][axis], vxl_max(uvs[1][axis], uvs[2][axis]));
        const double margin = reach[axis] + MARGIN_TEXELS / side + FLOAT_ERROR * (fabs(low) + fabs(high));
        interval span = wrapped((interval){low - margin, high + margin}, sampler->wrap[axis]);
        if (sampler->wrap[axis] != VXL_WRAP_REPEAT)
            span.high = vxl_min(span.high, 1 - 1e-9); /* nothing lies past its edge */
        cover((interval){vxl_min(span.low, span.high), span.high}, side, &patch.start[axis],
              &patch.size[axis]);
    }
    return patch;
}

static uint64_t level_key(uint32_t texture, uint32_t level) {
    return (uint64_t)texture << 32 | level;
}

static uint64_t rectangle_key(const vxl_patch *patch) {
    return (uint64_t)patch->start[1] << 48 | (uint64_t)patch->start[0] << 32 |
           (uint64_t)patch->size[1] << 16 | patch->size[0];
}

int vxl_compare_patches(const void *first, const void *second) {
    const vxl_patch *a = first;
    const vxl_patch *b = second;
    const int order = vxl_compare_numbers(level_key(a->texture, a->level), level_key(b->texture, b->level));
    return order != 0 ? order : vxl_compare_numbers(rectangle_key(a), rectangle_key(b));
}

const vxl_patch *vxl_find_patch(const vxl_patches *patches, const vxl_patch *wanted) {
    return patches->count > 0
               ? bsearch(wanted, patches->at, patches->count, sizeof *wanted, vxl_compare_patches)
               : NULL;
}

size_t vxl_first_patch_of(const vxl_patches *patches, uint32_t texture, uint32_t level) {
    size_t first = 0;
    for (size_t end = patches->count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (level_key(patches->at[middle].texture, patches->at[middle].level) < level_key(texture, level))
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* While they are laid out, `first_texel` holds the level's width. The tallest of each width come first. */
static int compare_for_packing(const void *first, const void *second) {
    const vxl_patch *a = first;
    const vxl_patch *b = second;
    if (a->first_texel != b->first_texel)
        return a->first_texel - b->first_texel;
    return a->size[1] != b->size[1] ? b->size[1] - a->size[1] : vxl_compare_patches(a, b);
}

/* Each shelf is as tall as its first patch, with one more row on top, since the columns that a patch has past
 * the level's last lie one row higher than its others. */
uint64_t vxl_lay_out_patches(const vxl_texture *textures, vxl_patches *patches, uint64_t first_texel) {
    if (patches->count == 0)
        return first_texel;
    for (vxl_patch *patch = patches->at; patch != VXL_END(*patches); patch++)
        patch->first_texel = (int32_t)vxl_level_side(textures[patch->texture].width, patch->level);
    qsort(patches->at, patches->count, sizeof *patches->at, compare_for_packing);
    uint64_t end = first_texel;
    uint64_t width = 0;
    uint64_t shelf = 0;
    uint64_t filled = 0;
    for (vxl_patch *patch = patches->at; patch != VXL_END(*patches); patch++) {
        if ((uint64_t)patch->first_texel != width || filled + patch->size[0] > width) {
            width = (uint64_t)patch->first_texel;
            shelf = end + width;
            end = shelf + patch->size[1] * width;
            filled = 0;
        }
        patch->first_texel = (int32_t)(shelf + filled - patch->start[1] * width - patch->start[0]);
        filled += patch->size[0];
    }
    qsort(patches->at, patches->count, sizeof *patches->at, vxl_compare_patches);
    return end;
}
