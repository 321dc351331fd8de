/* Binary STL: a title, a count, and 50 bytes for each facet. */
#include "scene/readers/readers.h"

#include <stdlib.h>
#include <string.h>

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, FACET_BYTES = 50, POINT_BYTES = 12, COLOUR_FLAG = 0x8000 };

typedef struct stl_reader {
    vxl_import *import;
    const vxl_mapping *file;
    uint32_t facets;
    const uint8_t *title_colour; /* only in Materialise's files, which also have red in the lowest bits */
    uint16_t own_colour_flag;    /* what marks a facet that has a colour */
    float *values[VXL_SLOT_COUNT];
} stl_reader;

static uint32_t facet_count(const vxl_mapping *file) {
    uint32_t facets = 0;
    if (file->bytes >= HEADER_BYTES)
        memcpy(&facets, file->data + TITLE_BYTES, sizeof facets);
    return facets;
}

/* Some programs pad the end. */
static bool has_binary_length(const vxl_mapping *file) {
    return file->bytes - (HEADER_BYTES + (uint64_t)facet_count(file) * FACET_BYTES) < FACET_BYTES;
}

/* Its title may start with "solid", as the text form does. */
bool vxl_is_binary_stl(const vxl_mapping *file) {
    return has_binary_length(file) ||
           memchr(file->data, '\0', vxl_min_size(file->bytes, HEADER_BYTES + FACET_BYTES));
}

static const char *facet_at(const stl_reader *reader, size_t facet) {
    return reader->file->data + HEADER_BYTES + facet * FACET_BYTES;
}

static uint16_t packed_colour(const stl_reader *reader, size_t facet) {
    uint16_t packed = 0;
    memcpy(&packed, facet_at(reader, facet + 1) - sizeof packed, sizeof packed);
    return packed;
}

/* In Materialise's files a clear flag marks a facet's own colour. Others use the same title and set it. */
static bool find_colours(stl_reader *reader) {
    bool has_flag = false;
    bool has_flagged_colour = false;
    bool has_unflagged_colour = false;
    for (size_t facet = 0; facet < reader->facets; facet++) {
        const uint16_t packed = packed_colour(reader, facet);
        has_flag |= packed >= COLOUR_FLAG;
        has_flagged_colour |= packed > COLOUR_FLAG;
        has_unflagged_colour |= packed > 0 && packed < COLOUR_FLAG;
    }
    const bool flag_means_title = reader->title_colour && (has_unflagged_colour || !has_flagged_colour);
    reader->own_colour_flag = flag_means_title ? 0 : COLOUR_FLAG;
    return has_flag || (flag_means_title && has_unflagged_colour);
}

static void read_colour(const stl_reader *reader, size_t facet, float rgba[4]) {
    const uint16_t packed = packed_colour(reader, facet);
    for (int channel = 0; channel < 3; channel++)
        rgba[channel] = (float)(packed >> 5 * (reader->title_colour ? channel : 2 - channel) & 31) / 31;
    rgba[3] = (packed & COLOUR_FLAG) == reader->own_colour_flag;
}

/* Adding 0 makes -0 the same vertex. */
static inline void read_floats(const char *at, size_t count, float *out) {
    for (size_t i = 0; i < count; i++) {
        float value = 0;
        memcpy(&value, at + i * sizeof value, sizeof value);
        out[i] = value + 0.0F;
    }
}

static vxl_status read_facets(const stl_reader *reader, vxl_face *faces) {
    enum { FACETS_BETWEEN_REPORTS = 1 << 16 };
    float *const *values = reader->values;
    for (size_t facet = 0, corner = 0; facet < reader->facets; facet++) {
        read_floats(facet_at(reader, facet) + POINT_BYTES, 9, values[VXL_SLOT_POSITION] + 3 * corner);
        for (int k = 0; k < 3; k++, corner++) {
            faces[facet].corners[k] = (uint32_t)corner;
            if (values[VXL_SLOT_NORMAL])
                read_floats(facet_at(reader, facet), 3, values[VXL_SLOT_NORMAL] + 3 * corner);
            if (values[VXL_SLOT_COLOUR])
                read_colour(reader, facet, values[VXL_SLOT_COLOUR] + 4 * corner);
        }
        if (facet % FACETS_BETWEEN_REPORTS == 0)
            VXL_TRY(
                vxl_progress(reader->import->context, VXL_STAGE_LOAD, 0.5 * (double)facet / reader->facets));
    }
    vxl_mapping_let_go(reader->file, facet_at(reader, 0), facet_at(reader, reader->facets));
    return VXL_OK;
}

static vxl_status offer(stl_reader *reader, vxl_slot slot, const vxl_face *faces, vxl_source_mesh *source) {
    const size_t stride = (slot == VXL_SLOT_COLOUR ? 4 : 3) * sizeof(float);
    if (!(reader->values[slot] = vxl_large_zeros(3 * (size_t)reader->facets, stride)))
        return VXL_OUT_OF_MEMORY(reader->import->context);
    source->slots[slot] = vxl_floats(reader->values[slot], 3 * reader->facets, stride, faces);
    return VXL_OK;
}

static vxl_status read_title(stl_reader *reader, vxl_source_mesh *source) {
    static const char key[] = "COLOR=";
    const uint8_t *found = memmem(reader->file->data, TITLE_BYTES - 4, key, strlen(key));
    if (!found)
        return VXL_OK;
    const uint8_t *rgb = reader->title_colour = found + strlen(key);
    source->material = 0;
    VXL_TRY(vxl_import_material(reader->import, "", 0));
    vxl_set_plain_colour(reader->import->materials.at,
                         (double[]){rgb[0] / 255.0, rgb[1] / 255.0, rgb[2] / 255.0});
    return vxl_import_textures(reader->import);
}

static vxl_status read_stl(stl_reader *reader) {
    vxl_import *import = reader->import;
    vxl_source_mesh source = {reader->facets, VXL_ABSENT, .fourth_channel = VXL_ALPHA_MARKS_COLOURED};
    vxl_face *faces = NULL;
    uint32_t node = 0;
    VXL_TRY(read_title(reader, &source));
    VXL_TRY(vxl_import_faces(import, reader->facets, &faces));
    VXL_TRY(offer(reader, VXL_SLOT_POSITION, faces, &source));
    if (!import->for_voxels_only)
        VXL_TRY(offer(reader, VXL_SLOT_NORMAL, faces, &source));
    if (find_colours(reader))
        VXL_TRY(offer(reader, VXL_SLOT_COLOUR, faces, &source));
    VXL_TRY(read_facets(reader, faces));
    import->scene->origin.vertices = 3 * (uint64_t)reader->facets;
    VXL_TRY(vxl_import_mesh(import, &source));
    VXL_TRY(vxl_import_node(import, "", 0, VXL_ABSENT, &node));
    return vxl_import_attach(import, node, 0, NULL);
}

vxl_status vxl_read_binary_stl(vxl_import *import, vxl_mapping *file) {
    stl_reader reader = {import, file, facet_count(file)};
    if (!has_binary_length(file))
        return VXL_FAIL(
            import->context, VXL_ERROR_DATA,
            "its length does not fit the %u triangles that it announces, so it is truncated or damaged",
            reader.facets);
    const vxl_status status = reader.facets > 0 ? read_stl(&reader) : VXL_OK;
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++)
        free(reader.values[slot]);
    return status;
}
