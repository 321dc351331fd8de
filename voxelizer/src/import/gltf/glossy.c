/* The base colour of the specular-glossiness model, in which a metal is black but for its specular colour.
 * Where a specular colour can count and the material has textures, it gets a new image with the base colour
 * that it shows. */
#include "base/task_queue.h"
#include "base/vector.h"
#include "import/gltf/gltf.h"
#include "import/images/images.h"

#include <srgb.h>

#define DIELECTRIC_SPECULAR 0.04 /* what other things than metals reflect */

/* Moves `colour` from the diffuse colour towards the specular one, and returns how far, from 0 to 1. Both are
 * linear. A diffuse colour that is half as bright as the specular one stays, since many exporters write the
 * strength of a highlight there, or leave it white. */
static inline float mix_specular(const float specular[3], float colour[3]) {
    const double excess = vxl_max(vxl_max(specular[0], specular[1]), specular[2]) - DIELECTRIC_SPECULAR;
    const double diffuse = vxl_max(vxl_max(colour[0], colour[1]), colour[2]);
    const float share = (float)vxl_clamp((excess - 2 * diffuse) / vxl_max(excess, DIELECTRIC_SPECULAR), 0, 1);
    for (int channel = 0; channel < 3; channel++)
        colour[channel] += share * (specular[channel] - colour[channel]);
    return share;
}

/* Exporters write a grey specular factor, without a texture, for the strength of a highlight. So it counts
 * only where there is no diffuse texture, and the diffuse factor is nearly black. */
static inline bool is_grey(const float specular[3]) {
    return specular[0] == specular[1] && specular[1] == specular[2];
}

static vxl_status specular_factor(const vxl_gltf *gltf, const vxl_json *layer, float factor[3]) {
    double stated[3] = {1, 1, 1};
    VXL_TRY(vxl_gltf_numbers(gltf, layer, "specularFactor", 3, stated));
    for (int channel = 0; channel < 3; channel++)
        factor[channel] = (float)vxl_clamp(stated[channel], 0, 1);
    return VXL_OK;
}

vxl_status vxl_gltf_mix_specular_factor(const vxl_gltf *gltf, const vxl_json *layer,
                                        vxl_file_material *material) {
    float specular[3];
    VXL_TRY(specular_factor(gltf, layer, specular));
    const bool has_texture =
        material->colour_map.image != VXL_ABSENT || material->roughness_map.image != VXL_ABSENT;
    const bool is_nearly_black =
        vxl_max(vxl_max(material->colour[0], material->colour[1]), material->colour[2]) < 0.03;
    if (!has_texture && (!is_grey(specular) || is_nearly_black))
        material->metallic = mix_specular(specular, material->colour);
    return VXL_OK;
}

/* A factor, times an image if `file` is not NULL. */
typedef struct colour_input {
    float factor[3];
    const vxl_input *file;
    uint32_t size[2];
} colour_input;

/* The work of mix_specular() on two images, which are resampled to one size. */
typedef struct specular_mix {
    colour_input diffuse, specular;
    uint32_t size[2];
    uint32_t *texels; /* blue in the low byte, and the diffuse image's alpha; the caller frees them */
    bool wants_shares;
    uint32_t *shares; /* if wanted, each texel's share of the specular colour as its blue; freed likewise */
    bool has_metal;   /* any texel has a share */
    bool has_read_specular; /* if so, a failure is the diffuse image's */
} specular_mix;

enum { SRGB_STEPS = 8191 }; /* enough to give every byte back */

typedef struct mixer mixer;
typedef void (*row_fn)(mixer *work, const uint32_t *row, uint32_t *texels);

struct mixer {
    specular_mix *mix;
    float linear[256];
    uint8_t srgb[SRGB_STEPS + 1];
    bool has_bright_specular;

    /* These describe the image that is being decoded. */
    row_fn take_row;
    uint32_t size[2];
    size_t rows_decoded, rows_written;
};

