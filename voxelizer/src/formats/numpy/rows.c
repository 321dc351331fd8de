/* Reads the arrays of a .npz that have a row for each voxel, side by side and a batch of rows at a time. The
 * rows may be in any order. */
#include "base/arrays.h"
#include "formats/numpy/numpy.h"

#include <inttypes.h>

enum {
    MEANINGS = VXL_AS_COORDINATE + 1,
    MOST_PARTS = 4,
    ROWS_AT_ONCE = 512,
    ROW_BITS = 20,
    LEAST_BATCH = 1 << 16
};

typedef struct column {
    const vxl_npz_array *array; /* NULL if the file lacks it */
    size_t parts;
    vxl_source sources[MOST_PARTS]; /* in Fortran's order, each part has its own */
    size_t source_count;
    uint32_t *values; /* of the batch */
} column;

typedef struct row_reader {
    vxl_context *context;
    vxl_gathered_volume *volume;
    uint64_t rows;
    size_t batch_rows;
    vxl_channel_set channels;
    column columns[MEANINGS];
    VXL_LIST(uint64_t) order; /* of the batch: each row's chunk as a Morton number, and then its own number */
} row_reader;

static vxl_status open_column(row_reader *reader, vxl_archive *archive, uint32_t meaning) {
    column *own = &reader->columns[meaning];
    const vxl_npy_header *header = &own->array->header;
    const size_t parts = vxl_parts_of(meaning);
    VXL_TRY(vxl_check_scalar_type(reader->context, header->type));
    own->parts = header->axes == 1 ? 1 : (size_t)header->shape[1];
    if (header->axes > 2 || header->shape[0] != reader->rows ||
        (own->parts != parts && !(meaning == VXL_CHANNEL_COLOUR && own->parts == 4)))
        return VXL_FAIL(reader->context, VXL_ERROR_LIMIT,
                        "the shape is not (%" PRIu64 ", %zu), a row for each voxel", reader->rows, parts);
    VXL_TRY(VXL_ALLOCATE(reader->context, own->values,
                         reader->batch_rows * (meaning == VXL_AS_COORDINATE ? 3 : 1)));
    for (; own->source_count < (header->is_fortran ? own->parts : 1); own->source_count++)
        own->sources[own->source_count] =
            (vxl_source){reader->context, .archive = archive, .member = own->array->member};
    return VXL_OK;
}

static vxl_status rewind_column(const row_reader *reader, column *own) {
    for (size_t i = 0; i < own->source_count; i++)
        VXL_TRY(vxl_source_seek(&own->sources[i], own->array->first_element +
                                                      i * reader->rows * own->array->header.type.bytes));
    return VXL_OK;
}

static vxl_status read_column(row_reader *reader, uint32_t meaning, size_t rows) {
    column *own = &reader->columns[meaning];
    const vxl_scalar_type type = own->array->header.type;
    uint8_t data[ROWS_AT_ONCE * MOST_PARTS * sizeof(double)];
    double numbers[ROWS_AT_ONCE * MOST_PARTS];
    for (size_t first = 0; first < rows; first += ROWS_AT_ONCE) {
        const size_t count = vxl_min_size(rows - first, ROWS_AT_ONCE);
        for (size_t i = 0; i < own->source_count; i++) {
            const size_t scalars = count * own->parts / own->source_count;
            VXL_TRY(vxl_source_read(&own->sources[i], data, scalars * type.bytes));
            vxl_read_scalars(type, data, scalars, numbers + i, own->source_count);
        }
        VXL_TRY(vxl_values_of_numbers(reader->context, meaning, type, numbers, own->parts, count,
                                      own->values + first * (meaning == VXL_AS_COORDINATE ? 3 : 1)));
    }
    return VXL_OK;
}

static vxl_status find_size(row_reader *reader) {
    column *own = &reader->columns[VXL_AS_COORDINATE];
    uint32_t *size = reader->volume->volume.size;
    size[0] = size[1] = size[2] = 1;
    VXL_TRY(rewind_column(reader, own));
    for (uint64_t first = 0; first < reader->rows; first += reader->batch_rows) {
        const size_t rows = vxl_min_size(reader->rows - first, reader->batch_rows);
        VXL_TRY(read_column(reader, VXL_AS_COORDINATE, rows));
        for (size_t i = 0; i < 3 * rows; i++)
            size[i % 3] = (uint32_t)vxl_max_size(size[i % 3], own->values[i] + 1);
    }
    return VXL_OK;
}

static int compare_rows(const void *a, const void *b) {
    return vxl_compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}

static vxl_status sort_batch(row_reader *reader, size_t rows) {
    const uint32_t *size = reader->volume->volume.size;
    const uint32_t *cell = reader->columns[VXL_AS_COORDINATE].values;
    uint64_t *order = reader->order.at;
    bool is_sorted = true;
    vxl_cube chunk = {.levels = VXL_CHUNK_LEVELS};
    uint64_t number = 0;
    for (size_t row = 0; row < rows; row++, cell += 3) {
        if (cell[0] >= size[0] || cell[1] >= size[1] || cell[2] >= size[2])
            return VXL_FAIL(reader->context, VXL_ERROR_DATA,
                            "its cell %u, %u, %u lies outside its size of %ux%ux%u", cell[0], cell[1],
                            cell[2], size[0], size[1], size[2]);
        if (!vxl_cube_holds(&chunk, cell)) {
            chunk = vxl_cube_around(cell, VXL_CHUNK_LEVELS);
            const uint64_t next = vxl_morton_number(cell) / VXL_GRID_CELLS;
            is_sorted = is_sorted && next > number;
            number = next;
        }
        order[row] = number << ROW_BITS | row;
    }
    reader->order.count = rows;
    if (!is_sorted)
        VXL_SORT(reader->order, compare_rows);
    return VXL_OK;
}

