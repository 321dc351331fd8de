/* Reads accessors from their buffers, converts them to floats or indices, and puts in their sparse values. */
#include "base/task_queue.h"
#include "import/gltf/accessor.h"

#include <stdatomic.h>

/* Where the elements go: to `floats`, `step` apart, or to `indices`. */
typedef struct destination {
    float *floats;
    size_t step;
    uint32_t *indices;
} destination;

/* `type` is a parameter so that each gets a loop of its own. */
static inline double value_at(const char *element, size_t component, size_t type, bool normalized) {
    union {
        int8_t int8;
        int16_t int16;
        uint32_t natural;
        float real;
    } value = {.natural = 0};
    const size_t bytes = vxl_gltf_component_bytes(type);
    memcpy(&value, element + component * bytes, bytes);
    if (type == VXL_GLTF_FLOAT)
        return value.real;
    const bool is_signed = type == VXL_GLTF_INT8 || type == VXL_GLTF_INT16;
    const double whole = type == VXL_GLTF_INT8    ? value.int8
                         : type == VXL_GLTF_INT16 ? value.int16
                                                  : (double)value.natural;
    return normalized ? vxl_max(whole / (double)((1ULL << (8 * bytes - is_signed)) - 1), -1) : whole;
}

/* Adding 0 makes -0 the same vertex as 0. */
static inline void convert(const vxl_gltf_accessor *accessor, size_t type, size_t width,
                           const vxl_gltf_subset *subset, float *out, size_t step) {
    const vxl_gltf_accessor from = *accessor;
    for (size_t i = 0; i < subset->count; i++, out += step) {
        const char *element = from.data + (subset->elements ? subset->elements[i] : i) * from.stride;
        for (size_t k = 0; k < width; k++)
            out[k] = (float)value_at(element, k, type, from.normalized) + 0.0F;
    }
}

static void copy_floats(const vxl_gltf_accessor *accessor, const vxl_gltf_subset *subset, float *out,
                        size_t step) {
    const size_t width = accessor->width;
    if (accessor->type == VXL_GLTF_FLOAT && width == 3)
        convert(accessor, VXL_GLTF_FLOAT, 3, subset, out, step);
    else if (accessor->type == VXL_GLTF_FLOAT && width == 2)
        convert(accessor, VXL_GLTF_FLOAT, 2, subset, out, step);
    else if (accessor->type == VXL_GLTF_FLOAT)
        convert(accessor, VXL_GLTF_FLOAT, width, subset, out, step);
    else if (accessor->type == VXL_GLTF_INT16)
        convert(accessor, VXL_GLTF_INT16, width, subset, out, step);
    else if (accessor->type == VXL_GLTF_UINT16)
        convert(accessor, VXL_GLTF_UINT16, width, subset, out, step);
    else if (accessor->type == VXL_GLTF_UINT8)
        convert(accessor, VXL_GLTF_UINT8, width, subset, out, step);
    else
        convert(accessor, accessor->type, width, subset, out, step);
    for (size_t i = 0; accessor->flips_v && i < subset->count; i++)
        out[i * step + 1] = 1 - out[i * step + 1];
}

static inline void widen(const char *data, size_t bytes, size_t stride, size_t count, uint32_t *indices) {
    for (size_t i = 0; i < count; i++) {
        uint32_t index = 0;
        memcpy(&index, data + i * stride, bytes);
        indices[i] = index;
    }
}

static void copy_indices(const vxl_gltf_accessor *accessor, size_t count, uint32_t *indices) {
    const size_t bytes = vxl_gltf_component_bytes(accessor->type);
    if (bytes == 4 && accessor->stride == 4)
        memcpy(indices, accessor->data, count * sizeof *indices);
    else if (bytes == 2 && accessor->stride == 2)
        widen(accessor->data, 2, 2, count, indices);
    else
        widen(accessor->data, bytes, accessor->stride, count, indices);
}

/* Converts a fetched accessor's elements, and writes them to `out` from place `first` on. */
static void copy_values(const vxl_gltf_accessor *accessor, const vxl_gltf_subset *subset,
                        const destination *out, size_t first) {
    if (out->indices)
        copy_indices(accessor, subset->count, out->indices + first);
    if (out->floats)
        copy_floats(accessor, subset, out->floats + first * out->step, out->step);
}

