/* Loads tiles and linked tilesets on a background pool. The threads read only a tile's `info`, which never
 * changes. */
#include "notice.h"
#include "platform/text.h"
#include "tiles/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WAITING_NODES = 4 << 20 }; /* loading pauses while more nodes than this wait to be taken */

/* Gives the result the tree's nodes, with leaves in the result's format. Returns false if the tree does not
 * suit its tileset. */
static bool take_nodes(vxl_context *context, const tree_place *place, const voxel_tree *tree,
                       load_result *result) {
    vxl_octree_info info = tree_info(context, tree);
    result->has_ids = has_channel(info.channels, VXL_CHANNEL_ID);
    word_list words = {0};
    if (!is_plain_format(result->format)) {
        if (!rewrite_leaves(context, tree, result->format, &words))
            exit_out_of_memory();
        info.nodes = words.at;
    }
    const bool suits = regrid_tile(place, &info, result);
    result->block_words = result->nodes.count;
    if (suits && result->format.record_words > 0)
        take_records(place, &info, result);
    free(words.at);
    return suits;
}

/* `result` comes with its tile and its format. */
static load_result load(vxl_context *context, const tree_place *place, load_result result) {
    const tile *own = result.of;
    const char *path = own->info.path;
    voxel_tree tree = {0};
    const vxl_status status = own->info.content == VXL_TILE_LINK
                                  ? vxl_tileset_load(context, path, &result.file)
                                  : load_tree(context, path, 0, &tree);
    const bool has_failed = status != VXL_OK || (tree.octree && !take_nodes(context, place, &tree, &result));
    if (has_failed)
        result.failure = status != VXL_OK
                             ? vxl_strdup(vxl_message(context))
                             : vxl_new_text("%s has a voxel size that its tileset has not", path);
    if (has_failed && !result.failure)
        exit_out_of_memory();
    free_tree(&tree);
    return result;
}

/* Loads the most urgent tile again and again, until none is left or too much waits to be taken. */
static vxl_status load_requests(void *argument, size_t task, const vxl_pool_thread *thread) {
    (void)task;
    loaders *all = argument;
    vxl_mutex_lock(&all->lock);
    while (all->next_request < all->requests.count && all->waiting_nodes <= MOST_WAITING_NODES) {
        tile *own = all->requests.at[all->next_request++].at;
        own->is_asked_for = true;
        all->asked_for++;
        const load_result request = {own, .format = all->format};
        vxl_mutex_unlock(&all->lock);
        const load_result result = load(all->contexts[thread->number], all->place, request);
        vxl_mutex_lock(&all->lock);
        all->waiting_nodes += result.nodes.count;
        PUSH(all->results, result);
    }
    vxl_mutex_unlock(&all->lock);
    return VXL_OK;
}

bool start_loaders(loaders *all, const tree_place *place) {
    *all = (loaders){place};
    const size_t cores = vxl_core_count();
    vxl_pool_start(&all->pool,
                   (vxl_task_plan){load_requests, all, SIZE_MAX, cores < MOST_LOADERS ? cores : MOST_LOADERS,
                                   .stack_bytes = VXL_LARGE_STACK_BYTES, .is_background = true});
    for (size_t i = 0; i < all->pool.helper_count; i++)
        vxl_context_create(&(vxl_context_options){sizeof(vxl_context_options), .threads = 1},
                           &all->contexts[i]);
    return all->pool.helper_count > 0 || FAILED("cannot start a thread to load tiles");
}

void stop_loaders(loaders *all) {
    request_tiles(all, &(tile_list){0}, (leaf_format){0});
    vxl_pool_stop(&all->pool);
    for (size_t i = 0; i < MOST_LOADERS; i++)
        vxl_context_destroy(all->contexts[i]);
    for (size_t i = 0; i < all->results.count; i++) {
        vxl_tileset_destroy(all->results.at[i].file);
        free(all->results.at[i].nodes.at);
        free(all->results.at[i].failure);
    }
    free(all->results.at);
    free(all->requests.at);
}

void take_results(loaders *all, load_result_list *loaded) {
    vxl_mutex_lock(&all->lock);
    *loaded = all->results;
    all->results = (load_result_list){0};
    all->waiting_nodes = 0;
    all->asked_for -= loaded->count;
    for (size_t i = 0; i < loaded->count; i++)
        loaded->at[i].of->is_asked_for = false;
    vxl_mutex_unlock(&all->lock);
}

bool request_tiles(loaders *all, const tile_list *wanted, leaf_format format) {
    vxl_mutex_lock(&all->lock);
    all->format = format;
    all->requests.count = all->next_request = 0;
    for (size_t i = 0; i < wanted->count; i++) {
        const tile *own = wanted->at[i].at;
        if (own->state == TILE_ABSENT && !own->is_asked_for &&
            (own->has_voxels || own->info.content == VXL_TILE_LINK))
            PUSH(all->requests, wanted->at[i]);
    }
    const bool has_more = all->requests.count + all->asked_for > 0;
    vxl_mutex_unlock(&all->lock);
    if (has_more)
        vxl_pool_allow(&all->pool, all->pool.helper_count);
    return has_more;
}
