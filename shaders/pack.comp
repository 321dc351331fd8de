// Lists the bricks in Morton order, with their addresses and masks.
#include "common.glsl"

layout(std430, binding = 0) readonly buffer Items { Item items[]; };
layout(std430, binding = 1) readonly buffer CubeIndices { uint cube_indices[]; };
layout(std430, binding = 2) readonly buffer Bricks { Cube bricks[]; };
layout(std430, binding = 3) writeonly buffer Listed { Item listed[]; }; // vxl_brick

void run(uint index) {
    Item item = items[index];
    if (is_empty(item.mask))
        return;
    // Every item of a brick writes the same value.
    uint cube = cube_indices[index] & CUBE_INDEX_MASK;
    listed[cube] = Item(pack_address(brick_of(item.address), 0u, 0u), filled_of(bricks[cube]));
}
