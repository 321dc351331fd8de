/* The Point Cloud Library's PCD, versions 0.5 to 0.7. */
#include "import/points/rows.h"

#include "base/library.h"

#ifdef VXL_LZF_FILE
#include <lzf.h>
#define FUNCTIONS(X) X(lzf_decompress)
VXL_LIBRARY(lzf, VXL_LZF_FILE, FUNCTIONS);
#endif

enum { HEAD_BYTES = 64 << 10, MOST_FIELDS = 256, MOST_RECORD_BYTES = 1 << 20 };

typedef struct pcd_field {
    int meaning;
    char type; /* I, U or F */
    size_t bytes, count;
} pcd_field;

typedef struct pcd_file {
    vxl_import *import;
    vxl_mapping head;
    pcd_field fields[MOST_FIELDS];
    size_t field_count;
    uint64_t width, height, points;
    bool has_points;
    enum { TEXT, BINARY, COMPRESSED } format;
    size_t start; /* of the data */
} pcd_file;

static vxl_status fail_at(const pcd_file *pcd, const char *at, const char *cause) {
    return vxl_fail_at(pcd->import->context, &pcd->head, at, cause);
}

static vxl_status read_count(const pcd_file *pcd, const char **at, double most, uint64_t *count) {
    double value = 0;
    const char *start = *at;
    if (!vxl_take_number(at, &value) || !(value >= 0 && value <= most) || value != floor(value))
        return fail_at(pcd, start, "a count or a size is missing, or out of range");
    *count = (uint64_t)value;
    return VXL_OK;
}

static vxl_status read_names(pcd_file *pcd, const char *at) {
    static const char *const names[] = {"x",        "y",        "z",        "r",   "g", "b",
                                        "normal_x", "normal_y", "normal_z", "rgb", NULL};
    pcd->field_count = 0;
    for (vxl_word name; (name = vxl_take_word(&at)).length > 0;) {
        if (pcd->field_count == MOST_FIELDS)
            return VXL_FAIL(pcd->import->context, VXL_ERROR_LIMIT, "it has more than 256 fields");
        const uint32_t index =
            vxl_word_is(name, "rgba") ? VXL_PACKED_COLOUR : vxl_index_of_keyword(name, names);
        pcd->fields[pcd->field_count++] =
            (pcd_field){names[index] ? (int)index : VXL_UNUSED_COLUMN, 'F', 4, 1};
    }
    return VXL_OK;
}

/* Reads a line that has a SIZE, a TYPE or a COUNT for each field. */
static vxl_status read_field_values(pcd_file *pcd, vxl_word keyword, const char *at) {
    for (pcd_field *field = pcd->fields; field < pcd->fields + pcd->field_count; field++) {
        if (vxl_word_is(keyword, "type")) {
            const vxl_word type = vxl_take_word(&at);
            if (type.length != 1 || !strchr("IUF", *type.start))
                return fail_at(pcd, type.start, "each field needs a type of I, U or F");
            field->type = *type.start;
            continue;
        }
        uint64_t value = 0;
        VXL_TRY(read_count(pcd, &at, MOST_RECORD_BYTES, &value));
        *(vxl_word_is(keyword, "size") ? &field->bytes : &field->count) = value;
    }
    return VXL_OK;
}

static vxl_status read_line(pcd_file *pcd, vxl_word keyword, const char *at) {
    if (vxl_word_is(keyword, "fields") || vxl_word_is(keyword, "columns"))
        return read_names(pcd, at);
    if (vxl_word_is(keyword, "size") || vxl_word_is(keyword, "type") || vxl_word_is(keyword, "count"))
        return read_field_values(pcd, keyword, at);
    if (vxl_word_is(keyword, "width") || vxl_word_is(keyword, "height"))
        return read_count(pcd, &at, UINT32_MAX, vxl_word_is(keyword, "width") ? &pcd->width : &pcd->height);
    if (vxl_word_is(keyword, "points")) {
        pcd->has_points = true;
        return read_count(pcd, &at, (double)VXL_MAX_POINTS, &pcd->points);
    }
    if (*keyword.start == '#' || vxl_word_is(keyword, "version") || vxl_word_is(keyword, "viewpoint"))
        return VXL_OK;
    return keyword.start == pcd->head.data + pcd->head.bytes
               ? VXL_FAIL(pcd->import->context, VXL_ERROR_DATA,
                          "it is truncated: its header has no DATA line")
               : fail_at(pcd, keyword.start, "this is not a line of a PCD's header");
}

