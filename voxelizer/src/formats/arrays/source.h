/* The bytes of an array, read in order from a plain file, from gzip or from a member of a zip archive. */
#pragma once

#include "import/containers/zip.h"

/* Set `context`, and either `archive` and `member`, or `input`, `start` and `is_gzip`. Zero the rest, and
 * follow any use with vxl_source_close(). */
typedef struct vxl_source {
    vxl_context *context;
    const vxl_input *input;
    size_t start;
    bool is_gzip;
    vxl_archive *archive;
    uint32_t member;

    uint64_t position; /* of the next byte to give out */
    uint8_t *buffer;
    size_t next, end;  /* the buffer's bytes that wait */
    size_t input_read; /* from `start` */
    struct z_stream_s *gzip;
    bool gzip_has_ended;
    vxl_open_member open;
} vxl_source;

/* Reads exactly that many bytes, or skips them if `data` is NULL. */
vxl_status vxl_source_read(vxl_source *source, void *data, uint64_t bytes);
/* Fails if it is already clear that fewer bytes follow. */
vxl_status vxl_source_require(const vxl_source *source, uint64_t bytes);
/* Goes to a position, which takes as long as reading up to there. */
vxl_status vxl_source_seek(vxl_source *source, uint64_t position);
/* Checks that the data ends here, and has the right checksum. A plain file may go on, with a warning. */
vxl_status vxl_source_finish(vxl_source *source);
void vxl_source_close(vxl_source *source);
