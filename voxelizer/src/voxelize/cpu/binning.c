/* Bins triangles into one hash table of chunks for each thread, then sorts the bins, and bins the
 * triangles of crowded chunks again into smaller ones. */
#include "voxelize/cpu/binning.h"

#include "base/arrays.h"
#include "base/task_queue.h"
#include "voxelize/triangles.h"

enum { TRIANGLES_PER_SLICE = 8192, FIRST_TABLE_BITS = 6, CACHE_LINE_BYTES = 64 };
/* Each thread has its own heap, and its own bin for every chunk that it meets, so threads cost memory. */
enum { MAX_THREADS = 16, BUDGET_PER_THREAD = 4 << 20 };
/* A bin costs its share of its table while that grows, its copy in the sorted list, and malloc's header. */
enum { BYTES_PER_BIN = 7 * sizeof(vxl_bin) + 16, BYTES_PER_SHORT_BIN = BYTES_PER_BIN + 8 * sizeof(vxl_span) };

/* A hash table with open addressing. A bin without triangles is a free slot. Corners count chunks here. */
typedef struct bin_table {
    vxl_bin *bins;
    size_t count;
    uint32_t bits;
    char apart[CACHE_LINE_BYTES]; /* keeps the next thread's table off this cache line */
} bin_table;

/* Where a slice starts among the region's spans. */
typedef struct slice_start {
    size_t span;
    uint32_t face;
} slice_start;

typedef struct binning_state {
    vxl_binner binner;
    const vxl_region *region;
    uint32_t chunk_levels;
    vxl_box box;                             /* the cells that may be filled */
    vxl_fixed_point first_chunk, last_chunk; /* and their chunks */
    VXL_LIST(slice_start) slices;
    bin_table tables[MAX_THREADS];
    size_t budget;
    atomic_size_t bytes;
} binning_state;

/* The chunks from `low` up to and including `high`. */
typedef struct chunk_range {
    uint32_t low[3], high[3];
} chunk_range;

static size_t binning_threads(const vxl_context *context) {
    return vxl_min_size(vxl_min_size(context->threads, MAX_THREADS),
                        context->budget.bins / BUDGET_PER_THREAD + 1);
}

static size_t budget_for(const vxl_context *context, const vxl_placement *placement) {
    return context->budget.bins + 2 * context->budget.per_face * placement->scene->faces.count;
}

bool vxl_chunks_may_be_too_many(const vxl_context *context, const vxl_placement *placement,
                                const vxl_region *region, uint32_t chunk_levels) {
    const double every_chunk =
        ldexp((double)binning_threads(context), 3 * (int)(region->cube.levels - chunk_levels));
    return vxl_min(every_chunk, (double)region->triangles) * BYTES_PER_SHORT_BIN >
           (double)budget_for(context, placement) / 2;
}

static size_t table_size(const bin_table *table) {
    return table->bins ? (size_t)1 << table->bits : 0;
}

static inline bool is_for(const vxl_bin *bin, const uint32_t chunk[3]) {
    return ((bin->cube.corner[0] ^ chunk[0]) | (bin->cube.corner[1] ^ chunk[1]) |
            (bin->cube.corner[2] ^ chunk[2])) == 0;
}

static inline vxl_bin *slot_for(const bin_table *table, const uint32_t chunk[3]) {
    const uint64_t key = chunk[0] | (uint64_t)chunk[1] << 20 | (uint64_t)chunk[2] << 40;
    size_t slot = (size_t)(key * 0x9E3779B97F4A7C15U >> (64 - table->bits));
    while (table->bins[slot].triangles > 0 && !is_for(&table->bins[slot], chunk))
        slot = (slot + 1) & (table_size(table) - 1);
    return &table->bins[slot];
}

static vxl_status grow(bin_table *table) {
    bin_table grown = {.count = table->count, .bits = table->bins ? table->bits + 1 : FIRST_TABLE_BITS};
    VXL_TRY(VXL_ALLOCATE(NULL, grown.bins, (size_t)1 << grown.bits));
    for (size_t i = 0; i < table_size(table); i++) {
        if (table->bins[i].triangles > 0)
            *slot_for(&grown, table->bins[i].cube.corner) = table->bins[i];
    }
    free(table->bins);
    *table = grown;
    return VXL_OK;
}

