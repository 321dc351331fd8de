/* Faces painted with filaments in PrusaSlicer, Bambu Studio or OrcaSlicer.
 *
 * A painted triangle has a code: hexadecimal digits, read from the last to the first, that describe a tree in
 * preorder. A digit's low two bits count the edges that are halved. If there are some, its high two bits name
 * a corner, and the children follow, last first. If there are none, the high bits are the filament, where 3
 * means that more digits are added to it, up to and including the first that is not F. */
#include "import/3mf/builder.h"

enum { MAX_DEPTH = 48, MAX_JOINS_PER_MIDPOINT = 4 };

typedef struct midpoint {
    uint64_t edge;   /* its ends, the lower in the high half */
    uint32_t vertex; /* 0 in an empty slot; a midpoint is never an object's first vertex */
} midpoint;

typedef struct paint_splitter {
    vxl_3mf *document;
    vxl_3mf_object *object;
    vxl_3mf_shape *shape;
    midpoint *slots; /* open addressing; a vxl_table would take ten times the memory of the mesh */
    size_t slot_count, midpoint_count;
    size_t joins_left;
} paint_splitter;

typedef struct paint_code {
    const char *start, *at;
} paint_code;

/* Takes the next digit. Returns -1 past the end, or for anything but a digit. */
static int take_digit(paint_code *code) {
    static const char digits[] = "0123456789ABCDEF0123456789abcdef";
    const char *found = code->at > code->start ? strchr(digits, *--code->at) : NULL;
    return found ? (int)(found - digits) % 16 : -1;
}

/* Takes the filament of a leaf whose first digit was `digit`. VXL_ABSENT if the code ends within it. */
static uint32_t take_filament(paint_code *code, int digit) {
    uint32_t filament = (uint32_t)digit >> 2;
    for (int more = filament == 3 ? 15 : 0; more == 15; filament += (uint32_t)more) {
        if ((more = take_digit(code)) < 0)
            return VXL_ABSENT;
    }
    return filament;
}

static bool is_tree(paint_code *code, int depth) {
    const int digit = take_digit(code);
    if (digit < 0 || depth > MAX_DEPTH)
        return false;
    if (digit % 4 == 0)
        return take_filament(code, digit) != VXL_ABSENT;
    bool is_valid = digit / 4 < 3;
    for (int child = 0; child <= digit % 4 && is_valid; child++)
        is_valid = is_tree(code, depth + 1);
    return is_valid;
}

