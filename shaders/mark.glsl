// Takes each item one level down the 64-tree, and marks where it lies in its cube there. Once a level is marked and
// scanned, the cubes of the next have their indices, in Morton order. So nothing needs sorting by position.
#include "elements.glsl"
#include "dense_levels.glsl"

layout(std430, binding = 0) buffer CubeIndices { uint cube_indices[]; }; // each item's, in the level above and then here
layout(std430, binding = 1) readonly buffer Items { Item items[]; };

uint first_parent = OWN_VALUE(0);
#ifdef BRICKS
layout(std430, binding = 3) buffer Bricks { Cube bricks[]; };
layout(std430, binding = 4) writeonly buffer ListedBricks { Item listed_bricks[]; }; // vxl_brick

const uint level = 0u;
bool finds_shared_cells = OWN_VALUE(1) != 0u;

// Returns whether these are the word's first cells.
bool mark_cells(uint brick, uint word, uint cells) {
    if (cells == 0u)
        return false;
    uint before = atomicOr(bricks[brick].filled[word], cells);
    // For the dominant colour, a cell of one triangle has a vote too, so it counts as shared.
    uint shared_cells = colour_mode == VXL_MODE_DOMINANT ? cells : before & cells;
    if (finds_shared_cells && shared_cells != 0u)
        atomicOr(bricks[brick].shared_cells[word], shared_cells);
    return before == 0u;
}

void mark(uint brick, Item item) {
    bool is_first_low = mark_cells(brick, 0u, item.mask.x), is_first_high = mark_cells(brick, 1u, item.mask.y);
    if (is_first_low || is_first_high)
        listed_bricks[brick].address = pack_address(brick_of(item.address), 0u, 0u);
}
#else
uint level = OWN_VALUE(1);
uint first_cube = OWN_VALUE(2);

// Above the bricks, many items meet in each word. Looking first spares nearly all of the atomics.
void mark(uint cube, Item item) {
    uint bit = bit_in_level(brick_in_region(item.address), level), flag = 1u << (bit & 31u);
    if ((upper_cubes[first_cube + cube].filled[bit >> 5] & flag) == 0u)
        atomicOr(upper_cubes[first_cube + cube].filled[bit >> 5], flag);
}
#endif

void run(uint index) {
    Item item = items[index];
    if (is_empty(item.mask))
        return;
    uvec3 brick = brick_in_region(item.address);
    uint parent = first_parent + (level + 1u == dense_level ? dense_path(brick) >> 6 : cube_indices[index]);
    uvec2 siblings = uvec2(upper_cubes[parent].filled[0], upper_cubes[parent].filled[1]);
    uint cube = upper_cubes[parent].before.x + count_bits_below(siblings, bit_in_level(brick, level + 1u));
    cube_indices[index] = cube;
    mark(cube, item);
}
