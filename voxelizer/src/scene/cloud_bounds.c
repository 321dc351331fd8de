/* Measures clouds, and moves them. */
#include "scene/scene.h"

/* What one thread has found so far. */
typedef struct survey {
    vxl_bounds bounds;
    uint64_t points;
    float brightest;
} survey;

typedef struct surveys {
    const vxl_affine *to_world; /* NULL to measure the points as they are */
    survey *by_thread;
} surveys;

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

static vxl_status survey_block(void *user, vxl_point_reader *reader) {
    const surveys *all = user;
    vxl_point_block *block = &reader->block;
    const bool has_colours = reader->pass->attributes & VXL_POINT_COLOURS;
    survey found = all->by_thread[reader->thread];
    if (all->to_world)
        move_points(all->to_world, block);
    for (size_t i = 0; i < block->count; i++) {
        const double point[3] = {block->positions[0][i], block->positions[1][i], block->positions[2][i]};
        if (!(vxl_sum_abs(point) <= DBL_MAX))
            continue;
        found.points++;
        vxl_bounds_extend(&found.bounds, point);
        if (!has_colours)
            continue;
        const float red = block->colours[0][i];
        const float green = block->colours[1][i];
        const float blue = block->colours[2][i];
        const float greater = red > green ? red : green;
        const float greatest = greater > blue ? greater : blue;
        found.brightest = greatest > found.brightest ? greatest : found.brightest;
    }
    all->by_thread[reader->thread] = found;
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

/* The transform must keep the axes. */
static vxl_bounds moved_box(const vxl_affine *transform, const vxl_bounds *box) {
    vxl_bounds moved = VXL_NO_BOUNDS;
    for (int end = 0; end < 2; end++) {
        double corner[3];
        vxl_transform(transform, end ? box->high : box->low, corner);
        vxl_bounds_extend(&moved, corner);
    }
    return moved;
}

/* Reads the points, and finds their bounds in the world. */
static vxl_status survey_cloud(vxl_context *context, const vxl_cloud *cloud, vxl_point_pass *pass,
                               survey *total) {
    surveys all = {keeps_axes(&cloud->to_world) ? NULL : &cloud->to_world};
    VXL_TRY(VXL_ALLOCATE(context, all.by_thread, pass->threads));
    *total = (survey){VXL_NO_BOUNDS};
    for (size_t i = 0; i < pass->threads; i++)
        all.by_thread[i] = *total;
    pass->take = survey_block;
    pass->user = &all;
    const vxl_status status = vxl_read_points(context, cloud->source, pass);
    for (const survey *own = all.by_thread; own < all.by_thread + pass->threads; own++) {
        vxl_bounds_include(&total->bounds, &own->bounds);
        total->points += own->points;
        total->brightest = fmaxf(total->brightest, own->brightest);
    }
    free(all.by_thread);
    pass->user = NULL;
    if (total->points > 0)
        total->bounds = moved_box(all.to_world ? &VXL_IDENTITY : &cloud->to_world, &total->bounds);
    return status;
}

vxl_status vxl_measure_cloud(vxl_context *context, vxl_cloud *cloud, vxl_point_pass *pass) {
    survey found;
    VXL_TRY(survey_cloud(context, cloud, pass, &found));
    cloud->brightest = found.brightest;
    cloud->points = found.points;
    cloud->bounds = found.bounds;
    const double farthest = vxl_max(vxl_max_abs(found.bounds.low), vxl_max_abs(found.bounds.high));
    cloud->float_step = cloud->has_floats && isnormal(farthest) ? vxl_float_step(farthest) : 0;
    return VXL_OK;
}

vxl_status vxl_clouds_transform(vxl_context *context, vxl_clouds *clouds, const vxl_affine *transform) {
    for (vxl_cloud *cloud = clouds->at; cloud != VXL_END(*clouds); cloud++) {
        cloud->to_world = vxl_compose(transform, &cloud->to_world);
        cloud->float_step *= cbrt(fabs(vxl_determinant(transform)));
        if (keeps_axes(transform)) {
            cloud->bounds = moved_box(transform, &cloud->bounds);
            continue;
        }
        vxl_point_pass pass = {.threads = vxl_point_threads(context, cloud->source),
                               .stage = VXL_STAGE_LOAD,
                               .from = 0.95,
                               .to = 0.95};
        survey found;
        VXL_TRY(survey_cloud(context, cloud, &pass, &found));
        cloud->bounds = found.bounds;
    }
    return VXL_OK;
}

void vxl_clouds_include(const vxl_clouds *clouds, vxl_totals *totals) {
    for (const vxl_cloud *cloud = clouds->at; cloud != VXL_END(*clouds); cloud++) {
        vxl_bounds_include(&totals->bounds, &cloud->bounds);
        totals->float_step = vxl_max(totals->float_step, cloud->float_step);
    }
}
