#include "scene/mipmaps.h"

#include <srgb.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_IN_SPAN = 3 };

static void fill_tables(vxl_gamma_tables *tables) {
    int linear = 0;
    for (int byte = 0; byte < 256; byte++) {
        tables->to_linear[byte] = (uint16_t)lround(VXL_LINEAR_ONE * vxl_srgb_to_linear(byte / 255.0));
        const double next_starts = VXL_LINEAR_ONE * vxl_srgb_to_linear((byte + 0.5) / 255);
        for (; linear <= VXL_LINEAR_ONE && linear < next_starts; linear++)
            tables->to_srgb[linear] = (uint8_t)byte;
    }
}

/* The texels that one of the next level covers along an axis. On an odd side it reaches into a third. */
typedef struct texel_span {
    uint32_t count;
    float shares[3];
} texel_span;

static texel_span span_of(uint32_t index, uint32_t side) {
    if (side == 1)
        return (texel_span){1, {1}};
    if (side % 2 == 0)
        return (texel_span){2, {0.5F, 0.5F}};
    const uint32_t half = side / 2;
    const float each = 1 / (float)side;
    return (texel_span){3, {(float)(half - index) * each, (float)half * each, (float)(index + 1) * each}};
}

static uint32_t mean_texel(const vxl_gamma_tables *tables, const uint32_t *const finer[ROWS_IN_SPAN],
                           size_t left, texel_span columns, texel_span rows) {
    float sums[3] = {0};
    float alpha = 0;
    for (size_t y = 0; y < rows.count; y++) {
        for (size_t x = 0; x < columns.count; x++) {
            const uint32_t texel = finer[y][left + x];
            const float weight = rows.shares[y] * columns.shares[x] * (float)(texel >> 24);
            alpha += weight;
            for (int channel = 0; channel < 3; channel++)
                sums[channel] += weight * (float)tables->to_linear[texel >> 8 * channel & 0xFF];
        }
    }
    if (alpha == 0)
        return finer[0][left];
    uint32_t texel = (alpha < 1 ? 1 : (uint32_t)(alpha + 0.5F)) << 24; /* a little never rounds to none */
    for (int channel = 0; channel < 3; channel++)
        texel |= (uint32_t)tables->to_srgb[(int)(sums[channel] / alpha + 0.5F)] << 8 * channel;
    return texel;
}

/* Averages four opaque texels, the usual case, without weights. The result is exactly mean_texel()'s. */
static uint32_t mean_of_opaque_square(const vxl_gamma_tables *tables, const uint32_t *top,
                                      const uint32_t *bottom) {
    const uint8_t *above = (const uint8_t *)top;
    const uint8_t *below = (const uint8_t *)bottom;
    const uint16_t *linear = tables->to_linear;
    uint32_t texel = VXL_TEXEL_ALPHA;
    for (int i = 0; i < 3; i++) {
        const uint32_t sum =
            2U + linear[above[i]] + linear[above[4 + i]] + linear[below[i]] + linear[below[4 + i]];
        texel |= (uint32_t)tables->to_srgb[sum / 4] << 8 * i;
    }
    return texel;
}

static void halve(const vxl_gamma_tables *tables, const uint32_t *const finer[ROWS_IN_SPAN], uint32_t width,
                  texel_span rows, uint32_t *restrict next) {
    const bool in_squares = width % 2 == 0 && rows.count == 2;
    const uint32_t *top = finer[0];
    const uint32_t *bottom = finer[1];
    for (size_t x = 0; x < width / 2 + (width == 1); x++) {
        const size_t left = 2 * x;
        next[x] =
            in_squares && (top[left] & top[left + 1] & bottom[left] & bottom[left + 1]) >= VXL_TEXEL_ALPHA
                ? mean_of_opaque_square(tables, top + left, bottom + left)
                : mean_texel(tables, finer, left, span_of((uint32_t)x, width), rows);
    }
}

static uint32_t *row_of(const vxl_mip_level *level, uint32_t y) {
    return level->rows + (size_t)(level->is_whole ? y : y % ROWS_IN_SPAN) * level->size[0];
}

static void copy_to_patch(uint32_t *texels, const vxl_mip_level *level, const vxl_patch *patch, uint32_t y) {
    const uint32_t *row = row_of(level, y);
    const int64_t place = vxl_patch_row(patch, level->size, y);
    const size_t before_edge = vxl_min_size(patch->size[0], level->size[0] - patch->start[0]);
    memcpy(&texels[place + patch->start[0]], row + patch->start[0], before_edge * sizeof *row);
    if (before_edge < patch->size[0])
        memcpy(&texels[place], row, (patch->size[0] - before_edge) * sizeof *row);
}

