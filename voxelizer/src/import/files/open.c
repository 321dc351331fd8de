/* Finding and opening the files that a model names, in its archives or on a disk. */
#include "import/import.h"

static vxl_status locate(vxl_import *import, vxl_reference reference, vxl_location *found) {
    VXL_TRY(vxl_archives_locate(import->context, import->archives, &reference, found));
    if (!found->path) {
        /* A model in memory or in an archive has no folder for its names to start in. */
        if (!import->allowed.model && (strcmp(reference.named_by, import->path) == 0 ||
                                       vxl_archive_holding(import->archives, reference.named_by)))
            reference.named_by = NULL;
        VXL_TRY(vxl_locate(import->context, &import->finder, &import->allowed, &reference, found));
        if (!found->path)
            return VXL_OK;
        VXL_TRY(vxl_import_list_file(import, found->path));
    }
    /* An absolute path is nearly always from another machine, where it named this same file. */
    if (found->is_outside && !found->is_absolute)
        VXL_TRY(VXL_NOTE_ONCE(import,
                              "%s is outside the model's folders, so %s is used "
                              "in its place; " VXL_NAME("allowDir") " allows others",
                              reference.name, found->path));
    if (found->rival)
        VXL_WARN(import,
                 "%s could be %s, which is used, or %s; to choose, put the right one beside the model",
                 reference.name, found->path, found->rival);
    return VXL_OK;
}

vxl_status vxl_import_locate(vxl_import *import, const vxl_reference *reference, vxl_location *found) {
    const vxl_status status = locate(import, *reference, found);
    if (status != VXL_OK) {
        free(found->path);
        found->path = NULL;
    }
    return status;
}

vxl_status vxl_import_open(const vxl_import *import, vxl_context *context, const char *path,
                           vxl_input *input) {
    const vxl_open_archive *archive = vxl_archive_holding(import->archives, path);
    return archive ? vxl_archive_unpack(context, archive, path, input) : vxl_input_open(context, path, input);
}

vxl_status vxl_import_copy(const vxl_import *import, const char *path, vxl_mapping *copy) {
    *copy = (vxl_mapping){0};
    vxl_input input;
    VXL_TRY(vxl_import_open(import, import->context, path, &input));
    if (input.owns_data) {
        *copy = (vxl_mapping){(char *)input.data, input.bytes};
        return VXL_OK;
    }
    const vxl_status status = vxl_load_input(import->context, &input, copy);
    vxl_input_close(&input);
    return status;
}
