/* The statements of one part of an OBJ file. */
#include "import/obj/obj.h"

enum { MAX_VERTEX_NUMBERS = 7 };

typedef struct parser {
    vxl_obj_part *part;
    const char *text;
    const vxl_soup *soup;
    vxl_face_list *list;
    uint64_t next[VXL_COLOURS]; /* the values so far, in the whole file */
    uint32_t arrays;            /* the arrays that the last face indexed */
} parser;

static size_t offset_of(const parser *state, const char *at) {
    return state->part->offset + (size_t)(at - state->text);
}

static void record(const parser *state, int kind, const char *at, const char *cause) {
    if (!state->part->problems[kind].cause)
        state->part->problems[kind] = (vxl_text_problem){cause, offset_of(state, at)};
}

static vxl_status fault(const parser *state, const char *at, const char *cause) {
    record(state, VXL_OBJ_FAULT, at, cause);
    return VXL_ERROR_DATA;
}

/* Returns where a backslash continues the statement, or NULL if none does or another one starts there. */
static const char *continuation(const char *backslash) {
    const char *end = vxl_skip_blanks(backslash + 1);
    if (*end != '\r' && *end != '\n')
        return NULL;
    const char *next = vxl_skip_blanks(end + 1 + (end[0] == '\r' && end[1] == '\n'));
    return vxl_is_letter(*next) ? end : next;
}

static inline const char *skip_gaps(const char *at) {
    for (at = vxl_skip_blanks(at); *at == '\\' && continuation(at);)
        at = continuation(at);
    return at;
}

static inline bool ends_value(char letter) {
    return vxl_is_blank(letter) || vxl_ends_statement(letter) || letter == '\\';
}

static inline void skip_statement(const char **cursor) {
    while (!vxl_ends_statement(**cursor)) {
        const char *at = *cursor + strcspn(*cursor, "\\#\r\n");
        *cursor = *at != '\\' ? at : continuation(at) ? continuation(at) : at + 1;
    }
}

/* Stores a normal. One that is not three finite numbers stays zero. */
static void keep_normal(const parser *state, uint64_t index, const double *numbers, int count) {
    float *normal = state->soup->values[VXL_NORMALS] + 3 * (VXL_OBJ_FIRST_NORMAL + index);
    for (int axis = 0; count >= 3 && isfinite((float)vxl_sum_abs(numbers)) && axis < 3; axis++)
        normal[axis] = (float)numbers[axis] + 0.0F;
}

static inline vxl_status read_values(parser *state, int array, const char **cursor) {
    const char *line = *cursor;
    const uint64_t index = state->next[array]++;
    if (index >= state->part->firsts[array] + state->part->counts[array])
        return fault(state, line, "the file changed while it was read");
    if (array == VXL_NORMALS && !state->soup->values[array]) {
        skip_statement(cursor);
        return VXL_OK;
    }
    double numbers[MAX_VERTEX_NUMBERS];
    int count = 0;
    const char *at = skip_gaps(line + (array == VXL_POSITIONS ? 1 : 2));
    for (; !vxl_ends_statement(*at) && count < MAX_VERTEX_NUMBERS; count++) {
        const char *end = vxl_read_number(at, &numbers[count]);
        if (!end || !ends_value(*end))
            break;
        at = skip_gaps(end);
    }
    /* Voxels need no normals, so a bad one is no fault. */
    if (!vxl_ends_statement(*at) && array != VXL_NORMALS && count < MAX_VERTEX_NUMBERS)
        return fault(state, at, "this is not a number");
    *cursor = at;
    skip_statement(cursor);
    if (array == VXL_POSITIONS) {
        if (count < 3 || count == 5 || !vxl_ends_statement(*at))
            return fault(state, line, "a vertex takes x y z, and then may take r g b");
        memcpy(state->soup->points + 3 * index, numbers, sizeof(double[3]));
        if (count >= 6) {
            vxl_soup_set_colour(state->soup, index, numbers + 3);
            state->part->has_colours = true;
        }
        return VXL_OK;
    }
    if (array == VXL_NORMALS) {
        keep_normal(state, index, numbers, count);
        return VXL_OK;
    }
    if (count == 0)
        return fault(state, line, "a texture coordinate takes u and v");
    for (size_t i = 0; i < 2 && i < (size_t)count; i++)
        state->soup->values[VXL_UVS][2 * index + i] = (float)numbers[i] + 0.0F;
    return VXL_OK;
}

/* Takes an index, or returns 0 if there is none. One with too many digits comes out as out of range. */
static inline int64_t take_index(const char **cursor) {
    const char *at = *cursor;
    const bool negative = *at == '-';
    int64_t index = 0;
    for (at += negative || *at == '+'; vxl_is_digit(*at); at++)
        index = index <= UINT32_MAX ? 10 * index + (*at - '0') : index;
    *cursor = at;
    return negative ? -index : index;
}

