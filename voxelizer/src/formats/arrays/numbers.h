/* From the numbers of another program's array to a channel's values. */
#pragma once

#include "base/context.h"
#include "volume/channels.h"

/* `kind` is NumPy's letter: b, i, u or f for numbers, and S or U for texts. */
typedef struct vxl_scalar_type {
    char kind;
    uint32_t bytes;
    bool is_big_endian;
} vxl_scalar_type;

/* Fails unless vxl_read_scalars() takes this type. */
vxl_status vxl_check_scalar_type(vxl_context *context, vxl_scalar_type type);
/* Converts `count` numbers, and stores them `stride` apart. It may change `data`. */
void vxl_read_scalars(vxl_scalar_type type, uint8_t *data, size_t count, double *numbers, size_t stride);

/* Beside the channels, numbers may be these. */
enum {
    VXL_AS_OCCUPANCY = VXL_CHANNEL_COUNT, /* 1 for a positive number */
    VXL_AS_ALPHA,                         /* as in a leaf's colour, but not shifted */
    VXL_AS_COORDINATE
};

enum { VXL_MEANING_UNKNOWN = -1 };

/* A float that is this near to 0 or 1 may differ from it only by rounding. */
#define VXL_ROUNDING_NOISE 1e-5

/* Returns the meaning that a word such as "distance" or "labels" stands for, if any. */
int vxl_meaning_of(const char *word, size_t length);

/* How many numbers make one value. A colour may also have a fourth, its alpha. */
size_t vxl_parts_of(uint32_t meaning);

/* Makes `count` values of `parts` numbers each, or names the first number that is out of range. What is a
 * byte in a channel goes from 0 to 1 if the numbers were floats. A colour whose alpha is 0 gets the value 0.
 */
vxl_status vxl_values_of_numbers(vxl_context *context, uint32_t meaning, vxl_scalar_type type,
                                 const double *numbers, size_t parts, size_t count, uint32_t *values);
