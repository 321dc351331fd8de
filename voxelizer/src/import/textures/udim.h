/* UDIM tiles: one name for many images, of which the UVs choose. See docs/textures.md. */
#pragma once

#include "import/textures/textures.h"
#include "import/textures/udim_names.h"

/* The first and last column and row of the UDIM tiles that something lies in. All that lies before or past
 * them counts as one more column or row. */
typedef struct vxl_udim_range {
    int first[2], last[2];
} vxl_udim_range;

/* A face that only touches a border, or passes it by a hair, does not lie in the UDIM tile beyond. */
vxl_udim_range vxl_udims_of_face(const vxl_scene *scene, const vxl_mesh *mesh, vxl_slot slot, uint32_t face);

static inline uint32_t vxl_udim_at(int column, int row) {
    const bool exists = column >= 0 && column < VXL_UDIM_COLUMNS && row >= 0 && row < VXL_UDIM_ROWS;
    return exists ? (uint32_t)(row * VXL_UDIM_COLUMNS + column) : VXL_NO_UDIM;
}

typedef struct vxl_udim_face {
    vxl_face face;
    uint32_t udim, order;
} vxl_udim_face;

/* A mesh's faces, cut along the borders of UDIM tiles. It starts zeroed, and is reused for each mesh. */
typedef struct vxl_udim_faces {
    vxl_context *context;
    const vxl_mesh *mesh;
    uint32_t uv_offset;
    VXL_LIST(vxl_udim_face) faces; /* by UDIM tile, and within a tile in the mesh's order */
    VXL_LIST(float) vertices; /* the mesh's, and then those on the cuts; each ends with its morph deltas */
    size_t vertex_floats;
    uint64_t added_faces; /* by cutting, in all meshes so far */
} vxl_udim_faces;

vxl_status vxl_sort_faces_by_udim(vxl_context *context, const vxl_scene *scene, const vxl_mesh *mesh,
                                  vxl_slot slot, vxl_udim_faces *cut);

typedef struct vxl_udim_division {
    vxl_slot slot; /* of the UVs that decide */
    bool (*has_udims)(void *user, const vxl_mesh *mesh);
    /* Gives a part the texture of its UDIM tile, which may be VXL_NO_UDIM. */
    vxl_status (*set_udim_texture)(void *user, uint32_t udim, vxl_mesh *part);
    void *user;
} vxl_udim_division;

/* Divides meshes so that each part has one ordinary texture, with its UVs moved to UDIM tile 1001. Every
 * instance of a mesh becomes one for each part, and the scene must then be posed again. */
vxl_status vxl_divide_meshes_by_udim(vxl_import *import, const vxl_udim_division *division);

/* Replaces each UDIM texture with one texture for each UDIM tile that a face lies in, divides the meshes to
 * match, and poses the scene again as it was saved. */
vxl_status vxl_resolve_udims(vxl_texture_plan *plan);
