/* From a PLY's rows to a soup. */
#include "import/ply/ply.h"

#include "import/readers.h"

typedef struct ply_reader {
    vxl_ply ply;
    vxl_soup soup;
    const vxl_ply_element *vertices, *faces;
    vxl_ply_materials materials;
    bool has_strips;
    unsigned arrays;
    uint32_t node;
    double row[VXL_PLY_UNUSED + 1];
    VXL_LIST(double) lists[2]; /* the row's corners, and their UVs */
    size_t corner_uv_room;
    double farthest; /* the largest absolute coordinate */
} ply_reader;

static const int first_meanings[VXL_SOUP_ARRAYS] = {VXL_PLY_X, VXL_PLY_NORMAL_X, VXL_PLY_U, VXL_PLY_RED};

static bool has_array(const vxl_ply_element *element, int array) {
    bool has = element != NULL;
    for (int i = 0; has && i < (array == VXL_UVS ? 2 : 3); i++)
        has = element->types[first_meanings[array] + i] != VXL_NO_NUMBER;
    return has;
}

static vxl_status read_list(ply_reader *reader, const vxl_ply_property *property) {
    vxl_ply *ply = &reader->ply;
    double length = 0;
    VXL_TRY(vxl_ply_read_value(ply, property->length_type, &length));
    if (!(length >= 0) || length != floor(length))
        return vxl_ply_fail(ply, "a list's length is not a count");
    if (length > (double)ply->file->bytes)
        return vxl_ply_truncated(ply);
    const bool is_kept = property->meaning != VXL_PLY_UNUSED;
    const int which = property->meaning == VXL_PLY_CORNER_UVS;
    if (is_kept) {
        reader->lists[which].count = 0;
        VXL_TRY(VXL_RESERVE(ply->import->context, reader->lists[which], (size_t)length));
        reader->lists[which].count = (size_t)length;
    }
    for (size_t i = 0; i < (size_t)length; i++)
        VXL_TRY(vxl_ply_read_value(ply, property->type,
                                   is_kept ? &reader->lists[which].at[i] : &reader->row[VXL_PLY_UNUSED]));
    return VXL_OK;
}

static vxl_status read_row(ply_reader *reader, const vxl_ply_element *element) {
    for (size_t i = 0; i < element->property_count; i++) {
        const vxl_ply_property *property = &reader->ply.properties.at[element->first_property + i];
        VXL_TRY(property->length_type != VXL_NO_NUMBER
                    ? read_list(reader, property)
                    : vxl_ply_read_value(&reader->ply, property->type, &reader->row[property->meaning]));
    }
    return VXL_OK;
}

static void keep_values(ply_reader *reader, int array, size_t index) {
    float *values = reader->soup.values[array] + vxl_array_width(array) * index;
    for (size_t i = 0; i < vxl_array_width(array); i++)
        values[i] = i == 3 ? 1 : (float)reader->row[(size_t)first_meanings[array] + i];
}

static void keep_vertex(ply_reader *reader, size_t index) {
    memcpy(reader->soup.points + 3 * index, reader->row + VXL_PLY_X, sizeof(double[3]));
    if (isfinite(vxl_sum_abs(reader->row + VXL_PLY_X)))
        reader->farthest = vxl_max(reader->farthest, vxl_max_abs(reader->row + VXL_PLY_X));
    for (int array = VXL_NORMALS; array < VXL_SOUP_ARRAYS; array++) {
        if ((reader->arrays & ~reader->soup.indexed) >> array & 1)
            keep_values(reader, array, index);
    }
}

static vxl_status keep_corner_uvs(ply_reader *reader) {
    vxl_soup *soup = &reader->soup;
    const size_t count = reader->lists[0].count;
    VXL_TRY(vxl_list_reserve(reader->ply.import->context, &soup->values[VXL_UVS], &reader->corner_uv_room,
                             soup->counts[VXL_UVS], count, sizeof(float[2])));
    for (size_t i = 0; i < 2 * count; i++)
        soup->values[VXL_UVS][2 * (size_t)soup->counts[VXL_UVS] + i] = (float)reader->lists[1].at[i];
    soup->counts[VXL_UVS] += (uint32_t)count;
    return VXL_OK;
}

