// One step of a level's exclusive prefix sum. An invocation takes a slice alone, with no barrier. Going up it
// sums the slice; going down it spreads the slice's start over it. The sums lie after the cubes, as cubes.
#include "common.glsl"

layout(std430, binding = 0) buffer Cubes { uvec4 halves[]; }; // each Cube's masks, then its `before`

layout(location = 1) uniform uint first; // of the row that is scanned; 0 is the cubes themselves
layout(location = 2) uniform uint end;   // and the start of the row of its slices' sums
layout(location = 3) uniform uint going_down;

uvec3 counts_of(uint cube) {
    uvec4 words = halves[2u * cube + uint(first != 0u)];
    uvec3 own = uvec3(count_bits(words.xy), count_bits(filled_octants(words.xy)), count_bits(words.zw));
    return first == 0u ? own : words.xyz;
}

void run(uint slice) {
    // A lone slice starts at zero. Its sum is the grand total, which stays for the host to read.
    bool inherits = going_down != 0u && end - first > VXL_SCAN_SLICE;
    uvec3 sum = inherits ? halves[2u * (end + slice) + 1u].xyz : uvec3(0u);
    uint cube = first + slice * VXL_SCAN_SLICE;
    uint slice_end = min(cube + VXL_SCAN_SLICE, end);
    do {
        uvec3 counts = counts_of(cube);
        if (going_down != 0u)
            halves[2u * cube + 1u].xyz = sum;
        sum += counts;
    } while (++cube < slice_end);
    if (going_down == 0u)
        halves[2u * (end + slice) + 1u].xyz = sum;
}
