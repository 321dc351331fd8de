/* Runs a solid's steps in order: the proxy, the shell, the search for voids, and then the chunks. */
#include "voxelize/solid/solid.h"

#include "octree/octree.h"
#include "octree/operations.h"

#include <string.h>

/* The bytes that a solid's chunks take for each surface voxel, in masks and in each channel that varies. */
#define MASK_BYTES 0.5
#define LEAF_BYTES 7.0

/* Begins an enclosed solid that has markers for colours. */
static vxl_status begin_marked(vxl_context *context, vxl_backend *backend, vxl_voxel_spec spec,
                               vxl_solid_volume *solid) {
    spec.shape = (vxl_shape_options){
        .flags = spec.shape.flags & VXL_SHAPE_THIN, .solid = VXL_SOLID_ENCLOSED, .colour = VXL_COLOUR_MEAN};
    VXL_TRY(vxl_solid_begin(context, backend, &spec, solid));
    solid->options = (vxl_fill_options){.keeps_surface = true,
                                        .leaf_channels = VXL_WITH_COLOUR,
                                        .surface_colour = VXL_PROXY_SURFACE,
                                        .given.of[VXL_CHANNEL_COLOUR] = VXL_PROXY_INTERIOR};
    return VXL_OK;
}

/* Voxelizes the whole model coarsely if the bounds cut it, without warnings. */
static vxl_status build_proxy(vxl_solid_volume *solid) {
    const vxl_region_walk *walk = &solid->surface.walk;
    vxl_grid grid;
    /* A proxy needs no proxy of its own: it holds all of the model, even where rounding says otherwise. */
    if (!vxl_plan_proxy(&walk->placement, &solid->borders, &grid) || solid->is_proxy)
        return VXL_OK;
    vxl_solid_volume proxy;
    const vxl_log_fn log = walk->context->log;
    walk->context->log = NULL;
    vxl_status status = begin_marked(walk->context, walk->backend,
                                     (vxl_voxel_spec){walk->placement.scene, &grid, solid->shape}, &proxy);
    proxy.is_proxy = true;
    if (status == VXL_OK)
        status = vxl_octree_from_volume(walk->context, &proxy.volume, &solid->borders.proxy);
    walk->context->log = log;
    vxl_solid_end(&proxy);
    return status;
}

static vxl_status find_voids(vxl_solid_volume *solid) {
    VXL_TRY(vxl_scheduler_rewind(solid, VXL_FIND_VOIDS));
    for (;;) {
        vxl_fill_task *task = NULL;
        VXL_TRY(vxl_scheduler_next(solid, &task));
        if (!task)
            break;
        const vxl_cube *cube = &task->node.cube;
        const vxl_box box = vxl_cube_box(solid->borders.placement, cube, 0);
        uint8_t contacts = task->is_chunk ? 0 : vxl_contacts_of(&solid->borders, &box);
        vxl_components one = {{&contacts, 1}};
        VXL_TRY(vxl_connectivity_add(solid->context, &solid->voids, cube,
                                     task->is_chunk ? &task->components : &one));
    }
    if (vxl_mark_voids(&solid->voids) & VXL_MEETS_CUT && solid->borders.scale < 1)
        vxl_log(solid->context, VXL_LOG_NOTE,
                "a space that the bounds cut open was filled, since beyond them it has no opening wider than "
                "about %.0f cells",
                2 / solid->borders.scale);
    return VXL_OK;
}

vxl_status vxl_solid_prepare(vxl_solid_volume *solid) {
    if (solid->is_prepared)
        return VXL_OK;
    const bool encloses = solid->shape.solid == VXL_SOLID_ENCLOSED;
    solid->is_prepared = true;
    if (encloses)
        VXL_TRY(build_proxy(solid));
    VXL_TRY(vxl_shell_build(solid->context, &solid->surface.walk.placement,
                            encloses ? VXL_SHELL_FILLS_CAVITIES : 0, &solid->shell));
    return encloses ? find_voids(solid) : VXL_OK;
}

vxl_status vxl_find_void_cells(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                               vxl_octree **cells) {
    vxl_solid_volume solid;
    const vxl_log_fn log = context->log;
    context->log = NULL;
    vxl_status status = begin_marked(
        context, backend, (vxl_voxel_spec){spec->scene, spec->grid, spec->shape, .subgrid = spec->subgrid},
        &solid);
    if (status == VXL_OK)
        status = vxl_solid_prepare(&solid);
    solid.omits_inside = true;
    const vxl_bytes *marks = &solid.voids.marks;
    if (status == VXL_OK && marks->count > 0 && memchr(marks->at, true, marks->count))
        status = vxl_octree_from_volume(context, &solid.volume, cells);
    context->log = log;
    vxl_solid_end(&solid);
    return status;
}

