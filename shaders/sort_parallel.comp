// Orders each slice of items by their number of cells, as sort_serial.comp does for a workgroup's. This is a counting
// sort in shared memory, and it moves the items, so that `shade` reads them in order.
#include "common.glsl"

layout(local_size_x = VXL_SLICE) in;

layout(std430, binding = 0) coherent buffer Items { Item items[]; };
layout(std430, binding = 1) coherent buffer CubeIndices { uint cube_indices[]; };

const uint KEYS = 32u;

shared uint with_key[KEYS];

void main() {
    uint count = length_of(pass_list), first = group_number() * VXL_SLICE, lane = gl_LocalInvocationID.x;
    if (first >= count)
        return;
    bool has_item = first + lane < count;
    uint index = min(first + lane, count - 1u);
    Item item = items[index];
    uint cube = cube_indices[index] & CUBE_INDEX_MASK;
    uint key = min(count_bits(item.mask), KEYS - 1u);
    if (lane < KEYS)
        with_key[lane] = 0u;
    barrier();
    uint place = has_item ? atomicAdd(with_key[key], 1u) : 0u;
    groupMemoryBarrier(); // all the items are read before any is overwritten
    barrier();
    for (uint less = 0u; less < key; less++)
        place += with_key[less];
    if (has_item) {
        items[first + place] = item;
        cube_indices[first + place] = cube | place % VXL_GROUP_SIZE << CUBE_INDEX_BITS;
    }
}
