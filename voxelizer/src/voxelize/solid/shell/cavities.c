/* Finds the cavities: bodies that lie within others, and are wound against most of them. So a model that is
 * wholly inside out keeps its cavities, and a body in a cavity is solid again. A double-sided body has no
 * winding, and does not count among those others. A body that only overlaps others is never a cavity. */
#include "voxelize/solid/shell/mesh.h"

#include <stdlib.h>

/* The share by which the volumes of the front and the back of one surface may differ. */
#define TWIN_TOLERANCE 1e-6

/* Containment is tested at a body's outermost faces, and at about SPREAD_SAMPLES others. */
enum { SPREAD_SAMPLES = 8, OUTERMOST_SAMPLES = 6 };
/* The search for one body's containers is limited, since long, crowded bodies would take quadratic time. */
enum { MOST_VISITS = 4096, VISITS_PER_CONTAINER = 8 };

typedef struct body {
    uint32_t first_face, face_count; /* in the list of faces by part */
    int16_t cavity_weight;           /* its container's, if it is a cavity; else 0 */
    vxl_bvh faces;                   /* built when it is first tried as a container */
} body;

typedef struct cavity_finder {
    vxl_context *context;
    const vxl_shell_mesh *mesh;
    vxl_shell_part *parts;
    body *bodies;
    uint32_t *faces;       /* by part */
    vxl_bvh containers[2]; /* those that are wound inward, and outward */
    size_t undecided;
} cavity_finder;

typedef struct samples {
    double points[SPREAD_SAMPLES + OUTERMOST_SAMPLES][3];
    size_t count;
} samples;

/* Three times the coordinate of the face's centroid. */
static double middle_of(const vxl_shell_mesh *mesh, uint32_t face, int axis) {
    return vxl_corner_of(mesh, face, 0)[axis] + vxl_corner_of(mesh, face, 1)[axis] +
           vxl_corner_of(mesh, face, 2)[axis];
}

/* Adds a point just inside the body. It avoids the face's centroid, which often lies on another face. */
static void add_sample(const cavity_finder *finder, uint32_t face, samples *taken) {
    static const double weights[2] = {0.3183099, 0.3678794}; /* of the second and third corners */
    const vxl_shell_mesh *mesh = finder->mesh;
    double normal[3];
    const double area = vxl_face_normal(mesh, face, normal);
    if (area == 0 || mesh->faces.at[face].instance == VXL_ABSENT)
        return;
    const double offset =
        copysign(vxl_min(1e-3 * sqrt(area), 1.0 / 64), finder->parts[mesh->faces.at[face].part].volume);
    double *point = taken->points[taken->count++];
    for (int axis = 0; axis < 3; axis++) {
        const double first = vxl_corner_of(mesh, face, 0)[axis];
        point[axis] = first - offset * normal[axis] / area;
        for (int k = 1; k < 3; k++)
            point[axis] += weights[k - 1] * (vxl_corner_of(mesh, face, k)[axis] - first);
    }
}

static void take_samples(const cavity_finder *finder, const body *own, samples *taken) {
    const vxl_shell_mesh *mesh = finder->mesh;
    const uint32_t *faces = finder->faces + own->first_face;
    uint32_t outermost[3][2] = {{faces[0], faces[0]}, {faces[0], faces[0]}, {faces[0], faces[0]}};
    for (uint32_t i = 1; i < own->face_count && mesh->faces.at[faces[i]].instance != VXL_ABSENT; i++) {
        for (int axis = 0; axis < 3; axis++) {
            uint32_t *ends = outermost[axis];
            const double middle = middle_of(mesh, faces[i], axis);
            ends[0] = middle < middle_of(mesh, ends[0], axis) ? faces[i] : ends[0];
            ends[1] = middle > middle_of(mesh, ends[1], axis) ? faces[i] : ends[1];
        }
    }
    for (int i = 0; i < OUTERMOST_SAMPLES; i++)
        add_sample(finder, outermost[i / 2][i % 2], taken);
    for (uint32_t i = 0; i < own->face_count; i += own->face_count / SPREAD_SAMPLES + 1)
        add_sample(finder, faces[i], taken);
}

