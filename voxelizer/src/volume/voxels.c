#include "volume/voxels.h"

#include <stdlib.h>
#include <string.h>

void vxl_voxels_destroy(vxl_voxels *voxels) {
    if (!voxels)
        return;
    vxl_store_free(&voxels->store);
    vxl_id_names_free(&voxels->id_names);
    free(voxels->voxels_before);
    free(voxels);
}

static vxl_status fill(vxl_context *context, vxl_volume *volume, vxl_voxels *voxels) {
    vxl_store *store = &voxels->store;
    VXL_TRY(vxl_store_fill(store, volume, &(vxl_store_limits){0}));
    store->context = store->spool.context = NULL;
    if (!(voxels->voxels_before = calloc(store->chunks.count + 1, sizeof(uint64_t))))
        return VXL_OUT_OF_MEMORY(context);
    for (size_t i = 0; i < store->chunks.count; i++)
        voxels->voxels_before[i + 1] =
            voxels->voxels_before[i] + vxl_chunk_in_memory(store, &store->chunks.at[i]).voxels;
    return vxl_copy_id_names(context, volume->id_names, &voxels->id_names);
}

vxl_status vxl_voxels_from_volume(vxl_context *context, vxl_volume *volume, vxl_voxels **voxels) {
    vxl_voxels *made = malloc(sizeof *made);
    if (!made)
        return VXL_OUT_OF_MEMORY(context);
    *made = (vxl_voxels){vxl_store_for(context, volume, volume->channels, NULL)};
    const vxl_status status = fill(context, volume, made);
    if (status == VXL_OK)
        *voxels = made;
    else
        vxl_voxels_destroy(made);
    return status;
}

static vxl_status rewind_chunks(vxl_volume *volume) {
    ((vxl_held_volume *)volume)->next = 0;
    return VXL_OK;
}

static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    vxl_held_volume *held = (vxl_held_volume *)volume;
    const vxl_store *store = held->store;
    *chunk = held->next < store->chunks.count ? vxl_chunk_in_memory(store, &store->chunks.at[held->next++])
                                              : (vxl_chunk){0};
    return VXL_OK;
}

vxl_held_volume vxl_voxels_as_volume(const vxl_voxels *voxels) {
    const vxl_store *store = &voxels->store;
    vxl_held_volume held = {{.lattice = store->is_placed ? store->lattice : (vxl_lattice){{0}},
                             .channels = store->channels,
                             .id_names = &voxels->id_names,
                             .voxels = store->voxels,
                             .bytes_to_hold = UINT64_MAX,
                             .rewind = rewind_chunks,
                             .next = next_chunk},
                            store};
    memcpy(held.volume.size, store->size, sizeof store->size);
    return held;
}

uint64_t vxl_voxels_count(const vxl_voxels *voxels) {
    return voxels ? voxels->store.voxels : 0;
}

typedef struct voxel_reader {
    vxl_mask_cursor cursor;
    uint64_t to_skip;
    vxl_voxel *out, *end;
} voxel_reader;

static void read_leaf(voxel_reader *from, const vxl_cube *cube, uint32_t colour) {
    if (from->to_skip >= vxl_cells_in(cube->levels)) {
        from->to_skip -= vxl_cells_in(cube->levels);
        return;
    }
    if (cube->levels == 0)
        *from->out++ = (vxl_voxel){(uint16_t)cube->corner[0], (uint16_t)cube->corner[1],
                                   (uint16_t)cube->corner[2], .colour = colour};
    for (uint32_t child = 0; cube->levels > 0 && child < VXL_BLOCK_NODES && from->out < from->end; child++) {
        const vxl_cube inner = vxl_child_cube(cube, child);
        read_leaf(from, &inner, colour);
    }
}

static void read_block(voxel_reader *from, const vxl_cube *cube) {
    const vxl_chunk *chunk = from->cursor.chunk;
    const uint32_t level = chunk->cube.levels - cube->levels;
    const size_t block = from->cursor.block[level]++;
    for (uint32_t left = chunk->child_masks[block]; left != 0 && from->out < from->end; left &= left - 1) {
        const vxl_cube inner = vxl_child_cube(cube, vxl_lowest_bit(left));
        if (vxl_leaf_mask_of(chunk, level, block) >> vxl_lowest_bit(left) & 1)
            read_leaf(from, &inner, vxl_value_of_leaf(&chunk->colour, from->cursor.leaf[level]++));
        else
            read_block(from, &inner);
    }
}

uint64_t vxl_voxels_read(const vxl_voxels *voxels, uint64_t first, uint64_t count, vxl_voxel *out) {
    if (!voxels || !out || first >= voxels->store.voxels)
        return 0;
    count = count < voxels->store.voxels - first ? count : voxels->store.voxels - first;
    size_t number = 0;
    for (size_t after = voxels->store.chunks.count; after - number > 1;) {
        const size_t middle = (number + after) / 2;
        *(voxels->voxels_before[middle] <= first ? &number : &after) = middle;
    }
    voxel_reader from = {.to_skip = first - voxels->voxels_before[number], .out = out, .end = out + count};
    for (; from.out < from.end; number++) {
        const vxl_chunk chunk = vxl_chunk_in_memory(&voxels->store, &voxels->store.chunks.at[number]);
        from.cursor = vxl_cursor_at_top(&chunk);
        if (vxl_is_one_leaf(&chunk))
            read_leaf(&from, &chunk.cube, chunk.colour.uniform);
        else
            read_block(&from, &chunk.cube);
    }
    return count;
}
