/* Octrees: files, nodes and queries. Positions are in cells.
 *
 * Nodes are uint32 words in blocks of 8, the first block being level 1. Child i of a block is at
 * x = i & 1, y = i >> 1 & 1, z = i >> 2. A node is 0 (empty), a parent (VXL_NODE_PARENT | the word index of
 * its first child), or a leaf: a colour, which fills the node's whole cube.
 *
 * A colour is sRGB with red in bits 0-7, green in 8-15, blue in 16-23 and alpha (1 to 127) in 24-30. A
 * .svo from another tool may have an alpha of 0, which is kept as it is and means opaque. */
#ifndef VOXELIZER_OCTREE_H
#define VOXELIZER_OCTREE_H

#include <voxelizer/context.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VXL_NODE_PARENT 0x80000000U

typedef struct vxl_octree vxl_octree;

typedef struct vxl_octree_info {
    uint32_t struct_size;
    uint32_t size[3];
    uint32_t levels; /* the root cube is 2^levels cells a side */
    uint32_t ids;    /* how many object ids have a name: see vxl_octree_id_name() */
    uint64_t voxels;
    uint64_t node_count;
    const uint32_t *nodes; /* level after level; they last as long as the octree */
    /* Cell (x, y, z) starts at origin + (x, y, z) * voxel_size. Zeros if its file did not store them. */
    double origin[3];
    double voxel_size;
    double metres_per_unit; /* of the origin and the voxel size; 0 if the unit is not known */
    /* Bit c is set if the file or volume that it came from has channel c of <voxelizer/volume.h>. An octree
     * keeps only the colour and the ids; vxl_voxels_load() gives the others. */
    uint32_t channels;
    uint32_t reserved;
    /* Of a file with distances: every cell within this many cells of the surface is a voxel. It is 0 if that
     * is not known, and INFINITY if every cell has its true distance. */
    double band;
} vxl_octree_info;

typedef struct vxl_leaf {
    uint32_t cell[3]; /* its minimum corner */
    uint32_t side;    /* 1, or a larger power of two above the last level */
    uint32_t colour;
} vxl_leaf;

typedef struct vxl_hit {
    double distance; /* the hit is at origin + distance * direction */
    uint32_t cell[3];
    int32_t normal[3]; /* of the face entered; zero if the ray starts in the voxel */
    uint32_t colour;
    uint32_t reserved;
} vxl_hit;

/* How one channel differs, over the cells in both. It is zeros unless both files have that channel. */
typedef struct vxl_channel_difference {
    uint64_t changed; /* cells whose value differs */
    /* For normals these are angles in degrees, and a voxel without a normal is 90 from one that has one.
     * Coverage and distance are in their own units. For the others they go from 0 to 255; for emission, they
     * are taken over red, green and blue. */
    double mean, max;
} vxl_channel_difference;

/* Cells are matched by their coordinates. The trees are equal if `only_a`, `only_b` and `changed` are 0. Ids
 * are not compared, and nor is a channel that only one of them has. */
typedef struct vxl_comparison {
    uint32_t struct_size;
    uint32_t max_colour_difference; /* in red, green or blue, from 0 to 255, over the cells in both */
    double mean_colour_difference;  /* over red, green and blue, and over the cells in both */
    uint64_t both, only_a, only_b;
    uint64_t changed; /* cells in both that differ in colour, alpha or a channel below */
    uint32_t size_a[3], size_b[3];
    uint32_t channels_a, channels_b; /* as in vxl_octree_info */
    vxl_channel_difference normal, metallic, roughness, emission, coverage, distance;
} vxl_comparison;

/* Cells connect through their faces, and those beyond the grid are empty. A new voxel takes its values from a
 * voxel near it. Only cropping keeps distances: the others start from the cells that are inside. Only it and
 * VXL_OPERATION_LARGEST keep the coverage. A channel that is left out gets a warning. */
typedef enum vxl_operation_kind {
    VXL_OPERATION_CROP = 1, /* keeps the part of the grid that lies in `box`; the origin follows */
    VXL_OPERATION_DILATE =
        2, /* adds the cells within `cells` steps of a voxel; the grid grows as far as they need */
    VXL_OPERATION_ERODE = 3,  /* removes the voxels within `cells` steps of an empty cell */
    VXL_OPERATION_FILL = 4,   /* fills the empty cells that the outside cannot reach */
    VXL_OPERATION_HOLLOW = 5, /* keeps the voxels that have a face on the outside */
    VXL_OPERATION_LARGEST = 6 /* keeps the connected component that has the most voxels */
} vxl_operation_kind;

#define VXL_MAX_OPERATION_CELLS 1024

/* A field that its kind does not use must be zeros. */
typedef struct vxl_operation {
    uint32_t kind;   /* a vxl_operation_kind */
    uint32_t cells;  /* from 1 to VXL_MAX_OPERATION_CELLS */
    uint32_t box[6]; /* x, y and z of the first cell, and then of the cell after the last */
} vxl_operation;

/* Which level of a voxel file to read, and what to do with it first. Level N is at most 2^N cells a side, and
 * the last is the finest. */
typedef struct vxl_level_options {
    uint32_t struct_size;
    uint32_t level; /* as for vxl_octree_coarsen(); by default the last */
    /* If this is not 0, a coarser level is read, with a note, where the nodes of `level` would take more
     * bytes than this or than 4 GiB. Every format but .svoz is first read whole all the same. */
    uint64_t max_bytes;
    const vxl_operation *operations; /* applied in order to the finest level, before a coarser one is made */
    uint64_t operation_count;
} vxl_level_options;

