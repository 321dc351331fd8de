/* Patrick Min's binvox: a text header, then runs of empty and filled cells in a cube, with x slowest and y
 * fastest. */
#include "base/decimal.h"
#include "base/text.h"
#include "formats/formats.h"
#include "octree/inserter.h"
#include "volume/scan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Readers make a dense array of it, and even its empty cells then take half a gigabyte in the file. */
enum { MOST_SIDE = 4096, LONGEST_RUN = 255 };

typedef struct binvox_header {
    double dim[3], translate[3], scale; /* zeros if absent */
    const char *data;
} binvox_header;

static vxl_status read_field(vxl_context *context, const vxl_mapping *file, const char **at,
                             binvox_header *header) {
    const char *start = *at;
    const vxl_word key = vxl_take_word(at);
    if (key.length == 0 || *key.start == '#')
        *at = vxl_line_end(*at);
    else if (vxl_word_is(key, "data"))
        header->data = *at;
    else if (!((vxl_word_is(key, "dim") && vxl_take_decimals(at, header->dim, 3)) ||
               (vxl_word_is(key, "translate") && vxl_take_decimals(at, header->translate, 3)) ||
               (vxl_word_is(key, "scale") && vxl_take_decimals(at, &header->scale, 1) && header->scale > 0)))
        return vxl_fail_at(
            context, file, start,
            "expected dim or translate with three numbers, scale with a positive one, or data");
    return VXL_OK;
}

static vxl_status end_line(vxl_context *context, const vxl_mapping *file, const char **at) {
    *at = vxl_skip_blanks(*at);
    *at += **at == '\r';
    if (*at >= file->data + file->bytes)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is truncated within its header");
    return *(*at)++ == '\n' ? VXL_OK : vxl_fail_at(context, file, *at - 1, "the line should end here");
}

static vxl_status read_header(vxl_context *context, const vxl_mapping *file, binvox_header *header) {
    const char *at = file->data;
    if (!vxl_word_is(vxl_take_word(&at), "#binvox") || !vxl_word_is(vxl_take_word(&at), "1"))
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "it does not start with '#binvox 1', the only version known");
    VXL_TRY(end_line(context, file, &at));
    while (!header->data) {
        VXL_TRY(read_field(context, file, &at, header));
        VXL_TRY(end_line(context, file, &at));
    }
    header->data = at;
    const double *dim = header->dim;
    if (dim[0] != dim[1] || dim[0] != dim[2])
        return VXL_FAIL(
            context, VXL_ERROR_DATA,
            "its dim is %g %g %g, not a cube, and tools disagree on which axis is which then; pad it", dim[0],
            dim[1], dim[2]);
    if (dim[0] < 1 || dim[0] != floor(dim[0]))
        return VXL_FAIL(context, VXL_ERROR_DATA, "its dim is missing, or not a positive whole number");
    if (dim[0] > MOST_SIDE)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "its dim of %g exceeds the limit of 4,096", dim[0]);
    return VXL_OK;
}

/* Checks the runs before any memory is spent on them. */
static vxl_status check_runs(vxl_context *context, const char *path, const vxl_mapping *file,
                             const binvox_header *header) {
    const uint64_t cells = (uint64_t)(header->dim[0] * header->dim[0] * header->dim[0]);
    const uint8_t *end = (const uint8_t *)file->data + file->bytes;
    const uint8_t *pair = (const uint8_t *)header->data;
    uint64_t found = 0;
    for (; end - pair >= 2 && (found < cells || (pair[0] <= 1 && pair[1] == 0)); pair += 2) {
        if (pair[0] > 1)
            return VXL_FAIL(context, VXL_ERROR_DATA, "the run at byte %td has the value %u, not 0 or 1",
                            (const char *)pair - file->data, pair[0]);
        found += pair[1];
    }
    if (found < cells)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is truncated, with %" PRIu64 " of %" PRIu64 " cells",
                        found, cells);
    if (found > cells || (end - pair >= 2 && pair[0] <= 1))
        return VXL_FAIL(context, VXL_ERROR_DATA, "its runs go on past its %" PRIu64 " cells", cells);
    vxl_warn_of_tail(context, path, (uint64_t)(end - pair));
    return VXL_OK;
}

