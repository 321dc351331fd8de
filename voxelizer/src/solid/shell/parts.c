/* Where all parts face out, no winding number is negative. So a part with a negative one in front of it is
 * inside out, and would cancel its neighbours where they overlap. A cavity has 0 in front of it, and more
 * behind. */
#include "solid/shell/field.h"

#include <stdlib.h>

/* A part is tried at its outermost faces, and at about this many others. */
enum { SPREAD_SAMPLES = 8 };
/* Long faces that crowd make every sample visit most of the mesh. Past this, the search stops. */
enum { FREE_VISITS = 30000000, VISITS_PER_SAMPLE = 4000 };
/* A closed body counts this many times more, so that no open surface around it can cancel it. */
enum { BODY_WEIGHT = 15 };

/* Far above what rounding gives a flat part. */
#define LEAST_FULLNESS 1e-5

typedef struct part {
    vxl_moments moments;
    vxl_bounds bounds;
    uint32_t face_count, faces_passed;
    uint32_t outermost[3][2];
    bool is_seen, is_open;
    bool faces_negative, faces_other, divides_space, backs_on_nothing; /* at some sample */
    bool turns;
} part;

typedef struct trial {
    vxl_context *context;
    vxl_clusters clusters;
    part *parts;
    uint64_t visits, most_visits;
    bool any_turns;
} trial;

static void measure(const vxl_shell_mesh *mesh, uint32_t face, part *own) {
    vxl_moments_add(&own->moments, mesh, face, 1);
    if (own->face_count == 0)
        own->bounds = VXL_NO_BOUNDS;
    for (int k = 0; k < 3; k++)
        vxl_bounds_extend(&own->bounds, vxl_corner_of(mesh, face, k));
    for (int axis = 0; axis < 3; axis++) {
        uint32_t *ends = own->outermost[axis];
        const double middle = vxl_face_middle(mesh, face, axis);
        if (own->face_count == 0 || middle < vxl_face_middle(mesh, ends[0], axis))
            ends[0] = face;
        if (own->face_count == 0 || middle > vxl_face_middle(mesh, ends[1], axis))
            ends[1] = face;
    }
    own->face_count++;
}

static bool is_inverted(const part *own) {
    return vxl_fullness(&own->moments) < -LEAST_FULLNESS;
}

static bool is_sample(part *own, uint32_t face) {
    bool is_outermost = false;
    for (int i = 0; i < 6; i++)
        is_outermost |= own->outermost[i / 2][i % 2] == face;
    return own->faces_passed++ % (own->face_count / SPREAD_SAMPLES + 1) == 0 || is_outermost;
}

/* Just in front of the face, or with a `side` of -1 behind it. Its very middle often lies on another face. */
static double winding_beside(trial *test, uint32_t face, double side) {
    const vxl_shell_mesh *mesh = test->clusters.mesh;
    static const double weights[2] = {0.3183099, 0.3678794};
    double normal[3];
    double point[3];
    const double area = vxl_face_normal(mesh, face, normal);
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = side * normal[axis] / area * vxl_min(1e-3 * sqrt(area), 1.0 / 64) +
                      vxl_corner_of(mesh, face, 0)[axis];
        for (int k = 1; k < 3; k++)
            point[axis] +=
                weights[k - 1] * (vxl_corner_of(mesh, face, k)[axis] - vxl_corner_of(mesh, face, 0)[axis]);
    }
    test->most_visits += VISITS_PER_SAMPLE;
    return vxl_winding_at(&test->clusters, point, &test->visits);
}

static void try_sample(trial *test, uint32_t face, part *own) {
    const double in_front = winding_beside(test, face, 1);
    own->faces_negative |= in_front < -0.75;
    own->faces_other |= in_front > -0.25;
    const bool is_cavity_so_far = own->divides_space && !own->is_open;
    if (!is_inverted(own) || own->faces_negative || is_cavity_so_far)
        return;
    const double behind = winding_beside(test, face, -1);
    own->divides_space |= fabs(behind - in_front) > 0.5;
    own->backs_on_nothing |= behind < 0.75;
}

/* Either those that look inverted, or the others. Two parts that overlap, one inside out, both face some
 * negative space, so one that does not look inverted must face nothing else. One with the same number on
 * both sides is the back of another. */
