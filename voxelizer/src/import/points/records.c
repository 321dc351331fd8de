#include "import/points/records.h"

#include <inttypes.h>

/* A part stays in the processor's cache between reading and decoding. */
enum { PART_BYTES = 256 << 10 };

static size_t part_records(const vxl_record_layout *layout) {
    return vxl_max_size(PART_BYTES / layout->record_bytes, 1);
}

/* The values of one component in a block. */
typedef struct column {
    const char *at;
    size_t stride, count;
    vxl_number_type type;
} column;

#define CONVERT(from, to)                                                                                    \
    for (size_t i = 0; i < own.count; i++)                                                                   \
        values[i] = (to)VXL_UNALIGNED(from, own.at + i * own.stride);                                        \
    break

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define DEFINE_DECODER(name, to)                                                                             \
    static void name(column own, to *restrict values) {                                                      \
        switch (own.type) {                                                                                  \
        case VXL_INT8:                                                                                       \
            CONVERT(int8_t, to);                                                                             \
        case VXL_UINT8:                                                                                      \
            CONVERT(uint8_t, to);                                                                            \
        case VXL_INT16:                                                                                      \
            CONVERT(int16_t, to);                                                                            \
        case VXL_UINT16:                                                                                     \
            CONVERT(uint16_t, to);                                                                           \
        case VXL_INT32:                                                                                      \
            CONVERT(int32_t, to);                                                                            \
        case VXL_UINT32:                                                                                     \
            CONVERT(uint32_t, to);                                                                           \
        case VXL_INT64:                                                                                      \
            CONVERT(int64_t, to);                                                                            \
        case VXL_UINT64:                                                                                     \
            CONVERT(uint64_t, to);                                                                           \
        case VXL_FLOAT:                                                                                      \
            CONVERT(float, to);                                                                              \
        default:                                                                                             \
            CONVERT(double, to);                                                                             \
        }                                                                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_DECODER(decode_doubles, double)
DEFINE_DECODER(decode_floats, float)

/* Returns a column of the same values in this machine's byte order, which lies in `room`. */
static column swapped(column own, uint64_t room[VXL_BLOCK_POINTS]) {
    const size_t spare = 64 - 8 * vxl_number_bytes(own.type);
    for (size_t i = 0; i < own.count; i++) /* a buffer has slack for the bytes beyond the last value */
        room[i] = __builtin_bswap64(VXL_UNALIGNED(uint64_t, own.at + i * own.stride)) >> spare;
    return (column){(const char *)room, sizeof *room, own.count, own.type};
}

static bool is_wanted(const vxl_point_pass *pass, int component) {
    return component < VXL_POINT_RED ||
           pass->attributes & (component < VXL_POINT_NORMAL_X ? VXL_POINT_COLOURS : VXL_POINT_NORMALS);
}

vxl_status vxl_deliver_records(const vxl_record_layout *layout, const char *data, size_t first, size_t count,
                               vxl_point_reader *reader) {
    vxl_point_block *block = &reader->block;
    uint64_t room[VXL_BLOCK_POINTS];
    for (int component = 0; component < VXL_POINT_COMPONENTS; component++) {
        const vxl_record_field *field = &layout->fields[component];
        if (!is_wanted(reader->pass, component))
            continue;
        const size_t stride = field->stride ? field->stride : layout->record_bytes;
        column own = {data + field->offset + first * stride, stride, count, field->type};
        if (layout->is_big_endian)
            own = swapped(own, room);
        if (component < VXL_POINT_RED)
            decode_doubles(own, block->positions[component]);
        else
            decode_floats(own,
                          (component < VXL_POINT_NORMAL_X ? block->colours : block->normals)[component % 3]);
    }
    for (int axis = 0; axis < 3 && layout->scale[axis] != 0; axis++) {
        const double scale = layout->scale[axis];
        const double shift = layout->shift[axis];
        for (size_t i = 0; i < count; i++)
            block->positions[axis][i] = block->positions[axis][i] * scale + shift;
    }
    for (size_t i = 0; layout->ignored_flags && i < count; i++) {
        if ((uint8_t)data[(first + i) * layout->record_bytes + layout->flags_offset] & layout->ignored_flags)
            block->positions[0][i] = NAN;
    }
    block->count = count;
    return vxl_deliver_points(reader);
}

static vxl_status read_records(const vxl_point_source *source, vxl_point_reader *reader) {
    const vxl_record_layout *layout = &((const vxl_record_source *)source)->layout;
    size_t first = reader->part * part_records(layout);
    size_t left = vxl_min_size(layout->count - first, part_records(layout));
    const char *data = source->input.data;
    if (!source->input.owns_data) {
        VXL_TRY(vxl_read_point_bytes(reader, layout->start + first * layout->record_bytes,
                                     left * layout->record_bytes, &data));
        first = 0;
    }
    for (size_t count = 0; left > 0; first += count, left -= count) {
        count = vxl_min_size(left, VXL_BLOCK_POINTS);
        VXL_TRY(vxl_deliver_records(layout, data, first, count, reader));
    }
    return VXL_OK;
}

vxl_status vxl_check_records(const vxl_import *import, const vxl_record_layout *layout) {
    const size_t bytes = import->file.bytes;
    const uint64_t room = layout->start < bytes ? (bytes - layout->start) / layout->record_bytes : 0;
    if (layout->count <= room)
        return VXL_OK;
    return VXL_FAIL(import->context, VXL_ERROR_DATA,
                    "it is truncated: it ends after %" PRIu64 " of the %" PRIu64
                    " points that its header announces",
                    room, layout->count);
}

static bool has_all_three(const vxl_record_field *fields) {
    return fields[0].type && fields[1].type && fields[2].type;
}

vxl_status vxl_open_records(vxl_context *context, const vxl_record_layout *layout, vxl_cloud_file *file) {
    vxl_record_source *records = NULL;
    VXL_TRY(VXL_ALLOCATE(context, records, 1));
    const vxl_record_field *fields = layout->fields;
    records->layout = *layout;
    records->source = (vxl_point_source){
        read_records, .parts = (layout->count + part_records(layout) - 1) / part_records(layout),
        .attributes = (has_all_three(fields + VXL_POINT_RED) ? VXL_POINT_COLOURS : 0U) |
                      (has_all_three(fields + VXL_POINT_NORMAL_X) ? VXL_POINT_NORMALS : 0U)};
    *file = (vxl_cloud_file){&records->source,
                             fields[VXL_POINT_RED].type < VXL_FLOAT ? VXL_WHOLE_SCALE : VXL_ANY_SCALE,
                             layout->count, true, .has_floats = fields[VXL_POINT_X].type == VXL_FLOAT};
    return VXL_OK;
}
