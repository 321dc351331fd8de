#include "batch/destination.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

vxl_status vxl_refuse_links(vxl_context *context, const vxl_batch_job *job, const char *path) {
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
    }
    return VXL_OK;
}

vxl_status vxl_make_way(vxl_context *context, const vxl_batch_job *job, const char *path) {
    VXL_TRY(vxl_refuse_links(context, job, path));
    vxl_file_name folder;
    VXL_TRY(vxl_name_file(context, &folder, "%.*s", (int)vxl_path_folder_length(path), path));
    struct stat facts;
    if (stat(folder.text, &facts) == 0)
        return VXL_OK;
    for (char *slash = strchr(folder.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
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
    return stat(path, &one) == 0 && stat(other, &two) == 0 &&
           (one.st_mtim.tv_sec != two.st_mtim.tv_sec ? one.st_mtim.tv_sec < two.st_mtim.tv_sec
                                                     : one.st_mtim.tv_nsec <= two.st_mtim.tv_nsec);
}
