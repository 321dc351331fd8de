/* The chunks of a cube are one range of the store's list, which is halved by binary search on the way down.
 */
#include "volume/editing/survey.h"

typedef struct surveyor {
    const vxl_store *store;
    vxl_cell_box box;
    vxl_bytes *buffer;
    bool has_empty, has_full, varies;
    vxl_voxel_values values;
} surveyor;

bool vxl_values_of_leaf(const vxl_store *store, const vxl_chunk *chunk, size_t leaf, const vxl_cube *cube,
                        vxl_voxel_values *values) {
    *values = (vxl_voxel_values){{0}};
    for (uint32_t left = store->channels; left != 0; left &= left - 1) {
        const uint32_t channel = vxl_lowest_bit(left);
        const vxl_values *own = &chunk->channels[channel];
        if (own->runs.count == 0) {
            values->of[channel] = vxl_value_of_leaf(own, leaf);
            continue;
        }
        const vxl_cell_range cells = vxl_cells_of(cube);
        const vxl_runs runs = vxl_runs_meeting(own->runs, cells);
        if (runs.count > 0 && (runs.at->first > cells.first || runs.at->last < cells.end - 1))
            return false;
        values->of[channel] = runs.count > 0 ? runs.at->value : 0;
    }
    return true;
}

/* Divides a cube's chunks among its children: child i has those from `starts[i]` up to `starts[i + 1]`. */
static void split_range(const vxl_store *store, const vxl_cube *cube, size_t first, size_t end,
                        size_t starts[VXL_BLOCK_NODES + 1]) {
    starts[0] = first;
    starts[VXL_BLOCK_NODES] = end;
    for (uint32_t child = 1; child < VXL_BLOCK_NODES; child++) {
        for (size_t after = end; first < after;) {
            const size_t middle = (first + after) / 2;
            if (vxl_child_holding(store->chunks.at[middle].cube.corner, cube->levels - 1) < child)
                first = middle + 1;
            else
                after = middle;
        }
        starts[child] = first;
    }
}

/* Goes down within a leaf only where its labels change. */
static void survey_leaf(surveyor *work, const vxl_chunk *leaf, const vxl_cube *cube) {
    vxl_voxel_values values;
    if (work->varies || !vxl_cube_meets(cube, &work->box))
        return;
    if (vxl_values_of_leaf(work->store, leaf, 0, cube, &values)) {
        work->varies = work->has_full && !vxl_are_same_values(&values, &work->values);
        work->values = values;
        work->has_full = true;
    } else if (cube->levels <= VXL_CHUNK_LEVELS) {
        work->varies = work->has_full = true;
    } else {
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
            const vxl_cube inner = vxl_child_cube(cube, child);
            survey_leaf(work, leaf, &inner);
        }
    }
}

static vxl_status survey_cube(surveyor *work, const vxl_cube *cube, size_t first, size_t end) {
    if ((work->has_empty && work->has_full) || !vxl_cube_meets(cube, &work->box))
        return VXL_OK;
    if (first == end) {
        work->has_empty = true;
        return VXL_OK;
    }
    const vxl_stored_chunk *stored = &work->store->chunks.at[first];
    if (stored->cube.levels < cube->levels) {
        size_t starts[VXL_BLOCK_NODES + 1];
        split_range(work->store, cube, first, end, starts);
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
            const vxl_cube inner = vxl_child_cube(cube, child);
            VXL_TRY(survey_cube(work, &inner, starts[child], starts[child + 1]));
        }
    } else if (!stored->leaf) {
        work->has_empty = work->has_full = true;
    } else if (!work->varies) {
        vxl_chunk leaf;
        VXL_TRY(vxl_read_stored(work->store, stored, work->buffer, &leaf));
        survey_leaf(work, &leaf, cube);
    }
    return VXL_OK;
}

vxl_status vxl_survey_box(const vxl_store *store, vxl_cell_box box, vxl_bytes *buffer, vxl_survey *survey) {
    const vxl_cube root = {.levels = vxl_levels_for(store->size)};
    surveyor work = {store, box, buffer};
    for (int axis = 0; axis < 3; axis++)
        work.has_empty |= box.low[axis] < 0 || box.high[axis] > 1 << root.levels;
    VXL_TRY(survey_cube(&work, &root, 0, store->chunks.count));
    *survey = (vxl_survey){!work.has_full   ? VXL_NO_VOXEL
                           : work.has_empty ? VXL_MIXED
                           : work.varies    ? VXL_FULL
                                            : VXL_UNIFORM,
                           work.values};
    return VXL_OK;
}

uint32_t vxl_child_near(const vxl_cube *parent, uint32_t mask, const uint32_t cell[3]) {
    uint32_t facing = 0;
    uint32_t costs[3]; /* of the half that does not face the cell: twice its way to the parent's middle */
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t middle = parent->corner[axis] + (1U << (parent->levels - 1));
        facing |= (uint32_t)(cell[axis] >= middle) << axis;
        costs[axis] = cell[axis] >= middle ? 2 * (cell[axis] - middle) + 1 : 2 * (middle - cell[axis]) - 1;
    }
    uint32_t nearest = facing;
    uint32_t least = UINT32_MAX;
    for (uint32_t left = mask >> facing & 1 ? 0 : mask; left != 0; left &= left - 1) {
        const uint32_t away = vxl_lowest_bit(left) ^ facing;
        const uint32_t cost = (away & 1) * costs[0] + (away >> 1 & 1) * costs[1] + (away >> 2) * costs[2];
        nearest = cost < least ? away ^ facing : nearest;
        least = cost < least ? cost : least;
    }
    return nearest;
}

const vxl_stored_chunk *vxl_chunk_near(const vxl_store *store, const uint32_t cell[3]) {
    assert(store->chunks.count > 0);
    vxl_cube cube = {.levels = vxl_levels_for(store->size)};
    size_t first = 0;
    for (size_t end = store->chunks.count; end - first > 1;) {
        size_t starts[VXL_BLOCK_NODES + 1];
        split_range(store, &cube, first, end, starts);
        uint32_t mask = 0;
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++)
            mask |= (uint32_t)(starts[child] < starts[child + 1]) << child;
        const uint32_t child = vxl_child_near(&cube, mask, cell);
        cube = vxl_child_cube(&cube, child);
        first = starts[child];
        end = starts[child + 1];
    }
    return &store->chunks.at[first];
}
