/* The text form. A record is `Name: value, value { children }`, an array is `*length { a: value, value }`,
 * and a comment starts with a semicolon. */
#include "import/fbx/document.h"

#include <math.h>

static inline const char *skip_space(const char *at) {
    while ((unsigned char)(*at - 1) < ' ' || *at == ';' || vxl_mark_length(at) > 0)
        at = *at == ';' ? vxl_line_end(at) : at + vxl_max_size(vxl_mark_length(at), 1);
    return at;
}

static inline bool ends_word(char letter) {
    return letter == ',' || (unsigned char)letter <= ' ' || letter == ':' || letter == ';' || letter == '"' ||
           letter == '{' || letter == '}';
}

static inline const char *word_end(const char *at) {
    while (!ends_word(*at))
        at++;
    return at;
}

bool vxl_fbx_is_text(const char *head) {
    static const char first_record[] = "FBXHeaderExtension:";
    return strncmp(vxl_skip_space(head), "; FBX ", 6) == 0 || vxl_starts_with(skip_space(head), first_record);
}

/* "FBXVersion: 7400" in the first record, or else the first comment's "FBX 7.4.0". */
vxl_status vxl_fbx_read_text_header(vxl_fbx_document *document) {
    enum { HEADER_BYTES = 4096 };
    static const char key[] = "FBXVersion:";
    const char *end = NULL;
    VXL_TRY(vxl_decode_whole_text(document->context, document->file, &end));
    const char *text = document->file->data;
    const char *stated =
        vxl_memmem(text, vxl_min_size(document->file->bytes, HEADER_BYTES), key, strlen(key));
    const char *comment = vxl_skip_space(text);
    uint32_t digits = 0;
    if (stated)
        document->version = vxl_read_digits(skip_space(stated + strlen(key)), &digits);
    if (digits < 4 && strncmp(comment, "; FBX ", 6) == 0 && vxl_is_digit(comment[6]) &&
        vxl_is_digit(comment[8]))
        document->version = (uint32_t)(1000 * (comment[6] - '0') + 100 * (comment[8] - '0'));
    return VXL_OK;
}

/* Reads a number, or a word that counts as its first letter. Whole numbers are read here, since
 * vxl_read_any_number() would take the comma after one for a decimal point. */
static inline const char *read_word(const char *at, vxl_fbx_value *value) {
    enum { EXACT_DIGITS = 19 };
    const char *first_digit = at + (*at == '-' || *at == '+');
    const char *end = first_digit;
    uint64_t whole = 0;
    for (; vxl_is_digit(*end); end++)
        whole = 10 * whole + (uint64_t)(*end - '0');
    value->kind = VXL_FBX_NUMBER;
    value->integer = *at == '-' ? 0 - whole : whole;
    if (end > first_digit && ends_word(*end)) {
        const double size =
            end - first_digit <= EXACT_DIGITS ? (double)whole : pow(10, (double)(end - first_digit - 1));
        value->number = *at == '-' ? -size : size;
        return end;
    }
    end = vxl_read_any_number(at, &value->number);
    if (end && ends_word(*end))
        return end;
    if (end && (isnan(value->number) || *end == '#')) { /* such as 1.#NAN and nan(snan) */
        value->number = NAN;
    } else {
        value->kind = VXL_FBX_LETTER;
        value->number = (unsigned char)*at;
    }
    return word_end(at);
}

static inline const char *skip_commas(const char *at) {
    for (at = skip_space(at); *at == ',';)
        at = skip_space(at + 1);
    return at;
}

vxl_fbx_value vxl_fbx_take_text(vxl_fbx_values *values) {
    const char *at = values->at;
    const char *end = values->end;
    vxl_fbx_value value = {VXL_FBX_ARRAY, .text = {"", 0}};
    if (*at == '"') {
        value.kind = VXL_FBX_STRING;
        value.text = (vxl_word){at + 1, strcspn(at + 1, "\"")};
        end = at + value.text.length + (at[1 + value.text.length] ? 2 : 1);
    } else if (*at != '*') {
        end = read_word(at, &value);
    }
    end = skip_commas(end > at ? end : at + 1);
    values->at = end < values->end ? end : values->end;
    return value;
}

