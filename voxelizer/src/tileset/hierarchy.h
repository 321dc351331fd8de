/* The tileset.json files: 3D Tiles 1.1. See docs/tilesets.md. */
#pragma once

#include "tileset/units.h"

/* Version 1 named a pack's tile in its URI. Meshes are the same in both, so they keep the first. */
enum { VXL_FIRST_TILESET_VERSION = 1, VXL_TILESET_VERSION = 2 };

#define VXL_PACK_EXTENSION "VOXELIZER_content_svoz"

typedef VXL_LIST(vxl_made_tile) vxl_made_tiles;

typedef struct vxl_tile_node {
    vxl_bounds box;
    double error;
    uint64_t key;  /* its Morton number among its level's */
    uint32_t tile; /* or VXL_ABSENT */
    uint32_t first_child, child_count;
    uint32_t nodes_in_file; /* with it and below it */
    bool begins_file;
    uint32_t file; /* its number, if it does */
} vxl_tile_node;

/* Children lie side by side, before their parents. The root is the last. */
typedef VXL_LIST(vxl_tile_node) vxl_tile_nodes;

/* For a node above all levels. Clients refine from 16 pixels of error, so this one until it is a quarter of
 * one. */
static inline double vxl_error_without_content(const vxl_bounds *box, double below) {
    return vxl_max(64 * 2 * box->radius, below);
}

/* tree.c: sorts the tiles, of which there must be one. */
vxl_status vxl_grow_tile_tree(vxl_context *context, const vxl_tile_options *options, const vxl_layout *layout,
                              vxl_made_tiles *tiles, vxl_tile_nodes *nodes);

/* These two give NULL if memory ran out. The box gets a little room, in proportion to `voxel_size`. */
json_t *vxl_describe_box(const vxl_bounds *box, double voxel_size);
/* Takes the root. `grid` is NULL for a file that is not opened first. */
json_t *vxl_describe_tileset_file(json_t *root, double error, bool has_packs, const vxl_tileset_info *grid);

/* Adds each subtree's file to `kept`, and gives the size of all. */
vxl_status vxl_write_hierarchy(const vxl_batch_worker *worker, const vxl_layout *layout,
                               vxl_made_tiles *tiles, vxl_table *kept, uint64_t *bytes);
/* master.c: at least one of the batch's sources must have a tileset. */
vxl_status vxl_write_master(const vxl_batch *batch);

/* sweep.c: removes the files of an earlier tileset that are not among `kept`, by their paths in the
 * destination. */
vxl_status vxl_sweep_tileset(const vxl_batch_worker *worker, const vxl_table *kept, size_t unit_count);
