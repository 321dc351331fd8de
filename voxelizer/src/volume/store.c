#include "volume/store.h"

#include "base/arrays.h"
#include "volume/labels.h"

#include <float.h>
#include <math.h>

/* The list of so many chunks takes 1 GiB. A surface that fills the largest grid has about 4 million. */
enum { MOST_CHUNKS = 1 << 25 };
/* `must_exceed` assumes at most this many bytes of nodes for each voxel. */
enum { PROVEN_BYTES_PER_VOXEL = 11 };

static vxl_status too_many(vxl_context *context, const char *limit) {
    return VXL_FAIL(context, VXL_ERROR_LIMIT, "the result would exceed %s; use fewer cells, or write a .svoz",
                    limit);
}

static bool has_alpha(const vxl_chunk *chunk) {
    const uint32_t *colours = chunk->colour.by_leaf ? chunk->colour.by_leaf : &chunk->colour.uniform;
    const size_t count = chunk->colour.by_leaf ? vxl_count_leaves(chunk) : 1;
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++)
        found |= vxl_alpha_of_leaf(colours[i]) ^ VXL_LEAF_OPAQUE;
    return found != 0;
}

static bool has_finite_band(const vxl_store *store) {
    return store->band > 0 && isfinite(store->band);
}

static void survey_distances(vxl_store *store, const vxl_chunk *chunk) {
    const vxl_values *colours = &chunk->colour;
    const vxl_values *distances = &chunk->channels[VXL_CHANNEL_DISTANCE];
    const size_t count = vxl_count_leaves(chunk);
    store->has_colour = store->has_colour || vxl_value_of_leaf(colours, 0) != VXL_GREY_LEAF ||
                        (colours->by_leaf && !vxl_are_all_equal(colours->by_leaf, count));
    if (has_finite_band(store))
        return;
    const uint32_t *values = distances->by_leaf ? distances->by_leaf : &distances->uniform;
    int32_t farthest =
        (int32_t)vxl_value_of_float(store->farthest); /* magnitudes are in the order of their bits */
    for (size_t i = 0; i < (distances->by_leaf ? count : 1); i++)
        farthest = vxl_max_int(farthest, (int32_t)(values[i] & INT32_MAX));
    store->farthest = vxl_float_of_value((uint32_t)farthest);
}

double vxl_store_far_distance(const vxl_store *store) {
    const double far =
        has_finite_band(store) ? store->band * store->lattice.voxel_size : (double)store->farthest;
    return fmin(fmax(far, FLT_MIN), FLT_MAX);
}

vxl_status vxl_store_add(vxl_store *store, const vxl_chunk *given) {
    const vxl_store_limits *limits = &store->limits;
    vxl_chunk chunk = *given;
    store->voxels += chunk.voxels;
    store->leaves += vxl_count_leaves(&chunk);
    if ((limits->most_voxels && store->voxels > limits->most_voxels) ||
        (limits->most_leaves && store->leaves > limits->most_leaves))
        return too_many(store->context, limits->name);
    if (store->chunks.count == MOST_CHUNKS)
        return too_many(store->context, "the limit of 33,554,432 cubes of 64 cells a side that have a voxel");
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (!vxl_has_channel(store->channels, channel))
            chunk.channels[channel] =
                (vxl_values){.uniform = channel == VXL_CHANNEL_COLOUR ? VXL_GREY_LEAF : 0};
    }
    store->has_alpha = store->has_alpha || has_alpha(&chunk);
    store->id_bits |= vxl_value_of_leaf(&chunk.id, 0);
    for (size_t i = 0; chunk.id.by_leaf && i < vxl_count_leaves(&chunk); i++)
        store->id_bits |= chunk.id.by_leaf[i];
    if (vxl_has_channel(store->channels, VXL_CHANNEL_DISTANCE))
        survey_distances(store, &chunk);
    vxl_stored_chunk stored = {chunk.cube, vxl_is_one_leaf(&chunk) ? chunk.colour.uniform : 0,
                               .offset = vxl_spool_bytes(&store->spool)};
    if (!stored.leaf || store->channels > VXL_WITH_COLOUR) {
        stored.bytes = (uint32_t)vxl_packed_bytes(&chunk);
        void *room = NULL;
        VXL_TRY(vxl_spool_extend(&store->spool, stored.bytes, &room));
        vxl_pack_chunk(&chunk, room);
    }
    return VXL_APPEND(store->context, store->chunks, &stored, 1);
}

static vxl_status add_chunk(void *store, const vxl_chunk *chunk) {
    return vxl_store_add(store, chunk);
}

vxl_store vxl_store_for(vxl_context *context, const vxl_volume *volume, vxl_channel_set channels,
                        const vxl_output *output) {
    const bool is_placed = volume->lattice.voxel_size > 0;
    vxl_store store = {context,
                       .lattice = is_placed ? volume->lattice : (vxl_lattice){.voxel_size = 1},
                       .is_placed = is_placed,
                       .band = volume->band,
                       .channels = channels & volume->channels,
                       .id_names = volume->id_names,
                       .chunk_levels = vxl_chunk_levels(volume->size),
                       .spool = vxl_spool_beside(context, output)};
    memcpy(store.size, volume->size, sizeof store.size);
    return store;
}

