#version 450 core
// Lists the seeds that any item has marked, as items, in no order.
#include "common.glsl"
#include "seeds.glsl"

layout(std430, binding = 0) readonly buffer Seeds { uvec2 seeds[]; };
layout(std430, binding = 1) writeonly buffer Items { Item items[]; };
layout(std430, binding = 2) buffer Count { uint count; };

layout(location = 1) uniform uint seed_tier;
layout(location = 2) uniform uint seed_side_bits;

void main() {
    uint seed;
    if (!take_element(seed))
        return;
    uvec2 mask = seeds[seed];
    if (!is_empty(mask))
        items[atomicAdd(count, 1u)] = Item(pack_address(first_brick_of(seed, seed_tier, seed_side_bits), 0u, 0u), mask);
}
