/* One channel of a volume in memory, unpacked into the caller's arrays: sparse, dense, or a single cell. */
#include "volume/voxels.h"

#include <inttypes.h>
#include <string.h>

/* Drops the runs that end before that Morton number, in doubling steps, since the cell is usually near. */
static inline void drop_runs_before(vxl_runs *runs, uint64_t cell) {
    while (runs->count > 0 && runs->at->last < cell) {
        size_t step = 1;
        while (2 * step <= runs->count && runs->at[2 * step - 1].last < cell)
            step *= 2;
        *runs = (vxl_runs){runs->at + step, runs->count - step};
    }
}

/* The value of a cell in that leaf. A chunk's cells must be asked for in Morton order. */
static inline uint32_t take_value(vxl_values *values, uint32_t leaf, const uint32_t cell[3]) {
    if (values->runs.count == 0)
        return vxl_value_of_leaf(values, leaf);
    const uint64_t number = vxl_morton_number(cell);
    drop_runs_before(&values->runs, number);
    return values->runs.count > 0 && values->runs.at->first <= number ? values->runs.at->value : 0;
}

static bool has_channel(const vxl_voxels *voxels, uint32_t channel) {
    return channel < VXL_CHANNEL_COUNT && vxl_has_channel(voxels->description.channels, channel);
}

static vxl_status check_channel(vxl_context *context, const vxl_voxels *voxels, uint32_t channel) {
    return has_channel(voxels, channel)
               ? VXL_OK
               : VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the volume has no %s (channel %u)",
                          channel < VXL_CHANNEL_COUNT ? vxl_channel_types[channel]->name : "such values",
                          channel);
}

uint32_t vxl_voxels_cell(const vxl_voxels *voxels, uint32_t channel, uint32_t x, uint32_t y, uint32_t z) {
    const uint32_t cell[3] = {x, y, z};
    const vxl_stored_chunk *stored = voxels ? vxl_store_find(&voxels->store, cell) : NULL;
    if (!stored || !has_channel(voxels, channel))
        return 0;
    const size_t chunk = (size_t)(stored - voxels->store.chunks.at);
    vxl_tree_node node = vxl_node_of_chunks(voxels, chunk, chunk + 1, stored->cube.levels);
    for (uint32_t levels = stored->cube.levels; node.word & VXL_NODE_PARENT; levels--) {
        vxl_tree_node children[VXL_BLOCK_NODES];
        const uint32_t child = vxl_child_holding(cell, levels - 1);
        if (!(vxl_split_node(voxels, node, levels, children) >> child & 1))
            return 0;
        node = children[child];
    }
    vxl_values values = voxels->chunks[chunk].chunk.channels[channel];
    return take_value(&values, node.leaf, cell);
}

typedef struct sparse_reader {
    const vxl_voxels *voxels;
    vxl_voxel *records; /* each of the three arrays may be NULL */
    uint32_t *cells, *values;
    uint64_t count, done, to_skip;
    vxl_values source; /* in the present chunk */
} sparse_reader;

/* Reads a cube of two cells a side. */
static inline void read_cells(sparse_reader *reader, vxl_tree_node node, const vxl_cube *cube) {
    const bool is_block = node.word & VXL_NODE_PARENT;
    const uint8_t *masks = reader->voxels->chunks[node.chunk].chunk.child_masks;
    uint32_t left = is_block ? masks[node.word & ~VXL_NODE_PARENT] : UINT8_MAX;
    for (; reader->to_skip > 0; reader->to_skip--, node.leaf += is_block)
        left &= left - 1;
    uint64_t at = reader->done;
    for (; left != 0 && at < reader->count; left &= left - 1, node.leaf += is_block, at++) {
        const uint32_t child = vxl_lowest_bit(left);
        const uint32_t cell[3] = {cube->corner[0] + (child & 1), cube->corner[1] + (child >> 1 & 1),
                                  cube->corner[2] + (child >> 2)};
        const uint32_t value = take_value(&reader->source, node.leaf, cell);
        if (reader->records)
            reader->records[at] =
                (vxl_voxel){(uint16_t)cell[0], (uint16_t)cell[1], (uint16_t)cell[2], 0, value};
        if (reader->cells)
            memcpy(reader->cells + 3 * at, cell, sizeof cell);
        if (reader->values)
            reader->values[at] = value;
    }
    reader->done = at;
}

