/* A block's child mask is much like those of recent blocks in the same setting: the same child of a parent
 * with the same mask. So it is stored as its rank among the last eight of those (move-to-front coding). On a
 * scanned surface that takes a third less room than zstd needs for the masks themselves. */
#include "formats/svoz/svoz.h"

enum { SETTINGS = 256 * VXL_BLOCK_NODES, MISS = 8 };

#define EACH_BYTE 0x0101010101010101U

/* `recent` has a mask in each byte, the latest lowest. */
static inline uint32_t rank_among(uint64_t recent, uint8_t mask) {
    const uint64_t difference = recent ^ mask * EACH_BYTE;
    const uint64_t equal = (difference - EACH_BYTE) & ~difference & 0x80 * EACH_BYTE;
    return (vxl_lowest_bit(equal | (uint64_t)1 << 63) >> 3) + (equal == 0);
}

static inline uint64_t moved_to_front(uint64_t recent, uint32_t rank, uint8_t mask) {
    const uint64_t moved = UINT64_MAX >> (56 - 8 * (rank - rank / MISS));
    return (recent & ~moved) | (recent << 8 & moved) | mask;
}

/* Lists the settings of the level below these blocks. `leaf_masks` may be NULL. */
static vxl_status find_settings(vxl_context *context, vxl_segment_coder *coder, const uint8_t *masks,
                                const uint8_t *leaf_masks, size_t count) {
    coder->settings.count = 0;
    VXL_TRY(VXL_RESERVE(context, coder->settings, vxl_count_bits_in(masks, count) + 1));
    uint16_t *next = coder->settings.at;
    for (size_t i = 0; i < count; i++) {
        const uint32_t first = masks[i] * (uint32_t)VXL_BLOCK_NODES;
        const uint32_t parents = masks[i] & ~(leaf_masks ? leaf_masks[i] : 0U);
#pragma GCC unroll 8
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
            *next = (uint16_t)(first + child);
            next += parents >> child & 1;
        }
    }
    coder->settings.count = (size_t)(next - coder->settings.at);
    return VXL_OK;
}

static vxl_status begin_with_root(vxl_context *context, vxl_segment_coder *coder) {
    coder->settings.count = 0;
    VXL_TRY(VXL_RESERVE(context, coder->settings, 1));
    coder->settings.at[coder->settings.count++] = 0;
    return VXL_OK;
}

/* A rank in each byte, so far. */
static void rank_level(vxl_segment_coder *coder, uint64_t *recent, const uint8_t *masks, uint8_t *ranks) {
    vxl_bytes *misses = &coder->streams[VXL_MISSES];
    const uint16_t *settings = coder->settings.at;
    uint8_t *missed = misses->at + misses->count;
    for (size_t i = 0, count = coder->settings.count; i < count; i++) {
        const uint8_t mask = masks[i];
        uint64_t *own = &recent[settings[i]];
        const uint32_t rank = rank_among(*own, mask);
        *own = moved_to_front(*own, rank, mask);
        ranks[i] = (uint8_t)rank;
        *missed = mask;
        missed += rank / MISS;
    }
    misses->count = (size_t)(missed - misses->at);
}

vxl_status vxl_encode_masks(vxl_segment_coder *coder, const vxl_chunk *tree) {
    vxl_bytes *streams = coder->streams;
    const size_t blocks = vxl_block_count(tree);
    for (int stream = VXL_RANKS; stream <= VXL_LEAF_MASKS; stream++)
        VXL_TRY(VXL_RESERVE(NULL, streams[stream], blocks + 1));
    uint64_t recent[SETTINGS] = {0};
    uint8_t *ranks = streams[VXL_RANKS].at;
    VXL_TRY(begin_with_root(NULL, coder));
    for (size_t level = 0, first = 0; level < tree->cube.levels; first += tree->blocks[level++]) {
        rank_level(coder, recent, tree->child_masks + first, ranks + first);
        if (level + 1 < tree->cube.levels)
            VXL_TRY(find_settings(NULL, coder, tree->child_masks + first,
                                  tree->leaf_masks ? tree->leaf_masks + first : NULL, tree->blocks[level]));
    }
    ranks[blocks] = 0;
    streams[VXL_RANKS].count = (blocks + 1) / 2;
    for (size_t i = 0; i < (blocks + 1) / 2; i++)
        ranks[i] = (uint8_t)(ranks[2 * i] | ranks[2 * i + 1] << 4);
    if (tree->leaf_masks) {
        streams[VXL_LEAF_MASKS].count = vxl_upper_block_count(tree);
        memcpy(streams[VXL_LEAF_MASKS].at, tree->leaf_masks, streams[VXL_LEAF_MASKS].count);
    }
    return VXL_OK;
}

