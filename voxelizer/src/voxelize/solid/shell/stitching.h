/* A rim edge's mate is the nearest other one that runs beside its middle. Mates put their parts together and
 * wind them alike, and a strip of two faces closes the gap between them. No point moves. */
#pragma once

#include "voxelize/solid/shell/mesh.h"

typedef struct vxl_edge_match {
    uint32_t edge; /* or VXL_ABSENT */
    float gap;
    bool needs_flip;  /* one of the two parts */
    bool joins_parts; /* for the caller to decide */
    bool has_strip;
} vxl_edge_match;

/* Whether an edge may be the mate. It `folds` by the cosine of the angle between its face and the other's. */
typedef bool (*vxl_match_rule)(const void *user, uint32_t edge, const vxl_edge_match *match,
                               double fold_cosine);

typedef struct vxl_match_finder {
    const vxl_shell_mesh *mesh;
    vxl_bvh bvh; /* of the edges that may be mates */
    int64_t most_visits;
    vxl_match_rule allows;
    const void *user;
} vxl_match_finder;

vxl_bvh_item vxl_item_of_edge(const vxl_shell_mesh *mesh, uint32_t edge);
vxl_edge_match vxl_find_match(const vxl_match_finder *finder, uint32_t edge, double reach);

/* Sets, by part, whether its faces wrap around a space, as a bowl's or a tube's do and a sheet's do not. */
vxl_status vxl_find_wrapping_parts(vxl_context *context, const vxl_shell_mesh *mesh, bool *wraps);

/* `mates` is by edge. The parts get new numbers, and are turned. */
vxl_status vxl_join_parts(vxl_context *context, const vxl_edge_match *matches, vxl_shell_mesh *mesh);
/* Between an edge and its mate, if neither has one and they are now wound alike in one part. The strip's two
 * ends take their places in the rim. There must be room for two faces. */
void vxl_add_strip(vxl_shell_mesh *mesh, vxl_edge_match *matches, uint32_t edge);
