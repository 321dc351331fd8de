/* Teem's NRRD: a text header, then gzipped occupancy with x fastest. */
#include "base/decimal.h"
#include "base/gzip.h"
#include "formats/formats.h"
#include "volume/scan.h"

static vxl_status export_nrrd(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    double first_centre[3];
    vxl_centre_of_cell(&store->lattice, (const uint32_t[3]){0}, first_centre);
    const vxl_decimals step = vxl_decimals_of(&store->lattice.voxel_size, 1, ',');
    /* This space is the one that ITK and 3D Slicer assume for a model's coordinates, so neither is turned. */
    vxl_put_text(
        stream,
        "NRRD0004\ntype: unsigned char\ndimension: 3\nspace: left-posterior-superior\nsizes: %u %u %u\n"
        "space directions: (%s,0,0) (0,%s,0) (0,0,%s)\nkinds: domain domain domain\nencoding: gzip\n"
        "space origin: (%s)\n\n",
        store->size[0], store->size[1], store->size[2], step.text, step.text, step.text,
        vxl_decimals_of(first_centre, 3, ',').text);
    vxl_gzip gzip;
    vxl_status status = vxl_gzip_open(stream, &gzip);
    if (status == VXL_OK)
        status = vxl_put_occupancy(store, (const int[]){2, 1, 0}, &gzip.plain);
    return vxl_gzip_close(&gzip, status);
}

const vxl_format vxl_nrrd_format = {".nrrd", .check_size = vxl_check_dense_size, .export = export_nrrd,
                                    .needs_placement = true};
