/* TIFF and BigTIFF through libtiff, which unpacks the strips and tiles. Only the first image is read. */
#include "import/images/tiff.h"
#include "base/library.h"

#ifdef VXL_TIFF_FILE
#include <errno.h>
#include <stdio.h>
#include <tiffio.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(TIFFOpenOptionsAlloc) X(TIFFOpenOptionsSetErrorHandlerExtR) X(TIFFOpenOptionsSetWarningHandlerExtR) \
    X(TIFFOpenOptionsSetMaxSingleMemAlloc) X(TIFFClientOpenExt) X(TIFFOpenOptionsFree) X(TIFFReadTile) \
    X(TIFFReadEncodedStrip) X(TIFFComputeStrip) X(TIFFReadScanline) X(TIFFClose) X(TIFFGetField)           \
    X(TIFFIsCODECConfigured) X(TIFFSetField) X(TIFFIsTiled) X(TIFFTileRowSize64) X(TIFFScanlineSize64)
/* clang-format on */
VXL_LIBRARY(libtiff, VXL_TIFF_FILE, FUNCTIONS);

typedef struct tiff_reader {
    vxl_decoding *image;
    TIFF *tiff;
    vxl_status status;   /* of reading the file */
    char complaint[128]; /* libtiff's last message */

    uint32_t width, height, orientation; /* as stored */
    vxl_tiff_pixels pixels;
    uint16_t samples[VXL_TIFF_MOST_CHANNELS]; /* which one of a pixel's each channel is */
    bool has_planes, has_tiles;
    /* A block is what is unpacked at once: a tile, a strip if there are planes, or else one row. */
    uint32_t block_width, block_height;
    size_t block_stride;
    uint8_t *blocks[VXL_TIFF_MOST_CHANNELS];
} tiff_reader;

static uint16_t short_field(const tiff_reader *reader, uint32_t tag, uint16_t if_absent) {
    libtiff.TIFFGetField(reader->tiff, tag, &if_absent);
    return if_absent;
}

static uint32_t long_field(const tiff_reader *reader, uint32_t tag, uint32_t if_absent) {
    libtiff.TIFFGetField(reader->tiff, tag, &if_absent);
    return if_absent;
}

