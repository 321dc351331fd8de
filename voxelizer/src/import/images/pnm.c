/* PGM and PPM, in binary or in text, with any greatest value. */
#include "import/images/pixels.h"

enum { MOST_LEVELS = 65535, BEYOND_ANY_LIMIT = 1 << 20, PIECE_BYTES = 4 << 10, END = -1 };

typedef struct pnm_reader {
    vxl_decoding *image;
    const uint8_t *at, *end; /* what is left of the current piece of text */
    vxl_status status;       /* of reading the pieces */
    bool is_text;
    size_t channels;
    uint32_t greatest;
} pnm_reader;

static int next_piece(pnm_reader *reader) {
    const size_t bytes = vxl_min_size(reader->image->file->bytes - reader->image->offset, PIECE_BYTES);
    if (bytes == 0 || reader->status != VXL_OK ||
        (reader->status = vxl_image_take(reader->image, bytes, &reader->at)) != VXL_OK)
        return END;
    reader->end = reader->at + bytes;
    return *reader->at;
}

static inline int peek(pnm_reader *reader) {
    return reader->at != reader->end ? *reader->at : next_piece(reader);
}

static bool is_space(int letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

/* Skips a comment if one starts here, and returns the letter that follows. */
static inline int skip_comment(pnm_reader *reader) {
    int letter = peek(reader);
    for (const bool is_comment = letter == '#';
         is_comment && letter != END && letter != '\n' && letter != '\r'; letter = peek(reader))
        reader->at++;
    return letter;
}

static inline bool take_number(pnm_reader *reader, uint32_t *number) {
    while (is_space(skip_comment(reader)))
        reader->at++;
    bool has_digits = false;
    uint32_t value = 0;
    for (int letter = peek(reader); letter >= '0' && letter <= '9'; reader->at++, letter = peek(reader)) {
        value = value < BEYOND_ANY_LIMIT ? 10 * value + (uint32_t)(letter - '0') : value;
        has_digits = true;
    }
    *number = value;
    return has_digits;
}

static vxl_status refuse_text(pnm_reader *reader, const char *reason) {
    const bool has_ended = peek(reader) == END;
    VXL_TRY(reader->status);
    return has_ended ? VXL_TRUNCATED(reader->image) : VXL_UNDECODABLE(reader->image, reason);
}

static size_t sample_bytes(const pnm_reader *reader) {
    return !reader->is_text && reader->greatest > UINT8_MAX ? 2 : 1;
}

static vxl_status read_header(pnm_reader *reader) {
    uint32_t width = 0;
    uint32_t height = 0;
    if (!take_number(reader, &width) || !take_number(reader, &height) ||
        !take_number(reader, &reader->greatest) || !is_space(skip_comment(reader)) || reader->greatest == 0 ||
        reader->greatest > MOST_LEVELS)
        return refuse_text(reader, "its header is not valid");
    reader->at++;
    return vxl_set_image_size(reader->image, width, height,
                              (uint64_t)width * height * reader->channels * sample_bytes(reader));
}

/* Scales a row of samples to bytes. They are in `binary`, or are read as text if that is NULL. */
static vxl_status scale_row(pnm_reader *reader, const uint8_t *binary) {
    vxl_decoding *image = reader->image;
    for (size_t x = 0, i = 0; x < image->width; x++) {
        image->row[x] = VXL_TEXEL_ALPHA;
        for (size_t channel = 0; channel < reader->channels; channel++, i++) {
            uint32_t sample = !binary ? 0 : sample_bytes(reader) == 2 ? vxl_big16(binary + 2 * i) : binary[i];
            if (!binary && !take_number(reader, &sample))
                return refuse_text(reader, "a value is not a number");
            if (sample > reader->greatest)
                return VXL_UNDECODABLE(image, "a value is above the greatest that its header allows");
            const uint32_t level = (UINT8_MAX * sample + reader->greatest / 2) / reader->greatest;
            image->row[x] |= reader->channels == 1 ? vxl_texel(level, level, level, 0) : level << 8 * channel;
        }
    }
    return reader->status;
}

static vxl_status read_binary_row(pnm_reader *reader, size_t bytes) {
    vxl_decoding *image = reader->image;
    const uint8_t *row = NULL;
    VXL_TRY(vxl_image_take(image, bytes, &row));
    if (reader->greatest != UINT8_MAX)
        return scale_row(reader, row);
    const size_t step = reader->channels / 3; /* from one colour to the next */
    uint32_t *texels = image->row;
    for (const uint8_t *at = row; at < row + bytes; at += 1 + 2 * step)
        *texels++ = vxl_texel(at[0], at[step], at[2 * step], UINT8_MAX);
    return VXL_OK;
}

vxl_status vxl_decode_pnm(vxl_decoding *image) {
    const uint8_t kind = image->head[1];
    image->offset = 2;
    pnm_reader reader = {image, .is_text = kind <= '3', .channels = kind == '3' || kind == '6' ? 3 : 1};
    VXL_TRY(read_header(&reader));
    image->offset -= (size_t)(reader.is_text ? 0 : reader.end - reader.at); /* back to the first sample */
    const size_t row_bytes = image->width * reader.channels * sample_bytes(&reader);
    for (size_t y = 0; image->sink && y < image->height; y++) {
        VXL_TRY(reader.is_text ? scale_row(&reader, NULL) : read_binary_row(&reader, row_bytes));
        VXL_TRY(vxl_emit_rows(image, image->row, 1));
    }
    return VXL_OK;
}
