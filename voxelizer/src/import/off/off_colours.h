/* What the numbers after an OFF's vertices and faces mean. The soup's pool of colours has one for each
 * vertex, and then one for each face. */
#pragma once

#include "import/polygons/soup.h"

typedef struct vxl_off_colours {
    vxl_import *import;
    vxl_soup *soup;
    bool are_announced; /* for the vertices, by a C in the header */

    bool on_vertices;
    bool has_negative;       /* after some vertex */
    bool has_unknown_values; /* more after some vertex than a colour takes */
    bool has_map_index;
    size_t in_bytes, in_shares;  /* the faces whose colours are plainly on a scale to 255, or to 1 */
    VXL_LIST(uint32_t) in_doubt; /* the others, whose integers are all 0 or 1 */
} vxl_off_colours;

/* These take the numbers that may be a colour, of which there is at least one. */
void vxl_off_keep_vertex_colour(vxl_off_colours *colours, size_t vertex, const double *numbers, int count);
vxl_status vxl_off_keep_face_colour(vxl_off_colours *colours, uint32_t face, const double *numbers, int count,
                                    bool are_integers);
/* Chooses the vertices' colours or the faces', and brings them to a scale to 1. False if there are none. */
bool vxl_off_settle_colours(vxl_off_colours *colours);