vxl_fbx_values vxl_fbx_text_elements(const vxl_fbx_document *document, const vxl_fbx_record *record,
                                     size_t *stated) {
    vxl_fbx_values values = vxl_fbx_values_of(document, record);
    *stated = SIZE_MAX;
    if (values.at == values.end || *values.at != '*')
        return values;
    vxl_fbx_value length = {0};
    const char *at = skip_space(skip_space(read_word(values.at + 1, &length)) + 1);
    at = skip_commas(*at == 'a' && at[1] == ':' ? at + 2 : at);
    values.at = at < values.end ? at : values.end;
    *stated = (size_t)(length.integer < UINT32_MAX ? length.integer : UINT32_MAX);
    return values;
}

static vxl_status unexpected(const vxl_fbx_document *document, const char *at) {
    if (!*skip_space(word_end(at)))
        return VXL_FBX_CUT_SHORT(document->context);
    return vxl_fail_at(document->context, document->file, at, "this is not valid in an FBX:");
}

/* Skips an array, from its star to past its closing brace. */
static vxl_status skip_array(const vxl_fbx_document *document, const char **at, vxl_fbx_record *record) {
    const char *end = skip_space(word_end(*at));
    if (*end != '{')
        return unexpected(document, end);
    for (end += strcspn(end, ";}"); *end == ';'; end += strcspn(end, ";}"))
        end = vxl_line_end(end);
    if (!*end)
        return unexpected(document, end);
    record->values_end = end;
    *at = skip_space(end + 1);
    return VXL_OK;
}

/* The list ends where no comma follows a value, or where the next word is a record's name. */
static vxl_status skip_values(const vxl_fbx_document *document, const char **at, vxl_fbx_record *record) {
    record->values = record->values_end = *at = skip_commas(*at);
    if (**at == '*')
        return skip_array(document, at, record);
    for (;; *at = skip_commas(*at)) {
        const char *end = **at == '"' ? *at + 1 + strcspn(*at + 1, "\"") : word_end(*at);
        if (**at == '"' && !*end)
            return unexpected(document, end);
        if (end == *at || (**at != '"' && *vxl_skip_blanks(end) == ':'))
            return VXL_OK;
        record->values_end = end + (**at == '"');
        *at = skip_space(record->values_end);
        if (**at != ',')
            return VXL_OK;
    }
}

/* Parses records up to the brace that closes them, or at depth 1 the end of the file. */
static vxl_status parse_records(vxl_fbx_document *document, const char **at, int depth) {
    for (*at = skip_space(*at); **at != (depth == 1 ? '\0' : '}');) {
        vxl_fbx_record record = {*at, .name_length =
                                          (uint32_t)vxl_min_size((size_t)(word_end(*at) - *at), UINT8_MAX)};
        *at = vxl_skip_blanks(*at + record.name_length);
        if (**at != ':')
            return unexpected(document, record.name);
        ++*at;
        VXL_TRY(skip_values(document, at, &record));
        if (record.values == record.values_end && !**at)
            return VXL_FBX_CUT_SHORT(document->context);
        const size_t number = document->records.count;
        VXL_TRY(vxl_fbx_open_record(document, record, depth));
        if (**at != '{')
            continue;
        ++*at;
        VXL_TRY(parse_records(document, at, depth + 1));
        vxl_fbx_close_record(document, number);
        *at = skip_space(*at + 1);
    }
    return VXL_OK;
}

vxl_status vxl_fbx_parse_text(vxl_fbx_document *document) {
    const char *at = document->file->data;
    return parse_records(document, &at, 1);
}
