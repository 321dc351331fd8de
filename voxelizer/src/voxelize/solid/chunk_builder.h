/* A solid's tile as a subtree, in which a cube that is all interior is one leaf. */
#pragma once

#include "voxelize/solid/scanlines.h"
#include "voxelize/solid/surface_reader.h"

/* By a mask that is not 0, and a child: the nearest child in the mask, and how many there precede that. */
typedef struct vxl_nearest_children {
    uint8_t at[256][VXL_BLOCK_NODES], ranks[256][VXL_BLOCK_NODES];
} vxl_nearest_children;

void vxl_find_nearest_children(vxl_nearest_children *nearest);

typedef struct vxl_fill_options {
    const vxl_nearest_children *nearest;
    bool keeps_surface;       /* even its cells that are not inside */
    bool has_colours;         /* or only counts are wanted */
    uint32_t uniform_colour;  /* if it is not 0, surface cells are part of coarse leaves too */
    uint32_t surface_colour;  /* for all of them, if they come without colours */
    uint32_t interior_colour; /* for the interior, if they do or there are none */
} vxl_fill_options;

/* Blocks are numbered in Morton order on each level. The last level has a byte of each brick's mask. */
enum { VXL_FILL_BLOCKS = 32768 + 4096 + 512 + 64 + 8 + 8 };

typedef union vxl_dense_masks {
    uint64_t bricks[VXL_FILL_BLOCKS / 8];
    uint8_t blocks[VXL_FILL_BLOCKS];
} vxl_dense_masks;

/* Zeroed, it is ready. */
typedef struct vxl_builder_scratch {
    vxl_dense_masks filled, surface;
    uint8_t whole[VXL_FILL_BLOCKS - 32768]; /* above the last level, the children that are one leaf */
    uint32_t first_colours[VXL_FILL_BRICKS];
    VXL_LIST(uint16_t) blocks; /* of the tree, in its order */
} vxl_builder_scratch;

/* Its lists keep their room from one tile to the next. */
typedef struct vxl_solid_chunk {
    vxl_chunk chunk;
    VXL_LIST(uint8_t) masks;
    VXL_LIST(uint32_t) leaves;
} vxl_solid_chunk;

/* Leaves no message. */
vxl_status vxl_build_solid_chunk(const vxl_fill_options *options, const vxl_cube *cube,
                                 const vxl_rows *inside, const vxl_surface_voxels *surface,
                                 vxl_builder_scratch *scratch, vxl_solid_chunk *made);
