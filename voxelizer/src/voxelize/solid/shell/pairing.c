/* Pairs the faces around one edge by the evidence that they belong to one body, but never two that overlap.
 * So bodies that touch come apart again, and the back of a double-sided surface is a part of its own. */
#include "base/sets.h"
#include "voxelize/solid/shell/parts.h"

/* The cosine of the largest angle between the front and the back of a bent quad. */
#define BENT_QUAD_COSINE 0.8

/* The half-edges of one edge are paired among this many at a time. */
enum { MOST_HALVES = 16 };

/* The score of each kind of evidence, from the weakest up. A tie goes to faces that are close in the list. */
enum {
    PER_QUARTER_TURN = 64, /* by which the angle behind them is smaller, since a body wraps its inside */
    WOUND_ALIKE = 1 << 9,
    IN_ONE_PART = 1 << 10,
    SHARE_VERTICES = 1 << 11,
    IN_ONE_RANGE = 1 << 12
};

/* Up to MOST_HALVES faces around one edge. */
typedef struct fan {
    uint32_t low, high; /* the edge's points */
    const vxl_half_edge *halves;
    uint32_t count;
    uint32_t apexes[MOST_HALVES];
    double normals[MOST_HALVES][3], areas[MOST_HALVES]; /* as if each ran from low to high */
    uint32_t folds[MOST_HALVES];  /* bit j of element i is set if face j overlaps face i */
    uint32_t ranges[MOST_HALVES]; /* the closed range that each must stay in, or VXL_ABSENT */
    uint32_t unpaired;            /* a mask of the faces */
} fan;

/* Whether the faces with apexes a and b are a quad's front and back, split along different diagonals. Unlike
 * a real tetrahedron, those have two faces on each diagonal, and more on some outer edge. */
static bool is_quad_and_back(const vxl_edges *edges, const fan *own, uint32_t a, uint32_t b) {
    const uint32_t opposite = edges->is_non_manifold ? vxl_faces_between(edges, a, b) : 0;
    if (opposite == 0)
        return false;
    const uint32_t others[2] = {
        vxl_faces_between(edges, own->low, a) + vxl_faces_between(edges, own->high, b),
        vxl_faces_between(edges, own->low, b) + vxl_faces_between(edges, own->high, a)};
    return (others[0] == 4 || others[1] == 4) && own->count + opposite + others[0] + others[1] > 12;
}

/* The height of face j's apex above face i, times the area of face i. */
static double apex_height(const vxl_shell_mesh *mesh, const fan *own, uint32_t i, uint32_t j) {
    return vxl_height_above(vxl_point_at(mesh, own->apexes[j]), vxl_point_at(mesh, own->low),
                            own->normals[i]);
}

/* Whether the two faces fold onto each other, so that they overlap. */
static bool is_fold(const vxl_face_pairing *join, const fan *own, uint32_t i, uint32_t j) {
    const vxl_shell_mesh *mesh = join->mesh;
    if (own->apexes[i] == own->apexes[j])
        return true;
    if (vxl_dot(own->normals[i], own->normals[j]) <= BENT_QUAD_COSINE * own->areas[i] * own->areas[j])
        return false;
    const double height = fabs(apex_height(mesh, own, i, j)) / vxl_max(own->areas[i], own->areas[j]);
    return height <= 4 * mesh->tolerance ||
           is_quad_and_back(&join->edges, own, own->apexes[i], own->apexes[j]);
}

/* Fills in the fan's geometry and folds, and returns in how many directions its faces leave the edge. */
static uint32_t find_folds(const vxl_face_pairing *join, fan *own) {
    const vxl_shell_mesh *mesh = join->mesh;
    uint32_t directions = 0;
    for (uint32_t i = 0; i < own->count; i++) {
        own->apexes[i] = vxl_apex_of(mesh, own->low, own->halves[i]);
        vxl_area_normal(vxl_point_at(mesh, own->low), vxl_point_at(mesh, own->high),
                        vxl_point_at(mesh, own->apexes[i]), own->normals[i]);
        own->areas[i] = sqrt(vxl_dot(own->normals[i], own->normals[i]));
        own->folds[i] = 0;
        for (uint32_t j = 0; j < i; j++) {
            const uint32_t bit = is_fold(join, own, i, j);
            own->folds[i] |= bit << j;
            own->folds[j] |= bit << i;
        }
        directions += own->folds[i] == 0;
    }
    return directions;
}

