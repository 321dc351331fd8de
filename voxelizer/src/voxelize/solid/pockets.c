#include "voxelize/solid/pockets.h"

#include "base/sets.h"

#include <stdlib.h>
#include <string.h>

/* A cube's side, with the number of its first space. */
typedef struct numbered_side {
    const vxl_side_run *runs;
    uint32_t first_space;
} numbered_side;

static const vxl_side_run all_empty = {VXL_FILL_ROWS, 0};

void vxl_pockets_free(vxl_pockets *pockets) {
    for (size_t i = 0; i < 3 * pockets->cubes.count; i++)
        free(pockets->cubes.at[i / 3].high_sides[i % 3]);
    free(pockets->nodes.at);
    free(pockets->cubes.at);
    free(pockets->parents.at);
    free(pockets->marks.at);
}

/* Against a cube that is empty throughout, it does not matter which part of its side a tile lies on. */
static void join_sides(const vxl_pockets *pockets, numbered_side a, numbered_side b) {
    for (uint32_t done = 0; done < VXL_FILL_ROWS;) {
        if (a.runs->space != VXL_ABSENT && b.runs->space != VXL_ABSENT)
            vxl_unite(pockets->parents.at, a.first_space + a.runs->space, b.first_space + b.runs->space);
        done = a.runs->end < b.runs->end ? a.runs->end : b.runs->end;
        a.runs += a.runs->end == done;
        b.runs += b.runs->end == done;
    }
}

static void join_with(const vxl_pockets *pockets, vxl_surveyed_cube *earlier, int axis, numbered_side own) {
    const vxl_side_run *runs = earlier->is_tile ? earlier->high_sides[axis] : &all_empty;
    if (runs)
        join_sides(pockets, (numbered_side){runs, earlier->first_space}, own);
    free(earlier->high_sides[axis]);
    earlier->high_sides[axis] = NULL;
}

/* With the cubes below `node` that hold a cell of `layer`. */
static void join_neighbours(vxl_pockets *pockets, uint32_t node, const vxl_cube *cube, const vxl_box *layer,
                            int axis, numbered_side own) {
    if (!vxl_box_meets_cube(layer, cube))
        return;
    for (uint32_t child = 0; node & VXL_NODE_PARENT && child < VXL_BLOCK_NODES; child++) {
        const vxl_cube inner = vxl_child_cube(cube, child);
        join_neighbours(pockets, pockets->nodes.at[(node & ~VXL_NODE_PARENT) + child], &inner, layer, axis,
                        own);
    }
    if (node != 0 && !(node & VXL_NODE_PARENT))
        join_with(pockets, &pockets->cubes.at[node - 1], axis, own);
}

/* Node 0 is the root. */
static vxl_status put_in_tree(vxl_context *context, vxl_pockets *pockets, const vxl_cube *cube,
                              uint32_t leaf) {
    vxl_numbers *nodes = &pockets->nodes;
    VXL_TRY(VXL_RESERVE(context, *nodes, 1 + VXL_MAX_LEVELS * VXL_BLOCK_NODES));
    if (nodes->count == 0)
        nodes->at[nodes->count++] = 0;
    uint32_t *node = nodes->at;
    for (uint32_t levels = pockets->levels; levels > cube->levels; levels--) {
        if (*node == 0) {
            *node = VXL_NODE_PARENT | (uint32_t)nodes->count;
            memset(nodes->at + nodes->count, 0, VXL_BLOCK_BYTES);
            nodes->count += VXL_BLOCK_NODES;
        }
        node = &nodes->at[(*node & ~VXL_NODE_PARENT) + vxl_child_holding(cube->corner, levels - 1)];
    }
    *node = leaf;
    return VXL_OK;
}

