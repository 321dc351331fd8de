/* A segment's runs of ids, as numbers of varying length. */
#include "formats/svoz/svoz.h"

enum { MORE = 0x80, BITS_PER_BYTE = 7 };

static uint8_t *put_number(uint8_t *out, uint64_t number) {
    for (; number >= MORE; number >>= BITS_PER_BYTE)
        *out++ = (uint8_t)(number | MORE);
    *out = (uint8_t)number;
    return out + 1;
}

vxl_status vxl_encode_runs(vxl_segment_coder *coder, vxl_runs runs) {
    vxl_bytes *stream = &coder->streams[VXL_ID_RUNS];
    VXL_TRY(VXL_RESERVE(NULL, *stream, runs.count * VXL_MOST_RUN_BYTES));
    uint64_t next_cell = 0;
    for (size_t i = 0; i < runs.count; i++) {
        const vxl_label_run *run = &runs.at[i];
        uint8_t *out = put_number(stream->at + stream->count, run->first - next_cell);
        out = put_number(put_number(out, run->last - run->first), run->value);
        stream->count = (size_t)(out - stream->at);
        next_cell = run->last + 1;
    }
    return VXL_OK;
}

/* False if it is cut short, or longer than a Morton number. */
static bool take_number(const vxl_bytes *stream, size_t *at, uint64_t *number) {
    *number = 0;
    for (int shift = 0; *at < stream->count && shift < 3 * VXL_MAX_LEVELS; shift += BITS_PER_BYTE) {
        const uint8_t byte = stream->at[(*at)++];
        *number |= (uint64_t)(byte & (MORE - 1)) << shift;
        if (!(byte & MORE))
            return true;
    }
    return false;
}

vxl_status vxl_decode_runs(vxl_context *context, vxl_segment_coder *coder, vxl_cell_range within,
                           const vxl_id_names *names, vxl_chunk *tree) {
    coder->id_runs.count = 0;
    const vxl_bytes *stream = &coder->streams[VXL_ID_RUNS];
    uint64_t next_cell = 0;
    for (size_t at = 0; at < stream->count;) {
        uint64_t gap = 0;
        uint64_t more = 0;
        uint64_t id = 0;
        const bool is_whole = take_number(stream, &at, &gap) && take_number(stream, &at, &more) &&
                              take_number(stream, &at, &id);
        const uint64_t first = next_cell + gap;
        if (!is_whole || first < within.first || first + more >= within.end || id > UINT32_MAX ||
            (id != 0 && !vxl_name_of_id(names, (uint32_t)id)))
            return VXL_FAIL(
                context, VXL_ERROR_DATA,
                "a run of ids is cut short, lies outside the segment, or has an id without a name");
        next_cell = first + more + 1;
        VXL_TRY(vxl_append_run(context, &coder->id_runs, (vxl_label_run){first, first + more, (uint32_t)id}));
    }
    tree->id.runs = vxl_runs_in(&coder->id_runs);
    return VXL_OK;
}