static inline void colour_of(const mixer *work, uint32_t texel, const float factor[3], float colour[3]) {
    for (int channel = 0; channel < 3; channel++)
        colour[channel] = factor[channel] * work->linear[texel >> 8 * channel & 255];
}

static void keep_specular(mixer *work, const uint32_t *row, uint32_t *texels) {
    const size_t width = work->mix->size[0];
    for (size_t x = 0; x < width; x++)
        texels[x] = row[vxl_nearest_texel(x, work->size[0], width)];
    for (size_t x = 0; x < width && !work->has_bright_specular; x++) {
        float specular[3];
        colour_of(work, texels[x], work->mix->specular.factor, specular);
        work->has_bright_specular = mix_specular(specular, (float[3]){0}) > 0;
    }
}

static void mix_in_diffuse(mixer *work, const uint32_t *row, uint32_t *texels) {
    specular_mix *mix = work->mix;
    uint32_t *shares = mix->shares ? mix->shares + (texels - mix->texels) : NULL;
    float sum = 0;
    for (size_t x = 0; x < mix->size[0]; x++) {
        const uint32_t diffuse = row[vxl_nearest_texel(x, work->size[0], mix->size[0])];
        float colour[3];
        float specular[3];
        colour_of(work, diffuse, mix->diffuse.factor, colour);
        colour_of(work, texels[x], mix->specular.factor, specular);
        const float share = mix_specular(specular, colour);
        sum += share;
        if (shares)
            shares[x] = (uint32_t)(255 * share + 0.5F);
        uint32_t texel = diffuse >> 24;
        for (int channel = 0; channel < 3; channel++)
            texel = texel << 8 | work->srgb[(int)(colour[channel] * SRGB_STEPS + 0.5F)];
        texels[x] = texel;
    }
    mix->has_metal |= sum > 0;
}

static vxl_status take_rows(void *user, uint32_t *rows, uint32_t count) {
    mixer *work = user;
    const uint32_t *size = work->mix->size;
    for (; work->rows_written < size[1]; work->rows_written++) {
        const size_t row = vxl_nearest_texel(work->rows_written, work->size[1], size[1]) - work->rows_decoded;
        if (row >= count)
            break;
        work->take_row(work, rows + row * work->size[0], work->mix->texels + work->rows_written * size[0]);
    }
    work->rows_decoded += count;
    return VXL_OK;
}

static vxl_status read_input(vxl_context *context, mixer *work, const colour_input *input, row_fn take_row) {
    work->take_row = take_row;
    work->rows_decoded = work->rows_written = 0;
    for (int axis = 0; axis < 2; axis++)
        work->size[axis] = input->file ? input->size[axis] : 1;
    uint32_t white = UINT32_MAX;
    return input->file ? vxl_decode_image(context, input->file, input->size, (vxl_row_sink){take_rows, work})
                       : take_rows(work, &white, 1);
}

/* Leaves `texels` NULL if no specular colour is bright enough to count, since the diffuse image then serves.
 * Any thread may call it, with a context of its own. */
static vxl_status mix_specular_images(vxl_context *context, specular_mix *mix) {
    mixer work = {mix};
    vxl_tabulate_linear(work.linear);
    for (int step = 0; step <= SRGB_STEPS; step++)
        work.srgb[step] = vxl_linear_to_srgb_byte((double)step / SRGB_STEPS);
    VXL_TRY(VXL_ALLOCATE_LARGE(context, mix->texels, (size_t)mix->size[0] * mix->size[1]));
    vxl_status status = read_input(context, &work, &mix->specular, keep_specular);
    mix->has_read_specular = status == VXL_OK;
    if (status == VXL_OK && work.has_bright_specular && mix->wants_shares)
        status = VXL_ALLOCATE_LARGE(context, mix->shares, (size_t)mix->size[0] * mix->size[1]);
    if (status == VXL_OK && work.has_bright_specular)
        status = read_input(context, &work, &mix->diffuse, mix_in_diffuse);
    if (status != VXL_OK || !mix->has_metal) {
        VXL_FREE_ALL(mix->texels, mix->shares);
        mix->texels = mix->shares = NULL;
    }
    return status;
}

