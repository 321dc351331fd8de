// Takes each item one level down the 64-tree, and marks where it lies in its cube there. Once a level is marked and
// scanned, the cubes of the next have their indices, in Morton order. So nothing needs sorting by position.
#include "common.glsl"
#include "dense_level.glsl"

layout(std430, binding = 0) readonly buffer Items { Item items[]; };
// Each item's cube in this level, and in the one above. On the dense level these are by cube, and else by item.
layout(std430, binding = 1) writeonly buffer CubeIndices { uint cube_indices[]; };
layout(std430, binding = 2) readonly buffer ParentIndices { uint parent_indices[]; };
layout(std430, binding = 3) readonly buffer Parents { Cube parents[]; };
layout(std430, binding = 4) coherent buffer Cubes { Cube cubes[]; };

layout(location = 1) uniform uint last_brick;  // the region's side in bricks, less one
layout(location = 2) uniform uint dense_level; // 0 if no level is dense
layout(location = 3) uniform uint dense_side_bits;
layout(location = 4) uniform uint top_level;
#ifdef BRICKS
const uint level = 0u;
layout(location = 5) uniform uint finds_shared_cells;
#else
layout(location = 5) uniform uint level;
#endif

uint slot_of_index(uint index, uvec3 brick, uint on) {
    return dense_level != 0u && on == dense_level ? dense_cube_holding(brick, dense_level, dense_side_bits) : index;
}

uint find_cube(uint index, uvec3 brick) {
    if (level == top_level)
        return 0u;
    uint parent = parent_indices[slot_of_index(index, brick, level + 1u)];
    return parents[parent].before.x + count_bits_below(filled_of(parents[parent]), bit_in_level(brick, level + 1u));
}

void mark(uint cube, uint word, uint children) {
    if (children == 0u)
        return;
#ifdef BRICKS
    uint taken = atomicOr(cubes[cube].filled[word], children) & children;
    if (finds_shared_cells != 0u && taken != 0u)
        atomicOr(cubes[cube].shared_cells[word], taken);
#else
    // Above the bricks, many items meet in each word. Looking first spares nearly all of the atomics.
    if ((cubes[cube].filled[word] & children) != children)
        atomicOr(cubes[cube].filled[word], children);
#endif
}

void run(uint index) {
    Item item = items[index];
    if (is_empty(item.mask))
        return;
    uvec3 brick = brick_of(item.address) & last_brick;
    uint cube = find_cube(index, brick);
    cube_indices[slot_of_index(index, brick, level)] = cube;

    // In its own level an item has a whole mask; above, it is one bit.
    uvec2 children = item.mask;
#ifndef BRICKS
    children = level == dense_level ? children : mask_of_bit(bit_in_level(brick, level));
#endif
    mark(cube, 0u, children.x);
    mark(cube, 1u, children.y);
}
