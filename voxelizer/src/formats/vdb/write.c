/* OpenVDB's file version 224. Each grid has its whole topology before its voxels, so the lower nodes are
 * first encoded and set aside, and then copied into place below the root and the upper nodes. */
#include "base/arrays.h"
#include "base/checksum.h"
#include "formats/formats.h"
#include "formats/vdb/encode.h"

#include <stdio.h>

enum { MAGIC = 0x56444220, FILE_VERSION = 224, LIBRARY_VERSION = 10, ROOT_SLOTS = 4096 };
enum { TOPOLOGY, VOXELS, PARTS };

typedef struct vdb_writer {
    vxl_store *store;
    vxl_stream *stream;
    vxl_vdb_grids grids;
    vxl_vdb_pieces pieces;
    size_t grid;     /* the one that is being written */
    uint64_t copied; /* bytes from the spool */
    vxl_vdb_packer packer;
    vxl_bytes packed;
    /* In both nodes, a child's value is the number of its first piece. */
    vxl_vdb_node root, upper;
    uint8_t root_states[ROOT_SLOTS], upper_states[VXL_VDB_MOST_SLOTS];
    uint32_t root_values[ROOT_SLOTS], upper_values[VXL_VDB_MOST_SLOTS];
    vxl_value_list children; /* of the upper node, by slot */
} vdb_writer;

static const vxl_vdb_grid_type *grid_type(const vdb_writer *vdb) {
    return vdb->grids.at[vdb->grid];
}

static vxl_status set_tiles(vdb_writer *vdb, vxl_vdb_node *node, const vxl_vdb_piece *piece) {
    vxl_chunk leaf;
    VXL_TRY(vxl_store_read(vdb->store, piece->first, &leaf));
    vxl_vdb_set_tiles(&vdb->grids, grid_type(vdb), node, &leaf.cube,
                      leaf.channels[grid_type(vdb)->channel].uniform);
    return VXL_OK;
}

static void set_child(const vdb_writer *vdb, vxl_vdb_node *node, size_t piece, uint8_t signs) {
    const uint32_t slot = vxl_vdb_slot_of(node, vdb->pieces.all.at[piece].first->cube.corner);
    node->states[slot] = VXL_VDB_CHILD | (vxl_is_level_set(grid_type(vdb)) ? signs : 0);
    node->values[slot] = (uint32_t)piece;
}

static uint8_t spread_signs(const vdb_writer *vdb, vxl_vdb_node *node) {
    return vxl_is_level_set(grid_type(vdb)) ? vxl_vdb_spread_signs(node, vdb->store->size) : 0;
}

/* Fills the upper node that starts with piece `*number`, and moves that number past it. */
static vxl_status fill_upper_node(vdb_writer *vdb, size_t *number, uint8_t *signs) {
    const vxl_vdb_piece *pieces = vdb->pieces.all.at;
    vxl_vdb_node *node = &vdb->upper;
    *node = (vxl_vdb_node){vxl_cube_around(pieces[*number].first->cube.corner, VXL_VDB_UPPER_LEVELS),
                           VXL_VDB_LOWER_LEVELS, memset(vdb->upper_states, 0, sizeof vdb->upper_states),
                           vdb->upper_values};
    for (; *number < vdb->pieces.all.count && vxl_cube_holds(&node->cube, pieces[*number].first->cube.corner);
         ++*number) {
        if (vxl_vdb_is_node(&pieces[*number]))
            set_child(vdb, node, *number, pieces[*number].signs);
        else
            VXL_TRY(set_tiles(vdb, node, &pieces[*number]));
    }
    *signs = spread_signs(vdb, node);
    return vxl_poll(vdb->store->context);
}

static vxl_status fill_root(vdb_writer *vdb) {
    vdb->root = (vxl_vdb_node){{.levels = VXL_MAX_LEVELS},
                               VXL_VDB_UPPER_LEVELS,
                               memset(vdb->root_states, 0, sizeof vdb->root_states),
                               vdb->root_values};
    for (size_t number = 0; number < vdb->pieces.all.count;) {
        const size_t first = number;
        uint8_t signs = 0;
        if (vdb->pieces.all.at[first].first->cube.levels >= VXL_VDB_UPPER_LEVELS) {
            VXL_TRY(set_tiles(vdb, &vdb->root, &vdb->pieces.all.at[number++]));
        } else {
            VXL_TRY(fill_upper_node(vdb, &number, &signs));
            set_child(vdb, &vdb->root, first, signs);
        }
    }
    spread_signs(vdb, &vdb->root);
    return VXL_OK;
}

