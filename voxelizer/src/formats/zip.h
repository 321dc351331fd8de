/* Writes a ZIP archive of a few deflated members, one after another. */
#pragma once

#include "base/deflater.h"

enum { VXL_MOST_ZIP_MEMBERS = 24 };

/* Set `archive`, and zero the rest. It must not move while a member is open. */
typedef struct vxl_zip {
    vxl_stream *archive;
    vxl_deflater member; /* its `plain` takes the open member's bytes */
    struct vxl_zip_entry {
        const char *name;
        uint64_t offset, bytes, packed_bytes;
        uint32_t checksum;
    } entries[VXL_MOST_ZIP_MEMBERS];
    size_t count;
} vxl_zip;

/* Opens a member of elements that are `stride` bytes long. The name must last as long as the archive. Follow
 * it with vxl_zip_end_member() whatever it returns, which returns the final status. */
vxl_status vxl_zip_begin_member(vxl_zip *zip, const char *name, size_t stride);
vxl_status vxl_zip_end_member(vxl_zip *zip, vxl_status status);
/* Writes the directory, which completes the archive. */
vxl_status vxl_zip_finish(vxl_zip *zip);
