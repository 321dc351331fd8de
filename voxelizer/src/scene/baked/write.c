/* Writing a scene as a baked file, or down a pipe. */
#include "base/arrays.h"
#include "base/checksum.h"
#include "base/file.h"
#include "scene/baked/baked.h"

#define ZLIB_CONST
#include <zlib.h>

/* A run of bytes to write: the header, or a section's padding or data. */
typedef struct piece {
    const void *data;
    size_t bytes;
} piece;

enum {
    PIECE_COUNT = 1 + 2 * VXL_SECTION_COUNT,
    BYTES_BETWEEN_REPORTS = 4 << 20,
    GZIP_LEVEL = 4,
    GZIP_HEADER = 16,
    ZLIB_MEMORY_LEVEL = 8
};

static void add_section(vxl_baked_header *header, piece *pieces, int section, const void *data, size_t count,
                        size_t each) {
    static const char zeros[VXL_SECTION_ALIGNMENT] = {0};
    const size_t padding = -header->bytes % VXL_SECTION_ALIGNMENT;
    pieces[1 + 2 * section] = (piece){zeros, padding};
    pieces[2 + 2 * section] = (piece){count ? data : zeros, count * each};
    header->sections[section] = (vxl_section){header->bytes + padding, count};
    header->bytes += padding + count * each;
}

static uint32_t checksum_of(const piece *pieces) {
    uint32_t checksum = 0;
    for (size_t i = 0, skipped = VXL_CHECKSUM_START; i < PIECE_COUNT; i++, skipped = 0)
        checksum = vxl_crc32(checksum, (const uint8_t *)pieces[i].data + skipped, pieces[i].bytes - skipped);
    return checksum;
}

/* Writes the bytes as they are if `gzip` is NULL. Otherwise, NULL data ends the compressed stream. */
static bool write_part(vxl_file file, z_stream *gzip, const uint8_t *data, size_t bytes) {
    if (!gzip)
        return vxl_write_next(file, data, bytes);
    uint8_t packed[16 << 10];
    gzip->next_in = data;
    gzip->avail_in = (uInt)bytes;
    do {
        gzip->next_out = packed;
        gzip->avail_out = sizeof packed;
        deflate(gzip, data ? Z_NO_FLUSH : Z_FINISH);
        if (!vxl_write_next(file, packed, sizeof packed - gzip->avail_out))
            return false;
    } while (gzip->avail_out == 0);
    return true;
}

static vxl_status write_pieces(vxl_context *context, const char *path, vxl_file file, z_stream *gzip,
                               const piece *pieces, uint64_t total) {
    uint64_t written = 0;
    for (size_t i = 0; i < PIECE_COUNT; i++) {
        for (size_t done = 0; done < pieces[i].bytes;) {
            const size_t bytes = vxl_min_size(pieces[i].bytes - done, BYTES_BETWEEN_REPORTS);
            if (!write_part(file, gzip, (const uint8_t *)pieces[i].data + done, bytes))
                return vxl_file_error(context, "write", path);
            done += bytes;
            written += bytes;
            VXL_TRY(vxl_progress(context, VXL_STAGE_WRITE, (double)written / (double)total));
        }
    }
    return write_part(file, gzip, NULL, 0) ? VXL_OK : vxl_file_error(context, "write", path);
}

