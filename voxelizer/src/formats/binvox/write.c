/* A store's occupancy as a .binvox, padded to a cube. */
#include "base/decimal.h"
#include "formats/binvox/binvox.h"
#include "volume/scan.h"

enum { LONGEST_RUN = 255 };

static uint32_t longest_of(const uint32_t size[3]) {
    return (uint32_t)vxl_max_size(size[0], vxl_max_size(size[1], size[2]));
}

static vxl_status check_size(vxl_context *context, const uint32_t size[3]) {
    if (longest_of(size) > VXL_MOST_BINVOX_SIDE)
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

const vxl_format vxl_binvox_format = {".binvox", .read = vxl_read_binvox, .check_size = check_size,
                                      .export = export_binvox,

                                      .needs_placement = true};
