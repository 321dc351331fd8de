#include "formats/arrays/inside.h"

#include "base/arrays.h"
#include "formats/arrays/cell_grid.h"

#include <math.h>

typedef struct inside_volume {
    vxl_volume volume;
    vxl_context *context;
    const char *name;
    vxl_rechunker chunks;
    vxl_listed_chunk listed;
    vxl_cell_grid grid;
    bool has_voxels;
} inside_volume;

bool vxl_has_every_distance(const vxl_volume *volume) {
    const uint64_t cells = (uint64_t)volume->size[0] * volume->size[1] * volume->size[2];
    return vxl_has_channel(volume->channels, VXL_CHANNEL_DISTANCE) &&
           (isinf(volume->band) || (volume->band == 0 && volume->voxels == cells));
}

static vxl_status keep_inside(inside_volume *own, vxl_chunk *chunk) {
    const vxl_values distances = chunk->channels[VXL_CHANNEL_DISTANCE];
    chunk->channels[VXL_CHANNEL_DISTANCE] = (vxl_values){0};
    if (!distances.by_leaf) {
        chunk->voxels = vxl_float_of_value(distances.uniform) <= 0 ? chunk->voxels : 0;
        return VXL_OK;
    }
    chunk->channels[VXL_CHANNEL_DISTANCE] = distances;
    VXL_TRY(vxl_list_chunk(own->context, chunk, own->chunks.input->channels, VXL_BY_CELL, &own->listed));
    for (size_t i = 0; i < own->listed.leaves.count; i++) {
        if (vxl_float_of_value(vxl_listed_value(&own->listed, VXL_CHANNEL_DISTANCE, i)) <= 0)
            vxl_copy_cell(&own->grid, &own->listed, i);
    }
    const vxl_cube cube = chunk->cube;
    return vxl_take_cells(own->context, &own->grid, &cube, cube.levels < vxl_levels_for(own->volume.size),
                          chunk);
}

static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    inside_volume *own = (inside_volume *)volume;
    do {
        VXL_TRY(vxl_next_chunk(&own->chunks, chunk));
        if (chunk->voxels == 0)
            return own->has_voxels ? VXL_OK
                                   : VXL_FAIL(own->context, VXL_ERROR_EMPTY,
                                              "%s: no cell is inside, since every distance is positive; use "
                                              "a format that holds distances",
                                              own->name);
        VXL_TRY(keep_inside(own, chunk));
        VXL_TRY(vxl_poll(own->context));
    } while (chunk->voxels == 0);
    own->has_voxels = true;
    return VXL_OK;
}

static vxl_status rewind_chunks(vxl_volume *volume) {
    return vxl_rechunker_rewind(&((inside_volume *)volume)->chunks);
}

static void close_volume(vxl_volume *volume) {
    inside_volume *own = (inside_volume *)volume;
    vxl_rechunker_free(&own->chunks);
    vxl_listed_chunk_free(&own->listed);
    vxl_cell_grid_free(&own->grid);
    free(own);
}

vxl_status vxl_inside_of(vxl_context *context, const char *name, vxl_volume *input, vxl_volume **inside) {
    inside_volume *own = NULL;
    VXL_TRY(VXL_ALLOCATE(context, own, 1));
    own->context = context;
    own->name = name;
    own->chunks = vxl_rechunk(context, input, VXL_STAGE_BUILD);
    vxl_volume *volume = *inside = &own->volume;
    *volume = vxl_volume_like(input);
    volume->channels &= ~(vxl_channel_set)VXL_WITH_DISTANCE;
    volume->band = 0;
    volume->rewind = rewind_chunks;
    volume->next = next_chunk;
    volume->close = close_volume;
    return vxl_cell_grid_use(context, &own->grid, volume->channels);
}
