/* The header is a Python dictionary with three keys: see numpy.lib.format. */
#include "formats/numpy/header.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, PREFIX_BYTES = 10, MOST_HEADER_BYTES = 10000, BLANKS_BEFORE_CHANNEL = 8 };

void vxl_put_npy_header(vxl_stream *stream, const vxl_npy_header *header) {
    const uint64_t end = vxl_stream_position(stream) + VXL_NPY_HEADER_BYTES;
    const vxl_scalar_type type = header->type;
    vxl_put(stream, MAGIC "\1\0", MAGIC_BYTES + 2);
    vxl_put(stream, &(uint16_t){VXL_NPY_HEADER_BYTES - PREFIX_BYTES}, sizeof(uint16_t));
    vxl_put_text(stream, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
                 type.bytes == 1 ? '|' : '<', type.kind, type.kind == 'U' ? type.bytes / 4 : type.bytes);
    for (size_t axis = 0; axis < header->axes; axis++)
        vxl_put_text(stream, "%s%" PRIu64, axis > 0 ? ", " : "", header->shape[axis]);
    vxl_put_text(stream, "%s),%*s}", header->axes == 1 ? "," : "",
                 header->channel ? BLANKS_BEFORE_CHANNEL + (int)header->channel : 1, "");
    if (stream->status == VXL_OK)
        vxl_put_repeated(stream, ' ', end - 1 - vxl_stream_position(stream));
    vxl_put(stream, "\n", 1);
}

/* Returns where the key's value starts, or an empty text. */
static const char *find_value(const char *text, const char *key) {
    const char *at = strstr(text, key);
    if (!at || !(at = strchr(at, ':')))
        return "";
    return vxl_skip_blanks(at + 1);
}

static vxl_status parse_type(vxl_context *context, const char *at, vxl_scalar_type *type) {
    if (*at == '[')
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "its elements are records; save an array of plain numbers");
    if ((*at != '\'' && *at != '"') || !at[1] || !strchr("<>|=", at[1]) || !vxl_is_letter(at[2]))
        return VXL_FAIL(context, VXL_ERROR_DATA, "its header has no type");
    const unsigned long count = vxl_is_digit(at[3]) ? strtoul(at + 3, NULL, 10) : 0;
    *type = (vxl_scalar_type){at[2], (uint32_t)vxl_min_size(count, 1 << 28) * (at[2] == 'U' ? 4 : 1),
                              at[1] == '>'};
    return VXL_OK;
}

static vxl_status parse_shape(vxl_context *context, const char *at, vxl_npy_header *header) {
    const bool is_tuple = *at == '(';
    double count = 1;
    for (at = vxl_skip_blanks(at + is_tuple); vxl_is_digit(*at) && header->axes < VXL_NPY_MOST_AXES;) {
        char *end = NULL;
        header->shape[header->axes] = strtoull(at, &end, 10);
        count *= (double)header->shape[header->axes++];
        at = end + strspn(end, "L, "); /* Python 2 marked long numbers */
    }
    if (!is_tuple || *at != ')' || count * (header->type.bytes + 1) > 0x1p62)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "its header has no shape, one of over 8 axes, or one that no file can hold");
    return VXL_OK;
}

static vxl_status parse(vxl_context *context, const char *text, vxl_npy_header *header) {
    VXL_TRY(parse_type(context, find_value(text, "descr"), &header->type));
    VXL_TRY(parse_shape(context, find_value(text, "shape"), header));
    const char *order = find_value(text, "fortran_order");
    header->is_fortran = strncmp(order, "True", 4) == 0;
    if (!header->is_fortran && strncmp(order, "False", 5) != 0)
        return VXL_FAIL(context, VXL_ERROR_DATA, "its header has no fortran_order");
    const char *after = strstr(text, "), ");
    const size_t blanks = after ? strspn(after + 2, " ") : 0;
    if (blanks > BLANKS_BEFORE_CHANNEL && blanks < BLANKS_BEFORE_CHANNEL + VXL_CHANNEL_COUNT &&
        after[2 + blanks] == '}')
        header->channel = (uint32_t)(blanks - BLANKS_BEFORE_CHANNEL);
    return VXL_OK;
}

vxl_status vxl_read_npy_header(vxl_source *source, vxl_npy_header *header) {
    vxl_context *context = source->context;
    *header = (vxl_npy_header){{0}};
    char text[MOST_HEADER_BYTES + 1];
    VXL_TRY(vxl_source_read(source, text, MAGIC_BYTES + 2));
    if (memcmp(text, MAGIC, MAGIC_BYTES) != 0)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it does not start as a NumPy array does");
    const unsigned version = (uint8_t)text[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it has version %u, and only 1 to 3 are known", version);
    uint32_t bytes = 0;
    VXL_TRY(vxl_source_read(source, &bytes, version == 1 ? sizeof(uint16_t) : sizeof bytes));
    if (bytes > MOST_HEADER_BYTES)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "its header is longer than the 10,000 bytes that NumPy allows");
    VXL_TRY(vxl_source_read(source, text, bytes));
    text[bytes] = '\0';
    VXL_TRY(parse(context, text, header));
    return vxl_source_require(source, vxl_npy_count(header) * header->type.bytes);
}

uint64_t vxl_npy_count(const vxl_npy_header *header) {
    uint64_t count = 1;
    for (size_t axis = 0; axis < header->axes; axis++)
        count *= header->shape[axis];
    return count;
}
