/* Encodes and decodes one segment: its masks and channels become streams of bytes, and each stream
 * becomes a section with one zstd frame. */
#include "base/arrays.h"
#include "formats/svoz/svoz.h"

#include <zstd.h>

/* For a small input zstd would look for shorter repeats, which cost more time and room than they save. */
enum { SHORTEST_REPEAT = 7 };

static const char tags[VXL_STREAM_COUNT][VXL_TAG_BYTES + 1] = {
    "RANK", "MISS", "LEAF", "DIFF", "STPR", "STPG", "STPB", "STPA", "OBJS", "NDIF",
    "NSTP", "NBIG", "MDIF", "MSTP", "RDIF", "RSTP", "EDIF", "ESTR", "ESTG", "ESTB",
    "CDIF", "CST0", "CST1", "CST2", "CST3", "DDIF", "DST0", "DST1", "DST2", "DST3"};

/* A block's child mask is much like those of recent blocks that are the same child of a parent with the same
 * mask. So it is stored as its rank in a list of the last eight of those (move-to-front coding). On a scanned
 * surface that takes a third less room than zstd needs for the masks themselves. */

enum { LISTS = 256 * VXL_BLOCK_NODES, MISS = 8 };

#define EACH_BYTE 0x0101010101010101U

/* Returns the mask's rank, or MISS. `recent` has a mask in each byte, the latest lowest. */
static inline uint32_t rank_among(uint64_t recent, uint8_t mask) {
    const uint64_t difference = recent ^ mask * EACH_BYTE;
    const uint64_t equal = (difference - EACH_BYTE) & ~difference & 0x80 * EACH_BYTE;
    return (vxl_lowest_bit(equal | (uint64_t)1 << 63) >> 3) + (equal == 0);
}

static inline uint64_t moved_to_front(uint64_t recent, uint32_t rank, uint8_t mask) {
    const uint64_t moved = UINT64_MAX >> (56 - 8 * (rank - rank / MISS));
    return (recent & ~moved) | (recent << 8 & moved) | mask;
}

/* Finds the move-to-front list of each block on the level below these. `leaf_masks` may be NULL. */
static vxl_status choose_lists(vxl_context *context, vxl_segment_coder *coder, const uint8_t *masks,
                               const uint8_t *leaf_masks, size_t count) {
    coder->list_numbers.count = 0;
    VXL_TRY(VXL_RESERVE(context, coder->list_numbers, vxl_count_bits_in(masks, count) + 1));
    uint16_t *next = coder->list_numbers.at;
    for (size_t i = 0; i < count; i++) {
        const uint32_t first = masks[i] * (uint32_t)VXL_BLOCK_NODES;
        const uint32_t parents = masks[i] & ~(leaf_masks ? leaf_masks[i] : 0U);
#pragma GCC unroll 8
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
            *next = (uint16_t)(first + child);
            next += parents >> child & 1;
        }
    }
    coder->list_numbers.count = (size_t)(next - coder->list_numbers.at);
    return VXL_OK;
}

static vxl_status begin_with_root(vxl_context *context, vxl_segment_coder *coder) {
    coder->list_numbers.count = 0;
    return VXL_PUSH(context, coder->list_numbers, 0);
}

/* Writes one level's ranks, a byte each, and appends the masks that were in no list to the misses. */
static void rank_level(vxl_segment_coder *coder, uint64_t *recent, const uint8_t *masks, uint8_t *ranks) {
    vxl_bytes *misses = &coder->streams[VXL_MISSES];
    const uint16_t *list_numbers = coder->list_numbers.at;
    uint8_t *missed = misses->at + misses->count;
    for (size_t i = 0, count = coder->list_numbers.count; i < count; i++) {
        const uint8_t mask = masks[i];
        uint64_t *own = &recent[list_numbers[i]];
        const uint32_t rank = rank_among(*own, mask);
        *own = moved_to_front(*own, rank, mask);
        ranks[i] = (uint8_t)rank;
        *missed = mask;
        missed += rank / MISS;
    }
    misses->count = (size_t)(missed - misses->at);
}

