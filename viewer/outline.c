#include "outline.h"

typedef struct outliner {
    outline *shape;
    const uint32_t *nodes;
    vec3s volume;
} outliner;

static void add_box(outline *shape, box part) {
    const box *before = shape->count > 0 ? &shape->bounds : &part;
    shape->bounds = (box){glms_vec3_minv(before->low, part.low), glms_vec3_maxv(before->high, part.high)};
    shape->boxes[shape->count++] = part;
}

static void add_node(const outliner *walk, uint32_t node, vec3s corner, float side, uint32_t levels_left) {
    if (!(node & VXL_NODE_PARENT) || levels_left == 0) {
        const box part = {glms_vec3_maxv(corner, glms_vec3_zero()),
                          glms_vec3_minv(glms_vec3_adds(corner, side), walk->volume)};
        if (glms_vec3_min(glms_vec3_sub(part.high, part.low)) > 0)
            add_box(walk->shape, part);
        return;
    }
    const uint32_t *children = walk->nodes + (node & ~VXL_NODE_PARENT);
    for (int child = 0; child < 8; child++) {
        const vec3s place = {{(float)(child & 1), (float)(child >> 1 & 1), (float)(child >> 2)}};
        if (children[child] != 0)
            add_node(walk, children[child], glms_vec3_muladds(place, side / 2, corner), side / 2,
                     levels_left - 1);
    }
}

void find_outline(outline *shape, const vxl_octree_info *octree, uint32_t cell_side, const int32_t base[3]) {
    outliner walk = {.shape = shape, .nodes = octree->nodes};
    for (int axis = 0; axis < 3; axis++)
        walk.volume.raw[axis] = (float)(octree->size[axis] * cell_side);
    shape->count = 0;
    for (uint32_t levels = 1; levels <= octree->levels && 8 * shape->count <= MAX_OUTLINE_BOXES; levels++) {
        shape->count = 0;
        add_node(&walk, VXL_NODE_PARENT, (vec3s){{(float)-base[0], (float)-base[1], (float)-base[2]}},
                 (float)(cell_side << octree->levels), levels);
    }
}
