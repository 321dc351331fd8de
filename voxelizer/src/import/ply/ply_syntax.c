/* A PLY's header, and its values one by one. */
#include "import/ply/ply.h"

/* Each type has two names, in the order of vxl_number_type. */
static const char *const type_names[] = {
    "char",   "int8",  "uchar", "uint8",  "short",  "int16", "ushort",  "uint16", "int",     "int32", "uint",
    "uint32", "int64", "int64", "uint64", "uint64", "float", "float32", "double", "float64", NULL};

/* clang-format off */
static const char *const meanings[VXL_PLY_MEANINGS][4] = {
    [VXL_PLY_X] = {"x"}, {"y"}, {"z"},
    [VXL_PLY_NORMAL_X] = {"nx"}, {"ny"}, {"nz"},
    [VXL_PLY_U] = {"u", "s", "texture_u"}, {"v", "t", "texture_v"},
    [VXL_PLY_RED] = {"red", "r", "diffuse_red"}, {"green", "g", "diffuse_green"}, {"blue", "b", "diffuse_blue"},
    [VXL_PLY_AMBIENT_RED] = {"ambient_red"}, {"ambient_green"}, {"ambient_blue"},
    [VXL_PLY_OPACITY] = {"opacity", "alpha"},
    [VXL_PLY_MATERIAL] = {"material_index", "material_id", "material"},
    [VXL_PLY_TEXTURE] = {"texnumber"},
    [VXL_PLY_CORNERS] = {"vertex_indices", "vertex_index"},
    [VXL_PLY_CORNER_UVS] = {"texcoord"}};
/* clang-format on */

vxl_status vxl_ply_truncated(const vxl_ply *ply) {
    return VXL_FAIL(ply->import->context, VXL_ERROR_DATA,
                    "it is truncated: it ends before all that its header announces");
}

static vxl_status fail_at(const vxl_ply *ply, const char *at, const char *cause) {
    if (vxl_line_end(at) == ply->file->data + ply->file->bytes)
        return VXL_FAIL(ply->import->context, VXL_ERROR_DATA, "it is truncated: it ends within its header");
    return vxl_fail_at(ply->import->context, ply->file, at, cause);
}

vxl_status vxl_ply_fail(const vxl_ply *ply, const char *cause) {
    const bool is_text = ply->format == VXL_PLY_TEXT;
    return VXL_FAIL(
        ply->import->context, VXL_ERROR_DATA, "%s %zu: %s", is_text ? "line" : "byte",
        is_text ? vxl_line_number(ply->file, ply->at) : ply->file->bytes - vxl_ply_bytes_left(ply), cause);
}

static vxl_number_type type_named(vxl_word word) {
    const uint32_t index = vxl_index_of_keyword(word, type_names);
    return type_names[index] ? VXL_INT8 + index / 2 : VXL_NO_NUMBER;
}

static vxl_status check_type(const vxl_ply *ply, vxl_word word, vxl_number_type *type) {
    *type = type_named(word);
    return *type != VXL_NO_NUMBER ? VXL_OK : fail_at(ply, word.start, "this is not a type of PLY");
}

static int meaning_of(vxl_word name, bool is_list) {
    for (int i = 0; i < VXL_PLY_MEANINGS; i++) {
        if (is_list == (i > VXL_PLY_UNUSED) && meanings[i][vxl_index_of_keyword(name, meanings[i])])
            return i;
    }
    return VXL_PLY_UNUSED;
}