static vxl_status encode_masks(vxl_segment_coder *coder, const vxl_chunk *chunk) {
    vxl_bytes *streams = coder->streams;
    const size_t blocks = vxl_block_count(chunk);
    for (int stream = VXL_RANKS; stream <= VXL_LEAF_MASKS; stream++)
        VXL_TRY(VXL_RESERVE(NULL, streams[stream], blocks + 1));
    uint64_t recent[LISTS] = {0};
    uint8_t *ranks = streams[VXL_RANKS].at;
    VXL_TRY(begin_with_root(NULL, coder));
    for (size_t level = 0, first = 0; level < chunk->cube.levels; first += chunk->blocks[level++]) {
        rank_level(coder, recent, chunk->child_masks + first, ranks + first);
        if (level + 1 < chunk->cube.levels)
            VXL_TRY(choose_lists(NULL, coder, chunk->child_masks + first,
                                 chunk->leaf_masks ? chunk->leaf_masks + first : NULL, chunk->blocks[level]));
    }
    ranks[blocks] = 0;
    streams[VXL_RANKS].count = (blocks + 1) / 2;
    for (size_t i = 0; i < (blocks + 1) / 2; i++)
        ranks[i] = (uint8_t)(ranks[2 * i] | ranks[2 * i + 1] << 4);
    if (chunk->leaf_masks) {
        streams[VXL_LEAF_MASKS].count = vxl_upper_block_count(chunk);
        memcpy(streams[VXL_LEAF_MASKS].at, chunk->leaf_masks, streams[VXL_LEAF_MASKS].count);
    }
    return VXL_OK;
}

static vxl_status bad_masks(vxl_context *context, const char *cause) {
    return VXL_FAIL(context, VXL_ERROR_DATA, "its child masks %s", cause);
}

typedef struct mask_decoder {
    uint64_t recent[LISTS];
    size_t blocks, missed; /* so far */
} mask_decoder;

/* Decodes one level's masks. It reads one byte past the misses, for which unpack_stream() leaves room. */
static vxl_status restore_level(vxl_context *context, vxl_segment_coder *coder, mask_decoder *state) {
    const size_t count = coder->list_numbers.count;
    const size_t first = state->blocks;
    if (first + count > vxl_min_size(2 * coder->streams[VXL_RANKS].count, VXL_MOST_IN_SEGMENT))
        return bad_masks(context, "call for more blocks than it has");
    const uint8_t *ranks = coder->streams[VXL_RANKS].at;
    const vxl_bytes misses = coder->streams[VXL_MISSES];
    const uint16_t *list_numbers = coder->list_numbers.at;
    uint8_t *masks = coder->masks.at + first;
    size_t missed = state->missed;
    for (size_t i = 0; i < count; i++) {
        const uint32_t rank = (uint32_t)ranks[(first + i) / 2] >> (first + i) % 2 * 4 & 0xF;
        uint64_t *own = &state->recent[list_numbers[i]];
        const uint32_t if_missed = 0 - rank / MISS;
        const uint8_t mask =
            (uint8_t)((misses.at[missed] & if_missed) | (*own >> 8 * (rank % MISS) & ~if_missed));
        missed += rank / MISS;
        if (rank > MISS || missed > misses.count || mask == 0)
            return bad_masks(context, "have a rank that stands for no mask");
        *own = moved_to_front(*own, rank, mask);
        masks[i] = mask;
    }
    state->blocks += count;
    state->missed = missed;
    return VXL_OK;
}

