#include "voxelize/solid/surface_reader.h"

#include <stdlib.h>

void vxl_surface_voxels_free(vxl_surface_voxels *voxels) {
    free(voxels->bricks.at);
    free(voxels->colours.at);
    *voxels = (vxl_surface_voxels){0};
}

static vxl_status read_next_chunk(vxl_surface_reader *reader) {
    vxl_backend *backend = reader->walk.backend;
    reader->chunk = NULL;
    reader->next_brick = reader->next_colour = 0;
    vxl_chunk counts;
    VXL_TRY(vxl_region_walk_next(&reader->walk, reader->detail, &counts));
    return counts.voxels > 0 ? backend->calls->read(reader->walk.context, backend, &reader->chunk) : VXL_OK;
}

vxl_status vxl_surface_rewind(vxl_surface_reader *reader, vxl_detail detail) {
    reader->detail = detail;
    VXL_TRY(reader->walk.volume.rewind(&reader->walk.volume));
    return read_next_chunk(reader);
}

static bool lies_in(const vxl_brick *brick, const vxl_cube *cube) {
    uint32_t differing = 0;
    for (int axis = 0; axis < 3; axis++)
        differing |= vxl_brick_corner(brick, axis) ^ cube->corner[axis];
    return differing >> cube->levels == 0;
}

bool vxl_surface_reaches(const vxl_surface_reader *reader, const vxl_cube *cube) {
    return reader->chunk && reader->next_brick < reader->chunk->bricks.count &&
           lies_in(&reader->chunk->bricks.at[reader->next_brick], cube);
}

/* As many as this part has. */
static vxl_status copy_bricks(vxl_surface_reader *reader, const vxl_cube *cube, vxl_surface_voxels *voxels) {
    const vxl_brick *first = reader->chunk->bricks.at + reader->next_brick;
    size_t bricks = 0;
    size_t colours = 0;
    for (; vxl_surface_reaches(reader, cube); reader->next_brick++, bricks++)
        colours += reader->chunk->chunk.colour.by_leaf ? vxl_count_bits(vxl_brick_mask(&first[bricks])) : 0;
    VXL_TRY(VXL_APPEND(reader->walk.context, voxels->bricks, first, bricks));
    if (colours > 0)
        VXL_TRY(VXL_APPEND(reader->walk.context, voxels->colours,
                           reader->chunk->chunk.colour.by_leaf + reader->next_colour, colours));
    reader->next_colour += colours;
    return VXL_OK;
}

vxl_status vxl_surface_take(vxl_surface_reader *reader, const vxl_cube *cube, vxl_surface_voxels *voxels) {
    voxels->bricks.count = voxels->colours.count = 0;
    while (vxl_surface_reaches(reader, cube)) {
        VXL_TRY(copy_bricks(reader, cube, voxels));
        if (reader->next_brick == reader->chunk->bricks.count)
            VXL_TRY(read_next_chunk(reader));
    }
    return VXL_OK;
}
