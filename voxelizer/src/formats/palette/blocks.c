/* A list of blocks has one on each line, perhaps with its colour. See docs/formats.md. */
#include "formats/palette/palette.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define NAMESPACE "minecraft:"
#define SEPARATORS ",; \t\"'"
#define ID_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_-."

enum { LONGEST_NAME = 255, NAME_BYTES = sizeof NAMESPACE + LONGEST_NAME };
enum { MOST_FIELDS = 4, MOST_BYTES = 16 << 20 };

static uint32_t colour_of(const uint8_t rgb[3]) {
    return rgb[0] | (uint32_t)rgb[1] << 8 | (uint32_t)rgb[2] << 16 | (uint32_t)VXL_LEAF_OPAQUE << 24;
}

static vxl_status add_default_blocks(vxl_context *context, vxl_palette *palette) {
    for (const vxl_known_block *block = vxl_default_blocks; block->name; block++) {
        char name[NAME_BYTES];
        snprintf(name, sizeof name, NAMESPACE "%s", block->name);
        VXL_TRY(vxl_palette_add(context, palette, colour_of(block->rgb), name));
    }
    return VXL_OK;
}

/* Returns a block's colour, whatever its state, or 0 if that is not known. */
static uint32_t known_colour(const char *name) {
    if (strncmp(name, NAMESPACE, strlen(NAMESPACE)) != 0)
        return 0;
    const vxl_word id = {name + strlen(NAMESPACE), strcspn(name, "[") - strlen(NAMESPACE)};
    for (int table = 0; table < 2; table++) {
        for (const vxl_known_block *block = table ? vxl_other_blocks : vxl_default_blocks; block->name;
             block++) {
            if (vxl_word_is(id, block->name))
                return colour_of(block->rgb);
        }
    }
    return 0;
}

/* Counts the fields, up to MOST_FIELDS + 1. A comment starts with "# ", or with "#" at the line's start. */
static size_t split_line(const char *at, vxl_word fields[MOST_FIELDS + 1]) {
    size_t count = 0;
    for (; count <= MOST_FIELDS; count++) {
        at += strspn(at, SEPARATORS "\x1A");
        if (vxl_ends_line(*at) || (*at == '#' && (count == 0 || vxl_ends_word(at[1]))))
            break;
        const char *start = at;
        at += strcspn(at, SEPARATORS "[\r\n\x1A");
        if (*at == '[') {
            at += strcspn(at, "]\r\n");
            at += strcspn(at, SEPARATORS "\r\n\x1A");
        }
        fields[count] = (vxl_word){start, (size_t)(at - start)};
    }
    return count;
}

/* Recognizes a heading such as "block,r,g,b". Columns in another order are refused rather than misread. */
static bool is_heading(const vxl_word *fields, size_t count) {
    static const char *const channels[][2] = {{"r", "red"}, {"g", "green"}, {"b", "blue"}};
    if (count == 1 && vxl_word_is(fields[0], "sep="))
        return true;
    if (count == 2)
        return vxl_word_is(fields[1], "colour") || vxl_word_is(fields[1], "color") ||
               vxl_word_is(fields[1], "hex");
    bool matches = count == MOST_FIELDS;
    for (size_t i = 1; i < count && matches; i++)
        matches = vxl_word_is(fields[i], channels[i - 1][0]) || vxl_word_is(fields[i], channels[i - 1][1]);
    return matches || (count == 1 && (vxl_word_is(fields[0], "block") || vxl_word_is(fields[0], "name")));
}

/* Reads a name as Minecraft writes it: [namespace:]id[[property=value,...]] */
static bool read_name(vxl_word field, char name[NAME_BYTES]) {
    if (field.length > LONGEST_NAME || !vxl_is_letter(*field.start))
        return false;
    snprintf(name, NAME_BYTES, "%s%.*s", memchr(field.start, ':', field.length) ? "" : NAMESPACE,
             (int)field.length, field.start);
    for (char *letter = name; *letter; letter++)
        *letter = (char)(vxl_is_letter(*letter) ? *letter | 0x20 : *letter);
    const char *colon = name + strspn(name, ID_LETTERS);
    const char *state = *colon == ':' ? colon + 1 + strspn(colon + 1, ID_LETTERS "/") : colon;
    return state > colon + 1 &&
           (*state == '\0' ||
            (*state == '[' && strcmp(state + 1 + strspn(state + 1, ID_LETTERS "=,"), "]") == 0));
}

