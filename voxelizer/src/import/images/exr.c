/* EXR, row by row through OpenEXR's RGBA interface. Of the three C interfaces that are packaged, only this
 * one reads every compression: OpenEXRCore 3.1 lacks DWA and gets B44 wrong, and tinyexr 1.0 lacks DWA, B44
 * and PXR24, and crashes on damaged tiles. */
#include "import/images/exr.h"

#include "base/library.h"

#ifdef VXL_OPENEXR_FILE
#include "import/images/pixels.h"

#include <ImfCRgbaFile.h>
#include <errno.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(ImfOpenInputFile) X(ImfCloseInputFile) X(ImfInputHeader) X(ImfHeaderDataWindow) \
    X(ImfInputSetFrameBuffer) X(ImfInputReadPixels)
/* clang-format on */
VXL_LIBRARY(openexr, VXL_OPENEXR_FILE, FUNCTIONS);

/* The library's own message is not used, since all threads share it. */
static vxl_status library_failure(vxl_decoding *image) {
    return errno == ENOMEM ? VXL_OUT_OF_MEMORY(image->context)
                           : VXL_UNDECODABLE(image, "its EXR data is truncated or damaged");
}

static void convert_row(const vxl_srgb_table *table, const ImfRgba *halves, bool is_only_red, size_t width,
                        uint32_t *texels) {
    for (size_t x = 0; x < width; x++) {
        const ImfRgba *pixel = &halves[x];
        const float rgba[4] = {
            vxl_half_to_float(pixel->r), vxl_half_to_float(is_only_red ? pixel->r : pixel->g),
            vxl_half_to_float(is_only_red ? pixel->r : pixel->b), vxl_half_to_float(pixel->a)};
        texels[x] = vxl_texel_of_light(table, rgba, true);
    }
}

static vxl_status read_rows(vxl_decoding *image, const vxl_exr_header *header, ImfInputFile *file) {
    int32_t window[4] = {0};
    openexr.ImfHeaderDataWindow(openexr.ImfInputHeader(file), &window[0], &window[1], &window[2], &window[3]);
    if (memcmp(window, header->window, sizeof window) != 0)
        return VXL_BAD_HEADER(image);
    const vxl_srgb_table *table = NULL;
    ImfRgba *halves = NULL;
    VXL_TRY(vxl_make_srgb_table(image, &table));
    VXL_TRY(vxl_image_scratch(image, image->width * sizeof *halves, &halves));
    /* It wants the address of column 0, which may lie far outside the row. All rows go to the same place. */
    const uintptr_t origin = (uintptr_t)halves - (uintptr_t)(intptr_t)window[0] * sizeof *halves;
    if (!openexr.ImfInputSetFrameBuffer(file, (ImfRgba *)origin, 1, 0)) // NOLINT(performance-no-int-to-ptr)
        return library_failure(image);
    for (int64_t y = window[1]; y <= window[3]; y++) {
        errno = 0;
        if (!openexr.ImfInputReadPixels(file, (int)y, (int)y))
            return library_failure(image);
        convert_row(table, halves, header->is_only_red, image->width, image->row);
        VXL_TRY(vxl_emit_rows(image, image->row, 1));
    }
    return VXL_OK;
}

/* The interface takes only a path. */
static vxl_status read_file(vxl_decoding *image, const vxl_exr_header *header, vxl_file handle) {
    char path[32];
    if (!vxl_path_of_file(handle, path, sizeof path))
        return VXL_FAIL(image->context, VXL_ERROR_FILE,
                        "it is EXR, which needs /proc; mount that, or save it as PNG");
    errno = 0;
    ImfInputFile *file = openexr.ImfOpenInputFile(path);
    if (!file)
        return library_failure(image);
    const vxl_status status = read_rows(image, header, file);
    openexr.ImfCloseInputFile(file);
    return status;
}

static vxl_status read_memory(vxl_decoding *image, const vxl_exr_header *header) {
    vxl_file copy = vxl_file_from_memory(image->file->data, image->file->bytes);
    const vxl_status status = vxl_file_is_open(copy) ? read_file(image, header, copy)
                              : errno == ENOMEM || errno == ENOSPC
                                  ? VXL_OUT_OF_MEMORY(image->context)
                                  : VXL_FAIL(image->context, VXL_ERROR_FILE,
                                             "it cannot be handed to OpenEXR (%s)", vxl_last_error().text);
    vxl_close_file(&copy);
    return status;
}

vxl_status vxl_decode_exr(vxl_decoding *image) {
    vxl_exr_header header;
    VXL_TRY(vxl_read_exr_header(image, &header));
    if (!image->sink)
        return VXL_OK;
    VXL_TRY(vxl_library_load(image->context, &openexr_library));
    return image->file->data ? read_memory(image, &header) : read_file(image, &header, image->file->file);
}
#else
vxl_status vxl_decode_exr(vxl_decoding *image) {
    return VXL_FAIL_WITHOUT(image->context, "EXR", "OpenEXR");
}
#endif
