/* Open parts, by what lies along their rims. Across a T-junction or a fine crack they are wound alike and
 * become one. A flat part that then has little along its rim, such as a ground plane or a leaf, bounds
 * nothing. It is dropped, or its half a turn would fill the air or drain what stands on it. */
#include "base/sets.h"
#include "solid/shell/field.h"

#include <stdlib.h>

/* Shares of an edge's length. A flat part's gap may also be half of the second, of its width. */
#define WIDEST_CRACK 0.01
#define WIDEST_GAP 0.1
/* Of a flat part's rim. A side of a tube has half. */
#define LEAST_FLANKED 0.4

/* A search among long edges that crowd could otherwise visit them all. */
enum { MOST_VISITS = 500 };

typedef struct part_sums {
    double area, normal[3];
    double majority;                    /* by the number of the part that some become */
    double free_length, flanked_length; /* of its rim, where it is not stitched */
} part_sums;

typedef struct stitcher {
    vxl_context *context;
    vxl_shell_mesh *mesh;
    vxl_shell_mesh lines; /* a face without area for each edge of the rim */
    vxl_clusters clusters;
    vxl_numbers
        order; /* of the edges there, in which one search leaves the next one's clusters in the cache */
    bool *is_stitched; /* by edge */
    uint32_t *owners;  /* by point: the part whose rim has it, plus 1, or VXL_ABSENT if several have */
    uint32_t *fates;   /* by part */
    part_sums *sums;
} stitcher;

typedef struct search {
    const stitcher *stitch;
    const vxl_rim_edge *own;
    double middle[3], along[3], reach;
    bool skips_own_part;
    int visits_left;
    bool is_found, is_in_doubt;
    uint32_t found; /* its part << 1 | whether it runs the same way */
} search;

static const double *point_at(const stitcher *stitch, uint32_t point) {
    return stitch->mesh->points.at[point].at;
}

static double cosine_of(const double a[3], const double b[3]) {
    return vxl_dot(a, b) / sqrt(vxl_dot(a, a) * vxl_dot(b, b));
}

/* Whether the other edge's face lies upon its own, rather than beside it. */
static bool is_fold(const search *look, const vxl_rim_edge *other) {
    double normals[2][3];
    for (int i = 0; i < 2; i++) {
        const vxl_rim_edge *edge = i ? other : look->own;
        double inward[3];
        if (edge->apex == VXL_ABSENT)
            return false;
        vxl_subtract(point_at(look->stitch, edge->apex), point_at(look->stitch, edge->from), inward);
        vxl_cross(look->along, inward, normals[i]);
    }
    return cosine_of(normals[0], normals[1]) > 0.99;
}

static void try_edge(search *look, const vxl_rim_edge *other) {
    const vxl_rim_edge *own = look->own;
    const bool is_own_face = (other->from ^ other->to ^ other->apex) == (own->from ^ own->to ^ own->apex);
    if (other->part == own->part && (look->skips_own_part || is_own_face))
        return;
    const double *ends[2] = {point_at(look->stitch, other->from), point_at(look->stitch, other->to)};
    double along[3];
    double share = 0;
    vxl_subtract(ends[1], ends[0], along);
    const double cosine = cosine_of(along, look->along);
    if (vxl_distance_to_edge(ends[0], ends[1], look->middle, &share) > look->reach * look->reach ||
        !(fabs(cosine) > 0.9) || is_fold(look, other))
        return;
    const uint32_t found = other->part << 1 | (cosine > 0);
    look->is_in_doubt |= other->apex == VXL_ABSENT || (look->is_found && look->found != found);
    look->is_found = true;
    look->found = found;
    look->visits_left *= !look->skips_own_part; /* then any will do */
}

