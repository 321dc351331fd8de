// Turns the sums of each brick's shared cells into colours.
#include "elements.glsl"
#include "colour.glsl"

layout(std430, binding = 0) readonly buffer Bricks { Cube bricks[]; };
layout(std430, binding = 1) readonly buffer Sums { uvec4 sums[]; };
layout(std430, binding = 2) writeonly buffer Colours { uint colours[]; };

uint first_clear_word = OWN_VALUE(0); // see shade.glsl; 0 in a scene without alpha

float clear_area_of(uint cell) {
    uint word = first_clear_word + 2u * cell;
    uvec4 pairs = sums[word / 4u];
    uvec2 pair = (word & 2u) == 0u ? pairs.xy : pairs.zw;
    return float(pair.y) * 4294967296.0 + float(pair.x);
}

void run(uint index) {
    Cube brick = bricks[index];
    uvec2 shared_cells = shared_cells_of(brick);
    if (is_empty(shared_cells))
        return;
    uint cell = brick.before.z;
    do {
        vec4 sum = vec4(sums[2u * cell + 1u]) * 4294967296.0 + vec4(sums[2u * cell]);
        uint slot = brick.before.x + count_bits_below(filled_of(brick), take_bit(shared_cells));
        float alpha = 1.0;
        if (first_clear_word != 0u)
            alpha = sum.a / (sum.a + clear_area_of(cell));
        colours[slot] = voxel_colour(min(uvec3(sum.rgb / sum.a + 0.5), VXL_LINEAR_ONE), alpha);
        cell++;
    } while (!is_empty(shared_cells));
}
