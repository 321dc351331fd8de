/* Decoding a plan's textures, each on one thread and a few rows at a time. */
#include "import/textures/textures.h"

#include "base/task_queue.h"
#include "import/images/images.h"
#include "import/images/pixels.h"
#include "scene/mipmaps.h"

#include <inttypes.h>
#include <srgb.h>
#include <stdatomic.h>

/* Surveying a triangle takes about as long as keeping this many more texels. */
enum { TEXELS_PER_TRIANGLE = 128, TEXELS_BETWEEN_REPORTS = 1 << 20 };
/* Textures smaller than this get no warning, however low the cap. */
enum { BYTES_BEYOND_ANY_CAP = 10 << 20 };

bool vxl_texels_fit_easily(const vxl_context *context, uint64_t texels) {
    return texels * sizeof(uint32_t) <= (context->budget.cap ? context->budget.cap : VXL_DEFAULT_MEMORY) / 8;
}

static vxl_status lay_out(vxl_context *context, vxl_scene *scene, vxl_texel_survey survey, uint64_t *bytes) {
    const uint64_t all = vxl_count_all_texels(scene);
    const bool keeps_all = !survey.run || (all <= TEXELS_PER_TRIANGLE * scene->totals.usable_triangles &&
                                           vxl_texels_fit_easily(context, all));
    vxl_texel_needs needs;
    VXL_TRY(vxl_texel_needs_begin(context, scene, &needs));
    if (keeps_all)
        vxl_need_all_texels(&needs);
    vxl_status status = keeps_all ? VXL_OK : survey.run(context, survey.user, &needs);
    *bytes = vxl_needed_bytes(&needs);
    if (status == VXL_OK)
        status = vxl_lay_out_needs(context, &needs, scene);
    vxl_texel_needs_end(&needs);
    return status;
}

typedef struct outcome {
    vxl_status status;
    uint32_t image; /* the one that was read last, and so the one that failed */
    char message[256];
} outcome;

typedef struct decoders {
    const vxl_texture_plan *plan;
    outcome *outcomes; /* for each texture */
    uint64_t room;     /* for the bytes that decoding takes */
    uint64_t in_use;
    vxl_mutex lock;
    vxl_condition has_room;

    uintptr_t caller; /* only it may report progress */
    double from, to;
    uint64_t total, reported; /* texels */
    _Atomic uint64_t done;
    atomic_bool is_cancelled;
} decoders;

/* Counts texels that have been read, and fails once the load is cancelled. */
static vxl_status advance(void *user, uint64_t texels) {
    decoders *all = user;
    const uint64_t done = atomic_fetch_add(&all->done, texels) + texels;
    if (vxl_current_thread() == all->caller && !all->is_cancelled &&
        (texels == 0 || done - all->reported >= TEXELS_BETWEEN_REPORTS)) {
        all->reported = done;
        const double share = vxl_min((double)done / (double)all->total, 1);
        all->is_cancelled = vxl_progress(all->plan->import->context, VXL_STAGE_LOAD,
                                         all->from + share * (all->to - all->from)) != VXL_OK;
    }
    return all->is_cancelled ? VXL_CANCELLED : VXL_OK;
}

typedef struct texture_filler {
    decoders *all;
    vxl_context *context; /* the thread's own */
    const vxl_recipe *recipe;
    const vxl_texture *texture;
    vxl_mipmapper mipmapper;
    uint8_t adjusted[2][256]; /* by each of the recipe's bases and gains */

    const vxl_image *image; /* being read */
    uint32_t image_row;
    vxl_status (*take_row)(struct texture_filler *, const uint32_t *row);

    /* Two images cannot be read in step, so the mask is read first and kept, at its own size. A cut-out's
     * takes one bit a texel. */
    const vxl_image *mask_image;
    uint8_t *mask;
    size_t mask_row_bytes;
    char mask_channel;
    bool is_mask_in_colour; /* it is not kept, since the colour's own rows have it */
} texture_filler;

static vxl_status take_rows(void *user, uint32_t *rows, uint32_t count) {
    texture_filler *filler = user;
    for (size_t i = 0; i < count; i++, filler->image_row++) {
        VXL_TRY(filler->take_row(filler, rows + i * filler->image->width));
        VXL_TRY(advance(filler->all, filler->image->width));
    }
    return VXL_OK;
}

