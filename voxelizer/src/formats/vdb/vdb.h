/* What the parts of the .vdb writer share. OpenVDB's tree is a root, upper nodes of 32^3 slots, lower nodes
 * of 16^3 slots, and leaf nodes of 8^3 voxels. A slot is a child or a tile of one value, and slots run with z
 * fastest. A voxel or tile that is not active has the grid's background, or inside a level set its negative.
 */
#pragma once

#include "volume/store.h"

enum { VXL_VDB_LEAF_LEVELS = 3, VXL_VDB_LOWER_LEVELS = 7, VXL_VDB_UPPER_LEVELS = 12 };
enum { VXL_VDB_LEAF_SLOTS = 512, VXL_VDB_LOWER_SLOTS = 4096, VXL_VDB_MOST_SLOTS = 32768 };
enum { VXL_VDB_MOST_GRIDS = VXL_CHANNEL_COUNT + 1 };

/* The flags of a grid's compression. */
typedef enum vxl_vdb_codec { VXL_VDB_ZIP = 1, VXL_VDB_ACTIVE_ONLY = 2, VXL_VDB_BLOSC = 4 } vxl_vdb_codec;

typedef struct vxl_vdb_grid_type {
    const char *name, *class_name, *tree;
    uint32_t channel, words; /* of 32 bits, in one value */
    /* Converts a channel's values to the grid's; NULL if they are the same. `linear` has the light of each
     * sRGB byte. */
    void (*convert)(const float *linear, const uint32_t *values, size_t count, uint32_t *out);
    const char *vector_type; /* optional: how a transform acts on its values */
} vxl_vdb_grid_type;

/* The grids of one file. */
typedef struct vxl_vdb_grids {
    const vxl_store *store;
    const vxl_vdb_grid_type *at[VXL_VDB_MOST_GRIDS];
    size_t count;
    vxl_vdb_codec codec;
    /* Of the level set. A distance is active if its magnitude, as bits, is below `least_inactive`. */
    float background;
    uint32_t least_inactive;
    float linear[256];
} vxl_vdb_grids;

vxl_status vxl_vdb_choose_grids(const vxl_store *store, vxl_vdb_grids *grids);

static inline bool vxl_is_level_set(const vxl_vdb_grid_type *type) {
    return type->channel == VXL_CHANNEL_DISTANCE;
}

/* Compression. Nothing here sets a message but the first, so any thread may call the rest. */

/* Blosc if LZ4 can be loaded, and otherwise zip. */
vxl_status vxl_vdb_choose_codec(vxl_context *context, vxl_vdb_codec *codec);

/* Zeroed, it is ready for use. */
typedef struct vxl_vdb_packer {
    vxl_value_list converted;
    vxl_bytes shuffled;
    struct z_stream_s *zip;
} vxl_vdb_packer;

/* Appends a node's active values, converted and compressed, after their length. */
vxl_status vxl_vdb_pack(const vxl_vdb_grids *grids, const vxl_vdb_grid_type *type, vxl_vdb_packer *packer,
                        const uint32_t *values, size_t count, vxl_bytes *out);
void vxl_vdb_packer_free(vxl_vdb_packer *packer);

/* Nodes above the leaves. */

/* A slot's state, which is 0 while nothing is known of it. In a level set, the low bits say which of four
 * cells are inside: the last one within the grid along each axis from the slot's first cell, and that first.
 */
enum {
    VXL_VDB_FIRST_INSIDE = 8,
    VXL_VDB_ALL_INSIDE = 15,
    VXL_VDB_INACTIVE = 16,
    VXL_VDB_TILE = 32,
    VXL_VDB_CHILD = 64
};

/* It does not own its arrays. */
typedef struct vxl_vdb_node {
    vxl_cube cube;
    uint32_t slot_levels;
    uint8_t *states;
    uint32_t *values; /* of active tiles */
} vxl_vdb_node;

static inline uint32_t vxl_vdb_slot_count(const vxl_vdb_node *node) {
    return (uint32_t)vxl_cells_in(node->cube.levels - node->slot_levels);
}

