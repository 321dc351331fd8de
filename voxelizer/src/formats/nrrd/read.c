/* Reads a .nrrd whose cells are cubes along the axes. The grid is in left-posterior-superior space, as ITK
 * makes it. */
#include "base/arrays.h"
#include "base/text.h"
#include "formats/arrays/dense_reader.h"
#include "formats/elements.h"
#include "formats/nrrd/header.h"
#include "formats/nrrd/nrrd.h"

#include <math.h>

enum { MOST_AXES = 4 };

typedef struct nrrd_reader {
    vxl_context *context;
    vxl_nrrd_header header;
    vxl_dense_layout layout;
    size_t axes;
    double sizes[MOST_AXES];
    size_t first_axis; /* of the three in space; the file lists the fastest first */
} nrrd_reader;

static bool is_one_of(const char *text, const char *words) {
    size_t length = strlen(text);
    while (length > 0 && vxl_is_blank(text[length - 1]))
        length--;
    for (; *words; words += strcspn(words, ","), words += *words == ',') {
        if (strcspn(words, ",") == length && vxl_strncasecmp(text, words, length) == 0)
            return true;
    }
    return false;
}

/* Reads numbers among blanks, brackets and commas, and passes over "none". Returns their count, or SIZE_MAX.
 */
static size_t read_numbers(const char *text, double *numbers, size_t most) {
    for (size_t count = 0;;) {
        text += strspn(text, " \t(),");
        char *end = NULL;
        if (*text == '\0')
            return count;
        if (strncmp(text, "none", 4) == 0) {
            text += 4;
            continue;
        }
        const double number = vxl_strtod(text, &end);
        if (end == text || count == most)
            return SIZE_MAX;
        numbers[count++] = number;
        text = end;
    }
}

static vxl_status take_type(nrrd_reader *nrrd) {
    static const struct {
        vxl_scalar_type type;
        const char *names;
    } types[] = {
        {{'i', 1}, "signed char,int8,int8_t"},
        {{'u', 1}, "uchar,unsigned char,uint8,uint8_t"},
        {{'i', 2}, "short,short int,signed short,signed short int,int16,int16_t"},
        {{'u', 2}, "ushort,unsigned short,unsigned short int,uint16,uint16_t"},
        {{'i', 4}, "int,signed int,int32,int32_t"},
        {{'u', 4}, "uint,unsigned int,uint32,uint32_t"},
        {{'i', 8}, "longlong,long long,long long int,signed long long,signed long long int,int64,int64_t"},
        {{'u', 8}, "ulonglong,unsigned long long,unsigned long long int,uint64,uint64_t"},
        {{'f', 4}, "float"},
        {{'f', 8}, "double"}};
    const vxl_nrrd_header *header = &nrrd->header;
    vxl_scalar_type *type = &nrrd->layout.type;
    for (size_t i = 0; i < VXL_COUNT_OF(types); i++) {
        if (is_one_of(header->type, types[i].names))
            *type = types[i].type;
    }
    if (type->bytes == 0)
        return VXL_FAIL(nrrd->context, VXL_ERROR_DATA, "its type is missing, or is no integer or float");
    if (type->bytes > 1 && !is_one_of(header->endian, "little,big"))
        return VXL_FAIL(nrrd->context, VXL_ERROR_DATA, "it does not say whether its endian is little or big");
    type->is_big_endian = is_one_of(header->endian, "big");
    return VXL_OK;
}

static vxl_status check_storage(const nrrd_reader *nrrd) {
    const vxl_nrrd_header *header = &nrrd->header;
    if (*header->data_file)
        return VXL_FAIL(
            nrrd->context, VXL_ERROR_LIMIT,
            "its data is in another file, which is not read; save it as one .nrrd, with the header attached");
    if (!header->is_whole || !*header->encoding)
        return VXL_FAIL(nrrd->context, VXL_ERROR_DATA, "its header is truncated, or has no encoding");
    if ((*header->line_skip && !is_one_of(header->line_skip, "0")) ||
        (*header->byte_skip && !is_one_of(header->byte_skip, "0")))
        return VXL_FAIL(nrrd->context, VXL_ERROR_LIMIT,
                        "it has a line skip or a byte skip, which is not read; save it without one");
    if (!is_one_of(header->encoding, "raw,gz,gzip"))
        return VXL_FAIL(nrrd->context, VXL_ERROR_LIMIT,
                        "its encoding is %.20s, which is not read; save it as raw or gzip", header->encoding);
    return VXL_OK;
}

