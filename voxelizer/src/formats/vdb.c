/* OpenVDB's file version 224, without compression. Its tree is a root, nodes of 32^3 and of 16^3 slots, and
 * leaves of 8^3 voxels. A slot is a child, or a tile of one value, and slots run with z fastest. Each grid
 * has its whole topology before its voxels, so a dry run sizes the two parts of each, and they are then
 * written at once. */
#include "base/arrays.h"
#include "base/checksum.h"
#include "formats/elements.h"
#include "formats/formats.h"

#include <srgb.h>

enum { LEAF_LEVELS = 3, LOWER_LEVELS = 7, UPPER_LEVELS = 12, LEAF_SLOTS = 512, MOST_SLOTS = 32768 };
enum { TOPOLOGY, VOXELS, PARTS };
enum { MAGIC = 0x56444220, FILE_VERSION = 224, LIBRARY_VERSION = 10, ACTIVE_VALUES_ONLY = 2 };

/* These convert a channel's values to a grid's floats. `linear` has the light of each sRGB byte. */

static void to_densities(const float *linear, const uint32_t *values, size_t count, uint8_t *out) {
    (void)linear;
    for (size_t i = 0; i < count; i++)
        out =
            vxl_mempcpy(out, &(float){(float)vxl_alpha_of_leaf(values[i]) / VXL_LEAF_OPAQUE}, sizeof(float));
}

static void to_light(const float *linear, const uint32_t *values, size_t count, uint8_t *out) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t rgb = values[i];
        for (int shift = 0; shift < 24; shift += 8)
            out = vxl_mempcpy(out, &linear[rgb >> shift & 0xFF], sizeof(float));
    }
}

static void to_vectors(const float *linear, const uint32_t *values, size_t count, uint8_t *out) {
    (void)linear;
    const vxl_element_type *type = &vxl_element_types[VXL_CHANNEL_NORMAL];
    type->write(values, count, out, type->bytes);
}

static void to_fractions(const float *linear, const uint32_t *values, size_t count, uint8_t *out) {
    (void)linear;
    for (size_t i = 0; i < count; i++)
        out = vxl_mempcpy(out, &(float){(float)(uint8_t)values[i] / UINT8_MAX}, sizeof(float));
}

/* A file has the grids of the channels that its volume has. */
typedef struct grid_type {
    const char *name, *class_name;
    uint32_t channel, floats;
    void (*convert)(const float *linear, const uint32_t *values, size_t count, uint8_t *out);
    const char *vector_type; /* optional: how a transform acts on its values */
} grid_type;

static const grid_type grid_types[] = {
    {"density", "fog volume", VXL_CHANNEL_COLOUR, 1, to_densities},
    {"color", "unknown", VXL_CHANNEL_COLOUR, 3, to_light},
    {"normal", "unknown", VXL_CHANNEL_NORMAL, 3, to_vectors, "covariant normalize"},
    {"metallic", "unknown", VXL_CHANNEL_METALLIC, 1, to_fractions},
    {"roughness", "unknown", VXL_CHANNEL_ROUGHNESS, 1, to_fractions},
    {"emission", "unknown", VXL_CHANNEL_EMISSION, 3, to_light}};

enum { MOST_GRIDS = VXL_COUNT_OF(grid_types) };

typedef struct vdb_node {
    uint32_t levels, slot_levels;
    uint64_t children[MOST_SLOTS / 64], tiles[MOST_SLOTS / 64];
    /* What a tile or a child starts with: in an upper node a chunk, counted from the node's first, and in a
     * lower node a leaf's number in its listed chunk, times 8, plus that chunk's number. */
    uint32_t slots[MOST_SLOTS];
} vdb_node;

typedef struct vdb_writer {
    vxl_store *store;
    const grid_type *grids[MOST_GRIDS];
    size_t grid_count;
    vxl_stream streams[MOST_GRIDS][PARTS];
    uint64_t starts[MOST_GRIDS * PARTS + 1]; /* where each stream starts, after the dry run */
    bool is_dry;
    size_t chunks_done;
    float linear[256];
    VXL_LIST(const vxl_stored_chunk *) roots; /* the first chunk of each of the root's children and tiles */
    vdb_node upper, lower;
    vxl_listed_chunk listed[VXL_BLOCK_NODES]; /* of the lower node's chunks */
} vdb_writer;

