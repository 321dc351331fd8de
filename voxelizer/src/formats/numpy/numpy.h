/* What the parts of the .npy and .npz formats share. */
#pragma once

#include "formats/arrays/dense_reader.h"
#include "formats/formats.h"
#include "formats/numpy/header.h"
#include "formats/zip.h"

vxl_status vxl_npy_open(vxl_context *context, const vxl_input *input, const char *path, vxl_stage stage,
                        vxl_volume **volume);
vxl_status vxl_npz_open(vxl_context *context, const vxl_input *input, const char *path, vxl_stage stage,
                        vxl_volume **volume);

/* Opens a member and writes its header. Follow it with vxl_zip_end_member() whatever it returns. */
vxl_status vxl_npz_begin_array(vxl_zip *zip, const char *name, const vxl_npy_header *header, size_t stride);

/* Writes `id_names`, in which id k is row k - 1. If most of those rows would be empty, it writes the two
 * lists `named_ids` and `names` instead. */
vxl_status vxl_npz_put_names(vxl_zip *zip, const vxl_id_names *names);

/* One array of a .npz, whose header has been read. */
typedef struct vxl_npz_array {
    const char *name; /* of its member */
    uint32_t member;
    vxl_npy_header header;
    uint64_t first_element; /* its offset in the member */
    bool is_used;
} vxl_npz_array;

/* Adds the array's name to a message about its content. Returns `status`. */
vxl_status vxl_name_npz_array(vxl_context *context, const vxl_npz_array *array, vxl_status status);
/* Reads a list of texts. `ids` has the id of each, or is NULL for 1, 2 and so on. */
vxl_status vxl_npz_read_names(vxl_source *source, const vxl_npz_array *array, const double *ids,
                              vxl_id_names *names);
/* Fills a volume from the arrays that have a row for each voxel, of which all but the coordinates may be
 * NULL. If its size is zeros, it gets the least that holds the rows. */
vxl_status vxl_npz_read_rows(vxl_archive *archive, vxl_npz_array *const *by_meaning,
                             vxl_gathered_volume *volume);
