// Splits triangles into one item for each brick that they may enter. A triangle starts in the smallest boxes
// of which 4x4x4 cover it. Those that it enters become items if they are bricks, or else wait for the next
// round. So no invocation does more than 64 steps, and work follows the surface and not its bounds.
#include "common.glsl"
#include "wide.glsl"
#include "overlap.glsl"

layout(std430, binding = 1) writeonly buffer Items { Item items[]; };
layout(std430, binding = 2) buffer Waiting { uvec2 waiting[]; };
layout(std430, binding = 3) buffer Counts { uint counts[2]; }; // of items and waiting cubes, even past capacity

layout(location = 7) uniform uint item_capacity;
layout(location = 8) uniform uint waiting_capacity;
layout(location = 9) uniform uint first_waiting; // where this round's cubes start
layout(location = 10) uniform uint first_round;  // if set, the elements are triangles instead

// The level of the smallest cube that covers the triangle, though that cube need not be aligned.
uint covering_level(Triangle t) {
    uint level = 1u;
    for (int shift = 2; shift < 14; shift += 2)
        level += uint(any(greaterThan((t.last_cell >> shift) - (t.first_cell >> shift), ivec3(3))));
    return level;
}

void run(uint index) {
    uvec2 address = first_round != 0u ? pack_address(uvec3(0u), 0u, index) : waiting[first_waiting + index];
    uint triangle = triangle_of(address);
    Triangle t = load_triangle(triangle);
    if (any(greaterThan(t.first_cell, t.last_cell)))
        return;
    uint level = first_round != 0u ? covering_level(t) : level_of(address);
    int shift = 2 * int(level);
    ivec3 corner = (first_round != 0u ? t.first_cell : 4 * ivec3(brick_of(address))) >> shift;
    uvec2 mask = overlap_mask(t, corner, shift);
    if (is_empty(mask))
        return;

    bool bricks = level == 1u;
    uint slot = atomicAdd(counts[bricks ? 0 : 1], count_bits(mask));
    if (slot + count_bits(mask) > (bricks ? item_capacity : waiting_capacity))
        return; // the host sees the count, and makes room or cuts the region
    do {
        uvec3 brick = uvec3(corner) + child_at(take_bit(mask)) << shift - 2;
        uvec2 child = pack_address(brick, level - 1u, triangle);
        if (bricks)
            items[slot].address = child;
        else
            waiting[slot] = child;
        slot++;
    } while (!is_empty(mask));
}
