// The middle pass of a prefix sum: see scan.glsl. One workgroup takes each level. The lowest level's totals are the
// lengths of the lists that come next. Needs scan_group().
#include "common.glsl"
#include "lists.glsl"

layout(std430, binding = 1) buffer Slices { uvec4 slices[]; };

uint level = pass_list + gl_WorkGroupID.y;

// Lays the octree's levels out from the top, and returns how many blocks they have.
uint place_blocks() {
    uint blocks = 0u;
    for (uint each = (region_levels + 1u) / 2u; each-- > 0u;) {
        totals.levels[each].upper_start = blocks;
        blocks += 2u * each + 1u < region_levels ? totals.levels[each].occupied : 0u;
        totals.levels[each].lower_start = blocks;
        blocks += totals.levels[each].octants;
    }
    return blocks;
}

void main() {
    uint first = totals.levels[level].first_cube / VXL_SLICE;
    uint count = (length_of(level) + VXL_SLICE - 1u) / VXL_SLICE;
    uvec4 sum = uvec4(0u);
    for (uint done = 0u; done < count; done += gl_WorkGroupSize.x) {
        uint slice = done + gl_LocalInvocationID.x;
        uvec4 total;
        uvec4 before = scan_group(slice < count ? slices[first + slice] : uvec4(0u), total);
        if (slice < count)
            slices[first + slice] = sum + before;
        sum += total;
    }
    if (gl_LocalInvocationID.x != 0u)
        return;
    totals.levels[level].octants = sum.y;
    totals.levels[level].occupied = sum.w;
    if (level == pass_list)
        append(level > 0u ? level - 1u : VXL_VOXELS_LIST, sum.x);
    if (level == 0u) {
        append(VXL_SHARED_CELLS_LIST, sum.z);
        append(VXL_BLOCKS_LIST, place_blocks());
        totals.is_ranked = uint(!has_overflowed());
        totals.signature = VXL_SIGNATURE;
    }
}
