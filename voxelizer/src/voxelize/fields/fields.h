/* A volume with distance or coverage. The host computes both, so all devices agree. It takes the other
 * channels from the job's shape: its surface or its solid without these two. */
#pragma once

#include "volume/rechunk.h"
#include "voxelize/fields/field_chunk.h"

/* A chunk to make, or a larger cube that is one leaf. */
typedef struct vxl_field_task {
    vxl_traversal_node node;
    size_t first_face; /* of `node.faces`, in the round's list */
    size_t shape;      /* where the shape's chunk is packed in the round's list; SIZE_MAX if it has none */
    bool is_leaf, is_inside;
} vxl_field_task;

/* It points into itself, so it must not move. */
typedef struct vxl_field_volume {
    vxl_volume volume;
    vxl_context *context; /* NULL before vxl_fields_begin() */
    vxl_backend *backend;
    vxl_voxel_spec spec;
    vxl_field_plan plan;
    vxl_rechunker shape; /* its input is NULL if nothing is needed from it */
    vxl_chunk next_of_shape;
    bool is_prepared, is_rewound, found_voxels;
    double seconds; /* spent voxelizing so far */

    /* One round of tasks. */
    VXL_LIST(vxl_field_task) tasks;
    vxl_numbers faces;
    vxl_bytes packed;
    vxl_task_queue queue;
    vxl_field_scratch *scratches; /* by thread */
    vxl_builder *results;         /* by task, in turn */
    size_t threads, result_count;
} vxl_field_volume;

/* The spec of the shape that goes with a spec for these channels. */
vxl_voxel_spec vxl_spec_without_fields(const vxl_voxel_spec *spec);

/* `shape` and `placement` come from that spec, and must outlast the result. */
void vxl_fields_begin(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                      vxl_volume *shape, const vxl_placement *placement, vxl_field_volume *fields);
/* This may also be called on a zeroed struct. */
void vxl_fields_end(vxl_field_volume *fields);