static void write_zeros(const vxl_gltf_accessor *accessor, size_t count, const destination *out) {
    if (out->indices)
        memset(out->indices, 0, count * sizeof *out->indices);
    const float zeros[16] = {0, accessor->flips_v};
    for (size_t i = 0; out->floats && i < count; i++)
        memcpy(out->floats + i * out->step, zeros, accessor->width * sizeof(float));
}

/* A large accessor goes from its file to its destination through a small buffer, on several threads. */
enum {
    LEAST_STREAMED_BYTES = 1 << 20,
    ELEMENTS_IN_TASK = 1 << 17,
    ELEMENTS_IN_CACHE = 1 << 12,
    BUFFER_BYTES = 1 << 15
};

/* An accessor, and where its elements go. */
typedef struct transfer {
    const vxl_gltf_accessor *accessor;
    destination out;
    bool is_streamed;
} transfer;

typedef struct stream {
    const transfer *transfers;
    size_t transfer_count, element_count;
    atomic_bool has_failed;
} stream;

static vxl_status stream_elements(const transfer *each, size_t first, size_t end) {
    const vxl_gltf_accessor *whole = each->accessor;
    char buffer[BUFFER_BYTES];
    vxl_gltf_accessor part = *whole;
    part.data = buffer;
    for (; first < end; first += part.count) {
        part.count = vxl_min_size(sizeof buffer / whole->stride, end - first);
        /* This reads past the copy, which only one thread may change. */
        const size_t offset = (size_t)(whole->data - whole->unfetched->bytes.data) + first * whole->stride;
        VXL_TRY(
            vxl_input_read(NULL, whole->unfetched->input, offset, buffer, vxl_gltf_span(whole, part.count)));
        copy_values(&part, &(vxl_gltf_subset){.count = part.count}, &each->out, first);
    }
    return VXL_OK;
}

/* A few vertices at a time get all their attributes, while they are in the cache. */
static void stream_task(void *argument, size_t task) {
    stream *work = argument;
    const size_t end = vxl_min_size((task + 1) * ELEMENTS_IN_TASK, work->element_count);
    for (size_t first = task * ELEMENTS_IN_TASK; first < end; first += ELEMENTS_IN_CACHE) {
        for (size_t i = 0; i < work->transfer_count; i++) {
            if (work->transfers[i].is_streamed &&
                stream_elements(&work->transfers[i], first, vxl_min_size(first + ELEMENTS_IN_CACHE, end)) !=
                    VXL_OK)
                work->has_failed = true;
        }
    }
}

/* Streams the large accessors, and marks them as read. After a failure none is marked, and fetching them says
 * why. */
static vxl_status stream_large_ones(const vxl_gltf *gltf, transfer *transfers, size_t count,
                                    const vxl_gltf_subset *subset) {
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        const vxl_gltf_accessor *accessor = transfers[i].accessor;
        transfers[i].is_streamed = accessor->unfetched && !subset->elements &&
                                   accessor->stride <= BUFFER_BYTES &&
                                   subset->count * accessor->stride >= LEAST_STREAMED_BYTES;
        has_any |= transfers[i].is_streamed;
    }
    if (!has_any)
        return VXL_OK;
    stream work = {transfers, count, subset->count};
    vxl_parallel(gltf->context, (vxl_progress_range){0},
                 (subset->count + ELEMENTS_IN_TASK - 1) / ELEMENTS_IN_TASK, stream_task, &work);
    for (size_t i = 0; i < count; i++)
        transfers[i].is_streamed &= !work.has_failed;
    return vxl_poll(gltf->context);
}

static void replace_one(const vxl_gltf_replacements *sparse, size_t which, const destination *out,
                        size_t place) {
    vxl_gltf_accessor value = sparse->values;
    value.data += which * value.stride;
    copy_values(&value, &(vxl_gltf_subset){.count = 1}, out, place);
}

