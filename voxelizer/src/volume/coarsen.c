/* A volume on a coarser grid. A coarse cell is filled if any voxel lies in it, and each channel's row says
 * what value it gets. A cube's mean is the sum of an eighth of each child's, in their order, so the result
 * does not depend on how the volume is cut into chunks. */
#include "base/arrays.h"
#include "volume/coarse_band.h"
#include "volume/colour.h"
#include "volume/operations.h"
#include "volume/rechunk.h"

typedef struct channel_means {
    vxl_mean of[VXL_CHANNEL_COUNT];
} channel_means;

typedef struct coarsener {
    vxl_volume volume;
    vxl_rechunker chunks; /* gathers the pieces: fine chunks without their last levels, and single cells */
    vxl_context *context;
    vxl_volume_cursor fine;
    uint64_t next_cell; /* the Morton number, on the fine grid, from which it goes on */
    uint32_t dropped_levels;
    vxl_srgb_tables srgb;
    VXL_LIST(vxl_mean) of_blocks; /* for one channel of a chunk */
    vxl_mean *of_keys;            /* the mean colours found so far, by key; a DAG has no other channel */
    vxl_value_list values[VXL_CHANNEL_COUNT]; /* the last piece's values */
    vxl_value_list distances;                 /* the last chunk's, within the band */
    vxl_run_list fine_runs[VXL_CHANNEL_COUNT], runs[VXL_CHANNEL_COUNT]; /* runs to give, and last given */
} coarsener;

static void add_eighth(vxl_mean *mean, const vxl_mean *part) {
    for (int i = 0; i < 4; i++)
        mean->parts[i] += part->parts[i] / VXL_BLOCK_NODES;
    mean->filled += part->filled / VXL_BLOCK_NODES;
}

static bool is_averaged(const coarsener *coarse, uint32_t channel) {
    return vxl_has_channel(coarse->volume.channels, channel) && !vxl_channel_types[channel]->is_label;
}

/* Fills `of_blocks` from that level of the fine chunk down, or its first entry if the chunk is one leaf. */
static vxl_status average_blocks(coarsener *coarse, uint32_t channel, uint32_t top_level) {
    enum { LEAVES_AT_ONCE = 256 }; /* whose means stay in the cache */
    const vxl_chunk *chunk = &coarse->fine.chunk;
    const vxl_values *values = &chunk->channels[channel];
    const vxl_channel_type *type = vxl_channel_types[channel];
    VXL_TRY(VXL_RESERVE(coarse->context, coarse->of_blocks, vxl_block_count(chunk) + 1));
    vxl_mean *of_blocks = coarse->of_blocks.at;
    vxl_mean of_leaves[LEAVES_AT_ONCE];
    type->to_means(&coarse->srgb, &values->uniform, 1, of_leaves);
    of_blocks[0] = of_leaves[0];
    const size_t step = values->by_leaf != NULL;
    const vxl_mask_cursor starts = vxl_cursor_at_top(chunk);
    for (uint32_t level = chunk->cube.levels; level-- > top_level;) {
        const size_t end = starts.block[level] + chunk->blocks[level];
        const vxl_mean *below = of_blocks + end;
        size_t first_leaf = starts.leaf[level]; /* of those in `of_leaves` */
        size_t next = 0;
        for (size_t block = starts.block[level]; block < end; block++) {
            if (step && (block == starts.block[level] || next + VXL_BLOCK_NODES > LEAVES_AT_ONCE)) {
                first_leaf += next;
                next = 0;
                type->to_means(&coarse->srgb, values->by_leaf + first_leaf,
                               vxl_min_size(vxl_count_leaves(chunk) - first_leaf, LEAVES_AT_ONCE), of_leaves);
            }
            const uint32_t leaf_mask = vxl_leaf_mask_of(chunk, level, block);
            vxl_mean mean = {{0}};
            for (uint32_t left = chunk->child_masks[block]; left != 0; left &= left - 1)
                add_eighth(&mean,
                           leaf_mask >> vxl_lowest_bit(left) & 1 ? &of_leaves[step * next++] : below++);
            of_blocks[block] = mean;
        }
    }
    return VXL_OK;
}

