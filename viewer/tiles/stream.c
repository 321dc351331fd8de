/* Opening, updating and closing a stream of tiles. */
#include "notice.h"
#include "tiles/parts.h"

#include <stdlib.h>
#include <string.h>

/* This many cells from the origin, a float still places a point to a quarter of a cell. */
enum { MOST_CELLS = 1 << 21, LEAST_SPARE_PAGES = 4 };
#define PAGE_BYTES (PAGE_NODES * sizeof(uint32_t))
#define MOST_NODE_BYTES ((uint64_t)4 << 30)

/* The tree's corner is a corner of every level's cells, and near enough for the volume to fit in twice its
 * side. */
static void place_tree(stream *tiles, const vxl_tileset_info *info, const char *path) {
    vxl_octree_info *tree = &tiles->state.tree;
    const double longest = fmax(fmax((double)info->size[0], (double)info->size[1]), (double)info->size[2]);
    const double scale = exp2(fmax(0, ceil(log2(longest / MOST_CELLS))));
    if (scale > 1)
        notify("note", "%s is over 2,097,152 cells a side, so voxels under %.0f cells wide are not shown",
               path, scale);
    tiles->place.cell_size = tree->voxel_size = info->voxel_size * scale;
    tree->channels = 1 << VXL_CHANNEL_COLOUR | info->channels;
    tree->metres_per_unit = info->metres_per_unit;
    tiles->place.levels = tree->levels = (uint32_t)ceil(log2(longest / scale + 1)) + 1;
    const double half_side = ldexp(1, (int)tree->levels - 1);
    for (int axis = 0; axis < 3; axis++) {
        const double finest = round((info->origin[axis] - info->anchor[axis]) / info->voxel_size);
        const double first = floor(finest / scale);
        const double base = first - floor(first / half_side) * half_side;
        tiles->state.base[axis] = base >= 0 && base < half_side ? (int32_t)base : 0;
        tree->size[axis] =
            (uint32_t)fmin(fmax(ceil((finest + (double)info->size[axis]) / scale) - first, 1), half_side);
        tree->origin[axis] = info->origin[axis] - (finest - first * scale) * info->voxel_size;
        tiles->place.corner[axis] = tree->origin[axis] - base * tree->voxel_size;
    }
    tiles->finest_level = (uint32_t)(info->first_level + log2(scale));
}

static bool begin(stream *tiles, const char *path, uint64_t most_bytes) {
    vxl_tileset *tileset = NULL;
    vxl_tileset_info info = {sizeof info};
    if (!succeeded(tiles->context, vxl_tileset_load(tiles->context, path, &tileset)))
        return false;
    vxl_tileset_get_info(tiles->context, tileset, &info);
    if (info.voxel_size == 0 || info.content != VXL_TILE_VOXELS) {
        vxl_tileset_destroy(tileset);
        return FAILED("%s %s", path,
                      info.voxel_size == 0
                          ? "is only a branch, or joins unlike tilesets; open the tileset.json of one source"
                          : "has glb tiles, which are for CesiumJS and three.js; the viewer needs "
                            "\"content\": \"svoz\"");
    }
    place_tree(tiles, &info, path);
    page_store *pages = &tiles->store;
    pages->most_pages =
        (uint32_t)((most_bytes < MOST_NODE_BYTES ? most_bytes : MOST_NODE_BYTES) / PAGE_BYTES);
    pages->pages_made = 1;
    tiles->state.tree.nodes = pages->nodes =
        calloc(pages->most_pages, PAGE_BYTES); /* touched only as it fills */
    tiles->state.is_page_stale = pages->is_stale = calloc(pages->most_pages, 1);
    tiles->state.tree.node_count = PAGE_NODES;
    tiles->spare_pages = LEAST_SPARE_PAGES;
    return add_tile_file(tiles, path, tileset) &&
           ((pages->nodes && pages->is_stale) || FAILED("out of memory; a smaller --memory needs less")) &&
           start_loaders(&tiles->loaders, &tiles->place);
}

stream *stream_open(vxl_context *context, const char *path, uint64_t most_bytes) {
    stream *tiles = calloc(1, sizeof *tiles);
    if (!tiles) {
        notify("error", "out of memory");
        return NULL;
    }
    tiles->context = context;
    if (begin(tiles, path, most_bytes))
        return tiles;
    stream_close(tiles);
    return NULL;
}

