/* Geomview's OFF in three dimensions, as text, with colours for vertices or faces. */
#include "import/polygons/soup.h"
#include "import/readers.h"

enum { MAX_VERTEX_NUMBERS = 12, ROWS_BETWEEN_REPORTS = 1 << 18 };

typedef struct off_reader {
    vxl_import *import;
    const vxl_mapping *file;
    const char *at;
    vxl_soup soup;
    bool has_normals, has_uvs, announces_colours; /* for the vertices, by letters in the header */

    bool has_vertex_colours;
    bool has_negative;       /* some number after a vertex is negative */
    bool has_unknown_values; /* some vertex has more numbers than a colour takes */
    bool has_map_index;
    size_t in_bytes, in_shares;  /* the faces whose colours are plainly on a scale to 255, or to 1 */
    VXL_LIST(uint32_t) in_doubt; /* the others, whose integers are all 0 or 1 */
} off_reader;

/* `numbers` are the `count` numbers after a vertex that may be its colour. */
static void keep_vertex_colour(off_reader *reader, size_t vertex, const double *numbers, int count) {
    if (count < 3) {
        reader->has_map_index |= reader->announces_colours && count == 1;
    } else if (count > 4 && !reader->announces_colours) {
        reader->has_unknown_values = true;
    } else {
        vxl_soup_set_colour(&reader->soup, vertex, numbers);
        reader->has_vertex_colours = true;
        reader->has_negative |= numbers[0] < 0 || numbers[1] < 0 || numbers[2] < 0;
    }
}

static void divide_by_255(const vxl_soup *soup, uint32_t index) {
    for (size_t channel = 0; channel < 3; channel++)
        soup->values[VXL_COLOURS][4 * (size_t)index + channel] /= 255;
}

/* The format puts integers on a scale to 255 and other numbers on one to 1, face by face. Programs also write
 * 1.0 as 1, and 255 as 255.0. */
static vxl_status keep_face_colour(off_reader *reader, uint32_t face, const double *numbers, int count,
                                   bool are_integers) {
    reader->has_map_index |= count == 1;
    if (count < 3)
        return VXL_OK;
    const uint32_t index = reader->soup.counts[VXL_POSITIONS] + face;
    vxl_soup_set_colour(&reader->soup, index, numbers);
    if (vxl_max_abs(numbers) > (are_integers ? 1 : VXL_BRIGHTEST_SHARE)) {
        divide_by_255(&reader->soup, index);
        reader->in_bytes++;
    } else if (are_integers) {
        return VXL_APPEND(reader->import->context, reader->in_doubt, &index, 1);
    } else {
        reader->in_shares++;
    }
    return VXL_OK;
}

/* Chooses the vertices' colours or the faces', and scales them to 0 to 1. Returns false if there are none. */
static bool finish_colours(off_reader *reader) {
    vxl_soup *soup = &reader->soup;
    const bool on_faces = reader->in_bytes + reader->in_shares + reader->in_doubt.count > 0;
    /* Without a C, numbers after the vertices are normals if any is negative, and the faces' colours win. */
    if (reader->has_vertex_colours && (reader->announces_colours || !(reader->has_negative || on_faces))) {
        soup->indexed = 1U << VXL_POSITIONS;
        soup->counts[VXL_COLOURS] = soup->counts[VXL_POSITIONS];
        vxl_soup_scale_colours(soup, false);
        return true;
    }
    for (size_t i = 0; reader->in_bytes > reader->in_shares && i < reader->in_doubt.count; i++)
        divide_by_255(soup, reader->in_doubt.at[i]);
    if (reader->has_map_index)
        VXL_NOTE(reader->import,
                 "some of its colours are indices into a colour map, which an OFF does not hold, so they "
                 "are grey; save it with r g b colours");
    if (reader->has_unknown_values && !on_faces)
        VXL_NOTE(reader->import,
                 "its vertices have more numbers than its header announces, which were skipped; if they "
                 "are normals and colours, start it with CNOFF");
    return on_faces;
}

static void skip_comments(off_reader *reader) {
    while (*(reader->at = vxl_skip_space(reader->at)) == '#')
        reader->at = vxl_line_end(reader->at);
}