/* Leaves above the last level that is kept stay as they are. On that level, parents become leaves too. */
static vxl_status find_kept_values(coarsener *coarse, uint32_t channel, vxl_chunk *kept) {
    const vxl_chunk *chunk = &coarse->fine.chunk;
    const vxl_values *values = &chunk->channels[channel];
    const uint32_t level = kept->cube.levels - 1;
    const vxl_mask_cursor starts = vxl_cursor_at_top(chunk);
    const size_t parents = chunk->blocks[level + 1];
    VXL_TRY(average_blocks(coarse, channel, level + 1));
    VXL_TRY(VXL_RESERVE(coarse->context, coarse->values[channel], kept->leaf_count));
    uint32_t *out = coarse->values[channel].at;
    kept->channels[channel].by_leaf = out;
    /* The parents' values go to the end first, and then move forward between the level's own leaves. */
    uint32_t *of_parents = out + kept->leaf_count - parents;
    vxl_channel_types[channel]->from_means(&coarse->srgb, coarse->of_blocks.at + starts.block[level + 1],
                                           parents, of_parents);
    size_t leaf = 0;
    while (leaf < starts.leaf[level])
        *out++ = vxl_value_of_leaf(values, leaf++);
    for (size_t block = starts.block[level]; out < of_parents; block++) {
        for (uint32_t left = chunk->child_masks[block]; left != 0; left &= left - 1)
            *out++ = chunk->leaf_masks[block] >> vxl_lowest_bit(left) & 1 ? vxl_value_of_leaf(values, leaf++)
                                                                          : *of_parents++;
    }
    return VXL_OK;
}

/* Whether all leaves have the same value, and averaging does not change it, even beside empty cells. */
static bool is_its_own_mean(const coarsener *coarse, uint32_t channel, const vxl_values *values) {
    vxl_mean mean;
    uint32_t back = 0;
    vxl_channel_types[channel]->to_means(&coarse->srgb, &values->uniform, 1, &mean);
    vxl_mean one_of_eight = {{0}};
    add_eighth(&one_of_eight, &mean);
    vxl_channel_types[channel]->from_means(&coarse->srgb, &one_of_eight, 1, &back);
    return !values->by_leaf && back == values->uniform;
}

static vxl_cube scaled_down(const vxl_cube *cube, uint32_t shift) {
    return (vxl_cube){{cube->corner[0] >> shift, cube->corner[1] >> shift, cube->corner[2] >> shift},
                      cube->levels - shift};
}

static vxl_cube scaled_up(const vxl_cube *cube, uint32_t shift) {
    return (vxl_cube){{cube->corner[0] << shift, cube->corner[1] << shift, cube->corner[2] << shift},
                      cube->levels + shift};
}

static vxl_status collect_labels(coarsener *coarse) {
    const vxl_chunk *chunk = &coarse->fine.chunk;
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        VXL_TRY(vxl_append_runs(coarse->context, &coarse->fine_runs[channel], chunk->channels[channel].runs,
                                &chunk->cube, 0));
    return VXL_OK;
}

/* Coarsens a fine chunk that covers whole coarse cells, by dropping the last levels of its masks. */
static vxl_status cut_chunk(coarsener *coarse, vxl_chunk *kept) {
    const vxl_chunk *chunk = &coarse->fine.chunk;
    const vxl_cube cube = scaled_down(&chunk->cube, coarse->dropped_levels);
    VXL_TRY(collect_labels(coarse));
    *kept = *chunk;
    kept->cube = cube;
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        kept->channels[channel] = is_averaged(coarse, channel) ? chunk->channels[channel] : (vxl_values){0};
    if (vxl_is_one_leaf(chunk)) {
        kept->voxels = chunk->voxels >> 3 * coarse->dropped_levels;
        return VXL_OK;
    }
    memset(kept->blocks + cube.levels, 0, coarse->dropped_levels * sizeof *kept->blocks);
    kept->voxels = kept->leaf_count = 0;
    for (uint32_t level = 0, first = 0; level < cube.levels; first += chunk->blocks[level++]) {
        const uint32_t height = cube.levels - 1 - level;
        const uint8_t *leaf_masks = height == 0 ? chunk->child_masks : chunk->leaf_masks;
        const size_t leaves = leaf_masks ? vxl_count_bits_in(leaf_masks + first, chunk->blocks[level]) : 0;
        kept->leaf_count += (uint32_t)leaves;
        kept->voxels += leaves * vxl_cells_in(height);
    }
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (is_averaged(coarse, channel) && !is_its_own_mean(coarse, channel, &chunk->channels[channel]))
            VXL_TRY(find_kept_values(coarse, channel, kept));
    }
    return VXL_OK;
}

