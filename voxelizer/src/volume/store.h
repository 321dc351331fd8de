/* A volume that was pulled once and set aside, so that any chunk can be found by its place. It is for writers
 * that need the totals first, or another order. Its chunks have the standard size. */
#pragma once

#include "base/spool.h"
#include "volume/colour.h"
#include "volume/leaves.h"
#include "volume/rechunk.h"

typedef struct vxl_stored_chunk {
    vxl_cube cube;
    uint32_t leaf;  /* its colour if it is one leaf; else 0 */
    uint32_t bytes; /* of the packed chunk in the spool; 0 if it is only a colour */
    uint64_t offset;
} vxl_stored_chunk;

typedef struct vxl_store_limits {
    uint64_t most_voxels, most_leaves; /* 0 for any number */
    const char *name;                  /* of the limit, to follow "would exceed" */
} vxl_store_limits;

typedef struct vxl_store {
    vxl_context *context;
    uint32_t size[3];
    vxl_lattice lattice; /* cells of one unit from the origin, if the volume has none */
    bool is_placed, has_alpha;
    bool has_colour;              /* with distances: some voxel is not the default grey */
    bool has_ids_by_leaf;         /* may be set before filling: ids are then values of leaves, and not runs */
    uint32_t id_bits;             /* of all those values together */
    double band;                  /* the volume's */
    float farthest;               /* the greatest magnitude of a distance, unless the band limits that */
    vxl_channel_set channels;     /* the channels kept; without the colour, every voxel is grey */
    const vxl_id_names *id_names; /* the volume's; may be NULL */
    uint32_t chunk_levels;
    uint64_t voxels, leaves;
    VXL_LIST(vxl_stored_chunk) chunks; /* in Morton order */
    vxl_store_limits limits;

    vxl_spool spool;
    vxl_bytes read_back; /* the chunk last read from the spool's file */
} vxl_store;

/* Returns an empty store on the volume's grid, for those of `channels` that the volume has. What exceeds the
 * memory budget goes to a scratch file beside `output`, or stays in memory if that is NULL. */
vxl_store vxl_store_for(vxl_context *context, const vxl_volume *volume, vxl_channel_set channels,
                        const vxl_output *output);
/* Appends the volume's chunks. vxl_store_find() works only if the store has one volume. */
vxl_status vxl_store_fill(vxl_store *store, vxl_volume *volume, const vxl_store_limits *limits);
/* Appends one standard chunk, or a larger leaf. It must have a voxel, and come after all the others. */
vxl_status vxl_store_add(vxl_store *store, const vxl_chunk *given);
void vxl_store_free(vxl_store *store);

/* Returns the distance that stands for cells beyond the band, which is positive and fits a float. */
double vxl_store_far_distance(const vxl_store *store);

/* Returns the chunk that holds the cell, or NULL. */
const vxl_stored_chunk *vxl_store_find(const vxl_store *store, const uint32_t cell[3]);
/* Reads a chunk, whose arrays last until the next read. */
vxl_status vxl_store_read(vxl_store *store, const vxl_stored_chunk *stored, vxl_chunk *chunk);
/* Reads a chunk, whose arrays are in the store or in `buffer`. */
vxl_status vxl_store_read_into(const vxl_store *store, const vxl_stored_chunk *stored, vxl_bytes *buffer,
                               vxl_chunk *chunk);
/* Returns a chunk of a store without a scratch file. Any number of threads may call it. */
vxl_chunk vxl_chunk_in_memory(const vxl_store *store, const vxl_stored_chunk *stored);
/* Reads the chunk, and lists its colours by leaf. */
vxl_status vxl_store_list(vxl_store *store, const vxl_stored_chunk *stored, vxl_leaves *leaves);

/* A writer's progress: it makes `count` passes of equal length over the store, and is in pass `number`. */
typedef struct vxl_pass {
    uint32_t number, count;
} vxl_pass;

static inline vxl_status vxl_pass_progress(vxl_context *context, vxl_pass pass, uint64_t done, uint64_t all) {
    return vxl_progress(context, VXL_STAGE_WRITE, (pass.number + (double)done / (double)all) / pass.count);
}

typedef vxl_status (*vxl_listed_chunk_fn)(void *user, const vxl_listed_chunk *listed);

/* Lists every chunk in Morton order, with its colours and those channels. Listed by cell, a larger leaf is
 * cut into standard chunks. */
vxl_status vxl_store_visit_channels(vxl_store *store, vxl_channel_set channels, vxl_list_unit unit,
                                    vxl_pass pass, vxl_listed_chunk_fn visit, void *user);

static inline vxl_status vxl_store_visit(vxl_store *store, vxl_list_unit unit, vxl_pass pass,
                                         vxl_listed_chunk_fn visit, void *user) {
    return vxl_store_visit_channels(store, store->channels, unit, pass, visit, user);
}