static vxl_status label_chunk(void *labeller, const vxl_chunk *chunk) {
    return vxl_label_leaves(labeller, chunk);
}

vxl_status vxl_store_fill(vxl_store *store, vxl_volume *volume, const vxl_store_limits *limits) {
    store->limits = *limits;
    bool proven = limits->most_voxels > 0 && volume->voxels > limits->most_voxels;
    const uint64_t most = limits->most_voxels ? limits->most_voxels : limits->most_leaves;
    if (most > 0 && volume->voxels == 0 && volume->must_exceed)
        VXL_TRY(volume->must_exceed(volume, most * PROVEN_BYTES_PER_VOXEL, &proven));
    if (proven)
        return too_many(store->context, limits->name);
    if (!store->has_ids_by_leaf || !vxl_has_channel(store->channels, VXL_CHANNEL_ID))
        return vxl_visit_chunks(store->context, volume, VXL_STAGE_BUILD, add_chunk, store);
    vxl_labeller labeller = {store->context, add_chunk, store};
    const vxl_status status =
        vxl_visit_chunks(store->context, volume, VXL_STAGE_BUILD, label_chunk, &labeller);
    vxl_labeller_free(&labeller);
    return status;
}

void vxl_store_free(vxl_store *store) {
    vxl_spool_free(&store->spool);
    VXL_FREE_ALL(store->chunks.at, store->read_back.at);
}

static int compare_with_chunk(const void *cell, const void *chunk) {
    const vxl_cube *cube = &((const vxl_stored_chunk *)chunk)->cube;
    if (vxl_cube_holds(cube, cell))
        return 0;
    return vxl_morton_number(cell) < vxl_morton_number(cube->corner) ? -1 : 1;
}

const vxl_stored_chunk *vxl_store_find(const vxl_store *store, const uint32_t cell[3]) {
    if (store->chunks.count == 0 || cell[0] >= store->size[0] || cell[1] >= store->size[1] ||
        cell[2] >= store->size[2])
        return NULL;
    return bsearch(cell, store->chunks.at, store->chunks.count, sizeof *store->chunks.at, compare_with_chunk);
}

vxl_chunk vxl_chunk_in_memory(const vxl_store *store, const vxl_stored_chunk *stored) {
    if (stored->bytes == 0)
        return vxl_leaf_chunk(&stored->cube, stored->leaf);
    assert(stored->offset >= store->spool.spilled.bytes);
    return vxl_unpack_chunk(store->spool.tail.at + (stored->offset - store->spool.spilled.bytes));
}

vxl_status vxl_store_read_into(const vxl_store *store, const vxl_stored_chunk *stored, vxl_bytes *buffer,
                               vxl_chunk *chunk) {
    const void *packed = NULL;
    if (stored->bytes > 0)
        VXL_TRY(vxl_spool_view(&store->spool, stored->offset, stored->bytes, buffer, &packed));
    *chunk = packed ? vxl_unpack_chunk(packed) : vxl_leaf_chunk(&stored->cube, stored->leaf);
    return VXL_OK;
}

vxl_status vxl_store_read(vxl_store *store, const vxl_stored_chunk *stored, vxl_chunk *chunk) {
    return vxl_store_read_into(store, stored, &store->read_back, chunk);
}

vxl_status vxl_store_list(vxl_store *store, const vxl_stored_chunk *stored, vxl_leaves *leaves) {
    vxl_chunk chunk;
    VXL_TRY(vxl_store_read(store, stored, &chunk));
    VXL_TRY(vxl_list_leaves(store->context, &chunk, VXL_CHANNEL_COLOUR, VXL_BY_LEAF, leaves));
    return vxl_poll(store->context);
}

static vxl_status visit_all(vxl_store *store, vxl_channel_set channels, vxl_list_unit unit, vxl_pass pass,
                            vxl_listed_chunk_fn visit, void *user, vxl_listed_chunk *listed) {
    uint64_t done = 0;
    for (const vxl_stored_chunk *stored = store->chunks.at; stored < VXL_END(store->chunks); stored++) {
        vxl_chunk whole;
        VXL_TRY(vxl_store_read(store, stored, &whole));
        const uint32_t cuts = unit == VXL_BY_CELL ? whole.cube.levels - store->chunk_levels : 0;
        for (uint64_t part = 0; part < vxl_cells_in(cuts); part++) {
            const vxl_chunk chunk = cuts > 0 ? vxl_part_of_leaf(whole, cuts, part) : whole;
            VXL_TRY(vxl_list_chunk(store->context, &chunk, channels, unit, listed));
            VXL_TRY(visit(user, listed));
            done += listed->leaves.count;
            VXL_TRY(vxl_pass_progress(store->context, pass, done,
                                      unit == VXL_BY_CELL ? store->voxels : store->leaves));
        }
    }
    return VXL_OK;
}

vxl_status vxl_store_visit_channels(vxl_store *store, vxl_channel_set channels, vxl_list_unit unit,
                                    vxl_pass pass, vxl_listed_chunk_fn visit, void *user) {
    vxl_listed_chunk listed = {0};
    const vxl_status status = visit_all(store, channels, unit, pass, visit, user, &listed);
    vxl_listed_chunk_free(&listed);
    return status;
}
