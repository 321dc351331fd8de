/* WebP through libwebp, which decodes only whole images. Of an animation, the first frame is taken. */
#include "base/library.h"
#include "import/images/decoding.h"

#ifdef VXL_WEBP_FILE
#include <errno.h>
#include <webp/decode.h>

#define FUNCTIONS(X) X(WebPInitDecoderConfigInternal) X(WebPGetFeaturesInternal) X(WebPDecode)
VXL_LIBRARY(libwebp, VXL_WEBP_FILE, FUNCTIONS);

enum { RIFF_BYTES = 12, CHUNK_HEAD_BYTES = 8, FRAME_HEAD_BYTES = 16, IS_ANIMATED = 2 };

/* Where a frame is in the file, and on the canvas. */
typedef struct webp_frame {
    size_t offset, bytes;
    size_t left, top;
} webp_frame;

static uint32_t little24(const uint8_t *at) {
    return vxl_little16(at) | (uint32_t)at[2] << 16;
}

static vxl_status find_first_frame(vxl_decoding *image, webp_frame *frame) {
    for (size_t offset = RIFF_BYTES;;) {
        const uint8_t *chunk = NULL;
        VXL_TRY(vxl_image_bytes(image, offset, CHUNK_HEAD_BYTES + FRAME_HEAD_BYTES, &chunk));
        const size_t bytes = vxl_little32(chunk + 4);
        if (memcmp(chunk, "ANMF", 4) == 0 && bytes > FRAME_HEAD_BYTES) {
            *frame = (webp_frame){offset + CHUNK_HEAD_BYTES + FRAME_HEAD_BYTES, bytes - FRAME_HEAD_BYTES,
                                  2 * little24(chunk + 8), 2 * little24(chunk + 11)};
            return VXL_OK;
        }
        offset += CHUNK_HEAD_BYTES + bytes + bytes % 2;
    }
}

static vxl_status status_of(vxl_decoding *image, VP8StatusCode code) {
    return code == VP8_STATUS_OK                ? VXL_OK
           : code == VP8_STATUS_OUT_OF_MEMORY   ? VXL_OUT_OF_MEMORY(image->context)
           : code == VP8_STATUS_NOT_ENOUGH_DATA ? VXL_TRUNCATED(image)
                                                : VXL_UNDECODABLE(image, "its WebP data is damaged");
}

static vxl_status decode_frame(vxl_decoding *image, const webp_frame *frame) {
    const uint8_t *data = NULL;
    VXL_TRY(vxl_image_bytes(image, frame->offset, frame->bytes, &data));
    WebPDecoderConfig config;
    if (!libwebp.WebPInitDecoderConfigInternal(&config, WEBP_DECODER_ABI_VERSION))
        return VXL_FAIL(image->context, VXL_ERROR_FILE,
                        "it needs the libwebp that this voxelizer was built with");
    VXL_TRY(status_of(
        image, libwebp.WebPGetFeaturesInternal(data, frame->bytes, &config.input, WEBP_DECODER_ABI_VERSION)));
    if (frame->left + (size_t)config.input.width > image->width ||
        frame->top + (size_t)config.input.height > image->height)
        return VXL_BAD_HEADER(image);

    const size_t count = (size_t)image->width * image->height;
    const size_t first = frame->top * image->width + frame->left;
    uint32_t *canvas = NULL;
    VXL_TRY(vxl_image_scratch(image, count * sizeof *canvas, &canvas));
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = true;
    config.output.u.RGBA = (WebPRGBABuffer){(uint8_t *)(canvas + first), (int)(image->width * sizeof *canvas),
                                            (count - first) * sizeof *canvas};
    errno = 0; /* libwebp reports some failed allocations as damage */
    const VP8StatusCode code = libwebp.WebPDecode(data, frame->bytes, &config);
    VXL_TRY(status_of(image, code != VP8_STATUS_OK && errno == ENOMEM ? VP8_STATUS_OUT_OF_MEMORY : code));
    return vxl_emit_rows(image, canvas, image->height);
}

static vxl_status read_size(vxl_decoding *image) {
    enum { SIDE_BITS = 14, SIDE_MASK = (1 << SIDE_BITS) - 1 };
    const uint8_t *kind = image->head + RIFF_BYTES;
    const uint8_t *body = kind + CHUNK_HEAD_BYTES;
    const size_t bytes = CHUNK_HEAD_BYTES + (size_t)vxl_little32(image->head + 4);
    if (bytes > image->file->bytes)
        return VXL_TRUNCATED(image);
    if (memcmp(kind, "VP8X", 4) == 0)
        return vxl_set_image_size(image, little24(body + 4) + 1, little24(body + 7) + 1, 0);
    if (memcmp(kind, "VP8L", 4) == 0)
        return vxl_set_image_size(image, (vxl_little32(body + 1) & SIDE_MASK) + 1,
                                  (vxl_little32(body + 1) >> SIDE_BITS & SIDE_MASK) + 1, 0);
    if (memcmp(kind, "VP8 ", 4) == 0)
        return vxl_set_image_size(image, vxl_little16(body + 6) & SIDE_MASK,
                                  vxl_little16(body + 8) & SIDE_MASK, 0);
    return VXL_BAD_HEADER(image);
}

vxl_status vxl_decode_webp(vxl_decoding *image) {
    VXL_TRY(read_size(image));
    if (!image->sink)
        return VXL_OK;
    VXL_TRY(vxl_library_load(image->context, &libwebp_library));
    webp_frame frame = {0, image->file->bytes};
    if (memcmp(image->head + RIFF_BYTES, "VP8X", 4) == 0 &&
        image->head[RIFF_BYTES + CHUNK_HEAD_BYTES] & IS_ANIMATED)
        VXL_TRY(find_first_frame(image, &frame));
    return decode_frame(image, &frame);
}
#else
vxl_status vxl_decode_webp(vxl_decoding *image) {
    return VXL_FAIL_WITHOUT(image->context, "WebP", "libwebp");
}
#endif
