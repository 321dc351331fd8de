/* A short list of colours to choose from. */
#pragma once

#include "volume/store.h"

enum { VXL_VOX_COLOURS = 255, VXL_MOST_BLOCKS = 4096 };

typedef struct vxl_swatch {
    uint32_t colour; /* as in a leaf; 0 for an unused entry */
    char *name;      /* of a block; else NULL */
} vxl_swatch;

typedef VXL_LIST(vxl_swatch) vxl_palette;

/* Appends a colour, with a copy of the name, which may be NULL. */
vxl_status vxl_palette_add(vxl_context *context, vxl_palette *palette, uint32_t colour, const char *name);
void vxl_palette_free(vxl_palette *palette);

/* Reads at most VXL_VOX_COLOURS colours from an image, and makes them opaque. */
vxl_status vxl_palette_of_image(vxl_context *context, const char *path, vxl_palette *palette);
/* Gives the store's own colours if there are at most VXL_VOX_COLOURS. Otherwise it chooses that many, and
 * logs a note. Free the palette whatever it returns. */
vxl_status vxl_choose_palette(vxl_store *store, vxl_pass pass, const char *path, vxl_palette *palette);
/* Reads a list of Minecraft blocks, or the default ones if `path` is NULL. Names get their namespace. */
vxl_status vxl_palette_of_blocks(vxl_context *context, const char *path, vxl_palette *palette);

typedef struct vxl_known_block {
    const char *name; /* in the minecraft namespace. NULL ends a table. */
    uint8_t rgb[3];
} vxl_known_block;

/* The default blocks are plain, and neither fall nor decay. A list may name the others without a colour. */
extern const vxl_known_block vxl_default_blocks[], vxl_other_blocks[];