static inline bool resolve(const parser *state, int array, int64_t index, uint32_t *resolved) {
    const uint64_t place = index > 0 ? (uint64_t)index - 1 : state->next[array] + (uint64_t)index;
    *resolved = (uint32_t)place;
    return index != 0 && place < state->soup->counts[array];
}

/* Returns false if the corner names no normal. A bad index costs only that normal, but a further slash is
 * left for the caller to refuse, since it may be what remains of another corner. */
static inline bool take_normal(const parser *state, const char *corner, const char **cursor,
                               uint32_t *normal) {
    const int64_t index = take_index(cursor);
    const bool is_whole = ends_value(**cursor);
    while (!ends_value(**cursor) && **cursor != '/')
        ++*cursor;
    if (state->soup->counts[VXL_NORMALS] == 0 || (is_whole && index == 0))
        return false;
    const bool is_good = is_whole && resolve(state, VXL_NORMALS, index, normal);
    *normal = is_good ? VXL_OBJ_FIRST_NORMAL + *normal : 0;
    if (!is_good)
        record(state, VXL_OBJ_BAD_NORMAL, corner,
               "no normal has this index, so this corner and any like it have none; no voxel changes");
    return true;
}

/* Clears the UVs' bit if the corner has none, and sets the normals' if it has one. Exporters write 0 for
 * none, or an index where the file has no such values at all. */
static inline vxl_status read_corner(parser *state, const char **cursor, uint32_t corner[VXL_SOUP_ARRAYS],
                                     uint32_t *arrays) {
    const char *start = *cursor;
    const bool in_range = resolve(state, VXL_POSITIONS, take_index(cursor), &corner[VXL_POSITIONS]);
    int64_t uv = 0;
    if (**cursor == '/') {
        ++*cursor;
        uv = take_index(cursor);
    }
    if (uv == 0 || state->soup->counts[VXL_UVS] == 0)
        *arrays &= ~(1U << VXL_UVS);
    else if (!resolve(state, VXL_UVS, uv, &corner[VXL_UVS]))
        return fault(state, start, "the texture coordinate's index is out of range");
    if (**cursor == '/') {
        ++*cursor;
        *arrays |= (uint32_t)take_normal(state, start, cursor, &corner[VXL_NORMALS]) << VXL_NORMALS;
    }
    if (*cursor == start || !ends_value(**cursor))
        return fault(state, start, "a face's corner is v, v/vt, v//vn or v/vt/vn, in whole numbers");
    return in_range ? VXL_OK : fault(state, start, "the vertex's index is out of range");
}

/* Takes an unsigned index from 1 to `count`, and counts it from 0. Returns false for anything else. */
static inline bool take_plain_index(const char **at, uint32_t count, uint32_t *index) {
    uint32_t digits = 0;
    *index = vxl_read_digits(*at, &digits) - 1;
    *at += digits;
    return *index < count;
}

/* Nearly every face of a large file is a triangle in the plainest form, with the arrays of the face before.
 * If this one is not, nothing is changed. */
static inline bool take_plain_triangle(const parser *state, const char **cursor) {
    const uint32_t *counts = state->soup->counts;
    vxl_face faces[VXL_COLOURS] = {{{0}}};
    const char *at = *cursor + 1;
    for (int k = 0; k < 3; k++) {
        bool is_plain =
            *at++ == ' ' && take_plain_index(&at, counts[VXL_POSITIONS], &faces[VXL_POSITIONS].corners[k]);
        if (state->arrays >> VXL_NORMALS)
            is_plain = is_plain && *at++ == '/';
        if (state->arrays >> VXL_UVS & 1)
            is_plain = is_plain && take_plain_index(&at, counts[VXL_UVS], &faces[VXL_UVS].corners[k]);
        if (state->arrays >> VXL_NORMALS & 1) {
            is_plain = is_plain && *at++ == '/' &&
                       take_plain_index(&at, counts[VXL_NORMALS], &faces[VXL_NORMALS].corners[k]);
            faces[VXL_NORMALS].corners[k] += VXL_OBJ_FIRST_NORMAL;
        }
        if (!is_plain)
            return false;
    }
    vxl_face_list *list = state->list;
    at += *at == ' ';
    if ((*at != '\n' && *at != '\r') || !state->arrays || list->faces[0].count == list->faces[0].capacity)
        return false;
    for (int array = 0; array < VXL_COLOURS; array++) {
        if (state->soup->indexed >> array & 1)
            list->faces[array].at[list->faces[array].count++] = faces[array];
    }
    list->corners += 3;
    *cursor = at;
    return true;
}

