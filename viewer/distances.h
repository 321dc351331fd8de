/* What the viewer makes of a volume with distances: its scale, its shape, and the side of its empty cells. */
#pragma once

#include "channels.h"

/* Both are lengths in the distances' own unit, and zeros for a volume without distances. */
typedef struct distance_scale {
    float cell;  /* a cell's side */
    float reach; /* the band, or else the greatest distance; an empty cell counts as this far away */
} distance_scale;

/* `volume` may be NULL. */
distance_scale measure_distances(vxl_context *context, const vxl_voxels *volume);

/* Such a volume has voxels far outside its shape, which are not drawn. The half cell keeps sheets, which have
 * no inside. */
static inline bool is_in_shape(distance_scale scale, uint32_t distance) {
    return float_of(distance) <= 0.5F * scale.cell || scale.cell == 0;
}

/* The distance between the slice's lines: 1, 2 or 5 cells times a power of ten. */
float line_spacing(distance_scale scale);

/* A cell's distance. An empty one has the reach, with the sign of its side of the surface. */
float distance_at(const vxl_voxels *volume, distance_scale scale, const uint32_t cell[3]);
