/* Choosing a scene's parts, and giving them ids. A part is one node's own triangles. */
#pragma once

#include "scene/scene.h"
#include "scene/selection/keep_list.h"

#include <stdatomic.h>

typedef struct vxl_selection_rules {
    vxl_texts skip_patterns;
    vxl_keep_list keep_list; /* if it is empty, every part is kept */
    double low[3], high[3];  /* upright; infinite where there is no limit */
    uint32_t up;
    bool finds_outliers, keeps_outliers;
    /* Set by any thread that meets a match: one for each pattern, and then for each of the list's names. */
    atomic_bool *has_matched;
} vxl_selection_rules;

typedef struct vxl_part {
    vxl_bounds bounds;
    double triangles, area;
    uint32_t id;
    bool is_kept, is_outlier;
} vxl_part;

typedef struct vxl_kept_instance {
    vxl_totals totals;
    double part_size; /* its part's longest side */
    uint32_t instance, id;
} vxl_kept_instance;

typedef struct vxl_selection {
    const vxl_scene *scene;
    const vxl_id_names *names;        /* NULL if there are no ids */
    VXL_LIST(vxl_part) parts;         /* by node, and then one for what has no node */
    VXL_LIST(vxl_kept_instance) kept; /* in the scene's order */
    vxl_bounds bounds;                /* of the kept instances */
    uint64_t part_count, kept_part_count;
} vxl_selection;

/* Returns VXL_ERROR_EMPTY if nothing is left. Follow it with vxl_selection_free() whatever it returns. */
vxl_status vxl_select(vxl_context *context, const vxl_scene *scene, const vxl_selection_rules *rules,
                      vxl_selection *selection);
void vxl_selection_free(vxl_selection *selection);

/* Marks those of the kept parts that lie far from the rest. */
vxl_status vxl_find_outliers(vxl_context *context, vxl_part *parts, size_t count);

/* Some of the kept instances as a scene, with the bounds of all of them, so that it gets the same grid and
 * the same rules at its borders. It shares every array but the instances. Start with it zeroed. */
typedef struct vxl_view {
    vxl_scene scene;
    VXL_LIST(vxl_instance) instances;
    VXL_LIST(uint32_t) ids;
} vxl_view;

/* Fills the view with the kept instances whose parts are at least that large. */
vxl_status vxl_view_from_size(vxl_context *context, const vxl_selection *selection, double least_size,
                              vxl_view *view);
void vxl_view_free(vxl_view *view);

static inline double vxl_longest_side(const vxl_bounds *bounds) {
    double sides[3];
    vxl_subtract(bounds->high, bounds->low, sides);
    return vxl_max_abs(sides);
}

/* A part of exactly that size may measure a float's rounding less. */
static inline bool vxl_is_at_least(const vxl_kept_instance *kept, double size) {
    return kept->part_size + 2 * kept->totals.float_step >= size;
}
