#include "tileset/content.h"

#include "formats/svoz/pack.h"
#include "formats/writing.h"
#include "tileset/tile_chunks.h"

#include <math.h>
#include <stdlib.h>

/* The items that are to be made in one subgrid, which is voxelized once for all of them. */
typedef struct item_run {
    vxl_batch_worker *worker;
    const vxl_plan *plan;
    const size_t *numbers;
    size_t count;
    uint64_t tiles_made; /* including the earlier runs' */
} item_run;

typedef struct item_writer {
    item_run *run;
    vxl_context *context;
    const vxl_batch_job *job;
    vxl_volume volume; /* the subgrid's size and channels with the tileset's lattice; it is never pulled */
    vxl_tile_chunks chunks;
    vxl_chunk chunk; /* the next one to write */
    vxl_packer packer;
    vxl_builder mesh_tile;
    vxl_run_list mesh_runs[VXL_CHANNEL_COUNT];

    size_t number; /* of the item that is being written */
    const vxl_work_item *item;
    vxl_record record;
} item_writer;

static bool is_in_item(const item_writer *writer) {
    return writer->chunk.voxels > 0 && vxl_morton_number(writer->chunk.cube.corner) < writer->item->cells.end;
}

/* Writes the item's next file: `mesh` if there is one, else the packer's tiles from `first` to before `end`.
 * The file gets a record of its own, which outlasts a change of plan, and is listed in the item's. */
static vxl_status write_file(item_writer *writer, vxl_volume *mesh, size_t first, size_t end) {
    vxl_context *context = writer->context;
    const vxl_format *format = vxl_tile_format(writer->job);
    vxl_file_name path;
    VXL_TRY(vxl_name_file(context, &path, "%s/" VXL_TILE_FILE, writer->run->worker->output_path.text,
                          writer->item->subgrid.level, (uint32_t)writer->number,
                          (uint32_t)writer->record.files.count, format->extension));
    vxl_output output;
    vxl_status status = vxl_result_open(context, writer->job, path.text, &output);
    if (status == VXL_OK)
        status = mesh ? vxl_write_output(context, mesh, &(vxl_destination){path.text, format}, &output,
                                         &(uint64_t){0})
                      : vxl_packer_write(&writer->packer, first, end, &output);
    vxl_record own = {0};
    status = vxl_result_close(context, writer->job, &output, &own, status);
    if (status == VXL_OK)
        status =
            vxl_record_add_file(context, own.paths.at, own.files.at[own.files.count - 1], &writer->record);
    vxl_record_free(&own);
    return status == VXL_OK ? vxl_poll(context) : status;
}

/* Adds a tile of the item's next file to the item's record. */
static vxl_status list_tile(item_writer *writer, const vxl_chunk *counts, size_t number) {
    const vxl_subgrid_place *subgrid = &writer->item->subgrid;
    vxl_made_tile tile = {subgrid->level,
                          .item = (uint32_t)writer->number,
                          .file = (uint32_t)writer->record.files.count,
                          .number = (uint32_t)number,
                          .voxels = (uint32_t)counts->voxels,
                          .blocks = (uint32_t)vxl_block_count(counts)};
    for (int axis = 0; axis < 3; axis++)
        tile.at[axis] = (subgrid->at[axis] * VXL_MAX_SIDE + counts->cube.corner[axis]) >> counts->cube.levels;
    return VXL_APPEND(writer->context, writer->record.data, &tile, sizeof tile);
}

/* The index after the last tile of the 2x2x2 group that `tile` is in. */
static size_t end_of_group(const vxl_packer *packer, size_t tile) {
    const vxl_cube group = vxl_cube_around(packer->tiles.at[tile].cube.corner, packer->tile_levels + 1);
    while (tile < packer->tiles.count && vxl_cube_holds(&group, packer->tiles.at[tile].cube.corner))
        tile++;
    return tile;
}

/* A pack takes whole groups, and as nearly as they allow an even share of the bytes that are left. */
static size_t end_of_pack(const vxl_packer *packer, size_t first, uint64_t wanted_bytes) {
    const uint64_t start = vxl_packed_bytes_before(packer, first);
    const double left = (double)(vxl_packed_bytes_before(packer, packer->tiles.count) - start);
    const double goal = (double)start + left / vxl_max(1, round(left / (double)wanted_bytes));
    size_t end = end_of_group(packer, first);
    while (end < packer->tiles.count) {
        const size_t next = end_of_group(packer, end);
        if ((double)(vxl_packed_bytes_before(packer, end) + vxl_packed_bytes_before(packer, next)) / 2 > goal)
            break;
        end = next;
    }
    return end;
}