/* A fourth axis that comes first holds a cell's numbers. One of one cell may come last. */
static vxl_status take_sizes(nrrd_reader *nrrd) {
    const vxl_nrrd_header *header = &nrrd->header;
    double dimension = 0;
    if (read_numbers(header->dimension, &dimension, 1) != 1)
        return VXL_FAIL(nrrd->context, VXL_ERROR_DATA, "it has no dimension");
    if (dimension != 3 && dimension != 4)
        return VXL_FAIL(nrrd->context, VXL_ERROR_LIMIT, "its dimension is %g; save a grid of 3", dimension);
    nrrd->axes = (size_t)dimension;
    bool are_valid = read_numbers(header->sizes, nrrd->sizes, MOST_AXES) == nrrd->axes;
    for (size_t i = 0; are_valid && i < nrrd->axes; i++)
        are_valid =
            nrrd->sizes[i] >= 1 && nrrd->sizes[i] <= UINT32_MAX && nrrd->sizes[i] == floor(nrrd->sizes[i]);
    if (!are_valid)
        return VXL_FAIL(nrrd->context, VXL_ERROR_DATA, "its sizes are not %zu positive whole numbers",
                        nrrd->axes);
    const char *kinds = header->kinds;
    const vxl_word kind = vxl_take_word(&kinds);
    const bool starts_in_space =
        *header->directions ? *header->directions == '('
                            : kind.length == 0 || vxl_word_is(kind, "domain") || vxl_word_is(kind, "space");
    nrrd->first_axis = nrrd->axes == 4 && !starts_in_space;
    nrrd->layout.parts = nrrd->first_axis ? (size_t)nrrd->sizes[0] : 1;
    nrrd->layout.meaning = vxl_word_is(kind, "3-normal") ? VXL_CHANNEL_NORMAL : VXL_MEANING_UNKNOWN;
    if (nrrd->axes == 4 &&
        (starts_in_space ? nrrd->sizes[3] > 1 : nrrd->layout.parts > 1 && vxl_word_is(kind, "list")))
        return VXL_FAIL(
            nrrd->context, VXL_ERROR_LIMIT,
            "it has a fourth axis, of layers or of time; save one grid, such as a merged labelmap");
    for (size_t i = 0; i < 3; i++)
        nrrd->layout.counts[2 - i] = (uint64_t)nrrd->sizes[nrrd->first_axis + i];
    return VXL_OK;
}

/* From one cell to the next along each of the file's axes, and the centre of its first cell. */
typedef struct placement {
    double steps[3][3], first[3];
} placement;

static vxl_status read_directions(const nrrd_reader *nrrd, placement *place) {
    const vxl_nrrd_header *header = &nrrd->header;
    double steps[9] = {0};
    if (read_numbers(header->directions, steps, 9) != 9 ||
        (*header->origin && read_numbers(header->origin, place->first, 3) != 3))
        return VXL_FAIL(nrrd->context, VXL_ERROR_DATA,
                        "its space directions and origin are not three vectors and one, of three numbers");
    memcpy(place->steps, steps, sizeof steps);
    const bool is_right = is_one_of(header->space, "right-anterior-superior,RAS");
    const bool is_anterior = is_right || is_one_of(header->space, "left-anterior-superior,LAS");
    for (int axis = 0; axis < 2; axis++) {
        const double sign = (axis == 0 ? is_right : is_anterior) ? -1 : 1;
        place->first[axis] *= sign;
        for (int i = 0; i < 3; i++)
            place->steps[i][axis] *= sign;
    }
    return VXL_OK;
}

static vxl_status read_spacings(const nrrd_reader *nrrd, placement *place) {
    const vxl_nrrd_header *header = &nrrd->header;
    double spacings[MOST_AXES] = {0};
    double mins[MOST_AXES] = {0};
    if (read_numbers(header->spacings, spacings, MOST_AXES) != nrrd->axes ||
        (*header->axis_mins && read_numbers(header->axis_mins, mins, MOST_AXES) != nrrd->axes))
        return VXL_FAIL(nrrd->context, VXL_ERROR_DATA,
                        "its spacings or axis mins are not a number for each axis");
    const bool starts_at_edge = *header->axis_mins && !strstr(header->centres, "node");
    for (size_t i = 0; i < 3; i++) {
        place->steps[i][i] = spacings[nrrd->first_axis + i];
        place->first[i] = mins[nrrd->first_axis + i] + (starts_at_edge ? place->steps[i][i] / 2 : 0);
    }
    return VXL_OK;
}

