/* Volumes: the filled cells of a grid, which are its voxels, each with a 32-bit value in every channel.
 * A vxl_voxels is a volume in memory. It never changes, and it may be empty. A surface takes about 5 bytes a
 * voxel, and 4 more for each further channel that varies. So does a voxelized solid for each voxel of its
 * surface. vxl_voxelize() makes one of a scene. */
#ifndef VOXELIZER_VOLUME_H
#define VOXELIZER_VOLUME_H

#include <voxelizer/octree.h>
#include <voxelizer/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct vxl_voxels vxl_voxels;

typedef enum vxl_channel {
    VXL_CHANNEL_COLOUR = 0, /* as in <voxelizer/octree.h>, and never 0. Every volume has this channel. */
    VXL_CHANNEL_ID = 1,     /* of the object that the voxel belongs to, from 1; 0 is none */
    /* A unit vector in the grid's axes, times 127: x, y and z are signed bytes, from the lowest byte up, as
     * GLSL's unpackSnorm4x8() reads them. The top byte is 0. The value 0 means that the voxel has no normal.
     */
    VXL_CHANNEL_NORMAL = 2,
    VXL_CHANNEL_METALLIC = 3,  /* glTF's, from 0 to 255, linear */
    VXL_CHANNEL_ROUGHNESS = 4, /* glTF's, from 0 to 255, linear */
    VXL_CHANNEL_EMISSION = 5,  /* sRGB, as 0xBBGGRR */
    /* The values of these two are the bits of a float. */
    VXL_CHANNEL_COVERAGE = 6, /* the share of the cell's volume that is inside the solid, from 0 to 1 */
    VXL_CHANNEL_DISTANCE = 7  /* from the cell's centre to the surface, in model units; negative inside */
} vxl_channel;

typedef struct vxl_voxel {
    uint16_t x, y, z;
    uint16_t reserved;
    uint32_t colour;
} vxl_voxel;

typedef struct vxl_voxels_info {
    uint32_t struct_size;
    uint32_t size[3];
    /* Cell (x, y, z) starts at origin + (x, y, z) * voxel_size. All are zeros if its place is not known. */
    double origin[3], voxel_size;
    double metres_per_unit; /* of the origin and the voxel size; 0 if the unit is not known */
    uint64_t voxels;
    uint32_t channels; /* bit c is set if it has channel c */
    uint32_t name_count;
    const vxl_named_id *names; /* by rising id; they last as long as the volume. An id may have none. */
    /* With the distance: every cell whose centre is within this many cells of the surface is a voxel. It is
     * INFINITY if every cell is a voxel with its true distance, and 0 if it is not known. */
    double band;
} vxl_voxels_info;

/* Give either `cells` or `filled`. Arrays are UINT32, UINT16 or UINT8, but `filled` is UINT8 by default, and
 * colours and emission are always UINT32. Normals are UINT32, or else x, y and z as FLOAT or DOUBLE.
 * Coverage and distances are FLOAT, which is their default, or DOUBLE. */
typedef struct vxl_voxels_desc {
    uint32_t struct_size;
    uint32_t size[3];                              /* each from 1 to 65,536 */
    double origin[3], voxel_size, metres_per_unit; /* optional, as in vxl_voxels_info */
    uint64_t cell_count;
    vxl_array cells; /* x, y, z within the size, in any order. Of a cell that is repeated, the last counts. */
    vxl_array filled; /* for every cell, in the order of vxl_voxels_read_dense(): not 0 if it is a voxel */
    /* Optional: an array for each channel from 0 on, with a value for each element of `cells` or `filled`.
     * One whose data is NULL is left out, and voxels without a colour are light grey. A colour's alpha of 0
     * becomes opaque, so 0xBBGGRR will do, and one above 127 is an error. Normals are scaled to unit length;
     * a zero vector means none. Any other value that vxl_channel does not describe is an error. */
    const vxl_array *channels;
    uint32_t channel_count;
    uint32_t name_count;
    const vxl_named_id *names; /* by rising id; they need the id channel */
    double band;               /* optional, as in vxl_voxels_info; it needs the distance channel */
} vxl_voxels_desc;

/* Copies the caller's own cells. Meanwhile it takes 32 more bytes for each. */
VXL_API vxl_status vxl_voxels_create(vxl_context *context, const vxl_voxels_desc *desc, vxl_voxels **voxels);
VXL_API void vxl_voxels_destroy(vxl_voxels *voxels);

/* These take the formats and options of vxl_octree_load() and vxl_octree_save(). A volume has no limit of
 * 4 GiB, unless it comes from a DAG, whose shared subtrees are written out. Saving warns of each channel but
 * the colour that the format cannot hold. */
VXL_API vxl_status vxl_voxels_load(vxl_context *context, const char *path, const vxl_level_options *options,
                                   vxl_voxels **voxels);
