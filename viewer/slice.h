/* The slice: the distance or the coverage of each cell in the layer behind the cutting plane. */
#pragma once

#include "view.h"

typedef struct slice_place {
    int axis;       /* NO_CUT if there is no slice */
    uint32_t layer; /* along that axis. This and `plane` are in the finest cells, on any level. */
    float plane;
} slice_place;

/* There is a slice if the view has a cut, and the channel on show is one of the FIELD_CHANNELS. A tileset has
 * none. */
slice_place find_slice(const view *how, const document *shown);

/* Matches shaders/slice.glsl. */
typedef struct slice_texel {
    uint32_t colour;
    float lines; /* the distance, in the spacing of the lines; 0 for coverage */
} slice_texel;

/* Rows go along the axis after the slice's own, and follow one another along the next. */
typedef struct slice_image {
    uint32_t sides[2];
    uint32_t stride; /* cells from one texel to the next; 1 unless the layer is very large */
    slice_texel *texels;
} slice_image;

/* The caller frees the texels. */
slice_image read_slice(const document *shown, slice_place place);

/* The values at a cell of the slice, which need not be a voxel. */
voxel_values values_in_slice(const document *shown, const uint32_t cell[3]);
/* The colour that stands for a value of the channel on show. */
uint32_t colour_in_slice(const document *shown, uint32_t value);
