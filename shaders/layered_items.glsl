// What the passes of the seen colour that take items share. Needs common.glsl.
#include "layers.glsl"

layout(std430, binding = 1) readonly buffer Items { Item items[]; };
// Each item's brick, and from `weights_start` on, where the weights of its cells start.
layout(std430, binding = 2) buffer CubeIndices { uint cube_indices[]; };
layout(std430, binding = 3) readonly buffer Bricks { Cube bricks[]; };

uint shared_cell_at(Cube brick, uint bit) {
    return brick.before.z + count_bits_below(shared_cells_of(brick), bit);
}

ivec3 cell_at(Item item, uint bit) {
    return ivec3(4u * brick_of(item.address) + child_at(bit));
}

// The item's cells that have layers.
uvec2 cells_with_layers(Item item, Cube brick) {
    uvec2 found = uvec2(0u);
    for (uvec2 left = item.mask & shared_cells_of(brick); !is_empty(left);) {
        uint bit = take_bit(left);
        found |= number_of(shared_cell_at(brick, bit)) != 0u ? mask_of_bit(bit) : uvec2(0u);
    }
    return found;
}
