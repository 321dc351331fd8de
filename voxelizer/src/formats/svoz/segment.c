/* A segment's streams as sections, each one zstd frame. */
#include "formats/svoz/svoz.h"

#include <stdlib.h>
#include <zstd.h>

/* For a small input zstd would look for shorter ones, which cost more time and more room than they save. */
enum { SHORTEST_REPEAT = 7 };

static const char tags[VXL_STREAM_COUNT][VXL_TAG_BYTES + 1] = {"RANK", "MISS", "LEAF", "DIFF", "STPR",
                                                               "STPG", "STPB", "STPA", "OBJS"};

void vxl_segment_coder_free(vxl_segment_coder *coder) {
    free(coder->packed.at);
    for (int stream = 0; stream < VXL_STREAM_COUNT; stream++)
        free(coder->streams[stream].at);
    free(coder->settings.at);
    free(coder->masks.at);
    free(coder->leaves.at);
    free(coder->id_runs.at);
    ZSTD_freeCCtx(coder->compressor);
    ZSTD_freeDCtx(coder->decompressor);
}

static void empty_streams(vxl_segment_coder *coder) {
    for (int stream = 0; stream < VXL_STREAM_COUNT; stream++)
        coder->streams[stream].count = 0;
}

static vxl_status pack_stream(vxl_segment_coder *coder, int stream) {
    const vxl_bytes *plain = &coder->streams[stream];
    const size_t most = ZSTD_compressBound(plain->count);
    vxl_svoz_section section;
    VXL_TRY(VXL_RESERVE(NULL, coder->packed, sizeof section + most));
    uint8_t *start = coder->packed.at + coder->packed.count;
    const size_t bytes =
        ZSTD_compress2(coder->compressor, start + sizeof section, most, plain->at, plain->count);
    if (ZSTD_isError(bytes))
        return VXL_ERROR_MEMORY;
    memcpy(section.tag, tags[stream], sizeof section.tag);
    section.bytes = (uint32_t)bytes;
    memcpy(start, &section, sizeof section);
    coder->packed.count += sizeof section + bytes;
    return VXL_OK;
}

vxl_status vxl_encode_segment(vxl_segment_coder *coder, const vxl_chunk *tree) {
    if (!coder->compressor && !(coder->compressor = ZSTD_createCCtx()))
        return VXL_ERROR_MEMORY;
    ZSTD_CCtx_setParameter(coder->compressor, ZSTD_c_compressionLevel, coder->compression_level);
    if (coder->compression_level == VXL_USUAL_COMPRESSION)
        ZSTD_CCtx_setParameter(coder->compressor, ZSTD_c_minMatch, SHORTEST_REPEAT);
    empty_streams(coder);
    VXL_TRY(vxl_encode_masks(coder, tree));
    VXL_TRY(vxl_encode_colours(coder, tree));
    VXL_TRY(vxl_encode_runs(coder, tree->id.runs));
    coder->packed.count = 0;
    for (int stream = 0; stream < VXL_STREAM_COUNT; stream++) {
        if (coder->streams[stream].count > 0)
            VXL_TRY(pack_stream(coder, stream));
    }
    return VXL_OK;
}

vxl_status vxl_take_section(vxl_context *context, const vxl_bytes *bytes, size_t *at,
                            vxl_svoz_section *section) {
    if (bytes->count - *at >= sizeof *section) {
        memcpy(section, bytes->at + *at, sizeof *section);
        *at += sizeof *section;
        if (section->bytes <= bytes->count - *at)
            return VXL_OK;
    }
    return VXL_FAIL(context, VXL_ERROR_DATA, "a section runs past its end");
}

static vxl_status unpack_stream(vxl_context *context, vxl_segment_coder *coder, int stream,
                                const uint8_t *frame, size_t bytes) {
    vxl_bytes *plain = &coder->streams[stream];
    const unsigned long long stated = ZSTD_getFrameContentSize(frame, bytes);
    const unsigned most_mib = stream == VXL_ID_RUNS ? VXL_MOST_RUN_BYTES : 1;
    if (plain->count > 0 || stated == 0 || stated > (size_t)most_mib * VXL_MOST_IN_SEGMENT)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "its section %s comes twice, or does not hold 1 byte to %u MiB", tags[stream],
                        most_mib);
    VXL_TRY(VXL_RESERVE(context, *plain, stated + 1));
    if (ZSTD_decompressDCtx(coder->decompressor, plain->at, stated, frame, bytes) != stated)
        return VXL_FAIL(context, VXL_ERROR_DATA, "its section %s cannot be decompressed", tags[stream]);
    plain->count = stated;
    plain->at[stated] = 0;
    return VXL_OK;
}

vxl_status vxl_decode_segment(vxl_context *context, vxl_segment_coder *coder, vxl_chunk *tree) {
    if (!coder->decompressor && !(coder->decompressor = ZSTD_createDCtx()))
        return VXL_OUT_OF_MEMORY(context);
    empty_streams(coder);
    vxl_svoz_section section;
    for (size_t at = 0; at < coder->packed.count; at += section.bytes) {
        VXL_TRY(vxl_take_section(context, &coder->packed, &at, &section));
        int stream = 0;
        while (stream < VXL_STREAM_COUNT && memcmp(section.tag, tags[stream], sizeof section.tag) != 0)
            stream++;
        if (stream < VXL_STREAM_COUNT)
            VXL_TRY(unpack_stream(context, coder, stream, coder->packed.at + at, section.bytes));
        else
            coder->met_unknown_section = true;
    }
    if (coder->streams[VXL_MISSES].count == 0)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it has no child masks");
    VXL_TRY(vxl_decode_masks(context, coder, tree));
    return vxl_decode_colours(context, coder, tree);
}
