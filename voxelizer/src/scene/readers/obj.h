/* Wavefront OBJ. The file is cut into chunks at line starts. All are first counted, which tells each where
 * its vertices go, and then parsed, both side by side. What depends on order is left as events, for one
 * thread. */
#pragma once

#include "scene/readers/soup.h"
#include "scene/readers/text.h"

typedef struct vxl_obj_event {
    enum {
        VXL_OBJ_OBJECT,
        VXL_OBJ_GROUP,
        VXL_OBJ_MATERIAL,
        VXL_OBJ_LIBRARY,
        VXL_OBJ_POLYPAINT,
        VXL_OBJ_POOLS
    } kind;
    uint32_t faces_before; /* on its page */
    uint32_t pools;        /* that the faces from here on use */
    vxl_word name;
} vxl_obj_event;

typedef struct vxl_obj_chunk {
    const char *begin, *end;
    uint64_t counts[VXL_COLOURS], firsts[VXL_COLOURS]; /* of its v, vn and vt lines */
    size_t likely_faces;
    VXL_LIST(vxl_obj_event) events;
    bool has_colours;
    const char *first_unknown; /* statement, or NULL */
    const char *fault, *fault_at;
} vxl_obj_chunk;

/* obj_chunk.c */
void vxl_obj_count(vxl_obj_chunk *chunk);
/* A fault in the text is VXL_ERROR_DATA, and is left in the chunk. */
vxl_status vxl_obj_parse(vxl_obj_chunk *chunk, const vxl_soup *soup, vxl_page *page);

/* mtl.c. Adds its materials to the import, and their names to the table. */
vxl_status vxl_read_mtl(vxl_import *import, const char *path, vxl_table *materials);