/* The runs are laid out as bits, one slab of chunks at a time, and each chunk's full cubes become leaves. */
typedef struct chunk_bits {
    uint64_t along_y[VXL_CHUNK_SIDE][VXL_CHUNK_SIDE]; /* by x and z */
} chunk_bits;

enum { MOST_CHUNKS_ALONG = MOST_SIDE / VXL_CHUNK_SIDE };

typedef struct slab_reader {
    vxl_inserter inserter;
    uint32_t first_x;
    chunk_bits *chunks[MOST_CHUNKS_ALONG][MOST_CHUNKS_ALONG]; /* by z and y; NULL while empty */
} slab_reader;

static vxl_status insert_cube(slab_reader *slab, const chunk_bits *chunk, const vxl_cube *cube) {
    const uint32_t side = 1U << cube->levels;
    const uint64_t bits = vxl_bit_range(cube->corner[1] % VXL_CHUNK_SIDE, side);
    uint64_t any = 0;
    uint64_t all = bits;
    for (uint32_t x = 0; x < side; x++) {
        const uint64_t *rows =
            chunk->along_y[cube->corner[0] % VXL_CHUNK_SIDE + x] + cube->corner[2] % VXL_CHUNK_SIDE;
        for (uint32_t z = 0; z < side; z++) {
            any |= rows[z];
            all &= rows[z];
        }
    }
    if (all == bits && cube->levels < slab->inserter.levels)
        return vxl_insert_leaf(&slab->inserter, cube, VXL_GREY_LEAF);
    for (uint32_t child = 0; any & bits && child < VXL_BLOCK_NODES; child++) {
        const vxl_cube part = vxl_child_cube(cube, child);
        VXL_TRY(insert_cube(slab, chunk, &part));
    }
    return VXL_OK;
}

/* Inserts the slab's chunks if `status` is VXL_OK, and frees them in any case. */
static vxl_status insert_slab(slab_reader *slab, vxl_status status) {
    const uint32_t side = slab->inserter.size[0];
    for (uint32_t z = 0; z < side; z += VXL_CHUNK_SIDE) {
        for (uint32_t y = 0; y < side; y += VXL_CHUNK_SIDE) {
            chunk_bits **chunk = &slab->chunks[z / VXL_CHUNK_SIDE][y / VXL_CHUNK_SIDE];
            if (*chunk && status == VXL_OK)
                status = insert_cube(
                    slab, *chunk, &(vxl_cube){{slab->first_x, y, z}, vxl_chunk_levels(slab->inserter.size)});
            free(*chunk);
            *chunk = NULL;
        }
    }
    return status;
}

static vxl_status fill_run(slab_reader *slab, uint64_t first, uint32_t count) {
    const uint32_t side = slab->inserter.size[0];
    while (count > 0) {
        const uint32_t row = (uint32_t)(first / side);
        const uint32_t x = row / side;
        const uint32_t z = row % side;
        const uint32_t y = (uint32_t)(first % side);
        if (x - slab->first_x >= VXL_CHUNK_SIDE) {
            VXL_TRY(
                insert_slab(slab, vxl_progress(slab->inserter.context, VXL_STAGE_LOAD, (double)x / side)));
            slab->first_x = x - x % VXL_CHUNK_SIDE;
        }
        chunk_bits **chunk = &slab->chunks[z / VXL_CHUNK_SIDE][y / VXL_CHUNK_SIDE];
        if (!*chunk && !(*chunk = calloc(1, sizeof **chunk)))
            return VXL_OUT_OF_MEMORY(slab->inserter.context);
        const uint32_t part =
            (uint32_t)vxl_min_size(vxl_min_size(count, side - y), VXL_CHUNK_SIDE - y % VXL_CHUNK_SIDE);
        (*chunk)->along_y[x % VXL_CHUNK_SIDE][z % VXL_CHUNK_SIDE] |= vxl_bit_range(y % VXL_CHUNK_SIDE, part);
        first += part;
        count -= part;
    }
    return VXL_OK;
}

