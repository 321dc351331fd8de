/* A short list of colours to choose from. */
#pragma once

#include "volume/store.h"

enum { VXL_VOX_COLOURS = 255, VXL_MOST_BLOCKS = 4096 };

typedef struct vxl_swatch {
    uint32_t colour; /* as in a leaf; 0 only keeps its place */
    char *name;      /* of a block; else NULL */
} vxl_swatch;

/* Zeroed, it is empty. */
typedef VXL_LIST(vxl_swatch) vxl_palette;

/* It copies the name, which may be NULL. */
vxl_status vxl_palette_add(vxl_context *context, vxl_palette *palette, uint32_t colour, const char *name);
void vxl_palette_free(vxl_palette *palette);

/* At most VXL_VOX_COLOURS, all opaque. */
vxl_status vxl_palette_of_image(vxl_context *context, const char *path, vxl_palette *palette);
/* The store's own colours if there are at most VXL_VOX_COLOURS; else that many to stand for them, with a
 * note. Free the palette whatever it returns. */
vxl_status vxl_choose_palette(vxl_store *store, vxl_pass pass, const char *path, vxl_palette *palette);
/* From the user's list, or the default blocks if `path` is NULL. Names have their namespace. */
vxl_status vxl_palette_of_blocks(vxl_context *context, const char *path, vxl_palette *palette);

typedef struct vxl_known_block {
    const char *name; /* in the minecraft namespace. NULL ends a table. */
    uint8_t rgb[3];
} vxl_known_block;

/* The first neither fall nor decay, and have a plain face. A list may name the others without a colour. */
extern const vxl_known_block vxl_default_blocks[], vxl_other_blocks[];
