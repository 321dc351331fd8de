/* Times a resident scene's frames, whole and pass by pass, with the result left on the GPU. */
#pragma once

#include "devices.h"

enum { MAX_FRAMES = 51 };

typedef struct frame_plan {
    uint32_t side;          /* of the grid, in cells */
    int frames;             /* that each median is taken over, at most MAX_FRAMES */
    double warm_up_seconds; /* a GPU raises its clock only under load */
} frame_plan;

/* Prints the rows of frames with a list and an octree, of their passes, and of frames with only an octree. */
void time_frames(const devices *both, const frame_plan *plan, const char *name, const vxl_scene *scene);
