/* An octree as a volume: its nodes are decoded into chunks as they are pulled. */
#pragma once

#include "octree/octree.h"
#include "volume/builder.h"

typedef struct vxl_octree_decoder {
    vxl_volume volume;
    vxl_context *context;
    const vxl_octree *octree;
    uint32_t chunk_levels; /* of the largest chunk that is not one leaf */
    uint64_t next_cell;    /* the Morton number from which it goes on */
    vxl_value_list parents, colours;
    vxl_bytes child_masks, leaf_masks;
} vxl_octree_decoder;

vxl_octree_decoder vxl_decode_octree(vxl_context *context, const vxl_octree *octree);
/* A zeroed decoder may be freed too. */
void vxl_octree_decoder_free(vxl_octree_decoder *decoder);

/* Returns the octree that the volume decodes, or NULL if it is another kind of volume. */
const vxl_octree *vxl_octree_of(const vxl_volume *volume);
