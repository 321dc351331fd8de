/* Choosing a scene's parts, and giving them ids. A part is one node's own triangles. */
#pragma once

#include "scene/scene.h"
#include "scene/selection/keep_list.h"

#include <stdatomic.h>

typedef struct vxl_selection_rules {
    vxl_texts skip_patterns, only_patterns;
    uint32_t ids;            /* a vxl_ids, which takes the place of the keep list's numbers */
    vxl_keep_list keep_list; /* if it is empty, every part is kept */
    double low[3], high[3];  /* upright; infinite where there is no limit */
    uint32_t up;
    bool finds_outliers, keeps_outliers;
    /* Set by any thread that meets a match: one for each pattern to skip, for each of the list's names, and
     * then for each of `only_patterns`. */
    atomic_bool *has_matched;
} vxl_selection_rules;

/* rules.c. Completes rules that have their keep list, if any, with the options' `skip`, `only` and `ids`.
 * Follow it with vxl_rules_free() whatever it returns. */
vxl_status vxl_rules_take_options(vxl_context *context, const vxl_load_options *options,
                                  vxl_selection_rules *rules);
void vxl_rules_free(vxl_selection_rules *rules);
static inline bool vxl_chooses_by_glob(const vxl_selection_rules *rules) {
    return rules->skip_patterns.count + rules->only_patterns.count > 0;
}
/* These two note each pattern that matches the name. */
bool vxl_is_skipped(const vxl_selection_rules *rules, const char *name);
bool vxl_is_wanted(const vxl_selection_rules *rules, const char *name);
/* Warns of each pattern that has matched nothing. The two names are those that the user knows the lists by.
 */
void vxl_warn_of_unmatched_patterns(vxl_context *context, const vxl_selection_rules *rules, const char *skip,
                                    const char *only);

typedef struct vxl_part {
    vxl_bounds bounds;
    double triangles, area;
    uint32_t id;
    bool is_wanted; /* it or an ancestor matches `only_patterns`, or there are none */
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
    /* With the rules' `ids`: each of the scene's instances' id, and what `names` points to. */
    VXL_LIST(uint32_t) instance_ids;
    vxl_id_names *own_names;
} vxl_selection;

static inline vxl_part *vxl_part_of(const vxl_selection *selection, size_t instance) {
    const uint32_t node = selection->scene->instances.at[instance].node;
    return &selection->parts.at[node == VXL_ABSENT ? selection->parts.count - 1 : node];
}

/* Returns VXL_ERROR_EMPTY if nothing is left. Follow it with vxl_selection_free() whatever it returns. */
vxl_status vxl_select(vxl_context *context, const vxl_scene *scene, const vxl_selection_rules *rules,
                      vxl_selection *selection);
void vxl_selection_free(vxl_selection *selection);

/* Takes what the options' `skip` and `only` leave out from the scene itself, and gives it their `ids`. */
vxl_status vxl_scene_select(vxl_context *context, const vxl_load_options *options, vxl_scene *scene);

/* numbering.c. Fills `instance_ids` and `own_names` for the kept parts. `ids` is a vxl_ids. */
vxl_status vxl_number_parts(vxl_context *context, uint32_t ids, vxl_selection *selection);

/* Gives each of the scene's point clouds an id, as an object and a file of its own. */
vxl_status vxl_number_clouds(vxl_context *context, uint32_t ids, vxl_scene *scene);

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
