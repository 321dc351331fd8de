/* Gathers dense masks from the cells up, and then reads the sparse chunk off them from the top down. A block
 * of height h has children of 2^h cells a side. */
#include "voxelize/solid/chunk_builder.h"

#include "voxelize/solid/interior_colour.h"

#include <string.h>

/* Leaves of this height or more take the median of several colours. */
enum { MEDIAN_HEIGHT = 3 };
/* If the surface has no values, these stand for a surface voxel's index, and pick one that the options give.
 */
enum { GIVEN_INTERIOR, GIVEN_SURFACE };

/* Where each height's blocks start. */
static const uint32_t starts[VXL_CHUNK_LEVELS] = {0, 32768, 36864, 37376, 37440, 37448};

typedef struct builder {
    const vxl_fill_options *options;
    const vxl_surface_voxels *surface;
    vxl_builder_scratch *scratch;
    uint32_t top; /* the height of the first block */
} builder;

void vxl_find_nearest_children(vxl_nearest_children *nearest) {
    static const uint8_t steps[VXL_BLOCK_NODES] = {7, 6, 5, 3, 4, 2, 1, 0}; /* the farthest first */
    for (uint32_t mask = 0; mask <= UINT8_MAX; mask++) {
        for (uint32_t i = 0; i < VXL_BLOCK_NODES * VXL_BLOCK_NODES; i++) {
            const uint32_t child = i / VXL_BLOCK_NODES;
            const uint32_t other = child ^ steps[i % VXL_BLOCK_NODES];
            if (mask >> other & 1) {
                nearest->at[mask][child] = (uint8_t)other;
                nearest->ranks[mask][child] = (uint8_t)vxl_count_bits(mask & ((1U << other) - 1));
            }
        }
    }
}

static uint32_t number_of(const vxl_brick *brick) {
    return vxl_spread_brick(vxl_brick_corner(brick, 0) / 4) |
           vxl_spread_brick(vxl_brick_corner(brick, 1) / 4) << 1 |
           vxl_spread_brick(vxl_brick_corner(brick, 2) / 4) << 2;
}

static uint8_t *whole_of(const builder *build, uint32_t height) {
    return build->scratch->whole + (starts[height] - starts[1]);
}

/* `mergeable` has the filled cells that may become part of a larger leaf. */
static void set_brick(const builder *build, uint32_t brick, uint64_t filled, uint64_t mergeable) {
    build->scratch->filled.bricks[brick] = filled;
    build->scratch->filled.blocks[starts[1] + brick] = vxl_bytes_with_any(filled);
    whole_of(build, 1)[brick] = (uint8_t)~vxl_bytes_with_any(~mergeable);
}

/* Converts 4x4 rows to the 16 bricks that lie along them. */
static void take_bricks(const builder *build, const uint64_t *rows, uint32_t first_brick) {
    const vxl_bricks_in_rows bricks = vxl_sort_bricks(rows);
    for (uint64_t left = bricks.full; left != 0; left &= left - 1)
        set_brick(build, first_brick | vxl_spread_brick(vxl_lowest_bit(left) / 4), UINT64_MAX, UINT64_MAX);
    for (uint64_t left = bricks.mixed; left != 0; left &= left - 1) {
        const uint64_t mask = vxl_mask_in_rows(rows, vxl_lowest_bit(left));
        set_brick(build, first_brick | vxl_spread_brick(vxl_lowest_bit(left) / 4), mask, mask);
    }
}

static void take_surface(const builder *build) {
    vxl_builder_scratch *scratch = build->scratch;
    uint32_t voxels = 0;
    for (size_t i = 0; i < build->surface->bricks.count; i++) {
        const uint64_t mask = vxl_brick_mask(&build->surface->bricks.at[i]);
        const uint32_t brick = number_of(&build->surface->bricks.at[i]);
        const uint64_t inside = scratch->filled.blocks[starts[1] + brick] ? scratch->filled.bricks[brick] : 0;
        const uint64_t filled = build->options->keeps_surface ? inside | mask : inside;
        set_brick(build, brick, filled, build->options->leaf_channels ? filled & ~mask : filled);
        scratch->surface.bricks[brick] = mask;
        scratch->surface.blocks[starts[1] + brick] = vxl_bytes_with_any(mask);
        scratch->first_voxels[brick] = voxels;
        voxels += vxl_count_bits(mask);
    }
}