static size_t value_bytes(const vdb_writer *vdb, size_t grid) {
    return vdb->grids[grid]->floats * sizeof(float);
}

static uint64_t file_bytes(const vdb_writer *vdb) {
    return vdb->starts[vdb->grid_count * PARTS];
}

/* Writes up to a leaf's worth of values, or only counts their bytes if `values` is NULL. */
static void put_values(vdb_writer *vdb, size_t grid, int part, const uint32_t *values, size_t count) {
    assert(count <= LEAF_SLOTS);
    uint8_t *out = vxl_stream_claim(&vdb->streams[grid][part], count * value_bytes(vdb, grid));
    if (values)
        vdb->grids[grid]->convert(vdb->linear, values, count, out);
}

/* Writes a mask of active slots, and a byte that says that the others have the background value. The active
 * slots' values must follow. */
static void put_active_mask(vxl_stream *stream, const uint64_t *mask, size_t words) {
    uint8_t *out = vxl_stream_claim(stream, words * sizeof *mask + 1);
    *(uint8_t *)vxl_mempcpy(out, mask, words * sizeof *mask) = 0;
}

/* Gives `value` to each slot that the cube reaches. */
static inline void fill_slots(uint32_t levels, uint32_t slot_levels, const vxl_cube *cube, uint32_t value,
                              uint64_t *mask, uint32_t *slots) {
    const uint32_t bits = levels - slot_levels;
    const uint32_t count = cube->levels > slot_levels ? 1U << (cube->levels - slot_levels) : 1;
    uint32_t first = 0;
    for (int axis = 0; axis < 3; axis++)
        first = first << bits | (cube->corner[axis] >> slot_levels & ((1U << bits) - 1));
    for (uint32_t x = 0; x < count; x++) {
        for (uint32_t y = 0; y < count; y++) {
            const uint32_t row = first + ((x << bits | y) << bits);
            mask[row / 64] |= vxl_bit_range(row % 64, count);
            for (uint32_t z = 0; z < count; z++)
                slots[row + z] = value;
        }
    }
}

static size_t mask_words(const vdb_node *node) {
    return vxl_cells_in(node->levels - node->slot_levels) / 64;
}

static void empty_node(vdb_node *node) {
    memset(node->children, 0, mask_words(node) * sizeof(uint64_t));
    memset(node->tiles, 0, mask_words(node) * sizeof(uint64_t));
}

static inline void add_to_node(vdb_node *node, const vxl_cube *cube, uint32_t number) {
    fill_slots(node->levels, node->slot_levels, cube, number,
               cube->levels >= node->slot_levels ? node->tiles : node->children, node->slots);
}

static void put_masks(vdb_writer *vdb, const vdb_node *node) {
    for (size_t grid = 0; grid < vdb->grid_count; grid++) {
        vxl_put(&vdb->streams[grid][TOPOLOGY], node->children, mask_words(node) * sizeof(uint64_t));
        put_active_mask(&vdb->streams[grid][TOPOLOGY], node->tiles, mask_words(node));
    }
}

static void gather_values(const vxl_listed_chunk *listed, uint32_t channel, const uint32_t *leaves,
                          size_t count, uint32_t *restrict values) {
    const vxl_values source = listed->channels[channel];
    for (size_t i = 0; channel == VXL_CHANNEL_COLOUR && i < count; i++)
        values[i] = listed->leaves.at[leaves[i]].value;
    for (size_t i = 0; channel != VXL_CHANNEL_COLOUR && i < count; i++)
        values[i] = vxl_value_of_leaf(&source, leaves[i]);
}

/* Writes the values of those leaves of a listed chunk to every grid. A dry run needs no `leaves`. */
static void put_listed_values(vdb_writer *vdb, int part, const vxl_listed_chunk *listed,
                              const uint32_t *leaves, size_t count) {
    uint32_t values[LEAF_SLOTS];
    for (size_t grid = 0; grid < vdb->grid_count; grid++) {
        const uint32_t channel = vdb->grids[grid]->channel;
        if (leaves && (grid == 0 || channel != vdb->grids[grid - 1]->channel))
            gather_values(listed, channel, leaves, count, values);
        put_values(vdb, grid, part, leaves ? values : NULL, count);
    }
}

