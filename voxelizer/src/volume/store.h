/* A volume's chunks, pulled once and set aside, for writers that need the totals first or another order. */
#pragma once

#include "base/spool.h"
#include "volume/ids.h"
#include "volume/leaves.h"

typedef struct vxl_stored_chunk {
    vxl_cube cube;
    uint32_t leaf;  /* 0 unless it is one leaf */
    uint32_t bytes; /* in the spool */
    uint64_t offset;
} vxl_stored_chunk;

typedef struct vxl_store_rules {
    uint64_t most_voxels, most_leaves; /* 0 for any number */
    const char *limit;                 /* names them, to follow "would exceed" */
    bool is_colourless;                /* every leaf becomes grey */
    bool keeps_ids;
} vxl_store_rules;

typedef struct vxl_store {
    vxl_context *context;
    uint32_t size[3];
    vxl_lattice lattice; /* cells of one unit from the origin, if the volume has none */
    bool is_placed, has_alpha, has_ids;
    uint32_t chunk_levels;
    uint64_t voxels, leaves;
    VXL_LIST(vxl_stored_chunk) chunks; /* in Morton order */
    vxl_spool spool;
    vxl_spool id_runs;
    VXL_LIST(uint8_t) packed; /* the chunk last read */
} vxl_store;

/* An empty one, on the volume's grid. Follow it with vxl_store_free(). */
vxl_store vxl_store_for(vxl_context *context, const vxl_volume *volume, const vxl_output *beside);
/* With more than one volume, only vxl_store_list() may be used. */
vxl_status vxl_store_fill(vxl_store *store, vxl_volume *volume, const vxl_store_rules *rules);
void vxl_store_free(vxl_store *store);

/* NULL if none holds that cell. */
const vxl_stored_chunk *vxl_store_find(const vxl_store *store, const uint32_t cell[3]);
vxl_status vxl_store_list(vxl_store *store, const vxl_stored_chunk *chunk, vxl_leaves *leaves);

/* Part `number` of `count` equal ones of the writing. */
typedef struct vxl_pass {
    uint32_t number, count;
} vxl_pass;

static inline vxl_status vxl_pass_progress(vxl_context *context, vxl_pass pass, uint64_t done, uint64_t all) {
    return vxl_progress(context, VXL_STAGE_WRITE, (pass.number + (double)done / (double)all) / pass.count);
}

/* Gives every chunk's list, in Morton order. By cell, a larger leaf comes as many chunks. */
typedef vxl_status (*vxl_leaves_fn)(void *user, const vxl_leaves *leaves);
vxl_status vxl_store_visit(vxl_store *store, vxl_grain grain, vxl_pass pass, vxl_leaves_fn visit, void *user);

/* The ids of the cells that a visit gives. Set the store, and zero the rest. */
typedef struct vxl_stored_ids {
    const vxl_store *store;
    vxl_id_run runs[256];
    size_t count, next;
    uint64_t bytes_read;
} vxl_stored_ids;

/* Cells must come in their order. */
vxl_status vxl_stored_id_of(vxl_stored_ids *ids, const uint32_t cell[3], uint32_t *id);
