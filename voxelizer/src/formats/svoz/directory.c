/* Reading and checking a .svoz's header and directory. */
#include "base/arrays.h"
#include "base/vector.h"
#include "formats/svoz/svoz.h"

#include <inttypes.h>

enum { MOST_SEGMENT_BYTES = 64 << 20 };

const char *const vxl_svoz_channel_tags[VXL_CHANNEL_COUNT] = {
    [VXL_CHANNEL_NORMAL] = "NORM",   [VXL_CHANNEL_METALLIC] = "METL", [VXL_CHANNEL_ROUGHNESS] = "ROUG",
    [VXL_CHANNEL_EMISSION] = "EMIT", [VXL_CHANNEL_COVERAGE] = "COVR", [VXL_CHANNEL_DISTANCE] = "DIST"};

vxl_status vxl_svoz_read_checked(const vxl_svoz_file *file, uint64_t offset, uint32_t bytes,
                                 uint32_t checksum, vxl_bytes *data) {
    data->count = 0;
    VXL_TRY(VXL_RESERVE(file->context, *data, bytes + 1));
    VXL_TRY(vxl_input_read(file->context, file->input, offset, data->at, bytes));
    data->count = bytes;
    if (vxl_crc32(0, data->at, bytes) != checksum)
        return VXL_FAIL(file->context, VXL_ERROR_DATA,
                        "it is damaged: the checksum of bytes %" PRIu64 " to %" PRIu64 " is wrong", offset,
                        offset + bytes);
    return VXL_OK;
}

static bool has_possible_totals(const uint32_t size[3], uint64_t voxels, const uint64_t *blocks) {
    const uint32_t levels = vxl_levels_for(size);
    bool possible = blocks[0] == 1 && voxels <= (uint64_t)size[0] * size[1] * size[2];
    for (uint32_t level = 1; level < VXL_MAX_LEVELS; level++)
        possible = possible && blocks[level] <= (level < levels ? 8 * blocks[level - 1] : 0);
    return possible;
}

static vxl_status read_header(vxl_svoz_file *file, uint64_t file_bytes) {
    vxl_svoz_header *header = &file->header;
    vxl_context *context = file->context;
    VXL_TRY(vxl_input_read(context, file->input, 0, header, vxl_min_size(file_bytes, sizeof *header)));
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
    file->lattice.voxel_size = header->voxel_size;
    memcpy(file->lattice.origin, header->origin, sizeof header->origin);
    if (header->voxel_size == 0 ? vxl_sum_abs(header->origin) != 0 : !vxl_is_usable_lattice(&file->lattice))
        return VXL_FAIL(context, VXL_ERROR_DATA, "its origin or its voxel size is out of range");
    if (!has_possible_totals(header->size, header->voxels, header->blocks) ||
        (header->voxels == 0 && header->directory_offset != sizeof *header) ||
        header->directory_bytes > VXL_MOST_DIRECTORY_BYTES)
        return VXL_FAIL(context, VXL_ERROR_DATA, "its header has totals that no file of its size can have");
    if (header->directory_offset > file_bytes ||
        header->directory_bytes > file_bytes - header->directory_offset)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is truncated, with %" PRIu64 " of %" PRIu64 " bytes",
                        file_bytes, header->directory_offset + header->directory_bytes);
    return VXL_OK;
}

static vxl_status take_index(vxl_svoz_file *file, const uint8_t *entries, size_t bytes) {
    if (file->contents.index.count > 0 || (bytes == 0) != (file->header.voxels == 0) ||
        bytes % sizeof(vxl_svoz_entry) != 0)
        return VXL_FAIL(file->context, VXL_ERROR_DATA, "its index comes twice, or is not whole entries");
    return VXL_APPEND(file->context, file->contents.index, entries, bytes / sizeof(vxl_svoz_entry));
}

