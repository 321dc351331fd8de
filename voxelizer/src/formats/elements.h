/* A channel's values as the elements of a plain array, which is how .npz, .npy, .nrrd and .ply hold them. */
#pragma once

#include "base/stream.h"
#include "volume/store.h"

typedef enum vxl_number_type { VXL_UINT8, VXL_UINT32, VXL_FLOAT32 } vxl_number_type;

enum { VXL_MOST_ELEMENT_BYTES = 12 };
/* A dense array can hold any one of these in place of occupancy. */
enum { VXL_DENSE_CHANNELS = VXL_WITH_ID | VXL_WITH_SHADING | VXL_WITH_FIELDS };

typedef struct vxl_element_type {
    const char *file_name;     /* of its array in a .npz */
    const char *properties[3]; /* in a .ply, for each number */
    vxl_number_type number_type;
    size_t numbers, bytes;
    /* Writes `count` elements, each `stride` bytes after the last, and nothing between them. */
    void (*write)(const uint32_t *values, size_t count, uint8_t *out, size_t stride);
} vxl_element_type;

/* By channel. The colour's row is zeroed: its values come with the cells, and formats store its alpha apart.
 */
extern const vxl_element_type vxl_element_types[VXL_CHANNEL_COUNT];

/* Writes the elements of `count` cells of a listed chunk, from number `first` on, `stride` bytes apart. */
void vxl_write_elements(const vxl_listed_chunk *cells, uint32_t channel, size_t first, size_t count,
                        uint8_t *out, size_t stride);

/* The type of a dense array that holds these channels: that of its one channel beside the colour, or NULL for
 * occupancy. */
const vxl_element_type *vxl_dense_element_type(vxl_channel_set channels);
