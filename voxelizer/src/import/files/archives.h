/* The archives that a model lies in. A member's path is its archive's, a slash, and its name there. */
#pragma once

#include "import/containers/zip.h"
#include "import/files/locate.h"

typedef struct vxl_open_archive {
    struct vxl_open_archive *outer; /* the one that it is a member of, or NULL */
    vxl_input file;
    vxl_archive *zip;
    char *root; /* what its members' paths start with */
    vxl_path_index members;
    vxl_table folders; /* the paths of those that hold a member, each with its last slash */
    vxl_input model;   /* the member that is being read, which lasts as long as the archive */
} vxl_open_archive;

/* Opens `file`, which must outlive the list, as the innermost archive. Close the list even if this fails. */
vxl_status vxl_archives_open(vxl_context *context, const vxl_input *file, vxl_open_archive **innermost);
void vxl_archives_close(vxl_open_archive *innermost);

/* Leaves `found->path` NULL if no member has the file's name. */
vxl_status vxl_archives_locate(vxl_context *context, vxl_open_archive *innermost,
                               const vxl_reference *reference, vxl_location *found);
/* The archive that has a member of this path, or NULL. */
const vxl_open_archive *vxl_archive_holding(const vxl_open_archive *innermost, const char *path);
/* Unpacks the member at `path` into memory. Any thread may call it. */
vxl_status vxl_archive_unpack(vxl_context *context, const vxl_open_archive *archive, const char *path,
                              vxl_input *input);
