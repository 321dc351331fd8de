/* The array consists of planes of rows. A tile is one chunk's part of a plane, and a slab is one layer of
 * chunks. A slab's tiles are set aside as their planes are read, and then put together as chunks. */
#include "formats/arrays/dense_reader.h"

#include "base/arrays.h"
#include "formats/arrays/slope.h"
#include "formats/formats.h"
#include "volume/editing/inside_mark.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { PLANE, ROW, CELL };
enum { SIDE = VXL_CHUNK_SIDE, CELLS_AT_ONCE = 512, MOST_PARTS = 4 };

#define BAND_TOLERANCE 0.02 /* in cells; more than a distance is off by */

typedef struct tile {
    uint64_t offset; /* in the spool, unless it is uniform */
    uint32_t value;  /* its first */
    bool is_uniform;
} tile;

typedef struct dense_reader {
    vxl_context *context;
    vxl_source *source;
    const vxl_dense_layout *layout;
    vxl_gathered_volume *volume;
    uint32_t counts[3], chunks[3];
    uint32_t meaning;
    bool is_guess;
    /* These are of the numbers so far, if the meaning is a guess. */
    double least, most;
    bool has_fraction; /* one lies between 0 and 1 */

    uint32_t *rows; /* of one row of tiles */
    VXL_LIST(tile) tiles;
    vxl_spool spool;
    vxl_bytes read_back;
    uint32_t packed[SIDE * SIDE];
} dense_reader;

/* One chunk's indices along one of the array's axes. */
typedef struct span {
    uint32_t first, count;
} span;

/* Chunks are counted in the array's order, so a flipped axis starts with the one that the grid's end cuts. */
static span span_of(const dense_reader *reader, int axis, uint32_t chunk) {
    const uint32_t count = reader->counts[axis];
    const uint32_t skipped = reader->layout->is_flipped[axis] ? reader->chunks[axis] * SIDE - count : 0;
    const uint32_t first = chunk > 0 ? chunk * SIDE - skipped : 0;
    return (span){first, (uint32_t)vxl_min_size((chunk + 1) * SIDE - skipped, count) - first};
}

static uint32_t cell_at(const dense_reader *reader, int axis, uint32_t index) {
    return reader->layout->is_flipped[axis] ? reader->counts[axis] - 1 - index : index;
}

static bool is_guessing_floats(const dense_reader *reader) {
    return reader->is_guess && reader->meaning == VXL_CHANNEL_COVERAGE;
}

/* Floats are taken for coverage until one is negative by more than rounding. They must then be read again. */
static bool has_guessed_wrong(const dense_reader *reader) {
    return is_guessing_floats(reader) && reader->least < -VXL_ROUNDING_NOISE;
}

/* Resampling a mask leaves numbers such as 1e-17 in its empty cells. Our own coverage stays exact. */
static void remove_noise(const dense_reader *reader, double *numbers, size_t count) {
    if (reader->layout->type.kind != 'f' || reader->meaning == VXL_CHANNEL_DISTANCE ||
        !(reader->is_guess || reader->layout->is_named))
        return;
    for (size_t i = 0; i < count; i++) {
        const double nearest = numbers[i] > 0.5;
        numbers[i] = fabs(numbers[i] - nearest) <= VXL_ROUNDING_NOISE ? nearest : numbers[i];
    }
}

static void survey(dense_reader *reader, const double *numbers, size_t count) {
    double least = reader->least;
    double most = reader->most;
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        least = numbers[i] < least ? numbers[i] : least;
        most = numbers[i] > most ? numbers[i] : most;
        found |= (numbers[i] > VXL_ROUNDING_NOISE) & (numbers[i] < 1 - VXL_ROUNDING_NOISE);
    }
    reader->least = least;
    reader->most = most;
    reader->has_fraction |= found;
}