VXL_API vxl_status vxl_voxels_save(vxl_context *context, const vxl_voxels *voxels, const char *path,
                                   const vxl_save_options *options);
/* These do the same with a file's bytes, and write nothing to any disk. `name`, such as "chair.vox" or
 * ".vox", gives the format by its extension, and stands in messages. Release the saved `*data` with
 * vxl_free(). */
VXL_API vxl_status vxl_voxels_load_memory(vxl_context *context, const void *data, uint64_t bytes,
                                          const char *name, const vxl_level_options *options,
                                          vxl_voxels **voxels);
VXL_API vxl_status vxl_voxels_save_memory(vxl_context *context, const vxl_voxels *voxels, const char *name,
                                          const vxl_save_options *options, void **data, uint64_t *bytes);

VXL_API vxl_status vxl_voxels_get_info(vxl_context *context, const vxl_voxels *voxels, vxl_voxels_info *info);
VXL_API uint64_t vxl_voxels_count(const vxl_voxels *voxels);

/* Voxels are numbered from 0 in Morton order. This unpacks up to `count` of them from number `first` on, and
 * returns how many. */
VXL_API uint64_t vxl_voxels_read(const vxl_voxels *voxels, uint64_t first, uint64_t count, vxl_voxel *out);
/* Writes x, y, z to `cells` and the channel's value to `values`, for exactly `count` voxels from number
 * `first` on. Either array may be NULL. The volume must have those voxels and that channel. */
VXL_API vxl_status vxl_voxels_read_sparse(vxl_context *context, const vxl_voxels *voxels, uint32_t channel,
                                          uint64_t first, uint64_t count, uint32_t *cells, uint32_t *values);
/* Writes 1 to `filled` and the channel's value to `values` for each voxel of a box, and 0 for each empty
 * cell. Either array may be NULL. They are indexed [x][y][z], so z varies fastest. `box` is the first cell
 * and then the three sides, within the grid, or NULL for the whole grid. */
VXL_API vxl_status vxl_voxels_read_dense(vxl_context *context, const vxl_voxels *voxels, uint32_t channel,
                                         const uint32_t box[6], uint8_t *filled, uint32_t *values);

/* The cell's value; 0 if the cell is empty or outside the grid, or the volume lacks the channel. */
VXL_API uint32_t vxl_voxels_cell(const vxl_voxels *voxels, uint32_t channel, uint32_t x, uint32_t y,
                                 uint32_t z);
/* Works like vxl_octree_raycast(), but finds only a hit whose distance is at most `max_distance`, which may
 * be INFINITY. Both count in lengths of `direction`, and positions are in cells. */
VXL_API bool vxl_voxels_raycast(const vxl_voxels *voxels, const double origin[3], const double direction[3],
                                double max_distance, vxl_hit *hit);

/* Works like vxl_octree_coarsen(), and keeps every channel. */
VXL_API vxl_status vxl_voxels_coarsen(vxl_context *context, const vxl_voxels *voxels, uint32_t level,
                                      vxl_voxels **coarse);

/* Makes a copy whose ids have these names, by rising id, and no others. */
VXL_API vxl_status vxl_voxels_rename_ids(vxl_context *context, const vxl_voxels *voxels,
                                         const vxl_named_id *names, uint64_t count, vxl_voxels **renamed);

/* Applies the operations in order. Their cost follows the volume's surface. The result may be empty. */
VXL_API vxl_status vxl_voxels_apply(vxl_context *context, const vxl_voxels *voxels,
                                    const vxl_operation *operations, uint64_t count, vxl_voxels **result);

typedef enum vxl_combination {
    VXL_UNION =
        0, /* the voxels of either, on a grid that holds both; where both have one, the first's values win */
    VXL_INTERSECT = 1, /* the first's voxels that the second has too, on the first's grid */
    VXL_SUBTRACT = 2   /* the first's voxels that the second lacks, on the first's grid */
} vxl_combination;

/* The two need equal voxel sizes, no unequal units, and origins a whole number of cells apart; or else no
 * placement and equal sizes. Otherwise it is VXL_ERROR_DATA. The second's ids get new numbers where they
 * would clash. If both have distances, the result is the level set of their combination. The coverage is left
 * out with a warning. The result may be empty. */
VXL_API vxl_status vxl_voxels_combine(vxl_context *context, vxl_combination how, const vxl_voxels *a,
                                      const vxl_voxels *b, vxl_voxels **result);

/* Encodes the volume as nodes. Refuses an octree of more than 4 GiB. */
VXL_API vxl_status vxl_octree_build(vxl_context *context, const vxl_voxels *voxels, vxl_octree **octree);

#ifdef __cplusplus
}
#endif
#endif
