// What every pass shares: its values, the counters, the records in the buffers, and 64-bit masks.
#include "rules.h"
#include "passes.h"

layout(location = 0) uniform uint values[VXL_SHARED_VALUES + VXL_OWN_VALUES];
#define DECLARE_VALUE(index, name) uint name = values[index];
VXL_EACH_SHARED_VALUE(DECLARE_VALUE)
// The values whose meaning is up to each pass.
#define OWN_VALUE(index) values[VXL_SHARED_VALUES + index]

layout(std430, binding = VXL_COUNTERS_BINDING) buffer Counters {
    vxl_gl_totals totals;
    vxl_gl_list lists[];
};

// A pass is cut into short dispatches of equal size. This is the workgroup's number among all of them.
uint group_number() {
    return dispatch_number * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}

// A list that has overflowed has holes, and counts as empty.
uint length_of(uint list) {
    uint count = lists[list].count;
    return count <= lists[list].capacity ? count : 0u;
}

bool has_overflowed() {
    return totals.overflow != 0u;
}

// One triangle's cells within one brick.
struct Item {
    uvec2 address;
    uvec2 mask;
};

// A word of `cube_indices` has, in its low bits, the index of an item's cube in the level that was last marked. In its
// high bits, the sort puts the item that this place of the workgroup is to shade.
const uint CUBE_INDEX_BITS = 26u, CUBE_INDEX_MASK = (1u << CUBE_INDEX_BITS) - 1u;

// A node of the 64-tree. On level 0 it is a brick, and its children are cells.
struct Cube {
    uint filled[2];
    uint shared_cells[2]; // cells that more than one triangle fills
    uvec4 before;         // in its level: filled children, filled octants, shared cells, and cubes
};

// A fragment's weight in a cell with layers: its rank, whether its normal is to be reversed, and the bits of the area
// that it counts as, without the float's sign and last two bits.
uint weight_word(uint rank, bool is_reversed, float area) {
    return rank << 30 | uint(is_reversed) << 29 | floatBitsToUint(area) >> 2;
}

uvec2 pack_address(uvec3 brick, uint level, uint triangle) {
    return uvec2(brick.x | brick.y << VXL_ADDRESS_BITS | level << 2u * VXL_ADDRESS_BITS,
                 brick.z | triangle << VXL_ADDRESS_BITS);
}

uvec3 brick_of(uvec2 address) {
    return uvec3(address.x, address.x >> VXL_ADDRESS_BITS, address.y) & VXL_ADDRESS_MASK;
}

// The same, counted from the region's corner.
uvec3 brick_in_region(uvec2 address) {
    return brick_of(address) & (1u << region_levels) - 1u >> VXL_BRICK_LEVELS;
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

// Which child of its cube of that level holds the brick.
uint bit_in_level(uvec3 brick, uint level) {
    uvec3 child = brick >> 2u * (level - 1u);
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
