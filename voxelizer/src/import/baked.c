/* Baked scenes, which keep the pose that they were saved in. */
#include "scene/baked/baked.h"
#include "import/readers.h"

static vxl_status read_copy(vxl_import *import, vxl_mapping *file) {
    import->is_posed = true;
    return memcmp(file->data, "\x1F\x8B", 2) == 0
               ? vxl_baked_read_gzip(import->context, file, import->scene)
               : vxl_baked_read(import->context, file, VXL_PLAIN_FILE, import->scene);
}

static bool has_signature(const vxl_import *import) {
    return memcmp(import->head, VXL_BAKED_MAGIC, strlen(VXL_BAKED_MAGIC)) == 0;
}

const vxl_reader vxl_baked_reader = {VXL_NAMES(".vxb", ".vxb.gz"), has_signature, .read_copy = read_copy};
