/* The document that Assimp gets: the triangles in use, with every attribute as floats, and nothing else. */
#pragma once

#include "import/gltf/gltf.h"

/* A primitive that Assimp is asked for. */
typedef struct vxl_gltf_piece {
    uint32_t material; /* or VXL_ABSENT */
    bool colours_have_alpha;
    size_t triangles; /* that it must come back with */
    size_t joints;    /* that its vertices' numbers reach to */
    size_t mesh;      /* of the document */
    const json_t *primitive;
    bool is_plain; /* a list of triangles, with no skin, morph target or compression */
} vxl_gltf_piece;

/* A mesh under one skin or none. Each hangs from a root node of its own, and those are listed first. Then
 * node n of the document is a root called "n", for bones to name. */
typedef struct vxl_gltf_carrier {
    uint32_t first_piece, piece_count;
} vxl_gltf_carrier;

typedef struct vxl_gltf_extract {
    vxl_gltf *gltf;
    VXL_LIST(vxl_gltf_piece) pieces;
    VXL_LIST(vxl_gltf_carrier) carriers;
    VXL_LIST(uint32_t) carrier_of_node; /* or VXL_ABSENT */
    char *text; /* its buffers are "1", "2" and so on: the document's, then `floats` */
    vxl_float_list floats;

    json_t *meshes, *nodes, *skins;
    vxl_table carried, widened;
} vxl_gltf_extract;

/* Appends to the document's accessors and views. Free the extract whatever this returns. */
vxl_status vxl_gltf_make_extract(vxl_gltf_extract *extract);
/* Sets its text. */
vxl_status vxl_gltf_write_extract(vxl_gltf_extract *extract);
void vxl_gltf_free_extract(vxl_gltf_extract *extract);

/* primitives.c. Adds the primitive to `list` and its piece to the extract, if it has triangles. */
vxl_status vxl_gltf_extract_primitive(vxl_gltf_extract *extract, const json_t *primitive, size_t mesh,
                                      json_t *list);
/* An accessor for the floats from `first` on. Returns its number, or NULL if memory runs out. */
json_t *vxl_gltf_add_accessor(vxl_gltf_extract *extract, size_t first, size_t count, const char *shape,
                              int type);

/* plain.c. Makes the pieces' meshes without Assimp, several times faster, if all are plain and only voxels
 * are wanted. Each piece must have a material. */
bool vxl_gltf_is_plain(const vxl_gltf_extract *extract);
vxl_status vxl_gltf_plain_meshes(vxl_gltf_extract *extract);

/* For Jansson's calls that return 0 or -1. They fail too if a value that they were to take could not be made.
 */
#define VXL_JSON_TRY(extract, call)                                                                          \
    VXL_TRY((call) == 0 ? VXL_OK : VXL_OUT_OF_MEMORY((extract)->gltf->import->context))