static vxl_status read_mapped(vxl_context *context, const char *path, const vxl_mapping *file,
                              vxl_octree **octree) {
    binvox_header header = {{0}};
    VXL_TRY(read_header(context, file, &header));
    VXL_TRY(check_runs(context, path, file, &header));
    const uint32_t side = (uint32_t)header.dim[0];
    vxl_lattice lattice = {{header.translate[0], header.translate[1], header.translate[2]},
                           header.scale / side};
    if (header.scale == 0)
        lattice = (vxl_lattice){{0}};
    else if (!vxl_is_usable_lattice(&lattice))
        return VXL_FAIL(context, VXL_ERROR_DATA, "its translate or its scale is out of range");

    slab_reader slab = {0};
    vxl_status status = vxl_inserter_begin(context, (const uint32_t[]){side, side, side}, &slab.inserter);
    const uint8_t *pair = (const uint8_t *)header.data;
    for (uint64_t cell = 0; cell < (uint64_t)side * side * side && status == VXL_OK;
         cell += pair[1], pair += 2)
        status = pair[0] ? fill_run(&slab, cell, pair[1]) : VXL_OK;
    return vxl_inserter_end(&slab.inserter, insert_slab(&slab, status), &lattice, octree);
}

static vxl_status read_binvox(vxl_context *context, const vxl_input *input, vxl_octree **octree) {
    vxl_mapping file;
    VXL_TRY(vxl_load_input(context, input, &file));
    const vxl_status status = read_mapped(context, input->path, &file, octree);
    vxl_unmap(&file);
    return status;
}

static uint32_t longest_of(const uint32_t size[3]) {
    return (uint32_t)vxl_max_size(size[0], vxl_max_size(size[1], size[2]));
}

static vxl_status check_size(vxl_context *context, const uint32_t size[3]) {
    if (longest_of(size) > MOST_SIDE)
        return VXL_FAIL(
            context, VXL_ERROR_LIMIT,
            "a .binvox is a dense cube, and one of %u cells a side would exceed the limit of 4,096; "
            "use fewer cells, or a sparse format such as .npz",
            longest_of(size));
    return VXL_OK;
}

typedef struct run_writer {
    vxl_stream *stream;
    uint64_t filled; /* cells that wait, in case more follow */
} run_writer;

static void put_pairs(vxl_stream *stream, uint8_t value, uint64_t cells) {
    for (; cells > 0; cells -= vxl_min_size(cells, LONGEST_RUN))
        vxl_put_number(stream, value | vxl_min_size(cells, LONGEST_RUN) << 8, 2);
}

static void put_run(void *user, const vxl_run_of_cells *run) {
    run_writer *writer = user;
    if (run->gap > 0 || run->length == 0) {
        put_pairs(writer->stream, 1, writer->filled);
        put_pairs(writer->stream, 0, run->gap);
        writer->filled = 0;
    }
    writer->filled += run->length;
}

static vxl_status export_binvox(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    const uint32_t side = longest_of(store->size);
    vxl_put_text(stream, "#binvox 1\ndim %u %u %u\ntranslate %s\nscale %s\ndata\n", side, side, side,
                 vxl_decimals_of(store->lattice.origin, 3, ' ').text,
                 vxl_decimals_of(&(double){side * store->lattice.voxel_size}, 1, ' ').text);
    const vxl_scan scan = {
        {0, 2, 1}, (const uint32_t[]){side, side, side}, {0, 1}, put_run, NULL, &(run_writer){stream},
        stream};
    return vxl_store_scan(store, &scan);
}

const vxl_format vxl_binvox_format = {".binvox", .read = read_binvox, .check_size = check_size,
                                      .export = export_binvox, .needs_placement = true};
