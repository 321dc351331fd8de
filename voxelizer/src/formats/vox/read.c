/* A .vox file's world as an octree. The graph is walked twice: for the box around the models, and to insert
 * them. */
#include "base/arrays.h"
#include "formats/vox/vox.h"
#include "octree/inserter.h"

#include <math.h>

/* Nodes may be shared, so a small file could describe a world without end. */
enum { MOST_DEPTH = 512, MOST_VISITS = 1 << 24, MOST_SIDE = 1 << VXL_MAX_LEVELS };

typedef struct world_walk {
    vxl_context *context;
    const vxl_vox_contents *contents;
    vxl_inserter *inserter; /* NULL on the first walk */
    vxl_vox_box box;
    uint64_t visits, models, voxels;
    bool met_hidden;
} world_walk;

/* Compares two ids, or two nodes, which start with their ids. */
static int by_id(const void *a, const void *b) {
    return (*(const int32_t *)a > *(const int32_t *)b) - (*(const int32_t *)a < *(const int32_t *)b);
}

static vxl_vox_transform combined(const vxl_vox_transform *outer, const vxl_vox_transform *inner) {
    vxl_vox_transform both;
    for (int axis = 0; axis < 3; axis++) {
        const int from = outer->axes[axis];
        both.axes[axis] = inner->axes[from];
        both.signs[axis] = outer->signs[axis] * inner->signs[from];
        both.offsets[axis] = outer->signs[axis] * inner->offsets[from] + outer->offsets[axis];
    }
    return both;
}

/* A model turns about the low corner of its cell at half its size, rounded down. */
static int64_t in_world(const vxl_vox_transform *transform, const vxl_vox_model *model, int axis,
                        int32_t cell) {
    const int32_t from_pivot = cell - model->size[transform->axes[axis]] / 2;
    return transform->offsets[axis] + (transform->signs[axis] > 0 ? from_pivot : -1 - from_pivot);
}

static vxl_status measure_model(world_walk *walk, const vxl_vox_transform *transform,
                                const vxl_vox_model *model) {
    vxl_vox_box *box = &walk->box;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t side = model->size[transform->axes[axis]];
        const int64_t low = in_world(transform, model, axis, transform->signs[axis] > 0 ? 0 : side - 1);
        box->low[axis] = walk->models == 0 || low < box->low[axis] ? low : box->low[axis];
        box->high[axis] = walk->models == 0 || low + side > box->high[axis] ? low + side : box->high[axis];
        if (box->high[axis] - box->low[axis] > MOST_SIDE)
            return VXL_FAIL(walk->context, VXL_ERROR_LIMIT,
                            "its models span more than the limit of 65,536 cells");
    }
    walk->models++;
    walk->voxels += model->count;
    if (walk->voxels > VXL_MOST_VOX_VOXELS)
        return VXL_FAIL(walk->context, VXL_ERROR_LIMIT,
                        "it places more than the limit of 536 million voxels");
    return VXL_OK;
}

static vxl_status insert_model(const world_walk *walk, const vxl_vox_transform *transform,
                               const vxl_vox_model *model) {
    const vxl_vox_box *box = &walk->box;
    for (const uint8_t *voxel = model->voxels; voxel < model->voxels + 4 * (size_t)model->count; voxel += 4) {
        int64_t at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = in_world(transform, model, axis, voxel[transform->axes[axis]]);
        const vxl_cube cell = {{(uint32_t)(at[0] - box->low[0]), (uint32_t)(at[2] - box->low[2]),
                                (uint32_t)(box->high[1] - 1 - at[1])}};
        VXL_TRY(vxl_insert_leaf(walk->inserter, &cell, walk->contents->leaves[voxel[3]]));
    }
    return vxl_poll(walk->context);
}

static vxl_status visit_model(world_walk *walk, int32_t number, const vxl_vox_transform *transform) {
    if (number < 0 || (size_t)number >= walk->contents->models.count)
        return VXL_FAIL(walk->context, VXL_ERROR_DATA, "a shape has model %d, which is missing", number);
    const vxl_vox_model *model = &walk->contents->models.at[number];
    return walk->inserter ? insert_model(walk, transform, model) : measure_model(walk, transform, model);
}

