/* Checks nodes from outside, and puts them in level order. Each block is checked once, however many parents
 * share it, so a small file cannot take long. */
#include "octree/validate.h"

#include "base/arrays.h"

enum { UNSEEN = 0, ON_THE_PATH = 0xFF };

/* Counted in the block's own deepest nodes, so that it holds on whichever level the block is used. */
typedef struct block_facts {
    uint64_t filled;
    uint16_t farthest[3];
    uint8_t height; /* levels from it down, or one of the two states above */
} block_facts;

typedef struct validator {
    vxl_context *context;
    uint32_t *nodes;
    uint32_t block_count;
    uint32_t levels;
    block_facts *facts;
} validator;

static block_facts deepened(block_facts facts, uint32_t height) {
    const uint32_t extra = height - facts.height;
    facts.filled <<= 3 * extra;
    for (int axis = 0; axis < 3; axis++)
        facts.farthest[axis] = (uint16_t)(((facts.farthest[axis] + 1U) << extra) - 1);
    facts.height = (uint8_t)height;
    return facts;
}

static block_facts combine(const block_facts children[VXL_BLOCK_NODES]) {
    uint32_t below = 0;
    for (int child = 0; child < VXL_BLOCK_NODES; child++)
        below = children[child].height > below ? children[child].height : below;
    block_facts block = {.height = (uint8_t)(below + 1)};
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
        if (children[child].filled == 0)
            continue;
        const block_facts part = deepened(children[child], below);
        block.filled += part.filled;
        for (int axis = 0; axis < 3; axis++)
            block.farthest[axis] = (uint16_t)vxl_max_size(
                block.farthest[axis], part.farthest[axis] + ((child >> axis & 1) << below));
    }
    return block;
}

static vxl_status check_block(validator *check, uint32_t block, uint32_t level) {
    block_facts *facts = &check->facts[block];
    if (facts->height == ON_THE_PATH)
        return VXL_FAIL(check->context, VXL_ERROR_DATA, "its nodes form a cycle at node %u",
                        block * VXL_BLOCK_NODES);
    if (level + (facts->height == UNSEEN ? 1 : facts->height) > check->levels)
        return VXL_FAIL(check->context, VXL_ERROR_DATA,
                        "its nodes go deeper than its resolution of %u levels", check->levels);
    if (facts->height != UNSEEN)
        return VXL_OK;

    facts->height = ON_THE_PATH;
    block_facts children[VXL_BLOCK_NODES];
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
        uint32_t *node = &check->nodes[block * VXL_BLOCK_NODES + child];
        children[child] = (block_facts){.filled = *node != 0};
        if (!(*node & VXL_NODE_PARENT))
            continue;
        const uint32_t index = *node & ~VXL_NODE_PARENT;
        if (index % VXL_BLOCK_NODES != 0 || index / VXL_BLOCK_NODES >= check->block_count)
            return VXL_FAIL(check->context, VXL_ERROR_DATA, "node %u has the child index %u, which is %s",
                            block * VXL_BLOCK_NODES + child, index,
                            index / VXL_BLOCK_NODES < check->block_count ? "not a block's start"
                                                                         : "out of range");
        VXL_TRY(check_block(check, index / VXL_BLOCK_NODES, level + 1));
        children[child] = check->facts[index / VXL_BLOCK_NODES];
        if (children[child].filled == 0)
            *node = 0; /* shared empty subtrees could make a walk take for ever */
    }
    *facts = combine(children);
    return VXL_OK;
}

static vxl_status check_tree(vxl_context *context, vxl_octree *octree, uint32_t block_count) {
    validator check = {context, octree->nodes, block_count, octree->counts.cube.levels};
    VXL_TRY(VXL_ALLOCATE(context, check.facts, block_count));
    const vxl_status status = check_block(&check, 0, 0);
    const block_facts top = check.facts[0];
    free(check.facts);
    VXL_TRY(status);
    const block_facts whole = deepened(top, check.levels);
    for (int axis = 0; axis < 3 && whole.filled > 0; axis++) {
        if (whole.farthest[axis] >= octree->size[axis])
            return VXL_FAIL(context, VXL_ERROR_DATA,
                            "it has a voxel at %c = %u, outside its size of %ux%ux%u", "xyz"[axis],
                            whole.farthest[axis], octree->size[0], octree->size[1], octree->size[2]);
    }
    octree->counts.voxels = whole.filled;
    return VXL_OK;
}

