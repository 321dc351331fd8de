/* The statements of one part of an STL in text. */
#include "import/polygons/polygons.h"
#include "import/stl/stl.h"

enum { USUAL_FACET_BYTES = 160 }; /* a low estimate */

#define IS_TRUNCATED "it does not end in 'endsolid', so it is truncated or not an STL"

typedef struct parser {
    vxl_stl_part *part;
    const char *text, *end, *at;
    size_t loop_start; /* in the part's points, of the loop that is open */
    float normal[3];
    bool has_ended_solid; /* with the last statement */
    VXL_LIST(double) polygon;
    VXL_LIST(uint32_t) corners;
    VXL_LIST(vxl_face) triangles;
} parser;

static vxl_status fault(const parser *state, const char *at, const char *cause) {
    const bool is_cut =
        state->part->is_last && vxl_line_end(at) >= state->end && !vxl_strcasestr(at, "endsolid");
    const size_t offset = state->part->offset + (size_t)((at < state->end ? at : state->end) - state->text);
    state->part->fault = (vxl_text_problem){is_cut ? IS_TRUNCATED : cause, offset};
    return VXL_ERROR_DATA;
}

/* Moves past these letters, in either case, if they stand here. */
static inline bool take_letters(const char **at, const char *lower_case) {
    const size_t length = strlen(lower_case);
#pragma GCC unroll 8
    for (size_t i = 0; i < length; i++) {
        if (((*at)[i] | 0x20) != lower_case[i])
            return false;
    }
    *at += length;
    return true;
}

/* Moves past two words, which programs write with and without blanks between them. */
static inline bool take_pair(const char **cursor, const char *first, const char *second) {
    const char *at = *cursor;
    if (!take_letters(&at, first))
        return false;
    at = vxl_skip_blanks(at);
    if (!take_letters(&at, second))
        return false;
    *cursor = at;
    return true;
}

bool vxl_stl_starts_facet(const char *at) {
    return take_letters(&at, "facet");
}

/* Commas may stand between numbers, and Fortran's columns leave no room before a minus. */
static inline bool take_three_numbers(const char **at, double values[3]) {
    for (int i = 0; i < 3; i++) {
        *at = vxl_skip_blanks(*at);
        const char *end = vxl_read_number(*at, &values[i]);
        if (!end || !(vxl_ends_word(*end) || (i < 2 && (*end == ',' || *end == '-'))))
            return false;
        *at = end + (*end == ',');
    }
    return true;
}

static inline vxl_status read_vertex(parser *state) {
    vxl_stl_part *part = state->part;
    if (part->points.capacity - part->points.count < 3)
        VXL_TRY(VXL_RESERVE(NULL, part->points, 3));
    if (!take_three_numbers(&state->at, part->points.at + part->points.count))
        return fault(state, state->at, "a vertex takes three numbers");
    part->points.count += 3;
    return VXL_OK;
}

/* Voxels need no normal, so anything may stand for one. It ends with its line, or at "outer" or "vertex". */
static void read_normal(parser *state) {
    state->at = vxl_skip_blanks(state->at);
    take_letters(&state->at, "normal");
    if (state->part->keeps_normals) {
        double normal[3];
        const char *at = state->at;
        const bool is_usable = take_three_numbers(&at, normal) && isfinite((float)vxl_sum_abs(normal));
        for (int axis = 0; axis < 3; axis++)
            state->normal[axis] = is_usable ? (float)normal[axis] + 0.0F : 0;
    }
    state->at += strcspn(state->at, "\r\noOvV");
}

/* Replaces the open loop's points with those of its triangles. */
static vxl_status triangulate_loop(parser *state, size_t count) {
    vxl_stl_part *part = state->part;
    state->polygon.count = 0;
    VXL_TRY(VXL_APPEND(NULL, state->polygon, part->points.at + state->loop_start, 3 * count));
    VXL_TRY(VXL_RESERVE(NULL, state->corners, count));
    VXL_TRY(VXL_RESERVE(NULL, state->triangles, count));
    for (uint32_t k = 0; k < count; k++) {
        state->corners.at[k] = k;
        state->triangles.at[k] = (vxl_face){{0, k + 1, k + 2}};
    }
    if (!vxl_fan_covers_polygon(state->polygon.at, state->corners.at, count))
        VXL_TRY(vxl_triangulate(state->polygon.at, state->corners.at, count, state->triangles.at));
    part->points.count = state->loop_start;
    for (size_t i = 0; i < 3 * (count - 2); i++)
        VXL_TRY(VXL_APPEND(NULL, part->points,
                           state->polygon.at + 3 * (size_t)state->triangles.at[i / 3].corners[i % 3], 3));
    return VXL_OK;
}

