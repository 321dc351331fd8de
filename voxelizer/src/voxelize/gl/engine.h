/* The OpenGL back end's working buffers, and the groups of compute passes that take a job through them.
 *
 * An item is one triangle's cells within one brick. The items are ordered in a 64-tree, in which a cube has
 * 4x4x4 children. Its level 0 is the bricks, and each of its levels stands for two levels of the octree.
 *
 * The host queues all of a job's passes without knowing any count. It gives each list a capacity, and learns
 * from the counters afterwards whether they were enough. If not, it queues the job again with larger ones. */
#pragma once

#include "base/arrays.h"
#include "voxelize/gl/resident.h"
#include "voxelize/region.h"

/* The sizes of the shaders' records. A shared cell's sums take two more words in a job with alpha or
 * normals. */
enum {
    VXL_ITEM_BYTES = 16,
    VXL_ADDRESS_BYTES = 8,
    VXL_CUBE_BYTES = 32,
    VXL_SUMS_BYTES = 32,
    VXL_CLEAR_BYTES = 8,
    VXL_LAYERS_BYTES = 8,
    VXL_CHANNELS_BYTES = 16
};
enum { VXL_UNIT_BYTES = 16 };

/* What earlier tries have shown a job to need. Zeroed, the job goes by estimates. */
typedef struct vxl_gl_capacities {
    VXL_LIST(uint32_t) least; /* by list */
    uint32_t batch_halvings;  /* clipping has made too many triangles for a batch this often */
} vxl_gl_capacities;

static inline void vxl_forget_capacities(vxl_gl_capacities *capacities) {
    capacities->least.count = 0;
    capacities->batch_halvings = 0;
}

/* A result that stays on the device. See <voxelizer/gl.h>. */
typedef struct vxl_gl_output {
    bool has_list, has_octree;
    bool has_channels; /* its latest submission asked for some */
    uint32_t submission;
    vxl_buffer list, channels, nodes, header;
} vxl_gl_output;

/* Bricks in Morton order and their voxels' values, which a job may start from in place of triangles. */
typedef struct vxl_gl_bricks {
    uint32_t count;
    vxl_buffer bricks, values[VXL_CHANNEL_COUNT];
} vxl_gl_bricks;

typedef struct vxl_gl_job {
    const vxl_placement *placement; /* its `scene` may be NULL if that is resident */
    const vxl_device_scene *scene;
    const vxl_region *region;    /* if the scene is resident, its spans are on the device instead */
    const vxl_gl_bricks *bricks; /* optional */
    bool is_shaded, has_ids;
    bool has_moved;        /* the placement does not know where the model ends */
    bool is_read_back;     /* its bricks and channels go to the host with the counters */
    vxl_gl_output *output; /* optional */
    size_t buffer_limit;   /* on each working buffer */
    bool may_be_split;     /* all of its batches' items together must keep to that limit too */
    vxl_gl_capacities *capacities;
} vxl_gl_job;

/* What a try at a job sends to the host. */
typedef struct vxl_gl_report {
    vxl_readback readback; /* starts with the counters */
    vxl_cube cube;         /* the job's */
    size_t list_count;
    size_t bricks_at, values_at[VXL_CHANNEL_COUNT]; /* offsets in it; 0 for what was not sent */
} vxl_gl_report;

/* What the host learns from a report. */
typedef struct vxl_gl_outcome {
    bool has_overflowed;
    bool has_all_items; /* another try may start from them, if the engine has done nothing since */
    vxl_chunk counts;
    uint32_t brick_count;
} vxl_gl_outcome;

/* As many of a job's triangles as one buffer holds, and their items. */
typedef struct vxl_gl_batch {
    vxl_buffer triangles, items, cube_indices;
    uint32_t first_list;
    uint32_t shadings_start, alpha_tests_start, ids_start, planes_start,
        channels_start;     /* see triangles.glsl */
    uint32_t weights_start; /* see layered_items.glsl */
} vxl_gl_batch;

/* Buffers are kept from one job to the next, and only grow. */
typedef struct vxl_engine {
    vxl_device device;
    const vxl_gl_job *job;       /* the one that is being queued */
    VXL_LIST(vxl_gl_list) lists; /* as they start in `counters` */
    vxl_gl_totals totals;
    uint32_t dense_level;
    VXL_LIST(vxl_gl_batch) batches;
    size_t batches_in_use;
    vxl_buffer counters;
    vxl_buffer waiting[2];               /* the rounds of splitting take turns with these */
    vxl_buffer overlaps;                 /* a batch's triangles as set up for rasterizing; see overlap.glsl */
    vxl_buffer upper_cubes, brick_cubes; /* the 64-tree's levels from 1 on, and its level 0 */
    vxl_buffer slices, bricks, sums;
    vxl_buffer layers, depths, weights;   /* see layers.glsl and weigh.glsl */
    vxl_buffer values[VXL_CHANNEL_COUNT]; /* by voxel; the id's are vxl_voxel_ids */
    vxl_bytes staged;                     /* a batch's triangles that the host has set up */
} vxl_engine;

/* The 64-tree always has a level above the bricks, even where the octree has none for it. */
static inline uint32_t vxl_tree64_depth(const vxl_cube *cube) {
    return cube->levels > VXL_BRICK_LEVELS ? (cube->levels + 1) / 2 : 2;
}

/* Which of a batch's lists this is. It must not be one of the region's. */
static inline uint32_t vxl_kind_in_batch(size_t list) {
    return (uint32_t)((list - VXL_REGION_LISTS) % VXL_BATCH_LISTS);
}

static inline uint32_t vxl_capacity_of(const vxl_engine *engine, uint32_t list) {
    return engine->lists.at[list].capacity;
}

