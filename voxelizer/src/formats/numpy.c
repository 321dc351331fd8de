/* NumPy's .npy, as a dense array of booleans, and .npz, a ZIP archive of the voxels as lists. */
#include "base/arrays.h"
#include "formats/formats.h"
#include "formats/zip.h"
#include "volume/scan.h"

#include <inttypes.h>
#include <stdio.h>

enum { HEADER_BYTES = 128, PREFIX_BYTES = 10, SHAPE_LETTERS = 48 };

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
    VXL_TRY(vxl_output_reserve(store->context, stream->output,
                               HEADER_BYTES + (uint64_t)size[0] * size[1] * size[2]));
    char shape[SHAPE_LETTERS];
    snprintf(shape, sizeof shape, "%u, %u, %u", size[0], size[1], size[2]);
    put_header(stream, "|b1", shape);
    return vxl_put_occupancy(store, (const int[]){0, 1, 2}, stream);
}

static vxl_status put_coordinates(void *stream, const vxl_leaves *cells) {
    for (size_t i = 0; i < cells->count; i++) {
        const vxl_cube cell = vxl_cube_of_leaf(cells, &cells->at[i]);
        memcpy(vxl_stream_claim(stream, sizeof cell.corner), cell.corner, sizeof cell.corner);
    }
    return ((vxl_stream *)stream)->status;
}

static vxl_status put_colours(void *stream, const vxl_leaves *cells) {
    for (size_t i = 0; i < cells->count; i++)
        vxl_put_number(stream, cells->at[i].value, 3);
    return ((vxl_stream *)stream)->status;
}

static vxl_status put_alphas(void *stream, const vxl_leaves *cells) {
    for (size_t i = 0; i < cells->count; i++)
        vxl_put_number(stream, vxl_rgba_of_leaf(cells->at[i].value) >> 24, 1);
    return ((vxl_stream *)stream)->status;
}

static vxl_status put_words(void *stream, const vxl_leaves *cells) {
    for (size_t i = 0; i < cells->count; i++)
        vxl_put_number(stream, cells->at[i].value, sizeof(uint32_t));
    return ((vxl_stream *)stream)->status;
}

/* The arrays of a .npz that have a row for each voxel. Each is written if the store has its channel. */
static const struct voxel_array {
    const char *name, *type, *columns;
    size_t row_bytes;
    vxl_channel_set channel;
    vxl_leaves_fn put;
} voxel_arrays[] = {{"coords.npy", "<i4", " 3", 3 * sizeof(int32_t), VXL_WITH_COLOUR, put_coordinates},
                    {"colors.npy", "|u1", " 3", 3, VXL_WITH_COLOUR, put_colours},
                    {"alpha.npy", "|u1", "", 1, VXL_WITH_COLOUR, put_alphas},
                    {"ids.npy", "<u4", "", sizeof(uint32_t), VXL_WITH_ID, put_words}};

enum { VOXEL_ARRAY_COUNT = VXL_COUNT_OF(voxel_arrays) };

static bool is_written(const vxl_store *store, const struct voxel_array *array) {
    return store->channels & array->channel && (array->put != put_alphas || store->has_alpha);
}

static void put_small_array(vxl_zip *zip, const char *name, const char *type, const char *shape,
                            const void *data, size_t bytes) {
    vxl_zip_begin(zip, name, HEADER_BYTES + bytes);
    put_header(&zip->member, type, shape);
    vxl_put(&zip->member, data, bytes);
    vxl_zip_end(zip);
}

static vxl_status put_arrays(vxl_store *store, vxl_zip *zip) {
    vxl_pass pass = {0};
    for (size_t i = 0; i < VOXEL_ARRAY_COUNT; i++)
        pass.count += is_written(store, &voxel_arrays[i]);
    const vxl_lattice *lattice = &store->lattice;
    put_small_array(zip, "size.npy", "<i4", "3,", store->size, sizeof store->size);
    put_small_array(zip, "origin.npy", "<f8", "3,", lattice->origin, sizeof lattice->origin);
    put_small_array(zip, "voxel_size.npy", "<f8", "", &lattice->voxel_size, sizeof lattice->voxel_size);
    for (const struct voxel_array *array = voxel_arrays; array < voxel_arrays + VOXEL_ARRAY_COUNT; array++) {
        if (!is_written(store, array))
            continue;
        char shape[SHAPE_LETTERS];
        snprintf(shape, sizeof shape, "%" PRIu64 ",%s", store->voxels, array->columns);
        vxl_zip_begin(zip, array->name, HEADER_BYTES + store->voxels * array->row_bytes);
        put_header(&zip->member, array->type, shape);
        VXL_TRY(vxl_store_visit(store, array->channel, VXL_BY_CELL, pass, array->put, &zip->member));
        vxl_zip_end(zip);
        pass.number++;
    }
    return VXL_OK;
}

static vxl_status export_npz(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    /* The coordinates and colours are most of the file. */
    VXL_TRY(vxl_output_reserve(store->context, stream->output, store->voxels * (3 * sizeof(int32_t) + 3)));
    vxl_zip zip;
    vxl_status status = vxl_zip_open(stream, &zip);
    if (status == VXL_OK)
        status = put_arrays(store, &zip);
    return vxl_zip_close(&zip, status);
}

const vxl_format vxl_npy_format = {".npy", .check_size = vxl_check_dense_size, .export = export_npy};
const vxl_format vxl_npz_format = {
    ".npz", .export = export_npz, .channels = VXL_WITH_COLOUR | VXL_WITH_ID,
    .limits = {.most_voxels = UINT32_MAX, .name = "the limit of 4,294,967,295 voxels in a .npz"},
    .needs_placement = true};
