/* A ZIP archive of a few members, stored as they are. Their lengths are known, so all can be written at once.
 */
#pragma once

#include "base/stream.h"

enum { VXL_MOST_ZIP_MEMBERS = 16 };

/* Set `archive`, and zero the rest. It must not move once it has a member. */
typedef struct vxl_zip {
    vxl_stream *archive;
    struct vxl_zip_entry {
        vxl_stream stream; /* first, so that the entry can be found from it */
        const char *name;
        uint64_t offset, bytes;
        uint32_t checksum;
    } entries[VXL_MOST_ZIP_MEMBERS];
    size_t count;
} vxl_zip;

/* Adds a member, and gives the stream that must take exactly its `bytes`. The name must last as long as the
 * archive. */
vxl_status vxl_zip_add(vxl_zip *zip, const char *name, uint64_t bytes, vxl_stream **member);
/* Closes the members, and completes the archive if `status` is VXL_OK. Returns the final status. */
vxl_status vxl_zip_close(vxl_zip *zip, vxl_status status);
