/* LAZ, through LASzip 3. The few parts of its C interface that are needed are declared here, so that the
 * library can be installed after this one is built. */
#include "import/points/las.h"

#include "base/file.h"
#include "base/library.h"
#include "import/points/child_part.h"

#define WAY_OUT "or decompress it to .las with laszip, PDAL or CloudCompare"

#ifdef VXL_LASZIP_FILE

/* Each returns 0 if it succeeds. */
int32_t laszip_create(void **decoder);
int32_t laszip_destroy(void *decoder);
int32_t laszip_get_error(void *decoder, char **message);
int32_t laszip_decompress_selective(void *decoder, uint32_t layers);
int32_t laszip_open_reader(void *decoder, const char *path, int32_t *is_compressed);
int32_t laszip_get_point_pointer(void *decoder, char **point);
int32_t laszip_seek_point(void *decoder, int64_t index);
int32_t laszip_read_point(void *decoder);
int32_t laszip_close_reader(void *decoder);

/* clang-format off */
#define FUNCTIONS(X)                                                                                         \
    X(laszip_create) X(laszip_destroy) X(laszip_get_error) X(laszip_decompress_selective)                    \
    X(laszip_open_reader) X(laszip_get_point_pointer) X(laszip_seek_point) X(laszip_read_point)              \
    X(laszip_close_reader)
/* clang-format on */
VXL_LIBRARY(laszip, VXL_LASZIP_FILE, FUNCTIONS);

/* Of the layers that LAS 1.4's formats are compressed in, x and y are always read. */
enum { Z_LAYER = 0x1, FLAGS_LAYER = 0x4, COLOUR_LAYER = 0x100 };
/* A laszip_point starts as a record of format 0 does, whatever the file's format is. */
enum { COLOUR_OFFSET = 40, POINT_BYTES = COLOUR_OFFSET + 3 * sizeof(uint16_t), WITHHELD_FLAG = 0x80 };
enum { FIRST_CHUNKED_METHOD = 2, USUAL_CHUNK_POINTS = 50000, MOST_POINTS_PER_BYTE = 10000 };
enum { MOST_PART_POINTS = 1000000, BASE_SECONDS = 5, LEAST_POINTS_PER_SECOND = 20000 };

typedef struct laz_source {
    vxl_record_source records; /* the layout is that of a laszip_point */
    size_t part_points;
    vxl_child_decoder child;
} laz_source;

typedef struct decoder {
    void *handle;
    bool is_open;
    vxl_file copy; /* of an input that is in memory */
    char path[VXL_MESSAGE_BYTES];
    char *point;
    uint64_t next; /* the number of the point that it reads next */
    char records[VXL_BLOCK_POINTS][POINT_BYTES];
} decoder;

static void close_decoder(void *argument) {
    decoder *own = argument;
    if (own->is_open)
        laszip.laszip_close_reader(own->handle);
    if (own->handle)
        laszip.laszip_destroy(own->handle);
    vxl_close_file(&own->copy);
    free(own);
}

static vxl_status check(vxl_point_reader *reader, int32_t failure) {
    if (!failure)
        return VXL_OK;
    char *message = NULL;
    laszip.laszip_get_error(((decoder *)reader->decoder)->handle, &message);
    return VXL_FAIL(&reader->context, VXL_ERROR_DATA,
                    "LASzip cannot read it (%s); get the file again, " WAY_OUT, message ? message : "");
}

static vxl_status create_decoder(vxl_point_reader *reader) {
    const vxl_input *input = reader->input;
    decoder *own = NULL;
    VXL_TRY(VXL_ALLOCATE(&reader->context, own, 1));
    reader->decoder = own;
    if (input->data)
        own->copy = vxl_file_from_memory(input->data, input->bytes);
    const vxl_file file = input->data ? own->copy : input->file;
    if (!vxl_file_is_open(file) || !vxl_path_of_file(file, own->path, sizeof own->path))
        return vxl_file_error(&reader->context, "pass LASzip", input->path);
    return VXL_OK;
}

static vxl_status open_decoder(vxl_point_reader *reader) {
    decoder *own = reader->decoder;
    if (laszip.laszip_create(&own->handle) != 0)
        return VXL_OUT_OF_MEMORY(&reader->context);
    const bool has_colours = reader->pass->attributes & VXL_POINT_COLOURS;
    VXL_TRY(check(reader, laszip.laszip_decompress_selective(
                              own->handle, Z_LAYER | FLAGS_LAYER | (has_colours ? COLOUR_LAYER : 0))));
    VXL_TRY(check(reader, laszip.laszip_open_reader(own->handle, own->path, &(int32_t){0})));
    own->is_open = true;
    return check(reader, laszip.laszip_get_point_pointer(own->handle, &own->point));
}

