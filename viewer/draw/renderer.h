/* Draws a document into an image, in the current GL context. Every function reports its own failure. */
#pragma once

#include "draw/model.h"
#include "draw/nodes.h"
#include "draw/slice_texture.h"
#include "draw/targets.h"
#include "view.h"

enum { LIT_SAMPLES = 4 };

typedef struct renderer {
    GLuint trace, light, compose, model_surface, model_depth; /* programs */
    GLuint pass_buffer;
    node_buffers nodes;
    uint32_t compiled_buffers, compiled_levels, compiled_record_words; /* what `trace` and `light` are for */
    bool warned_of_rays;
    gpu_model model;
    slice_texture slice;
    targets targets;
    shadow_map shadows;
    bool shadows_drawn;
    box shadowed; /* the part of the model that the shadows were drawn for */
} renderer;

/* Call renderer_close() whatever this returns. */
bool renderer_open(renderer *drawer);
void renderer_close(renderer *drawer);

/* Uploads what has changed. If the device cannot hold the octree, it shows a coarser level with a note.
 */
bool renderer_load(renderer *drawer, document *shown);

/* Updates a tileset's stream once and uploads the result. Sets `changed` if the picture has changed. */
bool renderer_stream(renderer *drawer, document *shown, const view *how, int width, int height,
                     bool *changed);
/* Streams until every tile that the view needs has loaded. */
bool renderer_stream_all(renderer *drawer, document *shown, const view *how, int width, int height);

/* How many samples a picture takes. A flat picture has one, through the pixels' centres. */
static inline int samples_for(const view *how) {
    return how->flat ? 1 : LIT_SAMPLES;
}

/* Sample 0 starts a picture, and each further one smooths its edges. */
bool renderer_draw(renderer *drawer, const document *shown, const view *how, int width, int height,
                   int sample);
/* Draws all samples and returns the picture as RGB, bottom row first, for the caller to free. NULL on
 * failure. */
uint8_t *renderer_capture(renderer *drawer, const document *shown, const view *how, int width, int height);
