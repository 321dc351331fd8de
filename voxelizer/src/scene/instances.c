#include "scene/instances.h"

/* Building a mesh's tree costs about this many walks over its faces. A small mesh is as fast without one. */
enum { WALKS_FOR_TREE = 8, LEAST_FACES_FOR_TREE = 128 };

/* If the transform only scales, swaps and moves axes, the mesh's own figures give the instance's. */
static bool measure_if_aligned(const vxl_mesh *mesh, const vxl_affine *to_world, vxl_totals *found) {
    double corners[2][3];
    vxl_transform(to_world, mesh->bounds.low, corners[0]);
    vxl_transform(to_world, mesh->bounds.high, corners[1]);
    const double volume = fabs(vxl_determinant(to_world));
    double area = 0;
    int entries = 0;
    for (int i = 0; i < 9; i++) {
        const double scale = fabs(to_world->rows[i / 3][i % 3]);
        entries += scale != 0;
        area += scale != 0 ? mesh->shadows[i % 3] * volume / scale : 0;
    }
    if (entries != 3 || !isnormal(area) || !isfinite(vxl_sum_abs(corners[0]) + vxl_sum_abs(corners[1])))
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

/* The bounds are exact. The area, which only guides how a job is cut up, is a guess. */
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
        own.projected_area += mesh->shadows[axis] * sqrt(vxl_dot(face, face));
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

vxl_bounds vxl_instance_measure(vxl_scene *scene, const vxl_instance *instance, vxl_mesh_memo *memo) {
    const vxl_mesh *mesh = &scene->meshes.at[instance->mesh];
    vxl_totals found = {.bounds = VXL_NO_BOUNDS};
    if (!measure_if_aligned(mesh, &instance->to_world, &found) &&
        !measure_by_extremes(mesh, &instance->to_world, &memo->extremes, &found)) {
        measure_faces(scene, mesh, &instance->to_world, &found);
        if (++memo->walks == WALKS_FOR_TREE && mesh->face_count >= LEAST_FACES_FOR_TREE)
            vxl_extremes_build(scene, mesh, &memo->extremes);
    }

    vxl_totals *totals = &scene->totals;
    totals->listed_triangles += mesh->listed_face_count;
    totals->usable_triangles += found.usable_triangles;
    totals->not_finite_triangles += found.not_finite_triangles + mesh->not_finite_face_count;
    totals->projected_area += found.projected_area;
    vxl_bounds_include(&totals->bounds, &found.bounds);
    if (found.usable_triangles > 0)
        totals->float_step = vxl_max(totals->float_step, float_step(mesh, &instance->to_world));
    return found.bounds;
}