static void read_cube(sparse_reader *reader, vxl_tree_node node, const vxl_cube *cube) {
    if (cube->levels == 1) {
        read_cells(reader, node, cube);
        return;
    }
    vxl_tree_node children[VXL_BLOCK_NODES];
    for (uint32_t left = vxl_split_node(reader->voxels, node, cube->levels, children);
         left != 0 && reader->done < reader->count; left &= left - 1) {
        const vxl_tree_node child = children[vxl_lowest_bit(left)];
        const uint64_t voxels = child.word & VXL_NODE_PARENT ? child.voxels : vxl_cells_in(cube->levels - 1);
        if (reader->to_skip >= voxels) {
            reader->to_skip -= voxels;
            continue;
        }
        const vxl_cube part = vxl_child_cube(cube, vxl_lowest_bit(left));
        (part.levels == 1 ? read_cells : read_cube)(reader, child, &part);
    }
}

static void read_range(sparse_reader *reader, uint32_t channel, uint64_t first) {
    const vxl_voxels *voxels = reader->voxels;
    size_t number = 0;
    for (size_t after = voxels->store.chunks.count; after - number > 1;) {
        const size_t middle = (number + after) / 2;
        *(voxels->voxels_before[middle] <= first ? &number : &after) = middle;
    }
    for (reader->to_skip = first - voxels->voxels_before[number]; reader->done < reader->count; number++) {
        const vxl_chunk *chunk = &voxels->chunks[number].chunk;
        reader->source = chunk->channels[channel];
        read_cube(reader, vxl_node_of_chunks(voxels, number, number + 1, chunk->cube.levels), &chunk->cube);
    }
}

uint64_t vxl_voxels_read(const vxl_voxels *voxels, uint64_t first, uint64_t count, vxl_voxel *out) {
    if (!out || first >= vxl_voxels_count(voxels))
        return 0;
    const uint64_t rest = vxl_voxels_count(voxels) - first;
    sparse_reader reader = {voxels, out, .count = count < rest ? count : rest};
    read_range(&reader, VXL_CHANNEL_COLOUR, first);
    return reader.count;
}

vxl_status vxl_voxels_read_sparse(vxl_context *context, const vxl_voxels *voxels, uint32_t channel,
                                  uint64_t first, uint64_t count, uint32_t *cells, uint32_t *values) {
    VXL_REQUIRE(context, voxels);
    VXL_TRY(check_channel(context, voxels, channel));
    const uint64_t all = vxl_voxels_count(voxels);
    if (first > all || count > all - first)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the range passes the volume's %" PRIu64 " voxels", all);
    if (cells || values)
        read_range(&(sparse_reader){voxels, NULL, cells, values, count}, channel, first);
    return VXL_OK;
}

typedef struct dense_reader {
    const vxl_voxels *voxels;
    uint32_t channel, first[3], sides[3];
    uint8_t *filled;
    uint32_t *values;
    uint32_t chunk; /* that `source` is from */
    vxl_values source;
} dense_reader;

/* Whether a label that is being read changes within the cube. */
static bool label_changes(vxl_runs *runs, const vxl_cube *cube) {
    if (runs->count == 0)
        return false;
    const vxl_cell_range cells = vxl_cells_of(cube);
    drop_runs_before(runs, cells.first);
    return runs->count > 0 && runs->at->first < cells.end &&
           (runs->at->first > cells.first || runs->at->last < cells.end - 1);
}

