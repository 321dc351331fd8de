#include "formats/arrays/gathered.h"

#include "base/arrays.h"
#include "formats/formats.h"
#include "platform/workspace.h"

vxl_spool vxl_spool_for_reading(const vxl_gathered_volume *own) {
    return vxl_spool_beside(own->context, own->may_use_disk ? &own->scratch : NULL);
}

vxl_status vxl_begin_gathering(vxl_gathered_volume *own, vxl_channel_set channels) {
    vxl_store_free(&own->store);
    own->volume.channels = channels | VXL_WITH_COLOUR;
    own->store =
        vxl_store_for(own->context, &own->volume, own->volume.channels, vxl_spool_for_reading(own).beside);
    return vxl_cell_grid_use(own->context, &own->grid, channels);
}

vxl_status vxl_gather_cells(vxl_gathered_volume *own, const uint32_t cell[3]) {
    const vxl_cube cube = vxl_cube_around(cell, own->store.chunk_levels);
    vxl_chunk chunk;
    VXL_TRY(vxl_take_cells(own->context, &own->grid, &cube, cube.levels < vxl_levels_for(own->volume.size),
                           &chunk));
    VXL_TRY(chunk.voxels > 0 ? vxl_store_add(&own->store, &chunk) : VXL_OK);
    return vxl_poll(own->context);
}

/* Chunks in one cube stay in the order in which they came. A plain leaf takes no bytes, so it shares its
 * offset with the chunk after it. */
static int compare_chunks(const void *a, const void *b) {
    const vxl_stored_chunk *one = a;
    const vxl_stored_chunk *other = b;
    const int order =
        vxl_compare_numbers(vxl_morton_number(one->cube.corner), vxl_morton_number(other->cube.corner));
    return order != 0 ? order
                      : vxl_compare_numbers(2 * one->offset + (one->bytes > 0),
                                            2 * other->offset + (other->bytes > 0));
}

static vxl_status put_back(vxl_gathered_volume *own, const vxl_stored_chunk *stored,
                           vxl_listed_chunk *listed) {
    vxl_chunk chunk;
    VXL_TRY(vxl_store_read(&own->store, stored, &chunk));
    VXL_TRY(vxl_list_chunk(own->context, &chunk, own->store.channels, VXL_BY_CELL, listed));
    for (size_t i = 0; i < listed->leaves.count; i++)
        vxl_copy_cell(&own->grid, listed, i);
    return vxl_poll(own->context);
}

/* Sorts the chunks, and joins those that share a cube. */
static vxl_status join_chunks(vxl_gathered_volume *own, vxl_listed_chunk *listed) {
    vxl_store *store = &own->store;
    VXL_SORT(store->chunks, compare_chunks);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < store->chunks.count; first = end) {
        const vxl_cube cube = store->chunks.at[first].cube;
        while (end < store->chunks.count && vxl_cube_holds(&cube, store->chunks.at[end].cube.corner))
            end++;
        for (size_t i = first; end - first > 1 && i < end; i++)
            VXL_TRY(put_back(own, &store->chunks.at[i], listed));
        VXL_TRY(end - first > 1 ? vxl_gather_cells(own, cube.corner) : VXL_OK);
        store->chunks.at[kept++] = store->chunks.at[end - first > 1 ? --store->chunks.count : first];
    }
    store->chunks.count = kept;
    return VXL_OK;
}

static vxl_status count_chunks(vxl_gathered_volume *own) {
    vxl_tree_counts counts = {vxl_levels_for(own->volume.size)};
    for (size_t i = 0; i < own->store.chunks.count; i++) {
        vxl_chunk chunk;
        VXL_TRY(vxl_store_read(&own->store, &own->store.chunks.at[i], &chunk));
        VXL_TRY(vxl_poll(own->context));
        vxl_count_chunk(&counts, &chunk);
    }
    own->volume.voxels = counts.voxels;
    memcpy(own->volume.blocks, counts.blocks, sizeof counts.blocks);
    own->volume.blocks[0] = 1; /* even an empty tree has its first block */
    return VXL_OK;
}

static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    vxl_gathered_volume *own = (vxl_gathered_volume *)volume;
    *chunk = (vxl_chunk){0};
    if (own->next < own->store.chunks.count)
        VXL_TRY(vxl_store_read(&own->store, &own->store.chunks.at[own->next++], chunk));
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (!vxl_has_channel(volume->channels, channel)) /* the reader may have dropped one at the end */
            chunk->channels[channel] = (vxl_values){0};
    }
    return VXL_OK;
}

static vxl_status rewind_chunks(vxl_volume *volume) {
    ((vxl_gathered_volume *)volume)->next = 0;
    return VXL_OK;
}

static void close_volume(vxl_volume *volume) {
    vxl_gathered_volume *own = (vxl_gathered_volume *)volume;
    vxl_store_free(&own->store);
    vxl_cell_grid_free(&own->grid);
    vxl_id_names_free(&own->names);
    VXL_FREE_ALL(own->scratch.file.target, own);
}

vxl_status vxl_open_gathered(vxl_context *context, const vxl_input *input, const char *path,
                             vxl_gather_fn *read, vxl_volume **volume) {
    vxl_gathered_volume *own = NULL;
    VXL_TRY(VXL_ALLOCATE(context, own, 1));
    own->volume = (vxl_volume){.id_names = &own->names,
                               .bytes_to_hold = UINT64_MAX,
                               .rewind = rewind_chunks,
                               .next = next_chunk,
                               .close = close_volume};
    own->context = context;
    own->path = path;
    own->may_use_disk = !input->data;
    *volume = &own->volume;
    own->scratch.path = own->scratch.file.target =
        vxl_new_text("%s/(a scratch file; TMPDIR names another place)", vxl_temporary_folder());
    if (!own->scratch.path)
        return VXL_OUT_OF_MEMORY(context);
    VXL_TRY(vxl_name_invalid_file(context, path, read(input, own)));
    vxl_listed_chunk listed = {0};
    const vxl_status status = join_chunks(own, &listed);
    vxl_listed_chunk_free(&listed);
    VXL_TRY(status);
    if (!vxl_has_channel(own->volume.channels, VXL_CHANNEL_ID))
        vxl_id_names_free(&own->names);
    if (!vxl_has_channel(own->volume.channels, VXL_CHANNEL_DISTANCE))
        own->volume.band = 0;
    VXL_TRY(vxl_cell_grid_use(context, &own->grid, 0));
    return count_chunks(own);
}
