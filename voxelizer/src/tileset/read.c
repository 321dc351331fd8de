/* Reading a tileset file as a list of tiles, in which siblings lie side by side, and checking its files. */
#include "formats/svoz/svoz.h"
#include "tileset/hierarchy.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_TILESET_MIB = 1024, MOST_LINKS_DEEP = 64 };

struct vxl_tileset {
    vxl_tileset_info grid;
    VXL_LIST(vxl_tile_info) tiles;
    vxl_texts paths;
};

typedef struct tileset_reader {
    vxl_context *context;
    const char *path;
    vxl_tileset *tileset;
    VXL_LIST(const json_t *) waiting; /* each tile's JSON, in the order of the tiles */
} tileset_reader;

bool vxl_is_tileset_file(const char *path) {
    return path && vxl_path_ends_in(path, ".json");
}

void vxl_tileset_destroy(vxl_tileset *tileset) {
    if (!tileset)
        return;
    free(tileset->tiles.at);
    vxl_texts_free(&tileset->paths);
    free(tileset);
}

static vxl_status read_box(vxl_context *context, const json_t *node, vxl_tile_info *tile) {
    const json_t *local = json_object_get(json_object_get(node, "extras"), VXL_LOCAL_BOX);
    const json_t *box = local ? local : json_object_get(json_object_get(node, "boundingVolume"), "box");
    if (!vxl_read_box(box, tile->bounds_min, tile->bounds_max))
        return VXL_FAIL(context, VXL_ERROR_DATA, "a tile has no box of 12 numbers");
    return isfinite(vxl_sum_abs(tile->bounds_min) + vxl_sum_abs(tile->bounds_max))
               ? VXL_OK
               : VXL_FAIL(context, VXL_ERROR_DATA, "a tile's box is out of range");
}

static vxl_status read_content(const tileset_reader *reader, const json_t *content, vxl_tile_info *tile) {
    const char *uri = json_string_value(json_object_get(content, "uri"));
    const json_t *number =
        json_object_get(json_object_get(json_object_get(content, "extensions"), VXL_PACK_EXTENSION), "tile");
    if (!uri)
        return VXL_OK;
    vxl_file_name name;
    VXL_TRY(vxl_path_of_uri(reader->context, reader->path, uri, &name));
    if (json_is_integer(number)) {
        const vxl_file_name pack = name;
        VXL_TRY(vxl_name_file(reader->context, &name, "%s#%lld", pack.text,
                              (long long)json_integer_value(number)));
    }
    tile->content = vxl_is_tileset_file(name.text)        ? VXL_TILE_LINK
                    : *vxl_tile_suffix(name.text)         ? VXL_TILE_VOXELS
                    : vxl_path_ends_in(name.text, ".glb") ? VXL_TILE_MESH
                                                          : VXL_TILE_EMPTY;
    if (tile->content == VXL_TILE_EMPTY || (tile->content == VXL_TILE_LINK && tile->child_count > 0))
        return VXL_FAIL(reader->context, VXL_ERROR_DATA,
                        "the content '%s' is not a tile of a pack, a .glb, or a .json without children", uri);
    return vxl_keep_text(reader->context, &reader->tileset->paths, name.text, &tile->path);
}

