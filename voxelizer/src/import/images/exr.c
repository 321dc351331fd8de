/* EXR, row by row through OpenEXR's RGBA interface. Of the three C interfaces that are packaged, only this
 * one reads every compression: OpenEXRCore 3.1 lacks DWA and gets B44 wrong, and tinyexr 1.0 lacks DWA, B44
 * and PXR24, and crashes on damaged tiles. */
#include "base/library.h"
#include "import/images/pixels.h"

#ifdef VXL_OPENEXR_FILE
#include <ImfCRgbaFile.h>
#include <errno.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(ImfOpenInputFile) X(ImfCloseInputFile) X(ImfInputHeader) X(ImfHeaderDataWindow) \
    X(ImfInputSetFrameBuffer) X(ImfInputReadPixels)
/* clang-format on */
VXL_LIBRARY(openexr, VXL_OPENEXR_FILE, FUNCTIONS);

enum { NAME_BYTES = 256, MOST_CHANNELS = 1024, MOST_PARTS = 256, MOST_ATTRIBUTES = 1 << 16 };
enum { IS_DEEP = 0x800, HAS_PARTS = 0x1000 };
/* As bits, in the order of `channel_names`. */
enum { RED = 1, GREEN = 2, BLUE = 4, LUMINANCE = 8, ALPHA = 16 };
static const char channel_names[] = "RGBYA";

/* The header is parsed here, because the library's C interface does not list channels, and it allocates
 * whatever a header asks for. */
typedef struct exr_part {
    int32_t window[4]; /* of the data: left, top, right and bottom, all included */
    uint32_t tile[2], compression;
    uint32_t known_channels, channel_count, pixel_bytes;
    bool is_deep;
} exr_part;

static vxl_status take_name(vxl_decoding *image, char name[NAME_BYTES]) {
    for (size_t i = 0; i < NAME_BYTES; i++) {
        const uint8_t *letter = NULL;
        VXL_TRY(vxl_image_take(image, 1, &letter));
        name[i] = (char)*letter;
        if (!*letter)
            return VXL_OK;
    }
    return VXL_BAD_HEADER(image);
}

static vxl_status read_channels(vxl_decoding *image, exr_part *part) {
    enum { CHANNEL_BYTES = 16, HALF = 1 };
    while (part->channel_count <= MOST_CHANNELS) {
        char name[NAME_BYTES];
        const uint8_t *channel = NULL;
        VXL_TRY(take_name(image, name));
        if (!*name)
            return VXL_OK;
        VXL_TRY(vxl_image_take(image, CHANNEL_BYTES, &channel));
        const char *known = name[1] ? NULL : strchr(channel_names, *name);
        part->known_channels |= known ? 1U << (known - channel_names) : 0;
        part->channel_count++;
        part->pixel_bytes += vxl_little32(channel) == HALF ? 2 : 4;
    }
    return VXL_UNSUPPORTED(image, "an EXR of over 1,024 channels");
}

/* The library reads these types by their own length, whatever the file states. If the two differed, it would
 * go on to read another header than the one that we check. */
static bool has_right_length(const char *type, size_t bytes) {
    /* clang-format off */
    static const struct { const char *name; size_t bytes; } types[] = {
        {"int", 4}, {"float", 4}, {"double", 8}, {"rational", 8}, {"box2i", 16}, {"box2f", 16},
        {"v2i", 8}, {"v2f", 8}, {"v2d", 16}, {"v3i", 12}, {"v3f", 12}, {"v3d", 24},
        {"m33f", 36}, {"m33d", 72}, {"m44f", 64}, {"m44d", 128},
        {"compression", 1}, {"deepImageState", 1}, {"envmap", 1}, {"lineOrder", 1},
        {"chromaticities", 32}, {"keycode", 28}, {"tiledesc", 9}, {"timecode", 8}};
    /* clang-format on */
    for (size_t i = 0; i < VXL_COUNT_OF(types); i++) {
        if (strcmp(type, types[i].name) == 0)
            return bytes == types[i].bytes;
    }
    return strcmp(type, "floatvector") != 0 || bytes % 4 == 0;
}

