/* A bounding volume hierarchy, which finds the boxes that meet a given box or a ray. */
#pragma once

#include "base/arrays.h"
#include "base/vector.h"

typedef struct vxl_float_box {
    float low[3], high[3];
} vxl_float_box;

typedef struct vxl_bvh_item {
    vxl_float_box box;
    uint32_t number; /* the caller's */
} vxl_bvh_item;

/* Nodes are in depth-first order. */
typedef struct vxl_bvh_node {
    vxl_float_box box;
    uint32_t first_item;
    uint32_t end; /* the first node that is not below it */
} vxl_bvh_node;

/* Zeroed, it is empty. */
typedef struct vxl_bvh {
    VXL_LIST(vxl_bvh_item) items;
    VXL_LIST(vxl_bvh_node) nodes;
} vxl_bvh;

/* Call it once the items are listed. It reorders them, so that neighbours in space are close in the list. */
vxl_status vxl_bvh_build(vxl_context *context, vxl_bvh *bvh);
void vxl_bvh_free(vxl_bvh *bvh);

/* The box of `low` and `high`, widened by `margin` and by more than their rounding to floats. */
static inline vxl_float_box vxl_widened_box(const double low[3], const double high[3], double margin) {
    vxl_float_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = (float)(low[axis] - margin - fabs(low[axis]) * FLT_EPSILON);
        box.high[axis] = (float)(high[axis] + margin + fabs(high[axis]) * FLT_EPSILON);
    }
    return box;
}

static inline void vxl_include_box(vxl_float_box *box, const vxl_float_box *other) {
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = other->low[axis] < box->low[axis] ? other->low[axis] : box->low[axis];
        box->high[axis] = other->high[axis] > box->high[axis] ? other->high[axis] : box->high[axis];
    }
}

/* The squared distance from a cube to the box. With a half side of 0, the cube is a point. */
static inline double vxl_squared_gap(const double centre[3], double half_side, const vxl_float_box *box) {
    double gaps[3];
    for (int axis = 0; axis < 3; axis++)
        gaps[axis] =
            vxl_max(vxl_max(box->low[axis] - centre[axis], centre[axis] - box->high[axis]) - half_side, 0);
    return vxl_dot(gaps, gaps);
}

/* The state of a search. Set the first three fields, and zero the rest. A box whose low and high corners are
 * swapped finds the boxes that hold it. */
typedef struct vxl_bvh_search {
    const vxl_bvh *bvh;
    vxl_float_box box;
    int64_t visits_left; /* how many more nodes it may visit; negative if the search gave up */
    uint32_t node, item, items_end;
    bool is_ray;       /* the ray starts at the box's low corner */
    float per_step[3]; /* the reciprocal of the ray's direction */
} vxl_bvh_search;

static inline vxl_bvh_search vxl_search_along(const vxl_bvh *bvh, const double start[3],
                                              const double direction[3], int64_t most_visits) {
    vxl_bvh_search search = {bvh, .visits_left = most_visits, .is_ray = true};
    for (int axis = 0; axis < 3; axis++) {
        search.box.low[axis] = (float)start[axis];
        search.per_step[axis] = (float)(1 / copysign(vxl_max(fabs(direction[axis]), 1e-15), direction[axis]));
    }
    return search;
}

static inline bool vxl_search_meets(const vxl_bvh_search *search, const vxl_float_box *box) {
    const vxl_float_box *own = &search->box;
    if (!search->is_ray)
        return (own->low[0] <= box->high[0]) & (box->low[0] <= own->high[0]) & (own->low[1] <= box->high[1]) &
               (box->low[1] <= own->high[1]) & (own->low[2] <= box->high[2]) & (box->low[2] <= own->high[2]);
    double entry = 0;
    double exit = HUGE_VAL;
    for (int axis = 0; axis < 3; axis++) {
        const double low = ((double)box->low[axis] - own->low[axis]) * search->per_step[axis];
        const double high = ((double)box->high[axis] - own->low[axis]) * search->per_step[axis];
        entry = vxl_max(entry, vxl_min(low, high));
        exit = vxl_min(exit, vxl_max(low, high));
    }
    return entry <= exit;
}

/* The next item that the search meets, or NULL at the end. */
static inline const vxl_bvh_item *vxl_next_item(vxl_bvh_search *search) {
    const vxl_bvh *bvh = search->bvh;
    for (;;) {
        while (search->item < search->items_end) {
            const vxl_bvh_item *item = &bvh->items.at[search->item++];
            if (vxl_search_meets(search, &item->box))
                return item;
        }
        /* The last node only marks the end of the items. */
        if (search->node + 1 >= bvh->nodes.count || --search->visits_left < 0)
            return NULL;
        const vxl_bvh_node *node = &bvh->nodes.at[search->node];
        const bool meets = vxl_search_meets(search, &node->box);
        search->node = meets ? search->node + 1 : node->end;
        search->item = node->first_item;
        search->items_end = meets ? node[1].first_item : 0;
    }
}
