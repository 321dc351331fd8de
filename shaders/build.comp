// Writes the two octree levels that one level of the 64-tree stands for. A cube is a block of the upper one, and each
// of its filled octants a block of the lower one, so the prefix sums are the child indices. Each row of
// workgroups takes one level. A last row, if there is one, writes the result's header.
#include "common.glsl"

layout(local_size_x = VXL_GROUP_SIZE) in;

layout(std430, binding = 0) readonly buffer Cubes { Cube cubes[]; };
layout(std430, binding = 1) writeonly buffer Nodes { uvec4 half_blocks[]; };
layout(std430, binding = 2) readonly buffer Colours { uint colours[]; };
layout(std430, binding = 3) writeonly buffer Header { uvec4 header; }; // see <voxelizer/gl.h>

uint uniform_colour = OWN_VALUE(0); // 0 if the voxels' colours differ
uint submission = OWN_VALUE(1);
bool writes_header = pass_list > 0u && gl_WorkGroupID.y + 1u == gl_NumWorkGroups.y;
uint level = writes_header ? 0u : pass_list + gl_WorkGroupID.y;
uint first_cube = totals.levels[level].first_cube;
// The 64-tree's top level may have no upper level of the octree, and these two are then 0.
uint upper_start = totals.levels[level].upper_start, lower_start = totals.levels[level].lower_start;
uint next_start = lower_start + totals.levels[level].octants;
uint last_colour = (lists[VXL_VOXELS_LIST].count - 1u) * uint(level == 0u && uniform_colour == 0u);

const uint PARENT = 0x80000000u;

// Numbers the filled ones among four children, from `next` on.
uvec4 number(uvec4 filled, inout uint next) {
    uvec4 numbers = next + uvec4(0u, filled.x, filled.x + filled.y, filled.x + filled.y + filled.z);
    next = numbers.w + filled.w;
    return numbers;
}

uvec4 parents(uvec4 filled, uint level_start, uvec4 numbers) {
    return filled * (PARENT | 8u * (level_start + numbers));
}

uvec4 lower_nodes(uint bits, inout uint next) {
    uvec4 filled = uvec4(bits) >> uvec4(0, 1, 2, 3) & 1u;
    uvec4 numbers = number(filled, next);
    // An empty cell reads the next voxel's colour, which costs less than a branch.
    uvec4 voxels = min(numbers, last_colour);
    uvec4 leaves = uvec4(colours[voxels.x], colours[voxels.y], colours[voxels.z], colours[voxels.w]);
    leaves = uniform_colour != 0u ? uvec4(uniform_colour) : leaves;
    return level == 0u ? filled * leaves : parents(filled, next_start, numbers);
}

void write_blocks(uint index) {
    Cube cube = cubes[first_cube + index];
    uvec2 filled = filled_of(cube);
    uvec2 octants = filled_octants(filled);
    if (is_empty(filled))
        return;

    if (upper_start != lower_start) {
        uint next = cube.before.y;
        for (uint word = 0u; word < 2u; word++) {
            uvec4 present = uvec4(octants[word]) >> uvec4(0, 8, 16, 24) & 1u;
            half_blocks[2u * (upper_start + cube.before.w) + word] = parents(present, lower_start, number(present, next));
        }
    }
    uint next = cube.before.x;
    uint block = lower_start + cube.before.y;
    do {
        uint first_bit = take_bit(octants);
        uint bits = (first_bit < 32u ? filled.x : filled.y) >> (first_bit & 31u);
        half_blocks[2u * block] = lower_nodes(bits, next);
        half_blocks[2u * block + 1u] = lower_nodes(bits >> 4, next);
        block++;
    } while (!is_empty(octants));
}

// Says what the result's buffers now hold, and gives an empty octree its one block.
void write_header() {
    uint voxels = lists[VXL_VOXELS_LIST].count;
    header = uvec4(voxels, 8u * max(lists[VXL_BLOCKS_LIST].count, 1u), region_levels, submission);
    if (voxels == 0u) {
        half_blocks[0] = uvec4(0u);
        half_blocks[1] = uvec4(0u);
    }
}

void main() {
    uint count = (writes_header ? 1u : length_of(level)) * uint(!has_overflowed());
    uint element = group_number() * VXL_GROUP_SIZE + gl_LocalInvocationID.x;
    if (element < count && writes_header)
        write_header();
    else if (element < count)
        write_blocks(element);
}
