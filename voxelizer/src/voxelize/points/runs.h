/* The sums of points by cell, as sorted runs in a spool, and merging those.
 *
 * A tally stands for up to VXL_MOST_TALLIED points of one cloud in one cell. It has one, two or three 64-bit
 * words, as the job needs them:
 *
 *     0   the cell's Morton number, above 16 bits for the count
 *     1   the sums of red, green and blue in linear light, in 21 bits each
 *     2   the sums of the normal's x, y and z, in 16 bits each, and above them the cloud's number
 *
 * All are integers, so neither the order of the points nor how they are split into tallies changes a voxel.
 */
#pragma once

#include "base/spool.h"
#include "platform/thread.h"

enum { VXL_MOST_TALLIED = 32, VXL_TALLY_SHIFT = 16, VXL_MOST_TALLY_WORDS = 3 };
enum { VXL_FULL_LIGHT = UINT16_MAX, VXL_LIGHT_BITS = 21 };
/* A normal's part is stored as (part + 1) * VXL_TALLY_UNIT. */
enum { VXL_TALLY_UNIT = 1023, VXL_TALLY_NORMAL_BITS = 16, VXL_TALLY_CLOUD_SHIFT = 48 };

static inline uint32_t vxl_count_of_tally(const uint64_t *tally) {
    return (uint16_t)tally[0];
}

/* Tallies in the order of their cells. */
typedef struct vxl_sorted_run {
    uint64_t offset, tallies;
} vxl_sorted_run;

typedef struct vxl_tally_runs {
    vxl_context spool_context; /* the spool's own, since any thread may write to it */
    vxl_spool spool;
    size_t words;
    uint32_t levels; /* of the grid */
    VXL_LIST(vxl_sorted_run) runs;
    size_t first_run; /* those before it have been merged into later ones */
    uint64_t tallies;
    vxl_mutex lock;
} vxl_tally_runs;

/* `runs` starts zeroed, and must not move. `beside` is as for a spool. */
void vxl_tally_runs_begin(const vxl_context *context, const vxl_output *beside, size_t words, uint32_t levels,
                          vxl_tally_runs *runs);
/* Sorts the tallies, for which `spare` has as much room, and adds them as a run. Any thread may call it, with
 * a context of its own. */
vxl_status vxl_add_tallies(vxl_context *context, vxl_tally_runs *runs, uint64_t *tallies, uint64_t *spare,
                           size_t count);
void vxl_tally_runs_free(vxl_tally_runs *runs);

typedef struct vxl_run_cursor {
    vxl_sorted_run rest; /* what is not yet in the buffer */
    uint64_t *buffer;
    const uint64_t *at, *end;
} vxl_run_cursor;

/* Gives the tallies of several runs in the order of their cells. It starts zeroed. */
typedef struct vxl_merger {
    vxl_context *context;
    const vxl_tally_runs *runs;
    vxl_run_cursor *cursors;
    uint64_t *buffers;
    /* A tournament tree, whose root is node 1. A node has the least Morton number below it, and in the place
     * of a count the number of that cursor. */
    uint64_t *tree;
    size_t leaves, buffer_tallies;
} vxl_merger;

#define VXL_NO_TALLY UINT64_MAX

/* Starts a pass over all tallies. If the memory has no room for a buffer for each run, it first merges some.
 */
vxl_status vxl_merger_begin(vxl_context *context, vxl_tally_runs *runs, vxl_merger *merger);
void vxl_merger_free(vxl_merger *merger);
vxl_status vxl_fill_cursor(const vxl_merger *merger, vxl_run_cursor *cursor);

static inline bool vxl_merger_is_done(const vxl_merger *merger) {
    return merger->tree[1] == VXL_NO_TALLY;
}

/* The next tally, and its cell. The merger must not be done. */
static inline const uint64_t *vxl_next_tally(const vxl_merger *merger) {
    return merger->cursors[(uint16_t)merger->tree[1]].at;
}

static inline uint64_t vxl_next_cell(const vxl_merger *merger) {
    return merger->tree[1] >> VXL_TALLY_SHIFT;
}

/* Enters a cursor's next tally into the tree. */
static inline vxl_status vxl_enter_cursor(vxl_merger *merger, size_t number) {
    vxl_run_cursor *cursor = &merger->cursors[number];
    if (cursor->at == cursor->end)
        VXL_TRY(vxl_fill_cursor(merger, cursor));
    uint64_t least =
        cursor->at == cursor->end ? VXL_NO_TALLY : (*cursor->at & ~(uint64_t)UINT16_MAX) | number;
    uint64_t *tree = merger->tree;
    for (size_t node = merger->leaves + number; node > 0; node /= 2) {
        tree[node] = least;
        least = tree[node ^ 1] < least ? tree[node ^ 1] : least;
    }
    return VXL_OK;
}

static inline vxl_status vxl_skip_tally(vxl_merger *merger) {
    const size_t number = (uint16_t)merger->tree[1];
    merger->cursors[number].at += merger->runs->words;
    return vxl_enter_cursor(merger, number);
}
