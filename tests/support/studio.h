/* The viewer's renderer, without a window. */
#pragma once

#include "trees.h"

#include <draw/renderer.h>

#define RUN_IN_STUDIO(tests) cmocka_run_group_tests(tests, open_studio, close_studio)
int open_studio(void **state);
int close_studio(void **state);

extern renderer drawer;
extern document shown;

/* Puts the octree on show, with the scene if there is one, at one unit a cell. Takes both. */
void put_on_show(vxl_octree *octree, vxl_scene *scene);

enum { WIDTH = 150, HEIGHT = 110 };

/* Colours as in a leaf, without alpha. */
typedef struct photo {
    uint32_t at[HEIGHT][WIDTH]; /* top row first */
} photo;

/* Frames the document unless the camera was moved. Valid for one more call. */
const photo *photograph(view *how);
/* The colour where a point in cells shows, in the first or the second pane. */
uint32_t colour_at(const photo *taken, const view *how, int pane_number, vec3s point);