static vxl_status make_room(binning_state *state, vxl_bin *bin) {
    const size_t before = bin->spans.capacity;
    VXL_TRY(VXL_RESERVE(NULL, bin->spans, 1));
    const size_t more = (bin->spans.capacity - before) * sizeof(vxl_span) + (before == 0 ? BYTES_PER_BIN : 0);
    return atomic_fetch_add(&state->bytes, more) + more > state->budget ? VXL_ERROR_LIMIT : VXL_OK;
}

static inline vxl_status add(binning_state *state, bin_table *table, const uint32_t chunk[3],
                             vxl_span triangles) {
    if (2 * table->count >= table_size(table))
        VXL_TRY(grow(table));
    vxl_bin *bin = slot_for(table, chunk);
    bin->triangles += triangles.face_count;
    if (bin->spans.count == 0) {
        memcpy(bin->cube.corner, chunk, sizeof bin->cube.corner);
        table->count++;
    } else if (vxl_span_absorb(&bin->spans.at[bin->spans.count - 1], triangles, 0)) {
        return VXL_OK;
    }
    if (bin->spans.count == bin->spans.capacity)
        VXL_TRY(make_room(state, bin));
    bin->spans.at[bin->spans.count++] = triangles;
    return VXL_OK;
}

/* Finds the chunks that the bounds overlap. False if they miss the region. */
static inline bool find_chunks(const binning_state *state, const vxl_box *bounds, chunk_range *range) {
    for (int axis = 0; axis < 3; axis++) {
        const double low = vxl_max(bounds->low[axis] - VXL_REGION_MARGIN, state->box.low[axis]);
        const double high =
            vxl_min(bounds->high[axis] + VXL_REGION_MARGIN, state->box.high[axis] - VXL_REGION_MARGIN / 4);
        if (!(low <= high))
            return false;
        range->low[axis] = (uint32_t)low >> state->chunk_levels;
        range->high[axis] = (uint32_t)high >> state->chunk_levels;
    }
    return true;
}

static inline int longest_axis(const chunk_range *range) {
    int longest = 0;
    for (int axis = 1; axis < 3; axis++) {
        if (range->high[axis] - range->low[axis] > range->high[longest] - range->low[longest])
            longest = axis;
    }
    return longest;
}

/* Narrows the range to the chunks that the polygon's part within it spans. False if it has no such part. */
static bool clip_to_range(const binning_state *state, vxl_polygon *polygon, chunk_range *range) {
    vxl_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = (range->low[axis] << state->chunk_levels) - VXL_REGION_MARGIN;
        box.high[axis] = ((range->high[axis] + 1) << state->chunk_levels) + VXL_REGION_MARGIN;
    }
    vxl_polygon_clip(polygon, &box);
    const vxl_box bounds = vxl_polygon_bounds(polygon);
    chunk_range spanned;
    if (!find_chunks(state, &bounds, &spanned))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        range->low[axis] = (uint32_t)vxl_max_size(range->low[axis], spanned.low[axis]);
        range->high[axis] = (uint32_t)vxl_min_size(range->high[axis], spanned.high[axis]);
        if (range->low[axis] > range->high[axis])
            return false;
    }
    return true;
}

/* Bins a large triangle by halving its range repeatedly, so that work follows its area and not its bounds. */
static vxl_status add_large(binning_state *state, bin_table *table, vxl_polygon polygon, chunk_range range,
                            vxl_span triangle) {
    if (!clip_to_range(state, &polygon, &range))
        return VXL_OK;
    const int axis = longest_axis(&range);
    if (range.low[axis] == range.high[axis])
        return add(state, table, range.low, triangle);
    chunk_range upper = range;
    range.high[axis] = (range.low[axis] + range.high[axis]) / 2;
    upper.low[axis] = range.high[axis] + 1;
    VXL_TRY(add_large(state, table, polygon, range, triangle));
    return add_large(state, table, polygon, upper, triangle);
}

