// Takes each item one tier down, and marks where it lies in its cube there. Once a tier is marked and
// scanned, the cubes of the next have their places, in Morton order. So there is no sort by place and no dense grid.
#include "common.glsl"
#include "seeds.glsl"

layout(std430, binding = 0) readonly buffer Items { Item items[]; };
// Each item's cube in this tier, and in the one above. For the seeds' own tier they are by seed, and else by item.
layout(std430, binding = 1) writeonly buffer Homes { uint homes[]; };
layout(std430, binding = 2) readonly buffer OldHomes { uint old_homes[]; };
layout(std430, binding = 3) readonly buffer Parents { Cube parents[]; };
layout(std430, binding = 4) coherent buffer Cubes { Cube cubes[]; };

layout(location = 1) uniform uint last_brick; // the region's side in bricks, less one
layout(location = 2) uniform uint seed_tier;  // 0 if there are no seeds
layout(location = 3) uniform uint seed_side_bits;
layout(location = 4) uniform uint top_tier;
#if BRICKS
const uint tier = 0u;
layout(location = 5) uniform uint finds_contested;
#else
layout(location = 5) uniform uint tier;
#endif

uint place_of_home(uint index, uvec3 brick, uint in_tier) {
    return seed_tier != 0u && in_tier == seed_tier ? seed_holding(brick, seed_tier, seed_side_bits) : index;
}

uint find_home(uint index, uvec3 brick) {
    if (tier == top_tier)
        return 0u;
    uint parent = old_homes[place_of_home(index, brick, tier + 1u)];
    uvec2 siblings = uvec2(parents[parent].filled[0], parents[parent].filled[1]);
    return parents[parent].before.x + count_bits_below(siblings, bit_in_tier(brick, tier + 1u));
}

void mark(uint home, uint word, uint children) {
    if (children == 0u)
        return;
#if BRICKS
    uint taken = atomicOr(cubes[home].filled[word], children) & children;
    if (finds_contested != 0u && taken != 0u)
        atomicOr(cubes[home].contested[word], taken);
#else
    // Above the bricks, many items meet in each word. Looking first spares nearly all of the atomics.
    if ((cubes[home].filled[word] & children) != children)
        atomicOr(cubes[home].filled[word], children);
#endif
}

void main() {
    uint index;
    if (!take_element(index))
        return;
    Item item = items[index];
    if (is_empty(item.mask))
        return;
    uvec3 brick = brick_of(item.address) & last_brick;
    uint home = find_home(index, brick);
    homes[place_of_home(index, brick, tier)] = home;

    // In its own tier an item has a whole mask; above, it is one bit.
    uvec2 children = item.mask;
#if !BRICKS
    children = tier == seed_tier ? children : mask_of_bit(bit_in_tier(brick, tier));
#endif
    mark(home, 0u, children.x);
    mark(home, 1u, children.y);
}