/* A row is a voxel even if its alpha is 0. */
static void join_alphas(const row_reader *reader, size_t rows) {
    uint32_t *colours = reader->columns[VXL_CHANNEL_COLOUR].values;
    const uint32_t *alphas = reader->columns[VXL_AS_ALPHA].values;
    const bool is_grey = !reader->columns[VXL_CHANNEL_COLOUR].array;
    for (size_t row = 0; colours && row < rows; row++) {
        const uint32_t colour = is_grey ? VXL_GREY_LEAF : colours[row];
        colours[row] =
            (colour & VXL_LEAF_RGB) | (alphas ? alphas[row] : (uint32_t)vxl_max_size(colour >> 24, 1)) << 24;
    }
}

static vxl_status gather_batch(row_reader *reader) {
    vxl_cell_grid *grid = &reader->volume->grid;
    const uint32_t *cells = reader->columns[VXL_AS_COORDINATE].values;
    const uint32_t *occupancy = reader->columns[VXL_AS_OCCUPANCY].values;
    const uint64_t *order = reader->order.at;
    const vxl_channel_set channels = reader->channels;
    for (size_t i = 0; i < reader->order.count; i++) {
        const size_t row = order[i] % (1 << ROW_BITS);
        const uint32_t *at = cells + 3 * row;
        const uint32_t cell =
            vxl_interleave_bits(at[0] % VXL_CHUNK_SIDE, at[1] % VXL_CHUNK_SIDE, at[2] % VXL_CHUNK_SIDE);
        const bool is_voxel = !occupancy || occupancy[row];
        if (is_voxel)
            vxl_fill_cell(grid, cell);
        for (vxl_channel_set left = is_voxel ? channels : 0; left != 0; left &= left - 1)
            grid->values[vxl_lowest_bit(left)][cell] = reader->columns[vxl_lowest_bit(left)].values[row];
        if (i + 1 == reader->order.count || (order[i] ^ order[i + 1]) >> ROW_BITS)
            VXL_TRY(vxl_gather_cells(reader->volume, at));
    }
    return VXL_OK;
}

static vxl_status read_batch(row_reader *reader, uint64_t first) {
    const size_t rows = vxl_min_size(reader->rows - first, reader->batch_rows);
    for (uint32_t meaning = 0; meaning < MEANINGS; meaning++) {
        column *own = &reader->columns[meaning];
        if (!own->array)
            continue;
        vxl_status status = first == 0 ? rewind_column(reader, own) : VXL_OK;
        if (status == VXL_OK)
            status = read_column(reader, meaning, rows);
        if (status == VXL_OK && first + rows == reader->rows)
            status = vxl_source_finish(&own->sources[own->source_count - 1]);
        VXL_TRY(vxl_name_npz_array(reader->context, own->array, status));
    }
    VXL_TRY(sort_batch(reader, rows));
    join_alphas(reader, rows);
    VXL_TRY(gather_batch(reader));
    return vxl_progress(reader->context, VXL_STAGE_LOAD, (double)first / (double)reader->rows);
}

static vxl_status read_all(row_reader *reader, vxl_archive *archive) {
    vxl_context *context = reader->context;
    column *columns = reader->columns;
    for (uint32_t meaning = MEANINGS; meaning-- > 0;) {
        if (columns[meaning].array)
            VXL_TRY(
                vxl_name_npz_array(context, columns[meaning].array, open_column(reader, archive, meaning)));
    }
    if (columns[VXL_AS_ALPHA].array && !columns[VXL_CHANNEL_COLOUR].array)
        VXL_TRY(VXL_ALLOCATE(context, columns[VXL_CHANNEL_COLOUR].values, reader->batch_rows));
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        reader->channels |= columns[channel].values ? 1U << channel : 0;
    if (reader->volume->volume.size[0] == 0)
        VXL_TRY(vxl_name_npz_array(context, columns[VXL_AS_COORDINATE].array, find_size(reader)));
    VXL_TRY(VXL_RESERVE(context, reader->order, reader->batch_rows));
    VXL_TRY(vxl_begin_gathering(reader->volume, reader->channels));
    for (uint64_t first = 0; first < reader->rows; first += reader->batch_rows)
        VXL_TRY(read_batch(reader, first));
    return VXL_OK;
}

vxl_status vxl_npz_read_rows(vxl_archive *archive, vxl_npz_array *const *by_meaning,
                             vxl_gathered_volume *volume) {
    enum { MOST_ROW_BYTES = 64 };
    row_reader reader = {volume->context, volume, by_meaning[VXL_AS_COORDINATE]->header.shape[0]};
    const size_t affordable = vxl_max_size(volume->context->budget.held / MOST_ROW_BYTES, LEAST_BATCH);
    reader.batch_rows = vxl_min_size(reader.rows + 1, vxl_min_size(affordable, 1 << ROW_BITS));
    for (size_t meaning = 0; meaning < MEANINGS; meaning++)
        reader.columns[meaning].array = by_meaning[meaning];
    const vxl_status status = read_all(&reader, archive);
    for (column *own = reader.columns; own < reader.columns + MEANINGS; own++) {
        for (size_t i = 0; i < own->source_count; i++)
            vxl_source_close(&own->sources[i]);
        free(own->values);
    }
    free(reader.order.at);
    return status;
}