static inline uint32_t vxl_vdb_slot_of(const vxl_vdb_node *node, const uint32_t cell[3]) {
    const uint32_t bits = node->cube.levels - node->slot_levels;
    uint32_t slot = 0;
    for (int axis = 0; axis < 3; axis++)
        slot = slot << bits | (cell[axis] - node->cube.corner[axis]) >> node->slot_levels;
    return slot;
}

vxl_cube vxl_vdb_cube_of_slot(const vxl_vdb_node *node, uint32_t slot);
/* Makes tiles of a cube of one value, which is no smaller than a slot. */
void vxl_vdb_set_tiles(const vxl_vdb_grids *grids, const vxl_vdb_grid_type *type, vxl_vdb_node *node,
                       const vxl_cube *cube, uint32_t value);
/* Gives each empty slot within the grid the sign of its neighbours, and returns the node's own signs. */
uint8_t vxl_vdb_spread_signs(vxl_vdb_node *node, const uint32_t size[3]);
/* Appends the node's masks and active tiles. It overwrites the node's values. */
vxl_status vxl_vdb_pack_node(const vxl_vdb_grids *grids, const vxl_vdb_grid_type *type,
                             vxl_vdb_packer *packer, vxl_vdb_node *node, vxl_bytes *out);
/* Appends a mask of active slots, and what says which others are inside. `inside` may be NULL for none. */
vxl_status vxl_vdb_pack_masks(const uint64_t *active, const uint64_t *inside, size_t words, vxl_bytes *out);

/* One lower node with its leaf nodes, as each grid stores it. */

enum { VXL_VDB_NODE, VXL_VDB_LEAF_MASKS, VXL_VDB_VOXELS, VXL_VDB_PARTS };

/* Set the chunks, and zero the rest. It can be reused for the next node. */
typedef struct vxl_vdb_branch {
    vxl_chunk chunks[VXL_BLOCK_NODES];
    size_t chunk_count;
    vxl_bytes parts[VXL_VDB_MOST_GRIDS][VXL_VDB_PARTS]; /* the result */
    uint8_t signs;                                      /* of the node, in the level set */
    struct vxl_vdb_scratch *scratch;
} vxl_vdb_branch;

/* Any thread may call it. It fails only if memory runs out. */
vxl_status vxl_vdb_encode_branch(const vxl_vdb_grids *grids, vxl_vdb_branch *branch);
void vxl_vdb_branch_free(vxl_vdb_branch *branch);

/* Leaf nodes. A mask of one has a word for each x, a byte for each y and a bit for each z. */

enum { VXL_VDB_LEAF_WORDS = VXL_VDB_LEAF_SLOTS / 64 };

/* Where a leaf node's cells start in a chunk: its first block and leaf on each of the last levels, from the
 * last one up. */
typedef struct vxl_vdb_leaf_start {
    const vxl_chunk *chunk;
    uint32_t block[VXL_VDB_LEAF_LEVELS], leaf[VXL_VDB_LEAF_LEVELS];
} vxl_vdb_leaf_start;

typedef struct vxl_vdb_leaf {
    uint64_t filled[VXL_VDB_LEAF_WORDS];
    uint32_t numbers[VXL_VDB_LEAF_SLOTS]; /* of each filled cell's leaf in the chunk */
} vxl_vdb_leaf;

void vxl_vdb_read_leaf(vxl_vdb_leaf_start start, vxl_vdb_leaf *leaf);
/* Lists the filled cells' values, and returns their count. */
size_t vxl_vdb_gather(const vxl_vdb_leaf *leaf, const uint32_t *by_leaf, uint32_t *values);

typedef struct vxl_vdb_band {
    uint64_t active[VXL_VDB_LEAF_WORDS], inside[VXL_VDB_LEAF_WORDS];
    uint32_t values[VXL_VDB_LEAF_SLOTS + 1]; /* of the active cells */
    size_t count;
    uint8_t state;
} vxl_vdb_band;

/* Finds a level set's part of the leaf node at `corner`. */
void vxl_vdb_find_band(const vxl_vdb_grids *grids, const vxl_vdb_leaf *leaf, const vxl_values *distances,
                       const uint32_t corner[3], vxl_vdb_band *band);
