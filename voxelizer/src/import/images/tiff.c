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

static uint16_t short_field(TIFF *tiff, uint32_t tag, uint16_t if_absent) {
    libtiff.TIFFGetField(tiff, tag, &if_absent);
    return if_absent;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag, uint32_t if_absent) {
    libtiff.TIFFGetField(tiff, tag, &if_absent);
    return if_absent;
}

static vxl_status read_colours(vxl_decoding *image, TIFF *tiff, vxl_tiff_layout *layout, uint16_t samples) {
    vxl_tiff_pixels *pixels = &layout->pixels;
    uint16_t kind =
        short_field(tiff, TIFFTAG_PHOTOMETRIC, samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    const uint16_t compression = short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (!libtiff.TIFFIsCODECConfigured(compression) || compression == COMPRESSION_OJPEG)
        return VXL_UNSUPPORTED(image, "a TIFF with an obsolete compression, or one that this libtiff lacks");
    if (kind == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !layout->has_planes &&
        libtiff.TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        kind = PHOTOMETRIC_RGB;
    if (kind == PHOTOMETRIC_SEPARATED && short_field(tiff, TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK)
        pixels->colours = VXL_TIFF_CMYK;
    else if (kind == PHOTOMETRIC_RGB || kind == PHOTOMETRIC_PALETTE)
        pixels->colours = kind == PHOTOMETRIC_RGB ? VXL_TIFF_RGB : VXL_TIFF_PALETTE;
    else if (kind == PHOTOMETRIC_MINISBLACK || kind == PHOTOMETRIC_MINISWHITE)
        pixels->colours = kind == PHOTOMETRIC_MINISBLACK ? VXL_TIFF_GREY : VXL_TIFF_INVERTED_GREY;
    else
        return VXL_UNSUPPORTED(image, "a TIFF in colours such as Lab or YCbCr");
    pixels->channels = pixels->colours == VXL_TIFF_CMYK ? 4 : pixels->colours == VXL_TIFF_RGB ? 3 : 1;
    return samples >= pixels->channels ? VXL_OK : VXL_BAD_HEADER(image);
}

/* The extra samples are a pixel's last. The first of them that is declared as alpha counts. */
static void find_channels(TIFF *tiff, vxl_tiff_layout *layout, uint16_t samples) {
    vxl_tiff_pixels *pixels = &layout->pixels;
    uint16_t extras = 0;
    const uint16_t *kinds = NULL;
    libtiff.TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    for (size_t i = 0; i < pixels->channels; i++)
        layout->samples[i] = (uint16_t)i;
    for (int i = 0; i < extras && !pixels->has_alpha; i++) {
        if (kinds[i] == EXTRASAMPLE_UNSPECIFIED || samples - extras + i < (int)pixels->channels)
            continue;
        pixels->has_alpha = true;
        pixels->is_premultiplied = kinds[i] == EXTRASAMPLE_ASSOCALPHA;
        layout->samples[pixels->channels++] = (uint16_t)(samples - extras + i);
    }
    pixels->step = layout->has_planes ? 1 : samples;
    for (size_t i = 0; !layout->has_planes && i < pixels->channels; i++)
        pixels->firsts[i] = layout->samples[i];
}

static vxl_status read_pixel_layout(vxl_decoding *image, TIFF *tiff, vxl_tiff_layout *layout) {
    enum { MOST_SAMPLES = 64 };
    vxl_tiff_pixels *pixels = &layout->pixels;
    const uint16_t samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    const uint16_t format = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const uint32_t bits = pixels->bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1);
    layout->has_planes = samples > 1 && short_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    pixels->is_float = format == SAMPLEFORMAT_IEEEFP;
    if (samples > MOST_SAMPLES)
        return VXL_UNSUPPORTED(image, "a TIFF of over 64 samples a pixel");
    VXL_TRY(read_colours(image, tiff, layout, samples));
    if (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID && !pixels->is_float)
        return VXL_UNSUPPORTED(image, "a TIFF of signed or complex numbers");
    if (pixels->is_float ? bits != 16 && bits != 32 && bits != 64 : bits == 0 || (bits > 16 && bits != 32))
        return VXL_UNSUPPORTED(image, "a TIFF with an unusual number of bits a sample");
    find_channels(tiff, layout, samples);
    return VXL_OK;
}

/* A palette's values have 16 bits, but some programs write 8. */
static vxl_status read_palette(vxl_decoding *image, TIFF *tiff, vxl_tiff_layout *layout) {
    const uint16_t *red = NULL;
    const uint16_t *green = NULL;
    const uint16_t *blue = NULL;
    if (layout->pixels.bits > 16 || !libtiff.TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue))
        return VXL_BAD_HEADER(image);
    const size_t count = (size_t)1 << layout->pixels.bits;
    uint32_t *palette = NULL;
    VXL_TRY(vxl_image_scratch(image, count * sizeof *palette, &palette));
    int shift = 0;
    for (size_t i = 0; i < count; i++)
        shift = (red[i] | green[i] | blue[i]) > UINT8_MAX ? 8 : shift;
    for (size_t i = 0; i < count; i++)
        palette[i] =
            vxl_texel((uint32_t)red[i] >> shift, (uint32_t)green[i] >> shift, (uint32_t)blue[i] >> shift, 0);
    layout->pixels.palette = palette;
    return VXL_OK;
}

static vxl_status read_block_layout(vxl_decoding *image, TIFF *tiff, vxl_tiff_layout *layout) {
    const uint32_t strip_rows = long_field(tiff, TIFFTAG_ROWSPERSTRIP, UINT32_MAX);
    layout->has_tiles = libtiff.TIFFIsTiled(tiff);
    layout->block_width = layout->has_tiles ? long_field(tiff, TIFFTAG_TILEWIDTH, 0) : layout->width;
    layout->block_height = layout->has_tiles    ? long_field(tiff, TIFFTAG_TILELENGTH, 0)
                           : layout->has_planes ? (uint32_t)vxl_min_size(strip_rows, layout->height)
                                                : 1;
    layout->block_stride =
        layout->has_tiles ? libtiff.TIFFTileRowSize64(tiff) : libtiff.TIFFScanlineSize64(tiff);
    if (layout->block_width == 0 || layout->block_height == 0 ||
        layout->block_stride <
            ((size_t)layout->block_width * layout->pixels.step * layout->pixels.bits + 7) / 8)
        return VXL_BAD_HEADER(image);
    return VXL_OK;
}

/* Fills a zeroed `layout` from the tags of the first image. */
static vxl_status read_layout(vxl_decoding *image, TIFF *tiff, vxl_tiff_layout *layout) {
    layout->width = long_field(tiff, TIFFTAG_IMAGEWIDTH, 0);
    layout->height = long_field(tiff, TIFFTAG_IMAGELENGTH, 0);
    layout->orientation = short_field(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    VXL_TRY(read_pixel_layout(image, tiff, layout));
    if (layout->pixels.colours == VXL_TIFF_PALETTE)
        VXL_TRY(read_palette(image, tiff, layout));
    if (layout->pixels.is_float)
        VXL_TRY(vxl_make_srgb_table(image, &layout->pixels.srgb));
    return read_block_layout(image, tiff, layout);
}

typedef struct tiff_reader {
    vxl_decoding *image;
    TIFF *tiff;
    uint64_t offset;
    vxl_status status;   /* of reading the file */
    char complaint[128]; /* libtiff's last message */

    vxl_tiff_layout layout;
    uint8_t *blocks[VXL_TIFF_MOST_CHANNELS];
} tiff_reader;

static tmsize_t on_read(thandle_t handle, void *data, tmsize_t count) {
    tiff_reader *reader = handle;
    const vxl_input *file = reader->image->file;
    if (reader->status == VXL_OK)
        reader->status =
            reader->offset > file->bytes || (size_t)count > file->bytes - reader->offset
                ? VXL_TRUNCATED(reader->image)
                : vxl_input_read(reader->image->context, file, reader->offset, data, (size_t)count);
    reader->offset += (size_t)count;
    return reader->status == VXL_OK ? count : 0;
}

static toff_t on_size(thandle_t handle) {
    return ((const tiff_reader *)handle)->image->file->bytes;
}

static toff_t on_seek(thandle_t handle, toff_t offset, int from) {
    tiff_reader *reader = handle;
    reader->offset = offset + (from == SEEK_CUR ? reader->offset : from == SEEK_END ? on_size(handle) : 0);
    return reader->offset;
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

static size_t planes_of(const vxl_tiff_layout *layout) {
    return layout->has_planes ? layout->pixels.channels : 1;
}

static vxl_status make_blocks(tiff_reader *reader) {
    const vxl_tiff_layout *layout = &reader->layout;
    VXL_TRY(vxl_check_image_block(reader->image, (double)layout->block_stride * layout->block_height *
                                                     (double)planes_of(layout)));
    for (size_t i = 0; i < planes_of(layout); i++)
        VXL_TRY(vxl_image_scratch(reader->image, layout->block_stride * layout->block_height,
                                  &reader->blocks[i]));
    return VXL_OK;
}

static vxl_status unpack_block(tiff_reader *reader, uint32_t x, uint32_t y, size_t plane) {
    const vxl_tiff_layout *layout = &reader->layout;
    TIFF *tiff = reader->tiff;
    uint8_t *block = reader->blocks[plane];
    const uint16_t sample = layout->samples[plane];
    const tmsize_t bytes = (tmsize_t)(layout->block_stride * layout->block_height);
    errno = 0;
    const tmsize_t result =
        layout->has_tiles ? libtiff.TIFFReadTile(tiff, block, x, y, 0, sample)
        : layout->has_planes
            ? libtiff.TIFFReadEncodedStrip(tiff, libtiff.TIFFComputeStrip(tiff, y, sample), block, bytes)
            : libtiff.TIFFReadScanline(tiff, block, y, 0);
    return outcome(reader, result > 0);
}

/* Reads the row of blocks that starts at row `top`. */
static vxl_status read_band(tiff_reader *reader, uint32_t top, size_t height, uint32_t *band) {
    const vxl_tiff_layout *layout = &reader->layout;
    for (size_t left = 0; left < layout->width; left += layout->block_width) {
        for (size_t plane = 0; plane < planes_of(layout); plane++)
            VXL_TRY(unpack_block(reader, (uint32_t)left, top, plane));
        for (size_t y = 0; y < height; y++) {
            const uint8_t *rows[VXL_TIFF_MOST_CHANNELS];
            for (size_t i = 0; i < layout->pixels.channels; i++)
                rows[i] = reader->blocks[layout->has_planes ? i : 0] + y * layout->block_stride;
            vxl_convert_tiff_row(&layout->pixels, rows,
                                 vxl_min_size(layout->block_width, layout->width - left),
                                 band + y * layout->width + left);
        }
    }
    return vxl_poll(reader->image->context);
}

static bool is_transposed(const vxl_tiff_layout *layout) {
    return layout->orientation >= ORIENTATION_LEFTTOP;
}

static vxl_status emit_upright(const tiff_reader *reader, const uint32_t *stored) {
    const vxl_tiff_layout *layout = &reader->layout;
    vxl_decoding *image = reader->image;
    const uint32_t corner =
        (layout->orientation - 1) % 4; /* where the first pixel belongs, clockwise from the top left */
    for (size_t y = 0; y < image->height; y++) {
        const size_t line = corner >= 2 ? image->height - 1 - y : y;
        for (size_t x = 0; x < image->width; x++)
            image->row[x] =
                is_transposed(layout) ? stored[x * layout->width + line] : stored[line * layout->width + x];
        if (corner == 1 || corner == 2)
            vxl_mirror_row(image->row, image->width);
        VXL_TRY(vxl_emit_rows(image, image->row, 1));
    }
    return VXL_OK;
}

/* An image that is stored turned or mirrored is held whole. */
static vxl_status read_rows(tiff_reader *reader) {
    const vxl_tiff_layout *layout = &reader->layout;
    const bool is_upright = layout->orientation == ORIENTATION_TOPLEFT;
    const size_t held_rows = is_upright ? vxl_min_size(layout->block_height, layout->height) : layout->height;
    uint32_t *held = NULL;
    VXL_TRY(vxl_image_scratch(reader->image, held_rows * layout->width * sizeof *held, &held));
    for (size_t y = 0; y < layout->height; y += layout->block_height) {
        const size_t count = vxl_min_size(layout->block_height, layout->height - y);
        VXL_TRY(read_band(reader, (uint32_t)y, count, is_upright ? held : held + y * layout->width));
        if (is_upright)
            VXL_TRY(vxl_emit_rows(reader->image, held, (uint32_t)count));
    }
    return is_upright ? VXL_OK : emit_upright(reader, held);
}

static vxl_status read_tiff(tiff_reader *reader) {
    const vxl_tiff_layout *layout = &reader->layout;
    vxl_decoding *image = reader->image;
    VXL_TRY(open_tiff(reader));
    VXL_TRY(read_layout(image, reader->tiff, &reader->layout));
    VXL_TRY(is_transposed(layout) ? vxl_set_image_size(image, layout->height, layout->width, 0)
                                  : vxl_set_image_size(image, layout->width, layout->height, 0));
    if (!image->sink)
        return VXL_OK;
    VXL_TRY(make_blocks(reader));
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