static vxl_status read_bgra(texture_filler *filler) {
    const vxl_image *image = filler->image;
    uint32_t *row = NULL;
    vxl_status status = VXL_ALLOCATE(filler->context, row, image->width);
    const uint8_t *bgra = image->data;
    for (uint32_t y = 0; y < image->height && status == VXL_OK; y++) {
        vxl_unpack_bit_fields(&(vxl_bit_fields){4, {0xFF0000, 0xFF00, 0xFF, VXL_TEXEL_ALPHA}},
                              bgra + (size_t)y * image->width * 4, image->width, row);
        status = take_rows(filler, row, 1);
    }
    free(row);
    return status;
}

static vxl_status read_image(texture_filler *filler, int which,
                             vxl_status (*take_row)(texture_filler *, const uint32_t *)) {
    const vxl_import *import = filler->all->plan->import;
    const vxl_image *image = filler->image = &import->images.at[filler->recipe->images[which]];
    filler->image_row = 0;
    filler->take_row = take_row;
    if (image->is_bgra)
        return read_bgra(filler);
    vxl_input file;
    VXL_TRY(vxl_image_open(import, filler->context, image, &file));
    const vxl_status status = vxl_decode_image(
        filler->context, &file, (uint32_t[]){image->width, image->height}, (vxl_row_sink){take_rows, filler});
    vxl_input_close(&file);
    return status;
}

static uint32_t channel_of(uint32_t pixel, uint32_t channel) {
    const uint32_t red = pixel & 0xFF;
    const uint32_t green = pixel >> 8 & 0xFF;
    const uint32_t blue = pixel >> 16 & 0xFF;
    return channel == 'm'   ? pixel >> 24
           : channel == 'r' ? red
           : channel == 'g' ? green
           : channel == 'b' ? blue
                            : (54 * red + 183 * green + 19 * blue) >> 8;
}

static uint32_t mask_value(const texture_filler *filler, uint32_t pixel) {
    return filler->adjusted[1][channel_of(pixel, (uint32_t)filler->mask_channel)];
}

static bool keeps_mask_in_bits(const texture_filler *filler) {
    return filler->texture->alpha != VXL_ALPHA_BLEND;
}

/* A mask without a stated channel is its luminance, until a row shows that its alpha cuts. */
static vxl_status take_mask_row(texture_filler *filler, const uint32_t *row) {
    const size_t width = filler->image->width;
    for (size_t x = 0; x < width && !filler->mask_channel; x++) {
        if (row[x] >> 24 < VXL_HALF_ALPHA) {
            filler->mask_channel = 'm';
            return VXL_CANCELLED;
        }
    }
    uint8_t *kept =
        memset(filler->mask + filler->image_row * filler->mask_row_bytes, 0, filler->mask_row_bytes);
    const uint32_t least = filler->recipe->least_alpha;
    for (size_t x = 0; x < width; x++) {
        if (keeps_mask_in_bits(filler))
            kept[x / 8] |= (uint8_t)((mask_value(filler, row[x]) >= least) << x % 8);
        else
            kept[x] = (uint8_t)mask_value(filler, row[x]);
    }
    return VXL_OK;
}

static vxl_status read_mask(texture_filler *filler) {
    const vxl_image *image = &filler->all->plan->import->images.at[filler->recipe->images[1]];
    filler->mask_image = image;
    filler->mask_row_bytes = keeps_mask_in_bits(filler) ? (image->width + 7) / 8 : image->width;
    VXL_TRY(VXL_ALLOCATE(filler->context, filler->mask, filler->mask_row_bytes * image->height));
    const char first_channel = filler->mask_channel;
    const vxl_status status = read_image(filler, 1, take_mask_row);
    return filler->mask_channel == first_channel ? status : read_image(filler, 1, take_mask_row);
}

static uint32_t with_alpha_at_most(uint32_t texel, uint32_t alpha) {
    return texel >> 24 > alpha ? alpha << 24 | (texel & ~VXL_TEXEL_ALPHA) : texel;
}

static void apply_mask(const texture_filler *filler, uint32_t *texels) {
    const vxl_texture *texture = filler->texture;
    const size_t y =
        vxl_nearest_texel(filler->mipmapper.levels[0].done, filler->mask_image->height, texture->height);
    const uint8_t *kept = filler->mask + y * filler->mask_row_bytes;
    for (size_t x = 0; x < texture->width; x++) {
        const size_t at = vxl_nearest_texel(x, filler->mask_image->width, texture->width);
        texels[x] = with_alpha_at_most(
            texels[x], keeps_mask_in_bits(filler) ? 255U * (kept[at / 8] >> at % 8 & 1U) : kept[at]);
    }
}

