/* A record's numbers. Version 7 has typed arrays, which may be deflated; version 6 lists single values. */
#include "import/fbx/document.h"

#include <stdlib.h>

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
    array->data = reallocarray(NULL, count + VXL_FBX_SPARE, each);
    vxl_prefer_large_pages(array->data, count * each);
    return array->data ? VXL_OK : VXL_ERROR_MEMORY;
}

/* It copies bytes, since converting in place changes the type of the memory. Adding 0 makes -0 the same
 * vertex as 0. */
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
    } else if (!document->is_big_endian && type == 'd' && array->element == VXL_FBX_FLOATS) {
        for (size_t i = 0; i < count; i++) {
            double number = 0;
            memcpy(&number, from + i * sizeof number, sizeof number);
            store(VXL_FBX_FLOATS, data, i, number);
        }
    } else {
        for (size_t done = 0; done < count; done++) {
            const size_t i = each < element_bytes(array) ? count - 1 - done : done;
            store(array->element, data, i, vxl_fbx_binary_number(document, type, from + i * each).number);
        }
    }
}

/* Its type's letter, then its count, 1 if it is deflated, and the bytes that follow. */
static vxl_status decode_typed(const vxl_fbx_document *document, const char *at, vxl_fbx_array *array) {
    const uint64_t count = vxl_fbx_bits(document, at + 1, 4);
    const uint64_t encoding = vxl_fbx_bits(document, at + 5, 4);
    const vxl_word stored = {at + 13, (size_t)vxl_fbx_bits(document, at + 9, 4)};
    const size_t each = vxl_fbx_number_bytes(*at);
    const bool is_deflated = encoding == 1 && count > 0;
    if (encoding > 1 || count * each > (uint64_t)stored.length * (is_deflated ? MOST_INFLATION : 1))
        return VXL_ERROR_DATA;
    VXL_TRY(allocate(array, (size_t)count, vxl_max_size(is_deflated ? each : 0, element_bytes(array))));
    if (is_deflated)
        VXL_TRY(inflate_exactly(stored, array->data, (size_t)count * each));
    array->count = (uint32_t)count;
    convert(document, *at, is_deflated ? array->data : stored.start, array);
    return VXL_OK;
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
    if (!array->record || array->data || array->status != VXL_OK)
        return;
    const bool is_typed = document->is_binary && vxl_fbx_first(document, array->record).kind == VXL_FBX_ARRAY;
    array->status =
        is_typed ? decode_typed(document, array->record->values, array) : decode_listed(document, array);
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
                           VXL_FBX_SHOWN(vxl_fbx_name(array->record)), document->is_binary ? "byte" : "line",
                           document->is_binary ? (size_t)(name - document->file->data)
                                               : vxl_line_number(document->file, name));
}
