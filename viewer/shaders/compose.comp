// Puts colour, light, translucent voxels and bounds together, and averages the result with the samples before
// it.
#include "pass.glsl"
#include "pixels.glsl"
#include "shading.glsl"

layout(binding = 2, rg32ui) readonly uniform uimage2D lights;
layout(binding = 3, rgba8) uniform image2D picture;

const vec3 BOUNDS_COLOUR = vec3(1.0, 0.55, 0.05);

vec3 light_at(ivec2 pixel, float depth) {
    float tolerance = 6.0 * pixel_side_at(depth);
    vec2 openness = vec2(0.0);
    for (int tap = 0; tap < 9; tap++) {
        uvec2 texel = imageLoad(lights, within_pane(pixel + ivec2(tap % 3, tap / 3) - 1)).xy;
        if (abs(uintBitsToFloat(texel.y) - depth) <= tolerance)
            openness += vec2(unpackUnorm4x8(texel.x).z, 1.0);
    }
    vec2 own = unpackUnorm4x8(imageLoad(lights, pixel).x).xy;
    float open = openness.x / openness.y;
    return light_from(own.x * mix(open, 1.0, 0.6), own.y * open);
}

// How much of the pixel the volume's edges cover, in front of `depth`.
float bounds_at(ivec2 pixel, float depth) {
    Ray ray = ray_through(pixel);
    float cover = 0.0;
    for (int edge = 0; edge < bounds_edges; edge++) {
        vec3 along = vec3(equal(ivec3(edge / 4), ivec3(0, 1, 2)));
        vec3 corner = (float(edge & 1) * along.zxy + float(edge >> 1 & 1) * along.yzx) * volume;
        vec3 to_corner = corner - camera.eye - ray.from_eye;
        vec3 across = ray.direction * (1.0 - along);
        float nearest = dot(to_corner, across) / max(dot(across, across), 1e-12);
        vec3 point = nearest * ray.direction - to_corner;
        float gap = distance(point, clamp(point, vec3(0.0), along * volume));
        float width = pixel_side_at(nearest) * max(1.0, float(pane.w) / 900.0);
        if (nearest > 0.0 && nearest < depth + 3.0 * width)
            cover = max(cover, clamp(1.25 - gap / width, 0.0, 1.0));
    }
    return cover;
}

void main() {
    ivec2 pixel;
    if (!find_pixel(pixel))
        return;
    uvec4 surface = imageLoad(surfaces, pixel);
    float depth = imageLoad(depths, pixel).x;
    bool is_empty = surface.x >> 24 == BACKGROUND;
    vec3 colour = linear_of(is_empty ? background : surface.x);
    if (surface.x >> 24 == VOXEL ? lights_voxels : surface.x >> 24 == MODEL && !is_flat)
        colour = lit(colour, light_at(pixel, depth));
    vec4 translucent = vec4(unpackHalf2x16(surface.z), unpackHalf2x16(surface.w));
    colour = min(translucent.rgb + (1.0 - translucent.a) * colour, 1.0);
    colour = mix(colour, BOUNDS_COLOUR, bounds_at(pixel, depth));
    if (sample_number > 0)
        colour = mix(to_linear(imageLoad(picture, pixel).rgb), colour, 1.0 / float(sample_number + 1));
    // Rounded here, since a device may round either way when it stores.
    imageStore(picture, pixel, vec4(round(255.0 * to_srgb(colour)) / 255.0, 1.0));
}
