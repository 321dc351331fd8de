#include "octree/node_reader.h"

#include "base/bits.h"
#include "base/list.h"

#include <assert.h>
#include <stdlib.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

enum { MASK_VALUES = 256 };

vxl_block_pattern *vxl_make_block_patterns(void) {
    vxl_block_pattern *patterns = calloc(MASK_VALUES, sizeof *patterns);
    for (uint32_t mask = 0; patterns && mask < MASK_VALUES; mask++) {
        vxl_block_pattern *pattern = &patterns[mask];
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
            const uint32_t is_filled = mask >> child & 1;
            pattern->filled[child] = 0 - is_filled;
            pattern->rank[child] = is_filled * pattern->count;
            pattern->child_offset[child] = pattern->count * VXL_BLOCK_NODES;
            pattern->count += is_filled;
        }
    }
    return patterns;
}

/* Written as plain loops, these took three times the instructions. */
typedef uint32_t half_block
    __attribute__((vector_size(VXL_BLOCK_BYTES / 2), aligned(sizeof(uint32_t)), may_alias));

static void expand_parents(vxl_node_reader *from, size_t blocks, half_block *out) {
    const uint8_t *masks = from->chunk->child_masks + from->block;
    const vxl_block_pattern *patterns = from->patterns;
    uint32_t parent = from->next_parent;
    for (size_t block = 0; block < blocks; block++) {
        const vxl_block_pattern *pattern = &patterns[masks[block]];
        for (int half = 0; half < 2; half++)
            *out++ = (parent + ((const half_block *)pattern->child_offset)[half]) &
                     ((const half_block *)pattern->filled)[half];
        parent += pattern->count * VXL_BLOCK_NODES;
    }
    from->next_parent = parent;
}

static void expand_one_colour(const vxl_node_reader *from, size_t blocks, half_block *out) {
    const uint8_t *masks = from->chunk->child_masks + from->block;
    const vxl_block_pattern *patterns = from->patterns;
    const uint32_t leaf = from->chunk->colour.uniform;
    for (size_t block = 0; block < blocks; block++) {
        const half_block *filled = (const half_block *)patterns[masks[block]].filled;
        for (int half = 0; half < 2; half++)
            *out++ = leaf & filled[half];
    }
}

#if defined(__x86_64__)
/* Reads 8 leaves for each block, so it leaves out the last few blocks. Returns how many it expanded. */
__attribute__((target("avx2"))) static size_t expand_leaves_at_once(vxl_node_reader *from, size_t blocks,
                                                                    void *out) {
    // NOLINTBEGIN(portability-simd-intrinsics)
    const uint8_t *masks = from->chunk->child_masks + from->block;
    const vxl_block_pattern *patterns = from->patterns;
    const uint32_t *leaves = from->next_leaf;
    blocks -= vxl_min_size(blocks, VXL_BLOCK_NODES - 1);
    for (size_t block = 0; block < blocks; block++) {
        const vxl_block_pattern *pattern = &patterns[masks[block]];
        const __m256i spread = _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const void *)leaves),
                                                           _mm256_loadu_si256((const void *)pattern->rank));
        _mm256_storeu_si256((__m256i *)out + block,
                            spread & _mm256_loadu_si256((const void *)pattern->filled));
        leaves += pattern->count;
    }
    // NOLINTEND(portability-simd-intrinsics)
    from->next_leaf = leaves;
    return blocks;
}
#endif

static void expand_leaves(vxl_node_reader *from, size_t blocks, half_block *out) {
    size_t first = 0;
#if defined(__x86_64__)
    first = __builtin_cpu_supports("avx2") ? expand_leaves_at_once(from, blocks, out) : 0;
    out += 2 * first;
#endif
    const uint8_t *masks = from->chunk->child_masks + from->block;
    const vxl_block_pattern *patterns = from->patterns;
    const uint32_t *leaves = from->next_leaf;
    for (size_t block = first; block < blocks; block++) {
        const vxl_block_pattern *pattern = &patterns[masks[block]];
        const uint32_t *rank = pattern->rank;
        const half_block *filled = (const half_block *)pattern->filled;
        *out++ = (half_block){leaves[0], leaves[rank[1]], leaves[rank[2]], leaves[rank[3]]} & filled[0];
        *out++ = (half_block){leaves[rank[4]], leaves[rank[5]], leaves[rank[6]], leaves[rank[7]]} & filled[1];
        leaves += pattern->count;
    }
    from->next_leaf = leaves;
}

/* Expands blocks that may have both parents and leaves. */
static void expand_mixed(vxl_node_reader *from, size_t blocks, uint32_t *out) {
    const vxl_chunk *chunk = from->chunk;
    for (size_t block = from->block; block < from->block + blocks; block++, out += VXL_BLOCK_NODES) {
        const vxl_block_pattern *leaves = &from->patterns[chunk->leaf_masks[block]];
        const vxl_block_pattern *parents =
            &from->patterns[chunk->child_masks[block] ^ chunk->leaf_masks[block]];
        half_block *halves = (half_block *)out;
        for (int half = 0; half < 2; half++)
            halves[half] = ((from->next_parent + ((const half_block *)parents->child_offset)[half]) &
                            ((const half_block *)parents->filled)[half]) |
                           (chunk->colour.uniform & ((const half_block *)leaves->filled)[half]);
        from->next_parent += parents->count * VXL_BLOCK_NODES;
        for (uint32_t mask = from->next_leaf ? chunk->leaf_masks[block] : 0; mask != 0; mask &= mask - 1)
            out[vxl_lowest_bit(mask)] = *from->next_leaf++;
    }
}

void vxl_begin_level(vxl_node_reader *from, uint32_t level, uint32_t first_child_block) {
    from->level_end = from->block + from->chunk->blocks[level];
    from->on_last_level = level + 1 == from->chunk->cube.levels;
    from->next_parent = VXL_NODE_PARENT | first_child_block * VXL_BLOCK_NODES;
}

void vxl_read_blocks(vxl_node_reader *from, size_t blocks, uint32_t *out) {
    assert(from->block + blocks <= from->level_end);
    if (!from->on_last_level && from->chunk->leaf_masks)
        expand_mixed(from, blocks, out);
    else if (!from->on_last_level)
        expand_parents(from, blocks, (half_block *)out);
    else if (from->next_leaf)
        expand_leaves(from, blocks, (half_block *)out);
    else
        expand_one_colour(from, blocks, (half_block *)out);
    from->block += blocks;
}
