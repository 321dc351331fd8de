#include "batch/destination.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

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
        end = strchrnul(end + 1, '/');
        vxl_file_name part;
        struct stat facts;
        VXL_TRY(vxl_name_file(context, &part, "%.*s", (int)(end - path), path));
        if (lstat(part.text, &facts) != 0)
            break;
        if (S_ISLNK(facts.st_mode))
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
    if (existing + 1 >= strlen(folder.text) || (existing == 0 && access(folder.text, F_OK) == 0))
        return VXL_OK;
    for (char *slash = strchr(folder.text + existing + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(folder.text, 0777) != 0 && errno != EEXIST)
            return vxl_file_error(context, "make the folder", folder.text);
        *slash = '/';
    }
    return VXL_OK;
}

vxl_status vxl_remove_file(vxl_context *context, const char *path) {
    return unlink(path) == 0 || errno == ENOENT ? VXL_OK : vxl_file_error(context, "remove", path);
}

bool vxl_is_no_newer(const char *path, const char *other) {
    struct stat one;
    struct stat two;
    return stat(path, &one) == 0 && stat(other, &two) == 0 && !vxl_is_later(one.st_mtim, two.st_mtim);
}
