/* The STL reader, and the binary form: a title, a count, and 50 bytes for each facet. */
#include "import/stl/stl.h"
#include "base/file.h"
#include "import/readers.h"

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, FACET_BYTES = 50, POINT_BYTES = 12, COLOUR_FLAG = 0x8000 };
enum { FACETS_IN_PIECE = 1 << 11, PIECES_BETWEEN_REPORTS = 1 << 5 }; /* a piece stays in the cache */

typedef struct stl_reader {
    vxl_import *import;
    uint32_t facets;
    const uint8_t *title_colour; /* only in Materialise's files, which also have red in the lowest bits */
    uint16_t own_colour_flag;    /* what marks a facet that has a colour */
    char *piece;
    uint16_t *packed_colours;
    float *positions, *normals, *colours; /* of each corner */
} stl_reader;

static uint32_t facet_count(const vxl_import *import) {
    return import->file.bytes >= HEADER_BYTES ? VXL_UNALIGNED(uint32_t, import->head + TITLE_BYTES) : 0;
}

/* The number of bytes after the facets that a binary header announces; huge if the file is too short. */
static uint64_t spare_bytes(const vxl_import *import) {
    return import->file.bytes - (HEADER_BYTES + (uint64_t)facet_count(import) * FACET_BYTES);
}

/* In Materialise's files a clear flag marks a facet's own colour. Others use the same title and set it. */
static bool find_colours(stl_reader *reader) {
    bool has_flag = false;
    bool has_flagged_colour = false;
    bool has_unflagged_colour = false;
    for (size_t facet = 0; facet < reader->facets; facet++) {
        const uint16_t packed = reader->packed_colours[facet];
        has_flag |= packed >= COLOUR_FLAG;
        has_flagged_colour |= packed > COLOUR_FLAG;
        has_unflagged_colour |= packed > 0 && packed < COLOUR_FLAG;
    }
    const bool flag_means_title = reader->title_colour && (has_unflagged_colour || !has_flagged_colour);
    reader->own_colour_flag = flag_means_title ? 0 : COLOUR_FLAG;
    return has_flag || (flag_means_title && has_unflagged_colour);
}

static void read_colour(const stl_reader *reader, size_t facet, float rgba[4]) {
    const uint16_t packed = reader->packed_colours[facet];
    for (int channel = 0; channel < 3; channel++)
        rgba[channel] = (float)(packed >> 5 * (reader->title_colour ? channel : 2 - channel) & 31) / 31;
    rgba[3] = (packed & COLOUR_FLAG) == reader->own_colour_flag;
}

/* Adding 0 makes -0 the same vertex. */
static inline void read_floats(const char *at, size_t count, float *out) {
    for (size_t i = 0; i < count; i++)
        out[i] = VXL_UNALIGNED(float, at + i * sizeof(float)) + 0.0F;
}

static void take_facet(const stl_reader *reader, const char *bytes, size_t facet) {
    read_floats(bytes + POINT_BYTES, 9, reader->positions + 9 * facet);
    memcpy(&reader->packed_colours[facet], bytes + FACET_BYTES - sizeof(uint16_t), sizeof(uint16_t));
    for (size_t k = 0; reader->normals && k < 3; k++)
        read_floats(bytes, 3, reader->normals + 3 * (3 * facet + k));
}

static vxl_status read_facets(stl_reader *reader) {
    vxl_context *context = reader->import->context;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, reader->positions, 9 * (size_t)reader->facets));
    if (!reader->import->for_voxels_only)
        VXL_TRY(VXL_ALLOCATE_LARGE(context, reader->normals, 9 * (size_t)reader->facets));
    VXL_TRY(VXL_ALLOCATE(context, reader->piece, (size_t)FACETS_IN_PIECE * FACET_BYTES + VXL_READ_ALIGNMENT));
    VXL_TRY(VXL_ALLOCATE_LARGE(context, reader->packed_colours, reader->facets));
    for (size_t first = 0; first < reader->facets; first += FACETS_IN_PIECE) {
        const size_t count = vxl_min_size(reader->facets - first, FACETS_IN_PIECE);
        const size_t offset = HEADER_BYTES + first * FACET_BYTES;
        char *piece = vxl_place_to_read(reader->piece, offset);
        VXL_TRY(vxl_input_read(context, &reader->import->file, offset, piece, count * FACET_BYTES));
        for (size_t i = 0; i < count; i++)
            take_facet(reader, piece + i * FACET_BYTES, first + i);
        if (first / FACETS_IN_PIECE % PIECES_BETWEEN_REPORTS == 0)
            VXL_TRY(vxl_progress(context, VXL_STAGE_LOAD, 0.5 * (double)first / reader->facets));
    }
    return VXL_OK;
}

