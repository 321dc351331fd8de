#include "trees.h"

#include <unistd.h>

void write_tree(const char *path, uint32_t levels, const uint32_t *nodes, size_t block_count) {
    const uint32_t side = 1U << levels;
    const uint32_t header[6] = {1, side, side, side, levels, (uint32_t)block_count * 32};
    uint32_t *words = allocate(6 + 8 * block_count, sizeof *words);
    memcpy(words, header, sizeof header);
    memcpy(words + 6, nodes, 32 * block_count);
    write_bytes(path, words, sizeof header + 32 * block_count);
    free(words);
}

static vxl_octree *load_and_remove(const char *path) {
    vxl_octree *octree = NULL;
    assert_ok(vxl_octree_load(context, path, NULL, &octree));
    unlink(path);
    return octree;
}

vxl_octree *tree_of(uint32_t levels, const uint32_t *nodes, size_t block_count) {
    write_tree(scratch_path("tree.svo"), levels, nodes, block_count);
    return load_and_remove(scratch_path("tree.svo"));
}

void write_random_tree(const char *path, uint32_t levels, uint32_t width, double filled, bool translucent) {
    const size_t block_count = (size_t)levels * width;
    uint32_t *nodes = allocate(8 * block_count, sizeof *nodes);
    for (size_t i = 0; i < 8 * block_count; i++) {
        const size_t level = i / 8 / width;
        const uint32_t alpha = translucent && random_below(2) ? 1 + random_below(127) : 127;
        const bool is_leaf = level + 1 == levels || (level > 0 && random_below(12) == 0);
        const uint32_t node =
            is_leaf ? alpha << 24 | random_below(1 << 24) : TO((level + 1) * width + random_below(width));
        nodes[i] = level == 0 || random_between(0, 1) < filled ? node : 0;
    }
    write_tree(path, levels, nodes, block_count);
    free(nodes);
}

vxl_octree *random_tree(uint32_t levels, uint32_t width, double filled, bool translucent) {
    write_random_tree(scratch_path("tree.svo"), levels, width, filled, translucent);
    return load_and_remove(scratch_path("tree.svo"));
}

vxl_octree *endless_tree(const uint32_t last_block[8]) {
    uint32_t nodes[16 * 8];
    for (uint32_t i = 0; i < COUNT_OF(nodes); i++)
        nodes[i] = i / 8 < 15 ? TO(i / 8 + 1) : last_block[i % 8];
    return tree_of(16, nodes, 16);
}