static vxl_status take_tiles(vxl_svoz_file *file, const uint8_t *tiles, size_t bytes) {
    if (file->contents.tiles.count > 0 || bytes == 0 || bytes % sizeof(vxl_svoz_tile) != 0)
        return VXL_FAIL(file->context, VXL_ERROR_DATA,
                        "its list of tiles comes twice, or is not whole entries");
    return VXL_APPEND(file->context, file->contents.tiles, tiles, bytes / sizeof(vxl_svoz_tile));
}

static vxl_status take_names(vxl_svoz_file *file, const uint8_t *names, size_t bytes) {
    const bool is_repeated = vxl_has_channel(file->channels, VXL_CHANNEL_ID);
    size_t at = 0;
    for (uint32_t last_id = 0; bytes - at > sizeof last_id && names[bytes - 1] == 0 && !is_repeated;) {
        const uint32_t id = VXL_UNALIGNED(uint32_t, names + at);
        const char *name = (const char *)names + at + sizeof id;
        if (id <= last_id)
            break;
        VXL_TRY(vxl_add_id_name(file->context, &file->id_names, id, name));
        last_id = id;
        at += sizeof id + strlen(name) + 1;
    }
    if (at < bytes || is_repeated)
        return VXL_FAIL(file->context, VXL_ERROR_DATA,
                        "its names come twice, are cut short, or are not by rising id");
    file->channels |= VXL_WITH_ID;
    return VXL_OK;
}

static vxl_status take_unit(vxl_svoz_file *file, const uint8_t *unit, size_t bytes) {
    vxl_lattice *lattice = &file->lattice;
    const bool is_expected = lattice->metres_per_unit == 0 && bytes == sizeof lattice->metres_per_unit;
    if (is_expected)
        memcpy(&lattice->metres_per_unit, unit, bytes);
    if (!is_expected || lattice->metres_per_unit == 0 || !vxl_is_usable_lattice(lattice))
        return VXL_FAIL(file->context, VXL_ERROR_DATA, "its unit comes twice, or is out of range");
    return VXL_OK;
}

static vxl_status take_band(vxl_svoz_file *file, const uint8_t *band, size_t bytes) {
    const bool is_expected = file->band == 0 && bytes == sizeof file->band;
    if (is_expected)
        memcpy(&file->band, band, bytes);
    if (!is_expected || !(file->band > 0))
        return VXL_FAIL(file->context, VXL_ERROR_DATA, "its band comes twice, or is not positive");
    return VXL_OK;
}

/* Takes a section that declares a channel, or one that this release does not know. */
static vxl_status take_other(vxl_svoz_file *file, const vxl_svoz_section *section) {
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        const char *tag = vxl_svoz_channel_tags[channel];
        if (!tag || memcmp(section->tag, tag, sizeof section->tag) != 0)
            continue;
        if (section->bytes > 0 || vxl_has_channel(file->channels, channel))
            return VXL_FAIL(file->context, VXL_ERROR_DATA, "its section %s comes twice, or is not empty",
                            tag);
        file->channels |= 1U << channel;
        return VXL_OK;
    }
    file->has_unknown_section = true;
    return VXL_OK;
}

static vxl_status take_sections(vxl_svoz_file *file, const vxl_bytes *directory) {
    vxl_svoz_section section;
    for (size_t at = 0; at < directory->count; at += section.bytes) {
        VXL_TRY(vxl_take_section(file->context, directory, &at, &section));
        if (memcmp(section.tag, VXL_SVOZ_INDEX, sizeof section.tag) == 0)
            VXL_TRY(take_index(file, directory->at + at, section.bytes));
        else if (memcmp(section.tag, VXL_SVOZ_TILES, sizeof section.tag) == 0)
            VXL_TRY(take_tiles(file, directory->at + at, section.bytes));
        else if (memcmp(section.tag, VXL_SVOZ_NAMES, sizeof section.tag) == 0)
            VXL_TRY(take_names(file, directory->at + at, section.bytes));
        else if (memcmp(section.tag, VXL_SVOZ_UNIT, sizeof section.tag) == 0)
            VXL_TRY(take_unit(file, directory->at + at, section.bytes));
        else if (memcmp(section.tag, VXL_SVOZ_BAND, sizeof section.tag) == 0)
            VXL_TRY(take_band(file, directory->at + at, section.bytes));
        else
            VXL_TRY(take_other(file, &section));
    }
    return VXL_OK;
}

