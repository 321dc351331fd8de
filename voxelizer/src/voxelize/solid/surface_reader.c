/* A cursor over the bricks and channels of the back end's chunks. */
#include "voxelize/solid/surface_reader.h"

static vxl_status read_next_chunk(vxl_surface_reader *reader) {
    reader->chunk = NULL;
    reader->next_brick = reader->next_voxel = 0;
    vxl_chunk counts;
    VXL_TRY(vxl_region_walk_next(&reader->walk, reader->detail, &counts));
    return counts.voxels > 0 ? vxl_region_walk_read(&reader->walk, &reader->chunk) : VXL_OK;
}

vxl_status vxl_surface_rewind(vxl_surface_reader *reader, vxl_detail detail, vxl_channel_set channels) {
    assert(channels == 0 || detail == VXL_VOXELS);
    reader->channels = channels;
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

/* Appends the values of the chunk's next `count` voxels. */
static vxl_status take_values(vxl_surface_reader *reader, size_t count, vxl_surface_voxels *voxels) {
    for (uint32_t left = reader->channels; left != 0; left &= left - 1) {
        const vxl_values *from = &reader->chunk->chunk.channels[vxl_lowest_bit(left)];
        vxl_value_list *to = &voxels->values[vxl_lowest_bit(left)];
        to->count = voxels->value_count;
        VXL_TRY(VXL_RESERVE(reader->walk.context, *to, count));
        if (from->by_leaf)
            memcpy(to->at + to->count, from->by_leaf + reader->next_voxel, count * sizeof *to->at);
        for (size_t i = 0; !from->by_leaf && i < count; i++)
            to->at[to->count + i] = from->uniform;
        to->count += count;
    }
    voxels->value_count += count;
    reader->next_voxel += count;
    return VXL_OK;
}

vxl_status vxl_surface_take(vxl_surface_reader *reader, const vxl_cube *cube, vxl_surface_voxels *voxels) {
    voxels->bricks.count = voxels->value_count = 0;
    while (vxl_surface_reaches(reader, cube)) {
        const vxl_brick *first = reader->chunk->bricks.at + reader->next_brick;
        size_t bricks = 0;
        size_t count = 0;
        for (; vxl_surface_reaches(reader, cube); reader->next_brick++, bricks++)
            count += reader->channels ? vxl_count_bits(vxl_brick_mask(&first[bricks])) : 0;
        VXL_TRY(VXL_APPEND(reader->walk.context, voxels->bricks, first, bricks));
        VXL_TRY(take_values(reader, count, voxels));
        if (reader->next_brick == reader->chunk->bricks.count)
            VXL_TRY(read_next_chunk(reader));
    }
    return VXL_OK;
}
