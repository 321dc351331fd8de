/* Teem's NRRD: a text header, then gzipped occupancy, or one channel, with x fastest. */
#include "base/decimal.h"
#include "base/gzip.h"
#include "formats/dense.h"
#include "formats/formats.h"

static vxl_status export_nrrd(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    double first_centre[3];
    vxl_centre_of_cell(&store->lattice, (const uint32_t[3]){0}, first_centre);
    const vxl_decimals step = vxl_decimals_of(&store->lattice.voxel_size, 1, ',');
    const vxl_element_type *type = vxl_dense_element_type(store->channels);
    const bool is_float = type && type->number_type == VXL_FLOAT32;
    const bool is_wide = type && type->number_type != VXL_UINT8;
    /* An element of three numbers takes a further axis, which is the fastest. */
    const bool has_parts = type && type->numbers == 3;
    const char *kind = vxl_has_channel(store->channels, VXL_CHANNEL_NORMAL) ? "3-normal "
                       : has_parts                                          ? "RGB-color "
                                                                            : "";
    /* This space is the one that ITK and 3D Slicer assume for a model's coordinates, so neither is turned. */
    vxl_put_text(
        stream,
        "NRRD0004\ntype: %s\ndimension: %d\nspace: left-posterior-superior\nsizes: %s%u %u %u\n"
        "space directions: %s(%s,0,0) (0,%s,0) (0,0,%s)\nkinds: %sdomain domain domain\n%sencoding: gzip\n"
        "space origin: (%s)\n\n",
        is_float  ? "float"
        : is_wide ? "unsigned int"
                  : "unsigned char",
        3 + has_parts, has_parts ? "3 " : "", store->size[0], store->size[1], store->size[2],
        has_parts ? "none " : "", step.text, step.text, step.text, kind, is_wide ? "endian: little\n" : "",
        vxl_decimals_of(first_centre, 3, ',').text);
    vxl_gzip gzip;
    vxl_status status = vxl_gzip_open(stream, &gzip);
    if (status == VXL_OK)
        status = vxl_put_dense_array(store, (const int[]){2, 1, 0}, &gzip.plain);
    return vxl_gzip_close(&gzip, status);
}

const vxl_format vxl_nrrd_format = {".nrrd",
                                    .check_size = vxl_check_dense_size,
                                    .export = export_nrrd,
                                    .holds_one_of = VXL_DENSE_CHANNELS,
                                    .needs_ids_by_leaf = true,
                                    .needs_placement = true};
