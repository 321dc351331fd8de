/* The uniform block of shaders/pass.glsl, in std140. */
#pragma once

#include "camera.h"

#include <stdint.h>

#define NO_DEPTH 1e30F

typedef struct pass_block {
    frustum camera, sun;
    int32_t pane[4];
    int32_t low_cell[3];
    uint32_t levels;
    int32_t high_cell[3];
    float cell_side;
    vec3s model_low;
    int32_t first_voxel_column;
    vec3s model_high;
    int32_t sample_number;
    vec3s volume;
    int32_t bounds_edges;
    float jitter[2];
    uint32_t background, is_flat;
    int32_t base[3];
    float least_voxel_pixels;
    int32_t cut_normal[3];
    int32_t cut_cell;
    uint32_t lights_voxels;
    float slice_plane, slice_stride, slice_lines;
} pass_block;

_Static_assert(sizeof(pass_block) == 18 * 16, "every vector starts a row of 16 bytes");
