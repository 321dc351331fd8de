// The model's colour, facing and depth, in the form that trace.comp gives those of voxels.
#include "pass.glsl"
#include "shading.glsl"
#include "model_colour.glsl"

layout(binding = 3) uniform sampler2D emission_map;
layout(location = 3) uniform vec3 emission;
layout(location = 4) uniform bool has_emission_map;

layout(location = 0) in vec3 from_eye;
layout(location = 3) in vec2 emission_uv;
layout(location = 4) flat in int is_mirrored; // its instance reverses the winding

layout(location = 0) out float depth;
layout(location = 1) out uvec4 surface;
layout(depth_less) out float gl_FragDepth;

// A pixel holds one surface, so alpha is the share of pixels and samples that show it. Each sample takes another
// quarter of the thresholds, and four neighbours divide that quarter.
float threshold() {
    ivec2 odd = ivec2(gl_FragCoord.xy) & 1;
    int neighbour = 2 * (odd.x ^ odd.y) + odd.y;
    return (float((sample_number + neighbour) % 4) + (float(neighbour) + 0.5) / 4.0) / 4.0;
}

// A back face moves away by a little more than rasterizing can err, so that a front face in the same place hides it.
float depth_to_test() {
    float error = 2e-5 * gl_FragCoord.z + fwidth(gl_FragCoord.z) / 16.0;
    return gl_FrontFacing == (is_mirrored == 0) ? gl_FragCoord.z : max(gl_FragCoord.z - error, 0.5 * gl_FragCoord.z);
}

void main() {
    gl_FragDepth = depth_to_test();
    // Always the side that the camera sees: triangles are voxelized whichever way they are wound.
    vec3 across = cross(dFdx(from_eye), dFdy(from_eye));
    vec3 normal = length(across) > 0.0 ? normalize(across) : -camera.forward;
    vec4 found = model_colour();
    // The emission is added and clamped, as it is for a voxel's default colour.
    found.rgb = min(found.rgb + (has_emission_map ? emission * texture(emission_map, emission_uv).rgb : emission), 1.0);
    if (found.a < threshold())
        discard;
    uint srgb = packUnorm4x8(vec4(to_srgb(found.rgb), 0.0));
    depth = dot(from_eye, camera.forward);
    surface = uvec4(srgb | MODEL << 24, packSnorm4x8(vec4(normal, 0.0)), 0u, 0u);
}