/* `low` and `high` are counted from the first cell of the arrays. */
static void fill_box(const dense_reader *reader, const size_t low[3], const size_t high[3], uint32_t value) {
    for (size_t x = low[0]; x < high[0]; x++) {
        for (size_t y = low[1]; y < high[1]; y++) {
            const size_t row = (x * reader->sides[1] + y) * reader->sides[2];
            if (reader->filled)
                memset(reader->filled + row + low[2], 1, high[2] - low[2]);
            for (size_t z = low[2]; reader->values && z < high[2]; z++)
                reader->values[row + z] = value;
        }
    }
}

static inline void fill_cell(dense_reader *reader, uint32_t leaf, const uint32_t cell[3]) {
    size_t at = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (cell[axis] - reader->first[axis] >= reader->sides[axis])
            return;
        at = at * reader->sides[axis] + (cell[axis] - reader->first[axis]);
    }
    if (reader->filled)
        reader->filled[at] = 1;
    if (reader->values)
        reader->values[at] = take_value(&reader->source, leaf, cell);
}

static void fill_cube(dense_reader *reader, vxl_tree_node node, const vxl_cube *cube) {
    size_t low[3];
    size_t high[3];
    for (int axis = 0; axis < 3; axis++) {
        const size_t first = reader->first[axis];
        low[axis] = vxl_max_size(cube->corner[axis], first) - first;
        high[axis] = vxl_max_size(cube->corner[axis] + (1U << cube->levels), first) - first;
        high[axis] = vxl_min_size(high[axis], reader->sides[axis]);
        if (low[axis] >= high[axis])
            return;
    }
    if (node.chunk != reader->chunk)
        reader->source = reader->voxels->chunks[node.chunk].chunk.channels[reader->channel];
    reader->chunk = node.chunk;
    if (!(node.word & VXL_NODE_PARENT) && !label_changes(&reader->source.runs, cube)) {
        fill_box(reader, low, high, take_value(&reader->source, node.leaf, cube->corner));
        return;
    }
    vxl_tree_node children[VXL_BLOCK_NODES];
    for (uint32_t left = vxl_split_node(reader->voxels, node, cube->levels, children); left;
         left &= left - 1) {
        const vxl_cube part = vxl_child_cube(cube, vxl_lowest_bit(left));
        if (part.levels == 0)
            fill_cell(reader, children[vxl_lowest_bit(left)].leaf, part.corner);
        else
            fill_cube(reader, children[vxl_lowest_bit(left)], &part);
    }
}

vxl_status vxl_voxels_read_dense(vxl_context *context, const vxl_voxels *voxels, uint32_t channel,
                                 const uint32_t box[6], uint8_t *filled, uint32_t *values) {
    VXL_REQUIRE(context, voxels);
    VXL_TRY(check_channel(context, voxels, channel));
    const uint32_t *size = voxels->description.size;
    /* Without values no label is read, so that none divides a leaf. */
    dense_reader reader = {voxels, values ? channel : VXL_CHANNEL_COLOUR, .filled = filled, .values = values,
                           .chunk = UINT32_MAX};
    size_t cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        reader.first[axis] = box ? box[axis] : 0;
        cells *= reader.sides[axis] = box ? box[3 + axis] : size[axis];
        if ((uint64_t)reader.first[axis] + reader.sides[axis] > size[axis])
            return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the box reaches outside the grid of %ux%ux%u",
                            size[0], size[1], size[2]);
    }
    if (filled)
        memset(filled, 0, cells);
    if (values)
        memset(values, 0, cells * sizeof *values);
    const vxl_cube root = {.levels = vxl_levels_for(size)};
    if ((filled || values) && vxl_voxels_count(voxels) > 0)
        fill_cube(&reader, vxl_node_of_chunks(voxels, 0, voxels->store.chunks.count, root.levels), &root);
    return VXL_OK;
}
