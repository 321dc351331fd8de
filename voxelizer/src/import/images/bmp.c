/* BMP without compression: with a palette, or with 16, 24 or 32 bits a pixel. */
#include "import/images/pixels.h"

enum { FILE_HEADER_BYTES = 14, CORE_HEADER_BYTES = 12, INFO_HEADER_BYTES = 40, LEAST_HEADER_WITH_ALPHA = 56 };
enum { PLAIN = 0, BIT_FIELDS = 3, ALPHA_BIT_FIELDS = 6 };

typedef struct bmp_layout {
    size_t header_bytes, start, stride;
    uint32_t bits, compression;
    bool is_top_first;
    vxl_bit_fields fields;
    uint32_t palette[256];
} bmp_layout;

static vxl_status read_header(vxl_decoding *image, bmp_layout *bmp) {
    bmp->start = vxl_little32(image->head + 10);
    bmp->header_bytes = vxl_little32(image->head + FILE_HEADER_BYTES);
    const bool is_core = bmp->header_bytes == CORE_HEADER_BYTES;
    const uint8_t *header = NULL;
    VXL_TRY(
        vxl_image_bytes(image, FILE_HEADER_BYTES, is_core ? CORE_HEADER_BYTES : INFO_HEADER_BYTES, &header));
    const uint64_t width = is_core ? vxl_little16(header + 4) : vxl_little32(header + 4);
    const int64_t height = is_core ? (int32_t)vxl_little16(header + 6) : (int32_t)vxl_little32(header + 8);
    bmp->bits = vxl_little16(header + (is_core ? 10 : 14));
    bmp->compression = is_core ? PLAIN : vxl_little32(header + 16);
    bmp->is_top_first = height < 0;
    bmp->stride = (width * bmp->bits + 31) / 32 * 4;
    if ((!is_core && bmp->header_bytes < INFO_HEADER_BYTES) ||
        bmp->start < FILE_HEADER_BYTES + bmp->header_bytes)
        return VXL_BAD_HEADER(image);
    const bool has_masks =
        bmp->bits > 8 && (bmp->compression == BIT_FIELDS || bmp->compression == ALPHA_BIT_FIELDS);
    if (bmp->compression != PLAIN && !has_masks)
        return VXL_UNSUPPORTED(image, "a compressed BMP");
    if (bmp->bits == 0 || bmp->bits > 32 || (bmp->bits % 8 != 0 && 8 % bmp->bits != 0))
        return VXL_BAD_HEADER(image);
    return vxl_set_image_size(image, width, (uint64_t)llabs(height),
                              width * (uint64_t)llabs(height) * bmp->bits / 8);
}

/* Reads the palette, which fills the room up to the pixels. An index beyond it is black. */
static vxl_status read_palette(vxl_decoding *image, bmp_layout *bmp) {
    const size_t offset = FILE_HEADER_BYTES + bmp->header_bytes;
    const size_t each = bmp->header_bytes == CORE_HEADER_BYTES ? 3 : 4;
    const size_t count = vxl_min_size((bmp->start - offset) / each, 256);
    const uint8_t *entries = NULL;
    VXL_TRY(vxl_image_bytes(image, offset, count * each, &entries));
    for (size_t i = 0; i < 256; i++)
        bmp->palette[i] = VXL_TEXEL_ALPHA;
    vxl_unpack_bit_fields(&(vxl_bit_fields){each, {0xFF0000, 0xFF00, 0xFF}}, entries, count, bmp->palette);
    return count > 0 ? VXL_OK : VXL_BAD_HEADER(image);
}

static vxl_status read_row(vxl_decoding *image, const bmp_layout *bmp, size_t y) {
    const uint8_t *row = NULL; /* the last one's padding may be missing */
    VXL_TRY(vxl_image_bytes(image, bmp->start + (bmp->is_top_first ? y : image->height - 1 - y) * bmp->stride,
                            ((size_t)image->width * bmp->bits + 7) / 8, &row));
    if (bmp->bits > 8)
        vxl_unpack_bit_fields(&bmp->fields, row, image->width, image->row);
    for (size_t x = 0; bmp->bits <= 8 && x < image->width; x++)
        image->row[x] = bmp->palette[bmp->bits == 8 ? row[x] : vxl_packed_sample(row, x, bmp->bits)];
    return VXL_OK;
}

/* Without masks, a fourth byte is alpha to some programs, and others leave it 0. */
static vxl_status drop_unused_alpha(vxl_decoding *image, bmp_layout *bmp) {
    for (size_t y = 0; y < image->height; y++) {
        VXL_TRY(read_row(image, bmp, y));
        for (size_t x = 0; x < image->width; x++) {
            if (image->row[x] & VXL_TEXEL_ALPHA)
                return VXL_OK;
        }
    }
    bmp->fields.masks[3] = 0;
    return VXL_OK;
}

static vxl_status read_masks(vxl_decoding *image, bmp_layout *bmp) {
    bmp->fields = bmp->bits == 16 ? (vxl_bit_fields){2, {0x7C00, 0x3E0, 0x1F}}
                                  : (vxl_bit_fields){bmp->bits / 8, {0xFF0000, 0xFF00, 0xFF}};
    if (bmp->compression == PLAIN && bmp->bits == 32) {
        bmp->fields.masks[3] = VXL_TEXEL_ALPHA;
        return drop_unused_alpha(image, bmp);
    }
    if (bmp->compression == PLAIN)
        return VXL_OK;
    const size_t count =
        bmp->compression == ALPHA_BIT_FIELDS || bmp->header_bytes >= LEAST_HEADER_WITH_ALPHA ? 4 : 3;
    const uint8_t *masks = NULL;
    VXL_TRY(vxl_image_bytes(image, FILE_HEADER_BYTES + INFO_HEADER_BYTES, 4 * count, &masks));
    for (size_t i = 0; i < count; i++)
        bmp->fields.masks[i] = vxl_little32(masks + 4 * i);
    return bmp->fields.masks[0] | bmp->fields.masks[1] | bmp->fields.masks[2] ? VXL_OK
                                                                              : VXL_BAD_HEADER(image);
}

vxl_status vxl_decode_bmp(vxl_decoding *image) {
    bmp_layout bmp = {0};
    VXL_TRY(read_header(image, &bmp));
    if (!image->sink)
        return VXL_OK;
    VXL_TRY(bmp.bits <= 8 ? read_palette(image, &bmp) : read_masks(image, &bmp));
    for (size_t y = 0; y < image->height; y++) {
        VXL_TRY(read_row(image, &bmp, y));
        VXL_TRY(vxl_emit_rows(image, image->row, 1));
    }
    return VXL_OK;
}
