// Lists the occupied cubes of the dense level, as items, in no order.
#include "common.glsl"
#include "dense_level.glsl"

layout(std430, binding = 0) readonly buffer DenseMasks { uvec2 dense_masks[]; };
layout(std430, binding = 1) writeonly buffer Items { Item items[]; };
layout(std430, binding = 2) buffer Count { uint count; };

layout(location = 1) uniform uint dense_level;
layout(location = 2) uniform uint dense_side_bits;

void run(uint cube) {
    uvec2 mask = dense_masks[cube];
    uvec3 brick = first_brick_of(cube, dense_level, dense_side_bits);
    if (!is_empty(mask))
        items[atomicAdd(count, 1u)] = Item(pack_address(brick, 0u, 0u), mask);
}
