/* What a decoder works with: the file's bytes, scratch memory, and a sink for rows of pixels. */
#pragma once

#include "base/arrays.h"
#include "import/images/row_sink.h"

enum { VXL_IMAGE_HEAD_BYTES = 32 };

typedef struct vxl_decoding {
    vxl_context *context;
    const vxl_input *file;
    const vxl_row_sink *sink;           /* NULL if only the size is wanted */
    uint8_t head[VXL_IMAGE_HEAD_BYTES]; /* the file's first bytes, and zeros past its end */
    uint32_t width, height;
    uint32_t *row; /* room for one row, once the size is set and there is a sink */

    size_t offset; /* how far a decoder that reads in order has come */

    vxl_bytes buffer; /* the part of the file that was read last */
    size_t buffer_offset;
    VXL_LIST(void *) scratch;
} vxl_decoding;

/* The table of decoders. A row has how a file starts, where `?` stands for any byte, and its decoder. A
 * decoder reads the header and calls vxl_set_image_size(). If there is a sink, it goes on to emit every
 * row. */
/* clang-format off */
#define VXL_IMAGE_DECODERS(X)                                                                                \
    X("\x89PNG\r\n\x1A\n", vxl_decode_png)                                                                   \
    X("\xFF\xD8", vxl_decode_jpeg)                                                                           \
    X("RIFF????WEBP", vxl_decode_webp)                                                                       \
    X("II*\0", vxl_decode_tiff) X("MM\0*", vxl_decode_tiff)                                                  \
    X("II+\0", vxl_decode_tiff) X("MM\0+", vxl_decode_tiff)                                                  \
    X("v/1\1", vxl_decode_exr)                                                                               \
    X("DDS ", vxl_decode_dds)                                                                                \
    X("BM", vxl_decode_bmp)                                                                                  \
    X("#?", vxl_decode_hdr)                                                                                  \
    X("P2", vxl_decode_pnm) X("P3", vxl_decode_pnm) X("P5", vxl_decode_pnm) X("P6", vxl_decode_pnm)          \
    X("GIF8", vxl_decode_with_stb) X("8BPS", vxl_decode_with_stb)
/* clang-format on */

#define VXL_DECLARE_DECODER(signature, decode) vxl_status decode(vxl_decoding *image);
VXL_IMAGE_DECODERS(VXL_DECLARE_DECODER)
vxl_status vxl_decode_tga(vxl_decoding *image);

/* TGA has no signature, so this judges whether the header's fields make sense. */
bool vxl_is_tga(const uint8_t *head);

/* Sets the size, and checks it against the limits. A file of under `least_bytes` cannot hold that many
 * pixels, and is refused before any memory goes to them. A format that can hold any size in a few bytes
 * passes 0, and its decoder must then write to memory only as pixels arrive, so that a false size costs
 * little. */
vxl_status vxl_set_image_size(vxl_decoding *image, uint64_t width, uint64_t height, uint64_t least_bytes);
/* Refuses a strip or a tile that would unpack to far more than the file can hold. */
vxl_status vxl_check_image_block(vxl_decoding *image, double bytes);
/* Whether stb decodes the image in less time than it takes to load a faster library. */
bool vxl_is_small_image(const vxl_decoding *image);

/* Gives `count` bytes of the file, valid until the next call. Reads are buffered in both directions. */
vxl_status vxl_image_bytes(vxl_decoding *image, size_t offset, size_t count, const uint8_t **bytes);
/* Gives the next `count` bytes, and moves `offset` past them. */
vxl_status vxl_image_take(vxl_decoding *image, size_t count, const uint8_t **bytes);
/* Sets the pointer at `pointer_to_data` to zeroed memory that lasts until the decoder returns. */
vxl_status vxl_image_scratch(vxl_decoding *image, size_t bytes, void *pointer_to_data);
vxl_status vxl_emit_rows(vxl_decoding *image, uint32_t *rows, uint32_t count);

#define VXL_UNDECODABLE(image, reason)                                                                       \
    VXL_FAIL((image)->context, VXL_ERROR_DATA, "it cannot be decoded (%s); save it again, as PNG or JPEG",   \
             reason)
#define VXL_TRUNCATED(image) VXL_UNDECODABLE(image, "it is truncated")
#define VXL_BAD_HEADER(image) VXL_UNDECODABLE(image, "its header is not valid")
/* Refuses a valid file. `kind` is such as "a TIFF in Lab colours". */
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
