/* Where a decoder delivers an image. */
#pragma once

#include "base/input.h"

/* Takes the next `count` rows, from the top down. They are packed 8-bit sRGB with straight alpha, red in the
 * low byte, and it may overwrite them. */
typedef struct vxl_row_sink {
    vxl_status (*take)(void *user, uint32_t *rows, uint32_t count);
    void *user;
} vxl_row_sink;
