/* Stanford PLY: its header, and the values that follow. */
#pragma once

#include "import/points/records.h"
#include "import/polygons/soup.h"

/* What a property means. The single values come first. */
enum {
    VXL_PLY_X,
    VXL_PLY_NORMAL_X = VXL_PLY_X + 3,
    VXL_PLY_U = VXL_PLY_NORMAL_X + 3,
    VXL_PLY_RED = VXL_PLY_U + 2,
    VXL_PLY_AMBIENT_RED = VXL_PLY_RED + 3,
    VXL_PLY_OPACITY = VXL_PLY_AMBIENT_RED + 3,
    VXL_PLY_MATERIAL,
    VXL_PLY_TEXTURE,
    VXL_PLY_UNUSED,
    VXL_PLY_CORNERS,
    VXL_PLY_CORNER_UVS,
    VXL_PLY_MEANINGS
};

typedef struct vxl_ply_property {
    vxl_number_type type, length_type; /* the second only for a list */
    int meaning;
} vxl_ply_property;

typedef struct vxl_ply_element {
    vxl_word name;
    uint64_t rows;
    size_t first_property, property_count;
    size_t row_bytes; /* in binary, if it has no list */
    bool has_list;
    vxl_number_type types[VXL_PLY_MEANINGS]; /* by meaning; VXL_NO_NUMBER for what it lacks */
} vxl_ply_element;

typedef struct vxl_ply {
    vxl_import *import;
    vxl_mapping *file;
    enum { VXL_PLY_TEXT, VXL_PLY_LITTLE_ENDIAN, VXL_PLY_BIG_ENDIAN } format;
    VXL_LIST(vxl_ply_element) elements;
    VXL_LIST(vxl_ply_property) properties;
    const char *at; /* the next value */
    bool has_packed_colours;
    bool is_head; /* `file` is only the start of the import's file, and reading it leaves the import alone */
} vxl_ply;

static inline size_t vxl_ply_bytes_left(const vxl_ply *ply) {
    return ply->file->bytes - (size_t)(ply->at - ply->file->data);
}

/* ply_syntax.c. Reads the header, and adds a material for each texture that a comment names. No element has
 * more rows than the file has bytes. */
vxl_status vxl_ply_read_header(vxl_ply *ply);
/* The first element of that name that has rows, or NULL. */
const vxl_ply_element *vxl_ply_element_named(const vxl_ply *ply, const char *name);
vxl_status vxl_ply_read_value(vxl_ply *ply, vxl_number_type type, double *value);
/* Reads a fixed-size row into `row`, by its properties' meanings. The file must hold the whole row. */
void vxl_ply_read_fixed_row(vxl_ply *ply, const vxl_ply_element *element, double *row);
vxl_status vxl_ply_truncated(const vxl_ply *ply);
/* Fails with a message that names the line, or in a binary file the byte. */
vxl_status vxl_ply_fail(const vxl_ply *ply, const char *cause);

#define VXL_PLY_HAS_MORE "there is more than its header announces, so one of the two is wrong"

/* ply_points.c */
bool vxl_ply_has_faces(const vxl_ply *ply);
/* Reads a file without faces as a point cloud, if its rows can be read in parts. */
vxl_status vxl_ply_stream_points(vxl_import *import, bool *is_read);
/* Makes a point cloud of the vertices of any other such file, which has been read whole. */
vxl_status vxl_ply_hold_points(const vxl_ply *ply, const vxl_soup *soup);

/* The rows of a `material` element, and which of them each face uses. */
typedef struct vxl_ply_materials {
    const vxl_ply_element *element; /* NULL if there is none with colours or opacities */
    const vxl_ply_element *user;    /* the faces or the vertices, if either has indices for them */
    uint32_t first;                 /* the number of the first among the import's materials */
    VXL_LIST(uint32_t) indices;     /* of each triangle or vertex; VXL_ABSENT for none */
    bool has_stray_index;
} vxl_ply_materials;

/* ply_materials.c. `faces` may be NULL. */
vxl_status vxl_ply_find_materials(const vxl_ply *ply, const vxl_ply_element *vertices,
                                  const vxl_ply_element *faces, vxl_ply_materials *materials);
vxl_status vxl_ply_keep_material(const vxl_ply *ply, const vxl_ply_materials *materials, const double *row);
/* Gives the index in this row of the `user` to the triangles or vertices that lack one, up to `count`. */
vxl_status vxl_ply_keep_material_index(const vxl_ply *ply, vxl_ply_materials *materials, const double *row,
                                       size_t count);
/* Once all rows are read, gives each face that has no texture its material. */
vxl_status vxl_ply_apply_materials(const vxl_ply *ply, const vxl_ply_materials *materials, vxl_soup *soup);
