/* NumPy's .npy, as a dense array of booleans or of one channel, and .npz, a ZIP archive of the voxels as
 * lists. */
#include "formats/dense.h"
#include "formats/formats.h"
#include "formats/zip.h"

#include <inttypes.h>
#include <stdio.h>

enum { HEADER_BYTES = 128, PREFIX_BYTES = 10, SHAPE_LETTERS = 48 };

static const char *const number_types[] = {[VXL_UINT8] = "|u1", [VXL_UINT32] = "<u4", [VXL_FLOAT32] = "<f4"};

/* `shape` is what stands between a tuple's brackets. */
static void put_header(vxl_stream *stream, const char *type, const char *shape) {
    const uint64_t start = vxl_stream_position(stream);
    vxl_put(stream, "\x93NUMPY\1\0", PREFIX_BYTES - sizeof(uint16_t));
    vxl_put_number(stream, HEADER_BYTES - PREFIX_BYTES, sizeof(uint16_t));
    vxl_put_text(stream, "{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", type, shape);
    vxl_put_repeated(stream, ' ', start + HEADER_BYTES - 1 - vxl_stream_position(stream));
    vxl_put(stream, "\n", 1);
}

static vxl_status export_npy(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    const uint32_t *size = store->size;
    const vxl_element_type *type = vxl_dense_element_type(store->channels);
    VXL_TRY(
        vxl_output_reserve(store->context, stream->output,
                           HEADER_BYTES + (uint64_t)size[0] * size[1] * size[2] * (type ? type->bytes : 1)));
    char shape[SHAPE_LETTERS];
    snprintf(shape, sizeof shape, "%u, %u, %u%s", size[0], size[1], size[2],
             type && type->numbers == 3 ? ", 3" : "");
    put_header(stream, type ? number_types[type->number_type] : "|b1", shape);
    return vxl_put_dense_array(store, (const int[]){0, 1, 2}, stream);
}

enum { COORDINATE_BYTES = 3 * sizeof(int32_t), COLOUR_BYTES = 3 };
enum { CELLS_AT_ONCE = VXL_MOST_CLAIMED / VXL_MOST_ELEMENT_BYTES };

/* The arrays that have a row for each voxel are written side by side. One that is left out has no stream. */
typedef struct npz_writer {
    vxl_store *store;
    vxl_zip zip;
    vxl_stream *coordinates, *colours, *alphas;
    vxl_stream *channels[VXL_CHANNEL_COUNT]; /* all but the colour */
} npz_writer;

static void put_cells(const npz_writer *npz, vxl_leaves cells, size_t first, size_t count) {
    const vxl_listed_leaf *leaves = cells.at + first;
    uint8_t *coordinates = vxl_stream_claim(npz->coordinates, count * COORDINATE_BYTES);
    uint8_t *colours = vxl_stream_claim(npz->colours, count * COLOUR_BYTES);
    for (size_t i = 0; i < count; i++) {
        for (size_t axis = 0; axis < 3; axis++)
            memcpy(coordinates + i * COORDINATE_BYTES + axis * sizeof(int32_t),
                   &(uint32_t){cells.corner[axis] + leaves[i].at[axis]}, sizeof(int32_t));
        memcpy(colours + i * COLOUR_BYTES, &leaves[i].value, COLOUR_BYTES);
    }
    uint8_t *alphas = npz->alphas ? vxl_stream_claim(npz->alphas, count) : NULL;
    for (size_t i = 0; alphas && i < count; i++)
        alphas[i] = (uint8_t)(vxl_rgba_of_leaf(leaves[i].value) >> 24);
}

