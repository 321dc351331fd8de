#include "base/library.h"
#include "import/images/tiff.h"

#ifdef VXL_TIFF_FILE
#include <tiffio.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(TIFFGetField) X(TIFFIsCODECConfigured) X(TIFFSetField) X(TIFFIsTiled) X(TIFFTileRowSize64) \
    X(TIFFScanlineSize64)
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

/* Its values have 16 bits, but some programs write 8. */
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

vxl_status vxl_read_tiff_layout(vxl_decoding *image, TIFF *tiff, vxl_tiff_layout *layout) {
    VXL_TRY(vxl_library_load(image->context, &libtiff_library));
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
#endif
