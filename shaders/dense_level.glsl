// The upper levels have few cubes, and taking every item down through them would cost most of a job. So the cubes
// of one level, the dense_masks, also lie in a dense array of masks. Items mark them directly. Those marked are listed,
// and ranked from the top as if they were items. The array then takes their cube_indices, where the real items start.

// `brick` counts from the region's corner, and the array is 2^side_bits a side.
uint dense_cube_holding(uvec3 brick, uint dense_level, uint side_bits) {
    uvec3 dense_cube = brick >> 2u * dense_level;
    return dense_cube.x | (dense_cube.y | dense_cube.z << side_bits) << side_bits;
}

uvec3 first_brick_of(uint dense_cube, uint dense_level, uint side_bits) {
    return (uvec3(dense_cube, dense_cube >> side_bits, dense_cube >> 2u * side_bits) & (1u << side_bits) - 1u) << 2u * dense_level;
}

// Which child of its cube of that level holds the brick.
uint bit_in_level(uvec3 brick, uint level) {
    return bit_at(brick >> 2u * (level - 1u));
}
