/* What lies under a point of the picture, by the library's ray cast. */
#pragma once

#include "view.h"

typedef struct picked {
    bool found;
    uint32_t cell[3];    /* of the level on show, or on a slice of the finest */
    voxel_values values; /* the name in them lasts until the next pick */
    vec3s point;         /* on the voxel; without one, as far away as the camera's target */
    uint32_t colour;     /* that it has on show, without light */
} picked;

/* `x` and `y` are in pixels from the top left. A pane with only the model gives the voxel at that place too.
 */
picked pick(const view *how, const document *shown, int width, int height, double x, double y);
