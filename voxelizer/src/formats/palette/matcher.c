#include "formats/palette/matcher.h"

#include "base/arrays.h"

/* The share of an error in hue that dithering corrects. All of it would speckle cream with bright yellow. */
#define HUE_MADE_UP 0.35F

typedef struct vxl_candidate candidate;

static int by_lightness(const void *a, const void *b) {
    const candidate *one = a;
    const candidate *other = b;
    if (one->shade.on[0] != other->shade.on[0])
        return one->shade.on[0] < other->shade.on[0] ? -1 : 1;
    return one->number - other->number;
}

vxl_status vxl_matcher_for(vxl_context *context, const vxl_palette *palette, bool dithers,
                           vxl_matcher *matcher) {
    *matcher =
        (vxl_matcher){palette, dithers, .candidates = malloc((palette->count + 1) * sizeof(candidate)),
                      .known_colours = calloc(1 << VXL_MATCH_BITS, sizeof(uint32_t)),
                      .known_swatches = malloc((dithers ? VXL_MIX : 1) * sizeof(uint16_t) << VXL_MATCH_BITS)};
    if (!matcher->candidates || !matcher->known_colours || !matcher->known_swatches)
        return VXL_OUT_OF_MEMORY(context);
    vxl_tabulate_linear(matcher->linear);
    for (size_t i = 0; i < palette->count; i++) {
        if (palette->at[i].colour != 0)
            matcher->candidates[matcher->count++] =
                (candidate){vxl_oklab_of_leaf(matcher->linear, palette->at[i].colour), (uint16_t)i};
    }
    qsort(matcher->candidates, matcher->count, sizeof(candidate), by_lightness);
    return VXL_OK;
}

void vxl_matcher_free(vxl_matcher *matcher) {
    VXL_FREE_ALL(matcher->candidates, matcher->known_colours, matcher->known_swatches);
}

/* Searches outwards by lightness, until that alone differs too much. The first in the palette wins a tie. */
static const candidate *nearest(const vxl_matcher *matcher, const vxl_oklab *shade) {
    const candidate *all = matcher->candidates;
    size_t start = 0;
    for (size_t left = matcher->count; left > 1; left -= left / 2)
        start += all[start + left / 2].shade.on[0] <= shade->on[0] ? left / 2 : 0;
    const candidate *best = &all[start];
    float least = vxl_squared_difference(&best->shade, shade);
    for (int step = -1; step <= 1; step += 2) {
        for (size_t i = start + (size_t)step; i < matcher->count; i += (size_t)step) {
            const float lighter = all[i].shade.on[0] - shade->on[0];
            if (lighter * lighter > least)
                break;
            const float distance = vxl_squared_difference(&all[i].shade, shade);
            if (distance < least || (distance == least && all[i].number < best->number)) {
                best = &all[i];
                least = distance;
            }
        }
    }
    return best;
}

uint16_t vxl_nearest_swatch(const vxl_matcher *matcher, const vxl_oklab *shade) {
    return nearest(matcher, shade)->number;
}

/* Pattern dithering, after Knoll: each choice makes up for the error of those before, so their mean, in
 * linear light, is near the colour. It depends on no neighbour, so any order of cells gives the same. */
static void find_mix(const vxl_matcher *matcher, uint32_t colour, uint16_t mix[VXL_MIX]) {
    const candidate *chosen[VXL_MIX];
    const vxl_oklab own = vxl_oklab_of_leaf(matcher->linear, colour);
    float owed[3] = {0};
    for (int i = 0; i < VXL_MIX; i++) {
        float wanted[3];
        for (int channel = 0; channel < 3; channel++) {
            owed[channel] += matcher->linear[colour >> 8 * channel & 0xFF];
            wanted[channel] = fminf(fmaxf(owed[channel], 0), 1);
        }
        vxl_oklab shade = vxl_oklab_of_light(wanted);
        for (int axis = 1; axis < 3; axis++)
            shade.on[axis] = own.on[axis] + HUE_MADE_UP * (shade.on[axis] - own.on[axis]);
        const candidate *next = nearest(matcher, &shade);
        for (int channel = 0; channel < 3; channel++)
            owed[channel] -= matcher->linear[matcher->palette->at[next->number].colour >> 8 * channel & 0xFF];
        int place = i;
        for (; place > 0 && chosen[place - 1] > next; place--)
            chosen[place] = chosen[place - 1];
        chosen[place] = next;
    }
    for (int i = 0; i < VXL_MIX; i++)
        mix[i] = chosen[i]->number;
}

void vxl_learn_colour(vxl_matcher *matcher, uint32_t colour, size_t slot) {
    matcher->known_colours[slot] = colour;
    if (matcher->dithers) {
        find_mix(matcher, colour, &matcher->known_swatches[slot * VXL_MIX]);
        return;
    }
    const vxl_oklab shade = vxl_oklab_of_leaf(matcher->linear, colour);
    matcher->known_swatches[slot] = vxl_nearest_swatch(matcher, &shade);
}
