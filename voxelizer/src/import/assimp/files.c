/* Assimp's files are opened by us, so that a model can name only those that it may, and never a pipe, on
 * which Assimp would wait for ever. */
#include "import/assimp/assimp.h"

#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 4096 };

typedef struct open_file {
    struct aiFile calls;
    vxl_input input;
    char *own_path; /* NULL unless the input is ours to close */
    size_t offset;
    size_t held_offset, held_bytes; /* the part of the file that is in the buffer */
    char buffer[BUFFER_BYTES];      /* some readers take a few bytes at a time */
} open_file;

static bool read_bytes(open_file *file, char *data, size_t bytes) {
    if (file->offset < file->held_offset || file->offset + bytes > file->held_offset + file->held_bytes) {
        if (bytes >= BUFFER_BYTES)
            return vxl_input_read(NULL, &file->input, file->offset, data, bytes) == VXL_OK;
        file->held_offset = file->offset;
        file->held_bytes = vxl_min_size(file->input.bytes - file->offset, BUFFER_BYTES);
        if (vxl_input_read(NULL, &file->input, file->offset, file->buffer, file->held_bytes) != VXL_OK) {
            file->held_bytes = 0;
            return false;
        }
    }
    memcpy(data, file->buffer + (file->offset - file->held_offset), bytes);
    return true;
}

/* Reads as fread() does, which also copies a last element that is not whole. */
static size_t read_file(struct aiFile *calls, char *data, size_t each, size_t count) {
    open_file *file = (open_file *)calls;
    const size_t left = file->input.bytes - vxl_min_size(file->offset, file->input.bytes);
    const size_t bytes = vxl_min_size(each * count, left);
    if (bytes == 0 || !read_bytes(file, data, bytes))
        return 0;
    file->offset += bytes;
    return bytes / each;
}

static size_t tell_file(struct aiFile *calls) {
    return ((open_file *)calls)->offset;
}

static size_t size_of_file(struct aiFile *calls) {
    return ((open_file *)calls)->input.bytes;
}

static aiReturn seek_file(struct aiFile *calls, size_t offset, enum aiOrigin origin) {
    open_file *file = (open_file *)calls;
    offset += origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? file->offset : file->input.bytes;
    if (offset > INT64_MAX)
        return aiReturn_FAILURE;
    file->offset = offset;
    return aiReturn_SUCCESS;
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
    const vxl_status status =
        found.path ? vxl_import_open(import, NULL, found.path, &file->input) : VXL_ERROR_FILE;
    if (status == VXL_OK)
        file->own_path = found.path;
    else
        free(found.path);
    return status;
}

static vxl_status open_any(vxl_assimp_files *files, const char *path, open_file *file) {
    if (strcmp(path, files->model_name) != 0)
        return open_named(files, path, file);
    file->input = files->model;
    return VXL_OK;
}

static void close_for_assimp(struct aiFileIO *system, struct aiFile *calls) {
    (void)system;
    open_file *file = (open_file *)calls;
    if (!file)
        return;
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
    const vxl_status status = file ? open_any(files, path, file) : VXL_ERROR_MEMORY;
    if (status != VXL_OK) {
        files->lacked_memory |= status == VXL_ERROR_MEMORY;
        close_for_assimp(system, (struct aiFile *)file);
        return NULL;
    }
    file->calls = (struct aiFile){
        .ReadProc = read_file, .TellProc = tell_file, .FileSizeProc = size_of_file, .SeekProc = seek_file};
    if (files->import->allow && vxl_table_get(&files->opened, path, strlen(path)) == VXL_ABSENT &&
        vxl_table_set(NULL, &files->opened, path, strlen(path), 0) == VXL_OK)
        files->import->allow(files->bytes_opened += file->input.bytes);
    return &file->calls;
}

struct aiFileIO vxl_assimp_file_system(vxl_assimp_files *files) {
    return (struct aiFileIO){open_for_assimp, close_for_assimp, (char *)files};
}