/* Whether the job has cells with layers to find. */
static inline bool vxl_has_layers(const vxl_gl_job *job) {
    return job->is_shaded && job->placement->colour_mode != VXL_COLOUR_MEAN;
}

/* The bytes of a cell with layers: its depths, and its votes if it has any. */
static inline size_t vxl_layered_cell_bytes(const vxl_placement *placement) {
    return (placement->colour_mode == VXL_COLOUR_DOMINANT ? 3 : 1) * sizeof(uint32_t[VXL_CELL_RAYS]);
}

static inline size_t vxl_clear_bytes(const vxl_placement *placement) {
    return placement->has_alpha || placement->varying & VXL_WITH_NORMAL ? VXL_CLEAR_BYTES : 0;
}

/* engine.c. These need the device's GL context to be current. */
/* Queues one try at the job, and the report on it. */
vxl_status vxl_engine_queue(vxl_engine *engine, const vxl_gl_job *job, vxl_gl_report *report);
/* Tries the job, and waits, until it fits. VXL_ERROR_LIMIT asks for a smaller region. */
vxl_status vxl_engine_complete(vxl_engine *engine, const vxl_gl_job *job, vxl_gl_report *report,
                               vxl_gl_outcome *outcome);
/* Does not free the struct itself. */
void vxl_engine_close(vxl_engine *engine);

/* Starts a pass of the job with the values that all passes share. `batch` may be NULL. */
vxl_gl_pass vxl_pass_of(const vxl_engine *engine, const vxl_gl_batch *batch, vxl_shader shader);
/* Starts a pass that takes each of a batch's items to its brick. */
vxl_gl_pass vxl_pass_over_items(const vxl_engine *engine, const vxl_gl_batch *batch, vxl_shader shader);
/* Runs a pass with one invocation for each element of the list. */
vxl_status vxl_run_over_list(vxl_engine *engine, vxl_gl_pass *pass, uint32_t list);

/* counters.c. Each of the first two gives lists their capacities, and uploads them. */
vxl_status vxl_reset_region_lists(vxl_engine *engine);
/* Adds a batch whose list of triangles starts with one for each face, and sizes its buffers. */
vxl_status vxl_add_batch(vxl_engine *engine, uint32_t faces, vxl_gl_batch **batch);
/* How many faces a batch takes. */
uint32_t vxl_faces_per_batch(const vxl_gl_job *job);
/* The bytes that a triangle's records take on the device. */
size_t vxl_triangle_bytes(const vxl_placement *placement, bool is_shaded, bool has_ids);
/* The greatest capacity that the list's buffers allow. */
uint32_t vxl_greatest_capacity(const vxl_device *device, const vxl_gl_job *job, size_t list);

/* reports.c. Reads a report that has arrived, and raises the job's capacities to suit. VXL_ERROR_LIMIT if
 * they cannot be. */
vxl_status vxl_read_report(vxl_device *device, const vxl_gl_job *job, const vxl_gl_report *report,
                           vxl_gl_outcome *outcome);
/* Fails with VXL_ERROR_LIMIT, and a message for a caller of <voxelizer/gl.h>. */
vxl_status vxl_refuse_size(vxl_device *device, size_t buffer_limit);

/* estimates.c. A generous guess at the length of one of the job's own lists, or of one of a batch's. */
double vxl_estimate_region_list(const vxl_gl_job *job, uint32_t list);
double vxl_estimate_batch_list(const vxl_gl_job *job, uint32_t faces, uint32_t list);
/* The cubes that a level of the 64-tree has room for. */
uint64_t vxl_cubes_in_level(const vxl_cube *cube, uint32_t level);
uint32_t vxl_choose_dense_level(const vxl_device *device, const vxl_gl_job *job);

/* set_up.c. Makes batches of the job's triangles, and calls vxl_engine_rasterize() for each. */
vxl_status vxl_engine_set_up(vxl_engine *engine);
/* rasterize.c. Turns a batch's triangles into items, and marks them on the dense levels. */
vxl_status vxl_engine_rasterize(vxl_engine *engine, vxl_gl_batch *batch);
/* The same for a job that starts from bricks. */
vxl_status vxl_engine_take_bricks(vxl_engine *engine);

/* tree64.c. The first empties the dense levels. The second builds the others, which gives each voxel its
 * index. */
vxl_status vxl_engine_clear_dense_levels(vxl_engine *engine);
vxl_status vxl_engine_rank(vxl_engine *engine);
/* Completes `bricks`, as vxl_brick records. */
vxl_status vxl_engine_pack(vxl_engine *engine);

/* layers.c. The first finds the cells with layers, and weighs their fragments. The second replaces the
 * voxels' colours by the dominant ones. */
vxl_status vxl_engine_weigh_layers(vxl_engine *engine);
vxl_status vxl_engine_count_votes(vxl_engine *engine);

/* channels.c. These fill `values`: the second those of the id, and the first the others. */
vxl_status vxl_engine_shade(vxl_engine *engine);
vxl_status vxl_engine_label(vxl_engine *engine);

/* output.c. The first writes the job's output, unless a list has overflowed. */
vxl_status vxl_engine_write_output(vxl_engine *engine);
/* Makes the output that of an empty grid with that many levels. */
vxl_status vxl_output_clear(vxl_device *device, vxl_gl_output *output, uint32_t levels);
void vxl_output_free(vxl_device *device, vxl_gl_output *output);

/* The buffer that holds a batch's triangles. Only channels read them again, so without any all batches take
 * turns in the first one's. */
static inline vxl_buffer *vxl_triangles_of(const vxl_engine *engine, const vxl_gl_batch *batch) {
    const bool are_kept = engine->job->is_shaded || engine->job->has_ids;
    return &engine->batches.at[are_kept ? batch - engine->batches.at : 0].triangles;
}
