/* Whole jobs in one call. Includes every other public header but <voxelizer/gl.h>.
 *
 * A job's output appears whole or not at all, and replaces an earlier result. Without VXL_SAVE_FORCE, a job
 * fails with VXL_ERROR_ARGUMENT rather than replace a file that it reads, or a .ply or .glb that this library
 * did not write. An output that replaces an input is on the disk when the call returns; no other is synced.
 */
#ifndef VOXELIZER_VOXELIZER_H
#define VOXELIZER_VOXELIZER_H

#include <voxelizer/batch.h>
#include <voxelizer/deindex.h>
#include <voxelizer/model.h>
#include <voxelizer/tileset.h>
#include <voxelizer/voxels.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Set either `model` or `scene`. */
typedef struct vxl_job {
    uint32_t struct_size;
    uint32_t reserved;
    const char *model;
    const vxl_scene *scene;
    const vxl_grid_options *grid;
    const char *output;             /* its extension picks the format */
    const vxl_load_options *load;   /* optional, and only with `model` */
    const vxl_shape_options *shape; /* optional */
    const vxl_save_options *save;   /* optional */
} vxl_job;

typedef struct vxl_report {
    uint32_t struct_size;
    uint32_t size[3];
    double origin[3];
    double voxel_size;
    uint64_t voxels;
    uint64_t triangles;
    uint64_t bytes;     /* of the file */
    const char *device; /* its name; lives as long as the context */
    /* The stages overlap. These are the calling thread's shares, so they add up to about the total. */
    double load_seconds;
    double voxelize_seconds; /* with any wait for the device to start */
    double build_seconds;
    double write_seconds;
    double total_seconds;
    double metres_per_unit; /* of the origin and the voxel size; 0 if the unit is not known */
    uint64_t vertices;      /* of a baked scene */
    uint64_t points;        /* of a point cloud, without those that are ignored */
} vxl_report;

/* Voxelizes a model or a scene to a file, region by region, so the result need not fit in memory. A result
 * without any voxel is VXL_ERROR_EMPTY, with the reason. `report` may be NULL. */
VXL_API vxl_status vxl_run(vxl_context *context, const vxl_job *job, vxl_report *report);

/* Does the same job, but gives a volume in memory, which may be empty. `output` and `save` must be NULL. */
VXL_API vxl_status vxl_run_to_voxels(vxl_context *context, const vxl_job *job, vxl_voxels **voxels);

/* Writes a voxel file in another format, after operations or at a coarser level, and refuses an empty one. A
 * .svoz is streamed, and the output may be the input without VXL_SAVE_FORCE. `level`, `save` and `report` may
 * be NULL. The report has no triangles and no device. */
VXL_API vxl_status vxl_convert_file(vxl_context *context, const char *input, const vxl_level_options *level,
                                    const char *output, const vxl_save_options *save, vxl_report *report);

/* Works like vxl_voxels_combine(), from two voxel files to a third, in flat memory. Both must store their
 * placement. An empty result is VXL_ERROR_EMPTY. `save` and `report` may be NULL. */
VXL_API vxl_status vxl_combine_files(vxl_context *context, vxl_combination how, const char *a, const char *b,
                                     const char *output, const vxl_save_options *save, vxl_report *report);

/* Bakes a model file, like vxl_scene_load() and then vxl_scene_save(). `flags` is 0 or VXL_SAVE_FORCE. `load`
 * and `report` may be NULL. The report has no grid, no voxels and no device. */
VXL_API vxl_status vxl_bake_file(vxl_context *context, const char *model, const vxl_load_options *load,
                                 const char *output, uint32_t flags, vxl_report *report);

#ifdef __cplusplus
}
#endif
#endif
