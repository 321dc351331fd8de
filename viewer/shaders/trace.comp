// Finds each pixel's first opaque voxel in front of the model, and the translucent ones in front of both.
#include "pass.glsl"
#include "pixels.glsl"
#include "shading.glsl"
#include "voxels.glsl"

layout(binding = 4, r32ui) writeonly uniform uimage2D gave_up; // one texel, for all rays

vec3 normal_of(vxl_hit hit) {
    return hit.normal == ivec3(0) ? -camera.forward : vec3(hit.normal);
}

void main() {
    ivec2 pixel;
    if (!find_pixel(pixel) || pixel.x < first_voxel_column)
        return;
    float depth = imageLoad(depths, pixel).x;
    uvec2 surface = imageLoad(surfaces, pixel).xy;
    // Where a face of the model lies in a voxel's, the voxel wins.
    float far = depth + 0.02 + 0.5 * pixel_side_at(depth);

    Ray ray = ray_through(pixel);
    vxl_walk walk = walk_from(camera.eye + ray.from_eye, ray.direction, far);
    vec3 translucent = vec3(0.0);
    float passing = 1.0;
    bool is_blocked = false;
    vxl_hit hit;
    vxl_hit before = NO_HIT;
    while (vxl_walk_next(walk, hit)) {
        float opacity = opacity_of(hit, before);
        vec3 normal = normal_of(hit);
        if (opacity == 1.0) {
            depth = hit.distance;
            surface = uvec2(hit.colour & 0xFFFFFFu | VOXEL << 24, packSnorm4x8(vec4(normal, 0.0)));
            is_blocked = true;
            break;
        }
        vec3 colour = linear_of(hit.colour);
        translucent += passing * opacity * (is_flat ? colour : lit(colour, light_from(sun_on(normal), sky_on(normal))));
        passing *= 1.0 - opacity;
        is_blocked = passing < NEARLY_DARK;
        if (is_blocked)
            break;
        before = hit;
    }
    if (!is_blocked && vxl_walk_gave_up(walk))
        imageStore(gave_up, ivec2(0), uvec4(1u));
    imageStore(depths, pixel, vec4(depth));
    uvec2 halves = uvec2(packHalf2x16(translucent.rg), packHalf2x16(vec2(translucent.b, 1.0 - passing)));
    imageStore(surfaces, pixel, uvec4(surface, halves));
}