static vxl_status bad_masks(vxl_context *context, const char *cause) {
    return VXL_FAIL(context, VXL_ERROR_DATA, "its child masks %s", cause);
}

typedef struct mask_decoder {
    uint64_t recent[SETTINGS];
    size_t blocks, missed; /* so far */
} mask_decoder;

/* The misses have a byte to spare. */
static vxl_status restore_level(vxl_context *context, vxl_segment_coder *coder, mask_decoder *state) {
    const size_t count = coder->settings.count;
    const size_t first = state->blocks;
    if (first + count > vxl_min_size(2 * coder->streams[VXL_RANKS].count, VXL_MOST_IN_SEGMENT))
        return bad_masks(context, "call for more blocks than it has");
    const uint8_t *ranks = coder->streams[VXL_RANKS].at;
    const vxl_bytes misses = coder->streams[VXL_MISSES];
    const uint16_t *settings = coder->settings.at;
    uint8_t *masks = coder->masks.at + first;
    size_t missed = state->missed;
    for (size_t i = 0; i < count; i++) {
        const uint32_t rank = (uint32_t)ranks[(first + i) / 2] >> (first + i) % 2 * 4 & 0xF;
        uint64_t *own = &state->recent[settings[i]];
        const uint32_t if_missed = 0 - rank / MISS;
        const uint8_t mask =
            (uint8_t)((misses.at[missed] & if_missed) | (*own >> 8 * (rank % MISS) & ~if_missed));
        missed += rank / MISS;
        if (rank > MISS || missed > misses.count || mask == 0)
            return bad_masks(context, "have a rank that stands for no mask");
        *own = moved_to_front(*own, rank, mask);
        masks[i] = mask;
    }
    state->blocks += count;
    state->missed = missed;
    return VXL_OK;
}

static vxl_status count_coarse_leaves(vxl_context *context, const vxl_bytes *leaf_masks, size_t first,
                                      uint32_t level, vxl_chunk *tree) {
    const size_t count = tree->blocks[level];
    if (first + count > leaf_masks->count)
        return bad_masks(context, "outnumber its leaf masks");
    for (size_t i = first; i < first + count; i++) {
        if (leaf_masks->at[i] & ~tree->child_masks[i])
            return bad_masks(context, "lack a child that is marked as a leaf");
    }
    const size_t leaves = vxl_count_bits_in(leaf_masks->at + first, count);
    tree->leaf_count += (uint32_t)leaves;
    tree->voxels += leaves * vxl_cells_in(tree->cube.levels - 1 - level);
    return VXL_OK;
}

vxl_status vxl_decode_masks(vxl_context *context, vxl_segment_coder *coder, vxl_chunk *tree) {
    const vxl_bytes *leaf_masks = &coder->streams[VXL_LEAF_MASKS];
    VXL_TRY(VXL_RESERVE(context, coder->masks, 2 * coder->streams[VXL_RANKS].count + 1));
    tree->child_masks = coder->masks.at;
    tree->leaf_masks = leaf_masks->count > 0 ? leaf_masks->at : NULL;
    mask_decoder state = {{0}};
    VXL_TRY(begin_with_root(context, coder));
    size_t first = 0;
    for (uint32_t level = 0; level < tree->cube.levels; level++) {
        first = state.blocks;
        tree->blocks[level] = (uint32_t)coder->settings.count;
        VXL_TRY(restore_level(context, coder, &state));
        if (level + 1 == tree->cube.levels)
            break;
        if (tree->leaf_masks)
            VXL_TRY(count_coarse_leaves(context, leaf_masks, first, level, tree));
        VXL_TRY(find_settings(context, coder, tree->child_masks + first,
                              tree->leaf_masks ? tree->leaf_masks + first : NULL, tree->blocks[level]));
    }
    const size_t cells = vxl_count_bits_in(tree->child_masks + first, state.blocks - first);
    tree->leaf_count += (uint32_t)cells;
    tree->voxels += cells;
    if ((state.blocks + 1) / 2 != coder->streams[VXL_RANKS].count ||
        state.missed != coder->streams[VXL_MISSES].count || (tree->leaf_masks && leaf_masks->count != first))
        return bad_masks(context, "are followed by more that belong to no block");
    return tree->leaf_count > VXL_MOST_IN_SEGMENT ? bad_masks(context, "call for more than 1,048,576 leaves")
                                                : VXL_OK;
}
