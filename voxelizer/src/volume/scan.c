/* The array consists of planes of rows, and a slab is one layer of chunks. Each chunk of a slab is cut into
 * its planes once, and those are set aside. A plane has a word for each row, with a bit for each cell, and
 * then the values of the filled cells. */
#include "volume/scan.h"

#include "base/arrays.h"

enum { PLANE, ROW, CELL };
enum { SIDE = VXL_CHUNK_SIDE, WORD_BYTES = sizeof(uint64_t) };

typedef struct slab_chunk {
    uint32_t first_row, first_cell;
    uint64_t offset;           /* in the spool */
    uint32_t starts[SIDE + 1]; /* of its planes, from there; an empty plane takes no bytes */
    bool repeats;              /* all planes are like the first */
} slab_chunk;

/* The present plane of one chunk. */
typedef struct open_plane {
    const uint64_t *words;
    const uint8_t *next_value;
    uint32_t first_cell;
    vxl_bytes read_back;
} open_plane;

typedef struct scanner {
    vxl_store *store;
    const vxl_scan *scan;
    uint32_t side; /* of a chunk */
    size_t value_bytes;
    VXL_LIST(slab_chunk) chunks; /* by row, then by cell */
    vxl_spool spool;
    vxl_leaves leaves;
    uint64_t *words;    /* of the chunk that is being cut, by plane and row */
    uint32_t *cells;    /* its values, if the scan has any */
    open_plane *planes; /* of one row of chunks */
    uint64_t cells_done;
} scanner;

static void spread_leaves(const scanner *state, uint32_t planes) {
    const int *axes = state->scan->axes;
    uint64_t *words = memset(state->words, 0, (size_t)planes * SIDE * WORD_BYTES);
    uint32_t *cells = state->cells;
    const vxl_leaves leaves = state->leaves;
    for (const vxl_listed_leaf *leaf = leaves.at; leaf < VXL_END(leaves); leaf++) {
        const uint32_t first_word = leaf->at[axes[PLANE]] * (uint32_t)SIDE + leaf->at[axes[ROW]];
        const uint32_t first = leaf->at[axes[CELL]];
        if (leaf->levels == 0) {
            words[first_word] |= (uint64_t)1 << first;
            if (cells)
                cells[first_word * SIDE + first] = leaf->value;
            continue;
        }
        const uint32_t side = (uint32_t)vxl_min_size(1U << leaf->levels, SIDE);
        for (uint32_t plane = 0; plane < side && plane < planes; plane++) {
            for (uint32_t word = first_word + plane * SIDE; word < first_word + plane * SIDE + side; word++) {
                words[word] |= vxl_bit_range(first, side);
                for (uint32_t i = 0; cells && i < side; i++)
                    cells[word * SIDE + first + i] = leaf->value;
            }
        }
    }
}

/* Copies the values of a row's filled cells, and returns their end. `cell` is the row's first. */
static uint8_t *pack_row(const scanner *state, size_t word, uint32_t cell[3], uint8_t *out) {
    const vxl_scan *scan = state->scan;
    const uint32_t *values = state->cells + word * SIDE;
    const uint32_t first = cell[scan->axes[CELL]];
    if (!scan->value_of && state->words[word] == UINT64_MAX)
        return vxl_mempcpy(out, values, SIDE * sizeof *values);
    for (uint64_t left = state->words[word]; left != 0; left &= left - 1) {
        const uint32_t along = vxl_lowest_bit(left);
        cell[scan->axes[CELL]] = first + along;
        out = scan->value_of ? vxl_mempcpy(out, &(uint16_t){scan->value_of(scan->user, values[along], cell)},
                                           sizeof(uint16_t))
                             : vxl_mempcpy(out, &values[along], sizeof *values);
    }
    cell[scan->axes[CELL]] = first;
    return out;
}

static vxl_status set_plane_aside(scanner *state, uint32_t plane, const uint32_t corner[3]) {
    const int *axes = state->scan->axes;
    const uint64_t *words = state->words + (size_t)plane * SIDE;
    size_t count = 0;
    for (uint32_t row = 0; row < state->side; row++)
        count += words[row] ? vxl_count_bits(words[row]) : 0;
    if (count == 0)
        return VXL_OK;
    const size_t value_words = (count * state->value_bytes + WORD_BYTES - 1) / WORD_BYTES;
    void *room = NULL;
    VXL_TRY(vxl_spool_extend(&state->spool, (state->side + value_words) * WORD_BYTES, &room));
    ((uint64_t *)room)[state->side + value_words - 1] = 0;
    uint8_t *out = vxl_mempcpy(room, words, (size_t)state->side * WORD_BYTES);
    uint32_t cell[3] = {corner[0], corner[1], corner[2]};
    cell[axes[PLANE]] += plane;
    for (uint32_t row = 0; state->cells && row < state->side; row++, cell[axes[ROW]]++)
        out = pack_row(state, (size_t)plane * SIDE + row, cell, out);
    return VXL_OK;
}

