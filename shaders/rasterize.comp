#version 450 core
// Finds the cells that each item's triangle enters within its brick.
#include "common.glsl"
#include "overlap.glsl"

layout(std430, binding = 1) buffer Items { Item items[]; };

void main() {
    uint index;
    if (!take_element(index))
        return;
    uvec2 address = items[index].address;
    items[index].mask = overlap_mask(load_triangle(triangle_of(address)), 4 * ivec3(brick_of(address)), 0);
}