static vxl_status read_tile(tileset_reader *reader, const json_t *node) {
    const json_t *extras = json_object_get(node, "extras");
    const json_t *children = json_object_get(node, "children");
    const json_t *error = json_object_get(node, "geometricError");
    vxl_tile_info tile = {
        .geometric_error = json_number_value(error),
        .voxels = vxl_json_count(extras, "voxels"),
        .node_count = vxl_json_count(extras, "nodes"),
        .level = (uint32_t)vxl_min_size(vxl_json_count(extras, "level"), VXL_MOST_TILESET_LEVELS),
        .first_child = (uint32_t)reader->waiting.count,
        .child_count = (uint32_t)json_array_size(children)};
    VXL_TRY(read_box(reader->context, node, &tile));
    if (!json_is_number(error) || tile.geometric_error < 0 || tile.level == VXL_MOST_TILESET_LEVELS ||
        (tile.voxels | tile.node_count) > UINT32_MAX)
        return VXL_FAIL(reader->context, VXL_ERROR_DATA, "a tile's error, level or counts are out of range");
    const bool is_located_root = reader->tileset->tiles.count == 0 && reader->tileset->grid.location.is_given;
    if (json_object_get(node, "transform") && !is_located_root)
        return VXL_FAIL(reader->context, VXL_ERROR_DATA,
                        "a tile has a transform, which voxels cannot follow");
    VXL_TRY(read_content(reader, json_object_get(node, "content"), &tile));
    VXL_TRY(VXL_RESERVE(reader->context, reader->waiting, tile.child_count));
    for (size_t i = 0; i < tile.child_count; i++)
        reader->waiting.at[reader->waiting.count++] = json_array_get(children, i);
    return VXL_APPEND(reader->context, reader->tileset->tiles, &tile, 1);
}

/* A channel of a later release is passed over, as it is in a pack. */
static vxl_channel_set channels_in(const json_t *keys) {
    vxl_channel_set channels = 0;
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const char *key = json_string_value(json_array_get(keys, i));
        for (uint32_t channel = VXL_CHANNEL_NORMAL; key && channel < VXL_CHANNEL_COUNT; channel++)
            channels |= strcmp(key, vxl_channel_types[channel]->key) == 0 ? 1U << channel : 0;
    }
    return channels;
}

static vxl_status read_grid(vxl_context *context, const json_t *ours, vxl_tileset_info *grid) {
    if (!json_object_get(ours, "voxelSize"))
        return VXL_OK;
    vxl_lattice lattice = {.voxel_size = json_number_value(json_object_get(ours, "voxelSize"))};
    double size[3] = {0};
    bool is_valid = vxl_json_numbers(json_object_get(ours, "origin"), 3, lattice.origin) &&
                    vxl_json_numbers(json_object_get(ours, "size"), 3, size) &&
                    vxl_is_usable_lattice(&lattice) &&
                    vxl_json_numbers(json_object_get(ours, "anchor"), 3, grid->anchor) &&
                    vxl_json_count(ours, "firstLevel") < VXL_MOST_TILESET_LEVELS;
    for (int axis = 0; axis < 3 && is_valid; axis++) {
        is_valid = size[axis] >= 1 && size[axis] < 0x1p53;
        grid->size[axis] = is_valid ? (uint64_t)size[axis] : 0;
        grid->origin[axis] = lattice.origin[axis];
    }
    grid->voxel_size = lattice.voxel_size;
    const char *content = json_string_value(json_object_get(ours, "content"));
    grid->content = content && strcmp(content, "glb") == 0 ? VXL_TILE_MESH : VXL_TILE_VOXELS;
    const char *unit = json_string_value(json_object_get(ours, "unit"));
    grid->metres_per_unit = unit && strcmp(unit, "m") == 0 ? 1 : 0;
    grid->first_level = (uint32_t)vxl_json_count(ours, "firstLevel");
    grid->tile_size = (uint32_t)vxl_json_count(ours, "tileSize");
    grid->channels = channels_in(json_object_get(ours, "with"));
    VXL_TRY(vxl_read_location(context, json_object_get(ours, "location"), &grid->location));
    return is_valid ? VXL_OK
                    : VXL_FAIL(context, VXL_ERROR_DATA, "its size, origin or voxel size is out of range");
}

