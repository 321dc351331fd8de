#include "import/textures/udim.h"

#define BORDER_TOLERANCE (1.0 / 1024) /* of a UDIM tile's side */

/* A triangle within a UDIM tile has at most seven corners. The rest is room for rounding. */
enum { MOST_CORNERS = 16, MOST_ADDED_FACES = 1 << 24 };

/* A UV's position along an axis, in UDIM tiles. The scene's v points down from the top of 1001. */
static double place_of(const float uv[2], int axis) {
    return axis == 0 ? uv[0] : 1.0 - uv[1];
}

static void find_range(const double *places, size_t count, int axis, vxl_udim_range *range) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (size_t k = 0; k < count; k++) {
        low = vxl_min(low, places[k]);
        high = vxl_max(high, places[k]);
    }
    double first = floor(low + BORDER_TOLERANCE);
    double last = ceil(high - BORDER_TOLERANCE) - 1;
    if (last < first) /* it lies along a border */
        first = last = (low + high) / 2 > first || first == 0 ? first : last;
    const double end = axis == 0 ? VXL_UDIM_COLUMNS : VXL_UDIM_ROWS;
    range->first[axis] = (int)vxl_clamp(first, -1, end);
    range->last[axis] = (int)vxl_clamp(last, -1, end);
}

vxl_udim_range vxl_udims_of_face(const vxl_scene *scene, const vxl_mesh *mesh, vxl_slot slot, uint32_t face) {
    const uint32_t *corners = scene->faces.at[mesh->first_face + face].corners;
    vxl_udim_range range;
    for (int axis = 0; axis < 2; axis++) {
        double places[3];
        for (int k = 0; k < 3; k++)
            places[k] = place_of(vxl_vertex_of(scene, mesh, corners[k]) + mesh->offsets[slot], axis);
        find_range(places, 3, axis, &range);
    }
    return range;
}

typedef struct polygon {
    uint32_t corners[MOST_CORNERS];
    size_t count;
} polygon;

static float *vertex_at(const vxl_udim_faces *cut, size_t vertex) {
    return cut->vertices.at + vertex * cut->vertex_floats;
}

static double place_of_vertex(const vxl_udim_faces *cut, uint32_t vertex, int axis) {
    return place_of(vertex_at(cut, vertex) + cut->uv_offset, axis);
}

/* Interpolates two vertices' pairs of a joint and its weight. Where there are more joints than room, the
 * weakest go. */
static void mix_influences(const float *a, const float *b, double share, size_t count, float *mixed) {
    for (size_t i = 0; i < count; i++) {
        mixed[2 * i] = a[2 * i];
        mixed[2 * i + 1] = (float)(a[2 * i + 1] * (1 - share));
    }
    for (size_t i = 0; i < count; i++) {
        const float weight = (float)(b[2 * i + 1] * share);
        size_t place = 0;
        for (size_t other = 1; other < count && mixed[2 * place] != b[2 * i]; other++)
            place =
                mixed[2 * other] == b[2 * i] || mixed[2 * other + 1] < mixed[2 * place + 1] ? other : place;
        if (mixed[2 * place] == b[2 * i])
            mixed[2 * place + 1] += weight;
        else if (weight > mixed[2 * place + 1])
            memcpy(&mixed[2 * place], (float[]){b[2 * i], weight}, sizeof(float[2]));
    }
}

/* Adds the vertex where an edge crosses a border. It starts from the lower end, so that two faces that share
 * the edge get the same point. */
static vxl_status add_crossing(vxl_udim_faces *cut, uint32_t lower, uint32_t higher, int axis, int border,
                               uint32_t *vertex) {
    VXL_TRY(VXL_RESERVE(cut->context, cut->vertices, cut->vertex_floats));
    *vertex = (uint32_t)(cut->vertices.count / cut->vertex_floats);
    cut->vertices.count += cut->vertex_floats;
    const double from = place_of_vertex(cut, lower, axis);
    const double share = (border - from) / (place_of_vertex(cut, higher, axis) - from);
    const float *a = vertex_at(cut, lower);
    const float *b = vertex_at(cut, higher);
    float *mixed = vertex_at(cut, *vertex);
    for (size_t i = 0; i < cut->vertex_floats; i++)
        mixed[i] = (float)(a[i] + share * ((double)b[i] - a[i]));
    mixed[cut->uv_offset + (uint32_t)axis] = (float)(axis == 0 ? border : 1 - border);
    const uint32_t influences = cut->mesh->offsets[VXL_SLOT_INFLUENCES];
    if (influences)
        mix_influences(a + influences, b + influences, share, cut->mesh->influence_count, mixed + influences);
    return VXL_OK;
}

static void add_corner(polygon *shape, uint32_t vertex) {
    if (shape->count < MOST_CORNERS)
        shape->corners[shape->count++] = vertex;
}

