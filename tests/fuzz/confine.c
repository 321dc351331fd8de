/* Keeps an input to our own code and to the samples' folder. A job that would write outside its destination
 * is stopped before it does. */
#include "batch/job_file.h"
#include "fuzz.h"
#include "import/assimp/assimp.h"

#include <sys/stat.h>

#define WRAP(type, name, ...)                                                                                \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                                  \
    type wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                               \
    type wrapped_##name(__VA_ARGS__)

static const char *allowed;

void confine_to(const char *folder) {
    allowed = folder;
}

static void check(const char *path) {
    REQUIRE(!allowed ||
            (strncmp(path, allowed, strlen(allowed)) == 0 && !strstr(path + strlen(allowed), "/../")));
}

WRAP(vxl_status, vxl_output_open, vxl_context *used, const char *path, vxl_output *output) {
    check(path);
    return real_vxl_output_open(used, path, output);
}

WRAP(int, mkdir, const char *path, mode_t mode) {
    if (allowed && strncmp(path, allowed, strlen(path)) != 0) /* those that lead to it are made too */
        check(path);
    return real_mkdir(path, mode);
}

WRAP(int, unlink, const char *path) {
    check(path);
    return real_unlink(path);
}

/* A job that names other places than the samples' own is read, but not run. */
WRAP(vxl_status, vxl_batch_job_read, vxl_context *used, const char *path, const char *text,
     vxl_batch_job *job) {
    VXL_TRY(real_vxl_batch_job_read(used, path, text, job));
    const bool is_at_home =
        !allowed || (strcmp(job->source, "job/../in") == 0 && strcmp(job->destination, allowed) == 0);
    return is_at_home ? VXL_OK : VXL_FAIL(used, VXL_ERROR_FILE, "the job is for another place");
}

/* An input that is not glTF 2 would only try Assimp's own parsers. */
vxl_status refuse_other_formats(vxl_import *import) __asm__("__wrap_vxl_read_with_assimp");
vxl_status refuse_other_formats(vxl_import *import) {
    return VXL_FAIL(import->context, VXL_ERROR_DATA, "it is for Assimp");
}
