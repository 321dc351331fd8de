/* Sorting a mesh's faces by UDIM tile, and cutting those that cross from one tile into another. */
#pragma once

#include "import/textures/tile_names.h"

/* The first and last column and row of tiles that something lies in. All that lies before or past the tiles
 * counts as one more column or row. */
typedef struct vxl_tile_range {
    int first[2], last[2];
} vxl_tile_range;

/* A face that only touches a border, or passes it by a hair, does not lie in the tile beyond. */
vxl_tile_range vxl_tiles_of_face(const vxl_scene *scene, const vxl_mesh *mesh, vxl_slot slot, uint32_t face);

static inline uint32_t vxl_tile_at(int column, int row) {
    const bool exists = column >= 0 && column < VXL_TILE_COLUMNS && row >= 0 && row < VXL_TILE_ROWS;
    return exists ? (uint32_t)(row * VXL_TILE_COLUMNS + column) : VXL_NO_TILE;
}

typedef struct vxl_tiled_face {
    vxl_face face;
    uint32_t tile, order;
} vxl_tiled_face;

/* Zeroed, it is empty. It may be used for one mesh after another. */
typedef struct vxl_tiled_faces {
    VXL_LIST(vxl_tiled_face) faces; /* by tile, and within a tile in the mesh's order */
    VXL_LIST(float) vertices;       /* the mesh's, and then those on the cuts; each ends with its moves */
    size_t vertex_floats;
    uint64_t added_faces; /* by cutting, in all meshes so far */
} vxl_tiled_faces;

vxl_status vxl_sort_faces_by_tile(vxl_context *context, const vxl_scene *scene, const vxl_mesh *mesh,
                                  vxl_slot slot, vxl_tiled_faces *sorted);
