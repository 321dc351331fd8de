#include "scene/selection/selection.h"

#include "base/arrays.h"
#include "scene/axes.h"
#include "scene/instances.h"

void vxl_selection_free(vxl_selection *selection) {
    if (selection->own_names)
        vxl_id_names_free(selection->own_names);
    VXL_FREE_ALL(selection->parts.at, selection->kept.at, selection->instance_ids.at, selection->own_names);
}

static uint32_t listed_id(const vxl_selection_rules *rules, const char *name) {
    const vxl_id_names *names = &rules->keep_list.names;
    const vxl_id_name *listed = vxl_find_id_name(names, vxl_listed_id(&rules->keep_list, name));
    if (listed)
        rules->has_matched[rules->skip_patterns.count + (size_t)(listed - names->all.at)] = true;
    return listed ? listed->id : 0;
}

static vxl_status choose_by_name(vxl_context *context, const vxl_selection_rules *rules,
                                 vxl_selection *selection) {
    const vxl_scene *scene = selection->scene;
    VXL_TRY(vxl_refuse_clouds(context, &scene->clouds, "choosing parts",
                              "leave that out, or cut the cloud with " VXL_NAME("bounds")));
    const vxl_part root = {VXL_NO_BOUNDS, .is_wanted = rules->only_patterns.count == 0, .is_kept = true};
    VXL_TRY(VXL_RESERVE(context, selection->parts, scene->nodes.count + 1));
    vxl_part *parts = selection->parts.at;
    for (size_t i = 0; i < scene->nodes.count; i++) {
        const vxl_node *node = &scene->nodes.at[i];
        const char *name = vxl_name_of(scene, node->name);
        const uint32_t id = listed_id(rules, name);
        parts[i] = node->parent == VXL_ABSENT ? root : parts[node->parent];
        parts[i].is_kept &= !vxl_is_skipped(rules, name);
        parts[i].is_wanted |= vxl_is_wanted(rules, name);
        parts[i].id = id ? id : parts[i].id;
        VXL_TRY(vxl_poll_at(context, i));
    }
    parts[scene->nodes.count] = root;
    selection->parts.count = scene->nodes.count + 1;
    for (size_t i = 0; i < selection->parts.count; i++)
        parts[i].is_kept &= parts[i].is_wanted && (parts[i].id != 0 || rules->keep_list.names.all.count == 0);
    return rules->ids ? vxl_number_parts(context, rules->ids, selection) : VXL_OK;
}

static vxl_status refuse_nothing_left(vxl_context *context, const vxl_selection_rules *rules) {
    const bool has_list = rules->keep_list.names.all.count > 0;
    const char *skip = rules->skip_patterns.count > 0 ? VXL_NAME("skipPattern") : "";
    const char *only = rules->only_patterns.count > 0 ? VXL_NAME("only") : "";
    const bool has_both = *skip && *only;
    const bool has_glob = vxl_chooses_by_glob(rules);
    return VXL_FAIL(context, VXL_ERROR_EMPTY,
                    "%s%s%s%s %s none of its parts; " VXL_NAME("listObjects") " lists its objects",
                    !has_list  ? ""
                    : has_glob ? "keepList and "
                               : "keepList",
                    skip, has_both ? " and " : "", only,
                    !has_glob              ? "names"
                    : has_both || has_list ? "leave"
                                           : "leaves");
}

static vxl_status measure_with(vxl_context *context, vxl_selection *selection, vxl_mesh_memo *memos) {
    vxl_scene tally = *selection->scene;
    for (uint32_t i = 0; i < tally.instances.count; i++) {
        const vxl_instance *instance = &tally.instances.at[i];
        vxl_part *part = vxl_part_of(selection, i);
        selection->part_count += part->triangles == 0 && tally.meshes.at[instance->mesh].face_count > 0;
        part->triangles += tally.meshes.at[instance->mesh].face_count;
        if (!part->is_kept)
            continue;
        tally.totals = (vxl_totals){.bounds = VXL_NO_BOUNDS};
        vxl_instance_measure(&tally, instance, &memos[instance->mesh]);
        const vxl_kept_instance kept = {tally.totals, .instance = i,
                                        .id =
                                            selection->own_names ? selection->instance_ids.at[i] : part->id};
        vxl_bounds_include(&part->bounds, &kept.totals.bounds);
        part->area += kept.totals.projected_area;
        VXL_TRY(VXL_APPEND(context, selection->kept, &kept, kept.totals.usable_triangles > 0));
        VXL_TRY(vxl_poll(context));
    }
    return VXL_OK;
}

static vxl_status measure(vxl_context *context, vxl_selection *selection) {
    const size_t mesh_count = selection->scene->meshes.count;
    vxl_mesh_memo *memos = NULL;
    VXL_TRY(VXL_ALLOCATE(context, memos, mesh_count + 1));
    const vxl_status status = measure_with(context, selection, memos);
    for (size_t i = 0; i < mesh_count; i++)
        vxl_extremes_free(&memos[i].extremes);
    free(memos);
    return status;
}

/* A corner that was written as the limit may be a float's rounding beyond it. */
static bool lies_within(const vxl_selection_rules *rules, const vxl_scene *scene, const vxl_bounds *bounds) {
    double upright[2][3];
    vxl_upright_bounds(bounds, rules->up, upright);
    const double slack =
        scene->totals.float_step + 1e-12 * (vxl_max_abs(upright[0]) + vxl_max_abs(upright[1]));
    bool is_within = true;
    for (int axis = 0; axis < 3; axis++)
        is_within &=
            upright[0][axis] >= rules->low[axis] - slack && upright[1][axis] <= rules->high[axis] + slack;
    return is_within;
}