static void stretch_colours(const texture_filler *filler, const uint32_t *row, uint32_t *texels) {
    const vxl_recipe *recipe = filler->recipe;
    const size_t width = filler->texture->width;
    if (width == filler->image->width)
        memcpy(texels, row, width * sizeof *row);
    for (size_t x = 0; width != filler->image->width && x < width; x++)
        texels[x] = row[vxl_nearest_texel(x, filler->image->width, width)];
    for (size_t x = 0; filler->is_mask_in_colour && x < width; x++)
        texels[x] = with_alpha_at_most(texels[x], mask_value(filler, texels[x]));
    uint8_t *bytes = (uint8_t *)texels;
    for (size_t i = 0; (recipe->base[0] != 0 || recipe->gain[0] != 1) && i < 4 * width; i++)
        bytes[i] = i % 4 == 3 ? bytes[i] : filler->adjusted[0][bytes[i]];
}

static vxl_status take_colour_row(texture_filler *filler, const uint32_t *row) {
    const uint32_t height = filler->texture->height;
    const uint32_t *done = &filler->mipmapper.levels[0].done;
    while (*done < height && vxl_nearest_texel(*done, filler->image->height, height) == filler->image_row) {
        uint32_t *texels = vxl_mipmapper_row(&filler->mipmapper);
        stretch_colours(filler, row, texels);
        if (filler->mask)
            apply_mask(filler, texels);
        vxl_mipmapper_add_row(&filler->mipmapper);
    }
    return VXL_OK;
}

static vxl_status fill_white(texture_filler *filler) {
    for (uint32_t y = 0; y < filler->texture->height; y++) {
        apply_mask(filler, memset(vxl_mipmapper_row(&filler->mipmapper), 0xFF,
                                  filler->texture->width * sizeof(uint32_t)));
        vxl_mipmapper_add_row(&filler->mipmapper);
        VXL_TRY(advance(filler->all, 0));
    }
    return VXL_OK;
}

static vxl_status take_value_row(texture_filler *filler, const uint32_t *row) {
    const uint32_t metallic = filler->recipe->value_channels[0];
    const uint32_t roughness = filler->recipe->value_channels[1];
    uint32_t *texels = vxl_mipmapper_row(&filler->mipmapper);
    for (size_t x = 0; x < filler->image->width; x++)
        texels[x] = VXL_TEXEL_ALPHA | (uint32_t)filler->adjusted[1][channel_of(row[x], roughness)] << 8 |
                    filler->adjusted[0][channel_of(row[x], metallic)];
    vxl_mipmapper_add_row(&filler->mipmapper);
    return VXL_OK;
}

/* An image's values are linear. They are encoded as sRGB, so that they are filtered as colours are. */
static vxl_status fill_values(texture_filler *filler) {
    const vxl_recipe *recipe = filler->recipe;
    for (int part = 0; part < 2; part++) {
        for (int value = 0; value < 256; value++)
            filler->adjusted[part][value] = vxl_linear_to_srgb_byte(
                vxl_clamp(recipe->base[part] + (double)recipe->gain[part] * value / 255, 0, 1));
    }
    return read_image(filler, 0, take_value_row);
}

/* Each image is stretched over the texture, and the mask only lowers the alpha. */
static vxl_status fill_texture(texture_filler *filler) {
    const vxl_recipe *recipe = filler->recipe;
    if (vxl_is_recipe_for_values(recipe))
        return fill_values(filler);
    const uint32_t least[2] = {0, recipe->alpha == VXL_ALPHA_BLEND ? recipe->least_alpha : 0};
    for (int part = 0; part < 2; part++) {
        for (int value = 0; value < 256; value++)
            filler->adjusted[part][value] = (uint8_t)vxl_clamp(
                255.0 * recipe->base[part] + (double)recipe->gain[part] * value + 0.5, least[part], 255);
    }
    filler->mask_channel = (char)recipe->mask_channel;
    filler->is_mask_in_colour = recipe->images[0] == recipe->images[1] && recipe->mask_channel;
    if (recipe->images[1] != VXL_ABSENT && !filler->is_mask_in_colour)
        VXL_TRY(read_mask(filler));
    return recipe->images[0] == VXL_ABSENT ? fill_white(filler) : read_image(filler, 0, take_colour_row);
}

/* The most memory that decoding a texture takes beside the texture itself. Some images cannot be read a few
 * rows at a time, so it counts each as whole. */