static vxl_status write_packs(item_writer *writer) {
    vxl_packer *packer = &writer->packer;
    vxl_packer_empty(packer);
    while (is_in_item(writer)) {
        VXL_TRY(vxl_packer_add(packer, &writer->chunk));
        if (writer->run->tiles_made + packer->tiles.count > VXL_MOST_TILES)
            return vxl_too_many_tiles(writer->context);
        VXL_TRY(vxl_next_tile_chunk(&writer->chunks, &writer->chunk));
    }
    VXL_TRY(vxl_segmenter_flush(&packer->segmenter));
    writer->run->tiles_made += packer->tiles.count;
    for (size_t first = 0, end = 0; first < packer->tiles.count; first = end) {
        end = end_of_pack(packer, first, writer->job->tiles.pack_bytes);
        for (size_t i = first; i < end; i++) {
            const vxl_chunk counts = vxl_counts_of_tile(&packer->tiles.at[i]);
            VXL_TRY(list_tile(writer, &counts, i - first));
        }
        VXL_TRY(write_file(writer, NULL, first, end));
    }
    return VXL_OK;
}

/* A volume of one chunk. */
typedef struct tile_volume {
    vxl_volume volume;
    vxl_chunk chunk;
    bool is_pulled;
} tile_volume;

static vxl_status rewind_tile(vxl_volume *volume) {
    ((tile_volume *)volume)->is_pulled = false;
    return VXL_OK;
}

static vxl_status pull_tile(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    tile_volume *tile = (tile_volume *)volume;
    *chunk = tile->is_pulled ? (vxl_chunk){0} : tile->chunk;
    tile->is_pulled = true;
    return VXL_OK;
}

static vxl_status write_mesh(item_writer *writer, const vxl_cube *cube) {
    tile_volume tile = {vxl_volume_like(&writer->volume), writer->mesh_tile.chunk};
    tile.volume.voxels = tile.chunk.voxels;
    tile.volume.rewind = rewind_tile;
    tile.volume.next = pull_tile;
    VXL_TRY(list_tile(writer, &tile.chunk, 0));
    for (int axis = 0; axis < 3; axis++) {
        tile.volume.size[axis] = 1U << cube->levels;
        tile.volume.lattice.origin[axis] += cube->corner[axis] * tile.volume.lattice.voxel_size;
    }
    VXL_TRY(vxl_move_to_origin(writer->context, cube, &tile.chunk, writer->mesh_runs));
    return write_file(writer, &tile.volume, 0, 0);
}

static vxl_status write_meshes(item_writer *writer) {
    while (is_in_item(writer)) {
        const vxl_cube cube = vxl_cube_around(writer->chunk.cube.corner, writer->job->tiles.tile_levels);
        if (++writer->run->tiles_made > VXL_MOST_TILES)
            return vxl_too_many_tiles(writer->context);
        vxl_builder_begin(writer->context, &cube, &writer->mesh_tile);
        do {
            VXL_TRY(vxl_builder_add_chunk(&writer->mesh_tile, &writer->chunk));
            VXL_TRY(vxl_next_tile_chunk(&writer->chunks, &writer->chunk));
        } while (writer->chunk.voxels > 0 && vxl_cube_holds(&cube, writer->chunk.cube.corner));
        if (vxl_builder_finish(&writer->mesh_tile) != VXL_OK)
            return VXL_OUT_OF_MEMORY(writer->context);
        VXL_TRY(write_mesh(writer, &cube));
    }
    return VXL_OK;
}

static vxl_status write_item(item_writer *writer, double start) {
    vxl_file_name record;
    VXL_TRY(vxl_name_item_record(writer->run->worker, writer->number, &record));
    vxl_record_free(&writer->record);
    VXL_TRY(vxl_tile_format(writer->job) == &vxl_svoz_format ? write_packs(writer) : write_meshes(writer));
    writer->record.signature = writer->run->plan->signature;
    writer->record.facts = json_pack("{sf}", "seconds", vxl_seconds() - start);
    return writer->record.facts ? vxl_record_write(writer->context, writer->job, record.text, &writer->record)
                                : VXL_OUT_OF_MEMORY(writer->context);
}

