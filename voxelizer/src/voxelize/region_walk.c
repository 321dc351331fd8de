/* Keeps the stack of regions that wait for a back end, and presents their chunks as a volume. */
#include "voxelize/region_walk.h"

#include "voxelize/area_bound.h"
#include "voxelize/visibility_drawing.h"

#include <string.h>

/* Above this many voxels a triangle, a second pass costs little more than the writing that it overlaps. */
enum { VOXELS_PER_TRIANGLE_TO_STREAM = 96 };

static bool is_running(const vxl_region_walk *walk) {
    return walk->running.triangles > 0;
}

static void end_region(vxl_region_walk *walk) {
    if (is_running(walk) && walk->backend->calls->stop)
        walk->backend->calls->stop(walk->backend);
    vxl_region_free(&walk->running);
    walk->running_done = 0;
}

static void end_pass(vxl_region_walk *walk) {
    end_region(walk);
    while (walk->waiting_count > 0)
        vxl_region_free(&walk->waiting[--walk->waiting_count]);
}

void vxl_region_walk_end(vxl_region_walk *walk) {
    end_pass(walk);
    vxl_visibility_free(&walk->visibility);
}

static vxl_status rewind_volume(vxl_volume *volume) {
    vxl_region_walk *walk = (vxl_region_walk *)volume;
    /* Finding the first region again may cost a pass over the triangles. */
    if (!walk->has_moved)
        return VXL_OK;
    end_pass(walk);
    walk->has_moved = false;
    walk->done = 0;
    return vxl_region_whole(walk->context, &walk->placement, &walk->waiting[walk->waiting_count++]);
}

static vxl_status push_children(vxl_region_walk *walk, const vxl_region *region) {
    assert(walk->waiting_count + VXL_BLOCK_NODES <= VXL_COUNT_OF(walk->waiting));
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

static bool is_divisible(const vxl_region *region) {
    return region->cube.levels > VXL_BRICK_LEVELS;
}

/* Gives the back end the next region that is not too large for it, unless it has one or none is left. */
static vxl_status start_region(vxl_region_walk *walk, vxl_detail detail) {
    vxl_backend *backend = walk->backend;
    while (!is_running(walk) && walk->waiting_count > 0) {
        vxl_region region = walk->waiting[--walk->waiting_count];
        const vxl_want want = region.triangles > 0 ? vxl_want_of(walk->wanted, &region.cube) : VXL_WANTS_NONE;
        const bool is_large = region.expected_voxels > (double)backend->region_voxels ||
                              region.triangles > backend->region_triangles;
        if (want == VXL_WANTS_ALL && !(is_large && is_divisible(&region))) {
            walk->running = region;
            backend->region = &walk->running;
            backend->detail = detail;
            if (backend->calls->start)
                backend->calls->start(backend);
            break;
        }
        const vxl_status status = want == VXL_WANTS_NONE ? VXL_OK : push_children(walk, &region);
        vxl_region_free(&region);
        VXL_TRY(status);
    }
    return VXL_OK;
}

static vxl_status take_chunk(vxl_region_walk *walk, vxl_chunk *counts) {
    vxl_status status = walk->backend->calls->next(walk->context, walk->backend, counts, &walk->running_done);
    if (status == VXL_ERROR_LIMIT && is_divisible(&walk->running)) {
        *counts = (vxl_chunk){0};
        status = push_children(walk, &walk->running);
        end_region(walk);
    } else if (walk->running_done == 1) {
        walk->done += walk->running.share;
        end_region(walk);
    }
    return status;
}

vxl_status vxl_region_walk_found_nothing(const vxl_region_walk *walk) {
    if (walk->placement.has_alpha)
        return VXL_FAIL(walk->context, VXL_ERROR_EMPTY,
                        "the result would be empty: all of the model is cut away by its alpha, "
                        "which " VXL_NAME("opaque") " ignores, or lies outside the bounds");
    return VXL_FAIL(walk->context, VXL_ERROR_EMPTY,
                    "no part of the model lies within the bounds, so the result would be empty");
}

static vxl_status find_next(vxl_region_walk *walk, vxl_detail detail, vxl_chunk *counts) {
    vxl_context *context = walk->context;
    if (!walk->backend_has_scene) {
        if (walk->placement.visibility)
            VXL_TRY(vxl_visibility_draw(context, &walk->visibility));
        VXL_TRY(walk->backend->calls->set_scene(context, walk->backend, &walk->placement));
        walk->backend_has_scene = true;
    }
    walk->has_moved = true;
    while (counts->voxels == 0 && (is_running(walk) || walk->waiting_count > 0)) {
        VXL_TRY(vxl_progress(context, detail == VXL_COUNTS ? VXL_STAGE_COUNT : VXL_STAGE_VOXELIZE,
                             walk->done + walk->running_done * walk->running.share));
        VXL_TRY(start_region(walk, detail));
        if (is_running(walk))
            VXL_TRY(take_chunk(walk, counts));
    }
    walk->found_voxels |= counts->voxels > 0;
    return walk->found_voxels || walk->may_be_empty ? VXL_OK : vxl_region_walk_found_nothing(walk);
}

vxl_status vxl_region_walk_next(vxl_region_walk *walk, vxl_detail detail, vxl_chunk *counts) {
    const double start = vxl_seconds();
    *counts = (vxl_chunk){0};
    const vxl_status status = find_next(walk, detail, counts);
    walk->voxelize_seconds += vxl_seconds() - start;
    return status;
}

vxl_status vxl_region_walk_read(vxl_region_walk *walk, const vxl_surface_chunk **surface) {
    const double start = vxl_seconds();
    VXL_TRY(start_region(walk, walk->backend->detail)); /* a GPU goes on while this chunk is read and used */
    walk->voxelize_seconds += vxl_seconds() - start;
    return walk->backend->calls->read(walk->context, walk->backend, surface);
}

static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    vxl_region_walk *walk = (vxl_region_walk *)volume;
    VXL_TRY(vxl_region_walk_next(walk, detail, chunk));
    if (detail == VXL_COUNTS || chunk->voxels == 0)
        return VXL_OK;
    const vxl_surface_chunk *surface = NULL;
    VXL_TRY(vxl_region_walk_read(walk, &surface));
    *chunk = surface->chunk;
    return VXL_OK;
}

