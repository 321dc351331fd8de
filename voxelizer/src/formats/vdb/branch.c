/* Encodes one lower node. A walk through its chunks finds the tiles, and where each leaf node starts. The
 * leaf nodes are then read in the order of their slots. */
#include "base/arrays.h"
#include "formats/vdb/vdb.h"

/* Leaf nodes of one value differ only in their count of voxels, so each count is compressed once. */
typedef struct uniform_leaves {
    uint32_t value;
    vxl_bytes packed;
    struct {
        uint32_t offset, bytes;
    } by_count[VXL_VDB_LEAF_SLOTS + 1];
} uniform_leaves;

typedef struct grid_scratch {
    vxl_vdb_node node;
    uint8_t states[VXL_VDB_LOWER_SLOTS];
    uint32_t values[VXL_VDB_LOWER_SLOTS];
    uniform_leaves uniform;
} grid_scratch;

typedef struct vxl_vdb_scratch {
    const vxl_vdb_grids *grids;
    vxl_vdb_packer packer;
    uint64_t has_leaf[VXL_VDB_LOWER_SLOTS / 64];
    vxl_vdb_leaf_start starts[VXL_VDB_LOWER_SLOTS];
    vxl_vdb_leaf leaf;
    size_t grid_count;
    grid_scratch of_grid[];
} scratch;

static void add_tiles(scratch *work, const vxl_chunk *chunk, const vxl_cube *cube, size_t leaf) {
    for (size_t grid = 0; grid < work->grid_count; grid++) {
        const vxl_vdb_grid_type *type = work->grids->at[grid];
        vxl_vdb_set_tiles(work->grids, type, &work->of_grid[grid].node, cube,
                          vxl_value_of_leaf(&chunk->channels[type->channel], leaf));
    }
}

/* The walk meets the values in the order of memory, and the leaf nodes will not. */
static void prefetch_values(const vxl_chunk *chunk, size_t first, size_t count) {
    enum { VALUES_IN_LINE = 16 };
    for (const vxl_values *own = chunk->channels; own < chunk->channels + VXL_CHANNEL_COUNT; own++) {
        for (size_t i = 0; own->by_leaf && i < count; i += VALUES_IN_LINE)
            __builtin_prefetch(own->by_leaf + first + i);
    }
}

/* Notes where the leaf node starts, and moves the cursor past it. */
static void add_leaf_node(scratch *work, const vxl_cube *cube, vxl_mask_cursor *cursor) {
    const vxl_chunk *chunk = cursor->chunk;
    const uint32_t slot = vxl_vdb_slot_of(&work->of_grid[0].node, cube->corner);
    vxl_vdb_leaf_start *start = &work->starts[slot];
    work->has_leaf[slot / 64] |= (uint64_t)1 << slot % 64;
    start->chunk = chunk;
    size_t blocks = 1;
    for (uint32_t below = cube->levels; below-- > 0;) {
        const uint32_t level = chunk->cube.levels - 1 - below;
        const size_t first = cursor->block[level];
        const size_t children = vxl_count_bits_in(chunk->child_masks + first, blocks);
        const size_t leaves = below == 0          ? children
                              : chunk->leaf_masks ? vxl_count_bits_in(chunk->leaf_masks + first, blocks)
                                                  : 0;
        start->block[below] = (uint32_t)first;
        start->leaf[below] = (uint32_t)cursor->leaf[level];
        if (below == 0)
            prefetch_values(chunk, cursor->leaf[level], leaves);
        cursor->block[level] += blocks;
        cursor->leaf[level] += leaves;
        blocks = children - leaves;
    }
}

static void add_branch(scratch *work, const vxl_cube *cube, vxl_mask_cursor *cursor) {
    if (cube->levels <= VXL_VDB_LEAF_LEVELS) {
        add_leaf_node(work, cube, cursor);
        return;
    }
    const vxl_chunk *chunk = cursor->chunk;
    const uint32_t level = chunk->cube.levels - cube->levels;
    const size_t block = cursor->block[level]++;
    for (uint32_t left = chunk->child_masks[block]; left != 0; left &= left - 1) {
        const vxl_cube inner = vxl_child_cube(cube, vxl_lowest_bit(left));
        if (vxl_leaf_mask_of(chunk, level, block) >> vxl_lowest_bit(left) & 1)
            add_tiles(work, chunk, &inner, cursor->leaf[level]++);
        else
            add_branch(work, &inner, cursor);
    }
}

static vxl_status pack_uniform(scratch *work, size_t grid, uint32_t value, vxl_bytes *out) {
    uniform_leaves *known = &work->of_grid[grid].uniform;
    const size_t count = vxl_count_bits_in((const uint8_t *)work->leaf.filled, sizeof work->leaf.filled);
    if (known->value != value) {
        known->value = value;
        known->packed.count = 0;
        memset(known->by_count, 0, sizeof known->by_count);
    }
    if (known->by_count[count].bytes == 0) {
        uint32_t values[VXL_VDB_LEAF_SLOTS];
        for (size_t i = 0; i < count; i++)
            values[i] = value;
        const size_t offset = known->packed.count;
        VXL_TRY(
            vxl_vdb_pack(work->grids, work->grids->at[grid], &work->packer, values, count, &known->packed));
        known->by_count[count].offset = (uint32_t)offset;
        known->by_count[count].bytes = (uint32_t)(known->packed.count - offset);
    }
    return VXL_APPEND(NULL, *out, known->packed.at + known->by_count[count].offset,
                      known->by_count[count].bytes);
}

