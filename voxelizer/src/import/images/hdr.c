/* Radiance's HDR: linear light as three mantissas and a shared exponent. */
#include "import/images/pixels.h"

#include <math.h>

enum { LINE_BYTES = 128, LEAST_PACKED_WIDTH = 8, MOST_PACKED_WIDTH = 32767, RUN = 128, MOST_RUN = 127 };

/* Reads a line, and keeps only the start of a long one. */
static vxl_status read_line(vxl_decoding *image, char line[LINE_BYTES]) {
    for (size_t length = 0;; length += length < LINE_BYTES - 1) {
        const uint8_t *letter = NULL;
        VXL_TRY(vxl_image_take(image, 1, &letter));
        line[length] = (char)(*letter == '\n' ? 0 : *letter);
        if (*letter == '\n')
            return VXL_OK;
    }
}

static vxl_status read_header(vxl_decoding *image) {
    char line[LINE_BYTES];
    do {
        VXL_TRY(read_line(image, line));
        if (strcmp(line, "FORMAT=32-bit_rle_xyze") == 0)
            return VXL_UNSUPPORTED(image, "an HDR in XYZ colours");
    } while (*line);
    VXL_TRY(read_line(image, line));
    char *rest = line;
    const uint64_t height = strncmp(line, "-Y ", 3) == 0 ? strtoull(line + 3, &rest, 10) : 0;
    rest += strspn(rest, " ");
    if (rest == line || strncmp(rest, "+X ", 3) != 0)
        return *line == '+' || *line == '-'
                   ? VXL_UNSUPPORTED(image, "an HDR that is stored turned or mirrored")
                   : VXL_BAD_HEADER(image);
    const uint64_t width = strtoull(rest + 3, NULL, 10);
    return vxl_set_image_size(image, width, height, width * height / MOST_RUN);
}

/* Unpacks one of the four bytes of each pixel of the row. */
static vxl_status unpack_channel(vxl_decoding *image, uint8_t *channel) {
    for (size_t x = 0; x < image->width;) {
        const uint8_t *bytes = NULL;
        VXL_TRY(vxl_image_take(image, 1, &bytes));
        const bool is_run = *bytes > RUN;
        const size_t count = is_run ? *bytes - (size_t)RUN : *bytes;
        if (count == 0 || count > image->width - x)
            return VXL_UNDECODABLE(image, "a run does not fit its row");
        VXL_TRY(vxl_image_take(image, is_run ? 1 : count, &bytes));
        for (size_t i = 0; i < count; i++)
            channel[4 * x++] = bytes[is_run ? 0 : i];
    }
    return VXL_OK;
}

static vxl_status read_row(vxl_decoding *image) {
    const uint8_t *bytes = NULL;
    VXL_TRY(vxl_image_bytes(image, image->offset, 4, &bytes));
    if (image->width < LEAST_PACKED_WIDTH || image->width > MOST_PACKED_WIDTH || bytes[0] != 2 ||
        bytes[1] != 2 || bytes[2] >= RUN) {
        VXL_TRY(vxl_image_take(image, image->width * sizeof *image->row, &bytes));
        memcpy(image->row, bytes, image->width * sizeof *image->row);
        return VXL_OK;
    }
    if (vxl_big16(bytes + 2) != image->width)
        return VXL_UNDECODABLE(image, "a row has the wrong length");
    image->offset += 4;
    for (int channel = 0; channel < 4; channel++)
        VXL_TRY(unpack_channel(image, (uint8_t *)image->row + channel));
    return VXL_OK;
}

vxl_status vxl_decode_hdr(vxl_decoding *image) {
    VXL_TRY(read_header(image));
    if (!image->sink)
        return VXL_OK;
    const vxl_srgb_table *table = NULL;
    VXL_TRY(vxl_make_srgb_table(image, &table));
    for (size_t y = 0; y < image->height; y++) {
        VXL_TRY(read_row(image));
        for (size_t x = 0; x < image->width; x++) {
            const uint8_t *rgbe = (const uint8_t *)&image->row[x];
            const float unit = ldexpf(1, rgbe[3] - (128 + 8));
            image->row[x] = vxl_texel_of_light(
                table, (float[]){unit * rgbe[0], unit * rgbe[1], unit * rgbe[2], 1}, false);
        }
        VXL_TRY(vxl_emit_rows(image, image->row, 1));
    }
    return VXL_OK;
}
