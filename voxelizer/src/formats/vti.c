/* VTK's XML ImageData: a point at each cell's centre, with x fastest. The values follow the XML as zlib
 * blocks, after a table of their lengths. */
#include "base/arrays.h"
#include "base/decimal.h"
#include "base/deflater.h"
#include "formats/dense.h"
#include "formats/formats.h"

enum { BLOCK_COUNT, BLOCK_BYTES, LAST_BLOCK_BYTES, FIRST_LENGTH };

/* A text is written as the numbers of its bytes, so it needs no escaping. */
static void put_names(vxl_stream *stream, const vxl_id_names *names) {
    vxl_put_text(stream,
                 "<FieldData>\n<DataArray type=\"UInt32\" Name=\"named_ids\" NumberOfTuples=\"%zu\" "
                 "format=\"ascii\">\n",
                 names->all.count);
    for (size_t i = 0; i < names->all.count; i++)
        vxl_put_text(stream, "%u\n", names->all.at[i].id);
    vxl_put_text(
        stream,
        "</DataArray>\n<Array type=\"String\" Name=\"names\" NumberOfTuples=\"%zu\" format=\"ascii\">\n",
        names->all.count);
    for (size_t i = 0; i < names->all.count; i++) {
        for (const char *at = names->text.at + names->all.at[i].text; *at; at++)
            vxl_put_text(stream, "%d ", (signed char)*at);
        vxl_put_text(stream, "0\n");
    }
    vxl_put_text(stream, "</Array>\n</FieldData>\n");
}

static void put_xml(vxl_stream *stream, const vxl_store *store, const vxl_element_type *type) {
    static const char *const number_types[] = {
        [VXL_UINT8] = "UInt8", [VXL_UINT32] = "UInt32", [VXL_FLOAT32] = "Float32"};
    const double side = store->lattice.voxel_size;
    const uint32_t last[3] = {store->size[0] - 1, store->size[1] - 1, store->size[2] - 1};
    double first_centre[3];
    vxl_centre_of_cell(&store->lattice, (const uint32_t[3]){0}, first_centre);
    vxl_put_text(
        stream,
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\" "
        "header_type=\"UInt64\" compressor=\"vtkZLibDataCompressor\">\n"
        "<ImageData WholeExtent=\"0 %u 0 %u 0 %u\" Origin=\"%s\" Spacing=\"%s\">\n",
        last[0], last[1], last[2], vxl_decimals_of(first_centre, 3, ' ').text,
        vxl_decimals_of((const double[]){side, side, side}, 3, ' ').text);
    if (vxl_has_channel(store->channels, VXL_CHANNEL_ID) && store->id_names && store->id_names->all.count > 0)
        put_names(stream, store->id_names);
    const char *name = type ? vxl_channel_types[type - vxl_element_types]->key : "occupancy";
    vxl_put_text(
        stream,
        "<Piece Extent=\"0 %u 0 %u 0 %u\">\n<PointData %s=\"%s\">\n"
        "<DataArray type=\"%s\" Name=\"%s\" NumberOfComponents=\"%zu\" format=\"appended\" offset=\"0\"/>\n"
        "</PointData>\n</Piece>\n</ImageData>\n<AppendedData encoding=\"raw\">\n_",
        last[0], last[1], last[2],
        vxl_has_channel(store->channels, VXL_CHANNEL_NORMAL) ? "Normals" : "Scalars", name,
        number_types[type ? type->number_type : VXL_UINT8], name, type ? type->numbers : 1);
}

static vxl_status export_vti(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    const vxl_element_type *type = vxl_dense_element_type(store->channels);
    const size_t stride = type ? type->bytes : 1;
    const uint64_t bytes = (uint64_t)store->size[0] * store->size[1] * store->size[2] * stride;
    const size_t blocks = (size_t)((bytes - 1) / VXL_DEFLATE_BLOCK_BYTES + 1);
    uint64_t *table = NULL;
    const size_t table_bytes = (FIRST_LENGTH + blocks) * sizeof *table;
    VXL_TRY(VXL_ALLOCATE(store->context, table, FIRST_LENGTH + blocks));
    table[BLOCK_COUNT] = blocks;
    table[BLOCK_BYTES] = VXL_DEFLATE_BLOCK_BYTES;
    table[LAST_BLOCK_BYTES] = bytes % VXL_DEFLATE_BLOCK_BYTES; /* 0 stands for a whole block */
    put_xml(stream, store, type);
    const uint64_t table_offset = vxl_stream_position(stream);
    vxl_put(stream, table, table_bytes);

    vxl_deflater deflater;
    vxl_status status = vxl_deflater_open(stream, VXL_ZLIB_BLOCKS, stride, &deflater);
    deflater.next_length = table + FIRST_LENGTH;
    if (status == VXL_OK)
        status = vxl_put_dense_array(store, (const int[]){2, 1, 0}, &deflater.plain);
    status = vxl_deflater_close(&deflater, status);
    if (status == VXL_OK) {
        vxl_put_text(stream, "\n</AppendedData>\n</VTKFile>\n");
        vxl_stream_amend_bytes(stream, table_offset, table, table_bytes);
    }
    free(table);
    return status;
}

const vxl_format vxl_vti_format = {".vti",
                                   .check_size = vxl_check_dense_size,
                                   .export = export_vti,
                                   .holds_one_of = VXL_DENSE_CHANNELS,
                                   .needs_placement = true,
                                   .needs_ids_by_leaf = true};