static vxl_status read_cells(dense_reader *reader, uint32_t *values, size_t count) {
    const vxl_dense_layout *layout = reader->layout;
    const size_t cell_bytes = layout->parts * layout->type.bytes;
    uint8_t data[CELLS_AT_ONCE * MOST_PARTS * sizeof(double)];
    double numbers[CELLS_AT_ONCE * MOST_PARTS];
    VXL_TRY(vxl_source_read(reader->source, data, count * cell_bytes));
    const size_t unlike = memcmp(data, data + cell_bytes, (count - 1) * cell_bytes) == 0 ? 1 : count;
    vxl_read_scalars(layout->type, data, unlike * layout->parts, numbers, 1);
    if (reader->is_guess)
        survey(reader, numbers, unlike * layout->parts);
    remove_noise(reader, numbers, unlike * layout->parts);
    /* Floats above 1 are no fault yet, since a negative one may follow. */
    VXL_TRY(vxl_values_of_numbers(reader->context,
                                  is_guessing_floats(reader) ? VXL_CHANNEL_DISTANCE : reader->meaning,
                                  layout->type, numbers, layout->parts, unlike, values));
    for (size_t i = unlike; i < count; i++)
        values[i] = values[0];
    return VXL_OK;
}

static vxl_status read_row_of_tiles(dense_reader *reader, uint32_t rows) {
    const size_t width = reader->counts[CELL];
    for (size_t done = 0; done < rows * width; done += CELLS_AT_ONCE)
        VXL_TRY(read_cells(reader, reader->rows + done, vxl_min_size(rows * width - done, CELLS_AT_ONCE)));
    for (uint32_t chunk = 0; chunk < reader->chunks[CELL]; chunk++) {
        const span cells = span_of(reader, CELL, chunk);
        for (size_t row = 0; row < rows; row++)
            memcpy(reader->packed + row * cells.count, reader->rows + row * width + cells.first,
                   cells.count * sizeof(uint32_t));
        const size_t count = (size_t)rows * cells.count;
        const tile made = {vxl_spool_bytes(&reader->spool), reader->packed[0],
                           vxl_are_all_equal(reader->packed, count)};
        VXL_TRY(VXL_PUSH(reader->context, reader->tiles, made));
        VXL_TRY(made.is_uniform ? VXL_OK
                                : vxl_spool_append(&reader->spool, reader->packed, count * sizeof(uint32_t)));
    }
    return VXL_OK;
}

/* A cell is a voxel unless `value & mask` is from `first` to `first` + `more`. */
typedef struct empty_values {
    uint32_t mask, first, more;
} empty_values;

static empty_values empty_values_of(const dense_reader *reader) {
    const vxl_volume *volume = &reader->volume->volume;
    /* In a band of one cell, the neighbours of a centre on the surface look like cells beyond it, but without
     * them nothing would part the inside from the outside. */
    const double far = volume->band > 1 + BAND_TOLERANCE ? volume->band * volume->lattice.voxel_size : 0;
    if (reader->meaning == VXL_CHANNEL_DISTANCE)
        return (empty_values){INT32_MAX,
                              vxl_value_of_float(far > 0 && far < (double)FLT_MAX ? (float)far : INFINITY),
                              INT32_MAX};
    if (reader->meaning == VXL_CHANNEL_COLOUR && reader->layout->parts == 3) /* black */
        return (empty_values){VXL_LEAF_RGB};
    return (empty_values){reader->meaning == VXL_CHANNEL_COVERAGE ? INT32_MAX : UINT32_MAX};
}

/* `numbers` has each row's and each cell's part of a Morton number. */
static vxl_status spread_tile(dense_reader *reader, const tile *own, const span spans[3], uint32_t of_plane,
                              uint32_t numbers[3][SIDE]) {
    const empty_values empty = empty_values_of(reader);
    if (own->is_uniform && (own->value & empty.mask) - empty.first <= empty.more)
        return VXL_OK;
    const void *data = &own->value;
    const size_t step = own->is_uniform ? 0 : 1;
    if (!own->is_uniform)
        VXL_TRY(vxl_spool_view(&reader->spool, own->offset,
                               sizeof(uint32_t) * spans[ROW].count * spans[CELL].count, &reader->read_back,
                               &data));
    vxl_cell_grid *grid = &reader->volume->grid;
    uint32_t *values = reader->meaning < VXL_CHANNEL_COUNT ? grid->values[reader->meaning] : NULL;
    const uint32_t *next = data;
    for (uint32_t row = 0; row < spans[ROW].count; row++) {
        const uint32_t of_row = of_plane | numbers[ROW][row];
        for (uint32_t i = 0, count = spans[CELL].count; i < count; i++, next += step) {
            const uint32_t value = *next;
            if ((value & empty.mask) - empty.first <= empty.more)
                continue;
            vxl_fill_cell(grid, of_row | numbers[CELL][i]);
            if (values)
                values[of_row | numbers[CELL][i]] = value;
        }
    }
    return VXL_OK;
}

