/* The .svoz format, version 1: what its reader and its writer share. See docs/svoz-format.md. */
#pragma once

#include "base/checksum.h"
#include "formats/formats.h"

#define VXL_SVOZ_MAGIC "SVOZ"
#define VXL_SVOZ_INDEX "INDX"
#define VXL_SVOZ_TILES "TILE"
#define VXL_SVOZ_NAMES "NAME"
#define VXL_SVOZ_UNIT "UNIT"
#define VXL_SVOZ_BAND "BAND"

/* The directory has an empty section for each channel that the file has. NULL for the colour and the id. */
extern const char *const vxl_svoz_channel_tags[VXL_CHANNEL_COUNT];

enum { VXL_SVOZ_VERSION = 1, VXL_TAG_BYTES = 4 };
enum { VXL_MOST_IN_SEGMENT = 1 << 20 }; /* blocks, leaves, and runs of ids */
enum { VXL_MOST_RUN_BYTES = 19, VXL_MOST_DIRECTORY_BYTES = 256 << 20 };
enum { VXL_LEAST_TILE_LEVELS = 3, VXL_MOST_TILE_LEVELS = 10 };
/* The coded masks and colours have few repeats, so zstd's higher levels gain little. */
enum { VXL_USUAL_COMPRESSION = 1 };

typedef struct vxl_svoz_header {
    char magic[VXL_TAG_BYTES];
    uint32_t version;
    uint32_t checksum; /* of the rest of the header */
    uint32_t size[3];
    double origin[3], voxel_size;
    uint64_t voxels;
    uint64_t directory_offset;
    uint32_t directory_bytes, directory_checksum;
    uint64_t blocks[VXL_MAX_LEVELS];
} vxl_svoz_header;

typedef struct vxl_svoz_entry {
    uint64_t first_cell; /* the Morton number of the corner of the segment's first chunk */
    uint64_t offset;
    uint32_t bytes, checksum;
} vxl_svoz_entry;

/* A tile of a pack consists of the segments from `first_segment` up to the next tile's. */
typedef struct vxl_svoz_tile {
    vxl_cube cube;
    uint32_t first_segment;
    uint32_t voxels;
    uint32_t blocks[VXL_MOST_TILE_LEVELS];
} vxl_svoz_tile;

/* The header of a section. Each segment is a series of sections, and so is the directory. */
typedef struct vxl_svoz_section {
    char tag[VXL_TAG_BYTES];
    uint32_t bytes;
} vxl_svoz_section;

/* Sorts the ids, and removes repeats. */
void vxl_sort_ids(vxl_value_list *ids);

static inline uint32_t vxl_header_checksum(const vxl_svoz_header *header) {
    const size_t start = offsetof(vxl_svoz_header, size);
    return vxl_crc32(0, (const uint8_t *)header + start, sizeof *header - start);
}

/* Reads the section header at `*at`, and moves `*at` to the section's content. */
vxl_status vxl_take_section(vxl_context *context, const vxl_bytes *bytes, size_t *at,
                            vxl_svoz_section *section);

/* What the header and the directory say. */
typedef struct vxl_svoz_contents {
    VXL_LIST(vxl_svoz_entry) index;
    VXL_LIST(vxl_svoz_tile) tiles;
    vxl_tree_counts counts; /* this and `ids` are used only for writing */
    vxl_value_list ids;
} vxl_svoz_contents;

/* Writes the directory after the last segment, and the header. The volume gives the grid and the names. */
vxl_status vxl_svoz_finish(vxl_stream *stream, const vxl_volume *volume, vxl_svoz_contents *contents);
void vxl_svoz_contents_free(vxl_svoz_contents *contents);

typedef struct vxl_svoz_file {
    vxl_context *context;
    const vxl_input *input;
    vxl_svoz_header header;
    vxl_lattice lattice;
    vxl_svoz_contents contents;
    vxl_id_names id_names;
    vxl_channel_set channels;
    double band;
    bool has_unknown_section;
} vxl_svoz_file;

/* Follow it with vxl_svoz_file_close() whatever it returns. */
vxl_status vxl_svoz_file_open(vxl_context *context, const vxl_input *input, vxl_svoz_file *file);
vxl_status vxl_svoz_read_checked(const vxl_svoz_file *file, uint64_t offset, uint32_t bytes,
                                 uint32_t checksum, vxl_bytes *data);
void vxl_svoz_file_close(vxl_svoz_file *file);
/* Returns a volume that has only the tile's grid and totals. */
vxl_volume vxl_volume_of_tile(const vxl_lattice *whole, const vxl_svoz_tile *tile);

enum vxl_svoz_stream {
    VXL_RANKS,
    VXL_MISSES,
    VXL_LEAF_MASKS,
    VXL_COLOUR_CHANGES, /* a channel's streams follow one another, and start with its changes */
    VXL_RED_STEPS,
    VXL_GREEN_STEPS,
    VXL_BLUE_STEPS,
    VXL_ALPHA_STEPS,
    VXL_ID_RUNS,
    VXL_NORMAL_CHANGES,
    VXL_NORMAL_CODES,
    VXL_LARGE_NORMAL_STEPS,
    VXL_METALLIC_CHANGES,
    VXL_METALLIC_STEPS,
    VXL_ROUGHNESS_CHANGES,
    VXL_ROUGHNESS_STEPS,
    VXL_EMISSION_CHANGES,
    VXL_RED_EMISSION_STEPS,
    VXL_GREEN_EMISSION_STEPS,
    VXL_BLUE_EMISSION_STEPS,
    VXL_COVERAGE_CHANGES,
    VXL_DISTANCE_CHANGES = VXL_COVERAGE_CHANGES + 1 + sizeof(float), /* a stream of steps for each byte */
    VXL_STREAM_COUNT = VXL_DISTANCE_CHANGES + 1 + sizeof(float)
};

/* The buffers for encoding or decoding one segment after another. Set `channels`, and zero the rest. */
typedef struct vxl_segment_coder {
    vxl_channel_set channels; /* of the file */
    vxl_bytes packed;
    vxl_bytes streams[VXL_STREAM_COUNT];
    VXL_LIST(uint16_t) list_numbers; /* the move-to-front list of each block on one level */
    vxl_bytes masks;
    vxl_value_list values[VXL_CHANNEL_COUNT]; /* as decoded; encoding uses the first for every channel */
    vxl_run_list id_runs;
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
    int compression_level;
    bool met_unknown_section;
} vxl_segment_coder;

/* Encodes a chunk that spans the whole tree into `packed`. Any thread may call it: it sets no message. */
vxl_status vxl_encode_segment(vxl_segment_coder *coder, const vxl_chunk *chunk);
/* Decodes `packed` into a chunk of which only the cube is set. Its ids must lie `within`, and have names. */
vxl_status vxl_decode_segment(vxl_context *context, vxl_segment_coder *coder, vxl_cell_range within,
                              const vxl_id_names *names, vxl_chunk *chunk);
void vxl_segment_coder_free(vxl_segment_coder *coder);

/* These convert between the coder's streams and the channels that have a value for each leaf. */
vxl_status vxl_encode_leaf_values(vxl_segment_coder *coder, const vxl_chunk *chunk);
vxl_status vxl_decode_leaf_values(vxl_context *context, vxl_segment_coder *coder, vxl_chunk *chunk);

vxl_status vxl_svoz_open(vxl_context *context, const vxl_input *input, const char *path, vxl_stage stage,
                         vxl_volume **volume);