static vxl_status average_chunk(coarsener *coarse, channel_means *means) {
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (!is_averaged(coarse, channel))
            continue;
        VXL_TRY(average_blocks(coarse, channel, 0));
        means->of[channel] = coarse->of_blocks.at[0];
    }
    return collect_labels(coarse);
}

/* Averages a cube of the fine grid that holds only whole chunks. */
static vxl_status average_cube(coarsener *coarse, const vxl_cube *cube, channel_means *means) {
    const uint32_t key = vxl_key_of(coarse->fine.volume, cube);
    *means = (channel_means){0};
    if (key)
        means->of[VXL_CHANNEL_COLOUR] = coarse->of_keys[key];
    if (means->of[VXL_CHANNEL_COLOUR].filled > 0)
        return VXL_OK;
    vxl_content content = VXL_CUBE_EMPTY;
    VXL_TRY(vxl_volume_enter(&coarse->fine, cube, &content));
    if (content == VXL_CUBE_IN_CHUNK)
        VXL_TRY(average_chunk(coarse, means));
    for (uint32_t child = 0; content == VXL_CUBE_DIVIDED && child < VXL_BLOCK_NODES; child++) {
        const vxl_cube inner = vxl_child_cube(cube, child);
        channel_means part;
        VXL_TRY(average_cube(coarse, &inner, &part));
        for (uint32_t channel = 0; coarse->volume.channels >> channel != 0; channel++)
            add_eighth(&means->of[channel], &part.of[channel]);
    }
    if (key)
        coarse->of_keys[key] = means->of[VXL_CHANNEL_COLOUR];
    return VXL_OK;
}

/* Makes one coarse cell, which is given as a cube of the fine grid. */
static vxl_status make_cell(coarsener *coarse, const vxl_cube *fine_cube, vxl_chunk *cell) {
    channel_means means;
    VXL_TRY(average_cube(coarse, fine_cube, &means));
    const vxl_cube cube = scaled_down(fine_cube, coarse->dropped_levels);
    *cell = vxl_leaf_chunk(&cube, 0);
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (is_averaged(coarse, channel))
            vxl_channel_types[channel]->from_means(&coarse->srgb, &means.of[channel], 1,
                                                   &cell->channels[channel].uniform);
    }
    return VXL_OK;
}

/* Gives a fine chunk without its last levels, or else one coarse cell. Neither has labels. */
static vxl_status next_piece(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    coarsener *coarse = (coarsener *)volume;
    const vxl_chunk *fine = &coarse->fine.chunk;
    *chunk = (vxl_chunk){0};
    VXL_TRY(vxl_volume_seek(&coarse->fine, coarse->next_cell));
    if (fine->voxels == 0)
        return VXL_OK;

    const bool is_cut = fine->cube.levels + vxl_is_one_leaf(fine) > coarse->dropped_levels;
    const vxl_cube cube = is_cut ? fine->cube : vxl_cube_around(fine->cube.corner, coarse->dropped_levels);
    coarse->next_cell = vxl_cells_of(&cube).end;
    return is_cut ? cut_chunk(coarse, chunk) : make_cell(coarse, &cube, chunk);
}

/* Moves the runs that lie in the chunk from `fine_runs` to the chunk, on the coarse grid. */
static vxl_status give_labels(coarsener *coarse, uint32_t channel, vxl_chunk *chunk) {
    vxl_run_list *waiting = &coarse->fine_runs[channel];
    const vxl_cube cube = scaled_up(&chunk->cube, coarse->dropped_levels);
    coarse->runs[channel].count = 0;
    VXL_TRY(vxl_append_runs(coarse->context, &coarse->runs[channel], vxl_runs_in(waiting), &cube,
                            coarse->dropped_levels));
    chunk->channels[channel].runs = vxl_runs_in(&coarse->runs[channel]);
    const vxl_runs later =
        vxl_runs_meeting(vxl_runs_in(waiting), (vxl_cell_range){vxl_cells_of(&cube).end, UINT64_MAX});
    if (later.count > 0)
        memmove(waiting->at, later.at, later.count * sizeof *later.at);
    waiting->count = later.count;
    return VXL_OK;
}

static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    coarsener *coarse = (coarsener *)volume;
    (void)detail;
    VXL_TRY(vxl_next_chunk(&coarse->chunks, chunk));
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (vxl_channel_types[channel]->is_label)
            VXL_TRY(give_labels(coarse, channel, chunk));
    }
    return volume->channels & VXL_WITH_DISTANCE && volume->band > 0 && chunk->voxels > 0
               ? vxl_clamp_to_band(coarse->context, volume, &coarse->distances, chunk)
               : VXL_OK;
}

