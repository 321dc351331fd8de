/* From image files to the first level of a texture. Any thread may call these, with a context of its own. */
#pragma once

#include "import/import.h"

/* What a texture is made of. It is a table's key, so it has no padding. */
typedef struct vxl_recipe {
    uint32_t images[2]; /* for the colour and the mask; either may be VXL_ABSENT */
    float base[2], gain[2];
    uint32_t mask_channel;
    uint32_t alpha, least_alpha, alpha_is_a_guess;
} vxl_recipe;

/* Reads only the header. VXL_ERROR_FILE and VXL_ERROR_DATA mean that the image is of no use. */
vxl_status vxl_image_measure(const vxl_import *import, vxl_image *image);

/* Image `which` of the recipe, stretched over the texture. The mask goes second, and only lowers the alpha.
 */
vxl_status vxl_image_paint(const vxl_import *import, vxl_context *context, const vxl_image *image,
                           const vxl_recipe *recipe, int which, const vxl_texture *texture, uint32_t *texels);
