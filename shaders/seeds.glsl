// The upper tiers have few cubes, and taking every item down through them would cost most of a job. So the cubes
// of one tier, the seeds, also lie in a dense array of masks. Items mark them directly. Those marked are listed,
// and ranked from the top as if they were items. The array then takes their homes, where the real items start.

// `brick` counts from the region's corner, and the array is 2^side_bits a side.
uint seed_holding(uvec3 brick, uint seed_tier, uint side_bits) {
    uvec3 seed = brick >> 2u * seed_tier;
    return seed.x | (seed.y | seed.z << side_bits) << side_bits;
}

uvec3 first_brick_of(uint seed, uint seed_tier, uint side_bits) {
    return (uvec3(seed, seed >> side_bits, seed >> 2u * side_bits) & (1u << side_bits) - 1u) << 2u * seed_tier;
}

// Which child of its cube of that tier holds the brick.
uint bit_in_tier(uvec3 brick, uint tier) {
    return bit_at(brick >> 2u * (tier - 1u));
}
