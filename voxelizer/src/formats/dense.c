#include "formats/dense.h"

#include "volume/scan.h"

enum { FAR_CELLS = 512 };

typedef struct dense_writer {
    vxl_stream *stream;
    const vxl_element_type *type;

    /* The rest are for distances. */
    uint64_t row_cells, plane_cells, done;
    bool last_inside, row_inside, plane_inside; /* the last cell, and the first of its row and of its plane */
    float far[2][FAR_CELLS];                    /* outside, then inside */
} dense_writer;

static void put_occupancy(void *user, const vxl_run_of_cells *run) {
    const dense_writer *dense = user;
    vxl_put_repeated(dense->stream, 0, run->gap);
    vxl_put_repeated(dense->stream, 1, run->length);
}

static void put_elements(void *user, const vxl_run_of_cells *run) {
    const dense_writer *dense = user;
    const size_t bytes = dense->type->bytes;
    uint8_t elements[VXL_CHUNK_SIDE * VXL_MOST_ELEMENT_BYTES];
    dense->type->write(run->channel_values, run->length, elements, bytes);
    vxl_put_repeated(dense->stream, 0, run->gap * bytes);
    vxl_put(dense->stream, elements, run->length * bytes);
}

/* Counts cells that lie in one row, of which the first is inside or not. */
static void advance(dense_writer *dense, uint64_t cells, bool is_inside) {
    if (dense->done % dense->row_cells == 0) {
        dense->row_inside = is_inside;
        if (dense->done % dense->plane_cells == 0)
            dense->plane_inside = is_inside;
    }
    dense->done += cells;
}

/* A cell beyond the band is on the same side as each of its neighbours. So it takes the sign of a voxel in
 * its row. An empty row takes that of the row before it in its plane, or else in the plane before, and the
 * rows before the first voxel take that voxel's. */
static void put_gap(dense_writer *dense, const vxl_run_of_cells *run) {
    const bool next_inside = run->length > 0 && run->channel_values[0] >> 31;
    const bool is_first = dense->done == 0;
    for (const uint64_t end = dense->done + run->gap; dense->done < end && dense->stream->status == VXL_OK;) {
        const uint64_t along = dense->done % dense->row_cells;
        const size_t cells = vxl_min_size(dense->row_cells - along, end - dense->done);
        const bool is_inside = along > 0                              ? dense->last_inside
                               : is_first || cells < dense->row_cells ? next_inside
                               : dense->done % dense->plane_cells > 0 ? dense->row_inside
                                                                      : dense->plane_inside;
        for (size_t first = 0; first < cells; first += FAR_CELLS)
            vxl_put(dense->stream, dense->far[is_inside],
                    vxl_min_size(cells - first, FAR_CELLS) * sizeof(float));
        advance(dense, cells, is_inside);
    }
}

static void put_distances(void *user, const vxl_run_of_cells *run) {
    dense_writer *dense = user;
    put_gap(dense, run);
    if (run->length == 0)
        return;
    vxl_put(dense->stream, run->channel_values, run->length * sizeof(float));
    advance(dense, run->length, run->channel_values[0] >> 31);
    dense->last_inside = run->channel_values[run->length - 1] >> 31;
}

vxl_status vxl_put_dense_array(vxl_store *store, const int axes[3], vxl_stream *stream) {
    const uint64_t row_cells = store->size[axes[2]];
    dense_writer dense = {stream, vxl_dense_element_type(store->channels), row_cells,
                          row_cells * store->size[axes[1]]};
    const uint32_t channel = dense.type ? (uint32_t)(dense.type - vxl_element_types) : VXL_CHANNEL_COLOUR;
    for (size_t i = 0; channel == VXL_CHANNEL_DISTANCE && i < FAR_CELLS; i++) {
        dense.far[0][i] = (float)vxl_store_far_distance(store);
        dense.far[1][i] = -dense.far[0][i];
    }
    const vxl_scan scan = {{axes[0], axes[1], axes[2]},
                           store->size,
                           {0, 1},
                           channel == VXL_CHANNEL_DISTANCE ? put_distances
                           : dense.type                    ? put_elements
                                                           : put_occupancy,
                           NULL,
                           &dense,
                           stream,
                           channel};
    return vxl_store_scan(store, &scan);
}