static void fill_patches(uint32_t *texels, vxl_mip_level *level, uint32_t y) {
    for (; level->next_patch < level->patch_count && level->patches[level->next_patch].start[1] == y;
         level->next_patch++)
        level->open[level->open_count++] = level->next_patch;
    for (size_t i = level->open_count; i-- > 0;) {
        const vxl_patch *patch = &level->patches[level->open[i]];
        copy_to_patch(texels, level, patch, y);
        if ((y + 1) % level->size[1] == ((uint32_t)patch->start[1] + patch->size[1]) % level->size[1])
            level->open[i] = level->open[--level->open_count];
    }
}

/* Finishes the row that has just been written, and each coarser row that it completes. */
static void finish_row(vxl_mipmapper *mipmapper) {
    const vxl_mip_level *last = &mipmapper->levels[mipmapper->texture->level_count - 1];
    for (vxl_mip_level *level = mipmapper->levels;; level++) {
        const uint32_t y = level->done++;
        if (level->patch_count > 0)
            fill_patches(mipmapper->texels, level, y);
        if (level == last)
            return;
        const uint32_t next_y = level[1].done;
        const texel_span rows = span_of(next_y, level->size[1]);
        if (y + 1 != 2 * next_y + rows.count)
            return;
        const uint32_t *finer[ROWS_IN_SPAN];
        for (uint32_t i = 0; i < ROWS_IN_SPAN; i++)
            finer[i] = row_of(level, i < rows.count ? 2 * next_y + i : y);
        halve(&mipmapper->tables, finer, level->size[0], rows, row_of(&level[1], next_y));
    }
}

/* A folded patch has rows at the top of the level too, so it is open from the start. */
static bool begin_level(const vxl_scene *scene, uint32_t texture, uint32_t number, vxl_mip_level *level) {
    const size_t first = vxl_first_patch_of(&scene->patches, texture, number);
    level->patch_count = (uint32_t)(vxl_first_patch_of(&scene->patches, texture, number + 1) - first);
    level->patches = level->patch_count > 0 ? &scene->patches.at[first] : NULL;
    const size_t texels = (size_t)ROWS_IN_SPAN * level->size[0];
    level->rows = malloc((texels + level->patch_count) * sizeof(uint32_t));
    if (!level->rows)
        return false;
    level->open = level->rows + texels;
    for (uint32_t i = 0; i < level->patch_count; i++) {
        if (vxl_patch_is_folded(&level->patches[i], level->size[1]))
            level->open[level->open_count++] = i;
    }
    return true;
}

bool vxl_mipmapper_begin(vxl_scene *scene, uint32_t texture, uint32_t least_alpha, vxl_mipmapper *mipmapper) {
    vxl_texture *own = &scene->textures.at[texture];
    *mipmapper = (vxl_mipmapper){own, scene->texels.at, own->alpha == VXL_ALPHA_CUT_OUT ? least_alpha : 0,
                                 VXL_TEXEL_ALPHA};
    fill_tables(&mipmapper->tables);
    for (uint32_t number = 0; number < own->level_count; number++) {
        vxl_mip_level *level = &mipmapper->levels[number];
        level->size[0] = vxl_level_side(own->width, number);
        level->size[1] = vxl_level_side(own->height, number);
        level->is_whole = vxl_level_is_whole(own, number);
        if (level->is_whole)
            level->rows = scene->texels.at + own->first_texel[number];
        else if (!begin_level(scene, texture, number, level))
            return false;
    }
    return true;
}

uint32_t *vxl_mipmapper_row(const vxl_mipmapper *mipmapper) {
    return row_of(mipmapper->levels, mipmapper->levels[0].done);
}

void vxl_mipmapper_add_row(vxl_mipmapper *mipmapper) {
    vxl_texture *texture = mipmapper->texture;
    assert(mipmapper->levels[0].done < texture->height);
    uint32_t *row = vxl_mipmapper_row(mipmapper);
    const size_t width = texture->width;
    const uint32_t least = mipmapper->least_alpha;
    uint32_t in_all = mipmapper->alpha_in_all;
    if (texture->alpha == VXL_ALPHA_BLEND) {
        for (size_t x = 0; x < width; x++)
            in_all &= row[x];
    } else {
        for (size_t x = 0; x < width; x++) {
            row[x] = (row[x] & ~VXL_TEXEL_ALPHA) | (row[x] >> 24 >= least ? VXL_TEXEL_ALPHA : 0);
            in_all &= row[x];
        }
    }
    mipmapper->alpha_in_all = in_all;
    finish_row(mipmapper);
    if (mipmapper->levels[0].done == texture->height && in_all == VXL_TEXEL_ALPHA) {
        texture->alpha = VXL_ALPHA_OPAQUE;
        texture->alpha_is_a_guess = false;
    }
}

void vxl_mipmapper_end(vxl_mipmapper *mipmapper) {
    for (size_t i = 0; i < VXL_MAX_TEXTURE_LEVELS; i++) {
        if (!mipmapper->levels[i].is_whole)
            free(mipmapper->levels[i].rows);
    }
}