static vxl_status read_document(tileset_reader *reader, const json_t *document) {
    vxl_context *context = reader->context;
    const json_t *ours = json_object_get(json_object_get(document, "extras"), "voxelizer");
    const json_t *root = json_object_get(document, "root");
    if (!root)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it has no root tile%s",
                        json_object_get(document, "source") ? "; a job file is for " VXL_NAME("batch") : "");
    const uint64_t version = vxl_json_count(ours, "version");
    if (version < VXL_FIRST_TILESET_VERSION || version > VXL_TILESET_VERSION)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it was made by %s",
                        ours ? "a later release" : "another program");
    VXL_TRY(read_grid(context, ours, &reader->tileset->grid));
    VXL_TRY(VXL_APPEND(context, reader->waiting, &root, 1));
    for (size_t i = 0; i < reader->waiting.count; i++)
        VXL_TRY(read_tile(reader, reader->waiting.at[i]));
    return VXL_OK;
}

vxl_status vxl_tileset_load(vxl_context *context, const char *path, vxl_tileset **tileset) {
    VXL_REQUIRE_TO_CREATE(context, tileset, path);
    tileset_reader reader = {context, path, calloc(1, sizeof(vxl_tileset))};
    json_t *document = NULL;
    vxl_status status = reader.tileset ? vxl_read_json(context, path, MOST_TILESET_MIB, &document)
                                       : VXL_OUT_OF_MEMORY(context);
    if (status == VXL_OK && (status = read_document(&reader, document)) != VXL_OK)
        vxl_set_message(context, "%s is not a tileset that can be read: %s", path, context->message);
    json_decref(document);
    free(reader.waiting.at);
    if (status == VXL_OK)
        *tileset = reader.tileset;
    else
        vxl_tileset_destroy(reader.tileset);
    return status;
}

vxl_status vxl_tileset_get_tile(vxl_context *context, const vxl_tileset *tileset, uint32_t tile,
                                vxl_tile_info *info) {
    VXL_REQUIRE(context, tileset && info);
    if (tile >= tileset->tiles.count)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "there is no tile %u: the file has %zu", tile,
                        tileset->tiles.count);
    return vxl_struct_write(context, "vxl_tile_info", info, &tileset->tiles.at[tile], sizeof *info);
}

typedef struct tileset_counts {
    vxl_tileset_info info;
    uint64_t voxels[VXL_MOST_TILESET_LEVELS];
    uint32_t level_mask;
    vxl_table files; /* the linked files so far, by their vxl_file_id */
    vxl_table packs; /* the number of tiles in each pack so far, by its path */
} tileset_counts;

static void count_tiles(const vxl_tileset *tileset, tileset_counts *counts) {
    for (const vxl_tile_info *tile = tileset->tiles.at; tile < VXL_END(tileset->tiles); tile++) {
        if (tile->content != VXL_TILE_VOXELS && tile->content != VXL_TILE_MESH)
            continue;
        counts->info.tiles++;
        counts->info.all_voxels += tile->voxels;
        counts->voxels[tile->level] += tile->voxels;
        counts->level_mask |= 1U << tile->level;
    }
    counts->info.levels = vxl_count_bits(counts->level_mask);
    counts->info.voxels = counts->level_mask ? counts->voxels[vxl_lowest_bit(counts->level_mask)] : 0;
}

vxl_status vxl_tileset_get_info(vxl_context *context, const vxl_tileset *tileset, vxl_tileset_info *info) {
    VXL_REQUIRE(context, tileset && info);
    tileset_counts counts = {tileset->grid};
    count_tiles(tileset, &counts);
    return vxl_struct_write(context, "vxl_tileset_info", info, &counts.info, sizeof counts.info);
}

