/* Cuts and joins a volume's chunks into standard chunks, of 64 cells a side. A producer's own chunks vary
 * with the threads, the memory and the device; standard ones do not, so neither do the bytes that a writer
 * makes of them. A leaf of that size or more stays one chunk. */
#pragma once

#include "volume/builder.h"
#include "volume/volume.h"

enum { VXL_CHUNK_LEVELS = 6, VXL_CHUNK_SIDE = 1 << VXL_CHUNK_LEVELS };

/* Returns the levels of a standard chunk, or of the whole grid if that has fewer. */
static inline uint32_t vxl_chunk_levels(const uint32_t size[3]) {
    return (uint32_t)vxl_min_size(vxl_levels_for(size), VXL_CHUNK_LEVELS);
}

typedef struct vxl_rechunker {
    vxl_context *context;
    vxl_volume *input;
    vxl_stage stage; /* for progress, which is reported if the number of voxels is known */
    uint32_t levels; /* of the chunks that it gives; may be lowered before the first is pulled */
    /* The input's `next`, unless a volume that cuts up its own chunks sets another. The cubes that it gives
     * may overlap, if the standard chunks in them are in order. */
    vxl_status (*pull)(vxl_volume *input, vxl_detail detail, vxl_chunk *chunk);
    uint64_t voxels_done;

    vxl_chunk pulled; /* the input's chunk that is being cut up */
    vxl_mask_cursor cursor;
    struct vxl_open_block {
        vxl_cube cube;
        uint32_t children_left, leaf_mask;
    } path[VXL_MAX_LEVELS]; /* from that chunk's top down to the next piece */
    uint32_t depth;
    enum { VXL_PIECE_NONE, VXL_PIECE_LEAF, VXL_PIECE_BRANCH, VXL_PIECE_END } piece_kind;
    vxl_chunk piece; /* a leaf, or just the cube of a branch */
    vxl_builder builder;
} vxl_rechunker;

vxl_rechunker vxl_rechunk(vxl_context *context, vxl_volume *input, vxl_stage stage);
void vxl_rechunker_free(vxl_rechunker *chunks);

/* Forgets the present pass. The second also rewinds the input, and is needed before the first pass too. */
void vxl_rechunker_reset(vxl_rechunker *chunks);
vxl_status vxl_rechunker_rewind(vxl_rechunker *chunks);
vxl_status vxl_next_chunk(vxl_rechunker *chunks, vxl_chunk *chunk);

/* Pulls the volume once, and calls `visit` with each standard chunk. */
vxl_status vxl_visit_chunks(vxl_context *context, vxl_volume *volume, vxl_stage stage,
                            vxl_status (*visit)(void *user, const vxl_chunk *chunk), void *user);