/* Gives each slot of the leaf node that starts at the list's leaf `first` the number of its own leaf. */
static void fill_leaf_node(const vxl_leaves *list, uint32_t first, uint64_t *active, uint32_t *slots) {
    const vxl_listed_leaf own = list->at[first];
    uint32_t number = first;
    for (const vxl_listed_leaf *leaf = list->at + first, *end = list->at + list->count;
         leaf < end && vxl_share_cube(leaf, &own, LEAF_LEVELS); leaf++, number++) {
        vxl_cube cube = {{leaf->at[0], leaf->at[1], leaf->at[2]}};
        if (leaf->levels == 0) { /* the usual case, for which the compiler drops the loops */
            fill_slots(LEAF_LEVELS, 0, &cube, number, active, slots);
        } else {
            cube.levels = leaf->levels;
            fill_slots(LEAF_LEVELS, 0, &cube, number, active, slots);
        }
    }
}

/* Moves the active slots to the front, and returns their count. */
static size_t compact_slots(const uint64_t *active, uint32_t *slots) {
    uint32_t *out = slots;
    for (size_t word = 0; word < LEAF_SLOTS / 64; word++) {
        const uint32_t *row = slots + 64 * word;
        for (uint64_t left = active[word]; left != 0; left &= left - 1)
            *out++ = row[vxl_lowest_bit(left)];
    }
    return (size_t)(out - slots);
}

static void put_leaf(vdb_writer *vdb, const vxl_listed_chunk *listed, uint32_t first) {
    uint64_t active[LEAF_SLOTS / 64] = {0};
    uint32_t slots[LEAF_SLOTS];
    fill_leaf_node(&listed->leaves, first, active, slots);
    for (size_t grid = 0; grid < vdb->grid_count; grid++) {
        memcpy(vxl_stream_claim(&vdb->streams[grid][TOPOLOGY], sizeof active), active, sizeof active);
        put_active_mask(&vdb->streams[grid][VOXELS], active, LEAF_SLOTS / 64);
    }
    if (vdb->is_dry)
        put_listed_values(vdb, VOXELS, listed, NULL,
                          vxl_count_bits_in((const uint8_t *)active, sizeof active));
    else
        put_listed_values(vdb, VOXELS, listed, slots, compact_slots(active, slots));
}

/* Returns the chunk after the last one that shares a cube of these levels with `first`. */
static const vxl_stored_chunk *end_of_cube(const vxl_store *store, const vxl_stored_chunk *first,
                                           uint32_t levels) {
    const vxl_cube cube = vxl_cube_around(first->cube.corner, levels);
    const vxl_stored_chunk *end = first + 1;
    while (end < VXL_END(store->chunks) && vxl_cube_holds(&cube, end->cube.corner))
        end++;
    return end;
}

static vxl_status add_chunk(vdb_writer *vdb, const vxl_stored_chunk *stored, uint32_t number) {
    vxl_store *store = vdb->store;
    vxl_chunk chunk;
    VXL_TRY(vxl_store_read(store, stored, &chunk));
    VXL_TRY(vxl_list_chunk(store->context, &chunk, vdb->is_dry ? VXL_WITH_COLOUR : store->channels,
                           VXL_BY_LEAF, &vdb->listed[number]));
    const vxl_leaves list = vdb->listed[number].leaves;
    for (uint32_t i = 0; i < list.count; i++) {
        if (i > 0 && vxl_share_cube(&list.at[i], &list.at[i - 1], LEAF_LEVELS))
            continue;
        const vxl_cube cube = vxl_cube_of_leaf(&list, &list.at[i]);
        add_to_node(&vdb->lower, &cube, i * VXL_BLOCK_NODES + number);
    }
    return VXL_OK;
}

