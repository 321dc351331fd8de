#include "formats/svoz/pack.h"

#include <stdlib.h>

enum { CHUNKS_PER_THREAD = 8 }; /* a tile's is small, and starting threads should cost little beside them */

static vxl_status set_aside(void *user, const vxl_chunk *chunk) {
    vxl_packer *packer = user;
    vxl_packed_chunk packed = {chunk->entry, packer->ids.count, chunk->ids.count};
    packed.entry.offset = vxl_spool_bytes(&packer->spool);
    VXL_TRY(VXL_APPEND(packer->spool.context, packer->chunks, &packed, 1));
    VXL_TRY(VXL_APPEND(packer->spool.context, packer->ids, chunk->ids.at, chunk->ids.count));
    return vxl_spool_append(&packer->spool, chunk->coder.packed.at, chunk->entry.bytes);
}

vxl_status vxl_packer_begin(vxl_context *context, const vxl_source *source, uint32_t tile_levels,
                            int compression_level, const vxl_output *beside, vxl_packer *packer) {
    *packer =
        (vxl_packer){source, tile_levels, {context, set_aside, packer}, vxl_spool_beside(context, beside)};
    return vxl_chunker_begin(&packer->chunker, source, CHUNKS_PER_THREAD * context->threads,
                             compression_level);
}

vxl_status vxl_packer_add(vxl_packer *packer, const vxl_subtree *die) {
    if (packer->tiles.count == 0 ||
        !vxl_cube_holds(&packer->tiles.at[packer->tiles.count - 1].cube, die->cube.corner)) {
        VXL_TRY(vxl_chunker_cut(&packer->chunker));
        const vxl_svoz_tile begun = {vxl_cube_around(die->cube.corner, packer->tile_levels),
                                     (uint32_t)packer->chunker.chunk_count};
        VXL_TRY(VXL_APPEND(packer->spool.context, packer->tiles, &begun, 1));
        packer->census = (vxl_census){packer->tile_levels};
    }
    vxl_svoz_tile *tile = &packer->tiles.at[packer->tiles.count - 1];
    vxl_count_die(&packer->census, die);
    tile->voxels = (uint32_t)packer->census.voxels;
    for (uint32_t level = 0; level < packer->tile_levels; level++)
        tile->blocks[level] = (uint32_t)packer->census.blocks[level];
    return vxl_chunker_add(&packer->chunker, die);
}

vxl_status vxl_packer_flush(vxl_packer *packer) {
    return vxl_chunker_flush(&packer->chunker);
}

static size_t chunks_before(const vxl_packer *packer, size_t tile) {
    return tile < packer->tiles.count ? packer->tiles.at[tile].first_chunk : packer->chunks.count;
}

uint64_t vxl_packed_bytes_before(const vxl_packer *packer, size_t tile) {
    const size_t chunks = chunks_before(packer, tile);
    return (tile < packer->tiles.count ? packer->chunks.at[chunks].entry.offset
                                       : vxl_spool_bytes(&packer->spool)) +
           chunks * sizeof(vxl_svoz_entry) + tile * sizeof(vxl_svoz_tile);
}

static vxl_status put_chunk(const vxl_packer *packer, const vxl_packed_chunk *chunk, vxl_stream *stream,
                            vxl_svoz_contents *contents) {
    vxl_svoz_entry entry = chunk->entry;
    entry.offset = vxl_stream_position(stream);
    VXL_TRY(VXL_APPEND(stream->context, contents->index, &entry, 1));
    if (chunk->id_count > 0)
        VXL_TRY(
            VXL_APPEND(stream->context, contents->ids, packer->ids.at + chunk->first_id, chunk->id_count));
    for (size_t done = 0; done < entry.bytes; done += VXL_MOST_CLAIMED) {
        const size_t bytes = vxl_min_size(entry.bytes - done, VXL_MOST_CLAIMED);
        VXL_TRY(vxl_spool_read(&packer->spool, chunk->entry.offset + done, vxl_stream_claim(stream, bytes),
                               bytes));
    }
    return stream->status;
}

static vxl_status put_tiles(const vxl_packer *packer, size_t first, size_t end, vxl_stream *stream,
                            vxl_svoz_contents *contents) {
    for (size_t number = first; number < end; number++) {
        vxl_svoz_tile tile = packer->tiles.at[number];
        const vxl_subtree counts = vxl_counts_of_tile(&tile);
        vxl_count_die(&contents->census, &counts);
        tile.first_chunk = (uint32_t)contents->index.count;
        VXL_TRY(VXL_APPEND(stream->context, contents->tiles, &tile, 1));
        for (size_t i = chunks_before(packer, number); i < chunks_before(packer, number + 1); i++)
            VXL_TRY(put_chunk(packer, &packer->chunks.at[i], stream, contents));
    }
    return vxl_svoz_finish(stream, packer->source, contents);
}

vxl_status vxl_packer_write(const vxl_packer *packer, size_t first_tile, size_t end_tile,
                            vxl_output *output) {
    vxl_svoz_contents contents = {.census = {packer->chunker.levels}};
    vxl_stream stream;
    vxl_status status = vxl_stream_open(packer->spool.context, output, sizeof(vxl_svoz_header), &stream);
    if (status == VXL_OK)
        status = put_tiles(packer, first_tile, end_tile, &stream, &contents);
    vxl_svoz_contents_free(&contents);
    return vxl_stream_close(&stream, status);
}

void vxl_packer_empty(vxl_packer *packer) {
    vxl_spool_free(&packer->spool);
    packer->spool = vxl_spool_beside(packer->spool.context, packer->spool.beside);
    packer->tiles.count = packer->chunks.count = packer->ids.count = packer->chunker.chunk_count = 0;
}

void vxl_packer_free(vxl_packer *packer) {
    vxl_chunker_free(&packer->chunker);
    vxl_spool_free(&packer->spool);
    free(packer->tiles.at);
    free(packer->chunks.at);
    free(packer->ids.at);
}
