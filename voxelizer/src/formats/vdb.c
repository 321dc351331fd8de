/* OpenVDB's file version 224, without compression. Its tree is a root, nodes of 32^3 and of 16^3 slots, and
 * leaves of 8^3 voxels. A slot is a child, or a tile of one value, and slots run with z fastest. Each grid
 * has its whole topology before its voxels, so a dry run sizes those four parts, and they are then written at
 * once. */
#include "base/arrays.h"
#include "base/checksum.h"
#include "formats/formats.h"

#include <srgb.h>

enum { LEAF_LEVELS = 3, LOWER_LEVELS = 7, UPPER_LEVELS = 12, LEAF_SLOTS = 512, MOST_SLOTS = 32768 };
enum { DENSITY, COLOUR, GRIDS };
enum { TOPOLOGY, VOXELS, PARTS };
enum { MAGIC = 0x56444220, FILE_VERSION = 224, LIBRARY_VERSION = 10, ACTIVE_VALUES_ONLY = 2 };

typedef struct vdb_node {
    uint32_t levels, slot_levels;
    uint64_t children[MOST_SLOTS / 64], tiles[MOST_SLOTS / 64];
    /* A tile's colour. For a child, its first chunk in the store, or its first leaf in that chunk's list. */
    uint32_t slots[MOST_SLOTS];
} vdb_node;

typedef struct vdb_writer {
    vxl_store *store;
    vxl_stream streams[GRIDS][PARTS];
    uint64_t starts[GRIDS * PARTS + 1]; /* where each stream starts, after the dry run */
    bool is_dry;
    size_t chunks_done;
    float linear[256];
    VXL_LIST(const vxl_stored_chunk *) roots; /* the first chunk of each of the root's children and tiles */
    vdb_node upper, lower;
    vxl_leaves lists[VXL_BLOCK_NODES]; /* of the lower node's chunks */
} vdb_writer;

static size_t value_bytes(int grid) {
    return (grid == COLOUR ? 3 : 1) * sizeof(float);
}

static inline uint8_t *set_value(const vdb_writer *vdb, int grid, uint32_t leaf, uint8_t *out) {
    const float *linear = vdb->linear;
    if (grid == DENSITY)
        return vxl_mempcpy(out, &(float){(float)vxl_alpha_of_leaf(leaf) / VXL_LEAF_OPAQUE}, sizeof(float));
    return vxl_mempcpy(out,
                       (float[]){linear[leaf & 0xFF], linear[leaf >> 8 & 0xFF], linear[leaf >> 16 & 0xFF]},
                       3 * sizeof(float));
}

