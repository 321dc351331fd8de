/* A ZIP archive of a few members, stored as they are. */
#pragma once

#include "base/stream.h"

enum { VXL_MOST_ZIP_MEMBERS = 8 };

typedef struct vxl_zip {
    vxl_stream member; /* takes the open member's bytes */
    vxl_stream *archive;
    struct vxl_zip_entry {
        const char *name;
        uint64_t offset, bytes;
        uint32_t checksum;
    } entries[VXL_MOST_ZIP_MEMBERS];
    size_t count; /* the members that have ended */
} vxl_zip;

/* Follow it with vxl_zip_close() whatever it returns. */
vxl_status vxl_zip_open(vxl_stream *archive, vxl_zip *zip);
/* The name must last as long as the archive. */
void vxl_zip_begin(vxl_zip *zip, const char *name, uint64_t bytes);
void vxl_zip_end(vxl_zip *zip);
/* Completes the archive if `status` is VXL_OK. Returns the final status. */
vxl_status vxl_zip_close(vxl_zip *zip, vxl_status status);
