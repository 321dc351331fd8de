/* The slice on the GPU, which shaders/slice.glsl reads. */
#pragma once

#include "draw/program.h"
#include "slice.h"

/* It starts zeroed. */
typedef struct slice_texture {
    GLuint name;
    slice_place place;
    uint32_t stride; /* as in slice_image */
} slice_texture;

/* Makes the texture hold that slice, unless it does already, and binds it. Without a slice it has one texel.
 */
bool update_slice_texture(slice_texture *texture, const document *shown, slice_place place);
/* Leaves it zeroed. Call it too when the document's voxels or channel have changed. */
void release_slice_texture(slice_texture *texture);
