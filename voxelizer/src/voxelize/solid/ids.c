#include "voxelize/solid/ids.h"

#include <stdlib.h>

#define NO_ID UINT32_MAX

static uint32_t cover_id(const vxl_labelled_volume *labelled) {
    return labelled->cover_count > 0 ? labelled->covers[labelled->cover_count - 1].id : NO_ID;
}

static void end_covers_before(vxl_labelled_volume *labelled, uint64_t cell) {
    while (labelled->cover_count > 0 && labelled->covers[labelled->cover_count - 1].last_cell < cell)
        labelled->cover_count--;
}

static bool is_leaf(const vxl_labelled_volume *labelled, const vxl_label *label) {
    return labelled->store.chunks.at[label->chunk].leaf != 0;
}

/* Passes the labels that come before the cube, and the leaves that hold all of it. */
static void move_to(vxl_labelled_volume *labelled, const vxl_cube *cube) {
    const uint64_t first_cell = vxl_morton_number(cube->corner);
    for (; labelled->next_label < labelled->labels.count; labelled->next_label++) {
        const vxl_label *label = &labelled->labels.at[labelled->next_label];
        if (label->first_cell > first_cell ||
            (label->first_cell == first_cell && (label->levels < cube->levels || !is_leaf(labelled, label))))
            break;
        end_covers_before(labelled, label->first_cell);
        if (is_leaf(labelled, label) && label->id < cover_id(labelled))
            labelled->covers[labelled->cover_count++] =
                (struct vxl_cover){label->first_cell + vxl_cells_in(label->levels) - 1, label->id};
    }
    end_covers_before(labelled, first_cell);
}

/* The labels within the cube that are lower than its cover. In a chunk they are the first, by rising id. */
static size_t count_rivals(const vxl_labelled_volume *labelled, uint64_t last_cell, size_t most) {
    size_t count = 0;
    for (size_t i = labelled->next_label;
         i < labelled->labels.count && labelled->labels.at[i].first_cell <= last_cell && count < most; i++)
        count += labelled->labels.at[i].id < cover_id(labelled);
    return count;
}

static void paint(uint32_t *painted, const vxl_leaves *leaves, uint32_t id) {
    for (size_t i = 0; i < leaves->count; i++) {
        uint32_t *cell = painted + vxl_place_in_chunk(&leaves->at[i]);
        for (const uint32_t *end = cell + vxl_cells_in(leaves->at[i].levels); cell < end; cell++)
            *cell = id;
    }
}

/* Alone, a part's texture may be sampled a rounding otherwise. Such a voxel goes with the one before it. */
static uint32_t id_or_none(const vxl_labelled_volume *labelled, uint32_t id, uint32_t neighbour) {
    return id != NO_ID ? id : labelled->is_solid ? 0 : neighbour;
}

static vxl_status add_painted_runs(vxl_labelled_volume *labelled, uint64_t first_cell, uint32_t lowest_id) {
    const vxl_leaves *leaves = &labelled->own_leaves;
    const uint32_t first_place = vxl_place_in_chunk(leaves->at);
    vxl_id_run run = {first_cell + first_place, 0,
                      id_or_none(labelled, labelled->painted[first_place], lowest_id)};
    for (size_t i = 0; i < leaves->count; i++) {
        uint64_t place = vxl_place_in_chunk(&leaves->at[i]);
        for (const uint64_t end = place + vxl_cells_in(leaves->at[i].levels); place < end; place++) {
            const uint32_t id = id_or_none(labelled, labelled->painted[place], run.id);
            if (id != run.id) {
                VXL_TRY(vxl_add_id_run(labelled->context, &labelled->ids.runs, run));
                run = (vxl_id_run){first_cell + place, 0, id};
            }
            run.last = first_cell + place;
        }
    }
    return vxl_add_id_run(labelled->context, &labelled->ids.runs, run);
}

