#include "tileset/hierarchy.h"

#include "tileset/globe.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* 3D Tiles has z up, and turns its glTF content to match. A little room covers a reader's rounding. */
json_t *vxl_describe_box(const vxl_bounds *box, double voxel_size) {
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

bool vxl_read_box(const json_t *numbers, double low[3], double high[3]) {
    double box[12];
    if (!vxl_json_numbers(numbers, 12, box))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        const int theirs = (3 - axis) % 3;
        const double centre = axis == 2 ? -box[theirs] : box[theirs];
        const double half = fabs(box[3 + theirs]) + fabs(box[6 + theirs]) + fabs(box[9 + theirs]);
        low[axis] = centre - half;
        high[axis] = centre + half;
    }
    return true;
}

static json_t *describe_grid(const vxl_tileset_info *grid) {
    json_t *facts =
        json_pack("{s[III] so sf so si si ss}", "size", (json_int_t)grid->size[0], (json_int_t)grid->size[1],
                  (json_int_t)grid->size[2], "origin", vxl_json_point(grid->origin), "voxelSize",
                  grid->voxel_size, "anchor", vxl_json_point(grid->anchor), "firstLevel", grid->first_level,
                  "tileSize", grid->tile_size, "content", grid->content == VXL_TILE_MESH ? "glb" : "svoz");
    if (grid->metres_per_unit > 0)
        facts = vxl_json_with(facts, "unit", json_string("m"));
    if (grid->location.is_given)
        facts = vxl_json_with(facts, "location", vxl_describe_location(&grid->location));
    if (!grid->channels)
        return facts;
    json_t *keys = json_array();
    for (uint32_t left = grid->channels; left != 0; left &= left - 1)
        keys = vxl_json_longer(keys, json_string(vxl_channel_types[vxl_lowest_bit(left)]->key));
    return vxl_json_joined(facts, json_pack("{so}", "with", keys));
}

json_t *vxl_describe_tileset_file(json_t *root, double error, bool has_packs, const vxl_tileset_info *grid) {
    json_t *ours = json_pack("{si}", "version", has_packs ? VXL_TILESET_VERSION : VXL_FIRST_TILESET_VERSION);
    json_t *document = json_pack("{s{ss ss} sf s{so} so}", "asset", "version", "1.1", "generator",
                                 "voxelizer", "geometricError", error, "extras", "voxelizer",
                                 grid ? vxl_json_joined(ours, describe_grid(grid)) : ours, "root",
                                 vxl_json_joined(root, json_pack("{ss}", "refine", "REPLACE")));
    return has_packs
               ? vxl_json_joined(document, json_pack("{s[s] s[s]}", "extensionsUsed", VXL_PACK_EXTENSION,
                                                     "extensionsRequired", VXL_PACK_EXTENSION))
               : document;
}

static vxl_tileset_info grid_of(const vxl_batch_job *job, const vxl_layout *layout) {
    const vxl_level_grid *finest = &layout->levels[layout->first_level];
    const vxl_lattice lattice = vxl_tileset_lattice(layout, &finest->lattice);
    vxl_tileset_info grid = {.tile_size = 1U << job->tiles.tile_levels,
                             .voxel_size = lattice.voxel_size,
                             .content =
                                 vxl_tile_format(job) == &vxl_svoz_format ? VXL_TILE_VOXELS : VXL_TILE_MESH,
                             .first_level = layout->first_level,
                             .channels = job->settings.shape.channels,
                             .metres_per_unit = lattice.metres_per_unit,
                             .location = job->tiles.location};
    for (int axis = 0; axis < 3; axis++) {
        grid.size[axis] = (uint64_t)finest->sides[axis];
        grid.origin[axis] = lattice.origin[axis];
        grid.anchor[axis] = vxl_levels_share_origin(job) ? lattice.origin[axis] : 0;
    }
    return grid;
}

#define SUBTREE_FILE "subtree-%u.json"

