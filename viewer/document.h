/* The files that the viewer has open: an octree at one of its levels or a tileset, and perhaps its model. */
#pragma once

#include "outline.h"
#include "platform/file.h"
#include "tiles/stream.h"

#include <command_line.h>
#include <voxelizer/octree.h>

typedef struct input_file {
    char *path;
    vxl_file_info status; /* from just before the last attempt to read it */
} input_file;

/* What the command line says of the grid that the model was voxelized on. */
typedef struct grid_arguments {
    vxl_grid_options options; /* without a height */
    bool cube, has_fit, has_up;
} grid_arguments;

typedef struct document {
    vxl_context *context;
    const grid_arguments *grid_options;
    vxl_load_options load_options;
    uint64_t most_node_bytes; /* a larger octree is loaded at a coarser level; 0 for any size */
    uint64_t most_tile_bytes;
    input_file octree_file, model_file;

    voxel_tree finest; /* exactly one of `finest` and `tiles` is set */
    stream *tiles;
    vxl_octree_info info;
    voxel_tree coarse;     /* zeroed while the last level is on show */
    vxl_octree_info level; /* of the level on show */
    outline outline;       /* also of the level on show */
    uint32_t channel;      /* the one on show */

    vxl_scene *scene;   /* or NULL */
    vxl_grid grid;      /* where the model lies on the octree's cells */
    bool is_misaligned; /* the model does not line up with the voxels */
    box extent;         /* the volume, and whatever of a misaligned model lies beyond it */

    bool nodes_changed, model_changed; /* since the renderer last uploaded them */
} document;

/* On failure, these three report the cause and leave the document as it was. Open the octree first. */
bool document_open_octree(document *shown, const char *path);
bool document_open_model(document *shown, const char *path);
bool document_show_level(document *shown, uint32_t level);
/* Where the voxels lack the channel, its value is 0. */
void document_show_channel(document *shown, uint32_t channel);
/* Returns whether the voxels have the channel on show. If not, it says so, in a message of that `kind`, and
 * shows the colour. A tileset is taken to have ids until some tiles have loaded and no more are loading. */
bool document_check_channel(document *shown, const char *kind);
/* Updates the document's description and outline after the tiles' joined tree has changed. */
void document_follow_tiles(document *shown);

/* Finds the grid that puts the model on the voxels; call it after opening either. It warns if the model does
 * not line up, and closes the model and fails if no grid can be fitted to it. */
bool document_align(document *shown);
bool document_model_fits(const document *shown);
void document_close_model(document *shown);
void document_close(document *shown);

/* If `path` is the voxel file or a file that the model was read from, returns that file's name; otherwise
 * NULL. */
const char *document_file_at(const document *shown, const char *path);

/* These two describe the model, which must be open. */
vxl_scene_info document_scene_info(const document *shown);
vxl_instance_info document_instance(const document *shown, uint64_t index);

/* These convert a point and a direction from the model's space to cells. */
vec3s cell_of(const vxl_grid *grid, const double point[3]);
vec3s cells_along(const vxl_grid *grid, const double direction[3]);

static inline const void *element_of(vxl_array array, size_t index) {
    return (const char *)array.data + index * array.stride;
}

static inline vec3s document_volume(const document *shown) {
    return (vec3s){{(float)shown->info.size[0], (float)shown->info.size[1], (float)shown->info.size[2]}};
}

/* The level on show, unless the document is a tileset. */
static inline const voxel_tree *document_tree(const document *shown) {
    return shown->coarse.octree ? &shown->coarse : &shown->finest;
}

/* The side of a cell of the level on show, in the finest cells. */
static inline uint32_t document_cell_side(const document *shown) {
    return 1U << (shown->info.levels - shown->level.levels);
}
