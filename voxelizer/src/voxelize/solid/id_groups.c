#include "voxelize/solid/id_groups.h"

#include "scene/instances.h"
#include "voxelize/solid/shell/bvh.h"
#include "voxelize/solid/shell/mesh.h"

/* Only a box with thousands of others around it meets this limit, and may then lose to some of them. */
enum { MOST_VISITS = 1024 };

/* `order` has each instance's id << 32 | its number, sorted. */
static vxl_status measure_groups(vxl_context *context, const vxl_scene *whole, const uint64_t *order,
                                 vxl_mesh_memo *memos, vxl_id_groups *groups) {
    const size_t count = whole->instances.count;
    VXL_TRY(VXL_RESERVE(context, groups->instances, count));
    vxl_scene tally = *whole;
    for (size_t i = 0; i < count;) {
        const uint32_t id = (uint32_t)(order[i] >> 32);
        const size_t first = i;
        tally.totals = (vxl_totals){.bounds = VXL_NO_BOUNDS, .float_step = whole->origin.step};
        for (; i < count && order[i] >> 32 == id; i++) {
            const vxl_instance *instance = &whole->instances.at[(uint32_t)order[i]];
            groups->instances.at[groups->instances.count++] = *instance;
            vxl_instance_measure(&tally, instance, &memos[instance->mesh]);
        }
        if (id != 0 && tally.totals.usable_triangles > 0)
            VXL_TRY(VXL_PUSH(context, groups->all, (vxl_id_group){id, id, first, i - first, tally.totals}));
        VXL_TRY(vxl_poll(context));
    }
    return VXL_OK;
}

static vxl_status make_groups(vxl_context *context, const vxl_scene *scene, vxl_id_groups *groups) {
    uint64_t *order = NULL;
    vxl_mesh_memo *memos = NULL;
    VXL_TRY(VXL_ALLOCATE(context, order, scene->instances.count + 1));
    for (uint32_t i = 0; i < scene->instances.count; i++)
        order[i] = (uint64_t)vxl_id_of_instance(scene, i) << 32 | i;
    qsort(order, scene->instances.count, sizeof *order, vxl_compare_keys);
    vxl_status status = VXL_ALLOCATE(context, memos, scene->meshes.count + 1);
    if (status == VXL_OK)
        status = measure_groups(context, scene, order, memos, groups);
    for (size_t i = 0; memos && i < scene->meshes.count; i++)
        vxl_extremes_free(&memos[i].extremes);
    VXL_FREE_ALL(memos, order);
    return status;
}

/* The group's box, counted from the scene's corner so that floats keep its digits. */
static vxl_float_box box_of(const vxl_scene *scene, const vxl_id_group *group, double margin) {
    double low[3];
    double high[3];
    vxl_subtract(group->totals.bounds.low, scene->totals.bounds.low, low);
    vxl_subtract(group->totals.bounds.high, scene->totals.bounds.low, high);
    return vxl_widened_box(low, high, margin);
}

static vxl_status find_outer_ids(vxl_context *context, const vxl_scene *scene, vxl_bvh *bvh,
                                 vxl_id_groups *groups) {
    for (const vxl_id_group *group = groups->all.at; group != VXL_END(groups->all); group++)
        VXL_TRY(VXL_PUSH(context, bvh->items,
                         (vxl_bvh_item){box_of(scene, group, 2 * scene->totals.float_step), group->id}));
    VXL_TRY(vxl_bvh_build(context, bvh));
    for (vxl_id_group *group = groups->all.at; group != VXL_END(groups->all); group++) {
        const vxl_float_box box = box_of(scene, group, 0);
        vxl_bvh_search search = {bvh, .visits_left = MOST_VISITS};
        memcpy(search.box.low, box.high, sizeof box.high);
        memcpy(search.box.high, box.low, sizeof box.low);
        for (const vxl_bvh_item *outer; (outer = vxl_next_item(&search));)
            group->outer_id = outer->number < group->outer_id ? outer->number : group->outer_id;
        VXL_TRY(vxl_poll_at(context, 64 * (size_t)(group - groups->all.at)));
    }
    return VXL_OK;
}

/* The sum of the box's sides, rounded so that the same box placed twice has the same. */
static float size_of(const vxl_id_group *group) {
    double sides[3];
    vxl_subtract(group->totals.bounds.high, group->totals.bounds.low, sides);
    return (float)vxl_min(vxl_sum_abs(sides), FLT_MAX);
}

static int compare_groups(const void *a, const void *b) {
    const vxl_id_group *one = a;
    const vxl_id_group *other = b;
    if (one->outer_id != other->outer_id)
        return vxl_compare_numbers(one->outer_id, other->outer_id);
    if (size_of(one) != size_of(other))
        return size_of(one) < size_of(other) ? -1 : 1;
    return vxl_compare_numbers(one->id, other->id);
}

vxl_status vxl_group_by_id(vxl_context *context, const vxl_scene *scene, vxl_id_groups *groups) {
    *groups = (vxl_id_groups){0};
    VXL_TRY(make_groups(context, scene, groups));
    if (!scene->has_automatic_ids)
        return VXL_OK;
    vxl_bvh bvh = {0};
    const vxl_status status = find_outer_ids(context, scene, &bvh, groups);
    vxl_bvh_free(&bvh);
    VXL_SORT(groups->all, compare_groups);
    return status;
}

void vxl_id_groups_free(vxl_id_groups *groups) {
    VXL_FREE_ALL(groups->all.at, groups->instances.at);
}
