/* Two trees walked in step. A pair of subtrees that was costly is remembered, so that shared subtrees and
 * coarse leaves are never expanded. */
#include "volume/masks.h"
#include "octree/octree.h"
#include "volume/compare.h"

#include <stdlib.h>

enum { STEPS_WORTH_REMEMBERING = 64, FIRST_SLOT_BITS = 10, STEPS_FOR_EACH_BLOCK = 64 };
/* Each block of one tree can meet each block of the other. Real trees stay far from that, and from this. */
#define FREE_STEPS ((uint64_t)1 << 26)

/* A block lies on one level only, so two nodes that are not both leaves also tell their cube's size. */
typedef struct remembered {
    uint64_t pair; /* 0 in a free slot */
    vxl_tally found;
} remembered;

typedef struct comparer {
    vxl_context *context;
    const uint32_t *nodes_a, *nodes_b;
    remembered *slots;
    uint32_t slot_bits;
    size_t used_slots;
    uint64_t steps_left;
} comparer;

static remembered *slot_for(const comparer *walk, uint64_t pair) {
    size_t index = pair * 0x9E3779B97F4A7C15U >> (64 - walk->slot_bits);
    while (walk->slots[index].pair != 0 && walk->slots[index].pair != pair)
        index = (index + 1) & (((size_t)1 << walk->slot_bits) - 1);
    return &walk->slots[index];
}

static vxl_status remember(comparer *walk, uint64_t pair, const vxl_tally *found) {
    const size_t slot_count = (size_t)1 << walk->slot_bits;
    if (2 * ++walk->used_slots > slot_count) {
        remembered *old = walk->slots;
        remembered *doubled = calloc(2 * slot_count, sizeof *doubled);
        if (!doubled)
            return VXL_OUT_OF_MEMORY(walk->context);
        walk->slots = doubled;
        walk->slot_bits++;
        for (size_t i = 0; i < slot_count; i++) {
            if (old[i].pair != 0)
                *slot_for(walk, old[i].pair) = old[i];
        }
        free(old);
    }
    *slot_for(walk, pair) = (remembered){pair, *found};
    return VXL_OK;
}

/* A leaf stands for each of its own children. */
static uint32_t child_of(const uint32_t *nodes, uint32_t node, uint32_t child) {
    return node & VXL_NODE_PARENT ? nodes[(node & ~VXL_NODE_PARENT) + child] : node;
}

/* `cost` grows by the steps that meeting this pair again would take. */
static vxl_status add_parents(comparer *walk, uint32_t a, uint32_t b, uint64_t cells, vxl_tally *sum,
                              uint32_t *cost) {
    if (walk->steps_left-- == 0)
        return VXL_FAIL(walk->context, VXL_ERROR_LIMIT,
                        "the trees share their subtrees in too many different ways to be compared");
    ++*cost;
    const uint64_t pair = (uint64_t)a << 32 | b;
    const remembered *known =
        cells > 4 * 4 * 4 ? slot_for(walk, pair) : NULL; /* smaller ones are never costly */
    if (known && known->pair == pair) {
        vxl_add_tally(sum, &known->found);
        return VXL_OK;
    }
    vxl_tally own = {0};
    uint32_t own_cost = 0;
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
        const uint32_t part_a = child_of(walk->nodes_a, a, child);
        const uint32_t part_b = child_of(walk->nodes_b, b, child);
        if (part_a == 0 || part_b == 0)
            continue;
        if ((part_a | part_b) & VXL_NODE_PARENT)
            VXL_TRY(add_parents(walk, part_a, part_b, cells / VXL_BLOCK_NODES, &own, &own_cost));
        else
            vxl_tally_leaves(part_a, part_b, cells / VXL_BLOCK_NODES, &own);
    }
    vxl_add_tally(sum, &own);
    if (own_cost >= STEPS_WORTH_REMEMBERING)
        return remember(walk, pair, &own);
    *cost += own_cost;
    return VXL_OK;
}

/* The node that covers the first 2^height cells of each axis. */
static uint32_t corner_node(const vxl_chunk *tree, uint32_t height) {
    uint32_t node = VXL_NODE_PARENT;
    for (uint32_t level = tree->cube.levels; level > height; level--)
        node = child_of(tree->nodes, node, 0);
    return node;
}

vxl_status vxl_octree_compare(vxl_context *context, const vxl_octree *a, const vxl_octree *b,
                              vxl_comparison *comparison) {
    VXL_REQUIRE(context, a && b && comparison);
    const uint64_t blocks = vxl_block_count(&a->tree) + vxl_block_count(&b->tree);
    comparer walk = {.context = context,
                     .nodes_a = a->tree.nodes,
                     .nodes_b = b->tree.nodes,
                     .slots = calloc((size_t)1 << FIRST_SLOT_BITS, sizeof(remembered)),
                     .slot_bits = FIRST_SLOT_BITS,
                     .steps_left = FREE_STEPS + STEPS_FOR_EACH_BLOCK * blocks};
    if (!walk.slots)
        return VXL_OUT_OF_MEMORY(context);
    const uint32_t height = (a->tree.cube.levels < b->tree.cube.levels ? a : b)->tree.cube.levels;
    vxl_tally both = {0};
    uint32_t cost = 0;
    const vxl_status status = add_parents(&walk, corner_node(&a->tree, height), corner_node(&b->tree, height),
                                          (uint64_t)1 << 3 * height, &both, &cost);
    free(walk.slots);
    VXL_TRY(status);
    return vxl_report_comparison(context, &both, (const uint32_t *[]){a->size, b->size},
                                 (const uint64_t[]){a->tree.voxels, b->tree.voxels}, comparison);
}