/* Writes a byte that says that inactive slots have the background value, and then the active ones' values. */
static void put_values(vdb_writer *vdb, int grid, int part, const uint64_t *mask, size_t words,
                       const uint32_t *colours) {
    vxl_stream *stream = &vdb->streams[grid][part];
    vxl_put_number(stream, 0, 1);
    for (size_t word = 0; word < words; word++) {
        uint8_t *out = vxl_stream_claim(stream, vxl_count_bits(mask[word]) * value_bytes(grid));
        for (uint64_t left = vdb->is_dry ? 0 : mask[word]; left != 0; left &= left - 1)
            out = set_value(vdb, grid, colours[64 * word + vxl_lowest_bit(left)], out);
    }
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

static inline void add_to_node(vdb_node *node, const vxl_cube *cube, uint32_t colour, uint32_t number) {
    const bool is_tile = cube->levels >= node->slot_levels;
    fill_slots(node->levels, node->slot_levels, cube, is_tile ? colour : number,
               is_tile ? node->tiles : node->children, node->slots);
}

static void put_node(vdb_writer *vdb, const vdb_node *node) {
    for (int grid = 0; grid < GRIDS; grid++) {
        vxl_put(&vdb->streams[grid][TOPOLOGY], node->children, mask_words(node) * sizeof(uint64_t));
        vxl_put(&vdb->streams[grid][TOPOLOGY], node->tiles, mask_words(node) * sizeof(uint64_t));
        put_values(vdb, grid, TOPOLOGY, node->tiles, mask_words(node), node->slots);
    }
}

static void put_leaf(vdb_writer *vdb, const vxl_leaves *list, size_t first) {
    uint64_t active[LEAF_SLOTS / 64] = {0};
    uint32_t colours[LEAF_SLOTS];
    const vxl_listed_leaf own = list->at[first];
    for (const vxl_listed_leaf *leaf = list->at + first, *end = list->at + list->count;
         leaf < end && vxl_share_cube(leaf, &own, LEAF_LEVELS); leaf++) {
        vxl_cube cube = {{leaf->at[0], leaf->at[1], leaf->at[2]}};
        if (leaf->levels == 0) { /* the usual case, for which the compiler drops the loops */
            fill_slots(LEAF_LEVELS, 0, &cube, leaf->value, active, colours);
        } else {
            cube.levels = leaf->levels;
            fill_slots(LEAF_LEVELS, 0, &cube, leaf->value, active, colours);
        }
    }
    for (int grid = 0; grid < GRIDS; grid++) {
        for (int part = 0; part < PARTS; part++)
            memcpy(vxl_stream_claim(&vdb->streams[grid][part], sizeof active), active, sizeof active);
        put_values(vdb, grid, VOXELS, active, LEAF_SLOTS / 64, colours);
    }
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

static vxl_status put_lower_node(vdb_writer *vdb, const vxl_stored_chunk *first) {
    vdb_node *node = &vdb->lower;
    const uint32_t count = (uint32_t)(end_of_cube(vdb->store, first, LOWER_LEVELS) - first);
    empty_node(node);
    for (uint32_t chunk = 0; chunk < count; chunk++) {
        vxl_leaves *list = &vdb->lists[chunk];
        VXL_TRY(vxl_store_list(vdb->store, first + chunk, list));
        for (uint32_t i = 0; i < list->count; i++) {
            if (i > 0 && vxl_share_cube(&list->at[i], &list->at[i - 1], LEAF_LEVELS))
                continue;
            const vxl_cube cube = vxl_cube_of_leaf(list, &list->at[i]);
            add_to_node(node, &cube, list->at[i].value, i * VXL_BLOCK_NODES + chunk);
        }
    }
    put_node(vdb, node);
    for (size_t word = 0; word < mask_words(node); word++) {
        for (uint64_t left = node->children[word]; left != 0; left &= left - 1) {
            const uint32_t number = node->slots[64 * word + vxl_lowest_bit(left)];
            put_leaf(vdb, &vdb->lists[number % VXL_BLOCK_NODES], number / VXL_BLOCK_NODES);
        }
    }
    for (int i = 0; i < GRIDS * PARTS; i++)
        VXL_TRY(vdb->streams[i / PARTS][i % PARTS].status);
    vdb->chunks_done += count;
    return vxl_pass_progress(vdb->store->context, (vxl_pass){!vdb->is_dry, 2}, vdb->chunks_done,
                             vdb->store->chunks.count);
}

static vxl_status put_upper_node(vdb_writer *vdb, const vxl_stored_chunk *first) {
    vdb_node *node = &vdb->upper;
    const vxl_cube cube = vxl_cube_around(first->cube.corner, UPPER_LEVELS);
    for (int grid = 0; grid < GRIDS; grid++)
        vxl_put(&vdb->streams[grid][TOPOLOGY], cube.corner, sizeof cube.corner);
    empty_node(node);
    /* Going backwards leaves each child with the number of its first chunk. */
    for (uint32_t i = (uint32_t)(end_of_cube(vdb->store, first, UPPER_LEVELS) - first); i-- > 0;)
        add_to_node(node, &first[i].cube, first[i].leaf, i);
    put_node(vdb, node);
    for (size_t word = 0; word < mask_words(node); word++) {
        for (uint64_t left = node->children[word]; left != 0; left &= left - 1)
            VXL_TRY(put_lower_node(vdb, first + node->slots[64 * word + vxl_lowest_bit(left)]));
    }
    return VXL_OK;
}

static void put_root_tiles(vdb_writer *vdb, int grid, const vxl_cube *cube, uint32_t leaf) {
    vxl_stream *stream = &vdb->streams[grid][TOPOLOGY];
    for (uint32_t child = 0; cube->levels > UPPER_LEVELS && child < VXL_BLOCK_NODES; child++) {
        const vxl_cube part = vxl_child_cube(cube, child);
        put_root_tiles(vdb, grid, &part, leaf);
    }
    if (cube->levels == UPPER_LEVELS) {
        vxl_put(stream, cube->corner, sizeof cube->corner);
        set_value(vdb, grid, leaf, vxl_stream_claim(stream, value_bytes(grid)));
        vxl_put_number(stream, true, 1);
    }
}

static void put_root(vdb_writer *vdb, int grid) {
    vxl_stream *stream = &vdb->streams[grid][TOPOLOGY];
    uint32_t tiles_and_children[2] = {0};
    for (size_t i = 0; i < vdb->roots.count; i++) {
        const uint32_t levels = vdb->roots.at[i]->cube.levels;
        if (levels >= UPPER_LEVELS)
            tiles_and_children[0] += (uint32_t)vxl_cells_in(levels - UPPER_LEVELS);
        else
            tiles_and_children[1]++;
    }
    vxl_put_number(stream, 1, sizeof(uint32_t));    /* buffers in a leaf */
    vxl_put_repeated(stream, 0, value_bytes(grid)); /* the background */
    vxl_put(stream, tiles_and_children, sizeof tiles_and_children);
    for (size_t i = 0; i < vdb->roots.count; i++)
        put_root_tiles(vdb, grid, &vdb->roots.at[i]->cube, vdb->roots.at[i]->leaf);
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

static void put_grid_header(vdb_writer *vdb, int grid) {
    vxl_stream *stream = &vdb->streams[grid][TOPOLOGY];
    const char *name = grid == DENSITY ? "density" : "color";
    const char *const metadata[] = {"class", "string", grid == DENSITY ? "fog volume" : "unknown",
                                    "name",  "string", name};
    vxl_put_string(stream, name);
    vxl_put_string(stream, grid == DENSITY ? "Tree_float_5_4_3" : "Tree_vec3s_5_4_3");
    vxl_put_string(stream, ""); /* it is no other grid's instance */
    vxl_put_number(stream, vxl_stream_position(stream) + 3 * sizeof(uint64_t), sizeof(uint64_t));
    vxl_put(stream, &vdb->starts[grid * PARTS + VOXELS], 2 * sizeof(uint64_t));
    vxl_put(stream, (const uint32_t[]){ACTIVE_VALUES_ONLY, VXL_COUNT_OF(metadata) / 3}, 8);
    for (size_t i = 0; i < VXL_COUNT_OF(metadata); i++)
        vxl_put_string(stream, metadata[i]);
    put_transform(stream, &vdb->store->lattice);
}

/* The UUID is derived from the content, since a job must give the same bytes on every run. */
static void put_file_header(vdb_writer *vdb) {
    const vxl_store *store = vdb->store;
    vxl_stream *stream = &vdb->streams[DENSITY][TOPOLOGY];
    vxl_put(stream, (const uint32_t[]){MAGIC, 0, FILE_VERSION, LIBRARY_VERSION, 0}, 5 * sizeof(uint32_t));
    vxl_put_number(stream, true, 1); /* the grids have offsets */
    vxl_put_text(stream, "%08x-0000-8000-8000-%012lx",
                 vxl_crc32(0, &store->lattice, offsetof(vxl_lattice, metres_per_unit)),
                 (unsigned long)(store->voxels * 0x9E3779B97F4A7C15U + vdb->starts[GRIDS * PARTS]) >> 16);
    vxl_put(stream, (const uint32_t[]){0, GRIDS}, 2 * sizeof(uint32_t)); /* no metadata */
}

static vxl_status put_grids(vdb_writer *vdb) {
    put_file_header(vdb);
    for (int grid = 0; grid < GRIDS; grid++) {
        put_grid_header(vdb, grid);
        put_root(vdb, grid);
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
    for (int i = 0; i < GRIDS * PARTS && status == VXL_OK; i++)
        status =
            vxl_stream_open(vdb->store->context, output, vdb->starts[i], &vdb->streams[i / PARTS][i % PARTS]);
    if (status == VXL_OK)
        status = put_grids(vdb);
    for (int i = 0; i < GRIDS * PARTS; i++) {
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
    VXL_TRY(vxl_output_reserve(store->context, output, vdb->starts[GRIDS * PARTS]));
    return run(vdb, output);
}

static vxl_status export_vdb(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    vdb_writer *vdb = NULL;
    VXL_TRY(VXL_ALLOCATE(store->context, vdb, 1));
    vdb->store = store;
    vdb->upper.levels = UPPER_LEVELS;
    vdb->upper.slot_levels = vdb->lower.levels = LOWER_LEVELS;
    vdb->lower.slot_levels = LEAF_LEVELS;
    vxl_tabulate_linear(vdb->linear);
    const vxl_status status = write_all(vdb, stream->output);
    for (int i = 0; i < VXL_BLOCK_NODES; i++)
        free(vdb->lists[i].at);
    VXL_FREE_ALL(vdb->roots.at, vdb);
    return status;
}

const vxl_format vxl_vdb_format = {
    ".vdb", .export = export_vdb, .channels = VXL_WITH_COLOUR,
    .limits = {.most_leaves = UINT32_MAX, .name = "the limit of 4,294,967,295 voxels and tiles in a .vdb"},
    .needs_placement = true};