/* Each byte of the mask is a row of slots within one chunk, so its tiles are written together. */
static void put_lower_tiles(vdb_writer *vdb) {
    const vdb_node *node = &vdb->lower;
    const uint8_t *rows = (const uint8_t *)node->tiles;
    for (size_t word = 0; word < mask_words(node); word++) {
        for (size_t row = 8 * word; node->tiles[word] != 0 && row < 8 * word + 8; row++) {
            if (rows[row] == 0)
                continue;
            const uint32_t *slots = node->slots + 8 * row;
            uint32_t leaves[8];
            size_t count = 0;
            for (uint32_t left = rows[row]; left != 0; left &= left - 1)
                leaves[count++] = slots[vxl_lowest_bit(left)] / VXL_BLOCK_NODES;
            const uint32_t chunk = slots[vxl_lowest_bit(rows[row])] % VXL_BLOCK_NODES;
            put_listed_values(vdb, TOPOLOGY, &vdb->listed[chunk], vdb->is_dry ? NULL : leaves, count);
        }
    }
}

static vxl_status put_lower_node(vdb_writer *vdb, const vxl_stored_chunk *first) {
    vdb_node *node = &vdb->lower;
    const uint32_t count = (uint32_t)(end_of_cube(vdb->store, first, LOWER_LEVELS) - first);
    empty_node(node);
    for (uint32_t chunk = 0; chunk < count; chunk++)
        VXL_TRY(add_chunk(vdb, first + chunk, chunk));
    put_masks(vdb, node);
    put_lower_tiles(vdb);
    for (size_t word = 0; word < mask_words(node); word++) {
        for (uint64_t left = node->children[word]; left != 0; left &= left - 1) {
            const uint32_t number = node->slots[64 * word + vxl_lowest_bit(left)];
            put_leaf(vdb, &vdb->listed[number % VXL_BLOCK_NODES], number / VXL_BLOCK_NODES);
        }
    }
    for (size_t i = 0; i < vdb->grid_count * PARTS; i++)
        VXL_TRY(vdb->streams[i / PARTS][i % PARTS].status);
    vdb->chunks_done += count;
    return vxl_pass_progress(vdb->store->context, (vxl_pass){!vdb->is_dry, 2}, vdb->chunks_done,
                             vdb->store->chunks.count);
}

static void put_value_of_chunk(vdb_writer *vdb, size_t grid, const vxl_chunk *leaf) {
    assert(vxl_is_one_leaf(leaf));
    put_values(vdb, grid, TOPOLOGY, &leaf->channels[vdb->grids[grid]->channel].uniform, 1);
}

static vxl_status put_upper_node(vdb_writer *vdb, const vxl_stored_chunk *first) {
    vdb_node *node = &vdb->upper;
    const vxl_cube cube = vxl_cube_around(first->cube.corner, UPPER_LEVELS);
    for (size_t grid = 0; grid < vdb->grid_count; grid++)
        vxl_put(&vdb->streams[grid][TOPOLOGY], cube.corner, sizeof cube.corner);
    empty_node(node);
    /* Going backwards leaves each child with the number of its first chunk. */
    for (uint32_t i = (uint32_t)(end_of_cube(vdb->store, first, UPPER_LEVELS) - first); i-- > 0;)
        add_to_node(node, &first[i].cube, i);
    put_masks(vdb, node);
    for (size_t word = 0; word < mask_words(node); word++) {
        for (uint64_t left = node->tiles[word]; left != 0; left &= left - 1) {
            vxl_chunk leaf;
            VXL_TRY(vxl_store_read(vdb->store, first + node->slots[64 * word + vxl_lowest_bit(left)], &leaf));
            for (size_t grid = 0; grid < vdb->grid_count; grid++)
                put_value_of_chunk(vdb, grid, &leaf);
        }
    }
    for (size_t word = 0; word < mask_words(node); word++) {
        for (uint64_t left = node->children[word]; left != 0; left &= left - 1)
            VXL_TRY(put_lower_node(vdb, first + node->slots[64 * word + vxl_lowest_bit(left)]));
    }
    return VXL_OK;
}