static vxl_status rewind_chunks(vxl_volume *volume) {
    coarsener *coarse = (coarsener *)volume;
    vxl_rechunker_reset(&coarse->chunks);
    coarse->next_cell = 0;
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        coarse->fine_runs[channel].count = 0;
    if (volume->key_count > 0 && !coarse->of_keys)
        VXL_TRY(VXL_ALLOCATE(coarse->context, coarse->of_keys, volume->key_count));
    return vxl_volume_begin(coarse->fine.volume, &coarse->fine);
}

static uint32_t key_of(const vxl_volume *volume, const vxl_cube *cube) {
    const coarsener *coarse = (const coarsener *)volume;
    const vxl_cube fine = scaled_up(cube, coarse->dropped_levels);
    return vxl_key_of(coarse->fine.volume, &fine);
}

static void skip_to(vxl_volume *volume, uint64_t cell) {
    coarsener *coarse = (coarsener *)volume;
    coarse->next_cell = cell << 3 * coarse->dropped_levels;
}

static void close_volume(vxl_volume *volume) {
    coarsener *coarse = (coarsener *)volume;
    VXL_FREE_ALL(coarse->of_blocks.at, coarse->of_keys, coarse->distances.at);
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        VXL_FREE_ALL(coarse->values[channel].at, coarse->fine_runs[channel].at, coarse->runs[channel].at);
    vxl_rechunker_free(&coarse->chunks);
    free(coarse);
}

/* The level that the options name, or a coarser one if its nodes would take more than their `max_bytes`. */
static uint32_t choose_level(vxl_context *context, const char *name, const vxl_level_options *options,
                             const vxl_volume *fine) {
    const uint32_t levels = vxl_levels_for(fine->size);
    const uint32_t wanted = options->level ? options->level : levels;
    const uint64_t most =
        options->max_bytes < VXL_MAX_OCTREE_BYTES ? options->max_bytes : VXL_MAX_OCTREE_BYTES;
    uint32_t level = wanted;
    while (most > 0 && level > 1 && vxl_known_bytes(fine, level) > most)
        level--;
    if (level < wanted)
        vxl_log(context, VXL_LOG_NOTE,
                "%s: level %u needs %.0f MiB, too much memory, so this is level %u of %u", name, level + 1,
                (double)vxl_known_bytes(fine, level + 1) / (1 << 20), level, levels);
    return level;
}

vxl_status vxl_coarsen_volume(vxl_context *context, const char *name, const vxl_level_options *options,
                              vxl_volume *fine, vxl_volume **result) {
    if (options->level > vxl_levels_for(fine->size))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "%s: the octree has levels 1 to %u, and no level %u",
                        name, vxl_levels_for(fine->size), options->level);
    const uint32_t levels = choose_level(context, name, options, fine);
    if (levels == vxl_levels_for(fine->size))
        return VXL_OK;
    coarsener *coarse = NULL;
    VXL_TRY(VXL_ALLOCATE(context, coarse, 1));
    *coarse = (coarsener){vxl_volume_like(fine), .context = context, .fine.volume = fine,
                          .dropped_levels = vxl_levels_for(fine->size) - levels};
    vxl_volume *volume = *result = &coarse->volume;
    for (int axis = 0; axis < 3; axis++)
        volume->size[axis] = ((fine->size[axis] - 1) >> coarse->dropped_levels) + 1;
    volume->lattice.voxel_size *= 1U << coarse->dropped_levels;
    vxl_coarsen_band(context, name, coarse->dropped_levels, volume);
    memcpy(volume->blocks, fine->blocks, levels * sizeof *volume->blocks);
    volume->rewind = rewind_chunks;
    volume->next = fine->key_of ? next_piece : next_chunk; /* only whole chunks can be skipped as repeats */
    volume->close = close_volume;
    volume->key_count = fine->key_count;
    volume->key_of = fine->key_of ? key_of : NULL;
    volume->skip_to = fine->skip_to ? skip_to : NULL;
    coarse->chunks = vxl_rechunk(context, volume, VXL_STAGE_BUILD);
    coarse->chunks.pull = next_piece;
    vxl_tabulate_srgb(&coarse->srgb);
    return VXL_OK;
}
