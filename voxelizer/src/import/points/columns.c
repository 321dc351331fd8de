#include "import/points/columns.h"

#include "base/file.h"

#define ADD_HEADING "add a first line that names the columns, such as x y z intensity r g b nx ny nz"

/* In lower case, and with only letters and digits. A row's first name, such as z, goes before its others. */
/* clang-format off */
static const char *const names[VXL_POINT_COMPONENTS][20] = {
    {"x", "easting", "east", "points0", "posx", "positionx", "pointx", "xcoord", "xcoordinate", "coordx", "cartesianx",
     "e", "px", "xpos", "xposition"},
    {"y", "northing", "north", "points1", "posy", "positiony", "pointy", "ycoord", "ycoordinate", "coordy", "cartesiany",
     "n", "py", "ypos", "yposition"},
    {"z", "elevation", "height", "points2", "posz", "positionz", "pointz", "zcoord", "zcoordinate", "coordz", "cartesianz",
     "h", "pz", "zpos", "zposition", "elev", "altitude", "alt"},
    {"r", "red", "rf", "rgb0", "colorr", "colourr", "colorred", "diffusered", "colourred", "scalarred"},
    {"g", "green", "gf", "rgb1", "colorg", "colourg", "colorgreen", "diffusegreen", "colourgreen", "scalargreen"},
    {"b", "blue", "bf", "rgb2", "colorb", "colourb", "colorblue", "diffuseblue", "colourblue", "scalarblue"},
    {"nx", "normalx", "normals0", "xn", "xnormal"},
    {"ny", "normaly", "normals1", "yn", "ynormal"},
    {"nz", "normalz", "normals2", "zn", "znormal"}};
/* clang-format on */

static bool starts_unit(char letter) {
    return letter == '(' || letter == '[';
}

typedef struct plain_name {
    char text[32];
} plain_name;

/* The name as the table has it, and without a unit, as in "x (m)" or "x_mm". */
static plain_name plain_name_of(vxl_word name) {
    plain_name plain = {""};
    size_t length = 0;
    size_t last_word = 0;
    for (size_t i = 0; i < name.length && length < sizeof plain.text - 1 && !starts_unit(name.start[i]);
         i++) {
        if (vxl_is_letter(name.start[i]) || vxl_is_digit(name.start[i]))
            plain.text[length++] = (char)(name.start[i] | 0x20);
        else
            last_word = length;
    }
    if (VXL_IS_ONE_OF(plain.text + last_word, "m", "cm", "mm", "ft"))
        plain.text[last_word] = '\0';
    return plain;
}

int vxl_meaning_of_column(vxl_word name) {
    const plain_name plain = plain_name_of(name);
    for (int meaning = 0; meaning < VXL_POINT_COMPONENTS; meaning++) {
        if (vxl_is_listed(plain.text, names[meaning]))
            return meaning;
    }
    return VXL_UNUSED_COLUMN;
}

bool vxl_names_degrees(vxl_word name) {
    const plain_name plain = plain_name_of(name);
    return VXL_IS_ONE_OF(plain.text, "lat", "latitude");
}

static bool read_names(const char *at, char separator, vxl_row_layout *layout, vxl_word *repeated) {
    size_t columns[VXL_POINT_COMPONENTS] = {0}; /* by meaning, counted from 1 */
    bool has_first_name[VXL_POINT_COMPONENTS] = {false};
    layout->columns = 0;
    for (at = vxl_line_start(at, separator); !vxl_ends_line(*at) && layout->columns < VXL_MAX_COLUMNS;) {
        const char *before = at;
        const vxl_word name = vxl_take_field(&at, (vxl_row_syntax){separator}).text;
        if (at == before)
            break;
        if (separator == ' ' && starts_unit(*name.start))
            continue;
        const int meaning = vxl_meaning_of_column(name);
        layout->meanings[layout->columns++] = VXL_UNUSED_COLUMN;
        if (meaning == VXL_UNUSED_COLUMN)
            continue;
        const bool is_first_name = strcmp(plain_name_of(name).text, names[meaning][0]) == 0;
        if (columns[meaning] && has_first_name[meaning] == is_first_name) {
            *repeated = name;
        } else if (!has_first_name[meaning]) {
            columns[meaning] = layout->columns;
            has_first_name[meaning] = is_first_name;
        }
    }
    for (size_t meaning = 0; meaning < VXL_POINT_COMPONENTS; meaning++) {
        const size_t *three = columns + meaning / 3 * 3;
        if (three[0] && three[1] && three[2])
            layout->meanings[columns[meaning] - 1] = (uint8_t)meaning;
    }
    return columns[0] && columns[1] && columns[2];
}

