#include "batch/destination.h"

#include <errno.h>
#include <inttypes.h>

/* The 2 is the records' version. Those of other versions have other names, so none replaces another. */
vxl_status vxl_name_record(vxl_context *context, const vxl_batch_job *job, const char *output,
                           const char *suffix, vxl_file_name *name) {
    return vxl_name_file(context, name, "%s/.voxelizer/.2-%016" PRIx64 "%s", job->destination,
                         vxl_hash_text(VXL_EMPTY_HASH, output), suffix);
}

/* `existing` gets the length of the longest part of the path that is there. */
static vxl_status check_parts(vxl_context *context, const vxl_batch_job *job, const char *path,
                              size_t *existing) {
    *existing = 0;
    for (const char *end = path + strlen(job->destination); end[0] && end[1];) {
        end += 1 + strcspn(end + 1, "/");
        vxl_file_name part;
        VXL_TRY(vxl_name_file(context, &part, "%.*s", (int)(end - path), path));
        const vxl_file_kind kind = vxl_info_of_entry(part.text).kind;
        if (kind == VXL_NO_FILE)
            break;
        if (kind == VXL_LINK)
            return VXL_FAIL(context, VXL_ERROR_FILE,
                            "%s is a link, which could lead out of the destination; remove it, or choose "
                            "another \"destination\"",
                            part.text);
        *existing = (size_t)(end - path);
    }
    return VXL_OK;
}

vxl_status vxl_refuse_links(vxl_context *context, const vxl_batch_job *job, const char *path) {
    return check_parts(context, job, path, &(size_t){0});
}

vxl_status vxl_make_folders_for(vxl_context *context, const vxl_batch_job *job, const char *path) {
    size_t existing = 0;
    VXL_TRY(check_parts(context, job, path, &existing));
    vxl_file_name folder;
    VXL_TRY(vxl_name_file(context, &folder, "%.*s", (int)vxl_path_folder_length(path), path));
    if (existing + 1 >= strlen(folder.text) || (existing == 0 && vxl_exists(folder.text)))
        return VXL_OK;
    for (char *slash = strchr(folder.text + existing + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!vxl_make_folder(folder.text))
            return vxl_file_error(context, "make the folder", folder.text);
        *slash = '/';
    }
    return VXL_OK;
}

vxl_status vxl_remove_file(vxl_context *context, const char *path) {
    return vxl_delete_file(path) || errno == ENOENT ? VXL_OK : vxl_file_error(context, "remove", path);
}

bool vxl_is_tile_name(const char *name) {
    int stem = 0;
    sscanf(name, "L%*[0-9]/%*[0-9]-%*[0-9]%n", &stem);
    return stem > 0 && (strcmp(name + stem, ".svoz") == 0 || strcmp(name + stem, ".glb") == 0);
}

bool vxl_is_no_newer(const char *path, const char *other) {
    const vxl_file_info one = vxl_info_of_path(path);
    const vxl_file_info two = vxl_info_of_path(other);
    return one.kind != VXL_NO_FILE && two.kind != VXL_NO_FILE && !vxl_is_later(one.modified, two.modified);
}
