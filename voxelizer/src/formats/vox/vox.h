/* MagicaVoxel's .vox: models of up to 256 cells a side, a palette, and a graph of nodes that places the
 * models in a world, each in a .vox chunk. That world has z up: our (x, y, z) is its (x, -z, y). */
#pragma once

#include "base/input.h"
#include "formats/formats.h"

/* Our own files keep the grid's size, origin and voxel size under this key of their root node. */
#define VXL_GRID_KEY "voxelizer_grid"
#define VXL_UNIT_KEY "voxelizer_metres_per_unit" /* beside it, if the unit is known */

enum { VXL_MODEL_LEVELS = 8, VXL_MODEL_SIDE = 1 << VXL_MODEL_LEVELS, VXL_VOX_PALETTE = 256 };
enum { VXL_VOX_CHUNK_HEADER = 12, VXL_MOST_VOX_VOXELS = INT32_MAX / 4 };

/* Cells of the world, from `low` up to but not including `high`. */
typedef struct vxl_vox_box {
    int64_t low[3], high[3];
} vxl_vox_box;

/* Returns where we place a grid in the world: on the ground, and centred. */
static inline vxl_vox_box vxl_box_of_grid(const uint32_t size[3]) {
    const int64_t x = -(int64_t)(size[0] / 2);
    const int64_t y = -(int64_t)(size[2] / 2);
    return (vxl_vox_box){{x, y, 0}, {x + size[0], y + size[2], size[1]}};
}

typedef struct vxl_vox_model {
    int32_t size[3];
    uint32_t count;
    const uint8_t *voxels; /* x, y, z and colour for each */
} vxl_vox_model;

/* Axis i of the result is signs[i] times axis axes[i], plus offsets[i]. */
typedef struct vxl_vox_transform {
    int axes[3], signs[3];
    int64_t offsets[3];
} vxl_vox_transform;

#define VXL_VOX_IDENTITY ((vxl_vox_transform){{0, 1, 2}, {1, 1, 1}})

typedef struct vxl_vox_node {
    int32_t id;
    bool is_shape, is_hidden;
    int32_t layer;
    vxl_vox_transform transform;
    uint32_t child_count;
    const uint8_t *children; /* int32 ids: of nodes, or of a shape's model */
} vxl_vox_node;

/* What a file holds. Its models and nodes point into the file's bytes. */
typedef struct vxl_vox_contents {
    VXL_LIST(vxl_vox_model) models;
    VXL_LIST(vxl_vox_node) nodes;
    VXL_LIST(int32_t) hidden_layers;
    uint32_t leaves[VXL_VOX_PALETTE]; /* by a voxel's colour number */
    double grid[7];                   /* zeros unless the root has VXL_GRID_KEY */
    double metres_per_unit;           /* likewise for VXL_UNIT_KEY */
    bool is_animated;
    uint64_t tail_bytes;
} vxl_vox_contents;

/* The caller frees the lists whatever it returns. */
vxl_status vxl_parse_vox(vxl_context *context, const vxl_mapping *file, vxl_vox_contents *contents);
vxl_status vxl_read_vox(vxl_context *context, const vxl_input *input, vxl_octree **octree);
