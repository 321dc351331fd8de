#include "tiles/unit.h"

#include <stddef.h>
#include <voxelizer/octree.h>
#include <voxelizer/tileset.h>

enum { MOST_LINKS = 64 }; /* ends a circle of them */

/* VXL_TILE_EMPTY if there is none. */
static vxl_tile_info first_with_content(vxl_context *context, const vxl_tileset *tileset) {
    vxl_tile_info tile = {.struct_size = sizeof tile};
    for (uint32_t number = 0; tile.content == VXL_TILE_EMPTY; number++) {
        if (vxl_tileset_get_tile(context, tileset, number, &tile) != VXL_OK)
            break;
    }
    return tile;
}

double tileset_unit(vxl_context *context, const char *path) {
    vxl_tileset *tileset = NULL; /* which holds the tile's path */
    vxl_tile_info tile = {.content = VXL_TILE_LINK, .path = path};
    for (int links = 0; links < MOST_LINKS && tile.content == VXL_TILE_LINK; links++) {
        vxl_tileset *linked = NULL;
        const bool is_read = vxl_tileset_load(context, tile.path, &linked) == VXL_OK;
        vxl_tileset_destroy(tileset);
        tileset = linked;
        tile = is_read ? first_with_content(context, tileset) : (vxl_tile_info){0};
    }
    vxl_octree_info voxels = {.struct_size = sizeof voxels};
    const bool is_known =
        tile.content == VXL_TILE_VOXELS && vxl_describe_file(context, tile.path, &voxels) == VXL_OK;
    vxl_tileset_destroy(tileset);
    return is_known ? voxels.metres_per_unit : 0;
}
