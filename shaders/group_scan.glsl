// A prefix sum across a workgroup, in shared memory, after Hillis and Steele. All its invocations must call it.
#include "passes.h"

layout(local_size_x = VXL_SLICE) in;

shared uvec4 partial_sums[2][VXL_SLICE]; // each step reads one half and writes the other

// Returns the sum of `own` over the invocations before this one.
uvec4 scan_group(uvec4 own, out uvec4 total) {
    uint lane = gl_LocalInvocationID.x, side = 0u;
    uvec4 sum = own;
    for (uint reach = 1u; reach < VXL_SLICE; reach *= 2u, side ^= 1u) {
        partial_sums[side][lane] = sum;
        barrier();
        if (lane >= reach)
            sum += partial_sums[side][lane - reach];
    }
    partial_sums[side][lane] = sum;
    barrier();
    total = partial_sums[side][VXL_SLICE - 1u];
    barrier(); // before another call writes there
    return sum - own;
}
