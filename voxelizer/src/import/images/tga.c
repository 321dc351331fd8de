/* Truevision's TGA: true colour, grey or with a palette, plain or run-length encoded, from any corner. */
#include "import/images/pixels.h"

enum { HEADER_BYTES = 18, MOST_PACKET_PIXELS = 128 };
enum { INDEXED = 1, TRUE_COLOUR = 2, GREY = 3, PACKED = 8 };
enum { ALPHA_BITS = 0x0F, RIGHT_FIRST = 0x10, TOP_FIRST = 0x20 };
/* What a TGA 2's extension area says of the bits that are not colour. */
enum { UNSTATED, IGNORED, RETAINED, STRAIGHT_ALPHA, PREMULTIPLIED_ALPHA };

/* A place in the pixels. Packets may run on from one row into the next. */
typedef struct tga_cursor {
    size_t offset, left_in_packet;
    bool is_run;
} tga_cursor;

typedef struct tga_reader {
    vxl_decoding *image;
    uint32_t kind, descriptor;
    bool is_packed, is_premultiplied;
    size_t pixel_bytes, start;
    vxl_bit_fields fields; /* of a pixel, or of a palette's entry */
    size_t first_entry, entry_count;
    uint32_t *palette;
    tga_cursor *rows; /* where each packed row starts, in the file's order */
    uint8_t *unpacked;
} tga_reader;

