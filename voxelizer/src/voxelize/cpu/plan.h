/* How many threads take a region, in what size of chunk, and the memory that they work in. */
#pragma once

#include "voxelize/bricks.h"
#include "voxelize/region.h"
#include "voxelize/triangles.h"

enum { VXL_MAX_CHUNK_LEVELS = 7, VXL_MAX_CHUNK_BRICKS = 32 }; /* bricks along a side */
enum { VXL_BRICK_CELLS = 64, VXL_MOST_LANES = 16 };

/* The search for occupied bricks skips this many empty ones at a time. */
enum { VXL_OCCUPIED_GROUP = 1024 };

/* A cell's place is its position within its chunk, packed as x | y << 8 | z << 16. */
enum { VXL_PLACE_BITS = 8, VXL_PLACE_MASK = 0xFF };

/* One triangle's cells within one brick. */
typedef struct vxl_item {
    uint64_t mask;
    uint64_t address; /* the brick's Morton number within the chunk | its first cell's place << 32 */
} vxl_item;

/* The weighted colour sums of a shared cell, which is one that several triangles fill. See shade.glsl. */
typedef struct vxl_sums {
    uint64_t colour[3], weight, clear;
} vxl_sums;

/* The sums of another channel, with the same weights. `heaviest` is a normal's: see channels.c. */
typedef struct vxl_channel_sums {
    uint64_t parts[3];
    uint32_t heaviest;
} vxl_channel_sums;

/* What is known of a shared cell's layers. */
typedef struct vxl_layers {
    union {
        uint32_t coverage; /* at first; see rules.h */
        uint32_t number;   /* among the cells with layers, or VXL_ABSENT */
    };
    uint32_t rank; /* the highest of its fragments so far; see rules.h */
} vxl_layers;

/* The nearest hits of a cell's rays, by axis and ray. A low half has that from the cell's upper side, and a
 * high half that from its lower side. Nearer is greater, and 0 is no hit. */
typedef struct vxl_layered_cell {
    uint32_t depths[3][VXL_RAYS];
} vxl_layered_cell;

/* For the dominant colour: what each ray sees, by axis, side and ray. See vote.c. */
typedef struct vxl_votes {
    uint32_t of[3][2][VXL_RAYS];
} vxl_votes;

/* One thread's working memory. The masks are all zeros between chunks. */
typedef struct vxl_scratch {
    uint64_t *filled, *shared; /* masks, by brick */
    uint64_t *layered;         /* the shared cells that have layers; set only for a chunk that has some */
    uint64_t *occupied;        /* a bit for each brick, in whole groups */
    uint16_t *numbers;         /* the Morton numbers of the occupied bricks */
    uint32_t *uniform_colours; /* by brick: the one flat colour of all its triangles, or 0 */
    struct vxl_brick_ranks {
        uint32_t filled, shared, layered; /* how many such cells the earlier bricks have */
    } * ranks;
    vxl_triangle_arrays triangles;
    uint32_t *item_ends; /* by triangle */
    vxl_item *items;
    /* By shared cell. Each has a vxl_channel_sums for every channel that varies. */
    VXL_LIST(vxl_sums) sums;
    VXL_LIST(vxl_channel_sums) channel_sums;
    VXL_LIST(vxl_layers) layers;
    /* By cell with layers. */
    VXL_LIST(vxl_layered_cell) layered_cells;
    VXL_LIST(vxl_votes) votes;
} vxl_scratch;

static inline size_t vxl_bricks_in(uint32_t levels) {
    return levels > VXL_BRICK_LEVELS ? (size_t)1 << 3 * (levels - VXL_BRICK_LEVELS) : 1;
}

/* A plane enters at most three bricks of each column along the axis that it faces most. Empty items are
 * written too, and then overwritten. */
static inline size_t vxl_most_items_of_triangle(uint32_t levels) {
    return (levels > VXL_BRICK_LEVELS ? (size_t)3 << 2 * (levels - VXL_BRICK_LEVELS) : 1) + 1;
}

/* What all of a region's chunks have in common. Zeroed, it has no memory. */
typedef struct vxl_cpu_plan {
    const struct vxl_cpu_tables *tables;
    const vxl_placement *placement;
    uint32_t levels;                     /* of the largest chunk */
    size_t batch_triangles, batch_items; /* how many a thread's scratch memory holds */
    size_t threads, lookahead;           /* at most `lookahead` chunks are made ahead of their reader */
    vxl_scratch *scratch;                /* one for each thread */
    vxl_surface_chunk *chunks;           /* a ring of `lookahead` results */
} vxl_cpu_plan;

/* Fills in a plan whose first two fields are set, so that even chunks whose every cell is shared stay
 * within the context's budget. Follow it with vxl_cpu_plan_free() whatever it returns. */
vxl_status vxl_cpu_plan_make(vxl_context *context, const vxl_region *region, vxl_cpu_plan *plan);
/* Allocates a thread's scratch memory on first use. A failure sets no message, as any thread may call it. */
vxl_status vxl_allocate_scratch(const vxl_cpu_plan *plan, size_t thread);
void vxl_cpu_plan_free(vxl_cpu_plan *plan);
