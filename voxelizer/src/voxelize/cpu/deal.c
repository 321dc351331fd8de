#include "voxelize/cpu/deal.h"

#include "base/task_queue.h"
#include "voxelize/snap.h"
#include "voxelize/triangles.h"

#include <stdlib.h>
#include <string.h>

enum { TRIANGLES_PER_SLICE = 8192, FIRST_TABLE_BITS = 6, CACHE_LINE_BYTES = 64 };
/* A thread has its own bin for every tile that it meets, and its own heap, so more would only multiply those.
 */
enum { MAX_THREADS = 16, BUDGET_PER_THREAD = 4 << 20 };
/* A bin's share of its table while that grows, its copy in the sorted list, and malloc's header. */
enum { BYTES_PER_BIN = 7 * sizeof(vxl_bin) + 16, BYTES_PER_SHORT_BIN = BYTES_PER_BIN + 8 * sizeof(vxl_span) };

/* A hash table with open addressing. A bin without triangles is a free place. Corners count tiles here. */
typedef struct bin_table {
    vxl_bin *bins;
    size_t count;
    uint32_t bits;
    char apart[CACHE_LINE_BYTES]; /* from the next thread's */
} bin_table;

/* Where a slice starts among the region's spans. */
typedef struct slice_start {
    size_t span;
    uint32_t face;
} slice_start;

typedef struct dealing {
    const vxl_placement *placement;
    vxl_snap_fn snap;
    const vxl_region *region;
    uint32_t tile_levels;
    vxl_box box;                           /* the cells that may be filled */
    vxl_fixed_point first_tile, last_tile; /* and their tiles */
    VXL_LIST(slice_start) slices;
    bin_table tables[MAX_THREADS];
    size_t budget;
    atomic_size_t bytes;
} dealing;

/* The tiles from `low` up to and including `high`. */
typedef struct tile_range {
    uint32_t low[3], high[3];
} tile_range;

static size_t dealing_threads(const vxl_context *context) {
    return vxl_min_size(vxl_min_size(context->threads, MAX_THREADS),
                        context->budget.bins / BUDGET_PER_THREAD + 1);
}

static size_t budget_for(const vxl_context *context, const vxl_placement *placement) {
    return context->budget.bins + 2 * context->budget.per_face * placement->scene->faces.count;
}

bool vxl_tiles_may_be_too_many(const vxl_context *context, const vxl_placement *placement,
                               const vxl_region *region, uint32_t tile_levels) {
    const double every_tile =
        ldexp((double)dealing_threads(context), 3 * (int)(region->cube.levels - tile_levels));
    return vxl_min(every_tile, (double)region->triangles) * BYTES_PER_SHORT_BIN >
           (double)budget_for(context, placement) / 2;
}

static size_t table_size(const bin_table *table) {
    return table->bins ? (size_t)1 << table->bits : 0;
}

static inline bool is_for(const vxl_bin *bin, const uint32_t tile[3]) {
    return ((bin->cube.corner[0] ^ tile[0]) | (bin->cube.corner[1] ^ tile[1]) |
            (bin->cube.corner[2] ^ tile[2])) == 0;
}

static inline vxl_bin *place_for(const bin_table *table, const uint32_t tile[3]) {
    const uint64_t key = tile[0] | (uint64_t)tile[1] << 20 | (uint64_t)tile[2] << 40;
    size_t place = (size_t)(key * 0x9E3779B97F4A7C15U >> (64 - table->bits));
    while (table->bins[place].triangles > 0 && !is_for(&table->bins[place], tile))
        place = (place + 1) & (table_size(table) - 1);
    return &table->bins[place];
}

static vxl_status grow(bin_table *table) {
    bin_table grown = {.count = table->count, .bits = table->bins ? table->bits + 1 : FIRST_TABLE_BITS};
    grown.bins = calloc((size_t)1 << grown.bits, sizeof(vxl_bin));
    if (!grown.bins)
        return VXL_ERROR_MEMORY;
    for (size_t i = 0; i < table_size(table); i++) {
        if (table->bins[i].triangles > 0)
            *place_for(&grown, table->bins[i].cube.corner) = table->bins[i];
    }
    free(table->bins);
    *table = grown;
    return VXL_OK;
}

