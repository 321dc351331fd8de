/* Finds the swatch that looks most like a colour. */
#pragma once

#include "formats/palette/oklab.h"
#include "formats/palette/palette.h"

enum { VXL_MIX = 16, VXL_MATCH_BITS = 14 };

typedef struct vxl_matcher {
    const vxl_palette *palette;
    bool dithers;
    float linear[256];
    struct vxl_candidate {
        vxl_oklab shade;
        uint16_t number;
    } * candidates; /* sorted from dark to light */
    size_t count;
    /* Recent answers, by a hash of the colour: one swatch, or a mix of them to dither with. */
    uint32_t *known_colours;
    uint16_t *known_swatches;
} vxl_matcher;

/* The palette must have a colour, and must last. Follow it with vxl_matcher_free() whatever it returns. */
vxl_status vxl_matcher_for(vxl_context *context, const vxl_palette *palette, bool dithers,
                           vxl_matcher *matcher);
void vxl_matcher_free(vxl_matcher *matcher);

uint16_t vxl_nearest_swatch(const vxl_matcher *matcher, const vxl_oklab *shade);
void vxl_learn_colour(vxl_matcher *matcher, uint32_t colour, size_t slot);

/* Returns the number of the swatch for a colour. `cell` matters only for dithering. */
static inline uint16_t vxl_match(vxl_matcher *matcher, uint32_t colour, const uint32_t cell[3]) {
    const size_t slot = colour * 0x9E3779B1U >> (32 - VXL_MATCH_BITS);
    if (matcher->known_colours[slot] != colour)
        vxl_learn_colour(matcher, colour, slot);
    if (!matcher->dithers)
        return matcher->known_swatches[slot];
    /* Roberts' R3 sequence, which spreads evenly over a surface whichever way that faces. */
    const uint32_t threshold = cell[0] * 0xD1B54A33U + cell[1] * 0xABC98389U + cell[2] * 0x8CB92BA7U;
    return matcher->known_swatches[slot * VXL_MIX + threshold / (UINT32_MAX / VXL_MIX + 1)];
}
