/* A record's numbers. Version 7 has typed arrays, which may be deflated; version 6 lists single values. */
#include "import/fbx/document.h"

#ifdef VXL_HAS_LIBDEFLATE
#include <libdeflate.h>

static vxl_status inflate_exactly(vxl_word packed, void *data, size_t bytes) {
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    if (!state)
        return VXL_ERROR_MEMORY;
    const enum libdeflate_result result =
        libdeflate_zlib_decompress(state, packed.start, packed.length, data, bytes, NULL);
    libdeflate_free_decompressor(state);
    return result == LIBDEFLATE_SUCCESS ? VXL_OK : VXL_ERROR_DATA;
}
#else
#include <zlib.h>

static vxl_status inflate_exactly(vxl_word packed, void *data, size_t bytes) {
    uLongf written = bytes;
    const int result = uncompress(data, &written, (const Bytef *)packed.start, packed.length);
    if (result == Z_MEM_ERROR)
        return VXL_ERROR_MEMORY;
    return result == Z_OK && written == bytes ? VXL_OK : VXL_ERROR_DATA;
}
#endif

enum { MOST_INFLATION = 1032 }; /* the best ratio that deflate can reach */

static size_t element_bytes(const vxl_fbx_array *array) {
    return array->element == VXL_FBX_DOUBLES ? sizeof(double) : sizeof(float);
}

static vxl_status allocate(vxl_fbx_array *array, size_t count, size_t each) {
    if (count > INT32_MAX)
        return VXL_ERROR_LIMIT;
    if (array->data)
        return VXL_OK;
    array->data = count < SIZE_MAX / each - VXL_FBX_SPARE ? malloc((count + VXL_FBX_SPARE) * each) : NULL;
    vxl_prefer_large_pages(array->data, count * each);
    return array->data ? VXL_OK : VXL_ERROR_MEMORY;
}

/* Stores one element. It copies bytes, since converting in place changes the type of the memory. Adding 0
 * makes -0 the same vertex as 0. */
static inline void store(vxl_fbx_element element, char *data, size_t index, double number) {
    if (element == VXL_FBX_DOUBLES) {
        memcpy(data + index * sizeof number, &number, sizeof number);
    } else if (element == VXL_FBX_FLOATS) {
        const float single = (float)number + 0.0F;
        memcpy(data + index * sizeof single, &single, sizeof single);
    } else {
        const int32_t whole = number >= INT32_MIN && number <= INT32_MAX ? (int32_t)number : INT32_MAX;
        memcpy(data + index * sizeof whole, &whole, sizeof whole);
    }
}

/* `from` may be the array's own memory, so elements that grow are converted from the last. */
static void convert(const vxl_fbx_document *document, char type, const char *from, vxl_fbx_array *array) {
    static const char own_types[] = {
        [VXL_FBX_DOUBLES] = 'd', [VXL_FBX_FLOATS] = 'f', [VXL_FBX_INTEGERS] = 'i'};
    const size_t each = vxl_fbx_number_bytes(type);
    const size_t count = array->count;
    char *data = array->data;
    if (!document->is_big_endian && type == own_types[array->element]) {
        if (from != data)
            memcpy(data, from, count * each);
    } else {
        for (size_t done = 0; done < count; done++) {
            const size_t i = each < element_bytes(array) ? count - 1 - done : done;
            store(array->element, data, i, vxl_fbx_binary_number(document, type, from + i * each).number);
        }
    }
}

typedef struct typed_array {
    char type;
    size_t count, each;
    bool is_deflated;
    vxl_word stored;
} typed_array;

static bool is_typed(const vxl_fbx_document *document, const vxl_fbx_array *array) {
    return document->is_binary && vxl_fbx_first(document, array->record).kind == VXL_FBX_ARRAY;
}

/* Allocates for a typed array, after reading its type's letter, its count, 1 if it is deflated, and the bytes
 * that follow. */
