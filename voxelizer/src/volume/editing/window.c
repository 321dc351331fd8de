#include "volume/editing/window.h"

#include "base/arrays.h"

enum { BRICK_LEVELS = 2 };

/* vxl_count_bits() for one byte, which is quicker where the processor has no instruction for it. */
static inline uint32_t bits_in(uint32_t byte) {
    return ((byte * 0x08040201U >> 3 & 0x11111111U) * 0x11111111U) >> 28;
}

/* Which children are leaves, in a block whose cube has these levels. */
static inline uint32_t leaves_of(const vxl_chunk *chunk, uint32_t block, uint32_t levels) {
    return levels == 1 ? chunk->child_masks[block] : chunk->leaf_masks ? chunk->leaf_masks[block] : 0;
}

static vxl_status link_blocks(vxl_open_chunk *open) {
    const vxl_chunk *chunk = &open->chunk;
    open->has_values_by_leaf = false;
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        open->has_values_by_leaf |= chunk->channels[channel].by_leaf != NULL;
    VXL_TRY(VXL_RESERVE(NULL, open->links, vxl_block_count(chunk) + 1));
    vxl_block_links next = {1, 0};
    uint32_t block = 0;
    for (uint32_t levels = chunk->cube.levels; levels > !open->has_values_by_leaf; levels--) {
        for (const uint32_t end = block + chunk->blocks[chunk->cube.levels - levels]; block < end; block++) {
            const uint32_t leaves = leaves_of(chunk, block, levels);
            open->links.at[block] = next;
            next.leaf += bits_in(leaves);
            next.block += bits_in(chunk->child_masks[block] & ~leaves);
        }
    }
    return VXL_OK;
}

static vxl_status open_chunk(vxl_window *window, const uint32_t corner[3], vxl_open_chunk *open) {
    const vxl_stored_chunk *stored = vxl_store_find(window->store, corner);
    if (!stored)
        return VXL_OK;
    VXL_TRY(vxl_read_stored(window->store, stored, &open->buffer, &open->chunk));
    if (stored->cube.levels > VXL_CHUNK_LEVELS)
        open->chunk.cube = vxl_cube_around(corner, VXL_CHUNK_LEVELS);
    VXL_TRY(link_blocks(open));
    vxl_voxel_values values = {{0}};
    const bool is_uniform = !open->has_values_by_leaf &&
                            vxl_values_of_leaf(window->store, &open->chunk, 0, &open->chunk.cube, &values);
    window->is_uniform =
        is_uniform &&
        (window->is_empty || (window->is_uniform && vxl_are_same_values(&values, &window->values)));
    window->values = values;
    window->is_empty = false;
    return VXL_OK;
}

/* The corner of one of the window's chunks, counted from the first one's. */
static inline int32_t place_of(size_t number, int axis) {
    return (int32_t)((axis == 0 ? number : axis == 1 ? number / 3 : number / 9) % 3) * VXL_CHUNK_SIDE;
}

vxl_status vxl_window_open(vxl_window *window, const vxl_store *store, const vxl_cube *cube,
                           const int32_t offset[3], int32_t reach) {
    assert(reach <= VXL_MOST_REACH);
    const vxl_cube whole = vxl_cube_around(cube->corner, VXL_CHUNK_LEVELS);
    const vxl_cell_box box = vxl_box_around(&whole, offset, reach);
    window->store = store;
    memset(window->bricks, 0, sizeof window->bricks);
    window->is_empty = true;
    window->is_uniform = false;
    for (int axis = 0; axis < 3; axis++)
        window->start[axis] = -reach - (int32_t)((uint32_t)box.low[axis] % VXL_CHUNK_SIDE);
    for (size_t i = 0; i < VXL_COUNT_OF(window->chunks); i++) {
        uint32_t corner[3]; /* one that is negative wraps around, to beyond the grid */
        bool is_needed = true;
        for (int axis = 0; axis < 3; axis++) {
            const int32_t place = window->start[axis] + place_of(i, axis);
            corner[axis] = (uint32_t)(box.low[axis] + reach + place);
            is_needed &= place < VXL_CHUNK_SIDE + reach;
        }
        window->chunks[i].chunk.voxels = 0;
        VXL_TRY(is_needed ? open_chunk(window, corner, &window->chunks[i]) : VXL_OK);
    }
    return VXL_OK;
}

void vxl_window_free(vxl_window *window) {
    for (size_t i = 0; i < VXL_COUNT_OF(window->chunks); i++)
        VXL_FREE_ALL(window->chunks[i].buffer.at, window->chunks[i].links.at);
}

/* Its places count from the target's low corner. */
typedef struct drawing {
    const vxl_row_target *target;
    const vxl_open_chunk *open;
    int32_t size[3];
} drawing;

