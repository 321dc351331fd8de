/* Choosing a palette for a store's colours. */
#pragma once

#include "volume/store.h"
#include "formats/palette/palette.h"

/* The store's own colours if there are at most VXL_VOX_COLOURS; else that many to stand for them, with a
 * note. Free the palette whatever it returns. */
vxl_status vxl_choose_palette(vxl_store *store, vxl_pass pass, const char *path, vxl_palette *palette);
