#include "tileset/master.h"

#include "tileset/globe.h"
#include "tileset/hierarchy.h"

#include <math.h>
#include <stdlib.h>

#define ROOT_FILE "/tileset.json"

typedef struct master {
    const vxl_batch *batch;
    vxl_context *context;
    vxl_file_name path;
    vxl_table names;      /* the names of this job's sources */
    vxl_table made;       /* the folders of the tilesets that they have */
    vxl_table superseded; /* the stems of the sources that have none, or have it under their whole name */
    vxl_table considered; /* the folders of earlier tilesets that have been kept or dropped */
    vxl_texts folders;    /* the tilesets to link to, relative to the destination */

    json_t *children;
    vxl_bounds box, cells;
    vxl_bounds
        globe_box; /* around the tilesets where they stand, with the axes that vxl_describe_box() takes */
    double error;
    vxl_tileset_info grid; /* the grid of the finest tileset */
    bool has_packs, has_own_anchor, has_unknown_unit, has_unlike_grids, has_unlike_locations;
} master;

static bool holds(const vxl_table *table, const char *text) {
    return vxl_table_get(table, text, strlen(text)) != VXL_ABSENT;
}

static vxl_status list_folder(master *all, const char *folder) {
    return vxl_keep_text(all->context, &all->folders, folder, &(const char *){NULL});
}

static vxl_status list_own_tilesets(master *all) {
    const vxl_sources *sources = &all->batch->sources;
    for (const vxl_batch_source *source = sources->at; source < VXL_END(*sources); source++) {
        const bool is_made = source->outcome == VXL_WRITTEN || source->outcome == VXL_SKIPPED;
        VXL_TRY(vxl_table_set(all->context, &all->names, source->name, strlen(source->name), 0));
        if (source->keeps_extension || !is_made)
            VXL_TRY(vxl_table_set(all->context, &all->superseded, source->name, vxl_stem_length(source->name),
                                  0));
        if (is_made) {
            VXL_TRY(vxl_table_set(all->context, &all->made, source->output, strlen(source->output), 0));
            VXL_TRY(list_folder(all, source->output));
        }
    }
    return VXL_OK;
}

/* An earlier tileset stays unless its model lay in this job's source and has gone, has failed, has another
 * tileset now, or is excluded by the job that made it. Without a record, only its name tells. */
static vxl_status consider(master *all, const char *folder) {
    const vxl_batch_job *job = &all->batch->job;
    if (holds(&all->made, folder) || holds(&all->considered, folder) || !vxl_path_ends_in(folder, ".tiles"))
        return VXL_OK;
    VXL_TRY(vxl_table_set(all->context, &all->considered, folder, strlen(folder), 0));
    vxl_provenance provenance;
    VXL_TRY(vxl_load_provenance(all->context, job, &all->batch->paths, folder, &provenance));
    const bool is_obsolete =
        provenance.is_known
            ? provenance.name && (!provenance.model_exists || holds(&all->names, provenance.name) ||
                                  (provenance.is_this_job && vxl_is_excluded(job, provenance.name)))
            : vxl_table_get(&all->superseded, folder, vxl_stem_length(folder)) != VXL_ABSENT;
    return is_obsolete ? VXL_OK : list_folder(all, folder);
}

/* The master's record also lists the tilesets that were being made again when the master was last written. */
static vxl_status consider_recorded(master *all) {
    vxl_file_name name;
    vxl_record record = {0};
    VXL_TRY(vxl_name_record(all->context, &all->batch->job, "tileset.json", "", &name));
    vxl_status status = vxl_record_load(all->context, name.text, &record);
    const json_t *uris = json_object_get(record.facts, "tilesets");
    for (size_t i = 0; i < json_array_size(uris) && status == VXL_OK; i++) {
        const char *uri = json_string_value(json_array_get(uris, i));
        if (uri && (status = vxl_path_of_uri(all->context, "", uri, &name)) == VXL_OK)
            status = consider(all, name.text);
    }
    vxl_record_free(&record);
    return status;
}

