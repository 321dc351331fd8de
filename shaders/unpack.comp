// Expands the list of bricks and their colours to one record for each voxel.
#include "common.glsl"

// vxl_voxel
struct Voxel {
    uint xy;
    uint z;
    uint colour;
};

layout(std430, binding = 0) readonly buffer Listed { Item listed[]; };
layout(std430, binding = 1) readonly buffer Bricks { Cube bricks[]; };
layout(std430, binding = 2) readonly buffer Colours { uint colours[]; };
layout(std430, binding = 3) writeonly buffer Voxels { Voxel voxels[]; };

void run(uint index) {
    Item brick = listed[index];
    for (uint slot = bricks[index].before.x; !is_empty(brick.mask); slot++) {
        uvec3 cell = 4u * brick_of(brick.address) + child_at(take_bit(brick.mask));
        voxels[slot] = Voxel(cell.x | cell.y << 16, cell.z, colours[slot]);
    }
}