static vxl_status write_all(item_writer *writer) {
    const item_run *run = writer->run;
    double start = vxl_seconds();
    VXL_TRY(vxl_packer_begin(writer->context, &writer->volume, writer->job->tiles.tile_levels,
                             writer->job->compression_level, &run->worker->scratch, &writer->packer));
    VXL_TRY(vxl_next_tile_chunk(&writer->chunks, &writer->chunk));
    for (size_t i = 0; i < run->count; i++) {
        writer->number = run->numbers[i];
        writer->item = &run->plan->items.at[writer->number];
        VXL_TRY(write_item(writer, start));
        start = vxl_seconds();
    }
    return VXL_OK;
}

static vxl_status write_run(void *run, vxl_volume *volume) {
    /* "colorizeLevels" takes red, green, blue, yellow, magenta and cyan in turn. */
    static const uint32_t colours[] = {0x0000FF, 0x00FF00, 0xFF0000, 0x00FFFF, 0xFF00FF, 0xFFFF00};
    item_run *own = run;
    const vxl_batch_job *job = own->worker->job;
    const uint32_t level = own->plan->items.at[own->numbers[0]].subgrid.level;
    const uint32_t colour =
        job->tiles.colours_levels ? colours[level % (sizeof colours / sizeof colours[0])] : 0;
    item_writer writer = {own, own->worker->context, job, *volume,
                          vxl_tile_chunks_of(own->worker->context, volume, job->tiles.tile_levels, colour)};
    writer.volume.lattice = vxl_tileset_lattice(&own->plan->layout, &volume->lattice);
    const vxl_status status = write_all(&writer);
    vxl_tile_chunks_free(&writer.chunks);
    vxl_packer_free(&writer.packer);
    vxl_builder_free(&writer.mesh_tile);
    vxl_run_lists_free(writer.mesh_runs);
    vxl_record_free(&writer.record);
    return status;
}

static double cost_of(const vxl_plan *plan, const size_t *numbers, size_t count) {
    double cost = 0;
    for (size_t i = 0; i < count; i++)
        cost += plan->items.at[numbers[i]].cost;
    return cost;
}

static vxl_status make_run(item_run *run, vxl_batch_model *model) {
    const vxl_batch_job *job = run->worker->job;
    const vxl_subgrid_place *place = &run->plan->items.at[run->numbers[0]].subgrid;
    VXL_TRY(vxl_batch_model_cull(run->worker, model, job->tiles.least_sizes[place->level]));
    vxl_subgrid_spec subgrid;
    vxl_spec_of_subgrid(job, &run->plan->layout, place, model->scene, &subgrid);
    vxl_cell_range *ranges = calloc(run->count, sizeof *ranges);
    if (!ranges)
        return VXL_OUT_OF_MEMORY(run->worker->context);
    subgrid.wanted.ranges = ranges;
    for (size_t i = 0; i < run->count; i++) {
        const vxl_cell_range cells = run->plan->items.at[run->numbers[i]].cells;
        if (i > 0 && ranges[subgrid.wanted.count - 1].end == cells.first)
            ranges[subgrid.wanted.count - 1].end = cells.end;
        else
            ranges[subgrid.wanted.count++] = cells;
    }
    const vxl_status status = vxl_pull_voxels(run->worker, model, &subgrid.spec, write_run, run);
    free(ranges);
    return status;
}

vxl_status vxl_make_items(vxl_batch_worker *worker, vxl_batch_model *model, const vxl_plan *plan,
                          const size_t *numbers, size_t count) {
    const double total = cost_of(plan, numbers, count);
    item_run run = {worker, plan};
    for (size_t done = 0; done < count; done += run.count) {
        run.numbers = numbers + done;
        const vxl_subgrid_place *place = &plan->items.at[run.numbers[0]].subgrid;
        for (run.count = 1;
             done + run.count < count &&
             memcmp(place, &plan->items.at[run.numbers[run.count]].subgrid, sizeof *place) == 0;)
            run.count++;
        worker->span = cost_of(plan, run.numbers, run.count) / total;
        VXL_TRY(make_run(&run, model));
        worker->done += worker->span;
    }
    return VXL_OK;
}
