/* Packs are .svoz files whose directory lists tiles. Tiles are encoded and set aside first, so that they can
 * be divided among files by their sizes. */
#pragma once

#include "formats/svoz/segmenter.h"

typedef struct vxl_packed_segment {
    vxl_svoz_entry entry; /* with its offset in the spool */
    size_t first_id, id_count;
} vxl_packed_segment;

/* A packer must not move once it has begun. */
typedef struct vxl_packer {
    const vxl_volume *volume;
    uint32_t tile_levels;
    vxl_segmenter segmenter;
    vxl_spool spool;
    VXL_LIST(vxl_svoz_tile) tiles;
    VXL_LIST(vxl_packed_segment) segments;
    vxl_value_list ids;     /* the ids of each segment in turn */
    vxl_tree_counts counts; /* of the last tile */
} vxl_packer;

static inline vxl_chunk vxl_counts_of_tile(const vxl_svoz_tile *tile) {
    vxl_chunk counts = {tile->cube, .voxels = tile->voxels};
    memcpy(counts.blocks, tile->blocks, sizeof tile->blocks);
    return counts;
}

/* Follow it with vxl_packer_free() whatever it returns. */
vxl_status vxl_packer_begin(vxl_context *context, const vxl_volume *volume, uint32_t tile_levels,
                            int compression_level, const vxl_output *beside, vxl_packer *packer);
/* Adds a chunk that lies in one tile, or a leaf that is smaller than a tile. */
vxl_status vxl_packer_add(vxl_packer *packer, const vxl_chunk *chunk);
/* Returns the bytes that earlier tiles take in a file. Flush `segmenter` before this and before writing. */
uint64_t vxl_packed_bytes_before(const vxl_packer *packer, size_t tile);
vxl_status vxl_packer_write(const vxl_packer *packer, size_t first_tile, size_t end_tile, vxl_output *output);
void vxl_packer_empty(vxl_packer *packer);
void vxl_packer_free(vxl_packer *packer);