/* `path` ends in # and a tile's number. Only the pack's header and directory are read. */
static vxl_status check_pack(vxl_context *context, const char *path, vxl_table *packs) {
    const char *suffix = vxl_tile_suffix(path);
    const size_t length = (size_t)(suffix - path);
    uint32_t count = vxl_table_get(packs, path, length);
    if (count == VXL_ABSENT) {
        vxl_file_name file;
        VXL_TRY(vxl_name_file(context, &file, "%.*s", (int)length, path));
        vxl_input input;
        VXL_TRY(vxl_input_open(context, file.text, &input));
        vxl_svoz_file pack;
        const vxl_status status = vxl_svoz_file_open(context, &input, &pack);
        count = (uint32_t)pack.contents.tiles.count;
        vxl_svoz_file_close(&pack);
        vxl_input_close(&input);
        VXL_TRY(vxl_name_invalid_file(context, file.text, status));
        VXL_TRY(vxl_table_set(context, packs, path, length, count));
    }
    if (strtoull(suffix + 1, NULL, 10) >= count)
        return VXL_FAIL(context, VXL_ERROR_DATA, "there is no %s: the file has %u tiles, counted from 0",
                        path, count);
    return VXL_OK;
}

static vxl_status check_mesh(vxl_context *context, const char *path) {
    struct {
        char magic[4];
        uint32_t version, bytes;
    } header;
    vxl_file file = {0};
    uint64_t bytes = 0;
    VXL_TRY(vxl_file_open(context, path, &file, &bytes));
    const vxl_status status = vxl_file_read(context, path, file, 0, &header, sizeof header);
    vxl_close_file(&file);
    VXL_TRY(status);
    if (memcmp(header.magic, "glTF", sizeof header.magic) != 0)
        return VXL_FAIL(context, VXL_ERROR_DATA, "%s is not a valid .glb file: it does not start with glTF",
                        path);
    if (bytes < header.bytes)
        return VXL_FAIL(context, VXL_ERROR_DATA, "%s is truncated, with %" PRIu64 " of %u bytes", path, bytes,
                        header.bytes);
    return VXL_OK;
}

static vxl_status count_file(vxl_context *context, const char *path, int depth, tileset_counts *counts);

static vxl_status follow(vxl_context *context, const vxl_tile_info *tile, int depth, tileset_counts *counts) {
    VXL_TRY(vxl_poll(context));
    if (tile->content != VXL_TILE_LINK)
        return tile->content == VXL_TILE_VOXELS ? check_pack(context, tile->path, &counts->packs)
                                                : check_mesh(context, tile->path);
    const vxl_file_info file = vxl_info_of_path(tile->path);
    if (file.kind == VXL_NO_FILE)
        return vxl_file_error(context, "open", tile->path);
    if (depth == MOST_LINKS_DEEP || vxl_table_get(&counts->files, &file.id, sizeof file.id) != VXL_ABSENT)
        return VXL_FAIL(context, VXL_ERROR_DATA, "%s is linked to twice, or over 64 links deep", tile->path);
    VXL_TRY(vxl_table_set(context, &counts->files, &file.id, sizeof file.id, 0));
    return count_file(context, tile->path, depth + 1, counts);
}

static vxl_status count_file(vxl_context *context, const char *path, int depth, tileset_counts *counts) {
    vxl_tileset *tileset = NULL;
    VXL_TRY(vxl_tileset_load(context, path, &tileset));
    if (depth == 0)
        counts->info = tileset->grid;
    count_tiles(tileset, counts);
    vxl_status status = VXL_OK;
    for (size_t i = 0; i < tileset->tiles.count && status == VXL_OK; i++)
        status = tileset->tiles.at[i].path ? follow(context, &tileset->tiles.at[i], depth, counts) : VXL_OK;
    vxl_tileset_destroy(tileset);
    return status;
}

vxl_status vxl_describe_tileset(vxl_context *context, const char *path, vxl_tileset_info *info) {
    VXL_REQUIRE(context, path && info);
    tileset_counts counts = {0};
    const vxl_status status = count_file(context, path, 0, &counts);
    vxl_table_free(&counts.files);
    vxl_table_free(&counts.packs);
    VXL_TRY(status);
    return vxl_struct_write(context, "vxl_tileset_info", info, &counts.info, sizeof counts.info);
}
