/* PNG, row by row through libpng. Checksums are ignored, as they are by stb, which takes the small ones. */
#include "import/images/decoding.h"

enum { SIGNATURE_BYTES = 8, CHUNK_HEAD_BYTES = 8, CHUNK_FRAME_BYTES = 12, MOST_DEFLATE_RATIO = 1032 };

#ifdef VXL_PNG_FILE
#include "base/library.h"

#include <errno.h>
#include <png.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(png_create_read_struct) X(png_create_info_struct) X(png_destroy_read_struct) X(png_get_error_ptr) \
    X(png_set_error_fn) X(png_set_read_fn) X(png_set_crc_action) X(png_set_option) X(png_read_info) \
    X(png_set_expand) X(png_set_strip_16) X(png_set_gray_to_rgb) X(png_set_filler) \
    X(png_set_interlace_handling) X(png_read_update_info) X(png_get_rowbytes) X(png_read_row) \
    X(png_get_current_row_number) X(png_get_current_pass_number)
/* clang-format on */
VXL_LIBRARY(libpng, VXL_PNG_FILE, FUNCTIONS);

typedef struct png_reader {
    vxl_decoding *image;
    png_structp png;
    png_infop info;
    jmp_buf on_failure;
    vxl_status status;
    size_t chunk_end;
    size_t row_end; /* no row can need bytes beyond this */
    bool is_in_last_chunk;
    uint32_t *last_row;
} png_reader;

static void stop_unless_ok(png_reader *reader, vxl_status status) {
    reader->status = status;
    if (status != VXL_OK)
        longjmp(reader->on_failure, 1);
}

static void on_error(png_structp png, const char *message) {
    png_reader *reader = libpng.png_get_error_ptr(png);
    vxl_decoding *image = reader->image;
    stop_unless_ok(reader,
                   errno == ENOMEM ? VXL_OUT_OF_MEMORY(image->context) : VXL_UNDECODABLE(image, message));
}

/* Without memory for it, libpng goes on without a chunk such as tRNS. */
static void on_warning(png_structp png, const char *message) {
    if (errno == ENOMEM)
        on_error(png, message);
}

/* Ignores warnings while libpng makes its structs, when a failure shows as NULL. */
static void stay_silent(png_structp png, const char *message) {
    (void)png;
    (void)message;
}

/* Passes over the chunks that do not change a pixel, so that no fault in them can stop libpng. */
static vxl_status enter_next_chunk(png_reader *reader) {
    const uint8_t *head = NULL;
    do {
        reader->image->offset = reader->chunk_end;
        VXL_TRY(vxl_image_bytes(reader->image, reader->image->offset, CHUNK_HEAD_BYTES, &head));
        reader->chunk_end = reader->image->offset + CHUNK_FRAME_BYTES + vxl_big32(head);
    } while (head[4] >= 'a' && memcmp(head + 4, "tRNS", 4) != 0);
    if (reader->image->offset + CHUNK_FRAME_BYTES > reader->image->file->bytes)
        return VXL_TRUNCATED(reader->image);
    reader->is_in_last_chunk = memcmp(head + 4, "IEND", 4) == 0;
    return VXL_OK;
}

static vxl_status copy_bytes(png_reader *reader, uint8_t *data, size_t count) {
    if (reader->image->offset == reader->chunk_end)
        VXL_TRY(enter_next_chunk(reader));
    const uint8_t *bytes = NULL;
    VXL_TRY(vxl_image_take(reader->image, count, &bytes));
    memcpy(data, bytes, count);
    return reader->image->offset <= reader->row_end
               ? VXL_OK
               : VXL_UNDECODABLE(reader->image, "it holds far more data than its pixels need");
}

static void on_read(png_structp png, png_bytep data, size_t count) {
    png_reader *reader = libpng.png_get_error_ptr(png);
    stop_unless_ok(reader, copy_bytes(reader, data, count));
}

/* Reads the header, asks for RGBA, and returns the number of passes. */
static int start_reading(png_reader *reader) {
    png_structp png = reader->png;
    libpng.png_set_read_fn(png, reader, on_read);
    libpng.png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    libpng.png_set_option(png, PNG_MAXIMUM_INFLATE_WINDOW, PNG_OPTION_ON);
#ifdef PNG_IGNORE_ADLER32
    libpng.png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
#endif
    libpng.png_read_info(png, reader->info);
    libpng.png_set_expand(png);
    libpng.png_set_strip_16(png);
    libpng.png_set_gray_to_rgb(png);
    libpng.png_set_filler(png, UINT8_MAX, PNG_FILLER_AFTER);
    const int passes = libpng.png_set_interlace_handling(png);
    libpng.png_read_update_info(png, reader->info);
    return passes;
}

