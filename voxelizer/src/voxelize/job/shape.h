/* A spec's voxels as a volume: its surface or its solid, with the channels that it asks for. */
#pragma once

#include "voxelize/fields/fields.h"
#include "voxelize/points/points.h"
#include "voxelize/solid/ids.h"
#include "voxelize/solid/solid.h"

typedef struct vxl_shape {
    vxl_volume *volume;
    const double *seconds;  /* spent voxelizing so far */
    vxl_solid_volume solid; /* for a surface, only its walk is used */
    vxl_solid_ids solid_ids;
    struct vxl_surface_ids {
        vxl_volume volume;
        vxl_rechunker chunks;
        vxl_label_run whole_chunk;
    } surface_ids;
    vxl_voxel_spec spec_without_fields;
    vxl_field_volume fields;
    vxl_volume *points; /* NULL unless the scene has point clouds */
} vxl_shape;

/* Spares the work of colouring if the output stores no colour, and no shading channel is asked for. Those are
 * weighted as the colour is, so they need it. */
void vxl_skip_unstored_colour(vxl_voxel_spec *spec, vxl_channel_set stored);

/* The back end may still be starting. Follow it with vxl_shape_end() whatever it returns. */
vxl_status vxl_shape_begin(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                           vxl_shape *shape);
void vxl_shape_end(vxl_shape *shape);
