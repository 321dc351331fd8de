// Says in a result's header what its buffers now hold, and gives an empty octree its one block.
#include "elements.glsl"

layout(std430, binding = 0) writeonly buffer Header { uvec4 header; }; // see <voxelizer/gl.h>
layout(std430, binding = 1) writeonly buffer Nodes { uvec4 half_blocks[]; };

uint submission = OWN_VALUE(0);

void run(uint unused) {
    if (has_overflowed())
        return;
    uint voxels = lists[VXL_VOXELS_LIST].count;
    header = uvec4(voxels, 8u * max(lists[VXL_BLOCKS_LIST].count, 1u), region_levels, submission);
    if (voxels == 0u) {
        half_blocks[0] = uvec4(0u);
        half_blocks[1] = uvec4(0u);
    }
}
