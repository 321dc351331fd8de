/* The steps that rasterize and shade one triangle in a chunk. */
#pragma once

#include "base/bits.h"
#include "voxelize/cpu/chunk_task.h"
#include "voxelize/cpu/kernels/lanes.h"

#define vxl_rasterize FOR_THIS_SET(vxl_rasterize)
#define vxl_test_small FOR_THIS_SET(vxl_test_small)
#define vxl_add_small FOR_THIS_SET(vxl_add_small)
#define vxl_cut_out FOR_THIS_SET(vxl_cut_out)
#define vxl_flat_colour FOR_THIS_SET(vxl_flat_colour)
#define vxl_find_layers FOR_THIS_SET(vxl_find_layers)
#define vxl_draw_layers FOR_THIS_SET(vxl_draw_layers)
#define vxl_resolve_channels FOR_THIS_SET(vxl_resolve_channels)
#define vxl_count_votes FOR_THIS_SET(vxl_count_votes)
#define vxl_shade FOR_THIS_SET(vxl_shade)
#define vxl_resolve FOR_THIS_SET(vxl_resolve)
#define vxl_find_distances FOR_THIS_SET(vxl_find_distances)

/* The chunk that these steps write to, and what they all read. */
typedef struct vxl_target {
    const vxl_cpu_tables *tables;
    const uint32_t *texels;
    int32_t corner[3];
    int32_t first[3], last[3]; /* the cells that may be filled, from the corner */
    bool is_thin;
    const vxl_scratch *scratch;
    const vxl_placement *placement;
    uint32_t *values[VXL_CHANNEL_COUNT]; /* by voxel; NULL for a channel that does not vary */
    uint32_t shared_cells;               /* their count; the sums after theirs take what is not seen */
    bool has_layers;                     /* in any cell */
    struct {
        uint32_t offsets, mask;
    } blocks; /* adding the first to a place and keeping the second's bits numbers its block of the visibility
               */
} vxl_target;

/* One triangle's records. Those that it lacks are NULL. */
typedef struct vxl_triangle_records {
    const vxl_triangle_shape *shape;
    const vxl_triangle_shading *shading;
    const vxl_alpha_test *alpha_test;
    const vxl_triangle_plane *plane;
    const vxl_channel_shading *channels;
} vxl_triangle_records;

/* One triangle's items. */
typedef struct vxl_items {
    vxl_item *first, *end;
} vxl_items;

/* Writes an item for each brick in which the triangle enters a cell, and returns their end. */
vxl_item *vxl_rasterize(const vxl_target *target, const vxl_triangle_shape *shape, vxl_item *items);

/* The masks of a group of triangles, one in each lane. */
typedef struct vxl_small_group {
    uint32_t is_small; /* a bit for each that vxl_add_small() can take */
    ints firsts[3];    /* its first cell in the chunk */
    words masks[2];
} vxl_small_group;

/* A far faster way to rasterize triangles of a few cells. The first tests a whole group, and the second
 * writes the items of one of them, as vxl_rasterize() would. */
void vxl_test_small(const vxl_target *target, const vxl_triangle_shape *shapes, vxl_small_group *group);
vxl_item *vxl_add_small(const vxl_target *target, const vxl_small_group *group, size_t lane, vxl_item *items);

/* Clears the cells that fail the alpha test, drops the items that this empties, and returns the new end. */
vxl_item *vxl_cut_out(const vxl_target *target, const vxl_triangle_shape *shape,
                      const vxl_alpha_test *alpha_test, vxl_items items);
/* The colour of all of the triangle's cells, if it has one opaque colour and no other channel varies; else 0.
 */
uint32_t vxl_flat_colour(const vxl_target *target, const vxl_triangle_records *triangle);

/* The first adds the triangle to the coverage of its shared cells. The second keeps its hits where they are
 * the nearest, in those that have layers. */
void vxl_find_layers(const vxl_target *target, const vxl_triangle_records *triangle, vxl_items items);
void vxl_draw_layers(const vxl_target *target, const vxl_triangle_records *triangle, vxl_items items);
/* Gives their values to the cells that only this triangle fills, and adds to the others' sums. */
void vxl_shade(const vxl_target *target, const vxl_triangle_records *triangle, vxl_items items);
/* These finish a brick's shared cells. They turn the sums into colours, and into other values, and then
 * replace the colours by the dominant ones. */
void vxl_resolve(const vxl_target *target, uint32_t brick);
void vxl_resolve_channels(const vxl_target *target, uint32_t brick);
void vxl_count_votes(const vxl_target *target, uint32_t brick);

/* This one is no step of voxelizing a chunk. */
vxl_status vxl_find_distances(const vxl_distance_task *task);

/* A slab is one of a brick's four layers along an axis. These are the bits of the first n, by axis and n. */
static const uint64_t slabs_below[3][5] = {
    {0, 0x0055005500550055U, 0x00FF00FF00FF00FFU, 0x55FF55FF55FF55FFU, UINT64_MAX},
    {0, 0x0000333300003333U, 0x0000FFFF0000FFFFU, 0x3333FFFF3333FFFFU, UINT64_MAX},
    {0, 0x000000000F0F0F0FU, 0x00000000FFFFFFFFU, 0x0F0F0F0FFFFFFFFFU, UINT64_MAX}};

static inline uint64_t slab(int axis, int number) {
    return slabs_below[axis][number + 1] ^ slabs_below[axis][number];
}

KERNEL uint32_t brick_of(const vxl_item *item) {
    return (uint32_t)item->address;
}

KERNEL uint32_t place_of(const vxl_item *item) {
    return (uint32_t)(item->address >> 32);
}

/* Whether the items have any of the cells in `masks`, which are by brick. */
KERNEL bool has_any_of(vxl_items items, const uint64_t *masks) {
    uint64_t any = 0;
    for (const vxl_item *item = items.first; item < items.end; item++)
        any |= item->mask & masks[brick_of(item)];
    return any != 0;
}

KERNEL bool has_alpha(const vxl_triangle_records *triangle) {
    const uint8_t *own = triangle->shading->transparencies;
    return triangle->alpha_test || (own[0] | own[1] | own[2]);
}

/* How many bits of `all` lie below the lowest of `some`. */
KERNEL uint32_t rank_of_lowest(uint64_t all, uint64_t some) {
    return vxl_count_bits(all & ~some & (some - 1));
}

/* How much sooner an edge with these slopes leaves a cell's inscribed diamond than its square, in half
 * cells. */
KERNEL ints diamond_inset(ints across, ints down) {
    return lesser_ints(magnitude_of_ints(across), magnitude_of_ints(down));
}

/* The amount that is subtracted from a short edge's function. 1 makes the test strict, but an edge that is
 * seen end-on gets 0, as it separates nothing. */
KERNEL ints edge_allowance(ints across, ints down, bool is_thin) {
    const ints strictly = -((across | down) != 0);
    return is_thin ? greater_ints(diamond_inset(across, down) * VXL_FIXED_HALF, strictly) : strictly;
}
