/* A volume: a stream of chunks in Morton order. Voxelizing, reading a file and every operation produce one,
 * and every operation and writer pulls from one, so no result need fit in memory.
 *
 * An implementation is a struct that starts with a vxl_volume. It must not move once it has been pulled. */
#pragma once

#include "base/id_names.h"
#include "volume/chunk.h"

/* Cell (x, y, z) starts at origin + (x, y, z) * voxel_size. All zeros if that is not known. */
typedef struct vxl_lattice {
    double origin[3], voxel_size;
    double metres_per_unit; /* of those two; 0 if the unit is not known */
} vxl_lattice;

static inline void vxl_centre_of_cell(const vxl_lattice *lattice, const uint32_t cell[3], double centre[3]) {
    for (int axis = 0; axis < 3; axis++)
        centre[axis] = lattice->origin[axis] + (cell[axis] + 0.5) * lattice->voxel_size;
}

/* With VXL_COUNTS, a chunk need have only its cube and its numbers of blocks and voxels. */
typedef enum vxl_detail { VXL_COUNTS, VXL_VOXELS } vxl_detail;

typedef struct vxl_volume vxl_volume;
struct vxl_volume {
    uint32_t size[3];
    vxl_lattice lattice;
    vxl_channel_set channels;     /* always with the colour */
    const vxl_id_names *id_names; /* may be NULL */
    /* With the distance: every cell whose centre is within this many cells of the surface is a voxel. Any
     * other cell is farther away, on the same side as the voxels next to it. It is INFINITY if every cell is
     * a voxel with its true distance, and 0 if it is not known. */
    double band;
    /* The totals are zeros unless they are known beforehand. `blocks` counts its octree's, by level. */
    uint64_t voxels, blocks[VXL_MAX_LEVELS];
    /* Roughly the bytes of all its chunks, or UINT64_MAX if pulling it twice is better than holding it. */
    uint64_t bytes_to_hold;

    /* Starts a pass from the first chunk. It is needed before the first pass too. */
    vxl_status (*rewind)(vxl_volume *volume);
    /* Gives the next chunk that has voxels, or at the end one whose `voxels` is 0. Its arrays last until the
     * next call. Chunks may have any size, which may differ between passes: see rechunk.h. */
    vxl_status (*next)(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk);
    /* Optional: whether its octree provably exceeds `bytes`, judged quickly and without a pass. */
    vxl_status (*must_exceed)(vxl_volume *volume, uint64_t bytes, bool *proven);

    /* Frees a volume that an operation or a format allocated. */
    void (*close)(vxl_volume *volume);

    /* Only a volume that comes from a DAG has the fields below. It may be far too large to go through, so an
     * operation remembers its result for a cube, and skips the repeats. Its `blocks` count a shared block
     * once, and it has no labels. `key_of` gives a number below `key_count` that only cubes with equal voxels
     * share, or 0 for none. `skip_to` makes `next` go on with the first chunk that ends after that Morton
     * number. */
    uint32_t key_count;
    uint32_t (*key_of)(const vxl_volume *volume, const vxl_cube *cube);
    void (*skip_to)(vxl_volume *volume, uint64_t cell);
};

/* What fits the .svo header's 32-bit bytesize. Octrees in memory keep to it too. */
#define VXL_MAX_OCTREE_BYTES ((uint64_t)UINT32_MAX)

/* Returns a volume that has only the same grid and channels, for an operation to fill in. */
vxl_volume vxl_volume_like(const vxl_volume *volume);

/* Returns the bytes that the first levels take as nodes, or 0 if the volume does not know its blocks. */
uint64_t vxl_known_bytes(const vxl_volume *volume, uint32_t levels);

static inline uint32_t vxl_key_of(const vxl_volume *volume, const vxl_cube *cube) {
    return volume->key_of ? volume->key_of(volume, cube) : 0;
}

/* Reads a volume for an operation that goes down the octree from the root, asking what each cube holds. */
typedef struct vxl_volume_cursor {
    vxl_volume *volume;
    vxl_chunk chunk;      /* the last one pulled */
    vxl_cell_range cells; /* of that chunk; past all others at the volume's end */
    uint64_t blocks_read;
} vxl_volume_cursor;

typedef enum vxl_content {
    VXL_CUBE_EMPTY,
    VXL_CUBE_IN_CHUNK, /* it is the cursor's chunk, or lies within that */
    VXL_CUBE_DIVIDED   /* it holds smaller chunks, so its children must be asked for in turn */
} vxl_content;

/* Rewinds the volume, and puts the cursor before its first chunk. */
vxl_status vxl_volume_begin(vxl_volume *volume, vxl_volume_cursor *cursor);
/* Moves on to the first chunk that ends after that Morton number. It never moves back. */
vxl_status vxl_volume_seek(vxl_volume_cursor *cursor, uint64_t cell);
/* Seeks the cube's first cell, and says what the cube holds. */
vxl_status vxl_volume_enter(vxl_volume_cursor *cursor, const vxl_cube *cube, vxl_content *content);