/* Adds the polygon whose corners are at `places` in the row's list, or the whole list if that is NULL. */
static vxl_status add_polygon(ply_reader *reader, size_t row, const size_t *places, size_t count) {
    vxl_soup *soup = &reader->soup;
    vxl_open_polygon polygon = {.corner_count = 0};
    vxl_status status = VXL_OK;
    for (size_t k = 0; k < count && status == VXL_OK; k++) {
        const double index = reader->lists[0].at[places ? places[k] : k];
        if (!(index >= 0 && index < soup->counts[VXL_POSITIONS]) || index != (uint32_t)index)
            return vxl_ply_fail(&reader->ply, "a face's vertex index is out of range");
        const uint32_t corner[VXL_SOUP_ARRAYS] = {(uint32_t)index, 0, soup->counts[VXL_UVS] + (uint32_t)k,
                                                  (uint32_t)row};
        status = vxl_face_list_add_corner(soup->lists.at, soup->indexed, &polygon, corner);
    }
    return vxl_face_list_failure(reader->ply.import->context,
                                 status == VXL_OK ? vxl_face_list_close_polygon(soup->lists.at, &polygon)
                                                  : status);
}

/* Adds a row of triangle strips, in which -1 starts a new strip. */
static vxl_status add_strips(ply_reader *reader, size_t row) {
    for (size_t k = 0, start = 0; k < reader->lists[0].count; k++) {
        const size_t flipped = (k - start) % 2;
        if (reader->lists[0].at[k] == -1)
            start = k + 1;
        else if (k >= start + 2)
            VXL_TRY(add_polygon(reader, row, (size_t[]){k - 2 + flipped, k - 1 - flipped, k}, 3));
    }
    return VXL_OK;
}

static vxl_run_of_faces next_run(const ply_reader *reader, double texture) {
    const bool has_material = texture >= 0 && texture < reader->materials.first;
    return (vxl_run_of_faces){.node = reader->node,
                              .material = has_material ? (uint32_t)texture : VXL_ABSENT,
                              .arrays = reader->arrays,
                              .first_face = (uint32_t)reader->soup.lists.at->faces[0].count};
}

static vxl_status keep_face(ply_reader *reader, size_t row) {
    vxl_soup *soup = &reader->soup;
    vxl_run_of_faces run =
        next_run(reader, reader->faces->types[VXL_PLY_TEXTURE] ? reader->row[VXL_PLY_TEXTURE] : 0);
    VXL_TRY(reader->has_strips ? add_strips(reader, row)
                               : add_polygon(reader, row, NULL, reader->lists[0].count));
    if (soup->indexed >> VXL_COLOURS & 1)
        keep_values(reader, VXL_COLOURS, row);
    if (soup->indexed >> VXL_UVS & 1) {
        if (!reader->has_strips && reader->lists[1].count == 2 * reader->lists[0].count)
            VXL_TRY(keep_corner_uvs(reader));
        else
            run.arrays &= ~(1U << VXL_UVS);
    }
    run.face_count = (uint32_t)soup->lists.at->faces[0].count - run.first_face;
    return vxl_soup_add_run(reader->ply.import->context, soup, run);
}

static inline vxl_status keep_row(ply_reader *reader, const vxl_ply_element *element, size_t row) {
    if (element == reader->vertices)
        keep_vertex(reader, row);
    else if (element == reader->faces)
        VXL_TRY(keep_face(reader, row));
    else if (element == reader->materials.element)
        VXL_TRY(vxl_ply_keep_material(&reader->ply, &reader->materials, reader->row));
    if (element != reader->materials.user)
        return VXL_OK;
    const size_t count = element == reader->faces ? reader->soup.lists.at->faces[0].count : row + 1;
    return vxl_ply_keep_material_index(&reader->ply, &reader->materials, reader->row, count);
}

