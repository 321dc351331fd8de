// Writes each voxel's normal, metallic, roughness and emission side by side. See <voxelizer/gl.h>.
#include "elements.glsl"

layout(std430, binding = 0) readonly buffer Normals { uint normals[]; };
layout(std430, binding = 1) readonly buffer Metallic { uint metallic[]; };
layout(std430, binding = 2) readonly buffer Roughness { uint roughness[]; };
layout(std430, binding = 3) readonly buffer Emission { uint emission[]; };
layout(std430, binding = 4) writeonly buffer Records { uvec4 records[]; };

uvec4 uniform_values = uvec4(OWN_VALUE(0), OWN_VALUE(1), OWN_VALUE(2), OWN_VALUE(3));

// For a channel that does not vary, it reads one word of whatever is bound, and ignores it.
void run(uint voxel) {
    uvec4 varies = uvec4(varying_channels) >> uvec4(VXL_NORMAL_CHANNEL, VXL_METALLIC_CHANNEL, VXL_ROUGHNESS_CHANNEL,
                                                    VXL_EMISSION_CHANNEL) & 1u;
    uvec4 at = voxel * varies;
    records[voxel] = mix(uniform_values, uvec4(normals[at.x], metallic[at.y], roughness[at.z], emission[at.w]), bvec4(varies));
}
