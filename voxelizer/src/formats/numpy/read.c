/* Reads a .npy, and a .npz that has either a row for each voxel or one dense array. */
#include "base/arrays.h"
#include "formats/numpy/numpy.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_ARRAYS = 256, MOST_NAMED_IDS = 1 << 24 };

/* Axes of one cell beyond the third, such as a batch of one, are left out. */
static vxl_status find_layout(vxl_context *context, const vxl_npy_header *header, vxl_dense_layout *layout) {
    const uint64_t *shape = header->shape;
    size_t axes = header->axes;
    while (axes > 3 && shape[axes - 1] == 1)
        axes--;
    for (; axes > 3 && *shape == 1 && !header->channel; axes--)
        shape++;
    if (axes < 3 || axes > 4)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "its array has %zu %s; save a grid with 3, or a list of cells as 'coords' in a .npz",
                        header->axes, header->axes == 1 ? "axis" : "axes");
    if (axes == 4 && header->is_fortran)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "its array has 4 axes in Fortran's order; save numpy.ascontiguousarray() of it");
    *layout = (vxl_dense_layout){.type = header->type,
                                 .parts = axes == 4 ? (size_t)shape[3] : 1,
                                 .meaning = header->channel ? (int)header->channel : VXL_MEANING_UNKNOWN};
    for (int i = 0; i < 3; i++) {
        layout->axes[i] = header->is_fortran ? 2 - i : i;
        layout->counts[i] = shape[layout->axes[i]];
    }
    return VXL_OK;
}

static vxl_status read_dense(vxl_source *source, int meaning, vxl_gathered_volume *volume) {
    vxl_npy_header header;
    vxl_dense_layout layout;
    VXL_TRY(vxl_read_npy_header(source, &header));
    VXL_TRY(find_layout(source->context, &header, &layout));
    layout.is_named = meaning != VXL_MEANING_UNKNOWN && meaning <= VXL_AS_OCCUPANCY;
    layout.meaning = layout.is_named ? meaning : layout.meaning;
    return vxl_read_dense(source, &layout, volume);
}

static vxl_status read_npy(const vxl_input *input, vxl_gathered_volume *volume) {
    vxl_source source = {volume->context, input};
    const vxl_status status = read_dense(&source, VXL_MEANING_UNKNOWN, volume);
    vxl_source_close(&source);
    return status;
}

vxl_status vxl_npy_open(vxl_context *context, const vxl_input *input, const char *path, vxl_stage stage,
                        vxl_volume **volume) {
    (void)stage;
    return vxl_open_gathered(context, input, path, read_npy, volume);
}

typedef struct npz_reader {
    vxl_context *context;
    vxl_gathered_volume *volume;
    vxl_archive *archive;
    VXL_LIST(vxl_npz_array) arrays;
} npz_reader;

vxl_status vxl_name_npz_array(vxl_context *context, const vxl_npz_array *array, vxl_status status) {
    if (status == VXL_ERROR_DATA || status == VXL_ERROR_LIMIT)
        vxl_set_message(context, "in %s, %s", array->name, context->message);
    return status;
}

static vxl_source source_of(const npz_reader *npz, const vxl_npz_array *array) {
    return (vxl_source){npz->context, .archive = npz->archive, .member = array->member};
}

static int meaning_of(const vxl_npz_array *array) {
    return vxl_path_ends_in(array->name, ".npy")
               ? vxl_meaning_of(array->name, strlen(array->name) - strlen(".npy"))
               : VXL_MEANING_UNKNOWN;
}

static vxl_status list_arrays(npz_reader *npz) {
    if (vxl_archive_count(npz->archive) > MOST_ARRAYS)
        return VXL_FAIL(npz->context, VXL_ERROR_LIMIT, "it has over 256 arrays; save those of one grid");
    for (uint32_t member = 0; member < vxl_archive_count(npz->archive); member++) {
        vxl_npz_array array = {vxl_archive_name(npz->archive, member), member};
        vxl_source source = source_of(npz, &array);
        const vxl_status status =
            vxl_path_ends_in(array.name, ".npy") ? vxl_read_npy_header(&source, &array.header) : VXL_OK;
        array.first_element = source.position;
        vxl_source_close(&source);
        VXL_TRY(vxl_name_npz_array(npz->context, &array, status));
        VXL_TRY(VXL_PUSH(npz->context, npz->arrays, array));
    }
    return VXL_OK;
}

