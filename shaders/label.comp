// Finds the least and the greatest id among the triangles that fill each voxel.
#include "elements.glsl"
#include "triangles.glsl"

layout(std430, binding = 1) readonly buffer Items { Item items[]; };
layout(std430, binding = 2) readonly buffer CubeIndices { uint cube_indices[]; };
layout(std430, binding = 3) readonly buffer Bricks { Cube bricks[]; };
layout(std430, binding = 4) buffer Ids { uint ids[]; }; // vxl_voxel_ids

void run(uint index) {
    Item item = items[index];
    if (is_empty(item.mask))
        return;
    Cube brick = bricks[cube_indices[index] & CUBE_INDEX_MASK];
    uint id = load_id(triangle_of(item.address)) - 1u;
    do {
        uint voxel = brick.before.x + count_bits_below(filled_of(brick), take_bit(item.mask));
        atomicMin(ids[2u * voxel], id);
        atomicMin(ids[2u * voxel + 1u], ~id);
    } while (!is_empty(item.mask));
}