/* The first piece is the header. */
static void list_pieces(const vxl_scene *scene, vxl_packing packing, vxl_baked_header *header,
                        piece pieces[PIECE_COUNT]) {
    *header = (vxl_baked_header){.magic = VXL_BAKED_MAGIC,
                                 .version = VXL_LATEST_BAKED_VERSION,
                                 .bytes = sizeof *header,
                                 .totals = scene->totals,
                                 .origin = scene->origin,
                                 .conversion = scene->conversion};
    pieces[0] = (piece){header, sizeof *header};
#define ADD_SECTION(type, name)                                                                              \
    add_section(header, pieces, VXL_SECTION_##name, scene->name.at, scene->name.count, sizeof(type));
    VXL_SCENE_ARRAYS(ADD_SECTION)
    if (packing != VXL_BETWEEN_PROCESSES)
        header->checksum = checksum_of(pieces);
}

vxl_status vxl_baked_write(vxl_context *context, const vxl_scene *scene, const char *path, vxl_file file,
                           vxl_packing packing) {
    vxl_baked_header header;
    piece pieces[PIECE_COUNT];
    list_pieces(scene, packing, &header, pieces);
    if (packing != VXL_GZIP_FILE)
        return write_pieces(context, path, file, NULL, pieces, header.bytes);
    z_stream gzip = {0};
    if (deflateInit2(&gzip, GZIP_LEVEL, Z_DEFLATED, MAX_WBITS + GZIP_HEADER, ZLIB_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return VXL_OUT_OF_MEMORY(context);
    const vxl_status status = write_pieces(context, path, file, &gzip, pieces, header.bytes);
    deflateEnd(&gzip);
    return status;
}

bool vxl_is_baked_file(const char *path) {
    return path && (vxl_path_ends_in(path, ".vxb") || vxl_path_ends_in(path, ".vxb.gz"));
}

vxl_status vxl_check_baked_name(vxl_context *context, const char *path) {
    if (!vxl_is_baked_file(path))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "%s: a baked scene's name ends in .vxb or .vxb.gz",
                        path);
    return VXL_OK;
}

static vxl_status refuse_clouds(vxl_context *context, const vxl_scene *scene) {
    return vxl_refuse_clouds(context, &scene->clouds, "baking",
                             "voxelize it as it is, or keep it as a binary .ply, which is read as fast");
}

vxl_status vxl_baked_save(vxl_context *context, const vxl_scene *scene, const char *path, bool is_durable,
                          uint64_t *bytes) {
    VXL_TRY(refuse_clouds(context, scene));
    VXL_TRY(vxl_progress(context, VXL_STAGE_WRITE, 0));
    vxl_output output;
    vxl_status status = vxl_output_open(context, path, &output);
    output.file.is_durable = is_durable;
    if (status == VXL_OK)
        status = vxl_baked_write(context, scene, path, output.file.handle,
                                 vxl_path_ends_in(path, ".gz") ? VXL_GZIP_FILE : VXL_PLAIN_FILE);
    if (status == VXL_OK) {
        *bytes = vxl_info_of_file(output.file.handle).bytes;
        status = vxl_progress(context, VXL_STAGE_WRITE, 1); /* zlib has only now written its last */
    }
    return vxl_output_close(context, &output, status);
}

static void warn_of_ids(vxl_context *context, const vxl_scene *scene, const char *name) {
    if (scene->instance_ids.count > 0)
        vxl_log(context, VXL_LOG_WARNING, "%s: a baked scene holds no object ids, so they are left out",
                name);
}

vxl_status vxl_scene_save(vxl_context *context, const vxl_scene *scene, const char *path) {
    VXL_REQUIRE(context, scene && path);
    VXL_TRY(vxl_check_baked_name(context, path));
    warn_of_ids(context, scene, path);
    return vxl_baked_save(context, scene, path, false, &(uint64_t){0});
}

static vxl_status copy_pieces(vxl_context *context, const vxl_scene *scene, void **data, uint64_t *bytes) {
    vxl_baked_header header;
    piece pieces[PIECE_COUNT];
    list_pieces(scene, VXL_PLAIN_FILE, &header, pieces);
    void *end = *data = malloc(header.bytes);
    if (!end)
        return VXL_OUT_OF_MEMORY(context);
    for (size_t i = 0; i < PIECE_COUNT; i++)
        end = vxl_mempcpy(end, pieces[i].data, pieces[i].bytes);
    *bytes = header.bytes;
    return VXL_OK;
}

/* `view` shares the scene's arrays, but for its meshes and materials, which the caller frees. */
static vxl_status view_without_textures(vxl_context *context, const vxl_scene *scene, vxl_scene *view) {
    *view = *scene;
    view->textures.count = view->texels.count = 0;
    memset(&view->meshes, 0, sizeof view->meshes);
    memset(&view->materials, 0, sizeof view->materials);
    VXL_TRY(VXL_APPEND(context, view->meshes, scene->meshes.at, scene->meshes.count));
    VXL_TRY(VXL_APPEND(context, view->materials, scene->materials.at, scene->materials.count));
    for (size_t i = 0; i < view->meshes.count; i++) {
        VXL_EACH_MAP_SLOT (slot)
            *vxl_sampler_in(&view->meshes.at[i].appearance, slot) = VXL_NO_SAMPLER;
    }
    for (size_t i = 0; i < view->materials.count; i++)
        view->materials.at[i].texture = VXL_ABSENT;
    return VXL_OK;
}

vxl_status vxl_scene_save_memory(vxl_context *context, const vxl_scene *scene, bool keeps_textures,
                                 void **data, uint64_t *bytes) {
    VXL_REQUIRE_TO_CREATE(context, data, scene && bytes);
    *bytes = 0;
    VXL_TRY(refuse_clouds(context, scene));
    warn_of_ids(context, scene, ".vxb");
    if (keeps_textures)
        return copy_pieces(context, scene, data, bytes);
    vxl_scene view;
    vxl_status status = view_without_textures(context, scene, &view);
    if (status == VXL_OK)
        status = copy_pieces(context, &view, data, bytes);
    VXL_FREE_ALL(view.meshes.at, view.materials.at);
    return status;
}