static vxl_status add_to_all(binning_state *state, bin_table *table, const chunk_range *range,
                             vxl_span triangle) {
    uint32_t chunk[3];
    for (chunk[2] = range->low[2]; chunk[2] <= range->high[2]; chunk[2]++) {
        for (chunk[1] = range->low[1]; chunk[1] <= range->high[1]; chunk[1]++) {
            for (chunk[0] = range->low[0]; chunk[0] <= range->high[0]; chunk[0]++)
                VXL_TRY(add(state, table, chunk, triangle));
        }
    }
    return VXL_OK;
}

/* Takes the cursor's face and bins it by the general path, which serves for any triangle. */
static vxl_status bin_any(binning_state *state, const vxl_pool_thread *thread, vxl_triangle_cursor *cursor) {
    bin_table *table = &state->tables[thread->number];
    vxl_cell_triangle triangle;
    if (!vxl_take_triangle(cursor, &triangle))
        return VXL_OK;
    const vxl_box bounds = vxl_triangle_bounds(&triangle);
    const vxl_span own = {triangle.instance, triangle.face, 1};
    chunk_range range;
    if (!find_chunks(state, &bounds, &range))
        return VXL_OK;
    const int axis = longest_axis(&range);
    if (range.high[axis] - range.low[axis] <= 1)
        return add_to_all(state, table, &range, own);
    vxl_polygon polygon;
    vxl_guarded_polygon(&triangle, &polygon);
    VXL_TRY(add_large(state, table, polygon, range, own));
    return vxl_check_cancelled(thread);
}

/* Bins a snapped face whose corners lie in the chunks `at`, which are not all the same. */
static vxl_status bin_straddling(binning_state *state, const vxl_pool_thread *thread,
                                 const vxl_triangle_cursor *cursor, const vxl_fixed_point at[3],
                                 uint32_t face) {
    chunk_range range;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t low = vxl_min_int(at[0][axis], vxl_min_int(at[1][axis], at[2][axis]));
        const int32_t high = vxl_max_int(at[0][axis], vxl_max_int(at[1][axis], at[2][axis]));
        if (high - low > 1 || low < state->first_chunk[axis] || high > state->last_chunk[axis]) {
            vxl_triangle_cursor back = *cursor;
            back.face = face;
            return bin_any(state, thread, &back);
        }
        range.low[axis] = (uint32_t)low;
        range.high[axis] = (uint32_t)high;
    }
    return add_to_all(state, &state->tables[thread->number], &range, (vxl_span){cursor->instance, face, 1});
}

/* The bits in which any corner differs from the point. */
static inline vxl_fixed_point spread_of(const vxl_fixed_point fixed[3], vxl_fixed_point point) {
    return (fixed[0] ^ point) | (fixed[1] ^ point) | (fixed[2] ^ point);
}

/* Bins the faces that the cursor has just snapped. Consecutive faces in one chunk share one look-up. */
static vxl_status bin_snapped(binning_state *state, const vxl_pool_thread *thread,
                              const vxl_triangle_cursor *cursor, vxl_fixed_point fixed[][3], uint32_t count) {
    const int shift = (int)state->chunk_levels + VXL_FIXED_BITS;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const vxl_fixed_point *own = fixed[first];
        while (end < count && !vxl_on_any_axis(spread_of(fixed[end], own[0]) >> shift != 0))
            end++;
        const vxl_span faces = {cursor->instance, cursor->face - count + first, end - first};
        const vxl_fixed_point chunk = own[0] >> shift;
        if (end == first) {
            VXL_TRY(bin_straddling(state, thread, cursor,
                                   (vxl_fixed_point[]){chunk, own[1] >> shift, own[2] >> shift},
                                   faces.first_face));
            end++;
        } else if (!vxl_on_any_axis((chunk < state->first_chunk) | (chunk > state->last_chunk))) {
            VXL_TRY(add(state, &state->tables[thread->number],
                        (uint32_t[]){(uint32_t)chunk[0], (uint32_t)chunk[1], (uint32_t)chunk[2]}, faces));
        }
    }
    return VXL_OK;
}