static vxl_status close_loop(parser *state, const char *statement) {
    vxl_stl_part *part = state->part;
    const size_t count = (part->points.count - state->loop_start) / 3;
    if (count == 1 || count == 2)
        return fault(state, statement, "a facet takes at least three vertices");
    if (count > 3)
        VXL_TRY(count <= VXL_MAX_TRIANGLES ? triangulate_loop(state, count) : VXL_ERROR_LIMIT);
    for (size_t i = 2; part->keeps_normals && i < count; i++)
        VXL_TRY(VXL_APPEND(NULL, part->normals, state->normal, 3));
    part->corners += count;
    state->loop_start = part->points.count;
    return VXL_OK;
}

static vxl_status add_event(const parser *state, vxl_stl_event event) {
    event.triangles_before = state->loop_start / 9;
    return VXL_PUSH(NULL, state->part->events, event);
}

/* Takes a name: the rest of the line, or up to the first facet in a file without line ends. Programs that
 * keep a name in a field of fixed length write the zero that ends it, and whatever follows that. */
static vxl_word take_name(parser *state) {
    enum { MAX_FIELD_BYTES = 256 };
    vxl_word name = {vxl_skip_blanks(state->at), 0};
    for (const char *word; !vxl_ends_line(*(word = state->at = vxl_skip_blanks(state->at)));) {
        if (take_pair(&word, "facet", "normal"))
            return name;
        vxl_take_word(&state->at);
        name.length = (size_t)(state->at - name.start);
    }
    while (*state->at == '\0' && state->at < state->end && state->at - name.start < MAX_FIELD_BYTES)
        state->at = vxl_line_end(state->at + 1);
    return name;
}

static vxl_status read_solid(parser *state) {
    const vxl_word name = take_name(state);
    VXL_TRY(add_event(
        state, (vxl_stl_event){VXL_STL_SOLID, .name = state->part->names.count, .name_length = name.length}));
    return name.length > 0 ? VXL_APPEND(NULL, state->part->names, name.start, name.length) : VXL_OK;
}

static vxl_status read_colour(parser *state) {
    double rgb[3];
    if (!take_three_numbers(&state->at, rgb))
        return fault(state, state->at, "a colour takes three numbers");
    vxl_take_number(&state->at, &(double){0}); /* an alpha */
    vxl_stl_event event = {VXL_STL_COLOUR};
    for (int channel = 0; channel < 3; channel++)
        event.colour[channel] = (float)(rgb[channel] / (vxl_max_abs(rgb) > VXL_BRIGHTEST_SHARE ? 255 : 1));
    return add_event(state, event);
}

static vxl_status read_statement(parser *state) {
    const char **at = &state->at;
    const char *start = *at;
    state->has_ended_solid = false;
    if (take_letters(at, "vertex"))
        return read_vertex(state);
    if (take_pair(at, "outer", "loop"))
        return VXL_OK;
    if (take_pair(at, "end", "loop") || take_pair(at, "end", "facet"))
        return close_loop(state, start);
    if (take_letters(at, "color") || take_letters(at, "colour"))
        return read_colour(state);
    if (state->part->points.count > state->loop_start)
        return fault(state, start, "a facet goes on with 'vertex' or 'endloop'");
    if (take_letters(at, "facet")) {
        read_normal(state);
        return VXL_OK;
    }
    if (take_letters(at, "solid"))
        return read_solid(state);
    if (!take_pair(at, "end", "solid"))
        return fault(state, start, "this is not an STL statement");
    take_name(state);
    state->has_ended_solid = true;
    return add_event(state, (vxl_stl_event){VXL_STL_END_OF_SOLID});
}

static bool starts_comment(const char *at) {
    return *at == '#' || *at == ';' || *at == '!' || (*at == '/' && at[1] == '/');
}

/* Skips space as vxl_skip_space() does, but is quick for the usual: a line end and an indent. */
static inline const char *next_statement(const char *at) {
    at += *at == '\r';
    at += *at == '\n';
    while (*at == ' ')
        at++;
    return vxl_is_letter(*at) ? at : vxl_skip_space(at);
}

static vxl_status read_statements(parser *state) {
    vxl_stl_part *part = state->part;
    VXL_TRY(VXL_RESERVE(NULL, part->points, 9 * (part->bytes / USUAL_FACET_BYTES + 1)));
    while ((state->at = next_statement(state->at)) < state->end) {
        if (starts_comment(state->at))
            state->at = vxl_line_end(state->at);
        else
            VXL_TRY(read_statement(state));
    }
    if (part->is_last ? !state->has_ended_solid : part->points.count > state->loop_start)
        return fault(state, state->end, "a facet goes on with 'vertex' or 'endloop'");
    return VXL_OK;
}

vxl_status vxl_stl_parse(vxl_stl_part *part, const char *text) {
    parser state = {part, text, text + part->bytes, text};
    const vxl_status status = read_statements(&state);
    VXL_FREE_ALL(state.polygon.at, state.corners.at, state.triangles.at);
    return status;
}