/* Fewer than three corners are a point or a line. */
static vxl_status read_face(parser *state, const char **cursor) {
    const unsigned indexed = state->soup->indexed;
    const uint32_t faces_before = (uint32_t)state->list->faces[0].count;
    vxl_open_polygon polygon = {.corner_count = 0};
    uint32_t arrays = 1U << VXL_POSITIONS | 1U << VXL_UVS;
    const char *at = skip_gaps(*cursor + 1);
    for (; !vxl_ends_statement(*at); at = skip_gaps(at)) {
        uint32_t corner[VXL_SOUP_ARRAYS] = {0};
        VXL_TRY(read_corner(state, &at, corner, &arrays));
        VXL_TRY(vxl_face_list_add_corner(state->list, indexed, &polygon, corner));
    }
    if (*at == '\0' && polygon.corner_count < 3)
        return fault(state, at, "the file ends within a face, so it is truncated");
    *cursor = at;
    if (arrays != state->arrays && polygon.corner_count >= 3)
        VXL_TRY(VXL_PUSH(NULL, state->part->events,
                         (vxl_obj_event){VXL_OBJ_ARRAYS, faces_before, (state->arrays = arrays) & indexed}));
    return vxl_face_list_close_polygon(state->list, &polygon);
}

/* Whether an unknown word looks like a keyword. Anything else may be a damaged vertex, and skipping that
 * would shift every later index. */
static bool could_be_keyword(vxl_word word) {
    bool could = word.length >= 2;
    for (size_t i = 0; i < word.length; i++)
        could &=
            vxl_is_letter(word.start[i]) || word.start[i] == '_' || (i >= 3 && vxl_is_digit(word.start[i]));
    return could;
}

static vxl_status add_event(const parser *state, uint32_t kind, vxl_word name) {
    return VXL_PUSH(NULL, state->part->events,
                    (vxl_obj_event){kind, (uint32_t)state->list->faces[0].count, 0, {name}});
}

static vxl_status read_other(parser *state, const char **cursor) {
    static const char *const without_surface[] = {
        "s",        "l",      "p",      "vp",         "mg",        "lod",   "bevel", "c_interp",
        "d_interp", "usemap", "maplib", "shadow_obj", "trace_obj", "ctech", "stech", NULL};
    const vxl_word keyword = vxl_take_word(cursor);
    const uint32_t kind = vxl_index_of_keyword(keyword, VXL_NAMES("o", "g", "usemtl", "mtllib"));
    if (kind <= VXL_OBJ_LIBRARY)
        return add_event(state, kind, vxl_take_rest(cursor));
    if (!without_surface[vxl_index_of_keyword(keyword, without_surface)]) {
        if (!could_be_keyword(keyword))
            return fault(state, keyword.start, "this is not an OBJ statement");
        record(state, VXL_OBJ_UNKNOWN, keyword.start,
               "this and any other statement that is not for polygons was skipped");
    }
    skip_statement(cursor);
    return VXL_OK;
}

/* Copies the events' names, since the buffer that holds the text is about to be reused. */
static vxl_status keep_names(const parser *state) {
    vxl_obj_part *part = state->part;
    size_t bytes = 1;
    for (size_t i = 0; i < part->events.count; i++)
        bytes += part->events.at[i].name.word.length + 1;
    VXL_TRY(VXL_ALLOCATE(NULL, part->names, bytes));
    char *copy = part->names;
    for (size_t i = 0; i < part->events.count; i++) {
        vxl_obj_name *name = &part->events.at[i].name;
        if (!name->word.start)
            continue;
        name->offset = offset_of(state, name->word.start);
        name->word.start = memcpy(copy, name->word.start, name->word.length);
        copy += name->word.length + 1;
    }
    return VXL_OK;
}

vxl_status vxl_obj_parse(vxl_obj_part *part, const char *text, const vxl_soup *soup, vxl_face_list *list) {
    parser state = {part, text, soup, list};
    const char *end = text + part->bytes;
    memcpy(state.next, part->firsts, sizeof state.next);
    for (const char *at = text; (at = vxl_skip_space(at)) < end;) {
        const int statement = vxl_obj_statement_at(at);
        if (statement == VXL_OBJ_FACE)
            VXL_TRY(take_plain_triangle(&state, &at) ? VXL_OK : read_face(&state, &at));
        else if (statement != VXL_OBJ_OTHER)
            VXL_TRY(read_values(&state, statement, &at));
        else if (*at != '#')
            VXL_TRY(read_other(&state, &at));
        else if (vxl_word_is(vxl_take_word(&at), "#mrgb"))
            VXL_TRY(add_event(&state, VXL_OBJ_POLYPAINT, vxl_take_word(&at)));
        if (*at != '\n')
            at = vxl_line_end(at);
    }
    return keep_names(&state);
}