enum { DIFFUSE, SPECULAR };
enum { MAX_MIXED_SIDE = 4096 };

/* What a mixed image is made of. It is a table's key, so it has no padding. */
typedef struct ingredients {
    uint32_t images[2]; /* either may be VXL_ABSENT */
    float factors[2][3];
} ingredients;

typedef struct mix_job {
    ingredients of;
    char *paths[2]; /* of the images that are files */
    specular_mix mix;
    vxl_status status;
    char message[256];
    uint32_t image, metallic_image; /* the images that it made, or VXL_ABSENT */
} mix_job;

typedef struct mixed_material {
    uint32_t material, job;
} mixed_material;

typedef struct mix_plan {
    vxl_gltf *gltf;
    VXL_LIST(mix_job) jobs;
    vxl_table known;
    VXL_LIST(mixed_material) materials;
} mix_plan;

static bool can_count(const ingredients *of) {
    const float *specular = of->factors[SPECULAR];
    if (of->images[SPECULAR] == VXL_ABSENT && (of->images[DIFFUSE] == VXL_ABSENT || is_grey(specular)))
        return false;
    float darkest[3] = {0};
    if (of->images[DIFFUSE] == VXL_ABSENT)
        memcpy(darkest, of->factors[DIFFUSE], sizeof darkest);
    return mix_specular(specular, darkest) > 0;
}

/* A file that is lost keeps a NULL path. */
static vxl_status add_job(mix_plan *plan, const ingredients *of) {
    vxl_import *import = plan->gltf->import;
    VXL_TRY(VXL_RESERVE(import->context, plan->jobs, 1));
    mix_job *job = &plan->jobs.at[plan->jobs.count++];
    *job = (mix_job){*of, .mix.wants_shares = vxl_wants_channel(import, VXL_CHANNEL_METALLIC),
                     .image = VXL_ABSENT, .metallic_image = VXL_ABSENT};
    for (int which = 0; which < 2; which++) {
        const vxl_image *image =
            of->images[which] == VXL_ABSENT ? NULL : &import->images.at[of->images[which]];
        vxl_location found = {0};
        if (image && image->named_by)
            VXL_TRY(vxl_import_locate(
                import, &(vxl_reference){vxl_name_of(import->scene, image->name), true, image->named_by},
                &found));
        job->paths[which] = found.path;
    }
    return vxl_table_set(import->context, &plan->known, of, sizeof *of, (uint32_t)plan->jobs.count - 1);
}

static void leave_out_specular(const vxl_import *import, uint32_t image, const char *cause) {
    VXL_WARN(import, "specular texture %s is left out, so metals may be black: %s",
             vxl_name_of(import->scene, import->images.at[image].name), cause);
}

/* The material's roughness map is its specular texture. */
static vxl_status plan_material(mix_plan *plan, uint32_t number, const vxl_json *layer) {
    vxl_gltf *gltf = plan->gltf;
    const vxl_file_material *material = &gltf->import->materials.at[number];
    ingredients of = {{material->colour_map.image, material->roughness_map.image}};
    memcpy(of.factors[DIFFUSE], material->colour, sizeof of.factors[DIFFUSE]);
    VXL_TRY(specular_factor(gltf, layer, of.factors[SPECULAR]));
    if (!can_count(&of))
        return VXL_OK;
    if (of.images[DIFFUSE] != VXL_ABSENT && of.images[SPECULAR] != VXL_ABSENT &&
        !vxl_have_same_uvs(&material->colour_map, &material->roughness_map)) {
        leave_out_specular(gltf->import, of.images[SPECULAR], "it has other UVs than the diffuse texture");
        return VXL_OK;
    }
    const vxl_json *reference =
        of.images[SPECULAR] == VXL_ABSENT ? NULL : vxl_json_member(layer, "specularGlossinessTexture");
    const vxl_status status = vxl_gltf_load_map(gltf, reference, &material->roughness_map);
    if (status == VXL_ERROR_DATA || status == VXL_ERROR_FILE) {
        leave_out_specular(gltf->import, of.images[SPECULAR], gltf->context->message);
        return VXL_OK;
    }
    VXL_TRY(status);
    if (vxl_table_get(&plan->known, &of, sizeof of) == VXL_ABSENT)
        VXL_TRY(add_job(plan, &of));
    const mixed_material mixed = {number, vxl_table_get(&plan->known, &of, sizeof of)};
    return VXL_APPEND(gltf->context, plan->materials, &mixed, 1);
}