static void put_root_tiles(vdb_writer *vdb, size_t grid, const vxl_cube *cube, const vxl_chunk *leaf) {
    vxl_stream *stream = &vdb->streams[grid][TOPOLOGY];
    for (uint32_t child = 0; cube->levels > UPPER_LEVELS && child < VXL_BLOCK_NODES; child++) {
        const vxl_cube part = vxl_child_cube(cube, child);
        put_root_tiles(vdb, grid, &part, leaf);
    }
    if (cube->levels == UPPER_LEVELS) {
        vxl_put(stream, cube->corner, sizeof cube->corner);
        put_value_of_chunk(vdb, grid, leaf);
        vxl_put_number(stream, true, 1);
    }
}

static vxl_status put_root(vdb_writer *vdb, size_t grid) {
    vxl_stream *stream = &vdb->streams[grid][TOPOLOGY];
    uint32_t tiles_and_children[2] = {0};
    for (size_t i = 0; i < vdb->roots.count; i++) {
        const uint32_t levels = vdb->roots.at[i]->cube.levels;
        if (levels >= UPPER_LEVELS)
            tiles_and_children[0] += (uint32_t)vxl_cells_in(levels - UPPER_LEVELS);
        else
            tiles_and_children[1]++;
    }
    vxl_put_number(stream, 1, sizeof(uint32_t));         /* buffers in a leaf */
    vxl_put_repeated(stream, 0, value_bytes(vdb, grid)); /* the background */
    vxl_put(stream, tiles_and_children, sizeof tiles_and_children);
    for (size_t i = 0; i < vdb->roots.count; i++) {
        if (vdb->roots.at[i]->cube.levels < UPPER_LEVELS)
            continue;
        vxl_chunk leaf;
        VXL_TRY(vxl_store_read(vdb->store, vdb->roots.at[i], &leaf));
        put_root_tiles(vdb, grid, &leaf.cube, &leaf);
    }
    return VXL_OK;
}

/* Writes the transform, which maps a whole index to a voxel's centre. */
static void put_transform(vxl_stream *stream, const vxl_lattice *lattice) {
    const double size = lattice->voxel_size;
    const double on_each_axis[] = {size, size, 1 / size, 1 / size / size, 0.5 / size};
    double translation[3];
    vxl_centre_of_cell(lattice, (const uint32_t[3]){0}, translation);
    vxl_put_string(stream, "UniformScaleTranslateMap");
    vxl_put(stream, translation, sizeof translation);
    for (size_t i = 0; i < 3 * (sizeof on_each_axis / sizeof(double)); i++)
        vxl_put(stream, &on_each_axis[i / 3], sizeof(double));
}

static void put_grid_header(vdb_writer *vdb, size_t grid) {
    vxl_stream *stream = &vdb->streams[grid][TOPOLOGY];
    const grid_type *type = vdb->grids[grid];
    const char *const metadata[] = {"class",    "string",      type->class_name, "name",           "string",
                                    type->name, "vector_type", "string",         type->vector_type};
    const uint32_t entries = type->vector_type ? 3 : 2;
    vxl_put_string(stream, type->name);
    vxl_put_string(stream, type->floats == 1 ? "Tree_float_5_4_3" : "Tree_vec3s_5_4_3");
    vxl_put_string(stream, ""); /* it is no other grid's instance */
    vxl_put_number(stream, vxl_stream_position(stream) + 3 * sizeof(uint64_t), sizeof(uint64_t));
    vxl_put(stream, &vdb->starts[grid * PARTS + VOXELS], 2 * sizeof(uint64_t));
    vxl_put(stream, (const uint32_t[]){ACTIVE_VALUES_ONLY, entries}, 8);
    for (size_t i = 0; i < 3 * (size_t)entries; i++)
        vxl_put_string(stream, metadata[i]);
    put_transform(stream, &vdb->store->lattice);
}

/* The UUID is derived from the content, since a job must give the same bytes on every run. */
static void put_file_header(vdb_writer *vdb) {
    const vxl_store *store = vdb->store;
    vxl_stream *stream = &vdb->streams[0][TOPOLOGY];
    vxl_put(stream, (const uint32_t[]){MAGIC, 0, FILE_VERSION, LIBRARY_VERSION, 0}, 5 * sizeof(uint32_t));
    vxl_put_number(stream, true, 1); /* the grids have offsets */
    vxl_put_text(stream, "%08x-0000-8000-8000-%012lx",
                 vxl_crc32(0, &store->lattice, offsetof(vxl_lattice, metres_per_unit)),
                 (unsigned long)(store->voxels * 0x9E3779B97F4A7C15U + file_bytes(vdb)) >> 16);
    vxl_put(stream, (const uint32_t[]){0, (uint32_t)vdb->grid_count}, 2 * sizeof(uint32_t)); /* no metadata */
}

