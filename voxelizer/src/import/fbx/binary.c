/* The binary form. A record is the offset of its end, the count and the bytes of its values, its name, its
 * values, and its children, which a record of zeros ends. From version 7500 those three numbers have 64 bits.
 */
#include "import/fbx/document.h"

static const char signature[] = "Kaydara FBX Binary  ";
enum { ENDIANNESS_AT = 22, VERSION_AT = 23, HEADER_BYTES = 27, FIRST_WIDE_VERSION = 7500 };
enum { STRING_HEADER_BYTES = 5, ARRAY_HEADER_BYTES = 13 };

bool vxl_fbx_is_binary(const char *head) {
    return memcmp(head, signature, strlen(signature)) == 0;
}

vxl_status vxl_fbx_read_binary_header(vxl_fbx_document *document) {
    if (document->file->bytes < HEADER_BYTES)
        return VXL_FBX_CUT_SHORT(document->context);
    if (document->file->data[strlen(signature)] != '\0')
        return VXL_FBX_DAMAGED(document->context,
                               "its zeros have been replaced, as by a text editor; copy or export it again");
    document->is_binary = true;
    document->is_big_endian = document->file->data[ENDIANNESS_AT] == 1;
    document->version = (uint32_t)vxl_fbx_bits(document, document->file->data + VERSION_AT, 4);
    return VXL_OK;
}

size_t vxl_fbx_number_bytes(char type) {
    static const uint8_t bytes[256] = {
        ['b'] = 1, ['c'] = 1, ['z'] = 1, ['y'] = 2, ['i'] = 4, ['f'] = 4, ['l'] = 8, ['d'] = 8};
    return bytes[(unsigned char)type | 0x20];
}

vxl_fbx_value vxl_fbx_binary_number(const vxl_fbx_document *document, char type, const char *at) {
    const size_t bytes = vxl_fbx_number_bytes(type);
    const uint64_t bits = vxl_fbx_bits(document, at, bytes);
    const int64_t whole = bytes == 2 ? (int16_t)bits : bytes == 4 ? (int32_t)bits : (int64_t)bits;
    vxl_fbx_value value = {
        type == 'C' ? VXL_FBX_LETTER : VXL_FBX_NUMBER, (double)whole, (uint64_t)whole, {"", 0}};
    if ((type | 0x20) == 'd')
        value.number = VXL_UNALIGNED(double, &bits);
    if ((type | 0x20) == 'f')
        value.number = VXL_UNALIGNED(float, &bits);
    return value;
}

/* The size of a value, with its type's letter. 0 if the type is unknown. */
static inline uint64_t value_bytes(const vxl_fbx_document *document, const char *at) {
    if (*at == 'S' || *at == 'R')
        return STRING_HEADER_BYTES + vxl_fbx_bits(document, at + 1, 4);
    const size_t bytes = vxl_fbx_number_bytes(*at);
    if (bytes == 0)
        return 0;
    return *at < 'a' ? 1 + bytes : ARRAY_HEADER_BYTES + vxl_fbx_bits(document, at + 9, 4);
}

vxl_fbx_value vxl_fbx_take_binary(vxl_fbx_values *values) {
    const char *at = values->at;
    const size_t bytes = (size_t)value_bytes(values->document, at);
    values->at += bytes;
    if (*at == 'S' || *at == 'R')
        return (vxl_fbx_value){VXL_FBX_STRING,
                               .text = {at + STRING_HEADER_BYTES, bytes - STRING_HEADER_BYTES}};
    if (*at >= 'a')
        return (vxl_fbx_value){VXL_FBX_ARRAY, .text = {"", 0}};
    return vxl_fbx_binary_number(values->document, *at, at + 1);
}

static bool are_values(const vxl_fbx_document *document, const char *at, const char *end) {
    while (at < end) {
        const uint64_t bytes = value_bytes(document, at);
        if (bytes == 0 || bytes > (size_t)(end - at))
            return false;
        at += bytes;
    }
    return true;
}

static vxl_status bad_record(const vxl_fbx_document *document, size_t offset) {
    return VXL_FBX_DAMAGED(document->context, "the record at byte %zu is not valid", offset);
}

/* Parses the records from `at` to `end`. The file's own list, at depth 1, must have the closing record. */
static vxl_status parse_records(vxl_fbx_document *document, size_t at, size_t end, int depth) {
    const char *data = document->file->data;
    const size_t width = document->version >= FIRST_WIDE_VERSION ? 8 : 4;
    const size_t header_bytes = 3 * width + 1;
    while (at < end || depth == 1) {
        if (end - at < header_bytes)
            return depth == 1 ? VXL_FBX_CUT_SHORT(document->context) : bad_record(document, at);
        uint64_t next = vxl_fbx_bits(document, data + at, width);
        const uint64_t bytes = vxl_fbx_bits(document, data + at + 2 * width, width);
        const uint8_t name_length = (uint8_t)data[at + 3 * width];
        const size_t values = at + header_bytes + name_length;
        if (next == 0 && name_length == 0)
            return depth == 1 || at + header_bytes == end ? VXL_OK : bad_record(document, at);
        if (next == 0) /* Maya has left out the end of a record without children */
            next = values + vxl_min_size((size_t)bytes, end);
        if (next > end && depth == 1)
            return VXL_FBX_CUT_SHORT(document->context);
        if (next > end || next < values || bytes > next - values ||
            !are_values(document, data + values, data + values + bytes))
            return bad_record(document, at);

        const size_t number = document->records.count;
        const vxl_fbx_record record = {data + at + header_bytes, data + values, data + values + bytes,
                                       name_length};
        VXL_TRY(vxl_fbx_open_record(document, record, depth));
        if (values + bytes < next) {
            VXL_TRY(parse_records(document, values + (size_t)bytes, (size_t)next, depth + 1));
            vxl_fbx_close_record(document, number);
        }
        at = (size_t)next;
    }
    return VXL_OK;
}

vxl_status vxl_fbx_parse_binary(vxl_fbx_document *document) {
    enum { USUAL_RECORD_BYTES = 64, MOST_EXPECTED = 1 << 20 };
    VXL_TRY(VXL_RESERVE(document->context, document->records,
                        vxl_min_size(document->file->bytes / USUAL_RECORD_BYTES, MOST_EXPECTED)));
    return parse_records(document, HEADER_BYTES, document->file->bytes, 1);
}