typedef struct hierarchy_writer {
    const vxl_batch_worker *worker;
    vxl_tileset_info grid;
    const vxl_made_tiles *tiles;
    vxl_tile_nodes nodes;
    VXL_LIST(size_t) subtrees; /* the index of each subtree's root among the nodes */
    atomic_uint_least64_t bytes;
    atomic_flag has_failed;
    char failure[VXL_MESSAGE_BYTES];
} hierarchy_writer;

static json_t *content_of(const hierarchy_writer *writer, const vxl_made_tile *tile) {
    json_t *content = json_pack("{so}", "uri",
                                json_sprintf(VXL_TILE_FILE, tile->level, tile->item, tile->file,
                                             vxl_tile_format(writer->worker->job)->extension));
    if (writer->grid.content == VXL_TILE_VOXELS)
        content = vxl_json_with(content, "extensions",
                                json_pack("{s{si}}", VXL_PACK_EXTENSION, "tile", tile->number));
    return json_pack("{so s{si sI sI}}", "content", content, "extras", "level", tile->level, "voxels",
                     (json_int_t)tile->voxels, "nodes", (json_int_t)tile->blocks * VXL_BLOCK_NODES);
}

/* Describes a node with its descendants in the same file. NULL if memory ran out. */
static json_t *describe(const hierarchy_writer *writer, const vxl_tile_node *node, bool is_root) {
    json_t *tile =
        json_pack("{so sf}", "boundingVolume", vxl_describe_box(&node->box, writer->grid.voxel_size),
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
    VXL_TRY(vxl_name_file(context, &path, "%s/%s", worker->output_path.text, name));
    json_t *tile = describe(writer, root, true);
    const vxl_affine frame = vxl_frame_at(&writer->grid.location);
    if (writer->grid.location.is_given && !root->begins_file)
        tile = vxl_json_with(tile, "transform", vxl_describe_transform(&frame));
    json_t *document = vxl_describe_tileset_file(tile, vxl_error_without_content(&root->box, root->error),
                                                 writer->grid.content == VXL_TILE_VOXELS,
                                                 root->begins_file ? NULL : &writer->grid);
    uint64_t bytes = 0;
    VXL_TRY(vxl_write_json(context, worker->job, path.text, document, JSON_COMPACT, NULL, &bytes));
    writer->bytes += bytes;
    return VXL_OK;
}

static vxl_status write_subtree(void *argument, size_t number, const vxl_pool_thread *thread) {
    hierarchy_writer *writer = argument;
    vxl_context own = {0};
    const vxl_status status = write_file(&own, writer, &writer->nodes.at[writer->subtrees.at[number]]);
    if (status != VXL_OK && !atomic_flag_test_and_set(&writer->has_failed))
        memcpy(writer->failure, own.message, sizeof own.message);
    return status == VXL_OK ? vxl_check_cancelled(thread) : status;
}

/* The root goes last, so that all that it refers to is there. */
static vxl_status write_files(hierarchy_writer *writer, vxl_table *kept) {
    vxl_context *context = writer->worker->context;
    const vxl_batch_source *source = writer->worker->source;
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
        vxl_run_tasks(context, write_subtree, writer, writer->subtrees.count, context->threads);
    if (status != VXL_OK)
        return *writer->failure ? VXL_FAIL(context, status, "%s", writer->failure) : status;
    return write_file(context, writer, &writer->nodes.at[writer->nodes.count - 1]);
}

vxl_status vxl_write_hierarchy(const vxl_batch_worker *worker, const vxl_layout *layout,
                               vxl_made_tiles *tiles, vxl_table *kept, uint64_t *bytes) {
    hierarchy_writer writer = {worker, grid_of(worker->job, layout), tiles, .has_failed = ATOMIC_FLAG_INIT};
    vxl_status status =
        vxl_build_tile_tree(worker->context, &worker->job->tiles, layout, tiles, &writer.nodes);
    if (status == VXL_OK)
        status = write_files(&writer, kept);
    *bytes = writer.bytes;
    free(writer.nodes.at);
    free(writer.subtrees.at);
    return status;
}
