/* A subgrid's voxels as its units' files: packs of tiles, or a mesh for each tile. */
#include "formats/svoz/pack.h"
#include "formats/writing.h"
#include "tileset/tile_chunks.h"
#include "tileset/units.h"

#include <math.h>

typedef struct unit_writer {
    vxl_unit_run *run;
    vxl_context *context;
    const vxl_batch_job *job;
    vxl_volume volume; /* the source's size and ids, with the tileset's lattice; not for pulling */
    vxl_tile_chunks chunks;
    vxl_chunk chunk; /* the next */
    vxl_packer packer;
    vxl_builder mesh_tile;
    vxl_run_list mesh_runs[VXL_CHANNEL_COUNT];

    size_t number;
    const vxl_unit *unit;
    vxl_record record;
    vxl_file_name path; /* of its next file */
} unit_writer;

static bool is_in_unit(const unit_writer *writer) {
    return writer->chunk.voxels > 0 && vxl_morton_number(writer->chunk.cube.corner) < writer->unit->cells.end;
}

/* Follow it with close_file() whatever it returns. */
static vxl_status open_next_file(unit_writer *writer, vxl_output *output) {
    *output = (vxl_output){0};
    VXL_TRY(vxl_name_file(writer->context, &writer->path, "%s/%s/" VXL_TILE_FILE, writer->job->destination,
                          writer->run->worker->source->output, writer->unit->subgrid.level,
                          (uint32_t)writer->number, (uint32_t)writer->record.files.count,
                          writer->job->format->extension));
    return vxl_result_open(writer->context, writer->job, writer->path.text, output);
}

/* The file gets a record of its own, which outlasts a change of plan, and a fingerprint in its unit's. */
static vxl_status close_file(unit_writer *writer, vxl_output *output, vxl_status status) {
    vxl_record own = {0};
    status = vxl_result_close(writer->context, writer->job, output, &own, status);
    if (status == VXL_OK)
        status = vxl_record_add_file(writer->context, own.paths.at, own.files.at[own.files.count - 1],
                                     &writer->record);
    vxl_record_free(&own);
    return status == VXL_OK ? vxl_poll(writer->context) : status;
}

/* To the next file. */
static vxl_status list_tile(unit_writer *writer, const vxl_chunk *counts, size_t number) {
    const vxl_subgrid_place *subgrid = &writer->unit->subgrid;
    vxl_made_tile tile = {subgrid->level,
                          .unit = (uint32_t)writer->number,
                          .file = (uint32_t)writer->record.files.count,
                          .number = (uint32_t)number,
                          .voxels = (uint32_t)counts->voxels,
                          .blocks = (uint32_t)vxl_block_count(counts)};
    for (int axis = 0; axis < 3; axis++)
        tile.at[axis] = (subgrid->at[axis] * VXL_MAX_SIDE + counts->cube.corner[axis]) >> counts->cube.levels;
    return VXL_APPEND(writer->context, writer->record.data, &tile, sizeof tile);
}

static bool begins_group(const vxl_packer *packer, size_t tile) {
    const vxl_cube group = vxl_cube_around(packer->tiles.at[tile - 1].cube.corner, packer->tile_levels + 1);
    return !vxl_cube_holds(&group, packer->tiles.at[tile].cube.corner);
}

static size_t end_of_group(const vxl_packer *packer, size_t tile) {
    do
        tile++;
    while (tile < packer->tiles.count && !begins_group(packer, tile));
    return tile;
}

/* Whole groups of 2x2x2, as near as they come to an even share of what is left. */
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

static vxl_status write_pack(unit_writer *writer, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const vxl_chunk counts = vxl_counts_of_tile(&writer->packer.tiles.at[i]);
        VXL_TRY(list_tile(writer, &counts, i - first));
    }
    vxl_output output;
    vxl_status status = open_next_file(writer, &output);
    if (status == VXL_OK)
        status = vxl_packer_write(&writer->packer, first, end, &output);
    return close_file(writer, &output, status);
}

