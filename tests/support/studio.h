/* The viewer's renderer, without a window. */
#pragma once

#include "trees.h"

#include <draw/renderer.h>

#define RUN_IN_STUDIO(tests) cmocka_run_group_tests(tests, open_studio, close_studio)
int open_studio(void **state);
int close_studio(void **state);

extern renderer drawer;
extern document shown;

/* Shows the octree, and the scene if there is one, with cells of one unit. Takes ownership of both. */
void put_on_show(vxl_octree *octree, vxl_scene *scene);
/* Shows the volume with all its channels, and takes ownership of it. */
void put_volume_on_show(vxl_voxels *volume);

enum { WIDTH = 150, HEIGHT = 110 };

/* A rendered picture, whose pixels are packed like a leaf's colour but have no alpha. */
typedef struct photo {
    uint32_t at[HEIGHT][WIDTH]; /* top row first */
} photo;

/* Renders a picture, with the whole document in view unless the camera was moved. The result stays valid
 * during the next call, but no longer. */
const photo *photograph(view *how);
/* The colour where a point in cells shows, in the first or the second pane. */
uint32_t colour_at(const photo *taken, const view *how, int pane_number, vec3s point);