static vxl_status index_faces(const cavity_finder *finder, body *own) {
    VXL_TRY(VXL_RESERVE(finder->context, own->faces.items, own->face_count));
    for (uint32_t i = 0; i < own->face_count; i++) {
        const uint32_t face = finder->faces[own->first_face + i];
        own->faces.items.at[own->faces.items.count++] =
            (vxl_bvh_item){vxl_box_of_face(finder->mesh, face), face};
    }
    return vxl_bvh_build(finder->context, &own->faces);
}

/* 1 or -1, by the face's winding, if a ray from the point along x crosses it; else 0. Two faces compute the
 * same value for the edge that they share, so a ray that meets that edge crosses just one of them. */
static int crossing_of(const vxl_shell_mesh *mesh, uint32_t face, const double point[3]) {
    double corners[3][3];
    for (int k = 0; k < 3; k++)
        vxl_subtract(vxl_corner_of(mesh, face, k), point, corners[k]);
    int sides = 0;
    double depth = 0;
    for (int k = 0; k < 3; k++) {
        const double *from = corners[(k + 1) % 3];
        const double *to = corners[(k + 2) % 3];
        const double weight = from[1] * to[2] - from[2] * to[1];
        const double side = weight != 0 ? weight : from[2] != to[2] ? from[2] - to[2] : to[1] - from[1];
        sides += (side > 0) - (side < 0);
        depth += weight * corners[k][0];
    }
    return abs(sides) == 3 && depth * sides > 0 ? sides / 3 : 0;
}

static bool holds(const vxl_shell_mesh *mesh, const body *container, const double point[3]) {
    vxl_bvh_search ray = {&container->faces, vxl_widened_box(point, point, 0), INT64_MAX};
    ray.box.high[0] = FLT_MAX;
    int count = 0;
    for (const vxl_bvh_item *item = vxl_next_item(&ray); item; item = vxl_next_item(&ray))
        count += crossing_of(mesh, item->number, point);
    return count != 0;
}

typedef struct container_count {
    int count;
    int16_t weight; /* the largest of the containers' */
    bool has_twin;  /* another body has the same bounds and volume */
} container_count;

/* Counts the part's containers that have this winding. `taken` is filled when it is first needed. */
static vxl_status count_containers(cavity_finder *finder, uint32_t part, int winding, samples *taken,
                                   container_count *found) {
    const vxl_shell_part *own = &finder->parts[part];
    vxl_bvh_search search = {&finder->containers[winding > 0],
                             vxl_widened_box(own->bounds.high, own->bounds.low, 4 * finder->mesh->tolerance),
                             MOST_VISITS};
    for (const vxl_bvh_item *item = vxl_next_item(&search); item; item = vxl_next_item(&search)) {
        const vxl_shell_part *other = &finder->parts[item->number];
        body *container = &finder->bodies[item->number];
        search.visits_left -= VISITS_PER_CONTAINER;
        const double excess = fabs(other->volume / own->volume) - 1;
        found->has_twin |= fabs(excess) <= TWIN_TOLERANCE;
        if (!(excess > TWIN_TOLERANCE) || !other->has_single_sided_face)
            continue;
        if (taken->count == 0)
            take_samples(finder, &finder->bodies[part], taken);
        if (container->faces.nodes.count == 0)
            VXL_TRY(index_faces(finder, container));
        size_t held = 0;
        while (held < taken->count && holds(finder->mesh, container, taken->points[held]))
            held++;
        if (held > 0 && held == taken->count) {
            found->count++;
            found->weight = (int16_t)vxl_max_int(found->weight, abs(other->weight));
        }
    }
    finder->undecided += search.visits_left < 0;
    return VXL_OK;
}

/* 1 if most of the part's area points outward as the file winds it, and otherwise -1. */
static int winding_of(const vxl_shell_part *part) {
    const bool is_tie = fabs(part->majority) <= 1e-6 * part->area;
    return is_tie || (part->volume < 0) == (part->majority < 0) ? 1 : -1;
}

