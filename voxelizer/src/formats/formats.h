/* The voxel file formats, chosen by extension. */
#pragma once

#include "base/input.h"
#include "base/stream.h"
#include "formats/palette/palette.h"
#include "octree/octree.h"
#include "volume/store.h"

typedef struct vxl_destination vxl_destination;

typedef enum vxl_format_option { VXL_TAKES_DAG = 1, VXL_TAKES_PALETTE, VXL_TAKES_BLOCKS } vxl_format_option;

/* The first bytes of an existing file. */
typedef struct vxl_file_start {
    uint64_t file_bytes;
    size_t bytes;
    char data[4096]; /* with a zero after them */
} vxl_file_start;

/* A format has at most one of `read` and `open`, and one of `write` and `export`. */
typedef struct vxl_format {
    const char *extension;
    vxl_format_option takes;

    /* A VXL_ERROR_DATA or VXL_ERROR_LIMIT message says what is wrong; the caller names the file. */
    vxl_status (*read)(vxl_context *context, const vxl_input *input, vxl_octree **octree);
    /* For a file that is read as it is pulled. The volume knows its voxels and blocks, and its own messages
     * name the file by `path`, which may end in a tile's number. If it is not NULL afterwards, it needs
     * `close`. */
    vxl_status (*open)(vxl_context *context, const vxl_input *input, const char *path, vxl_stage stage,
                       vxl_volume **volume);

    /* Optional: refuses a grid before anything is voxelized. */
    vxl_status (*check_size)(vxl_context *context, const uint32_t size[3]);
    vxl_status (*write)(vxl_context *context, vxl_volume *volume, const vxl_destination *destination,
                        vxl_output *output, uint64_t *voxels);
    /* Writes from a store that has its `channels` and is within its `limits`. The stream starts at the file's
     * first byte. */
    vxl_status (*export)(vxl_store *store, const vxl_destination *destination, vxl_stream *stream);
    vxl_channel_set channels;     /* that it stores */
    vxl_channel_set holds_one_of; /* a dense array stores one of these in place of occupancy, if asked to */
    vxl_store_limits limits;
    bool needs_placement, needs_ids_by_leaf;
    /* For a format that models have too: whether we wrote this file, so that a job may replace it. */
    bool (*is_ours)(const vxl_file_start *start);
} vxl_format;

/* A row NAME stands for `const vxl_format vxl_NAME_format`, which the format's own file defines. */
#define VXL_FORMATS(X)                                                                                       \
    X(svo) X(svoz) X(vox) X(schem) X(binvox) X(npy) X(npz) X(vdb) X(nrrd) X(vti) X(ply) X(glb)
#define VXL_DECLARE_FORMAT(name) extern const vxl_format vxl_##name##_format;
VXL_FORMATS(VXL_DECLARE_FORMAT)

/* Returns the "#N" of "pack.svoz#N", or the end of any other path. */
const char *vxl_tile_suffix(const char *path);

/* These find a path's format by its extension. Without one, the first returns NULL and the others fail. */
const vxl_format *vxl_find_format(const char *path);
vxl_status vxl_format_to_read(vxl_context *context, const char *path, const vxl_format **format);
vxl_status vxl_format_to_write(vxl_context *context, const char *path, const vxl_format **format);
/* Appends the extensions of all formats, or of those that can be read, to the context's message. */
void vxl_list_extensions(vxl_context *context, bool to_read);
/* Warns of each channel, but the colour, that the format at `path` leaves out, and names formats that keep
 * it. */
void vxl_warn_of_lost_channels(vxl_context *context, const char *path, vxl_channel_set lost);

#define VXL_MOST_DENSE_BYTES ((uint64_t)1 << 36)

/* Refuses a grid that is too large for a format that spends a byte on every cell, or whose readers do. */
vxl_status vxl_check_dense_size(vxl_context *context, const uint32_t size[3]);
/* Refuses a grid that is too large for a dense array of the one channel among `channels`, if any. */
vxl_status vxl_check_dense_channel_size(vxl_context *context, const uint32_t size[3],
                                        vxl_channel_set channels);
/* Refuses a DAG that would take too long to write out in full. */
vxl_status vxl_check_unshared_size(vxl_context *context, vxl_volume *stored);

/* Fails with VXL_ERROR_DATA unless each side is from 1 to 65,536. */
vxl_status vxl_check_stored_size(vxl_context *context, const uint32_t size[3]);
/* Whether every cell of the largest grid has a finite place on it. */
bool vxl_is_usable_lattice(const vxl_lattice *lattice);
/* Steps between cells that differ by this share of their length are equal but for rounding. */
#define VXL_STEP_TOLERANCE 1e-5
/* Completes a file's lattice with its steps along x, y and z, or refuses it. */
vxl_status vxl_take_voxel_size(vxl_context *context, const double steps[3], vxl_lattice *lattice);
/* Warns that so many bytes after the end of a file were ignored, unless that is 0. */
void vxl_warn_of_tail(vxl_context *context, const char *path, uint64_t bytes);
/* Adds the file's name to a reader's message. Returns `status`. */
vxl_status vxl_name_invalid_file(vxl_context *context, const char *path, vxl_status status);

struct vxl_destination {
    const char *path;
    const vxl_format *format;
    vxl_channel_set channels;  /* that the file can hold: the format's, and any that was required of it */
    vxl_channel_set preferred; /* optional: a dense array holds one of these unasked */
    vxl_save_options options;
    int compression_level; /* of a .svoz; 0 for the usual */
    vxl_palette palette;   /* the user's colours or blocks, or the default blocks; else empty */
    bool is_durable;       /* as in vxl_whole_file */
};

/* Refuses a destination that cannot hold all the channels that the user asked for, and names the formats that
 * can. Otherwise it adds them to the destination's `channels`, so that a dense array holds the one asked for
 * in place of occupancy. The colour is ignored. It needs only the destination's path and format.
 */
vxl_status vxl_require_channels(vxl_context *context, vxl_destination *destination, vxl_channel_set channels);
