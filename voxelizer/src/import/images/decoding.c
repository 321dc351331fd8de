#include "import/images/decoding.h"

#include "scene/scene.h"

enum { MOST_TEXELS = 1 << 28, SMALL_TEXELS = 256 * 256 };
enum { BYTES_ALWAYS_ALLOWED = 64 << 20, MOST_BLOCK_RATIO = 1 << 12 };
enum { FIRST_BUFFER_BYTES = 4 << 10, BUFFER_BYTES = 64 << 10 };

vxl_status vxl_set_image_size(vxl_decoding *image, uint64_t width, uint64_t height, uint64_t least_bytes) {
    if (width == 0 || height == 0)
        return VXL_UNDECODABLE(image, "its header states no pixels");
    if (width > VXL_MAX_TEXTURE_SIDE || height > VXL_MAX_TEXTURE_SIDE || width * height > MOST_TEXELS)
        return VXL_FAIL(image->context, VXL_ERROR_LIMIT,
                        "it is larger than the limit of 32,768 a side and 268,435,456 texels; scale it down");
    if (image->file->bytes < least_bytes)
        return VXL_TRUNCATED(image);
    if (image->sink && (width != image->width || height != image->height))
        return VXL_UNDECODABLE(image, "its size is not the one that it states");
    image->width = (uint32_t)width;
    image->height = (uint32_t)height;
    return image->sink && !image->row ? vxl_image_scratch(image, width * sizeof *image->row, &image->row)
                                      : VXL_OK;
}

vxl_status vxl_check_image_block(vxl_decoding *image, double bytes) {
    if (bytes <= BYTES_ALWAYS_ALLOWED || bytes <= MOST_BLOCK_RATIO * (double)image->file->bytes)
        return VXL_OK;
    return VXL_FAIL(image->context, VXL_ERROR_DATA,
                    "it has a strip or tile of over 4,096 times its own length, which is the limit; "
                    "save it as PNG or JPEG");
}

bool vxl_is_small_image(const vxl_decoding *image) {
    return image->width * image->height <= SMALL_TEXELS;
}

/* Refills the buffer to hold that range. The first read is short, since most headers are. */
static vxl_status refill_buffer(vxl_decoding *image, size_t offset, size_t count) {
    const size_t wanted = vxl_max_size(count, image->buffer.at ? BUFFER_BYTES : FIRST_BUFFER_BYTES);
    const size_t start =
        offset < image->buffer_offset ? vxl_max_size(offset + count, wanted) - wanted : offset;
    const size_t bytes = vxl_min_size(wanted, image->file->bytes - start);
    image->buffer.count = 0;
    VXL_TRY(VXL_RESERVE(image->context, image->buffer, wanted));
    VXL_TRY(vxl_input_read(image->context, image->file, start, image->buffer.at, bytes));
    image->buffer_offset = start;
    image->buffer.count = bytes;
    return VXL_OK;
}

vxl_status vxl_image_bytes(vxl_decoding *image, size_t offset, size_t count, const uint8_t **bytes) {
    const vxl_input *file = image->file;
    if (offset > file->bytes || count > file->bytes - offset)
        return VXL_TRUNCATED(image);
    if (file->data) {
        *bytes = (const uint8_t *)file->data + offset;
        return VXL_OK;
    }
    if (!image->buffer.at || offset < image->buffer_offset ||
        offset + count > image->buffer_offset + image->buffer.count)
        VXL_TRY(refill_buffer(image, offset, count));
    *bytes = image->buffer.at + (offset - image->buffer_offset);
    return VXL_OK;
}

vxl_status vxl_image_take(vxl_decoding *image, size_t count, const uint8_t **bytes) {
    image->offset += count;
    return vxl_image_bytes(image, image->offset - count, count, bytes);
}

vxl_status vxl_image_scratch(vxl_decoding *image, size_t bytes, void *pointer_to_data) {
    VXL_TRY(VXL_RESERVE(image->context, image->scratch, 1));
    void *data = vxl_large_zeros(vxl_max_size(bytes, 1), 1);
    if (!data)
        return VXL_OUT_OF_MEMORY(image->context);
    image->scratch.at[image->scratch.count++] = data;
    memcpy(pointer_to_data, &data, sizeof data);
    return VXL_OK;
}

vxl_status vxl_emit_rows(vxl_decoding *image, uint32_t *rows, uint32_t count) {
    assert(image->sink);
    VXL_TRY(vxl_poll(image->context));
    return image->sink->take(image->sink->user, rows, count);
}
