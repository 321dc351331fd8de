#include "voxelize/solid/voids.h"

#include "base/sets.h"

#include <stdlib.h>
#include <string.h>

/* A cube's side, with the number of its first space. */
typedef struct numbered_side {
    const vxl_side_run *runs;
    uint32_t first_component;
} numbered_side;

static const vxl_side_run all_empty = {VXL_FILL_ROWS, 0};

void vxl_voids_free(vxl_voids *voids) {
    for (size_t i = 0; i < 3 * voids->cubes.count; i++)
        free(voids->cubes.at[i / 3].high_sides[i % 3]);
    free(voids->nodes.at);
    free(voids->cubes.at);
    free(voids->parents.at);
    free(voids->marks.at);
}

/* Against a cube that is empty throughout, it does not matter which part of its side a tile lies on. */
static void join_sides(const vxl_voids *voids, numbered_side a, numbered_side b) {
    for (uint32_t done = 0; done < VXL_FILL_ROWS;) {
        if (a.runs->component != VXL_ABSENT && b.runs->component != VXL_ABSENT)
            vxl_unite(voids->parents.at, a.first_component + a.runs->component,
                      b.first_component + b.runs->component);
        done = a.runs->end < b.runs->end ? a.runs->end : b.runs->end;
        a.runs += a.runs->end == done;
        b.runs += b.runs->end == done;
    }
}

static void join_with(const vxl_voids *voids, vxl_labelled_cube *earlier, int axis, numbered_side own) {
    const vxl_side_run *runs = earlier->is_chunk ? earlier->high_sides[axis] : &all_empty;
    if (runs)
        join_sides(voids, (numbered_side){runs, earlier->first_component}, own);
    free(earlier->high_sides[axis]);
    earlier->high_sides[axis] = NULL;
}

/* With the cubes below `node` that hold a cell of `layer`. */
static void join_neighbours(vxl_voids *voids, uint32_t node, const vxl_cube *cube, const vxl_box *layer,
                            int axis, numbered_side own) {
    if (!vxl_box_meets_cube(layer, cube))
        return;
    for (uint32_t child = 0; node & VXL_NODE_PARENT && child < VXL_BLOCK_NODES; child++) {
        const vxl_cube inner = vxl_child_cube(cube, child);
        join_neighbours(voids, voids->nodes.at[(node & ~VXL_NODE_PARENT) + child], &inner, layer, axis, own);
    }
    if (node != 0 && !(node & VXL_NODE_PARENT))
        join_with(voids, &voids->cubes.at[node - 1], axis, own);
}

/* Node 0 is the root. */
static vxl_status put_in_tree(vxl_context *context, vxl_voids *voids, const vxl_cube *cube, uint32_t leaf) {
    vxl_numbers *nodes = &voids->nodes;
    VXL_TRY(VXL_RESERVE(context, *nodes, 1 + VXL_MAX_LEVELS * VXL_BLOCK_NODES));
    if (nodes->count == 0)
        nodes->at[nodes->count++] = 0;
    uint32_t *node = nodes->at;
    for (uint32_t levels = voids->levels; levels > cube->levels; levels--) {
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
static vxl_status add_cube(vxl_context *context, vxl_voids *voids, const vxl_cube *cube,
                           const vxl_components *components) {
    const size_t count = components->contacts.count;
    if (voids->parents.count + count >= VXL_ABSENT)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "the model has over 4 billion separate spaces; use fewer cells");
    VXL_TRY(VXL_RESERVE(context, voids->cubes, 1));
    VXL_TRY(VXL_RESERVE(context, voids->parents, count));
    VXL_TRY(VXL_RESERVE(context, voids->marks, count));
    VXL_TRY(put_in_tree(context, voids, cube, (uint32_t)voids->cubes.count + 1));
    const uint32_t first_component = (uint32_t)voids->parents.count;
    voids->cubes.at[voids->cubes.count++] = (vxl_labelled_cube){first_component, (uint32_t)count};
    for (uint32_t component = 0; component < count; component++) {
        voids->parents.at[voids->parents.count++] = first_component + component;
        voids->marks.at[voids->marks.count++] = components->contacts.at[component];
    }
    for (int axis = 0; axis < 3; axis++) {
        vxl_box layer;
        for (int i = 0; i < 3; i++) {
            layer.low[i] = (double)cube->corner[i] - (i == axis);
            layer.high[i] = cube->corner[i] + (i == axis ? 0 : 1U << cube->levels);
        }
        const vxl_side_run *runs = components->sides[axis][0].at;
        join_neighbours(voids, voids->nodes.at[0], &(vxl_cube){.levels = voids->levels}, &layer, axis,
                        (numbered_side){runs ? runs : &all_empty, first_component});
    }
    return VXL_OK;
}

vxl_status vxl_voids_add_empty(vxl_context *context, vxl_voids *voids, const vxl_cube *cube,
                               uint8_t contacts) {
    return add_cube(context, voids, cube, &(vxl_components){{&contacts, 1}});
}

vxl_status vxl_voids_add_chunk(vxl_context *context, vxl_voids *voids, const vxl_cube *cube,
                               vxl_components *components) {
    if (components->contacts.count == 0)
        return VXL_OK;
    VXL_TRY(add_cube(context, voids, cube, components));
    vxl_labelled_cube *added = &voids->cubes.at[voids->cubes.count - 1];
    added->is_chunk = true;
    for (int axis = 0; axis < 3; axis++) {
        vxl_side *side = &components->sides[axis][1];
        if (side->count > 1 || side->at[0].component != VXL_ABSENT) {
            added->high_sides[axis] = side->at;
            *side = (vxl_side){0};
        }
    }
    return VXL_OK;
}

uint8_t vxl_voids_finish(vxl_voids *voids) {
    uint8_t of_enclosed = 0;
    uint8_t *marks = voids->marks.at;
    for (uint32_t component = 0; component < voids->parents.count; component++)
        marks[vxl_root_of(voids->parents.at, component)] |= marks[component];
    for (uint32_t component = 0; component < voids->parents.count; component++) {
        const uint32_t root = vxl_root_of(voids->parents.at, component);
        of_enclosed |= root == component && vxl_is_enclosed(marks[component]) ? marks[component] : 0;
        marks[component] = root == component ? vxl_is_enclosed(marks[component]) : marks[root];
    }
    return of_enclosed;
}

const uint8_t *vxl_voids_in(const vxl_voids *voids, const vxl_cube *cube) {
    uint32_t node = voids->nodes.count > 0 ? voids->nodes.at[0] : 0;
    for (uint32_t levels = voids->levels; node & VXL_NODE_PARENT && levels > cube->levels; levels--)
        node = voids->nodes.at[(node & ~VXL_NODE_PARENT) + vxl_child_holding(cube->corner, levels - 1)];
    if (node == 0 || node & VXL_NODE_PARENT)
        return NULL;
    const vxl_labelled_cube *found = &voids->cubes.at[node - 1];
    const uint8_t *marks = voids->marks.at + found->first_component;
    return memchr(marks, true, found->component_count) ? marks : NULL;
}