static vxl_status fail(const off_reader *reader, const char *cause) {
    if (vxl_skip_space(reader->at) == reader->file->data + reader->file->bytes)
        return VXL_FAIL(reader->import->context, VXL_ERROR_DATA,
                        "it is truncated: it ends before all that its header announces");
    return vxl_fail_at(reader->import->context, reader->file, reader->at, cause);
}

static vxl_status take_any_number_below(off_reader *reader, double end, const char *cause, uint32_t *number) {
    skip_comments(reader);
    const char *after = reader->at;
    double value = 0;
    if (!vxl_take_number(&after, &value) || !(value >= 0 && value < vxl_min(end, UINT32_MAX)) ||
        value != floor(value))
        return fail(reader, cause);
    reader->at = after;
    *number = (uint32_t)value;
    return VXL_OK;
}

/* Takes a whole number below `end`. Up to eight digits after one blank or line feed take a fast path. */
static inline vxl_status take_below(off_reader *reader, double end, const char *cause, uint32_t *number) {
    const char *start = reader->at + (*reader->at == ' ' || *reader->at == '\n');
    uint32_t digits = 0;
    *number = vxl_read_digits(start, &digits);
    if (digits == 0 || !vxl_ends_word(start[digits]) || *number >= end)
        return take_any_number_below(reader, end, cause, number);
    reader->at = start + digits;
    return VXL_OK;
}

static vxl_status take_rest_of_line(off_reader *reader, double numbers[MAX_VERTEX_NUMBERS], int *count) {
    *count = 0;
    while (*count < MAX_VERTEX_NUMBERS && !vxl_ends_line(*reader->at) &&
           vxl_take_number(&reader->at, &numbers[*count]))
        ++*count;
    reader->at = vxl_skip_blanks(reader->at);
    return vxl_ends_line(*reader->at) || *reader->at == '#'
               ? VXL_OK
               : fail(reader, "this is not a number, or is one too many");
}

static vxl_status report_progress(const off_reader *reader, size_t row) {
    if ((row + 1) % ROWS_BETWEEN_REPORTS != 0)
        return VXL_OK;
    return vxl_progress(reader->import->context, VXL_STAGE_LOAD,
                        0.45 * (double)(reader->at - reader->file->data) / (double)reader->file->bytes);
}

/* Some data sets have no gap between the keyword and the counts. */
static vxl_status read_header(off_reader *reader, uint32_t *vertices, uint32_t *faces) {
    skip_comments(reader);
    const size_t prefix = strspn(reader->at, "STCNstcn");
    const bool states_dimensions = prefix > 0 && strncmp(reader->at + prefix - 1, "nOFF", 4) == 0;
    if (!states_dimensions && vxl_strncasecmp(reader->at + prefix, "OFF", 3) == 0) {
        reader->has_normals = strcspn(reader->at, "Nn") < prefix;
        reader->has_uvs = strcspn(reader->at, "Tt") < prefix;
        reader->announces_colours = strcspn(reader->at, "Cc") < prefix;
        reader->at += prefix + 3;
    }
    const char *const cause =
        "the header needs OFF in three dimensions, as text, and counts that fit the file";
    VXL_TRY(take_below(reader, (double)reader->file->bytes, cause, vertices));
    VXL_TRY(take_below(reader, (double)reader->file->bytes, cause, faces));
    reader->at = vxl_line_end(reader->at);
    return VXL_OK;
}

static vxl_status read_vertex(off_reader *reader, size_t index) {
    double numbers[MAX_VERTEX_NUMBERS];
    int count = 0;
    skip_comments(reader);
    VXL_TRY(take_rest_of_line(reader, numbers, &count));
    if (count < 3)
        return fail(reader, "a vertex takes x, y and z");
    memcpy(reader->soup.points + 3 * index, numbers, sizeof(double[3]));
    for (size_t axis = 0; reader->has_normals && count >= 6 && axis < 3; axis++)
        reader->soup.values[VXL_NORMALS][3 * index + axis] = (float)numbers[3 + axis];
    const int first_channel = reader->has_normals ? 6 : 3;
    const int last_channel = reader->has_uvs && !reader->announces_colours ? count - 2 : count;
    if (last_channel > first_channel)
        keep_vertex_colour(reader, index, numbers + first_channel, last_channel - first_channel);
    return report_progress(reader, index);
}