/* The block's children whose masks differ from `from`, which is 0 or all ones. */
static uint8_t children_differing(const uint8_t *masks, uint32_t block, uint64_t from) {
    return vxl_bytes_with_any(VXL_UNALIGNED(uint64_t, masks + VXL_BLOCK_NODES * block) ^ from);
}

/* Fills in the dense masks. On the lowest level, bricks without any cell keep stale values. */
static void gather_masks(const builder *build, const vxl_rows *inside) {
    vxl_builder_scratch *scratch = build->scratch;
    memset(scratch->filled.blocks + starts[1], 0, VXL_FILL_BRICKS);
    memset(scratch->surface.blocks + starts[1], 0, VXL_FILL_BRICKS);
    memset(scratch->whole, 0, VXL_FILL_BRICKS);
    scratch->filled.bricks[0] = 0;
    for (uint32_t z = 0; z < VXL_CHUNK_SIDE; z += 4) {
        for (uint32_t y = 0; y < VXL_CHUNK_SIDE; y += 4)
            take_bricks(build, inside->at + y + VXL_CHUNK_SIDE * z,
                        vxl_spread_brick(y / 4) << 1 | vxl_spread_brick(z / 4) << 2);
    }
    take_surface(build);
    for (uint32_t height = 2; height <= build->top; height++) {
        for (uint32_t block = 0; block < 1U << 3 * (build->top - height); block++) {
            scratch->filled.blocks[starts[height] + block] =
                children_differing(scratch->filled.blocks + starts[height - 1], block, 0);
            scratch->surface.blocks[starts[height] + block] =
                children_differing(scratch->surface.blocks + starts[height - 1], block, 0);
            whole_of(build, height)[block] =
                (uint8_t)~children_differing(whole_of(build, height - 1), block, UINT64_MAX);
        }
    }
}

/* Lists and counts the chunk's blocks, and makes room for their child masks and leaf masks. */
static vxl_status list_blocks(const builder *build, vxl_solid_chunk *made) {
    vxl_builder_scratch *scratch = build->scratch;
    vxl_chunk *chunk = &made->chunk;
    VXL_TRY(VXL_RESERVE(NULL, scratch->blocks, VXL_FILL_BLOCKS));
    uint16_t *blocks = scratch->blocks.at;
    size_t first = 0;
    size_t count = 1;
    blocks[0] = 0;
    for (uint32_t height = build->top; height > 0; height--) {
        const uint8_t *filled = scratch->filled.blocks + starts[height];
        const uint8_t *whole = whole_of(build, height);
        chunk->blocks[build->top - height] = (uint32_t)(count - first);
        for (const size_t end = count; first < end; first++) {
            const uint32_t parents = filled[blocks[first]] ^ whole[blocks[first]];
            const uint32_t first_child = blocks[first] * VXL_BLOCK_NODES;
            for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
                blocks[count] = (uint16_t)(first_child + child);
                count += parents >> child & 1;
            }
        }
    }
    chunk->blocks[build->top] = (uint32_t)(count - first);
    VXL_TRY(VXL_RESERVE(NULL, made->masks, count + first + sizeof(uint64_t)));
    chunk->child_masks = made->masks.at;
    chunk->leaf_masks = made->masks.at + count;
    return VXL_OK;
}

