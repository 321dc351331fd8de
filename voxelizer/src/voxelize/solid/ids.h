/* A volume with ids. Each id's parts are voxelized alone, without colour, and a voxel gets the lowest id that
 * fills its cell. So the back ends know nothing of ids. */
#pragma once

#include "scene/selection/selection.h"
#include "volume/store.h"
#include "voxelize/placement.h"

/* It must not move. */
typedef struct vxl_labelled_volume {
    vxl_volume volume;
    vxl_context *context;
    vxl_rechunker chunks;
    vxl_ids ids;

    vxl_store store;                   /* every id's chunks */
    VXL_LIST(struct vxl_label) labels; /* of those, in Morton order and the larger first */
    size_t next_label;
    /* The leaves among them that hold the present cell, each within the one before and with a lower id. */
    struct vxl_cover {
        uint64_t last_cell;
        uint32_t id;
    } covers[VXL_MAX_LEVELS + 1];
    size_t cover_count;
    bool is_solid; /* so a voxel may belong to no id */

    vxl_chunk waiting[VXL_BLOCK_NODES * VXL_MAX_LEVELS]; /* a stack: parts of a large leaf */
    size_t waiting_count;
    vxl_leaves own_leaves, label_leaves;
    uint32_t *painted; /* a chunk's ids, by Morton number */
} vxl_labelled_volume;

/* `whole` is the result of `subject`, whose scene is the parts from `least_size` up. Follow it with
 * vxl_labelled_end() whatever it returns. */
vxl_status vxl_labelled_begin(vxl_context *context, vxl_volume *whole, const vxl_subject *subject,
                              const vxl_selection *selection, double least_size, const vxl_output *beside,
                              vxl_labelled_volume *labelled);
void vxl_labelled_end(vxl_labelled_volume *labelled);

typedef struct vxl_label {
    uint64_t first_cell;
    uint32_t levels, id;
    size_t chunk; /* in the store */
} vxl_label;

/* label_chunks.c: fills the store and the labels. */
vxl_status vxl_voxelize_ids(vxl_labelled_volume *labelled, const vxl_subject *subject,
                            const vxl_selection *selection, double least_size);