/* Returns the array of that name, if there is one, and marks it as used. */
static vxl_npz_array *take_array(npz_reader *npz, const char *name) {
    const uint32_t member = vxl_archive_find(npz->archive, name);
    if (member >= npz->arrays.count)
        return NULL;
    npz->arrays.at[member].is_used = true;
    return &npz->arrays.at[member];
}

static vxl_status read_numbers(vxl_source *source, const vxl_npz_array *array, double *numbers,
                               size_t count) {
    const uint64_t stored = vxl_npy_count(&array->header);
    VXL_TRY(vxl_check_scalar_type(source->context, array->header.type));
    if (stored != count && stored != 1)
        return VXL_FAIL(source->context, VXL_ERROR_LIMIT, "there are %" PRIu64 " numbers in place of %zu",
                        stored, count);
    VXL_TRY(vxl_source_seek(source, array->first_element));
    for (size_t i = 0; i < stored; i++) {
        uint8_t data[sizeof(double)];
        VXL_TRY(vxl_source_read(source, data, array->header.type.bytes));
        vxl_read_scalars(array->header.type, data, 1, numbers + i, 1);
    }
    for (size_t i = (size_t)stored; i < count; i++)
        numbers[i] = numbers[0];
    return vxl_source_finish(source);
}

/* Leaves the numbers as they are if there is no such array. One number stands for all. */
static vxl_status take_numbers(npz_reader *npz, const char *name, double *numbers, size_t count) {
    const vxl_npz_array *array = take_array(npz, name);
    if (!array)
        return VXL_OK;
    vxl_source source = source_of(npz, array);
    const vxl_status status = read_numbers(&source, array, numbers, count);
    vxl_source_close(&source);
    return vxl_name_npz_array(npz->context, array, status);
}

static vxl_status take_grid(npz_reader *npz) {
    vxl_volume *volume = &npz->volume->volume;
    vxl_lattice *lattice = &volume->lattice;
    const bool is_placed = take_array(npz, "origin.npy") || take_array(npz, "voxel_size.npy");
    double size[3] = {0};
    double steps[3] = {1, 1, 1};
    VXL_TRY(take_numbers(npz, "size.npy", size, 3));
    VXL_TRY(take_numbers(npz, "origin.npy", lattice->origin, 3));
    VXL_TRY(take_numbers(npz, "voxel_size.npy", steps, 3));
    VXL_TRY(is_placed ? take_numbers(npz, "metres_per_unit.npy", &lattice->metres_per_unit, 1) : VXL_OK);
    VXL_TRY(take_numbers(npz, "band.npy", &volume->band, 1));
    VXL_TRY(is_placed ? vxl_take_voxel_size(npz->context, steps, lattice) : VXL_OK);
    if (!(volume->band >= 0))
        return VXL_FAIL(npz->context, VXL_ERROR_DATA, "its band is not positive");
    for (int axis = 0; take_array(npz, "size.npy") && axis < 3; axis++) {
        if (!(size[axis] >= 1 && size[axis] <= 1 << VXL_MAX_LEVELS) || size[axis] != floor(size[axis]))
            return VXL_FAIL(npz->context, VXL_ERROR_LIMIT,
                            "a side of its size is %g, not a whole number from 1 to 65,536", size[axis]);
        volume->size[axis] = (uint32_t)size[axis];
    }
    return VXL_OK;
}

