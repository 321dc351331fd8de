#version 450 core
// Takes each item one tier down, and marks where it lies in its cube there. Once a tier is marked and
// scanned, the cubes of the next have their places, in Morton order. So there is no sort and no dense grid.
#include "common.glsl"

layout(std430, binding = 0) readonly buffer Items { Item items[]; };
layout(std430, binding = 1) buffer Homes { uint homes[]; }; // each item's cube in the tier last marked
layout(std430, binding = 2) readonly buffer Parents { Cube parents[]; };
layout(std430, binding = 3) coherent buffer Cubes { Cube cubes[]; };

layout(location = 1) uniform uint tier;
layout(location = 2) uniform uint top_tier;
layout(location = 3) uniform uint last_brick; // the region's side in bricks, less one

uint bit_in_tier(uvec3 brick, uint cube_tier) {
    return bit_at(brick >> 2u * (cube_tier - 1u));
}

void mark_cells(uint home, uint word, uint cells) {
    if (cells == 0u)
        return;
    uint taken = atomicOr(cubes[home].filled[word], cells) & cells;
    if (taken != 0u)
        atomicOr(cubes[home].contested[word], taken);
}

void main() {
    uint index;
    if (!take_element(index))
        return;
    Item item = items[index];
    if (is_empty(item.mask))
        return;
    uvec3 brick = brick_of(item.address) & last_brick;

    uint home = 0u;
    if (tier != top_tier) {
        uint parent = homes[index];
        uvec2 siblings = uvec2(parents[parent].filled[0], parents[parent].filled[1]);
        home = parents[parent].before.x + count_bits_below(siblings, bit_in_tier(brick, tier + 1u));
    }
    homes[index] = home;

    if (tier == 0u) {
        mark_cells(home, 0u, item.mask.x);
        mark_cells(home, 1u, item.mask.y);
        return;
    }
    // Near the top, all items meet in a few words. Looking first spares nearly all of the atomics.
    uint bit = bit_in_tier(brick, tier);
    if ((cubes[home].filled[bit >> 5] >> (bit & 31u) & 1u) == 0u)
        atomicOr(cubes[home].filled[bit >> 5], 1u << (bit & 31u));
}
