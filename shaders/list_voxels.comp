// Expands the bricks and their colours to one record for each voxel.
#include "elements.glsl"

// vxl_voxel
struct Voxel {
    uint xy;
    uint z;
    uint colour;
};

layout(std430, binding = 0) readonly buffer Bricks { Cube bricks[]; };
layout(std430, binding = 1) readonly buffer ListedBricks { Item listed_bricks[]; };
layout(std430, binding = 2) readonly buffer Colours { uint colours[]; };
layout(std430, binding = 3) writeonly buffer Voxels { Voxel voxels[]; };

uint uniform_colour = OWN_VALUE(0); // 0 if the voxels' colours differ

void run(uint index) {
    uvec3 corner = 4u * brick_of(listed_bricks[index].address);
    uvec2 cells = filled_of(bricks[index]);
    uint slot = bricks[index].before.x;
    do {
        uvec3 cell = corner + child_at(take_bit(cells));
        voxels[slot] = Voxel(cell.x | cell.y << 16, cell.z, uniform_colour != 0u ? uniform_colour : colours[slot]);
        slot++;
    } while (!is_empty(cells));
}