static vxl_status judge(cavity_finder *finder, uint32_t part) {
    const int winding = winding_of(&finder->parts[part]);
    samples taken;
    taken.count = 0;
    container_count against = {0};
    container_count alike = {0};
    VXL_TRY(count_containers(finder, part, -winding, &taken, &against));
    if (against.count > 0)
        VXL_TRY(count_containers(finder, part, winding, &taken, &alike));
    /* A room with double-sided walls is no cavity. One side of a double-sided body may be, since its twin
     * fills it again. */
    const bool is_room = !finder->parts[part].has_single_sided_face && !against.has_twin;
    finder->bodies[part].cavity_weight =
        (int16_t)(against.count > alike.count && !is_room ? against.weight : 0);
    return VXL_OK;
}

/* Lists each part's faces and the possible containers. A wide-open part that points inward is a room or a
 * bowl, and what stands in it is no cavity. */
static vxl_status index_bodies(cavity_finder *finder) {
    const vxl_shell_mesh *mesh = finder->mesh;
    for (uint32_t part = 0, first = 0; part < mesh->part_count; first += finder->parts[part++].face_count) {
        const vxl_shell_part *own = &finder->parts[part];
        const int winding = winding_of(own);
        finder->bodies[part] = (body){first};
        const vxl_bvh_item item = {vxl_widened_box(own->bounds.low, own->bounds.high, 0), part};
        if (own->weight != 0 && (winding > 0 || own->is_nearly_closed))
            VXL_TRY(VXL_APPEND(finder->context, finder->containers[winding > 0].items, &item, 1));
    }
    for (uint32_t face = 0; face < mesh->faces.count; face++) {
        body *own = &finder->bodies[mesh->faces.at[face].part];
        finder->faces[own->first_face + own->face_count++] = face;
    }
    VXL_TRY(vxl_bvh_build(finder->context, &finder->containers[0]));
    return vxl_bvh_build(finder->context, &finder->containers[1]);
}

static vxl_status find_cavities(cavity_finder *finder, bool fills_closed_ones) {
    const size_t count = finder->mesh->part_count;
    VXL_TRY(VXL_ALLOCATE_LARGE(finder->context, finder->bodies, count));
    VXL_TRY(VXL_ALLOCATE_LARGE(finder->context, finder->faces, finder->mesh->faces.count));
    VXL_TRY(index_bodies(finder));
    for (uint32_t part = 0; part < count; part++) {
        const int weight = abs(finder->parts[part].weight);
        if (weight == 0 || (fills_closed_ones && weight == VXL_CLOSED_WEIGHT))
            continue;
        VXL_TRY(vxl_poll_at(finder->context, 1024 * (size_t)part));
        VXL_TRY(judge(finder, part));
    }
    for (size_t part = 0; part < count; part++) {
        vxl_shell_part *own = &finder->parts[part];
        const int16_t weight = finder->bodies[part].cavity_weight;
        if (weight != 0)
            own->weight = (int16_t)(own->weight < 0 ? weight : -weight);
    }
    if (finder->undecided > 0)
        vxl_log(
            finder->context, VXL_LOG_WARNING,
            "some parts lie among too many others to tell whether they are cavities, so those may be filled");
    return VXL_OK;
}

vxl_status vxl_find_cavities(vxl_context *context, const vxl_shell_mesh *mesh, bool fills_closed_ones,
                             vxl_shell_part *parts) {
    bool has_winding[2] = {false, false}; /* inward and outward; a cavity needs both */
    for (size_t part = 0; part < mesh->part_count; part++)
        has_winding[winding_of(&parts[part]) > 0] |= parts[part].weight != 0;
    cavity_finder finder = {context, mesh, parts};
    const vxl_status status =
        has_winding[0] && has_winding[1] ? find_cavities(&finder, fills_closed_ones) : VXL_OK;
    for (size_t part = 0; finder.bodies && part < mesh->part_count; part++)
        vxl_bvh_free(&finder.bodies[part].faces);
    vxl_bvh_free(&finder.containers[0]);
    vxl_bvh_free(&finder.containers[1]);
    VXL_FREE_ALL(finder.bodies, finder.faces);
    return status;
}