static vxl_status align_axes(nrrd_reader *nrrd, const placement *place, vxl_lattice *lattice) {
    double lengths[3] = {0};
    bool is_used[3] = {false};
    for (size_t i = 0; i < 3; i++) {
        const double *step = place->steps[i];
        int axis = fabs(step[1]) > fabs(step[0]);
        axis = fabs(step[2]) > fabs(step[axis]) ? 2 : axis;
        const double aside = fabs(step[(axis + 1) % 3]) + fabs(step[(axis + 2) % 3]);
        if (!isnormal(step[axis]) || !isfinite(aside))
            return VXL_FAIL(nrrd->context, VXL_ERROR_DATA, "a step between its cells is 0, or no number");
        if (aside > VXL_STEP_TOLERANCE * fabs(step[axis]) || is_used[axis])
            return VXL_FAIL(
                nrrd->context, VXL_ERROR_LIMIT,
                "its space directions are oblique, and a grid lies along the axes; resample it along them");
        is_used[axis] = true;
        lengths[axis] = fabs(step[axis]);
        nrrd->layout.axes[2 - i] = axis;
        nrrd->layout.is_flipped[2 - i] = step[axis] < 0;
        lattice->origin[axis] =
            place->first[axis] +
            (step[axis] < 0 ? (double)nrrd->layout.counts[2 - i] - 0.5 : -0.5) * step[axis];
    }
    return vxl_take_voxel_size(nrrd->context, lengths, lattice);
}

static vxl_status take_placement(nrrd_reader *nrrd, vxl_volume *volume) {
    const vxl_nrrd_header *header = &nrrd->header;
    memcpy(nrrd->layout.axes, (const int[]){2, 1, 0}, sizeof nrrd->layout.axes);
    if (!*header->directions && !strpbrk(header->spacings, "0123456789")) /* they may be nan */
        return VXL_OK;
    const char *units = header->units;
    volume->lattice.metres_per_unit = strstr(units, "\"mm\"")   ? 0.001
                                      : strstr(units, "\"cm\"") ? 0.01
                                      : strstr(units, "\"m\"")  ? 1
                                                                : 0;
    if (read_numbers(header->metres_per_unit, &volume->lattice.metres_per_unit, 1) > 1 ||
        read_numbers(header->band, &volume->band, 1) > 1 || !(volume->band >= 0))
        return VXL_FAIL(nrrd->context, VXL_ERROR_DATA, "its unit or its band is not a positive number");
    placement place = {{{0}}};
    VXL_TRY((*header->directions ? read_directions : read_spacings)(nrrd, &place));
    VXL_TRY(align_axes(nrrd, &place, &volume->lattice));
    double corner[3] = {0};
    const bool has_corner = read_numbers(header->corner, corner, 3) == 3;
    for (int axis = 0; has_corner && axis < 3; axis++) {
        if (corner[axis] + place.steps[axis][axis] / 2 == place.first[axis] && place.steps[axis][axis] > 0)
            volume->lattice.origin[axis] = corner[axis];
    }
    return VXL_OK;
}

/* A program that edits the file may keep our pairs, so they count only while they fit the numbers. */
static void take_meaning(nrrd_reader *nrrd, const vxl_id_names *names) {
    const int named = names->all.count > 0
                          ? VXL_CHANNEL_ID
                          : vxl_meaning_of(nrrd->header.channel, strlen(nrrd->header.channel));
    if (named <= VXL_CHANNEL_COLOUR || named >= VXL_CHANNEL_COUNT)
        return;
    const vxl_element_type *type = &vxl_element_types[named];
    if (type->numbers == nrrd->layout.parts &&
        (type->number_type == VXL_FLOAT32) == (nrrd->layout.type.kind == 'f'))
        nrrd->layout.meaning = named;
}

static vxl_status read_all(nrrd_reader *nrrd, const vxl_input *input, vxl_gathered_volume *volume) {
    VXL_TRY(vxl_read_nrrd_header(nrrd->context, input, &nrrd->header, &volume->names));
    VXL_TRY(check_storage(nrrd));
    VXL_TRY(take_type(nrrd));
    VXL_TRY(take_sizes(nrrd));
    VXL_TRY(take_placement(nrrd, &volume->volume));
    take_meaning(nrrd, &volume->names);
    vxl_source source = {nrrd->context, input, nrrd->header.bytes, !is_one_of(nrrd->header.encoding, "raw")};
    const vxl_status status = vxl_read_dense(&source, &nrrd->layout, volume);
    vxl_source_close(&source);
    return status;
}

static vxl_status read_nrrd(const vxl_input *input, vxl_gathered_volume *volume) {
    nrrd_reader nrrd = {volume->context};
    const vxl_status status = read_all(&nrrd, input, volume);
    free(nrrd.header.text.at);
    return status;
}

vxl_status vxl_nrrd_open(vxl_context *context, const vxl_input *input, const char *path, vxl_stage stage,
                         vxl_volume **volume) {
    (void)stage;
    return vxl_open_gathered(context, input, path, read_nrrd, volume);
}