/* Applies the replacements, which must be in rising order, to a subset that is smaller than they are. */
static void replace_by_search(const vxl_gltf_replacements *sparse, const vxl_gltf_subset *subset,
                              const destination *out) {
    assert(sparse->is_rising && subset->elements);
    for (size_t place = 0; place < subset->count; place++) {
        size_t low = 0;
        for (size_t high = sparse->elements.count; high - low > 1;) {
            const size_t middle = (low + high) / 2;
            if (vxl_gltf_index_at(&sparse->elements, middle) <= subset->elements[place])
                low = middle;
            else
                high = middle;
        }
        if (vxl_gltf_index_at(&sparse->elements, low) == subset->elements[place])
            replace_one(sparse, low, out, place);
    }
}

static vxl_status finish_transfer(vxl_gltf *gltf, const transfer *each, const vxl_gltf_subset *subset) {
    const vxl_gltf_accessor *accessor = each->accessor;
    const destination *out = &each->out;
    if (accessor->data && !each->is_streamed) {
        VXL_TRY(vxl_gltf_fetch_accessor(gltf, accessor));
        copy_values(accessor, subset, out, 0);
    } else if (!accessor->data) {
        VXL_TRY(vxl_gltf_check_zeros(gltf, accessor));
        gltf->zeros_allowed -= subset->count * accessor->width;
        write_zeros(accessor, subset->count, out);
    }
    if (!accessor->sparse)
        return VXL_OK;
    vxl_gltf_replacements sparse;
    VXL_TRY(vxl_gltf_find_replacements(gltf, accessor, &sparse));
    if (subset->elements && sparse.is_rising && subset->count < sparse.elements.count) {
        replace_by_search(&sparse, subset, out);
        return VXL_OK;
    }
    for (size_t i = 0; i < sparse.elements.count; i++) {
        const size_t element = vxl_gltf_index_at(&sparse.elements, i);
        const size_t place = subset->elements ? (size_t)subset->places[element] - 1 : element;
        if (place < subset->count)
            replace_one(&sparse, i, out, place);
    }
    return VXL_OK;
}

static vxl_status read_values(vxl_gltf *gltf, transfer *transfers, size_t count,
                              const vxl_gltf_subset *subset) {
    VXL_TRY(stream_large_ones(gltf, transfers, count, subset));
    for (size_t i = 0; i < count; i++)
        VXL_TRY(finish_transfer(gltf, &transfers[i], subset));
    return VXL_OK;
}

vxl_status vxl_gltf_read_vertices(vxl_gltf *gltf, const vxl_gltf_accessor accessors[VXL_SLOT_COUNT],
                                  const vxl_gltf_subset *subset, const vxl_mesh *layout, float *vertices) {
    transfer transfers[VXL_SLOT_COUNT];
    size_t count = 0;
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++) {
        if (vxl_has_own_floats(layout, (vxl_slot)slot))
            transfers[count++] =
                (transfer){&accessors[slot], {vertices + layout->offsets[slot], layout->stride}};
    }
    return read_values(gltf, transfers, count, subset);
}

vxl_status vxl_gltf_read_subset(vxl_gltf *gltf, const vxl_gltf_accessor *accessor,
                                const vxl_gltf_subset *subset, float *out, size_t step) {
    return read_values(gltf, &(transfer){accessor, {out, step}}, 1, subset);
}

vxl_status vxl_gltf_read_floats(vxl_gltf *gltf, const vxl_gltf_accessor *accessor, vxl_float_list *floats) {
    floats->count = 0;
    VXL_TRY(vxl_gltf_check_zeros(gltf, accessor));
    VXL_TRY(VXL_RESERVE(gltf->context, *floats, accessor->count * accessor->width + 1));
    floats->count = accessor->count * accessor->width;
    return vxl_gltf_read_subset(gltf, accessor, &(vxl_gltf_subset){.count = accessor->count}, floats->at,
                                accessor->width);
}

vxl_status vxl_gltf_read_indices(vxl_gltf *gltf, const vxl_gltf_accessor *accessor, size_t count,
                                 uint32_t *indices) {
    return read_values(gltf, &(transfer){accessor, {.indices = indices}}, 1,
                       &(vxl_gltf_subset){.count = count});
}