static vxl_status bin_slice(void *argument, size_t slice, const vxl_pool_thread *thread) {
    binning_state *state = argument;
    enum { FACES_AT_ONCE = 256 };
    vxl_fixed_point fixed[FACES_AT_ONCE][3];
    const vxl_spans *spans = &state->region->spans;
    slice_start at = state->slices.at[slice];
    vxl_triangle_cursor cursor = vxl_cursor_over_spans(state->binner.placement, NULL, 0);
    for (uint32_t left = TRIANGLES_PER_SLICE; left > 0 && at.span < spans->count;
         at = (slice_start){at.span + 1}) {
        const vxl_span *span = &spans->at[at.span];
        const uint32_t count = (uint32_t)vxl_min_size(span->face_count - at.face, left);
        const vxl_span part = {span->instance, span->first_face + at.face, count};
        vxl_cursor_continue(&cursor, &part, 1);
        while (vxl_cursor_has_face(&cursor)) {
            const uint32_t snapped = (uint32_t)state->binner.snap(&cursor, FACES_AT_ONCE, fixed);
            VXL_TRY(snapped > 0 ? bin_snapped(state, thread, &cursor, fixed, snapped)
                                : bin_any(state, thread, &cursor));
        }
        left -= count;
    }
    return VXL_OK;
}

/* Cuts the region's spans into slices of equal numbers of triangles, and bins each as one task. */
static vxl_status bin_all(vxl_context *context, binning_state *state) {
    const vxl_spans *spans = &state->region->spans;
    uint32_t face = 0;
    for (size_t i = 0; i < spans->count; face -= spans->at[i++].face_count) {
        for (; face < spans->at[i].face_count; face += TRIANGLES_PER_SLICE)
            VXL_TRY(VXL_PUSH(context, state->slices, (slice_start){i, face}));
    }
    return vxl_run_tasks(context, bin_slice, state, state->slices.count, binning_threads(context));
}

/* Appends the bins in no order. VXL_ERROR_LIMIT once their bytes exceed the context's budget. */
static vxl_status bin_triangles(const vxl_binner *binner, const vxl_region *region, uint32_t chunk_levels) {
    vxl_context *context = binner->context;
    vxl_bins *bins = binner->bins;
    binning_state state = {*binner,
                           region,
                           chunk_levels,
                           vxl_cube_box(binner->placement, &region->cube, 0),
                           .budget = budget_for(context, binner->placement),
                           .bytes = bins->bytes};
    for (int axis = 0; axis < 3; axis++) {
        state.first_chunk[axis] = (int32_t)state.box.low[axis] >> chunk_levels;
        state.last_chunk[axis] = ((int32_t)state.box.high[axis] - 1) >> chunk_levels;
    }
    vxl_status status = bin_all(context, &state);
    bins->bytes = atomic_load(&state.bytes);
    for (bin_table *table = state.tables; table < state.tables + MAX_THREADS; table++) {
        if (status == VXL_OK)
            status = VXL_RESERVE(context, bins->all, table->count);
        for (size_t i = 0; i < table_size(table); i++) {
            vxl_bin bin = table->bins[i];
            bin.cube.levels = chunk_levels;
            for (int axis = 0; axis < 3; axis++)
                bin.cube.corner[axis] <<= chunk_levels;
            if (status != VXL_OK)
                free(bin.spans.at);
            else if (bin.triangles > 0)
                bins->all.at[bins->all.count++] = bin;
        }
        free(table->bins);
    }
    free(state.slices.at);
    return status;
}

/* A chunk with more triangles would keep the other threads waiting, so it is cut into 8x8x8. */
enum { CROWDED_TRIANGLES = 1 << 16, FINER_LEVELS = 3 };

/* In Morton order the axis with the highest differing bit decides, and z before y before x. */
static int in_morton_order(const void *first, const void *second) {
    const uint32_t *a = ((const vxl_bin *)first)->cube.corner;
    const uint32_t *b = ((const vxl_bin *)second)->cube.corner;
    int deciding = 2;
    for (int axis = 1; axis >= 0; axis--) {
        const uint32_t so_far = a[deciding] ^ b[deciding];
        if (so_far < ((a[axis] ^ b[axis]) & ~so_far))
            deciding = axis;
    }
    return (a[deciding] > b[deciding]) - (a[deciding] < b[deciding]);
}

