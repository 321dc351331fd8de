// Finds the cells that each item's triangle enters within its brick, and marks the item on the dense levels.
#include "elements.glsl"
#include "triangles.glsl"
#include "wide.glsl"
#include "overlap.glsl"
#include "dense_levels.glsl"
#ifdef ALPHA_TESTED
#include "fragment.glsl"
#include "texture.glsl"
#include "alpha_test.glsl"

// Returns the cells of the mask that pass the alpha test.
uvec2 cut_out(uvec2 address, Triangle t, uvec2 mask) {
    AlphaTest alpha_test = load_alpha_test(triangle_of(address));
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

void run(uint index) {
    uvec2 address = items[index].address;
    Triangle t = load_triangle(triangle_of(address));
    uvec2 mask = cell_mask(t, load_overlap(triangle_of(address)), 4 * ivec3(brick_of(address)));
#ifdef ALPHA_TESTED
    mask = cut_out(address, t, mask);
#endif
    items[index].mask = mask;
    if (!is_empty(mask))
        mark_dense_levels(address);
}
