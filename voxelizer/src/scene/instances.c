#include "scene/instances.h"

#include "base/task_queue.h"

/* Building a mesh's tree costs about this many walks over its faces. A small mesh is as fast without one. */
enum { WALKS_FOR_TREE = 8, LEAST_FACES_FOR_TREE = 128 };
enum { INSTANCES_IN_TASK = 32, LEAST_FACES_FOR_THREADS = 1 << 14 };

/* Whether the transform only scales, swaps and moves axes, given that it keeps some volume. */
static bool is_aligned(const vxl_affine *to_world) {
    int entries = 0;
    for (int i = 0; i < 9; i++)
        entries += to_world->rows[i / 3][i % 3] != 0;
    return entries == 3;
}

/* For an aligned instance, derives the bounds and area from the mesh's own. Returns whether it did. */
static bool measure_if_aligned(const vxl_mesh *mesh, const vxl_affine *to_world, vxl_totals *found) {
    if (!is_aligned(to_world))
        return false;
    double corners[2][3];
    vxl_transform(to_world, mesh->bounds.low, corners[0]);
    vxl_transform(to_world, mesh->bounds.high, corners[1]);
    const double volume = fabs(vxl_determinant(to_world));
    double area = 0;
    for (int i = 0; i < 9; i++) {
        const double scale = fabs(to_world->rows[i / 3][i % 3]);
        area += scale != 0 ? mesh->projected_areas[i % 3] * volume / scale : 0;
    }
    if (!isnormal(area) || !isfinite(vxl_sum_abs(corners[0]) + vxl_sum_abs(corners[1])))
        return false;
    vxl_bounds_extend(&found->bounds, corners[0]);
    vxl_bounds_extend(&found->bounds, corners[1]);
    found->usable_triangles = mesh->face_count;
    found->projected_area = area;
    return true;
}

static void measure_faces(const vxl_scene *scene, const vxl_mesh *mesh, const vxl_affine *to_world,
                          vxl_totals *found) {
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        double own[3][3];
        double corners[3][3];
        double normal[3];
        vxl_face_corners(scene, mesh, face, own);
        for (int k = 0; k < 3; k++)
            vxl_transform(to_world, own[k], corners[k]);
        vxl_area_normal(corners[0], corners[1], corners[2], normal);
        const double area = vxl_sum_abs(normal);
        found->not_finite_triangles += isfinite(area) ? 0U : 1U;
        if (!isnormal(area))
            continue;
        found->usable_triangles++;
        found->projected_area += area;
        for (int k = 0; k < 3; k++)
            vxl_bounds_extend(&found->bounds, corners[k]);
    }
}

/* Measures with the mesh's tree, if it has one. The bounds are exact. The area, which only guides how a job
 * is cut up, is a guess. */
static bool measure_by_extremes(const vxl_mesh *mesh, const vxl_affine *to_world,
                                const vxl_extremes *extremes, vxl_totals *found) {
    if (!extremes->boxes || !vxl_keeps_volume(to_world))
        return false;
    vxl_totals own = {.usable_triangles = mesh->face_count};
    for (int axis = 0; axis < 3; axis++) {
        const double *row = to_world->rows[axis];
        own.bounds.low[axis] = row[3] - vxl_extremes_reach(extremes, (double[]){-row[0], -row[1], -row[2]});
        own.bounds.high[axis] = row[3] + vxl_extremes_reach(extremes, row);
        double sides[2][3];
        double face[3];
        for (int i = 0; i < 6; i++)
            sides[i / 3][i % 3] = to_world->rows[i % 3][(axis + 1 + i / 3) % 3];
        vxl_cross(sides[0], sides[1], face);
        own.projected_area += mesh->projected_areas[axis] * sqrt(vxl_dot(face, face));
    }
    if (!isnormal(own.projected_area) ||
        !isfinite(vxl_sum_abs(own.bounds.low) + vxl_sum_abs(own.bounds.high)))
        return false;
    *found = own;
    return true;
}

