/* Two volumes side by side. A leaf is a range of Morton numbers, so comparing them is merging two lists. */
#include "volume/compare.h"

#include "volume/leaves.h"

vxl_status vxl_report_comparison(vxl_context *context, const vxl_tally *both, const uint32_t *sizes[2],
                                 const uint64_t voxels[2], vxl_comparison *comparison) {
    vxl_comparison result = {.max_colour_difference = both->max_difference,
                             .mean_colour_difference =
                                 both->cells ? (double)both->difference_sum / (3.0 * (double)both->cells) : 0,
                             .both = both->cells,
                             .only_a = voxels[0] - both->cells,
                             .only_b = voxels[1] - both->cells,
                             .changed = both->changed};
    memcpy(result.size_a, sizes[0], sizeof result.size_a);
    memcpy(result.size_b, sizes[1], sizeof result.size_b);
    return vxl_struct_write(context, "vxl_comparison", comparison, &result, sizeof result);
}

typedef struct range {
    uint64_t start, end;
} range;

typedef struct side {
    vxl_rechunker chunks;
    vxl_chunk chunk;
    range cells;       /* of the chunk; past all others at the end */
    vxl_leaves leaves; /* none until they are needed */
    size_t next_leaf;
} side;

static vxl_status next_chunk(side *own) {
    VXL_TRY(vxl_next_chunk(&own->chunks, &own->chunk));
    const uint64_t start = vxl_morton_number(own->chunk.cube.corner);
    own->cells = own->chunk.voxels > 0 ? (range){start, start + vxl_cells_in(own->chunk.cube.levels)}
                                     : (range){UINT64_MAX, UINT64_MAX};
    own->leaves.count = own->next_leaf = 0;
    return VXL_OK;
}

static range range_of(const side *own, const vxl_listed_leaf *leaf) {
    const uint64_t start = own->cells.start + vxl_place_in_chunk(leaf);
    return (range){start, start + vxl_cells_in(leaf->levels)};
}

static uint64_t overlap_of(range a, range b) {
    const uint64_t start = a.start > b.start ? a.start : b.start;
    const uint64_t end = a.end < b.end ? a.end : b.end;
    return end > start ? end - start : 0;
}

static void merge_leaves(side *a, side *b, vxl_tally *both) {
    while (a->next_leaf < a->leaves.count && b->next_leaf < b->leaves.count) {
        const vxl_listed_leaf *leaf_a = &a->leaves.at[a->next_leaf];
        const vxl_listed_leaf *leaf_b = &b->leaves.at[b->next_leaf];
        const range range_a = range_of(a, leaf_a);
        const range range_b = range_of(b, leaf_b);
        if (overlap_of(range_a, range_b) > 0)
            vxl_tally_leaves(leaf_a->colour, leaf_b->colour, overlap_of(range_a, range_b), both);
        a->next_leaf += range_a.end <= range_b.end;
        b->next_leaf += range_b.end <= range_a.end;
    }
}

static bool same_bytes(const void *a, const void *b, size_t bytes) {
    return a && b ? memcmp(a, b, bytes) == 0 : a == b;
}

/* It may miss the same voxels in another form. */
static bool are_the_same(const vxl_chunk *a, const vxl_chunk *b) {
    return !vxl_is_one_leaf(a) && memcmp(a->blocks, b->blocks, sizeof a->blocks) == 0 &&
           a->cube.levels == b->cube.levels &&
           same_bytes(a->child_masks, b->child_masks, vxl_block_count(a)) &&
           same_bytes(a->leaf_masks, b->leaf_masks, vxl_upper_block_count(a)) &&
           same_bytes(a->leaves, b->leaves, vxl_count_leaves(a) * sizeof *a->leaves) &&
           (a->leaves || a->only_leaf == b->only_leaf);
}

/* Of two chunks that meet. */
static vxl_status compare_chunks(vxl_context *context, side sides[2], vxl_tally *both) {
    if (are_the_same(&sides[0].chunk, &sides[1].chunk)) {
        both->cells += sides[0].chunk.voxels;
        return VXL_OK;
    }
    for (side *own = sides; own < sides + 2; own++) {
        if (own->leaves.count == 0)
            VXL_TRY(vxl_list_leaves(context, &own->chunk, VXL_BY_LEAF, &own->leaves));
    }
    merge_leaves(&sides[0], &sides[1], both);
    return VXL_OK;
}

/* Both are read to their ends, so that a fault in either is found. */
static vxl_status merge_chunks(vxl_context *context, side sides[2], vxl_tally *both) {
    for (side *own = sides; own < sides + 2; own++) {
        VXL_TRY(own->chunks.volume.rewind(&own->chunks.volume));
        VXL_TRY(next_chunk(own));
    }
    while (sides[0].chunk.voxels > 0 || sides[1].chunk.voxels > 0) {
        if (overlap_of(sides[0].cells, sides[1].cells) > 0)
            VXL_TRY(compare_chunks(context, sides, both));
        VXL_TRY(next_chunk(&sides[sides[1].cells.end < sides[0].cells.end]));
    }
    return VXL_OK;
}

vxl_status vxl_compare_volumes(vxl_context *context, vxl_volume *a, vxl_volume *b,
                               vxl_comparison *comparison) {
    side sides[2] = {{vxl_rechunk(context, a, VXL_STAGE_LOAD)}, {vxl_rechunk(context, b, VXL_STAGE_LOAD)}};
    vxl_tally both = {0};
    const vxl_status status = merge_chunks(context, sides, &both);
    for (side *own = sides; own < sides + 2; own++) {
        vxl_rechunker_free(&own->chunks);
        free(own->leaves.at);
    }
    VXL_TRY(status);
    return vxl_report_comparison(context, &both, (const uint32_t *[]){a->size, b->size},
                                 (const uint64_t[]){a->voxels, b->voxels}, comparison);
}