static vxl_status must_exceed(vxl_volume *volume, uint64_t bytes, bool *proven) {
    const vxl_region_walk *walk = (vxl_region_walk *)volume;
    *proven = false;
    if (walk->expected_voxels * VXL_BYTES_PER_VOXEL <= (double)bytes)
        return VXL_OK;
    return vxl_area_proves_larger(walk->context, &walk->placement, bytes, proven);
}

/* The bytes that keeping the whole result would take, or UINT64_MAX if voxelizing it again is better. */
static uint64_t bytes_to_hold(const vxl_region_walk *walk, const vxl_region *whole) {
    if (walk->backend->overlaps_writing &&
        whole->expected_voxels > VOXELS_PER_TRIANGLE_TO_STREAM * (double)whole->triangles)
        return UINT64_MAX;
    const double bytes_per_voxel =
        VXL_BYTES_PER_VOXEL / VXL_BLOCK_BYTES + (double)vxl_bytes_of_values(&walk->placement);
    return (uint64_t)vxl_min(whole->expected_voxels * bytes_per_voxel, 1e18);
}

vxl_status vxl_region_walk_begin(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                                 vxl_region_walk *walk) {
    *walk =
        (vxl_region_walk){.volume = {.rewind = rewind_volume, .next = next_chunk, .must_exceed = must_exceed},
                          .context = context,
                          .backend = backend,
                          .wanted = spec->wanted,
                          .has_moved = true,
                          .may_be_empty = spec->may_be_empty};
    VXL_TRY(vxl_place(context, spec, &walk->placement));
    if (vxl_needs_sides(&walk->placement))
        VXL_TRY(vxl_visibility_plan(context, spec, &walk->visibility));
    walk->placement.visibility = walk->visibility.side > 0 ? &walk->visibility : NULL;
    VXL_TRY(vxl_progress(context, VXL_STAGE_VOXELIZE, 0));
    VXL_TRY(rewind_volume(&walk->volume));
    memcpy(walk->volume.size, walk->placement.grid.size, sizeof walk->volume.size);
    memcpy(walk->volume.lattice.origin, walk->placement.grid.origin, sizeof walk->volume.lattice.origin);
    walk->volume.lattice.voxel_size = walk->placement.grid.voxel_size;
    walk->volume.lattice.metres_per_unit = spec->scene->origin.metres_per_unit;
    walk->volume.channels =
        VXL_WITH_COLOUR | walk->placement.channels | (walk->placement.has_ids ? VXL_WITH_ID : 0);
    walk->volume.id_names = walk->placement.has_ids ? spec->scene->id_names : NULL;
    walk->expected_voxels = walk->waiting[0].expected_voxels;
    walk->volume.bytes_to_hold = bytes_to_hold(walk, &walk->waiting[0]);
    return VXL_OK;
}
