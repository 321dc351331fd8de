/* Points in binary: a value of each component at even steps through the input. */
#pragma once

#include "import/points/loading.h"

/* The components of a point. Each of these is the first of three. */
enum { VXL_POINT_X = 0, VXL_POINT_RED = 3, VXL_POINT_NORMAL_X = 6, VXL_POINT_COMPONENTS = 9 };

/* Each signed type of integer comes before its unsigned one. */
typedef enum vxl_number_type {
    VXL_NO_NUMBER,
    VXL_INT8,
    VXL_UINT8,
    VXL_INT16,
    VXL_UINT16,
    VXL_INT32,
    VXL_UINT32,
    VXL_INT64,
    VXL_UINT64,
    VXL_FLOAT,
    VXL_DOUBLE
} vxl_number_type;

static inline size_t vxl_number_bytes(vxl_number_type type) {
    static const size_t bytes[] = {[VXL_INT8] = 1, 1, 2, 2, 4, 4, 8, 8, [VXL_FLOAT] = 4, 8};
    return bytes[type];
}

typedef struct vxl_record_field {
    vxl_number_type type; /* VXL_NO_NUMBER if the points lack it */
    size_t offset;        /* of the first point's value, from the layout's `start` */
    size_t stride;        /* 0 for the record's bytes. Only a source that has data of its own may set it. */
} vxl_record_field;

typedef struct vxl_record_layout {
    size_t start, record_bytes;
    uint64_t count; /* the input must hold them all */
    vxl_record_field fields[VXL_POINT_COMPONENTS];
    bool is_big_endian;
    double scale[3], shift[3]; /* a position is multiplied and then moved by these, unless the scales are 0 */
    size_t flags_offset; /* a point is ignored if this byte of its record has a bit of `ignored_flags` */
    uint8_t ignored_flags;
} vxl_record_layout;

typedef struct vxl_record_source {
    vxl_point_source source;
    vxl_record_layout layout;
} vxl_record_source;

/* Checks that the file has room for the records. */
vxl_status vxl_check_records(const vxl_import *import, const vxl_record_layout *layout);
/* Sets the file's source, count, colour scale and precision. */
vxl_status vxl_open_records(vxl_context *context, const vxl_record_layout *layout, vxl_cloud_file *file);
/* Fills the reader's block from `count` records at `data`, from number `first` on, and delivers it. */
vxl_status vxl_deliver_records(const vxl_record_layout *layout, const char *data, size_t first, size_t count,
                               vxl_point_reader *reader);
