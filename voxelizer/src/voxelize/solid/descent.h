/* A walk down the grid's octree in Morton order. Each cube gets the faces that come between the centres of
 * its cells, and the count at the first of those. So a cube without faces needs no more
 * work. */
#pragma once

#include "voxelize/solid/lodgers.h"

/* All that is needed to tell which of a cube's cells are inside. */
typedef struct vxl_site {
    vxl_cube cube;
    int32_t count;       /* the closed mesh's winding number at its first cell */
    vxl_lodgers lodgers; /* a part of the descent's */
    vxl_numbers faces;   /* the others */
} vxl_site;

/* Of both kinds. */
static inline size_t vxl_face_count(const vxl_site *site) {
    return site->lodgers.count + site->faces.count;
}

static inline uint32_t vxl_face_at(const vxl_site *site, size_t i) {
    return i < site->lodgers.count ? (uint32_t)site->lodgers.at[i] : site->faces.at[i - site->lodgers.count];
}

typedef struct vxl_descent {
    const vxl_placement *placement;
    const vxl_shell *shell;
    struct vxl_descent_level {
        vxl_site site;
        uint32_t leaf; /* for its cells, once it was asked for */
        /* Once it is split: */
        VXL_LIST(uint8_t) children_of_faces;
        int32_t counts[VXL_BLOCK_NODES];
        uint32_t next_child;
    } path[VXL_MAX_LEVELS];
    uint32_t depth; /* 0 at the end */
} vxl_descent;

/* Goes to the root. Zero all but the first two fields before the first time. */
vxl_status vxl_descent_rewind(vxl_context *context, vxl_descent *descent);
/* To the present cube's first child, or past it. Cubes in which no cell may be filled are left out. */
vxl_status vxl_descent_split(vxl_context *context, vxl_descent *descent);
vxl_status vxl_descent_pass(vxl_context *context, vxl_descent *descent);
void vxl_descent_free(vxl_descent *descent);

static inline const vxl_site *vxl_descent_site(const vxl_descent *descent) {
    return &descent->path[descent->depth - 1].site;
}

/* The colour of a face near the present cube. */
uint32_t vxl_descent_leaf(vxl_descent *descent);
