/* Stores each id's solid, and labels the whole solid from those, cell by cell only where ids meet. */
#include "voxelize/solid/ids.h"

#include "scene/instances.h"
#include "voxelize/cpu/backend.h"
#include "voxelize/solid/solid.h"

#include <stdlib.h>

/* A rank is an id less 1. The least rank wins, so id 0, which means none, loses to all. */
#define NO_RANK UINT32_MAX

typedef struct vxl_id_chunk {
    vxl_cell_range cells;
    uint32_t rank;
    size_t stored;
} id_chunk;

/* What filling each id's solid needs. It runs on the CPU back end, which changes scene at no cost. */
typedef struct id_pass {
    vxl_solid_ids *ids;
    vxl_backend *backend;
    vxl_scene scene; /* with one id's instances */
    uint64_t *order; /* by instance: its id << 32 | its number */
    vxl_mesh_memo *memos;
} id_pass;

static vxl_status store_solid(id_pass *work, vxl_voxel_spec spec, uint32_t id) {
    vxl_solid_ids *ids = work->ids;
    const size_t first = ids->store.chunks.count;
    spec.scene = &work->scene;
    spec.is_colourless = spec.may_be_empty = true;
    spec.shape.colour = VXL_COLOUR_MEAN;
    spec.shape.channels = 0;
    vxl_solid_volume solid;
    vxl_status status = vxl_solid_begin(ids->context, work->backend, &spec, &solid);
    if (status == VXL_OK)
        status = vxl_store_fill(&ids->store, &solid.volume, &(vxl_store_limits){0});
    vxl_solid_end(&solid);
    for (size_t i = first; i < ids->store.chunks.count && status == VXL_OK; i++)
        status = VXL_PUSH(ids->context, ids->id_chunks,
                          (id_chunk){vxl_cells_of(&ids->store.chunks.at[i].cube), id - 1, i});
    return status;
}

static bool comes_near_grid(const vxl_volume *grid, const vxl_bounds *bounds, uint32_t up) {
    double box[2][3];
    vxl_upright_bounds(bounds, up, box);
    bool is_near = true;
    for (int axis = 0; axis < 3; axis++)
        is_near &=
            (box[1][axis] - grid->lattice.origin[axis]) / grid->lattice.voxel_size > -1 &&
            (box[0][axis] - grid->lattice.origin[axis]) / grid->lattice.voxel_size < grid->size[axis] + 1;
    return is_near;
}

static vxl_status store_solids(id_pass *work, const vxl_voxel_spec *spec) {
    const vxl_scene *whole = spec->scene;
    const size_t count = whole->instances.count;
    vxl_scene *scene = &work->scene;
    vxl_context *context = work->ids->context;
    VXL_TRY(VXL_ALLOCATE(context, scene->instances.at, count));
    VXL_TRY(VXL_ALLOCATE(context, work->order, count));
    VXL_TRY(VXL_ALLOCATE(context, work->memos, whole->meshes.count));
    VXL_TRY(vxl_cpu_open(context, NULL, &work->backend));
    for (uint32_t i = 0; i < count; i++)
        work->order[i] = (uint64_t)vxl_id_of_instance(whole, i) << 32 | i;
    qsort(work->order, count, sizeof *work->order, vxl_compare_keys);
    for (size_t i = 0; i < count;) {
        const uint32_t id = (uint32_t)(work->order[i] >> 32);
        scene->instances.count = 0;
        scene->totals = (vxl_totals){.bounds = VXL_NO_BOUNDS, .float_step = whole->origin.step};
        for (; i < count && work->order[i] >> 32 == id; i++) {
            const vxl_instance *instance = &whole->instances.at[(uint32_t)work->order[i]];
            scene->instances.at[scene->instances.count++] = *instance;
            vxl_instance_measure(scene, instance, &work->memos[instance->mesh]);
        }
        const bool is_near = comes_near_grid(&work->ids->volume, &scene->totals.bounds, spec->grid->up);
        scene->totals.bounds = whole->totals.bounds; /* for the same treatment of borders */
        if (id != 0 && scene->totals.usable_triangles > 0 && is_near)
            VXL_TRY(store_solid(work, *spec, id));
    }
    return VXL_OK;
}