static vxl_status check_index(const vxl_svoz_file *file) {
    const vxl_svoz_contents *contents = &file->contents;
    uint64_t end = sizeof file->header;
    bool is_seamless = contents->index.count > 0 || file->header.voxels == 0;
    for (size_t i = 0; i < contents->index.count; end += contents->index.at[i++].bytes)
        is_seamless &=
            contents->index.at[i].offset == end && contents->index.at[i].bytes <= MOST_SEGMENT_BYTES;
    if (!is_seamless || end != file->header.directory_offset)
        return VXL_FAIL(file->context, VXL_ERROR_DATA,
                        "its index does not list segments of up to 64 MiB from its header to its directory");
    return VXL_OK;
}

static bool is_possible_tile(const vxl_svoz_file *file, const vxl_svoz_tile *tile) {
    const vxl_svoz_tile *first = file->contents.tiles.at;
    const uint32_t levels = tile->cube.levels;
    if (levels != first->cube.levels || levels < VXL_LEAST_TILE_LEVELS || levels > VXL_MOST_TILE_LEVELS ||
        levels > vxl_levels_for(file->header.size) || tile->first_segment >= file->contents.index.count ||
        (tile == first ? tile->first_segment != 0 : tile->first_segment <= tile[-1].first_segment))
        return false;
    const vxl_volume volume = vxl_volume_of_tile(&file->lattice, tile);
    bool is_possible = volume.voxels > 0 && has_possible_totals(volume.size, volume.voxels, volume.blocks);
    for (int axis = 0; axis < 3; axis++)
        is_possible &= tile->cube.corner[axis] % volume.size[axis] == 0 &&
                       tile->cube.corner[axis] < file->header.size[axis];
    return is_possible;
}

vxl_volume vxl_volume_of_tile(const vxl_lattice *whole, const vxl_svoz_tile *tile) {
    vxl_volume volume = {.lattice = *whole, .voxels = tile->voxels};
    for (int axis = 0; axis < 3; axis++) {
        volume.size[axis] = 1U << tile->cube.levels;
        volume.lattice.origin[axis] += tile->cube.corner[axis] * whole->voxel_size;
    }
    for (int level = 0; level < VXL_MOST_TILE_LEVELS; level++)
        volume.blocks[level] = tile->blocks[level];
    return volume;
}

vxl_status vxl_svoz_file_open(vxl_context *context, const vxl_input *input, vxl_svoz_file *file) {
    *file = (vxl_svoz_file){context, input, .channels = VXL_WITH_COLOUR};
    const vxl_svoz_header *header = &file->header;
    VXL_TRY(read_header(file, input->bytes));
    vxl_bytes directory = {0};
    vxl_status status = vxl_svoz_read_checked(file, header->directory_offset, header->directory_bytes,
                                              header->directory_checksum, &directory);
    if (status == VXL_OK)
        status = take_sections(file, &directory);
    free(directory.at);
    VXL_TRY(status);
    VXL_TRY(check_index(file));
    for (size_t i = 0; i < file->contents.tiles.count; i++) {
        if (!is_possible_tile(file, &file->contents.tiles.at[i]))
            return VXL_FAIL(context, VXL_ERROR_DATA, "its tile %zu has a field that is out of range", i);
    }
    vxl_warn_of_tail(context, input->path, input->bytes - header->directory_offset - header->directory_bytes);
    return VXL_OK;
}

void vxl_svoz_file_close(vxl_svoz_file *file) {
    vxl_svoz_contents_free(&file->contents);
    vxl_id_names_free(&file->id_names);
}
