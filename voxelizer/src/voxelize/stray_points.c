#include "voxelize/stray_points.h"

/* Returns false for a point that is ignored. */
static bool place_point(const vxl_cloud *cloud, const vxl_point_block *block, size_t i, double point[3]) {
    vxl_transform(&cloud->to_world,
                  (double[]){block->positions[0][i], block->positions[1][i], block->positions[2][i]}, point);
    return isfinite(vxl_sum_abs(point));
}

typedef struct first_points {
    const vxl_cloud *cloud;
    double (*at)[3];
    size_t count, most;
} first_points;

static vxl_status keep_points(void *user, vxl_point_reader *reader) {
    first_points *own = user;
    for (size_t i = 0; i < reader->block.count && own->count < own->most; i++)
        own->count += place_point(own->cloud, &reader->block, i, own->at[own->count]);
    return own->count < own->most ? VXL_OK : VXL_CANCELLED; /* which ends the pass */
}

vxl_status vxl_first_points(vxl_context *context, const vxl_cloud *cloud, size_t most, double (*points)[3],
                            size_t *count) {
    first_points own = {cloud, points, 0, most};
    const vxl_status status = vxl_read_points(
        context, cloud->source, &(vxl_point_pass){keep_points, &own, 1, 0, VXL_STAGE_LOAD, 1, 1});
    *count = own.count;
    return own.count == most ? vxl_poll(context) : status;
}

typedef struct search {
    const vxl_cloud *cloud;
    vxl_stray_box *box;
    double total;
} search;

static bool is_near(const search *own, const vxl_bounds *part) {
    return part->low[0] > part->high[0] || vxl_extend_over_box(own->box, &own->cloud->to_world, part);
}

static bool must_read(void *user, const vxl_bounds *part) {
    const search *own = user;
    return !is_near(own, part) && !vxl_leaves_nothing_far(own->box) &&
           vxl_are_few((double)own->box->strays, own->total);
}

static vxl_status search_block(void *user, vxl_point_reader *reader) {
    const search *own = user;
    vxl_stray_box *box = own->box;
    for (size_t i = 0; i < reader->block.count; i++) {
        double point[3];
        if (!place_point(own->cloud, &reader->block, i, point) || vxl_extend_if_near(box, point, 1))
            continue;
        box->least_gap = vxl_min(vxl_gap_to(&box->rest, point), box->least_gap);
        box->strays++;
    }
    return VXL_OK;
}

vxl_status vxl_search_clouds(vxl_context *context, const vxl_clouds *clouds, vxl_stray_box *box) {
    search own = {clouds->at, box, (double)vxl_count_points(clouds)};
    for (size_t i = 0; i < clouds->count; i++, own.cloud++)
        VXL_TRY(
            vxl_read_points(context, own.cloud->source,
                            &(vxl_point_pass){search_block, &own, 1, 0, VXL_STAGE_LOAD, 1, 1, must_read}));
    return VXL_OK;
}
