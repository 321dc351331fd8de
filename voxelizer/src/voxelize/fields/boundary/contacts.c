/* Finds the pairs of faces that cross or touch. Each leaf of the hierarchy searches for the leaves that meet
 * it and are no smaller, so a huge face costs nothing for the many small ones in its box but what they spend
 * on it. */
#include "base/task_queue.h"
#include "voxelize/fields/boundary/faces.h"

/* A leaf tries this many others. Only thousands of long faces that lie side by side have more. */
enum { MOST_NEIGHBOURS = 2048, NODES_PER_TASK = 2048 };

/* One face's corners against another's plane. */
typedef struct heights {
    double of[3];
    int on_plane;
    bool crosses;
} heights;

static inline heights heights_above(const vxl_face_set *faces, uint32_t face, uint32_t plane) {
    heights own = {0};
    bool is_above = false;
    bool is_below = false;
    for (int k = 0; k < 3; k++) {
        own.of[k] = vxl_rounded_height(faces, vxl_corner_of(faces->mesh, face, k),
                                       vxl_corner_of(faces->mesh, plane, 0), faces->normals[plane].at);
        own.on_plane += own.of[k] == 0;
        is_above |= own.of[k] > 0;
        is_below |= own.of[k] < 0;
    }
    own.crosses = is_above & is_below;
    return own;
}

bool vxl_are_coplanar(const vxl_face_set *faces, uint32_t a, uint32_t b) {
    return heights_above(faces, a, b).on_plane == 3 || heights_above(faces, b, a).on_plane == 3;
}

/* Where a face meets a plane that it does not lie in. Returns false if that is at most a point. */
static bool find_segment(const vxl_face_set *faces, uint32_t face, const heights *own, vxl_segment *segment) {
    int count = 0;
    for (int k = 0; k < 3 && count < 2; k++) {
        const double *corner = vxl_corner_of(faces->mesh, face, k);
        const int next = (k + 1) % 3;
        if (own->of[k] == 0)
            memcpy(segment->ends[count++], corner, sizeof segment->ends[0]);
        else if (own->of[k] * own->of[next] < 0)
            vxl_zero_between(corner, vxl_corner_of(faces->mesh, face, next), own->of[k], own->of[next],
                             segment->ends[count++]);
    }
    return count == 2;
}

int vxl_trace_on(const vxl_face_set *faces, uint32_t face, uint32_t other, vxl_segment segments[3]) {
    if (!vxl_are_coplanar(faces, face, other)) {
        const heights own = heights_above(faces, other, face);
        return find_segment(faces, other, &own, segments);
    }
    for (int k = 0; k < 3; k++) {
        for (int end = 0; end < 2; end++)
            memcpy(segments[k].ends[end], vxl_corner_of(faces->mesh, other, (k + end) % 3),
                   sizeof(vxl_point));
    }
    return 3;
}

/* Whether an edge of the face has all of a face in the same plane on its outer side. */
static bool has_edge_before(const vxl_face_set *faces, uint32_t face, uint32_t other) {
    for (int k = 0; k < 3; k++) {
        const double *from = vxl_corner_of(faces->mesh, face, k);
        double edge[3];
        double inward[3];
        vxl_subtract(vxl_corner_of(faces->mesh, face, (k + 1) % 3), from, edge);
        vxl_cross(faces->normals[face].at, edge, inward);
        double deepest = 0;
        for (int i = 0; i < 3; i++)
            deepest = vxl_max(deepest, vxl_height_above(vxl_corner_of(faces->mesh, other, i), from, inward));
        if (deepest * deepest <= faces->tolerance * faces->tolerance * vxl_dot(inward, inward))
            return true;
    }
    return false;
}

/* Whether two segments of one line have more than that length in common. If it is negative, a gap will do. */
static bool segments_overlap(const vxl_segment segments[2], double length) {
    const bool is_second_longer = vxl_squared_distance(segments[1].ends[0], segments[1].ends[1]) >
                                  vxl_squared_distance(segments[0].ends[0], segments[0].ends[1]);
    const vxl_segment *longer = &segments[is_second_longer];
    double along[3];
    vxl_subtract(longer->ends[1], longer->ends[0], along);
    const double squared = vxl_dot(along, along);
    const double first = vxl_height_above(segments[!is_second_longer].ends[0], longer->ends[0], along);
    const double second = vxl_height_above(segments[!is_second_longer].ends[1], longer->ends[0], along);
    return vxl_min(vxl_max(first, second), squared) - vxl_max(vxl_min(first, second), 0) >
           length * sqrt(squared);
}