static void visit(search *look, const vxl_cluster *cluster) {
    const double reach = look->reach + 1.0001 * cluster->radius;
    if (look->visits_left-- <= 0 || vxl_squared_distance(cluster->centre, look->middle) > reach * reach)
        return;
    if (cluster->link & VXL_ONE_FACE) {
        try_edge(look, &look->stitch->mesh->rim.at[cluster->link & ~VXL_ONE_FACE]);
        return;
    }
    visit(look, cluster + 1);
    visit(look, &look->stitch->clusters.all.at[cluster->link]);
}

/* For edges that run beside this one's middle. */
static search look_beside(const stitcher *stitch, size_t edge, double share, double least_reach,
                          bool skips_own_part) {
    search look = {stitch, &stitch->mesh->rim.at[edge], .skips_own_part = skips_own_part,
                   .visits_left = MOST_VISITS};
    vxl_subtract(point_at(stitch, look.own->to), point_at(stitch, look.own->from), look.along);
    for (int axis = 0; axis < 3; axis++)
        look.middle[axis] = point_at(stitch, look.own->from)[axis] + look.along[axis] / 2;
    look.reach = vxl_max(share * sqrt(vxl_dot(look.along, look.along)), least_reach);
    visit(&look, stitch->clusters.all.at);
    return look;
}

static vxl_status sum_parts(const stitcher *stitch) {
    const vxl_shell_mesh *mesh = stitch->mesh;
    for (size_t part = 0; part < mesh->part_count; part++)
        stitch->sums[part] = (part_sums){0};
    for (size_t face = 0; face < mesh->faces.count; face++) {
        VXL_TRY(vxl_poll_at(stitch->context, face));
        part_sums *sums = &stitch->sums[mesh->faces.at[face].part];
        double normal[3];
        sums->area += vxl_face_normal(mesh, face, normal);
        for (int axis = 0; axis < 3; axis++)
            sums->normal[axis] += normal[axis];
    }
    return VXL_OK;
}

/* The parts that become one are wound as most of their area is. */
static vxl_status join_across_cracks(const stitcher *stitch) {
    vxl_shell_mesh *mesh = stitch->mesh;
    uint32_t *fates = stitch->fates;
    vxl_separate_signed(fates, mesh->part_count);
    for (size_t i = 0; i < mesh->rim.count; i++) {
        VXL_TRY(vxl_poll_at(stitch->context, 64 * i));
        const uint32_t edge = stitch->order.at[i];
        const search look = look_beside(stitch, edge, WIDEST_CRACK, 4 * mesh->weld_step, false);
        stitch->is_stitched[edge] = look.is_found;
        if (look.is_found && !look.is_in_doubt && look.own->apex != VXL_ABSENT)
            (void)vxl_unite_opposed(fates, look.own->part << 1 | 1, look.found);
    }
    const uint32_t count = vxl_number_signed_sets(fates, mesh->part_count);
    if (count == mesh->part_count)
        return VXL_OK;
    VXL_TRY(sum_parts(stitch));
    for (size_t part = 0; part < mesh->part_count; part++)
        stitch->sums[fates[part] >> 1].majority += (fates[part] & 1 ? -1 : 1) * stitch->sums[part].area;
    for (size_t part = 0; part < mesh->part_count; part++)
        fates[part] ^= stitch->sums[fates[part] >> 1].majority < 0;
    vxl_apply_fates(mesh, fates);
    mesh->part_count = count;
    return VXL_OK;
}

static bool is_flat(const part_sums *sums) {
    return sqrt(vxl_dot(sums->normal, sums->normal)) >= 0.9999 * sums->area;
}

static void find_owners(const stitcher *stitch) {
    const vxl_shell_mesh *mesh = stitch->mesh;
    for (const vxl_rim_edge *edge = mesh->rim.at; edge < VXL_END(mesh->rim); edge++) {
        uint32_t *owner = &stitch->owners[edge->from];
        *owner = *owner == 0 || *owner == edge->part + 1 ? edge->part + 1 : VXL_ABSENT;
    }
}

