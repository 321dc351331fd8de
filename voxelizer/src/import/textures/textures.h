/* From the images that materials name to the scene's textures. They are planned first, and then either
 * decoded at once or left pending until the reader has finished. */
#pragma once

#include "import/import.h"
#include "scene/texel_needs.h"

/* The images and settings that a texture is made of. It is a table's key, so it has no padding. */
typedef struct vxl_recipe {
    uint32_t images[2]; /* for the colour and the mask; either may be VXL_ABSENT */
    float base[2], gain[2];
    uint32_t mask_channel;
    uint32_t alpha, alpha_is_a_guess;
    uint32_t least_alpha; /* below it a cut-out is cut away, and a blended mask never falls */
    /* For a texture of values: the first image's channels that give metallic and roughness, or 0 for one that
     * it lacks. The bases and gains are then theirs. */
    uint32_t value_channels[2];
} vxl_recipe;

static inline bool vxl_is_recipe_for_values(const vxl_recipe *recipe) {
    return recipe->value_channels[0] || recipe->value_channels[1];
}

typedef struct vxl_texture_plan {
    vxl_import *import;
    VXL_LIST(vxl_recipe) recipes; /* one for each of the scene's textures */
    vxl_table numbers;            /* from a recipe to its texture */
    vxl_table paths, lost_names;
    uint32_t *words; /* once pending textures are taken, the memory that embedded images point into */
} vxl_texture_plan;

void vxl_texture_plan_free(vxl_texture_plan *plan);

/* Whether any image's name suggests UDIM tiles. */
bool vxl_may_have_udims(const vxl_texture_plan *plan);

/* Finds and measures an image on first use. `*usable` is the image that stands for it, or VXL_ABSENT if there
 * is none to use, of which it warns. A name such as a.<UDIM>.png stands for itself, with a size of 1.
 * `may_be_missing` is for a UDIM tile's file, whose absence gets no warning here. */
vxl_status vxl_usable_image(vxl_texture_plan *plan, uint32_t image, bool may_be_missing, uint32_t *usable);
/* Handles a failure with an image, whose cause is in the context's message. An unusable image is warned of
 * and marked as lost. Any other failure is returned. */
vxl_status vxl_give_up_on_image(vxl_texture_plan *plan, uint32_t image, vxl_status status);
/* Adds the image to a table that a later reading takes as its `broken_images`. */
vxl_status vxl_remember_broken_image(const vxl_import *import, uint32_t image, vxl_table *broken);

/* Finds the texture for that recipe, added without levels if it is new. VXL_ABSENT for one without images. */
vxl_status vxl_request_texture(vxl_texture_plan *plan, const vxl_recipe *recipe, uint32_t *texture);

/* Opens an image's file, or its embedded bytes. Any thread may call it, with a context of its own. */
vxl_status vxl_image_open(const vxl_import *import, vxl_context *context, const vxl_image *image,
                          vxl_input *file);

/* Whether that many texels leave most of the memory to the job. */
bool vxl_texels_fit_easily(const vxl_context *context, uint64_t texels);

/* Decodes all of the plan's textures in parallel, within the context's memory. It keeps what the survey
 * finds, or all levels if there is none or it would cost more than it saves. Progress goes up to `progress`.
 * A broken image is warned of and marked as lost, and the textures are then of no use. */
vxl_status vxl_decode_textures(vxl_texture_plan *plan, vxl_texel_survey survey, double progress,
                               bool *has_broken_image);

/* Textures that wait until the reader has finished: large ones, since only a placed scene tells which of
 * their levels a job needs, and UDIM tiles, since only the UVs tell which there are.
 *
 * Meanwhile the scene's `texels` hold what they will be made of, with a copy of each embedded image. So all
 * of it outlives the reader's memory, and comes back with the scene from a child process. */
vxl_status vxl_leave_textures_pending(const vxl_texture_plan *plan);

/* Takes the pending textures out of the import's scene into an empty plan, and replaces the import's
 * materials and images with theirs. */
vxl_status vxl_take_pending_textures(vxl_texture_plan *plan);
