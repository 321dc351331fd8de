/* Encodes all lower nodes of a store on the context's threads, and sets them aside. */
#pragma once

#include "formats/vdb/vdb.h"

/* A lower node, or a leaf of the store that is at least as large. */
typedef struct vxl_vdb_piece {
    const vxl_stored_chunk *first;
    uint64_t offset; /* of a node's bytes in the spool: each grid's topology, and then its voxels */
    uint8_t signs;
} vxl_vdb_piece;

static inline bool vxl_vdb_is_node(const vxl_vdb_piece *piece) {
    return piece->first->cube.levels < VXL_VDB_LOWER_LEVELS;
}

/* Set `spool`, and zero the rest. */
typedef struct vxl_vdb_pieces {
    vxl_spool spool;
    VXL_LIST(vxl_vdb_piece) all; /* in Morton order */
    vxl_value_list ends;         /* for each piece, where each of those parts ends, from its offset */
} vxl_vdb_pieces;

vxl_status vxl_vdb_encode_pieces(const vxl_vdb_grids *grids, vxl_vdb_pieces *pieces);
void vxl_vdb_pieces_free(vxl_vdb_pieces *pieces);
