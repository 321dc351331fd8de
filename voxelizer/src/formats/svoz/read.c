/* A .svoz as a source of dice. It holds the index and one chunk, and checks each die before giving it out. */
#include "base/vector.h"
#include "formats/svoz/svoz.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_CHUNK_BYTES = 64 << 20, MOST_DIRECTORY_BYTES = 256 << 20 };

typedef struct svoz_reader {
    vxl_source source;
    vxl_source chunks; /* each a tree from the root, with a run of the dice */
    vxl_dice dice;
    vxl_context *context;
    const char *path;
    int descriptor;
    VXL_LIST(vxl_svoz_entry) index;
    size_t next_chunk;
    bool is_in_new_chunk, has_warned;
    vxl_chunk_coder coder;
    vxl_census census;
    uint64_t next_cell; /* the Morton number past the last die */
    vxl_leaves leaves;
} svoz_reader;

static svoz_reader *reader_of(const vxl_source *chunks) {
    return (svoz_reader *)((const char *)chunks - offsetof(svoz_reader, chunks));
}

/* Into the coder's `packed`. */
static vxl_status read_checked(svoz_reader *reader, uint64_t offset, uint32_t bytes, uint32_t checksum) {
    vxl_bytes *packed = &reader->coder.packed;
    packed->count = 0;
    VXL_TRY(VXL_RESERVE(reader->context, *packed, bytes));
    VXL_TRY(vxl_file_read(reader->context, reader->path, reader->descriptor, offset, packed->at, bytes));
    packed->count = bytes;
    if (crc32_z(0, packed->at, bytes) != checksum)
        return VXL_FAIL(reader->context, VXL_ERROR_DATA,
                        "it is damaged: the checksum of bytes %" PRIu64 " to %" PRIu64 " is wrong", offset,
                        offset + bytes);
    return VXL_OK;
}

static void warn_of_unknown_sections(svoz_reader *reader) {
    if (reader->coder.met_unknown_section && !reader->has_warned)
        vxl_log(reader->context, VXL_WARNING, "%s has data that this release does not know, and leaves out",
                reader->path);
    reader->has_warned = reader->coder.met_unknown_section;
}

static vxl_status rewind_chunks(vxl_source *chunks) {
    reader_of(chunks)->next_chunk = 0;
    return VXL_OK;
}

static bool chunks_are_spent(const vxl_source *chunks) {
    return reader_of(chunks)->next_chunk == reader_of(chunks)->index.count;
}

static vxl_status next_chunk(vxl_source *chunks, vxl_detail detail, vxl_subtree *tree) {
    (void)detail;
    svoz_reader *reader = reader_of(chunks);
    const vxl_svoz_entry *entry = &reader->index.at[reader->next_chunk++];
    *tree = (vxl_subtree){.cube.levels = reader->census.levels};
    reader->is_in_new_chunk = true;
    VXL_TRY(read_checked(reader, entry->offset, entry->bytes, entry->checksum));
    const vxl_status status = vxl_decode_chunk(reader->context, &reader->coder, tree);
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
    if (first_cell < reader->next_cell ||
        (reader->is_in_new_chunk && first_cell != reader->index.at[reader->next_chunk - 1].first_cell))
        return VXL_FAIL(reader->context, VXL_ERROR_DATA,
                        "chunk %zu overlaps the one before, or is not where the index says",
                        reader->next_chunk - 1);
    reader->is_in_new_chunk = false;
    reader->next_cell = first_cell + vxl_cells_in(die->cube.levels);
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
    return reader->dice.source.rewind(&reader->dice.source);
}

static bool is_spent(const vxl_source *source) {
    return ((const svoz_reader *)source)->dice.has_ended;
}

static bool has_possible_totals(const vxl_svoz_header *header) {
    const uint32_t levels = vxl_levels_for(header->size);
    bool possible = header->voxels > 0 && header->blocks[0] == 1 &&
                    header->voxels <= (uint64_t)header->size[0] * header->size[1] * header->size[2];
    for (uint32_t level = 1; level < VXL_MAX_LEVELS; level++)
        possible = possible && header->blocks[level] <= (level < levels ? 8 * header->blocks[level - 1] : 0);
    return possible;
}