static vxl_status make_room(dealing *deal, vxl_bin *bin) {
    const size_t before = bin->spans.capacity;
    VXL_TRY(VXL_RESERVE(NULL, bin->spans, 1));
    const size_t more = (bin->spans.capacity - before) * sizeof(vxl_span) + (before == 0 ? BYTES_PER_BIN : 0);
    return atomic_fetch_add(&deal->bytes, more) + more > deal->budget ? VXL_ERROR_LIMIT : VXL_OK;
}

static inline vxl_status add(dealing *deal, bin_table *table, const uint32_t tile[3], vxl_span triangles) {
    if (2 * table->count >= table_size(table))
        VXL_TRY(grow(table));
    vxl_bin *bin = place_for(table, tile);
    bin->triangles += triangles.face_count;
    if (bin->spans.count == 0) {
        memcpy(bin->cube.corner, tile, sizeof bin->cube.corner);
        table->count++;
    } else if (vxl_span_absorb(&bin->spans.at[bin->spans.count - 1], triangles, 0)) {
        return VXL_OK;
    }
    if (bin->spans.count == bin->spans.capacity)
        VXL_TRY(make_room(deal, bin));
    bin->spans.at[bin->spans.count++] = triangles;
    return VXL_OK;
}

/* False if the bounds miss the region. */
static inline bool find_tiles(const dealing *deal, const vxl_box *bounds, tile_range *range) {
    for (int axis = 0; axis < 3; axis++) {
        const double low = vxl_max(bounds->low[axis] - VXL_REGION_MARGIN, deal->box.low[axis]);
        const double high =
            vxl_min(bounds->high[axis] + VXL_REGION_MARGIN, deal->box.high[axis] - VXL_REGION_MARGIN / 4);
        if (!(low <= high))
            return false;
        range->low[axis] = (uint32_t)low >> deal->tile_levels;
        range->high[axis] = (uint32_t)high >> deal->tile_levels;
    }
    return true;
}

static inline int longest_axis(const tile_range *range) {
    int longest = 0;
    for (int axis = 1; axis < 3; axis++) {
        if (range->high[axis] - range->low[axis] > range->high[longest] - range->low[longest])
            longest = axis;
    }
    return longest;
}

/* Narrows the range to the tiles that the polygon's part within it spans. False if it has no such part. */
static bool clip_to_range(const dealing *deal, vxl_polygon *polygon, tile_range *range) {
    vxl_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = (range->low[axis] << deal->tile_levels) - VXL_REGION_MARGIN;
        box.high[axis] = ((range->high[axis] + 1) << deal->tile_levels) + VXL_REGION_MARGIN;
    }
    vxl_polygon_clip(polygon, &box);
    const vxl_box bounds = vxl_polygon_bounds(polygon);
    tile_range spanned;
    if (!find_tiles(deal, &bounds, &spanned))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        range->low[axis] = (uint32_t)vxl_max_size(range->low[axis], spanned.low[axis]);
        range->high[axis] = (uint32_t)vxl_min_size(range->high[axis], spanned.high[axis]);
        if (range->low[axis] > range->high[axis])
            return false;
    }
    return true;
}

/* Halves the range again and again, so that the work follows the triangle and not its bounds. */
static vxl_status add_large(dealing *deal, bin_table *table, vxl_polygon polygon, tile_range range,
                            vxl_span triangle) {
    if (!clip_to_range(deal, &polygon, &range))
        return VXL_OK;
    const int axis = longest_axis(&range);
    if (range.low[axis] == range.high[axis])
        return add(deal, table, range.low, triangle);
    tile_range upper = range;
    range.high[axis] = (range.low[axis] + range.high[axis]) / 2;
    upper.low[axis] = range.high[axis] + 1;
    VXL_TRY(add_large(deal, table, polygon, range, triangle));
    return add_large(deal, table, polygon, upper, triangle);
}

