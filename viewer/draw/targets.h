/* The images that the passes share. A smaller picture uses their lower left corner. */
#pragma once

#include "draw/program.h"

/* The first five are also the image units of shaders/. */
enum { DEPTHS, SURFACES, LIGHTS, PICTURE, GAVE_UP, DEPTH_TEST, IMAGE_COUNT };
enum { SHADOW_MAP_SIDE = 4096, SHADOW_MAP_UNIT = 1, SLICE_UNIT = 4 };

typedef struct targets {
    int width, height;
    GLuint images[IMAGE_COUNT];
    GLuint model_framebuffer, picture_framebuffer;
} targets;

typedef struct shadow_map {
    GLuint texture, framebuffer;
} shadow_map;

/* Creates a texture of one level, without filtering. */
GLuint new_image(GLenum format, int width, int height);

/* Makes the images at least this large, and binds them. */
bool reserve_targets(targets *images, int width, int height);
void release_targets(targets *images);

/* Creates a shadow map and binds it to SHADOW_MAP_UNIT. */
shadow_map new_shadow_map(int side);
void release_shadow_map(shadow_map *map);