static vxl_status read_colours(tiff_reader *reader, uint16_t samples) {
    vxl_tiff_pixels *pixels = &reader->pixels;
    uint16_t kind =
        short_field(reader, TIFFTAG_PHOTOMETRIC, samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    const uint16_t compression = short_field(reader, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (!libtiff.TIFFIsCODECConfigured(compression) || compression == COMPRESSION_OJPEG)
        return VXL_UNSUPPORTED(reader->image,
                               "a TIFF with an obsolete compression, or one that this libtiff lacks");
    if (kind == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !reader->has_planes &&
        libtiff.TIFFSetField(reader->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        kind = PHOTOMETRIC_RGB;
    if (kind == PHOTOMETRIC_SEPARATED && short_field(reader, TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK)
        pixels->colours = VXL_TIFF_CMYK;
    else if (kind == PHOTOMETRIC_RGB || kind == PHOTOMETRIC_PALETTE)
        pixels->colours = kind == PHOTOMETRIC_RGB ? VXL_TIFF_RGB : VXL_TIFF_PALETTE;
    else if (kind == PHOTOMETRIC_MINISBLACK || kind == PHOTOMETRIC_MINISWHITE)
        pixels->colours = kind == PHOTOMETRIC_MINISBLACK ? VXL_TIFF_GREY : VXL_TIFF_INVERTED_GREY;
    else
        return VXL_UNSUPPORTED(reader->image, "a TIFF in colours such as Lab or YCbCr");
    pixels->channels = pixels->colours == VXL_TIFF_CMYK ? 4 : pixels->colours == VXL_TIFF_RGB ? 3 : 1;
    return samples >= pixels->channels ? VXL_OK : VXL_BAD_HEADER(reader->image);
}

/* The extra samples are a pixel's last. The first of them that is declared as alpha counts. */
static void find_channels(tiff_reader *reader, uint16_t samples) {
    vxl_tiff_pixels *pixels = &reader->pixels;
    uint16_t extras = 0;
    const uint16_t *kinds = NULL;
    libtiff.TIFFGetField(reader->tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    for (size_t i = 0; i < pixels->channels; i++)
        reader->samples[i] = (uint16_t)i;
    for (int i = 0; i < extras && !pixels->has_alpha; i++) {
        if (kinds[i] == EXTRASAMPLE_UNSPECIFIED || samples - extras + i < (int)pixels->channels)
            continue;
        pixels->has_alpha = true;
        pixels->is_premultiplied = kinds[i] == EXTRASAMPLE_ASSOCALPHA;
        reader->samples[pixels->channels++] = (uint16_t)(samples - extras + i);
    }
    pixels->step = reader->has_planes ? 1 : samples;
    for (size_t i = 0; !reader->has_planes && i < pixels->channels; i++)
        pixels->firsts[i] = reader->samples[i];
}

static vxl_status read_pixel_layout(tiff_reader *reader) {
    enum { MOST_SAMPLES = 64 };
    vxl_tiff_pixels *pixels = &reader->pixels;
    const uint16_t samples = short_field(reader, TIFFTAG_SAMPLESPERPIXEL, 1);
    const uint16_t format = short_field(reader, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const uint32_t bits = pixels->bits = short_field(reader, TIFFTAG_BITSPERSAMPLE, 1);
    reader->has_planes = samples > 1 && short_field(reader, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    pixels->is_float = format == SAMPLEFORMAT_IEEEFP;
    if (samples > MOST_SAMPLES)
        return VXL_UNSUPPORTED(reader->image, "a TIFF of over 64 samples a pixel");
    VXL_TRY(read_colours(reader, samples));
    if (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID && !pixels->is_float)
        return VXL_UNSUPPORTED(reader->image, "a TIFF of signed or complex numbers");
    if (pixels->is_float ? bits != 16 && bits != 32 && bits != 64 : bits == 0 || (bits > 16 && bits != 32))
        return VXL_UNSUPPORTED(reader->image, "a TIFF with an unusual number of bits a sample");
    find_channels(reader, samples);
    return VXL_OK;
}

/* A palette's values have 16 bits, but some programs write 8. */
static vxl_status read_palette(tiff_reader *reader) {
    const uint16_t *red = NULL;
    const uint16_t *green = NULL;
    const uint16_t *blue = NULL;
    if (reader->pixels.bits > 16 ||
        !libtiff.TIFFGetField(reader->tiff, TIFFTAG_COLORMAP, &red, &green, &blue))
        return VXL_BAD_HEADER(reader->image);
    const size_t count = (size_t)1 << reader->pixels.bits;
    uint32_t *palette = NULL;
    VXL_TRY(vxl_image_scratch(reader->image, count * sizeof *palette, &palette));
    int shift = 0;
    for (size_t i = 0; i < count; i++)
        shift = (red[i] | green[i] | blue[i]) > UINT8_MAX ? 8 : shift;
    for (size_t i = 0; i < count; i++)
        palette[i] =
            vxl_texel((uint32_t)red[i] >> shift, (uint32_t)green[i] >> shift, (uint32_t)blue[i] >> shift, 0);
    reader->pixels.palette = palette;
    return VXL_OK;
}

static vxl_status read_block_layout(tiff_reader *reader) {
    const uint32_t strip_rows = long_field(reader, TIFFTAG_ROWSPERSTRIP, UINT32_MAX);
    reader->has_tiles = libtiff.TIFFIsTiled(reader->tiff);
    reader->block_width = reader->has_tiles ? long_field(reader, TIFFTAG_TILEWIDTH, 0) : reader->width;
    reader->block_height = reader->has_tiles    ? long_field(reader, TIFFTAG_TILELENGTH, 0)
                           : reader->has_planes ? (uint32_t)vxl_min_size(strip_rows, reader->height)
                                                : 1;
    reader->block_stride = reader->has_tiles ? libtiff.TIFFTileRowSize64(reader->tiff)
                                             : libtiff.TIFFScanlineSize64(reader->tiff);
    if (reader->block_width == 0 || reader->block_height == 0 ||
        reader->block_stride <
            ((size_t)reader->block_width * reader->pixels.step * reader->pixels.bits + 7) / 8)
        return VXL_BAD_HEADER(reader->image);
    return VXL_OK;
}

static tmsize_t on_read(thandle_t handle, void *data, tmsize_t count) {
    tiff_reader *reader = handle;
    const vxl_input *file = reader->image->file;
    if (reader->status == VXL_OK)
        reader->status =
            reader->image->offset > file->bytes || (size_t)count > file->bytes - reader->image->offset
                ? VXL_TRUNCATED(reader->image)
                : vxl_input_read(reader->image->context, file, reader->image->offset, data, (size_t)count);
    reader->image->offset += (size_t)count;
    return reader->status == VXL_OK ? count : 0;
}

static toff_t on_size(thandle_t handle) {
    return ((const tiff_reader *)handle)->image->file->bytes;
}

static toff_t on_seek(thandle_t handle, toff_t offset, int from) {
    tiff_reader *reader = handle;
    reader->image->offset = offset + (from == SEEK_CUR   ? reader->image->offset
                                      : from == SEEK_END ? on_size(handle)
                                                         : 0);
    return reader->image->offset;
}

static int on_close(thandle_t handle) {
    (void)handle;
    return 0;
}

/* Returning 1 keeps a message from the process's own handlers, which print it. */
VXL_PRINTF(4, 0)
static int on_message(TIFF *tiff, void *handle, const char *module, const char *format, va_list values) {
    (void)tiff;
    (void)module;
    tiff_reader *reader = handle;
    if (reader)
        vsnprintf(reader->complaint, sizeof reader->complaint, format, values);
    for (char *letter = reader ? reader->complaint : NULL; letter && *letter; letter++)
        *letter = (char)(*letter < ' ' || *letter > '~' ? ' ' : *letter);
    return 1;
}

/* The status of a call to libtiff, before which errno was 0. libtiff goes on without a tag that it cannot
 * read or hold. */
static vxl_status outcome(tiff_reader *reader, bool has_succeeded) {
    VXL_TRY(reader->status);
    if (errno == ENOMEM)
        return VXL_OUT_OF_MEMORY(reader->image->context);
    return has_succeeded
               ? VXL_OK
               : VXL_UNDECODABLE(reader->image, *reader->complaint ? reader->complaint : "it is damaged");
}

static vxl_status open_tiff(tiff_reader *reader) {
    enum { LEAST_ALLOCATION_LIMIT = 256 << 20 };
    TIFFOpenOptions *options = libtiff.TIFFOpenOptionsAlloc();
    if (!options)
        return VXL_OUT_OF_MEMORY(reader->image->context);
    libtiff.TIFFOpenOptionsSetErrorHandlerExtR(options, on_message, reader);
    libtiff.TIFFOpenOptionsSetWarningHandlerExtR(options, on_message, NULL);
    libtiff.TIFFOpenOptionsSetMaxSingleMemAlloc(options,
                                                (tmsize_t)(LEAST_ALLOCATION_LIMIT + 2 * on_size(reader)));
    errno = 0;
    reader->tiff = libtiff.TIFFClientOpenExt("TIFF", "rm", reader, on_read, on_read, on_seek, on_close,
                                             on_size, NULL, NULL, options);
    libtiff.TIFFOpenOptionsFree(options);
    return outcome(reader, reader->tiff);
}

static size_t planes_of(const tiff_reader *reader) {
    return reader->has_planes ? reader->pixels.channels : 1;
}

static vxl_status unpack_block(tiff_reader *reader, uint32_t x, uint32_t y, size_t plane) {
    TIFF *tiff = reader->tiff;
    uint8_t *block = reader->blocks[plane];
    const uint16_t sample = reader->samples[plane];
    const tmsize_t bytes = (tmsize_t)(reader->block_stride * reader->block_height);
    errno = 0;
    const tmsize_t result =
        reader->has_tiles ? libtiff.TIFFReadTile(tiff, block, x, y, 0, sample)
        : reader->has_planes
            ? libtiff.TIFFReadEncodedStrip(tiff, libtiff.TIFFComputeStrip(tiff, y, sample), block, bytes)
            : libtiff.TIFFReadScanline(tiff, block, y, 0);
    return outcome(reader, result > 0);
}

/* Reads the row of blocks that starts at row `top`. */
static vxl_status read_band(tiff_reader *reader, uint32_t top, size_t height, uint32_t *band) {
    for (size_t left = 0; left < reader->width; left += reader->block_width) {
        for (size_t plane = 0; plane < planes_of(reader); plane++)
            VXL_TRY(unpack_block(reader, (uint32_t)left, top, plane));
        for (size_t y = 0; y < height; y++) {
            const uint8_t *rows[VXL_TIFF_MOST_CHANNELS];
            for (size_t i = 0; i < reader->pixels.channels; i++)
                rows[i] = reader->blocks[reader->has_planes ? i : 0] + y * reader->block_stride;
            vxl_convert_tiff_row(&reader->pixels, rows,
                                 vxl_min_size(reader->block_width, reader->width - left),
                                 band + y * reader->width + left);
        }
    }
    return vxl_poll(reader->image->context);
}

static bool is_transposed(const tiff_reader *reader) {
    return reader->orientation >= ORIENTATION_LEFTTOP;
}

static vxl_status emit_upright(const tiff_reader *reader, const uint32_t *stored) {
    vxl_decoding *image = reader->image;
    /* The corner where the first pixel belongs, clockwise from the top left. */
    const uint32_t corner = (reader->orientation - 1) % 4;
    for (size_t y = 0; y < image->height; y++) {
        const size_t line = corner >= 2 ? image->height - 1 - y : y;
        for (size_t x = 0; x < image->width; x++)
            image->row[x] =
                is_transposed(reader) ? stored[x * reader->width + line] : stored[line * reader->width + x];
        if (corner == 1 || corner == 2)
            vxl_mirror_row(image->row, image->width);
        VXL_TRY(vxl_emit_rows(image, image->row, 1));
    }
    return VXL_OK;
}

/* An image that is stored turned or mirrored is held whole. */
static vxl_status read_rows(tiff_reader *reader) {
    const bool is_upright = reader->orientation == ORIENTATION_TOPLEFT;
    const size_t held_rows = is_upright ? vxl_min_size(reader->block_height, reader->height) : reader->height;
    uint32_t *held = NULL;
    VXL_TRY(vxl_image_scratch(reader->image, held_rows * reader->width * sizeof *held, &held));
    for (size_t y = 0; y < reader->height; y += reader->block_height) {
        const size_t count = vxl_min_size(reader->block_height, reader->height - y);
        VXL_TRY(read_band(reader, (uint32_t)y, count, is_upright ? held : held + y * reader->width));
        if (is_upright)
            VXL_TRY(vxl_emit_rows(reader->image, held, (uint32_t)count));
    }
    return is_upright ? VXL_OK : emit_upright(reader, held);
}

static vxl_status read_tiff(tiff_reader *reader) {
    vxl_decoding *image = reader->image;
    VXL_TRY(open_tiff(reader));
    reader->width = long_field(reader, TIFFTAG_IMAGEWIDTH, 0);
    reader->height = long_field(reader, TIFFTAG_IMAGELENGTH, 0);
    reader->orientation = short_field(reader, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    VXL_TRY(read_pixel_layout(reader));
    if (reader->pixels.colours == VXL_TIFF_PALETTE)
        VXL_TRY(read_palette(reader));
    if (reader->pixels.is_float)
        VXL_TRY(vxl_make_srgb_table(image, &reader->pixels.srgb));
    VXL_TRY(read_block_layout(reader));
    VXL_TRY(is_transposed(reader) ? vxl_set_image_size(image, reader->height, reader->width, 0)
                                  : vxl_set_image_size(image, reader->width, reader->height, 0));
    if (!image->sink)
        return VXL_OK;
    VXL_TRY(vxl_check_image_block(image, (double)reader->block_stride * reader->block_height *
                                             (double)planes_of(reader)));
    for (size_t i = 0; i < planes_of(reader); i++)
        VXL_TRY(vxl_image_scratch(image, reader->block_stride * reader->block_height, &reader->blocks[i]));
    return read_rows(reader);
}

vxl_status vxl_decode_tiff(vxl_decoding *image) {
    VXL_TRY(vxl_library_load(image->context, &libtiff_library));
    tiff_reader reader = {image};
    const vxl_status status = read_tiff(&reader);
    if (reader.tiff)
        libtiff.TIFFClose(reader.tiff);
    return status;
}
#else
vxl_status vxl_decode_tiff(vxl_decoding *image) {
    return VXL_FAIL_WITHOUT(image->context, "TIFF", "libtiff");
}
#endif