static vxl_status open_input(const vxl_import *import, vxl_context *context, const mix_job *job, int which,
                             vxl_input *file, colour_input *input) {
    memcpy(input->factor, job->of.factors[which], sizeof input->factor);
    if (job->of.images[which] == VXL_ABSENT)
        return VXL_OK;
    const vxl_image *image = &import->images.at[job->of.images[which]];
    if (image->named_by && !job->paths[which])
        return VXL_FAIL(context, VXL_ERROR_FILE,
                        "it was not found in the model's folders; put it beside the model");
    *file = vxl_input_from_memory("", image->data, image->bytes);
    if (image->named_by)
        VXL_TRY(vxl_import_open(import, context, job->paths[which], file));
    input->file = file;
    return vxl_measure_image(context, file, input->size);
}

/* Opens and measures its images, and if `decodes` mixes them. A diffuse image of no use is no failure here:
 * it gets its warning when the textures are made. */
static vxl_status mix_images(const vxl_import *import, vxl_context *context, mix_job *job, bool decodes,
                             vxl_input files[2]) {
    VXL_TRY(open_input(import, context, job, SPECULAR, &files[SPECULAR], &job->mix.specular));
    vxl_status status = open_input(import, context, job, DIFFUSE, &files[DIFFUSE], &job->mix.diffuse);
    if (status != VXL_OK)
        return status == VXL_ERROR_MEMORY ? status : VXL_OK;
    for (int axis = 0; axis < 2; axis++)
        job->mix.size[axis] = (uint32_t)vxl_min_size(
            vxl_max_size(job->mix.diffuse.size[axis], job->mix.specular.size[axis]), MAX_MIXED_SIDE);
    status = decodes ? mix_specular_images(context, &job->mix) : VXL_OK;
    return job->mix.has_read_specular && status != VXL_ERROR_MEMORY ? VXL_OK : status;
}

static void run_job(const vxl_import *import, mix_job *job, bool decodes) {
    vxl_context own = {0};
    vxl_input files[2];
    job->status = mix_images(import, &own, job, decodes, files);
    memcpy(job->message, own.message, sizeof job->message - 1);
    if (job->mix.diffuse.file)
        vxl_input_close(&files[DIFFUSE]);
    if (job->mix.specular.file)
        vxl_input_close(&files[SPECULAR]);
    job->mix.diffuse.file = job->mix.specular.file = NULL;
}

static void decode_job(void *argument, size_t index) {
    const mix_plan *plan = argument;
    if (plan->jobs.at[index].status == VXL_OK)
        run_job(plan->gltf->import, &plan->jobs.at[index], true);
}

/* Measures all images first, so that too many texels are refused before any is decoded. */
static vxl_status run_jobs(mix_plan *plan) {
    const vxl_import *import = plan->gltf->import;
    uint64_t texels = 0;
    for (size_t i = 0; i < plan->jobs.count; i++) {
        mix_job *job = &plan->jobs.at[i];
        run_job(import, job, false);
        texels += (uint64_t)job->mix.size[0] * job->mix.size[1];
        if (texels > VXL_MAX_TEXELS)
            return VXL_FAIL(import->context, VXL_ERROR_LIMIT,
                            "its textures would take more than 8 GiB; scale them down");
    }
    return vxl_parallel(import->context, (vxl_progress_range){VXL_STAGE_LOAD, 0.4, 0.5}, plan->jobs.count,
                        decode_job, plan);
}

