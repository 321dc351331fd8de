/* A PLY without faces, as a point cloud. */
#include "import/ply/ply.h"

#include "import/points/rows.h"

enum { HEAD_BYTES = 64 << 10, TAIL_BYTES = 64 << 10 };

static int component_of(int meaning) {
    if (meaning < VXL_PLY_U)
        return meaning < VXL_PLY_NORMAL_X ? meaning : meaning - VXL_PLY_NORMAL_X + VXL_POINT_NORMAL_X;
    return meaning >= VXL_PLY_RED && meaning < VXL_PLY_RED + 3 ? meaning - VXL_PLY_RED + VXL_POINT_RED
                                                               : VXL_UNUSED_COLUMN;
}

bool vxl_ply_has_faces(const vxl_ply *ply) {
    return vxl_ply_element_named(ply, "face") || vxl_ply_element_named(ply, "tristrips");
}

static void warn_of_unread(const vxl_ply *ply) {
    if (vxl_ply_element_named(ply, "edge"))
        VXL_WARN(ply->import, "its edges are not voxelized, only its vertices");
    if (ply->has_packed_colours && !vxl_ply_element_named(ply, "vertex")->types[VXL_PLY_RED])
        VXL_WARN(ply->import, "its packed colours are not read; save them as red, green and blue, or as PCD");
}

/* Returns the vertices if they come first, and have x, y, z and no list. */
static const vxl_ply_element *plain_vertices(const vxl_ply *ply) {
    const vxl_ply_element *vertices = vxl_ply_element_named(ply, "vertex");
    if (!vertices || vertices->has_list || vertices->property_count > VXL_MAX_COLUMNS ||
        !vertices->types[VXL_PLY_X] || !vertices->types[VXL_PLY_X + 1] || !vertices->types[VXL_PLY_X + 2])
        return NULL;
    for (const vxl_ply_element *element = ply->elements.at; element < vertices; element++) {
        if (element->rows > 0)
            return NULL;
    }
    return vertices;
}

/* Moves `*end` back over the lines of the elements after the vertices, or makes it 0 if those are too long.
 */
static vxl_status skip_last_rows(const vxl_ply *ply, const vxl_ply_element *vertices, size_t *end) {
    uint64_t rows = 0;
    for (const vxl_ply_element *element = vertices + 1; element != VXL_END(ply->elements); element++)
        rows += element->property_count > 0 ? element->rows : 0;
    if (rows == 0)
        return VXL_OK;
    const size_t start = *end - vxl_min_size(*end, TAIL_BYTES);
    vxl_mapping tail;
    const vxl_status status =
        vxl_copy_range(ply->import->context, &ply->import->file, start, *end - start, &tail);
    size_t length = status == VXL_OK ? tail.bytes : 0;
    for (; rows > 0 && length > 0; rows--) {
        while (length > 0 && vxl_ends_word(tail.data[length - 1]))
            length--;
        while (length > 0 && !vxl_ends_line(tail.data[length - 1]))
            length--;
    }
    *end = length > 0 ? start + length : 0;
    vxl_unmap(&tail);
    return status;
}

/* Whether the first line has one whole row, as nearly all writers make it. */
static bool has_row_on_line(const char *at, size_t values) {
    at = vxl_skip_space(at);
    while (values > 0 && vxl_take_word(&at).length > 0)
        values--;
    return values == 0 && vxl_take_word(&at).length == 0;
}

static vxl_status open_text(const vxl_ply *ply, const vxl_ply_element *vertices, vxl_cloud_file *file) {
    vxl_row_layout layout = {(size_t)(ply->at - ply->file->data), .syntax = {' '}, vertices->property_count};
    for (size_t i = 0; i < layout.columns; i++)
        layout.meanings[i] = (uint8_t)component_of(ply->properties.at[vertices->first_property + i].meaning);
    VXL_TRY(vxl_find_text_end(ply->import, &layout.end));
    VXL_TRY(skip_last_rows(ply, vertices, &layout.end));
    if (layout.end <= layout.start || !has_row_on_line(ply->at, layout.columns))
        return VXL_OK;
    *file =
        (vxl_cloud_file){.scale = vertices->types[VXL_PLY_RED] < VXL_FLOAT ? VXL_WHOLE_SCALE : VXL_ANY_SCALE,
                         vertices->rows,
                         true};
    return vxl_open_rows(ply->import->context, &layout, file);
}

