// Offers a fragment's colour to each ray that sees it. cpu/kernels/vote.c describes a vote. This is a part of weigh.glsl.
#include "colour.glsl"
#include "texture.glsl"
#include "alpha_test.glsl"

// The corners' values times the nearest texel, and that texel's alpha.
vec4 nearest_value(Shading shading, vec3 corners) {
    vec2 uv = mat3x2(shading.uvs[0], shading.uvs[1], shading.uvs[2]) * corners;
    return vec4(corner_colours(shading) * corners, 1.0) *
           nearest(sampling_of(shading.first_texel, shading.size, shading.sampling), uv);
}

// Returns the sRGB colour at the point with these barycentric weights, and gives its alpha.
uint colour_at(uint triangle, vec3 corners, out float alpha) {
    Shading shading = load_shading(triangle);
    vec4 colour = nearest_value(shading, corners);
    uvec3 quantized = quantize(colour.rgb);
    if (sampled_channels != varying_channels) {
        ChannelShading emission = load_channel(triangle, VXL_EMISSION_CHANNEL);
        quantized = with_emission(quantized, quantize(emission.gain * nearest_value(emission.shading, corners).rgb));
    }
    alpha = 1.0 - dot(unpackUnorm4x8(shading.sampling).yzw, corners);
    AlphaTest alpha_test = load_alpha_test_if_any(triangle);
    if (alpha_test.rule != 0u)
        alpha *= min(alpha_left(alpha_test, corners), colour.a);
    return voxel_colour(quantized, 1.0) & 0xFFFFFFu;
}

void offer(uint word, uint colour, float weight, uint rank) {
    uint logarithm = uint(clamp((floatBitsToInt(weight) >> 21) - 4 * (127 - 15), 1, 63));
    if (weight > 0.0)
        atomicMax(depths[word], colour | logarithm << 24 | rank << 30);
}

// A fragment that no ray hits offers the colour of its middle to the first ray, as if that saw it.
void cast_votes(uint triangle, Rays rays, vec3 corner, Seen seen, Fragment fragment, uint first_vote) {
    bool counts_alike = seen.rank == VXL_UNSEEN;
    float without_hit = counts_alike ? area_without_hit(seen, fragment) : seen.weight;
    for (uint axis = 0u; axis < 3u; axis++) {
        AxisRays along = along_axis(rays, corner, axis);
        vec2 factors = counts_alike ? vec2(1.0) : vec2(seen.of_front[axis], seen.of_back[axis]);
        factors = (along.faces_up ? factors : factors.yx) * area_per_hit(rays);
        uvec2 seeing = uvec2(seen.from_above[axis], seen.from_below[axis]);
        for (uint left = seen.is_hit ? seeing.x | seeing.y : uint(axis == 0u); left != 0u; left &= left - 1u) {
            uint number = uint(findLSB(left));
            bool is_own = seen.is_hit && (seen.in_cell[axis] >> number & 1u) != 0u;
            float alpha;
            uint colour =
                colour_at(triangle, is_own ? corners_within_triangle(hit_of(along, number).xy) : fragment.corners, alpha);
            vec2 areas = vec2(seeing >> number & 1u) * factors * (is_own ? 1.0 : VXL_WEIGHT_BEYOND_CELL);
            vec2 offered = (seen.is_hit ? areas : vec2(without_hit, 0.0)) * alpha * float(VXL_RAYS);
            offer(first_vote + 2u * axis * VXL_RAYS + number, colour, offered.x, seen.rank);
            offer(first_vote + (2u * axis + 1u) * VXL_RAYS + number, colour, offered.y, seen.rank);
        }
    }
}