static vxl_status read_header(pcd_file *pcd) {
    const char *at = vxl_skip_space(pcd->head.data);
    pcd->height = 1;
    for (vxl_word keyword; !vxl_word_is(keyword = vxl_take_word(&at), "data");
         at = vxl_skip_space(vxl_line_end(at)))
        VXL_TRY(read_line(pcd, keyword, at));
    const vxl_word format = vxl_take_word(&at);
    pcd->format = vxl_index_of_keyword(format, VXL_NAMES("ascii", "binary", "binary_compressed"));
    if (pcd->format > COMPRESSED)
        return fail_at(pcd, format.start, "DATA must be ascii, binary or binary_compressed");
    at = vxl_line_end(at);
    pcd->start = (size_t)(at - pcd->head.data) + (at[0] == '\r' && at[1] == '\n' ? 2 : at[0] != '\0');
    pcd->points = pcd->has_points ? pcd->points : pcd->width * pcd->height;
    if (pcd->points > VXL_MAX_POINTS)
        return VXL_FAIL(pcd->import->context, VXL_ERROR_LIMIT, "it announces more than 2^40 points");
    unsigned present = 0;
    for (const pcd_field *field = pcd->fields; field < pcd->fields + pcd->field_count; field++)
        present |= field->count > 0 ? 1U << field->meaning : 0;
    return (present & 7) == 7 ? VXL_OK
                              : VXL_FAIL(pcd->import->context, VXL_ERROR_DATA, "its FIELDS lack x, y or z");
}

static vxl_status open_text(const pcd_file *pcd, vxl_cloud_file *file) {
    vxl_row_layout layout = {pcd->start, .syntax = {' '}};
    *file = (vxl_cloud_file){.count = pcd->points, .has_count = true, .scale = VXL_WHOLE_SCALE};
    for (const pcd_field *field = pcd->fields; field < pcd->fields + pcd->field_count; field++) {
        if (field->count > VXL_MAX_COLUMNS - layout.columns)
            return VXL_FAIL(pcd->import->context, VXL_ERROR_LIMIT,
                            "a point has more than 1,024 values; save it as binary");
        const bool is_float = field->type == 'F';
        const int meaning =
            field->meaning == VXL_PACKED_COLOUR && is_float ? VXL_PACKED_FLOAT_COLOUR : field->meaning;
        file->scale = meaning == VXL_POINT_RED && is_float ? VXL_ANY_SCALE : file->scale;
        for (size_t i = 0; i < field->count; i++)
            layout.meanings[layout.columns++] = (uint8_t)(i == 0 ? meaning : VXL_UNUSED_COLUMN);
    }
    VXL_TRY(vxl_find_text_end(pcd->import, &layout.end));
    return vxl_open_rows(pcd->import->context, &layout, file);
}

static vxl_number_type type_of(const pcd_field *field) {
    if (field->type == 'F')
        return field->bytes == 4 ? VXL_FLOAT : field->bytes == 8 ? VXL_DOUBLE : VXL_NO_NUMBER;
    for (vxl_number_type type = VXL_INT8; type < VXL_FLOAT; type += 2) {
        if (vxl_number_bytes(type) == field->bytes)
            return type + (field->type == 'U');
    }
    return VXL_NO_NUMBER;
}

/* Compressed data has all values of one field, and then all of the next. */
static vxl_status lay_out_records(const pcd_file *pcd, vxl_record_layout *layout) {
    *layout = (vxl_record_layout){pcd->start, .count = pcd->points};
    for (const pcd_field *field = pcd->fields; field < pcd->fields + pcd->field_count; field++) {
        const bool is_apart = pcd->format == COMPRESSED;
        const size_t bytes = field->bytes * field->count;
        const vxl_record_field own = {type_of(field), layout->record_bytes * (is_apart ? pcd->points : 1),
                                      is_apart ? bytes : 0};
        layout->record_bytes += bytes;
        if (layout->record_bytes > MOST_RECORD_BYTES)
            return VXL_FAIL(pcd->import->context, VXL_ERROR_LIMIT, "a point takes more than 1 MiB");
        if (field->meaning == VXL_UNUSED_COLUMN || field->count == 0)
            continue;
        if (own.type == VXL_NO_NUMBER || (field->meaning == VXL_PACKED_COLOUR && field->bytes != 4))
            return VXL_FAIL(pcd->import->context, VXL_ERROR_DATA, "field %zu cannot have a SIZE of %zu",
                            (size_t)(field - pcd->fields) + 1, field->bytes);
        if (field->meaning != VXL_PACKED_COLOUR)
            layout->fields[field->meaning] = own;
        for (size_t i = 0; field->meaning == VXL_PACKED_COLOUR && i < 3; i++)
            layout->fields[VXL_POINT_RED + i] = (vxl_record_field){VXL_UINT8, own.offset + 2 - i, own.stride};
    }
    return VXL_OK;
}

