/* The array consists of planes of rows. A chunk's part of a row is one word, with a bit for each cell. A slab
 * is one layer of chunks, and a slice is as many of its planes as are held at a time. */
#include "volume/scan.h"

#include "base/arrays.h"

enum { PLANE, ROW, CELL };

typedef struct slab_chunk {
    const vxl_stored_chunk *stored;
    uint32_t first_row, first_cell;
    size_t next_value;
} slab_chunk;

typedef struct scanner {
    vxl_store *store;
    const vxl_scan *scan;
    uint32_t side;                 /* of a chunk */
    VXL_LIST(slab_chunk) chunks;   /* by row, then by cell */
    uint32_t first_plane, planes;  /* of the present slice */
    VXL_LIST(uint64_t) words;      /* by chunk, plane and row */
    VXL_LIST(uint16_t) values;     /* in the same order */
    vxl_value_list channel_values; /* in place of `values`, for a scan of a channel */
    vxl_leaves leaves;
    uint64_t cells_done;
} scanner;

static size_t value_bytes(const vxl_scan *scan) {
    return scan->value_of ? sizeof(uint16_t) : scan->channel != VXL_CHANNEL_COLOUR ? sizeof(uint32_t) : 0;
}

static vxl_status find_chunks(scanner *state, uint32_t plane) {
    const int *axes = state->scan->axes;
    const uint32_t *size = state->store->size;
    uint32_t cell[3] = {0};
    cell[axes[PLANE]] = plane;
    state->chunks.count = 0;
    for (cell[axes[ROW]] = 0; cell[axes[ROW]] < size[axes[ROW]]; cell[axes[ROW]] += state->side) {
        for (cell[axes[CELL]] = 0; cell[axes[CELL]] < size[axes[CELL]]; cell[axes[CELL]] += state->side) {
            const vxl_stored_chunk *stored = vxl_store_find(state->store, cell);
            const slab_chunk found = {stored, cell[axes[ROW]], cell[axes[CELL]]};
            VXL_TRY(stored ? VXL_PUSH(state->store->context, state->chunks, found) : VXL_OK);
        }
    }
    return VXL_OK;
}

/* The part of a leaf that lies in the present slice. Planes count from the slice's first. */
typedef struct leaf_box {
    uint32_t low[3], high[3];
} leaf_box;

static inline leaf_box box_of(const scanner *state, const vxl_listed_leaf *leaf) {
    const uint32_t side = (uint32_t)vxl_min_size(1U << leaf->levels, state->side);
    const uint32_t first_plane = state->first_plane & (state->side - 1);
    leaf_box box;
    for (int i = PLANE; i <= CELL; i++) {
        box.low[i] = leaf->at[state->scan->axes[i]];
        box.high[i] = box.low[i] + side;
    }
    box.low[PLANE] = box.low[PLANE] > first_plane ? box.low[PLANE] - first_plane : 0;
    box.high[PLANE] = box.high[PLANE] > first_plane
                          ? (uint32_t)vxl_min_size(box.high[PLANE] - first_plane, state->planes)
                          : 0;
    return box;
}

static void mark_leaves(const scanner *state, uint64_t *words) {
    const vxl_leaves *leaves = &state->leaves;
    for (const vxl_listed_leaf *leaf = leaves->at; leaf < VXL_END(*leaves); leaf++) {
        const leaf_box box = box_of(state, leaf);
        const uint64_t bits = vxl_bit_range(box.low[CELL], box.high[CELL] - box.low[CELL]);
        for (uint32_t plane = box.low[PLANE]; plane < box.high[PLANE]; plane++) {
            for (uint32_t row = box.low[ROW]; row < box.high[ROW]; row++)
                words[plane * state->side + row] |= bits;
        }
    }
}

/* Makes room for a chunk's values. */
static vxl_status add_values(scanner *state, slab_chunk *chunk, size_t count) {
    vxl_context *context = state->store->context;
    VXL_TRY(state->scan->value_of ? VXL_RESERVE(context, state->values, count + 1)
                                  : VXL_RESERVE(context, state->channel_values, count + 1));
    size_t *used = state->scan->value_of ? &state->values.count : &state->channel_values.count;
    chunk->next_value = *used;
    *used += count;
    return VXL_OK;
}

/* `of_channel` is a constant in each call, so that the loops do not test it. */
static inline vxl_status find_values(scanner *state, slab_chunk *chunk, const uint64_t *words,
                                     bool of_channel) {
    const vxl_scan *scan = state->scan;
    uint32_t ranks[VXL_CHUNK_SIDE * VXL_CHUNK_SIDE + 1] = {0};
    const uint32_t word_count = state->planes * state->side;
    for (uint32_t i = 0; i < word_count; i++)
        ranks[i + 1] = ranks[i] + vxl_count_bits(words[i]);
    VXL_TRY(add_values(state, chunk, ranks[word_count]));

    const vxl_leaves *leaves = &state->leaves;
    for (const vxl_listed_leaf *leaf = leaves->at; leaf < VXL_END(*leaves); leaf++) {
        const leaf_box box = box_of(state, leaf);
        for (uint32_t plane = box.low[PLANE]; plane < box.high[PLANE]; plane++) {
            for (uint32_t row = box.low[ROW]; row < box.high[ROW]; row++) {
                const uint32_t word = plane * state->side + row;
                const size_t first =
                    chunk->next_value + ranks[word + 1] - vxl_count_bits(words[word] >> box.low[CELL]);
                if (of_channel) {
                    for (uint32_t i = 0; i < box.high[CELL] - box.low[CELL]; i++)
                        state->channel_values.at[first + i] = leaf->value;
                    continue;
                }
                uint16_t *value = state->values.at + first;
                uint32_t cell[3] = {0};
                cell[scan->axes[PLANE]] = state->first_plane + plane;
                cell[scan->axes[ROW]] = chunk->first_row + row;
                for (uint32_t along = box.low[CELL]; along < box.high[CELL]; along++) {
                    cell[scan->axes[CELL]] = chunk->first_cell + along;
                    *value++ = scan->value_of(scan->user, leaf->value, cell);
                }
            }
        }
    }
    return VXL_OK;
}

