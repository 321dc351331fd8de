/* Rewrites and indexes a STEP file, and decodes its strings. */
#include "import/ifc/step.h"

#include <stdio.h>

enum { LONGEST_UTF8 = 4 };

/* Takes that many hexadecimal digits. Returns false, and leaves `*at`, if they are not there. */
static bool take_hexadecimal(const char **at, size_t digits, uint32_t *value) {
    char copy[9] = {0};
    if (strspn(memcpy(copy, *at, digits), "0123456789ABCDEFabcdef") != digits)
        return false;
    *value = (uint32_t)strtoul(copy, NULL, 16);
    *at += digits;
    return true;
}

static char *put_letter(char *to, uint32_t letter) {
    if (letter < 0x80) {
        *to = (char)letter;
        return to + (letter > ' ');
    }
    int more = letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
    *to++ = (char)(0xFF80U >> more | (letter >> 6 * more & 0x3F));
    while (more-- > 0)
        *to++ = (char)(0x80 | (letter >> 6 * more & 0x3F));
    return to;
}

/* An apostrophe stays doubled, as Assimp leaves it. */
static char *put_as_written(char *to, char letter) {
    if (letter == '\'')
        *to++ = letter;
    *to = letter;
    return to + (letter != ' ');
}

/* If a \X2\ or \X4\ escape starts here, moves past it and writes it as UTF-8, which is shorter. Assimp would
 * drop its letters. Returns the end of what it wrote. */
static char *decode_wide(const char **at, char *to) {
    const size_t digits = vxl_take_prefix(at, "\\X2\\") ? 4 : vxl_take_prefix(at, "\\X4\\") ? 8 : 0;
    if (digits == 0)
        return to;
    for (uint32_t letter = 0; take_hexadecimal(at, digits, &letter);) {
        uint32_t low = 0;
        if (letter >> 10 == 0xD800 >> 10 && take_hexadecimal(at, digits, &low))
            letter = 0x10000 + ((letter & 0x3FF) << 10 | (low & 0x3FF));
        to = letter == '\'' ? put_as_written(to, '\'') : put_letter(to, letter);
    }
    vxl_take_prefix(at, "\\X0\\");
    return to;
}

bool vxl_step_name(const char *value, char *name, size_t room) {
    const char *last = name + room - LONGEST_UTF8 - 1;
    *name = '\0';
    const char *at = value;
    if (!vxl_take_prefix(&at, "'"))
        return false;
    for (uint32_t letter = 0; name <= last && !vxl_ends_line(*at) && (*at != '\'' || at[1] == '\'');) {
        if (vxl_take_prefix(&at, "\\X\\")) {
            name = take_hexadecimal(&at, 2, &letter) ? put_letter(name, letter) : name;
        } else if (vxl_take_prefix(&at, "\\S\\")) {
            name = put_letter(name, (uint8_t)*at | 0x80U);
            at += at[0] == '\'' ? 2 : 1;
        } else {
            at += *at == '\'' ? 2 : 1;
            name = put_as_written(name, at[-1]);
        }
    }
    *name = '\0';
    return true;
}

/* Some exporters forget to double an apostrophe, so one ends a string only where a value can end. */
static const char *copy_string(const char *at, char **to) {
    *(*to)++ = *at++;
    while (*at) {
        const char *start = at;
        *to = *at == '\\' ? decode_wide(&at, *to) : *to;
        if (at != start)
            continue;
        if (*at == '\'' && at[1] != '\'') {
            const char *next = vxl_skip_space(at + 1);
            if (*next == ',' || *next == ')' || vxl_starts_with(next, "/*")) {
                *(*to)++ = '\'';
                return at + 1;
            }
        }
        if (*at == '\'') {
            *(*to)++ = '\'';
            at += at[1] == '\'';
        }
        if (!vxl_ends_line(*at))
            *(*to)++ = *at;
        at++;
    }
    return at;
}

/* Copies a statement, with a final NUL, up to its semicolon or the file's end. Returns that place. */
static const char *copy_statement(const char *at, char **to) {
    while (*at && *at != ';') {
        if (*at == '\'') {
            at = copy_string(at, to);
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            if (*at > ' ' && *at <= '~')
                *(*to)++ = (char)(vxl_is_letter(*at) ? *at & ~0x20 : *at);
            at++;
        }
    }
    **to = '\0';
    return at;
}

size_t vxl_step_header(const char *schema, char header[VXL_STEP_HEADER_BYTES]) {
    return (size_t)snprintf(header, VXL_STEP_HEADER_BYTES,
                            "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\n"
                            "FILE_NAME('','',(''),(''),'','','');\nFILE_SCHEMA(('%s'));\nENDSEC;\nDATA;\n",
                            schema);
}

static void take_schema(const char *statement, vxl_step *step) {
    const char *quote = strchr(statement, '\'');
    const char *name = quote ? vxl_skip_blanks(quote + 1) : "";
    size_t length = 0;
    for (; length + 1 < VXL_SCHEMA_BYTES && (vxl_is_letter(*name) || vxl_is_digit(*name) || *name == '_');
         name++)
        step->schema[length++] = (char)(vxl_is_letter(*name) ? *name & ~0x20 : *name);
    step->schema[length] = '\0';
}

