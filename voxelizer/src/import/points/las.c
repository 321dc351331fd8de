/* A LAS file's header and variable-length records. */
#include "import/points/las.h"

/* Offsets in the header. Those from EXTENDED_START on are new in version 1.4. */
enum {
    MAJOR_VERSION = 24,
    MINOR_VERSION = 25,
    HEADER_BYTES = 94,
    POINTS_START = 96,
    RECORD_COUNT = 100,
    POINT_FORMAT = 104,
    POINT_BYTES = 105,
    LEGACY_POINT_COUNT = 107,
    SCALES = 131,
    SHIFTS = 155,
    BOUNDS = 179, /* the greatest x, the least x, and then y and z */
    LEAST_HEADER_BYTES = 227,
    EXTENDED_START = 235,
    EXTENDED_COUNT = 243,
    POINT_COUNT = 247
};

enum { COMPRESSED_BITS = 0xC0, FIRST_EXTENDED_FORMAT = 6, FLAGS_OFFSET = 15 };
enum { GEO_KEYS_RECORD = 34735, WKT_RECORD = 2112, LASZIP_RECORD = 22204, LASZIP_CHUNK_POINTS = 12 };
enum { MOST_RECORD_BYTES = 64 << 10, MOST_RECORDS = 10000 }; /* that are read */

static const struct {
    uint8_t bytes, colour; /* its least size, and the offset of its red, or 0 */
} point_formats[] = {{20}, {28},     {26, 20}, {34, 28}, {57},    {63, 28},
                     {30}, {36, 30}, {38, 30}, {59},     {67, 30}};

typedef struct las_file {
    vxl_import *import;
    vxl_record_layout layout;
    vxl_las_units from_keys, from_wkt;
    vxl_laz_compression compression;
} las_file;

#define HEADER(las, type, offset) VXL_UNALIGNED(type, (las)->import->head + (offset))

static bool has_signature(const vxl_import *import) {
    return vxl_starts_with(import->head, "LASF");
}

static bool has_long_header(const las_file *las) {
    return HEADER(las, uint8_t, MINOR_VERSION) >= 4 &&
           HEADER(las, uint16_t, HEADER_BYTES) >= POINT_COUNT + sizeof(uint64_t);
}

static vxl_status read_header(las_file *las) {
    vxl_context *context = las->import->context;
    if (!has_signature(las->import))
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "it does not start with 'LASF', so it is not a LAS point cloud");
    if (las->import->file.bytes < vxl_max_size(LEAST_HEADER_BYTES, HEADER(las, uint16_t, HEADER_BYTES)))
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is truncated: it ends within its header");
    const unsigned minor = HEADER(las, uint8_t, MINOR_VERSION);
    const unsigned format = HEADER(las, uint8_t, POINT_FORMAT) & ~(unsigned)COMPRESSED_BITS;
    if (HEADER(las, uint8_t, MAJOR_VERSION) != 1 || minor > 4 || format >= VXL_COUNT_OF(point_formats))
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "it is LAS %u.%u with point format %u, which is not read; save it as LAS 1.4",
                        HEADER(las, uint8_t, MAJOR_VERSION), minor, format);
    vxl_record_layout *layout = &las->layout;
    const uint64_t count = has_long_header(las) ? HEADER(las, uint64_t, POINT_COUNT) : 0;
    *layout = (vxl_record_layout){HEADER(las, uint32_t, POINTS_START), HEADER(las, uint16_t, POINT_BYTES),
                                  count > 0 ? count : HEADER(las, uint32_t, LEGACY_POINT_COUNT),
                                  .flags_offset = FLAGS_OFFSET,
                                  /* The withheld flag, which version 1.0 does not have. */
                                  .ignored_flags = format >= FIRST_EXTENDED_FORMAT ? 0x04
                                                   : minor > 0                     ? 0x80
                                                                                   : 0};
    bool is_valid = layout->record_bytes >= point_formats[format].bytes &&
                    layout->start >= LEAST_HEADER_BYTES && layout->count <= VXL_MAX_POINTS;
    for (size_t axis = 0; axis < 3; axis++) {
        layout->scale[axis] = HEADER(las, double, SCALES + sizeof(double) * axis);
        layout->shift[axis] = HEADER(las, double, SHIFTS + sizeof(double) * axis);
        is_valid &= isnormal(layout->scale[axis]) && isfinite(layout->shift[axis]);
        layout->fields[VXL_POINT_X + axis] = (vxl_record_field){VXL_INT32, sizeof(int32_t) * axis};
        if (point_formats[format].colour)
            layout->fields[VXL_POINT_RED + axis] =
                (vxl_record_field){VXL_UINT16, point_formats[format].colour + sizeof(uint16_t) * axis};
    }
    return is_valid ? VXL_OK
                    : VXL_FAIL(context, VXL_ERROR_DATA,
                               "its header is damaged: a size, a scale or an offset is out of range");
}

