/* Threads that read tiles and links, each with a context of its own. They look only at a tile's facts. */
#include "notice.h"
#include "tiles/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_WAITING_NODES = 4 << 20 }; /* that have arrived and were not yet taken */

static arrival load(vxl_context *context, const tree_place *place, tile *own) {
    arrival result = {own};
    const char *path = own->facts.path;
    vxl_octree *octree = NULL;
    vxl_octree_info info = {sizeof info};
    vxl_status status = VXL_ERROR_DATA;
    if (own->facts.content == VXL_TILE_LINK)
        status = vxl_tileset_load(context, path, &result.file);
    else if ((status = vxl_octree_load(context, path, NULL, &octree)) == VXL_OK)
        status = vxl_octree_get_info(context, octree, &info);
    int length = 0;
    if (status != VXL_OK)
        length = asprintf(&result.failure, "%s", vxl_message(context));
    else if (octree && !replant(place, &info, &result))
        length = asprintf(&result.failure, "%s has a voxel size that its tileset has not", path);
    if (length < 0)
        die_of_memory();
    vxl_octree_destroy(octree);
    return result;
}

static void *run_loader(void *argument) {
    loaders *crew = argument;
    vxl_context *context = NULL;
    vxl_context_create(&(vxl_context_options){sizeof(vxl_context_options), .threads = 1}, &context);
    pthread_mutex_lock(&crew->lock);
    while (!crew->is_stopping) {
        if (crew->next_request == crew->requests.count || crew->waiting_nodes > MOST_WAITING_NODES) {
            pthread_cond_wait(&crew->changed, &crew->lock);
            continue;
        }
        tile *own = crew->requests.at[crew->next_request++].at;
        own->is_asked_for = true;
        crew->busy++;
        pthread_mutex_unlock(&crew->lock);
        const arrival result = load(context, crew->place, own);
        pthread_mutex_lock(&crew->lock);
        crew->busy--;
        crew->waiting_nodes += result.nodes.count;
        PUSH(crew->arrivals, result);
        pthread_cond_broadcast(&crew->changed);
    }
    pthread_mutex_unlock(&crew->lock);
    vxl_context_destroy(context);
    return NULL;
}

bool start_loaders(loaders *crew, const tree_place *place) {
    *crew = (loaders){place, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    do {
        if (pthread_create(&crew->threads[crew->count], NULL, run_loader, crew) != 0)
            break;
    } while (++crew->count < MOST_LOADERS && crew->count < cores);
    return crew->count > 0 || FAILED("cannot start a thread to load tiles");
}

void stop_loaders(loaders *crew) {
    if (crew->count > 0) {
        pthread_mutex_lock(&crew->lock);
        crew->is_stopping = true;
        pthread_cond_broadcast(&crew->changed);
        pthread_mutex_unlock(&crew->lock);
    }
    while (crew->count > 0)
        pthread_join(crew->threads[--crew->count], NULL);
    for (size_t i = 0; i < crew->arrivals.count; i++) {
        vxl_tileset_destroy(crew->arrivals.at[i].file);
        free(crew->arrivals.at[i].nodes.at);
        free(crew->arrivals.at[i].failure);
    }
    free(crew->arrivals.at);
    free(crew->requests.at);
}

void take_arrivals(loaders *crew, arrival_list *arrived) {
    pthread_mutex_lock(&crew->lock);
    *arrived = crew->arrivals;
    crew->arrivals = (arrival_list){0};
    crew->waiting_nodes = 0;
    for (size_t i = 0; i < arrived->count; i++)
        arrived->at[i].of->is_asked_for = false;
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
}

static bool is_loading(const loaders *crew) {
    return crew->next_request < crew->requests.count || crew->busy > 0;
}

bool request_tiles(loaders *crew, const tile_list *wanted) {
    pthread_mutex_lock(&crew->lock);
    crew->requests.count = crew->next_request = 0;
    for (size_t i = 0; i < wanted->count; i++) {
        const tile *own = wanted->at[i].at;
        if (own->state == TILE_ABSENT && !own->is_asked_for &&
            (own->has_voxels || own->facts.content == VXL_TILE_LINK))
            PUSH(crew->requests, wanted->at[i]);
    }
    const bool has_more = is_loading(crew) || crew->arrivals.count > 0;
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
    return has_more;
}

/* For as much as may wait, so that the tree is not joined again for each tile. */
void wait_for_arrival(loaders *crew) {
    pthread_mutex_lock(&crew->lock);
    while (is_loading(crew) && crew->waiting_nodes <= MOST_WAITING_NODES)
        pthread_cond_wait(&crew->changed, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}
