/* An even sample of a scene's points, for a caller who wants to draw them. */
#include "scene/scene.h"

#include <srgb.h>

enum { GREY = 200 };

typedef struct sample {
    const vxl_cloud *cloud;
    uint64_t total, wanted, taken;
    uint64_t credit; /* each point adds `wanted`, and one is taken for each `total` */
    double *positions;
    uint8_t *colours;
} sample;

static uint8_t byte_of(const vxl_cloud *cloud, float value) {
    const double share = vxl_clamp(value / cloud->full_colour, 0, 1);
    return cloud->is_linear ? vxl_linear_to_srgb_byte(share) : (uint8_t)lround(UINT8_MAX * share);
}

static vxl_status take_points(void *user, vxl_point_reader *reader) {
    sample *own = user;
    const vxl_point_block *block = &reader->block;
    for (size_t i = 0; i < block->count && own->taken < own->wanted; i++) {
        const double point[3] = {block->positions[0][i], block->positions[1][i], block->positions[2][i]};
        if (!isfinite(vxl_sum_abs(point)) || (own->credit += own->wanted) < own->total)
            continue;
        own->credit -= own->total;
        vxl_transform(&own->cloud->to_world, point, own->positions + 3 * own->taken);
        for (size_t part = 0; own->colours && part < 3; part++)
            own->colours[3 * own->taken + part] =
                reader->pass->attributes ? byte_of(own->cloud, block->colours[part][i]) : GREY;
        own->taken++;
    }
    return VXL_OK;
}

// NOLINTBEGIN(readability-non-const-parameter): the pass writes through them
vxl_status vxl_scene_read_points(vxl_context *context, const vxl_scene *scene, uint64_t most,
                                 double *positions, uint8_t *colours, uint64_t *count) {
    // NOLINTEND(readability-non-const-parameter)
    VXL_REQUIRE(context, scene && count && (positions || most == 0));
    const vxl_clouds *clouds = &scene->clouds;
    const uint64_t total = vxl_count_points(clouds);
    sample own = {clouds->at, total, vxl_min_size(most, total), .positions = positions, .colours = colours};
    *count = 0;
    for (size_t i = 0; i < clouds->count && most > 0; i++, own.cloud++) {
        vxl_point_pass pass = {take_points,
                               &own,
                               1,
                               colours && own.cloud->full_colour > 0 ? VXL_POINT_COLOURS : 0,
                               VXL_STAGE_LOAD,
                               (double)i / (double)clouds->count,
                               (double)(i + 1) / (double)clouds->count};
        VXL_TRY(vxl_read_points(context, own.cloud->source, &pass));
    }
    *count = own.taken;
    return VXL_OK;
}
