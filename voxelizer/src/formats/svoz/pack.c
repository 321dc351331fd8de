#include "formats/svoz/pack.h"

#include "base/arrays.h"

enum { SEGMENTS_PER_THREAD = 8 }; /* a tile's segment is too small to repay starting a thread */

static vxl_status set_aside(void *user, const vxl_segment *segment) {
    vxl_packer *packer = user;
    vxl_packed_segment packed = {segment->entry, packer->ids.count, segment->ids.count};
    packed.entry.offset = vxl_spool_bytes(&packer->spool);
    VXL_TRY(VXL_APPEND(packer->spool.context, packer->segments, &packed, 1));
    VXL_TRY(VXL_APPEND(packer->spool.context, packer->ids, segment->ids.at, segment->ids.count));
    return vxl_spool_append(&packer->spool, segment->coder.packed.at, segment->entry.bytes);
}

vxl_status vxl_packer_begin(vxl_context *context, const vxl_volume *volume, uint32_t tile_levels,
                            int compression_level, const vxl_output *beside, vxl_packer *packer) {
    *packer =
        (vxl_packer){volume, tile_levels, {context, set_aside, packer}, vxl_spool_beside(context, beside)};
    return vxl_segmenter_begin(&packer->segmenter, volume, SEGMENTS_PER_THREAD * context->threads,
                               compression_level);
}

vxl_status vxl_packer_add(vxl_packer *packer, const vxl_chunk *chunk) {
    assert(chunk->cube.levels + vxl_is_one_leaf(chunk) <= packer->tile_levels);
    if (packer->tiles.count == 0 ||
        !vxl_cube_holds(&packer->tiles.at[packer->tiles.count - 1].cube, chunk->cube.corner)) {
        VXL_TRY(vxl_segmenter_cut(&packer->segmenter));
        const vxl_svoz_tile begun = {vxl_cube_around(chunk->cube.corner, packer->tile_levels),
                                     (uint32_t)packer->segmenter.segment_count};
        VXL_TRY(VXL_APPEND(packer->spool.context, packer->tiles, &begun, 1));
        packer->counts = (vxl_tree_counts){packer->tile_levels};
    }
    vxl_svoz_tile *tile = &packer->tiles.at[packer->tiles.count - 1];
    vxl_count_chunk(&packer->counts, chunk);
    tile->voxels = (uint32_t)packer->counts.voxels;
    for (uint32_t level = 0; level < packer->tile_levels; level++)
        tile->blocks[level] = (uint32_t)packer->counts.blocks[level];
    return vxl_segmenter_add(&packer->segmenter, chunk);
}

static size_t segments_before(const vxl_packer *packer, size_t tile) {
    return tile < packer->tiles.count ? packer->tiles.at[tile].first_segment : packer->segments.count;
}

uint64_t vxl_packed_bytes_before(const vxl_packer *packer, size_t tile) {
    const size_t segments = segments_before(packer, tile);
    return (tile < packer->tiles.count ? packer->segments.at[segments].entry.offset
                                       : vxl_spool_bytes(&packer->spool)) +
           segments * sizeof(vxl_svoz_entry) + tile * sizeof(vxl_svoz_tile);
}

static vxl_status put_segment(const vxl_packer *packer, const vxl_packed_segment *segment, vxl_stream *stream,
                              vxl_svoz_contents *contents) {
    vxl_svoz_entry entry = segment->entry;
    entry.offset = vxl_stream_position(stream);
    VXL_TRY(VXL_APPEND(stream->context, contents->index, &entry, 1));
    if (segment->id_count > 0)
        VXL_TRY(VXL_APPEND(stream->context, contents->ids, packer->ids.at + segment->first_id,
                           segment->id_count));
    return vxl_put_spooled(stream, &packer->spool, segment->entry.offset, entry.bytes);
}

static vxl_status put_tiles(const vxl_packer *packer, size_t first, size_t end, vxl_stream *stream,
                            vxl_svoz_contents *contents) {
    for (size_t number = first; number < end; number++) {
        vxl_svoz_tile tile = packer->tiles.at[number];
        const vxl_chunk counts = vxl_counts_of_tile(&tile);
        vxl_count_chunk(&contents->counts, &counts);
        tile.first_segment = (uint32_t)contents->index.count;
        VXL_TRY(VXL_APPEND(stream->context, contents->tiles, &tile, 1));
        for (size_t i = segments_before(packer, number); i < segments_before(packer, number + 1); i++)
            VXL_TRY(put_segment(packer, &packer->segments.at[i], stream, contents));
    }
    return vxl_svoz_finish(stream, packer->volume, contents);
}

vxl_status vxl_packer_write(const vxl_packer *packer, size_t first_tile, size_t end_tile,
                            vxl_output *output) {
    vxl_svoz_contents contents = {.counts = {packer->segmenter.levels}};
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
    packer->tiles.count = packer->segments.count = packer->ids.count = packer->segmenter.segment_count = 0;
}

void vxl_packer_free(vxl_packer *packer) {
    vxl_segmenter_free(&packer->segmenter);
    vxl_spool_free(&packer->spool);
    VXL_FREE_ALL(packer->tiles.at, packer->segments.at, packer->ids.at);
}
