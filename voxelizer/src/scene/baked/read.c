/* A baked scene from its mapping or from gzip, used in place once it is checked. */
#define ZLIB_CONST
#include "base/checksum.h"
#include "base/task_queue.h"
#include "scene/baked/baked.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { SLICE_BYTES = 1 << 20, MOST_DEFLATE_SHRINKS = 1032, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

static vxl_status damaged(vxl_context *context, const char *fault) {
    return VXL_FAIL(context, VXL_ERROR_DATA, "the baked scene is damaged: %s; bake it again", fault);
}

static vxl_status check_header(vxl_context *context, const vxl_baked_header *header, uint64_t bytes) {
    if (memcmp(header->magic, VXL_BAKED_MAGIC, sizeof header->magic) != 0)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is not a baked scene");
    if (bytes >= VXL_CHECKSUM_START &&
        (header->version < VXL_FIRST_BAKED_VERSION || header->version > VXL_LATEST_BAKED_VERSION))
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "it is a baked scene of version %" PRIu32
                        ", and this voxelizer reads versions 1 to 3",
                        header->version);
    if (bytes < sizeof *header || bytes < header->bytes)
        return damaged(context, "it is truncated");
    return header->bytes < sizeof *header ? damaged(context, "its length is wrong") : VXL_OK;
}

static void *section_of(const vxl_mapping *file, int section, size_t each, uint64_t *end) {
    const vxl_baked_header *header = (const vxl_baked_header *)file->data;
    const vxl_section *place = &header->sections[section];
    if (section == VXL_SECTION_meshes)
        each = vxl_baked_mesh_bytes(header->version);
    const bool fits = place->offset >= *end && place->offset <= file->bytes &&
                      place->offset % VXL_SECTION_ALIGNMENT == 0 &&
                      place->count <= (file->bytes - place->offset) / each;
    *end = fits ? place->offset + place->count * each : UINT64_MAX;
    return fits ? file->data + place->offset : NULL;
}

