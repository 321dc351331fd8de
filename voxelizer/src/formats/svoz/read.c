/* A .svoz, or one tile of it, as a volume of chunks. It holds the directory and one segment, and checks each
 * chunk before giving it out. */
#include "base/arrays.h"
#include "formats/svoz/svoz.h"

typedef struct svoz_reader {
    vxl_volume volume;
    vxl_rechunker chunks; /* cuts up the segments */
    vxl_context *context;
    const char *path;
    vxl_svoz_file file;
    vxl_cube part; /* the tile, or the whole tree */
    size_t first_segment, next_segment, end_segment;
    bool is_in_new_segment, has_warned;
    vxl_segment_coder coder;
    vxl_tree_counts counts;
    uint64_t next_cell; /* the Morton number past the last chunk */
    vxl_leaves leaves;
    vxl_run_list runs[VXL_CHANNEL_COUNT]; /* of the last chunk, counted from the tile's corner */
} svoz_reader;

static vxl_status next_segment(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    svoz_reader *reader = (svoz_reader *)volume;
    *chunk = (vxl_chunk){.cube.levels = vxl_levels_for(reader->file.header.size)};
    if (reader->next_segment == reader->end_segment)
        return VXL_OK;
    const vxl_svoz_entry *entry = &reader->file.contents.index.at[reader->next_segment++];
    reader->is_in_new_segment = true;
    VXL_TRY(vxl_svoz_read_checked(&reader->file, entry->offset, entry->bytes, entry->checksum,
                                  &reader->coder.packed));
    vxl_cell_range within = vxl_cells_of(&reader->part);
    within.first = entry->first_cell > within.first ? entry->first_cell : within.first;
    if (reader->next_segment < reader->end_segment && entry[1].first_cell < within.end)
        within.end = entry[1].first_cell;
    const vxl_status status =
        vxl_decode_segment(reader->context, &reader->coder, within, &reader->file.id_names, chunk);
    if ((reader->coder.met_unknown_section || reader->file.has_unknown_section) && !reader->has_warned) {
        vxl_log(reader->context, VXL_LOG_WARNING,
                "%s has data that this release does not know, and leaves out", reader->path);
        reader->has_warned = true;
    }
    return status == VXL_ERROR_DATA ? VXL_FAIL(reader->context, status, "in segment %zu, %s",
                                               reader->next_segment - 1, reader->context->message)
                                    : status;
}

static int axis_outside(const uint32_t size[3], const vxl_cube *cube) {
    int axis = 0;
    while (axis < 3 && cube->corner[axis] + (1U << cube->levels) <= size[axis])
        axis++;
    return axis;
}

static vxl_status check_inside(svoz_reader *reader, const vxl_chunk *chunk) {
    const uint32_t *size = reader->volume.size;
    if (axis_outside(size, &chunk->cube) == 3)
        return VXL_OK;
    VXL_TRY(vxl_list_leaves(reader->context, chunk, VXL_CHANNEL_COLOUR, VXL_BY_LEAF, &reader->leaves));
    for (size_t i = 0; i < reader->leaves.count; i++) {
        const vxl_cube cube = vxl_cube_of_leaf(&reader->leaves, &reader->leaves.at[i]);
        const int axis = axis_outside(size, &cube);
        if (axis < 3)
            return VXL_FAIL(reader->context, VXL_ERROR_DATA,
                            "it has a voxel at %c = %u, outside its size of %ux%ux%u", "xyz"[axis],
                            cube.corner[axis] + (1U << cube.levels) - 1, size[0], size[1], size[2]);
    }
    return VXL_OK;
}

/* Checks the totals so far against the header's. Writers rely on those, so they must never be exceeded. */
static vxl_status check_totals(const svoz_reader *reader, bool has_ended) {
    const vxl_volume *stated = &reader->volume;
    const vxl_tree_counts *found = &reader->counts;
    bool agree = has_ended ? found->voxels == stated->voxels : found->voxels <= stated->voxels;
    for (uint32_t level = 0; level < VXL_MAX_LEVELS; level++)
        agree &= has_ended ? found->blocks[level] == stated->blocks[level]
                           : found->blocks[level] <= stated->blocks[level];
    return agree ? VXL_OK
                 : VXL_FAIL(reader->context, VXL_ERROR_DATA,
                            "its segments do not add up to its header's totals");
}