static vxl_status label_cell_by_cell(vxl_labelled_volume *labelled, const vxl_chunk *chunk, size_t rivals) {
    const vxl_label *first = &labelled->labels.at[labelled->next_label];
    VXL_TRY(vxl_list_leaves(labelled->context, chunk, VXL_BY_LEAF, &labelled->own_leaves));
    paint(labelled->painted, &labelled->own_leaves, cover_id(labelled));
    while (rivals-- > 0) {
        VXL_TRY(vxl_store_list(&labelled->store, &labelled->store.chunks.at[first[rivals].chunk],
                               &labelled->label_leaves));
        paint(labelled->painted, &labelled->label_leaves, first[rivals].id);
    }
    return add_painted_runs(labelled, first->first_cell, first->id);
}

static void split_leaf(vxl_labelled_volume *labelled, const vxl_chunk *leaf) {
    for (uint32_t child = VXL_BLOCK_NODES; child-- > 0;) {
        const vxl_cube cube = vxl_child_cube(&leaf->cube, child);
        labelled->waiting[labelled->waiting_count++] = vxl_leaf_chunk(&cube, leaf->only_leaf);
    }
}

/* A leaf of several chunks is split where its ids differ, which bounds the runs of one chunk. */
static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    vxl_labelled_volume *labelled = (vxl_labelled_volume *)volume;
    if (labelled->waiting_count > 0)
        *chunk = labelled->waiting[--labelled->waiting_count];
    else
        VXL_TRY(vxl_next_chunk(&labelled->chunks, chunk));
    if (chunk->voxels == 0)
        return VXL_OK;
    const uint64_t first_cell = vxl_morton_number(chunk->cube.corner);
    move_to(labelled, &chunk->cube);
    while (chunk->cube.levels > labelled->chunks.levels &&
           count_rivals(labelled, first_cell + vxl_cells_in(chunk->cube.levels) - 1, 1) > 0) {
        split_leaf(labelled, chunk);
        *chunk = labelled->waiting[--labelled->waiting_count];
        move_to(labelled, &chunk->cube);
    }
    vxl_id_run all = {first_cell, first_cell + vxl_cells_in(chunk->cube.levels) - 1, cover_id(labelled)};
    const size_t rivals = count_rivals(labelled, all.last, SIZE_MAX);
    if (rivals > 1 || (rivals == 1 && labelled->is_solid))
        return label_cell_by_cell(labelled, chunk, rivals);
    all.id = rivals == 1 ? labelled->labels.at[labelled->next_label].id : id_or_none(labelled, all.id, 0);
    return vxl_add_id_run(labelled->context, &labelled->ids.runs, all);
}

static vxl_status rewind_chunks(vxl_volume *volume) {
    vxl_labelled_volume *labelled = (vxl_labelled_volume *)volume;
    labelled->next_label = labelled->cover_count = labelled->waiting_count = labelled->ids.runs.count = 0;
    return labelled->chunks.volume.rewind(&labelled->chunks.volume);
}

static bool is_spent(const vxl_volume *volume) {
    return ((const vxl_labelled_volume *)volume)->chunks.has_ended;
}

vxl_status vxl_labelled_begin(vxl_context *context, vxl_volume *whole, const vxl_subject *subject,
                              const vxl_selection *selection, double least_size, const vxl_output *beside,
                              vxl_labelled_volume *labelled) {
    *labelled = (vxl_labelled_volume){*whole,
                                      context,
                                      vxl_rechunk(context, whole, VXL_STAGE_VOXELIZE),
                                      {*selection->names, .is_streamed = true},
                                      vxl_store_for(context, whole, beside),
                                      .is_solid = subject->shape.solid != VXL_SOLID_NONE,
                                      .painted = malloc(vxl_cells_in(VXL_CHUNK_LEVELS) * sizeof(uint32_t))};
    labelled->volume.ids = &labelled->ids;
    labelled->volume.rewind = rewind_chunks;
    labelled->volume.next = next_chunk;
    labelled->volume.is_spent = is_spent;
    labelled->volume.must_exceed = NULL;
    return labelled->painted ? vxl_voxelize_ids(labelled, subject, selection, least_size)
                             : VXL_OUT_OF_MEMORY(context);
}

void vxl_labelled_end(vxl_labelled_volume *labelled) {
    vxl_rechunker_free(&labelled->chunks);
    vxl_store_free(&labelled->store);
    free(labelled->ids.runs.at);
    free(labelled->labels.at);
    free(labelled->own_leaves.at);
    free(labelled->label_leaves.at);
    free(labelled->painted);
}
