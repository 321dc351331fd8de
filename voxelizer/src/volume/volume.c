#include "volume/volume.h"

vxl_volume vxl_volume_like(const vxl_volume *volume) {
    const uint32_t *size = volume->size;
    return (vxl_volume){
        {size[0], size[1], size[2]}, volume->lattice, volume->channels, volume->id_names, volume->band};
}

uint64_t vxl_known_bytes(const vxl_volume *volume, uint32_t levels) {
    uint64_t blocks = 0;
    for (uint32_t level = 0; level < levels; level++)
        blocks += volume->blocks[level];
    return blocks * VXL_BLOCK_BYTES;
}

vxl_status vxl_volume_begin(vxl_volume *volume, vxl_volume_cursor *cursor) {
    *cursor = (vxl_volume_cursor){volume};
    return volume->rewind(volume);
}

vxl_status vxl_volume_seek(vxl_volume_cursor *cursor, uint64_t cell) {
    vxl_volume *volume = cursor->volume;
    while (cursor->cells.end <= cell) {
        if (volume->skip_to)
            volume->skip_to(volume, cell);
        VXL_TRY(volume->next(volume, VXL_VOXELS, &cursor->chunk));
        cursor->cells = cursor->chunk.voxels > 0 ? vxl_cells_of(&cursor->chunk.cube)
                                                 : (vxl_cell_range){UINT64_MAX, UINT64_MAX};
        cursor->blocks_read += vxl_block_count(&cursor->chunk);
    }
    return VXL_OK;
}

vxl_status vxl_volume_enter(vxl_volume_cursor *cursor, const vxl_cube *cube, vxl_content *content) {
    const vxl_cell_range cells = vxl_cells_of(cube);
    VXL_TRY(vxl_volume_seek(cursor, cells.first));
    *content = cursor->cells.first >= cells.end           ? VXL_CUBE_EMPTY
               : cursor->chunk.cube.levels < cube->levels ? VXL_CUBE_DIVIDED
                                                          : VXL_CUBE_IN_CHUNK;
    return VXL_OK;
}
