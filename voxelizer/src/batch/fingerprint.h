/* A file's length and checksum, which a record keeps to tell later whether the file has changed. */
#pragma once

#include "base/file.h"
#include "import/files/locate.h"

typedef enum vxl_file_role {
    VXL_ROLE_OLD_RESULT, /* a result of release 1.0, which has no checksum */
    VXL_ROLE_INPUT,      /* its checksum covers only the time of its last change */
    VXL_ROLE_RESULT,     /* its checksum covers its content, so the file may be copied */
    VXL_ROLE_REPLACED    /* the earlier result, which remains if a run is killed before replacing it */
} vxl_file_role;

typedef struct vxl_fingerprint {
    int64_t bytes;     /* -1 if there is no such file */
    uint32_t role;     /* a vxl_file_role */
    uint32_t checksum; /* CRC-32 */
} vxl_fingerprint;

static inline bool vxl_fingerprints_match(vxl_fingerprint one, vxl_fingerprint other) {
    return one.bytes == other.bytes && one.checksum == other.checksum;
}

/* If the file is absent, the checksum covers the name in another letter case that a model's reader would open
 * instead, if there is one. */
vxl_status vxl_fingerprint_input(vxl_context *context, vxl_finder *finder, const char *path,
                                 vxl_fingerprint *fingerprint);

/* Keeps an output's checksum up to date. Set it as the output's observer before the first write. */
void vxl_checksum_write(vxl_output *output, uint64_t offset, const void *data, size_t bytes);
/* Reads the file back only if some of its bytes were written twice, or never. */
vxl_status vxl_fingerprint_output(vxl_context *context, const vxl_output *output,
                                  vxl_fingerprint *fingerprint);
vxl_status vxl_fingerprint_file(vxl_context *context, const char *path, vxl_file file, uint64_t bytes,
                                vxl_fingerprint *fingerprint);

/* Whether the file is empty or all zeros. */
bool vxl_is_all_zeros(vxl_fingerprint fingerprint);