static vxl_status read_face(off_reader *reader, uint32_t index) {
    vxl_context *context = reader->import->context;
    vxl_soup *soup = &reader->soup;
    uint32_t corners = 0;
    VXL_TRY(take_below(reader, (double)reader->file->bytes, "a face starts with the count of its corners",
                       &corners));
    vxl_open_polygon polygon = {.corner_count = 0};
    while (polygon.corner_count < corners) {
        uint32_t corner[VXL_SOUP_ARRAYS] = {[VXL_COLOURS] = soup->counts[VXL_POSITIONS] + index};
        VXL_TRY(take_below(reader, soup->counts[VXL_POSITIONS], "the vertex's index is out of range",
                           &corner[VXL_POSITIONS]));
        VXL_TRY(vxl_face_list_failure(
            context, vxl_face_list_add_corner(soup->lists.at, soup->indexed, &polygon, corner)));
    }
    double numbers[MAX_VERTEX_NUMBERS];
    int count = 0;
    const char *start = reader->at;
    VXL_TRY(take_rest_of_line(reader, numbers, &count));
    if (count > 0) {
        const bool are_integers = start + strcspn(start, ".,eE\r\n") >= reader->at;
        VXL_TRY(keep_face_colour(reader, index, numbers, count, are_integers));
    }
    VXL_TRY(vxl_face_list_failure(context, vxl_face_list_close_polygon(soup->lists.at, &polygon)));
    return report_progress(reader, index);
}

static vxl_status read_off(off_reader *reader) {
    vxl_context *context = reader->import->context;
    vxl_soup *soup = &reader->soup;
    uint32_t vertices = 0;
    uint32_t faces = 0;
    VXL_TRY(read_header(reader, &vertices, &faces));
    VXL_TRY(vxl_soup_make_array(context, soup, VXL_POSITIONS, vertices));
    VXL_TRY(vxl_soup_make_array(context, soup, VXL_NORMALS, reader->has_normals ? vertices : 0));
    VXL_TRY(vxl_soup_make_array(context, soup, VXL_COLOURS, (uint64_t)vertices + faces));
    VXL_TRY(vxl_soup_make_lists(context, soup, 1));
    for (size_t i = 0; i < vertices; i++)
        VXL_TRY(read_vertex(reader, i));
    const bool is_by_vertex = reader->announces_colours && reader->has_vertex_colours;
    soup->indexed = 1U << VXL_POSITIONS | (is_by_vertex ? 0 : 1U << VXL_COLOURS);
    for (uint32_t i = 0; i < faces; i++)
        VXL_TRY(read_face(reader, i));
    skip_comments(reader);
    if (*reader->at)
        VXL_WARN(reader->import,
                 "line %zu: all from here on is more than its header announces, and was skipped",
                 vxl_line_number(reader->file, reader->at));
    const bool has_colours = finish_colours(reader);

    vxl_run_of_faces run = {.material = VXL_ABSENT,
                            .arrays = 1U << VXL_POSITIONS | (unsigned)reader->has_normals << VXL_NORMALS |
                                      (unsigned)has_colours << VXL_COLOURS,
                            .face_count = (uint32_t)soup->lists.at->faces[0].count};
    reader->import->scene->origin.vertices =
        has_colours && soup->indexed >> VXL_COLOURS ? soup->lists.at->corners : vertices;
    VXL_TRY(vxl_import_node(reader->import, vxl_word_of(""), VXL_ABSENT, &run.node));
    VXL_TRY(vxl_soup_add_run(context, soup, run));
    return vxl_soup_import(reader->import, soup);
}

static vxl_status read_copy(vxl_import *import, vxl_mapping *file) {
    VXL_TRY(vxl_decode_text(import->context, file));
    vxl_clear_padding(file);
    off_reader reader = {import, file, file->data};
    const vxl_status status = read_off(&reader);
    free(reader.in_doubt.at);
    vxl_soup_free(&reader.soup);
    return status;
}

static bool has_signature(const vxl_import *import) {
    return strncmp(import->head, "OFF", 3) == 0;
}

const vxl_reader vxl_off_reader = {VXL_NAMES(".off"), has_signature, .read_copy = read_copy};
