/* Running Assimp, with its files opened by us: it would wait for ever on a pipe that a model names. */
#include "base/file.h"
#include "scene/assimp/assimp.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { COMPLAINT_BYTES = 256 };

typedef struct assimp_run {
    vxl_import *import;
    const vxl_served_file *served;
    size_t served_count;
    vxl_table opened;
    uint64_t bytes_opened;
    bool lacked_memory; /* to open a file, which Assimp may then go without */
    char damage[COMPLAINT_BYTES],
        doubt[COMPLAINT_BYTES]; /* the first in its log: about faces, and about the rest */
} assimp_run;

typedef struct open_file {
    struct aiFile calls;
    FILE *stream;
    uint64_t bytes;
} open_file;

static size_t read_file(struct aiFile *file, char *data, size_t each, size_t count) {
    return fread(data, each, count, ((open_file *)file)->stream);
}

static size_t tell_file(struct aiFile *file) {
    return (size_t)ftello(((open_file *)file)->stream);
}

static size_t size_of_file(struct aiFile *file) {
    return ((open_file *)file)->bytes;
}

static aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    const int from = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseeko(((open_file *)file)->stream, (off_t)offset, from) == 0 ? aiReturn_SUCCESS
                                                                         : aiReturn_FAILURE;
}

static FILE *open_stream(const assimp_run *run, const char *path, uint64_t *bytes) {
    if (run->served_count > 0) {
        const size_t number = strtoul(path + vxl_path_folder_length(path), NULL, 10);
        *bytes = number < run->served_count ? run->served[number].bytes : 0;
        return *bytes > 0 ? fmemopen((void *)run->served[number].data, *bytes, "r") : NULL;
    }
    int descriptor = -1;
    vxl_note_input(run->import->context, path);
    if (vxl_file_open(NULL, path, &descriptor, bytes) != VXL_OK)
        return NULL;
    vxl_import_list_file(run->import, path);
    FILE *stream = fdopen(descriptor, "r");
    if (!stream)
        close(descriptor);
    return stream;
}

static struct aiFile *open_for_assimp(struct aiFileIO *system, const char *path, const char *mode) {
    assimp_run *run = (assimp_run *)system->UserData;
    if (mode[0] != 'r')
        return NULL;
    open_file *file = malloc(sizeof *file);
    errno = 0;
    if (file)
        file->stream = open_stream(run, path, &file->bytes);
    if (!file || !file->stream) {
        run->lacked_memory |= !file || errno == ENOMEM;
        free(file);
        return NULL;
    }
    file->calls = (struct aiFile){
        .ReadProc = read_file, .TellProc = tell_file, .FileSizeProc = size_of_file, .SeekProc = seek_file};
    if (run->import->allow && vxl_table_get(&run->opened, path, strlen(path)) == VXL_ABSENT &&
        vxl_table_set(NULL, &run->opened, path, strlen(path), 0) == VXL_OK)
        run->import->allow(run->import->allow_user, run->bytes_opened += file->bytes);
    return &file->calls;
}

static void close_for_assimp(struct aiFileIO *system, struct aiFile *file) {
    (void)system;
    if (file)
        fclose(((open_file *)file)->stream);
    free(file);
}

static bool mentions(const char *text, const char *const *signs) {
    while (*signs && !strcasestr(text, *signs))
        signs++;
    return *signs;
}

/* The file's own names must not be taken for Assimp's words. */
static void copy_without_quotations(const char *text, char words[COMPLAINT_BYTES]) {
    size_t length = 0;
    for (bool quoted = false; *text && length + 1 < COMPLAINT_BYTES; text++) {
        quoted ^= *text == '"' || *text == '\'';
        if (!quoted)
            words[length++] = *text;
    }
    words[length] = '\0';
}

/* Several readers clamp a bad index, stop at a file's early end or skip a part, and say so only here. */
static void watch_log(const char *line, char *user) {
    static const char *const bad_index[] = {"out of range",  "index overflow", "chunk overflow",
                                            "invalid index", "invalid vertex", NULL};
    static const char *const early_end[] = {"unexpected eof", "eof reached", "unexpected end of file", NULL};
    static const char *const lost_part[] = {"unable to find geometry",
                                            "unable to resolve reference to instanced node", NULL};
    static const char *const not_the_faces[] = {"material", "color", "texture", "uv", "normal",
                                                "vma",      "ptag",  "bone",    NULL};
    assimp_run *run = (assimp_run *)user;
    const char *text = strstr(line, ": ");
    if (!text || (strncmp(line, "Warn", 4) != 0 && strncmp(line, "Error", 5) != 0) ||
        strstr(text, "one-based"))
        return; /* DXF's index 0 is how it marks a triangle */
    char words[COMPLAINT_BYTES];
    copy_without_quotations(text, words);
    const bool is_damage =
        mentions(words, early_end) || (mentions(words, bad_index) && !mentions(words, not_the_faces));
    char *kept = is_damage ? run->damage : run->doubt;
    if (!*kept && (is_damage || mentions(words, bad_index) || mentions(words, lost_part)))
        snprintf(kept, COMPLAINT_BYTES, "%.*s", (int)strcspn(text + 2, "\r\n"), text + 2);
}

static vxl_status run_assimp(assimp_run *run, const struct aiScene **source) {
    struct aiFileIO system = {open_for_assimp, close_for_assimp, (char *)run};
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
#ifdef AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION /* later versions would turn the model as well */
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION, 1);
#endif
    /* Assimp's other steps are slow, or merge vertices and delete UVs that matter. */
    *source = aiImportFileExWithProperties(run->served_count > 0 ? run->served[0].name : run->import->path,
                                           aiProcess_Triangulate | aiProcess_ValidateDataStructure, &system,
                                           properties);
    aiReleasePropertyStore(properties);
    if (run->lacked_memory)
        return VXL_OUT_OF_MEMORY(run->import->context);
    if (*source)
        return VXL_OK;
    if (vxl_path_ends_in(aiGetErrorString(), "std::bad_alloc"))
        return VXL_FAIL(run->import->context, VXL_ERROR_MEMORY,
                        "Assimp ran out of memory on it, so it is damaged or too large");
    return VXL_FAIL(run->import->context, VXL_ERROR_DATA, "not readable as a model: %s", aiGetErrorString());
}

/* Assimp's log and its error string each belong to the whole process. In a process of our own we can listen
 * to the first; in the caller's, imports must take turns for the second. */
vxl_status vxl_assimp_open(vxl_import *import, const vxl_served_file *served, size_t count,
                           const struct aiScene **source) {
    static pthread_mutex_t error_string_lock = PTHREAD_MUTEX_INITIALIZER;
    assimp_run run = {import, served, count};
    vxl_status status = VXL_OK;
    if (import->allow) {
        const struct aiLogStream listener = {watch_log, (char *)&run};
        aiAttachLogStream(&listener);
        status = run_assimp(&run, source);
        aiDetachLogStream(&listener);
        import->allow(import->allow_user, UINT64_MAX);
    } else {
        pthread_mutex_lock(&error_string_lock);
        status = run_assimp(&run, source);
        pthread_mutex_unlock(&error_string_lock);
    }
    vxl_table_free(&run.opened);
    if (status == VXL_OK && *run.damage)
        return VXL_FAIL(import->context, VXL_ERROR_DATA, "it is damaged, and would be read only in part: %s",
                        run.damage);
    if (status == VXL_OK && *run.doubt)
        vxl_log(import->context, VXL_LOG_WARNING, "%s: Assimp skipped a fault in it: %s", import->path,
                run.doubt);
    return status;
}
