/* GIF, PSD, small PNG and JPEG through stb, which holds the whole file and image in memory. */
#include "import/images/decoding.h"

#include <limits.h>
#include <vxl_stb.h>

/* stb clears the whole canvas before it reads a pixel. A frame that fills the canvas is within the limit,
 * since a code of 12 bits stands for at most 4,096 pixels. */
static vxl_status read_gif_size(vxl_decoding *image) {
    enum { HEADER_BYTES = 13, PIXELS_ALWAYS_ALLOWED = 4096 * 4096, MOST_PIXELS_A_BYTE = 4096 };
    if (image->file->bytes < HEADER_BYTES)
        return VXL_TRUNCATED(image);
    VXL_TRY(vxl_set_image_size(image, vxl_little16(image->head + 6), vxl_little16(image->head + 8), 0));
    const size_t pixels = (size_t)image->width * image->height;
    if (pixels > PIXELS_ALWAYS_ALLOWED && pixels / MOST_PIXELS_A_BYTE > image->file->bytes)
        return VXL_FAIL(image->context, VXL_ERROR_DATA,
                        "it is a GIF of over 4,096 texels for each of its bytes, which is the limit; "
                        "save it as PNG");
    return VXL_OK;
}

static vxl_status read_psd_size(vxl_decoding *image) {
    enum { HEADER_BYTES = 26, RGB_MODE = 3, MOST_PIXELS_A_BYTE = 64 };
    const uint8_t *head = image->head;
    if (image->file->bytes < HEADER_BYTES)
        return VXL_TRUNCATED(image);
    if (vxl_big16(head + 4) != 1)
        return VXL_UNSUPPORTED(image, "a PSB");
    if (vxl_big16(head + 24) != RGB_MODE || (vxl_big16(head + 22) != 8 && vxl_big16(head + 22) != 16))
        return VXL_UNSUPPORTED(image, "a PSD that is not RGB of 8 or 16 bits");
    const uint64_t width = vxl_big32(head + 18);
    const uint64_t height = vxl_big32(head + 14);
    return vxl_set_image_size(image, width, height, width * height / MOST_PIXELS_A_BYTE);
}

/* A PNG or a JPEG has had its size set by its own decoder. */
vxl_status vxl_decode_with_stb(vxl_decoding *image) {
    VXL_TRY(image->head[0] == 'G'   ? read_gif_size(image)
            : image->head[0] == '8' ? read_psd_size(image)
                                    : VXL_OK);
    if (!image->sink)
        return VXL_OK;
    const size_t bytes = vxl_min_size(image->file->bytes, INT_MAX);
    const uint8_t *data = NULL;
    VXL_TRY(vxl_image_bytes(image, 0, bytes, &data));
    uint32_t *pixels = NULL;
    const char *fault = vxl_stb_decode(data, (int)bytes, (int)image->width, (int)image->height, &pixels);
    if (fault)
        return fault == vxl_stb_no_memory ? VXL_OUT_OF_MEMORY(image->context) : VXL_UNDECODABLE(image, fault);
    const vxl_status status = vxl_emit_rows(image, pixels, image->height);
    free(pixels);
    return status;
}