static vxl_status read_title(stl_reader *reader, vxl_file_mesh *desc) {
    static const char key[] = "COLOR=";
    const uint8_t *found = vxl_memmem(reader->import->head, TITLE_BYTES - 4, key, strlen(key));
    if (!found)
        return VXL_OK;
    const uint8_t *rgb = reader->title_colour = found + strlen(key);
    VXL_TRY(vxl_import_material(reader->import, vxl_word_of(""), &desc->material));
    vxl_set_plain_colour(reader->import->materials.at,
                         (double[]){rgb[0] / 255.0, rgb[1] / 255.0, rgb[2] / 255.0});
    return vxl_import_textures(reader->import);
}

static vxl_status read_stl(stl_reader *reader) {
    vxl_import *import = reader->import;
    vxl_file_mesh desc = {reader->facets, VXL_ABSENT};
    VXL_TRY(read_title(reader, &desc));
    VXL_TRY(vxl_import_faces(import, reader->facets, &(vxl_face *){0})); /* refuses too many at once */
    VXL_TRY(read_facets(reader));
    if (find_colours(reader)) {
        VXL_TRY(VXL_ALLOCATE_LARGE(import->context, reader->colours, 12 * (size_t)reader->facets));
        for (size_t corner = 0; corner < 3 * (size_t)reader->facets; corner++)
            read_colour(reader, corner / 3, reader->colours + 4 * corner);
    }
    free(reader->packed_colours);
    reader->packed_colours = NULL;
    import->scene->origin.vertices = 3 * (uint64_t)reader->facets;
    return vxl_stl_add_mesh(import, desc, VXL_ABSENT, reader->positions, reader->normals, reader->colours);
}

static bool head_holds(const vxl_import *import, const char *bytes, size_t length) {
    return vxl_memmem(import->head, VXL_HEAD_BYTES, bytes, length);
}

/* A binary file's title may start with "solid", as text does, so its length decides. Some programs pad the
 * end. One that is cut short still has zeros at its start, which text has only in a name or as UTF-16. */
static bool is_binary(const vxl_import *import) {
    if (spare_bytes(import) < FACET_BYTES)
        return true;
    const size_t start = vxl_min_size(import->file.bytes, HEADER_BYTES + FACET_BYTES);
    return memchr(import->head, '\0', start) && !vxl_is_utf16(import->head) &&
           !head_holds(import, "outer loop", 10) && !head_holds(import, "OUTER LOOP", 10) &&
           !head_holds(import, "l\0o\0o\0p", 7);
}

static bool has_signature(const vxl_import *import) {
    const uint64_t spare = spare_bytes(import);
    if (spare < FACET_BYTES && vxl_path_ends_in(import->path, ".stl"))
        return true;
    const char *at = vxl_skip_space(import->head);
    return (spare == 0 && import->file.bytes > HEADER_BYTES) ||
           (vxl_word_is(vxl_take_word(&at), "solid") && vxl_strcasestr(at, "facet"));
}

static vxl_status read_either_form(vxl_import *import) {
    if (!is_binary(import))
        return vxl_read_text_stl(import);
    stl_reader reader = {import, facet_count(import)};
    if (spare_bytes(import) >= FACET_BYTES)
        return VXL_FAIL(
            import->context, VXL_ERROR_DATA,
            "its length does not fit the %u triangles that it announces, so it is truncated or damaged",
            reader.facets);
    const vxl_status status = reader.facets > 0 ? read_stl(&reader) : VXL_OK;
    VXL_FREE_ALL(reader.piece, reader.packed_colours, reader.positions, reader.normals, reader.colours);
    return status;
}

const vxl_reader vxl_stl_reader = {VXL_NAMES(".stl"), has_signature, read_either_form};