static vxl_status try_parts(trial *test, bool inverted) {
    const vxl_shell_mesh *mesh = test->clusters.mesh;
    for (uint32_t face = 0; face < mesh->faces.count && test->visits < test->most_visits; face++) {
        part *own = &test->parts[mesh->faces.at[face].part];
        double normal[3];
        if (is_inverted(own) != inverted || (inverted ? own->faces_negative : own->faces_other) ||
            !is_sample(own, face) || vxl_face_normal(mesh, face, normal) == 0)
            continue;
        try_sample(test, face, own);
        VXL_TRY(vxl_poll(test->context));
    }
    for (part *own = test->parts; own < test->parts + mesh->part_count; own++) {
        if (is_inverted(own) == inverted)
            own->turns = inverted ? own->faces_negative || !own->divides_space
                                  : own->faces_negative && !own->faces_other;
        test->any_turns |= own->turns;
    }
    return VXL_OK;
}

static vxl_status find_inside_out(vxl_context *context, const vxl_shell_mesh *mesh, part *parts) {
    size_t kept = 0;
    size_t inverted = 0;
    for (size_t i = 0; i < mesh->part_count; i++) {
        parts[i].turns = is_inverted(&parts[i]);
        kept += parts[i].face_count > 0;
        inverted += parts[i].turns;
    }
    if (inverted == 0 || inverted == kept)
        return VXL_OK;
    trial test = {context, .parts = parts, .most_visits = FREE_VISITS};
    vxl_status status = vxl_clusters_build(context, mesh, 0, &test.clusters);
    if (status == VXL_OK)
        status = try_parts(&test, true);
    if (status == VXL_OK && test.any_turns)
        status = try_parts(&test, false);
    if (test.visits >= test.most_visits)
        vxl_log(context, VXL_LOG_WARNING,
                "too many long parts cross to tell each cavity from a part that is inside out, so some "
                "cavities may be filled");
    vxl_clusters_free(&test.clusters);
    return status;
}

static void drop_unseen(const vxl_scene *scene, part *parts, uint32_t *fates, vxl_shell_mesh *mesh) {
    for (const vxl_shell_face *face = mesh->faces.at; face < VXL_END(mesh->faces); face++)
        parts[face->part].is_seen = parts[face->part].is_seen || vxl_is_seen(scene, face);
    for (uint32_t i = 0; i < mesh->part_count; i++)
        fates[i] = parts[i].is_seen ? i << 1 : VXL_ABSENT;
    vxl_apply_fates(mesh, fates);
}

/* One that may hold a cavity must count as little as that does. */
static void weight_bodies(const part *parts, vxl_shell_mesh *mesh) {
    vxl_bounds cavities = VXL_NO_BOUNDS;
    for (const part *own = parts; own < parts + mesh->part_count; own++) {
        if (is_inverted(own) != own->turns && !(own->is_open && own->backs_on_nothing))
            vxl_bounds_include(&cavities, &own->bounds);
    }
    for (vxl_shell_face *face = mesh->faces.at; face < VXL_END(mesh->faces); face++) {
        const part *own = &parts[face->part];
        bool is_apart = false;
        for (int axis = 0; axis < 3; axis++)
            is_apart |=
                own->bounds.low[axis] > cavities.high[axis] || own->bounds.high[axis] < cavities.low[axis];
        face->extra_weight = is_apart && !own->is_open ? BODY_WEIGHT : 0;
    }
}

static vxl_status settle(vxl_context *context, const vxl_placement *placement, bool fills_cavities,
                         part *parts, uint32_t *fates, vxl_shell_mesh *mesh) {
    if (placement->has_alpha)
        drop_unseen(placement->scene, parts, fates, mesh);
    for (uint32_t face = 0; face < mesh->faces.count; face++) {
        VXL_TRY(vxl_poll_at(context, face));
        measure(mesh, face, &parts[mesh->faces.at[face].part]);
    }
    for (size_t i = 0; i < mesh->rim.count; i++)
        parts[mesh->rim.at[i].part].is_open = true;
    VXL_TRY(find_inside_out(context, mesh, parts));
    for (uint32_t i = 0; i < mesh->part_count; i++) {
        if (fills_cavities && !parts[i].is_open)
            parts[i].turns = is_inverted(&parts[i]);
        fates[i] = i << 1 | parts[i].turns;
    }
    vxl_apply_fates(mesh, fates);
    if (mesh->rim.count > 0)
        weight_bodies(parts, mesh);
    return VXL_OK;
}

vxl_status vxl_settle_parts(vxl_context *context, const vxl_placement *placement, bool fills_cavities,
                            vxl_shell_mesh *mesh) {
    if (mesh->faces.count == 0 || (mesh->part_count == 1 && !placement->has_alpha))
        return VXL_OK;
    part *parts = vxl_large_zeros(mesh->part_count + 1, sizeof *parts);
    uint32_t *fates = calloc(mesh->part_count + 1, sizeof *fates);
    const vxl_status status = parts && fates ? settle(context, placement, fills_cavities, parts, fates, mesh)
                                             : VXL_OUT_OF_MEMORY(context);
    free(parts);
    free(fates);
    return status;
}
