/* STL, in binary and in text. Text is cut into parts between facets, which are parsed in parallel. Statements
 * whose order matters are recorded as events, which one thread applies. */
#pragma once

#include "import/polygons/text_parts.h"

/* stl_text.c */
vxl_status vxl_read_text_stl(vxl_import *import);
/* Adds a mesh whose triangles share no corners to `node`, or to a new node if that is VXL_ABSENT. Each array
 * has a value for each corner, and the last two may be NULL. */
vxl_status vxl_stl_add_mesh(vxl_import *import, vxl_file_mesh desc, uint32_t node, const float *positions,
                            const float *normals, const float *colours);

typedef struct vxl_stl_event {
    enum { VXL_STL_SOLID, VXL_STL_END_OF_SOLID, VXL_STL_COLOUR } kind;
    size_t triangles_before;  /* in its part */
    size_t name, name_length; /* of a solid, in its part's `names` */
    float colour[3];          /* sRGB, from 0 to 1 */
} vxl_stl_event;

typedef struct vxl_stl_part {
    size_t offset, bytes; /* in the text */
    bool is_last, keeps_normals;

    vxl_status status;
    vxl_text_problem fault;
    VXL_LIST(double) points; /* nine numbers for each triangle */
    VXL_LIST(float) normals; /* three for each, which are zeros if the file gives none */
    VXL_LIST(vxl_stl_event) events;
    VXL_LIST(char) names;
    size_t corners;        /* as the file lists them */
    size_t first_triangle; /* in the whole file */
} vxl_stl_part;

/* stl_parse.c. Parses one part. A fault in the text is VXL_ERROR_DATA, and is recorded in the part. */
vxl_status vxl_stl_parse(vxl_stl_part *part, const char *text);
bool vxl_stl_starts_facet(const char *at);
