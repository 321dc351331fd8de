#include "voxelize/job/shape.h"

typedef struct vxl_surface_ids surface_ids;

/* A standard chunk that only one object enters gets one run over its whole cube. That decides where a .svoz's
 * runs start and end in empty space, and so its bytes. */
static vxl_status next_with_ids(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    surface_ids *ids = (surface_ids *)volume;
    VXL_TRY(vxl_next_chunk(&ids->chunks, chunk));
    if (chunk->id.runs.count == 1 && !chunk->id.runs.at->hides_others) {
        const vxl_cell_range cells = vxl_cells_of(&chunk->cube);
        ids->whole_chunk = (vxl_label_run){cells.first, cells.end - 1, chunk->id.runs.at->value};
        chunk->id.runs.at = &ids->whole_chunk;
    }
    return VXL_OK;
}

static vxl_status rewind_with_ids(vxl_volume *volume) {
    return vxl_rechunker_rewind(&((surface_ids *)volume)->chunks);
}

static vxl_status begin_surface(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                                vxl_shape *shape) {
    vxl_region_walk *walk = &shape->solid.surface.walk;
    shape->volume = &walk->volume;
    shape->seconds = &walk->voxelize_seconds;
    VXL_TRY(vxl_region_walk_begin(context, backend, spec, walk));
    if (spec->has_ids) {
        surface_ids *ids = &shape->surface_ids;
        *ids = (surface_ids){vxl_volume_like(&walk->volume),
                             vxl_rechunk(context, &walk->volume, VXL_STAGE_VOXELIZE)};
        ids->volume.rewind = rewind_with_ids;
        ids->volume.next = next_with_ids;
        shape->volume = &ids->volume;
    }
    return VXL_OK;
}

void vxl_skip_unstored_colour(vxl_voxel_spec *spec, vxl_channel_set stored) {
    spec->is_colourless = !(stored & VXL_WITH_COLOUR) && !(spec->shape.channels & VXL_WITH_SHADING);
    if (spec->is_colourless)
        spec->shape.colour =
            VXL_COLOUR_MEAN; /* the cheapest, for a model whose alpha must be sampled anyway */
}

static vxl_status begin_surface_or_solid(vxl_context *context, vxl_backend *backend,
                                         const vxl_voxel_spec *spec, vxl_shape *shape) {
    if (spec->shape.solid == VXL_SOLID_NONE)
        return begin_surface(context, backend, spec, shape);
    VXL_TRY(vxl_solid_begin(context, backend, spec, &shape->solid));
    if (!spec->has_ids)
        return VXL_OK;
    shape->volume = &shape->solid_ids.volume;
    return vxl_solid_ids_begin(context, &shape->solid.volume, spec, &shape->solid_ids);
}

vxl_status vxl_shape_begin(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                           vxl_shape *shape) {
    *shape = (vxl_shape){&shape->solid.volume, &shape->solid.seconds};
    if (spec->scene->clouds.count > 0) {
        VXL_TRY(vxl_points_begin(context, spec, &shape->solid.seconds, &shape->points));
        shape->volume = shape->points;
        return VXL_OK;
    }
    if (!(spec->shape.channels & VXL_WITH_FIELDS))
        return begin_surface_or_solid(context, backend, spec, shape);
    shape->spec_without_fields = vxl_spec_without_fields(spec);
    VXL_TRY(begin_surface_or_solid(context, backend, &shape->spec_without_fields, shape));
    vxl_fields_begin(context, backend, spec, shape->volume, &shape->solid.surface.walk.placement,
                     &shape->fields);
    shape->volume = &shape->fields.volume;
    shape->seconds = &shape->fields.seconds;
    return VXL_OK;
}

void vxl_shape_end(vxl_shape *shape) {
    if (shape->points)
        shape->points->close(shape->points);
    vxl_fields_end(&shape->fields);
    vxl_rechunker_free(&shape->surface_ids.chunks);
    vxl_solid_ids_end(&shape->solid_ids);
    vxl_solid_end(&shape->solid);
}
