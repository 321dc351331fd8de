// A workgroup of one invocation, which needs no barrier.
layout(local_size_x = 1) in;

uvec4 scan_group(uvec4 own, out uvec4 total) {
    total = own;
    return uvec4(0u);
}

#include "scan_totals.glsl"
