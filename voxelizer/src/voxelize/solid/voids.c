/* Union-find over the components of all cubes. A cube's neighbours are found by binary search. */
#include "voxelize/solid/voids.h"

#include "base/sets.h"

#include <stdlib.h>
#include <string.h>

/* A cube's side, with the global number of the cube's first component. */
typedef struct numbered_side {
    const vxl_side_run *runs;
    uint32_t first_component;
} numbered_side;

static const vxl_side_run all_empty = {VXL_FILL_ROWS, 0};

void vxl_voids_free(vxl_voids *voids) {
    for (size_t i = 0; i < 3 * voids->cubes.count; i++)
        free(voids->cubes.at[i / 3].high_sides[i % 3]);
    VXL_FREE_ALL(voids->cubes.at, voids->starts.at, voids->parents.at, voids->marks.at);
}

/* Unites the components that face each other. An empty cube's side is one run, whatever its size. */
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

/* The last added cube that shares a cell with this one, or NULL. */
static vxl_labelled_cube *find_overlapping(const vxl_voids *voids, const vxl_cube *cube) {
    const vxl_cell_range cells = vxl_cells_of(cube);
    const size_t count = vxl_count_below(voids->starts.at, voids->starts.count, cells.end);
    vxl_labelled_cube *last = count > 0 ? &voids->cubes.at[count - 1] : NULL;
    return last && voids->starts.at[count - 1] + vxl_cells_in(last->levels) > cells.first ? last : NULL;
}

/* Joins a low side with the added cubes that lie along the high side of the cube `before` it. */
static void join_neighbours(vxl_voids *voids, const vxl_cube *before, int axis, numbered_side own) {
    vxl_labelled_cube *found = find_overlapping(voids, before);
    if (!found)
        return;
    if (found->levels < before->levels) {
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
            const vxl_cube inner = vxl_child_cube(before, child);
            if (child >> axis & 1)
                join_neighbours(voids, &inner, axis, own);
        }
        return;
    }
    const vxl_side_run *runs = found->is_chunk ? found->high_sides[axis] : &all_empty;
    if (runs)
        join_sides(voids, (numbered_side){runs, found->first_component}, own);
    free(found->high_sides[axis]);
    found->high_sides[axis] = NULL;
}

vxl_status vxl_voids_add(vxl_context *context, vxl_voids *voids, const vxl_cube *cube,
                         vxl_components *components) {
    const size_t count = components->contacts.count;
    if (count == 0)
        return VXL_OK;
    if (voids->parents.count + count >= VXL_ABSENT)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "the model has over 4 billion separate spaces; use fewer cells");
    assert(voids->starts.count == 0 || VXL_END(voids->starts)[-1] < vxl_morton_number(cube->corner));
    VXL_TRY(VXL_PUSH(context, voids->starts, vxl_morton_number(cube->corner)));
    VXL_TRY(VXL_RESERVE(context, voids->cubes, 1));
    VXL_TRY(VXL_RESERVE(context, voids->parents, count));
    VXL_TRY(VXL_APPEND(context, voids->marks, components->contacts.at, count));
    const uint32_t first = (uint32_t)voids->parents.count;
    for (uint32_t i = 0; i < count; i++)
        voids->parents.at[voids->parents.count++] = first + i;
    vxl_labelled_cube *added = &voids->cubes.at[voids->cubes.count++];
    *added = (vxl_labelled_cube){first, (uint32_t)count, cube->levels, components->sides[0][0].count > 0};
    for (int axis = 0; axis < 3; axis++) {
        vxl_side *sides = components->sides[axis];
        vxl_cube before = *cube;
        before.corner[axis] -= 1U << cube->levels;
        if (cube->corner[axis] > 0)
            join_neighbours(voids, &before, axis,
                            (numbered_side){added->is_chunk ? sides[0].at : &all_empty, first});
        if (added->is_chunk && (sides[1].count > 1 || sides[1].at[0].component != VXL_ABSENT)) {
            added->high_sides[axis] = sides[1].at;
            sides[1] = (vxl_side){0};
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
    const vxl_labelled_cube *found = find_overlapping(voids, cube);
    if (!found || found->levels < cube->levels)
        return NULL;
    const uint8_t *marks = voids->marks.at + found->first_component;
    return memchr(marks, true, found->component_count) ? marks : NULL;
}
