// A workgroup takes a slice, so neighbouring invocations read neighbouring cubes.
#include "scan.glsl"
#include "group_scan.glsl"

void main() {
    uint level = pass_list + gl_WorkGroupID.y;
    uint count = length_of(level), first = group_number() * VXL_SLICE;
    if (first >= count)
        return;
    bool has_cube = first + gl_LocalInvocationID.x < count;
    uint cube = totals.levels[level].first_cube + first + gl_LocalInvocationID.x;
    uvec4 total;
    uvec4 before = scan_group(has_cube ? counts_of(cube) : uvec4(0u), total);
    if (spreads && has_cube)
        halves[2u * cube + 1u] = slices[cube / VXL_SLICE] + before;
    if (!spreads && gl_LocalInvocationID.x == 0u)
        slices[cube / VXL_SLICE] = total;
}
