#include "voxelize/solid/surface.h"

#include <stdlib.h>

void vxl_surface_voxels_free(vxl_surface_voxels *voxels) {
    free(voxels->bricks.at);
    free(voxels->colours.at);
    *voxels = (vxl_surface_voxels){0};
}

static vxl_status pull_part(vxl_surface_feed *feed) {
    vxl_backend *backend = feed->walk.backend;
    feed->part = NULL;
    feed->next_brick = feed->next_colour = 0;
    vxl_chunk counts;
    VXL_TRY(vxl_region_walk_next(&feed->walk, feed->detail, &counts));
    return counts.voxels > 0 ? backend->calls->read(feed->walk.context, backend, &feed->part) : VXL_OK;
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
    return feed->part && feed->next_brick < feed->part->bricks.count &&
           lies_in(&feed->part->bricks.at[feed->next_brick], cube);
}

/* As many as this part has. */
static vxl_status take_run(vxl_surface_feed *feed, const vxl_cube *cube, vxl_surface_voxels *voxels) {
    const vxl_brick *first = feed->part->bricks.at + feed->next_brick;
    size_t bricks = 0;
    size_t colours = 0;
    for (; vxl_surface_reaches(feed, cube); feed->next_brick++, bricks++)
        colours += feed->part->chunk.colour.by_leaf ? vxl_count_bits(vxl_brick_mask(&first[bricks])) : 0;
    VXL_TRY(VXL_APPEND(feed->walk.context, voxels->bricks, first, bricks));
    if (colours > 0)
        VXL_TRY(VXL_APPEND(feed->walk.context, voxels->colours,
                           feed->part->chunk.colour.by_leaf + feed->next_colour, colours));
    feed->next_colour += colours;
    return VXL_OK;
}

vxl_status vxl_surface_take(vxl_surface_feed *feed, const vxl_cube *cube, vxl_surface_voxels *voxels) {
    voxels->bricks.count = voxels->colours.count = 0;
    while (vxl_surface_reaches(feed, cube)) {
        VXL_TRY(take_run(feed, cube, voxels));
        if (feed->next_brick == feed->part->bricks.count)
            VXL_TRY(pull_part(feed));
    }
    return VXL_OK;
}
