/* The normal channel. A normal is a unit vector in the grid's axes, times 127, as signed bytes: x in the low
 * byte, then y and z. The top byte is 0. The value 0 means that a voxel has no normal. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum { VXL_NORMAL_ONE = 127 };

/* Returns the normal's x, y or z, from -127 to 127. */
static inline int32_t vxl_part_of_normal(uint32_t normal, int axis) {
    return (int32_t)((normal >> 8 * axis & 0xFF) ^ 0x80) - 0x80;
}

/* Whether the top byte is 0, and none of x, y and z is -128. */
static inline bool vxl_is_normal_in_range(uint32_t normal) {
    const uint32_t flipped = normal ^ 0x808080; /* has a zero byte for each -128 */
    return normal >> 24 == 0 && ((flipped - 0x010101) & ~flipped & 0x808080) == 0;
}

/* Normalises the vector and packs it. Returns 0 if its squared length is 0, infinite or not a number. */
static inline uint32_t vxl_pack_normal(const float vector[3]) {
    const float squared = vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2];
    if (!isnormal(squared))
        return 0;
    const float scale = VXL_NORMAL_ONE / sqrtf(squared);
    uint32_t normal = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float part = vector[axis] * scale;
        normal |= ((uint32_t)(int32_t)(part + copysignf(0.5F, part)) & 0xFF) << 8 * axis;
    }
    return normal;
}

/* Writes the normal as a vector of unit length, or zeros for the value 0. */
static inline void vxl_unpack_normal(uint32_t normal, float vector[3]) {
    int32_t parts[3];
    for (int axis = 0; axis < 3; axis++)
        parts[axis] = vxl_part_of_normal(normal, axis);
    const int32_t squared = parts[0] * parts[0] + parts[1] * parts[1] + parts[2] * parts[2];
    const float length = sqrtf((float)(squared + (squared == 0)));
    for (int axis = 0; axis < 3; axis++)
        vector[axis] = (float)parts[axis] / length;
}
