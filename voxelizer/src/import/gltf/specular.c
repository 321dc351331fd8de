#include "import/gltf/specular.h"

#include "base/arrays.h"
#include "import/images/images.h"

#include <srgb.h>
#include <stdlib.h>

enum { SRGB_STEPS = 8191 }; /* enough to give every byte back */

typedef struct mixer mixer;
typedef void (*row_fn)(mixer *work, const uint32_t *row, uint32_t *texels);

struct mixer {
    vxl_specular_mix *mix;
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
        work->has_bright_specular = vxl_mix_specular(specular, (float[3]){0}) > 0;
    }
}

static void mix_in_diffuse(mixer *work, const uint32_t *row, uint32_t *texels) {
    vxl_specular_mix *mix = work->mix;
    float sum = 0;
    for (size_t x = 0; x < mix->size[0]; x++) {
        const uint32_t diffuse = row[vxl_nearest_texel(x, work->size[0], mix->size[0])];
        float colour[3];
        float specular[3];
        colour_of(work, diffuse, mix->diffuse.factor, colour);
        colour_of(work, texels[x], mix->specular.factor, specular);
        sum += vxl_mix_specular(specular, colour);
        uint32_t texel = diffuse >> 24;
        for (int channel = 0; channel < 3; channel++)
            texel = texel << 8 | work->srgb[(int)(colour[channel] * SRGB_STEPS + 0.5F)];
        texels[x] = texel;
    }
    mix->metallic += sum / ((double)mix->size[0] * mix->size[1]);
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

static vxl_status read_input(vxl_context *context, mixer *work, const vxl_colour_input *input,
                             row_fn take_row) {
    work->take_row = take_row;
    work->rows_decoded = work->rows_written = 0;
    for (int axis = 0; axis < 2; axis++)
        work->size[axis] = input->file ? input->size[axis] : 1;
    uint32_t white = UINT32_MAX;
    return input->file ? vxl_decode_image(context, input->file, input->size, (vxl_row_sink){take_rows, work})
                       : take_rows(work, &white, 1);
}

vxl_status vxl_mix_specular_images(vxl_context *context, vxl_specular_mix *mix) {
    mixer work = {mix};
    vxl_tabulate_linear(work.linear);
    for (int step = 0; step <= SRGB_STEPS; step++)
        work.srgb[step] = vxl_linear_to_srgb_byte((double)step / SRGB_STEPS);
    VXL_TRY(VXL_ALLOCATE_LARGE(context, mix->texels, (size_t)mix->size[0] * mix->size[1]));
    vxl_status status = read_input(context, &work, &mix->specular, keep_specular);
    mix->has_read_specular = status == VXL_OK;
    if (status == VXL_OK && work.has_bright_specular)
        status = read_input(context, &work, &mix->diffuse, mix_in_diffuse);
    if (status != VXL_OK || mix->metallic == 0) {
        free(mix->texels);
        mix->texels = NULL;
    }
    return status;
}