static vxl_status add_to_all(dealing *deal, bin_table *table, const tile_range *range, vxl_span triangle) {
    uint32_t tile[3];
    for (tile[2] = range->low[2]; tile[2] <= range->high[2]; tile[2]++) {
        for (tile[1] = range->low[1]; tile[1] <= range->high[1]; tile[1]++) {
            for (tile[0] = range->low[0]; tile[0] <= range->high[0]; tile[0]++)
                VXL_TRY(add(deal, table, tile, triangle));
        }
    }
    return VXL_OK;
}

/* Takes the cursor's face, whatever it is like. */
static vxl_status deal_any(dealing *deal, const vxl_pool_thread *thread, vxl_cursor *cursor) {
    bin_table *table = &deal->tables[thread->number];
    vxl_cell_triangle triangle;
    if (!vxl_cursor_take(cursor, &triangle))
        return VXL_OK;
    const vxl_box bounds = vxl_triangle_bounds(&triangle);
    const vxl_span own = {triangle.instance, triangle.face, 1};
    tile_range range;
    if (!find_tiles(deal, &bounds, &range))
        return VXL_OK;
    const int axis = longest_axis(&range);
    if (range.high[axis] - range.low[axis] <= 1)
        return add_to_all(deal, table, &range, own);
    vxl_polygon polygon;
    vxl_guarded_polygon(&triangle, &polygon);
    VXL_TRY(add_large(deal, table, polygon, range, own));
    return vxl_check_cancelled(thread);
}

/* A face that has been taken, and whose corners lie in these tiles, which differ. */
static vxl_status deal_straddling(dealing *deal, const vxl_pool_thread *thread, const vxl_cursor *cursor,
                                  const vxl_fixed_point at[3], uint32_t face) {
    tile_range range;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t low = vxl_min_int(at[0][axis], vxl_min_int(at[1][axis], at[2][axis]));
        const int32_t high = vxl_max_int(at[0][axis], vxl_max_int(at[1][axis], at[2][axis]));
        if (high - low > 1 || low < deal->first_tile[axis] || high > deal->last_tile[axis]) {
            vxl_cursor back = *cursor;
            back.face = face;
            return deal_any(deal, thread, &back);
        }
        range.low[axis] = (uint32_t)low;
        range.high[axis] = (uint32_t)high;
    }
    return add_to_all(deal, &deal->tables[thread->number], &range, (vxl_span){cursor->instance, face, 1});
}

/* The bits in which any corner differs from the point. */
static inline vxl_fixed_point spread_of(const vxl_fixed_point fixed[3], vxl_fixed_point point) {
    return (fixed[0] ^ point) | (fixed[1] ^ point) | (fixed[2] ^ point);
}

/* The faces that the cursor has just passed. Those in a row that lie in one tile are looked up once. */
static vxl_status deal_snapped(dealing *deal, const vxl_pool_thread *thread, const vxl_cursor *cursor,
                               vxl_fixed_point fixed[][3], uint32_t count) {
    const int shift = (int)deal->tile_levels + VXL_FIXED_BITS;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const vxl_fixed_point *own = fixed[first];
        while (end < count && !vxl_on_any_axis(spread_of(fixed[end], own[0]) >> shift != 0))
            end++;
        const vxl_span faces = {cursor->instance, cursor->face - count + first, end - first};
        const vxl_fixed_point tile = own[0] >> shift;
        if (end == first) {
            VXL_TRY(deal_straddling(deal, thread, cursor,
                                    (vxl_fixed_point[]){tile, own[1] >> shift, own[2] >> shift},
                                    faces.first_face));
            end++;
        } else if (!vxl_on_any_axis((tile < deal->first_tile) | (tile > deal->last_tile))) {
            VXL_TRY(add(deal, &deal->tables[thread->number],
                        (uint32_t[]){(uint32_t)tile[0], (uint32_t)tile[1], (uint32_t)tile[2]}, faces));
        }
    }
    return VXL_OK;
}

