/* A voxel file of any format that can be read, as a volume that has gone through the operations. */
#pragma once

#include "formats/formats.h"
#include "octree/decoder.h"
#include "volume/operations.h"

/* It points into itself, so it must not move once it is open. */
typedef struct vxl_voxel_file {
    const vxl_format *format;
    vxl_input input;
    char *file_path;    /* without a tile's number */
    vxl_volume *volume; /* the result of the operations that were asked for */
    vxl_octree *octree; /* if the format is read whole */
    vxl_octree_decoder decoder;
    bool is_empty;
    VXL_LIST(vxl_volume *) to_close; /* the volume of a file that is streamed, and then each operation's */
} vxl_voxel_file;

/* `source` has a path, and has data if the file is in memory. `options` may be NULL. `output` is the path
 * that it is being converted to, or NULL: operations keep their scratch files beside it, and must leave a
 * voxel. Follow it with vxl_voxel_file_close() whatever it returns. */
vxl_status vxl_voxel_file_open(vxl_context *context, vxl_input source, const vxl_level_options *options,
                               const char *output, vxl_voxel_file *file);
void vxl_voxel_file_close(vxl_voxel_file *file);
