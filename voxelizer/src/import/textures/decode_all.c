#include "import/textures/textures.h"

#include "base/parallel.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Surveying a triangle takes about as long as keeping this many more texels. */
enum { TEXELS_PER_TRIANGLE = 128, TEXELS_BETWEEN_REPORTS = 1 << 20 };
/* Textures smaller than this get no warning, however low the cap. */
enum { BYTES_BEYOND_ANY_CAP = 10 << 20 };

bool vxl_texels_fit_easily(const vxl_context *context, uint64_t texels) {
    return texels * sizeof(uint32_t) <= (context->budget.cap ? context->budget.cap : VXL_DEFAULT_MEMORY) / 8;
}

/* Most images take far less than is counted for them, so without a cap only the scene's own limit holds. */
static uint64_t room_to_decode(const vxl_context *context, uint64_t taken) {
    const uint64_t cap = context->budget.cap;
    return cap ? cap - vxl_min_size(taken, cap) : VXL_MAX_TEXELS * sizeof(uint32_t);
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
    uint32_t image;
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
    vxl_context own = {0};
    vxl_texture_task task = {all->plan->import, &own,    &all->plan->recipes.at[texture],
                             (uint32_t)texture, advance, all};
    const uint64_t bytes = vxl_bytes_to_decode(task.import, task.recipe);
    outcome *result = &all->outcomes[texture];
    take_room(all, bytes);
    result->status = advance(all, 0) == VXL_OK ? vxl_decode_texture(&task) : VXL_CANCELLED;
    give_room_back(all, bytes);
    result->image = task.image;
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

static void warn_if_beyond_cap(const vxl_import *import, uint64_t bytes) {
    const uint64_t cap = import->context->budget.cap;
    if (cap > 0 && bytes > vxl_max_size(cap, BYTES_BEYOND_ANY_CAP))
        VXL_WARN(import,
                 "at this voxel size its textures take %" PRIu64 " MiB, which is more than " VXL_NAME(
                     "memory") "; the job goes on, and larger voxels would take less",
                 (bytes + (1 << 20) - 1) >> 20);
}

vxl_status vxl_decode_textures(vxl_texture_plan *plan, vxl_texel_survey survey, double progress,
                               bool *has_broken_image) {
    vxl_context *context = plan->import->context;
    vxl_scene *scene = plan->import->scene;
    *has_broken_image = false;
    uint64_t kept = 0;
    VXL_TRY(lay_out(context, scene, survey, &kept));
    decoders all = {plan,
                    calloc(plan->recipes.count + 1, sizeof *all.outcomes),
                    room_to_decode(context, survey.run ? kept : 0),
                    .caller = vxl_current_thread(),
                    .from = context->last_progress.fraction,
                    .to = vxl_max(context->last_progress.fraction, progress)};
    if (!all.outcomes)
        return VXL_OUT_OF_MEMORY(context);
    for (size_t i = 0; i < scene->textures.count; i++)
        all.total += vxl_level_texels(&scene->textures.at[i], 0);
    vxl_parallel(context, (vxl_progress_range){0}, plan->recipes.count, decode_one, &all);
    const vxl_status status = all.is_cancelled ? VXL_CANCELLED : review(plan, all.outcomes, has_broken_image);
    if (status == VXL_OK && survey.run && !*has_broken_image)
        warn_if_beyond_cap(plan->import, kept);
    free(all.outcomes);
    return status;
}
