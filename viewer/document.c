#include "document.h"

#include "notice.h"
#include "platform/text.h"

#include <stdlib.h>
#include <string.h>
#include <voxelizer/tileset.h>

static input_file about_to_read(const char *path) {
    input_file file = {.path = vxl_strdup(path)};
    if (!file.path)
        notify("error", "out of memory");
    file.status = vxl_info_of_path(path); /* the library reports a missing file */
    return file;
}

static bool keep_if(bool was_read, input_file *kept, input_file file) {
    free(was_read ? kept->path : file.path);
    if (was_read)
        *kept = file;
    return was_read;
}

static void show(document *shown, voxel_tree coarse) {
    free_tree(&shown->coarse);
    shown->coarse = coarse;
    shown->level = tree_info(shown->context, document_tree(shown));
    if (!coarse.octree)
        shown->info = shown->level;
    find_outline(&shown->outline, &shown->level, document_cell_side(shown), (int32_t[3]){0});
    shown->nodes_changed = true;
}

void document_follow_tiles(document *shown) {
    const stream_state *tiles = stream_state_of(shown->tiles);
    shown->info = shown->level = tiles->tree;
    find_outline(&shown->outline, &shown->level, 1, tiles->base);
}

static void close_voxels(document *shown) {
    free_tree(&shown->coarse);
    free_tree(&shown->finest);
    stream_close(shown->tiles);
    shown->tiles = NULL;
}

static bool open_tileset(document *shown, const char *path) {
    const input_file file = about_to_read(path);
    stream *tiles = file.path ? stream_open(shown->context, path, shown->most_tile_bytes) : NULL;
    if (!keep_if(tiles, &shown->octree_file, file))
        return false;
    close_voxels(shown);
    shown->tiles = tiles;
    document_follow_tiles(shown);
    shown->nodes_changed = true;
    return true;
}

bool document_open_octree(document *shown, const char *path) {
    if (vxl_is_tileset_file(path))
        return open_tileset(shown, path);
    const input_file file = about_to_read(path);
    voxel_tree tree = {0};
    if (!keep_if(file.path && succeeded(shown->context,
                                        load_tree(shown->context, path, shown->most_node_bytes, &tree)),
                 &shown->octree_file, file))
        return false;
    close_voxels(shown);
    shown->finest = tree;
    show(shown, (voxel_tree){0});
    return true;
}

bool document_open_model(document *shown, const char *path) {
    const input_file file = about_to_read(path);
    vxl_scene *scene = NULL;
    if (!keep_if(file.path && succeeded(shown->context,
                                        vxl_scene_load(shown->context, path, &shown->load_options, &scene)),
                 &shown->model_file, file))
        return false;
    vxl_scene_destroy(shown->scene);
    shown->scene = scene;
    return true;
}

bool document_show_level(document *shown, uint32_t level) {
    voxel_tree coarse = {0};
    mute_library(true); /* a level may be too coarse to keep distances, but the slice has the finest */
    const vxl_status status =
        level < shown->info.levels ? coarsen_tree(shown->context, &shown->finest, level, &coarse) : VXL_OK;
    mute_library(false);
    if (!succeeded(shown->context, status))
        return false;
    show(shown, coarse);
    return true;
}

void document_show_channel(document *shown, uint32_t channel) {
    shown->nodes_changed |= channel != shown->channel;
    shown->channel = channel;
}

bool document_check_channel(document *shown, const char *kind) {
    const stream_state *tiles = shown->tiles ? stream_state_of(shown->tiles) : NULL;
    const uint32_t channels = tiles ? tiles->tree.channels : shown->info.channels;
    const bool may_come =
        tiles && shown->channel == VXL_CHANNEL_ID && (tiles->is_loading || tiles->tiles == 0);
    if (has_channel(channels, shown->channel) || may_come)
        return true;
    notify(kind, "%s has no channel %s, only %s", shown->octree_file.path, channel_name(shown->channel),
           list_channels(channels).text);
    document_show_channel(shown, VXL_CHANNEL_COLOUR);
    return false;
}

const char *document_file_at(const document *shown, const char *path) {
    if (vxl_is_same_file(path, shown->octree_file.path))
        return shown->octree_file.path;
    for (uint64_t file = 0; shown->scene && vxl_scene_file(shown->scene, file); file++) {
        if (vxl_is_same_file(path, vxl_scene_file(shown->scene, file)))
            return vxl_scene_file(shown->scene, file);
    }
    return NULL;
}

vxl_scene_info document_scene_info(const document *shown) {
    vxl_scene_info info = {.struct_size = sizeof info};
    vxl_scene_get_info(shown->context, shown->scene, &info);
    return info;
}

vxl_instance_info document_instance(const document *shown, uint64_t index) {
    vxl_instance_info instance = {.struct_size = sizeof instance};
    vxl_scene_get_instance(shown->context, shown->scene, index, &instance);
    return instance;
}

void document_close_model(document *shown) {
    vxl_scene_destroy(shown->scene);
    free(shown->model_file.path);
    shown->scene = NULL;
    shown->model_file = (input_file){0};
    shown->grid = (vxl_grid){0};
    shown->is_misaligned = false;
    shown->extent = (box){.high = document_volume(shown)};
    shown->model_changed = true;
}

void document_close(document *shown) {
    document_close_model(shown);
    close_voxels(shown);
    free(shown->octree_file.path);
}
