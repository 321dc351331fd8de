/* Teem's NRRD: a text header, then gzipped occupancy, or one channel, with x fastest. */
#include "base/decimal.h"
#include "base/deflater.h"
#include "formats/dense.h"
#include "formats/nrrd/nrrd.h"

#include <math.h>

/* A value can hold a line feed and a backslash if they are escaped, but no other control character. */
static void put_escaped(vxl_stream *stream, const char *text) {
    for (; *text; text++) {
        if (*text == '\\' || *text == '\n')
            vxl_put(stream, *text == '\n' ? "\\n" : "\\\\", 2);
        else
            vxl_put(stream, (unsigned char)*text < ' ' ? " " : text, 1);
    }
}

/* These are the keys of a segmentation in 3D Slicer. */
static void put_segments(vxl_stream *stream, const vxl_id_names *names) {
    for (size_t i = 0; names && i < names->all.count; i++) {
        const uint32_t id = names->all.at[i].id;
        vxl_put_text(
            stream,
            "Segment%zu_ID:=Segment_%u\nSegment%zu_LabelValue:=%u\nSegment%zu_Layer:=0\nSegment%zu_Name:=", i,
            id, i, id, i, i);
        put_escaped(stream, names->text.at + names->all.at[i].text);
        vxl_put(stream, "\n", 1);
    }
}

static void put_pairs(vxl_stream *stream, const vxl_store *store, const vxl_element_type *type) {
    if (type)
        vxl_put_text(stream, VXL_NRRD_CHANNEL ":=%s\n", vxl_channel_types[type - vxl_element_types]->key);
    if (vxl_has_channel(store->channels, VXL_CHANNEL_DISTANCE) && store->band > 0)
        vxl_put_text(stream, VXL_NRRD_BAND ":=%s\n",
                     isinf(store->band) ? "inf" : vxl_decimals_of(&store->band, 1, ' ').text);
    /* The first cell's centre may have lost the origin's last bits. */
    const double *origin = store->lattice.origin;
    const double half = store->lattice.voxel_size / 2;
    if (origin[0] + half - half != origin[0] || origin[1] + half - half != origin[1] ||
        origin[2] + half - half != origin[2])
        vxl_put_text(stream, VXL_NRRD_CORNER ":=%s\n", vxl_decimals_of(origin, 3, ' ').text);
    if (store->lattice.metres_per_unit > 0)
        vxl_put_text(stream, VXL_NRRD_UNIT ":=%s\n",
                     vxl_decimals_of(&store->lattice.metres_per_unit, 1, ' ').text);
    if (vxl_has_channel(store->channels, VXL_CHANNEL_ID))
        put_segments(stream, store->id_names);
}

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
        "space origin: (%s)\n",
        is_float  ? "float"
        : is_wide ? "unsigned int"
                  : "unsigned char",
        3 + has_parts, has_parts ? "3 " : "", store->size[0], store->size[1], store->size[2],
        has_parts ? "none " : "", step.text, step.text, step.text, kind, is_wide ? "endian: little\n" : "",
        vxl_decimals_of(first_centre, 3, ',').text);
    put_pairs(stream, store, type);
    vxl_put(stream, "\n", 1);
    vxl_deflater gzip;
    vxl_status status = vxl_deflater_open(stream, VXL_GZIP, type ? type->bytes : 1, &gzip);
    if (status == VXL_OK)
        status = vxl_put_dense_array(store, (const int[]){2, 1, 0}, &gzip.plain);
    return vxl_deflater_close(&gzip, status);
}

const vxl_format vxl_nrrd_format = {".nrrd",
                                    .open = vxl_nrrd_open,
                                    .check_size = vxl_check_dense_size,
                                    .export = export_nrrd,
                                    .holds_one_of = VXL_DENSE_CHANNELS,
                                    .needs_ids_by_leaf = true,
                                    .needs_placement = true};