static bool is_depth(uint32_t bits) {
    return bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

bool vxl_is_tga(const uint8_t *head) {
    const uint32_t kind = head[2] & ~(uint32_t)PACKED;
    if (kind == INDEXED)
        return head[1] == 1 && is_depth(head[7]) && (head[16] == 8 || head[16] == 16);
    return (kind == TRUE_COLOUR || kind == GREY) && head[1] <= 1 && is_depth(head[16]);
}

static vxl_bit_fields fields_of(uint32_t bits, bool is_grey) {
    if (bits == 8 || (bits == 16 && is_grey))
        return (vxl_bit_fields){bits / 8, {0xFF, 0xFF, 0xFF, bits == 16 ? 0xFF00 : 0}};
    if (bits <= 16)
        return (vxl_bit_fields){2, {0x7C00, 0x3E0, 0x1F, bits == 16 ? 0x8000 : 0}};
    return (vxl_bit_fields){bits / 8, {0xFF0000, 0xFF00, 0xFF, bits == 32 ? VXL_TEXEL_ALPHA : 0}};
}

static vxl_status read_header(tga_reader *tga) {
    const uint8_t *head = tga->image->head;
    tga->kind = head[2] & ~(uint32_t)PACKED;
    tga->is_packed = head[2] & PACKED;
    tga->first_entry = vxl_little16(head + 3);
    tga->entry_count = head[1] ? vxl_little16(head + 5) : 0;
    tga->pixel_bytes = (head[16] + 7U) / 8;
    tga->descriptor = head[17];
    tga->start = HEADER_BYTES + head[0] + tga->entry_count * ((head[7] + 7U) / 8);
    tga->fields = fields_of(tga->kind == INDEXED ? head[7] : head[16], tga->kind == GREY);
    const uint64_t width = vxl_little16(head + 12);
    const uint64_t height = vxl_little16(head + 14);
    return vxl_set_image_size(tga->image, width, height,
                              tga->start + width * height * tga->pixel_bytes /
                                               (tga->is_packed ? MOST_PACKET_PIXELS : 1));
}

static vxl_status read_alpha_kind(vxl_decoding *image, uint32_t *kind) {
    enum { FOOTER_BYTES = 26, EXTENSION_BYTES = 495 };
    static const char signature[] = "TRUEVISION-XFILE.";
    const uint8_t *bytes = NULL;
    *kind = UNSTATED;
    if (image->file->bytes < HEADER_BYTES + EXTENSION_BYTES + FOOTER_BYTES)
        return VXL_OK;
    VXL_TRY(vxl_image_bytes(image, image->file->bytes - FOOTER_BYTES, FOOTER_BYTES, &bytes));
    const size_t offset = vxl_little32(bytes);
    if (memcmp(bytes + 8, signature, sizeof signature) != 0 || offset == 0 ||
        offset > image->file->bytes - EXTENSION_BYTES)
        return VXL_OK;
    VXL_TRY(vxl_image_bytes(image, offset, EXTENSION_BYTES, &bytes));
    if (vxl_little16(bytes) >= EXTENSION_BYTES && bytes[EXTENSION_BYTES - 1] <= PREMULTIPLIED_ALPHA)
        *kind = bytes[EXTENSION_BYTES - 1];
    return VXL_OK;
}

/* Moves the cursor over one row. With `pixels`, unpacks the row there. */
static vxl_status unpack_row(const tga_reader *tga, tga_cursor *cursor, uint8_t *pixels) {
    const size_t each = tga->pixel_bytes;
    for (size_t left = tga->image->width; left > 0;) {
        const uint8_t *bytes = NULL;
        if (cursor->left_in_packet == 0) {
            VXL_TRY(vxl_image_bytes(tga->image, cursor->offset++, 1, &bytes));
            cursor->is_run = *bytes >= MOST_PACKET_PIXELS;
            cursor->left_in_packet = *bytes % MOST_PACKET_PIXELS + 1U;
        }
        const size_t count = vxl_min_size(left, cursor->left_in_packet);
        if (pixels) {
            const size_t stored = cursor->is_run ? each : count * each;
            VXL_TRY(vxl_image_bytes(tga->image, cursor->offset, stored, &bytes));
            memcpy(pixels, bytes, stored);
            for (size_t done = stored; done < count * each; done *= 2)
                memcpy(pixels + done, pixels, vxl_min_size(done, count * each - done));
            pixels += count * each;
        }
        left -= count;
        cursor->left_in_packet -= count;
        cursor->offset += !cursor->is_run ? count * each : cursor->left_in_packet == 0 ? each : 0;
    }
    return VXL_OK;
}

/* Entries may be numbered from above 0. An index outside them is black. */
static vxl_status read_palette(tga_reader *tga) {
    const size_t count = vxl_max_size((size_t)1 << 8 * tga->pixel_bytes, tga->first_entry + tga->entry_count);
    const uint8_t *entries = NULL;
    if (!tga->palette)
        VXL_TRY(vxl_image_scratch(tga->image, count * sizeof *tga->palette, &tga->palette));
    VXL_TRY(vxl_image_bytes(tga->image, HEADER_BYTES + tga->image->head[0],
                            tga->entry_count * tga->fields.bytes, &entries));
    for (size_t i = 0; i < count; i++)
        tga->palette[i] = VXL_TEXEL_ALPHA;
    vxl_unpack_bit_fields(&tga->fields, entries, tga->entry_count, tga->palette + tga->first_entry);
    return tga->entry_count > 0 ? VXL_OK : VXL_BAD_HEADER(tga->image);
}

/* Reads row `y` as it is stored, counting rows in the file's order. */
static vxl_status read_row(const tga_reader *tga, size_t y, uint32_t *texels) {
    vxl_decoding *image = tga->image;
    const size_t row_bytes = image->width * tga->pixel_bytes;
    const uint8_t *pixels = tga->unpacked;
    if (tga->is_packed) {
        tga_cursor cursor = tga->rows[y];
        const uint8_t *packed = NULL; /* asked for whole, so that going backwards reads each part once */
        VXL_TRY(vxl_image_bytes(image, cursor.offset, tga->rows[y + 1].offset - cursor.offset, &packed));
        VXL_TRY(unpack_row(tga, &cursor, tga->unpacked));
    } else {
        VXL_TRY(vxl_image_bytes(image, tga->start + y * row_bytes, row_bytes, &pixels));
    }
    if (tga->kind != INDEXED)
        vxl_unpack_bit_fields(&tga->fields, pixels, image->width, texels);
    for (size_t x = 0; tga->kind == INDEXED && x < image->width; x++)
        texels[x] = tga->palette[tga->pixel_bytes == 1 ? pixels[x] : vxl_little16(pixels + 2 * x)];
    return VXL_OK;
}

/* Finds where each packed row starts, unless that is known, and reads the palette with the current masks. */
static vxl_status prepare_rows(tga_reader *tga) {
    vxl_decoding *image = tga->image;
    if (tga->is_packed && !tga->rows) {
        VXL_TRY(vxl_image_scratch(image, image->width * tga->pixel_bytes, &tga->unpacked));
        VXL_TRY(vxl_image_scratch(image, (image->height + 1) * sizeof *tga->rows, &tga->rows));
        tga->rows[0].offset = tga->start;
        for (size_t y = 1; y <= image->height; y++) {
            tga->rows[y] = tga->rows[y - 1];
            VXL_TRY(unpack_row(tga, &tga->rows[y], NULL));
        }
    }
    return tga->kind == INDEXED ? read_palette(tga) : VXL_OK;
}

/* Looks at every `step`th row, until it has found both a clear texel and an opaque one. */
static vxl_status survey_alpha(tga_reader *tga, size_t step, bool *has_clear, bool *has_opaque) {
    vxl_decoding *image = tga->image;
    uint32_t *texels = NULL;
    VXL_TRY(vxl_image_scratch(image, image->width * sizeof *texels, &texels));
    VXL_TRY(prepare_rows(tga));
    for (size_t y = 0; y < image->height && !(*has_clear && *has_opaque); y += step) {
        VXL_TRY(read_row(tga, y, texels));
        for (size_t x = 0; x < image->width; x++) {
            *has_clear |= texels[x] >> 24 == 0;
            *has_opaque |= texels[x] >> 24 == UINT8_MAX;
        }
    }
    return VXL_OK;
}

/* Some programs store a mask in bits that they do not declare. Nothing tells that from other data. */
static vxl_status warn_of_undeclared_mask(tga_reader *tga) {
    enum { SURVEYED_ROWS = 32 };
    bool has_clear = false;
    bool has_opaque = false;
    VXL_TRY(survey_alpha(tga, tga->image->height / SURVEYED_ROWS + 1, &has_clear, &has_opaque));
    const char *path = tga->image->file->path;
    if (has_clear && has_opaque)
        vxl_log(
            tga->image->context, VXL_LOG_WARNING,
            "%s declares no alpha bits, so it is opaque, but it seems to hold a mask; to use that, save it "
            "as PNG with alpha",
            path && *path ? path : "an embedded TGA");
    return VXL_OK;
}

static vxl_status settle_alpha(tga_reader *tga) {
    uint32_t kind = UNSTATED;
    VXL_TRY(read_alpha_kind(tga->image, &kind));
    bool has_alpha = kind == UNSTATED ? tga->descriptor & ALPHA_BITS : kind >= STRAIGHT_ALPHA;
    tga->is_premultiplied = kind == PREMULTIPLIED_ALPHA;
    if (!tga->image->sink)
        return kind == UNSTATED && !has_alpha && tga->fields.bytes == 4 ? warn_of_undeclared_mask(tga)
                                                                        : VXL_OK;
    if (has_alpha && tga->fields.masks[3] == 0x8000) { /* many declare this bit and never set it */
        has_alpha = false;
        VXL_TRY(survey_alpha(tga, 1, &(bool){true}, &has_alpha));
    }
    tga->fields.masks[3] = has_alpha ? tga->fields.masks[3] : 0;
    return VXL_OK;
}

vxl_status vxl_decode_tga(vxl_decoding *image) {
    tga_reader tga = {image};
    VXL_TRY(read_header(&tga));
    if (tga.fields.masks[3])
        VXL_TRY(settle_alpha(&tga));
    if (!image->sink)
        return VXL_OK;
    VXL_TRY(prepare_rows(&tga));
    for (size_t y = 0; y < image->height; y++) {
        VXL_TRY(read_row(&tga, tga.descriptor & TOP_FIRST ? y : image->height - 1 - y, image->row));
        if (tga.descriptor & RIGHT_FIRST)
            vxl_mirror_row(image->row, image->width);
        if (tga.is_premultiplied)
            vxl_unpremultiply(image->row, image->width);
        VXL_TRY(vxl_emit_rows(image, image->row, 1));
    }
    return VXL_OK;
}
