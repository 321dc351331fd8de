/* EXR, row by row through OpenEXR's RGBA interface. Of the three C interfaces that are packaged, only this
 * one reads every compression: OpenEXRCore 3.1 lacks DWA and gets B44 wrong, and tinyexr 1.0 lacks DWA, B44
 * and PXR24, and crashes on damaged tiles. */
#include "base/library.h"
#include "import/images/pixels.h"

#ifdef VXL_OPENEXR_FILE
#include <ImfCRgbaFile.h>
#include <errno.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(ImfOpenInputFile) X(ImfCloseInputFile) X(ImfInputHeader) X(ImfHeaderDataWindow) \
    X(ImfInputSetFrameBuffer) X(ImfInputReadPixels)
/* clang-format on */
VXL_LIBRARY(openexr, VXL_OPENEXR_FILE, FUNCTIONS);

/* The header is parsed here, because the library's C interface does not list channels, and it allocates
 * whatever a header asks for. */
typedef struct exr_header {
    int32_t window[4]; /* of the data: left, top, right and bottom, all included */
    bool is_only_red;  /* so it is grey */
} exr_header;

enum { NAME_BYTES = 256, MOST_CHANNELS = 1024, MOST_PARTS = 256, MOST_ATTRIBUTES = 1 << 16 };
enum { IS_DEEP = 0x800, HAS_PARTS = 0x1000 };
/* As bits, in the order of `channel_names`. */
enum { RED = 1, GREEN = 2, BLUE = 4, LUMINANCE = 8, ALPHA = 16 };
static const char channel_names[] = "RGBYA";

typedef struct exr_part {
    int32_t window[4];
    uint32_t tile[2], compression;
    uint32_t known_channels, channel_count, pixel_bytes;
    bool is_deep;
} exr_part;

typedef struct exr_reader {
    vxl_decoding *image;
    size_t offset, attributes;
} exr_reader;

static vxl_status take(exr_reader *reader, size_t count, const uint8_t **bytes) {
    reader->offset += count;
    return vxl_image_bytes(reader->image, reader->offset - count, count, bytes);
}

static vxl_status take_name(exr_reader *reader, char name[NAME_BYTES]) {
    for (size_t i = 0; i < NAME_BYTES; i++) {
        const uint8_t *letter = NULL;
        VXL_TRY(take(reader, 1, &letter));
        name[i] = (char)*letter;
        if (!*letter)
            return VXL_OK;
    }
    return VXL_BAD_HEADER(reader->image);
}

static vxl_status read_channels(exr_reader *reader, exr_part *part) {
    enum { CHANNEL_BYTES = 16, HALF = 1 };
    while (part->channel_count <= MOST_CHANNELS) {
        char name[NAME_BYTES];
        const uint8_t *channel = NULL;
        VXL_TRY(take_name(reader, name));
        if (!*name)
            return VXL_OK;
        VXL_TRY(take(reader, CHANNEL_BYTES, &channel));
        const char *known = name[1] ? NULL : strchr(channel_names, *name);
        part->known_channels |= known ? 1U << (known - channel_names) : 0;
        part->channel_count++;
        part->pixel_bytes += vxl_little32(channel) == HALF ? 2 : 4;
    }
    return VXL_UNSUPPORTED(reader->image, "an EXR of over 1,024 channels");
}

/* The library reads these types by their own length, whatever the file states. If the two differed, it would
 * go on to read another header than the one that we check. */
static bool has_right_length(const char *type, size_t bytes) {
    static const struct {
        const char *name;
        size_t bytes;
    } types[] = {{"box2f", 16},
                 {"box2i", 16},
                 {"chromaticities", 32},
                 {"compression", 1},
                 {"deepImageState", 1},
                 {"double", 8},
                 {"envmap", 1},
                 {"float", 4},
                 {"int", 4},
                 {"keycode", 28},
                 {"lineOrder", 1},
                 {"m33d", 72},
                 {"m33f", 36},
                 {"m44d", 128},
                 {"m44f", 64},
                 {"rational", 8},
                 {"tiledesc", 9},
                 {"timecode", 8},
                 {"v2d", 16},
                 {"v2f", 8},
                 {"v2i", 8},
                 {"v3d", 24},
                 {"v3f", 12},
                 {"v3i", 12}};
    for (size_t i = 0; i < VXL_COUNT_OF(types); i++) {
        if (strcmp(type, types[i].name) == 0)
            return bytes == types[i].bytes;
    }
    return strcmp(type, "floatvector") != 0 || bytes % 4 == 0;
}

