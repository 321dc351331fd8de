// A batch's triangles. Their buffer has a section for each kind of record that the job needs: the shapes, then
// shading data, alpha tests, ids, planes and channels. voxelize/shading.h describes the records. Needs common.glsl.

// Passes read the buffer through a texture, which llvmpipe does over ten times as fast as it reads a storage buffer.
layout(binding = VXL_TRIANGLES_TEXTURE) uniform usamplerBuffer triangle_texture;

uvec4 load_unit(uint index) {
    return texelFetch(triangle_texture, int(index));
}

// vxl_triangle_shading
struct Shading {
    uvec4 colours; // linear, 16 bits each: red, green and blue of the corners a, b and c, but for the last
    uint blue_of_c;
    uint first_texel;
    uint size;
    uint sampling; // in the low byte, then the corners' transparencies
    vec2 uvs[3];
    vec2 tap_step;
};

const Shading NO_SHADING = Shading(uvec4(0u), 0u, 0u, 0u, 0u, vec2[](vec2(0.0), vec2(0.0), vec2(0.0)), vec2(0.0));

// vxl_channel_shading
struct ChannelShading {
    Shading shading;
    vec2 sharpness;
    float gain;
};

struct Layer {
    vec2 uvs[3];
    uint first_texel;
    uint size;
};

// vxl_alpha_test
struct AlphaTest {
    vec3 alphas;
    uint rule;
    Layer first, second;
};

// A corner in fixed point, and the bits of the float that follows it in vxl_triangle_shape.
ivec4 corner_of(uint triangle, uint corner) {
    return ivec4(load_unit(VXL_SHAPE_UNITS * triangle + corner));
}

Shading load_shading_at(uint at) {
    uvec4 words = load_unit(at + 1u);
    vec4 ab = uintBitsToFloat(load_unit(at + 2u)), rest = uintBitsToFloat(load_unit(at + 3u));
    return Shading(load_unit(at), words.x, words.y, words.z, words.w, vec2[](ab.xy, ab.zw, rest.xy), rest.zw);
}

Shading load_shading(uint triangle) {
    return load_shading_at(shadings_start + VXL_SHADING_UNITS * triangle);
}

mat3 corner_colours(Shading shading) {
    return mat3(unpackUnorm2x16(shading.colours.x), unpackUnorm2x16(shading.colours.y),
                unpackUnorm2x16(shading.colours.z), unpackUnorm2x16(shading.colours.w),
                unpackUnorm2x16(shading.blue_of_c).x);
}

// The channel must be one of `sampled_channels`.
uint first_unit_of_channel(uint triangle, uint channel) {
    uint record = triangle * uint(bitCount(sampled_channels)) + uint(bitCount(sampled_channels & (1u << channel) - 1u));
    return channels_start + VXL_CHANNEL_UNITS * record;
}

ChannelShading load_channel(uint triangle, uint channel) {
    uint at = first_unit_of_channel(triangle, channel);
    vec4 rest = uintBitsToFloat(load_unit(at + VXL_SHADING_UNITS));
    return ChannelShading(load_shading_at(at), rest.xy, rest.z);
}

// vxl_triangle_plane
vec4 load_plane(uint triangle) {
    return uintBitsToFloat(load_unit(planes_start + triangle));
}

Layer load_layer(uint at) {
    vec4 ab = uintBitsToFloat(load_unit(at));
    uvec4 rest = load_unit(at + 1u);
    return Layer(vec2[](ab.xy, ab.zw, uintBitsToFloat(rest.xy)), rest.z, rest.w);
}

AlphaTest load_alpha_test(uint triangle) {
    uint at = alpha_tests_start + VXL_ALPHA_TEST_UNITS * triangle;
    uvec4 first = load_unit(at);
    return AlphaTest(uintBitsToFloat(first.xyz), first.w, load_layer(at + 1u), load_layer(at + 3u));
}

// Its rule is 0 if the job has no alpha tests.
AlphaTest load_alpha_test_if_any(uint triangle) {
    AlphaTest alpha_test = load_alpha_test(alpha_tests_start != 0u ? triangle : 0u);
    alpha_test.rule = alpha_tests_start != 0u ? alpha_test.rule : 0u;
    return alpha_test;
}

bool has_alpha(uint triangle) {
    return load_shading(triangle).sampling > 0xFFu || load_alpha_test_if_any(triangle).rule != 0u;
}

uint load_id(uint triangle) {
    return load_unit(ids_start + triangle).x;
}

#ifdef WRITES_TRIANGLES
layout(std430, binding = 0) writeonly buffer Triangles { uvec4 triangle_units[]; };

void store_shading_at(uint at, Shading shading) {
    triangle_units[at] = shading.colours;
    triangle_units[at + 1u] = uvec4(shading.blue_of_c, shading.first_texel, shading.size, shading.sampling);
    triangle_units[at + 2u] = floatBitsToUint(vec4(shading.uvs[0], shading.uvs[1]));
    triangle_units[at + 3u] = floatBitsToUint(vec4(shading.uvs[2], shading.tap_step));
}

void store_channel(uint triangle, uint channel, ChannelShading record) {
    uint at = first_unit_of_channel(triangle, channel);
    store_shading_at(at, record.shading);
    triangle_units[at + VXL_SHADING_UNITS] = floatBitsToUint(vec4(record.sharpness, record.gain, 0.0));
}

void store_layer(uint at, Layer layer) {
    triangle_units[at] = floatBitsToUint(vec4(layer.uvs[0], layer.uvs[1]));
    triangle_units[at + 1u] = uvec4(floatBitsToUint(layer.uvs[2]), layer.first_texel, layer.size);
}

void store_alpha_test(uint triangle, AlphaTest alpha_test) {
    uint at = alpha_tests_start + VXL_ALPHA_TEST_UNITS * triangle;
    triangle_units[at] = uvec4(floatBitsToUint(alpha_test.alphas), alpha_test.rule);
    store_layer(at + 1u, alpha_test.first);
    store_layer(at + 3u, alpha_test.second);
}
#endif
