// The upper levels of the 64-tree have few cubes, and taking every item down through them would cost most of a job. So
// one level also has a dense array of masks, which items mark directly. Its occupied cubes are listed, and ranked from
// the top as if they were items. The array then holds their indices, where the real items start.

// `brick` counts from the region's corner, and the array is 2^side_bits a side.
uint dense_cube_holding(uvec3 brick, uint dense_level, uint side_bits) {
    uvec3 cube = brick >> 2u * dense_level;
    return cube.x | (cube.y | cube.z << side_bits) << side_bits;
}

uvec3 first_brick_of(uint cube, uint dense_level, uint side_bits) {
    return (uvec3(cube, cube >> side_bits, cube >> 2u * side_bits) & (1u << side_bits) - 1u) << 2u * dense_level;
}

// Which child of its cube of that level holds the brick.
uint bit_in_level(uvec3 brick, uint level) {
    return bit_at(brick >> 2u * (level - 1u));
}
