/* Mipmaps, averaged in linear light and weighted by alpha, so that what is cut away leaves no fringe. */
#pragma once

#include "scene/records.h"

/* Makes every level from the first. */
void vxl_make_mipmaps(const vxl_texture *texture, uint32_t *texels);
