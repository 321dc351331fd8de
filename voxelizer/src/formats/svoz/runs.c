/* A segment's runs of ids, as numbers of varying length. */
#include "formats/svoz/svoz.h"

enum { MORE = 0x80, BITS_PER_BYTE = 7 };

static uint8_t *put_number(uint8_t *out, uint64_t number) {
    for (; number >= MORE; number >>= BITS_PER_BYTE)
        *out++ = (uint8_t)(number | MORE);
    *out = (uint8_t)number;
    return out + 1;
}

vxl_status vxl_encode_runs(vxl_segment_coder *coder, const vxl_id_runs *runs) {
    vxl_bytes *stream = &coder->streams[VXL_ID_RUNS];
    VXL_TRY(VXL_RESERVE(NULL, *stream, runs->count * VXL_MOST_RUN_BYTES));
    uint64_t next_cell = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const vxl_id_run *run = &runs->at[i];
        uint8_t *out = put_number(stream->at + stream->count, run->first - next_cell);
        out = put_number(put_number(out, run->last - run->first), run->id);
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

vxl_status vxl_decode_runs(vxl_context *context, const vxl_segment_coder *coder, const vxl_id_run *within,
                           uint64_t origin, vxl_ids *ids) {
    const vxl_bytes *stream = &coder->streams[VXL_ID_RUNS];
    uint64_t next_cell = 0;
    for (size_t at = 0; at < stream->count;) {
        uint64_t gap = 0;
        uint64_t more = 0;
        uint64_t id = 0;
        const bool is_whole = take_number(stream, &at, &gap) && take_number(stream, &at, &more) &&
                              take_number(stream, &at, &id);
        const uint64_t first = next_cell + gap;
        if (!is_whole || first < within->first || first + more > within->last || id > UINT32_MAX ||
            (id != 0 && !vxl_find_id_name(&ids->names, (uint32_t)id)))
            return VXL_FAIL(context, VXL_ERROR_DATA,
                            "a run of ids is cut short, lies outside the segment, or has an id without a name");
        next_cell = first + more + 1;
        if (ids->is_wanted)
            VXL_TRY(vxl_add_id_run(context, &ids->runs,
                                   (vxl_id_run){first - origin, first + more - origin, (uint32_t)id}));
    }
    return VXL_OK;
}