static uint64_t edge_of(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

/* The edge's slot, or the empty one where it would go. */
static midpoint *slot_of(const paint_splitter *splitter, uint64_t edge) {
    size_t slot = (size_t)((edge ^ edge >> 29) * 0x9E3779B97F4A7C15U >> 32);
    while (splitter->slots[slot &= splitter->slot_count - 1].vertex && splitter->slots[slot].edge != edge)
        slot++;
    return &splitter->slots[slot];
}

static vxl_status grow_slots(paint_splitter *splitter) {
    const paint_splitter old = *splitter;
    midpoint *slots = NULL;
    splitter->slot_count = vxl_max_size(2 * old.slot_count, 64);
    VXL_TRY(VXL_ALLOCATE(splitter->document->context, slots, splitter->slot_count));
    splitter->slots = slots;
    for (size_t i = 0; i < old.slot_count; i++) {
        if (old.slots[i].vertex)
            *slot_of(splitter, old.slots[i].edge) = old.slots[i];
    }
    free(old.slots);
    return VXL_OK;
}

static vxl_status halve_edge(paint_splitter *splitter, uint32_t a, uint32_t b, uint32_t *vertex) {
    if (2 * splitter->midpoint_count >= splitter->slot_count)
        VXL_TRY(grow_slots(splitter));
    midpoint *slot = slot_of(splitter, edge_of(a, b));
    if (!slot->vertex) {
        vxl_3mf_object *object = splitter->object;
        double point[3];
        for (size_t axis = 0; axis < 3; axis++)
            point[axis] =
                (object->points.at[3 * (size_t)a + axis] + object->points.at[3 * (size_t)b + axis]) / 2;
        VXL_TRY(VXL_APPEND(splitter->document->context, object->points, point, 3));
        *slot = (midpoint){edge_of(a, b), (uint32_t)(object->points.count / 3 - 1)};
        splitter->midpoint_count++;
    }
    *vertex = slot->vertex;
    return VXL_OK;
}

static vxl_status add_piece(paint_splitter *splitter, vxl_3mf_piece piece) {
    vxl_context *context = splitter->document->context;
    VXL_TRY(vxl_poll_at(context, splitter->shape->pieces.count));
    return VXL_APPEND(context, splitter->shape->pieces, &piece, 1);
}

/* Splits a face as its code says. The code must be a whole tree. */
static vxl_status split(paint_splitter *splitter, paint_code *code, vxl_face face, uint32_t triangle) {
    /* A, B and C are the corners, from the one that the digit names. */
    enum { A, B, C, AB, BC, CA, POINTS };
    static const bool is_halved[3][3] = {{false, true, false}, {true, false, true}, {true, true, true}};
    static const uint8_t children[3][4][3] = {{{BC, C, A}, {A, B, BC}},
                                              {{B, C, CA}, {AB, B, CA}, {A, AB, CA}},
                                              {{AB, BC, CA}, {BC, C, CA}, {AB, B, BC}, {A, AB, CA}}};
    const int digit = take_digit(code);
    const int edges = digit & 3;
    if (edges == 0)
        return add_piece(splitter, (vxl_3mf_piece){face, triangle, take_filament(code, digit)});
    uint32_t points[POINTS] = {0};
    for (int k = 0; k < 3; k++)
        points[k] = face.corners[(unsigned)(digit / 4 + k) % 3];
    for (int k = 0; k < 3; k++) {
        if (is_halved[edges - 1][k])
            VXL_TRY(halve_edge(splitter, points[k], points[(k + 1) % 3], &points[AB + k]));
    }
    for (int i = 0; i <= edges; i++) {
        const uint8_t *child = children[edges - 1][i];
        VXL_TRY(split(splitter, code, (vxl_face){{points[child[0]], points[child[1]], points[child[2]]}},
                      triangle));
    }
    return VXL_OK;
}

/* A triangle's own 3MF properties come before a slicer's paint. */
static vxl_status split_face(paint_splitter *splitter, uint32_t face) {
    vxl_3mf *document = splitter->document;
    const vxl_3mf_object *object = splitter->object;
    const vxl_3mf_piece whole = {object->faces.at[face], face};
    const char *text = document->paint.at + (face < object->paint.count ? object->paint.at[face] : 0);
    if (!*text ||
        memcmp(vxl_3mf_properties_of(object, face), &object->defaults, sizeof object->defaults) != 0)
        return add_piece(splitter, whole);
    paint_code checked = {text, text + strlen(text)};
    paint_code code = checked;
    if (is_tree(&checked, 0) && checked.at == text)
        return split(splitter, &code, whole.face, face);
    VXL_TRY(VXL_WARN_ONCE(document->import,
                          "paint in a code that voxelizer does not know, such as '%.40s', is left out",
                          text));
    return add_piece(splitter, whole);
}

/* Halves a piece wherever its neighbour was halved, so that a closed mesh stays closed. The limit on joins is
 * reached only where many faces share one edge. */
static vxl_status join_neighbours(paint_splitter *splitter, vxl_3mf_piece piece, int depth) {
    const uint32_t *corners = piece.face.corners;
    for (int k = 0; k < 3 && splitter->joins_left > 0 && depth < 3 * MAX_DEPTH; k++) {
        const uint32_t middle = slot_of(splitter, edge_of(corners[k], corners[(k + 1) % 3]))->vertex;
        if (!middle)
            continue;
        splitter->joins_left--;
        vxl_3mf_piece halves[2] = {piece, piece};
        halves[0].face.corners[(k + 1) % 3] = halves[1].face.corners[k] = middle;
        VXL_TRY(join_neighbours(splitter, halves[0], depth + 1));
        return join_neighbours(splitter, halves[1], depth + 1);
    }
    return add_piece(splitter, piece);
}

/* A face whose colours or UVs vary is left whole, since its halves would need new ones. */
static vxl_status close_cracks(paint_splitter *splitter) {
    vxl_3mf_piece *pieces = splitter->shape->pieces.at;
    const size_t count = splitter->shape->pieces.count;
    memset(&splitter->shape->pieces, 0, sizeof splitter->shape->pieces);
    splitter->joins_left = MAX_JOINS_PER_MIDPOINT * splitter->midpoint_count;
    vxl_status status = VXL_OK;
    for (size_t i = 0; i < count && status == VXL_OK; i++) {
        const uint32_t *entries = vxl_3mf_properties_of(splitter->object, pieces[i].triangle)->entries;
        const bool is_flat = entries[0] == entries[1] && entries[0] == entries[2];
        status = is_flat ? join_neighbours(splitter, pieces[i], 0) : add_piece(splitter, pieces[i]);
    }
    free(pieces);
    return status;
}

vxl_status vxl_3mf_split_paint(vxl_3mf *document, vxl_3mf_shape *shape) {
    paint_splitter splitter = {document, &document->objects.at[shape->range.object], shape};
    vxl_status status = VXL_OK;
    for (uint32_t i = 0; i < shape->range.face_count && status == VXL_OK; i++)
        status = split_face(&splitter, shape->range.first_face + i);
    if (status == VXL_OK && splitter.midpoint_count > 0)
        status = close_cracks(&splitter);
    free(splitter.slots);
    return status;
}