static vxl_status decompress(vxl_context *context, const vxl_mapping *packed, size_t bytes,
                             vxl_mapping *data) {
#ifdef VXL_LZF_FILE
    VXL_TRY(vxl_library_load(context, &lzf_library));
    VXL_TRY(vxl_map_zeros(context, bytes, data));
    if (bytes > 0 &&
        lzf.lzf_decompress(packed->data, (unsigned)packed->bytes, data->data, (unsigned)bytes) != bytes)
        return VXL_FAIL(context, VXL_ERROR_DATA, "its compressed data is damaged");
    return VXL_OK;
#else
    (void)packed, (void)bytes, (void)data;
    return VXL_FAIL_WITHOUT(context, "a compressed PCD", "liblzf");
#endif
}

static vxl_status unpack(const pcd_file *pcd, const vxl_record_layout *layout, vxl_mapping *data) {
    enum { GREATEST_RATIO = 88 }; /* LZF copies at most 264 bytes with 3 */
    vxl_context *context = pcd->import->context;
    const vxl_input *input = &pcd->import->file;
    uint32_t sizes[2] = {0}; /* packed, and unpacked */
    const size_t start = pcd->start + sizeof sizes;
    if (start <= input->bytes)
        VXL_TRY(vxl_input_read(context, input, pcd->start, sizes, sizeof sizes));
    if (start + sizes[0] > input->bytes)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is truncated: it ends within its compressed data");
    if (sizes[1] != layout->count * layout->record_bytes || sizes[1] > (uint64_t)GREATEST_RATIO * sizes[0])
        return VXL_FAIL(context, VXL_ERROR_DATA, "the size of its compressed data does not fit its header");
    vxl_mapping packed;
    vxl_status status = vxl_copy_range(context, input, start, sizes[0], &packed);
    if (status == VXL_OK)
        status = decompress(context, &packed, sizes[1], data);
    vxl_unmap(&packed);
    return status;
}

static vxl_status open_binary(const pcd_file *pcd, vxl_cloud_file *file) {
    vxl_record_layout layout;
    VXL_TRY(lay_out_records(pcd, &layout));
    vxl_mapping data = {0};
    vxl_status status =
        pcd->format == COMPRESSED ? unpack(pcd, &layout, &data) : vxl_check_records(pcd->import, &layout);
    if (status == VXL_OK)
        status = vxl_open_records(pcd->import->context, &layout, file);
    if (status == VXL_OK && data.data)
        file->source->input = (vxl_input){.bytes = data.bytes, .data = data.data, .owns_data = true};
    else
        vxl_unmap(&data);
    return status;
}

static vxl_status read_decoded(vxl_import *import) {
    pcd_file pcd = {import};
    vxl_cloud_file file = {0};
    vxl_status status = vxl_copy_range(import->context, &import->file, 0, HEAD_BYTES, &pcd.head);
    if (status == VXL_OK)
        status = read_header(&pcd);
    vxl_unmap(&pcd.head);
    VXL_TRY(status);
    VXL_TRY(pcd.format == TEXT ? open_text(&pcd, &file) : open_binary(&pcd, &file));
    file.has_gaps = true;
    return vxl_import_cloud(import, file);
}

static vxl_status read_pcd(vxl_import *import) {
    return vxl_read_as_utf8(import, read_decoded);
}

static bool has_signature(const vxl_import *import) {
    return vxl_starts_with(import->head, "# .PCD v");
}

const vxl_reader vxl_pcd_reader = {VXL_NAMES(".pcd"), has_signature, read_pcd};
