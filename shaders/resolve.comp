#version 450 core
// Turns the sums of each brick's contested cells into leaves.
#include "common.glsl"
#include "colour.glsl"

layout(std430, binding = 0) readonly buffer Bricks { Cube bricks[]; };
layout(std430, binding = 1) readonly buffer Sums { uvec4 sums[]; };
layout(std430, binding = 2) writeonly buffer Colours { uint colours[]; };

void main() {
    uint index;
    if (!take_element(index))
        return;
    Cube brick = bricks[index];
    uvec2 contested = contested_of(brick);
    for (uint cell = brick.before.z; !is_empty(contested); cell++) {
        vec4 sum = vec4(sums[2u * cell + 1u]) * 4294967296.0 + vec4(sums[2u * cell]);
        uint slot = brick.before.x + count_bits_below(filled_of(brick), take_bit(contested));
        colours[slot] = leaf_of(min(uvec3(sum.rgb / sum.a + 0.5), VXL_LINEAR_ONE));
    }
}
