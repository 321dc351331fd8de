// Colours each item's cells. A cell that one triangle fills gets its colour at once. Only a shared cell has sums:
// colour times weight, and weight, each in two words, so that millions of triangles may share it. The weight is area
// times alpha. In a scene with alpha, the rest of the area is summed too, after all of those. The form with CHANNELS
// makes any one channel in the same way.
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
#ifdef CHANNELS
#include "channels.glsl"
#include "exposure.glsl"

uint channel = OWN_VALUE(1);
#else
const uint channel = 0u;
#endif

layout(std430, binding = 0) readonly buffer AllLayers { uvec2 layers[]; }; // see layers.glsl
layout(std430, binding = 1) readonly buffer Items { Item items[]; };
layout(std430, binding = 2) readonly buffer CubeIndices { uint cube_indices[]; };
layout(std430, binding = 3) readonly buffer Bricks { Cube bricks[]; };
layout(std430, binding = 4) writeonly buffer Colours { uint colours[]; };
layout(std430, binding = 5) buffer Sums { uint sums[]; }; // for each cell, four low words and four high ones
layout(std430, binding = 6) readonly buffer Weights { uint weights[]; };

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

#ifdef TEXTURED
Sampling filtering_of(Shading shading, vec2 sharpness) {
    Sampling sampling = sampling_of(shading.first_texel, shading.size, shading.sampling);
    sampling.taps = (shading.sampling & 0xFFu) >> 2u * VXL_SAMPLING_WRAP_BITS;
    sampling.tap_step = shading.tap_step;
    sampling.sharpness = sharpness;
    return sampling;
}
#endif

// Returns the triangle's linear colour and alpha in a cell. The alpha test may lessen the fragment's area.
vec4 colour_in_cell(uint triangle, TriangleFrame frame, vec2 sharpness, vec3 cell, inout Fragment fragment) {
    vec3 linear = vec3(1.0);
    float alpha = 1.0;
#ifdef TEXTURED
    Shading shading = load_shading(triangle);
    mat3x2 uvs = mat3x2(shading.uvs[0], shading.uvs[1], shading.uvs[2]);
    Sampling sampling = filtering_of(shading, sharpness);
    sampling.taps = channel == 0u ? sampling.taps : 0u; // another channel needs only the alpha
    linear = filtered(sampling, uvs * fragment.corners, fragment.width);
#endif
    // The colours are loaded only now, so that they take no registers while the texture is sampled.
    linear *= corner_colours(load_shading(triangle)) * fragment.corners;
#ifdef HAS_ALPHA
    alpha -= dot(unpackUnorm4x8(shading.sampling).yzw, fragment.corners);
    apply_alpha_test(load_alpha_test_if_any(triangle), frame, cell, sampling, uvs, linear, fragment.area, alpha);
#endif
    return vec4(linear, alpha);
}

#ifdef CHANNELS
// The parts of this pass's channel, or the colour with its emission.
uvec3 parts_in_cell(uint triangle, Fragment fragment, uvec3 colour, bool is_reversed) {
    ChannelShading record = load_channel(triangle, channel == 0u ? VXL_EMISSION_CHANNEL : channel);
    vec2 uv = mat3x2(record.shading.uvs[0], record.shading.uvs[1], record.shading.uvs[2]) * fragment.corners;
    vec3 texels = filtered(filtering_of(record.shading, record.sharpness), uv, fragment.width);
    uvec3 parts = quantize(record.gain * texels * (corner_colours(record.shading) * fragment.corners));
    return channel == 0u ? with_emission(colour, parts)
                         : channel == VXL_NORMAL_CHANNEL && is_reversed ? VXL_LINEAR_ONE - parts : parts;
}
#endif

// In a cell with layers, a fragment counts by its weight, and not by its area. That becomes negative if others in the
// cell have a higher rank.
void apply_weight(uint cell, uint weight_index, inout float area, inout bool is_reversed) {
    uint rank = weights_start != 0u ? layers[cell].y >> 30 : VXL_UNSEEN;
    if (rank == VXL_UNSEEN)
        return;
    uint word = weights[weight_index];
    area = word >> 30 == rank ? uintBitsToFloat((word & 0x1FFFFFFFu) << 2) : -1.0;
    is_reversed = (word >> 29 & 1u) != 0u;
}

void add_to_shared_cell(uint cell, uvec3 colour, float alpha, float area) {
    if (area < 0.0)
        return;
    // A fragment whose area is estimated as 0 must still contribute its alpha.
    area = alpha < 1.0 ? max(area, 256.0 / float(VXL_WEIGHT_OF_CELL_FACE)) : area;
    uint weight = max(weight_of(area * alpha), 1u);
    uvec3 high, low;
    umulExtended(colour, uvec3(weight), high, low); // not with a constant 1: Mesa 22 miscompiles that
    add_to_sum(8u * cell, 4u, low.r, high.r);
    add_to_sum(8u * cell + 1u, 4u, low.g, high.g);
    add_to_sum(8u * cell + 2u, 4u, low.b, high.b);
    add_to_sum(8u * cell + 3u, 4u, weight, 0u);
#ifdef CHANNELS
    // A normal's two words keep that of the heaviest fragment, under the logarithm of that weight.
    if (channel == VXL_NORMAL_CHANNEL)
        atomicMax(sums[first_clear_word + 2u * cell], uint(findMSB(weight) + 1) << 24 | value_of(channel, colour));
#endif
#ifdef HAS_ALPHA
    if (alpha < 1.0 && channel == 0u)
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
    uint weight_index = cube_indices[weights_start + index];
#ifdef CHANNELS
    bool is_from_behind = is_seen_from_behind(triangle, channel == VXL_NORMAL_CHANNEL);
#else
    const bool is_from_behind = false;
#endif
    do {
        uint bit = take_bit(item.mask);
        vec3 cell = vec3(child_at(bit));
        Fragment fragment = estimate_fragment(frame, cell);
        bool is_shared = has_bit(shared_cells_of(brick), bit), is_reversed = is_from_behind;
        uint place = is_shared ? brick.before.z + count_bits_below(shared_cells_of(brick), bit)
                               : brick.before.x + count_bits_below(filled_of(brick), bit);
        if (is_shared)
            apply_weight(place, weight_index, fragment.area, is_reversed);
        weight_index++;
        // bit / 64 is 0, but compilers do not see that. So they load the triangle's shading data for each cell, and
        // do not hold them in some 20 registers throughout the loop.
        vec4 colour = colour_in_cell(triangle + bit / 64u, frame, intBitsToFloat(ivec2(b.w, c.w)), cell, fragment);
        uvec3 quantized = quantize(colour.rgb);
#ifdef CHANNELS
        quantized = parts_in_cell(triangle + bit / 64u, fragment, quantized, is_reversed);
        uint value = channel == 0u ? voxel_colour(quantized, colour.a) : value_of(channel, quantized);
#else
        uint value = voxel_colour(quantized, colour.a);
#endif
        if (is_shared)
            add_to_shared_cell(place, quantized, colour.a, fragment.area);
        else
            colours[place] = value;
    } while (!is_empty(item.mask));
}
