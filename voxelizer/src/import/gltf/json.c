/* Checks JSON's grammar (RFC 8259) and builds the tree. A container's children wait on a stack until it
 * closes, and then move to a block together. Strings with escapes or beyond ASCII are left to Jansson. */
#include "base/json.h"
#include "base/decimal.h"
#include "import/gltf/json.h"
#include "import/words.h"

#include <ctype.h>
#include <math.h>

enum { MAX_INTEGER_DIGITS = 15, LEAST_BLOCK_VALUES = 1 << 8, MOST_BLOCK_VALUES = 1 << 19 };

typedef struct scanner {
    vxl_context *context;
    vxl_status status; /* why a function returned NULL in place of the end of what it read */
    vxl_json_tree *tree;
    VXL_LIST(vxl_json) waiting;
    vxl_json *room;
    size_t room_count, block_count;
    size_t container_count;
} scanner;

static char *stop(scanner *scan, vxl_status status) {
    scan->status = status;
    return NULL;
}

static inline char *skip_space(char *at) {
    while ((unsigned char)*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

/* The first quote, backslash, control character or byte beyond ASCII. Eight bytes are tested at once. */
static inline char *skip_plain_letters(char *at) {
    const uint64_t each = 0x0101010101010101U;
    for (uint64_t word = 0;; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        const uint64_t special =
            (((word ^ '"' * each) - each) | ((word ^ '\\' * each) - each) | (word - ' ' * each) | word) &
            0x80 * each;
        if (special)
            return at + vxl_lowest_bit(special) / 8;
    }
}

/* Whether that is the escape of a surrogate whose second hex digit is among those. */
static bool is_surrogate(const char *at, const char *digits) {
    return at[0] == '\\' && at[1] == 'u' && (at[2] | 0x20) == 'd' && at[3] && strchr(digits, at[3]) &&
           isxdigit((unsigned char)at[4]) && isxdigit((unsigned char)at[5]);
}

/* Returns how many bytes follow the backslash at `at` that cannot start another escape. JavaScript writes
 * half of a surrogate pair where a name was cut within one. Jansson refuses that, so it becomes U+FFFD. */
static size_t repair_escape(char *at) {
    static const char replacement[] = {'\\', 'u', 'F', 'F', 'F', 'D'};
    if (is_surrogate(at, "89abAB") && is_surrogate(at + sizeof replacement, "cdefCDEF"))
        return 2 * sizeof replacement - 1;
    if (is_surrogate(at, "89abcdefABCDEF"))
        memcpy(at, replacement, sizeof replacement);
    return 1;
}

/* What a string stands for is never longer than how it is written. */
static char *decode_string(scanner *scan, char *start, size_t *length) {
    char *end = start;
    for (; *end != '"'; end++) {
        end += *end == '\\' ? repair_escape(end) : 0;
        if (!*end)
            return stop(scan, VXL_ERROR_DATA);
    }
    json_t *string = NULL;
    json_error_t error;
    const vxl_status status = vxl_json_parse(scan->context, start - 1, (size_t)(end - start) + 2,
                                             JSON_DECODE_ANY | JSON_ALLOW_NUL, &string, &error);
    if (status != VXL_OK)
        return stop(scan, status);
    *length = json_string_length(string);
    memcpy(start, json_string_value(string), *length + 1);
    json_decref(string);
    return end + 1;
}

/* Scans a string from after its opening quote, and ends it with a zero in place. */
static inline char *scan_string(scanner *scan, char *start, size_t *length) {
    char *end = skip_plain_letters(start);
    if (*end != '"')
        return decode_string(scan, start, length);
    *end = '\0';
    *length = (size_t)(end - start);
    return end + 1;
}

/* Skips one or more digits. Returns NULL if there is none. */
static inline char *skip_digits(char *at) {
    if (!vxl_is_digit(*at))
        return NULL;
    while (vxl_is_digit(*at))
        at++;
    return at;
}

static inline char *scan_number(scanner *scan, char *start, vxl_json *value) {
    char *digits = start + (*start == '-');
    char *at = digits;
    uint64_t whole = 0;
    for (; vxl_is_digit(*at); at++)
        whole = 10 * whole + (uint64_t)(*at - '0');
    if (at == digits || (*digits == '0' && at > digits + 1))
        return stop(scan, VXL_ERROR_DATA);
    if (*at != '.' && (*at | 0x20) != 'e' && at - digits <= MAX_INTEGER_DIGITS) {
        value->kind = VXL_JSON_INTEGER;
        value->integer = digits > start ? -(int64_t)whole : (int64_t)whole;
        return at;
    }
    if (*at == '.')
        at = skip_digits(at + 1);
    if (at && (*at | 0x20) == 'e')
        at = skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    if (!at)
        return stop(scan, VXL_ERROR_DATA);
    value->kind = VXL_JSON_REAL;
    value->text = start;
    value->count = (uint32_t)vxl_min_size((size_t)(at - start), UINT32_MAX);
    return at;
}

static char *scan_literal(scanner *scan, char *at, vxl_json *value) {
    static const char *const words[] = {
        [VXL_JSON_NULL] = "null", [VXL_JSON_FALSE] = "false", [VXL_JSON_TRUE] = "true"};
    for (value->kind = 0; value->kind <= VXL_JSON_TRUE; value->kind++) {
        if (vxl_starts_with(at, words[value->kind]))
            return at + strlen(words[value->kind]);
    }
    return stop(scan, VXL_ERROR_DATA);
}

static inline char *scan_key(scanner *scan, char *at, vxl_json *member) {
    size_t length = 0;
    member->key = at + 1;
    at = *at == '"' ? scan_string(scan, at + 1, &length) : stop(scan, VXL_ERROR_DATA);
    if (!at)
        return NULL;
    member->key_length = (uint16_t)vxl_min_size(length, UINT16_MAX);
    at = skip_space(at);
    return *at == ':' ? skip_space(at + 1) : stop(scan, VXL_ERROR_DATA);
}

static vxl_status add_block(scanner *scan, size_t least_count) {
    if (least_count > UINT32_MAX)
        return VXL_FAIL(scan->context, VXL_ERROR_LIMIT, "a list in its JSON has more than 2^32 values");
    VXL_TRY(VXL_RESERVE(scan->context, scan->tree->blocks, 1));
    scan->room_count = vxl_max_size(least_count, scan->block_count);
    scan->room = malloc(scan->room_count * sizeof *scan->room);
    if (!scan->room)
        return VXL_OUT_OF_MEMORY(scan->context);
    vxl_prefer_large_pages(scan->room, scan->room_count * sizeof *scan->room);
    scan->tree->blocks.at[scan->tree->blocks.count++] = scan->room;
    return VXL_OK;
}

/* Equal keys keep their order in the text. */
static int compare_keys(const void *a, const void *b) {
    const char *first = ((const vxl_json *)a)->key;
    const char *second = ((const vxl_json *)b)->key;
    const int order = strcmp(first, second);
    return order ? order : (first > second) - (first < second);
}

static inline vxl_status close_container(scanner *scan, size_t first, vxl_json *container) {
    const size_t count = scan->waiting.count - first;
    if (count > scan->room_count)
        VXL_TRY(add_block(scan, count));
    memcpy(scan->room, scan->waiting.at + first, count * sizeof *scan->room);
    if (container->kind == VXL_JSON_OBJECT && count > VXL_JSON_MAX_UNSORTED)
        qsort(scan->room, count, sizeof *scan->room, compare_keys);
    container->children = scan->room;
    container->count = (uint32_t)count;
    scan->room += count;
    scan->room_count -= count;
    scan->waiting.count = first;
    return vxl_poll_at(scan->context, ++scan->container_count);
}

static char *scan_container(scanner *scan, char *at, int depth, size_t place);

/* Scans one value, and adds it to the waiting values. */
static inline char *scan_value(scanner *scan, char *at, bool has_key, int depth) {
    if (scan->waiting.count == scan->waiting.capacity &&
        VXL_RESERVE(scan->context, scan->waiting, 1) != VXL_OK)
        return stop(scan, VXL_ERROR_MEMORY);
    vxl_json *value = &scan->waiting.at[scan->waiting.count++];
    *value = (vxl_json){0};
    at = has_key ? scan_key(scan, at, value) : at;
    if (!at)
        return NULL;
    if (*at == '-' || vxl_is_digit(*at))
        return scan_number(scan, at, value);
    if (*at == '{' || *at == '[')
        return scan_container(scan, at, depth + 1, scan->waiting.count - 1);
    if (*at != '"')
        return scan_literal(scan, at, value);
    value->kind = VXL_JSON_STRING;
    value->text = at + 1;
    return scan_string(scan, at + 1, &(size_t){0});
}

/* Scans an array or an object, whose own value waits at `place`. Members that are null are left out. */
static char *scan_container(scanner *scan, char *at, int depth, size_t place) {
    const bool is_object = *at == '{';
    const char closer = is_object ? '}' : ']';
    if (depth > JSON_PARSER_MAX_DEPTH)
        return stop(scan, VXL_ERROR_DATA);
    scan->waiting.at[place].kind = is_object ? VXL_JSON_OBJECT : VXL_JSON_ARRAY;
    if (*skip_space(at + 1) == closer)
        return skip_space(at + 1) + 1;
    do {
        at = scan_value(scan, skip_space(at + 1), is_object, depth);
        if (!at)
            return NULL;
        scan->waiting.count -= is_object && scan->waiting.at[scan->waiting.count - 1].kind == VXL_JSON_NULL;
        at = skip_space(at);
    } while (*at == ',');
    const vxl_status status =
        *at == closer ? close_container(scan, place + 1, &scan->waiting.at[place]) : VXL_ERROR_DATA;
    return status == VXL_OK ? at + 1 : stop(scan, status);
}

vxl_status vxl_json_scan(vxl_context *context, char *text, size_t bytes, vxl_json_tree *tree) {
    const size_t usual_bytes_per_value = 8;
    scanner scan = {context, VXL_ERROR_DATA, tree,
                    .block_count =
                        vxl_min_size(bytes / usual_bytes_per_value + LEAST_BLOCK_VALUES, MOST_BLOCK_VALUES)};
    char *end = scan_value(&scan, skip_space(text), false, 0);
    const bool is_whole = end && skip_space(end) == text + bytes;
    if (is_whole)
        tree->root = scan.waiting.at[0];
    free(scan.waiting.at);
    return is_whole ? VXL_OK : scan.status;
}

const vxl_json *vxl_json_search(const vxl_json *sorted, const char *key) {
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (strcmp(sorted->children[middle].key, key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && strcmp(sorted->children[low - 1].key, key) == 0 ? &sorted->children[low - 1] : NULL;
}

double vxl_json_number(const vxl_json *value) {
    enum { EXACT_DIGITS = 15 };
    if (!vxl_json_is(value, VXL_JSON_REAL))
        return vxl_json_is(value, VXL_JSON_INTEGER) ? (double)value->integer : NAN;
    char alone[64] = "";
    const char *at = memcpy(alone, value->text, vxl_min_size(value->count, sizeof alone - 1));
    double number = NAN;
    /* The quick reader is exact for few digits, and takes any number of them. */
    if (value->count >= sizeof alone || (value->count <= EXACT_DIGITS && !strpbrk(alone, "eE")))
        vxl_read_any_number(value->count < sizeof alone ? alone : value->text, &number);
    else
        vxl_take_decimals(&at, &number, 1);
    return isfinite(number) ? number : NAN;
}