static vxl_status read_attribute(exr_reader *reader, const char *name, exr_part *part) {
    char type[NAME_BYTES];
    const uint8_t *value = NULL;
    VXL_TRY(take_name(reader, type));
    VXL_TRY(take(reader, 4, &value));
    const size_t bytes = vxl_little32(value);
    const size_t end = reader->offset + bytes;
    if (end > reader->image->file->bytes)
        return VXL_TRUNCATED(reader->image);
    if (!has_right_length(type, bytes))
        return VXL_BAD_HEADER(reader->image);
    if (strcmp(type, "chlist") == 0) {
        VXL_TRY(read_channels(reader, strcmp(name, "channels") == 0 ? part : &(exr_part){0}));
        return reader->offset == end ? VXL_OK : VXL_BAD_HEADER(reader->image);
    }
    VXL_TRY(take(reader, vxl_min_size(bytes, sizeof part->window), &value));
    reader->offset = end;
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
static vxl_status read_part(exr_reader *reader, exr_part *part) {
    *part = (exr_part){.window = {0, 0, -1, -1}};
    while (reader->attributes++ < MOST_ATTRIBUTES) {
        char name[NAME_BYTES];
        VXL_TRY(take_name(reader, name));
        if (!*name)
            return VXL_OK;
        VXL_TRY(read_attribute(reader, name, part));
    }
    return VXL_UNSUPPORTED(reader->image, "an EXR of over 65,536 attributes");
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

static vxl_status check_other_parts(exr_reader *reader) {
    for (int count = 1; count <= MOST_PARTS; count++) {
        exr_part part;
        const size_t start = reader->offset;
        VXL_TRY(read_part(reader, &part));
        if (reader->offset == start + 1)
            return VXL_OK;
        VXL_TRY(check_chunks(reader->image, &part));
    }
    return VXL_UNSUPPORTED(reader->image, "an EXR of over 256 parts");
}

/* Describes the first part, checks the others, and sets the image's size. */
static vxl_status read_header(vxl_decoding *image, exr_header *header) {
    const uint32_t flags = vxl_little32(image->head + 4);
    exr_reader reader = {image, 8};
    exr_part part;
    VXL_TRY(read_part(&reader, &part));
    if (part.is_deep || flags & IS_DEEP)
        return VXL_UNSUPPORTED(image, "a deep EXR");
    if (!part.known_channels)
        return VXL_UNSUPPORTED(image, "an EXR with only layers, or no channel named R, G, B, Y or A");
    VXL_TRY(vxl_set_image_size(image, side_of(&part, 0), side_of(&part, 1), 0));
    VXL_TRY(check_chunks(image, &part));
    memcpy(header->window, part.window, sizeof header->window);
    header->is_only_red = (part.known_channels & ~(uint32_t)ALPHA) == RED;
    return flags & HAS_PARTS ? check_other_parts(&reader) : VXL_OK;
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

static vxl_status read_rows(vxl_decoding *image, const exr_header *header, ImfInputFile *file) {
    int32_t window[4] = {0};
    openexr.ImfHeaderDataWindow(openexr.ImfInputHeader(file), &window[0], &window[1], &window[2], &window[3]);
    if (memcmp(window, header->window, sizeof window) != 0)
        return VXL_BAD_HEADER(image);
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
        convert_row(table, halves, header->is_only_red, image->width, image->row);
        VXL_TRY(vxl_emit_rows(image, image->row, 1));
    }
    return VXL_OK;
}

/* The interface takes only a path. */
static vxl_status read_file(vxl_decoding *image, const exr_header *header, vxl_file handle) {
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

static vxl_status read_memory(vxl_decoding *image, const exr_header *header) {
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
    exr_header header;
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
