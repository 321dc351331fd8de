/* DDS, with the legacy header or Direct3D 10's. Only the first level of the first face is read. */
#include "import/images/pixels.h"

#include <stdio.h>

enum { HEADER_BYTES = 128, DX10_HEADER_BYTES = 20 };
enum { HAS_ALPHA = 1, ONLY_ALPHA = 2, HAS_CODE = 4, IS_RGB = 0x40, IS_GREY = 0x20000 };
enum { PREMULTIPLIED_MODE = 2, OPAQUE_MODE = 3 };

typedef enum dds_storage { BLOCKS, BIT_FIELDS, SHORTS, HALVES, FLOATS } dds_storage;

typedef struct dds_format {
    char codes[2][5];            /* in the legacy header */
    uint8_t first_dxgi, numbers; /* in Direct3D 10's: untyped, plain and sRGB all hold what we take as sRGB */
    dds_storage storage;
    vxl_bit_fields fields; /* for any storage, the bytes of a block or a pixel */
    vxl_texel_block_fn unpack;
} dds_format;

static const dds_format formats[] = {
    {{"DXT1"}, 70, 3, BLOCKS, {8}, vxl_unpack_bc1},
    {{"DXT2", "DXT3"}, 73, 3, BLOCKS, {16}, vxl_unpack_bc2},
    {{"DXT4", "DXT5"}, 76, 3, BLOCKS, {16}, vxl_unpack_bc3},
    {{"ATI1", "BC4U"}, 79, 2, BLOCKS, {8}, vxl_unpack_bc4},
    {{"ATI2", "BC5U"}, 82, 2, BLOCKS, {16}, vxl_unpack_bc5},
    {{""}, 97, 3, BLOCKS, {16}, vxl_unpack_bc7},
    {{{116}}, 2, 1, FLOATS, {16}},
    {{{113}}, 10, 1, HALVES, {8}},
    {{{36}}, 11, 1, SHORTS, {8}},
    {{""}, 24, 1, BIT_FIELDS, {4, {0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000}}},
    {{""}, 27, 3, BIT_FIELDS, {4, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}}},
    {{""}, 49, 1, BIT_FIELDS, {2, {0xFF, 0xFF00}}},
    {{""}, 56, 1, BIT_FIELDS, {2, {0xFFFF, 0xFFFF, 0xFFFF}}},
    {{""}, 61, 1, BIT_FIELDS, {1, {0xFF, 0xFF, 0xFF}}},
    {{""}, 65, 1, BIT_FIELDS, {1, {0, 0, 0, 0xFF}}},
    {{""}, 85, 1, BIT_FIELDS, {2, {0xF800, 0x7E0, 0x1F}}},
    {{""}, 86, 1, BIT_FIELDS, {2, {0x7C00, 0x3E0, 0x1F, 0x8000}}},
    {{""}, 87, 1, BIT_FIELDS, {4, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}}},
    {{""}, 88, 1, BIT_FIELDS, {4, {0xFF0000, 0xFF00, 0xFF}}},
    {{""}, 90, 2, BIT_FIELDS, {4, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}}},
    {{""}, 92, 2, BIT_FIELDS, {4, {0xFF0000, 0xFF00, 0xFF}}},
    {{""}, 115, 1, BIT_FIELDS, {2, {0xF00, 0xF0, 0xF, 0xF000}}},
};

typedef struct dds_reader {
    vxl_decoding *image;
    dds_format format;
    uint32_t alpha_mode;
    const vxl_srgb_table *srgb;
} dds_reader;

static vxl_status read_dx10_format(dds_reader *dds, const uint8_t *header) {
    enum { FIRST_BC6H = 94 };
    const uint32_t number = vxl_little32(header);
    dds->alpha_mode = header[16] & 7;
    for (size_t i = 0; i < VXL_COUNT_OF(formats); i++) {
        dds->format = formats[i];
        if (number - formats[i].first_dxgi < formats[i].numbers)
            return VXL_OK;
    }
    char kind[64];
    snprintf(kind, sizeof kind, "a DDS in DXGI format %u%s", number,
             number - FIRST_BC6H < 3 ? " (BC6H)" : "");
    return VXL_UNSUPPORTED(dds->image, kind);
}

/* A code is four letters, or a small number. */
static vxl_status read_coded_format(dds_reader *dds, const uint8_t *code) {
    if (memcmp(code, "DXT2", 4) == 0 || memcmp(code, "DXT4", 4) == 0)
        dds->alpha_mode = PREMULTIPLIED_MODE;
    for (size_t i = 0; *code && i < VXL_COUNT_OF(formats); i++) {
        dds->format = formats[i];
        if (memcmp(code, formats[i].codes[0], 4) == 0 || memcmp(code, formats[i].codes[1], 4) == 0)
            return VXL_OK;
    }
    bool is_text = true;
    for (int i = 0; i < 4; i++)
        is_text &= code[i] >= ' ' && code[i] <= '~';
    char kind[64];
    if (is_text)
        snprintf(kind, sizeof kind, "a DDS in format %.4s", (const char *)code);
    else
        snprintf(kind, sizeof kind, "a DDS in format %u", vxl_little32(code));
    return VXL_UNSUPPORTED(dds->image, kind);
}