static bool is_root_tile(uint8_t state) {
    return !(state & VXL_VDB_CHILD) && state & (VXL_VDB_TILE | VXL_VDB_FIRST_INSIDE);
}

static void put_root(vdb_writer *vdb) {
    const vxl_vdb_grid_type *type = grid_type(vdb);
    const size_t value_bytes = type->words * sizeof(uint32_t);
    uint32_t tiles_and_children[2] = {0};
    for (uint32_t slot = 0; slot < ROOT_SLOTS; slot++) {
        tiles_and_children[0] += is_root_tile(vdb->root_states[slot]);
        tiles_and_children[1] += (vdb->root_states[slot] & VXL_VDB_CHILD) != 0;
    }
    vxl_put_number(vdb->stream, 1, sizeof(uint32_t)); /* buffers in a leaf */
    vxl_put(vdb->stream, (const float[3]){vxl_is_level_set(type) ? vdb->grids.background : 0}, value_bytes);
    vxl_put(vdb->stream, tiles_and_children, sizeof tiles_and_children);
    for (uint32_t slot = 0; slot < ROOT_SLOTS; slot++) {
        if (!is_root_tile(vdb->root_states[slot]))
            continue;
        const bool is_active = vdb->root_states[slot] & VXL_VDB_TILE;
        uint32_t value[3] = {is_active ? vdb->root_values[slot] : vxl_value_of_float(-vdb->grids.background)};
        if (type->convert)
            type->convert(vdb->grids.linear, &vdb->root_values[slot], 1, value);
        vxl_put(vdb->stream, vxl_vdb_cube_of_slot(&vdb->root, slot).corner, 3 * sizeof(uint32_t));
        vxl_put(vdb->stream, value, value_bytes);
        vxl_put_number(vdb->stream, is_active, 1);
    }
}

static vxl_status copy_part(vdb_writer *vdb, size_t piece, size_t part) {
    const uint32_t *ends = vdb->pieces.ends.at + piece * vdb->grids.count * PARTS;
    const size_t own = vdb->grid * PARTS + part;
    const uint32_t start = own > 0 ? ends[own - 1] : 0;
    VXL_TRY(vxl_put_spooled(vdb->stream, &vdb->pieces.spool, vdb->pieces.all.at[piece].offset + start,
                            ends[own] - start));
    vdb->copied += ends[own] - start;
    return vxl_pass_progress(vdb->store->context, (vxl_pass){1, 2}, vdb->copied,
                             vxl_spool_bytes(&vdb->pieces.spool));
}

