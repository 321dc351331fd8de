/* A .svoz, or one tile of it, as a source of dice. It holds the directory and one chunk, and checks each die
 * before giving it out. */
#include "formats/svoz/svoz.h"

#include <stdlib.h>

typedef struct svoz_reader {
    vxl_source source;
    vxl_source chunks; /* each a tree from the root, with a run of the dice */
    vxl_dice dice;
    vxl_context *context;
    const char *path;
    char *file_path; /* without a tile's number */
    vxl_svoz_file file;
    vxl_cube part; /* the tile, or the whole tree */
    size_t first_chunk, next_chunk, end_chunk;
    bool is_in_new_chunk, has_warned;
    vxl_chunk_coder coder;
    vxl_census census;
    uint64_t next_cell; /* the Morton number past the last die */
    vxl_leaves leaves;
} svoz_reader;

static svoz_reader *reader_of(const vxl_source *chunks) {
    return (svoz_reader *)((const char *)chunks - offsetof(svoz_reader, chunks));
}

static void warn_of_unknown_sections(svoz_reader *reader) {
    const bool has_met = reader->coder.met_unknown_section || reader->file.has_unknown_section;
    if (has_met && !reader->has_warned)
        vxl_log(reader->context, VXL_LOG_WARNING,
                "%s has data that this release does not know, and leaves out", reader->path);
    reader->has_warned = has_met;
}

static vxl_status rewind_chunks(vxl_source *chunks) {
    reader_of(chunks)->next_chunk = reader_of(chunks)->first_chunk;
    return VXL_OK;
}

static bool chunks_are_spent(const vxl_source *chunks) {
    return reader_of(chunks)->next_chunk == reader_of(chunks)->end_chunk;
}

static vxl_status decode(svoz_reader *reader, const vxl_svoz_entry *entry, vxl_subtree *tree) {
    VXL_TRY(vxl_decode_chunk(reader->context, &reader->coder, tree));
    const uint64_t origin = vxl_morton_number(reader->part.corner);
    uint64_t end = origin + vxl_cells_in(reader->part.levels);
    if (reader->next_chunk < reader->end_chunk)
        end = vxl_min_size(end, vxl_max_size(entry[1].first_cell, 1));
    const vxl_id_run within = {vxl_max_size(entry->first_cell, origin), end - 1};
    return vxl_decode_runs(reader->context, &reader->coder, &within, origin, &reader->file.ids);
}

static vxl_status next_chunk(vxl_source *chunks, vxl_detail detail, vxl_subtree *tree) {
    (void)detail;
    svoz_reader *reader = reader_of(chunks);
    const vxl_svoz_entry *entry = &reader->file.contents.index.at[reader->next_chunk++];
    *tree = (vxl_subtree){.cube.levels = vxl_levels_for(chunks->size)};
    reader->is_in_new_chunk = true;
    VXL_TRY(vxl_svoz_read_checked(&reader->file, entry->offset, entry->bytes, entry->checksum,
                                  &reader->coder.packed));
    const vxl_status status = decode(reader, entry, tree);
    warn_of_unknown_sections(reader);
    return status == VXL_ERROR_DATA ? VXL_FAIL(reader->context, status, "in chunk %zu, %s",
                                               reader->next_chunk - 1, reader->context->message)
                                    : status;
}

static int axis_outside(const uint32_t size[3], const vxl_cube *cube) {
    int axis = 0;
    while (axis < 3 && cube->corner[axis] + (1U << cube->levels) <= size[axis])
        axis++;
    return axis;
}