static vxl_status take_chunk(svoz_reader *reader, vxl_chunk *chunk) {
    VXL_TRY(vxl_next_chunk(&reader->chunks, chunk));
    if (chunk->voxels == 0)
        return check_totals(reader, true);
    const uint64_t first_cell = vxl_morton_number(chunk->cube.corner);
    const vxl_svoz_entry *entry = &reader->file.contents.index.at[reader->next_segment - 1];
    if (first_cell < reader->next_cell || (reader->is_in_new_segment && first_cell != entry->first_cell) ||
        !vxl_cube_holds(&reader->part, chunk->cube.corner) ||
        chunk->cube.levels + vxl_is_one_leaf(chunk) > reader->part.levels)
        return VXL_FAIL(reader->context, VXL_ERROR_DATA,
                        "segment %zu overlaps the one before, or is not where the index says",
                        reader->next_segment - 1);
    reader->is_in_new_segment = false;
    reader->next_cell = first_cell + vxl_cells_in(chunk->cube.levels);
    VXL_TRY(vxl_move_to_origin(reader->context, &reader->part, chunk, reader->runs));
    vxl_count_chunk(&reader->counts, chunk);
    VXL_TRY(check_totals(reader, false));
    return check_inside(reader, chunk);
}

static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    svoz_reader *reader = (svoz_reader *)volume;
    return vxl_name_invalid_file(reader->context, reader->path, take_chunk(reader, chunk));
}

static vxl_status rewind_chunks(vxl_volume *volume) {
    svoz_reader *reader = (svoz_reader *)volume;
    reader->counts = (vxl_tree_counts){vxl_levels_for(volume->size), .blocks[0] = volume->voxels == 0};
    reader->next_cell = 0;
    reader->next_segment = reader->first_segment;
    vxl_rechunker_reset(&reader->chunks);
    return VXL_OK;
}

static vxl_status narrow_to_tile(svoz_reader *reader, const char *digits) {
    const vxl_svoz_contents *contents = &reader->file.contents;
    const unsigned long long number = strtoull(digits, NULL, 10);
    if (number >= contents->tiles.count)
        return VXL_FAIL(reader->context, VXL_ERROR_FILE,
                        "there is no %s: the file has %zu tiles, counted from 0", reader->path,
                        contents->tiles.count);
    const vxl_svoz_tile *tile = &contents->tiles.at[number];
    reader->part = tile->cube;
    reader->first_segment = tile->first_segment;
    reader->end_segment = number + 1 < contents->tiles.count ? tile[1].first_segment : contents->index.count;
    reader->volume = vxl_volume_of_tile(&reader->file.lattice, tile);
    return VXL_OK;
}

static vxl_status begin_reading(svoz_reader *reader, const vxl_input *input, vxl_stage stage) {
    const char *suffix = vxl_tile_suffix(reader->path);
    vxl_svoz_file *file = &reader->file;
    VXL_TRY(vxl_svoz_file_open(reader->context, input, file));

    vxl_volume *volume = &reader->volume;
    *volume = (vxl_volume){.lattice = file->lattice, .voxels = file->header.voxels};
    memcpy(volume->size, file->header.size, sizeof volume->size);
    memcpy(volume->blocks, file->header.blocks, sizeof volume->blocks);
    reader->part.levels = vxl_levels_for(volume->size);
    reader->end_segment = file->contents.index.count;
    if (*suffix)
        VXL_TRY(narrow_to_tile(reader, suffix + 1));
    reader->chunks = vxl_rechunk(reader->context, volume, stage);
    reader->chunks.pull = next_segment;
    if (file->contents.tiles.count > 0)
        reader->chunks.levels =
            (uint32_t)vxl_min_size(reader->chunks.levels, file->contents.tiles.at[0].cube.levels);

    volume->bytes_to_hold = UINT64_MAX;
    volume->channels = reader->coder.channels = file->channels;
    volume->id_names = &file->id_names;
    volume->band = vxl_has_channel(file->channels, VXL_CHANNEL_DISTANCE) ? file->band : 0;
    volume->rewind = rewind_chunks;
    volume->next = next_chunk;
    return VXL_OK;
}

static void close_reader(vxl_volume *volume) {
    svoz_reader *reader = (svoz_reader *)volume;
    vxl_svoz_file_close(&reader->file);
    vxl_rechunker_free(&reader->chunks);
    vxl_segment_coder_free(&reader->coder);
    vxl_run_lists_free(reader->runs);
    VXL_FREE_ALL(reader->leaves.at, reader);
}

vxl_status vxl_svoz_open(vxl_context *context, const vxl_input *input, const char *path, vxl_stage stage,
                         vxl_volume **volume) {
    svoz_reader *reader = NULL;
    VXL_TRY(VXL_ALLOCATE(context, reader, 1));
    *reader = (svoz_reader){.context = context, .path = path};
    *volume = &reader->volume;
    const vxl_status status = begin_reading(reader, input, stage);
    reader->volume.close = close_reader;
    return vxl_name_invalid_file(context, path, status);
}