static vxl_status make_arrays(ply_reader *reader) {
    vxl_context *context = reader->ply.import->context;
    vxl_soup *soup = &reader->soup;
    reader->vertices = vxl_ply_element_named(&reader->ply, "vertex");
    reader->faces = vxl_ply_element_named(&reader->ply, "face");
    reader->has_strips = !reader->faces;
    reader->faces = reader->faces ? reader->faces : vxl_ply_element_named(&reader->ply, "tristrips");
    if (!has_array(reader->vertices, VXL_POSITIONS) ||
        (reader->faces && !reader->faces->types[VXL_PLY_CORNERS]))
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "its header lacks vertices with x, y and z, or faces with vertex_indices");
    soup->indexed = 1U << VXL_POSITIONS;
    if (reader->faces && reader->faces->types[VXL_PLY_CORNER_UVS])
        soup->indexed |= 1U << VXL_UVS;
    if (has_array(reader->faces, VXL_COLOURS) && !has_array(reader->vertices, VXL_COLOURS)) {
        soup->indexed |= 1U << VXL_COLOURS;
        VXL_TRY(vxl_soup_make_array(context, soup, VXL_COLOURS, reader->faces->rows));
    }
    reader->arrays = soup->indexed;
    for (int array = 0; array < VXL_SOUP_ARRAYS; array++) {
        if (has_array(reader->vertices, array) && (array == VXL_POSITIONS || !(soup->indexed >> array & 1))) {
            VXL_TRY(vxl_soup_make_array(context, soup, array, reader->vertices->rows));
            reader->arrays |= 1U << array;
        }
    }
    return vxl_soup_make_lists(context, soup, 1);
}

static bool has_only_plain_corners(const ply_reader *reader) {
    const vxl_ply *ply = &reader->ply;
    const vxl_ply_property *list = &ply->properties.at[reader->faces->first_property];
    return ply->format == VXL_PLY_LITTLE_ENDIAN && reader->faces->property_count == 1 &&
           !reader->has_strips && list->length_type == VXL_UINT8 &&
           (list->type == VXL_INT32 || list->type == VXL_UINT32);
}

/* Takes triangles with plain corners from `*row` up to `end`. Nearly every face of a large file is one. */
static vxl_status take_plain_triangles(ply_reader *reader, size_t *row, size_t end) {
    enum { ROW_BYTES = 1 + sizeof(vxl_face) };
    vxl_ply *ply = &reader->ply;
    vxl_face_list *list = reader->soup.lists.at;
    const size_t most = vxl_min_size(end - *row, vxl_ply_bytes_left(ply) / ROW_BYTES);
    const uint32_t vertices = (uint32_t)vxl_min_size(reader->soup.counts[VXL_POSITIONS], INT32_MAX);
    VXL_TRY(
        vxl_face_list_failure(ply->import->context, vxl_face_list_reserve(list, reader->soup.indexed, most)));
    vxl_run_of_faces run = next_run(reader, 0);
    for (; run.face_count < most && *ply->at == 3; run.face_count++, ply->at += ROW_BYTES) {
        const uint32_t *corners =
            memcpy(&list->faces[0].at[run.first_face + run.face_count], ply->at + 1, sizeof(vxl_face));
        if (corners[0] >= vertices || corners[1] >= vertices || corners[2] >= vertices)
            break;
    }
    *row += run.face_count;
    list->faces[0].count += run.face_count;
    list->corners += 3 * (uint64_t)run.face_count;
    return vxl_soup_add_run(ply->import->context, &reader->soup, run);
}