static vxl_status gather_chunk(dense_reader *reader, const uint32_t chunk[3]) {
    span spans[3];
    uint32_t cell[3] = {0};
    uint32_t numbers[3][SIDE] = {{0}};
    for (int axis = PLANE; axis <= CELL; axis++) {
        spans[axis] = span_of(reader, axis, chunk[axis]);
        cell[reader->layout->axes[axis]] = cell_at(reader, axis, spans[axis].first);
        for (uint32_t i = 0; i < spans[axis].count; i++)
            numbers[axis][i] = vxl_spread_bits(cell_at(reader, axis, spans[axis].first + i) % SIDE)
                               << reader->layout->axes[axis];
    }
    for (size_t plane = 0; plane < spans[PLANE].count; plane++) {
        const tile *own =
            &reader->tiles
                 .at[(plane * reader->chunks[ROW] + chunk[ROW]) * reader->chunks[CELL] + chunk[CELL]];
        VXL_TRY(spread_tile(reader, own, spans, numbers[PLANE][plane], numbers));
    }
    return vxl_gather_cells(reader->volume, cell);
}

static vxl_status read_slab(dense_reader *reader, uint32_t slab) {
    const span planes = span_of(reader, PLANE, slab);
    reader->tiles.count = 0;
    vxl_spool_empty(&reader->spool);
    for (uint32_t plane = 0; plane < planes.count && !has_guessed_wrong(reader); plane++) {
        for (uint32_t chunk = 0; chunk < reader->chunks[ROW]; chunk++)
            VXL_TRY(read_row_of_tiles(reader, span_of(reader, ROW, chunk).count));
        VXL_TRY(vxl_progress(reader->context, VXL_STAGE_LOAD,
                             (double)(planes.first + plane) / reader->counts[PLANE]));
    }
    const bool is_in_vain =
        has_guessed_wrong(reader) || (is_guessing_floats(reader) && reader->most > 1 + VXL_ROUNDING_NOISE);
    for (uint32_t i = 0; !is_in_vain && i < reader->chunks[ROW] * reader->chunks[CELL]; i++)
        VXL_TRY(gather_chunk(reader,
                             (const uint32_t[]){slab, i / reader->chunks[CELL], i % reader->chunks[CELL]}));
    return VXL_OK;
}

static vxl_status read_slabs(dense_reader *reader) {
    VXL_TRY(
        vxl_begin_gathering(reader->volume, reader->meaning < VXL_CHANNEL_COUNT ? 1U << reader->meaning : 0));
    for (uint32_t slab = 0; slab < reader->chunks[PLANE] && !has_guessed_wrong(reader); slab++)
        VXL_TRY(read_slab(reader, slab));
    return VXL_OK;
}

/* Refuses floats that are neither coverage nor a distance, and otherwise says which they were taken for. */
static vxl_status report_guess(dense_reader *reader) {
    const bool is_distance = reader->meaning == VXL_CHANNEL_DISTANCE;
    double slope = 0;
    VXL_TRY(is_distance ? vxl_find_slope(&reader->volume->store, &slope) : VXL_OK);
    if (is_distance ? slope == 0 : reader->most > 1 + VXL_ROUNDING_NOISE)
        return VXL_FAIL(
            reader->context, VXL_ERROR_LIMIT,
            "its floats go from %g to %g, which is not coverage, and %s as in a signed distance; save a "
            "threshold such as a > 0.5, labels as integers, or an array named 'distance' in a .npz",
            reader->least, reader->most, is_distance ? "they have no even slope" : "none is negative");
    vxl_log(reader->context, VXL_LOG_NOTE, "%s: its floats are taken for %s", reader->volume->path,
            is_distance ? "a signed distance, negative inside"
                        : "coverage, so every cell above 0 is a voxel");
    return VXL_OK;
}