static vxl_status read_masks(dds_reader *dds, uint32_t flags, const uint8_t *fields) {
    const uint32_t bits = vxl_little32(fields);
    if (!(flags & (IS_RGB | IS_GREY | ONLY_ALPHA)))
        return VXL_UNSUPPORTED(dds->image, "a DDS with a palette, YUV colours or signed values");
    if (bits == 0 || bits > 32 || bits % 8 != 0)
        return VXL_BAD_HEADER(dds->image);
    dds->format = (dds_format){.storage = BIT_FIELDS, .fields = {bits / 8}};
    uint32_t *masks = dds->format.fields.masks;
    for (int i = 0; i < 3; i++)
        masks[i] = vxl_little32(fields + 4 + (flags & IS_GREY ? 0 : 4 * i));
    masks[3] = flags & (HAS_ALPHA | ONLY_ALPHA) ? vxl_little32(fields + 16) : 0;
    /* Pillow states the masks of a colour image for a grey one, and at times its bits too. */
    if (flags & IS_GREY && (masks[0] > UINT16_MAX || (bits <= 16 && masks[3] > UINT16_MAX)))
        dds->format.fields = (vxl_bit_fields){masks[3] ? 2 : 1, {0xFF, 0xFF, 0xFF, masks[3] ? 0xFF00 : 0}};
    return masks[0] | masks[1] | masks[2] | masks[3] ? VXL_OK : VXL_BAD_HEADER(dds->image);
}

static vxl_status read_format(dds_reader *dds) {
    const uint8_t *header = NULL;
    VXL_TRY(vxl_image_take(dds->image, HEADER_BYTES, &header));
    const uint32_t flags = vxl_little32(header + 80);
    if (!(flags & HAS_CODE))
        return read_masks(dds, flags, header + 88);
    if (memcmp(header + 84, "DX10", 4) != 0)
        return read_coded_format(dds, header + 84);
    VXL_TRY(vxl_image_take(dds->image, DX10_HEADER_BYTES, &header));
    return read_dx10_format(dds, header);
}

/* Unpacks a row of blocks into four rows of texels. The last block may fill only some columns. */
static void unpack_blocks(const dds_format *format, const uint8_t *blocks, size_t width, uint32_t *rows) {
    for (size_t x = 0; x < width; x += 4, blocks += format->fields.bytes) {
        uint32_t texels[16];
        format->unpack(blocks, texels);
        for (size_t y = 0; y < 4; y++) {
            if (x + 4 <= width)
                memcpy(rows + y * width + x, texels + 4 * y, 4 * sizeof *texels);
            else
                memcpy(rows + y * width + x, texels + 4 * y, (width - x) * sizeof *texels);
        }
    }
}

static uint32_t unpack_wide_pixel(const dds_reader *dds, const uint8_t *pixel) {
    if (dds->format.storage == SHORTS)
        return vxl_texel(pixel[1], pixel[3], pixel[5], pixel[7]);
    float rgba[4] = {0};
    if (dds->format.storage == FLOATS)
        memcpy(rgba, pixel, sizeof rgba);
    for (int i = 0; dds->format.storage == HALVES && i < 4; i++)
        rgba[i] = vxl_half_to_float(vxl_little16(pixel + 2 * i));
    return vxl_texel_of_light(dds->srgb, rgba, dds->alpha_mode == PREMULTIPLIED_MODE);
}

static void unpack(const dds_reader *dds, const uint8_t *stored, uint32_t *rows, size_t count) {
    const size_t width = dds->image->width;
    if (dds->format.storage == BLOCKS)
        unpack_blocks(&dds->format, stored, width, rows);
    else if (dds->format.storage == BIT_FIELDS)
        vxl_unpack_bit_fields(&dds->format.fields, stored, width, rows);
    for (size_t x = 0; dds->format.storage >= SHORTS && x < width; x++)
        rows[x] = unpack_wide_pixel(dds, stored + x * dds->format.fields.bytes);
    if (dds->alpha_mode == PREMULTIPLIED_MODE && dds->format.storage < HALVES)
        vxl_unpremultiply(rows, count * width);
    for (size_t i = 0; dds->alpha_mode == OPAQUE_MODE && i < count * width; i++)
        rows[i] |= VXL_TEXEL_ALPHA;
}

vxl_status vxl_decode_dds(vxl_decoding *image) {
    dds_reader dds = {image};
    VXL_TRY(read_format(&dds));
    const size_t side = dds.format.storage == BLOCKS ? 4 : 1;
    const uint64_t height = vxl_little32(image->head + 12);
    const uint64_t width = vxl_little32(image->head + 16);
    const size_t stride = (width + side - 1) / side * dds.format.fields.bytes;
    VXL_TRY(vxl_set_image_size(image, width, height, image->offset + (height + side - 1) / side * stride));
    if (!image->sink)
        return VXL_OK;
    uint32_t *rows = NULL;
    VXL_TRY(vxl_image_scratch(image, side * width * sizeof *rows, &rows));
    if (dds.format.storage >= HALVES)
        VXL_TRY(vxl_make_srgb_table(image, &dds.srgb));
    for (size_t y = 0; y < height; y += side) {
        const size_t count = vxl_min_size(side, height - y);
        const uint8_t *stored = NULL;
        VXL_TRY(vxl_image_take(image, stride, &stored));
        unpack(&dds, stored, rows, count);
        VXL_TRY(vxl_emit_rows(image, rows, (uint32_t)count));
    }
    return VXL_OK;
}
