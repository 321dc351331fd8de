// The model's colour, facing and depth, in the form that trace.comp gives those of voxels.
#include "pass.glsl"
#include "shading.glsl"

layout(binding = 0) uniform sampler2D image;

layout(location = 0) in vec3 from_eye;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec3 colour;

layout(location = 0) out float depth;
layout(location = 1) out uvec4 surface;

void main() {
    // Always the side that the camera sees: triangles are voxelized whichever way they are wound.
    vec3 across = cross(dFdx(from_eye), dFdy(from_eye));
    vec3 normal = length(across) > 0.0 ? normalize(across) : -camera.forward;
    uint srgb = packUnorm4x8(vec4(to_srgb(colour * texture(image, uv).rgb), 0.0));
    depth = dot(from_eye, camera.forward);
    surface = uvec4(srgb | MODEL << 24, packSnorm4x8(vec4(normal, 0.0)), 0u, 0u);
}
