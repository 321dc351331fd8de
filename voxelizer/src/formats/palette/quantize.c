/* The leaves' colours are counted in bins, which widen while there are too many. The group of bins with the
 * largest error in Oklab is split until there are enough, and a few rounds of k-means then refine them. A
 * coarse leaf counts once, so a solid's hidden interior takes no colours from its surface. */

#include "base/arrays.h"
#include "formats/palette/matcher.h"

enum { TABLE_BITS = 15, TABLE_SLOTS = 1 << TABLE_BITS, MOST_BINS = TABLE_SLOTS / 2 };
enum { ROUNDS = 4, COMPONENTS = 4 };

typedef struct colour_sum {
    uint64_t count, of_component[COMPONENTS];
} colour_sum;

typedef struct bin {
    uint32_t key; /* 0 in a free slot */
    vxl_oklab shade;
    colour_sum sum;
} bin;

typedef struct histogram {
    vxl_context *context;
    bin *bins; /* a hash table while counting, and then a list */
    size_t count;
    uint32_t dropped_bits; /* of each component */
} histogram;

static void add_sum(colour_sum *sum, const colour_sum *part) {
    sum->count += part->count;
    for (int component = 0; component < COMPONENTS; component++)
        sum->of_component[component] += part->of_component[component];
}

/* Returns the mean colour, or 0 if the sum is empty. */
static uint32_t mean_of(const colour_sum *sum) {
    uint32_t colour = 0;
    for (int component = 0; component < COMPONENTS && sum->count > 0; component++)
        colour |= (uint32_t)((sum->of_component[component] + sum->count / 2) / sum->count) << 8 * component;
    return colour;
}

/* Opaque colours share no bin with others. */
static void add_to_bin(histogram *counts, uint32_t colour, const colour_sum *sum) {
    const uint32_t kept = (0xFFU >> counts->dropped_bits << counts->dropped_bits) * 0x01010101U;
    const uint32_t opaque = (colour >> 24 & VXL_LEAF_OPAQUE) == VXL_LEAF_OPAQUE ? VXL_LEAF_OPAQUE << 24 : 0;
    const uint32_t key = (colour & kept) | opaque | VXL_NODE_PARENT;
    size_t slot = key * 0x9E3779B1U >> (32 - TABLE_BITS);
    while (counts->bins[slot].key != 0 && counts->bins[slot].key != key)
        slot = (slot + 1) % TABLE_SLOTS;
    counts->count += counts->bins[slot].key == 0;
    counts->bins[slot].key = key;
    add_sum(&counts->bins[slot].sum, sum);
}

static vxl_status widen_bins(histogram *counts) {
    histogram wider = {counts->context, .dropped_bits = counts->dropped_bits + 1};
    VXL_TRY(VXL_ALLOCATE(counts->context, wider.bins, TABLE_SLOTS));
    for (const bin *own = counts->bins; own < counts->bins + TABLE_SLOTS; own++) {
        if (own->key != 0)
            add_to_bin(&wider, own->key, &own->sum);
    }
    free(counts->bins);
    *counts = wider;
    return VXL_OK;
}

static vxl_status count_colours(void *user, const vxl_listed_chunk *listed) {
    histogram *counts = user;
    const vxl_leaves *leaves = &listed->leaves;
    for (size_t first = 0, end = 0; first < leaves->count; first = end) {
        const uint32_t leaf = leaves->at[first].value;
        while (end < leaves->count && leaves->at[end].value == leaf)
            end++;
        const uint32_t colour = (leaf & VXL_LEAF_RGB) | vxl_alpha_of_leaf(leaf) << 24;
        colour_sum run = {end - first};
        for (int component = 0; component < COMPONENTS; component++)
            run.of_component[component] = run.count * (colour >> 8 * component & 0xFF);
        add_to_bin(counts, colour, &run);
        while (counts->count > MOST_BINS)
            VXL_TRY(widen_bins(counts));
    }
    return VXL_OK;
}

static void list_bins(histogram *counts) {
    float linear[256];
    vxl_tabulate_linear(linear);
    bin *next = counts->bins;
    for (const bin *own = counts->bins; own < counts->bins + TABLE_SLOTS; own++) {
        if (own->key != 0)
            *next++ = (bin){own->key, vxl_oklab_of_leaf(linear, mean_of(&own->sum)), own->sum};
    }
}