static vxl_status read_header(const svoz_reader *reader, uint64_t file_bytes, vxl_svoz_header *header) {
    vxl_context *context = reader->context;
    VXL_TRY(vxl_file_read(context, reader->path, reader->descriptor, 0, header,
                          vxl_min_size(file_bytes, sizeof *header)));
    if (memcmp(header->magic, VXL_SVOZ_MAGIC, vxl_min_size(file_bytes, sizeof header->magic)) != 0)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it does not start with " VXL_SVOZ_MAGIC);
    if (file_bytes >= offsetof(vxl_svoz_header, checksum) && header->version != VXL_SVOZ_VERSION)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it has version %u, and only version 1 is known",
                        header->version);
    if (file_bytes < sizeof *header)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is truncated, and shorter than a header");
    if (header->checksum != vxl_header_checksum(header))
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is damaged: its header's checksum is wrong");
    VXL_TRY(vxl_check_stored_size(context, header->size));
    if (header->lattice.voxel_size == 0 ? vxl_sum_abs(header->lattice.origin) != 0
                                        : !vxl_is_usable_lattice(&header->lattice))
        return VXL_FAIL(context, VXL_ERROR_DATA, "its origin or its voxel size is out of range");
    if (!has_possible_totals(header) || header->directory_bytes > MOST_DIRECTORY_BYTES)
        return VXL_FAIL(context, VXL_ERROR_DATA, "its header has totals that no file of its size can have");
    if (header->directory_offset > file_bytes ||
        header->directory_bytes > file_bytes - header->directory_offset)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is truncated, with %" PRIu64 " of %" PRIu64 " bytes",
                        file_bytes, header->directory_offset + header->directory_bytes);
    return VXL_OK;
}

static vxl_status take_index(svoz_reader *reader, const uint8_t *entries, size_t bytes) {
    if (reader->index.count > 0 || bytes == 0 || bytes % sizeof(vxl_svoz_entry) != 0)
        return VXL_FAIL(reader->context, VXL_ERROR_DATA, "its index comes twice, or is not whole entries");
    VXL_TRY(VXL_RESERVE(reader->context, reader->index, bytes / sizeof(vxl_svoz_entry)));
    memcpy(reader->index.at, entries, bytes);
    reader->index.count = bytes / sizeof(vxl_svoz_entry);
    return VXL_OK;
}

static vxl_status read_directory(svoz_reader *reader, const vxl_svoz_header *header) {
    const vxl_bytes *directory = &reader->coder.packed;
    VXL_TRY(
        read_checked(reader, header->directory_offset, header->directory_bytes, header->directory_checksum));
    vxl_svoz_section section;
    for (size_t at = 0; at < directory->count; at += section.bytes) {
        VXL_TRY(vxl_take_section(reader->context, directory, &at, &section));
        if (memcmp(section.tag, VXL_SVOZ_INDEX, sizeof section.tag) == 0)
            VXL_TRY(take_index(reader, directory->at + at, section.bytes));
        else
            reader->coder.met_unknown_section = true;
    }
    uint64_t end = sizeof *header;
    bool is_seamless = reader->index.count > 0;
    for (size_t i = 0; i < reader->index.count; end += reader->index.at[i++].bytes)
        is_seamless &= reader->index.at[i].offset == end && reader->index.at[i].bytes <= MOST_CHUNK_BYTES;
    if (!is_seamless || end != header->directory_offset)
        return VXL_FAIL(reader->context, VXL_ERROR_DATA,
                        "its index does not list chunks of up to 64 MiB from its header to its directory");
    return VXL_OK;
}

static vxl_status begin_reading(svoz_reader *reader, vxl_stage stage) {
    uint64_t file_bytes = 0;
    vxl_svoz_header header = {0};
    VXL_TRY(vxl_file_open(reader->context, reader->path, &reader->descriptor, &file_bytes));
    VXL_TRY(read_header(reader, file_bytes, &header));
    VXL_TRY(read_directory(reader, &header));
    vxl_warn_of_tail(reader->context, reader->path,
                     file_bytes - header.directory_offset - header.directory_bytes);

    vxl_source *chunks = &reader->chunks;
    *chunks = (vxl_source){.lattice = header.lattice,
                           .voxels = header.voxels,
                           .rewind = rewind_chunks,
                           .next = next_chunk,
                           .is_spent = chunks_are_spent};
    memcpy(chunks->size, header.size, sizeof chunks->size);
    memcpy(chunks->blocks, header.blocks, sizeof chunks->blocks);
    reader->dice = vxl_dice_of(reader->context, chunks, stage);
    reader->source = reader->dice.source;
    reader->source.rewind = rewind_dice;
    reader->source.next = next_die;
    reader->source.is_spent = is_spent;
    return VXL_OK;
}

vxl_status vxl_svoz_open(vxl_context *context, const char *path, vxl_stage stage, vxl_source **source) {
    svoz_reader *reader = malloc(sizeof *reader);
    if (!reader)
        return VXL_OUT_OF_MEMORY(context);
    *reader = (svoz_reader){.context = context, .path = path, .descriptor = -1};
    *source = &reader->source;
    return vxl_name_invalid_file(context, path, begin_reading(reader, stage));
}

void vxl_svoz_close(vxl_source *source) {
    svoz_reader *reader = (svoz_reader *)source;
    if (reader->descriptor >= 0)
        close(reader->descriptor);
    vxl_dice_free(&reader->dice);
    vxl_chunk_coder_free(&reader->coder);
    free(reader->index.at);
    free(reader->leaves.at);
    free(reader);
}
