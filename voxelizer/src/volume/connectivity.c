/* Union-find over the components of all cubes. A cube's neighbours are found by binary search. */
#include "volume/connectivity.h"

#include "base/arrays.h"
#include "base/sets.h"

/* A cube's side, with the global number of the cube's first component. */
typedef struct numbered_side {
    const vxl_side_run *runs;
    uint32_t first_component;
} numbered_side;

static const vxl_side_run whole_side = {VXL_CHUNK_ROWS, 0};

void vxl_connectivity_free(vxl_connectivity *all) {
    for (size_t i = 0; i < 3 * all->cubes.count; i++)
        free(all->cubes.at[i / 3].high_sides[i % 3]);
    VXL_FREE_ALL(all->cubes.at, all->starts.at, all->parents.at, all->marks.at);
}

/* Unites the components that face each other. A whole cube's side is one run, whatever its size. */
static void join_sides(const vxl_connectivity *all, numbered_side a, numbered_side b) {
    for (uint32_t done = 0; done < VXL_CHUNK_ROWS;) {
        if (a.runs->component != VXL_ABSENT && b.runs->component != VXL_ABSENT)
            vxl_unite(all->parents.at, a.first_component + a.runs->component,
                      b.first_component + b.runs->component);
        done = a.runs->end < b.runs->end ? a.runs->end : b.runs->end;
        a.runs += a.runs->end == done;
        b.runs += b.runs->end == done;
    }
}

/* The last added cube that shares a cell with this one, or NULL. */
static vxl_labelled_cube *find_overlapping(const vxl_connectivity *all, const vxl_cube *cube) {
    const vxl_cell_range cells = vxl_cells_of(cube);
    size_t count = 0; /* of the cubes that start before its end */
    for (size_t most = all->starts.count; count < most;) {
        const size_t middle = (count + most) / 2;
        if (all->starts.at[middle] < cells.end)
            count = middle + 1;
        else
            most = middle;
    }
    vxl_labelled_cube *last = count > 0 ? &all->cubes.at[count - 1] : NULL;
    return last && all->starts.at[count - 1] + vxl_cells_in(last->levels) > cells.first ? last : NULL;
}

/* Joins a low side with the added cubes that lie along the high side of the cube `before` it. */
static void join_neighbours(vxl_connectivity *all, const vxl_cube *before, int axis, numbered_side own) {
    vxl_labelled_cube *found = find_overlapping(all, before);
    if (!found)
        return;
    if (found->levels < before->levels) {
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
            const vxl_cube inner = vxl_child_cube(before, child);
            if (child >> axis & 1)
                join_neighbours(all, &inner, axis, own);
        }
        return;
    }
    const vxl_side_run *runs = found->is_chunk ? found->high_sides[axis] : &whole_side;
    if (runs)
        join_sides(all, (numbered_side){runs, found->first_component}, own);
    free(found->high_sides[axis]);
    found->high_sides[axis] = NULL;
}

vxl_status vxl_connectivity_add(vxl_context *context, vxl_connectivity *all, const vxl_cube *cube,
                                vxl_components *components) {
    const size_t count = components->marks.count;
    if (count == 0)
        return VXL_OK;
    if (all->parents.count + count >= VXL_ABSENT)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "there are over 4 billion separate parts or spaces; use fewer cells");
    assert(all->starts.count == 0 || VXL_END(all->starts)[-1] < vxl_morton_number(cube->corner));
    VXL_TRY(VXL_PUSH(context, all->starts, vxl_morton_number(cube->corner)));
    VXL_TRY(VXL_RESERVE(context, all->cubes, 1));
    VXL_TRY(VXL_RESERVE(context, all->parents, count));
    VXL_TRY(VXL_APPEND(context, all->marks, components->marks.at, count));
    const uint32_t first = (uint32_t)all->parents.count;
    for (uint32_t i = 0; i < count; i++)
        all->parents.at[all->parents.count++] = first + i;
    vxl_labelled_cube *added = &all->cubes.at[all->cubes.count++];
    *added = (vxl_labelled_cube){first, (uint32_t)count, cube->levels, components->sides[0][0].count > 0};
    for (int axis = 0; axis < 3; axis++) {
        vxl_side *sides = components->sides[axis];
        vxl_cube before = *cube;
        before.corner[axis] -= 1U << cube->levels;
        if (cube->corner[axis] > 0)
            join_neighbours(all, &before, axis,
                            (numbered_side){added->is_chunk ? sides[0].at : &whole_side, first});
        if (added->is_chunk && (sides[1].count > 1 || sides[1].at[0].component != VXL_ABSENT)) {
            added->high_sides[axis] = sides[1].at;
            sides[1] = (vxl_side){0};
        }
    }
    return VXL_OK;
}

void vxl_join_marks(vxl_connectivity *all) {
    uint32_t *parents = all->parents.at;
    uint8_t *marks = all->marks.at;
    for (uint32_t component = 0; component < all->parents.count; component++) {
        parents[component] = parents[parents[component]]; /* a parent comes first, so it has its root */
        marks[parents[component]] |= marks[component];
    }
    for (uint32_t component = 0; component < all->parents.count; component++)
        marks[component] = marks[parents[component]];
}

const uint8_t *vxl_marks_in(const vxl_connectivity *all, const vxl_cube *cube) {
    const vxl_labelled_cube *found = find_overlapping(all, cube);
    if (!found || found->levels < cube->levels)
        return NULL;
    const uint8_t *marks = all->marks.at + found->first_component;
    return memchr(marks, true, found->component_count) ? marks : NULL;
}