static double float_step(const vxl_mesh *mesh, const vxl_affine *to_world) {
    double coarsest = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double reach = vxl_max(-mesh->bounds.low[axis], mesh->bounds.high[axis]);
        const double column[3] = {to_world->rows[0][axis], to_world->rows[1][axis], to_world->rows[2][axis]};
        if (reach > 0)
            coarsest = vxl_max(coarsest, vxl_float_step(reach) * vxl_max_abs(column));
    }
    return coarsest;
}

/* Only a mesh that is large enough for a tree uses its memo, so the others can be measured side by side. */
static bool uses_memo(const vxl_mesh *mesh) {
    return mesh->face_count >= LEAST_FACES_FOR_TREE;
}

static vxl_totals measure(const vxl_scene *scene, const vxl_instance *instance, vxl_mesh_memo *memo) {
    const vxl_mesh *mesh = &scene->meshes.at[instance->mesh];
    vxl_totals found = {.bounds = VXL_NO_BOUNDS};
    if (!measure_if_aligned(mesh, &instance->to_world, &found) &&
        !measure_by_extremes(mesh, &instance->to_world, &memo->extremes, &found)) {
        measure_faces(scene, mesh, &instance->to_world, &found);
        if (uses_memo(mesh) && ++memo->walks == WALKS_FOR_TREE)
            vxl_extremes_build(scene, mesh, &memo->extremes);
    }
    return found;
}

static void add_to_totals(vxl_scene *scene, const vxl_instance *instance, const vxl_totals *found) {
    const vxl_mesh *mesh = &scene->meshes.at[instance->mesh];
    vxl_totals *totals = &scene->totals;
    totals->listed_triangles += mesh->listed_face_count;
    totals->usable_triangles += found->usable_triangles;
    totals->not_finite_triangles += found->not_finite_triangles + mesh->not_finite_face_count;
    totals->projected_area += found->projected_area;
    vxl_bounds_include(&totals->bounds, &found->bounds);
    if (found->usable_triangles > 0)
        totals->float_step = vxl_max(totals->float_step, float_step(mesh, &instance->to_world));
}

vxl_bounds vxl_instance_measure(vxl_scene *scene, const vxl_instance *instance, vxl_mesh_memo *memo) {
    const vxl_totals found = measure(scene, instance, memo);
    add_to_totals(scene, instance, &found);
    return found.bounds;
}

typedef struct instance_run {
    const vxl_scene *scene;
    const vxl_instance *instances;
    size_t count;
    vxl_mesh_memo *memos;
    vxl_totals *found;
} instance_run;

static void measure_small_ones(void *argument, size_t task) {
    const instance_run *run = argument;
    const size_t end = vxl_min_size((task + 1) * INSTANCES_IN_TASK, run->count);
    for (size_t i = task * INSTANCES_IN_TASK; i < end; i++) {
        const vxl_instance *instance = &run->instances[i];
        if (!uses_memo(&run->scene->meshes.at[instance->mesh]))
            run->found[i] = measure(run->scene, instance, &run->memos[instance->mesh]);
    }
}

static bool repays_threads(const instance_run *run) {
    size_t faces = 0;
    for (size_t i = 0; i < run->count && faces < LEAST_FACES_FOR_THREADS; i++) {
        const vxl_mesh *mesh = &run->scene->meshes.at[run->instances[i].mesh];
        faces += uses_memo(mesh) || is_aligned(&run->instances[i].to_world) ? 0 : mesh->face_count;
    }
    return faces >= LEAST_FACES_FOR_THREADS;
}

void vxl_instances_measure(vxl_context *context, vxl_scene *scene, size_t first, size_t count,
                           vxl_mesh_memo *memos, vxl_totals *found) {
    instance_run run = {scene, scene->instances.at + first, count, memos, found};
    const bool on_threads = repays_threads(&run);
    if (on_threads)
        vxl_parallel(context, (vxl_progress_range){0}, count / INSTANCES_IN_TASK + 1, measure_small_ones,
                     &run);
    for (size_t i = 0; i < count; i++) {
        const vxl_instance *instance = &run.instances[i];
        if (!on_threads || uses_memo(&scene->meshes.at[instance->mesh]))
            found[i] = measure(scene, instance, &memos[instance->mesh]);
        add_to_totals(scene, instance, &found[i]);
    }
}
