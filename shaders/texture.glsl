// Samples the scene's texels, which lie in one array texture. We wrap and filter them ourselves, so any number of
// textures of any size take one binding, and every device filters alike.

layout(binding = 0) uniform sampler2DArray texel_store; // sRGB, so fetches are linear

struct Sampling {
    uint first_texel;
    ivec2 size;
    uvec2 wrap;
    int folded_rows;
    uint taps;
    vec2 tap_step;
    vec2 sharpness; // 1 over the width of a tap, in texels; 1 is bilinear
};

vec4 texel(Sampling s, int x, int y) {
    uint index = s.first_texel + uint((y < s.folded_rows ? y + s.size.y : y) * s.size.x + x);
    uint row = index >> VXL_STORE_WIDTH_BITS;
    ivec3 place = ivec3(index & (1u << VXL_STORE_WIDTH_BITS) - 1u, row & (1u << VXL_STORE_HEIGHT_BITS) - 1u,
                        row >> VXL_STORE_HEIGHT_BITS);
    return texelFetch(texel_store, place, 0);
}

// `wraps` has the two modes in its lowest bits.
Sampling sampling_of(uint first_texel, uint size, uint wraps) {
    uvec2 wrap = uvec2(wraps, wraps >> VXL_SAMPLING_WRAP_BITS) & 3u;
    bool is_folded = wrap.y == VXL_SAMPLING_FOLDED;
    wrap.y = is_folded ? VXL_SAMPLING_REPEAT : wrap.y;
    return Sampling(first_texel, ivec2(size & 0xFFFFu, size >> 16), wrap, is_folded ? int(size >> 17) : 0, 0u,
                    vec2(0.0), vec2(0.0));
}

// Applies the wrap modes, which gives coordinates from 0 to 1.
vec2 wrapped(Sampling s, vec2 uv) {
    uv = mix(uv, 1.0 - abs(1.0 - 2.0 * fract(0.5 * uv)), equal(s.wrap, uvec2(VXL_SAMPLING_MIRROR)));
    return clamp(mix(uv, fract(uv), equal(s.wrap, uvec2(VXL_SAMPLING_REPEAT))), 0.0, 1.0);
}

// Opaque white where there is no texture.
vec4 nearest(Sampling s, vec2 uv) {
    ivec2 place = max(min(ivec2(wrapped(s, uv) * vec2(s.size)), s.size - 1), 0);
    return s.size.x == 0 ? vec4(1.0) : texel(s, place.x, place.y);
}

// The mean over a rectangle of at most one texel, where each texel is a flat square of colour.
vec3 tap(Sampling s, vec2 uv) {
    bvec2 repeats = equal(s.wrap, uvec2(VXL_SAMPLING_REPEAT));
    vec2 place = wrapped(s, uv) * vec2(s.size) - 0.5;
    // A step past the border leads to the other side of a texture that repeats, and otherwise back.
    ivec2 step_back = mix(ivec2(1), s.size, repeats);
    ivec2 low = ivec2(floor(place)), high = low + 1;
    low = mix(low, low + step_back, lessThan(low, ivec2(0)));
    high = mix(high, high - step_back, greaterThanEqual(high, s.size));
    vec2 blend = clamp((fract(place) - 0.5) * s.sharpness + 0.5, 0.0, 1.0);
    return mix(mix(texel(s, low.x, low.y), texel(s, high.x, low.y), blend.x),
               mix(texel(s, low.x, high.y), texel(s, high.x, high.y), blend.x), blend.y).rgb;
}

// `width` narrows the footprint from that of a whole cell.
vec3 filtered(Sampling s, vec2 uv, float width) {
    if (s.taps == 0u)
        return vec3(1.0);
    s.tap_step *= width;
    s.sharpness /= width;
    vec3 sum = vec3(0.0);
    uv -= 0.5 * (float(s.taps) - 1.0) * s.tap_step;
    uint taken = 0u;
    do
        sum += tap(s, uv + float(taken) * s.tap_step);
    while (++taken < s.taps);
    return sum / float(s.taps);
}
