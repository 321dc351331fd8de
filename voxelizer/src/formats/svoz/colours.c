/* A bit says whether a leaf differs from the one before. If so, each channel's step follows in a stream of
 * its own. Red and blue mostly step as green does, so only the rest of theirs is stored. */
#include "formats/svoz/svoz.h"

enum { RED, GREEN, BLUE, ALPHA, CHANNELS };

static void put_steps(vxl_bytes *steps, size_t index, uint32_t from, uint32_t to) {
    const uint32_t green = (to >> 8) - (from >> 8);
    steps[RED].at[index] = (uint8_t)(to - from - green);
    steps[GREEN].at[index] = (uint8_t)green;
    steps[BLUE].at[index] = (uint8_t)((to >> 16) - (from >> 16) - green);
    steps[ALPHA].at[index] = (uint8_t)((to >> 24) - (from >> 24));
}

static uint32_t after_steps(const vxl_bytes *steps, size_t index, uint32_t from) {
    const uint32_t green = steps[GREEN].at[index];
    return ((from + green + steps[RED].at[index]) & 0xFF) | (((from >> 8) + green) & 0xFF) << 8 |
           (((from >> 16) + green + steps[BLUE].at[index]) & 0xFF) << 16 |
           ((from >> 24) + steps[ALPHA].at[index]) << 24;
}

/* Marks the leaves that differ from the one before, and lists them. Returns their count. */
static size_t find_changes(const uint32_t *leaves, size_t count, uint8_t *changes, uint32_t *changed) {
    size_t found = 0;
    uint32_t last = 0;
    for (size_t first = 0; first < count; first += 8) {
        uint32_t bits = 0;
        for (size_t i = 0; i < vxl_min_size(count - first, 8); i++) {
            const uint32_t differs = leaves[first + i] != last;
            changed[found] = last = leaves[first + i];
            found += differs;
            bits |= differs << i;
        }
        changes[first / 8] = (uint8_t)bits;
    }
    return found;
}

vxl_status vxl_encode_colours(vxl_segment_coder *coder, const vxl_chunk *tree) {
    vxl_bytes *changes = &coder->streams[VXL_CHANGES];
    vxl_bytes steps[CHANNELS];
    const size_t bytes = (tree->leaf_count + 7) / 8;
    VXL_TRY(VXL_RESERVE(NULL, *changes, bytes));
    VXL_TRY(VXL_RESERVE(NULL, coder->leaves, tree->colour.by_leaf ? tree->leaf_count + 1 : 2));
    changes->count = bytes;
    memset(changes->at, 0, bytes);
    const size_t count =
        tree->colour.by_leaf
            ? find_changes(tree->colour.by_leaf, tree->leaf_count, changes->at, coder->leaves.at)
            : find_changes(&tree->colour.uniform, 1, changes->at, coder->leaves.at);
    for (int channel = 0; channel < CHANNELS; channel++) {
        vxl_bytes *stream = &coder->streams[VXL_RED_STEPS + channel];
        VXL_TRY(VXL_RESERVE(NULL, *stream, count));
        stream->count = count;
        steps[channel] = *stream;
    }
    const uint32_t *changed = coder->leaves.at;
    put_steps(steps, 0, 0, changed[0]);
    for (size_t i = 1; i < count; i++)
        put_steps(steps, i, changed[i - 1], changed[i]);
    return VXL_OK;
}

static bool streams_agree(const vxl_bytes *changes, const vxl_bytes *steps, size_t leaves) {
    if (changes->count != (leaves + 7) / 8 || !(changes->at[0] & 1) ||
        changes->at[changes->count - 1] >> ((leaves - 1) % 8 + 1) != 0)
        return false;
    const size_t count = vxl_count_bits_in(changes->at, changes->count);
    return steps[RED].count == count && steps[GREEN].count == count && steps[BLUE].count == count &&
           steps[ALPHA].count == count;
}

vxl_status vxl_decode_colours(vxl_context *context, vxl_segment_coder *coder, vxl_chunk *tree) {
    const vxl_bytes *changes = &coder->streams[VXL_CHANGES];
    const vxl_bytes *steps = &coder->streams[VXL_RED_STEPS];
    if (!streams_agree(changes, steps, tree->leaf_count))
        return VXL_FAIL(context, VXL_ERROR_DATA, "it has not one colour for each leaf");
    const size_t count = steps->count;
    VXL_TRY(VXL_RESERVE(context, coder->leaves, count > 1 ? tree->leaf_count : 1));
    uint32_t *leaves = coder->leaves.at;
    uint32_t leaf = 0;
    for (size_t i = 0; i < count; i++) {
        leaves[i] = leaf = after_steps(steps, i, leaf);
        if (leaf == 0 || leaf & VXL_NODE_PARENT)
            return VXL_FAIL(context, VXL_ERROR_DATA, "it has the colour 0x%08X, which no leaf can have",
                            leaf);
    }
    tree->colour.uniform = leaf;
    if (count == 1)
        return VXL_OK;
    /* From the end, so that they spread out in place. */
    for (size_t i = tree->leaf_count, left = count; i-- > 0;) {
        leaves[i] = leaves[left - 1];
        left -= changes->at[i / 8] >> i % 8 & 1;
    }
    tree->colour.by_leaf = leaves;
    return VXL_OK;
}