static vxl_status read_attribute(vxl_decoding *image, const char *name, exr_part *part) {
    char type[NAME_BYTES];
    const uint8_t *value = NULL;
    VXL_TRY(take_name(image, type));
    VXL_TRY(vxl_image_take(image, 4, &value));
    const size_t bytes = vxl_little32(value);
    const size_t end = image->offset + bytes;
    if (end > image->file->bytes)
        return VXL_TRUNCATED(image);
    if (!has_right_length(type, bytes))
        return VXL_BAD_HEADER(image);
    if (strcmp(type, "chlist") == 0) {
        VXL_TRY(read_channels(image, strcmp(name, "channels") == 0 ? part : &(exr_part){0}));
        return image->offset == end ? VXL_OK : VXL_BAD_HEADER(image);
    }
    VXL_TRY(vxl_image_take(image, vxl_min_size(bytes, sizeof part->window), &value));
    image->offset = end;
    if (strcmp(name, "dataWindow") == 0 && bytes == sizeof part->window)
        memcpy(part->window, value, sizeof part->window);
    else if (strcmp(name, "tiles") == 0 && bytes > sizeof part->tile)
        memcpy(part->tile, value, sizeof part->tile);
    else if (strcmp(name, "compression") == 0 && bytes == 1)
        part->compression = *value;
    else if (strcmp(name, "type") == 0 && bytes >= 4)
        part->is_deep = memcmp(value, "deep", 4) == 0;
    return VXL_OK;
}

/* After the last part comes one without attributes. */
static vxl_status read_part(vxl_decoding *image, size_t *attributes, exr_part *part) {
    *part = (exr_part){.window = {0, 0, -1, -1}};
    while ((*attributes)++ < MOST_ATTRIBUTES) {
        char name[NAME_BYTES];
        VXL_TRY(take_name(image, name));
        if (!*name)
            return VXL_OK;
        VXL_TRY(read_attribute(image, name, part));
    }
    return VXL_UNSUPPORTED(image, "an EXR of over 65,536 attributes");
}

static uint64_t side_of(const exr_part *part, int axis) {
    return part->window[axis + 2] < part->window[axis]
               ? 0
               : (uint64_t)((int64_t)part->window[axis + 2] - part->window[axis] + 1);
}

/* The library holds a table of all the chunks, and a row of them unpacked. */
static vxl_status check_chunks(vxl_decoding *image, const exr_part *part) {
    enum { LEAST_CHUNK_BYTES = 16 };
    static const uint16_t rows_by_compression[] = {1, 1, 1, 16, 32, 16, 32, 32, 32, 256};
    const size_t last = VXL_COUNT_OF(rows_by_compression) - 1;
    const double width = (double)side_of(part, 0);
    const double height = (double)side_of(part, 1);
    const double columns = part->tile[0] ? part->tile[0] : width;
    const double rows =
        part->tile[1] ? part->tile[1] : rows_by_compression[vxl_min_size(part->compression, last)];
    if (width * height * LEAST_CHUNK_BYTES > columns * rows * (double)image->file->bytes)
        return VXL_TRUNCATED(image);
    return vxl_check_image_block(image, (columns > width ? columns : width) * rows * part->pixel_bytes);
}

static vxl_status check_other_parts(vxl_decoding *image, size_t attributes) {
    for (int count = 1; count <= MOST_PARTS; count++) {
        exr_part part;
        const size_t start = image->offset;
        VXL_TRY(read_part(image, &attributes, &part));
        if (image->offset == start + 1)
            return VXL_OK;
        VXL_TRY(check_chunks(image, &part));
    }
    return VXL_UNSUPPORTED(image, "an EXR of over 256 parts");
}

/* Describes the first part, checks the others, and sets the image's size. */
static vxl_status read_header(vxl_decoding *image, exr_part *first) {
    const uint32_t flags = vxl_little32(image->head + 4);
    size_t attributes = 0;
    image->offset = 8;
    VXL_TRY(read_part(image, &attributes, first));
    if (first->is_deep || flags & IS_DEEP)
        return VXL_UNSUPPORTED(image, "a deep EXR");
    if (!first->known_channels)
        return VXL_UNSUPPORTED(image, "an EXR with only layers, or no channel named R, G, B, Y or A");
    VXL_TRY(vxl_set_image_size(image, side_of(first, 0), side_of(first, 1), 0));
    VXL_TRY(check_chunks(image, first));
    return flags & HAS_PARTS ? check_other_parts(image, attributes) : VXL_OK;
}

