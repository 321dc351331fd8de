/* The voxel file formats, chosen by extension. */
#pragma once

#include "base/file.h"
#include "octree/octree.h"

typedef struct vxl_format {
    const char *extension;
    /* A VXL_ERROR_DATA message says what is wrong; the caller names the file. */
    vxl_status (*read)(vxl_context *context, const char *path, int descriptor, uint64_t bytes,
                       vxl_octree **octree);
    vxl_status (*write)(vxl_context *context, vxl_source *source, const vxl_save_options *options,
                        vxl_output *output, uint64_t *voxels);
} vxl_format;

extern const vxl_format vxl_svo_format;

typedef struct vxl_destination {
    const char *path;
    const vxl_format *format;
    vxl_save_options options;
} vxl_destination;

/* Checks the extension, and the caller's options, which may be NULL. */
vxl_status vxl_destination_of(vxl_context *context, const char *path, const vxl_save_options *options,
                              vxl_destination *destination);

typedef struct vxl_written {
    uint64_t voxels, bytes;
    double seconds; /* in the file system */
} vxl_written;

vxl_status vxl_write_file(vxl_context *context, vxl_source *source, const vxl_destination *destination,
                          vxl_written *written);