static void write_masks(const builder *build, vxl_solid_chunk *made) {
    vxl_chunk *chunk = &made->chunk;
    const uint16_t *blocks = build->scratch->blocks.at;
    uint8_t *child_masks = made->masks.at;
    uint8_t *leaf_masks = child_masks + vxl_block_count(chunk);
    for (uint32_t level = 0; level <= build->top; level++) {
        const uint32_t height = build->top - level;
        const uint32_t count = chunk->blocks[level];
        const uint8_t *filled = build->scratch->filled.blocks + starts[height];
        for (uint32_t i = 0; i < count; i++)
            child_masks[i] = filled[blocks[i]];
        for (uint32_t i = 0; i < count && height > 0; i++)
            leaf_masks[i] = whole_of(build, height)[blocks[i]];
        const uint32_t leaves = (uint32_t)vxl_count_bits_in(height > 0 ? leaf_masks : child_masks, count);
        chunk->leaf_count += leaves;
        chunk->voxels += (uint64_t)leaves << 3 * height;
        blocks += count;
        child_masks += count;
        leaf_masks += height > 0 ? count : 0;
    }
}

static uint32_t surface_in(const builder *build, uint32_t height, uint32_t block) {
    const uint8_t *masks = build->scratch->surface.blocks;
    return height > 0 || masks[starts[1] + block / 8] ? masks[starts[height] + block] : 0;
}

/* The index of the first surface voxel from this cell on, in Morton order. */
static uint32_t voxel_from(const builder *build, uint32_t cell) {
    const uint64_t before = build->scratch->surface.bricks[cell / 64] & (((uint64_t)1 << cell % 64) - 1);
    return build->scratch->first_voxels[cell / 64] + vxl_count_bits(before);
}

/* Descends to a surface voxel towards the block's corner in `child`, and returns its index. After a step
 * into another child it heads for that block's centre, so that it finds the near side of a wall. */
static uint32_t voxel_towards(const builder *build, uint32_t height, uint32_t block, uint32_t child) {
    for (height++; height-- > 0;) {
        const uint32_t nearest =
            build->options->nearest->at[build->scratch->surface.blocks[starts[height] + block]][child];
        child = nearest == child ? child : nearest ^ 7;
        block = block * VXL_BLOCK_NODES + nearest;
    }
    return voxel_from(build, block);
}

/* Of the surface voxels that face a child from its siblings, the one with the median colour. */
static uint32_t median_voxel(const builder *build, uint32_t height, uint32_t block, uint32_t child) {
    const uint32_t *surface_colours = build->surface->values[VXL_CHANNEL_COLOUR].at;
    uint32_t voxels[VXL_MOST_COLOURS_COMPARED];
    uint32_t colours[VXL_MOST_COLOURS_COMPARED] = {0};
    size_t count = 0;
    for (uint32_t others = surface_in(build, height, block); others != 0; others &= others - 1) {
        const uint32_t other = vxl_lowest_bit(others);
        for (uint32_t corner = 0; corner < VXL_BLOCK_NODES; corner++) {
            const bool touches_child = ((corner ^ child) & (other ^ child)) == 0;
            if (!touches_child)
                continue;
            voxels[count] = voxel_towards(build, height - 1, block * VXL_BLOCK_NODES + other, corner);
            colours[count] = surface_colours[voxels[count]];
            count++;
        }
    }
    const size_t median = vxl_find_median_colour(colours, count);
    if (build->options->leaf_channels == VXL_WITH_COLOUR)
        return voxels[median];
    /* Where the nearest voxel has that colour too, its normal is the best. */
    const uint32_t nearest = voxel_towards(build, height, block, child);
    return surface_colours[nearest] == colours[median] ? nearest : voxels[median];
}

/* The surface voxel whose values an interior leaf takes. It lies in the leaf's nearest ancestor that has any.
 */
static uint32_t voxel_near(const builder *build, uint32_t height, uint32_t block, uint32_t child) {
    if (build->surface->value_count == 0)
        return GIVEN_INTERIOR;
    const bool takes_median = height >= MEDIAN_HEIGHT && build->options->leaf_channels & VXL_WITH_COLOUR;
    for (; surface_in(build, height, block) == 0; height++, block /= VXL_BLOCK_NODES)
        child = block % VXL_BLOCK_NODES;
    return takes_median ? median_voxel(build, height, block, child)
                        : voxel_towards(build, height, block, child);
}