static int compare_id_chunks(const void *a, const void *b) {
    const id_chunk *one = a;
    const id_chunk *other = b;
    return one->cells.first != other->cells.first ? vxl_compare_numbers(one->cells.first, other->cells.first)
           : one->cells.end != other->cells.end   ? vxl_compare_numbers(other->cells.end, one->cells.end)
                                                  : vxl_compare_numbers(one->rank, other->rank);
}

static vxl_status fill_each_id(vxl_solid_ids *ids, const vxl_voxel_spec *spec) {
    id_pass work = {ids, .scene = *spec->scene};
    const vxl_log_fn log = ids->context->log;
    ids->context->log = NULL; /* the whole solid gives the warnings */
    const vxl_status status = store_solids(&work, spec);
    ids->context->log = log;
    if (work.backend)
        work.backend->calls->destroy(work.backend);
    for (size_t i = 0; work.memos && i < spec->scene->meshes.count; i++)
        vxl_extremes_free(&work.memos[i].extremes);
    VXL_FREE_ALL(work.memos, work.order, work.scene.instances.at);
    VXL_SORT(ids->id_chunks, compare_id_chunks);
    return status;
}

static uint32_t enclosing_rank(const vxl_solid_ids *ids) {
    return ids->enclosing_count > 0 ? ids->enclosing[ids->enclosing_count - 1].rank : NO_RANK;
}

static void pop_leaves_before(vxl_solid_ids *ids, uint64_t cell) {
    while (ids->enclosing_count > 0 && ids->enclosing[ids->enclosing_count - 1].end <= cell)
        ids->enclosing_count--;
}

/* Skips the ids' chunks that start before these cells, and stacks the leaves that hold all of them. */
static void move_to(vxl_solid_ids *ids, vxl_cell_range cells) {
    for (; ids->next_id_chunk < ids->id_chunks.count; ids->next_id_chunk++) {
        const id_chunk *chunk = &ids->id_chunks.at[ids->next_id_chunk];
        const bool is_leaf = ids->store.chunks.at[chunk->stored].leaf != 0;
        if (chunk->cells.first > cells.first ||
            (chunk->cells.first == cells.first && (chunk->cells.end < cells.end || !is_leaf)))
            break;
        pop_leaves_before(ids, chunk->cells.first);
        if (is_leaf && chunk->rank < enclosing_rank(ids))
            ids->enclosing[ids->enclosing_count++] =
                (struct vxl_enclosing_leaf){chunk->cells.end, chunk->rank};
    }
    pop_leaves_before(ids, cells.first);
}

/* Counts, up to `most`, the ids' chunks within these cells whose id is less than the enclosing leaf's. Within
 * a standard chunk, they are the next ones in the list. */
static size_t count_lesser(const vxl_solid_ids *ids, vxl_cell_range cells, size_t most) {
    size_t count = 0;
    for (size_t i = ids->next_id_chunk;
         i < ids->id_chunks.count && ids->id_chunks.at[i].cells.first < cells.end && count < most; i++)
        count += ids->id_chunks.at[i].rank < enclosing_rank(ids);
    return count;
}

static void set_cells(uint32_t *cell_ids, const vxl_leaves *leaves, uint32_t id) {
    for (size_t i = 0; i < leaves->count; i++) {
        uint32_t *cell = cell_ids + vxl_place_in_chunk(&leaves->at[i]);
        for (const uint32_t *end = cell + vxl_cells_in(leaves->at[i].levels); cell < end; cell++)
            *cell = id;
    }
}

