// Finds each pixel's first opaque voxel in front of the model and the slice, and the translucent ones in
// front of all.
#include "pass.glsl"
#include "pixels.glsl"
#include "shading.glsl"
#include "slice.glsl"
#include "voxels.glsl"

layout(binding = 4, r32ui) writeonly uniform uimage2D gave_up; // one texel, for all rays

bool is_cut_open(vxl_hit hit) {
    ivec3 cell = (hit.cell - base) * abs(cut_normal);
    return hit.normal == cut_normal && cell.x + cell.y + cell.z == cut_cell;
}

// The normal to light the hit by, as `surfaces` holds it. A voxel that stores none or is cut open has its
// face's.
uint normal_of(vxl_hit hit, uint record, vec3 direction) {
    vec3 face = hit.normal == ivec3(0) ? -camera.forward : vec3(hit.normal);
    uint stored = RECORD_WORDS > 1 ? vxl_node(record + 1u) : 0u;
    if ((stored & 0xFFFFFFu) == 0u || hit.normal == ivec3(0) || is_cut_open(hit))
        return packSnorm4x8(vec4(face, 0.0));
    vec3 normal = normalize(unpackSnorm4x8(stored).xyz);
    // A surface that is seen from behind is lit on that side. Normals at a round shape's outline point
    // slightly away from the eye too, but never away from the face that is seen.
    vec2 facing = vec2(dot(normal, face), -dot(normal, normalize(direction)));
    if (max(facing.x, facing.y) < 0.0 || min(facing.x, facing.y) < -0.7)
        normal = -normal;
    uint shape = dot(normal, face) > 0.99999 ? PLANE : STEPS + (stored >> 24);
    return packSnorm4x8(vec4(normal, 0.0)) | shape << 24;
}

void main() {
    ivec2 pixel;
    if (!find_pixel(pixel) || pixel.x < first_voxel_column)
        return;
    float depth = imageLoad(depths, pixel).x;
    uvec2 surface = imageLoad(surfaces, pixel).xy;
    // Where a face of the model lies in a voxel's, the voxel wins.
    float far = depth + 0.02 + 0.5 * pixel_side_at(depth);
    vec3 met = slice_stride > 0.0 ? meet_plane(pixel) : vec3(0.0);
    if (is_on_slice(met) && met.z < far + 0.1) {
        depth = met.z;
        surface = uvec2(slice_colour(pixel, met.xy) | SLICE << 24, 0u);
        // No voxel lies before the side that the cut lays open.
        far = dot(ray_through(pixel).direction, vec3(cut_normal)) < 0.0 ? 0.0 : depth;
    }

    Ray ray = ray_through(pixel);
    vxl_walk walk = walk_from(camera.eye + ray.from_eye, ray.direction, far);
    vec3 translucent = vec3(0.0);
    float passing = 1.0;
    bool is_blocked = false;
    vxl_hit hit;
    vxl_hit before = NO_HIT;
    uint record;
    while (next_voxel(walk, hit, record)) {
        float opacity = opacity_of(hit, before);
        uint packed_normal = normal_of(hit, record, ray.direction);
        if (RECORD_WORDS > 2 && lights_voxels)
            translucent += passing * opacity * linear_of(vxl_node(record + 2u));
        if (opacity == 1.0) {
            depth = hit.distance;
            surface = uvec2(hit.colour & 0xFFFFFFu | VOXEL << 24, packed_normal);
            is_blocked = true;
            break;
        }
        vec3 colour = linear_of(hit.colour);
        vec3 normal = unpackSnorm4x8(packed_normal).xyz;
        translucent +=
            passing * opacity * (is_flat ? colour : lit(colour, light_from(sun_on(normal), sky_on(normal))));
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