/* By another part's edge beside it, or by others' corners at both its ends, as a face between holes is. */
static bool is_flanked(const stitcher *stitch, size_t edge, double part_area) {
    const vxl_rim_edge *own = &stitch->mesh->rim.at[edge];
    return (stitch->owners[own->from] & stitch->owners[own->to]) == VXL_ABSENT ||
           look_beside(stitch, edge, WIDEST_GAP, WIDEST_GAP / 2 * sqrt(part_area), true).is_found;
}

static vxl_status drop_sheets(const stitcher *stitch) {
    vxl_shell_mesh *mesh = stitch->mesh;
    VXL_TRY(sum_parts(stitch));
    find_owners(stitch);
    for (size_t i = 0; i < mesh->rim.count; i++) {
        VXL_TRY(vxl_poll_at(stitch->context, 64 * i));
        const uint32_t edge = stitch->order.at[i];
        part_sums *sums = &stitch->sums[mesh->rim.at[edge].part];
        if (stitch->is_stitched[edge] || !is_flat(sums))
            continue;
        const vxl_rim_edge *own = &mesh->rim.at[edge];
        const double length =
            sqrt(vxl_squared_distance(point_at(stitch, own->from), point_at(stitch, own->to)));
        sums->free_length += length;
        sums->flanked_length += is_flanked(stitch, edge, sums->area) ? length : 0;
    }
    for (uint32_t part = 0; part < mesh->part_count; part++) {
        const part_sums *sums = &stitch->sums[part];
        stitch->fates[part] =
            sums->flanked_length < LEAST_FLANKED * sums->free_length ? VXL_ABSENT : part << 1;
    }
    for (size_t edge = 0; edge < mesh->rim.count; edge++)
        mesh->open_edges +=
            !stitch->is_stitched[edge] && stitch->fates[mesh->rim.at[edge].part] == VXL_ABSENT;
    vxl_apply_fates(mesh, stitch->fates);
    return VXL_OK;
}

static vxl_status stitch_parts(stitcher *stitch) {
    const vxl_shell_mesh *mesh = stitch->mesh;
    vxl_shell_mesh *lines = &stitch->lines;
    lines->points = mesh->points;
    VXL_TRY(VXL_RESERVE(stitch->context, lines->faces, mesh->rim.count));
    for (const vxl_rim_edge *edge = mesh->rim.at; edge < VXL_END(mesh->rim); edge++)
        lines->faces.at[lines->faces.count++] = (vxl_shell_face){{edge->from, edge->to, edge->to}};
    VXL_TRY(vxl_clusters_of_lines(stitch->context, lines, &stitch->clusters));
    VXL_TRY(VXL_RESERVE(stitch->context, stitch->order, mesh->rim.count));
    for (size_t i = 0; i < stitch->clusters.all.count; i++) {
        if (stitch->clusters.all.at[i].link & VXL_ONE_FACE)
            stitch->order.at[stitch->order.count++] = stitch->clusters.all.at[i].link & ~VXL_ONE_FACE;
    }
    VXL_TRY(join_across_cracks(stitch));
    return drop_sheets(stitch);
}

vxl_status vxl_stitch(vxl_context *context, vxl_shell_mesh *mesh) {
    if (mesh->rim.count == 0)
        return VXL_OK;
    stitcher stitch = {context,
                       mesh,
                       .is_stitched = calloc(mesh->rim.count, sizeof(bool)),
                       .owners = calloc(mesh->points.count, sizeof(uint32_t)),
                       .fates = calloc(mesh->part_count, sizeof(uint32_t)),
                       .sums = calloc(mesh->part_count, sizeof(part_sums))};
    const vxl_status status = stitch.is_stitched && stitch.owners && stitch.fates && stitch.sums
                                  ? stitch_parts(&stitch)
                                  : VXL_OUT_OF_MEMORY(context);
    vxl_clusters_free(&stitch.clusters);
    free(stitch.lines.faces.at);
    free(stitch.order.at);
    free(stitch.is_stitched);
    free(stitch.owners);
    free(stitch.fates);
    free(stitch.sums);
    return status;
}
