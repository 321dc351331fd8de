/* What is on show: an octree at one of its levels or a tileset, and perhaps its model. */
#pragma once

#include "outline.h"
#include "tiles/stream.h"

#include <model_arguments.h>
#include <sys/stat.h>
#include <voxelizer/octree.h>

typedef struct source_file {
    char *path;
    struct stat facts; /* from just before the last attempt to read it */
} source_file;

typedef struct subject {
    vxl_context *context;
    const grid_arguments *grid_options;
    vxl_load_options load_options;
    uint64_t most_node_bytes; /* a larger octree is loaded at a coarser level; 0 for any size */
    uint64_t most_tile_bytes;
    source_file octree_file, model_file;

    vxl_octree *octree; /* one of these two */
    stream *tiles;
    vxl_octree_info info;
    vxl_octree *coarse;    /* NULL while the last level is on show */
    vxl_octree_info shown; /* of the level on show */
    outline outline;       /* likewise */

    vxl_scene *scene;  /* or NULL */
    vxl_grid grid;     /* where the model lies on the octree's cells */
    bool model_strays; /* it does not line up with them */
    box extent;        /* the volume, and whatever of a straying model lies beyond it */

    bool nodes_changed, model_changed; /* since the renderer took them */
} subject;

/* These say what went wrong, and then leave what is on show as it was. Open the octree first. */
bool subject_open_octree(subject *shown, const char *path);
bool subject_open_model(subject *shown, const char *path);
bool subject_show_level(subject *shown, uint32_t level);
/* After the tree of its tiles has changed. */
void subject_follow_tiles(subject *shown);

/* Call it after opening either. Warns if the model does not fit; closes it and fails if it has no grid at
 * all. */
bool subject_align(subject *shown);
bool subject_model_fits(const subject *shown);
void subject_close_model(subject *shown);
void subject_close(subject *shown);

/* The file on show, or one that the model was read from, which is the same as `path`; or NULL. */
const char *subject_file_at(const subject *shown, const char *path);

/* Of the model, which must be there. */
vxl_scene_info subject_scene_info(const subject *shown);
vxl_instance_info subject_instance(const subject *shown, uint64_t index);

/* From the model's space to cells: a point, and a direction. */
vec3s cell_of(const vxl_grid *grid, const double point[3]);
vec3s cells_along(const vxl_grid *grid, const double direction[3]);

static inline const void *element_of(vxl_array array, size_t index) {
    return (const char *)array.data + index * array.stride;
}

static inline vec3s subject_volume(const subject *shown) {
    return (vec3s){{(float)shown->info.size[0], (float)shown->info.size[1], (float)shown->info.size[2]}};
}

/* In the finest cells. */
static inline uint32_t subject_cell_side(const subject *shown) {
    return 1U << (shown->info.levels - shown->shown.levels);
}