static vxl_status write_packs(unit_writer *writer) {
    vxl_packer *packer = &writer->packer;
    vxl_packer_empty(packer);
    while (is_in_unit(writer)) {
        VXL_TRY(vxl_packer_add(packer, &writer->chunk));
        if (writer->run->tiles_made + packer->tiles.count > VXL_MOST_TILES)
            return vxl_too_many_tiles(writer->context);
        VXL_TRY(vxl_next_tile_chunk(&writer->chunks, &writer->chunk));
    }
    VXL_TRY(vxl_packer_flush(packer));
    writer->run->tiles_made += packer->tiles.count;
    for (size_t first = 0, end = 0; first < packer->tiles.count; first = end) {
        end = end_of_pack(packer, first, writer->job->tiles.pack_bytes);
        VXL_TRY(write_pack(writer, first, end));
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

static vxl_status write_mesh(unit_writer *writer, const vxl_cube *cube) {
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
    vxl_output output;
    vxl_status status = open_next_file(writer, &output);
    if (status == VXL_OK)
        status = vxl_write_output(writer->context, &tile.volume,
                                  &(vxl_destination){writer->path.text, writer->job->format}, &output,
                                  &(uint64_t){0});
    return close_file(writer, &output, status);
}

static vxl_status write_meshes(unit_writer *writer) {
    while (is_in_unit(writer)) {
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

static vxl_status write_unit(unit_writer *writer, double start) {
    vxl_file_name record;
    VXL_TRY(vxl_name_unit_record(writer->run->worker, writer->number, &record));
    vxl_record_free(&writer->record);
    VXL_TRY(writer->job->format == &vxl_svoz_format ? write_packs(writer) : write_meshes(writer));
    writer->record.signature = writer->run->plan->signature;
    writer->record.facts = json_pack("{sf}", "seconds", vxl_seconds() - start);
    return writer->record.facts ? vxl_record_write(writer->context, writer->job, record.text, &writer->record)
                                : VXL_OUT_OF_MEMORY(writer->context);
}

static vxl_status write_all(unit_writer *writer) {
    const vxl_unit_run *run = writer->run;
    double start = vxl_seconds();
    VXL_TRY(vxl_packer_begin(writer->context, &writer->volume, writer->job->tiles.tile_levels,
                             writer->job->compression_level, &run->worker->scratch, &writer->packer));
    VXL_TRY(vxl_next_tile_chunk(&writer->chunks, &writer->chunk));
    for (size_t i = 0; i < run->count; i++) {
        writer->number = run->numbers[i];
        writer->unit = &run->plan->units.at[writer->number];
        VXL_TRY(write_unit(writer, start));
        start = vxl_seconds();
    }
    return VXL_OK;
}

vxl_status vxl_write_units(void *run, vxl_volume *source) {
    /* Red, green, blue, yellow, magenta and cyan. */
    static const uint32_t tints[] = {0x0000FF, 0x00FF00, 0xFF0000, 0x00FFFF, 0xFF00FF, 0xFFFF00};
    vxl_unit_run *own = run;
    const vxl_batch_job *job = own->worker->job;
    const uint32_t level = own->plan->units.at[own->numbers[0]].subgrid.level;
    const uint32_t tint = job->tiles.colours_levels ? tints[level % (sizeof tints / sizeof tints[0])] : 0;
    unit_writer writer = {own, own->worker->context, job, *source,
                          vxl_tile_chunks_of(own->worker->context, source, job->tiles.tile_levels, tint)};
    writer.volume.lattice = vxl_tileset_lattice(&own->plan->layout, &source->lattice);
    const vxl_status status = write_all(&writer);
    vxl_tile_chunks_free(&writer.chunks);
    vxl_packer_free(&writer.packer);
    vxl_builder_free(&writer.mesh_tile);
    vxl_run_lists_free(writer.mesh_runs);
    vxl_record_free(&writer.record);
    return status;
}
