// What every pass shares: its invocation range, the records in the buffers, and 64-bit masks.
#include "rules.h"

layout(local_size_x = VXL_GROUP_SIZE) in;

// A pass is cut into short dispatches, each over elements [x, y).
layout(location = 0) uniform uvec2 dispatch_range;

// Each pass defines this, which does the work of one invocation.
void run(uint element);

void main() {
    uint element = dispatch_range.x + gl_GlobalInvocationID.x;
    if (element < dispatch_range.y)
        run(element);
}

// One triangle's cells within one brick.
struct Item {
    uvec2 address;
    uvec2 mask;
};

// A word of `cube_indices` has, in its low bits, the index of an item's cube in the level that was last marked. In its
// high bits, sort.comp puts the number of an item within its workgroup.
const uint CUBE_INDEX_BITS = 26u, CUBE_INDEX_MASK = (1u << CUBE_INDEX_BITS) - 1u;

// A node of the 64-tree. On level 0 it is a brick, and its children are cells.
struct Cube {
    uint filled[2];
    uint shared_cells[2]; // cells that more than one triangle fills
    uvec4 before;      // in the cubes before this one: filled children, filled octants, shared cells
};

uvec2 pack_address(uvec3 brick, uint level, uint triangle) {
    return uvec2(brick.x | brick.y << VXL_ADDRESS_BITS | level << 2u * VXL_ADDRESS_BITS,
                 brick.z | triangle << VXL_ADDRESS_BITS);
}

uvec3 brick_of(uvec2 address) {
    return uvec3(address.x, address.x >> VXL_ADDRESS_BITS, address.y) & VXL_ADDRESS_MASK;
}

uint level_of(uvec2 address) {
    return address.x >> 2u * VXL_ADDRESS_BITS;
}

uint triangle_of(uvec2 address) {
    return address.y >> VXL_ADDRESS_BITS;
}

uvec2 filled_of(Cube cube) {
    return uvec2(cube.filled[0], cube.filled[1]);
}

uvec2 shared_cells_of(Cube cube) {
    return uvec2(cube.shared_cells[0], cube.shared_cells[1]);
}

uint bit_at(uvec3 child) {
    uvec3 spread = (child & 1u) | (child & 2u) << 2;
    return spread.x | spread.y << 1 | spread.z << 2;
}

uvec3 child_at(uint bit) {
    uvec3 spread = uvec3(bit, bit >> 1, bit >> 2);
    return (spread & 1u) | (spread >> 2 & 2u);
}

bool is_empty(uvec2 mask) {
    return (mask.x | mask.y) == 0u;
}

uvec2 mask_of_bit(uint bit) {
    return uvec2(bit < 32u, bit >= 32u) << (bit & 31u);
}

bool has_bit(uvec2 mask, uint bit) {
    return ((bit < 32u ? mask.x : mask.y) >> (bit & 31u) & 1u) != 0u;
}

uint count_bits(uvec2 mask) {
    return uint(bitCount(mask.x) + bitCount(mask.y));
}

uint count_bits_below(uvec2 mask, uint bit) {
    uint below = (1u << (bit & 31u)) - 1u;
    return count_bits(mask & (bit < 32u ? uvec2(below, 0u) : uvec2(~0u, below)));
}

// Clears the lowest set bit and returns its number. A loop over a mask so ends within 64 turns.
// Hot loops test at their end: llvmpipe runs the body once more, to no effect, after a test at the start fails.
uint take_bit(inout uvec2 mask) {
    bool low = mask.x != 0u;
    uint bit = uint(findLSB(low ? mask.x : mask.y)) + (low ? 0u : 32u);
    mask &= mask - (low ? uvec2(1u, 0u) : uvec2(0u, 1u));
    return bit;
}

// Keeps one bit, the lowest, of each byte that has any: a byte is an octant.
uvec2 filled_octants(uvec2 mask) {
    mask |= mask >> 4;
    mask |= mask >> 2;
    return (mask | mask >> 1) & 0x01010101u;
}
