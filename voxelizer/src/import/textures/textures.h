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
    uint32_t alpha, least_alpha, alpha_is_a_guess;
} vxl_recipe;

typedef struct vxl_texture_plan {
    vxl_import *import;
    VXL_LIST(vxl_recipe) recipes; /* one for each of the scene's textures */
    vxl_table numbers;            /* from a recipe to its texture */
    vxl_table paths, lost_names;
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

/* Sets the image's size from its header. VXL_ERROR_FILE or VXL_ERROR_DATA means it is unusable. */
vxl_status vxl_image_measure(const vxl_import *import, vxl_image *image);

typedef struct vxl_texture_task {
    const vxl_import *import;
    vxl_context *context; /* the thread's own */
    const vxl_recipe *recipe;
    uint32_t texture; /* which has been laid out in the scene */
    /* Told the number of texels that have been read since the last call. Any failure ends the decoding. */
    vxl_status (*advance)(void *user, uint64_t texels);
    void *user;
    uint32_t image; /* the one being read, and so the one that failed */
} vxl_texture_task;

/* Fills the task's texture, on any thread. Each image is stretched over the texture, and the mask only lowers
 * the alpha. */
vxl_status vxl_decode_texture(vxl_texture_task *task);

/* The most memory that decoding a texture takes beside the texture itself. Some images cannot be read a few
 * rows at a time, so it counts each as whole. */
uint64_t vxl_bytes_to_decode(const vxl_import *import, const vxl_recipe *recipe);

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

typedef struct vxl_pending_textures {
    vxl_texture_plan plan;
    const float *plain_colours; /* red, green and blue of each material where it has no texture */
    uint32_t *words;            /* the memory that `plain_colours` and the embedded images point into */
} vxl_pending_textures;

vxl_status vxl_leave_textures_pending(const vxl_texture_plan *plan);

/* Takes the pending textures out of the import's scene, and replaces the import's images with theirs. Follow
 * it with vxl_pending_textures_free() whatever it returns. */
vxl_status vxl_take_pending_textures(vxl_import *import, vxl_pending_textures *pending);
void vxl_pending_textures_free(vxl_pending_textures *pending);