/* Writes the ids of the next `lesser` chunks over the enclosing leaf's, the least last, and makes runs. */
static vxl_status label_cell_by_cell(vxl_solid_ids *ids, const vxl_chunk *chunk, size_t lesser) {
    const id_chunk *first = &ids->id_chunks.at[ids->next_id_chunk];
    const vxl_leaves *leaves = &ids->own_leaves;
    VXL_TRY(vxl_list_leaves(ids->context, chunk, VXL_CHANNEL_COLOUR, VXL_BY_LEAF, &ids->own_leaves));
    set_cells(ids->cell_ids, leaves, enclosing_rank(ids) + 1);
    while (lesser-- > 0) {
        VXL_TRY(vxl_store_list(&ids->store, &ids->store.chunks.at[first[lesser].stored], &ids->id_leaves));
        set_cells(ids->cell_ids, &ids->id_leaves, first[lesser].rank + 1);
    }
    for (size_t i = 0; i < leaves->count; i++) {
        uint64_t place = vxl_place_in_chunk(&leaves->at[i]);
        for (const uint64_t end = place + vxl_cells_in(leaves->at[i].levels); place < end; place++) {
            const vxl_label_run cell = {first->cells.first + place, first->cells.first + place,
                                        ids->cell_ids[place]};
            if (ids->runs.count > 0 && ids->runs.at[ids->runs.count - 1].value == cell.value)
                ids->runs.at[ids->runs.count - 1].last = cell.last;
            else
                VXL_TRY(VXL_APPEND(ids->context, ids->runs, &cell, 1));
        }
    }
    return VXL_OK;
}

/* A leaf larger than a standard chunk is split until each part has one id or has that size. */
static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    vxl_solid_ids *ids = (vxl_solid_ids *)volume;
    if (ids->waiting_count == 0)
        VXL_TRY(vxl_next_chunk(&ids->chunks, &ids->waiting[ids->waiting_count++]));
    *chunk = ids->waiting[--ids->waiting_count];
    if (chunk->voxels == 0)
        return VXL_OK;
    const vxl_cell_range cells = vxl_cells_of(&chunk->cube);
    const bool is_large = chunk->cube.levels > ids->chunks.levels;
    move_to(ids, cells);
    const size_t lesser = count_lesser(ids, cells, is_large ? 1 : SIZE_MAX);
    if (is_large && lesser > 0) {
        for (uint32_t child = VXL_BLOCK_NODES; child-- > 0;)
            ids->waiting[ids->waiting_count++] = vxl_part_of_leaf(*chunk, 1, child);
        return next_chunk(volume, detail, chunk);
    }
    ids->runs.count = 0;
    const vxl_label_run whole = {cells.first, cells.end - 1, enclosing_rank(ids) + 1};
    VXL_TRY(lesser > 0 ? label_cell_by_cell(ids, chunk, lesser)
                       : vxl_append_run(ids->context, &ids->runs, whole));
    chunk->id.runs = vxl_runs_in(&ids->runs);
    return VXL_OK;
}

static vxl_status rewind_chunks(vxl_volume *volume) {
    vxl_solid_ids *ids = (vxl_solid_ids *)volume;
    ids->next_id_chunk = ids->enclosing_count = ids->waiting_count = 0;
    return vxl_rechunker_rewind(&ids->chunks);
}

vxl_status vxl_solid_ids_begin(vxl_context *context, vxl_volume *solid, const vxl_voxel_spec *spec,
                               vxl_solid_ids *ids) {
    *ids = (vxl_solid_ids){vxl_volume_like(solid), context, vxl_rechunk(context, solid, VXL_STAGE_VOXELIZE),
                           vxl_store_for(context, solid, 0, spec->scratch),
                           .cell_ids = malloc(vxl_cells_in(VXL_CHUNK_LEVELS) * sizeof(uint32_t))};
    ids->volume.channels |= VXL_WITH_ID;
    ids->volume.id_names = spec->scene->id_names;
    ids->volume.rewind = rewind_chunks;
    ids->volume.next = next_chunk;
    return ids->cell_ids ? fill_each_id(ids, spec) : VXL_OUT_OF_MEMORY(context);
}

void vxl_solid_ids_end(vxl_solid_ids *ids) {
    if (!ids->context)
        return;
    vxl_rechunker_free(&ids->chunks);
    vxl_store_free(&ids->store);
    VXL_FREE_ALL(ids->runs.at, ids->id_chunks.at, ids->own_leaves.at, ids->id_leaves.at, ids->cell_ids);
}
