#include "batch/tiles/hierarchy.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* 3D Tiles has z up, and turns its glTF content to match. A little room covers a reader's rounding. */
static json_t *volume_of(const vxl_bounds *box, double voxel_size) {
    double centre[3];
    double half[3];
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = box->low[axis] / 2 + box->high[axis] / 2;
        half[axis] =
            (box->high[axis] - box->low[axis]) / 2 + voxel_size / 1024 + 4 * DBL_EPSILON * fabs(centre[axis]);
    }
    return json_pack("{s[fff fii ifi iif]}", "box", centre[0], 0.0 - centre[2], centre[1], half[0], 0, 0, 0,
                     half[2], 0, 0, 0, half[1]);
}

/* Takes the root, and the grid, which is empty but for a file that is opened first. */
static json_t *document_of(json_t *root, double error, json_t *grid) {
    json_t *ours = vxl_json_joined(json_pack("{si}", "version", VXL_TILESET_VERSION), grid);
    return json_pack("{s{ss ss} sf s{so} so}", "asset", "version", "1.1", "generator", "voxelizer",
                     "geometricError", error, "extras", "voxelizer", ours, "root",
                     vxl_json_joined(root, json_pack("{ss}", "refine", "REPLACE")));
}

static json_t *grid_of(const vxl_batch_job *job, const vxl_level_grid *finest) {
    return json_pack("{s[III] so sf so si si ss}", "size", (json_int_t)finest->sides[0],
                     (json_int_t)finest->sides[1], (json_int_t)finest->sides[2], "origin",
                     vxl_json_point(finest->lattice.origin), "voxelSize", finest->lattice.voxel_size,
                     "anchor",
                     vxl_json_point(vxl_levels_share_origin(job) ? finest->lattice.origin : (double[3]){0}),
                     "firstLevel", job->tiles.first_level, "tileSize", 1 << job->tiles.tile_levels, "content",
                     job->format->extension + 1);
}

#define SUBTREE_FILE "subtree-%u.json"

typedef struct hierarchy_writer {
    const vxl_batch_worker *worker;
    const vxl_level_grid *finest;
    const vxl_made_tiles *tiles;
    vxl_tile_nodes nodes;
    VXL_LIST(size_t) subtrees; /* their roots, by number */
    atomic_uint_least64_t bytes;
    atomic_flag has_failed;
    char failure[VXL_MESSAGE_BYTES];
} hierarchy_writer;

static json_t *content_of(const hierarchy_writer *writer, const vxl_made_tile *tile) {
    const vxl_format *format = writer->worker->job->format;
    char number[16] = "";
    if (format == &vxl_svoz_format)
        snprintf(number, sizeof number, "#%u", tile->number);
    return json_pack(
        "{s{so} s{si sI sI}}", "content", "uri",
        json_sprintf(VXL_TILE_FILE "%s", tile->level, tile->unit, tile->file, format->extension, number),
        "extras", "level", tile->level, "voxels", (json_int_t)tile->voxels, "nodes",
        (json_int_t)tile->blocks * VXL_BLOCK_NODES);
}

/* NULL if memory ran out. */
static json_t *describe(const hierarchy_writer *writer, const vxl_tile_node *node, bool is_root) {
    json_t *tile =
        json_pack("{so sf}", "boundingVolume", volume_of(&node->box, writer->finest->lattice.voxel_size),
                  "geometricError", node->error);
    if (node->begins_file && !is_root)
        return vxl_json_joined(
            tile, json_pack("{s{so}}", "content", "uri", json_sprintf(SUBTREE_FILE, node->file)));
    if (node->tile != VXL_ABSENT)
        tile = vxl_json_joined(tile, content_of(writer, &writer->tiles->at[node->tile]));
    if (node->child_count == 0)
        return tile;
    json_t *children = json_array();
    for (uint32_t i = 0; i < node->child_count; i++)
        children =
            vxl_json_longer(children, describe(writer, &writer->nodes.at[node->first_child + i], false));
    return vxl_json_with(tile, "children", children);
}

static vxl_status write_file(vxl_context *context, hierarchy_writer *writer, const vxl_tile_node *root) {
    const vxl_batch_worker *worker = writer->worker;
    char name[32] = "tileset.json";
    if (root->begins_file)
        snprintf(name, sizeof name, SUBTREE_FILE, root->file);
    vxl_file_name path;
    VXL_TRY(
        vxl_name_file(context, &path, "%s/%s/%s", worker->job->destination, worker->source->output, name));
    json_t *document =
        document_of(describe(writer, root, true), vxl_error_without_content(&root->box, root->error),
                    root->begins_file ? json_object() : grid_of(worker->job, writer->finest));
    uint64_t bytes = 0;
    VXL_TRY(vxl_write_json(context, worker->job, path.text, document, JSON_COMPACT, &bytes));
    writer->bytes += bytes;
    return VXL_OK;
}