static vxl_status count_coarse_leaves(vxl_context *context, const vxl_bytes *leaf_masks, size_t first,
                                      uint32_t level, vxl_chunk *chunk) {
    const size_t count = chunk->blocks[level];
    if (first + count > leaf_masks->count)
        return bad_masks(context, "outnumber its leaf masks");
    for (size_t i = first; i < first + count; i++) {
        if (leaf_masks->at[i] & ~chunk->child_masks[i])
            return bad_masks(context, "lack a child that is marked as a leaf");
    }
    const size_t leaves = vxl_count_bits_in(leaf_masks->at + first, count);
    chunk->leaf_count += (uint32_t)leaves;
    chunk->voxels += leaves * vxl_cells_in(chunk->cube.levels - 1 - level);
    return VXL_OK;
}

static vxl_status decode_masks(vxl_context *context, vxl_segment_coder *coder, vxl_chunk *chunk) {
    const vxl_bytes *leaf_masks = &coder->streams[VXL_LEAF_MASKS];
    VXL_TRY(VXL_RESERVE(context, coder->masks, 2 * coder->streams[VXL_RANKS].count + 1));
    chunk->child_masks = coder->masks.at;
    chunk->leaf_masks = leaf_masks->count > 0 ? leaf_masks->at : NULL;
    mask_decoder state = {{0}};
    VXL_TRY(begin_with_root(context, coder));
    size_t first = 0;
    for (uint32_t level = 0; level < chunk->cube.levels; level++) {
        first = state.blocks;
        chunk->blocks[level] = (uint32_t)coder->list_numbers.count;
        VXL_TRY(restore_level(context, coder, &state));
        if (level + 1 == chunk->cube.levels)
            break;
        if (chunk->leaf_masks)
            VXL_TRY(count_coarse_leaves(context, leaf_masks, first, level, chunk));
        VXL_TRY(choose_lists(context, coder, chunk->child_masks + first,
                             chunk->leaf_masks ? chunk->leaf_masks + first : NULL, chunk->blocks[level]));
    }
    const size_t cells = vxl_count_bits_in(chunk->child_masks + first, state.blocks - first);
    chunk->leaf_count += (uint32_t)cells;
    chunk->voxels += cells;
    if ((state.blocks + 1) / 2 != coder->streams[VXL_RANKS].count ||
        state.missed != coder->streams[VXL_MISSES].count || (chunk->leaf_masks && leaf_masks->count != first))
        return bad_masks(context, "are followed by more that belong to no block");
    return chunk->leaf_count > VXL_MOST_IN_SEGMENT ? bad_masks(context, "call for more than 1,048,576 leaves")
                                                   : VXL_OK;
}

/* Runs of ids are stored as varints (LEB128). */

enum { MORE = 0x80, BITS_PER_BYTE = 7 };

static uint8_t *put_varint(uint8_t *out, uint64_t number) {
    for (; number >= MORE; number >>= BITS_PER_BYTE)
        *out++ = (uint8_t)(number | MORE);
    *out = (uint8_t)number;
    return out + 1;
}

static vxl_status encode_runs(vxl_segment_coder *coder, vxl_runs runs) {
    vxl_bytes *stream = &coder->streams[VXL_ID_RUNS];
    VXL_TRY(VXL_RESERVE(NULL, *stream, runs.count * VXL_MOST_RUN_BYTES));
    uint64_t next_cell = 0;
    for (size_t i = 0; i < runs.count; i++) {
        const vxl_label_run *run = &runs.at[i];
        uint8_t *out = put_varint(stream->at + stream->count, run->first - next_cell);
        out = put_varint(put_varint(out, run->last - run->first), run->value);
        stream->count = (size_t)(out - stream->at);
        next_cell = run->last + 1;
    }
    return VXL_OK;
}

/* Returns false if the number is cut short, or longer than a Morton number. */
static bool take_varint(const vxl_bytes *stream, size_t *at, uint64_t *number) {
    *number = 0;
    for (int shift = 0; *at < stream->count && shift < 3 * VXL_MAX_LEVELS; shift += BITS_PER_BYTE) {
        const uint8_t byte = stream->at[(*at)++];
        *number |= (uint64_t)(byte & (MORE - 1)) << shift;
        if (!(byte & MORE))
            return true;
    }
    return false;
}

