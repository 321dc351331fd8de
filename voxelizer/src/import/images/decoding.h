/* What a decoder works with: the file's bytes, scratch memory, and the way to hand over rows. */
#pragma once

#include "base/list.h"
#include "import/images/images.h"

enum { VXL_IMAGE_HEAD_BYTES = 32 };

typedef struct vxl_decoding {
    vxl_context *context;
    const vxl_input *file;
    const vxl_row_sink *sink;           /* NULL if only the size is wanted */
    uint8_t head[VXL_IMAGE_HEAD_BYTES]; /* the file's first bytes, and zeros past its end */
    uint32_t width, height;
    uint32_t *row; /* room for one, once the size is set and there is a sink */

    vxl_bytes window; /* the part of the file that was read last */
    size_t window_offset;
    VXL_LIST(void *) scratch;
} vxl_decoding;

/* Each reads its header and calls vxl_set_image_size(). If there is a sink, it goes on to emit every row. */
vxl_status vxl_decode_bmp(vxl_decoding *image);
vxl_status vxl_decode_dds(vxl_decoding *image);
vxl_status vxl_decode_exr(vxl_decoding *image);
vxl_status vxl_decode_hdr(vxl_decoding *image);
vxl_status vxl_decode_jpeg(vxl_decoding *image);
vxl_status vxl_decode_png(vxl_decoding *image);
vxl_status vxl_decode_pnm(vxl_decoding *image);
vxl_status vxl_decode_tga(vxl_decoding *image);
vxl_status vxl_decode_tiff(vxl_decoding *image);
vxl_status vxl_decode_webp(vxl_decoding *image);
/* GIF, PSD, PNG and JPEG, with the whole file and the whole image in memory. */
vxl_status vxl_decode_with_stb(vxl_decoding *image);

/* TGA has no signature, so this judges whether the header's fields make sense. */
bool vxl_is_tga(const uint8_t *head);

/* Checks the limits. A file of under `least_bytes` cannot hold that many pixels, and is refused before any
 * memory goes to them. A format that can hold any size in a few bytes passes 0, and its decoder must then
 * write to memory only as pixels arrive, so that a false size costs little. */
vxl_status vxl_set_image_size(vxl_decoding *image, uint64_t width, uint64_t height, uint64_t least_bytes);
/* Refuses a strip or a tile that would unpack to far more than the file can hold. */
vxl_status vxl_check_image_block(vxl_decoding *image, double bytes);
/* Whether stb decodes the image in less time than it takes to load a faster library. */
bool vxl_is_small_image(const vxl_decoding *image);

/* `bytes` is valid until the next call. Reading on, forwards or backwards, is buffered. */
vxl_status vxl_image_bytes(vxl_decoding *image, size_t offset, size_t count, const uint8_t **bytes);
/* Sets the pointer at `pointer_to_data` to zeroed memory that lasts until the decoder returns. */
vxl_status vxl_image_scratch(vxl_decoding *image, size_t bytes, void *pointer_to_data);
vxl_status vxl_emit_rows(vxl_decoding *image, uint32_t *rows, uint32_t count);
void vxl_decoding_free(vxl_decoding *image);

#define VXL_UNDECODABLE(image, reason)                                                                       \
    VXL_FAIL((image)->context, VXL_ERROR_DATA, "it cannot be decoded (%s); save it again, as PNG or JPEG",   \
             reason)
#define VXL_TRUNCATED(image) VXL_UNDECODABLE(image, "it is truncated")
#define VXL_BAD_HEADER(image) VXL_UNDECODABLE(image, "its header is not valid")
/* For a valid file. `kind` is such as "a TIFF in Lab colours". */
#define VXL_UNSUPPORTED(image, kind)                                                                         \
    VXL_FAIL((image)->context, VXL_ERROR_DATA, "it is %s, which is not supported; save it as PNG or JPEG",   \
             kind)

static inline uint32_t vxl_little16(const uint8_t *at) {
    return (uint32_t)(at[0] | at[1] << 8);
}

static inline uint32_t vxl_little32(const uint8_t *at) {
    return vxl_little16(at) | vxl_little16(at + 2) << 16;
}

static inline uint32_t vxl_big16(const uint8_t *at) {
    return (uint32_t)(at[0] << 8 | at[1]);
}

static inline uint32_t vxl_big32(const uint8_t *at) {
    return vxl_big16(at) << 16 | vxl_big16(at + 2);
}