static void draw_leaf(const drawing *draw, int32_t x, int32_t y, int32_t z, int32_t side, uint32_t leaf) {
    const vxl_row_target *target = draw->target;
    const vxl_values *distances = &draw->open->chunk.channels[VXL_CHANNEL_DISTANCE];
    const int32_t first = vxl_max_int(x, 0);
    const int32_t end = vxl_min_int(x + side, draw->size[0]);
    if (first >= end ||
        (target->wants_only_inside && vxl_float_of_value(vxl_value_of_leaf(distances, leaf)) >= 0))
        return;
    const uint64_t bits = vxl_bit_range((uint32_t)first, (uint32_t)(end - first));
    const int32_t end_y = vxl_min_int(y + side, draw->size[1]);
    const int32_t end_z = vxl_min_int(z + side, draw->size[2]);
    const size_t y_step = target->y_step;
    for (int32_t layer = vxl_max_int(z, 0); layer < end_z; layer++) {
        uint64_t *rows = target->rows + (size_t)layer * target->z_step;
        for (int32_t row = vxl_max_int(y, 0); row < end_y; row++)
            rows[(size_t)row * y_step] |= bits;
    }
}

static void draw_block(const drawing *draw, int32_t x, int32_t y, int32_t z, uint32_t levels,
                       uint32_t block) {
    const vxl_row_target *target = draw->target;
    const vxl_open_chunk *open = draw->open;
    const int32_t *size = draw->size;
    assert(levels > 0);
    const int32_t side = 1 << levels;
    if (x >= size[0] || y >= size[1] || z >= size[2] || x + side <= 0 || y + side <= 0 || z + side <= 0)
        return;
    const uint32_t mask = open->chunk.child_masks[block];
    if (levels == 1 && !target->wants_only_inside && (x | y | z) >= 0 && y + 1 < size[1] && z + 1 < size[2]) {
        const size_t y_step = target->y_step;
        const size_t z_step = target->z_step;
        uint64_t *rows = target->rows + (size_t)y * y_step + (size_t)z * z_step;
        for (uint32_t row = 0; row < 4; row++)
            rows[row % 2 * y_step + row / 2 * z_step] |= (uint64_t)(mask >> 2 * row & 3) << x;
        return;
    }
    const uint32_t leaves = leaves_of(&open->chunk, block, levels);
    vxl_block_links next =
        levels > 1 || open->has_values_by_leaf ? open->links.at[block] : (vxl_block_links){0};
    for (uint32_t left = mask; left != 0; left &= left - 1) {
        const int32_t child = (int32_t)vxl_lowest_bit(left);
        const int32_t half = side / 2;
        const int32_t at[3] = {x + (child & 1) * half, y + (child >> 1 & 1) * half, z + (child >> 2) * half};
        if (levels <= 1 || leaves >> child & 1)
            draw_leaf(draw, at[0], at[1], at[2], half, next.leaf++);
        else
            draw_block(draw, at[0], at[1], at[2], levels - 1, next.block++);
    }
}

void vxl_window_draw(const vxl_window *window, const vxl_row_target *target) {
    for (size_t i = 0; i < VXL_COUNT_OF(window->chunks); i++) {
        drawing draw = {target, &window->chunks[i]};
        const vxl_chunk *chunk = &draw.open->chunk;
        if (chunk->voxels == 0)
            continue;
        int32_t at[3];
        for (int axis = 0; axis < 3; axis++) {
            draw.size[axis] = target->box.high[axis] - target->box.low[axis];
            at[axis] = window->start[axis] + place_of(i, axis) - target->box.low[axis];
        }
        if (vxl_is_one_leaf(chunk))
            draw_leaf(&draw, at[0], at[1], at[2], 1 << chunk->cube.levels, 0);
        else
            draw_block(&draw, at[0], at[1], at[2], chunk->cube.levels, 0);
    }
}

/* Moves `*number` from a block to its child, which must be filled. Returns whether that is a leaf. */
static inline bool enter_child(const vxl_open_chunk *open, uint32_t levels, uint32_t child,
                               uint32_t *number) {
    const uint32_t leaves = leaves_of(&open->chunk, *number, levels);
    const uint32_t before = (1U << child) - 1;
    if (leaves >> child & 1) {
        *number = open->has_values_by_leaf ? open->links.at[*number].leaf + bits_in(leaves & before) : 0;
        return true;
    }
    *number = open->links.at[*number].block + bits_in(open->chunk.child_masks[*number] & ~leaves & before);
    return false;
}

/* Goes toward the cell, from a node of `from` levels to one of `to` levels, unless it meets a leaf or
 * nothing. */