static bool find_arrays(vxl_scene *scene) {
    const vxl_baked_header *header = (const vxl_baked_header *)scene->baked.data;
    uint64_t end = sizeof *header;
#define FIND_ARRAY(type, name)                                                                               \
    scene->name.at = section_of(&scene->baked, VXL_SECTION_##name, sizeof(type), &end);                      \
    scene->name.count = scene->name.capacity = header->sections[VXL_SECTION_##name].count;
    VXL_SCENE_ARRAYS(FIND_ARRAY)
    scene->totals = header->totals;
    scene->origin = header->origin;
    scene->conversion = header->conversion;
    return end == scene->baked.bytes;
}

/* One pass over the file: a slice's faces are checked while its checksum has them in the cache. */
typedef struct slice_checks {
    const vxl_scene *scene;
    bool sum, check_faces;
    struct slice_result {
        uLong checksum;
        size_t bytes;
        bool has_bad_face;
    } * results;
} slice_checks;

static size_t faces_before(const vxl_scene *scene, const char *place) {
    const char *first = (const char *)scene->faces.at;
    return place < first ? 0 : vxl_min_size((size_t)(place - first) / sizeof(vxl_face), scene->faces.count);
}

static void check_slice(void *argument, size_t index) {
    const slice_checks *checks = argument;
    const vxl_scene *scene = checks->scene;
    const size_t offset = VXL_CHECKSUM_START + index * SLICE_BYTES;
    const char *start = scene->baked.data + offset;
    struct slice_result *result = &checks->results[index];
    result->bytes = vxl_min_size(scene->baked.bytes - offset, SLICE_BYTES);
    if (checks->sum)
        result->checksum = vxl_crc32(0, start, result->bytes);
    result->has_bad_face =
        checks->check_faces &&
        !vxl_faces_are_valid(scene, faces_before(scene, start), faces_before(scene, start + result->bytes));
}

static vxl_status check_content(vxl_context *context, vxl_scene *scene, vxl_packing packing) {
    const vxl_baked_header *header = (const vxl_baked_header *)scene->baked.data;
    const bool has_arrays = find_arrays(scene);
    if (has_arrays)
        VXL_TRY(vxl_migrate_meshes(context, header->version, scene));
    const char *fault =
        has_arrays ? vxl_fault_in_records(scene, packing) : "its sections do not fit its length";
    const size_t slices = (scene->baked.bytes - VXL_CHECKSUM_START + SLICE_BYTES - 1) / SLICE_BYTES;
    slice_checks checks = {scene, packing != VXL_BETWEEN_PROCESSES, !fault,
                           calloc(slices, sizeof *checks.results)};
    if (!checks.results)
        return VXL_OUT_OF_MEMORY(context);
    const vxl_status status =
        vxl_parallel(context, (vxl_progress_range){VXL_STAGE_LOAD, 0.8, 0.9}, slices, check_slice, &checks);
    uLong checksum = 0;
    for (size_t i = 0; i < slices; i++) {
        checksum = crc32_combine(checksum, checks.results[i].checksum, (z_off_t)checks.results[i].bytes);
        fault = checks.results[i].has_bad_face ? "a face's index is out of range" : fault;
    }
    free(checks.results);
    VXL_TRY(status);
    if (checksum != header->checksum)
        fault = "its checksum does not match";
    return fault ? damaged(context, fault) : VXL_OK;
}

vxl_status vxl_baked_read(vxl_context *context, vxl_mapping *file, vxl_packing packing, vxl_scene *scene) {
    assert(scene->meshes.count == 0 && !scene->baked.data);
    scene->baked = *file;
    *file = (vxl_mapping){0};
    vxl_baked_header header = {0};
    memcpy(&header, scene->baked.data, vxl_min_size(sizeof header, scene->baked.bytes));
    VXL_TRY(check_header(context, &header, scene->baked.bytes));
    VXL_TRY(check_content(context, scene, packing));
    vxl_clear_later_fields(header.version, scene);
    return VXL_OK;
}

/* Returns zlib's code once `out` is full or the stream is over. */
static int inflate_into(z_stream *stream, const vxl_mapping *file, void *out, size_t bytes) {
    stream->next_out = out;
    int code = Z_OK;
    for (size_t left = bytes; code == Z_OK && left > 0;
         left = bytes - (size_t)(stream->next_out - (Bytef *)out)) {
        stream->avail_in = (uInt)vxl_min_size(file->bytes - stream->total_in, UINT_MAX);
        stream->avail_out = (uInt)vxl_min_size(left, UINT_MAX);
        code = inflate(stream, Z_NO_FLUSH);
    }
    return code;
}

static vxl_status unpack(vxl_context *context, z_stream *stream, const vxl_mapping *file,
                         vxl_mapping *unpacked) {
    vxl_baked_header header = {0};
    int code = inflate_into(stream, file, &header, sizeof header);
    if (code == Z_OK || code == Z_STREAM_END) {
        VXL_TRY(check_header(context, &header, MOST_DEFLATE_SHRINKS * (uint64_t)file->bytes));
        VXL_TRY(vxl_map_zeros(context, header.bytes, unpacked));
        /* A byte more lets zlib reach the stream's end, or shows that there is too much. */
        code = inflate_into(stream, file, vxl_mempcpy(unpacked->data, &header, sizeof header),
                            header.bytes - sizeof header + 1);
    }
    if (code == Z_MEM_ERROR)
        return VXL_OUT_OF_MEMORY(context);
    if (code == Z_STREAM_END && stream->total_out == header.bytes)
        return VXL_OK;
    return damaged(context, code == Z_BUF_ERROR ? "it is truncated" : "it does not unpack as gzip");
}

vxl_status vxl_baked_read_gzip(vxl_context *context, const vxl_mapping *file, vxl_scene *scene) {
    z_stream stream = {.next_in = (const Bytef *)file->data};
    if (inflateInit2(&stream, GZIP_WINDOW_BITS) != Z_OK)
        return VXL_OUT_OF_MEMORY(context);
    vxl_mapping unpacked = {0};
    vxl_status status = unpack(context, &stream, file, &unpacked);
    inflateEnd(&stream);
    if (status == VXL_OK)
        status = vxl_baked_read(context, &unpacked, VXL_GZIP_FILE, scene);
    vxl_unmap(&unpacked);
    return status;
}