/* Writes the index of a surface voxel for each of a block's filled cells, and returns their end. */
static uint32_t *choose_for_cells(const builder *build, uint32_t block, uint32_t filled, uint32_t *voxels) {
    const uint32_t surface = surface_in(build, 0, block);
    if (surface == 0 || build->surface->value_count == 0) {
        for (; filled != 0; filled &= filled - 1)
            *voxels++ = surface >> vxl_lowest_bit(filled) & 1
                            ? GIVEN_SURFACE
                            : voxel_near(build, 0, block, vxl_lowest_bit(filled));
        return voxels;
    }
    const uint32_t first = voxel_from(build, block * VXL_BLOCK_NODES);
    const uint8_t *ranks = build->options->nearest->ranks[surface];
#pragma GCC unroll 8
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
        *voxels = first + ranks[child];
        voxels += filled >> child & 1;
    }
    return voxels;
}

/* Writes for each leaf the index of the surface voxel whose values it takes. It may write one more. */
static void choose_voxels(const builder *build, const vxl_chunk *chunk, uint32_t *voxels) {
    const uint16_t *blocks = build->scratch->blocks.at;
    size_t i = 0;
    for (uint32_t height = build->top; height > 0; height--) {
        for (const size_t end = i + chunk->blocks[build->top - height]; i < end; i++) {
            for (uint32_t mask = chunk->leaf_masks[i]; mask != 0; mask &= mask - 1)
                *voxels++ = voxel_near(build, height, blocks[i], vxl_lowest_bit(mask));
        }
    }
    for (const size_t end = i + chunk->blocks[build->top]; i < end; i++)
        voxels = choose_for_cells(build, blocks[i], chunk->child_masks[i], voxels);
}

/* The indices lie where the last channel's values will, which replace them. */
static vxl_status write_leaves(const builder *build, vxl_solid_chunk *made) {
    const vxl_fill_options *options = build->options;
    const size_t count = made->chunk.leaf_count;
    const size_t total = count * vxl_count_bits(options->leaf_channels);
    VXL_TRY(VXL_RESERVE(NULL, made->leaves, total + 1));
    uint32_t *values = made->leaves.at;
    uint32_t *voxels = values + total - count;
    choose_voxels(build, &made->chunk, voxels);
    for (uint32_t left = options->leaf_channels; left != 0; left &= left - 1, values += count) {
        const uint32_t channel = vxl_lowest_bit(left);
        const uint32_t given[] = {
            [GIVEN_INTERIOR] = options->given.of[channel], [GIVEN_SURFACE] = options->surface_colour};
        const uint32_t *from = build->surface->value_count > 0 ? build->surface->values[channel].at : given;
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            values[i] = from[voxels[i]];
        made->chunk.channels[channel].by_leaf = values;
    }
    return VXL_OK;
}

vxl_status vxl_build_solid_chunk(const vxl_fill_options *options, const vxl_cube *cube,
                                 const vxl_rows *inside, const vxl_surface_voxels *surface,
                                 vxl_builder_scratch *scratch, vxl_solid_chunk *made) {
    assert(cube->levels >= 1 && cube->levels <= VXL_CHUNK_LEVELS);
    const builder build = {options, surface, scratch, cube->levels - 1};
    made->chunk = (vxl_chunk){*cube};
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        made->chunk.channels[channel].uniform =
            vxl_has_channel(options->leaf_channels, channel) ? 0 : options->given.of[channel];
    gather_masks(&build, inside);
    VXL_TRY(list_blocks(&build, made));
    write_masks(&build, made);
    return options->has_values && options->leaf_channels ? write_leaves(&build, made) : VXL_OK;
}