/* With the last row libpng inflates all that is left, however much that is. */
static void read_row(png_reader *reader, uint32_t *row, bool may_be_last) {
    enum { MOST_BYTES_A_PIXEL = 9, SLACK = 128 << 10 };
    reader->row_end =
        may_be_last ? reader->image->offset + MOST_BYTES_A_PIXEL * reader->image->width + SLACK : SIZE_MAX;
    errno = 0;
    libpng.png_read_row(reader->png, (png_bytep)row, NULL);
}

/* Reads all rows, and emits all but the last. */
static vxl_status read_rows(png_reader *reader) {
    vxl_decoding *image = reader->image;
    const int passes = start_reading(reader);
    if (libpng.png_get_rowbytes(reader->png, reader->info) != image->width * sizeof *image->row)
        return VXL_BAD_HEADER(image);
    const size_t stride = passes > 1 ? image->width : 0; /* an interlaced image is held whole */
    uint32_t *rows = image->row;
    if (passes > 1)
        VXL_TRY(vxl_image_scratch(image, stride * image->height * sizeof *rows, &rows));
    reader->last_row = rows + (image->height - 1) * stride;
    for (int pass = 1; pass <= passes; pass++) {
        for (size_t y = 0; y < image->height; y++) {
            const bool is_last = y + 1 == image->height;
            read_row(reader, rows + y * stride, is_last);
            VXL_TRY(pass == passes && !is_last ? vxl_emit_rows(image, rows + y * stride, 1)
                                               : vxl_poll(image->context));
        }
    }
    while (!reader->is_in_last_chunk)
        VXL_TRY(enter_next_chunk(reader));
    return VXL_OK;
}

/* Some encoders leave out the checksum that ends the data. libpng fails on that with every pixel read. */
static bool lacks_only_checksum(const png_reader *reader) {
    return reader->is_in_last_chunk &&
           (libpng.png_get_current_row_number(reader->png) == reader->image->height ||
            libpng.png_get_current_pass_number(reader->png) == PNG_INTERLACE_ADAM7_PASSES);
}

static vxl_status read_or_catch(png_reader *reader) {
    if (setjmp(reader->on_failure))
        return reader->status == VXL_ERROR_DATA && lacks_only_checksum(reader) ? VXL_OK : reader->status;
    return read_rows(reader);
}

static vxl_status decode_large(vxl_decoding *image) {
    VXL_TRY(vxl_library_load(image->context, &libpng_library));
    png_reader reader = {image, .chunk_end = SIGNATURE_BYTES, .row_end = SIZE_MAX};
    errno = 0;
    reader.png = libpng.png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, stay_silent);
    reader.info = libpng.png_create_info_struct(reader.png);
    libpng.png_set_error_fn(reader.png, &reader, on_error, on_warning);
    const vxl_status status = reader.info ? read_or_catch(&reader) : VXL_OUT_OF_MEMORY(image->context);
    libpng.png_destroy_read_struct(&reader.png, &reader.info, NULL);
    return status == VXL_OK ? vxl_emit_rows(image, reader.last_row, 1) : status;
}
#else
#define decode_large vxl_decode_with_stb
#endif

vxl_status vxl_decode_png(vxl_decoding *image) {
    enum { APPLE_CHUNK_BYTES = CHUNK_FRAME_BYTES + 4, HEADER_BYTES = 13 };
    static const uint8_t channels_of_kind[8] = {1, 0, 3, 1, 2, 0, 4};
    /* Xcode writes a variant that only stb reads. */
    const bool is_apples = memcmp(image->head + SIGNATURE_BYTES + 4, "CgBI", 4) == 0;
    const uint8_t *chunk = NULL;
    VXL_TRY(vxl_image_bytes(image, SIGNATURE_BYTES + (is_apples ? APPLE_CHUNK_BYTES : 0),
                            CHUNK_HEAD_BYTES + HEADER_BYTES, &chunk));
    if (memcmp(chunk + 4, "IHDR", 4) != 0 || chunk[16] > 16)
        return VXL_BAD_HEADER(image);
    const uint64_t width = vxl_big32(chunk + 8);
    const uint64_t height = vxl_big32(chunk + 12);
    const uint64_t bits = width * height * chunk[16] * channels_of_kind[chunk[17] % 8];
    VXL_TRY(vxl_set_image_size(image, width, height, bits / 8 / MOST_DEFLATE_RATIO));
    if (!image->sink)
        return VXL_OK;
    return is_apples || vxl_is_small_image(image) ? vxl_decode_with_stb(image) : decode_large(image);
}
