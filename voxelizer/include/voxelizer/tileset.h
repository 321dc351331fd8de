/* Reading the tilesets that a batch writes, one tileset.json or subtree file at a time. Lengths are in
 * metres, or in the model's units if it stated none. */
#ifndef VOXELIZER_TILESET_H
#define VOXELIZER_TILESET_H

#include <voxelizer/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A tileset outlives its context, and any number of threads may read it at once. */
typedef struct vxl_tileset vxl_tileset;

typedef enum vxl_tile_content {
    VXL_TILE_EMPTY = 0,
    VXL_TILE_VOXELS = 1, /* `path` is for vxl_octree_load(), whose result knows its place */
    VXL_TILE_MESH = 2,   /* `path` is a .glb */
    VXL_TILE_LINK = 3    /* `path` is for vxl_tileset_load(), whose tile 0 takes this one's place */
} vxl_tile_content;

/* A tile. Its children together show the same part of the model in more detail. */
typedef struct vxl_tile_info {
    uint32_t struct_size;
    uint32_t content;                    /* a vxl_tile_content */
    const char *path;                    /* lasts as long as the tileset; NULL if it is empty */
    double bounds_min[3], bounds_max[3]; /* around it and all below it, in the voxels' space, with y up */
    double geometric_error;              /* a length: the error of showing it in place of its children */
    uint64_t voxels, node_count;
    /* With content: 0 has the job's voxel size, and each next one twice that. An octree's levels, as in
     * vxl_level_options, count the other way. */
    uint32_t level;
    uint32_t first_child, child_count;
    uint32_t reserved;
} vxl_tile_info;

/* Where the origin of a tileset's space stands on the globe. The boxes and the grid that these calls give
 * stay in that space. */
typedef struct vxl_geolocation {
    uint32_t is_given; /* 0 or 1 */
    uint32_t reserved;
    double longitude, latitude; /* in degrees east and north */
    double height;              /* in metres above the WGS84 ellipsoid */
    double heading;             /* of the voxels' -z, in degrees clockwise from north */
} vxl_geolocation;

typedef struct vxl_tileset_info {
    uint32_t struct_size;
    uint32_t tile_size; /* in cells. From here to `first_level`, and in `channels`, all is zero in a subtree
                           file, and in a master over unlike grids. */
    uint64_t size[3];   /* the finest level's grid */
    double origin[3];
    double voxel_size;
    double anchor[3];     /* a corner of a cell on every level; for several solids, only on the finest */
    uint32_t content;     /* VXL_TILE_VOXELS or VXL_TILE_MESH */
    uint32_t first_level; /* the finest; above 0 if the job left some out */
    uint32_t levels;      /* how many have content */
    uint32_t
        channels;    /* bit c for each channel c, besides the colour and the id, that any of its tiles has */
    uint64_t tiles;  /* how many have voxels or a mesh */
    uint64_t voxels; /* on the finest level that has content */
    uint64_t all_voxels;      /* on all levels */
    double metres_per_unit;   /* 1 if all its lengths are known to be metres, else 0; 0 without a grid */
    vxl_geolocation location; /* from the job's "location"; not given without a grid */
} vxl_tileset_info;

/* Whether the name ends in .json. */
VXL_API bool vxl_is_tileset_file(const char *path);

/* Reads one file of a tileset, and none that it links to. Tile 0 is its root. */
VXL_API vxl_status vxl_tileset_load(vxl_context *context, const char *path, vxl_tileset **tileset);
VXL_API vxl_status vxl_tileset_get_info(vxl_context *context, const vxl_tileset *tileset,
                                        vxl_tileset_info *info);
VXL_API vxl_status vxl_tileset_get_tile(vxl_context *context, const vxl_tileset *tileset, uint32_t tile,
                                        vxl_tile_info *info);
VXL_API void vxl_tileset_destroy(vxl_tileset *tileset);

/* Works like loading and then vxl_tileset_get_info(), but counts all the files that it links to. Checks that
 * each tile's file is there and not cut short, but decodes no voxel. */
VXL_API vxl_status vxl_describe_tileset(vxl_context *context, const char *path, vxl_tileset_info *info);

#ifdef __cplusplus
}
#endif
#endif
