// Colours each item's cells. A cell that one triangle fills gets its colour at once. Only a shared cell has sums:
// colour times weight, and weight, each in two words, so that millions of triangles may share it. The weight is area
// times alpha. In a scene with alpha, the rest of the area is summed too, after all of those.
#include "elements.glsl"
#include "triangles.glsl"
#include "wide.glsl"
#include "colour.glsl"
#include "fragment.glsl"
#ifdef TEXTURED
#include "texture.glsl"
#endif
#ifdef HAS_ALPHA
#include "alpha_test.glsl"
#endif

layout(std430, binding = 1) readonly buffer Items { Item items[]; };
layout(std430, binding = 2) readonly buffer CubeIndices { uint cube_indices[]; };
layout(std430, binding = 3) readonly buffer Bricks { Cube bricks[]; };
layout(std430, binding = 4) writeonly buffer Colours { uint colours[]; };
layout(std430, binding = 5) buffer Sums { uint sums[]; }; // for each cell, four low words and four high ones

void add_to_sum(uint word, uint to_high_word, uint low, uint high) {
    high += uint(atomicAdd(sums[word], low) + low < low);
    if (high != 0u)
        atomicAdd(sums[word + to_high_word], high);
}

uint weight_of(float area) {
    return uint(clamp(area, 0.0, 2.0) * float(VXL_WEIGHT_OF_CELL_FACE));
}

#ifdef HAS_ALPHA
uint first_clear_word = OWN_VALUE(0); // two for each cell

// Takes the texture's colour, and the surface's area and alpha, from the samples that are not cut away.
void apply_alpha_test(AlphaTest alpha_test, TriangleFrame frame, vec3 cell, Sampling sampling, mat3x2 uvs,
                      inout vec3 linear, inout float area, inout float alpha) {
    vec4 sum = vec4(0.0);
    float hits = 0.0;
    for (uint i = 0u; i < (alpha_test.rule != 0u ? SAMPLES : 0u); i++) {
        vec3 corners = sample_corners(frame, cell, i);
        float left = alpha_left(alpha_test, corners);
        sum += max(left, 1e-9) * vec4(nearest(sampling, uvs * corners).rgb, 1.0);
        hits += left > 0.0 ? 1.0 : 1e-9;
    }
    if (alpha_test.rule == 0u)
        return;
    bool blends = (alpha_test.rule & VXL_ALPHA_TEST_BLENDS) != 0u;
    linear *= sum.rgb / sum.a;
    area *= (blends ? hits : sum.a) / float(SAMPLES);
    alpha *= blends ? sum.a / hits : 1.0;
}
#endif

mat3 corner_colours(Shading shading) {
    return mat3(unpackUnorm2x16(shading.colours.x), unpackUnorm2x16(shading.colours.y),
                unpackUnorm2x16(shading.colours.z), unpackUnorm2x16(shading.colours.w),
                unpackUnorm2x16(shading.blue_of_c).x);
}

// Returns the triangle's linear colour and alpha in a cell. The alpha test may lessen the fragment's area.
vec4 colour_in_cell(uint triangle, TriangleFrame frame, vec2 sharpness, vec3 cell, inout Fragment fragment) {
    vec3 linear = vec3(1.0);
    float alpha = 1.0;
#ifdef TEXTURED
    Shading shading = load_shading(triangle);
    mat3x2 uvs = mat3x2(shading.uvs[0], shading.uvs[1], shading.uvs[2]);
    Sampling sampling = sampling_of(shading.first_texel, shading.size, shading.sampling);
    sampling.taps = (shading.sampling & 0xFFu) >> 2u * VXL_SAMPLING_WRAP_BITS;
    sampling.tap_step = shading.tap_step;
    sampling.sharpness = sharpness;
    linear = filtered(sampling, uvs * fragment.corners, fragment.width);
#endif
    // The colours are loaded only now, so that they take no registers while the texture is sampled.
    linear *= corner_colours(load_shading(triangle)) * fragment.corners;
#ifdef HAS_ALPHA
    alpha -= dot(unpackUnorm4x8(shading.sampling).yzw, fragment.corners);
    AlphaTest alpha_test = load_alpha_test(alpha_tests_start != 0u ? triangle : 0u);
    alpha_test.rule = alpha_tests_start != 0u ? alpha_test.rule : 0u;
    apply_alpha_test(alpha_test, frame, cell, sampling, uvs, linear, fragment.area, alpha);
#endif
    return vec4(linear, alpha);
}

void add_to_shared_cell(uint cell, uvec3 colour, float alpha, float area) {
    // A fragment whose area is estimated as 0 must still contribute its alpha.
    area = alpha < 1.0 ? max(area, 256.0 / float(VXL_WEIGHT_OF_CELL_FACE)) : area;
    uint weight = max(weight_of(area * alpha), 1u);
    uvec3 high, low;
    umulExtended(colour, uvec3(weight), high, low); // not with a constant 1: Mesa 22 miscompiles that
    add_to_sum(8u * cell, 4u, low.r, high.r);
    add_to_sum(8u * cell + 1u, 4u, low.g, high.g);
    add_to_sum(8u * cell + 2u, 4u, low.b, high.b);
    add_to_sum(8u * cell + 3u, 4u, weight, 0u);
#ifdef HAS_ALPHA
    if (alpha < 1.0)
        add_to_sum(first_clear_word + 2u * cell, 1u, weight_of(area * (1.0 - alpha)), 0u);
#endif
}

void run(uint index) {
    index += (cube_indices[index] >> CUBE_INDEX_BITS) - gl_LocalInvocationID.x;
    Item item = items[index];
    if (is_empty(item.mask))
        return;
    Cube brick = bricks[cube_indices[index] & CUBE_INDEX_MASK];
    uint triangle = triangle_of(item.address);
    ivec4 a = corner_of(triangle, 0u), b = corner_of(triangle, 1u), c = corner_of(triangle, 2u);
    ivec3 corner = ivec3(brick_of(item.address)) * 4 * VXL_FIXED_ONE;
    TriangleFrame frame = frame_of(a.xyz - corner, b.xyz - corner, c.xyz - corner, intBitsToFloat(a.w));
    do {
        uint bit = take_bit(item.mask);
        vec3 cell = vec3(child_at(bit));
        Fragment fragment = estimate_fragment(frame, cell);
        // bit / 64 is 0, but compilers do not see that. So they load the triangle's shading data for each cell, and
        // do not hold them in some 20 registers throughout the loop.
        vec4 colour = colour_in_cell(triangle + bit / 64u, frame, intBitsToFloat(ivec2(b.w, c.w)), cell, fragment);
        uvec3 quantized = quantize(colour.rgb);
        if (has_bit(shared_cells_of(brick), bit))
            add_to_shared_cell(brick.before.z + count_bits_below(shared_cells_of(brick), bit), quantized, colour.a,
                               fragment.area);
        else
            colours[brick.before.x + count_bits_below(filled_of(brick), bit)] = voxel_colour(quantized, colour.a);
    } while (!is_empty(item.mask));
}
