// Orders each workgroup's items by their number of cells. Invocations that run in step all wait for the one with
// the most, so `shade` gives them items that are alike. The order goes into the spare bits of `cube_indices`.
// One invocation sorts a whole workgroup's, with no barrier, which suits a software driver.
#include "common.glsl"

layout(local_size_x = VXL_GROUP_SIZE) in;

layout(std430, binding = 0) readonly buffer Items { Item items[]; };
layout(std430, binding = 1) buffer CubeIndices { uint cube_indices[]; };

const int KEY_BITS = 5;

void main() {
    uint first = (group_number() * VXL_GROUP_SIZE + gl_LocalInvocationID.x) * VXL_GROUP_SIZE;
    uint end = min(first + VXL_GROUP_SIZE, length_of(pass_list));
    if (first >= end)
        return;

    // For each bit of the key, a mask of the items that have it set. That keeps all 64 keys in registers.
    uvec2 having[KEY_BITS] = {uvec2(0u), uvec2(0u), uvec2(0u), uvec2(0u), uvec2(0u)};
    uvec2 unplaced = uvec2(0u);
    uint index = first;
    do {
        uint key = min(count_bits(items[index].mask), (1u << KEY_BITS) - 1u);
        uvec2 own = mask_of_bit(index - first);
        unplaced |= own;
        for (int bit = 0; bit < KEY_BITS; bit++)
            having[bit] |= own * (key >> bit & 1u);
    } while (++index < end);

    index = first;
    do {
        uvec2 least = unplaced;
        for (int bit = KEY_BITS - 1; bit >= 0; bit--)
            least = is_empty(least & ~having[bit]) ? least : least & ~having[bit];
        uint taken = take_bit(least);
        unplaced ^= mask_of_bit(taken);
        cube_indices[index] = cube_indices[index] & CUBE_INDEX_MASK | taken << CUBE_INDEX_BITS;
    } while (++index < end);
}
