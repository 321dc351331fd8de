/* NumPy's .npy, as a dense array of booleans or of one channel, and .npz, a ZIP archive of the voxels as
 * lists. */
#include "formats/dense.h"
#include "formats/numpy/numpy.h"

static vxl_scalar_type scalar_type_of(const vxl_element_type *type) {
    return (vxl_scalar_type){type->number_type == VXL_FLOAT32 ? 'f' : 'u',
                             (uint32_t)(type->bytes / type->numbers)};
}

static vxl_status export_npy(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    const uint32_t *size = store->size;
    const vxl_element_type *type = vxl_dense_element_type(store->channels);
    vxl_npy_header header = {{'b', 1}, .axes = 3, {size[0], size[1], size[2], 3}};
    if (type) {
        header.type = scalar_type_of(type);
        header.axes += type->numbers > 1;
        header.channel = (uint32_t)(type - vxl_element_types);
    }
    VXL_TRY(vxl_output_reserve(store->context, stream->output,
                               VXL_NPY_HEADER_BYTES + vxl_npy_count(&header) * header.type.bytes));
    vxl_put_npy_header(stream, &header);
    return vxl_put_dense_array(store, (const int[]){0, 1, 2}, stream);
}

vxl_status vxl_npz_begin_array(vxl_zip *zip, const char *name, const vxl_npy_header *header, size_t stride) {
    VXL_TRY(vxl_zip_begin_member(zip, name, stride));
    vxl_put_npy_header(&zip->member.plain, header);
    return VXL_OK;
}

/* One number is a scalar. */
static vxl_status put_numbers(vxl_zip *zip, const char *name, vxl_scalar_type type, const void *numbers,
                              size_t count) {
    const vxl_status status =
        vxl_npz_begin_array(zip, name, &(vxl_npy_header){type, .axes = count > 1, {count}}, 1);
    if (status == VXL_OK)
        vxl_put(&zip->member.plain, numbers, count * type.bytes);
    return vxl_zip_end_member(zip, status);
}

/* An array that has a row for each voxel. */
typedef struct column {
    const char *name;
    vxl_scalar_type type;
    uint32_t numbers, channel;
    /* It may write four bytes past the last row. NULL for a channel's elements. */
    void (*write)(const vxl_leaves *cells, size_t first, size_t count, uint8_t *out);
    vxl_stream *stream;
} column;

static void write_coordinates(const vxl_leaves *cells, size_t first, size_t count, uint8_t *out) {
    const vxl_leaves own = *cells;
    for (size_t i = first; i < first + count; i++) {
        for (size_t axis = 0; axis < 3; axis++)
            out = vxl_mempcpy(out, &(uint32_t){own.corner[axis] + own.at[i].at[axis]}, sizeof(int32_t));
    }
}

static void write_colours(const vxl_leaves *cells, size_t first, size_t count, uint8_t *out) {
    const vxl_listed_leaf *leaves = cells->at + first;
    for (size_t i = 0; i < count; i++)
        memcpy(out + 3 * i, &leaves[i].value, sizeof(uint32_t));
}

static void write_alphas(const vxl_leaves *cells, size_t first, size_t count, uint8_t *out) {
    const vxl_listed_leaf *leaves = cells->at + first;
    for (size_t i = 0; i < count; i++)
        out[i] = (uint8_t)(vxl_rgba_of_leaf(leaves[i].value) >> 24);
}

static vxl_status put_rows(void *user, const vxl_listed_chunk *cells) {
    enum { AT_ONCE = 1024 };
    const column *own = user;
    const size_t row_bytes = (size_t)own->numbers * own->type.bytes;
    uint8_t rows[(AT_ONCE + 1) * VXL_MOST_ELEMENT_BYTES];
    for (size_t first = 0; first < cells->leaves.count; first += AT_ONCE) {
        const size_t count = vxl_min_size(cells->leaves.count - first, AT_ONCE);
        if (own->write)
            own->write(&cells->leaves, first, count, rows);
        else
            vxl_write_elements(cells, own->channel, first, count, rows, row_bytes);
        vxl_put(own->stream, rows, count * row_bytes);
    }
    return own->stream->status;
}

static vxl_status put_column(vxl_zip *zip, vxl_store *store, column own, vxl_pass pass) {
    const vxl_npy_header header = {own.type, .axes = own.numbers > 1 ? 2 : 1, {store->voxels, own.numbers}};
    own.stream = &zip->member.plain;
    vxl_status status = vxl_npz_begin_array(zip, own.name, &header, (size_t)own.numbers * own.type.bytes);
    if (status == VXL_OK)
        status = vxl_store_visit_channels(store, 1U << own.channel, VXL_BY_CELL, pass, put_rows, &own);
    return vxl_zip_end_member(zip, status);
}

static vxl_status put_columns(vxl_zip *zip, vxl_store *store) {
    column columns[VXL_CHANNEL_COUNT + 2] = {{"coords.npy", {'i', 4}, 3, .write = write_coordinates},
                                             {"colors.npy", {'u', 1}, 3, .write = write_colours},
                                             {"alpha.npy", {'u', 1}, 1, .write = write_alphas}};
    uint32_t count = store->has_alpha ? 3 : 2;
    for (uint32_t channel = VXL_CHANNEL_COLOUR + 1; channel < VXL_CHANNEL_COUNT; channel++) {
        const vxl_element_type *type = &vxl_element_types[channel];
        if (vxl_has_channel(store->channels, channel))
            columns[count++] =
                (column){type->file_name, scalar_type_of(type), (uint32_t)type->numbers, channel};
    }
    for (uint32_t i = 0; i < count; i++)
        VXL_TRY(put_column(zip, store, columns[i], (vxl_pass){i, count}));
    return VXL_OK;
}

static vxl_status export_npz(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    const vxl_lattice *lattice = &store->lattice;
    const vxl_scalar_type doubles = {'f', sizeof(double)};
    vxl_zip zip = {stream};
    VXL_TRY(put_numbers(&zip, "size.npy", (vxl_scalar_type){'i', sizeof(int32_t)}, store->size, 3));
    VXL_TRY(put_numbers(&zip, "origin.npy", doubles, lattice->origin, 3));
    VXL_TRY(put_numbers(&zip, "voxel_size.npy", doubles, &lattice->voxel_size, 1));
    if (lattice->metres_per_unit > 0)
        VXL_TRY(put_numbers(&zip, "metres_per_unit.npy", doubles, &lattice->metres_per_unit, 1));
    if (vxl_has_channel(store->channels, VXL_CHANNEL_DISTANCE) && store->band > 0)
        VXL_TRY(put_numbers(&zip, "band.npy", doubles, &store->band, 1));
    VXL_TRY(put_columns(&zip, store));
    if (vxl_has_channel(store->channels, VXL_CHANNEL_ID))
        VXL_TRY(vxl_npz_put_names(&zip, store->id_names));
    return vxl_zip_finish(&zip);
}

const vxl_format vxl_npy_format = {".npy",
                                   .open = vxl_npy_open,
                                   .check_size = vxl_check_dense_size,
                                   .export = export_npy,
                                   .holds_one_of = VXL_DENSE_CHANNELS,
                                   .needs_ids_by_leaf = true};
const vxl_format vxl_npz_format = {
    ".npz",
    .open = vxl_npz_open,
    .export = export_npz,
    .channels = VXL_WITH_COLOUR | VXL_WITH_ID | VXL_WITH_SHADING | VXL_WITH_FIELDS,
    .limits = {.most_voxels = UINT32_MAX, .name = "the limit of 4,294,967,295 voxels in a .npz"},
    .needs_placement = true};
