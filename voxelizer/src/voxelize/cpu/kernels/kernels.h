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
#define vxl_shade FOR_THIS_SET(vxl_shade)
#define vxl_resolve FOR_THIS_SET(vxl_resolve)

/* The chunk that these steps write to, and what they all read. */
typedef struct vxl_target {
    const vxl_cpu_tables *tables;
    const uint32_t *texels;
    int32_t corner[3];
    int32_t first[3], last[3]; /* the cells that may be filled, from the corner */
    bool is_thin;
    const vxl_scratch *scratch;
    uint32_t *colours;
} vxl_target;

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
/* The colour of all of the triangle's cells, if it has one opaque colour; else 0. */
uint32_t vxl_flat_colour(const vxl_target *target, const vxl_triangle_shading *shading,
                         const vxl_alpha_test *alpha_test);
/* Colours the cells that only this triangle fills, and adds to the others' sums. `alpha_test` may be NULL. */
void vxl_shade(const vxl_target *target, const vxl_triangle_shape *shape, const vxl_triangle_shading *shading,
               const vxl_alpha_test *alpha_test, vxl_items items);
/* Turns the sums of a brick's shared cells into colours. */
void vxl_resolve(const vxl_target *target, uint32_t brick);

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