static vxl_status read_record(las_file *las, uint16_t id, size_t offset, size_t bytes) {
    vxl_mapping body;
    const vxl_status status = vxl_copy_range(las->import->context, &las->import->file, offset,
                                             vxl_min_size(bytes, MOST_RECORD_BYTES), &body);
    if (status == VXL_OK && id == GEO_KEYS_RECORD)
        vxl_read_geo_keys(&body, &las->from_keys);
    else if (status == VXL_OK && id == WKT_RECORD)
        vxl_read_wkt(body.data, &las->from_wkt);
    else if (status == VXL_OK)
        las->compression = (vxl_laz_compression){VXL_UNALIGNED(uint16_t, body.data),
                                                 VXL_UNALIGNED(uint32_t, body.data + LASZIP_CHUNK_POINTS)};
    vxl_unmap(&body);
    return status;
}

/* Reads variable-length records, whose length takes 2 bytes, or 8 in extended ones. */
static vxl_status read_records(las_file *las, uint64_t at, uint32_t count, size_t length_bytes, size_t end) {
    enum { USER = 2, ID = 18, LENGTH = 20, DESCRIPTION_BYTES = 32 };
    const size_t header_bytes = LENGTH + length_bytes + DESCRIPTION_BYTES;
    for (size_t i = 0; i < vxl_min_size(count, MOST_RECORDS) && at < end && end - at >= header_bytes; i++) {
        char header[LENGTH + sizeof(uint64_t)] = "";
        VXL_TRY(vxl_input_read(las->import->context, &las->import->file, at, header, LENGTH + length_bytes));
        const uint16_t id = VXL_UNALIGNED(uint16_t, header + ID);
        at += header_bytes;
        const size_t bytes = vxl_min_size(VXL_UNALIGNED(uint64_t, header + LENGTH), end - at);
        if (vxl_starts_with(header + USER, "LASF_Projection")
                ? id == GEO_KEYS_RECORD || id == WKT_RECORD
                : id == LASZIP_RECORD && vxl_starts_with(header + USER, "laszip"))
            VXL_TRY(read_record(las, id, at, bytes));
        at += bytes;
    }
    return VXL_OK;
}

static vxl_status apply_units(las_file *las) {
    vxl_import *import = las->import;
    vxl_las_units units = las->from_wkt;
    if (units.horizontal == 0 && !units.is_geographic)
        units = las->from_keys;
    bool has_angles = units.is_geographic;
    for (size_t i = 0; i < 4; i++)
        has_angles &= fabs(HEADER(las, double, BOUNDS + sizeof(double) * i)) <= 360;
    if (has_angles)
        return VXL_FAIL(import->context, VXL_ERROR_DATA, VXL_IN_DEGREES);
    import->scene->origin.metres_per_unit = units.horizontal;
    if (units.horizontal == 0 || units.vertical == 0 || fabs(units.vertical / units.horizontal - 1) < 1e-9)
        return VXL_OK;
    VXL_NOTE(import, "its heights are in units of %.7g m, and are converted to those of its x and y, %.7g m",
             units.vertical, units.horizontal);
    las->layout.scale[2] *= units.vertical / units.horizontal;
    las->layout.shift[2] *= units.vertical / units.horizontal;
    return VXL_OK;
}

/* LAZ has no checksum, but damage to it mostly puts points far outside the header's bounds. Heights are left
 * out, since they may have been converted. */
static void check_bounds(const las_file *las, const vxl_point_source *source) {
    vxl_bounds found = VXL_NO_BOUNDS;
    for (size_t i = 0; i < source->parts; i++)
        vxl_bounds_include(&found, &source->part_bounds[i]);
    bool is_outside = false;
    for (size_t axis = 0; axis < 2; axis++) {
        const double high = HEADER(las, double, BOUNDS + 2 * sizeof(double) * axis);
        const double low = HEADER(las, double, BOUNDS + 2 * sizeof(double) * axis + sizeof(double));
        const double slack = (high - low) / 100 + fabs(las->layout.scale[axis]);
        is_outside |= low < high && (found.low[axis] < low - slack || found.high[axis] > high + slack);
    }
    if (is_outside)
        VXL_WARN(las->import,
                 "it has points outside the bounds in its header, so it may be damaged; get the file again");
}

static vxl_status read_las(vxl_import *import) {
    las_file las = {import};
    VXL_TRY(read_header(&las));
    VXL_TRY(read_records(&las, HEADER(&las, uint16_t, HEADER_BYTES), HEADER(&las, uint32_t, RECORD_COUNT),
                         sizeof(uint16_t), vxl_min_size(las.layout.start, import->file.bytes)));
    if (has_long_header(&las))
        VXL_TRY(read_records(&las, HEADER(&las, uint64_t, EXTENDED_START),
                             HEADER(&las, uint32_t, EXTENDED_COUNT), sizeof(uint64_t), import->file.bytes));
    VXL_TRY(apply_units(&las));
    vxl_cloud_file file;
    if (HEADER(&las, uint8_t, POINT_FORMAT) & COMPRESSED_BITS) {
        VXL_TRY(vxl_open_laz(import, &las.layout, las.compression, &file));
    } else {
        VXL_TRY(vxl_check_records(import, &las.layout));
        VXL_TRY(vxl_open_records(import->context, &las.layout, &file));
    }
    file.scale = VXL_WHOLE_OR_UNUSED;
    file.has_gaps = file.is_z_up = true;
    VXL_TRY(vxl_import_cloud(import, file));
    check_bounds(&las, VXL_END(import->scene->clouds)[-1].source);
    return VXL_OK;
}

const vxl_reader vxl_las_reader = {VXL_NAMES(".las", ".laz"), has_signature, read_las};
