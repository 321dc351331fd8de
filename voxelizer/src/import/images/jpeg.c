/* JPEG, row by row through libjpeg-turbo. stb takes the small ones. */
#include "import/images/pixels.h"

#ifdef VXL_JPEG_FILE
#include "base/library.h"

#include <setjmp.h>
#include <stdio.h> /* jpeglib.h needs it first */

#include <jpeglib.h>

#include <jerror.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(jpeg_std_error) X(jpeg_CreateDecompress) X(jpeg_destroy_decompress) X(jpeg_resync_to_restart) \
    X(jpeg_read_header) X(jpeg_start_decompress) X(jpeg_read_scanlines) X(jpeg_finish_decompress)
/* clang-format on */
VXL_LIBRARY(libjpeg, VXL_JPEG_FILE, FUNCTIONS);

enum { PIECE_BYTES = 64 << 10, MOST_SCANS = 100 };

typedef struct jpeg_reader {
    vxl_decoding *image;
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_source_mgr source;
    struct jpeg_progress_mgr progress;
    jmp_buf on_failure;
    vxl_status status;
} jpeg_reader;

static void stop_unless_ok(jpeg_reader *reader, vxl_status status) {
    reader->status = status;
    if (status != VXL_OK)
        longjmp(reader->on_failure, 1);
}

static void on_error(j_common_ptr jpeg) {
    jpeg_reader *reader = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    stop_unless_ok(reader, jpeg->err->msg_code == JERR_OUT_OF_MEMORY
                               ? VXL_OUT_OF_MEMORY(reader->image->context)
                               : VXL_UNDECODABLE(reader->image, message));
}

/* After these warnings libjpeg makes pixels up. Some encoders end the last row of blocks a few bits early. */
static void on_message(j_common_ptr jpeg, int level) {
    const jpeg_reader *reader = jpeg->client_data;
    const int code = level < 0 ? jpeg->err->msg_code : JMSG_NOMESSAGE;
    if (code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC ||
        (code == JWRN_HIT_MARKER && reader->jpeg.input_iMCU_row + 1 < reader->jpeg.total_iMCU_rows))
        on_error(jpeg);
}

/* Limits a progressive file's scans, since a few bytes can ask for a pass over the whole image. */
static void on_progress(j_common_ptr jpeg) {
    jpeg_reader *reader = jpeg->client_data;
    stop_unless_ok(reader, reader->jpeg.input_scan_number > MOST_SCANS
                               ? VXL_UNSUPPORTED(reader->image, "a JPEG of over 100 scans")
                               : vxl_poll(reader->image->context));
}

static boolean on_read(j_decompress_ptr jpeg) {
    jpeg_reader *reader = jpeg->client_data;
    const size_t end = reader->image->file->bytes;
    const size_t count =
        reader->image->offset < end ? vxl_min_size(end - reader->image->offset, PIECE_BYTES) : 1;
    stop_unless_ok(reader, vxl_image_take(reader->image, count, &reader->source.next_input_byte));
    reader->source.bytes_in_buffer = count;
    return TRUE;
}

static void on_skip(j_decompress_ptr jpeg, long wanted) {
    jpeg_reader *reader = jpeg->client_data;
    const size_t count = wanted > 0 ? (size_t)wanted : 0;
    const size_t buffered = vxl_min_size(count, reader->source.bytes_in_buffer);
    reader->source.next_input_byte += buffered;
    reader->source.bytes_in_buffer -= buffered;
    reader->image->offset += count - buffered;
}

static void do_nothing(j_decompress_ptr jpeg) {
    (void)jpeg;
}

/* Photoshop stores inks inverted, and all others have followed it. */
static void convert_inks(uint32_t *row, size_t width) {
    for (size_t x = 0; x < width; x++) {
        const uint8_t *left = (const uint8_t *)&row[x];
        row[x] = vxl_texel((left[0] * left[3] + 127U) / 255, (left[1] * left[3] + 127U) / 255,
                           (left[2] * left[3] + 127U) / 255, UINT8_MAX);
    }
}