/* Counts each level's blocks, as long as every parent points to the next new block of the level below or to
 * an earlier one there. */
static bool is_in_order(const uint32_t *nodes, vxl_chunk *counts) {
    uint32_t start = 0;
    uint32_t end = 1;
    for (uint32_t level = 0; level < counts->cube.levels; level++) {
        uint32_t next = end;
        for (uint32_t i = start * VXL_BLOCK_NODES; i < end * VXL_BLOCK_NODES; i++) {
            if (!(nodes[i] & VXL_NODE_PARENT))
                continue;
            const uint32_t child = (nodes[i] & ~VXL_NODE_PARENT) / VXL_BLOCK_NODES;
            if (child < end || child > next)
                return false;
            next += child == next;
        }
        counts->blocks[level] = end - start;
        start = end;
        end = next;
    }
    return true;
}

typedef VXL_LIST(uint32_t) node_list;

static vxl_status append_block(vxl_context *context, node_list *ordered, const uint32_t *block) {
    if ((ordered->count + VXL_BLOCK_NODES) * sizeof *block > VXL_MAX_OCTREE_BYTES)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "in level order it would exceed the limit of 4 GiB");
    return VXL_APPEND(context, *ordered, block, VXL_BLOCK_NODES);
}

/* Copies breadth first. A block stays shared within a level, and is copied for each level that uses it. */
static vxl_status copy_in_order(vxl_context *context, const uint32_t *nodes, uint32_t *moved_to,
                                node_list *ordered, vxl_chunk *counts) {
    VXL_TRY(append_block(context, ordered, nodes));
    size_t start = 0;
    for (uint32_t level = 0; level < counts->cube.levels; level++) {
        const size_t end = ordered->count;
        for (size_t i = start; i < end; i++) {
            if (!(ordered->at[i] & VXL_NODE_PARENT))
                continue;
            const uint32_t index = ordered->at[i] & ~VXL_NODE_PARENT;
            uint32_t *new_index = &moved_to[index / VXL_BLOCK_NODES];
            if (*new_index < end) {
                *new_index = (uint32_t)ordered->count;
                VXL_TRY(append_block(context, ordered, nodes + index));
            }
            ordered->at[i] = VXL_NODE_PARENT | *new_index;
        }
        counts->blocks[level] = (uint32_t)((end - start) / VXL_BLOCK_NODES);
        start = end;
    }
    return VXL_OK;
}

static vxl_status put_in_order(vxl_context *context, vxl_octree *octree, uint32_t block_count) {
    if (is_in_order(octree->nodes, &octree->counts))
        return VXL_OK;
    uint32_t *moved_to = NULL;
    VXL_TRY(VXL_ALLOCATE(context, moved_to, block_count));
    node_list ordered = {0};
    const vxl_status status = copy_in_order(context, octree->nodes, moved_to, &ordered, &octree->counts);
    VXL_FREE_ALL(moved_to, octree->nodes);
    octree->nodes = ordered.at;
    return status;
}

vxl_status vxl_octree_from_nodes(vxl_context *context, const uint32_t size[3], uint32_t *nodes,
                                 uint32_t block_count, vxl_octree **octree) {
    vxl_octree *made = calloc(1, sizeof *made);
    if (!made) {
        free(nodes);
        return VXL_OUT_OF_MEMORY(context);
    }
    memcpy(made->size, size, sizeof made->size);
    made->counts.cube.levels = vxl_levels_for(size);
    made->nodes = nodes;
    vxl_status status = check_tree(context, made, block_count);
    if (status == VXL_OK)
        status = put_in_order(context, made, block_count);
    if (status == VXL_OK)
        *octree = made;
    else
        vxl_octree_destroy(made);
    return status;
}
