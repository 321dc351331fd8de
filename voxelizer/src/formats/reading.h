/* A voxel file of any format that can be read, at one of its levels. */
#pragma once

#include "formats/formats.h"
#include "octree/decoder.h"
#include "volume/coarsen.h"

/* It points into itself, so it must not move once it is open. */
typedef struct vxl_voxel_file {
    const vxl_format *format;
    vxl_input input;
    char *file_path;    /* without a tile's number */
    vxl_volume *volume; /* the level that was asked for */
    vxl_octree *octree; /* that level, if the format is read whole */
    vxl_octree_decoder decoder;
    vxl_volume *streamed; /* the file's finest level, if the format is streamed */
    vxl_coarsener coarse;
} vxl_voxel_file;

/* `source` has a path, and has data if the file is in memory. `options` may be NULL. Follow it with
 * vxl_voxel_file_close() whatever it returns. */
vxl_status vxl_voxel_file_open(vxl_context *context, vxl_input source, const vxl_level_options *options,
                               vxl_stage stage, vxl_voxel_file *file);
void vxl_voxel_file_close(vxl_voxel_file *file);
