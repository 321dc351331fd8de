/* A cursor over the bricks and colours of the back end's chunks. */
#include "voxelize/solid/surface_reader.h"

static vxl_status read_next_chunk(vxl_surface_reader *reader) {
    reader->chunk = NULL;
    reader->next_brick = reader->next_colour = 0;
    vxl_chunk counts;
    VXL_TRY(vxl_region_walk_next(&reader->walk, reader->detail, &counts));
    return counts.voxels > 0 ? vxl_region_walk_read(&reader->walk, &reader->chunk) : VXL_OK;
}

vxl_status vxl_surface_rewind(vxl_surface_reader *reader, vxl_detail detail) {
    reader->detail = detail;
    VXL_TRY(reader->walk.volume.rewind(&reader->walk.volume));
    return read_next_chunk(reader);
}

bool vxl_surface_reaches(const vxl_surface_reader *reader, const vxl_cube *cube) {
    if (!reader->chunk || reader->next_brick == reader->chunk->bricks.count)
        return false;
    const vxl_brick *next = &reader->chunk->bricks.at[reader->next_brick];
    return vxl_cube_holds(
        cube, (uint32_t[]){vxl_brick_corner(next, 0), vxl_brick_corner(next, 1), vxl_brick_corner(next, 2)});
}

vxl_status vxl_surface_take(vxl_surface_reader *reader, const vxl_cube *cube, vxl_surface_voxels *voxels) {
    voxels->bricks.count = voxels->colours.count = 0;
    while (vxl_surface_reaches(reader, cube)) {
        const vxl_brick *first = reader->chunk->bricks.at + reader->next_brick;
        const uint32_t *colours = reader->chunk->chunk.colour.by_leaf;
        size_t bricks = 0;
        size_t count = 0;
        for (; vxl_surface_reaches(reader, cube); reader->next_brick++, bricks++)
            count += colours ? vxl_count_bits(vxl_brick_mask(&first[bricks])) : 0;
        VXL_TRY(VXL_APPEND(reader->walk.context, voxels->bricks, first, bricks));
        if (colours)
            VXL_TRY(VXL_APPEND(reader->walk.context, voxels->colours, colours + reader->next_colour, count));
        reader->next_colour += count;
        if (reader->next_brick == reader->chunk->bricks.count)
            VXL_TRY(read_next_chunk(reader));
    }
    return VXL_OK;
}
