/* What a record keeps of a file, to tell later whether it has changed. */
#pragma once

#include "base/file.h"
#include "import/files/locate.h"

typedef enum vxl_stamp_kind {
    VXL_STAMP_OLD_RESULT, /* in release 1.0's records, without a checksum */
    VXL_STAMP_INPUT,      /* the checksum is of the time of its last change */
    VXL_STAMP_RESULT,     /* the checksum is of its content, so it may be copied */
    VXL_STAMP_REPLACED    /* the same, of the earlier result, which stays if the run ends before the next is
                             there */
} vxl_stamp_kind;

typedef struct vxl_stamp {
    int64_t bytes; /* -1 if there is no such file */
    uint32_t kind;
    uint32_t checksum; /* CRC-32 */
} vxl_stamp;

static inline bool vxl_stamps_agree(vxl_stamp one, vxl_stamp other) {
    return one.bytes == other.bytes && one.checksum == other.checksum;
}

/* Of a file that is not there, the checksum is of the name in another letter case that a model's reader would
 * take for it, if there is one. */
vxl_status vxl_stamp_of_input(vxl_context *context, vxl_finder *finder, const char *path, vxl_stamp *stamp);

/* The rest give a VXL_STAMP_RESULT. */
vxl_stamp vxl_stamp_of_bytes(const void *data, size_t bytes);
/* The observer of an output, from its first write. */
void vxl_sum_write(vxl_output *output, uint64_t offset, const void *data, size_t bytes);
/* Reads the file back only if some of its bytes were written twice, or never. */
vxl_status vxl_stamp_of_output(vxl_context *context, const vxl_output *output, vxl_stamp *stamp);
vxl_status vxl_stamp_of_file(vxl_context *context, const char *path, int descriptor, uint64_t bytes,
                             vxl_stamp *stamp);

/* Whether the file is empty or all zeros. */
bool vxl_is_stamp_of_zeros(vxl_stamp stamp);