/* Takes over an image that the job made, and adds it to the import under the name of the image that it
 * replaces. */
static vxl_status add_made_image(vxl_gltf *gltf, const mix_job *job, uint32_t **texels, uint32_t *image) {
    vxl_import *import = gltf->import;
    if (!*texels)
        return VXL_OK;
    VXL_TRY(VXL_APPEND(import->context, gltf->made_images, texels, 1));
    const uint32_t *size = job->mix.size;
    const vxl_image made = {.data = *texels,
                            .bytes = (size_t)size[0] * size[1] * sizeof **texels,
                            .is_bgra = true,
                            .width = size[0],
                            .height = size[1]};
    *texels = NULL;
    VXL_TRY(vxl_import_embedded_image(import, vxl_word_of(""), made, image));
    const uint32_t replaced = job->of.images[job->of.images[DIFFUSE] == VXL_ABSENT ? SPECULAR : DIFFUSE];
    import->images.at[*image].name = import->images.at[replaced].name;
    return VXL_OK;
}

static vxl_status take_images(vxl_gltf *gltf, mix_job *job) {
    if (job->status == VXL_ERROR_MEMORY)
        return VXL_OUT_OF_MEMORY(gltf->import->context);
    if (job->status != VXL_OK)
        leave_out_specular(gltf->import, job->of.images[SPECULAR], job->message);
    VXL_TRY(add_made_image(gltf, job, &job->mix.texels, &job->image));
    return add_made_image(gltf, job, &job->mix.shares, &job->metallic_image);
}

static void apply_mix(const mix_job *job, vxl_file_material *material) {
    if (job->image == VXL_ABSENT)
        return;
    if (material->colour_map.image == VXL_ABSENT) {
        material->colour_map = material->roughness_map;
        material->colour_map.base = 0;
        material->colour_map.gain = 1;
        material->colour_map.channel = 0;
    }
    material->colour_map.image = job->image;
    /* Without an image of its own, the metallic map is never opened, and only tells that there is one. */
    material->metallic = 1;
    material->metallic_map = material->colour_map;
    material->metallic_map.image = job->mix.wants_shares ? job->metallic_image : job->image;
    material->metallic_map.channel = 'b';
    for (int channel = 0; channel < 3; channel++)
        material->colour[channel] = 1;
}

static vxl_status mix_all(mix_plan *plan) {
    vxl_gltf *gltf = plan->gltf;
    vxl_import *import = gltf->import;
    for (uint32_t i = 0; i < vxl_gltf_length(gltf, VXL_GLTF_MATERIALS); i++) {
        const vxl_json *layer =
            vxl_gltf_extension(&gltf->arrays[VXL_GLTF_MATERIALS]->children[i], VXL_GLTF_GLOSSY);
        if (layer && import->materials.at[i].is_mapped)
            VXL_TRY(plan_material(plan, i, layer));
    }
    VXL_TRY(run_jobs(plan));
    for (size_t i = 0; i < plan->jobs.count; i++)
        VXL_TRY(take_images(gltf, &plan->jobs.at[i]));
    for (size_t i = 0; i < plan->materials.count; i++)
        apply_mix(&plan->jobs.at[plan->materials.at[i].job],
                  &import->materials.at[plan->materials.at[i].material]);
    return VXL_OK;
}

vxl_status vxl_gltf_mix_specular_maps(vxl_gltf *gltf) {
    mix_plan plan = {gltf};
    const vxl_status status = mix_all(&plan);
    for (size_t i = 0; i < plan.jobs.count; i++)
        VXL_FREE_ALL(plan.jobs.at[i].paths[DIFFUSE], plan.jobs.at[i].paths[SPECULAR],
                     plan.jobs.at[i].mix.texels, plan.jobs.at[i].mix.shares);
    VXL_FREE_ALL(plan.jobs.at, plan.materials.at);
    vxl_table_free(&plan.known);
    return status;
}
