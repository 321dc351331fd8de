/* Material libraries: base colour, alpha, metallic, roughness and emission. */
#include "import/obj/obj.h"

#include <srgb.h>

enum { NO_BREAK_SPACE = 0xA0 }; /* in Latin-1, and its last byte in UTF-8 */

typedef struct mtl_reader {
    vxl_import *import;
    const char *path;
    vxl_mapping file;
    vxl_table *materials;
    uint32_t current;   /* or VXL_ABSENT */
    double emission[3]; /* the current material's, as stated */
    bool has_dissolve, has_roughness, has_byte_colour;
    bool is_from_blender; /* Blender writes linear colours */
} mtl_reader;

static bool ends_statement(const char *at) {
    return vxl_ends_statement(*vxl_skip_blanks(at));
}

/* Takes up to `most` numbers. If `name_follows`, a last word is a file's name even if it is a number. */
static int take_numbers(const char **at, int most, double *values, bool name_follows) {
    int count = 0;
    double value = 0;
    for (const char *after = *at;
         count < most && vxl_take_number(&after, &value) && !(name_follows && ends_statement(after));
         *at = after)
        values[count++] = value;
    return count;
}

/* Takes one option. Returns false, with `*at` unmoved, if the next word is not an option. */
static bool take_map_option(const char **at, vxl_map *map, double scale[3], double offset[3]) {
    static const char *const without_effect[] = {"-blendu", "-blendv", "-cc",         "-bm", "-boost",
                                                 "-texres", "-type",   "-colorspace", NULL};
    double numbers[3] = {0, 1};
    if (vxl_take_keyword(at, "-s")) {
        take_numbers(at, 3, scale, true);
    } else if (vxl_take_keyword(at, "-o")) {
        take_numbers(at, 3, offset, true);
    } else if (vxl_take_keyword(at, "-t")) {
        take_numbers(at, 3, numbers, true);
    } else if (vxl_take_keyword(at, "-mm")) {
        take_numbers(at, 2, numbers, true);
        map->base = (float)numbers[0];
        map->gain = (float)numbers[1];
    } else if (vxl_take_keyword(at, "-clamp")) {
        map->wrap[0] = map->wrap[1] = vxl_take_keyword(at, "off") ? VXL_WRAP_REPEAT : VXL_WRAP_CLAMP;
        vxl_take_keyword(at, "on");
    } else if (vxl_take_keyword(at, "-imfchan")) {
        const int channel = *vxl_take_word(at).start | 0x20;
        map->channel = (char)(channel == 'a' ? 'm' : channel);
    } else {
        const char *after = *at;
        const char *option = without_effect[vxl_index_of_keyword(vxl_take_word(&after), without_effect)];
        return option && vxl_take_keyword(at, option) && vxl_take_word(at).length > 0;
    }
    return true;
}

/* Reads the options and the image's name that follow a map's keyword. */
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
    return name.length > 0 ? vxl_import_image_file(reader->import, reader->path, name, &map->image) : VXL_OK;
}

static vxl_status read_colour(mtl_reader *reader, vxl_file_material *material, const char *at) {
    double values[4] = {0};
    if (vxl_take_keyword(&at, "spectral") || vxl_take_keyword(&at, "xyz")) {
        vxl_log(reader->import->context, VXL_LOG_WARNING,
                "%s: line %zu: only r g b colours are read, so this material is grey", reader->path,
                vxl_line_number(&reader->file, at));
        return VXL_OK;
    }
    const int count = take_numbers(&at, 4, values, false);
    if (count == 0 || count == 2 || !ends_statement(at))
        return vxl_fail_at(reader->import->context, &reader->file, at, "Kd takes red, green and blue");
    if (count == 1)
        values[1] = values[2] = values[0];
    reader->has_byte_colour = vxl_max_abs(values) > VXL_BRIGHTEST_SHARE;
    vxl_set_plain_colour(material, values);
    for (int channel = 0; reader->is_from_blender && channel < 3; channel++)
        material->colour[channel] = (float)vxl_clamp(values[channel], 0, 1);
    return VXL_OK;
}

/* Exporters disagree on Tr's sense, so d wins. */
static vxl_status read_opacity(mtl_reader *reader, vxl_file_material *material, const char *at,
                               bool is_dissolve) {
    double values[3] = {0};
    vxl_take_keyword(&at, "-halo");
    if (take_numbers(&at, 3, values, false) == 0 || !ends_statement(at))
        return vxl_fail_at(reader->import->context, &reader->file, at, "d and Tr take a number from 0 to 1");
    if (is_dissolve || !reader->has_dissolve)
        vxl_set_plain_opacity(material, is_dissolve ? values[0] : 1 - values[0]);
    reader->has_dissolve |= is_dissolve;
    return VXL_OK;
}

static void read_emission(mtl_reader *reader, const char *at) {
    double rgb[4] = {0};
    const int count = take_numbers(&at, 4, rgb, false);
    if (count == 0 || count == 2 || !ends_statement(at) || !isfinite((float)vxl_sum_abs(rgb)))
        return;
    for (int channel = 0; channel < 3; channel++)
        reader->emission[channel] = vxl_max(rgb[count == 1 ? 0 : channel], 0);
}