/* The end of the run of bins that have the same chunk as bin `first`. */
static size_t end_of_chunk(const vxl_bins *bins, size_t first, size_t end) {
    size_t next = first + 1;
    while (next < end && in_morton_order(&bins->all.at[first], &bins->all.at[next]) == 0)
        next++;
    return next;
}

static vxl_status add_bins(const vxl_binner *binner, const vxl_region *region, uint32_t chunk_levels);

/* If the chunk of these bins has too many triangles, empties them and appends bins for smaller chunks. */
static vxl_status split_if_crowded(const vxl_binner *binner, size_t first, size_t end) {
    vxl_bins *bins = binner->bins;
    vxl_region chunk = {bins->all.at[first].cube};
    for (size_t i = first; i < end; i++)
        chunk.triangles += bins->all.at[i].triangles;
    if (chunk.triangles <= CROWDED_TRIANGLES || chunk.cube.levels <= VXL_BRICK_LEVELS ||
        binner->context->threads == 1)
        return VXL_OK;
    vxl_status status = VXL_OK;
    for (size_t i = first; i < end && status == VXL_OK; i++) {
        status =
            VXL_APPEND(binner->context, chunk.spans, bins->all.at[i].spans.at, bins->all.at[i].spans.count);
        free(bins->all.at[i].spans.at);
        bins->all.at[i] = (vxl_bin){0};
    }
    const size_t levels = vxl_max_size(chunk.cube.levels, VXL_BRICK_LEVELS + FINER_LEVELS) - FINER_LEVELS;
    if (status == VXL_OK)
        status = add_bins(binner, &chunk, (uint32_t)levels);
    vxl_region_free(&chunk);
    return status;
}

static vxl_status add_bins(const vxl_binner *binner, const vxl_region *region, uint32_t chunk_levels) {
    vxl_bins *bins = binner->bins;
    const size_t start = bins->all.count;
    VXL_TRY(bin_triangles(binner, region, chunk_levels));
    const size_t end = bins->all.count;
    qsort(bins->all.at + start, end - start, sizeof(vxl_bin), in_morton_order);
    for (size_t first = start, next = 0; first < end; first = next) {
        next = end_of_chunk(bins, first, end);
        VXL_TRY(split_if_crowded(binner, first, next));
    }
    return VXL_OK;
}

vxl_status vxl_bins_fill(const vxl_binner *binner, const vxl_region *region, uint32_t chunk_levels) {
    vxl_bins *bins = binner->bins;
    assert(bins->all.count == 0 && chunk_levels <= region->cube.levels);
    VXL_TRY(VXL_RESERVE(binner->context, bins->all, 1)); /* so that qsort() never gets NULL */
    if (chunk_levels == region->cube.levels) {
        bins->all.at[bins->all.count++] = (vxl_bin){region->cube, (uint32_t)region->triangles};
        VXL_TRY(VXL_APPEND(binner->context, bins->all.at[0].spans, region->spans.at, region->spans.count));
    } else {
        VXL_TRY(add_bins(binner, region, chunk_levels));
    }
    size_t count = 0;
    for (size_t i = 0; i < bins->all.count; i++) {
        if (bins->all.at[i].triangles > 0)
            bins->all.at[count++] = bins->all.at[i];
    }
    if (count < bins->all.count) /* smaller chunks came last */
        qsort(bins->all.at, count, sizeof(vxl_bin), in_morton_order);
    bins->all.count = count;
    for (size_t first = 0; first < count; first = end_of_chunk(bins, first, count))
        VXL_TRY(VXL_PUSH(binner->context, bins->chunk_starts, (uint32_t)first));
    return VXL_PUSH(binner->context, bins->chunk_starts, (uint32_t)count);
}

void vxl_bins_free(vxl_bins *bins) {
    for (size_t i = 0; i < bins->all.count; i++)
        free(bins->all.at[i].spans.at);
    VXL_FREE_ALL(bins->all.at, bins->chunk_starts.at);
    *bins = (vxl_bins){0};
}
