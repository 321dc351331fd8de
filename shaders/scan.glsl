// A level's exclusive prefix sum takes three passes. The first sums each slice of its cubes, scan_totals.glsl turns
// those sums into the slices' starts, and the third spreads each start over its slice. The first and third are one
// shader. Each has a form for hardware and one for software. There is a row of workgroups for each level.
#include "common.glsl"

layout(std430, binding = 0) buffer Cubes { uvec4 halves[]; }; // each Cube's masks, then its `before`
layout(std430, binding = 1) buffer Slices { uvec4 slices[]; };

bool spreads = OWN_VALUE(0) != 0u;

uvec4 counts_of(uint cube) {
    uvec4 masks = halves[2u * cube];
    return uvec4(count_bits(masks.xy), count_bits(filled_octants(masks.xy)), count_bits(masks.zw), !is_empty(masks.xy));
}
