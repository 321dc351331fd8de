/* Loads tiles and linked tilesets on a background pool. The threads read only a tile's `info`, which never
 * changes. */
#include "notice.h"
#include "platform/text.h"
#include "tiles/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WAITING_NODES = 4 << 20 }; /* loading pauses while more nodes than this wait to be taken */

static load_result load(vxl_context *context, const tree_place *place, tile *own) {
    load_result result = {own};
    const char *path = own->info.path;
    vxl_octree *octree = NULL;
    vxl_octree_info info = {sizeof info};
    vxl_status status = VXL_ERROR_DATA;
    if (own->info.content == VXL_TILE_LINK)
        status = vxl_tileset_load(context, path, &result.file);
    else if ((status = vxl_octree_load(context, path, NULL, &octree)) == VXL_OK)
        status = vxl_octree_get_info(context, octree, &info);
    const bool has_failed = status != VXL_OK || (octree && !regrid_tile(place, &info, &result));
    if (has_failed)
        result.failure = status != VXL_OK
                             ? vxl_strdup(vxl_message(context))
                             : vxl_new_text("%s has a voxel size that its tileset has not", path);
    if (has_failed && !result.failure)
        exit_out_of_memory();
    vxl_octree_destroy(octree);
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
        vxl_mutex_unlock(&all->lock);
        const load_result result = load(all->contexts[thread->number], all->place, own);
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
    request_tiles(all, &(tile_list){0});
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

bool request_tiles(loaders *all, const tile_list *wanted) {
    vxl_mutex_lock(&all->lock);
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
