/* The sRGB transfer function (IEC 61966-2-1), on values from 0 to 1. */
#pragma once

#include <math.h>
#include <stdint.h>

static inline double vxl_srgb_to_linear(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static inline double vxl_linear_to_srgb(double value) {
    return value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

static inline void vxl_tabulate_linear(float of_byte[256]) {
    for (int byte = 0; byte < 256; byte++)
        of_byte[byte] = (float)vxl_srgb_to_linear(byte / 255.0);
}

static inline uint8_t vxl_linear_to_srgb_byte(double value) {
    return (uint8_t)lround(255 * vxl_linear_to_srgb(value));
}
