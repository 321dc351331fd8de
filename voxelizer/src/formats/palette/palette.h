/* A short list of colours to choose from. */
#pragma once

#include "base/list.h"

enum { VXL_VOX_COLOURS = 255 };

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
