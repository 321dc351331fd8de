#include "solid/shell/mesh.h"

#include <stdlib.h>
#include <string.h>

/* Points are one if they round to the same multiple of a step: this share of the model, a few times a float's
 * noise, but never so much of a cell that it would show. */
#define STEP_OF_MODEL 0x1p-20
#define STEP_OF_CELL 0x1p-10
/* Doubles mean nothing this many cells away, and products of more would overflow. */
#define FARTHEST 1e15

typedef struct welder {
    vxl_shell_mesh *mesh;
    double per_step;
    uint32_t *places; /* a hash table of point numbers plus 1 */
    uint32_t bits;
    VXL_LIST(uint32_t) numbers; /* by vertex of the present instance */
} welder;

/* The sum rounds to a whole number. Its odd fraction keeps round coordinates away from where it would tip. */
static uint64_t steps_to(const welder *weld, double coordinate) {
    const double rounded = coordinate * weld->per_step + 0.137 + 0x1.8p52;
    uint64_t bits = 0;
    memcpy(&bits, &rounded, sizeof bits);
    return bits;
}

static uint32_t number_of(const welder *weld, const vxl_point *point) {
    uint64_t key[3];
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        key[axis] = steps_to(weld, point->at[axis]);
        hash = ((hash ^ hash >> 31) + key[axis]) * 0x9E3779B97F4A7C15U;
    }
    vxl_shell_mesh *mesh = weld->mesh;
    size_t place = hash >> (64 - weld->bits);
    for (; weld->places[place] != 0; place = (place + 1) & (((size_t)1 << weld->bits) - 1)) {
        const double *other = mesh->points.at[weld->places[place] - 1].at;
        if (steps_to(weld, other[0]) == key[0] && steps_to(weld, other[1]) == key[1] &&
            steps_to(weld, other[2]) == key[2])
            return weld->places[place] - 1;
    }
    mesh->points.at[mesh->points.count++] = *point;
    weld->places[place] = (uint32_t)mesh->points.count;
    return weld->places[place] - 1;
}

/* False if it is not finite. */
static bool take_vertex(const welder *weld, const vxl_affine *to_cell, const float *own, uint32_t *number) {
    vxl_point point;
    vxl_transform(to_cell, (double[]){own[0], own[1], own[2]}, point.at);
    if (!isfinite(vxl_sum_abs(point.at)))
        return false;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = vxl_clamp(point.at[axis], -FARTHEST, FARTHEST);
    *number = number_of(weld, &point);
    return true;
}

static vxl_status add_instance(vxl_context *context, welder *weld, const vxl_placement *placement,
                               uint32_t instance) {
    const vxl_scene *scene = placement->scene;
    const vxl_mesh *own = &scene->meshes.at[scene->instances.at[instance].mesh];
    if (own->face_count == 0)
        return VXL_OK;
    const vxl_affine to_cell =
        vxl_compose(&placement->world_to_cell, &scene->instances.at[instance].to_world);
    const bool is_mirrored = vxl_determinant(&to_cell) < 0;
    const vxl_face *faces = scene->faces.at + own->first_face;
    /* By the faces, since each of many instances may use few of its mesh's vertices. */
    VXL_TRY(VXL_RESERVE(context, weld->numbers, own->vertex_count));
    for (uint32_t face = 0; face < own->face_count; face++) {
        for (int k = 0; k < 3; k++)
            weld->numbers.at[faces[face].corners[k]] = VXL_ABSENT;
    }
    for (uint32_t face = 0; face < own->face_count; face++) {
        VXL_TRY(vxl_poll_at(context, weld->mesh->faces.count));
        vxl_shell_face made = {.instance = instance, .face = face};
        bool is_finite = true;
        for (int k = 0; k < 3; k++) {
            uint32_t *number = &weld->numbers.at[faces[face].corners[k]];
            if (*number == VXL_ABSENT)
                is_finite &=
                    take_vertex(weld, &to_cell, vxl_vertex_of(scene, own, faces[face].corners[k]), number);
            made.corners[k] = *number;
        }
        if (is_mirrored)
            vxl_turn_face(&made);
        if (is_finite && made.corners[0] != made.corners[1] && made.corners[1] != made.corners[2] &&
            made.corners[2] != made.corners[0])
            weld->mesh->faces.at[weld->mesh->faces.count++] = made;
    }
    return VXL_OK;
}

vxl_status vxl_weld(vxl_context *context, const vxl_placement *placement, vxl_shell_mesh *mesh) {
    const vxl_scene *scene = placement->scene;
    size_t vertices = 0;
    size_t faces = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const vxl_mesh *own = &scene->meshes.at[scene->instances.at[i].mesh];
        vertices += vxl_min_size(own->vertex_count, 3 * (size_t)own->face_count);
        faces += own->face_count;
    }
    if (faces > VXL_MAX_SOLID_TRIANGLES)
        return VXL_FAIL(
            context, VXL_ERROR_LIMIT,
            "a solid can have 100 million triangles, counting every instance, and this model has %zu", faces);
    VXL_TRY(VXL_RESERVE(context, mesh->points, vertices));
    VXL_TRY(VXL_RESERVE(context, mesh->faces, faces));

    double sides[3];
    vxl_subtract(scene->totals.bounds.high, scene->totals.bounds.low, sides);
    mesh->weld_step = vxl_clamp(vxl_max_abs(sides) / placement->grid.voxel_size * STEP_OF_MODEL, 1 / FARTHEST,
                                STEP_OF_CELL);
    welder weld = {mesh, 1 / mesh->weld_step, .bits = 4};
    while ((size_t)1 << weld.bits < 2 * vertices)
        weld.bits++;
    weld.places = vxl_large_zeros((size_t)1 << weld.bits, sizeof *weld.places);
    vxl_status status = weld.places ? VXL_OK : VXL_OUT_OF_MEMORY(context);
    for (uint32_t instance = 0; instance < scene->instances.count && status == VXL_OK; instance++)
        status = add_instance(context, &weld, placement, instance);
    free(weld.places);
    free(weld.numbers.at);
    return status;
}
