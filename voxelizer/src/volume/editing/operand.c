#include "volume/editing/operand.h"

#include "base/arrays.h"
#include "base/text.h"
#include "volume/voxels.h"

/* A DAG's shared subtrees are written out, and a small file can stand for any number of them. */
#define MOST_UNSHARED_BYTES ((uint64_t)64 << 30)

vxl_status vxl_read_stored(const vxl_store *store, const vxl_stored_chunk *stored, vxl_bytes *buffer,
                           vxl_chunk *chunk) {
    vxl_store silent = *store;
    silent.context = silent.spool.context = NULL;
    return vxl_store_read_into(&silent, stored, buffer, chunk);
}

vxl_status vxl_explain_reading(const vxl_editing *editing, vxl_status status) {
    if (status == VXL_OK || status == VXL_CANCELLED)
        return status;
    return status == VXL_ERROR_MEMORY ? VXL_OUT_OF_MEMORY(editing->context)
                                      : VXL_FAIL(editing->context, status,
                                                 "cannot read the scratch file beside %s", editing->output);
}

static vxl_status rewind_chunks(vxl_volume *volume) {
    ((vxl_operand *)volume)->next = 0;
    return VXL_OK;
}

static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    vxl_operand *operand = (vxl_operand *)volume;
    *chunk = (vxl_chunk){0};
    if (operand->next == operand->store->chunks.count)
        return VXL_OK;
    const vxl_stored_chunk *stored = &operand->store->chunks.at[operand->next++];
    return vxl_explain_reading(&(vxl_editing){operand->own.context, .output = operand->beside.path},
                               vxl_read_stored(operand->store, stored, &operand->read_back, chunk));
}

void vxl_operand_free(vxl_operand *operand) {
    if (!operand)
        return;
    vxl_store_free(&operand->own);
    vxl_id_names_free(&operand->id_names);
    VXL_FREE_ALL(operand->beside.file.target, operand->read_back.at, operand);
}

static void close_volume(vxl_volume *volume) {
    vxl_operand_free((vxl_operand *)volume);
}

vxl_status vxl_new_operand(const vxl_editing *editing, const vxl_volume *like, vxl_operand **operand) {
    VXL_TRY(VXL_ALLOCATE(editing->context, *operand, 1));
    vxl_operand *made = *operand;
    *made = (vxl_operand){vxl_volume_like(like), &made->own};
    made->volume.id_names = &made->id_names;
    made->volume.bytes_to_hold = UINT64_MAX;
    made->volume.rewind = rewind_chunks;
    made->volume.next = next_chunk;
    made->volume.close = close_volume;
    if (editing->output && !(made->beside.file.target = vxl_new_text("%s", editing->output)))
        return VXL_OUT_OF_MEMORY(editing->context);
    made->beside.path = made->beside.file.target;
    made->own = vxl_store_for(editing->context, &made->volume, like->channels,
                              editing->output ? &made->beside : NULL);
    return vxl_copy_id_names(editing->context, like->id_names, &made->id_names);
}

typedef struct loader {
    vxl_store *store;
    const vxl_cell_box *wanted;
} loader;

static vxl_status add_if_wanted(void *user, const vxl_chunk *chunk) {
    const loader *load = user;
    return !load->wanted || vxl_cube_meets(&chunk->cube, load->wanted) ? vxl_store_add(load->store, chunk)
                                                                       : VXL_OK;
}

vxl_status vxl_load_operand(const vxl_editing *editing, vxl_volume *input, const vxl_cell_box *wanted,
                            vxl_operand **operand) {
    bool is_too_large = false;
    if (input->key_of && input->must_exceed)
        VXL_TRY(input->must_exceed(input, MOST_UNSHARED_BYTES, &is_too_large));
    if (is_too_large)
        return VXL_FAIL(
            editing->context, VXL_ERROR_LIMIT,
            "%s: operations write out shared subtrees, and these would exceed the limit of 64 GiB "
            "of nodes; convert it to a coarser level first",
            editing->name);
    VXL_TRY(vxl_new_operand(editing, input, operand));
    vxl_operand *made = *operand;
    if (vxl_voxels_of(input))
        made->store = &vxl_voxels_of(input)->store;
    else
        VXL_TRY(vxl_visit_chunks(editing->context, input, VXL_STAGE_BUILD, add_if_wanted,
                                 &(loader){&made->own, wanted}));
    made->volume.voxels = made->store->voxels;
    return VXL_OK;
}

/* Lowers the margins to the cube's own, and returns whether any was greater. */
static bool lower_margins(const vxl_cube *cube, const uint32_t size[3], uint32_t margins[3][2]) {
    bool is_lower = false;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t end = (uint32_t)vxl_min_size(cube->corner[axis] + (1U << cube->levels), size[axis]);
        const uint32_t own[2] = {cube->corner[axis], size[axis] - end};
        for (int side = 0; side < 2; side++) {
            is_lower |= own[side] < margins[axis][side];
            margins[axis][side] = (uint32_t)vxl_min_size(margins[axis][side], own[side]);
        }
    }
    return is_lower;
}

static vxl_status measure_chunks(const vxl_store *store, double below, vxl_bytes *buffer, vxl_leaves *leaves,
                                 uint32_t margins[3][2]) {
    for (const vxl_stored_chunk *stored = store->chunks.at; stored < VXL_END(store->chunks); stored++) {
        uint32_t tried_margins[3][2];
        memcpy(tried_margins, margins, sizeof tried_margins);
        if (!lower_margins(&stored->cube, store->size, tried_margins))
            continue;
        vxl_chunk chunk;
        VXL_TRY(vxl_read_stored(store, stored, buffer, &chunk));
        VXL_TRY(vxl_list_leaves(NULL, &chunk, VXL_CHANNEL_DISTANCE, VXL_BY_LEAF, leaves));
        for (size_t i = 0; i < leaves->count; i++) {
            const vxl_cube cube = vxl_cube_of_leaf(leaves, &leaves->at[i]);
            if (vxl_float_of_value(leaves->at[i].value) < below)
                lower_margins(&cube, store->size, margins);
        }
    }
    return VXL_OK;
}

vxl_status vxl_find_margins(const vxl_editing *editing, const vxl_operand *operand, uint32_t most,
                            double below, uint32_t margins[3][2]) {
    for (int axis = 0; axis < 3; axis++)
        margins[axis][0] = margins[axis][1] = most;
    vxl_bytes buffer = {0};
    vxl_leaves leaves = {0};
    const vxl_status status = measure_chunks(operand->store, below, &buffer, &leaves, margins);
    VXL_FREE_ALL(buffer.at, leaves.at);
    return vxl_explain_reading(editing, status);
}

vxl_volume vxl_volume_in_box(const vxl_volume *volume, const vxl_cell_box *box) {
    vxl_volume moved = vxl_volume_like(volume);
    for (int axis = 0; axis < 3; axis++) {
        moved.size[axis] = (uint32_t)(box->high[axis] - box->low[axis]);
        moved.lattice.origin[axis] += box->low[axis] * moved.lattice.voxel_size;
    }
    return moved;
}
