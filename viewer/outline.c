#include "outline.h"

enum { OUTLINE_LEVELS = 5 };

typedef struct outliner {
    const uint32_t *nodes;
    vec3s volume;
    box_fn visit;
    void *user;
} outliner;

static void visit_node(const outliner *walk, uint32_t node, vec3s corner, float side, int level) {
    if (!(node & VXL_NODE_PARENT) || level == OUTLINE_LEVELS) {
        walk->visit(walk->user, (box){corner, glms_vec3_minv(glms_vec3_adds(corner, side), walk->volume)});
        return;
    }
    const uint32_t *children = walk->nodes + (node & ~VXL_NODE_PARENT);
    for (int child = 0; child < 8; child++) {
        const vec3s place = {{(float)(child & 1), (float)(child >> 1 & 1), (float)(child >> 2)}};
        if (children[child] != 0)
            visit_node(walk, children[child], glms_vec3_muladds(place, side / 2, corner), side / 2,
                       level + 1);
    }
}

void visit_outline(const vxl_octree_info *octree, uint32_t cell_side, box_fn visit, void *user) {
    outliner walk = {.nodes = octree->nodes, .visit = visit, .user = user};
    for (int axis = 0; axis < 3; axis++)
        walk.volume.raw[axis] = (float)(octree->size[axis] * cell_side);
    visit_node(&walk, VXL_NODE_PARENT, glms_vec3_zero(), (float)(cell_side << octree->levels), 0);
}
