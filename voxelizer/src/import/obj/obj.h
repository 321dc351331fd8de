/* Wavefront OBJ. The file is cut into parts at line starts. All parts are first counted, which tells each
 * where its vertices go, and then parsed, both in parallel. Statements whose order matters are recorded as
 * events, which one thread applies. */
#pragma once

#include "import/polygons/soup.h"
#include "import/polygons/text_parts.h"

typedef struct vxl_obj_name {
    vxl_word word; /* once its part is parsed, a copy that a zero follows */
    size_t offset; /* in the text */
} vxl_obj_name;

typedef struct vxl_obj_event {
    enum {
        VXL_OBJ_OBJECT,
        VXL_OBJ_GROUP,
        VXL_OBJ_MATERIAL,
        VXL_OBJ_LIBRARY,
        VXL_OBJ_POLYPAINT,
        VXL_OBJ_ARRAYS
    } kind;
    uint32_t faces_before; /* in its part */
    uint32_t arrays;       /* the arrays that the faces from here on index */
    vxl_obj_name name;
} vxl_obj_event;

/* A part records its first fault, its first unknown statement, and its first bad index for a normal. */
enum { VXL_OBJ_FAULT, VXL_OBJ_UNKNOWN, VXL_OBJ_BAD_NORMAL, VXL_OBJ_PROBLEMS };

typedef struct vxl_obj_part {
    size_t offset, bytes;                              /* in the text */
    uint64_t counts[VXL_COLOURS], firsts[VXL_COLOURS]; /* of its v, vn and vt lines */
    size_t likely_faces;
    VXL_LIST(vxl_obj_event) events;
    char *names; /* holds the names that the events point to */
    bool has_colours;
    vxl_text_problem problems[VXL_OBJ_PROBLEMS];
} vxl_obj_part;

/* The soup's first normal is zeros, for corners that have none. The file's follow. */
enum { VXL_OBJ_FIRST_NORMAL = 1 };

enum { VXL_OBJ_FACE = VXL_SOUP_ARRAYS, VXL_OBJ_OTHER };

/* Classifies a statement: a soup's array for v, vn and vt, else VXL_OBJ_FACE or VXL_OBJ_OTHER. */
static inline int vxl_obj_statement_at(const char *at) {
    const int first = at[0] | 0x20;
    if (first == 'f' || first == 'v') {
        if (vxl_ends_word(at[1]))
            return first == 'f' ? VXL_OBJ_FACE : VXL_POSITIONS;
        const int second = at[1] | 0x20;
        if (first == 'v' && vxl_ends_word(at[2]) && (second == 'n' || second == 't'))
            return second == 'n' ? VXL_NORMALS : VXL_UVS;
    }
    return VXL_OBJ_OTHER;
}

/* obj_count.c. Counts the values and estimates the faces of a part whose text starts at `begin`. */
void vxl_obj_count(vxl_obj_part *part, const char *begin);
/* obj_parse.c. Parses a counted part. A fault in the text is VXL_ERROR_DATA, and is recorded in the part. */
vxl_status vxl_obj_parse(vxl_obj_part *part, const char *text, const vxl_soup *soup, vxl_face_list *list);

typedef struct vxl_obj_materials {
    vxl_import *import;
    vxl_table libraries; /* the lines and the paths that were seen; a path's key has its NUL */
    vxl_table numbers;   /* of the materials, by name */
    bool uses_materials, has_library, lacks_library;
    vxl_obj_name first_undefined;
    size_t undefined_count;
} vxl_obj_materials;

/* obj_materials.c. A name that no library defines gets a material without colour. */
vxl_status vxl_obj_load_libraries(vxl_obj_materials *known, const vxl_obj_part *parts, size_t count);
vxl_status vxl_obj_material_named(vxl_obj_materials *known, vxl_obj_name named, uint32_t *material);

/* mtl.c. Adds a library's materials to the import, and their names to the table. */
vxl_status vxl_read_mtl(vxl_import *import, const char *path, vxl_table *materials);
