#version 450 core
// Finds the cells that each item's triangle enters within its brick, and marks the item's seed.
#include "common.glsl"
#include "overlap.glsl"
#include "seeds.glsl"

layout(std430, binding = 1) buffer Items { Item items[]; };
layout(std430, binding = 2) coherent buffer Seeds { uint seed_words[]; }; // Item records

layout(location = 7) uniform uint last_brick; // the region's side in bricks, less one
layout(location = 8) uniform uint seed_tier;  // 0 if the region is a single brick
layout(location = 9) uniform uint seed_side_bits;

void mark_seed(uvec2 address) {
    uvec3 brick = brick_of(address) & last_brick;
    uint seed = 4u * seed_holding(brick, seed_tier, seed_side_bits);
    uint bit = bit_in_tier(brick, seed_tier);
    uint word = seed + 2u + (bit >> 5), flag = 1u << (bit & 31u);
    // Many items meet in each word. Looking first spares nearly all of the atomics.
    if ((seed_words[word] & flag) != 0u)
        return;
    atomicOr(seed_words[word], flag);
    uvec2 corner = pack_address(brick >> 2u * seed_tier << 2u * seed_tier, 0u, 0u); // the same from every item
    seed_words[seed] = corner.x;
    seed_words[seed + 1u] = corner.y;
}

void main() {
    uint index;
    if (!take_element(index))
        return;
    uvec2 address = items[index].address;
    uvec2 mask = overlap_mask(load_triangle(triangle_of(address)), 4 * ivec3(brick_of(address)), 0);
    items[index].mask = mask;
    if (seed_tier != 0u && !is_empty(mask))
        mark_seed(address);
}
