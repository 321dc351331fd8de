#include "voxelize/solid/surface.h"

#include <stdlib.h>

void vxl_surface_voxels_free(vxl_surface_voxels *voxels) {
    free(voxels->bricks.at);
    free(voxels->colours.at);
    *voxels = (vxl_surface_voxels){0};
}

static bool has_colours(const vxl_surface_feed *feed) {
    return feed->detail == VXL_VOXELS && !feed->walk.placement.only_leaf;
}

static vxl_status pull_part(vxl_surface_feed *feed) {
    vxl_context *context = feed->walk.context;
    vxl_surface_voxels *part = &feed->part;
    feed->next_brick = feed->next_colour = part->bricks.count = 0;
    vxl_chunk counts;
    VXL_TRY(vxl_walk_next(&feed->walk, feed->detail, &counts));
    if (counts.voxels == 0)
        return VXL_OK;
    const uint32_t bricks = vxl_brick_count(&counts);
    VXL_TRY(VXL_RESERVE(context, part->bricks, bricks));
    VXL_TRY(VXL_RESERVE(context, part->colours, has_colours(feed) ? counts.voxels : 0));
    part->bricks.count = bricks;
    const vxl_packed_voxels room = {counts.cube, bricks, (uint32_t)counts.voxels, part->bricks.at,
                                    has_colours(feed) ? part->colours.at : NULL};
    return feed->walk.backend->calls->get_voxels(context, feed->walk.backend, &room);
}

vxl_status vxl_surface_rewind(vxl_surface_feed *feed, vxl_detail detail) {
    feed->detail = detail;
    VXL_TRY(feed->walk.volume.rewind(&feed->walk.volume));
    return pull_part(feed);
}

static bool lies_in(const vxl_brick *brick, const vxl_cube *cube) {
    uint32_t differing = 0;
    for (int axis = 0; axis < 3; axis++)
        differing |= vxl_brick_corner(brick, axis) ^ cube->corner[axis];
    return differing >> cube->levels == 0;
}

bool vxl_surface_reaches(const vxl_surface_feed *feed, const vxl_cube *cube) {
    return feed->next_brick < feed->part.bricks.count &&
           lies_in(&feed->part.bricks.at[feed->next_brick], cube);
}

/* As many as this part has. */
static vxl_status take_run(vxl_surface_feed *feed, const vxl_cube *cube, vxl_surface_voxels *voxels) {
    const vxl_brick *first = feed->part.bricks.at + feed->next_brick;
    size_t bricks = 0;
    size_t colours = 0;
    for (; vxl_surface_reaches(feed, cube); feed->next_brick++, bricks++)
        colours += has_colours(feed) ? vxl_count_bits(vxl_brick_mask(&first[bricks])) : 0;
    VXL_TRY(VXL_APPEND(feed->walk.context, voxels->bricks, first, bricks));
    if (colours > 0)
        VXL_TRY(VXL_APPEND(feed->walk.context, voxels->colours, feed->part.colours.at + feed->next_colour,
                           colours));
    feed->next_colour += colours;
    return VXL_OK;
}

vxl_status vxl_surface_take(vxl_surface_feed *feed, const vxl_cube *cube, vxl_surface_voxels *voxels) {
    voxels->bricks.count = voxels->colours.count = 0;
    while (vxl_surface_reaches(feed, cube)) {
        VXL_TRY(take_run(feed, cube, voxels));
        if (feed->next_brick == feed->part.bricks.count)
            VXL_TRY(pull_part(feed));
    }
    return VXL_OK;
}