static vxl_status refuse_truncated(vxl_context *context) {
    return VXL_FAIL(context, VXL_ERROR_DATA,
                    "it ends before its data does, so it is truncated or not an IFC; get the file again");
}

static vxl_status read_header(vxl_context *context, const char **at, vxl_step *step) {
    for (const char *statement = step->text.data; !vxl_starts_with(statement, "DATA"); ++*at) {
        *at = copy_statement(*at, &(char *){step->text.data});
        if (!**at)
            return refuse_truncated(context);
        if (vxl_starts_with(statement, "FILE_SCHEMA"))
            take_schema(statement, step);
    }
    if (!vxl_starts_with(step->schema, "IFC"))
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "its FILE_SCHEMA is '%s', which is no version of IFC; export it as IFC, glTF or STL",
                        step->schema);
    step->bytes = step->header_bytes = vxl_step_header(step->schema, step->text.data);
    return VXL_OK;
}

/* A file may have several sections of data. Its last line is often missing, and tells nothing. */
static vxl_status read_entities(vxl_context *context, const vxl_mapping *file, const char *at,
                                vxl_step *step) {
    for (bool is_in_data = true;; at++) {
        char *statement = step->text.data + step->bytes;
        char *end = statement;
        const char *start = at;
        at = copy_statement(at, &end);
        if (!*at)
            return is_in_data ? refuse_truncated(context) : VXL_OK;
        if (strcmp(statement, "ENDSEC") == 0 || !is_in_data || !*statement) {
            is_in_data = *statement ? vxl_starts_with(statement, "DATA") : is_in_data;
            continue;
        }
        char *sign = statement;
        const uint64_t id = *statement == '#' ? strtoull(statement + 1, &sign, 10) : 0;
        if (*statement != '#' || *sign != '=' || end[-1] != ')')
            return vxl_fail_at(context, file, vxl_skip_space(start), "this is no entity of an IFC");
        VXL_TRY(vxl_poll_at(context, step->entities.count));
        VXL_TRY(VXL_APPEND(context, step->entities, (&(vxl_entity){id, sign + 1, NULL, VXL_ABSENT}), 1));
        step->bytes = (size_t)(vxl_stpcpy(end, ";\n") - step->text.data);
    }
}

static int compare_ids(const void *first, const void *second) {
    const vxl_entity *a = first;
    const vxl_entity *b = second;
    return vxl_compare_numbers(a->id, b->id);
}

vxl_status vxl_step_read(vxl_context *context, const vxl_mapping *file, vxl_step *step) {
    /* No byte is written more than twice. Pages that stay unwritten cost no memory. */
    VXL_TRY(vxl_map_zeros(context, 2 * (file->bytes + VXL_STEP_HEADER_BYTES), &step->text));
    const char *at = file->data;
    VXL_TRY(read_header(context, &at, step));
    VXL_TRY(read_entities(context, file, at, step));
    char *end = vxl_stpcpy(step->text.data + step->bytes, "ENDSEC;\nEND-ISO-10303-21;\n");
    step->bytes = (size_t)(end - step->text.data);
    if (step->entities.count == 0)
        return VXL_FAIL(context, VXL_ERROR_EMPTY, "it has no entities");
    VXL_SORT(step->entities, compare_ids);
    return VXL_OK;
}

void vxl_step_free(vxl_step *step) {
    vxl_unmap(&step->text);
    free(step->entities.at);
}

bool vxl_entity_is(const vxl_entity *entity, const char *type) {
    return entity && vxl_starts_with(entity->text, type) && entity->text[strlen(type)] == '(';
}

const char *vxl_entity_argument(const vxl_entity *entity, int index) {
    const char *value = entity ? vxl_step_first(entity->text) : "";
    for (int i = 0; i < index; i++)
        value = vxl_step_next(value);
    return value;
}

const char *vxl_step_first(const char *list) {
    while (vxl_is_letter(*list) || vxl_is_digit(*list))
        list++;
    return *list == '(' && list[1] != ')' ? list + 1 : "";
}

const char *vxl_step_next(const char *value) {
    bool is_quoted = false;
    for (int64_t depth = 0; depth >= 0 && !vxl_ends_line(*value); value++) {
        is_quoted ^= *value == '\'';
        if (!is_quoted && depth == 0 && *value == ',')
            return value + 1;
        depth += is_quoted ? 0 : (*value == '(') - (*value == ')');
    }
    return "";
}

vxl_entity *vxl_step_find(const vxl_step *step, uint64_t id) {
    return bsearch(&(vxl_entity){id}, step->entities.at, step->entities.count, sizeof(vxl_entity),
                   compare_ids);
}

vxl_entity *vxl_step_follow(const vxl_step *step, const char *value) {
    return *value == '#' ? vxl_step_find(step, strtoull(value + 1, NULL, 10)) : NULL;
}
