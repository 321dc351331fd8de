/* Runs each kind of job on both devices, and prints a row for it. */
#pragma once

#include "devices.h"

typedef struct job_sizes {
    uint32_t side;           /* of a usual job's grid, in cells */
    uint32_t segments;       /* of a usual job's torus, as in scene_recipe */
    uint32_t dense_segments; /* of the torus that has many triangles in each cell */
    int runs;                /* at least 2 */
} job_sizes;

void compare_generated_jobs(const devices *both, const job_sizes *sizes);
void compare_model(const devices *both, const job_sizes *sizes, const char *name, const vxl_scene *scene);
/* Moves the instances and the vertices of a resident scene, and compares each frame. */
void compare_moving_scene(const devices *both, const job_sizes *sizes);

/* Fits a grid of `side` cells along the longest side of the scene, or of `bounds` unless that is NULL. */
bool make_job(vxl_context *context, const vxl_scene *scene, uint32_t side, const double *bounds, job *work,
              verdict *found);
uint64_t count_triangles(vxl_context *context, const vxl_scene *scene);
