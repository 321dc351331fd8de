/* Bounds and areas of a mesh in its own space. */
#include "base/task_queue.h"
#include "scene/scene.h"

#include <inttypes.h>
#include <string.h>

void vxl_choose_centre(const vxl_bounds *bounds, double centre[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const double low = bounds->low[axis];
        const double high = bounds->high[axis];
        /* Near the origin floats lose little by staying, and round numbers stay round. */
        const bool is_far = low <= high && vxl_max(low, -high) > high - low;
        centre[axis] = is_far ? low / 2 + high / 2 : 0;
    }
}

void vxl_bounds_include(vxl_bounds *bounds, const vxl_bounds *other) {
    if (other->low[0] > other->high[0])
        return;
    vxl_bounds_extend(bounds, other->low);
    vxl_bounds_extend(bounds, other->high);
    double diagonal[3];
    vxl_subtract(bounds->high, bounds->low, diagonal);
    bounds->radius = hypot(hypot(diagonal[0], diagonal[1]), diagonal[2]) / 2;
}

/* A mesh is measured in slices that depend only on its size, so sums round alike on any machine. */
enum { MAX_SLICES = 32, LEAST_FACES_IN_SLICE = 1 << 15, FACES_FETCHED_AHEAD = 16 };

typedef struct mesh_survey {
    const vxl_scene *scene;
    const vxl_mesh *mesh;
    size_t slice_count;
    struct slice_findings {
        vxl_bounds bounds;
        double projected_areas[3];
        uint32_t usable, not_finite;
    } slices[MAX_SLICES];
} mesh_survey;

/* Area is judged before any transform, whose rounding would give a zero-area face a little. */
static inline double area_of(const vxl_scene *scene, const vxl_mesh *mesh, size_t face, double corners[3][3],
                             double normal[3]) {
    vxl_face_corners(scene, mesh, (uint32_t)face, corners);
    vxl_area_normal(corners[0], corners[1], corners[2], normal);
    return vxl_sum_abs(normal);
}

static void survey_faces(void *argument, size_t slice) {
    mesh_survey *survey = argument;
    const vxl_mesh *mesh = survey->mesh;
    const vxl_face *faces = survey->scene->faces.at + mesh->first_face;
    const size_t end = mesh->listed_face_count * (slice + 1) / survey->slice_count;
    struct slice_findings found = {VXL_NO_BOUNDS};
    for (size_t face = mesh->listed_face_count * slice / survey->slice_count; face < end; face++) {
        for (int k = 0; k < 3 && face + FACES_FETCHED_AHEAD < end; k++)
            __builtin_prefetch(
                vxl_vertex_of(survey->scene, mesh, faces[face + FACES_FETCHED_AHEAD].corners[k]));
        double corners[3][3];
        double normal[3];
        const double area = area_of(survey->scene, mesh, face, corners, normal);
        if (!isnormal(area)) {
            found.not_finite += isfinite(area) ? 0U : 1U;
            continue;
        }
        for (int k = 0; k < 3; k++) {
            vxl_bounds_extend(&found.bounds, corners[k]);
            found.projected_areas[k] += fabs(normal[k]);
        }
        found.usable++;
    }
    survey->slices[slice] = found;
}

/* Sets the slice's radius about the centre of the mesh's box. No usable face has a vertex outside it. */
static void survey_vertices(void *argument, size_t slice) {
    mesh_survey *survey = argument;
    const vxl_mesh *mesh = survey->mesh;
    const vxl_bounds box = mesh->bounds;
    const size_t end = mesh->vertex_count * (slice + 1) / survey->slice_count;
    double farthest = 0;
    for (size_t vertex = mesh->vertex_count * slice / survey->slice_count; vertex < end; vertex++) {
        const float *position = vxl_vertex_of(survey->scene, mesh, vertex);
        double offset[3];
        for (int axis = 0; axis < 3; axis++)
            offset[axis] = position[axis] - (box.low[axis] + box.high[axis]) / 2;
        bool counts = vxl_dot(offset, offset) > farthest;
        for (int axis = 0; counts && axis < 3; axis++)
            counts = position[axis] >= box.low[axis] && position[axis] <= box.high[axis];
        if (counts)
            farthest = vxl_dot(offset, offset);
    }
    survey->slices[slice].bounds.radius = sqrt(farthest);
}

static void put_usable_faces_first(vxl_scene *scene, const vxl_mesh *mesh) {
    vxl_face *faces = scene->faces.at + mesh->first_face;
    for (size_t face = 0, usable = 0; face < mesh->listed_face_count; face++) {
        double corners[3][3];
        double normal[3];
        if (!isnormal(area_of(scene, mesh, face, corners, normal)))
            continue;
        const vxl_face kept = faces[face];
        faces[face] = faces[usable];
        faces[usable++] = kept;
    }
}

void vxl_mesh_measure(vxl_context *context, vxl_scene *scene, vxl_mesh *mesh) {
    mesh_survey survey;
    survey.scene = scene;
    survey.mesh = mesh;
    survey.slice_count = vxl_min_size(mesh->listed_face_count / LEAST_FACES_IN_SLICE + 1, MAX_SLICES);
    vxl_parallel(context, (vxl_progress_range){0}, survey.slice_count, survey_faces, &survey);

    struct slice_findings sum = survey.slices[0];
    for (const struct slice_findings *slice = survey.slices + 1; slice < survey.slices + survey.slice_count;
         slice++) {
        vxl_bounds_include(&sum.bounds, &slice->bounds);
        sum.usable += slice->usable;
        sum.not_finite += slice->not_finite;
        for (int axis = 0; axis < 3; axis++)
            sum.projected_areas[axis] += slice->projected_areas[axis];
    }
    mesh->bounds = sum.bounds;
    vxl_parallel(context, (vxl_progress_range){0}, survey.slice_count, survey_vertices, &survey);
    mesh->bounds.radius = 0;
    for (size_t slice = 0; slice < survey.slice_count; slice++)
        mesh->bounds.radius = vxl_max(mesh->bounds.radius, survey.slices[slice].bounds.radius);
    mesh->face_count = sum.usable;
    mesh->not_finite_face_count = sum.not_finite;
    memcpy(mesh->projected_areas, sum.projected_areas, sizeof mesh->projected_areas);
    if (sum.usable < mesh->listed_face_count)
        put_usable_faces_first(scene, mesh);
}

vxl_affine vxl_uncentred(const vxl_affine *to_world, const vxl_mesh *mesh) {
    vxl_affine uncentre = VXL_IDENTITY;
    for (int axis = 0; axis < 3; axis++)
        uncentre.rows[axis][3] = mesh->centre[axis];
    return vxl_compose(to_world, &uncentre);
}

void vxl_warn_not_finite(vxl_context *context, const char *name, uint64_t count) {
    if (count > 0)
        vxl_log(context, VXL_LOG_WARNING,
                "%s: skipped %" PRIu64 " triangle%s with coordinates that are not finite", name, count,
                count == 1 ? "" : "s");
}