static vxl_status rewind_solid(vxl_volume *volume) {
    ((vxl_solid_volume *)volume)->is_rewound = true;
    return VXL_OK;
}

static vxl_status explain_emptiness(const vxl_solid_volume *solid) {
    const vxl_region_walk *walk = &solid->surface.walk;
    if (!walk->found_voxels)
        return vxl_region_walk_found_nothing(walk);
    const char *cause = solid->shell.mesh.open_edges > 0 ? "is an open sheet, or thinner than a cell"
                        : vxl_is_cut(&walk->placement)
                            ? "is thinner than a cell within the bounds; use more cells or wider bounds"
                            : "is thinner than a cell; use more cells";
    return VXL_FAIL(walk->context, VXL_ERROR_EMPTY,
                    "the result would be empty: no cell's centre is inside the model, "
                    "which %s; " VXL_NAME("solid") " keeps its surface too",
                    cause);
}

static vxl_status find_next(vxl_solid_volume *solid, vxl_detail detail, vxl_chunk *chunk) {
    VXL_TRY(vxl_solid_prepare(solid));
    if (solid->is_rewound)
        VXL_TRY(vxl_scheduler_rewind(solid, detail == VXL_COUNTS ? VXL_COUNT_BLOCKS : VXL_MAKE_CHUNKS));
    solid->is_rewound = false;
    vxl_fill_task *task = NULL;
    do {
        VXL_TRY(vxl_scheduler_next(solid, &task));
        *chunk = task ? task->made.chunk : (vxl_chunk){0};
    } while (task && chunk->voxels == 0);
    solid->found_voxels |= chunk->voxels > 0;
    return solid->found_voxels || solid->may_be_empty ? VXL_OK : explain_emptiness(solid);
}

/* A pass keeps the detail that it began with, which is never less than is asked for later. */
static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    vxl_solid_volume *solid = (vxl_solid_volume *)volume;
    const double start = vxl_seconds();
    *chunk = (vxl_chunk){0};
    const vxl_status status = find_next(solid, detail, chunk);
    solid->seconds += vxl_seconds() - start;
    return status;
}

/* The surface's lower bound on size holds only if each of its voxels stays a leaf of its own. */
static vxl_status must_exceed(vxl_volume *volume, uint64_t bytes, bool *proven) {
    vxl_solid_volume *solid = (vxl_solid_volume *)volume;
    vxl_volume *surface = &solid->surface.walk.volume;
    *proven = false;
    return solid->options.keeps_surface && solid->options.leaf_channels
               ? surface->must_exceed(surface, bytes, proven)
               : VXL_OK;
}

vxl_status vxl_solid_begin(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                           vxl_solid_volume *solid) {
    assert(spec->shape.solid != VXL_SOLID_NONE);
    const vxl_volume volume = {.rewind = rewind_solid, .next = next_chunk, .must_exceed = must_exceed};
    *solid = (vxl_solid_volume){volume, spec->shape, context, .may_be_empty = spec->may_be_empty};
    vxl_region_walk *walk = &solid->surface.walk;
    VXL_TRY(vxl_region_walk_begin(context, backend, spec, walk));
    walk->may_be_empty = true;
    const uint32_t uniform_colour = walk->placement.uniform_colour;
    solid->options.keeps_surface = spec->shape.solid != VXL_SOLID_CENTRES;
    solid->options.given.of[VXL_CHANNEL_COLOUR] = uniform_colour;
    solid->options.leaf_channels = spec->shape.channels | (uniform_colour ? 0 : VXL_WITH_COLOUR);
    solid->traversal = (vxl_traversal){&walk->placement, &solid->shell};
    memcpy(solid->volume.size, walk->volume.size, sizeof solid->volume.size);
    solid->volume.lattice = walk->volume.lattice;
    solid->volume.channels = VXL_WITH_COLOUR | spec->shape.channels;
    solid->volume.bytes_to_hold = (uint64_t)vxl_min(
        walk->expected_voxels * (MASK_BYTES + LEAF_BYTES * vxl_count_bits(solid->options.leaf_channels)),
        1e18);
    return VXL_OK;
}

void vxl_solid_end(vxl_solid_volume *solid) {
    vxl_scheduler_free(solid);
    vxl_region_walk_end(&solid->surface.walk);
    vxl_connectivity_free(&solid->voids);
    vxl_octree_destroy(solid->borders.proxy);
    vxl_shell_free(&solid->shell);
}
