/* The .svo format, version 1: a header and the node array. See docs/svo-format.md. */
#include "formats/formats.h"
#include "octree/dag.h"
#include "octree/encoder.h"
#include "octree/validate.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SVO_VERSION = 1 };

typedef struct svo_header {
    uint32_t version;
    uint32_t size[3];
    uint32_t resolution;
    uint32_t bytesize;
} svo_header;

static vxl_status check_header(vxl_context *context, const svo_header *header, uint64_t bytes_after) {
    if (header->version != SVO_VERSION)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it has version %u, and only version 1 is known",
                        header->version);
    VXL_TRY(vxl_check_stored_size(context, header->size));
    if (header->resolution != vxl_levels_for(header->size))
        return VXL_FAIL(context, VXL_ERROR_DATA, "its resolution is %u, but its size needs %u",
                        header->resolution, vxl_levels_for(header->size));
    if (header->bytesize == 0 || header->bytesize % VXL_BLOCK_BYTES != 0)
        return VXL_FAIL(context, VXL_ERROR_DATA, "its bytesize of %u is not one or more blocks of 8 nodes",
                        header->bytesize);
    if (bytes_after < header->bytesize)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is truncated, with %" PRIu64 " of %u bytes of nodes",
                        bytes_after, header->bytesize);
    return VXL_OK;
}

static vxl_status read_svo(vxl_context *context, const vxl_input *input, vxl_octree **octree) {
    const uint64_t bytes = input->bytes;
    svo_header header;
    if (bytes < sizeof header)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is truncated, and shorter than a header");
    VXL_TRY(vxl_input_read(context, input, 0, &header, sizeof header));
    VXL_TRY(check_header(context, &header, bytes - sizeof header));
    vxl_warn_of_tail(context, input->path, bytes - sizeof header - header.bytesize);
    uint32_t *nodes = malloc(header.bytesize);
    if (!nodes)
        return VXL_OUT_OF_MEMORY(context);
    const vxl_status status = vxl_input_read(context, input, sizeof header, nodes, header.bytesize);
    if (status != VXL_OK) {
        free(nodes);
        return status;
    }
    return vxl_octree_from_nodes(context, header.size, nodes, header.bytesize / VXL_BLOCK_BYTES, octree);
}

typedef struct file_sink {
    vxl_node_sink sink;
    vxl_context *context;
    const vxl_volume *volume;
    vxl_output *output;
} file_sink;

static vxl_status write_header(vxl_node_sink *sink, const vxl_chunk *counts) {
    const file_sink *file = (file_sink *)sink;
    svo_header header = {.version = SVO_VERSION,
                         .resolution = counts->cube.levels,
                         .bytesize = (uint32_t)vxl_node_bytes(counts)};
    memcpy(header.size, file->volume->size, sizeof header.size);
    VXL_TRY(vxl_output_reserve(file->context, file->output, sizeof header + (uint64_t)header.bytesize));
    return vxl_output_write(file->context, file->output, 0, &header, sizeof header);
}

static vxl_status write_nodes(vxl_node_sink *sink, uint64_t first_node, const uint32_t *nodes, size_t count) {
    const file_sink *file = (file_sink *)sink;
    return vxl_output_write(file->context, file->output, sizeof(svo_header) + first_node * sizeof *nodes,
                            nodes, count * sizeof *nodes);
}

static vxl_status write_svo(vxl_context *context, vxl_volume *volume, const vxl_destination *destination,
                            vxl_output *output, uint64_t *voxels) {
    file_sink file = {
        {write_header, write_nodes, sizeof(svo_header) / sizeof(uint32_t)}, context, volume, output};
    vxl_chunk counts;
    VXL_TRY((destination->options.flags & VXL_SAVE_DAG ? vxl_encode_dag : vxl_encode_octree)(
        context, volume, &file.sink, &counts));
    *voxels = counts.voxels;
    return VXL_OK;
}

const vxl_format vxl_svo_format = {".svo", VXL_TAKES_DAG, .read = read_svo, .write = write_svo,
                                   .channels = VXL_WITH_COLOUR};