typedef enum vxl_save_flags {
    /* For .svo. Store identical subtrees once. Those that differ are held in memory meanwhile, whatever the
     * context's cap is. Without this flag, subtrees that an octree shares are written out for each parent. */
    VXL_SAVE_DAG = 1,
    VXL_SAVE_DITHER = 2, /* For .schem. Mix blocks where no single one has the colour. */
    /* For the jobs of <voxelizer/voxelizer.h>. Replace even a file that the job reads, or a .ply or .glb that
     * this library did not write. vxl_octree_save() writes where it is told, unless it has the next flag. */
    VXL_SAVE_FORCE = 4,
    /* For vxl_octree_save() and vxl_voxels_save(). As a job does, refuse to replace a .ply or .glb that this
     * library did not write, or a file that these options name. VXL_SAVE_FORCE overrides it. */
    VXL_SAVE_SPARE_MODELS = 8
} vxl_save_flags;

typedef void (*vxl_block_fn)(void *user, const char *name, uint64_t count);

/* A flag or a file that is for another format is VXL_ERROR_ARGUMENT. */
typedef struct vxl_save_options {
    uint32_t struct_size;
    uint32_t flags;           /* vxl_save_flags values */
    const char *palette;      /* for .vox: an image file with the colours to use */
    const char *blocks;       /* for .schem: a text file with the blocks to use */
    vxl_block_fn visit_block; /* optional: gets each block of a .schem but air, the commonest first */
    void *user;
    /* Optional: bit c says that the file must hold channel c of <voxelizer/volume.h>. A dense array holds one
     * channel in place of occupancy, and bit 0 alone asks for occupancy. */
    uint32_t channels;
    uint32_t reserved;
} vxl_save_options;

/* Whether the extension of `path` is one that can be read: .svo, .svoz, .vox, .binvox, .npy, .npz or .nrrd.
 */
VXL_API bool vxl_is_voxel_file(const char *path);

/* The extension picks the format: .svo, .svoz, .vox, .binvox, .npy, .npz or .nrrd, and for saving also
 * .schem, .vdb, .vti, .ply and .glb. "pack.svoz#N" is tile N of a tileset's pack. Loading validates; saving
 * writes the whole file or changes nothing. `options` may be NULL. */
VXL_API vxl_status vxl_octree_load(vxl_context *context, const char *path, const vxl_level_options *options,
                                   vxl_octree **octree);
VXL_API vxl_status vxl_octree_save(vxl_context *context, const vxl_octree *octree, const char *path,
                                   const vxl_save_options *options);

/* These work like loading and then vxl_octree_get_info() or vxl_octree_compare(), but a .svoz is streamed, so
 * it need not fit in memory. `info->nodes` is NULL. */
VXL_API vxl_status vxl_describe_file(vxl_context *context, const char *path, vxl_octree_info *info);
VXL_API vxl_status vxl_compare_files(vxl_context *context, const char *a, const char *b,
                                     vxl_comparison *comparison);

VXL_API vxl_status vxl_octree_get_info(vxl_context *context, const vxl_octree *octree, vxl_octree_info *info);
VXL_API void vxl_octree_destroy(vxl_octree *octree);

/* The cell's colour; 0 if it is empty or outside the volume. */
VXL_API uint32_t vxl_octree_cell(const vxl_octree *octree, uint32_t x, uint32_t y, uint32_t z);

/* The id of the object that the cell belongs to, or 0 if the cell is empty or has none. An octree gets ids
 * from a volume that has them, or from a .svoz. In a batch job, an id is a line of the keep list. */
VXL_API uint32_t vxl_octree_id(const vxl_octree *octree, uint32_t x, uint32_t y, uint32_t z);
/* A leaf above the last level can hold several objects. This takes a leaf, or one of the cubes that halving
 * it gives, and returns whether all its cells have the same id. `*id` gets that of its first cell. */
VXL_API bool vxl_octree_leaf_id(const vxl_octree *octree, const vxl_leaf *leaf, uint32_t *id);
/* The id's name, which need not be UTF-8 and lasts as long as the octree. NULL if it has none. */
VXL_API const char *vxl_octree_id_name(const vxl_octree *octree, uint32_t id);

/* Visits the leaves in Morton order until `visit` returns false. Returns whether it reached the end. */
typedef bool (*vxl_leaf_fn)(void *user, const vxl_leaf *leaf);
VXL_API bool vxl_octree_iterate(const vxl_octree *octree, vxl_leaf_fn visit, void *user);

/* Finds the first voxel that a ray passes through. `direction` may have any length but zero. */
VXL_API bool vxl_octree_raycast(const vxl_octree *octree, const double origin[3], const double direction[3],
                                vxl_hit *hit);

/* Compares two octrees cell by cell, without expanding coarse leaves or shared subtrees. Fails with
 * VXL_ERROR_LIMIT if they share subtrees so differently that more than 2^26 pairs of blocks meet, plus 64 for
 * each block that they have. */
VXL_API vxl_status vxl_octree_compare(vxl_context *context, const vxl_octree *a, const vxl_octree *b,
                                      vxl_comparison *comparison);

/* Makes a copy whose last level is `level`, counted from 1. Each level less halves the size, rounding up. A
 * cell is filled if any voxel lay in it, and has their mean alpha and their mean colour, weighted by alpha,
 * in linear light, and their lowest id. */
VXL_API vxl_status vxl_octree_coarsen(vxl_context *context, const vxl_octree *octree, uint32_t level,
                                      vxl_octree **coarse);

#ifdef __cplusplus
}
#endif
#endif