static vxl_status consider_linked(master *all) {
    vxl_tileset *earlier = NULL;
    vxl_status status = vxl_tileset_load(all->context, all->path.text, &earlier);
    if (status != VXL_OK)
        return status == VXL_ERROR_MEMORY ? status : VXL_OK;
    const size_t start = vxl_path_folder_length(all->path.text);
    vxl_tile_info tile = {sizeof tile};
    for (uint32_t i = 1; status == VXL_OK && vxl_tileset_get_tile(all->context, earlier, i, &tile) == VXL_OK;
         i++) {
        vxl_file_name folder;
        if (tile.content != VXL_TILE_LINK || !vxl_path_ends_in(tile.path + start, ROOT_FILE))
            continue;
        vxl_name_file(NULL, &folder, "%.*s", (int)(strlen(tile.path + start) - strlen(ROOT_FILE)),
                      tile.path + start);
        status = consider(all, folder.text);
    }
    vxl_tileset_destroy(earlier);
    return status;
}

/* The viewer puts all tiles in one octree, so their voxel sizes must differ by powers of two. */
static void include_grid(master *all, const vxl_tileset_info *grid) {
    const bool is_first = all->grid.voxel_size == 0;
    const double doublings = is_first ? 0 : log2(grid->voxel_size / all->grid.voxel_size);
    all->has_unlike_grids |= !(fabs(doublings - round(doublings)) < 1e-9) || grid->voxel_size == 0 ||
                             (!is_first && grid->content != all->grid.content);
    all->has_unlike_locations |= !is_first && !vxl_is_same_location(&grid->location, &all->grid.location);
    all->has_unlike_grids |= all->has_unlike_locations;
    all->has_packs |= grid->content == VXL_TILE_VOXELS;
    all->has_unknown_unit |= grid->metres_per_unit == 0;
    all->has_own_anchor |= vxl_sum_abs(grid->anchor) != 0;
    const uint32_t first_level =
        is_first ? grid->first_level : (uint32_t)vxl_min_size(grid->first_level, all->grid.first_level);
    const vxl_channel_set channels = all->grid.channels | grid->channels;
    if (is_first || round(doublings) < 0)
        all->grid = *grid;
    all->grid.first_level = first_level;
    all->grid.channels = channels;
    all->grid.metres_per_unit = all->has_unknown_unit ? 0 : 1;
    double end[3];
    for (int axis = 0; axis < 3; axis++)
        end[axis] = grid->origin[axis] + (double)grid->size[axis] * grid->voxel_size;
    vxl_bounds_extend(&all->cells, grid->origin);
    vxl_bounds_extend(&all->cells, end);
}

/* Describes a tile of the master, and takes over `volume`. The tilesets' own roots have the transform, so
 * that each stands alone, and the master's boxes must be where that puts them. */
static json_t *describe_tile(json_t *volume, double error, const vxl_geolocation *location) {
    if (!location->is_given)
        return json_pack("{so sf}", "boundingVolume", volume, "geometricError", error);
    json_t *local = json_object_get(volume, "box");
    const vxl_affine frame = vxl_frame_at(location);
    json_t *tile = json_pack("{s{so} sf s{sO}}", "boundingVolume", "box", vxl_moved_box(&frame, local),
                             "geometricError", error, "extras", VXL_LOCAL_BOX, local);
    json_decref(volume);
    return tile;
}

static void add_child(master *all, const char *folder, const vxl_tileset *tileset) {
    vxl_tileset_info grid = {sizeof grid};
    vxl_tile_info root = {sizeof root};
    vxl_tileset_get_info(all->context, tileset, &grid);
    vxl_tileset_get_tile(all->context, tileset, 0, &root);
    include_grid(all, &grid);
    vxl_bounds corners = VXL_NO_BOUNDS;
    vxl_bounds_extend(&corners, root.bounds_min);
    vxl_bounds_extend(&corners, root.bounds_max);
    vxl_bounds box = VXL_NO_BOUNDS;
    vxl_bounds_include(&box, &corners); /* which also gives it a radius */
    vxl_bounds_include(&all->box, &box);
    const double error = vxl_error_without_content(&box, root.geometric_error);
    all->error = vxl_error_without_content(&all->box, vxl_max(all->error, error));
    json_t *child = describe_tile(vxl_describe_box(&box, 0), error, &grid.location);
    vxl_bounds placed = {{0}};
    if (vxl_read_box(json_object_get(json_object_get(child, "boundingVolume"), "box"), placed.low,
                     placed.high))
        vxl_bounds_include(&all->globe_box, &placed);
    all->children = vxl_json_longer(
        all->children,
        vxl_json_with(child, "content", json_pack("{so}", "uri", vxl_uri_of(folder, ROOT_FILE))));
}