static vxl_status read_rows(ply_reader *reader, const vxl_ply_element *element) {
    enum { ROWS_BETWEEN_REPORTS = 1 << 18 };
    vxl_ply *ply = &reader->ply;
    const bool is_plain = element == reader->faces && has_only_plain_corners(reader);
    const size_t row_bytes = ply->format == VXL_PLY_TEXT || element->has_list ? 0 : element->row_bytes;
    if (row_bytes > 0 && element->rows > vxl_ply_bytes_left(ply) / row_bytes)
        return vxl_ply_truncated(ply);
    for (size_t row = 0; row < element->rows && element->property_count > 0; row++) {
        if (is_plain) /* up to the next report's row, or the last */
            VXL_TRY(take_plain_triangles(reader, &row,
                                         vxl_min_size(row | (ROWS_BETWEEN_REPORTS - 1), element->rows - 1)));
        if (row_bytes > 0)
            vxl_ply_read_fixed_row(ply, element, reader->row);
        else
            VXL_TRY(read_row(reader, element));
        VXL_TRY(keep_row(reader, element, row));
        if ((row + 1) % ROWS_BETWEEN_REPORTS == 0)
            VXL_TRY(vxl_progress(ply->import->context, VXL_STAGE_LOAD,
                                 0.45 * (double)(ply->at - ply->file->data) / (double)ply->file->bytes));
    }
    return VXL_OK;
}

static vxl_status read_ply(ply_reader *reader) {
    vxl_ply *ply = &reader->ply;
    vxl_import *import = ply->import;
    VXL_TRY(vxl_decode_text(import->context, ply->file));
    VXL_TRY(vxl_ply_read_header(ply));
    if (ply->format == VXL_PLY_TEXT)
        vxl_clear_padding(ply->file);
    VXL_TRY(make_arrays(reader));
    VXL_TRY(vxl_ply_find_materials(ply, reader->vertices, reader->faces, &reader->materials));
    VXL_TRY(vxl_import_node(import, vxl_word_of(""), VXL_ABSENT, &reader->node));
    for (size_t i = 0; i < ply->elements.count; i++)
        VXL_TRY(read_rows(reader, &ply->elements.at[i]));
    if ((ply->at = vxl_skip_space(ply->at)) < ply->file->data + ply->file->bytes && *ply->at)
        return vxl_ply_fail(ply, VXL_PLY_HAS_MORE);
    const vxl_ply_element *coloured =
        reader->soup.indexed >> VXL_COLOURS & 1 ? reader->faces : reader->vertices;
    vxl_soup_scale_colours(&reader->soup, coloured->types[VXL_PLY_RED] < VXL_FLOAT);
    if (!vxl_ply_has_faces(ply))
        return vxl_ply_hold_points(ply, &reader->soup);
    import->scene->origin.vertices =
        reader->soup.indexed == 1U << VXL_POSITIONS ? reader->vertices->rows : reader->soup.lists.at->corners;
    if (ply->format != VXL_PLY_TEXT && reader->vertices->types[VXL_PLY_X] == VXL_FLOAT &&
        reader->farthest > 0)
        import->scene->origin.step = vxl_float_step(reader->farthest);
    VXL_TRY(vxl_ply_apply_materials(ply, &reader->materials, &reader->soup));
    vxl_unmap(ply->file);
    return vxl_soup_import(import, &reader->soup);
}

static vxl_status read_copy(vxl_import *import, vxl_mapping *file) {
    ply_reader reader = {.ply = {import, file}};
    const vxl_status status = read_ply(&reader);
    VXL_FREE_ALL(reader.ply.elements.at, reader.ply.properties.at, reader.materials.indices.at,
                 reader.lists[0].at, reader.lists[1].at);
    vxl_soup_free(&reader.soup);
    return status;
}

static vxl_status read_file(vxl_import *import) {
    bool is_read = false;
    VXL_TRY(vxl_ply_stream_points(import, &is_read));
    return is_read ? VXL_OK : vxl_read_copy(import, read_copy);
}

static bool has_signature(const vxl_import *import) {
    return vxl_strncasecmp(import->head, "ply\n", 4) == 0 || vxl_strncasecmp(import->head, "ply\r", 4) == 0;
}

const vxl_reader vxl_ply_reader = {VXL_NAMES(".ply"), has_signature, read_file};