void stream_close(stream *tiles) {
    if (!tiles)
        return;
    stop_loaders(&tiles->loaders);
    free_tile_files(tiles);
    free_tree(&tiles->picked_tree);
    free(tiles->store.nodes);
    free(tiles->store.is_stale);
    free(tiles->store.free_pages.at);
    free(tiles->wanted.at);
    free(tiles->resident.at);
    free(tiles->shown.at);
    free(tiles->join_pages.at);
    free(tiles);
}

stream_state *stream_state_of(stream *tiles) {
    return &tiles->state;
}

void stream_limit(stream *tiles, uint64_t most_bytes) {
    page_store *pages = &tiles->store;
    if (most_bytes / PAGE_BYTES < pages->most_pages && most_bytes / PAGE_BYTES >= pages->pages_made)
        pages->most_pages = (uint32_t)(most_bytes / PAGE_BYTES);
}

/* Stores a loaded tile, or adds a linked tileset. A tile that finds no room still keeps its true page count
 * for the next choice. One in an outdated format stays absent, and so is requested again. */
static void accept_result(stream *tiles, load_result *loaded) {
    tile *own = loaded->of;
    tiles->state.tree.channels |= (uint32_t)loaded->has_ids << VXL_CHANNEL_ID;
    if (loaded->failure && !tiles->state.has_failed)
        notify("error", "%s", loaded->failure);
    if (loaded->failure || (loaded->file && !add_tile_file(tiles, own->info.path, loaded->file))) {
        own->state = TILE_FAILED;
        tiles->state.has_failed = true;
    } else if (loaded->file) {
        own->state = TILE_READY;
        own->children = tiles->files.at[tiles->files.count - 1].tiles;
        own->child_count = 1;
    } else if (own->wanted_at == tiles->update && is_same_format(loaded->format, tiles->state.format) &&
               store_tile(tiles, loaded)) {
        own->state = TILE_READY;
    }
    free(loaded->nodes.at);
    free(loaded->failure);
}

static bool replace_shown(stream *tiles) {
    tile_list shown = {0};
    list_tiles_to_show(tiles, &shown);
    bool is_same = shown.count == tiles->shown.count;
    tiles->state.tree.voxels = 0;
    for (size_t i = 0; i < shown.count; i++) {
        is_same = is_same && shown.at[i].at == tiles->shown.at[i].at;
        tiles->state.tree.voxels += shown.at[i].at->info.voxels;
    }
    free(tiles->shown.at);
    tiles->shown = shown;
    tiles->state.tiles = shown.count;
    return !is_same;
}

/* All leaves of the tree have one format, so if that changes, this drops every tile and returns true. */
static bool update_format(stream *tiles, uint32_t channel) {
    stream_state *state = &tiles->state;
    const leaf_format format = format_for(channel, state->tree.channels);
    if (is_same_format(format, state->format))
        return false;
    state->format = format;
    drop_all_tiles(tiles);
    return true;
}

bool stream_update(stream *tiles, const frustum *eye, int height, uint32_t channel) {
    load_result_list loaded;
    take_results(&tiles->loaders, &loaded);
    bool has_changed = update_format(tiles, channel);
    choose_tiles(tiles, eye, height);
    has_changed |= replace_shown(tiles); /* before storing new tiles can drop one that was shown */
    for (size_t i = 0; i < loaded.count; i++)
        accept_result(tiles, &loaded.at[i]);
    free(loaded.at);
    if (loaded.count > 0)
        choose_tiles(tiles, eye, height);
    has_changed |= replace_shown(tiles);
    while (has_changed && !join_shown_tiles(tiles)) {
        tiles->spare_pages *= 2;
        choose_tiles(tiles, eye, height);
        replace_shown(tiles);
    }
    if (tiles->spare_pages < tiles->join_pages.count + LEAST_SPARE_PAGES)
        tiles->spare_pages = (uint32_t)(tiles->join_pages.count * 3 / 2 + LEAST_SPARE_PAGES);
    stream_state *state = &tiles->state;
    const page_store *pages = &tiles->store;
    state->is_loading = request_tiles(&tiles->loaders, &tiles->wanted, state->format);
    while (state->tree.node_count < (uint64_t)pages->pages_made * PAGE_NODES)
        state->tree.node_count *= 2;
    if (state->tree.node_count > (uint64_t)pages->most_pages * PAGE_NODES)
        state->tree.node_count = (uint64_t)pages->most_pages * PAGE_NODES;
    return has_changed;
}

/* Waiting for many tiles at once saves joining the tree again for each one. */
void stream_wait(stream *tiles) {
    vxl_pool_finish(&tiles->loaders.pool);
}
