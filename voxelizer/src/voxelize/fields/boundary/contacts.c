/* Finds the pairs of faces that cross or touch. Each leaf of the hierarchy searches for the leaves that meet
 * it and are no smaller, so a huge face costs nothing for the many small ones in its box but what they spend
 * on it. */
#include "voxelize/fields/boundary/contacts.h"

#include "base/task_queue.h"
#include "voxelize/fields/boundary/intersection.h"

/* A leaf tries this many others. Only thousands of long faces that lie side by side have more. */
enum { MOST_NEIGHBOURS = 2048, NODES_PER_TASK = 1024, BATCH_FACES = 128 };

typedef VXL_LIST(uint64_t) contact_list;

/* A point is smooth if its faces are of one part, face one way and go around it once, so that they meet only
 * at their edges. That spares the test of nearly every pair of neighbours. */
typedef struct point_facts {
    float normal[3]; /* the sum of its faces' */
    uint32_t part;   /* its first face's, plus 1; or NOT_SMOOTH */
    uint32_t turns;  /* of its faces around that normal */
} point_facts;

#define NOT_SMOOTH UINT32_MAX

static void find_smooth_points(const vxl_face_set *faces, point_facts *points) {
    for (size_t i = 0; i < 3 * faces->count; i++) {
        const vxl_shell_face *face = &faces->mesh->faces.at[i / 3];
        point_facts *point = &points[face->corners[i % 3]];
        point->part = point->part == 0 || point->part == face->part + 1 ? face->part + 1 : NOT_SMOOTH;
        for (int axis = 0; axis < 3; axis++)
            point->normal[axis] += (float)faces->normals[i / 3].at[axis];
    }
    for (size_t i = 0; i < 3 * faces->count; i++) {
        const uint32_t *corners = faces->mesh->faces.at[i / 3].corners;
        point_facts *point = &points[corners[i % 3]];
        const double normal[3] = {point->normal[0], point->normal[1], point->normal[2]};
        double across[3];
        vxl_cross(normal, (double[]){0.31, 0.47, 0.83}, across);
        const double *origin = vxl_point_at(faces->mesh, corners[i % 3]);
        const int starts_behind =
            vxl_height_above(vxl_point_at(faces->mesh, corners[(i + 1) % 3]), origin, across) < 0;
        const int ends_behind =
            vxl_height_above(vxl_point_at(faces->mesh, corners[(i + 2) % 3]), origin, across) < 0;
        point->turns += starts_behind > ends_behind;
        if (vxl_dot(faces->normals[i / 3].at, normal) < 0.1 || point->turns > 1)
            point->part = NOT_SMOOTH;
    }
}

typedef struct contact_search {
    const vxl_face_set *faces;
    point_facts *points;
    contact_list *found; /* by thread */
} contact_search;

/* Faces that one leaf is to try, in arrays that the compiler can vectorize over. */
typedef struct face_batch {
    float low[3][BATCH_FACES], high[3][BATCH_FACES];
    uint32_t corners[3][BATCH_FACES], numbers[BATCH_FACES];
    uint32_t count;
} face_batch;

static inline bool boxes_meet(const vxl_float_box *a, const vxl_float_box *b) {
    return vxl_search_meets(&(vxl_bvh_search){.box = *a}, b);
}

static inline float size_of(const vxl_float_box *box) {
    return box->high[0] - box->low[0] + (box->high[1] - box->low[1]) + (box->high[2] - box->low[2]);
}

static vxl_status try_pair(const vxl_face_set *faces, uint32_t a, uint32_t b, contact_list *found) {
    const bool bounds_space[2] = {vxl_bounds_space(faces, a), vxl_bounds_space(faces, b)};
    if ((!bounds_space[0] && !bounds_space[1]) || !vxl_are_in_contact(faces, a, b))
        return VXL_OK;
    if (bounds_space[0])
        VXL_TRY(VXL_PUSH(NULL, *found, (uint64_t)b << 32 | a));
    return bounds_space[1] ? VXL_PUSH(NULL, *found, (uint64_t)a << 32 | b) : VXL_OK;
}

/* Adds the faces of a leaf that meet the box. */
static void add_to_batch(const vxl_face_set *faces, const vxl_bvh_node *leaf, const vxl_float_box *box,
                         face_batch *batch) {
    for (uint32_t i = leaf->first_item; i < leaf[1].first_item; i++) {
        const vxl_bvh_item *item = &faces->bvh.items.at[i];
        for (int k = 0; k < 3; k++) {
            batch->low[k][batch->count] = item->box.low[k];
            batch->high[k][batch->count] = item->box.high[k];
            batch->corners[k][batch->count] = faces->mesh->faces.at[item->number].corners[k];
        }
        batch->numbers[batch->count] = item->number;
        batch->count += boxes_meet(box, &item->box);
    }
}

