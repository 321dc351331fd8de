/* Builds a solid's chunk from its inside cells and surface voxels. An all-interior cube is one leaf. */
#pragma once

#include "voxelize/solid/scanlines.h"
#include "voxelize/solid/surface_reader.h"

/* By child mask and child: the nearest child that is in the mask, and how many in the mask precede it. */
typedef struct vxl_nearest_children {
    uint8_t at[256][VXL_BLOCK_NODES], ranks[256][VXL_BLOCK_NODES];
} vxl_nearest_children;

void vxl_find_nearest_children(vxl_nearest_children *nearest);

typedef struct vxl_fill_options {
    const vxl_nearest_children *nearest;
    bool keeps_surface; /* surface voxels are kept even if their centres are outside */
    bool has_values;    /* otherwise only the masks and counts are made */
    /* The channels that get a value for each leaf. Without any, surface voxels may merge into large leaves
     * too. */
    vxl_channel_set leaf_channels;
    uint32_t surface_colour; /* for surface voxels that come without values */
    /* Every leaf's values in the other channels, and the interior's in those if no surface voxel has values.
     */
    vxl_voxel_values given;
} vxl_fill_options;

/* The blocks of a full chunk, level after level from the cells up, each level in Morton order. Eight blocks
 * of the lowest level are one brick's mask. */
enum { VXL_FILL_BLOCKS = 32768 + 4096 + 512 + 64 + 8 + 8 };

typedef union vxl_dense_masks {
    uint64_t bricks[VXL_FILL_BLOCKS / 8];
    uint8_t blocks[VXL_FILL_BLOCKS];
} vxl_dense_masks;

/* One thread's working memory. It starts zeroed. */
typedef struct vxl_builder_scratch {
    vxl_dense_masks filled, surface;
    uint8_t whole[VXL_FILL_BLOCKS - 32768]; /* above the last level, the children that are one leaf */
    uint32_t first_voxels[VXL_FILL_BRICKS]; /* by brick: an index into the surface's values */
    VXL_LIST(uint16_t) blocks;              /* the numbers of the chunk's blocks, in the chunk's order */
} vxl_builder_scratch;

/* A chunk and the arrays that it points to, which are reused from chunk to chunk. */
typedef struct vxl_solid_chunk {
    vxl_chunk chunk;
    VXL_LIST(uint8_t) masks;
    vxl_value_list leaves; /* the values of each of the leaf channels in turn */
} vxl_solid_chunk;

/* It runs on any thread, so it sets no message. */
vxl_status vxl_build_solid_chunk(const vxl_fill_options *options, const vxl_cube *cube,
                                 const vxl_rows *inside, const vxl_surface_voxels *surface,
                                 vxl_builder_scratch *scratch, vxl_solid_chunk *made);
