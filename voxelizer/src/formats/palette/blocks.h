/* Minecraft's blocks as a palette. */
#pragma once

#include "formats/palette/palette.h"

enum { VXL_MOST_BLOCKS = 4096 };

/* From the user's list, or the default blocks if `path` is NULL. Names have their namespace. */
vxl_status vxl_palette_of_blocks(vxl_context *context, const char *path, vxl_palette *palette);

typedef struct vxl_known_block {
    const char *name; /* in the minecraft namespace. NULL ends a table. */
    uint8_t rgb[3];
} vxl_known_block;

/* The first neither fall nor decay, and have a plain face. A list may name the others without a colour. */
extern const vxl_known_block vxl_default_blocks[], vxl_other_blocks[];