/* Another job's tileset may have been removed, or be in the making. */
static vxl_status include_tileset(master *all, const char *folder) {
    vxl_file_name path;
    VXL_TRY(vxl_poll(all->context));
    VXL_TRY(vxl_name_file(all->context, &path, "%s/%s" ROOT_FILE, all->batch->job.destination, folder));
    vxl_tileset *tileset = NULL;
    const vxl_status status = vxl_tileset_load(all->context, path.text, &tileset);
    if (status == VXL_OK)
        add_child(all, folder, tileset);
    vxl_tileset_destroy(tileset);
    if (status == VXL_OK || status == VXL_ERROR_MEMORY || holds(&all->made, folder))
        return status;
    if (vxl_exists(path.text))
        vxl_log(all->context, VXL_LOG_WARNING, "%s leaves out a tileset: %s", all->path.text,
                all->context->message);
    return VXL_OK;
}

static json_t *describe_master(master *all) {
    assert(all->folders.count > 0);
    vxl_tileset_info *grid = &all->grid;
    for (int axis = 0; axis < 3 && !all->has_unlike_grids; axis++) {
        grid->origin[axis] = all->cells.low[axis];
        grid->anchor[axis] = all->has_own_anchor ? all->cells.low[axis] : 0;
        grid->size[axis] = (uint64_t)vxl_min(
            round((all->cells.high[axis] - all->cells.low[axis]) / grid->voxel_size), 0x1p52);
    }
    if (all->has_unlike_grids)
        vxl_log(all->context, VXL_LOG_WARNING,
                "%s joins tilesets of unlike %s, which the viewer opens only one by one", all->path.text,
                all->has_unlike_locations ? "locations" : "voxel sizes or content");
    const vxl_bounds *box = all->has_unlike_locations ? &all->globe_box : &all->box;
    const double error = vxl_error_without_content(box, all->error);
    json_t *root = describe_tile(vxl_describe_box(box, grid->voxel_size), error,
                                 all->has_unlike_locations ? &(vxl_geolocation){0} : &grid->location);
    return vxl_describe_tileset_file(vxl_json_with(root, "children", json_incref(all->children)), error,
                                     all->has_packs, all->has_unlike_grids ? NULL : grid);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static vxl_status write_master(master *all) {
    VXL_TRY(list_own_tilesets(all));
    VXL_TRY(consider_recorded(all));
    VXL_TRY(consider_linked(all));
    qsort(all->folders.at, all->folders.count, sizeof *all->folders.at, compare_texts);
    for (size_t i = 0; i < all->folders.count; i++)
        VXL_TRY(include_tileset(all, all->folders.at[i]));
    json_t *uris = json_array();
    for (size_t i = 0; i < all->folders.count; i++)
        uris = vxl_json_longer(uris, vxl_uri_of(all->folders.at[i], ""));
    json_t *facts = json_pack("{so}", "tilesets", uris);
    const vxl_status status = facts
                                  ? vxl_write_json(all->context, &all->batch->job, all->path.text,
                                                   describe_master(all), JSON_COMPACT, facts, &(uint64_t){0})
                                  : VXL_OUT_OF_MEMORY(all->context);
    json_decref(facts);
    return status;
}

vxl_status vxl_write_master(const vxl_batch *batch) {
    master all = {batch, batch->caller, .box = VXL_NO_BOUNDS, .cells = VXL_NO_BOUNDS,
                  .globe_box = VXL_NO_BOUNDS};
    VXL_TRY(vxl_name_file(all.context, &all.path, "%s" ROOT_FILE, batch->job.destination));
    vxl_file_name records;
    VXL_TRY(vxl_name_file(all.context, &records, "%s/.voxelizer", batch->job.destination));
    all.children = json_array();
    /* If two jobs end at once, the lock makes the second see the first's master. */
    vxl_file lock = vxl_lock_folder(records.text);
    const vxl_status status = write_master(&all);
    vxl_close_file(&lock);
    json_decref(all.children);
    vxl_texts_free(&all.folders);
    vxl_table_free(&all.made);
    vxl_table_free(&all.names);
    vxl_table_free(&all.superseded);
    vxl_table_free(&all.considered);
    return status;
}
