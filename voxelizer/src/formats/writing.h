/* From a volume to a file of any format. */
#pragma once

#include "formats/formats.h"

/* Checks all that can be refused before the slow part: the extension, the options, which may be NULL, the
 * files that they name, and the path. Follow it with vxl_destination_free() whatever it returns. */
vxl_status vxl_destination_of(vxl_context *context, const char *path, const vxl_save_options *options,
                              vxl_destination *destination);
/* Works like vxl_destination_of(), but does not try whether the path can be written. */
vxl_status vxl_read_destination(vxl_context *context, const char *path, const vxl_save_options *options,
                                vxl_destination *destination);
void vxl_destination_free(vxl_destination *destination);

typedef struct vxl_written {
    uint64_t voxels, bytes;
    double seconds; /* in the file system */
} vxl_written;

/* Writes the volume to an output that the caller opens and closes. */
vxl_status vxl_write_output(vxl_context *context, vxl_volume *volume, const vxl_destination *destination,
                            vxl_output *output, uint64_t *voxels);
vxl_status vxl_write_file(vxl_context *context, vxl_volume *volume, const vxl_destination *destination,
                          vxl_written *written);