static vxl_status put_rows(void *user, const vxl_listed_chunk *cells) {
    const npz_writer *npz = user;
    for (size_t first = 0; first < cells->leaves.count; first += CELLS_AT_ONCE) {
        const size_t count = vxl_min_size(cells->leaves.count - first, CELLS_AT_ONCE);
        put_cells(npz, cells->leaves, first, count);
        for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
            const size_t bytes = vxl_element_types[channel].bytes;
            if (npz->channels[channel])
                vxl_write_elements(cells, channel, first, count,
                                   vxl_stream_claim(npz->channels[channel], count * bytes), bytes);
        }
    }
    for (size_t i = 0; i < npz->zip.count; i++)
        VXL_TRY(npz->zip.entries[i].stream.status);
    return VXL_OK;
}

static vxl_status add_small_array(npz_writer *npz, const char *name, const char *type, const char *shape,
                                  const void *data, size_t bytes) {
    vxl_stream *member = NULL;
    VXL_TRY(vxl_zip_add(&npz->zip, name, HEADER_BYTES + bytes, &member));
    put_header(member, type, shape);
    vxl_put(member, data, bytes);
    return VXL_OK;
}

static vxl_status add_voxel_array(npz_writer *npz, const char *name, const char *type, size_t columns,
                                  size_t row_bytes, vxl_stream **member) {
    VXL_TRY(vxl_zip_add(&npz->zip, name, HEADER_BYTES + npz->store->voxels * row_bytes, member));
    char shape[SHAPE_LETTERS];
    snprintf(shape, sizeof shape, "%" PRIu64 ",%s", npz->store->voxels, columns == 3 ? " 3" : "");
    put_header(*member, type, shape);
    return VXL_OK;
}

static vxl_status put_arrays(npz_writer *npz) {
    vxl_store *store = npz->store;
    const vxl_lattice *lattice = &store->lattice;
    VXL_TRY(add_small_array(npz, "size.npy", "<i4", "3,", store->size, sizeof store->size));
    VXL_TRY(add_small_array(npz, "origin.npy", "<f8", "3,", lattice->origin, sizeof lattice->origin));
    VXL_TRY(
        add_small_array(npz, "voxel_size.npy", "<f8", "", &lattice->voxel_size, sizeof lattice->voxel_size));
    VXL_TRY(add_voxel_array(npz, "coords.npy", "<i4", 3, COORDINATE_BYTES, &npz->coordinates));
    VXL_TRY(add_voxel_array(npz, "colors.npy", "|u1", 3, COLOUR_BYTES, &npz->colours));
    if (store->has_alpha)
        VXL_TRY(add_voxel_array(npz, "alpha.npy", "|u1", 1, 1, &npz->alphas));
    for (uint32_t channel = VXL_CHANNEL_COLOUR + 1; channel < VXL_CHANNEL_COUNT; channel++) {
        const vxl_element_type *type = &vxl_element_types[channel];
        if (vxl_has_channel(store->channels, channel))
            VXL_TRY(add_voxel_array(npz, type->file_name, number_types[type->number_type], type->numbers,
                                    type->bytes, &npz->channels[channel]));
    }
    VXL_TRY(
        vxl_output_reserve(store->context, npz->zip.archive->output, vxl_stream_position(npz->zip.archive)));
    return vxl_store_visit(store, VXL_BY_CELL, (vxl_pass){0, 1}, put_rows, npz);
}

static vxl_status export_npz(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    npz_writer npz = {store, {stream}};
    return vxl_zip_close(&npz.zip, put_arrays(&npz));
}

const vxl_format vxl_npy_format = {".npy", .check_size = vxl_check_dense_size, .export = export_npy,
                                   .holds_one_of = VXL_DENSE_CHANNELS, .needs_ids_by_leaf = true};
const vxl_format vxl_npz_format = {
    ".npz", .export = export_npz,
    .channels = VXL_WITH_COLOUR | VXL_WITH_ID | VXL_WITH_SHADING | VXL_WITH_FIELDS,
    .limits = {.most_voxels = UINT32_MAX, .name = "the limit of 4,294,967,295 voxels in a .npz"},
    .needs_placement = true};