static vxl_status fill_slice(scanner *state) {
    const size_t words_of_chunk = (size_t)state->planes * state->side;
    VXL_TRY(VXL_RESERVE(state->store->context, state->words, state->chunks.count * words_of_chunk));
    state->values.count = state->channel_values.count = 0;
    for (size_t i = 0; i < state->chunks.count; i++) {
        uint64_t *words = memset(state->words.at + i * words_of_chunk, 0, words_of_chunk * sizeof *words);
        vxl_chunk chunk;
        VXL_TRY(vxl_store_read(state->store, state->chunks.at[i].stored, &chunk));
        VXL_TRY(vxl_list_leaves(state->store->context, &chunk, state->scan->channel, VXL_BY_LEAF,
                                &state->leaves));
        VXL_TRY(vxl_poll(state->store->context));
        mark_leaves(state, words);
        if (state->scan->value_of)
            VXL_TRY(find_values(state, &state->chunks.at[i], words, false));
        else if (state->scan->channel != VXL_CHANNEL_COLOUR)
            VXL_TRY(find_values(state, &state->chunks.at[i], words, true));
    }
    return VXL_OK;
}

static void put_word(scanner *state, slab_chunk *chunk, uint64_t word, uint64_t first_cell) {
    const vxl_scan *scan = state->scan;
    while (word != 0) {
        const uint32_t start = vxl_lowest_bit(word);
        const uint32_t length = vxl_run_length(word, start);
        const vxl_run_of_cells run = {
            first_cell + start - state->cells_done, length,
            scan->value_of ? state->values.at + chunk->next_value : NULL,
            scan->channel != VXL_CHANNEL_COLOUR ? state->channel_values.at + chunk->next_value : NULL};
        scan->put(scan->user, &run);
        state->cells_done = first_cell + start + length;
        chunk->next_value += length;
        word &= ~vxl_bit_range(start, length);
    }
}

static void put_plane(scanner *state, uint32_t plane) {
    const vxl_scan *scan = state->scan;
    const uint64_t rows_before = (uint64_t)(state->first_plane + plane) * scan->size[scan->axes[ROW]];
    slab_chunk *chunks = state->chunks.at;
    for (size_t first = 0, end = 0; first < state->chunks.count; first = end) {
        while (end < state->chunks.count && chunks[end].first_row == chunks[first].first_row)
            end++;
        for (uint32_t row = 0; row < state->side; row++) {
            const uint64_t row_start =
                (rows_before + chunks[first].first_row + row) * scan->size[scan->axes[CELL]];
            for (size_t i = first; i < end; i++)
                put_word(state, &chunks[i], state->words.at[(i * state->planes + plane) * state->side + row],
                         row_start + chunks[i].first_cell);
        }
    }
}

/* Returns how many planes fit the memory budget. The chunks are listed again for each slice. */
static uint32_t planes_at_once(const scanner *state) {
    const size_t row_bytes = sizeof(uint64_t) + state->side * value_bytes(state->scan);
    uint32_t planes = state->side;
    while (planes > 1 &&
           state->chunks.count * planes * state->side * row_bytes > state->store->context->budget.held)
        planes /= 2;
    return planes;
}

static vxl_status scan_slabs(scanner *state) {
    const vxl_scan *scan = state->scan;
    const uint32_t planes = state->store->size[scan->axes[PLANE]];
    for (; state->first_plane < planes; state->first_plane += state->planes) {
        if (state->first_plane % state->side == 0)
            VXL_TRY(find_chunks(state, state->first_plane));
        state->planes = planes_at_once(state);
        VXL_TRY(fill_slice(state));
        for (uint32_t plane = 0; plane < state->planes; plane++) {
            put_plane(state, plane);
            VXL_TRY(scan->stream->status);
            VXL_TRY(vxl_pass_progress(state->store->context, scan->pass,
                                      vxl_min_size(state->first_plane + plane, planes), planes));
        }
    }
    const uint64_t cells = (uint64_t)scan->size[0] * scan->size[1] * scan->size[2];
    scan->put(scan->user, &(vxl_run_of_cells){cells - state->cells_done});
    return scan->stream->status;
}

vxl_status vxl_store_scan(vxl_store *store, const vxl_scan *scan) {
    assert(!scan->value_of || scan->channel == VXL_CHANNEL_COLOUR);
    scanner state = {store, scan, 1U << store->chunk_levels};
    const vxl_status status = scan_slabs(&state);
    VXL_FREE_ALL(state.chunks.at, state.words.at, state.values.at, state.channel_values.at, state.leaves.at);
    return status;
}
