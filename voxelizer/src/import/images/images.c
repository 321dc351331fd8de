#include "import/images/images.h"

#include "import/images/decoding.h"

typedef struct image_format {
    const char *signature; /* how the file starts; `?` stands for any byte */
    size_t bytes;
    vxl_status (*decode)(vxl_decoding *image);
    const char *name, *converter; /* for one without a decoder: a command that makes a PNG of it */
} image_format;

#define SIGNATURE(text) text, sizeof(text) - 1

#define DECODER_ROW(signature, decode) {SIGNATURE(signature), decode},

static const image_format formats[] = {
    VXL_IMAGE_DECODERS(DECODER_ROW)
    /* These are recognized only to be refused by name. */
    {SIGNATURE("\xABKTX 20\xBB"), NULL, "KTX2", "ktx extract IN.ktx2 OUT.png"},
    {SIGNATURE("\xABKTX 11\xBB"), NULL, "KTX", "PVRTexToolCLI -i IN.ktx -noout -d OUT.png"},
    {SIGNATURE("????ftypavi"), NULL, "AVIF", "avifdec IN.avif OUT.png"},
    {SIGNATURE("????ftyphe"), NULL, "HEIC", "heif-convert IN.heic OUT.png"},
    {SIGNATURE("????ftypm?f1"), NULL, "HEIC or AVIF", "heif-convert IN.heic OUT.png"},
    {SIGNATURE("\xFF\x0A"), NULL, "JPEG XL", "djxl IN.jxl OUT.png"},
    {SIGNATURE("\0\0\0\x0CJXL "), NULL, "JPEG XL", "djxl IN.jxl OUT.png"},
    {SIGNATURE("\0\0\0\x0CjP  "), NULL, "JPEG 2000", "opj_decompress -i IN.jp2 -o OUT.png"},
    {SIGNATURE("\xFF\x4F\xFF\x51"), NULL, "JPEG 2000", "opj_decompress -i IN.j2k -o OUT.png"},
};

static bool has_signature(const uint8_t *head, const image_format *format) {
    size_t i = 0;
    while (i < format->bytes && (format->signature[i] == '?' || (uint8_t)format->signature[i] == head[i]))
        i++;
    return i == format->bytes;
}

static vxl_status run_decoder(vxl_decoding *image) {
    const size_t bytes = vxl_min_size(image->file->bytes, sizeof image->head);
    const uint8_t *head = NULL;
    VXL_TRY(vxl_image_bytes(image, 0, bytes, &head));
    memcpy(image->head, head, bytes);
    if (vxl_is_tga(image->head)) /* no signature above has the bytes that a TGA needs */
        return vxl_decode_tga(image);
    for (const image_format *format = formats; format < formats + VXL_COUNT_OF(formats); format++) {
        if (has_signature(image->head, format))
            return format->decode
                       ? format->decode(image)
                       : VXL_FAIL(image->context, VXL_ERROR_DATA,
                                  "it is %s, which is not supported; convert it to PNG, as with `%s`",
                                  format->name, format->converter);
    }
    return VXL_UNDECODABLE(image, bytes > 0 ? "it is not an image of any known format" : "it is empty");
}

/* A file that was saved over meanwhile is named as that, rather than as damaged. */
static vxl_status read_image(vxl_decoding *image) {
    const vxl_status status = run_decoder(image);
    VXL_FREE_POINTERS(image->scratch);
    free(image->buffer.at);
    if (status == VXL_OK || status == VXL_ERROR_DATA)
        VXL_TRY(vxl_input_check(image->context, image->file));
    return status;
}

vxl_status vxl_measure_image(vxl_context *context, const vxl_input *file, uint32_t size[2]) {
    vxl_decoding image = {context, file};
    const vxl_status status = read_image(&image);
    size[0] = image.width;
    size[1] = image.height;
    return status;
}

vxl_status vxl_decode_image(vxl_context *context, const vxl_input *file, const uint32_t size[2],
                            vxl_row_sink sink) {
    return read_image(&(vxl_decoding){context, file, &sink, .width = size[0], .height = size[1]});
}

typedef struct row_copier {
    uint32_t *next;
    size_t width;
} row_copier;

static vxl_status copy_rows(void *user, uint32_t *rows, uint32_t count) {
    row_copier *copier = user;
    copier->next = vxl_mempcpy(copier->next, rows, count * copier->width * sizeof *rows);
    return VXL_OK;
}

vxl_status vxl_decode_whole_image(vxl_context *context, const vxl_input *file, const uint32_t size[2],
                                  uint32_t *pixels) {
    return vxl_decode_image(context, file, size, (vxl_row_sink){copy_rows, &(row_copier){pixels, size[0]}});
}
