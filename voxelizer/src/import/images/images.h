/* Image files, behind a table of decoders. Any thread may call these, with a context of its own.
 * VXL_ERROR_FILE and VXL_ERROR_DATA mean that the image is of no use; their message starts with "it". */
#pragma once

#include "import/images/row_sink.h"

/* When `from` texels are resampled to `to`, returns the old texel at the centre of new one `place`. */
static inline size_t vxl_nearest_texel(size_t place, size_t from, size_t to) {
    return from == to ? place : (2 * place + 1) * from / (2 * to);
}

/* Reads the width and height from the header. A size past the limits is VXL_ERROR_LIMIT. */
vxl_status vxl_measure_image(vxl_context *context, const vxl_input *file, uint32_t size[2]);
/* Decodes an image measured as `size`. If the format allows, only a few rows are in memory at once. */
vxl_status vxl_decode_image(vxl_context *context, const vxl_input *file, const uint32_t size[2],
                            vxl_row_sink sink);
/* Decodes such an image into `pixels`, which has room for all of it. */
vxl_status vxl_decode_whole_image(vxl_context *context, const vxl_input *file, const uint32_t size[2],
                                  uint32_t *pixels);
