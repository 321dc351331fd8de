#include "voxelize/solid/id_bricks.h"

/* A walk over a chunk's bricks. */
typedef struct brick_walk {
    vxl_mask_cursor cursor;
    vxl_id_bricks *bricks;
    uint32_t id;
    bool takes_voxels; /* or else it sets the id */
} brick_walk;

static void set_id(vxl_id_bricks *bricks, uint32_t brick, uint64_t mask, uint32_t id) {
    mask &= bricks->voxels[brick];
    if (mask == bricks->voxels[brick]) {
        bricks->of_bricks[brick] = id;
        bricks->is_mixed[brick] = false;
        return;
    }
    if (mask != 0 && !bricks->is_mixed[brick]) {
        for (uint32_t cell = 0; cell < VXL_ID_BRICK_CELLS; cell++)
            bricks->of_cells[brick][cell] = bricks->of_bricks[brick];
        bricks->is_mixed[brick] = true;
    }
    for (; mask != 0; mask &= mask - 1)
        bricks->of_cells[brick][vxl_lowest_bit(mask)] = id;
}

static void visit_bricks(const brick_walk *walk, uint32_t first, uint32_t count, uint64_t mask) {
    for (uint32_t brick = first; brick < first + count; brick++) {
        if (walk->takes_voxels)
            walk->bricks->voxels[brick] = mask;
        else
            set_id(walk->bricks, brick, mask, walk->id);
    }
}

/* Reads the next block of that level, which is a brick or smaller. */
static uint64_t read_brick(vxl_mask_cursor *cursor, uint32_t level) {
    const vxl_chunk *chunk = cursor->chunk;
    const size_t block = cursor->block[level]++;
    if (level + 1 == chunk->cube.levels)
        return chunk->child_masks[block];
    const uint32_t leaves = vxl_leaf_mask_of(chunk, level, block);
    uint64_t mask = 0;
    for (uint32_t left = chunk->child_masks[block]; left != 0; left &= left - 1) {
        const uint32_t child = vxl_lowest_bit(left);
        const uint64_t cells =
            leaves >> child & 1 ? UINT8_MAX : chunk->child_masks[cursor->block[level + 1]++];
        mask |= cells << VXL_BLOCK_NODES * child;
    }
    return mask;
}

static void visit_block(brick_walk *walk, uint32_t level, uint32_t first_brick) {
    const vxl_chunk *chunk = walk->cursor.chunk;
    const uint32_t child_levels = chunk->cube.levels - 1 - level;
    if (child_levels < 2) {
        visit_bricks(walk, first_brick, 1, read_brick(&walk->cursor, level));
        return;
    }
    const uint32_t child_bricks = (uint32_t)vxl_cells_in(child_levels - 2);
    const size_t block = walk->cursor.block[level]++;
    const uint32_t leaves = vxl_leaf_mask_of(chunk, level, block);
    for (uint32_t left = chunk->child_masks[block]; left != 0; left &= left - 1) {
        const uint32_t child = vxl_lowest_bit(left);
        if (leaves >> child & 1)
            visit_bricks(walk, first_brick + child * child_bricks, child_bricks, UINT64_MAX);
        else
            visit_block(walk, level + 1, first_brick + child * child_bricks);
    }
}

static void visit_chunk(vxl_id_bricks *bricks, const vxl_chunk *chunk, uint32_t id, bool takes_voxels) {
    assert(chunk->cube.levels <= VXL_CHUNK_LEVELS);
    brick_walk walk = {vxl_cursor_at_top(chunk), bricks, id, takes_voxels};
    if (vxl_is_one_leaf(chunk))
        visit_bricks(&walk, 0, VXL_ID_BRICKS, UINT64_MAX);
    else
        visit_block(&walk, 0, 0);
}

void vxl_id_bricks_start(vxl_id_bricks *bricks, const vxl_chunk *chunk, uint32_t id) {
    memset(bricks->voxels, 0, sizeof bricks->voxels);
    memset(bricks->is_mixed, 0, sizeof bricks->is_mixed);
    for (uint32_t brick = 0; brick < VXL_ID_BRICKS; brick++)
        bricks->of_bricks[brick] = id;
    visit_chunk(bricks, chunk, id, true);
}

void vxl_id_bricks_set(vxl_id_bricks *bricks, const vxl_chunk *part, uint32_t id) {
    visit_chunk(bricks, part, id, false);
}