static vxl_status visit_node(world_walk *walk, int32_t id, const vxl_vox_transform *outer, uint32_t depth) {
    const vxl_vox_contents *contents = walk->contents;
    const vxl_vox_node *node = bsearch(&id, contents->nodes.at, contents->nodes.count, sizeof *node, by_id);
    if (!node)
        return VXL_FAIL(walk->context, VXL_ERROR_DATA, "its node %d is missing", id);
    if (depth == MOST_DEPTH)
        return VXL_FAIL(walk->context, VXL_ERROR_DATA,
                        "its nodes form a cycle, or go deeper than the limit of 512");
    if (++walk->visits > MOST_VISITS)
        return VXL_FAIL(walk->context, VXL_ERROR_LIMIT,
                        "it uses its nodes more than the limit of 16,777,216 times");
    if (node->is_hidden || (contents->hidden_layers.count > 0 &&
                            bsearch(&node->layer, contents->hidden_layers.at, contents->hidden_layers.count,
                                    sizeof(int32_t), by_id))) {
        walk->met_hidden = true;
        return VXL_OK;
    }
    const vxl_vox_transform own = combined(outer, &node->transform);
    for (size_t i = 0; i < node->child_count; i++) {
        int32_t child = 0;
        memcpy(&child, node->children + i * sizeof child, sizeof child);
        VXL_TRY(node->is_shape ? visit_model(walk, child, &own) : visit_node(walk, child, &own, depth + 1));
    }
    return VXL_OK;
}

/* Without nodes, further models are further frames. */
static vxl_status visit_world(world_walk *walk) {
    walk->visits = 0;
    return walk->contents->nodes.count > 0 ? visit_node(walk, 0, &VXL_VOX_IDENTITY, 0)
                                           : visit_model(walk, 0, &VXL_VOX_IDENTITY);
}

static vxl_status sort_ids(vxl_context *context, vxl_vox_contents *contents) {
    VXL_SORT(contents->hidden_layers, by_id);
    VXL_SORT(contents->nodes, by_id);
    for (size_t i = 1; i < contents->nodes.count; i++) {
        if (contents->nodes.at[i].id == contents->nodes.at[i - 1].id)
            return VXL_FAIL(context, VXL_ERROR_DATA, "two of its nodes have the id %d",
                            contents->nodes.at[i].id);
    }
    return VXL_OK;
}

/* Widens the box to the grid that we wrote, unless an editor has since moved models out of it. */
static vxl_lattice restore_grid(const vxl_vox_contents *contents, vxl_vox_box *box) {
    const double *grid = contents->grid;
    const vxl_lattice none = {{0}};
    uint32_t size[3];
    for (int axis = 0; axis < 3; axis++) {
        if (grid[axis] < 1 || grid[axis] > MOST_SIDE)
            return none;
        size[axis] = (uint32_t)grid[axis];
    }
    const vxl_vox_box whole = vxl_box_of_grid(size);
    for (int axis = 0; axis < 3; axis++) {
        if (box->low[axis] < whole.low[axis] || box->high[axis] > whole.high[axis])
            return none;
    }
    *box = whole;
    const vxl_lattice lattice = {{grid[3], grid[4], grid[5]}, grid[6], contents->metres_per_unit};
    return vxl_is_usable_lattice(&lattice) ? lattice : none;
}

static vxl_status insert_world(vxl_context *context, const char *path, vxl_vox_contents *contents,
                               vxl_octree **octree) {
    VXL_TRY(sort_ids(context, contents));
    world_walk walk = {context, contents};
    VXL_TRY(visit_world(&walk));
    if (walk.models == 0)
        return VXL_FAIL(context, VXL_ERROR_EMPTY, "%s: all of its models are hidden, or placed nowhere",
                        path);
    vxl_warn_of_tail(context, path, contents->tail_bytes);
    if (walk.met_hidden)
        vxl_log(context, VXL_LOG_NOTE, "%s: its hidden objects and layers are left out", path);
    if (contents->is_animated || (contents->nodes.count == 0 && contents->models.count > 1))
        vxl_log(context, VXL_LOG_NOTE, "%s is an animation, and this is its first frame", path);

    const vxl_lattice lattice = restore_grid(contents, &walk.box);
    uint32_t size[3];
    for (int axis = 0; axis < 3; axis++)
        size[(3 - axis) % 3] = (uint32_t)(walk.box.high[axis] - walk.box.low[axis]);
    vxl_inserter inserter;
    walk.inserter = &inserter;
    vxl_status status = vxl_inserter_begin(context, size, &inserter);
    if (status == VXL_OK)
        status = visit_world(&walk);
    return vxl_inserter_end(&inserter, status, &lattice, octree);
}

vxl_status vxl_read_vox(vxl_context *context, const vxl_input *input, vxl_octree **octree) {
    vxl_mapping file;
    VXL_TRY(vxl_load_input(context, input, &file));
    vxl_vox_contents contents = {0};
    vxl_status status = vxl_parse_vox(context, &file, &contents);
    if (status == VXL_OK)
        status = insert_world(context, input->path, &contents, octree);
    VXL_FREE_ALL(contents.models.at, contents.nodes.at, contents.hidden_layers.at);
    vxl_unmap(&file);
    return status;
}