static vxl_status read_all(dense_reader *reader) {
    const uint64_t start = reader->source->position;
    VXL_TRY(VXL_ALLOCATE(reader->context, reader->rows,
                         vxl_min_size(reader->counts[ROW], SIDE) * reader->counts[CELL]));
    VXL_TRY(read_slabs(reader));
    /* Noise is small beside the other numbers, unlike a distance in a very large unit. */
    if (has_guessed_wrong(reader) ||
        (is_guessing_floats(reader) && -reader->least > VXL_ROUNDING_NOISE * reader->most)) {
        reader->meaning = VXL_CHANNEL_DISTANCE;
        VXL_TRY(vxl_source_seek(reader->source, start));
        VXL_TRY(read_slabs(reader));
    }
    VXL_TRY(vxl_source_finish(reader->source));
    vxl_store *store = &reader->volume->store;
    if (vxl_lacks_side(&reader->volume->volume, store->voxels) && vxl_float_of_value(*reader->rows) < 0)
        VXL_TRY(vxl_mark_inside(store));
    if (!reader->is_guess)
        return VXL_OK;
    if (reader->meaning != VXL_CHANNEL_DISTANCE && reader->most <= 1 + VXL_ROUNDING_NOISE &&
        !reader->has_fraction) {
        reader->volume->volume.channels = VXL_WITH_COLOUR;
        return VXL_OK;
    }
    return reader->meaning == VXL_CHANNEL_ID ? VXL_OK : report_guess(reader);
}

static vxl_status choose_meaning(dense_reader *reader) {
    const vxl_dense_layout *layout = reader->layout;
    const bool is_float = layout->type.kind == 'f';
    if (layout->meaning != VXL_MEANING_UNKNOWN) {
        reader->meaning = (uint32_t)layout->meaning;
    } else if (layout->parts == 1) {
        reader->meaning = layout->type.kind == 'b' ? VXL_AS_OCCUPANCY
                          : is_float               ? VXL_CHANNEL_COVERAGE
                                                   : VXL_CHANNEL_ID;
        reader->is_guess = reader->meaning != VXL_AS_OCCUPANCY;
    } else if (layout->type.kind == 'u' && layout->type.bytes == 1) {
        reader->meaning = VXL_CHANNEL_COLOUR;
    } else {
        reader->meaning = VXL_AS_OCCUPANCY; /* which is refused below */
    }
    if (layout->parts != vxl_parts_of(reader->meaning) &&
        !(reader->meaning == VXL_CHANNEL_COLOUR && layout->parts == 4))
        return VXL_FAIL(
            reader->context, VXL_ERROR_LIMIT,
            "each cell has %zu numbers, and what they mean is not clear; save one for each cell, or "
            "colours as 3 or 4 unsigned bytes",
            layout->parts);
    return VXL_OK;
}

static vxl_status check_layout(dense_reader *reader) {
    const vxl_dense_layout *layout = reader->layout;
    uint32_t *size = reader->volume->volume.size;
    VXL_TRY(vxl_check_scalar_type(reader->context, layout->type));
    VXL_TRY(choose_meaning(reader));
    for (int axis = PLANE; axis <= CELL; axis++) {
        if (layout->counts[axis] == 0 || layout->counts[axis] > 1U << VXL_MAX_LEVELS)
            return VXL_FAIL(reader->context, VXL_ERROR_LIMIT,
                            "a side of it has %" PRIu64 " cells, and 1 to 65,536 are read",
                            layout->counts[axis]);
        size[layout->axes[axis]] = reader->counts[axis] = (uint32_t)layout->counts[axis];
        reader->chunks[axis] = (reader->counts[axis] - 1) / SIDE + 1;
    }
    const uint64_t bytes = (uint64_t)size[0] * size[1] * size[2] * layout->parts * layout->type.bytes;
    VXL_TRY(vxl_source_require(reader->source, bytes));
    if (bytes > VXL_MOST_DENSE_BYTES)
        return VXL_FAIL(reader->context, VXL_ERROR_LIMIT, "its array of %ux%ux%u exceeds the limit of 64 GiB",
                        size[0], size[1], size[2]);
    return VXL_OK;
}

vxl_status vxl_read_dense(vxl_source *source, const vxl_dense_layout *layout, vxl_gathered_volume *volume) {
    dense_reader reader = {source->context,
                           source,
                           layout,
                           volume,
                           .least = INFINITY,
                           .most = -INFINITY,
                           .spool = vxl_spool_for_reading(volume)};
    vxl_status status = check_layout(&reader);
    if (status == VXL_OK)
        status = read_all(&reader);
    vxl_spool_free(&reader.spool);
    VXL_FREE_ALL(reader.rows, reader.tiles.at, reader.read_back.at);
    return status;
}
