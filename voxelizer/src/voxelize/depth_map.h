/* Draws faces into one of a visibility's depth maps. */
#pragma once

#include "voxelize/visibility.h"

typedef struct vxl_drawn_face {
    float corners[3][4]; /* by axis; the fourth repeats the first */
    uint32_t instance, face;
    bool has_alpha; /* it may not hide everything behind it */
    bool is_mirrored;
} vxl_drawn_face;

/* Finds the views in which a face may cover a pixel, and returns a bit for each. */
uint16_t vxl_views_of_face(const vxl_views *views, const vxl_drawn_face *face);
/* Threads may draw into different views at once. The order of the faces does not matter. */
void vxl_draw_face(vxl_visibility *visibility, uint32_t view, const vxl_drawn_face *face);
