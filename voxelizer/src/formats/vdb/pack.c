/* Compresses a node's values. A signed length comes first, which is negative if they are stored as they are.
 *
 * OpenVDB's usual codec is a Blosc 1 chunk: the values' bytes sorted into four planes, each an LZ4 block.
 * libblosc allocates memory for each chunk, and also tries the planes that are only noise. */
#include "base/arrays.h"
#include "base/library.h"
#include "formats/vdb/vdb.h"

#include <zlib.h>

enum { PLANES = sizeof(uint32_t), MOST_OVERHEAD = 64 };

#ifdef VXL_LZ4_FILE

#include <lz4.h>

#define FUNCTIONS(X) X(LZ4_compress_default)
VXL_LIBRARY(lz4, VXL_LZ4_FILE, FUNCTIONS);

vxl_status vxl_vdb_choose_codec(vxl_context *context, vxl_vdb_codec *codec) {
    const vxl_status status = vxl_library_load(NULL, &lz4_library);
    *codec = status == VXL_OK ? VXL_VDB_BLOSC : VXL_VDB_ZIP;
    return status == VXL_ERROR_MEMORY ? VXL_OUT_OF_MEMORY(context) : VXL_OK;
}

/* Returns the length of the block, or 0 unless it is shorter than the bytes. */
static size_t to_lz4(const uint8_t *data, size_t bytes, uint8_t *out) {
    return (size_t)lz4.LZ4_compress_default((const char *)data, (char *)out, (int)bytes, (int)bytes - 1);
}

#else

vxl_status vxl_vdb_choose_codec(vxl_context *context, vxl_vdb_codec *codec) {
    (void)context;
    *codec = VXL_VDB_ZIP;
    return VXL_OK;
}

static size_t to_lz4(const uint8_t *data, size_t bytes, const uint8_t *out) {
    (void)data, (void)bytes, (void)out;
    return 0;
}

#endif

typedef struct blosc_header {
    uint8_t version, codec_version, flags, word_bytes;
    uint32_t plain_bytes, block_bytes, packed_bytes, first_block;
} blosc_header;

/* Readers expect a block for each plane from this many words on, and otherwise one for all. */
enum { LEAST_SPLIT_WORDS = 128, SHUFFLED_LZ4 = 0x21 };

static void shuffle(const uint32_t *restrict words, size_t count, uint8_t *restrict planes) {
    for (size_t i = 0; i < count; i++) {
        for (size_t plane = 0; plane < PLANES; plane++)
            planes[plane * count + i] = (uint8_t)(words[i] >> 8 * plane);
    }
}

/* `room` has twice the words' bytes. Returns the chunk's length. */
static size_t to_blosc(const uint32_t *words, size_t count, uint8_t *room, uint8_t *out) {
    const size_t bytes = count * PLANES;
    const size_t blocks = count >= LEAST_SPLIT_WORDS ? PLANES : 1;
    const size_t each = bytes / blocks;
    shuffle(words, count, room);
    /* Once a plane does not shrink to half, those of the lower bytes are not tried. */
    size_t lengths[PLANES] = {0};
    for (size_t i = blocks; i-- > 0;) {
        lengths[i] = to_lz4(room + i * each, each, room + bytes + i * each);
        if (lengths[i] == 0 || lengths[i] > each / 2)
            break;
    }
    uint8_t *end = out + sizeof(blosc_header);
    for (size_t i = 0; i < blocks; i++) {
        const uint32_t length = (uint32_t)(lengths[i] > 0 ? lengths[i] : each);
        end = vxl_mempcpy(end, &length, sizeof length);
        end = vxl_mempcpy(end, room + (lengths[i] > 0 ? bytes : 0) + i * each, length);
    }
    const blosc_header header = {
        2, 1, SHUFFLED_LZ4, PLANES, (uint32_t)bytes, (uint32_t)bytes, (uint32_t)(end - out), sizeof header};
    memcpy(out, &header, sizeof header);
    return header.packed_bytes;
}

/* Sets `*length` only if the result is shorter than the bytes. */
static vxl_status to_zip(vxl_vdb_packer *packer, const uint32_t *words, size_t bytes, uint8_t *out,
                         size_t *length) {
    enum { WINDOW_BITS = 11, MEMORY_LEVEL = 5 }; /* small tables are quick to clear for each leaf node */
    if (!packer->zip) {
        VXL_TRY(VXL_ALLOCATE(NULL, packer->zip, 1));
        if (deflateInit2(packer->zip, Z_BEST_SPEED, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL,
                         Z_DEFAULT_STRATEGY) != Z_OK)
            return VXL_ERROR_MEMORY;
    }
    z_stream *zip = packer->zip;
    deflateReset(zip);
    zip->next_in = (Bytef *)words;
    zip->next_out = out;
    zip->avail_in = zip->avail_out = (uInt)bytes;
    if (deflate(zip, Z_FINISH) == Z_STREAM_END)
        *length = zip->total_out;
    return VXL_OK;
}

vxl_status vxl_vdb_pack(const vxl_vdb_grids *grids, const vxl_vdb_grid_type *type, vxl_vdb_packer *packer,
                        const uint32_t *values, size_t count, vxl_bytes *out) {
    const size_t words = count * type->words;
    const size_t bytes = words * sizeof *values;
    if (type->convert) {
        VXL_TRY(VXL_RESERVE(NULL, packer->converted, words + 1));
        type->convert(grids->linear, values, count, packer->converted.at);
        values = packer->converted.at;
    }
    VXL_TRY(VXL_RESERVE(NULL, *out, sizeof(int64_t) + bytes + MOST_OVERHEAD));
    uint8_t *data = out->at + out->count + sizeof(int64_t);
    size_t length = bytes;
    if (bytes > MOST_OVERHEAD && grids->codec == VXL_VDB_BLOSC) {
        VXL_TRY(VXL_RESERVE(NULL, packer->shuffled, 2 * bytes));
        length = to_blosc(values, words, packer->shuffled.at, data);
    } else if (bytes > MOST_OVERHEAD) {
        VXL_TRY(to_zip(packer, values, bytes, data, &length));
    }
    if (length >= bytes)
        memcpy(data, values, bytes);
    memcpy(out->at + out->count, &(int64_t){length < bytes ? (int64_t)length : -(int64_t)bytes},
           sizeof(int64_t));
    out->count += sizeof(int64_t) + vxl_min_size(length, bytes);
    return VXL_OK;
}

void vxl_vdb_packer_free(vxl_vdb_packer *packer) {
    if (packer->zip)
        deflateEnd(packer->zip);
    VXL_FREE_ALL(packer->converted.at, packer->shuffled.at, packer->zip);
}
