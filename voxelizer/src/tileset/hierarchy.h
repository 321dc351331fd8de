/* Writing the tileset.json files: 3D Tiles 1.1. See docs/tilesets.md. */
#pragma once

#include "tileset/tree.h"

/* Version 1 named a pack's tile in its URI. Meshes are the same in both, so they keep the first. */
enum { VXL_FIRST_TILESET_VERSION = 1, VXL_TILESET_VERSION = 2 };

#define VXL_PACK_EXTENSION "VOXELIZER_content_svoz"

/* A master's boxes are in the globe's space if its tilesets have a location. This key of a tile's `extras`
 * then has its box in their own space. */
#define VXL_LOCAL_BOX "localBox"

/* Makes a bounding volume, a little larger than the box in proportion to `voxel_size`. NULL if memory ran
 * out. */
json_t *vxl_describe_box(const vxl_bounds *box, double voxel_size);
/* Gives the corners, with y up, around a box of 3D Tiles. Returns false unless that is 12 numbers. */
bool vxl_read_box(const json_t *numbers, double low[3], double high[3]);
/* Makes a whole file's JSON, and takes over `root`. `grid` may be NULL, as for a subtree. NULL if memory ran
 * out. */
json_t *vxl_describe_tileset_file(json_t *root, double error, bool has_packs, const vxl_tileset_info *grid);

/* Writes a source's tileset.json and its subtrees. Adds the subtrees' paths to `kept`, and gives the size of
 * all. */
vxl_status vxl_write_hierarchy(const vxl_batch_worker *worker, const vxl_layout *layout,
                               vxl_made_tiles *tiles, vxl_table *kept, uint64_t *bytes);