static vxl_status cut_chunk(scanner *state, const vxl_stored_chunk *stored, const uint32_t corner[3]) {
    const vxl_scan *scan = state->scan;
    vxl_context *context = state->store->context;
    vxl_chunk chunk;
    VXL_TRY(vxl_store_read(state->store, stored, &chunk));
    VXL_TRY(vxl_list_leaves(context, &chunk, scan->channel, VXL_BY_LEAF, &state->leaves));
    slab_chunk cut = {corner[scan->axes[ROW]], corner[scan->axes[CELL]], vxl_spool_bytes(&state->spool),
                      .repeats = vxl_is_one_leaf(&chunk) && !scan->value_of};
    const uint32_t planes = cut.repeats ? 1 : state->side;
    spread_leaves(state, planes);
    for (uint32_t plane = 0; plane < planes; plane++) {
        VXL_TRY(set_plane_aside(state, plane, corner));
        cut.starts[plane + 1] = (uint32_t)(vxl_spool_bytes(&state->spool) - cut.offset);
    }
    VXL_TRY(VXL_PUSH(context, state->chunks, cut));
    return vxl_poll(context);
}

static vxl_status cut_slab(scanner *state, uint32_t first_plane) {
    const int *axes = state->scan->axes;
    const uint32_t *size = state->store->size;
    uint32_t cell[3] = {0};
    cell[axes[PLANE]] = first_plane;
    state->chunks.count = 0;
    vxl_spool_empty(&state->spool);
    for (cell[axes[ROW]] = 0; cell[axes[ROW]] < size[axes[ROW]]; cell[axes[ROW]] += state->side) {
        for (cell[axes[CELL]] = 0; cell[axes[CELL]] < size[axes[CELL]]; cell[axes[CELL]] += state->side) {
            const vxl_stored_chunk *stored = vxl_store_find(state->store, cell);
            VXL_TRY(stored ? cut_chunk(state, stored, cell) : VXL_OK);
        }
    }
    return VXL_OK;
}

static void put_word(scanner *state, open_plane *plane, uint64_t word, uint64_t first_cell) {
    const vxl_scan *scan = state->scan;
    while (word != 0) {
        const uint32_t start = vxl_lowest_bit(word);
        const uint32_t length = vxl_run_length(word, start);
        const void *values = plane->next_value;
        scan->put(scan->user,
                  &(vxl_run_of_cells){first_cell + start - state->cells_done, length, values, values});
        state->cells_done = first_cell + start + length;
        plane->next_value += length * state->value_bytes;
        word &= ~vxl_bit_range(start, length);
    }
}

/* Puts one plane of the row of chunks that starts with `*next`, and moves that past them. */
static vxl_status put_row_of_chunks(scanner *state, uint32_t plane, const slab_chunk **next) {
    const vxl_scan *scan = state->scan;
    const uint32_t first_row = (*next)->first_row;
    open_plane *end = state->planes;
    for (; *next < VXL_END(state->chunks) && (*next)->first_row == first_row; ++*next) {
        const uint32_t *start = (*next)->starts + ((*next)->repeats ? 0 : plane % state->side);
        if (start[1] == start[0])
            continue;
        const void *data = NULL;
        VXL_TRY(vxl_spool_view(&state->spool, (*next)->offset + start[0], start[1] - start[0],
                               &end->read_back, &data));
        end->words = data;
        end->next_value = (const uint8_t *)(end->words + state->side);
        end++->first_cell = (*next)->first_cell;
    }
    for (uint32_t row = 0; row < state->side; row++) {
        const uint64_t row_start =
            ((uint64_t)plane * scan->size[scan->axes[ROW]] + first_row + row) * scan->size[scan->axes[CELL]];
        for (open_plane *own = state->planes; own < end; own++)
            put_word(state, own, own->words[row], row_start + own->first_cell);
    }
    return scan->stream->status;
}

static vxl_status scan_slabs(scanner *state, size_t chunks_in_row) {
    const vxl_scan *scan = state->scan;
    vxl_context *context = state->store->context;
    VXL_TRY(VXL_ALLOCATE(context, state->planes, chunks_in_row));
    VXL_TRY(VXL_ALLOCATE(context, state->words, (size_t)SIDE * SIDE));
    if (state->value_bytes > 0)
        VXL_TRY(VXL_ALLOCATE(context, state->cells, (size_t)SIDE * SIDE * SIDE));
    const uint32_t planes = state->store->size[scan->axes[PLANE]];
    for (uint32_t plane = 0; plane < planes; plane++) {
        if (plane % state->side == 0)
            VXL_TRY(cut_slab(state, plane));
        for (const slab_chunk *next = state->chunks.at; next != VXL_END(state->chunks);)
            VXL_TRY(put_row_of_chunks(state, plane, &next));
        VXL_TRY(vxl_pass_progress(context, scan->pass, plane, planes));
    }
    const uint64_t cells = (uint64_t)scan->size[0] * scan->size[1] * scan->size[2];
    scan->put(scan->user, &(vxl_run_of_cells){cells - state->cells_done});
    return scan->stream->status;
}

vxl_status vxl_store_scan(vxl_store *store, const vxl_scan *scan) {
    assert(!scan->value_of || scan->channel == VXL_CHANNEL_COLOUR);
    scanner state = {store, scan, 1U << store->chunk_levels,
                     scan->value_of                        ? sizeof(uint16_t)
                     : scan->channel != VXL_CHANNEL_COLOUR ? sizeof(uint32_t)
                                                           : 0,
                     .spool = vxl_spool_beside(store->context, store->spool.beside)};
    const size_t chunks_in_row = (store->size[scan->axes[CELL]] - 1) / state.side + 1;
    const vxl_status status = scan_slabs(&state, chunks_in_row);
    for (size_t i = 0; state.planes && i < chunks_in_row; i++)
        free(state.planes[i].read_back.at);
    vxl_spool_free(&state.spool);
    VXL_FREE_ALL(state.chunks.at, state.leaves.at, state.words, state.cells, state.planes);
    return status;
}
