/* Both volumes are entered cube by cube from the root. A leaf is a range of Morton numbers, so comparing two
 * chunks is merging two lists. A pair of cubes that was costly and may come again is remembered, so that a
 * DAG's shared subtrees are not expanded. */

#include "volume/compare.h"

#include "base/arrays.h"
#include "base/table.h"
#include "base/vector.h"
#include "volume/leaves.h"
#include "volume/normal.h"

enum { STEPS_WORTH_REMEMBERING = 64, STEPS_FOR_EACH_BLOCK = 64 };
/* Each block of one DAG can meet each block of the other, so steps are limited. Real DAGs take far fewer. */
#define FREE_STEPS ((uint64_t)1 << 26)

/* What is found in the cells that both volumes fill. */
typedef struct tally {
    uint64_t cells, changed, difference_sum;
    uint32_t max_difference;
} tally;

typedef struct side {
    vxl_volume_cursor cursor;
    vxl_content content;
    vxl_listed_chunk listed; /* listed only when its leaves are needed */
    uint64_t listed_end;     /* the Morton number at which that chunk ends */
    size_t next_leaf;
} side;

typedef struct comparer {
    vxl_context *context;
    side sides[2];
    vxl_table pairs; /* from find_pair() to an index in `tallies` */
    VXL_LIST(tally) tallies;
    uint64_t cubes_entered, most_steps;
    /* The channels that both have, but the colour and the id. A DAG has none, so these are never remembered
     * for a pair. */
    vxl_channel_set channels;
    vxl_channel_difference differences[VXL_CHANNEL_COUNT]; /* `mean` holds the sum until the end */
} comparer;

static void add_tally(tally *sum, const tally *part) {
    sum->cells += part->cells;
    sum->changed += part->changed;
    sum->difference_sum += part->difference_sum;
    if (part->max_difference > sum->max_difference)
        sum->max_difference = part->max_difference;
}

static uint32_t byte_difference(uint32_t a, uint32_t b, int shift) {
    return (uint32_t)abs((int)(a >> shift & 0xFF) - (int)(b >> shift & 0xFF));
}

static double degrees_between(uint32_t a, uint32_t b) {
    double vectors[2][3];
    for (int axis = 0; axis < 3; axis++) {
        vectors[0][axis] = vxl_part_of_normal(a, axis);
        vectors[1][axis] = vxl_part_of_normal(b, axis);
    }
    double across[3];
    vxl_cross(vectors[0], vectors[1], across);
    return a && b ? atan2(sqrt(vxl_dot(across, across)), vxl_dot(vectors[0], vectors[1])) * (180 / VXL_PI)
                  : 90;
}

static double difference_of(uint32_t channel, uint32_t a, uint32_t b, int part) {
    if (vxl_has_channel(VXL_WITH_FIELDS, channel))
        return fabs((double)vxl_float_of_value(a) - (double)vxl_float_of_value(b));
    return channel == VXL_CHANNEL_NORMAL ? degrees_between(a, b) : byte_difference(a, b, 8 * part);
}

/* Tallies the other channels of the sides' next leaves, which share that many cells. Returns whether any
 * differs. */
static bool tally_channels(comparer *work, uint64_t cells) {
    bool any_differs = false;
    for (vxl_channel_set left = work->channels; left != 0; left &= left - 1) {
        const uint32_t channel = vxl_lowest_bit(left);
        const uint32_t a = vxl_listed_value(&work->sides[0].listed, channel, work->sides[0].next_leaf);
        const uint32_t b = vxl_listed_value(&work->sides[1].listed, channel, work->sides[1].next_leaf);
        if (a == b)
            continue;
        any_differs = true;
        vxl_channel_difference *sum = &work->differences[channel];
        sum->changed += cells;
        const int parts = channel == VXL_CHANNEL_EMISSION ? 3 : 1;
        for (int part = 0; part < parts; part++) {
            const double difference = difference_of(channel, a, b, part);
            sum->mean += difference * (double)cells / parts;
            sum->max = vxl_max(sum->max, difference);
        }
    }
    return any_differs;
}

/* Tallies the sides' next leaves, which share that many cells. */
static void tally_leaves(comparer *work, uint64_t cells, tally *sum) {
    const uint32_t a = work->sides[0].listed.leaves.at[work->sides[0].next_leaf].value;
    const uint32_t b = work->sides[1].listed.leaves.at[work->sides[1].next_leaf].value;
    sum->cells += cells;
    if ((work->channels && tally_channels(work, cells)) || a != b)
        sum->changed += cells;
    for (int shift = 0; a != b && shift < 24; shift += 8) {
        const uint32_t difference = byte_difference(a, b, shift);
        add_tally(sum, &(tally){.difference_sum = cells * difference, .max_difference = difference});
    }
}

