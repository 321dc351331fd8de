/* Material libraries: the statements that decide a base colour or an alpha. */
#include "import/obj/obj.h"

enum { NO_BREAK_SPACE = 0xA0 }; /* in Latin-1, and its last byte in UTF-8 */

typedef struct mtl_reader {
    vxl_import *import;
    const char *path;
    vxl_mapping file;
    vxl_table *materials;
    uint32_t current; /* or VXL_ABSENT */
    bool has_dissolve;
} mtl_reader;

static vxl_status fail(const mtl_reader *reader, const char *at, const char *cause) {
    return vxl_fail_at(reader->import->context, &reader->file, at, cause);
}

static bool ends_statement(const char *at) {
    return vxl_ends_statement(*vxl_skip_blanks(at));
}

static int take_numbers(const char **at, int most, double *values) {
    int count = 0;
    for (double value = 0; count < most && vxl_take_number(at, &value);)
        values[count++] = value;
    return count;
}

static bool take_flag(const char **at, const char *flag) {
    const char *after = *at;
    const bool is_there = vxl_word_is(vxl_take_word(&after), flag);
    *at = is_there ? after : *at;
    return is_there;
}

static vxl_status read_colour(const mtl_reader *reader, vxl_source_material *material, const char *at) {
    double values[4] = {0};
    if (take_flag(&at, "spectral") || take_flag(&at, "xyz")) {
        vxl_log(reader->import->context, VXL_LOG_WARNING,
                "%s: line %zu: only r g b colours are read, so this material is grey", reader->path,
                vxl_line_number(&reader->file, at));
        return VXL_OK;
    }
    const int count = take_numbers(&at, 4, values);
    if (count == 0 || count == 2 || !ends_statement(at))
        return fail(reader, at, "Kd takes red, green and blue");
    if (count == 1)
        values[1] = values[2] = values[0];
    vxl_set_plain_colour(material, values);
    return VXL_OK;
}

/* Exporters disagree on Tr's sense, so d wins. */
static vxl_status read_opacity(mtl_reader *reader, vxl_source_material *material, const char *at,
                               bool is_dissolve) {
    double values[3] = {0};
    take_flag(&at, "-halo");
    if (take_numbers(&at, 3, values) == 0 || !ends_statement(at))
        return fail(reader, at, "d and Tr take a number from 0 to 1");
    if (is_dissolve || !reader->has_dissolve)
        vxl_set_plain_opacity(material, is_dissolve ? values[0] : 1 - values[0]);
    reader->has_dissolve |= is_dissolve;
    return VXL_OK;
}

/* A last word is the file's name even if it is a number. */
static int take_arguments(const char **at, int most, double *values) {
    int count = 0;
    double value = 0;
    for (const char *after = *at; count < most && vxl_take_number(&after, &value) && !ends_statement(after);
         *at = after)
        values[count++] = value;
    return count;
}

/* False, with `*at` unmoved, if the next word is no option. */
static bool take_map_option(const char **at, vxl_map *map, double scale[3], double offset[3]) {
    static const char *const without_effect[] = {"-blendu", "-blendv", "-cc",   "-bm",
                                                 "-boost",  "-texres", "-type", "-colorspace"};
    double numbers[3] = {0, 1};
    if (take_flag(at, "-s"))
        return take_arguments(at, 3, scale) >= 0;
    if (take_flag(at, "-o"))
        return take_arguments(at, 3, offset) >= 0;
    if (take_flag(at, "-t"))
        return take_arguments(at, 3, numbers) >= 0;
    if (take_flag(at, "-mm")) {
        take_arguments(at, 2, numbers);
        map->base = (float)numbers[0];
        map->gain = (float)numbers[1];
        return true;
    }
    if (take_flag(at, "-clamp")) {
        map->wrap[0] = map->wrap[1] = take_flag(at, "off") ? VXL_WRAP_REPEAT : VXL_WRAP_CLAMP;
        take_flag(at, "on");
        return true;
    }
    if (take_flag(at, "-imfchan")) {
        const int channel = *vxl_take_word(at).start | 0x20;
        map->channel = (char)(channel == 'a' ? 'm' : channel);
        return true;
    }
    for (size_t i = 0; i < sizeof without_effect / sizeof without_effect[0]; i++) {
        if (take_flag(at, without_effect[i]))
            return vxl_take_word(at).length > 0;
    }
    return false;
}