/* Tries a face against those of the batch from number `first` on. */
static vxl_status try_batch(const contact_search *search, const vxl_bvh_item *item, const face_batch *batch,
                            uint32_t first, contact_list *found) {
    uint32_t smooth[3];
    for (int k = 0; k < 3; k++) {
        const uint32_t point = search->faces->mesh->faces.at[item->number].corners[k];
        smooth[k] = search->points[point].part == NOT_SMOOTH ? VXL_ABSENT : point;
    }
    const vxl_float_box box = item->box;
    uint8_t may_meet[BATCH_FACES];
    const uint32_t end = (batch->count + 15) / 16 * 16;
    for (uint32_t i = 0; i < end; i++) {
        int is_possible = (i >= first) & (i < batch->count);
        for (int k = 0; k < 3; k++)
            is_possible &= (box.low[k] <= batch->high[k][i]) & (batch->low[k][i] <= box.high[k]) &
                           (batch->corners[k][i] != smooth[0]) & (batch->corners[k][i] != smooth[1]) &
                           (batch->corners[k][i] != smooth[2]);
        may_meet[i] = (uint8_t)is_possible;
    }
    for (uint32_t i = 0; i < end; i += 8) {
        for (uint32_t left = vxl_bytes_with_any(VXL_UNALIGNED(uint64_t, may_meet + i)); left != 0;
             left &= left - 1) {
            const uint32_t face = batch->numbers[i + vxl_lowest_bit(left)];
            VXL_TRY(try_pair(search->faces, item->number, face, found));
        }
    }
    return VXL_OK;
}

/* Tries the leaf's faces against the batch, which it empties. The first batch starts with those very faces.
 */
static vxl_status use_batch(const contact_search *search, const vxl_bvh_node *leaf, face_batch *batch,
                            contact_list *found) {
    const vxl_bvh_item *items = search->faces->bvh.items.at + leaf->first_item;
    const bool is_first = batch->numbers[0] == items->number;
    for (uint32_t i = 0; i < leaf[1].first_item - leaf->first_item; i++)
        VXL_TRY(try_batch(search, &items[i], batch, is_first ? i + 1 : 0, found));
    batch->count = 0;
    return VXL_OK;
}

static vxl_status search_from(const contact_search *search, const vxl_bvh_node *own, face_batch *batch,
                              contact_list *found) {
    const vxl_face_set *faces = search->faces;
    const vxl_bvh_node *nodes = faces->bvh.nodes.at;
    const float size = size_of(&own->box);
    add_to_batch(faces, own, &own->box, batch);
    uint32_t neighbours = 0;
    for (uint32_t number = 0; number < nodes->end && neighbours < MOST_NEIGHBOURS;) {
        const vxl_bvh_node *other = &nodes[number];
        const bool meets = size_of(&other->box) >= size && boxes_meet(&own->box, &other->box);
        if (meets && other->end == number + 1 && (size_of(&other->box) > size || other > own)) {
            neighbours++;
            if (batch->count + other[1].first_item - other->first_item > BATCH_FACES)
                VXL_TRY(use_batch(search, own, batch, found));
            add_to_batch(faces, other, &own->box, batch);
        }
        number = meets ? number + 1 : other->end;
    }
    for (uint32_t i = own->first_item; i < own[1].first_item && neighbours == MOST_NEIGHBOURS; i++)
        VXL_TRY(VXL_PUSH(NULL, *found, faces->bvh.items.at[i].number * (((uint64_t)1 << 32) + 1)));
    return use_batch(search, own, batch, found);
}

static vxl_status search_nodes(void *argument, size_t task, const vxl_pool_thread *thread) {
    const contact_search *search = argument;
    const vxl_bvh_node *nodes = search->faces->bvh.nodes.at;
    const size_t end = vxl_min_size((task + 1) * NODES_PER_TASK, nodes->end);
    face_batch batch = {0};
    for (size_t number = task * NODES_PER_TASK; number < end; number++) {
        if (number % 64 == 63)
            VXL_TRY(vxl_check_cancelled(thread));
        if (nodes[number].end == number + 1)
            VXL_TRY(search_from(search, &nodes[number], &batch, &search->found[thread->number]));
    }
    return VXL_OK;
}

static vxl_status search_all(vxl_context *context, contact_search *search) {
    const vxl_face_set *faces = search->faces;
    VXL_TRY(VXL_ALLOCATE_LARGE(context, search->points, faces->mesh->points.count + 1));
    find_smooth_points(faces, search->points);
    return vxl_run_tasks(context, search_nodes, search, faces->bvh.nodes.at->end / NODES_PER_TASK + 1,
                         context->threads);
}

vxl_status vxl_find_contacts(vxl_context *context, vxl_face_set *faces) {
    contact_search search = {faces};
    VXL_TRY(VXL_ALLOCATE(context, search.found, context->threads));
    vxl_status status = search_all(context, &search);
    for (const contact_list *found = search.found; found < search.found + context->threads; found++) {
        if (status == VXL_OK)
            status = VXL_APPEND(context, faces->contacts, found->at, found->count);
        free(found->at);
    }
    VXL_FREE_ALL(search.found, search.points);
    VXL_SORT(faces->contacts, vxl_compare_keys);
    return status;
}
