/* The textures that an import will have, and the images that each is made of. */
#pragma once

#include "import/import.h"

/* What a texture is made of. It is a table's key, so it has no padding. */
typedef struct vxl_recipe {
    uint32_t images[2]; /* for the colour and the mask; either may be VXL_ABSENT */
    float base[2], gain[2];
    uint32_t mask_channel;
    uint32_t alpha, least_alpha, alpha_is_a_guess;
} vxl_recipe;

typedef struct vxl_texture_plan {
    vxl_import *import;
    VXL_LIST(vxl_recipe) recipes; /* one for each of the scene's textures */
    vxl_table numbers;            /* from a recipe to its texture */
    vxl_table paths, lost_names;
} vxl_texture_plan;

void vxl_texture_plan_free(vxl_texture_plan *plan);

/* Finds and measures an image on first use. `*usable` is the image that stands for it, or VXL_ABSENT if there
 * is none to use, of which it warns. A name such as a.<UDIM>.png stands for itself, with a size of 1. */
vxl_status vxl_usable_image(vxl_texture_plan *plan, uint32_t image, uint32_t *usable);
/* The same for a tile, without a warning if there is no such file. */
vxl_status vxl_usable_tile(vxl_texture_plan *plan, uint32_t image, uint32_t *usable);
/* An image of no use is a warning; any other failure stands. The context's message has the cause. */
vxl_status vxl_give_up_on_image(vxl_texture_plan *plan, uint32_t image, vxl_status status);
/* Adds it to a table for the `broken_images` of a later reading. */
vxl_status vxl_remember_broken_image(const vxl_import *import, uint32_t image, vxl_table *broken);

/* The texture for that recipe, added without levels if it is new. VXL_ABSENT for one without images. */
vxl_status vxl_request_texture(vxl_texture_plan *plan, const vxl_recipe *recipe, uint32_t *texture);