/* A face must stay in its closed range, unless that is closed by the face's own back. */
static void find_binding_ranges(const vxl_face_pairing *join, fan *own) {
    for (uint32_t i = 0; i < own->count; i++) {
        own->ranges[i] = join->ranges ? join->ranges[vxl_face_of(own->halves[i])] : VXL_ABSENT;
        for (uint32_t left = own->folds[i]; join->ranges && left != 0; left &= left - 1) {
            if (join->ranges[vxl_face_of(own->halves[vxl_lowest_bit(left)])] == own->ranges[i])
                own->ranges[i] = VXL_ABSENT;
        }
    }
}

/* Whether the two faces shared an edge before welding. */
static bool share_vertices(const vxl_face_pairing *join, uint32_t first, uint32_t second) {
    const vxl_shell_face *faces[2] = {&join->mesh->faces.at[first], &join->mesh->faces.at[second]};
    if (faces[0]->instance != faces[1]->instance)
        return false;
    const vxl_scene *scene = join->scene;
    const vxl_face *own =
        scene->faces.at + scene->meshes.at[scene->instances.at[faces[0]->instance].mesh].first_face;
    int shared = 0;
    for (int k = 0; k < 9; k++)
        shared += own[faces[0]->face].corners[k / 3] == own[faces[1]->face].corners[k % 3];
    return shared >= 2;
}

/* A measure of the angle from the back of face i to face j, which rises from 0 to 4 over a full turn. */
static double quarter_turns(const vxl_shell_mesh *mesh, const fan *own, uint32_t i, uint32_t j) {
    const bool is_behind = (apex_height(mesh, own, i, j) < 0) == (own->halves[i] & 1);
    const double cosine =
        vxl_clamp(vxl_dot(own->normals[i], own->normals[j]) / (own->areas[i] * own->areas[j]), -1, 1);
    return is_behind ? 1 - cosine : 3 + cosine;
}

/* Whether other faces may pass the edge at a T-junction, so that two on it need not be neighbours. */
static bool may_have_t_junction(const vxl_edges *edges, const fan *own) {
    const bool *is_odd = edges->is_on_odd_edge;
    return is_odd && (edges->is_non_manifold || is_odd[own->low] || is_odd[own->high]);
}

/* The higher, the likelier that the two are neighbours. 0 if they cannot be. */
static uint64_t evidence_for(const vxl_face_pairing *join, const fan *own, uint32_t i, uint32_t j) {
    if (own->folds[i] >> j & 1)
        return 0;
    const uint32_t roots[2] = {vxl_signed_root_of(join->links, (uint32_t)own->halves[i]),
                               vxl_signed_root_of(join->links, (uint32_t)own->halves[j])};
    const uint32_t faces[2] = {vxl_face_of(own->halves[i]), vxl_face_of(own->halves[j])};
    const bool are_wound_alike = (own->halves[i] ^ own->halves[j]) & 1;
    const bool are_in_one_range = join->ranges && join->ranges[faces[0]] == join->ranges[faces[1]] &&
                                  join->ranges[faces[0]] != VXL_ABSENT;
    const bool leaves_range =
        !are_in_one_range && (own->ranges[i] != VXL_ABSENT || own->ranges[j] != VXL_ABSENT);
    /* Beside a T-junction, whether to flip a face is decided later, when cracks are closed. */
    const bool waits = !are_wound_alike && may_have_t_junction(&join->edges, own);
    if (roots[0] == roots[1] || leaves_range || waits)
        return 0;
    const uint64_t evidence =
        (uint64_t)(PER_QUARTER_TURN * (4 - quarter_turns(join->mesh, own, i, j)) + 0.5) +
        (are_wound_alike ? WOUND_ALIKE : 0) + (roots[0] >> 1 == roots[1] >> 1 ? IN_ONE_PART : 0) +
        (share_vertices(join, faces[0], faces[1]) ? SHARE_VERTICES : 0) +
        (are_in_one_range ? IN_ONE_RANGE : 0);
    return evidence << 32 | (UINT32_MAX - (faces[1] - faces[0]));
}

