#include "import/readers.h"

#include "base/file.h"

#define READER_ADDRESS(name) &vxl_##name##_reader,
const vxl_reader *const vxl_readers[] = {VXL_READERS(READER_ADDRESS) NULL};

/* Chooses the reader. The name decides, unless the file lacks that format's signature and has another's. */
static const vxl_reader *choose_reader(const vxl_import *import) {
    const vxl_reader *named = NULL;
    for (const vxl_reader *const *row = vxl_readers; *row && !named; row++) {
        if ((*row)->extensions && vxl_matches_any(import->path, vxl_path_ends_in, (*row)->extensions))
            named = *row;
    }
    if (named && (named->has_signature ? named->has_signature(import) : !named->has_common_names))
        return named;
    for (const vxl_reader *const *row = vxl_readers; *row; row++) {
        if ((*row)->has_signature && (*row)->has_signature(import))
            return *row;
    }
    return named ? named : &vxl_assimp_reader;
}

vxl_status vxl_finish_reading(vxl_import *import, vxl_status status) {
    VXL_TRY(vxl_import_check_files(import, status));
    if (import->is_posed)
        return VXL_OK;
    import->is_posed = true;
    return vxl_scene_pose(import->context, import->scene, NULL, 0);
}

vxl_status vxl_read_model(vxl_import *import) {
    if (import->file.bytes == 0)
        return VXL_FAIL(import->context, VXL_ERROR_DATA, "the file is empty");
    memset(import->head, 0, sizeof import->head);
    VXL_TRY(vxl_input_read(import->context, &import->file, 0, import->head,
                           vxl_min_size(import->file.bytes, VXL_HEAD_BYTES)));
    const vxl_reader *reader = choose_reader(import);
    assert(!!reader->read + !!reader->read_copy + !!reader->refusal == 1);
    if (reader->refusal)
        return VXL_FAIL(import->context, VXL_ERROR_DATA, "%s", reader->refusal);
    if (!reader->may_fork)
        VXL_TRY(vxl_import_start_other_work(import));
    return vxl_finish_reading(import,
                              reader->read ? reader->read(import) : vxl_read_copy(import, reader->read_copy));
}

vxl_status vxl_read_copy(vxl_import *import, vxl_status (*read)(vxl_import *import, vxl_mapping *file)) {
    vxl_mapping file;
    VXL_TRY(vxl_load_input(import->context, &import->file, &file));
    const vxl_status status = read(import, &file);
    vxl_unmap(&file);
    return status;
}
