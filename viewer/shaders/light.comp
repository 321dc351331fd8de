// How much sun and sky reach each pixel's surface. Voxels get a shadow ray and the model a shadow map. Both
// get their ambient occlusion from the depths around the pixel, after McGuire et al. 2012.
#include "pass.glsl"
#include "pixels.glsl"
#include "shading.glsl"
#include "voxels.glsl"

layout(binding = 2, rg32ui) writeonly uniform uimage2D lights; // sun, sky and openness in bytes; depth
layout(binding = 1) uniform sampler2DShadow shadow_map;

const int OCCLUSION_TAPS = 8;
const float OCCLUSION_RADIUS = 0.05; // of the pane's height
const float GOLDEN_ANGLE = 2.399963;

// The position of a pixel's surface, relative to the eye.
vec3 position_at(ivec2 pixel) {
    pixel = within_pane(pixel);
    Ray ray = ray_through(pixel);
    return ray.from_eye + min(imageLoad(depths, pixel).x, 4.0 * camera.reach) * ray.direction;
}

// The difference between both neighbours, or from just one if the other lies on another surface.
vec3 tangent_at(ivec2 pixel, ivec2 step, vec3 position) {
    vec3 ahead = position_at(pixel + step) - position;
    vec3 behind = position - position_at(pixel - step);
    float ratio = (dot(ahead, ahead) + 1e-9) / (dot(behind, behind) + 1e-9);
    return ratio > 4.0 ? behind : ratio < 0.25 ? ahead : ahead + behind;
}

vec3 normal_from_depths(ivec2 pixel, int spacing, vec3 position, vec3 otherwise) {
    vec3 normal =
        cross(tangent_at(pixel, ivec2(spacing, 0), position), tangent_at(pixel, ivec2(0, spacing), position));
    return length(normal) > 0.0 ? normalize(normal) : otherwise;
}

// Each pixel of a 3x3 square turns the taps differently, and compose.comp averages that square.
float openness_at(ivec2 pixel, vec3 position, vec3 normal, float pixel_side, float roughness) {
    ivec2 in_square = (pixel - pane.xy) % 3;
    float phase = (float((in_square.x * 4 + in_square.y * 3) % 9) + 0.25 * float(sample_number)) / 9.0;
    float radius = OCCLUSION_RADIUS * float(pane.w);
    vec2 way = vec2(cos(phase * 25.13274), sin(phase * 25.13274));
    float occlusion = 0.0;
    for (int tap = 0; tap < OCCLUSION_TAPS; tap++) {
        float along = (float(tap) + phase) / float(OCCLUSION_TAPS);
        vec3 to = position_at(pixel + ivec2(round(way * (1.0 + radius * along * along)))) - position;
        float span = length(to) + 1e-9;
        float rise = (dot(to, normal) - roughness) / span - 0.1;
        occlusion += max(rise, 0.0) * clamp(2.0 - span / (radius * pixel_side), 0.0, 1.0);
        way = mat2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE)) * way;
    }
    return max(1.0 - 2.2 * occlusion / float(OCCLUSION_TAPS), 0.15);
}

float sun_through_voxels(vec3 from, float far) {
    vxl_walk walk = walk_from(from, -sun.forward, far);
    float passing = 1.0;
    vxl_hit hit;
    vxl_hit before = NO_HIT;
    uint record;
    while (next_voxel(walk, hit, record)) {
        passing *= 1.0 - opacity_of(hit, before);
        if (passing < NEARLY_DARK)
            break;
        before = hit;
    }
    return passing;
}

float sun_past_model(vec3 point, vec3 normal) {
    float texel_side = 2.0 * max(sun.half_width, sun.half_height) / float(textureSize(shadow_map, 0).x);
    vec3 lifted = point + 2.0 * texel_side * normal - sun.eye;
    vec2 place = vec2(dot(lifted, sun.right) / sun.half_width, dot(lifted, sun.up) / sun.half_height);
    return textureLod(shadow_map, vec3(0.5 + 0.5 * place, 1.0 - dot(lifted, sun.forward) / sun.reach), 0.0);
}

void main() {
    ivec2 pixel;
    if (!find_pixel(pixel))
        return;
    uvec2 surface = imageLoad(surfaces, pixel).xy;
    float depth = imageLoad(depths, pixel).x;
    uint kind = surface.x >> 24;
    vec3 light = vec3(0.0);
    if (kind == MODEL || kind == VOXEL) {
        vec3 position = position_at(pixel);
        vec3 face = unpackSnorm4x8(surface.y).xyz;
        float pixel_side = pixel_side_at(depth);
        // Faces too small to be seen would only shimmer, so they take the slope of the surface that they
        // form.
        float voxel_side = max(cell_side, least_voxel_pixels * pixel_side);
        float voxel_pixels = voxel_side / max(pixel_side, 1e-9);
        uint shape = RECORD_WORDS > 0 ? surface.y >> 24 : FACE;
        float smoothness = kind == VOXEL && shape == FACE ? 1.0 - smoothstep(1.0, 2.5, voxel_pixels) : 0.0;
        vec3 slope =
            normal_from_depths(pixel, int(clamp(3.0 * voxel_pixels, 1.0, 5.0) + 0.5), position, face);
        vec3 normal = normalize(mix(face, slope, smoothness) - 1e-4 * camera.forward);
        // The voxels of a smooth surface form steps this high, which must not shade each other.
        float steps =
            shape >= STEPS ? 1.1 * dot(abs(normal), vec3(cell_side)) * exp2(float(shape - STEPS)) : 0.0;
        float roughness = smoothness * voxel_side + steps;

        vec3 point = camera.eye + position;
        float rounding = 0.002 + 1e-6 * (depth + length(point) + length(vec3(base)));
        vec3 lifted =
            point + rounding * face + (1.5 * smoothness * max(voxel_side, pixel_side) + steps) * normal;
        float sunlight = sun_on(normal);
        float through = sun_through_voxels(lifted, kind == VOXEL && sunlight > 0.0 ? NO_DEPTH : 0.0);
        sunlight *= kind == VOXEL ? through : sun_past_model(point, normal);
        light = vec3(sunlight, sky_on(normal), openness_at(pixel, position, normal, pixel_side, roughness));
    }
    imageStore(lights, pixel, uvec4(packUnorm4x8(vec4(light, 0.0)), floatBitsToUint(depth), 0u, 0u));
}