/* Another tool may leave voxels of id 0 out of its runs. They get a run here wherever the runs around them
 * would otherwise be joined or extended over them. */
static vxl_status add_gap(vxl_context *context, vxl_segment_coder *coder, uint64_t first, uint64_t end) {
    return first < end ? vxl_append_run(context, &coder->id_runs, (vxl_label_run){first, end - 1}) : VXL_OK;
}

static vxl_status decode_runs(vxl_context *context, vxl_segment_coder *coder, vxl_cell_range within,
                              const vxl_id_names *names, vxl_chunk *chunk) {
    coder->id_runs.count = 0;
    const vxl_bytes *stream = &coder->streams[VXL_ID_RUNS];
    uint64_t next_cell = 0;
    for (size_t at = 0; at < stream->count;) {
        uint64_t gap = 0;
        uint64_t more = 0;
        uint64_t id = 0;
        const bool is_whole = take_varint(stream, &at, &gap) && take_varint(stream, &at, &more) &&
                              take_varint(stream, &at, &id);
        const uint64_t first = next_cell + gap;
        if (!is_whole || first < within.first || first + more >= within.end || id > UINT32_MAX ||
            (id != 0 && !vxl_name_of_id(names, (uint32_t)id)))
            return VXL_FAIL(
                context, VXL_ERROR_DATA,
                "a run of ids is cut short, lies outside the segment, or has an id without a name");
        const vxl_run_list *runs = &coder->id_runs;
        if (runs->count == 0 || runs->at[runs->count - 1].value == id)
            VXL_TRY(add_gap(context, coder, runs->count > 0 ? next_cell : within.first, first));
        next_cell = first + more + 1;
        VXL_TRY(vxl_append_run(context, &coder->id_runs, (vxl_label_run){first, first + more, (uint32_t)id}));
    }
    if (names->all.count > 0)
        VXL_TRY(add_gap(context, coder, next_cell > 0 ? next_cell : within.first, within.end));
    chunk->id.runs = vxl_runs_in(&coder->id_runs);
    return VXL_OK;
}

void vxl_segment_coder_free(vxl_segment_coder *coder) {
    for (int stream = 0; stream < VXL_STREAM_COUNT; stream++)
        free(coder->streams[stream].at);
    VXL_FREE_ALL(coder->packed.at, coder->list_numbers.at, coder->masks.at, coder->id_runs.at);
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        free(coder->values[channel].at);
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

vxl_status vxl_encode_segment(vxl_segment_coder *coder, const vxl_chunk *chunk) {
    if (!coder->compressor && !(coder->compressor = ZSTD_createCCtx()))
        return VXL_ERROR_MEMORY;
    ZSTD_CCtx_setParameter(coder->compressor, ZSTD_c_compressionLevel, coder->compression_level);
    if (coder->compression_level == VXL_USUAL_COMPRESSION)
        ZSTD_CCtx_setParameter(coder->compressor, ZSTD_c_minMatch, SHORTEST_REPEAT);
    empty_streams(coder);
    VXL_TRY(encode_masks(coder, chunk));
    VXL_TRY(vxl_encode_leaf_values(coder, chunk));
    VXL_TRY(encode_runs(coder, chunk->id.runs));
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
    const unsigned most_mib = stream == VXL_ID_RUNS              ? VXL_MOST_RUN_BYTES
                              : stream == VXL_LARGE_NORMAL_STEPS ? 3
                                                                 : 1;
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

vxl_status vxl_decode_segment(vxl_context *context, vxl_segment_coder *coder, vxl_cell_range within,
                              const vxl_id_names *names, vxl_chunk *chunk) {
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
    VXL_TRY(decode_masks(context, coder, chunk));
    VXL_TRY(vxl_decode_leaf_values(context, coder, chunk));
    return decode_runs(context, coder, within, names, chunk);
}