/* These statements extend the format, so one that is malformed is only skipped. */
static void read_pbr_statement(mtl_reader *reader, vxl_file_material *material, vxl_word keyword,
                               const char *at) {
    if (vxl_word_is(keyword, "ke"))
        read_emission(reader, at);
    double value = 0;
    if (!vxl_take_number(&at, &value) || !(value >= 0))
        return;
    if (vxl_word_is(keyword, "pm")) {
        material->metallic = (float)vxl_min(value, 1);
    } else if (vxl_word_is(keyword, "pr")) {
        material->roughness = (float)vxl_min(value, 1);
        reader->has_roughness = true;
    } else if (vxl_word_is(keyword, "ns") && !reader->has_roughness) {
        /* Blender writes 1000 (1 - roughness)^2. Elsewhere it is the exponent of a Blinn-Phong highlight, and
         * this is the roughness of one as wide. */
        material->roughness = (float)(reader->is_from_blender ? 1 - sqrt(vxl_min(value / 1000, 1))
                                                              : sqrt(sqrt(2 / (value + 2))));
    }
}

/* A value multiplies its map. Exporters leave it out, or write 0, where the map is meant to hold as it is. */
static void finish_scalar_map(vxl_map *map, float *value, bool is_stated) {
    if (map->image == VXL_ABSENT)
        return;
    *value = is_stated && *value > 0 ? *value : 1;
    if (!map->channel)
        map->channel = 'l';
}

/* Lamps have values far above 1, such as 17 12 4, so size alone does not show a scale to 255. */
static void finish_emission(const mtl_reader *reader, vxl_file_material *material) {
    const double brightest = vxl_max_abs(reader->emission);
    const bool is_in_bytes = brightest == 255 || (reader->has_byte_colour && brightest > VXL_BRIGHTEST_SHARE);
    const double full = is_in_bytes ? 255 : 1;
    const double strength = vxl_max(brightest / full, 1); /* sRGB ends at 1 */
    const bool is_map_alone = material->emission_map.image != VXL_ABSENT && brightest == 0;
    for (int channel = 0; channel < 3; channel++) {
        const double value = is_map_alone ? 1 : reader->emission[channel];
        material->emission[channel] =
            (float)(reader->is_from_blender ? value : strength * vxl_srgb_to_linear(value / full / strength));
    }
}

static void finish_material(const mtl_reader *reader) {
    if (reader->current == VXL_ABSENT)
        return;
    vxl_file_material *material = &reader->import->materials.at[reader->current];
    finish_scalar_map(&material->metallic_map, &material->metallic, true);
    finish_scalar_map(&material->roughness_map, &material->roughness, reader->has_roughness);
    finish_emission(reader, material);
}

/* The first library and the first definition of a name win. */
static vxl_status start_material(mtl_reader *reader, vxl_word name) {
    finish_material(reader);
    reader->has_dissolve = reader->has_roughness = reader->has_byte_colour = false;
    memset(reader->emission, 0, sizeof reader->emission);
    reader->current = VXL_ABSENT;
    if (vxl_table_get(reader->materials, name.start, name.length) != VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(vxl_import_material(reader->import, name, &reader->current));
    return vxl_table_set(reader->import->context, reader->materials, name.start, name.length,
                         reader->current);
}

/* Moves `*at` past `prefix`, in any letter case, and past plain or no-break spaces before it. */
static bool take_prefix(const char **at, const char *prefix) {
    *at += strspn(*at, " \t\xC2\xA0");
    const bool is_there = vxl_starts_in_any_case(*at, prefix);
    *at += is_there ? strlen(prefix) : 0;
    return is_there;
}

/* Blender starts with "# Blender3D MTL File", "# Blender MTL File" or "# Blender 4.2.0 MTL File". */
static bool is_blenders_header(const char *at) {
    if (!take_prefix(&at, "#") || !take_prefix(&at, "blender"))
        return false;
    take_prefix(&at, "3d");
    if (take_prefix(&at, "mtl"))
        return true;
    take_prefix(&at, "v");
    return vxl_is_digit(*at);
}

static vxl_status read_statement(mtl_reader *reader, const char *at) {
    reader->is_from_blender |= is_blenders_header(at);
    const vxl_word keyword = vxl_take_word(&at);
    if (vxl_word_is(keyword, "newmtl"))
        return start_material(reader, vxl_take_rest(&at));
    if (*keyword.start != '#' && memchr(keyword.start, NO_BREAK_SPACE, keyword.length))
        return vxl_fail_at(reader->import->context, &reader->file, keyword.start,
                           "a no-break space hides the statement; use a plain one");
    if (reader->current == VXL_ABSENT || ends_statement(at))
        return VXL_OK;
    vxl_file_material *material = &reader->import->materials.at[reader->current];
    if (vxl_word_is(keyword, "kd"))
        return read_colour(reader, material, at);
    if (vxl_word_is(keyword, "d") || vxl_word_is(keyword, "tr"))
        return read_opacity(reader, material, at, keyword.length == 1);
    const uint32_t slot = VXL_SLOT_UV + vxl_index_of_keyword(keyword, VXL_NAMES("map_kd", "map_d", "map_pm",
                                                                                "map_pr", "map_ke"));
    if (slot <= VXL_SLOT_EMISSION_UV)
        return read_map(reader, vxl_map_in(material, slot), at);
    read_pbr_statement(reader, material, keyword, at);
    return VXL_OK;
}

/* Joins lines that end in a backslash. Libraries are small, so it is done once, in place. */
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
    const char *end = NULL;
    VXL_TRY(vxl_decode_whole_text(reader->import->context, &reader->file, &end));
    join_continued_lines(&reader->file);
    for (const char *at = reader->file.data; (at = vxl_skip_space(at)) < end; at = vxl_line_end(at))
        VXL_TRY(read_statement(reader, at));
    finish_material(reader);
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