/* `spaces` has no sides if the cube is empty throughout. */
static vxl_status add_cube(vxl_context *context, vxl_pockets *pockets, const vxl_cube *cube,
                           const vxl_spaces *spaces) {
    const size_t count = spaces->contacts.count;
    if (pockets->parents.count + count >= VXL_ABSENT)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "the model has over 4 billion separate spaces; use fewer cells");
    VXL_TRY(VXL_RESERVE(context, pockets->cubes, 1));
    VXL_TRY(VXL_RESERVE(context, pockets->parents, count));
    VXL_TRY(VXL_RESERVE(context, pockets->marks, count));
    VXL_TRY(put_in_tree(context, pockets, cube, (uint32_t)pockets->cubes.count + 1));
    const uint32_t first_space = (uint32_t)pockets->parents.count;
    pockets->cubes.at[pockets->cubes.count++] = (vxl_surveyed_cube){first_space, (uint32_t)count};
    for (uint32_t space = 0; space < count; space++) {
        pockets->parents.at[pockets->parents.count++] = first_space + space;
        pockets->marks.at[pockets->marks.count++] = spaces->contacts.at[space];
    }
    for (int axis = 0; axis < 3; axis++) {
        vxl_box layer;
        for (int i = 0; i < 3; i++) {
            layer.low[i] = (double)cube->corner[i] - (i == axis);
            layer.high[i] = cube->corner[i] + (i == axis ? 0 : 1U << cube->levels);
        }
        const vxl_side_run *runs = spaces->sides[axis][0].at;
        join_neighbours(pockets, pockets->nodes.at[0], &(vxl_cube){.levels = pockets->levels}, &layer, axis,
                        (numbered_side){runs ? runs : &all_empty, first_space});
    }
    return VXL_OK;
}

vxl_status vxl_pockets_add_empty(vxl_context *context, vxl_pockets *pockets, const vxl_cube *cube,
                                 uint8_t contacts) {
    return add_cube(context, pockets, cube, &(vxl_spaces){{&contacts, 1}});
}

vxl_status vxl_pockets_add_tile(vxl_context *context, vxl_pockets *pockets, const vxl_cube *cube,
                                vxl_spaces *spaces) {
    if (spaces->contacts.count == 0)
        return VXL_OK;
    VXL_TRY(add_cube(context, pockets, cube, spaces));
    vxl_surveyed_cube *added = &pockets->cubes.at[pockets->cubes.count - 1];
    added->is_tile = true;
    for (int axis = 0; axis < 3; axis++) {
        vxl_side *side = &spaces->sides[axis][1];
        if (side->count > 1 || side->at[0].space != VXL_ABSENT) {
            added->high_sides[axis] = side->at;
            *side = (vxl_side){0};
        }
    }
    return VXL_OK;
}

uint8_t vxl_pockets_finish(vxl_pockets *pockets) {
    uint8_t of_enclosed = 0;
    uint8_t *marks = pockets->marks.at;
    for (uint32_t space = 0; space < pockets->parents.count; space++)
        marks[vxl_root_of(pockets->parents.at, space)] |= marks[space];
    for (uint32_t space = 0; space < pockets->parents.count; space++) {
        const uint32_t root = vxl_root_of(pockets->parents.at, space);
        of_enclosed |= root == space && vxl_is_enclosed(marks[space]) ? marks[space] : 0;
        marks[space] = root == space ? vxl_is_enclosed(marks[space]) : marks[root];
    }
    return of_enclosed;
}

const uint8_t *vxl_pockets_in(const vxl_pockets *pockets, const vxl_cube *cube) {
    uint32_t node = pockets->nodes.count > 0 ? pockets->nodes.at[0] : 0;
    for (uint32_t levels = pockets->levels; node & VXL_NODE_PARENT && levels > cube->levels; levels--)
        node = pockets->nodes.at[(node & ~VXL_NODE_PARENT) + vxl_child_holding(cube->corner, levels - 1)];
    if (node == 0 || node & VXL_NODE_PARENT)
        return NULL;
    const vxl_surveyed_cube *found = &pockets->cubes.at[node - 1];
    const uint8_t *marks = pockets->marks.at + found->first_space;
    return memchr(marks, true, found->space_count) ? marks : NULL;
}