static vxl_status put_grids(vdb_writer *vdb) {
    put_file_header(vdb);
    for (size_t grid = 0; grid < vdb->grid_count; grid++) {
        put_grid_header(vdb, grid);
        VXL_TRY(put_root(vdb, grid));
    }
    vdb->chunks_done = 0;
    for (size_t i = 0; i < vdb->roots.count; i++) {
        if (vdb->roots.at[i]->cube.levels < UPPER_LEVELS)
            VXL_TRY(put_upper_node(vdb, vdb->roots.at[i]));
    }
    return VXL_OK;
}

/* Writes the file, or only measures its parts if `output` is NULL. */
static vxl_status run(vdb_writer *vdb, vxl_output *output) {
    vdb->is_dry = !output;
    vxl_status status = VXL_OK;
    for (size_t i = 0; i < vdb->grid_count * PARTS && status == VXL_OK; i++)
        status =
            vxl_stream_open(vdb->store->context, output, vdb->starts[i], &vdb->streams[i / PARTS][i % PARTS]);
    if (status == VXL_OK)
        status = put_grids(vdb);
    for (size_t i = 0; i < vdb->grid_count * PARTS; i++) {
        vxl_stream *stream = &vdb->streams[i / PARTS][i % PARTS];
        if (vdb->is_dry)
            vdb->starts[i + 1] = vdb->starts[i] + vxl_stream_position(stream);
        status = vxl_stream_close(stream, status);
    }
    return status;
}

static int by_upper_node(const void *a, const void *b) {
    const uint32_t *one = (*(const vxl_stored_chunk *const *)a)->cube.corner;
    const uint32_t *other = (*(const vxl_stored_chunk *const *)b)->cube.corner;
    int order = 0;
    for (int axis = 0; axis < 3 && order == 0; axis++)
        order = (int)(one[axis] >> UPPER_LEVELS) - (int)(other[axis] >> UPPER_LEVELS);
    return order;
}

static vxl_status write_all(vdb_writer *vdb, vxl_output *output) {
    const vxl_store *store = vdb->store;
    for (const vxl_stored_chunk *chunk = store->chunks.at; chunk < VXL_END(store->chunks);
         chunk = end_of_cube(store, chunk, UPPER_LEVELS))
        VXL_TRY(VXL_PUSH(store->context, vdb->roots, chunk));
    VXL_SORT(vdb->roots, by_upper_node);
    VXL_TRY(run(vdb, NULL));
    VXL_TRY(vxl_output_reserve(store->context, output, file_bytes(vdb)));
    return run(vdb, output);
}

static vxl_status export_vdb(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    vdb_writer *vdb = NULL;
    VXL_TRY(VXL_ALLOCATE(store->context, vdb, 1));
    vdb->store = store;
    for (const grid_type *type = grid_types; type < grid_types + MOST_GRIDS; type++) {
        if (vxl_has_channel(store->channels, type->channel))
            vdb->grids[vdb->grid_count++] = type;
    }
    vdb->upper.levels = UPPER_LEVELS;
    vdb->upper.slot_levels = vdb->lower.levels = LOWER_LEVELS;
    vdb->lower.slot_levels = LEAF_LEVELS;
    vxl_tabulate_linear(vdb->linear);
    const vxl_status status = write_all(vdb, stream->output);
    for (int i = 0; i < VXL_BLOCK_NODES; i++)
        vxl_listed_chunk_free(&vdb->listed[i]);
    VXL_FREE_ALL(vdb->roots.at, vdb);
    return status;
}

const vxl_format vxl_vdb_format = {
    ".vdb", .export = export_vdb, .channels = VXL_WITH_COLOUR | VXL_WITH_SHADING,
    .limits = {.most_leaves = UINT32_MAX, .name = "the limit of 4,294,967,295 voxels and tiles in a .vdb"},
    .needs_placement = true};