static bool join_best_pair(const vxl_face_pairing *join, fan *own) {
    uint64_t most = 0;
    uint32_t best[2] = {0};
    for (uint32_t others = own->unpaired; others != 0;) {
        const uint32_t i = vxl_lowest_bit(others);
        others &= others - 1;
        for (uint32_t left = others; left != 0; left &= left - 1) {
            const uint64_t evidence = evidence_for(join, own, i, vxl_lowest_bit(left));
            if (evidence > most) {
                most = evidence;
                best[0] = i;
                best[1] = vxl_lowest_bit(left);
            }
        }
    }
    if (most == 0)
        return false;
    own->unpaired ^= 1U << best[0] | 1U << best[1];
    return vxl_unite_opposed(join->links, (uint32_t)own->halves[best[0]], (uint32_t)own->halves[best[1]]);
}

static vxl_status list_overlaps(const vxl_face_pairing *join, const fan *own) {
    vxl_shell_face *faces = join->mesh->faces.at;
    for (uint32_t i = 1; i < own->count; i++) {
        for (uint32_t j = 0; j < i && own->folds[i] != 0; j++) {
            const vxl_face_overlap overlap = {{vxl_face_of(own->halves[i]), vxl_face_of(own->halves[j])}};
            if (!(own->folds[i] >> j & (own->halves[i] ^ own->halves[j]) & 1))
                continue;
            VXL_TRY(VXL_APPEND(join->context, join->mesh->overlaps, &overlap, 1));
            if (own->apexes[i] == own->apexes[j] ||
                vxl_faces_between(&join->edges, own->apexes[i], own->apexes[j]) > 0)
                faces[overlap.faces[0]].has_back = faces[overlap.faces[1]].has_back = true;
        }
    }
    return VXL_OK;
}

static vxl_status join_fan(vxl_face_pairing *join, fan *own, bool at_branches) {
    vxl_shell_mesh *mesh = join->mesh;
    const uint32_t directions = find_folds(join, own);
    const bool is_doubled =
        own->count == 4 && own->folds[0] && own->folds[1] && own->folds[2] && own->folds[3];
    if (!at_branches)
        VXL_TRY(list_overlaps(join, own));
    const bool is_branch = own->count > 2 && !is_doubled;
    join->has_branches |= is_branch;
    if (is_branch != at_branches)
        return VXL_OK;
    find_binding_ranges(join, own);
    own->unpaired = (1U << own->count) - 1;
    while (join_best_pair(join, own))
        continue;
    if (own->unpaired != 0)
        VXL_TRY(VXL_RESERVE(join->context, mesh->boundary, MOST_HALVES));
    for (uint32_t left = own->unpaired; left != 0; left &= left - 1) {
        const uint32_t i = vxl_lowest_bit(left);
        const bool rises = own->halves[i] & 1;
        vxl_boundary_edge *edge = &mesh->boundary.at[mesh->boundary.count++];
        *edge = (vxl_boundary_edge){rises ? own->low : own->high, rises ? own->high : own->low,
                                    vxl_face_of(own->halves[i]), own->apexes[i], own->ranges[i]};
        edge->is_counted = directions == 1 && i == 0;
        edge->is_doubled = own->folds[i] != 0;
    }
    return VXL_OK;
}

vxl_status vxl_pair_faces(vxl_face_pairing *join, uint32_t low_point, const vxl_half_edge *halves,
                          uint32_t count, bool at_branches) {
    for (uint32_t first = 0; first < count; first += MOST_HALVES) {
        fan own; /* Most of it is never used, so it is not zeroed. */
        own.low = low_point;
        own.high = vxl_higher_point(halves[0]);
        own.halves = halves + first;
        own.count = (uint32_t)vxl_min_size(count - first, MOST_HALVES);
        VXL_TRY(join_fan(join, &own, at_branches));
    }
    return VXL_OK;
}