static uint64_t bytes_to_decode(const vxl_import *import, const vxl_recipe *recipe) {
    enum { BYTES_PER_TEXEL = 6 }; /* as for a progressive JPEG's coefficients */
    uint64_t texels = 0;
    for (const uint32_t *image = recipe->images; image < recipe->images + 2; image++) {
        if (*image != VXL_ABSENT)
            texels = vxl_max_size(texels,
                                  (size_t)import->images.at[*image].width * import->images.at[*image].height);
    }
    return BYTES_PER_TEXEL * texels;
}

/* Waits until `bytes` more fit the memory for decoding. A texture alone never waits, however large. */
static void take_room(decoders *all, uint64_t bytes) {
    vxl_mutex_lock(&all->lock);
    while (all->in_use > 0 && all->in_use + bytes > all->room)
        vxl_condition_wait(&all->has_room, &all->lock);
    all->in_use += bytes;
    vxl_mutex_unlock(&all->lock);
}

static void give_room_back(decoders *all, uint64_t bytes) {
    vxl_mutex_lock(&all->lock);
    all->in_use -= bytes;
    vxl_condition_wake_all(&all->has_room);
    vxl_mutex_unlock(&all->lock);
}

static void decode_one(void *argument, size_t texture) {
    decoders *all = argument;
    const vxl_import *import = all->plan->import;
    const vxl_recipe *recipe = &all->plan->recipes.at[texture];
    const uint64_t bytes = bytes_to_decode(import, recipe);
    vxl_context own = {0};
    texture_filler filler = {all, &own, recipe, &import->scene->textures.at[texture]};
    outcome *result = &all->outcomes[texture];
    take_room(all, bytes);
    result->status = advance(all, 0);
    if (result->status == VXL_OK)
        result->status =
            vxl_mipmapper_begin(import->scene, (uint32_t)texture, recipe->least_alpha, &filler.mipmapper)
                ? fill_texture(&filler)
                : VXL_OUT_OF_MEMORY(&own);
    vxl_mipmapper_end(&filler.mipmapper);
    free(filler.mask);
    give_room_back(all, bytes);
    result->image = filler.image ? (uint32_t)(filler.image - import->images.at)
                                 : recipe->images[recipe->images[0] == VXL_ABSENT];
    memcpy(result->message, own.message, sizeof result->message - 1);
}

static vxl_status review(vxl_texture_plan *plan, const outcome *outcomes, bool *has_broken_image) {
    for (size_t i = 0; i < plan->recipes.count; i++) {
        if (outcomes[i].status == VXL_OK)
            continue;
        *has_broken_image = true;
        vxl_set_message(plan->import->context, "%s", outcomes[i].message);
        VXL_TRY(vxl_give_up_on_image(plan, outcomes[i].image, outcomes[i].status));
    }
    return VXL_OK;
}

vxl_status vxl_decode_textures(vxl_texture_plan *plan, vxl_texel_survey survey, double progress,
                               bool *has_broken_image) {
    vxl_context *context = plan->import->context;
    vxl_scene *scene = plan->import->scene;
    *has_broken_image = false;
    uint64_t kept = 0;
    VXL_TRY(lay_out(context, scene, survey, &kept));
    /* Most images take far less than is counted for them, so without a cap only the scene's own limit holds.
     */
    const uint64_t cap = context->budget.cap;
    const uint64_t room =
        cap ? cap - vxl_min_size(survey.run ? kept : 0, cap) : VXL_MAX_TEXELS * sizeof(uint32_t);
    const double from = context->last_progress.fraction;
    decoders all = {plan, .room = room, .caller = vxl_current_thread(), .from = from,
                    .to = vxl_max(from, progress)};
    VXL_TRY(VXL_ALLOCATE(context, all.outcomes, plan->recipes.count + 1));
    for (size_t i = 0; i < scene->textures.count; i++)
        all.total += vxl_level_texels(&scene->textures.at[i], 0);
    vxl_parallel(context, (vxl_progress_range){0}, plan->recipes.count, decode_one, &all);
    const vxl_status status = all.is_cancelled ? VXL_CANCELLED : review(plan, all.outcomes, has_broken_image);
    if (status == VXL_OK && survey.run && !*has_broken_image && cap > 0 &&
        kept > vxl_max_size(cap, BYTES_BEYOND_ANY_CAP))
        VXL_WARN(plan->import,
                 "at this voxel size its textures take %" PRIu64 " MiB, which is "
                 "more than " VXL_NAME("memory") "; the job goes on, and larger voxels would take less",
                 (kept + (1 << 20) - 1) >> 20);
    free(all.outcomes);
    return status;
}