static vxl_status deal_faces(dealing *deal, const vxl_pool_thread *thread, vxl_cursor *cursor) {
    enum { FACES_AT_ONCE = 256 };
    vxl_fixed_point fixed[FACES_AT_ONCE][3];
    while (vxl_cursor_has_face(cursor)) {
        const uint32_t count = (uint32_t)deal->snap(cursor, FACES_AT_ONCE, fixed);
        VXL_TRY(count > 0 ? deal_snapped(deal, thread, cursor, fixed, count)
                          : deal_any(deal, thread, cursor));
    }
    return VXL_OK;
}

static vxl_status deal_slice(void *argument, size_t slice, const vxl_pool_thread *thread) {
    dealing *deal = argument;
    const vxl_spans *spans = &deal->region->spans;
    slice_start at = deal->slices.at[slice];
    vxl_cursor cursor = vxl_cursor_over(deal->placement, NULL, 0);
    for (uint32_t left = TRIANGLES_PER_SLICE; left > 0 && at.span < spans->count;
         at = (slice_start){at.span + 1}) {
        const vxl_span *span = &spans->at[at.span];
        const uint32_t count = (uint32_t)vxl_min_size(span->face_count - at.face, left);
        const vxl_span part = {span->instance, span->first_face + at.face, count};
        vxl_cursor_continue(&cursor, &part, 1);
        VXL_TRY(deal_faces(deal, thread, &cursor));
        left -= count;
    }
    return VXL_OK;
}

static vxl_status cut_slices(vxl_context *context, dealing *deal) {
    const vxl_spans *spans = &deal->region->spans;
    uint32_t face = 0;
    for (size_t i = 0; i < spans->count; face -= spans->at[i++].face_count) {
        for (; face < spans->at[i].face_count; face += TRIANGLES_PER_SLICE) {
            VXL_TRY(VXL_RESERVE(context, deal->slices, 1));
            deal->slices.at[deal->slices.count++] = (slice_start){i, face};
        }
    }
    return VXL_OK;
}

static vxl_status deal_all(vxl_context *context, dealing *deal) {
    VXL_TRY(cut_slices(context, deal));
    return vxl_run_tasks(context, deal_slice, deal, deal->slices.count, dealing_threads(context));
}

static vxl_status empty_tables(vxl_context *context, dealing *deal, vxl_bins *bins) {
    for (bin_table *table = deal->tables; table < deal->tables + MAX_THREADS; table++) {
        VXL_TRY(VXL_RESERVE(context, bins->all, table->count));
        for (size_t i = 0; i < table_size(table); i++) {
            vxl_bin bin = table->bins[i];
            bin.cube.levels = deal->tile_levels;
            for (int axis = 0; axis < 3; axis++)
                bin.cube.corner[axis] <<= deal->tile_levels;
            if (bin.triangles > 0)
                bins->all.at[bins->all.count++] = bin;
        }
        free(table->bins);
        table->bins = NULL;
    }
    return VXL_OK;
}

vxl_status vxl_deal_to_tiles(vxl_context *context, const vxl_dealer *dealer, const vxl_region *region,
                             uint32_t tile_levels, vxl_bins *bins) {
    const vxl_placement *placement = dealer->placement;
    dealing deal = {placement,
                    dealer->snap,
                    region,
                    tile_levels,
                    vxl_cube_box(placement, &region->cube, 0),
                    .budget = budget_for(context, placement),
                    .bytes = bins->bytes};
    for (int axis = 0; axis < 3; axis++) {
        deal.first_tile[axis] = (int32_t)deal.box.low[axis] >> tile_levels;
        deal.last_tile[axis] = ((int32_t)deal.box.high[axis] - 1) >> tile_levels;
    }
    vxl_status status = deal_all(context, &deal);
    if (status == VXL_OK)
        status = empty_tables(context, &deal, bins);
    bins->bytes = atomic_load(&deal.bytes);
    for (bin_table *table = deal.tables; table < deal.tables + MAX_THREADS; table++) {
        for (size_t i = 0; i < table_size(table); i++)
            free(table->bins[i].spans.at);
        free(table->bins);
    }
    free(deal.slices.at);
    return status;
}
