#version 450 core
// One step of a tier's exclusive prefix sum. An invocation takes a chunk alone, with no barrier. Going up it
// sums the chunk; going down it spreads the chunk's start over it. The sums lie after the cubes, as cubes.
#include "common.glsl"

layout(std430, binding = 0) buffer Cubes { Cube cubes[]; };

layout(location = 1) uniform uint first; // of the row that is scanned; 0 is the cubes themselves
layout(location = 2) uniform uint end;   // and the start of the row of its chunks' sums
layout(location = 3) uniform uint going_down;

uvec4 counts_of(Cube cube) {
    uvec2 filled = filled_of(cube);
    uvec4 own = uvec4(count_bits(filled), count_bits(filled_octants(filled)), count_bits(contested_of(cube)), 0u);
    return first == 0u ? own : cube.before;
}

void main() {
    uint chunk;
    if (!take_element(chunk))
        return;
    // A lone chunk starts at zero. Its sum is the grand total, which stays for the host to read.
    bool inherits = going_down != 0u && end - first > VXL_SCAN_CHUNK;
    uvec4 sum = inherits ? cubes[end + chunk].before : uvec4(0u);
    uint start = first + chunk * VXL_SCAN_CHUNK;
    for (uint i = start; i < min(start + VXL_SCAN_CHUNK, end); i++) {
        uvec4 counts = counts_of(cubes[i]);
        if (going_down != 0u)
            cubes[i].before = sum;
        sum += counts;
    }
    if (going_down == 0u)
        cubes[end + chunk].before = sum;
}