static vxl_status pack_masks(const uint64_t *active, const uint64_t *inside, vxl_bytes *parts) {
    VXL_TRY(VXL_APPEND(NULL, parts[VXL_VDB_LEAF_MASKS], active, VXL_VDB_LEAF_WORDS * sizeof *active));
    return vxl_vdb_pack_masks(active, inside, VXL_VDB_LEAF_WORDS, &parts[VXL_VDB_VOXELS]);
}

static vxl_status pack_band(scratch *work, size_t grid, uint32_t slot, vxl_bytes *parts) {
    vxl_vdb_band band;
    vxl_vdb_find_band(work->grids, &work->leaf, &work->starts[slot].chunk->channels[VXL_CHANNEL_DISTANCE],
                      vxl_vdb_cube_of_slot(&work->of_grid[grid].node, slot).corner, &band);
    work->of_grid[grid].states[slot] = band.state;
    if (!(band.state & VXL_VDB_CHILD))
        return VXL_OK;
    VXL_TRY(pack_masks(band.active, band.inside, parts));
    return vxl_vdb_pack(work->grids, work->grids->at[grid], &work->packer, band.values, band.count,
                        &parts[VXL_VDB_VOXELS]);
}

static vxl_status pack_leaf(scratch *work, size_t grid, uint32_t slot, vxl_bytes *parts) {
    const vxl_vdb_grid_type *type = work->grids->at[grid];
    const vxl_values *source = &work->starts[slot].chunk->channels[type->channel];
    const bool is_density = type->channel == VXL_CHANNEL_COLOUR && type->words == 1;
    work->of_grid[grid].states[slot] = VXL_VDB_CHILD;
    VXL_TRY(pack_masks(work->leaf.filled, NULL, parts));
    if (is_density && !work->grids->store->has_alpha)
        return pack_uniform(work, grid, VXL_GREY_LEAF, &parts[VXL_VDB_VOXELS]);
    if (!source->by_leaf)
        return pack_uniform(work, grid, source->uniform, &parts[VXL_VDB_VOXELS]);
    uint32_t values[VXL_VDB_LEAF_SLOTS];
    const size_t count = vxl_vdb_gather(&work->leaf, source->by_leaf, values);
    return vxl_vdb_pack(work->grids, type, &work->packer, values, count, &parts[VXL_VDB_VOXELS]);
}

static vxl_status begin(const vxl_vdb_grids *grids, vxl_vdb_branch *branch) {
    if (!branch->scratch &&
        !(branch->scratch = calloc(1, sizeof(scratch) + grids->count * sizeof(grid_scratch))))
        return VXL_ERROR_MEMORY;
    scratch *work = branch->scratch;
    work->grids = grids;
    work->grid_count = grids->count;
    memset(work->has_leaf, 0, sizeof work->has_leaf);
    for (size_t grid = 0; grid < grids->count; grid++) {
        grid_scratch *own = &work->of_grid[grid];
        own->node =
            (vxl_vdb_node){vxl_cube_around(branch->chunks[0].cube.corner, VXL_VDB_LOWER_LEVELS),
                           VXL_VDB_LEAF_LEVELS, memset(own->states, 0, sizeof own->states), own->values};
        for (int part = 0; part < VXL_VDB_PARTS; part++)
            branch->parts[grid][part].count = 0;
    }
    return VXL_OK;
}

vxl_status vxl_vdb_encode_branch(const vxl_vdb_grids *grids, vxl_vdb_branch *branch) {
    VXL_TRY(begin(grids, branch));
    scratch *work = branch->scratch;
    for (const vxl_chunk *chunk = branch->chunks; chunk < branch->chunks + branch->chunk_count; chunk++) {
        vxl_mask_cursor cursor = vxl_cursor_at_top(chunk);
        if (vxl_is_one_leaf(chunk))
            add_tiles(work, chunk, &chunk->cube, 0);
        else
            add_branch(work, &chunk->cube, &cursor);
    }
    for (uint32_t word = 0; word < VXL_COUNT_OF(work->has_leaf); word++) {
        for (uint64_t left = work->has_leaf[word]; left != 0; left &= left - 1) {
            const uint32_t slot = 64 * word + vxl_lowest_bit(left);
            vxl_vdb_read_leaf(work->starts[slot], &work->leaf);
            for (size_t grid = 0; grid < grids->count; grid++)
                VXL_TRY((vxl_is_level_set(grids->at[grid]) ? pack_band : pack_leaf)(work, grid, slot,
                                                                                    branch->parts[grid]));
        }
    }
    for (size_t grid = 0; grid < grids->count; grid++) {
        vxl_vdb_node *node = &work->of_grid[grid].node;
        if (vxl_is_level_set(grids->at[grid]))
            branch->signs = vxl_vdb_spread_signs(node, grids->store->size);
        VXL_TRY(vxl_vdb_pack_node(grids, grids->at[grid], &work->packer, node,
                                  &branch->parts[grid][VXL_VDB_NODE]));
    }
    return VXL_OK;
}

void vxl_vdb_branch_free(vxl_vdb_branch *branch) {
    for (size_t grid = 0; branch->scratch && grid < branch->scratch->grid_count; grid++) {
        free(branch->scratch->of_grid[grid].uniform.packed.at);
        for (int part = 0; part < VXL_VDB_PARTS; part++)
            free(branch->parts[grid][part].at);
    }
    if (branch->scratch)
        vxl_vdb_packer_free(&branch->scratch->packer);
    free(branch->scratch);
}