/* Fails if the file goes on after its last element, unless a list leaves that end unknown. */
static vxl_status check_end(const vxl_ply *ply, size_t start) {
    const vxl_input *input = &ply->import->file;
    for (const vxl_ply_element *element = ply->elements.at; element != VXL_END(ply->elements); element++) {
        if (element->has_list && element->rows > 0)
            return VXL_OK;
        if (element->row_bytes > 0 && element->rows > (input->bytes - start) / element->row_bytes)
            return vxl_ply_truncated(ply);
        start += element->rows * element->row_bytes;
    }
    char rest[2 * VXL_MAPPING_SLACK] = "";
    const size_t bytes = vxl_min_size(input->bytes - start, VXL_MAPPING_SLACK);
    VXL_TRY(bytes > 0 ? vxl_input_read(ply->import->context, input, start, rest, bytes) : VXL_OK);
    if (vxl_padding_length(rest, bytes) == bytes || vxl_skip_space(rest) == rest + bytes)
        return VXL_OK;
    return VXL_FAIL(ply->import->context, VXL_ERROR_DATA, "byte %zu: " VXL_PLY_HAS_MORE, start);
}

static vxl_status open_binary(const vxl_ply *ply, const vxl_ply_element *vertices, vxl_cloud_file *file) {
    vxl_record_layout layout = {(size_t)(ply->at - ply->file->data), .count = vertices->rows,
                                .is_big_endian = ply->format == VXL_PLY_BIG_ENDIAN};
    for (size_t i = 0; i < vertices->property_count; i++) {
        const vxl_ply_property *property = &ply->properties.at[vertices->first_property + i];
        if (component_of(property->meaning) != VXL_UNUSED_COLUMN)
            layout.fields[component_of(property->meaning)] =
                (vxl_record_field){property->type, layout.record_bytes};
        layout.record_bytes += vxl_number_bytes(property->type);
    }
    VXL_TRY(vxl_check_records(ply->import, &layout));
    VXL_TRY(check_end(ply, layout.start));
    return vxl_open_records(ply->import->context, &layout, file);
}

static vxl_status open_points(vxl_ply *ply, vxl_cloud_file *file) {
    const vxl_status status = vxl_ply_read_header(ply);
    if (status != VXL_OK) /* reading the whole file tells what is wrong with it */
        return status == VXL_ERROR_DATA ? VXL_OK : status;
    if (vxl_ply_has_faces(ply) || vxl_ply_bytes_left(ply) == 0)
        return VXL_OK;
    const vxl_ply_element *vertices = plain_vertices(ply);
    if (vertices)
        VXL_TRY(ply->format == VXL_PLY_TEXT ? open_text(ply, vertices, file)
                                            : open_binary(ply, vertices, file));
    if (file->source)
        warn_of_unread(ply);
    return VXL_OK;
}

vxl_status vxl_ply_stream_points(vxl_import *import, bool *is_read) {
    vxl_mapping head;
    vxl_ply ply = {import, &head, .is_head = true};
    vxl_cloud_file file = {0};
    const bool has_header = strstr(import->head, "end_header");
    vxl_status status = vxl_copy_range(import->context, &import->file, 0,
                                       has_header ? 2 * VXL_HEAD_BYTES : HEAD_BYTES, &head);
    if (status == VXL_OK)
        status = open_points(&ply, &file);
    VXL_FREE_ALL(ply.elements.at, ply.properties.at);
    vxl_unmap(&head);
    file.has_centres = strstr(import->head, "\ncomment generated by voxelizer\n");
    *is_read = file.source != NULL;
    return *is_read ? vxl_import_cloud(import, file) : status;
}

vxl_status vxl_ply_hold_points(const vxl_ply *ply, const vxl_soup *soup) {
    warn_of_unread(ply);
    const vxl_points_desc desc = {.count = soup->counts[VXL_POSITIONS],
                                  .positions = {soup->points, VXL_TYPE_DOUBLE},
                                  .colours = {soup->values[VXL_COLOURS], VXL_TYPE_FLOAT, sizeof(float[4])},
                                  .normals = {soup->values[VXL_NORMALS], VXL_TYPE_FLOAT}};
    vxl_cloud cloud = {0};
    const vxl_status status = vxl_cloud_of_arrays(ply->import->context, &desc, &cloud);
    if (status == VXL_OK)
        return vxl_import_cloud(ply->import, (vxl_cloud_file){cloud.source, .is_held = true});
    vxl_cloud_free(&cloud);
    return status;
}
