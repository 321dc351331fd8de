/* Assimp's files are opened by us, so that a model can name only those that it may, and never a pipe, on
 * which Assimp would wait for ever. */
#include "scene/assimp/files.h"

#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct open_file {
    struct aiFile calls;
    FILE *stream; /* for its buffer: some readers take a few bytes at a time */
    vxl_input input;
    size_t offset;
    char *own_path; /* NULL unless the input is ours to close */
} open_file;

static size_t read_file(struct aiFile *file, char *data, size_t each, size_t count) {
    return fread(data, each, count, ((open_file *)file)->stream);
}

static size_t tell_file(struct aiFile *file) {
    return (size_t)ftello(((open_file *)file)->stream);
}

static size_t size_of_file(struct aiFile *file) {
    return ((open_file *)file)->input.bytes;
}

static aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    const int from = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseeko(((open_file *)file)->stream, (off_t)offset, from) == 0 ? aiReturn_SUCCESS
                                                                         : aiReturn_FAILURE;
}

static ssize_t read_input(void *cookie, char *data, size_t bytes) {
    open_file *file = cookie;
    bytes = vxl_min_size(bytes, file->input.bytes - vxl_min_size(file->offset, file->input.bytes));
    if (vxl_input_read(NULL, &file->input, file->offset, data, bytes) != VXL_OK)
        return -1;
    file->offset += bytes;
    return (ssize_t)bytes;
}

static int seek_input(void *cookie, off64_t *offset, int from) {
    open_file *file = cookie;
    const size_t place = (size_t)*offset + (from == SEEK_SET   ? 0
                                            : from == SEEK_CUR ? file->offset
                                                               : file->input.bytes);
    if (place > INT64_MAX)
        return -1;
    *offset = (off64_t)(file->offset = place);
    return 0;
}

static vxl_status open_served(const vxl_assimp_files *files, const char *path, open_file *file) {
    const size_t number = strtoul(path + vxl_path_folder_length(path), NULL, 10);
    file->input.bytes = number < files->served_count ? files->served[number].bytes : 0;
    if (file->input.bytes == 0)
        return VXL_ERROR_FILE;
    file->stream = fmemopen((void *)files->served[number].data, file->input.bytes, "r");
    return file->stream ? VXL_OK : VXL_ERROR_MEMORY;
}

/* Assimp tries several spellings of a name, so it is lost only if none of them opens. */
static void keep_track_of_lost(vxl_assimp_files *files, const char *name, const vxl_location *found) {
    const char *lost_file = files->outside + vxl_path_folder_length(files->outside);
    if (found->path && vxl_path_ends_in(found->path, lost_file))
        *files->outside = '\0';
    /* MD3's reader guesses where a game would keep a shader script. The model does not name it. */
    if (!found->path && found->is_outside && !*files->outside && !vxl_path_ends_in(name, ".shader"))
        snprintf(files->outside, sizeof files->outside, "%s", name);
}

/* Assimp gives a name either as the model has it, or after the model's folder. */
static vxl_status open_named(vxl_assimp_files *files, const char *path, open_file *file) {
    vxl_import *import = files->import;
    const size_t folder = vxl_path_folder_length(import->path);
    const char *name = folder > 0 && strncmp(path, import->path, folder) == 0
                           ? path + folder + strspn(path + folder, "/")
                           : path;
    vxl_location found;
    VXL_TRY(vxl_import_locate(import, &(vxl_reference){name, false, import->path}, &found));
    keep_track_of_lost(files, name, &found);
    const vxl_status status = found.path ? vxl_input_open(NULL, found.path, &file->input) : VXL_ERROR_FILE;
    if (status == VXL_OK)
        file->own_path = found.path;
    else
        free(found.path);
    return status;
}

static vxl_status open_stream(vxl_assimp_files *files, const char *path, open_file *file) {
    if (files->served_count > 0)
        return open_served(files, path, file);
    if (strcmp(path, files->import->path) == 0)
        file->input = files->import->file;
    else
        VXL_TRY(open_named(files, path, file));
    file->stream = fopencookie(file, "r", (cookie_io_functions_t){.read = read_input, .seek = seek_input});
    return file->stream ? VXL_OK : VXL_ERROR_MEMORY;
}

static void close_for_assimp(struct aiFileIO *system, struct aiFile *calls) {
    (void)system;
    open_file *file = (open_file *)calls;
    if (!file)
        return;
    if (file->stream)
        fclose(file->stream);
    if (file->own_path)
        vxl_input_close(&file->input);
    free(file->own_path);
    free(file);
}

static struct aiFile *open_for_assimp(struct aiFileIO *system, const char *path, const char *mode) {
    vxl_assimp_files *files = (vxl_assimp_files *)system->UserData;
    if (mode[0] != 'r')
        return NULL;
    open_file *file = calloc(1, sizeof *file);
    const vxl_status status = file ? open_stream(files, path, file) : VXL_ERROR_MEMORY;
    if (status != VXL_OK) {
        files->lacked_memory |= status == VXL_ERROR_MEMORY;
        close_for_assimp(system, (struct aiFile *)file);
        return NULL;
    }
    file->calls = (struct aiFile){
        .ReadProc = read_file, .TellProc = tell_file, .FileSizeProc = size_of_file, .SeekProc = seek_file};
    if (files->import->allow && vxl_table_get(&files->opened, path, strlen(path)) == VXL_ABSENT &&
        vxl_table_set(NULL, &files->opened, path, strlen(path), 0) == VXL_OK)
        files->import->allow(files->import->allow_user, files->bytes_opened += file->input.bytes);
    return &file->calls;
}

struct aiFileIO vxl_assimp_file_system(vxl_assimp_files *files) {
    return (struct aiFileIO){open_for_assimp, close_for_assimp, (char *)files};
}
