/* The Sponge schematic, version 2: gzipped, big-endian NBT with a varint for every cell, x fastest and y
 * slowest. */
#include "base/arrays.h"
#include "base/deflater.h"
#include "formats/formats.h"
#include "formats/palette/matcher.h"
#include "volume/scan.h"

enum { TAG_END = 0, TAG_SHORT = 2, TAG_INT = 3, TAG_BYTES = 7 };
enum { TAG_LIST = 9, TAG_COMPOUND = 10, TAG_INTS = 11 };
enum { SPONGE_VERSION = 2, MINECRAFT_1_16_5 = 2586, ONE_BYTE_IDS = 128, AIR = 0 };

typedef struct block_use {
    const char *name;
    uint64_t count;
    uint16_t swatch;
} block_use;

typedef struct schem_writer {
    vxl_matcher matcher;
    block_use *uses; /* by swatch while counting, and then by falling count */
    size_t used;
    uint16_t *ids; /* by swatch */
    vxl_deflater gzip;
} schem_writer;

static vxl_status too_large(vxl_context *context, const uint32_t size[3]) {
    return VXL_FAIL(
        context, VXL_ERROR_LIMIT,
        "%ux%ux%u blocks would exceed a schematic's limits of 32,767 a side and 2 GiB in all, air "
        "included; use fewer cells",
        size[0], size[1], size[2]);
}

static uint64_t cells_of(const uint32_t size[3]) {
    return (uint64_t)size[0] * size[1] * size[2];
}

static vxl_status check_size(vxl_context *context, const uint32_t size[3]) {
    return (size[0] | size[1] | size[2]) > INT16_MAX || cells_of(size) > INT32_MAX ? too_large(context, size)
                                                                                   : VXL_OK;
}

static uint16_t choose_block(void *user, uint32_t colour, const uint32_t cell[3]) {
    return vxl_match(&((schem_writer *)user)->matcher, colour, cell);
}

static void count_blocks(void *user, const vxl_run_of_cells *run) {
    const schem_writer *schem = user;
    for (uint32_t i = 0; i < run->length; i++)
        schem->uses[run->values[i]].count++;
}

static void put_blocks(void *user, const vxl_run_of_cells *run) {
    schem_writer *schem = user;
    uint8_t varints[2 * VXL_CHUNK_SIDE];
    size_t bytes = 0;
    for (uint32_t i = 0; i < run->length; i++) {
        const uint16_t id = schem->ids[run->values[i]];
        varints[bytes++] = (uint8_t)(id < ONE_BYTE_IDS ? id : id | ONE_BYTE_IDS);
        if (id >= ONE_BYTE_IDS)
            varints[bytes++] = (uint8_t)(id / ONE_BYTE_IDS);
    }
    vxl_put_repeated(&schem->gzip.plain, AIR, run->gap);
    vxl_put(&schem->gzip.plain, varints, bytes);
}

static int commonest_first(const void *a, const void *b) {
    const block_use *one = a;
    const block_use *other = b;
    return one->count != other->count ? vxl_compare_numbers(other->count, one->count)
                                      : one->swatch - other->swatch;
}

/* Numbers the blocks in use from 1, the commonest first. Returns how many cells take a second byte. */
static uint64_t give_ids(schem_writer *schem, const vxl_palette *blocks) {
    for (size_t i = 0; i < blocks->count; i++)
        schem->uses[i] = (block_use){blocks->at[i].name, schem->uses[i].count, (uint16_t)i};
    qsort(schem->uses, blocks->count, sizeof *schem->uses, commonest_first);
    uint64_t wide = 0;
    while (schem->used < blocks->count && schem->uses[schem->used].count > 0) {
        const block_use *use = &schem->uses[schem->used++];
        schem->ids[use->swatch] = (uint16_t)schem->used;
        wide += schem->used >= ONE_BYTE_IDS ? use->count : 0;
    }
    return wide;
}

static void put_big_endian(vxl_stream *nbt, uint64_t number, size_t bytes) {
    vxl_put(nbt, &(uint64_t){__builtin_bswap64(number << (64 - 8 * bytes))}, bytes);
}

static void put_tag(vxl_stream *nbt, int type, const char *name) {
    put_big_endian(nbt, (uint64_t)type, 1);
    put_big_endian(nbt, strlen(name), sizeof(uint16_t));
    vxl_put(nbt, name, strlen(name));
}

