/* Casting rays through the joined tree, and finding the values of the voxel that one hits. */
#include "tiles/parts.h"

typedef struct tree_ray {
    const uint32_t *nodes;
    double origin[3];
    const double *direction;
    double low[3], high[3]; /* the volume, in the tree's cells */
    uint32_t mirror;
} tree_ray;

/* Visits the children front to back, which is the order of their numbers XOR `mirror`. */
static bool first_hit(const tree_ray *cast, uint32_t node, const double corner[3], double side,
                      vxl_hit *hit) {
    double near = 0;
    double far = INFINITY;
    double low[3];
    double high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = fmax(corner[axis], cast->low[axis]);
        high[axis] = fmin(corner[axis] + side, cast->high[axis]);
        const double step = cast->direction[axis] != 0 ? cast->direction[axis] : 1e-300;
        const double ends[2] = {(low[axis] - cast->origin[axis]) / step,
                                (high[axis] - cast->origin[axis]) / step};
        near = fmax(near, ends[step < 0]);
        far = fmin(far, ends[step > 0]);
    }
    if (node == 0 || !(near < far))
        return false;
    if (!(node & VXL_NODE_PARENT)) {
        *hit = (vxl_hit){near, .colour = node};
        for (int axis = 0; axis < 3; axis++) {
            const double at = floor(cast->origin[axis] + near * cast->direction[axis]);
            hit->cell[axis] = (uint32_t)(fmin(fmax(at, low[axis]), high[axis] - 1) - cast->low[axis]);
        }
        return true;
    }
    for (uint32_t i = 0; i < BLOCK_NODES; i++) {
        const uint32_t child = i ^ cast->mirror;
        const double half = side / 2;
        const double inner[3] = {corner[0] + half * (child & 1), corner[1] + half * (child >> 1 & 1),
                                 corner[2] + half * (child >> 2)};
        if (first_hit(cast, child_of_node(cast->nodes, node, child), inner, half, hit))
            return true;
    }
    return false;
}

bool stream_raycast(const stream *tiles, const double origin[3], const double direction[3], vxl_hit *hit) {
    const stream_state *state = &tiles->state;
    tree_ray cast = {tiles->store.nodes, .direction = direction};
    for (int axis = 0; axis < 3; axis++) {
        cast.low[axis] = state->base[axis];
        cast.high[axis] = cast.low[axis] + state->tree.size[axis];
        cast.origin[axis] = origin[axis] + cast.low[axis];
        cast.mirror |= (uint32_t)(direction[axis] < 0) << axis;
    }
    return first_hit(&cast, VXL_NODE_PARENT, (double[3]){0}, ldexp(1, (int)state->tree.levels), hit);
}

static bool has_voxel_at(const stream *tiles, const tile *own, const uint32_t cell[3]) {
    uint32_t node = own->root;
    for (uint32_t shift = tiles->place.levels; node & VXL_NODE_PARENT && shift-- > 0;) {
        uint32_t child = 0;
        for (int axis = 0; axis < 3; axis++)
            child |= ((cell[axis] + (uint32_t)tiles->state.base[axis]) >> shift & 1) << axis;
        node = child_of_node(tiles->store.nodes, node, child);
    }
    return node != 0;
}

/* Only the last tile that was asked about has its values in memory. If it cannot be read again, the result
 * has only the colour on show. */
voxel_values stream_values_at(stream *tiles, const vxl_hit *hit) {
    const tile *own = NULL;
    for (size_t i = 0; i < tiles->shown.count && !own; i++)
        own = has_voxel_at(tiles, tiles->shown.at[i].at, hit->cell) ? tiles->shown.at[i].at : NULL;
    if (own && own != tiles->picked_tile) {
        free_tree(&tiles->picked_tree);
        load_tree(tiles->context, own->info.path, 0, &tiles->picked_tree);
        tiles->picked_tile = own;
    }
    const vxl_octree_info info = tree_info(tiles->context, &tiles->picked_tree);
    if (!own || info.voxel_size == 0) {
        const bool is_record = tiles->state.format.record_words > 0;
        return (voxel_values){.of[VXL_CHANNEL_COLOUR] =
                                  is_record ? tiles->store.nodes[hit->colour + RECORD_COLOUR] : hit->colour};
    }
    uint32_t at[3];
    for (int axis = 0; axis < 3; axis++) {
        const double in_tree =
            (hit->cell[axis] + 0.5 + tiles->state.base[axis]) * tiles->place.cell_size / info.voxel_size;
        at[axis] =
            (uint32_t)fmin(fmax(in_tree - corner_in_tree(&tiles->place, &info, axis), 0), info.size[axis]);
    }
    return values_at(tiles->context, &tiles->picked_tree, at);
}
