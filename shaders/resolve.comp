// Turns the sums of each brick's shared cells into colours, or the values of another channel.
#include "elements.glsl"
#include "colour.glsl"
#include "channels.glsl"

layout(std430, binding = 0) readonly buffer Bricks { Cube bricks[]; };
layout(std430, binding = 1) readonly buffer Sums { uvec4 sums[]; };
layout(std430, binding = 2) writeonly buffer Colours { uint colours[]; };

uint first_clear_word = OWN_VALUE(0); // see shade.glsl; 0 in a job without alpha or normals
uint channel = OWN_VALUE(1);

uvec2 clear_words_of(uint cell) {
    uint word = first_clear_word + 2u * cell;
    uvec4 pairs = sums[word / 4u];
    return (word & 2u) == 0u ? pairs.xy : pairs.zw;
}

// The normals of a thin wall that is seen from both sides cancel. It then gets its heaviest fragment's, turned upward,
// so that all of the wall's voxels agree.
uint resolve_normal(vec3 mean, uint heaviest) {
    vec3 other = unpackSnorm4x8(heaviest).xyz;
    other = dot(other, vec3(VXL_UPWARD)) < 0.0 ? -other : other;
    return packed_normal(length(mean) < VXL_SHORTEST_MEAN_NORMAL ? other : mean);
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
        uvec2 clear = first_clear_word != 0u ? clear_words_of(cell) : uvec2(0u);
        uvec3 mean = min(uvec3(sum.rgb / sum.a + 0.5), VXL_LINEAR_ONE);
        if (channel == 0u)
            colours[slot] = voxel_colour(mean, sum.a / (sum.a + (float(clear.y) * 4294967296.0 + float(clear.x))));
        else if (channel == VXL_NORMAL_CHANNEL)
            colours[slot] = resolve_normal(normal_of_parts(sum.rgb / sum.a), clear.x);
        else
            colours[slot] = value_of(channel, mean);
        cell++;
    } while (!is_empty(shared_cells));
}