static vxl_status read_map(const mtl_reader *reader, vxl_map *map, const char *at) {
    double scale[3] = {1, 1, 1};
    double offset[3] = {0};
    *map = VXL_NO_MAP;
    while (take_map_option(&at, map, scale, offset))
        continue;
    /* Some exporters put options after the name. */
    vxl_word name = {vxl_skip_blanks(at), 0};
    for (vxl_word word;
         !take_map_option(&at, map, scale, offset) && (word = vxl_take_word(&at)).length > 0;) {
        if (*word.start == '#' &&
            (word.length == 1 || (memchr(name.start, '.', name.length) && !vxl_is_digit(word.start[1]))))
            break;
        name.length = (size_t)(at - name.start);
    }
    while (take_map_option(&at, map, scale, offset))
        continue;
    memcpy(map->transform, (double[2][3]){{scale[0], 0, offset[0]}, {0, -scale[1], 1 - offset[1]}},
           sizeof map->transform);
    return name.length > 0
               ? vxl_import_image_file(reader->import, reader->path, name.start, name.length, &map->image)
               : VXL_OK;
}

/* The first library and the first definition of a name win. */
static vxl_status start_material(mtl_reader *reader, vxl_word name) {
    reader->has_dissolve = false;
    reader->current = VXL_ABSENT;
    if (vxl_table_get(reader->materials, name.start, name.length) != VXL_ABSENT)
        return VXL_OK;
    reader->current = (uint32_t)reader->import->materials.count;
    VXL_TRY(vxl_import_material(reader->import, name.start, name.length));
    return vxl_table_set(reader->import->context, reader->materials, name.start, name.length,
                         reader->current);
}

static vxl_status read_statement(mtl_reader *reader, const char *at) {
    const vxl_word keyword = vxl_take_word(&at);
    if (vxl_word_is(keyword, "newmtl"))
        return start_material(reader, vxl_take_rest(&at));
    if (*keyword.start != '#' && memchr(keyword.start, NO_BREAK_SPACE, keyword.length))
        return fail(reader, keyword.start, "a no-break space hides the statement; use a plain one");
    if (reader->current == VXL_ABSENT || ends_statement(at))
        return VXL_OK;
    vxl_source_material *material = &reader->import->materials.at[reader->current];
    if (vxl_word_is(keyword, "kd"))
        return read_colour(reader, material, at);
    if (vxl_word_is(keyword, "d") || vxl_word_is(keyword, "tr"))
        return read_opacity(reader, material, at, keyword.length == 1);
    if (vxl_word_is(keyword, "map_kd"))
        return read_map(reader, &material->paint, at);
    return vxl_word_is(keyword, "map_d") ? read_map(reader, &material->mask, at) : VXL_OK;
}

/* Libraries are small, so this is simpler done in place than at every word. */
static void join_continued_lines(vxl_mapping *file) {
    for (char *at = file->data; *(at = (char *)vxl_skip_space(at));) {
        char *end = (char *)vxl_line_end(at);
        for (; *at != '#' && end[-1] == '\\' && end - at > 1 && vxl_is_blank(end[-2]) && *end;
             end = (char *)vxl_line_end(end))
            memset(end - 1, ' ', end[0] == '\r' && end[1] == '\n' ? 3 : 2);
        at = end;
    }
}

static vxl_status read_statements(mtl_reader *reader) {
    VXL_TRY(vxl_decode_text(reader->import->context, &reader->file));
    const char *zero =
        memchr(reader->file.data, '\0', (size_t)(vxl_text_end(&reader->file) - reader->file.data));
    if (zero)
        return fail(reader, zero, "");
    join_continued_lines(&reader->file);
    for (const char *at = reader->file.data; *(at = vxl_skip_space(at)); at = vxl_line_end(at))
        VXL_TRY(read_statement(reader, at));
    return VXL_OK;
}

vxl_status vxl_read_mtl(vxl_import *import, const char *path, vxl_table *materials) {
    mtl_reader reader = {import, path, .materials = materials, .current = VXL_ABSENT};
    VXL_TRY(vxl_import_copy(import, path, &reader.file));
    const vxl_status status = read_statements(&reader);
    vxl_unmap(&reader.file);
    return status == VXL_OK ? VXL_OK
                            : VXL_FAIL(import->context, status, "%s: %s", path, import->context->message);
}
