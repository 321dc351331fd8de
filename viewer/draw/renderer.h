/* Draws a subject into an image, in the current GL context. Whatever fails says why. */
#pragma once

#include "draw/model.h"
#include "draw/nodes.h"
#include "draw/targets.h"
#include "view.h"

enum { LIT_SAMPLES = 4 };

typedef struct renderer {
    GLuint trace, light, compose, model_surface, model_depth; /* programs */
    GLuint pass_buffer;
    node_windows nodes;
    uint32_t compiled_windows, compiled_levels; /* what `trace` and `light` are for */
    bool warned_of_rays;
    gpu_model model;
    targets targets;
    shadow_map shadows;
    bool shadows_drawn;
    box shadowed; /* the part of the model that they were drawn for */
} renderer;

/* Close it whatever this returns. */
bool renderer_open(renderer *drawer);
void renderer_close(renderer *drawer);

/* Uploads what has changed. Of an octree that the device cannot hold it shows a coarser level, and says so.
 */
bool renderer_load(renderer *drawer, subject *shown);

/* For a tileset: one step of streaming, with the upload. `changed` is set if the picture has. */
bool renderer_stream(renderer *drawer, subject *shown, const view *how, int width, int height, bool *changed);
/* The same, until all that the view needs is there. */
bool renderer_settle(renderer *drawer, subject *shown, const view *how, int width, int height);

/* A flat picture has one, through the pixels' centres. */
static inline int samples_for(const view *how) {
    return how->flat ? 1 : LIT_SAMPLES;
}

/* Sample 0 starts a picture, and each further one smooths its edges. */
bool renderer_draw(renderer *drawer, const subject *shown, const view *how, int width, int height,
                   int sample);
/* All samples of a picture, as RGB with the bottom row first, to be freed; or NULL. */
uint8_t *renderer_photograph(renderer *drawer, const subject *shown, const view *how, int width, int height);