static inline vxl_window_node go_down(const vxl_open_chunk *open, vxl_window_node node,
                                      const uint32_t cell[3], uint32_t from, uint32_t to) {
    for (; from > to && node.filling == VXL_MIXED; from--) {
        const uint32_t child = vxl_child_holding(cell, from - 1);
        if (!(open->chunk.child_masks[node.number] >> child & 1))
            node.filling = VXL_NO_VOXEL;
        else if (enter_child(open, from, child, &node.number))
            node.filling = VXL_UNIFORM;
    }
    return node;
}

/* Looks at the store's own cube of these levels that holds the cell, which counts from the first chunk. */
static vxl_filling look_at_node(vxl_window *window, const uint32_t cell[3], uint32_t levels,
                                vxl_voxel_values *values) {
    const vxl_open_chunk *open =
        &window
             ->chunks[cell[0] / VXL_CHUNK_SIDE + cell[1] / VXL_CHUNK_SIDE * 3 + cell[2] / VXL_CHUNK_SIDE * 9];
    const vxl_chunk *chunk = &open->chunk;
    if (chunk->voxels == 0)
        return VXL_NO_VOXEL;
    if (levels > chunk->cube.levels) /* the store's whole grid is smaller */
        return VXL_MIXED;
    if ((cell[0] | cell[1] | cell[2]) % VXL_CHUNK_SIDE >> chunk->cube.levels != 0)
        return VXL_NO_VOXEL;
    vxl_window_node node = {.filling = vxl_is_one_leaf(chunk) ? VXL_UNIFORM : VXL_MIXED};
    uint32_t from = chunk->cube.levels;
    if (levels < BRICK_LEVELS && from > BRICK_LEVELS) {
        vxl_window_node *brick = &window->bricks[vxl_child_holding(cell, BRICK_LEVELS)];
        node.key =
            (cell[0] >> BRICK_LEVELS | cell[1] >> BRICK_LEVELS << 8 | cell[2] >> BRICK_LEVELS << 16) + 1;
        if (brick->key != node.key)
            *brick = go_down(open, node, cell, from, BRICK_LEVELS);
        node = *brick;
        from = BRICK_LEVELS;
    }
    node = go_down(open, node, cell, from, levels);
    if (node.filling != VXL_UNIFORM)
        return node.filling;
    vxl_cube cube = vxl_cube_around(cell, levels);
    for (int axis = 0; axis < 3; axis++)
        cube.corner[axis] = chunk->cube.corner[axis] + cube.corner[axis] % VXL_CHUNK_SIDE;
    return vxl_values_of_leaf(window->store, chunk, node.number, &cube, values) ? VXL_UNIFORM : VXL_MIXED;
}

vxl_filling vxl_window_look(vxl_window *window, const int32_t corner[3], uint32_t levels,
                            vxl_voxel_values *values) {
    uint32_t first[3];
    uint32_t straddled = 0; /* the axes on which it lies across two of the store's cubes */
    for (uint32_t axis = 0; axis < 3; axis++) {
        first[axis] = (uint32_t)(corner[axis] - window->start[axis]);
        straddled |= (uint32_t)(first[axis] % (1U << levels) != 0) << axis;
    }
    if (straddled && levels == 1) /* its eight cells are as quick to look up */
        return VXL_MIXED;
    const vxl_filling filling = look_at_node(window, first, levels, values);
    for (uint32_t other = straddled; other != 0 && filling != VXL_MIXED; other = (other - 1) & straddled) {
        uint32_t cell[3];
        for (uint32_t axis = 0; axis < 3; axis++)
            cell[axis] = first[axis] + ((other >> axis & 1) << levels);
        vxl_voxel_values theirs;
        if (look_at_node(window, cell, levels, &theirs) != filling ||
            (filling == VXL_UNIFORM && !vxl_are_same_values(values, &theirs)))
            return VXL_MIXED;
    }
    return filling;
}

void vxl_window_look_near(const vxl_window *window, const uint32_t cell[3], vxl_voxel_values *values) {
    const vxl_open_chunk *open = window->chunks;
    assert(open->chunk.voxels > 0);
    vxl_cube cube = open->chunk.cube;
    uint32_t number = 0;
    for (bool is_leaf = vxl_is_one_leaf(&open->chunk); cube.levels > 0;) {
        const uint32_t child =
            vxl_child_near(&cube, is_leaf ? UINT8_MAX : open->chunk.child_masks[number], cell);
        is_leaf = is_leaf || enter_child(open, cube.levels, child, &number);
        cube = vxl_child_cube(&cube, child);
    }
    vxl_values_of_leaf(window->store, &open->chunk, number, &cube, values);
}
