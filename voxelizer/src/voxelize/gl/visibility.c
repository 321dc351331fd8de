/* Uploads a visibility, as exposure.glsl reads it. */
#include "voxelize/gl/resident.h"

#include "voxelize/visibility.h"

typedef struct visibility_record {
    int32_t shift[3];
    uint32_t side;
    uint32_t coarse_size[3], coarse_levels;
    float above, below;
    uint32_t first_coarse_word, block_levels;
    struct view_record {
        float to_view[3][4];
        float from_view[3][4]; /* the last column is the view's direction */
    } views[VXL_VIEWS];
} visibility_record; /* the pixels follow, and then the coarse cells */

_Static_assert(sizeof(visibility_record) == VXL_FIRST_PIXEL_UNIT * sizeof(uint32_t[4]),
               "passes.h has its layout");

vxl_status vxl_upload_visibility(vxl_device *device, const vxl_visibility *visibility,
                                 vxl_device_scene *onto) {
    const size_t pixel_bytes = vxl_count_pixels(visibility) * sizeof(uint32_t);
    const size_t coarse_bytes = vxl_count_coarse_words(visibility) * sizeof(uint32_t);
    visibility_record record = {.side = visibility->side,
                                .coarse_levels = visibility->coarse_levels,
                                visibility->above,
                                visibility->below,
                                (uint32_t)((sizeof record + pixel_bytes) / sizeof(uint32_t)),
                                visibility->block_levels};
    memcpy(record.shift, visibility->shift, sizeof record.shift);
    memcpy(record.coarse_size, visibility->coarse_size, sizeof record.coarse_size);
    const vxl_views *views = &visibility->views;
    for (uint32_t view = 0; view < VXL_VIEWS; view++) {
        for (int row = 0; row < 3; row++) {
            for (int column = 0; column < 4; column++) {
                record.views[view].to_view[row][column] = views->to_view[row][column][view];
                record.views[view].from_view[row][column] =
                    column < 3 ? views->from_view[row][column][view] : views->directions[row][view];
            }
        }
    }
    vxl_buffer *buffer = &onto->visibility;
    /* A texture has only whole units, so there is room to complete the last. */
    VXL_TRY(vxl_buffer_reserve(device, buffer,
                               sizeof record + pixel_bytes + coarse_bytes + sizeof(uint32_t[3]), 0));
    VXL_TRY(vxl_buffer_upload(device, buffer, 0, sizeof record, &record));
    VXL_TRY(vxl_buffer_upload(device, buffer, sizeof record, pixel_bytes, visibility->pixels));
    return vxl_buffer_upload(device, buffer, sizeof record + pixel_bytes, coarse_bytes, visibility->filled);
}
