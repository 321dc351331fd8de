/* Sources of points. A source is cut into parts that can be read in any order, on any thread, and as often as
 * needed, so that a point cloud need not fit in memory. */
#pragma once

#include "base/input.h"
#include "scene/records.h"

enum { VXL_BLOCK_POINTS = 512 };

/* The attributes that points may have besides their positions. */
enum { VXL_POINT_COLOURS = 1, VXL_POINT_NORMALS = 2 };

/* Points as their file has them, with one array for each component. A point whose position is not finite is
 * ignored. */
typedef struct vxl_point_block {
    size_t count;
    double positions[3][VXL_BLOCK_POINTS];
    float colours[3][VXL_BLOCK_POINTS], normals[3][VXL_BLOCK_POINTS];
} vxl_point_block;

typedef struct vxl_point_reader vxl_point_reader;

/* One pass over a source's points. */
typedef struct vxl_point_pass {
    /* Gets each block, on any thread. It may change the block, and may use the reader's context. */
    vxl_status (*take)(void *user, vxl_point_reader *reader);
    void *user;
    size_t threads;
    unsigned attributes; /* those that are wanted; the source must have them */
    vxl_stage stage;
    double from, to; /* the progress at its start and its end */
    /* Optional: whether a part with these bounds must be read. */
    bool (*wants)(void *user, const vxl_bounds *bounds);
    /* The pass adds up these two: the points that it met, and those that counts among them announced. */
    uint64_t points, announced;
} vxl_point_pass;

/* What one thread reads parts with. */
struct vxl_point_reader {
    vxl_context context; /* its own, for messages */
    const vxl_point_pass *pass;
    const vxl_input *input;
    size_t thread, part; /* the first is below the pass's `threads` */
    uint64_t points, announced;
    VXL_LIST(char) buffer;
    void *decoder; /* the source's own state, or NULL */
    vxl_point_block block;
};

/* An implementation is one allocation that starts with this struct. */
typedef struct vxl_point_source vxl_point_source;
struct vxl_point_source {
    /* Calls vxl_deliver_points() with each block of the reader's part. Messages leave out the file's name. */
    vxl_status (*read)(const vxl_point_source *source, vxl_point_reader *reader);
    void (*close_decoder)(void *decoder);      /* optional */
    void (*release)(vxl_point_source *source); /* optional: frees what the implementation points to */
    size_t parts;
    unsigned attributes;
    vxl_bounds *part_bounds; /* in its own coordinates; NULL until its cloud is measured */
    /* Its bytes, which it owns if `owns_data` says so. A file is not kept open: each pass opens `path`, and
     * fails unless it still has this `version`. */
    vxl_input input;
};

/* Hands the reader's block to the pass, and empties it. */
vxl_status vxl_deliver_points(vxl_point_reader *reader);
/* Reads a range of the input into the reader's buffer, where VXL_MAPPING_SLACK zeros follow it. */
vxl_status vxl_read_point_bytes(vxl_point_reader *reader, size_t offset, size_t bytes, const char **data);

/* How many threads a pass over the source should have, given the cap on memory. */
size_t vxl_point_threads(const vxl_context *context, const vxl_point_source *source);
/* Reads every part. If several fail, the message is that of the first. */
vxl_status vxl_read_points(vxl_context *context, const vxl_point_source *source, vxl_point_pass *pass);

/* Replaces the source with a copy of its points in memory. It sets the pass's `take` and `user`. */
vxl_status vxl_hold_points(vxl_context *context, vxl_point_source **source, vxl_point_pass *pass);
size_t vxl_held_point_bytes(unsigned attributes);
/* `source` may be NULL. */
void vxl_point_source_free(vxl_point_source *source);