static vxl_status check_inside(svoz_reader *reader, const vxl_subtree *die) {
    const uint32_t *size = reader->source.size;
    if (axis_outside(size, &die->cube) == 3)
        return VXL_OK;
    VXL_TRY(vxl_list_leaves(reader->context, die, VXL_BY_LEAF, &reader->leaves));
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

/* Writers rely on the header's totals, so none may be passed on the way either. */
static vxl_status check_totals(const svoz_reader *reader, bool has_ended) {
    const vxl_source *stated = &reader->source;
    const vxl_census *found = &reader->census;
    bool agree = has_ended ? found->voxels == stated->voxels : found->voxels <= stated->voxels;
    for (uint32_t level = 0; level < VXL_MAX_LEVELS; level++)
        agree &= has_ended ? found->blocks[level] == stated->blocks[level]
                           : found->blocks[level] <= stated->blocks[level];
    return agree
               ? VXL_OK
               : VXL_FAIL(reader->context, VXL_ERROR_DATA, "its chunks do not add up to its header's totals");
}

static vxl_status take_die(svoz_reader *reader, vxl_subtree *die) {
    VXL_TRY(vxl_next_die(&reader->dice, die));
    if (die->voxels == 0)
        return check_totals(reader, true);
    const uint64_t first_cell = vxl_morton_number(die->cube.corner);
    const vxl_svoz_entry *entry = &reader->file.contents.index.at[reader->next_chunk - 1];
    if (first_cell < reader->next_cell || (reader->is_in_new_chunk && first_cell != entry->first_cell) ||
        !vxl_cube_holds(&reader->part, die->cube.corner) ||
        die->cube.levels + vxl_is_one_leaf(die) > reader->part.levels)
        return VXL_FAIL(reader->context, VXL_ERROR_DATA,
                        "chunk %zu overlaps the one before, or is not where the index says",
                        reader->next_chunk - 1);
    reader->is_in_new_chunk = false;
    reader->next_cell = first_cell + vxl_cells_in(die->cube.levels);
    for (int axis = 0; axis < 3; axis++)
        die->cube.corner[axis] -= reader->part.corner[axis];
    vxl_count_die(&reader->census, die);
    VXL_TRY(check_totals(reader, false));
    return check_inside(reader, die);
}

static vxl_status next_die(vxl_source *source, vxl_detail detail, vxl_subtree *die) {
    (void)detail;
    svoz_reader *reader = (svoz_reader *)source;
    return vxl_name_invalid_file(reader->context, reader->path, take_die(reader, die));
}

static vxl_status rewind_dice(vxl_source *source) {
    svoz_reader *reader = (svoz_reader *)source;
    reader->census = (vxl_census){vxl_levels_for(source->size)};
    reader->next_cell = 0;
    reader->file.ids.runs.count = 0;
    return reader->dice.source.rewind(&reader->dice.source);
}

static bool is_spent(const vxl_source *source) {
    return ((const svoz_reader *)source)->dice.has_ended;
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
    reader->first_chunk = tile->first_chunk;
    reader->end_chunk = number + 1 < contents->tiles.count ? tile[1].first_chunk : contents->index.count;
    reader->source = vxl_volume_of_tile(&reader->file.lattice, tile);
    return VXL_OK;
}

static vxl_status begin_reading(svoz_reader *reader, vxl_stage stage) {
    const char *suffix = vxl_tile_suffix(reader->path);
    if (!(reader->file_path = strndup(reader->path, (size_t)(suffix - reader->path))))
        return VXL_OUT_OF_MEMORY(reader->context);
    vxl_svoz_file *file = &reader->file;
    VXL_TRY(vxl_svoz_file_open(reader->context, reader->file_path, file));

    vxl_source *chunks = &reader->chunks;
    *chunks = (vxl_source){.lattice = file->lattice, .voxels = file->header.voxels};
    memcpy(chunks->size, file->header.size, sizeof chunks->size);
    memcpy(chunks->blocks, file->header.blocks, sizeof chunks->blocks);
    reader->source = *chunks;
    reader->part.levels = vxl_levels_for(chunks->size);
    reader->end_chunk = file->contents.index.count;
    if (*suffix)
        VXL_TRY(narrow_to_tile(reader, suffix + 1));
    chunks->voxels = reader->source.voxels;
    chunks->rewind = rewind_chunks;
    chunks->next = next_chunk;
    chunks->is_spent = chunks_are_spent;
    reader->dice = vxl_dice_of(reader->context, chunks, stage);
    if (file->contents.tiles.count > 0)
        vxl_dice_within(&reader->dice, file->contents.tiles.at[0].cube.levels);

    reader->source.bytes_to_hold = UINT64_MAX;
    reader->source.ids = file->has_ids ? &file->ids : NULL;
    reader->source.rewind = rewind_dice;
    reader->source.next = next_die;
    reader->source.is_spent = is_spent;
    return VXL_OK;
}

vxl_status vxl_svoz_open(vxl_context *context, const char *path, vxl_stage stage, vxl_source **source) {
    svoz_reader *reader = malloc(sizeof *reader);
    if (!reader)
        return VXL_OUT_OF_MEMORY(context);
    *reader = (svoz_reader){.context = context, .path = path, .file.descriptor = -1};
    *source = &reader->source;
    return vxl_name_invalid_file(context, path, begin_reading(reader, stage));
}

void vxl_svoz_close(vxl_source *source) {
    svoz_reader *reader = (svoz_reader *)source;
    vxl_svoz_file_close(&reader->file);
    vxl_dice_free(&reader->dice);
    vxl_chunk_coder_free(&reader->coder);
    free(reader->file_path);
    free(reader->leaves.at);
    free(reader);
}