static inline bool are_in_contact(const vxl_face_set *faces, uint32_t a, uint32_t b) {
    const vxl_shell_face *first = &faces->mesh->faces.at[a];
    const vxl_shell_face *second = &faces->mesh->faces.at[b];
    int shared = 0;
    for (int k = 0; k < 3; k++) {
        const uint32_t corner = first->corners[k];
        shared +=
            (corner == second->corners[0]) | (corner == second->corners[1]) | (corner == second->corners[2]);
    }
    /* So many corners may lie in the other's plane without any contact. */
    const int may_touch = shared == 2 && first->part == second->part ? 2 : 1;
    const heights of_a = heights_above(faces, a, b);
    if (!of_a.crosses && of_a.on_plane <= may_touch && shared != 1)
        return false;
    const heights of_b = heights_above(faces, b, a);
    if (of_a.on_plane == 3 || of_b.on_plane == 3)
        return !has_edge_before(faces, a, b) && !has_edge_before(faces, b, a);
    vxl_segment segments[2];
    return (of_a.crosses || of_a.on_plane > may_touch) && (of_b.crosses || of_b.on_plane > may_touch) &&
           find_segment(faces, a, &of_a, &segments[0]) && find_segment(faces, b, &of_b, &segments[1]) &&
           /* A needle meets a face that it passes through in only a point. */
           segments_overlap(segments, shared > 0 ? faces->tolerance : -faces->tolerance);
}

typedef VXL_LIST(uint64_t) contact_list;

typedef struct contact_search {
    const vxl_face_set *faces;
    contact_list *found; /* by thread */
} contact_search;

static inline bool boxes_meet(const vxl_float_box *a, const vxl_float_box *b) {
    return vxl_search_meets(&(vxl_bvh_search){.box = *a}, b);
}

static inline float size_of(const vxl_float_box *box) {
    return box->high[0] - box->low[0] + (box->high[1] - box->low[1]) + (box->high[2] - box->low[2]);
}

static vxl_status add_contact(contact_list *found, uint64_t a, uint64_t b) {
    const uint64_t both_ways[2] = {a << 32 | b, b << 32 | a};
    return VXL_APPEND(NULL, *found, both_ways, 2);
}

static vxl_status try_leaves(const vxl_face_set *faces, const vxl_bvh_node *own, const vxl_bvh_node *other,
                             contact_list *found) {
    const vxl_bvh_item *items = faces->bvh.items.at;
    for (uint32_t i = own->first_item; i < own[1].first_item; i++) {
        if (!boxes_meet(&items[i].box, &other->box))
            continue;
        uint32_t met = 0;
        for (uint32_t j = own == other ? i + 1 : other->first_item; j < other[1].first_item; j++)
            met |= (uint32_t)boxes_meet(&items[i].box, &items[j].box) << (j - other->first_item);
        for (; met != 0; met &= met - 1) {
            const uint32_t face = items[other->first_item + vxl_lowest_bit(met)].number;
            if (are_in_contact(faces, items[i].number, face))
                VXL_TRY(add_contact(found, items[i].number, face));
        }
    }
    return VXL_OK;
}

static vxl_status search_from(const vxl_face_set *faces, const vxl_bvh_node *own, contact_list *found) {
    const vxl_bvh_node *nodes = faces->bvh.nodes.at;
    const float size = size_of(&own->box);
    uint32_t neighbours = 0;
    for (uint32_t number = 0; number < nodes->end && neighbours < MOST_NEIGHBOURS;) {
        const vxl_bvh_node *other = &nodes[number];
        const bool meets = boxes_meet(&own->box, &other->box) & (size_of(&other->box) >= size);
        if (meets && other->end == number + 1 && (size_of(&other->box) > size || other >= own)) {
            neighbours++;
            VXL_TRY(try_leaves(faces, own, other, found));
        }
        number = meets ? number + 1 : other->end;
    }
    for (uint32_t i = own->first_item; i < own[1].first_item && neighbours == MOST_NEIGHBOURS; i++)
        VXL_TRY(add_contact(found, faces->bvh.items.at[i].number, faces->bvh.items.at[i].number));
    return VXL_OK;
}

static vxl_status search_nodes(void *argument, size_t task, const vxl_pool_thread *thread) {
    const contact_search *search = argument;
    const vxl_bvh_node *nodes = search->faces->bvh.nodes.at;
    const size_t end = vxl_min_size((task + 1) * NODES_PER_TASK, nodes->end);
    for (size_t number = task * NODES_PER_TASK; number < end; number++) {
        if (number % 64 == 63)
            VXL_TRY(vxl_check_cancelled(thread));
        if (nodes[number].end == number + 1)
            VXL_TRY(search_from(search->faces, &nodes[number], &search->found[thread->number]));
    }
    return VXL_OK;
}

vxl_status vxl_find_contacts(vxl_context *context, vxl_face_set *faces) {
    contact_search search = {faces};
    VXL_TRY(VXL_ALLOCATE(context, search.found, context->threads));
    vxl_status status = vxl_run_tasks(context, search_nodes, &search,
                                      faces->bvh.nodes.at->end / NODES_PER_TASK + 1, context->threads);
    for (const contact_list *found = search.found; found < search.found + context->threads; found++) {
        if (status == VXL_OK)
            status = VXL_APPEND(context, faces->contacts, found->at, found->count);
        free(found->at);
    }
    free(search.found);
    VXL_SORT(faces->contacts, vxl_compare_keys);
    return status;
}