/* Returns zeros at the end of the list. */
static inline vxl_cell_range cells_of_next_leaf(const side *own) {
    if (own->next_leaf == own->listed.leaves.count)
        return (vxl_cell_range){0};
    const vxl_listed_leaf *leaf = &own->listed.leaves.at[own->next_leaf];
    const uint64_t first = own->cursor.cells.first + vxl_place_in_chunk(leaf);
    return (vxl_cell_range){first, first + vxl_cells_in(leaf->levels)};
}

static void merge_leaves(comparer *work, tally *sum) {
    side *a = &work->sides[0];
    side *b = &work->sides[1];
    vxl_cell_range of_a = cells_of_next_leaf(a);
    vxl_cell_range of_b = cells_of_next_leaf(b);
    while (of_a.end > 0 && of_b.end > 0) {
        const uint64_t first = of_a.first > of_b.first ? of_a.first : of_b.first;
        const uint64_t end = of_a.end < of_b.end ? of_a.end : of_b.end;
        if (end > first)
            tally_leaves(work, end - first, sum);
        if (of_a.end == end) {
            a->next_leaf++;
            of_a = cells_of_next_leaf(a);
        }
        if (of_b.end == end) {
            b->next_leaf++;
            of_b = cells_of_next_leaf(b);
        }
    }
}

static bool same_bytes(const void *a, const void *b, size_t bytes) {
    return a && b ? memcmp(a, b, bytes) == 0 : a == b;
}

/* Compares the chunks' arrays, which is quick but misses the same voxels in another form. */
static bool are_identical(const vxl_chunk *a, const vxl_chunk *b, vxl_channel_set channels) {
    bool are_same = !vxl_is_one_leaf(a) && memcmp(a->blocks, b->blocks, sizeof a->blocks) == 0 &&
                    a->cube.levels == b->cube.levels &&
                    same_bytes(a->child_masks, b->child_masks, vxl_block_count(a)) &&
                    same_bytes(a->leaf_masks, b->leaf_masks, vxl_upper_block_count(a));
    for (vxl_channel_set left = channels; are_same && left != 0; left &= left - 1) {
        const vxl_values *of_a = &a->channels[vxl_lowest_bit(left)];
        const vxl_values *of_b = &b->channels[vxl_lowest_bit(left)];
        are_same = same_bytes(of_a->by_leaf, of_b->by_leaf, vxl_count_leaves(a) * sizeof(uint32_t)) &&
                   (of_a->by_leaf || of_a->uniform == of_b->uniform);
    }
    return are_same;
}

/* Tallies the cells that the two cursors' chunks share. The chunks must overlap. */
static vxl_status compare_chunks(comparer *work, tally *sum) {
    side *sides = work->sides;
    if (are_identical(&sides[0].cursor.chunk, &sides[1].cursor.chunk, VXL_WITH_COLOUR | work->channels)) {
        sum->cells += sides[0].cursor.chunk.voxels;
        return VXL_OK;
    }
    for (side *own = sides; own < sides + 2; own++) {
        if (own->listed_end == own->cursor.cells.end)
            continue;
        VXL_TRY(vxl_list_chunk(work->context, &own->cursor.chunk, work->channels, VXL_BY_LEAF, &own->listed));
        own->listed_end = own->cursor.cells.end;
        own->next_leaf = 0;
    }
    merge_leaves(work, sum);
    return VXL_OK;
}

/* Finds a number that stands for what the two sides have in the cube, or 0. A side's half of it is its key
 * with the top bit set, or the colour of a leaf that fills the cube. A key also tells the cube's size. */
static vxl_status find_pair(comparer *work, const vxl_cube *cube, uint64_t *pair) {
    uint32_t halves[2] = {0};
    for (int i = 0; i < 2; i++) {
        side *own = &work->sides[i];
        const uint32_t key = vxl_key_of(own->cursor.volume, cube);
        if (key == 0)
            VXL_TRY(vxl_volume_enter(&own->cursor, cube, &own->content));
        if (key != 0)
            halves[i] = VXL_NODE_PARENT | key;
        else if (own->content == VXL_CUBE_IN_CHUNK && vxl_is_one_leaf(&own->cursor.chunk))
            halves[i] = own->cursor.chunk.colour.uniform;
    }
    const bool can_repeat = halves[0] && halves[1] && (halves[0] | halves[1]) & VXL_NODE_PARENT;
    *pair = can_repeat ? (uint64_t)halves[0] << 32 | halves[1] : 0;
    return VXL_OK;
}

static uint64_t steps_taken(const comparer *work) {
    return work->cubes_entered + work->sides[0].cursor.blocks_read + work->sides[1].cursor.blocks_read;
}

