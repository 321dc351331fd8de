/* The elements of a dense array, as .npy, .nrrd and .vti hold them. */
#pragma once

#include "formats/elements.h"

/* Writes an element for each cell of the grid. An empty cell has zeros, or for a distance the band, with the
 * sign of its side. Without a channel, an element is a byte that is 1 for a voxel. `axes` go from the slowest
 * to the fastest. */
vxl_status vxl_put_dense_array(vxl_store *store, const int axes[3], vxl_stream *stream);