/* Writes an upper node's topology, and adds its lower nodes to the children. */
static vxl_status put_upper_node(vdb_writer *vdb, size_t first_piece) {
    vxl_context *context = vdb->store->context;
    uint8_t signs = 0;
    VXL_TRY(fill_upper_node(vdb, &first_piece, &signs));
    const size_t first_child = vdb->children.count;
    for (uint32_t slot = 0; slot < VXL_VDB_MOST_SLOTS; slot++) {
        if (vdb->upper_states[slot] & VXL_VDB_CHILD)
            VXL_TRY(VXL_PUSH(context, vdb->children, vdb->upper_values[slot]));
    }
    vdb->packed.count = 0;
    if (vxl_vdb_pack_node(&vdb->grids, grid_type(vdb), &vdb->packer, &vdb->upper, &vdb->packed) != VXL_OK)
        return VXL_OUT_OF_MEMORY(context);
    vxl_put(vdb->stream, vdb->upper.cube.corner, sizeof vdb->upper.cube.corner);
    vxl_put(vdb->stream, vdb->packed.at, vdb->packed.count);
    for (size_t i = first_child; i < vdb->children.count; i++)
        VXL_TRY(copy_part(vdb, vdb->children.at[i], TOPOLOGY));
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

static void put_metadata(vxl_stream *stream, const char *key, const char *text) {
    vxl_put_string(stream, key);
    vxl_put_string(stream, "string");
    vxl_put_string(stream, text);
}

static void put_grid_header(const vdb_writer *vdb) {
    const vxl_vdb_grid_type *type = grid_type(vdb);
    const vxl_id_names *names = type->channel == VXL_CHANNEL_ID ? vdb->store->id_names : NULL;
    const size_t name_count = names ? names->all.count : 0;
    vxl_put_number(vdb->stream, vdb->grids.codec | VXL_VDB_ACTIVE_ONLY, sizeof(uint32_t));
    vxl_put_number(vdb->stream, name_count + (type->vector_type ? 3 : 2), sizeof(uint32_t));
    put_metadata(vdb->stream, "class", type->class_name);
    put_metadata(vdb->stream, "name", type->name);
    if (type->vector_type)
        put_metadata(vdb->stream, "vector_type", type->vector_type);
    for (size_t i = 0; i < name_count; i++) {
        char key[sizeof "id_name_4294967295"];
        snprintf(key, sizeof key, "id_name_%u", names->all.at[i].id);
        put_metadata(vdb->stream, key, names->text.at + names->all.at[i].text);
    }
    put_transform(vdb->stream, &vdb->store->lattice);
}

static vxl_status put_grid(vdb_writer *vdb) {
    vxl_stream *stream = vdb->stream;
    vxl_put_string(stream, grid_type(vdb)->name);
    vxl_put_string(stream, grid_type(vdb)->tree);
    vxl_put_string(stream, ""); /* it is no other grid's instance */
    uint64_t offsets[3] = {0};  /* of its header, its voxels and its end */
    vxl_put(stream, offsets, sizeof offsets);
    offsets[0] = vxl_stream_position(stream);
    put_grid_header(vdb);
    VXL_TRY(fill_root(vdb));
    put_root(vdb);
    vdb->children.count = 0;
    for (uint32_t slot = 0; slot < ROOT_SLOTS; slot++) {
        if (vdb->root_states[slot] & VXL_VDB_CHILD)
            VXL_TRY(put_upper_node(vdb, vdb->root_values[slot]));
    }
    offsets[1] = vxl_stream_position(stream);
    for (size_t i = 0; i < vdb->children.count; i++)
        VXL_TRY(copy_part(vdb, vdb->children.at[i], VOXELS));
    offsets[2] = vxl_stream_position(stream);
    vxl_stream_amend_bytes(stream, offsets[0] - sizeof offsets, offsets, sizeof offsets);
    return stream->status;
}

/* The UUID is derived from the content, since a job must give the same bytes on every run. */
static void put_file_header(const vdb_writer *vdb) {
    const vxl_store *store = vdb->store;
    vxl_stream *stream = vdb->stream;
    vxl_put(stream, (const uint32_t[]){MAGIC, 0, FILE_VERSION, LIBRARY_VERSION, 0}, 5 * sizeof(uint32_t));
    vxl_put_number(stream, true, 1); /* the grids have offsets */
    vxl_put_text(stream, "%08x-0000-8000-8000-%012lx",
                 vxl_crc32(0, &store->lattice, offsetof(vxl_lattice, metres_per_unit)),
                 (unsigned long)(store->voxels * 0x9E3779B97F4A7C15U + vxl_spool_bytes(&vdb->pieces.spool)) >>
                     16);
    vxl_put(stream, (const uint32_t[]){0, (uint32_t)vdb->grids.count},
            2 * sizeof(uint32_t)); /* no metadata */
}

static vxl_status write_all(vdb_writer *vdb) {
    VXL_TRY(vxl_vdb_choose_grids(vdb->store, &vdb->grids));
    VXL_TRY(vxl_vdb_encode_pieces(&vdb->grids, &vdb->pieces));
    /* The file is longer than its lower nodes. */
    VXL_TRY(vxl_output_reserve(vdb->store->context, vdb->stream->output,
                               vxl_spool_bytes(&vdb->pieces.spool) + 1));
    put_file_header(vdb);
    for (; vdb->grid < vdb->grids.count; vdb->grid++)
        VXL_TRY(put_grid(vdb));
    return VXL_OK;
}

static vxl_status export_vdb(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    vdb_writer *vdb = NULL;
    VXL_TRY(VXL_ALLOCATE(store->context, vdb, 1));
    vdb->store = store;
    vdb->stream = stream;
    vdb->pieces.spool = vxl_spool_beside(store->context, stream->output);
    const vxl_status status = write_all(vdb);
    vxl_vdb_pieces_free(&vdb->pieces);
    vxl_vdb_packer_free(&vdb->packer);
    VXL_FREE_ALL(vdb->packed.at, vdb->children.at, vdb);
    return status;
}

const vxl_format vxl_vdb_format = {
    ".vdb",
    .export = export_vdb,
    .channels = VXL_WITH_COLOUR | VXL_WITH_ID | VXL_WITH_SHADING | VXL_WITH_FIELDS,
    .limits = {.most_leaves = UINT32_MAX, .name = "the limit of 4,294,967,295 voxels and tiles in a .vdb"},
    .needs_ids_by_leaf = true,
    .needs_placement = true};
