/* vxl_voxels: a volume that is held in memory, with an index that lets a query go down its octree. */
#pragma once

#include "volume/store.h"

/* Where the children of one block above a chunk's last level are. A standard chunk's numbers fit. */
typedef struct vxl_block_index {
    union {
        uint32_t voxels; /* in the block's cube, if that is larger than a brick */
        struct {
            uint32_t voxels : 7;
            uint32_t first_leaf_below : 25; /* of its children's blocks, which are on the last level */
        } brick;
    };
    uint16_t first_block, first_leaf; /* of its own children */
} vxl_block_index;

typedef struct vxl_held_chunk {
    vxl_chunk chunk;
    vxl_block_index *index;
} vxl_held_chunk;

struct vxl_voxels {
    vxl_volume description; /* it cannot be pulled */
    vxl_store store;        /* owns the chunks' arrays */
    vxl_held_chunk *chunks;
    uint64_t *voxels_before; /* by chunk */
    vxl_block_index *index;  /* of all chunks */
    vxl_id_names id_names;
    vxl_named_id *names;
};

/* Pulls the volume once. */
vxl_status vxl_voxels_from_volume(vxl_context *context, vxl_volume *volume, vxl_voxels **voxels);

typedef struct vxl_held_volume {
    vxl_volume volume;
    const vxl_voxels *voxels;
    size_t next;
} vxl_held_volume;

vxl_held_volume vxl_voxels_as_volume(const vxl_voxels *voxels);
/* Returns NULL for any volume but one of those. */
const vxl_voxels *vxl_voxels_of(const vxl_volume *volume);

/* A cube of the volume's octree. */
typedef struct vxl_tree_node {
    /* As in an octree: 0, a leaf's colour, or VXL_NODE_PARENT and a number. Within a chunk that is the number
     * of its block. Above the chunks, it is that of the first chunk after the cube. */
    uint32_t word;
    uint32_t chunk;  /* the one that it lies in, or its first */
    uint32_t leaf;   /* a leaf's number in its chunk, or the first of a block on the last level */
    uint32_t voxels; /* of a parent within a chunk */
} vxl_tree_node;

/* The node of a cube of these levels that holds exactly the chunks from `first` up to `end`. */
vxl_tree_node vxl_node_of_chunks(const vxl_voxels *voxels, size_t first, size_t end, uint32_t levels);
/* Sets those children of a node that are filled, and returns their mask. A leaf's children are that leaf. */
uint32_t vxl_split_node(const vxl_voxels *voxels, vxl_tree_node node, uint32_t levels,
                        vxl_tree_node children[VXL_BLOCK_NODES]);
