// An invocation takes a slice alone. A software driver runs that thirty times faster than a scan with barriers.
#include "scan.glsl"

layout(local_size_x = VXL_SERIAL_GROUP_SIZE) in;

void main() {
    // llvmpipe gives each thread one range of the workgroups, so the levels take turns. The lowest has most of the work.
    uint group = (dispatch_number * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint level = pass_list + group % gl_NumWorkGroups.y;
    uint count = length_of(level), first_cube = totals.levels[level].first_cube;
    uint first = (group / gl_NumWorkGroups.y * VXL_SERIAL_GROUP_SIZE + gl_LocalInvocationID.x) * VXL_SLICE;
    if (first >= count)
        return;
    uint cube = first_cube + first, end = cube + min(count - first, VXL_SLICE);
    uint slice = cube / VXL_SLICE;
    uvec4 sum = spreads ? slices[slice] : uvec4(0u);
    do {
        uvec4 counts = counts_of(cube);
        if (spreads && counts.w != 0u) // nothing reads an empty cube's, and a dense level has many
            halves[2u * cube + 1u] = sum;
        sum += counts;
    } while (++cube < end);
    if (!spreads)
        slices[slice] = sum;
}
