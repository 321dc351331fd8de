// The distance or the coverage on the cutting plane. A texel has a colour, and the distance in line spacings.

layout(binding = 4) uniform usampler2D slice;

// The part of a vector along the slice's rows, from row to row, and across the plane.
vec3 in_slice(vec3 vector) {
    return cut_normal.x != 0 ? vector.yzx : cut_normal.y != 0 ? vector.zxy : vector;
}

// Where the pixel's ray meets the plane: the place in cells, and the depth.
vec3 meet_plane(ivec2 pixel) {
    Ray ray = ray_through(pixel);
    vec3 start = in_slice(camera.eye + ray.from_eye);
    vec3 direction = in_slice(ray.direction);
    float depth = direction.z != 0.0 ? (slice_plane - start.z) / direction.z : -1.0;
    return vec3(start.xy + depth * direction.xy, depth);
}

bool is_on_slice(vec3 met) {
    return slice_stride > 0.0 && met.z > 0.0 && all(greaterThanEqual(met.xy, vec2(0.0))) &&
           all(lessThan(met.xy, in_slice(volume).xy));
}

vec4 slice_texel(ivec2 at) {
    uvec2 texel = texelFetch(slice, clamp(at, ivec2(0), textureSize(slice, 0) - 1), 0).xy;
    return vec4(unpackUnorm4x8(texel.x).rgb, uintBitsToFloat(texel.y));
}

// How much of the pixel a line covers, if it is `gap` away and the distance changes by `slope` in a pixel.
float line_cover(float gap, float slope, float half_width) {
    return slope > 0.0
               ? clamp(half_width * max(1.0, float(pane.w) / 900.0) + 0.5 - abs(gap) / slope, 0.0, 1.0)
               : 0.0;
}

// A distance is interpolated between the cells' centres, and has lines. Otherwise each cell has one colour.
uint slice_colour(ivec2 pixel, vec2 place) {
    if (slice_lines == 0.0)
        return packUnorm4x8(vec4(slice_texel(ivec2(place / slice_stride)).rgb, 0.0));
    vec2 among_texels = (place - 0.5) / slice_stride;
    ivec2 first = ivec2(floor(among_texels));
    vec2 share = among_texels - vec2(first);
    vec4 a = slice_texel(first);
    vec4 b = slice_texel(first + ivec2(1, 0));
    vec4 c = slice_texel(first + ivec2(0, 1));
    vec4 d = slice_texel(first + ivec2(1, 1));
    vec4 own = mix(mix(a, b, share.x), mix(c, d, share.x), share.y);
    vec2 gradient =
        vec2(mix(b.w - a.w, d.w - c.w, share.y), mix(c.w - a.w, d.w - b.w, share.x)) / slice_stride;
    float slope = length(vec2(dot(gradient, meet_plane(pixel + ivec2(1, 0)).xy - place),
                              dot(gradient, meet_plane(pixel + ivec2(0, 1)).xy - place)));
    // Lines fade out where they would be only a few pixels apart, and the band's own edge has none.
    float line = round(own.w);
    float strength = abs(line) < slice_lines - 0.01 ? 0.4 * (1.0 - smoothstep(0.2, 0.4, slope)) : 0.0;
    float cover = max(strength * line_cover(own.w - line, slope, 0.5), line_cover(own.w, slope, 1.0));
    return packUnorm4x8(vec4(own.rgb * (1.0 - cover), 0.0));
}
