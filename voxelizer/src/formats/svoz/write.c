/* Dice are gathered into chunks. A few chunks at a time are encoded side by side, and written in order. */
#include "base/conveyor.h"
#include "formats/svoz/svoz.h"

#include <stdlib.h>

/* A chunk ends with the die that brings it to this many leaves or blocks. Larger ones pack only 1% better. */
enum { FULL_CHUNK = 1 << 18, BYTES_PER_SLOT = 6 << 20 };

typedef struct slot {
    vxl_builder builder;
    vxl_chunk_coder coder;
    vxl_svoz_entry entry;
} slot;

typedef struct svoz_writer {
    vxl_context *context;
    vxl_stream stream;
    vxl_dice dice;
    vxl_census census;
    slot *slots;
    size_t slot_count;
    VXL_LIST(vxl_svoz_entry) index;
} svoz_writer;

void vxl_count_die(vxl_census *census, const vxl_subtree *die) {
    const uint32_t trunk_levels = census->levels - die->cube.levels;
    for (uint32_t level =
             vxl_shared_ancestors(census->levels, census->open_levels, census->last_corner, die->cube.corner);
         level < census->levels; level++)
        census->blocks[level] += level < trunk_levels ? 1 : die->blocks[level - trunk_levels];
    census->open_levels = trunk_levels;
    memcpy(census->last_corner, die->cube.corner, sizeof census->last_corner);
    census->voxels += die->voxels;
}

/* Leaves it without voxels if no die is left. */
static vxl_status gather_chunk(svoz_writer *writer, slot *chunk) {
    vxl_builder *builder = &chunk->builder;
    vxl_builder_begin(writer->context, &(vxl_cube){.levels = writer->census.levels}, builder);
    while (builder->tree.leaf_count < FULL_CHUNK && vxl_block_count(&builder->tree) < FULL_CHUNK) {
        vxl_subtree die;
        VXL_TRY(vxl_next_die(&writer->dice, &die));
        if (die.voxels == 0)
            break;
        if (builder->tree.voxels == 0)
            chunk->entry.first_cell = vxl_morton_number(die.cube.corner);
        vxl_count_die(&writer->census, &die);
        vxl_mask_cursor cursor = vxl_cursor_at_top(&die);
        VXL_TRY(vxl_is_one_leaf(&die) ? vxl_builder_add_leaf(builder, &die.cube, die.only_leaf)
                                      : vxl_builder_add_masks(builder, &die.cube, &cursor));
    }
    return VXL_OK;
}

static vxl_status encode_chunk(void *argument, size_t number, const vxl_hand *hand) {
    (void)hand;
    slot *chunk = (slot *)argument + number;
    VXL_TRY(vxl_builder_finish(&chunk->builder));
    VXL_TRY(vxl_encode_chunk(&chunk->coder, &chunk->builder.tree));
    chunk->entry.bytes = (uint32_t)chunk->coder.packed.count;
    chunk->entry.checksum = (uint32_t)crc32_z(0, chunk->coder.packed.at, chunk->coder.packed.count);
    return VXL_OK;
}

static vxl_status write_some_chunks(svoz_writer *writer) {
    size_t count = 0;
    while (count < writer->slot_count && !writer->dice.has_ended) {
        VXL_TRY(gather_chunk(writer, &writer->slots[count]));
        count += writer->slots[count].builder.tree.voxels > 0;
    }
    VXL_TRY(vxl_convey_all(writer->context, encode_chunk, writer->slots, count, writer->context->threads));
    VXL_TRY(VXL_RESERVE(writer->context, writer->index, count));
    for (slot *chunk = writer->slots; chunk < writer->slots + count; chunk++) {
        chunk->entry.offset = vxl_stream_position(&writer->stream);
        writer->index.at[writer->index.count++] = chunk->entry;
        vxl_put(&writer->stream, chunk->coder.packed.at, chunk->entry.bytes);
    }
    return writer->stream.status;
}

static vxl_status write_directory_and_header(svoz_writer *writer) {
    const vxl_source *source = writer->dice.whole;
    const vxl_svoz_section index = {VXL_SVOZ_INDEX, (uint32_t)(writer->index.count * sizeof(vxl_svoz_entry))};
    const uLong checksum = crc32_z(crc32_z(0, (const Bytef *)&index, sizeof index),
                                   (const Bytef *)writer->index.at, index.bytes);
    vxl_svoz_header header = {VXL_SVOZ_MAGIC,
                              VXL_SVOZ_VERSION,
                              .lattice = source->lattice,
                              .voxels = writer->census.voxels,
                              .directory_offset = vxl_stream_position(&writer->stream),
                              .directory_bytes = (uint32_t)sizeof index + index.bytes,
                              .directory_checksum = (uint32_t)checksum};
    memcpy(header.size, source->size, sizeof header.size);
    memcpy(header.blocks, writer->census.blocks, sizeof header.blocks);
    header.checksum = vxl_header_checksum(&header);
    vxl_put(&writer->stream, &index, sizeof index);
    vxl_put(&writer->stream, writer->index.at, index.bytes);
    return vxl_output_write(writer->context, writer->stream.output, 0, &header, sizeof header);
}

static vxl_status write_all(svoz_writer *writer) {
    if (!writer->slots)
        return VXL_OUT_OF_MEMORY(writer->context);
    VXL_TRY(writer->dice.source.rewind(&writer->dice.source));
    while (!writer->dice.has_ended)
        VXL_TRY(write_some_chunks(writer));
    VXL_TRY(write_directory_and_header(writer));
    return vxl_progress(writer->context, VXL_STAGE_WRITE, 1);
}

static vxl_status write_svoz(vxl_context *context, vxl_source *source, const vxl_destination *destination,
                             vxl_output *output, uint64_t *voxels) {
    (void)destination;
    const size_t slot_count = vxl_min_size(context->threads, context->budget.held / BYTES_PER_SLOT + 1);
    svoz_writer writer = {context, .dice = vxl_dice_of(context, source, VXL_STAGE_WRITE),
                          .census = {vxl_levels_for(source->size)}, .slots = calloc(slot_count, sizeof(slot)),
                          .slot_count = slot_count};
    vxl_status status = vxl_stream_open(context, output, sizeof(vxl_svoz_header), &writer.stream);
    if (status == VXL_OK)
        status = write_all(&writer);
    *voxels = writer.census.voxels;
    for (size_t i = 0; writer.slots && i < slot_count; i++) {
        vxl_builder_free(&writer.slots[i].builder);
        vxl_chunk_coder_free(&writer.slots[i].coder);
    }
    free(writer.slots);
    free(writer.index.at);
    vxl_dice_free(&writer.dice);
    return vxl_stream_close(&writer.stream, status);
}

const vxl_format vxl_svoz_format = {".svoz", .open = vxl_svoz_open, .close = vxl_svoz_close,
                                    .write = write_svoz};