/* The library's own message is not used, since all threads share it. */
static vxl_status library_failure(vxl_decoding *image) {
    return errno == ENOMEM ? VXL_OUT_OF_MEMORY(image->context)
                           : VXL_UNDECODABLE(image, "its EXR data is truncated or damaged");
}

static void convert_row(const vxl_srgb_table *table, const ImfRgba *halves, bool is_only_red, size_t width,
                        uint32_t *texels) {
    for (size_t x = 0; x < width; x++) {
        const ImfRgba *pixel = &halves[x];
        const float rgba[4] = {
            vxl_half_to_float(pixel->r), vxl_half_to_float(is_only_red ? pixel->r : pixel->g),
            vxl_half_to_float(is_only_red ? pixel->r : pixel->b), vxl_half_to_float(pixel->a)};
        texels[x] = vxl_texel_of_light(table, rgba, true);
    }
}

static vxl_status read_rows(vxl_decoding *image, const exr_part *header, ImfInputFile *file) {
    int32_t window[4] = {0};
    openexr.ImfHeaderDataWindow(openexr.ImfInputHeader(file), &window[0], &window[1], &window[2], &window[3]);
    if (memcmp(window, header->window, sizeof window) != 0)
        return VXL_BAD_HEADER(image);
    const bool is_only_red = (header->known_channels & ~(uint32_t)ALPHA) == RED; /* so it is grey */
    const vxl_srgb_table *table = NULL;
    ImfRgba *halves = NULL;
    VXL_TRY(vxl_make_srgb_table(image, &table));
    VXL_TRY(vxl_image_scratch(image, image->width * sizeof *halves, &halves));
    /* It wants the address of column 0, which may lie far outside the row. All rows go to the same place. */
    const uintptr_t origin = (uintptr_t)halves - (uintptr_t)(intptr_t)window[0] * sizeof *halves;
    if (!openexr.ImfInputSetFrameBuffer(file, (ImfRgba *)origin, 1, 0)) // NOLINT(performance-no-int-to-ptr)
        return library_failure(image);
    for (int64_t y = window[1]; y <= window[3]; y++) {
        errno = 0;
        if (!openexr.ImfInputReadPixels(file, (int)y, (int)y))
            return library_failure(image);
        convert_row(table, halves, is_only_red, image->width, image->row);
        VXL_TRY(vxl_emit_rows(image, image->row, 1));
    }
    return VXL_OK;
}

/* The interface takes only a path. */
static vxl_status read_file(vxl_decoding *image, const exr_part *header, vxl_file handle) {
    char path[32];
    if (!vxl_path_of_file(handle, path, sizeof path))
        return VXL_FAIL(image->context, VXL_ERROR_FILE,
                        "it is EXR, which needs /proc; mount that, or save it as PNG");
    errno = 0;
    ImfInputFile *file = openexr.ImfOpenInputFile(path);
    if (!file)
        return library_failure(image);
    const vxl_status status = read_rows(image, header, file);
    openexr.ImfCloseInputFile(file);
    return status;
}

static vxl_status read_memory(vxl_decoding *image, const exr_part *header) {
    vxl_file copy = vxl_file_from_memory(image->file->data, image->file->bytes);
    const vxl_status status = vxl_file_is_open(copy) ? read_file(image, header, copy)
                              : errno == ENOMEM || errno == ENOSPC
                                  ? VXL_OUT_OF_MEMORY(image->context)
                                  : VXL_FAIL(image->context, VXL_ERROR_FILE,
                                             "it cannot be handed to OpenEXR (%s)", vxl_last_error().text);
    vxl_close_file(&copy);
    return status;
}

vxl_status vxl_decode_exr(vxl_decoding *image) {
    exr_part header;
    VXL_TRY(read_header(image, &header));
    if (!image->sink)
        return VXL_OK;
    VXL_TRY(vxl_library_load(image->context, &openexr_library));
    return image->file->data ? read_memory(image, &header) : read_file(image, &header, image->file->file);
}
#else
vxl_status vxl_decode_exr(vxl_decoding *image) {
    return VXL_FAIL_WITHOUT(image->context, "EXR", "OpenEXR");
}
#endif