/* Writes a tag with a number, which for an array is its length. */
static void put_number_tag(vxl_stream *nbt, int type, const char *name, uint64_t number) {
    put_tag(nbt, type, name);
    put_big_endian(nbt, number, type == TAG_SHORT ? sizeof(int16_t) : sizeof(int32_t));
}

static void put_all_but_blocks(schem_writer *schem, const uint32_t size[3]) {
    vxl_stream *nbt = &schem->gzip.plain;
    put_number_tag(nbt, TAG_INT, "Version", SPONGE_VERSION);
    put_number_tag(nbt, TAG_INT, "DataVersion", MINECRAFT_1_16_5);
    put_number_tag(nbt, TAG_SHORT, "Width", size[0]);
    put_number_tag(nbt, TAG_SHORT, "Height", size[1]);
    put_number_tag(nbt, TAG_SHORT, "Length", size[2]);
    put_number_tag(nbt, TAG_INTS, "Offset", 3);
    vxl_put_repeated(nbt, 0, 3 * sizeof(int32_t));
    put_tag(nbt, TAG_COMPOUND, "Metadata");
    for (int axis = 0; axis < 3; axis++)
        put_number_tag(nbt, TAG_INT, (const char *[]){"WEOffsetX", "WEOffsetY", "WEOffsetZ"}[axis], 0);
    put_big_endian(nbt, TAG_END, 1);
    put_tag(nbt, TAG_LIST, "BlockEntities");
    put_big_endian(nbt, TAG_COMPOUND, 1);
    put_big_endian(nbt, 0, sizeof(int32_t));

    put_number_tag(nbt, TAG_INT, "PaletteMax", schem->used + 1);
    put_tag(nbt, TAG_COMPOUND, "Palette");
    put_number_tag(nbt, TAG_INT, "minecraft:air", AIR);
    for (size_t i = 0; i < schem->used; i++)
        put_number_tag(nbt, TAG_INT, schem->uses[i].name, i + 1);
    put_big_endian(nbt, TAG_END, 1);
}

static vxl_status put_schematic(schem_writer *schem, vxl_store *store, const vxl_palette *blocks) {
    vxl_stream *nbt = &schem->gzip.plain;
    vxl_scan scan = {{1, 2, 0}, store->size, {0, 2}, count_blocks, choose_block, schem, nbt};
    VXL_TRY(vxl_store_scan(store, &scan));
    const uint64_t bytes = cells_of(store->size) + give_ids(schem, blocks);
    if (bytes > INT32_MAX)
        return too_large(store->context, store->size);
    put_tag(nbt, TAG_COMPOUND, "Schematic");
    put_all_but_blocks(schem, store->size);
    put_number_tag(nbt, TAG_BYTES, "BlockData", bytes);
    scan.pass.number++;
    scan.put = put_blocks;
    VXL_TRY(vxl_store_scan(store, &scan));
    put_big_endian(nbt, TAG_END, 1);
    return VXL_OK;
}

static vxl_status export_schem(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    const vxl_palette *blocks = &destination->palette;
    const vxl_save_options *options = &destination->options;
    schem_writer schem = {.uses = calloc(blocks->count, sizeof(block_use)),
                          .ids = calloc(blocks->count, sizeof(uint16_t))};
    vxl_status status = schem.uses && schem.ids ? vxl_deflater_open(stream, VXL_GZIP, 1, &schem.gzip)
                                                : VXL_OUT_OF_MEMORY(store->context);
    if (status == VXL_OK)
        status = vxl_matcher_for(store->context, blocks, options->flags & VXL_SAVE_DITHER, &schem.matcher);
    if (status == VXL_OK)
        status = put_schematic(&schem, store, blocks);
    status = vxl_deflater_close(&schem.gzip, status);
    for (size_t i = 0; i < schem.used && status == VXL_OK && options->visit_block; i++)
        options->visit_block(options->user, schem.uses[i].name, schem.uses[i].count);
    vxl_matcher_free(&schem.matcher);
    VXL_FREE_ALL(schem.uses, schem.ids);
    return status;
}

const vxl_format vxl_schem_format = {".schem", VXL_TAKES_BLOCKS, .check_size = check_size,
                                     .export = export_schem, .channels = VXL_WITH_COLOUR};