bool vxl_read_heading(const char *line, vxl_row_layout *layout, vxl_word *repeated) {
    line += strspn(line, "#/%");
    for (const char *separator = "\t;|, "; *separator; separator++) {
        vxl_word again = {0};
        if (read_names(line, *separator, layout, &again)) {
            *repeated = again;
            return true;
        }
    }
    return false;
}

void vxl_sample_row(vxl_column_sample *sample, const vxl_field *fields) {
    if (sample->counted_rows == sample->rows &&
        (sample->rows == 0 || fields[0].value == sample->columns[0].last + 1))
        sample->counted_rows++;
    for (size_t i = 0; i < VXL_SAMPLED_COLUMNS; i++) {
        struct vxl_sampled_column *column = &sample->columns[i];
        const double value = isfinite(fields[i].value) ? fields[i].value : 0;
        column->least = sample->rows == 0 ? value : vxl_min(column->least, value);
        column->greatest = sample->rows == 0 ? value : vxl_max(column->greatest, value);
        column->last = value;
        column->has_fraction |= value != floor(value);
        column->has_text |= !fields[i].is_number;
        if (i + 2 >= VXL_SAMPLED_COLUMNS)
            continue;
        const double vector[3] = {fields[i].value, fields[i + 1].value, fields[i + 2].value};
        const double squared = vxl_dot(vector, vector);
        const bool is_unit = fabs(squared - 1) < 0.03;
        column->unit_vectors += is_unit;
        column->other_vectors += !is_unit && squared > 0;
    }
    sample->rows++;
}

/* What three columns in a row may be. A greater kind is better evidence. */
typedef enum triple_kind { NEITHER, WORD_COLOURS, SHARE_COLOURS, BYTE_COLOURS, AXES, NORMALS } triple_kind;

static triple_kind kind_of(const struct vxl_sampled_column *three) {
    const double least = vxl_min(three[0].least, vxl_min(three[1].least, three[2].least));
    const double greatest = vxl_max(three[0].greatest, vxl_max(three[1].greatest, three[2].greatest));
    const bool has_fraction = three[0].has_fraction || three[1].has_fraction || three[2].has_fraction;
    if (three[0].has_text || three[1].has_text || three[2].has_text)
        return NEITHER;
    if (three->unit_vectors > 0 && three->other_vectors == 0)
        return least < 0 || has_fraction ? NORMALS : AXES;
    if (least < 0)
        return least >= -1 && greatest <= 1 && three->unit_vectors > three->other_vectors ? NORMALS : NEITHER;
    if (greatest <= 1)
        return SHARE_COLOURS;
    if (has_fraction)
        return NEITHER;
    return greatest <= UINT8_MAX ? BYTE_COLOURS : greatest <= UINT16_MAX ? WORD_COLOURS : NEITHER;
}

static void assign(vxl_row_layout *layout, size_t column, int first_meaning) {
    for (int i = 0; i < 3; i++)
        layout->meanings[column + (size_t)i] = (uint8_t)(first_meaning + i);
}

/* The unused triples of the best kind within a range of kinds. */
typedef struct candidates {
    triple_kind kind;
    size_t count, first, second;
} candidates;

static candidates find_triples(const vxl_column_sample *sample, const vxl_row_layout *layout,
                               triple_kind least, triple_kind greatest) {
    candidates found = {least};
    for (size_t i = 3; i + 3 <= vxl_min_size(layout->columns, VXL_SAMPLED_COLUMNS); i++) {
        const triple_kind kind = kind_of(&sample->columns[i]);
        if (layout->meanings[i] != VXL_UNUSED_COLUMN || layout->meanings[i + 2] != VXL_UNUSED_COLUMN ||
            kind < found.kind || kind > greatest)
            continue;
        if (kind > found.kind || found.count == 0)
            found = (candidates){kind, 0, i};
        found.second = found.count++ == 1 ? i : found.second;
    }
    return found;
}

/* Whether the second triple only differs from the first by a last column that is an opaque alpha. */
static bool ends_in_alpha(const vxl_column_sample *sample, const candidates *found) {
    return found->count == 2 && found->second == found->first + 1 &&
           sample->columns[found->first + 3].least == (found->kind == BYTE_COLOURS ? UINT8_MAX : 1) &&
           found->kind != WORD_COLOURS;
}