/* Reads a copy of the field, since a comma after it would be taken for a decimal comma. */
static bool read_whole_field(vxl_word field, double *value) {
    char text[32] = "";
    memcpy(text, field.start, vxl_min_size(field.length, sizeof text - 1));
    return vxl_read_any_number(text, value) == text + vxl_min_size(field.length, sizeof text);
}

/* Returns the colour, or 0 unless the fields are #RRGGBB or three numbers from 0 to 255. */
static uint32_t read_colour(const vxl_word *fields, size_t count) {
    uint8_t rgb[3];
    if (count == 1) {
        const char *digits = fields->start + (*fields->start == '#');
        if (fields->start + fields->length != digits + 6 || strspn(digits, "0123456789abcdefABCDEF") != 6)
            return 0;
        const unsigned long packed = strtoul(digits, NULL, 16);
        return colour_of((const uint8_t[]){(uint8_t)(packed >> 16), (uint8_t)(packed >> 8), (uint8_t)packed});
    }
    bool has_point = false;
    for (size_t i = 0; i < 3; i++) {
        double value = -1;
        if (count != 3 || !read_whole_field(fields[i], &value) || !(value >= 0 && value <= UINT8_MAX) ||
            value != floor(value))
            return 0;
        has_point |= memchr(fields[i].start, '.', fields[i].length) != NULL;
        rgb[i] = (uint8_t)value;
    }
    const bool may_be_shares_of_one = has_point && (rgb[0] | rgb[1] | rgb[2]) == 1;
    return may_be_shares_of_one ? 0 : colour_of(rgb);
}

static vxl_status read_block(vxl_context *context, const vxl_mapping *file, const vxl_word *fields,
                             size_t count, vxl_palette *palette) {
    const char *at = fields[0].start;
    char name[NAME_BYTES];
    if (!read_name(fields[0], name))
        return vxl_fail_at(context, file, at, "expected a block's id, such as minecraft:stone");
    if (strcmp(name, NAMESPACE "air") == 0)
        return vxl_fail_at(context, file, at, "air is for empty cells, and cannot stand for a colour");
    const uint32_t colour = count == 1 ? known_colour(name) : read_colour(fields + 1, count - 1);
    if (colour == 0)
        return vxl_fail_at(context, file, at,
                           count == 1
                               ? "this block's colour is not known; add it, as in name,125,125,125"
                               : "after the id, expected nothing, #RRGGBB, or red, green and blue as whole "
                                 "numbers from 0 to 255");
    for (size_t i = 0; i < palette->count; i++) {
        const vxl_swatch *earlier = &palette->at[i];
        if (strcmp(earlier->name, name) == 0)
            return earlier->colour == colour
                       ? VXL_OK
                       : vxl_fail_at(context, file, at, "this block was listed before, with another colour");
    }
    if (palette->count == VXL_MOST_BLOCKS)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "it has more than the limit of 4,096 blocks");
    return vxl_palette_add(context, palette, colour, name);
}

static vxl_status read_list(vxl_context *context, vxl_mapping *file, vxl_palette *palette) {
    if (file->bytes > MOST_BYTES)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "it is larger than the limit of 16 MiB");
    const char *end = NULL;
    VXL_TRY(vxl_decode_whole_text(context, file, &end));
    for (const char *at = vxl_skip_space(file->data); at < end; at = vxl_skip_space(vxl_line_end(at))) {
        vxl_word fields[MOST_FIELDS + 1];
        const size_t count = split_line(at, fields);
        if (count > 0 && !is_heading(fields, count))
            VXL_TRY(read_block(context, file, fields, count, palette));
    }
    return palette->count > 0 ? VXL_OK : VXL_FAIL(context, VXL_ERROR_DATA, "it names no block");
}

vxl_status vxl_palette_of_blocks(vxl_context *context, const char *path, vxl_palette *palette) {
    if (!path)
        return add_default_blocks(context, palette);
    vxl_mapping file;
    VXL_TRY(vxl_load_file(context, path, &file));
    const vxl_status status = read_list(context, &file, palette);
    vxl_unmap(&file);
    return status == VXL_OK ? VXL_OK : VXL_FAIL(context, status, "%s: %s", path, context->message);
}
