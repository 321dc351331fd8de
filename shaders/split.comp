// Splits triangles into one item for each brick that they may enter. A triangle starts in the smallest boxes
// of which 4x4x4 cover it. Those that it enters become items if they are bricks, or else wait for the next
// round. So no invocation does more than 64 steps, and work follows the surface and not its bounds.
#define APPENDS
#include "elements.glsl"
#include "lists.glsl"
#include "triangles.glsl"
#include "wide.glsl"
#define WRITES_OVERLAPS
#include "overlap.glsl"

layout(std430, binding = 1) writeonly buffer Items { Item items[]; };
layout(std430, binding = 2) writeonly buffer NextRound { uvec2 next_round[]; };
layout(std430, binding = 3) readonly buffer Waiting { uvec2 waiting[]; }; // what the round before has left

uint next_round_list = OWN_VALUE(0);
bool is_thin = OWN_VALUE(1) != 0u;
bool is_first_round = OWN_VALUE(2) != 0u; // its elements are the triangles, which it also sets up for their items

// The level of the smallest cube that covers the triangle, though that cube need not be aligned.
uint covering_level(Triangle t) {
    uint level = 1u;
    for (int shift = 2; shift < 14; shift += 2)
        level += uint(any(greaterThan((t.last_cell >> shift) - (t.first_cell >> shift), ivec3(3))));
    return level;
}

// Emits those that the triangle enters of the 4x4x4 cubes, one level below `level`, from the one that holds `cell`.
void split(uint triangle, Triangle t, uint level, ivec3 cell) {
    int shift = 2 * int(level);
    ivec3 corner = cell >> shift;
    uvec2 mask = cube_mask(t, corner, shift);
    if (is_empty(mask))
        return;

    // A driver joins the additions of neighbouring invocations only where they all name one list.
    bool are_bricks = level == 1u;
    uint slot;
    if (are_bricks)
        slot = append(batch_lists + VXL_ITEMS_LIST, count_bits(mask));
    else
        slot = append(next_round_list, count_bits(mask));
    if (slot == NO_ROOM)
        return;
    do {
        uvec3 brick = uvec3(corner) + child_at(take_bit(mask)) << shift - 2;
        uvec2 child = pack_address(brick, level - 1u, triangle);
        if (are_bricks)
            items[slot].address = child;
        else
            next_round[slot] = child;
        slot++;
    } while (!is_empty(mask));
}

void run(uint index) {
    uvec2 address = is_first_round ? pack_address(uvec3(0u), 0u, index) : waiting[index];
    uint triangle = triangle_of(address);
    Triangle t = load_triangle(triangle);
    if (any(greaterThan(t.first_cell, t.last_cell)))
        return;
    if (is_first_round)
        store_overlap(triangle, set_up_overlap(t.a, t.b, t.c, 0, is_thin));
    split(triangle, t, is_first_round ? covering_level(t) : level_of(address),
          is_first_round ? t.first_cell : 4 * ivec3(brick_of(address)));
}
