/* A volume as one .svoz, and the directory and header that end any such file. */
#include "base/arrays.h"
#include "formats/svoz/segmenter.h"

#include <stdio.h>

static int compare_ids(const void *a, const void *b) {
    return vxl_compare_numbers(*(const uint32_t *)a, *(const uint32_t *)b);
}

void vxl_sort_ids(vxl_value_list *ids) {
    VXL_SORT(*ids, compare_ids);
    size_t kept = ids->count > 0;
    for (size_t i = 1; i < ids->count; i++) {
        if (ids->at[i] != ids->at[kept - 1])
            ids->at[kept++] = ids->at[i];
    }
    ids->count = kept;
}

static vxl_status add_names(vxl_context *context, const vxl_id_names *names, vxl_value_list *ids,
                            vxl_bytes *section) {
    vxl_sort_ids(ids);
    for (size_t i = 0; i < ids->count; i++) {
        const char *text = names ? vxl_name_of_id(names, ids->at[i]) : NULL;
        char number[sizeof "4294967295"];
        snprintf(number, sizeof number, "%u", ids->at[i]);
        text = text ? text : number;
        if (ids->at[i] == 0)
            continue;
        VXL_TRY(VXL_APPEND(context, *section, &ids->at[i], sizeof ids->at[i]));
        VXL_TRY(VXL_APPEND(context, *section, text, strlen(text) + 1));
    }
    return VXL_OK;
}

static void put_in_directory(vxl_stream *stream, vxl_svoz_header *header, const void *data, size_t bytes) {
    if (bytes == 0)
        return;
    vxl_put(stream, data, bytes);
    header->directory_bytes += (uint32_t)bytes;
    header->directory_checksum = vxl_crc32(header->directory_checksum, data, bytes);
}

static void put_section(vxl_stream *stream, vxl_svoz_header *header, const char *tag, const void *data,
                        size_t bytes) {
    put_in_directory(stream, header, tag, VXL_TAG_BYTES);
    put_in_directory(stream, header, &(uint32_t){(uint32_t)bytes}, sizeof(uint32_t));
    put_in_directory(stream, header, data, bytes);
}

vxl_status vxl_svoz_finish(vxl_stream *stream, const vxl_volume *volume, vxl_svoz_contents *contents) {
    vxl_svoz_header header = {VXL_SVOZ_MAGIC, VXL_SVOZ_VERSION, .voxel_size = volume->lattice.voxel_size,
                              .voxels = contents->counts.voxels,
                              .directory_offset = vxl_stream_position(stream)};
    memcpy(header.size, volume->size, sizeof header.size);
    memcpy(header.origin, volume->lattice.origin, sizeof header.origin);
    memcpy(header.blocks, contents->counts.blocks, sizeof header.blocks);
    header.blocks[0] = 1; /* even an empty tree has its first block */
    put_section(stream, &header, VXL_SVOZ_INDEX, contents->index.at,
                contents->index.count * sizeof(vxl_svoz_entry));
    if (contents->tiles.count > 0)
        put_section(stream, &header, VXL_SVOZ_TILES, contents->tiles.at,
                    contents->tiles.count * sizeof(vxl_svoz_tile));
    if (volume->lattice.metres_per_unit > 0)
        put_section(stream, &header, VXL_SVOZ_UNIT, &volume->lattice.metres_per_unit, sizeof(double));
    if (vxl_has_channel(volume->channels, VXL_CHANNEL_ID)) {
        vxl_bytes names = {0};
        const vxl_status status = add_names(stream->context, volume->id_names, &contents->ids, &names);
        put_section(stream, &header, VXL_SVOZ_NAMES, names.at, names.count);
        free(names.at);
        VXL_TRY(status);
    }
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (vxl_svoz_channel_tags[channel] && vxl_has_channel(volume->channels, channel))
            put_section(stream, &header, vxl_svoz_channel_tags[channel], NULL, 0);
    }
    if (vxl_has_channel(volume->channels, VXL_CHANNEL_DISTANCE) && volume->band > 0)
        put_section(stream, &header, VXL_SVOZ_BAND, &volume->band, sizeof volume->band);
    if (vxl_stream_position(stream) - header.directory_offset > VXL_MOST_DIRECTORY_BYTES)
        return VXL_FAIL(stream->context, VXL_ERROR_LIMIT,
                        "its index and the names of its ids would exceed the limit of 256 MiB");
    header.checksum = vxl_header_checksum(&header);
    return vxl_output_write(stream->context, stream->output, 0, &header, sizeof header);
}

void vxl_svoz_contents_free(vxl_svoz_contents *contents) {
    VXL_FREE_ALL(contents->index.at, contents->tiles.at, contents->ids.at);
}

typedef struct svoz_writer {
    vxl_stream stream;
    vxl_segmenter segmenter;
    vxl_svoz_contents contents;
} svoz_writer;

static vxl_status put_segment(void *user, const vxl_segment *segment) {
    svoz_writer *writer = user;
    vxl_svoz_entry entry = segment->entry;
    entry.offset = vxl_stream_position(&writer->stream);
    VXL_TRY(VXL_APPEND(writer->stream.context, writer->contents.index, &entry, 1));
    VXL_TRY(VXL_APPEND(writer->stream.context, writer->contents.ids, segment->ids.at, segment->ids.count));
    vxl_put(&writer->stream, segment->coder.packed.at, entry.bytes);
    return writer->stream.status;
}

static vxl_status add_chunk(void *user, const vxl_chunk *chunk) {
    svoz_writer *writer = user;
    vxl_count_chunk(&writer->contents.counts, chunk);
    return vxl_segmenter_add(&writer->segmenter, chunk);
}

static vxl_status write_all(vxl_context *context, svoz_writer *writer, vxl_volume *volume, vxl_output *output,
                            int compression_level) {
    VXL_TRY(vxl_stream_open(context, output, sizeof(vxl_svoz_header), &writer->stream));
    VXL_TRY(vxl_segmenter_begin(&writer->segmenter, volume, context->threads, compression_level));
    VXL_TRY(vxl_visit_chunks(context, volume, VXL_STAGE_WRITE, add_chunk, writer));
    VXL_TRY(vxl_segmenter_flush(&writer->segmenter));
    VXL_TRY(vxl_svoz_finish(&writer->stream, volume, &writer->contents));
    return vxl_progress(context, VXL_STAGE_WRITE, 1);
}

static vxl_status write_svoz(vxl_context *context, vxl_volume *volume, const vxl_destination *destination,
                             vxl_output *output, uint64_t *voxels) {
    svoz_writer writer = {.segmenter = {context, put_segment, &writer},
                          .contents.counts = {vxl_levels_for(volume->size)}};
    const int level = vxl_max_int(destination->compression_level, VXL_USUAL_COMPRESSION);
    const vxl_status status = write_all(context, &writer, volume, output, level);
    *voxels = writer.contents.counts.voxels;
    vxl_segmenter_free(&writer.segmenter);
    vxl_svoz_contents_free(&writer.contents);
    return vxl_stream_close(&writer.stream, status);
}

const vxl_format vxl_svoz_format = {".svoz", .open = vxl_svoz_open, .write = write_svoz,
                                    .channels =
                                        VXL_WITH_COLOUR | VXL_WITH_ID | VXL_WITH_SHADING | VXL_WITH_FIELDS};