/* Cuts `rest` at a border: `before` gets what lies before it, and `rest` keeps what lies past it. */
static vxl_status cut_off(vxl_udim_faces *cut, int axis, int border, polygon *rest, polygon *before) {
    const polygon whole = *rest;
    rest->count = before->count = 0;
    for (size_t k = 0; k < whole.count; k++) {
        const uint32_t ends[2] = {whole.corners[k], whole.corners[(k + 1) % whole.count]};
        const double from = place_of_vertex(cut, ends[0], axis) - border;
        const double to = place_of_vertex(cut, ends[1], axis) - border;
        if (from <= 0)
            add_corner(before, ends[0]);
        if (from >= 0)
            add_corner(rest, ends[0]);
        if (from * to >= 0)
            continue;
        uint32_t crossing = 0;
        VXL_TRY(add_crossing(cut, ends[from > 0], ends[from < 0], axis, border, &crossing));
        add_corner(before, crossing);
        add_corner(rest, crossing);
    }
    return VXL_OK;
}

static vxl_status add_fan(vxl_udim_faces *cut, const polygon *shape, uint32_t udim) {
    for (size_t k = 2; k < shape->count; k++) {
        const vxl_face face = {{shape->corners[0], shape->corners[k - 1], shape->corners[k]}};
        VXL_TRY(VXL_PUSH(cut->context, cut->faces, (vxl_udim_face){face, udim, (uint32_t)cut->faces.count}));
    }
    return VXL_OK;
}

/* Cuts a polygon into columns for axis 0, and then each of those into rows. */
static vxl_status cut_along(vxl_udim_faces *cut, polygon rest, int axis, int column) {
    double places[MOST_CORNERS];
    for (size_t k = 0; k < rest.count; k++)
        places[k] = place_of_vertex(cut, rest.corners[k], axis);
    vxl_udim_range range;
    find_range(places, rest.count, axis, &range);
    for (int step = range.first[axis]; step <= range.last[axis]; step++) {
        polygon part = rest;
        if (step < range.last[axis])
            VXL_TRY(cut_off(cut, axis, step + 1, &rest, &part));
        VXL_TRY(axis == 0 ? cut_along(cut, part, 1, step) : add_fan(cut, &part, vxl_udim_at(column, step)));
    }
    return VXL_OK;
}

static vxl_status copy_vertices(vxl_udim_faces *cut, const vxl_scene *scene) {
    const vxl_mesh *mesh = cut->mesh;
    const size_t width = vxl_morph_width(mesh);
    cut->vertex_floats = mesh->stride + width * mesh->morph_count;
    cut->vertices.count = 0;
    VXL_TRY(VXL_RESERVE(cut->context, cut->vertices, mesh->vertex_count * cut->vertex_floats));
    cut->vertices.count = mesh->vertex_count * cut->vertex_floats;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        float *next = vxl_mempcpy(vertex_at(cut, vertex), vxl_vertex_of(scene, mesh, vertex),
                                  mesh->stride * sizeof(float));
        for (uint32_t morph = 0; morph < mesh->morph_count; morph++)
            next = vxl_mempcpy(next,
                               scene->floats.at + scene->morphs.at[mesh->first_morph + morph].first_float +
                                   width * vertex,
                               width * sizeof(float));
    }
    return VXL_OK;
}

static int compare_faces(const void *first, const void *second) {
    const vxl_udim_face *a = first;
    const vxl_udim_face *b = second;
    return a->udim != b->udim ? (int)a->udim - (int)b->udim : vxl_compare_numbers(a->order, b->order);
}

vxl_status vxl_sort_faces_by_udim(vxl_context *context, const vxl_scene *scene, const vxl_mesh *mesh,
                                  vxl_slot slot, vxl_udim_faces *cut) {
    cut->context = context;
    cut->mesh = mesh;
    cut->uv_offset = mesh->offsets[slot];
    cut->faces.count = 0;
    VXL_TRY(copy_vertices(cut, scene));
    for (uint32_t face = 0; face < mesh->listed_face_count; face++) {
        const uint32_t *corners = scene->faces.at[mesh->first_face + face].corners;
        const size_t before = cut->faces.count;
        VXL_TRY(cut_along(cut, (polygon){{corners[0], corners[1], corners[2]}, 3}, 0, 0));
        cut->added_faces += vxl_max_size(cut->faces.count - before, 1) - 1;
        if (cut->added_faces > MOST_ADDED_FACES)
            return VXL_FAIL(context, VXL_ERROR_LIMIT,
                            "cutting its faces along UDIM tiles' borders would add more than 16,777,216 "
                            "triangles; keep each face within one tile");
        VXL_TRY(vxl_poll_at(context, face + 1));
    }
    VXL_SORT(cut->faces, compare_faces);
    return VXL_OK;
}