static vxl_status decode_part(const vxl_point_source *source, vxl_point_reader *reader) {
    const laz_source *laz = (const laz_source *)source;
    decoder *own = reader->decoder;
    if (!own->handle)
        VXL_TRY(open_decoder(reader));
    const uint64_t first = reader->part * laz->part_points;
    const uint64_t end = vxl_min_size(first + laz->part_points, laz->records.layout.count);
    if (own->next != first)
        VXL_TRY(check(reader, laszip.laszip_seek_point(own->handle, (int64_t)first)));
    for (own->next = first; own->next < end;) {
        const size_t count = vxl_min_size(end - own->next, VXL_BLOCK_POINTS);
        for (size_t i = 0; i < count; i++) {
            VXL_TRY(check(reader, laszip.laszip_read_point(own->handle)));
            memcpy(own->records[i], own->point, POINT_BYTES);
        }
        own->next += count;
        VXL_TRY(vxl_deliver_records(&laz->records.layout, own->records[0], 0, count, reader));
    }
    return VXL_OK;
}

static vxl_status read_laz(const vxl_point_source *source, vxl_point_reader *reader) {
    if (!reader->decoder)
        VXL_TRY(create_decoder(reader));
    return vxl_read_part_in_child(&((const laz_source *)source)->child, source, reader);
}

/* Whole chunks, since LASzip can start only at those, and enough to be worth a process. It gives chunks of
 * varying size as UINT32_MAX. */
static size_t points_in_part(const vxl_context *context, uint64_t points, vxl_laz_compression compression) {
    if (compression.method < FIRST_CHUNKED_METHOD)
        return vxl_max_size(points, 1);
    if (compression.chunk_points > 100 * USUAL_CHUNK_POINTS)
        return MOST_PART_POINTS;
    const size_t wanted =
        vxl_max_size(USUAL_CHUNK_POINTS, vxl_min_size(points / (4 * context->threads), MOST_PART_POINTS));
    return (size_t)compression.chunk_points * ((wanted - 1) / compression.chunk_points + 1);
}

/* Checks that the file has not lost its end, where the table of its chunks is. The points start with
 * the table's offset, or with -1 if the file ends with that. The table starts with its version and its count.
 */
static vxl_status check_chunks(const vxl_import *import, const vxl_record_layout *layout,
                               vxl_laz_compression compression) {
    const vxl_input *file = &import->file;
    uint64_t offset = 0;
    uint32_t table[2] = {0};
    bool is_whole =
        layout->start + sizeof offset <= file->bytes && layout->count / MOST_POINTS_PER_BYTE <= file->bytes;
    if (is_whole && compression.method >= FIRST_CHUNKED_METHOD) {
        VXL_TRY(vxl_input_read(import->context, file, layout->start, &offset, sizeof offset));
        if (offset == UINT64_MAX)
            VXL_TRY(
                vxl_input_read(import->context, file, file->bytes - sizeof offset, &offset, sizeof offset));
        if (offset > layout->start && offset <= file->bytes - sizeof table)
            VXL_TRY(vxl_input_read(import->context, file, offset, table, sizeof table));
        is_whole = table[0] == 0 && table[1] <= file->bytes && compression.chunk_points > 0 &&
                   (uint64_t)table[1] * compression.chunk_points >= layout->count;
    }
    return is_whole
               ? VXL_OK
               : VXL_FAIL(import->context, VXL_ERROR_DATA,
                          "it is truncated or damaged: it lacks compressed points that its header announces");
}

vxl_status vxl_open_laz(const vxl_import *import, const vxl_record_layout *layout,
                        vxl_laz_compression compression, vxl_cloud_file *file) {
    vxl_context *context = import->context;
    const vxl_status status = vxl_library_load(context, &laszip_library);
    if (status == VXL_ERROR_FILE)
        return VXL_FAIL(context, status,
                        "it is LAZ, which needs LASzip's " VXL_LASZIP_FILE
                        "; install that (conda-forge's package "
                        "laszip) and add its folder to LD_LIBRARY_PATH, " WAY_OUT);
    VXL_TRY(status);
    VXL_TRY(check_chunks(import, layout, compression));
    laz_source *laz = NULL;
    VXL_TRY(VXL_ALLOCATE(context, laz, 1));
    const bool has_colours = layout->fields[VXL_POINT_RED].type != VXL_NO_NUMBER;
    laz->part_points = points_in_part(context, layout->count, compression);
    laz->child = (vxl_child_decoder){"LASzip", decode_part, import->flags,
                                     BASE_SECONDS + (double)laz->part_points / LEAST_POINTS_PER_SECOND};
    laz->records = (vxl_record_source){{read_laz, close_decoder,
                                        .parts = (layout->count + laz->part_points - 1) / laz->part_points,
                                        .attributes = has_colours ? VXL_POINT_COLOURS : 0},
                                       *layout};
    vxl_record_layout *own = &laz->records.layout;
    own->record_bytes = POINT_BYTES;
    own->ignored_flags = layout->ignored_flags ? WITHHELD_FLAG : 0;
    for (size_t i = 0; i < 3; i++)
        own->fields[VXL_POINT_RED + i].offset = COLOUR_OFFSET + i * sizeof(uint16_t);
    *file = (vxl_cloud_file){&laz->records.source, .count = layout->count, .is_slow = true};
    return VXL_OK;
}

#else

vxl_status vxl_open_laz(const vxl_import *import, const vxl_record_layout *layout,
                        vxl_laz_compression compression, vxl_cloud_file *file) {
    (void)layout, (void)compression, (void)file;
    return VXL_FAIL(import->context, VXL_ERROR_DATA,
                    "it is LAZ, and this voxelizer was built without LASzip; build it with that, " WAY_OUT);
}

#endif
