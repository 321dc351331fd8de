#include "tileset/tree.h"

#include <stdlib.h>

typedef struct tree_builder {
    vxl_context *context;
    const vxl_tile_options *options;
    const vxl_layout *layout;
    const vxl_made_tiles *tiles;
    vxl_tile_nodes *nodes;
    vxl_tile_nodes level; /* the nodes of the level that is being built */
    size_t next_tile;
    size_t next_child, end_child; /* the level below, among the nodes */
} tree_builder;

static uint64_t key_of(const vxl_made_tile *tile) {
    const uint32_t *at = tile->at;
    return vxl_morton_number((uint32_t[]){at[0] >> 16, at[1] >> 16, at[2] >> 16}) << 48 |
           vxl_morton_number((uint32_t[]){at[0] & 0xFFFF, at[1] & 0xFFFF, at[2] & 0xFFFF});
}

static int compare_tiles(const void *a, const void *b) {
    const vxl_made_tile *one = a;
    const vxl_made_tile *other = b;
    if (one->level != other->level)
        return one->level < other->level ? -1 : 1;
    const uint64_t keys[2] = {key_of(one), key_of(other)};
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

/* A tile's box is the part of its cube that lies within its level's grid. */
static vxl_bounds box_of(const tree_builder *work, const vxl_made_tile *tile) {
    const vxl_level_grid *grid = &work->layout->levels[tile->level];
    const vxl_lattice lattice = vxl_tileset_lattice(work->layout, &grid->lattice);
    vxl_bounds box = {0};
    for (int axis = 0; axis < 3; axis++) {
        const double side = 1U << work->options->tile_levels;
        const double first = tile->at[axis] * side - (double)grid->low[axis];
        box.low[axis] = lattice.origin[axis] + vxl_max(first, 0) * lattice.voxel_size;
        box.high[axis] =
            lattice.origin[axis] + vxl_min(first + side, (double)grid->sides[axis]) * lattice.voxel_size;
    }
    return box;
}

/* Moving the largest branches out first gives the fewest files. */
static void fit_in_file(const tree_builder *work, vxl_tile_node *node) {
    vxl_tile_node *children = work->nodes->at + node->first_child;
    while (node->nodes_in_file > work->options->subtree_size) {
        vxl_tile_node *largest = NULL;
        for (vxl_tile_node *child = children; child < children + node->child_count; child++) {
            if (!child->begins_file && child->nodes_in_file > (largest ? largest->nodes_in_file : 1))
                largest = child;
        }
        if (!largest)
            return;
        largest->begins_file = true;
        node->nodes_in_file -= largest->nodes_in_file - 1;
    }
}

static vxl_status add_node(tree_builder *work, uint32_t level, uint64_t key, bool has_tile) {
    const bool is_above_levels = level >= work->layout->end_level;
    vxl_tile_node node = {VXL_NO_BOUNDS,
                          is_above_levels ? 0
                                          : work->options->errors[level] * vxl_tileset_scale(work->layout),
                          key,
                          VXL_ABSENT,
                          (uint32_t)work->next_child,
                          .nodes_in_file = 1};
    if (has_tile) {
        node.tile = (uint32_t)work->next_tile++;
        const vxl_bounds box = box_of(work, &work->tiles->at[node.tile]);
        vxl_bounds_include(&node.box, &box);
    }
    for (; work->next_child < work->end_child && work->nodes->at[work->next_child].key >> 3 == key;
         node.child_count++) {
        const vxl_tile_node *child = &work->nodes->at[work->next_child++];
        vxl_bounds_include(&node.box, &child->box);
        if (is_above_levels)
            node.error = vxl_error_without_content(&node.box, vxl_max(node.error, child->error));
        node.nodes_in_file += child->nodes_in_file;
    }
    /* Where the finer level has no voxel, an empty child takes the place of the coarser ones. */
    if (node.child_count == 0 && level > work->layout->first_level) {
        const vxl_tile_node empty = {node.box, .tile = VXL_ABSENT, .nodes_in_file = 1};
        node.first_child = (uint32_t)work->nodes->count;
        node.child_count = 1;
        node.nodes_in_file++;
        VXL_TRY(VXL_APPEND(work->context, *work->nodes, &empty, 1));
    }
    if (node.child_count > 0)
        fit_in_file(work, &node);
    return VXL_APPEND(work->context, work->level, &node, 1);
}

static vxl_status add_level(tree_builder *work, uint32_t level) {
    const vxl_made_tiles *tiles = work->tiles;
    work->level.count = 0;
    for (;;) {
        const bool has_tile = work->next_tile < tiles->count && tiles->at[work->next_tile].level == level;
        const uint64_t of_tile = has_tile ? key_of(&tiles->at[work->next_tile]) : UINT64_MAX;
        const uint64_t of_child =
            work->next_child < work->end_child ? work->nodes->at[work->next_child].key >> 3 : UINT64_MAX;
        if (of_tile == UINT64_MAX && of_child == UINT64_MAX)
            break;
        VXL_TRY(add_node(work, level, vxl_min_size(of_tile, of_child), of_tile <= of_child));
    }
    work->next_child = work->nodes->count;
    work->end_child = work->next_child + work->level.count;
    return VXL_APPEND(work->context, *work->nodes, work->level.at, work->level.count);
}

vxl_status vxl_build_tile_tree(vxl_context *context, const vxl_tile_options *options,
                               const vxl_layout *layout, vxl_made_tiles *tiles, vxl_tile_nodes *nodes) {
    assert(tiles->count > 0);
    qsort(tiles->at, tiles->count, sizeof *tiles->at, compare_tiles);
    tree_builder work = {context, options, layout, tiles, nodes};
    vxl_status status = VXL_OK;
    for (uint32_t level = layout->first_level;
         status == VXL_OK && (level < layout->end_level || work.level.count > 1); level++)
        status = add_level(&work, level);
    free(work.level.at);
    return status;
}