static vxl_status guess_attributes(const vxl_import *import, const vxl_column_sample *sample, size_t line,
                                   vxl_row_layout *layout) {
    const candidates normals = find_triples(sample, layout, NORMALS, NORMALS);
    /* Beside a column of zeros, two triples have the same lengths. Normals come first or last. */
    const size_t last = layout->columns - 3;
    if (normals.count > 0)
        assign(layout, normals.count > 1 && normals.second == last ? last : normals.first,
               VXL_POINT_NORMAL_X);
    const bool has_colours = layout->meanings[3] == VXL_POINT_RED || layout->meanings[4] == VXL_POINT_RED;
    candidates colours = find_triples(sample, layout, WORD_COLOURS, BYTE_COLOURS);
    const candidates axes = find_triples(sample, layout, AXES, AXES);
    if (!has_colours && colours.count == 0 && axes.count > 0) {
        if (normals.count == 0)
            return VXL_FAIL(import->context, VXL_ERROR_DATA,
                            "line %zu: columns %zu to %zu could be colours or normals; name the file .xyzrgb "
                            "or .xyzn, or " ADD_HEADING,
                            line, axes.first + 1, axes.first + 3);
        colours = axes;
    }
    if (!has_colours && colours.count > 1 && !ends_in_alpha(sample, &colours))
        return VXL_FAIL(import->context, VXL_ERROR_DATA,
                        "line %zu: the colours could start in column %zu or %zu; " ADD_HEADING, line,
                        colours.first + 1, colours.second + 1);
    if (!has_colours && colours.count > 0)
        assign(layout, colours.first, VXL_POINT_RED);
    const candidates left = find_triples(sample, layout, AXES, AXES);
    if (normals.count == 0 && left.count == 1)
        assign(layout, left.first, VXL_POINT_NORMAL_X);
    if (!has_colours && colours.count == 0 && normals.count == 0)
        VXL_NOTE(
            import,
            "its columns after x, y and z look like neither colours nor normals; to use them, " ADD_HEADING);
    return VXL_OK;
}

void vxl_warn_of_unnamed_colours(const vxl_import *import, const vxl_column_sample *sample,
                                 const vxl_row_layout *layout) {
    enum { MOST_CLASS = 31 }; /* columns of such small numbers are rather a scanner's classes and returns */
    if (memchr(layout->meanings, VXL_POINT_RED, layout->columns))
        return;
    const candidates found = find_triples(sample, layout, BYTE_COLOURS, BYTE_COLOURS);
    bool seems_coloured = found.count > 0;
    for (size_t i = 0; i < 3; i++)
        seems_coloured &= sample->columns[found.first + i].greatest > MOST_CLASS;
    for (const char *at = layout->heading; *at; at++)
        seems_coloured |= vxl_word_is((vxl_word){at, 3}, "rgb") || vxl_word_is((vxl_word){at, 4}, "colo");
    if (seems_coloured)
        VXL_WARN(import, "it seems to have colours, which are left out; to use them, put them in three "
                         "columns named r, g and b");
}

vxl_status vxl_guess_columns(const vxl_import *import, const vxl_column_sample *sample, size_t line,
                             vxl_row_layout *layout) {
    const size_t columns = layout->columns;
    const bool is_pts = vxl_path_ends_in(import->path, ".pts");
    memset(layout->meanings, VXL_UNUSED_COLUMN, sizeof layout->meanings);
    assign(layout, 0, VXL_POINT_X);
    const bool is_numbered = sample->counted_rows >= vxl_min_size(vxl_max_size(sample->rows, 3), 200) &&
                             !sample->columns[0].has_fraction && sample->columns[1].has_fraction;
    if (is_numbered && columns > 3 && sample->columns[3].has_fraction && !is_pts &&
        kind_of(&sample->columns[3]) == NEITHER)
        return VXL_FAIL(
            import->context, VXL_ERROR_DATA,
            "line %zu: the first column counts the rows, so it may be no coordinate; add a first line "
            "that names the columns, such as id x y z",
            line);
    if (columns < 6)
        return VXL_OK;
    if (vxl_path_ends_in(import->path, ".xyzn")) {
        assign(layout, 3, VXL_POINT_NORMAL_X);
        return VXL_OK;
    }
    if (vxl_path_ends_in(import->path, ".xyzrgb"))
        assign(layout, 3, VXL_POINT_RED);
    else if (is_pts && (columns == 7 || columns == 10) && kind_of(&sample->columns[4]) != NEITHER &&
             kind_of(&sample->columns[4]) != NORMALS)
        assign(layout, 4, VXL_POINT_RED);
    return guess_attributes(import, sample, line, layout);
}