static vxl_status write_subtree(void *argument, size_t number, const vxl_hand *hand) {
    hierarchy_writer *writer = argument;
    vxl_context own = {0};
    const vxl_status status = write_file(&own, writer, &writer->nodes.at[writer->subtrees.at[number]]);
    if (status != VXL_OK && !atomic_flag_test_and_set(&writer->has_failed))
        memcpy(writer->failure, own.message, sizeof own.message);
    return status == VXL_OK ? vxl_hand_may_go_on(hand) : status;
}

/* The root goes last, so that all that it refers to is there. */
static vxl_status write_files(hierarchy_writer *writer, vxl_table *kept) {
    vxl_context *context = writer->worker->context;
    vxl_batch_source *source = writer->worker->source;
    for (size_t i = 0; i < writer->nodes.count; i++) {
        if (!writer->nodes.at[i].begins_file)
            continue;
        writer->nodes.at[i].file = (uint32_t)writer->subtrees.count;
        vxl_file_name name;
        VXL_TRY(vxl_name_file(context, &name, "%s/" SUBTREE_FILE, source->output, writer->nodes.at[i].file));
        VXL_TRY(vxl_table_set(context, kept, name.text, strlen(name.text), 0));
        VXL_TRY(VXL_APPEND(context, writer->subtrees, &i, 1));
    }
    const vxl_status status =
        vxl_convey_all(context, write_subtree, writer, writer->subtrees.count, context->threads);
    if (status != VXL_OK)
        return *writer->failure ? VXL_FAIL(context, status, "%s", writer->failure) : status;
    const vxl_tile_node *root = &writer->nodes.at[writer->nodes.count - 1];
    source->box = root->box;
    source->error = vxl_error_without_content(&root->box, root->error);
    return write_file(context, writer, root);
}

vxl_status vxl_write_hierarchy(const vxl_batch_worker *worker, const vxl_layout *layout,
                               vxl_made_tiles *tiles, vxl_table *kept, uint64_t *bytes) {
    hierarchy_writer writer = {worker, &layout->levels[layout->first_level], tiles,
                               .has_failed = ATOMIC_FLAG_INIT};
    vxl_status status =
        vxl_grow_tile_tree(worker->context, &worker->job->tiles, layout, tiles, &writer.nodes);
    if (status == VXL_OK)
        status = write_files(&writer, kept);
    *bytes = writer.bytes;
    free(writer.nodes.at);
    free(writer.subtrees.at);
    return status;
}

static json_t *uri_of(const char *folder) {
    char uri[3 * PATH_MAX];
    char *end = uri;
    for (; *folder; folder++) {
        if (vxl_is_letter(*folder) || vxl_is_digit(*folder) || strchr("/-._~", *folder))
            *end++ = *folder;
        else
            end += snprintf(end, sizeof "%00", "%%%02X", (unsigned char)*folder);
    }
    return json_sprintf("%.*s/tileset.json", (int)(end - uri), uri);
}

static void include_grid(const json_t *facts, double voxel_size, vxl_bounds *all) {
    double origin[3] = {0};
    double size[3] = {0};
    vxl_json_numbers(json_object_get(facts, "origin"), 3, origin);
    vxl_json_numbers(json_object_get(facts, "size"), 3, size);
    vxl_bounds_extend(all, origin);
    for (int axis = 0; axis < 3; axis++)
        origin[axis] += size[axis] * voxel_size;
    vxl_bounds_extend(all, origin);
}

vxl_status vxl_write_master(vxl_context *context, const vxl_batch_job *job, const vxl_sources *sources) {
    vxl_level_grid grid = {.lattice.voxel_size = ldexp(job->grid.voxel_size, (int)job->tiles.first_level)};
    vxl_bounds box = VXL_NO_BOUNDS;
    vxl_bounds cells = VXL_NO_BOUNDS;
    double error = 0;
    json_t *children = json_array();
    for (const vxl_batch_source *source = sources->all.at; source < VXL_END(sources->all); source++) {
        if (source->outcome != VXL_WRITTEN && source->outcome != VXL_SKIPPED)
            continue;
        vxl_bounds_include(&box, &source->box);
        include_grid(source->facts, grid.lattice.voxel_size, &cells);
        error = vxl_error_without_content(&box, vxl_max(error, source->error));
        children = vxl_json_longer(children, json_pack("{so sf s{so}}", "boundingVolume",
                                                       volume_of(&source->box, grid.lattice.voxel_size),
                                                       "geometricError", source->error, "content", "uri",
                                                       uri_of(source->output)));
    }
    vxl_file_name path;
    const vxl_status status = vxl_name_file(context, &path, "%s/tileset.json", job->destination);
    if (status != VXL_OK) {
        json_decref(children);
        return status;
    }
    for (int axis = 0; axis < 3; axis++) {
        grid.lattice.origin[axis] = cells.low[axis];
        grid.sides[axis] = llround((cells.high[axis] - cells.low[axis]) / grid.lattice.voxel_size);
    }
    json_t *root = json_pack("{so sf so}", "boundingVolume", volume_of(&box, grid.lattice.voxel_size),
                             "geometricError", error, "children", children);
    return vxl_write_json(context, job, path.text, document_of(root, error, grid_of(job, &grid)),
                          JSON_COMPACT, &(uint64_t){0});
}
