/* Stitches boundary edges. An edge's match is the nearest other one that runs beside its midpoint. Matches
 * join and orient their parts, and a strip of two faces closes the gap. No point moves. */
#pragma once

#include "voxelize/solid/shell/mesh.h"

typedef struct vxl_edge_match {
    uint32_t edge; /* VXL_ABSENT if there is no match */
    float gap;
    bool needs_flip;  /* the two edges run the same way, so one part must be flipped */
    bool joins_parts; /* for the caller to decide */
    bool has_strip;
} vxl_edge_match;

/* Set the first three fields and perhaps `allows`, and zero the rest. */
typedef struct vxl_stitcher {
    vxl_context *context;
    vxl_shell_mesh *mesh;
    int64_t most_visits; /* of nodes, in one search */
    /* Decides on a match whose faces' angle has this cosine. NULL takes all but overlapping faces. */
    bool (*allows)(const struct vxl_stitcher *, uint32_t edge, const vxl_edge_match *, double fold_cosine);
    vxl_bvh bvh;             /* of the edges that may be matched */
    vxl_edge_match *matches; /* by edge */
    bool *wraps;             /* by part: whether it wraps around a volume, as a bowl or a tube does */
} vxl_stitcher;

/* Follow it with vxl_stitcher_end() whatever it returns. */
vxl_status vxl_stitcher_begin(vxl_stitcher *stitcher);
void vxl_stitcher_end(vxl_stitcher *stitcher);

vxl_bvh_item vxl_item_of_edge(const vxl_shell_mesh *mesh, uint32_t edge);
/* The best match within `reach` of the edge's midpoint. Any thread may call it. */
vxl_edge_match vxl_find_match(const vxl_stitcher *stitcher, uint32_t edge, double reach);
/* Fills in `wraps`. */
vxl_status vxl_find_wrapping_parts(const vxl_stitcher *stitcher);
/* Joins the parts of the matches that have `joins_parts`, flips them as needed, and renumbers all parts. */
vxl_status vxl_join_parts(const vxl_stitcher *stitcher);
/* Adds a strip between an edge and its match, if neither has one and they now run opposite ways in one part.
 * The strip's two ends replace them in the boundary. The mesh must have room for two more faces. */
void vxl_add_strip(const vxl_stitcher *stitcher, uint32_t edge);