static vxl_status take_names(npz_reader *npz) {
    const bool has_list = vxl_archive_find(npz->archive, "named_ids.npy") != VXL_ABSENT;
    vxl_npz_array *array = take_array(npz, has_list ? "names.npy" : "id_names.npy");
    if (!array || array->header.axes != 1 ||
        (array->header.type.kind != 'U' && array->header.type.kind != 'S')) {
        if (array)
            array->is_used = false;
        return VXL_OK;
    }
    const uint64_t count = array->header.shape[0];
    double *ids = NULL;
    if (count > MOST_NAMED_IDS)
        return VXL_FAIL(npz->context, VXL_ERROR_LIMIT, "it has over 16,777,216 names, which is the limit");
    VXL_TRY(has_list ? VXL_ALLOCATE(npz->context, ids, (size_t)count + 1) : VXL_OK);
    vxl_source source = source_of(npz, array);
    vxl_status status =
        has_list && count > 0 ? take_numbers(npz, "named_ids.npy", ids, (size_t)count) : VXL_OK;
    if (status == VXL_OK)
        status = vxl_name_npz_array(npz->context, array,
                                    vxl_npz_read_names(&source, array, ids, &npz->volume->names));
    vxl_source_close(&source);
    free(ids);
    return status;
}

static vxl_status take_dense_array(npz_reader *npz) {
    vxl_npz_array *grid = NULL;
    for (vxl_npz_array *array = npz->arrays.at; array < VXL_END(npz->arrays); array++) {
        if (array->header.axes >= 3 && grid)
            return VXL_FAIL(npz->context, VXL_ERROR_LIMIT,
                            "it has two dense arrays, %s and %s; save one of them", grid->name, array->name);
        grid = array->header.axes >= 3 ? array : grid;
    }
    if (!grid)
        return VXL_FAIL(
            npz->context, VXL_ERROR_LIMIT,
            "it has no voxels to read: neither a list of cells named 'coords' nor an array of 3 axes");
    grid->is_used = true;
    vxl_source source = source_of(npz, grid);
    const vxl_status status = read_dense(&source, meaning_of(grid), npz->volume);
    vxl_source_close(&source);
    return vxl_name_npz_array(npz->context, grid, status);
}

static vxl_status take_voxels(npz_reader *npz) {
    vxl_npz_array *by_meaning[VXL_AS_COORDINATE + 1] = {0};
    for (vxl_npz_array *array = npz->arrays.at; array < VXL_END(npz->arrays); array++) {
        const int meaning = meaning_of(array);
        if (meaning != VXL_MEANING_UNKNOWN && array->header.axes > 0 && !by_meaning[meaning])
            by_meaning[meaning] = array;
    }
    if (!by_meaning[VXL_AS_COORDINATE])
        return take_dense_array(npz);
    for (size_t i = 0; i < VXL_COUNT_OF(by_meaning); i++) {
        if (by_meaning[i])
            by_meaning[i]->is_used = true;
    }
    return vxl_npz_read_rows(npz->archive, by_meaning, npz->volume);
}

static vxl_status read_archive(npz_reader *npz, const vxl_input *input) {
    if (input->bytes == 0) /* which libzip takes for an archive without members */
        return VXL_FAIL(npz->context, VXL_ERROR_DATA, "it is empty");
    VXL_TRY(vxl_archive_open_to_stream(npz->context, input, &npz->archive));
    VXL_TRY(list_arrays(npz));
    VXL_TRY(take_grid(npz));
    VXL_TRY(take_voxels(npz));
    if (vxl_has_channel(npz->volume->volume.channels, VXL_CHANNEL_ID))
        VXL_TRY(take_names(npz));
    for (const vxl_npz_array *array = npz->arrays.at; array < VXL_END(npz->arrays); array++) {
        if (!array->is_used)
            vxl_log(npz->context, VXL_LOG_WARNING, "%s: its %s is left out, since %s", input->path,
                    array->name,
                    array->header.type.kind == 'O' ? "it is pickled" : "no channel has that name");
    }
    return VXL_OK;
}

static vxl_status read_npz(const vxl_input *input, vxl_gathered_volume *volume) {
    npz_reader npz = {volume->context, volume};
    const vxl_status status = read_archive(&npz, input);
    vxl_archive_close(npz.archive);
    free(npz.arrays.at);
    return status;
}

vxl_status vxl_npz_open(vxl_context *context, const vxl_input *input, const char *path, vxl_stage stage,
                        vxl_volume **volume) {
    (void)stage;
    return vxl_open_gathered(context, input, path, read_npz, volume);
}
