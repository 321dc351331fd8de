#include "pipeline/walk.h"

#include <string.h>

void vxl_walk_end(vxl_walk *walk) {
    while (walk->waiting_count > 0)
        vxl_region_free(&walk->waiting[--walk->waiting_count]);
}

static vxl_status rewind_source(vxl_source *source) {
    vxl_walk *walk = (vxl_walk *)source;
    /* Nothing taken yet: finding the first region again would cost a pass over the triangles. */
    if (walk->done == 0 && walk->waiting_count > 0)
        return VXL_OK;
    vxl_walk_end(walk);
    walk->done = 0;
    return vxl_region_whole(walk->context, &walk->placement, &walk->waiting[walk->waiting_count++]);
}

static vxl_status push_children(vxl_walk *walk, const vxl_region *region) {
    vxl_region children[VXL_BLOCK_NODES];
    const vxl_status status = vxl_region_split(walk->context, &walk->placement, region, children);
    for (int child = VXL_BLOCK_NODES - 1; child >= 0; child--) {
        if (children[child].triangles > 0)
            walk->waiting[walk->waiting_count++] = children[child];
        else
            vxl_region_free(&children[child]);
    }
    return status;
}

static vxl_status voxelize_or_split(vxl_walk *walk, const vxl_region *region, vxl_detail detail,
                                    vxl_subtree *counts) {
    vxl_backend *backend = walk->backend;
    const bool divisible = region->cube.levels > VXL_BRICK_LEVELS;
    if (divisible && (region->expected_voxels > (double)backend->region_voxels ||
                      region->triangles > backend->region_triangles))
        return push_children(walk, region);
    const vxl_status status = backend->calls->voxelize(walk->context, backend, region, detail, counts);
    if (status == VXL_ERROR_LIMIT && divisible) {
        *counts = (vxl_subtree){0};
        return push_children(walk, region);
    }
    walk->done += region->share;
    return status;
}

static vxl_status find_next(vxl_walk *walk, vxl_detail detail, vxl_subtree *counts) {
    vxl_context *context = walk->context;
    if (!walk->backend_has_scene) {
        VXL_TRY(walk->backend->calls->ready(context, walk->backend));
        VXL_TRY(walk->backend->calls->set_scene(context, walk->backend, &walk->placement));
        walk->backend_has_scene = true;
    }
    while (counts->voxels == 0 && walk->waiting_count > 0) {
        VXL_TRY(
            vxl_progress(context, detail == VXL_COUNTS ? VXL_STAGE_COUNT : VXL_STAGE_VOXELIZE, walk->done));
        vxl_region region = walk->waiting[--walk->waiting_count];
        const vxl_status status = voxelize_or_split(walk, &region, detail, counts);
        vxl_region_free(&region);
        VXL_TRY(status);
    }
    walk->found_voxels |= counts->voxels > 0;
    if (!walk->found_voxels && walk->placement.has_alpha)
        return VXL_FAIL(
            context, VXL_ERROR_EMPTY,
            "the result would be empty: all of the model is cut away by its alpha, which --opaque "
            "ignores, or lies outside the bounds");
    if (!walk->found_voxels)
        return VXL_FAIL(context, VXL_ERROR_EMPTY,
                        "no part of the model lies within the bounds, so the result would be empty");
    return VXL_OK;
}

vxl_status vxl_walk_next(vxl_walk *walk, vxl_detail detail, vxl_subtree *counts) {
    const double start = vxl_seconds();
    *counts = (vxl_subtree){0};
    const vxl_status status = find_next(walk, detail, counts);
    walk->voxelize_seconds += vxl_seconds() - start;
    return status;
}

static vxl_status next_subtree(vxl_source *source, vxl_detail detail, vxl_subtree *subtree) {
    vxl_walk *walk = (vxl_walk *)source;
    VXL_TRY(vxl_walk_next(walk, detail, subtree));
    if (detail == VXL_COUNTS || subtree->voxels == 0)
        return VXL_OK;
    const double start = vxl_seconds();
    VXL_TRY(walk->backend->calls->get_nodes(walk->context, walk->backend, &subtree->nodes));
    walk->build_seconds += vxl_seconds() - start;
    return VXL_OK;
}

static bool is_spent(const vxl_source *source) {
    return ((const vxl_walk *)source)->waiting_count == 0;
}

static vxl_status must_exceed(vxl_source *source, uint64_t bytes, bool *proven) {
    const vxl_walk *walk = (vxl_walk *)source;
    *proven = false;
    if (source->expected_bytes <= bytes)
        return VXL_OK;
    return vxl_area_proves_larger(walk->context, &walk->placement, bytes, proven);
}

vxl_status vxl_walk_begin(vxl_context *context, vxl_backend *backend, const vxl_scene *scene,
                          const vxl_grid *grid, vxl_walk *walk) {
    *walk = (vxl_walk){.source = {.rewind = rewind_source,
                                  .next = next_subtree,
                                  .is_spent = is_spent,
                                  .must_exceed = must_exceed},
                       .context = context,
                       .backend = backend};
    VXL_TRY(vxl_place(context, scene, grid, &walk->placement));
    VXL_TRY(rewind_source(&walk->source));
    memcpy(walk->source.size, walk->placement.grid.size, sizeof walk->source.size);
    walk->source.expected_bytes =
        (uint64_t)vxl_min(walk->waiting[0].expected_voxels * VXL_BYTES_PER_VOXEL, 1e18);
    return VXL_OK;
}