static vxl_status read_property(vxl_ply *ply) {
    if (ply->elements.count == 0)
        return fail_at(ply, ply->at, "a property needs an element before it");
    vxl_ply_property property = {0};
    if (vxl_take_keyword(&ply->at, "list"))
        VXL_TRY(check_type(ply, vxl_take_word(&ply->at), &property.length_type));
    const vxl_word first = vxl_take_word(&ply->at);
    const vxl_word second = vxl_take_word(&ply->at);
    /* The format's own description puts the names of a material's properties before their types. */
    const bool is_reversed = type_named(first) == VXL_NO_NUMBER && type_named(second) != VXL_NO_NUMBER;
    VXL_TRY(check_type(ply, is_reversed ? second : first, &property.type));
    property.meaning = meaning_of(is_reversed ? first : second, property.length_type != VXL_NO_NUMBER);
    ply->has_packed_colours |= vxl_word_is(second, "rgb") || vxl_word_is(second, "rgba");
    VXL_TRY(VXL_PUSH(ply->import->context, ply->properties, property));
    vxl_ply_element *element = &ply->elements.at[ply->elements.count - 1];
    element->property_count++;
    element->row_bytes += vxl_number_bytes(property.type);
    element->has_list |= property.length_type != VXL_NO_NUMBER;
    element->types[property.meaning] = property.type;
    return VXL_OK;
}

static vxl_status read_element(vxl_ply *ply) {
    const vxl_word name = vxl_take_word(&ply->at);
    double rows = 0;
    if (!vxl_take_number(&ply->at, &rows) || !(rows >= 0) || rows != floor(rows))
        return fail_at(ply, ply->at, "an element takes a name and a count");
    if (rows > (double)(ply->is_head ? ply->import->file.bytes : ply->file->bytes))
        return vxl_ply_truncated(ply);
    return VXL_PUSH(ply->import->context, ply->elements,
                    (vxl_ply_element){name, (uint64_t)rows, ply->properties.count});
}

static vxl_status read_format(vxl_ply *ply) {
    const vxl_word name = vxl_take_word(&ply->at);
    ply->format = vxl_index_of_keyword(name, VXL_NAMES("ascii", "binary_little_endian", "binary_big_endian"));
    return ply->format <= VXL_PLY_BIG_ENDIAN ? VXL_OK
                                             : fail_at(ply, name.start, "this is not a format of PLY");
}

static vxl_status read_comment(vxl_ply *ply) {
    vxl_import *import = ply->import;
    if (ply->is_head || !vxl_take_keyword(&ply->at, "texturefile"))
        return VXL_OK;
    const vxl_word name = vxl_take_rest(&ply->at);
    uint32_t material = 0;
    VXL_TRY(vxl_import_material(import, name, &material));
    return vxl_import_image_file(import, import->path, name,
                                 &import->materials.at[material].colour_map.image);
}

/* Text pasted from a web page has no-break spaces, which would hide an element or a property. */
static bool has_no_break_space(vxl_word keyword) {
    const bool declares = vxl_strncasecmp(keyword.start, "element", 7) == 0 ||
                          vxl_strncasecmp(keyword.start, "property", 8) == 0;
    const size_t length = (size_t)(vxl_line_end(keyword.start) - keyword.start);
    return declares && vxl_memmem(keyword.start, length, "\xC2\xA0", 2);
}

/* An ambient colour stands in where an element has no other. */
static void use_ambient_colour(vxl_ply *ply, vxl_ply_element *element) {
    if (element->types[VXL_PLY_RED] != VXL_NO_NUMBER)
        return;
    for (size_t i = 0; i < element->property_count; i++) {
        vxl_ply_property *property = &ply->properties.at[element->first_property + i];
        if (property->meaning >= VXL_PLY_AMBIENT_RED && property->meaning < VXL_PLY_AMBIENT_RED + 3) {
            property->meaning += VXL_PLY_RED - VXL_PLY_AMBIENT_RED;
            element->types[property->meaning] = property->type;
        }
    }
}

