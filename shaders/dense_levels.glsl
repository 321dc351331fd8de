// The upper levels of the 64-tree have few cubes, and taking every item down through them would cost most of a job. So
// from `dense_level` up they hold all their cubes, in Morton order, and items mark them directly. Needs common.glsl.

layout(std430, binding = 2) coherent buffer UpperCubes { Cube upper_cubes[]; };

// The brick's cube of the dense level, times 64, plus its child in that cube. That level's side is at most 128.
uint dense_path(uvec3 brick) {
    uvec3 spread = brick >> 2u * (dense_level - 1u);
    spread = (spread | spread << 16) & 0x030000FFu;
    spread = (spread | spread << 8) & 0x0300F00Fu;
    spread = (spread | spread << 4) & 0x030C30C3u;
    spread = (spread | spread << 2) & 0x09249249u;
    return spread.x | spread.y << 1 | spread.z << 2;
}

// Many items meet in each word, so looking first spares most of the atomics. Only the first to mark a word goes on up.
void mark_dense_levels(uvec2 address) {
    uint path = dense_path(brick_in_region(address)), level = dense_level;
    uint first_cube = 0u, before;
    do {
        uint cube = first_cube + (path >> 6), word = path >> 5 & 1u, flag = 1u << (path & 31u);
        before = upper_cubes[cube].filled[word];
        if ((before & flag) == 0u)
            before = atomicOr(upper_cubes[cube].filled[word], flag);
        path >>= 6;
        first_cube += max(1u << 3 * max(int(region_levels - 2u * level) - 2, 0), VXL_SLICE);
        level++;
    } while (before == 0u && 2u * level < region_levels);
}
