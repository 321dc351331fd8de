/* A tile's cells are the joined tree's, but its larger cubes are not, since each source's tiles start at its
 * own corner. So each of the tree's cubes is made from the 2x2x2 of the tile's that it overlaps. */
#include "tiles/parts.h"

typedef struct regridder {
    const vxl_octree_info *tile;
    int64_t corner[3]; /* the tile's offset from the tree's corner, in the tile's cells */
    word_list *nodes;
} regridder;

/* Above the tile's own levels, its root stands for a cube that has the tile in its first corner. */
static uint32_t child_in_tile(const regridder *work, uint32_t node, uint32_t levels, uint32_t child) {
    return levels > work->tile->levels ? (child == 0 ? node : 0)
                                       : child_of_node(work->tile->nodes, node, child);
}

static uint32_t add_block(const regridder *work, const uint32_t block[BLOCK_NODES]) {
    uint32_t any = 0;
    for (int child = 0; child < BLOCK_NODES; child++)
        any |= block[child];
    if (any == 0)
        return 0;
    return VXL_NODE_PARENT | (uint32_t)append_words(work->nodes, block, BLOCK_NODES);
}

static uint32_t copy_cube(const regridder *work, uint32_t node, uint32_t levels) {
    uint32_t block[BLOCK_NODES];
    for (uint32_t child = 0; child < BLOCK_NODES; child++) {
        block[child] = child_in_tile(work, node, levels, child);
        block[child] =
            block[child] & VXL_NODE_PARENT ? copy_cube(work, block[child], levels - 1) : block[child];
    }
    return add_block(work, block);
}

/* Builds one cube of the tree from the 2x2x2 cubes of the tile, of the same size, that lie `around` it. */
static uint32_t build_cube(const regridder *work, const uint32_t around[BLOCK_NODES], uint32_t levels) {
    uint32_t straddled = 0;   /* the axes on which the cube reaches into the tile's second cube */
    uint32_t starts_late = 0; /* the axes on which it starts in the second half of the first cube */
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t offset = (uint64_t)-work->corner[axis] & (((uint64_t)1 << levels) - 1);
        straddled |= (uint32_t)(offset != 0) << axis;
        starts_late |= (uint32_t)(2 * offset >> levels) << axis;
    }
    bool is_alike = !(around[0] & VXL_NODE_PARENT);
    for (uint32_t i = 0; i < BLOCK_NODES; i++)
        is_alike &= around[i & straddled] == around[0];
    if (is_alike || straddled == 0 || levels == 0)
        return is_alike ? around[0] : copy_cube(work, around[0], levels);
    uint32_t block[BLOCK_NODES];
    for (uint32_t child = 0; child < BLOCK_NODES; child++) {
        uint32_t inner[BLOCK_NODES];
        for (uint32_t i = 0; i < BLOCK_NODES; i++) {
            /* On each axis the three bits add up to a place from 0 to 3: which of the tile's cubes, and which
             * child of it. */
            const uint32_t carry = (starts_late & child) | (i & (starts_late | child));
            inner[i] = child_in_tile(work, around[carry], levels, starts_late ^ child ^ i);
        }
        block[child] = build_cube(work, inner, levels - 1);
    }
    return add_block(work, block);
}

double corner_in_tree(const tree_place *place, const vxl_octree_info *octree, int axis) {
    return round((octree->origin[axis] - place->corner[axis]) / octree->voxel_size);
}

/* How many times the tree's cell is doubled to give the octree's. */
static double levels_of_cell(const tree_place *place, const vxl_octree_info *octree) {
    return round(log2(octree->voxel_size / place->cell_size));
}

bool regrid_tile(const tree_place *place, const vxl_octree_info *octree, load_result *result) {
    const double cell_levels = levels_of_cell(place, octree);
    if (!(cell_levels >= 0 && cell_levels <= place->levels))
        return false;
    const uint32_t tree_levels = place->levels - (uint32_t)cell_levels;
    uint32_t levels = tree_levels > octree->levels ? tree_levels : octree->levels;
    regridder work = {octree, .nodes = &result->nodes};
    uint32_t around[BLOCK_NODES] = {0};
    uint32_t own = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double corner = corner_in_tree(place, octree, axis);
        if (!(fabs(corner) < ldexp(1, (int)levels)))
            return true;
        work.corner[axis] = llround(corner);
        own |= (uint32_t)(work.corner[axis] > 0) << axis;
    }
    around[own] = VXL_NODE_PARENT;
    for (result->root = build_cube(&work, around, levels); levels > tree_levels; levels--)
        result->root = child_of_node(result->nodes.at, result->root, 0);
    return true;
}

/* Returns the node, or for a leaf the index of its record's copy. */
static uint32_t take_record(const uint32_t *words, uint32_t node, uint32_t cell_levels, load_result *result) {
    if (node == 0 || node & VXL_NODE_PARENT)
        return node;
    const uint32_t count = result->format.record_words;
    while (result->nodes.count == 0 || result->nodes.count % PAGE_NODES + count > PAGE_NODES)
        PUSH(result->nodes, 0); /* index 0 would read as an empty node */
    const size_t record = append_words(&result->nodes, words + node, count);
    result->nodes.at[record + RECORD_NORMAL] |= cell_levels << 24;
    return (uint32_t)record;
}

void take_records(const tree_place *place, const vxl_octree_info *octree, load_result *result) {
    const uint32_t cell_levels = (uint32_t)levels_of_cell(place, octree);
    for (size_t i = 0; i < result->block_words; i++) {
        const uint32_t node = take_record(octree->nodes, result->nodes.at[i], cell_levels, result);
        result->nodes.at[i] = node;
    }
    result->root = take_record(octree->nodes, result->root, cell_levels, result);
}
