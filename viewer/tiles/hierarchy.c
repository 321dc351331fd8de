/* The tree of tiles, which grows by a file whenever a link is followed. */
#include "notice.h"
#include "tiles/parts.h"

#include <stdlib.h>
#include <string.h>

/* Regridding a tile multiplies its nodes by about this much. */
#define GROWTH 1.15

static void describe_tile(const stream *tiles, tile *own) {
    const vxl_octree_info *grid = &tiles->state.tree;
    const double far = 1e18;
    for (int axis = 0; axis < 3; axis++) {
        own->cells.low.raw[axis] = (float)fmin(
            fmax((own->info.bounds_min[axis] - grid->origin[axis]) / grid->voxel_size, -far), far);
        own->cells.high.raw[axis] = (float)fmin(
            fmax((own->info.bounds_max[axis] - grid->origin[axis]) / grid->voxel_size, -far), far);
    }
    own->error = (float)fmin(own->info.geometric_error / grid->voxel_size, far);
    const bool has_content = own->info.content == VXL_TILE_VOXELS || own->info.content == VXL_TILE_MESH;
    const uint32_t level = own->info.level;
    own->has_voxels =
        has_content && level >= tiles->finest_level && level < tiles->finest_level + grid->levels;
    own->child_count = has_content && level <= tiles->finest_level ? 0 : own->info.child_count;
    if (has_content && !own->has_voxels) /* one of its voxels is larger than the volume */
        own->error = (float)far;
    own->page_count =
        own->has_voxels ? (uint32_t)(GROWTH * (double)own->info.node_count / PAGE_NODES) + 1 : 0;
}

static bool is_new_file(stream *tiles, const char *path) {
    const vxl_file_id own = vxl_info_of_path(path).id;
    PUSH(tiles->identities, ((identity){own}));
    const size_t added = tiles->identities.count - 1;
    uint64_t way = own.number;
    for (size_t place = 0; place != added; way >>= 1) {
        identity *node = &tiles->identities.at[place];
        if (vxl_is_same_id(node->id, own))
            return false;
        if (node->children[way & 1] == 0)
            node->children[way & 1] = added;
        place = node->children[way & 1];
    }
    return true;
}

bool add_tile_file(stream *tiles, const char *path, vxl_tileset *tileset) {
    if (!is_new_file(tiles, path)) {
        vxl_tileset_destroy(tileset);
        return FAILED("%s is linked to twice", path);
    }
    size_t count = 1;
    for (vxl_tile_info own = {sizeof own};
         vxl_tileset_get_tile(tiles->context, tileset, (uint32_t)count, &own) == VXL_OK;)
        count++;
    tile *all = calloc(count, sizeof *all);
    if (!all)
        exit_out_of_memory();
    PUSH(tiles->files, ((tile_file){tileset, all}));
    for (uint32_t i = 0; i < count; i++) {
        all[i].info.struct_size = sizeof all[i].info;
        vxl_tileset_get_tile(tiles->context, tileset, i, &all[i].info);
        describe_tile(tiles, &all[i]);
        all[i].children = all + all[i].info.first_child;
    }
    return true;
}

void free_tile_files(stream *tiles) {
    for (size_t i = 0; i < tiles->resident.count; i++)
        free(tiles->resident.at[i].at->pages.at);
    for (size_t i = 0; i < tiles->files.count; i++) {
        vxl_tileset_destroy(tiles->files.at[i].tileset);
        free(tiles->files.at[i].tiles);
    }
    free(tiles->files.at);
    free(tiles->identities.at);
}