static vxl_status compare_cube(comparer *work, const vxl_cube *cube, tally *sum) {
    const uint64_t steps_before = steps_taken(work);
    if (steps_before > work->most_steps)
        return VXL_FAIL(work->context, VXL_ERROR_LIMIT,
                        "the trees share their subtrees in too many different ways to be compared");
    uint64_t pair = 0;
    VXL_TRY(find_pair(work, cube, &pair));
    const uint32_t known = pair != 0 ? vxl_table_get(&work->pairs, &pair, sizeof pair) : VXL_ABSENT;
    if (known != VXL_ABSENT) {
        add_tally(sum, &work->tallies.at[known]);
        return VXL_OK;
    }
    for (side *own = work->sides; own < work->sides + 2; own++) {
        VXL_TRY(vxl_volume_enter(&own->cursor, cube, &own->content));
        if (own->content == VXL_CUBE_EMPTY)
            return VXL_OK;
    }
    work->cubes_entered++;
    tally found = {0};
    const bool is_divided =
        work->sides[0].content == VXL_CUBE_DIVIDED || work->sides[1].content == VXL_CUBE_DIVIDED;
    if (!is_divided)
        VXL_TRY(compare_chunks(work, &found));
    for (uint32_t child = 0; is_divided && child < VXL_BLOCK_NODES; child++) {
        const vxl_cube inner = vxl_child_cube(cube, child);
        VXL_TRY(compare_cube(work, &inner, &found));
    }
    add_tally(sum, &found);
    if (pair == 0 || steps_taken(work) - steps_before < STEPS_WORTH_REMEMBERING)
        return VXL_OK;
    VXL_TRY(vxl_table_set(work->context, &work->pairs, &pair, sizeof pair, (uint32_t)work->tallies.count));
    return VXL_PUSH(work->context, work->tallies, found);
}

static vxl_status compare_all(comparer *work, vxl_volume *volumes[2], tally *sum) {
    vxl_cube shared = {.levels = VXL_MAX_LEVELS};
    for (int i = 0; i < 2; i++) {
        VXL_TRY(vxl_volume_begin(volumes[i], &work->sides[i].cursor));
        work->most_steps +=
            STEPS_FOR_EACH_BLOCK * vxl_known_bytes(volumes[i], VXL_MAX_LEVELS) / VXL_BLOCK_BYTES;
        shared.levels = (uint32_t)vxl_min_size(shared.levels, vxl_levels_for(volumes[i]->size));
    }
    VXL_TRY(compare_cube(work, &shared, sum));
    for (int i = 0; i < 2; i++) /* reading on to the end finds any fault in a file */
        VXL_TRY(vxl_volume_seek(&work->sides[i].cursor, vxl_cells_in(VXL_MAX_LEVELS)));
    return VXL_OK;
}

vxl_status vxl_compare_volumes(vxl_context *context, vxl_volume *a, vxl_volume *b,
                               vxl_comparison *comparison) {
    comparer work = {context, .most_steps = FREE_STEPS,
                     .channels = a->channels & b->channels & (VXL_WITH_SHADING | VXL_WITH_FIELDS)};
    tally both = {0};
    const vxl_status status = compare_all(&work, (vxl_volume *[]){a, b}, &both);
    vxl_table_free(&work.pairs);
    vxl_listed_chunk_free(&work.sides[0].listed);
    vxl_listed_chunk_free(&work.sides[1].listed);
    free(work.tallies.at);
    VXL_TRY(status);
    for (uint32_t channel = 0; both.cells > 0 && channel < VXL_CHANNEL_COUNT; channel++)
        work.differences[channel].mean /= (double)both.cells;
    vxl_comparison result = {.max_colour_difference = both.max_difference,
                             .mean_colour_difference =
                                 both.cells ? (double)both.difference_sum / (3.0 * (double)both.cells) : 0,
                             .both = both.cells,
                             .only_a = a->voxels - both.cells,
                             .only_b = b->voxels - both.cells,
                             .changed = both.changed,
                             .channels_a = a->channels,
                             .channels_b = b->channels,
                             .normal = work.differences[VXL_CHANNEL_NORMAL],
                             .metallic = work.differences[VXL_CHANNEL_METALLIC],
                             .roughness = work.differences[VXL_CHANNEL_ROUGHNESS],
                             .emission = work.differences[VXL_CHANNEL_EMISSION],
                             .coverage = work.differences[VXL_CHANNEL_COVERAGE],
                             .distance = work.differences[VXL_CHANNEL_DISTANCE]};
    memcpy(result.size_a, a->size, sizeof result.size_a);
    memcpy(result.size_b, b->size, sizeof result.size_b);
    return vxl_struct_write(context, "vxl_comparison", comparison, &result, sizeof result);
}
