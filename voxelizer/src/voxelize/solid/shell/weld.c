/* Welds all of a scene's instances into one mesh in cell space, merging the points that coincide. */
#include "voxelize/solid/shell/mesh.h"

/* Points are merged if they round to the same multiple of a step. The step is this share of the model, which
 * is a few times a float's rounding, but never so much of a cell that it would show. */
#define STEP_OF_MODEL 0x1p-20
#define STEP_OF_CELL 0x1p-10
/* Coordinates are clamped to this many cells, so that no product of them overflows. */
#define FARTHEST 1e15

enum { MOST_TRIANGLES = 100000000 };

typedef struct welder {
    vxl_shell_mesh *mesh;
    double per_step;
    uint32_t *slots; /* a hash table of point numbers plus 1 */
    uint32_t bits;
    VXL_LIST(uint32_t) numbers; /* by vertex of the current instance: its point */
} welder;

/* A key for the coordinate's multiple of the step. Adding 0x1.8p52 rounds to a whole number, and the odd
 * fraction keeps round coordinates away from the halfway cases. */
static uint64_t steps_to(const welder *weld, double coordinate) {
    const double rounded = coordinate * weld->per_step + 0.137 + 0x1.8p52;
    return VXL_UNALIGNED(uint64_t, &rounded);
}

typedef struct keyed_point {
    vxl_point point;
    uint64_t key[3];
    size_t first_slot;
    bool is_finite;
} keyed_point;

static void key_vertex(const welder *weld, const vxl_affine *to_cell, const float *own, keyed_point *keyed) {
    double *point = keyed->point.at;
    vxl_transform(to_cell, (double[]){own[0], own[1], own[2]}, point);
    keyed->is_finite = isfinite(vxl_sum_abs(point));
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = vxl_clamp(point[axis], -FARTHEST, FARTHEST);
        keyed->key[axis] = steps_to(weld, point[axis]);
        hash = ((hash ^ hash >> 31) + keyed->key[axis]) * 0x9E3779B97F4A7C15U;
    }
    keyed->first_slot = hash >> (64 - weld->bits);
}

/* Finds the point in the hash table, or adds it, and returns its number. */
static uint32_t number_of(const welder *weld, const keyed_point *keyed) {
    vxl_shell_mesh *mesh = weld->mesh;
    const uint64_t *key = keyed->key;
    size_t slot = keyed->first_slot;
    for (; weld->slots[slot] != 0; slot = (slot + 1) & (((size_t)1 << weld->bits) - 1)) {
        const double *other = mesh->points.at[weld->slots[slot] - 1].at;
        if (steps_to(weld, other[0]) == key[0] && steps_to(weld, other[1]) == key[1] &&
            steps_to(weld, other[2]) == key[2])
            return weld->slots[slot] - 1;
    }
    mesh->points.at[mesh->points.count++] = keyed->point;
    weld->slots[slot] = (uint32_t)mesh->points.count;
    return weld->slots[slot] - 1;
}

/* Gives each vertex its point. It takes a few at a time, so that their cache misses overlap. */
static vxl_status number_vertices(vxl_context *context, welder *weld, const vxl_scene *scene,
                                  const vxl_mesh *own, const vxl_affine *to_cell) {
    enum { AT_ONCE = 64 };
    VXL_TRY(VXL_RESERVE(context, weld->numbers, own->vertex_count));
    for (size_t first = 0; first < own->vertex_count; first += AT_ONCE) {
        VXL_TRY(vxl_poll_at(context, first));
        keyed_point keyed[AT_ONCE];
        const size_t count = vxl_min_size(own->vertex_count - first, AT_ONCE);
        for (size_t i = 0; i < count; i++) {
            key_vertex(weld, to_cell, vxl_vertex_of(scene, own, first + i), &keyed[i]);
            __builtin_prefetch(&weld->slots[keyed[i].first_slot]);
        }
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(&weld->mesh->points.at[vxl_max_size(weld->slots[keyed[i].first_slot], 1) - 1]);
        for (size_t i = 0; i < count; i++)
            weld->numbers.at[first + i] = keyed[i].is_finite ? number_of(weld, &keyed[i]) : VXL_ABSENT;
    }
    return VXL_OK;
}

static vxl_status add_instance(vxl_context *context, welder *weld, const vxl_placement *placement,
                               uint32_t instance) {
    const vxl_scene *scene = placement->scene;
    const vxl_mesh *own = &scene->meshes.at[scene->instances.at[instance].mesh];
    if (own->face_count == 0)
        return VXL_OK;
    const vxl_affine to_cell =
        vxl_compose(&placement->world_to_cell, &scene->instances.at[instance].to_world);
    VXL_TRY(number_vertices(context, weld, scene, own, &to_cell));
    const bool is_mirrored = vxl_determinant(&to_cell) < 0;
    for (uint32_t face = 0; face < own->face_count; face++) {
        VXL_TRY(vxl_poll_at(context, face + 1));
        const uint32_t *corners = scene->faces.at[own->first_face + face].corners;
        const uint32_t a = weld->numbers.at[corners[0]];
        const uint32_t b = weld->numbers.at[corners[1 + is_mirrored]];
        const uint32_t c = weld->numbers.at[corners[2 - is_mirrored]];
        if (a != b && b != c && c != a && a != VXL_ABSENT && b != VXL_ABSENT && c != VXL_ABSENT)
            weld->mesh->faces.at[weld->mesh->faces.count++] =
                (vxl_shell_face){{a, b, c}, instance, face, .weight = VXL_CLOSED_WEIGHT};
    }
    return VXL_OK;
}

vxl_status vxl_weld(vxl_context *context, const vxl_placement *placement, vxl_shell_mesh *mesh) {
    const vxl_scene *scene = placement->scene;
    size_t vertices = 0;
    size_t faces = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const vxl_mesh *own = &scene->meshes.at[scene->instances.at[i].mesh];
        vertices += own->face_count > 0 ? own->vertex_count : 0;
        faces += own->face_count;
    }
    if (faces > MOST_TRIANGLES || vertices > 3 * MOST_TRIANGLES)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "a solid can have 100 million triangles and 300 million vertices, counting every "
                        "instance, and this model has %zu and %zu",
                        faces, vertices);
    VXL_TRY(VXL_RESERVE(context, mesh->points, vertices));
    VXL_TRY(VXL_RESERVE(context, mesh->faces, faces));

    double sides[3];
    vxl_subtract(scene->totals.bounds.high, scene->totals.bounds.low, sides);
    const double step = vxl_clamp(vxl_max_abs(sides) / placement->grid.voxel_size * STEP_OF_MODEL,
                                  1 / FARTHEST, STEP_OF_CELL);
    mesh->tolerance = 4 * step;
    welder weld = {mesh, 1 / step, .bits = 4};
    while ((size_t)1 << weld.bits < vertices + vertices / 2)
        weld.bits++;
    vxl_status status = VXL_ALLOCATE_LARGE(context, weld.slots, (size_t)1 << weld.bits);
    for (uint32_t instance = 0; instance < scene->instances.count && status == VXL_OK; instance++)
        status = add_instance(context, &weld, placement, instance);
    VXL_FREE_ALL(weld.slots, weld.numbers.at);
    return status;
}
