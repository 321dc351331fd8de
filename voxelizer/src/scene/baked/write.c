/* A scene as a baked file, or down a pipe. */
#include "base/checksum.h"
#include "base/file.h"
#include "scene/baked/baked.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* The header, then padding and data for each section. */
typedef struct piece {
    const void *data;
    size_t bytes;
} piece;

enum { PIECE_COUNT = 1 + 2 * VXL_SECTION_COUNT, BYTES_BETWEEN_REPORTS = 4 << 20 };

static void add_section(vxl_baked_header *header, piece *pieces, int section, const void *data, size_t count,
                        size_t each) {
    static const char zeros[VXL_SECTION_ALIGNMENT] = {0};
    const size_t padding = -header->bytes % VXL_SECTION_ALIGNMENT;
    pieces[1 + 2 * section] = (piece){zeros, padding};
    pieces[2 + 2 * section] = (piece){count ? data : zeros, count * each};
    header->sections[section] = (vxl_section){header->bytes + padding, count};
    header->bytes += padding + count * each;
}

static uint32_t version_for(const vxl_scene *scene) {
    bool needs_latest = false;
    for (size_t i = 0; i < scene->joints.count; i++)
        needs_latest |= scene->joints.at[i].flags != 0;
    for (size_t i = 0; i < scene->channels.count; i++)
        needs_latest |= vxl_undoes_scale(&scene->channels.at[i]);
    return needs_latest ? VXL_LATEST_BAKED_VERSION : VXL_FIRST_BAKED_VERSION;
}

static uint32_t checksum_of(const piece *pieces) {
    uint32_t checksum = 0;
    for (size_t i = 0, skipped = VXL_CHECKSUM_START; i < PIECE_COUNT; i++, skipped = 0)
        checksum = vxl_crc32(checksum, (const uint8_t *)pieces[i].data + skipped, pieces[i].bytes - skipped);
    return checksum;
}

static vxl_status write_pieces(vxl_context *context, const char *path, gzFile file, const piece *pieces,
                               uint64_t total) {
    uint64_t written = 0;
    for (size_t i = 0; i < PIECE_COUNT; i++) {
        for (size_t done = 0; done < pieces[i].bytes;) {
            const size_t bytes = vxl_min_size(pieces[i].bytes - done, BYTES_BETWEEN_REPORTS);
            if (gzwrite(file, (const char *)pieces[i].data + done, (unsigned)bytes) == 0)
                return vxl_file_error(context, "write", path);
            done += bytes;
            written += bytes;
            VXL_TRY(vxl_progress(context, VXL_STAGE_WRITE, (double)written / (double)total));
        }
    }
    return VXL_OK;
}

vxl_status vxl_baked_write(vxl_context *context, const vxl_scene *scene, const char *path, int descriptor,
                           vxl_packing packing) {
    vxl_baked_header header = {.magic = VXL_BAKED_MAGIC,
                               .version = version_for(scene),
                               .bytes = sizeof header,
                               .totals = scene->totals,
                               .origin = scene->origin,
                               .conversion = scene->conversion};
    piece pieces[PIECE_COUNT] = {{&header, sizeof header}};
#define ADD_SECTION(type, name)                                                                              \
    add_section(&header, pieces, VXL_SECTION_##name, scene->name.at, scene->name.count, sizeof(type));
    VXL_SCENE_ARRAYS(ADD_SECTION)
    if (packing != VXL_HANDED_OVER)
        header.checksum = checksum_of(pieces);

    const int own_descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    gzFile file = own_descriptor < 0 ? NULL : gzdopen(own_descriptor, packing == VXL_GZIP_FILE ? "w4" : "wT");
    vxl_status status = file ? write_pieces(context, path, file, pieces, header.bytes)
                             : vxl_file_error(context, "write", path);
    if (file && gzclose(file) != Z_OK && status == VXL_OK)
        status = vxl_file_error(context, "write", path);
    if (!file && own_descriptor >= 0)
        close(own_descriptor);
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

vxl_status vxl_baked_save(vxl_context *context, const vxl_scene *scene, const char *path, bool is_durable,
                          uint64_t *bytes) {
    VXL_TRY(vxl_progress(context, VXL_STAGE_WRITE, 0));
    vxl_output output;
    vxl_status status = vxl_output_open(context, path, &output);
    output.file.is_durable = is_durable;
    if (status == VXL_OK)
        status = vxl_baked_write(context, scene, path, output.file.descriptor,
                                 vxl_path_ends_in(path, ".gz") ? VXL_GZIP_FILE : VXL_PLAIN_FILE);
    struct stat facts;
    if (status == VXL_OK && fstat(output.file.descriptor, &facts) == 0)
        *bytes = (uint64_t)facts.st_size;
    if (status == VXL_OK)
        status = vxl_progress(context, VXL_STAGE_WRITE, 1); /* zlib has only now written its last */
    return vxl_output_close(context, &output, status);
}

vxl_status vxl_scene_save(vxl_context *context, const vxl_scene *scene, const char *path) {
    VXL_REQUIRE(context, scene && path);
    VXL_TRY(vxl_check_baked_name(context, path));
    return vxl_baked_save(context, scene, path, false, &(uint64_t){0});
}