static vxl_status allocate_typed(const vxl_fbx_document *document, vxl_fbx_array *array, typed_array *typed) {
    const char *at = array->record->values;
    const uint64_t count = vxl_fbx_bits(document, at + 1, 4);
    const uint64_t encoding = vxl_fbx_bits(document, at + 5, 4);
    *typed = (typed_array){*at,
                           (size_t)count,
                           vxl_fbx_number_bytes(*at),
                           encoding == 1 && count > 0,
                           {at + 13, (size_t)vxl_fbx_bits(document, at + 9, 4)}};
    if (encoding > 1 ||
        count * typed->each > (uint64_t)typed->stored.length * (typed->is_deflated ? MOST_INFLATION : 1))
        return VXL_ERROR_DATA;
    return allocate(array, typed->count,
                    vxl_max_size(typed->is_deflated ? typed->each : 0, element_bytes(array)));
}

static vxl_status decode_typed(const vxl_fbx_document *document, vxl_fbx_array *array) {
    typed_array typed;
    VXL_TRY(allocate_typed(document, array, &typed));
    if (typed.is_deflated)
        VXL_TRY(inflate_exactly(typed.stored, array->data, typed.count * typed.each));
    array->count = (uint32_t)typed.count;
    convert(document, typed.type, typed.is_deflated ? array->data : typed.stored.start, array);
    return VXL_OK;
}

vxl_fbx_room vxl_fbx_allocate_early(const vxl_fbx_document *document, vxl_fbx_array *array) {
    typed_array typed;
    if (!is_typed(document, array))
        return (vxl_fbx_room){0};
    array->status = allocate_typed(document, array, &typed);
    array->is_decoded = array->status != VXL_OK;
    return (vxl_fbx_room){array->data, array->is_decoded ? 0 : typed.count * typed.each};
}

/* In steps, since the process's other page faults and mappings may have to wait for each. The first step is
 * left to the writer, which is there already. */
void vxl_fbx_fault_in(vxl_fbx_room room) {
    const size_t step = 4 << 20;
    for (size_t done = step; done + step <= room.bytes; done += step)
        vxl_prefault(room.start + done, step);
}

static vxl_status decode_listed(const vxl_fbx_document *document, vxl_fbx_array *array) {
    size_t stated = SIZE_MAX;
    vxl_fbx_values values = document->is_binary ? vxl_fbx_values_of(document, array->record)
                                                : vxl_fbx_text_elements(document, array->record, &stated);
    /* In either form a value takes two bytes or more. */
    const size_t room = vxl_min_size(stated, (size_t)(values.end - values.at) / 2 + 1);
    VXL_TRY(allocate(array, room, element_bytes(array)));
    while (values.at != values.end) {
        const vxl_fbx_value value = vxl_fbx_take(&values);
        if (value.kind != VXL_FBX_NUMBER || array->count == room)
            return VXL_ERROR_DATA;
        store(array->element, array->data, array->count++, value.number);
    }
    return stated == SIZE_MAX || stated == array->count ? VXL_OK : VXL_ERROR_DATA;
}

void vxl_fbx_decode(const vxl_fbx_document *document, vxl_fbx_array *array) {
    if (!array->record || array->is_decoded)
        return;
    array->is_decoded = true;
    array->status =
        is_typed(document, array) ? decode_typed(document, array) : decode_listed(document, array);
    if (array->status == VXL_OK)
        memset((char *)array->data + array->count * element_bytes(array), 0,
               VXL_FBX_SPARE * element_bytes(array));
}

vxl_status vxl_fbx_read_array(const vxl_fbx_document *document, vxl_fbx_array *array) {
    vxl_context *context = document->context;
    vxl_fbx_decode(document, array);
    if (array->status == VXL_OK)
        return VXL_OK;
    if (array->status == VXL_ERROR_MEMORY)
        return VXL_OUT_OF_MEMORY(context);
    if (array->status == VXL_ERROR_LIMIT)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "an array has more than 2,147,483,647 numbers; split the mesh");
    const char *name = array->record->name;
    return VXL_FBX_DAMAGED(context, "the array %.*s at %s %zu does not hold the numbers that it should",
                           VXL_SHOWN(vxl_fbx_name(array->record)), document->is_binary ? "byte" : "line",
                           document->is_binary ? (size_t)(name - document->file->data)
                                               : vxl_line_number(document->file, name));
}
