#include "voxelize/points/runs.h"

#include "base/arrays.h"

enum {
    MOST_DIGIT_BITS = 11,
    LEAST_BUFFER_BYTES = 4 << 10,
    MOST_BUFFER_BYTES = 32 << 10,
    MOST_MERGED_RUNS = 4096
};

void vxl_tally_runs_begin(const vxl_context *context, const vxl_output *beside, size_t words, uint32_t levels,
                          vxl_tally_runs *runs) {
    runs->spool_context.budget = context->budget;
    runs->spool = vxl_spool_beside(&runs->spool_context, beside);
    runs->words = words;
    runs->levels = levels;
}

void vxl_tally_runs_free(vxl_tally_runs *runs) {
    vxl_spool_free(&runs->spool);
    free(runs->runs.at);
}

/* One step of a radix sort: a stable sort by `bits` bits from `shift` up. */
static inline void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, size_t words,
                                 uint32_t shift, uint32_t bits) {
    uint32_t places[1 << MOST_DIGIT_BITS] = {0};
    const uint64_t mask = (1U << bits) - 1;
    for (size_t i = 0; i < count; i++)
        places[from[i * words] >> shift & mask]++;
    for (uint32_t digit = 0, sum = 0; digit <= mask; digit++) {
        sum += places[digit];
        places[digit] = sum - places[digit];
    }
    for (size_t i = 0; i < count; i++)
        memcpy(to + words * places[from[i * words] >> shift & mask]++, from + i * words, words * sizeof *to);
}

/* Returns whichever of the two arrays has the sorted tallies. */
static const uint64_t *sort(const vxl_tally_runs *runs, uint64_t *from, uint64_t *to, size_t count) {
    const uint32_t steps = (3 * runs->levels - 1) / MOST_DIGIT_BITS + 1;
    const uint32_t bits = (3 * runs->levels - 1) / steps + 1;
    for (uint32_t step = 0; step < steps; step++) {
        const uint32_t shift = VXL_TALLY_SHIFT + step * bits;
        if (runs->words == 1) /* a constant size makes the copy a move or two */
            sort_by_digit(from, to, count, 1, shift, bits);
        else if (runs->words == 2)
            sort_by_digit(from, to, count, 2, shift, bits);
        else
            sort_by_digit(from, to, count, 3, shift, bits);
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

static vxl_status with_message(vxl_context *context, const vxl_tally_runs *runs, vxl_status status) {
    return status == VXL_OK ? VXL_OK : VXL_FAIL(context, status, "%s", runs->spool_context.message);
}

static vxl_status start_run(vxl_tally_runs *runs, uint64_t tallies) {
    return VXL_PUSH(&runs->spool_context, runs->runs,
                    (vxl_sorted_run){vxl_spool_bytes(&runs->spool), tallies});
}

vxl_status vxl_add_tallies(vxl_context *context, vxl_tally_runs *runs, uint64_t *tallies, uint64_t *spare,
                           size_t count) {
    if (count == 0)
        return VXL_OK;
    const char *sorted = (const char *)sort(runs, tallies, spare, count);
    const size_t bytes = count * runs->words * sizeof *tallies;
    const size_t piece = runs->spool_context.budget.staged;
    vxl_mutex_lock(&runs->lock);
    runs->tallies += count;
    vxl_status status = start_run(runs, count);
    for (size_t done = 0; done < bytes && status == VXL_OK; done += piece)
        status = vxl_spool_append(&runs->spool, sorted + done, vxl_min_size(bytes - done, piece));
    status = with_message(context, runs, status);
    vxl_mutex_unlock(&runs->lock);
    return status;
}

vxl_status vxl_fill_cursor(const vxl_merger *merger, vxl_run_cursor *cursor) {
    const vxl_tally_runs *runs = merger->runs;
    const size_t count = vxl_min_size(cursor->rest.tallies, merger->buffer_tallies);
    if (count == 0)
        return VXL_OK;
    const size_t bytes = count * runs->words * sizeof *cursor->buffer;
    VXL_TRY(with_message(merger->context, runs,
                         vxl_spool_read(&runs->spool, cursor->rest.offset, cursor->buffer, bytes)));
    cursor->rest = (vxl_sorted_run){cursor->rest.offset + bytes, cursor->rest.tallies - count};
    cursor->at = cursor->buffer;
    cursor->end = cursor->buffer + count * runs->words;
    return vxl_poll(merger->context);
}

void vxl_merger_free(vxl_merger *merger) {
    VXL_FREE_ALL(merger->cursors, merger->buffers, merger->tree);
    *merger = (vxl_merger){0};
}

/* Starts to merge the first `count` runs that are left. */
static vxl_status open_runs(vxl_context *context, const vxl_tally_runs *runs, size_t count,
                            vxl_merger *merger) {
    vxl_merger_free(merger);
    const size_t buffer_bytes = vxl_min_size(context->budget.bins / (count + 1), MOST_BUFFER_BYTES);
    *merger = (vxl_merger){context, runs, .leaves = 1,
                           .buffer_tallies = buffer_bytes / sizeof(uint64_t) / runs->words + 1};
    while (merger->leaves < count)
        merger->leaves *= 2;
    const size_t buffer_words = merger->buffer_tallies * runs->words;
    VXL_TRY(VXL_ALLOCATE(context, merger->cursors, count + 1));
    VXL_TRY(VXL_ALLOCATE(context, merger->buffers, count * buffer_words + 1));
    VXL_TRY(VXL_ALLOCATE(context, merger->tree, 2 * merger->leaves));
    memset(merger->tree, 0xFF, 2 * merger->leaves * sizeof *merger->tree);
    for (size_t i = 0; i < count; i++) {
        merger->cursors[i] =
            (vxl_run_cursor){runs->runs.at[runs->first_run + i], merger->buffers + i * buffer_words};
        VXL_TRY(vxl_enter_cursor(merger, i));
    }
    return VXL_OK;
}

static vxl_status merge_into_run(vxl_context *context, vxl_tally_runs *runs, size_t count,
                                 vxl_merger *merger) {
    VXL_TRY(open_runs(context, runs, count, merger));
    uint64_t tallies = 0;
    for (size_t i = 0; i < count; i++)
        tallies += runs->runs.at[runs->first_run++].tallies;
    VXL_TRY(with_message(context, runs, start_run(runs, tallies)));
    while (!vxl_merger_is_done(merger)) {
        VXL_TRY(with_message(
            context, runs,
            vxl_spool_append(&runs->spool, vxl_next_tally(merger), runs->words * sizeof(uint64_t))));
        VXL_TRY(vxl_skip_tally(merger));
    }
    return VXL_OK;
}

vxl_status vxl_merger_begin(vxl_context *context, vxl_tally_runs *runs, vxl_merger *merger) {
    const size_t most =
        vxl_min_size(vxl_max_size(context->budget.bins / LEAST_BUFFER_BYTES, 2), MOST_MERGED_RUNS);
    size_t left = runs->runs.count - runs->first_run;
    for (; left > most; left = runs->runs.count - runs->first_run)
        VXL_TRY(merge_into_run(context, runs, vxl_min_size(left - most + 1, most), merger));
    return open_runs(context, runs, left, merger);
}