typedef struct group {
    bin *first, *end;
    colour_sum sum;
    double error; /* 0 if it is one bin */
    int widest_axis;
    double middle; /* on that axis */
} group;

static group group_of(bin *first, bin *end) {
    group made = {first, end};
    for (const bin *own = first; own < end; own++)
        add_sum(&made.sum, &own->sum);
    double widest = -1;
    for (int axis = 0; axis < VXL_OKLAB_AXES && end - first > 1; axis++) {
        double mean = 0;
        double spread = 0;
        for (const bin *own = first; own < end; own++)
            mean += own->shade.on[axis] * (double)own->sum.count / (double)made.sum.count;
        for (const bin *own = first; own < end; own++)
            spread += (own->shade.on[axis] - mean) * (own->shade.on[axis] - mean) * (double)own->sum.count;
        made.error += spread;
        if (spread > widest) {
            widest = spread;
            made.widest_axis = axis;
            made.middle = mean;
        }
    }
    return made;
}

/* Splits a group at the mean of its widest axis. Each half gets at least one bin. */
static void split(group *whole, group *upper) {
    bin *middle = whole->first;
    for (bin *own = whole->first; own < whole->end; own++) {
        if (own->shade.on[whole->widest_axis] < whole->middle) {
            const bin lower = *own;
            *own = *middle;
            *middle++ = lower;
        }
    }
    middle += (middle == whole->first) - (middle == whole->end);
    *upper = group_of(middle, whole->end);
    *whole = group_of(whole->first, middle);
}

static vxl_status split_into_palette(const histogram *counts, vxl_palette *palette) {
    group groups[VXL_VOX_COLOURS] = {group_of(counts->bins, counts->bins + counts->count)};
    const size_t wanted = vxl_min_size(counts->count, VXL_VOX_COLOURS);
    for (size_t count = 1; count < wanted; count++) {
        group *worst = groups;
        for (group *own = groups; own < groups + count; own++)
            worst = own->error > worst->error || worst->end - worst->first == 1 ? own : worst;
        split(worst, &groups[count]);
    }
    for (size_t i = 0; i < wanted; i++)
        VXL_TRY(vxl_palette_add(counts->context, palette, mean_of(&groups[i].sum), NULL));
    return VXL_OK;
}

static vxl_status refine_by_k_means(const histogram *counts, vxl_palette *palette) {
    colour_sum sums[VXL_VOX_COLOURS] = {{0}};
    vxl_matcher matcher;
    const vxl_status status = vxl_matcher_for(counts->context, palette, false, &matcher);
    for (size_t i = 0; i < counts->count && status == VXL_OK; i++)
        add_sum(&sums[vxl_nearest_swatch(&matcher, &counts->bins[i].shade)], &counts->bins[i].sum);
    vxl_matcher_free(&matcher);
    for (size_t i = 0; i < palette->count; i++)
        palette->at[i].colour = sums[i].count > 0 ? mean_of(&sums[i]) : palette->at[i].colour;
    return status;
}

static vxl_status choose(vxl_store *store, vxl_pass pass, const char *path, histogram *counts,
                         vxl_palette *palette) {
    VXL_TRY(VXL_ALLOCATE(store->context, counts->bins, TABLE_SLOTS));
    VXL_TRY(vxl_store_visit(store, VXL_BY_LEAF, pass, count_colours, counts));
    list_bins(counts);
    VXL_TRY(split_into_palette(counts, palette));
    if (counts->count <= VXL_VOX_COLOURS)
        return VXL_OK;
    vxl_log(store->context, VXL_LOG_NOTE,
            "%s: the voxels have more colours than its palette, so 255 stand for them", path);
    for (int round = 0; round < ROUNDS; round++)
        VXL_TRY(refine_by_k_means(counts, palette));
    return VXL_OK;
}

vxl_status vxl_choose_palette(vxl_store *store, vxl_pass pass, const char *path, vxl_palette *palette) {
    histogram counts = {store->context};
    const vxl_status status = choose(store, pass, path, &counts, palette);
    free(counts.bins);
    return status;
}
