#include "tileset/check.h"

#include "batch/file_name.h"
#include "formats/svoz/svoz.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static vxl_status count_tiles(vxl_context *context, const char *path, uint32_t *count) {
    vxl_svoz_file pack;
    const vxl_status status = vxl_svoz_file_open(context, path, &pack);
    *count = (uint32_t)pack.contents.tiles.count;
    vxl_svoz_file_close(&pack);
    VXL_TRY(vxl_name_invalid_file(context, path, status));
    return vxl_poll(context);
}

static vxl_status check_pack(vxl_context *context, const char *path, vxl_table *packs) {
    const char *suffix = vxl_tile_suffix(path);
    const size_t length = (size_t)(suffix - path);
    uint32_t count = vxl_table_get(packs, path, length);
    if (count == VXL_ABSENT) {
        vxl_file_name file;
        VXL_TRY(vxl_name_file(context, &file, "%.*s", (int)length, path));
        VXL_TRY(count_tiles(context, file.text, &count));
        VXL_TRY(vxl_table_set(context, packs, path, length, count));
    }
    if (strtoull(suffix + 1, NULL, 10) >= count)
        return VXL_FAIL(context, VXL_ERROR_DATA, "there is no %s: the file has %u tiles, counted from 0",
                        path, count);
    return VXL_OK;
}

static vxl_status check_mesh(vxl_context *context, const char *path) {
    struct {
        char magic[4];
        uint32_t version, bytes;
    } header;
    int descriptor = -1;
    uint64_t bytes = 0;
    VXL_TRY(vxl_file_open(context, path, &descriptor, &bytes));
    const vxl_status status = vxl_file_read(context, path, descriptor, 0, &header, sizeof header);
    close(descriptor);
    VXL_TRY(status);
    if (memcmp(header.magic, "glTF", sizeof header.magic) != 0)
        return VXL_FAIL(context, VXL_ERROR_DATA, "%s is not a valid .glb file: it does not start with glTF",
                        path);
    if (bytes < header.bytes)
        return VXL_FAIL(context, VXL_ERROR_DATA, "%s is truncated, with %" PRIu64 " of %u bytes", path, bytes,
                        header.bytes);
    return vxl_poll(context);
}

vxl_status vxl_check_tile(vxl_context *context, const vxl_tile_info *tile, vxl_table *packs) {
    return tile->content == VXL_TILE_VOXELS ? check_pack(context, tile->path, packs)
                                            : check_mesh(context, tile->path);
}
