/* The interface of a back end, which voxelizes one region at a time and returns its surface voxels chunk by
 * chunk. Everything else is decided for it, so that all back ends fill the same cells. */
#pragma once

#include "voxelize/bricks.h"
#include "voxelize/region.h"

typedef struct vxl_backend vxl_backend;

/* `ready`, `start` and `stop` may be NULL where nothing runs in the background. */
typedef struct vxl_backend_calls {
    /* Waits until the device has started, starts it again if it was lost, and fills in the name, which lasts
     * as long as the back end. `set_scene` does so too. */
    vxl_status (*ready)(vxl_context *context, vxl_backend *backend);
    /* Sets the scene, which must outlast the regions to come, and fills in the limits. */
    vxl_status (*set_scene)(vxl_context *context, vxl_backend *backend, const vxl_placement *placement);
    /* Starts on the back end's `region` in the background. */
    void (*start)(vxl_backend *backend);
    /* Finishes the region's next chunk, in Morton order, and gives its counts. It may be empty. `done` is the
     * share of the region that is then over, and is 1 only for the last chunk. VXL_ERROR_LIMIT, which only
     * the first call can return, asks for a smaller region. */
    vxl_status (*next)(vxl_context *context, vxl_backend *backend, vxl_chunk *counts, double *done);
    /* Abandons the rest of the region, and waits until nothing runs. The last chunk can still be read. */
    void (*stop)(vxl_backend *backend);
    /* Gives that chunk in the host's memory, where it lasts until `next` is called again, even if the next
     * region has been started. With VXL_COUNTS it
     * has only its counts and its bricks. */
    vxl_status (*read)(vxl_context *context, vxl_backend *backend, const vxl_surface_chunk **surface);
    void (*destroy)(vxl_backend *backend);
} vxl_backend_calls;

struct vxl_backend {
    const vxl_backend_calls *calls;
    const char *name;
    bool overlaps_writing; /* a second pass is cheap, as it runs while the result is written */
    /* A region that is expected to have more is split without trying. */
    uint64_t region_voxels, region_triangles;
    const vxl_region *region; /* the caller sets these two before `start`, and keeps them until `stop` */
    vxl_detail detail;
};