static vxl_status read_rows(jpeg_reader *reader) {
    vxl_decoding *image = reader->image;
    j_decompress_ptr jpeg = &reader->jpeg;
    libjpeg.jpeg_CreateDecompress(jpeg, JPEG_LIB_VERSION, sizeof *jpeg);
    jpeg->src = &reader->source;
    jpeg->progress = &reader->progress;
    libjpeg.jpeg_read_header(jpeg, TRUE);
    VXL_TRY(vxl_set_image_size(image, jpeg->image_width, jpeg->image_height, 0));
    jpeg->out_color_space = jpeg->num_components == 4 ? JCS_CMYK : JCS_EXT_RGBA;
    libjpeg.jpeg_start_decompress(jpeg);
    for (uint32_t y = 0; y < image->height; y++) {
        libjpeg.jpeg_read_scanlines(jpeg, &(JSAMPROW){(JSAMPROW)image->row}, 1);
        if (jpeg->out_color_space == JCS_CMYK)
            convert_inks(image->row, image->width);
        VXL_TRY(vxl_emit_rows(image, image->row, 1));
    }
    libjpeg.jpeg_finish_decompress(jpeg);
    return VXL_OK;
}

static vxl_status read_or_catch(jpeg_reader *reader) {
    if (setjmp(reader->on_failure))
        return reader->status;
    return read_rows(reader);
}

static vxl_status decode_large(vxl_decoding *image) {
    VXL_TRY(vxl_library_load(image->context, &libjpeg_library));
    jpeg_reader reader = {
        image, .source = {NULL, 0, do_nothing, on_read, on_skip, libjpeg.jpeg_resync_to_restart, do_nothing},
        .progress = {on_progress}};
    reader.jpeg.client_data = &reader;
    reader.jpeg.err = libjpeg.jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    const vxl_status status = read_or_catch(&reader);
    libjpeg.jpeg_destroy_decompress(&reader.jpeg);
    return status;
}
#else
#define decode_large vxl_decode_with_stb
#endif

enum { BASELINE = 0xC0, PROGRESSIVE = 0xC2, LAST_FRAME_KIND = 0xCF };

/* Stray bytes between segments are passed over. */
static vxl_status find_frame_header(vxl_decoding *image, const uint8_t **segment) {
    enum { FRAME_HEADER_BYTES = 10, HUFFMAN_TABLES = 0xC4, ARITHMETIC_TABLES = 0xCC, START_OF_SCAN = 0xDA };
    for (size_t offset = 2;;) {
        VXL_TRY(vxl_image_bytes(image, offset, FRAME_HEADER_BYTES, segment));
        const uint8_t kind = (*segment)[1];
        if ((*segment)[0] != 0xFF || kind == 0xFF || kind == 0)
            offset++;
        else if (kind == START_OF_SCAN)
            return VXL_BAD_HEADER(image);
        else if (kind >= BASELINE && kind <= LAST_FRAME_KIND && kind != HUFFMAN_TABLES &&
                 kind != ARITHMETIC_TABLES)
            return VXL_OK;
        else
            offset += 2 + vxl_big16(*segment + 2);
    }
}

vxl_status vxl_decode_jpeg(vxl_decoding *image) {
    enum { MOST_PIXELS_A_BYTE = 8 * 64 }; /* each block of 64 takes a bit at least */
    const uint8_t *frame = NULL;
    VXL_TRY(find_frame_header(image, &frame));
    if (frame[1] > PROGRESSIVE || frame[4] != 8)
        return VXL_UNSUPPORTED(image, "a lossless, arithmetic-coded or 12-bit JPEG");
    const uint64_t width = vxl_big16(frame + 7);
    const uint64_t height = vxl_big16(frame + 5);
    const bool has_inks = frame[9] == 4; /* stb needs Adobe's marker to know them */
    VXL_TRY(vxl_set_image_size(image, width, height, width * height / MOST_PIXELS_A_BYTE));
    if (!image->sink)
        return VXL_OK;
    return vxl_is_small_image(image) && !has_inks ? vxl_decode_with_stb(image) : decode_large(image);
}
