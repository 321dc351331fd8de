/* Measures clouds, and moves them. */
#include "scene/scene.h"

/* What one thread has found so far. */
typedef struct findings {
    uint64_t points;
    float brightest;
} findings;

typedef struct survey {
    const vxl_affine *transform; /* NULL to measure the points as they are */
    vxl_bounds *by_part;
    findings *by_thread;
} survey;

static void move_points(const vxl_affine *transform, vxl_point_block *block) {
    for (size_t i = 0; i < block->count; i++) {
        double moved[3];
        vxl_transform(transform,
                      (double[]){block->positions[0][i], block->positions[1][i], block->positions[2][i]},
                      moved);
        for (int axis = 0; axis < 3; axis++)
            block->positions[axis][i] = moved[axis];
    }
}

/* Not-a-number changes nothing here, since every comparison with it is false. */
static float brightest_in(const vxl_point_block *block, float brightest) {
    float by_part[3] = {brightest, brightest, brightest};
    for (size_t i = 0; i < block->count; i++) {
        for (int part = 0; part < 3; part++)
            by_part[part] = block->colours[part][i] > by_part[part] ? block->colours[part][i] : by_part[part];
    }
    return fmaxf(by_part[0], fmaxf(by_part[1], by_part[2]));
}

/* Takes the colours away from points that are ignored, which may have any. */
static vxl_status survey_block(void *user, vxl_point_reader *reader) {
    const survey *all = user;
    vxl_point_block *block = &reader->block;
    if (all->transform)
        move_points(all->transform, block);
    vxl_bounds bounds = all->by_part[reader->part];
    size_t ignored = 0;
    for (size_t i = 0; i < block->count; i++) {
        const double point[3] = {block->positions[0][i], block->positions[1][i], block->positions[2][i]};
        if (vxl_sum_abs(point) <= DBL_MAX) {
            vxl_bounds_extend(&bounds, point);
        } else {
            block->colours[0][i] = block->colours[1][i] = block->colours[2][i] = 0;
            ignored++;
        }
    }
    all->by_part[reader->part] = bounds;
    findings *own = &all->by_thread[reader->thread];
    own->points += block->count - ignored;
    if (reader->pass->attributes & VXL_POINT_COLOURS)
        own->brightest = brightest_in(block, own->brightest);
    return VXL_OK;
}

static bool keeps_axes(const vxl_affine *transform) {
    for (int row = 0; row < 3; row++) {
        const double *own = transform->rows[row];
        if ((own[0] != 0) + (own[1] != 0) + (own[2] != 0) > 1)
            return false;
    }
    return true;
}

vxl_bounds vxl_transform_bounds(const vxl_affine *transform, const vxl_bounds *box) {
    vxl_bounds moved = VXL_NO_BOUNDS;
    for (int corner = 0; corner < 8 && box->low[0] <= box->high[0]; corner++) {
        double own[3];
        double place[3];
        for (int axis = 0; axis < 3; axis++)
            own[axis] = corner >> axis & 1 ? box->high[axis] : box->low[axis];
        vxl_transform(transform, own, place);
        vxl_bounds_extend(&moved, place);
    }
    return moved;
}

/* Reads the points, and finds the bounds of each part and of all. Free `by_part` whatever this returns. */
static vxl_status take_survey(vxl_context *context, const vxl_point_source *source, vxl_point_pass *pass,
                              survey *all, vxl_bounds *bounds, findings *total) {
    VXL_TRY(VXL_ALLOCATE(context, all->by_part, source->parts + 1));
    VXL_TRY(VXL_ALLOCATE(context, all->by_thread, pass->threads));
    for (size_t i = 0; i < source->parts; i++)
        all->by_part[i] = VXL_NO_BOUNDS;
    pass->take = survey_block;
    pass->user = all;
    const vxl_status status = vxl_read_points(context, source, pass);
    pass->user = NULL;
    for (const findings *own = all->by_thread; own < all->by_thread + pass->threads; own++)
        *total = (findings){total->points + own->points, fmaxf(total->brightest, own->brightest)};
    free(all->by_thread);
    *bounds = VXL_NO_BOUNDS;
    for (size_t i = 0; i < source->parts; i++)
        vxl_bounds_include(bounds, &all->by_part[i]);
    return status;
}

vxl_status vxl_measure_cloud(vxl_context *context, vxl_cloud *cloud, vxl_point_pass *pass) {
    assert(keeps_axes(&cloud->to_world) && !cloud->source->part_bounds);
    survey all = {0};
    findings total = {0};
    vxl_bounds bounds;
    const vxl_status status = take_survey(context, cloud->source, pass, &all, &bounds, &total);
    cloud->source->part_bounds = all.by_part;
    VXL_TRY(status);
    cloud->brightest = total.brightest;
    cloud->points = total.points;
    cloud->bounds = vxl_transform_bounds(&cloud->to_world, &bounds);
    const double farthest = vxl_max(vxl_max_abs(bounds.low), vxl_max_abs(bounds.high));
    cloud->float_step = cloud->has_floats && isnormal(farthest) ? vxl_float_step(farthest) : 0;
    return VXL_OK;
}

vxl_status vxl_clouds_transform(vxl_context *context, vxl_clouds *clouds, const vxl_affine *transform) {
    for (vxl_cloud *cloud = clouds->at; cloud != VXL_END(*clouds); cloud++) {
        cloud->to_world = vxl_compose(transform, &cloud->to_world);
        const double scale = cbrt(fabs(vxl_determinant(transform)));
        cloud->float_step *= scale;
        cloud->cell_size *= scale;
        cloud->bounds = vxl_transform_bounds(transform, &cloud->bounds);
        if (keeps_axes(transform))
            continue;
        vxl_point_pass pass = {.threads = vxl_point_threads(context, cloud->source),
                               .stage = VXL_STAGE_LOAD,
                               .from = 0.95,
                               .to = 0.95};
        survey all = {&cloud->to_world};
        const vxl_status status =
            take_survey(context, cloud->source, &pass, &all, &cloud->bounds, &(findings){0});
        free(all.by_part);
        VXL_TRY(status);
    }
    return VXL_OK;
}

void vxl_clouds_include(const vxl_clouds *clouds, vxl_totals *totals) {
    for (const vxl_cloud *cloud = clouds->at; cloud != VXL_END(*clouds); cloud++) {
        vxl_bounds_include(&totals->bounds, &cloud->bounds);
        totals->float_step = vxl_max(totals->float_step, cloud->float_step);
    }
}