static void drop_instances(const vxl_selection_rules *rules, vxl_selection *selection) {
    for (size_t i = 0; i < selection->parts.count; i++) {
        vxl_part *part = &selection->parts.at[i];
        part->is_kept &= !part->is_outlier || rules->keeps_outliers;
        selection->kept_part_count += part->is_kept;
    }
    size_t count = 0;
    for (size_t i = 0; i < selection->kept.count; i++) {
        vxl_kept_instance kept = selection->kept.at[i];
        const vxl_part *part = vxl_part_of(selection, kept.instance);
        if (!part->is_kept)
            continue;
        kept.part_size = vxl_longest_side(&part->bounds);
        vxl_bounds_include(&selection->bounds, &kept.totals.bounds);
        selection->kept.at[count++] = kept;
    }
    selection->kept.count = count;
}

vxl_status vxl_select(vxl_context *context, const vxl_scene *scene, const vxl_selection_rules *rules,
                      vxl_selection *selection) {
    const vxl_id_names *names = &rules->keep_list.names;
    *selection = (vxl_selection){scene, names->all.count > 0 ? names : NULL, .bounds = VXL_NO_BOUNDS};
    VXL_TRY(choose_by_name(context, rules, selection));
    VXL_TRY(measure(context, selection));
    if (selection->kept.count == 0)
        return refuse_nothing_left(context, rules);
    for (size_t i = 0; i < selection->parts.count; i++) {
        vxl_part *part = &selection->parts.at[i];
        part->is_kept = part->is_kept && part->area > 0 && lies_within(rules, scene, &part->bounds);
    }
    if (rules->finds_outliers)
        VXL_TRY(vxl_find_outliers(context, selection->parts.at, selection->parts.count));
    drop_instances(rules, selection);
    return selection->kept.count > 0 ? VXL_OK
                                     : VXL_FAIL(context, VXL_ERROR_EMPTY,
                                                "each of its parts reaches beyond minBounds or maxBounds; "
                                                "\"bounds\" cuts parts instead");
}

/* A skipped object keeps its node, which may move others. */
static vxl_status keep_in_scene(vxl_context *context, vxl_selection *selection, vxl_scene *scene) {
    const size_t all = scene->instances.count;
    uint32_t *ids = selection->instance_ids.at;
    size_t count = 0;
    for (size_t i = 0; i < all; i++) {
        if (!vxl_part_of(selection, i)->is_kept)
            continue;
        if (ids)
            ids[count] = ids[i];
        scene->instances.at[count++] = scene->instances.at[i];
    }
    scene->instances.count = count;
    for (size_t i = 0; i < scene->nodes.count; i++) {
        if (!selection->parts.at[i].is_kept)
            scene->nodes.at[i].triangles = 0;
    }
    VXL_TRY(VXL_APPEND(context, scene->instance_ids, ids, ids ? count : 0));
    scene->id_names = scene->own_id_names = selection->own_names;
    scene->has_automatic_ids = ids != NULL;
    selection->own_names = NULL;
    return count < all ? vxl_scene_measure(context, scene) : VXL_OK;
}

static vxl_status select_in_scene(vxl_context *context, const vxl_selection_rules *rules,
                                  vxl_selection *selection, vxl_scene *scene) {
    VXL_TRY(choose_by_name(context, rules, selection));
    vxl_warn_of_unmatched_patterns(context, rules, VXL_NAME("skipPattern"), VXL_NAME("only"));
    VXL_TRY(keep_in_scene(context, selection, scene));
    return scene->totals.usable_triangles > 0 ? VXL_OK : refuse_nothing_left(context, rules);
}

vxl_status vxl_scene_select(vxl_context *context, const vxl_load_options *options, vxl_scene *scene) {
    const bool has_globs = (options->skip && *options->skip) || (options->only && *options->only);
    if (!has_globs && !options->ids)
        return VXL_OK;
    if (!has_globs && scene->clouds.count > 0)
        return vxl_number_clouds(context, options->ids, scene);
    vxl_selection_rules rules = {0};
    vxl_selection selection = {scene};
    vxl_status status = vxl_rules_take_options(context, options, &rules);
    if (status == VXL_OK)
        status = select_in_scene(context, &rules, &selection, scene);
    vxl_selection_free(&selection);
    vxl_rules_free(&rules);
    return status;
}

vxl_status vxl_view_from_size(vxl_context *context, const vxl_selection *selection, double least_size,
                              vxl_view *view) {
    VXL_TRY(VXL_RESERVE(context, view->instances, selection->kept.count));
    VXL_TRY(VXL_RESERVE(context, view->ids, selection->kept.count));
    vxl_scene *scene = &view->scene;
    *scene = *selection->scene;
    scene->totals = (vxl_totals){.bounds = selection->bounds, .float_step = scene->origin.step};
    size_t count = 0;
    for (const vxl_kept_instance *kept = selection->kept.at; kept < VXL_END(selection->kept); kept++) {
        if (!vxl_is_at_least(kept, least_size))
            continue;
        view->instances.at[count] = selection->scene->instances.at[kept->instance];
        view->ids.at[count++] = kept->id;
        scene->totals.listed_triangles += kept->totals.listed_triangles;
        scene->totals.usable_triangles += kept->totals.usable_triangles;
        scene->totals.projected_area += kept->totals.projected_area;
        scene->totals.float_step = vxl_max(scene->totals.float_step, kept->totals.float_step);
    }
    scene->instances.at = view->instances.at;
    scene->instance_ids.at = view->ids.at;
    scene->instances.count = scene->instance_ids.count = count;
    scene->id_names = selection->names;
    scene->has_automatic_ids = selection->own_names != NULL;
    return VXL_OK;
}

void vxl_view_free(vxl_view *view) {
    VXL_FREE_ALL(view->instances.at, view->ids.at);
}
