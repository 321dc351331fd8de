// Finds the cells that each item's triangle enters within its brick, and marks the item on the dense level.
#include "common.glsl"
#include "wide.glsl"
#include "overlap.glsl"
#include "dense_level.glsl"
#ifdef ALPHA_TESTED
#include "fragment.glsl"
#include "texture.glsl"
#include "alpha_test.glsl"

// Returns the cells of the mask that pass the alpha test.
uvec2 cut_out(uvec2 address, Triangle t, uvec2 mask) {
    AlphaTest alpha_test = alpha_tests[triangle_of(address)];
    if (alpha_test.rule == 0u)
        return mask;
    ivec3 corner = ivec3(brick_of(address)) * 4 * VXL_FIXED_ONE;
    TriangleFrame frame = frame_of(t.a - corner, t.b - corner, t.c - corner, 0.0);
    uvec2 kept = mask;
    while (!is_empty(mask)) {
        uint bit = take_bit(mask);
        uint misses = 0u;
        while (misses < SAMPLES && alpha_left(alpha_test, sample_corners(frame, vec3(child_at(bit)), misses)) == 0.0)
            misses++;
        kept ^= misses == SAMPLES ? mask_of_bit(bit) : uvec2(0u);
    }
    return kept;
}
#endif

layout(std430, binding = 1) buffer Items { Item items[]; };
layout(std430, binding = 2) coherent buffer DenseMasks { uint dense_words[]; }; // masks

layout(location = 7) uniform uint last_brick;  // the region's side in bricks, less one
layout(location = 8) uniform uint dense_level; // 0 if the region is a single brick
layout(location = 9) uniform uint dense_side_bits;

void mark_dense_cube(uvec2 address) {
    uvec3 brick = brick_of(address) & last_brick;
    uint bit = bit_in_level(brick, dense_level);
    uint word = 2u * dense_cube_holding(brick, dense_level, dense_side_bits) + (bit >> 5), flag = 1u << (bit & 31u);
    // Many items meet in each word. Looking first spares most of the atomics.
    if ((dense_words[word] & flag) == 0u)
        atomicOr(dense_words[word], flag);
}

void run(uint index) {
    uvec2 address = items[index].address;
    Triangle t = load_triangle(triangle_of(address));
    uvec2 mask = overlap_mask(t, 4 * ivec3(brick_of(address)), 0);
#ifdef ALPHA_TESTED
    mask = cut_out(address, t, mask);
#endif
    items[index].mask = mask;
    if (dense_level != 0u && !is_empty(mask))
        mark_dense_cube(address);
}