vxl_status vxl_ply_read_header(vxl_ply *ply) {
    ply->at = vxl_skip_space(ply->file->data);
    if (!vxl_word_is(vxl_take_word(&ply->at), "ply"))
        return VXL_FAIL(ply->import->context, VXL_ERROR_DATA, "it does not start with 'ply'");
    /* Binary data may start with a byte like a line's end, so only as many go as end the first line. */
    const bool ends_in_two = memcmp(vxl_line_end(ply->at), "\r\n", 2) == 0;
    for (;;) {
        ply->at = vxl_skip_space(vxl_line_end(ply->at));
        const vxl_word keyword = vxl_take_word(&ply->at);
        if (vxl_word_is(keyword, "end_header"))
            break;
        if (has_no_break_space(keyword))
            return fail_at(ply, keyword.start, "this line has a no-break space; use a plain one");
        if (vxl_word_is(keyword, "format"))
            VXL_TRY(read_format(ply));
        else if (vxl_word_is(keyword, "element"))
            VXL_TRY(read_element(ply));
        else if (vxl_word_is(keyword, "property"))
            VXL_TRY(read_property(ply));
        else if (vxl_word_is(keyword, "comment"))
            VXL_TRY(read_comment(ply));
        else if (!vxl_is_letter(*keyword.start) && *keyword.start != '#')
            return fail_at(ply, keyword.start, "the header has no end_header");
    }
    for (size_t i = 0; i < ply->elements.count; i++)
        use_ambient_colour(ply, &ply->elements.at[i]);
    ply->at = vxl_line_end(ply->at);
    const bool is_pair =
        memcmp(ply->at, "\r\n", 2) == 0 && (ends_in_two || *vxl_line_end(ply->file->data) == '\n');
    ply->at += vxl_min_size(vxl_ply_bytes_left(ply), is_pair ? 2 : 1);
    return VXL_OK;
}

const vxl_ply_element *vxl_ply_element_named(const vxl_ply *ply, const char *name) {
    for (size_t i = 0; i < ply->elements.count; i++) {
        if (vxl_word_is(ply->elements.at[i].name, name) && ply->elements.at[i].rows > 0)
            return &ply->elements.at[i];
    }
    return NULL;
}

static inline double binary_value(const unsigned char *bytes, vxl_number_type type, bool big_endian) {
    const size_t spare = 64 - 8 * vxl_number_bytes(type);
    uint64_t bits = VXL_UNALIGNED(uint64_t, bytes); /* a mapping has room for it */
    if (big_endian)
        bits = __builtin_bswap64(bits) >> spare;
    if (type == VXL_FLOAT)
        return VXL_UNALIGNED(float, &bits);
    if (type == VXL_DOUBLE)
        return VXL_UNALIGNED(double, &bits);
    const bool is_signed = (type - VXL_INT8) % 2 == 0;
    return is_signed ? (double)((int64_t)(bits << spare) >> spare) : (double)(bits << spare >> spare);
}

void vxl_ply_read_fixed_row(vxl_ply *ply, const vxl_ply_element *element, double *row) {
    const vxl_ply_property *property = &ply->properties.at[element->first_property];
    assert(!element->has_list && element->row_bytes <= vxl_ply_bytes_left(ply));
    const unsigned char *at = (const unsigned char *)ply->at;
    for (size_t i = 0; i < element->property_count; i++, property++) {
        row[property->meaning] = binary_value(at, property->type, ply->format == VXL_PLY_BIG_ENDIAN);
        at += vxl_number_bytes(property->type);
    }
    ply->at = (const char *)at;
}

vxl_status vxl_ply_read_value(vxl_ply *ply, vxl_number_type type, double *value) {
    if (ply->format == VXL_PLY_TEXT) {
        ply->at = vxl_skip_space(ply->at);
        if (vxl_take_number(&ply->at, value))
            return VXL_OK;
        return vxl_ply_bytes_left(ply) == 0
                   ? vxl_ply_truncated(ply)
                   : vxl_fail_at(ply->import->context, ply->file, ply->at, "this is not a number");
    }
    if (vxl_ply_bytes_left(ply) < vxl_number_bytes(type))
        return vxl_ply_truncated(ply);
    *value = binary_value((const unsigned char *)ply->at, type, ply->format == VXL_PLY_BIG_ENDIAN);
    ply->at += vxl_number_bytes(type);
    return VXL_OK;
}
