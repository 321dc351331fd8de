/* Running Assimp, serving its files, and judging what it reports. */
#include "base/file.h"
#include "import/assimp/assimp.h"
#include "import/isolate.h"

#include <assimp/commonMetaData.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <stdio.h>

enum { BUFFER_BYTES = 4096, COMPLAINT_BYTES = 256 };

typedef struct assimp_run {
    vxl_import *import;
    const char *model_name; /* by which Assimp asks for `model` */
    vxl_input model;
    vxl_table opened;
    uint64_t bytes_opened;
    bool lacked_memory;           /* while opening a file, which Assimp may then go without */
    char outside[VXL_PATH_BYTES]; /* the first name that is outside the allowed folders, or "" */
    char damage[COMPLAINT_BYTES]; /* the first complaint in its log about faces */
    char doubt[COMPLAINT_BYTES];  /* the first about the rest */
} assimp_run;

/* Assimp's files are opened by us, so that a model can name only those that it may, and never a pipe, on
 * which Assimp would wait for ever. */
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
static void keep_track_of_lost(assimp_run *run, const char *name, const vxl_location *found) {
    const char *lost_file = run->outside + vxl_path_folder_length(run->outside);
    if (found->path && vxl_path_ends_in(found->path, lost_file))
        *run->outside = '\0';
    /* MD3's reader guesses where a game would keep a shader script. The model does not name it. */
    if (!found->path && found->is_outside && !*run->outside && !vxl_path_ends_in(name, ".shader"))
        snprintf(run->outside, sizeof run->outside, "%s", name);
}

/* Assimp gives a name either as the model has it, or after the model's folder. */
static vxl_status open_named(assimp_run *run, const char *path, open_file *file) {
    if (strcmp(path, run->model_name) == 0) {
        file->input = run->model;
        return VXL_OK;
    }
    vxl_import *import = run->import;
    const size_t folder = vxl_path_folder_length(import->path);
    const char *name = folder > 0 && strncmp(path, import->path, folder) == 0
                           ? path + folder + strspn(path + folder, "/")
                           : path;
    vxl_location found;
    VXL_TRY(vxl_import_locate(import, &(vxl_reference){name, false, import->path}, &found));
    keep_track_of_lost(run, name, &found);
    const vxl_status status =
        found.path ? vxl_import_open(import, NULL, found.path, &file->input) : VXL_ERROR_FILE;
    if (status == VXL_OK)
        file->own_path = found.path;
    else
        free(found.path);
    return status;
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
    assimp_run *run = (assimp_run *)system->UserData;
    if (mode[0] != 'r')
        return NULL;
    open_file *file = calloc(1, sizeof *file);
    const vxl_status status = file ? open_named(run, path, file) : VXL_ERROR_MEMORY;
    if (status != VXL_OK) {
        run->lacked_memory |= status == VXL_ERROR_MEMORY;
        close_for_assimp(system, (struct aiFile *)file);
        return NULL;
    }
    file->calls = (struct aiFile){
        .ReadProc = read_file, .TellProc = tell_file, .FileSizeProc = size_of_file, .SeekProc = seek_file};
    if (run->import->allow && vxl_table_get(&run->opened, path, strlen(path)) == VXL_ABSENT &&
        vxl_table_set(NULL, &run->opened, path, strlen(path), 0) == VXL_OK)
        run->import->allow(run->bytes_opened += file->input.bytes);
    return &file->calls;
}

struct vxl_assimp_functions vxl_assimp;
static vxl_library library = {VXL_ASSIMP_FILE, VXL_ASSIMP_FUNCTIONS(VXL_FUNCTION_NAME), &vxl_assimp};

vxl_status vxl_load_assimp(vxl_context *context) {
    return vxl_library_load(context, &library);
}

static bool contains(const char *text, const char *sign) {
    return vxl_strcasestr(text, sign);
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
        vxl_matches_any(words, contains, early_end) ||
        (vxl_matches_any(words, contains, bad_index) && !vxl_matches_any(words, contains, not_the_faces));
    char *kept = is_damage ? run->damage : run->doubt;
    if (!*kept && (is_damage || vxl_matches_any(words, contains, bad_index) ||
                   vxl_matches_any(words, contains, lost_part)))
        snprintf(kept, COMPLAINT_BYTES, "%.*s", (int)strcspn(text + 2, "\r\n"), text + 2);
}

static vxl_status run_assimp(assimp_run *run, const struct aiScene **theirs) {
    vxl_context *context = run->import->context;
    struct aiFileIO system = {open_for_assimp, close_for_assimp, (char *)run};
    struct aiPropertyStore *properties = vxl_assimp.aiCreatePropertyStore();
    vxl_assimp.aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    /* Assimp's other steps are slow, or merge vertices and delete UVs that matter. */
    *theirs = vxl_assimp.aiImportFileExWithProperties(
        run->model_name, aiProcess_Triangulate | aiProcess_ValidateDataStructure, &system, properties);
    vxl_assimp.aiReleasePropertyStore(properties);
    if (run->lacked_memory)
        return VXL_OUT_OF_MEMORY(context);
    if (*run->outside && (!*theirs || (*theirs)->mNumMeshes == 0))
        return VXL_FAIL(context, VXL_ERROR_FILE, "it needs %s, which " VXL_IS_OUTSIDE, run->outside);
    if (*run->outside)
        VXL_WARN(run->import, "%s is left out: it " VXL_IS_OUTSIDE, run->outside);
    if (*theirs)
        return VXL_OK;
    if (vxl_path_ends_in(vxl_assimp.aiGetErrorString(), "std::bad_alloc"))
        return VXL_FAIL(context, VXL_ERROR_MEMORY,
                        "Assimp ran out of memory on it, so it is damaged or too large");
    return VXL_FAIL(context, VXL_ERROR_DATA, "not readable as a model: %s", vxl_assimp.aiGetErrorString());
}

static const char *importer_of(const struct aiScene *theirs) {
    const struct aiMetadata *facts = theirs->mMetaData;
    for (unsigned i = 0; facts && i < facts->mNumProperties; i++) {
        if (strcmp(facts->mKeys[i].data, AI_METADATA_SOURCE_FORMAT) == 0 &&
            facts->mValues[i].mType == AI_AISTRING)
            return ((const struct aiString *)facts->mValues[i].mData)->data;
    }
    return "";
}

/* Assimp looks deeper into a file than our signatures do. Its result for these formats would not be ours. */
static vxl_status refuse_our_formats(vxl_context *context, const vxl_assimp_result *result) {
    static const struct {
        const char *importer, *format, *extension;
    } ours[] = {{"FBX", "FBX", ".fbx"},
                {"3mf", "3MF", ".3mf"},
                {"glTF2", "glTF 2", ".gltf or .glb"},
                {"(STL)", "STL", ".stl"},
                {"(IFC)", "IFC", ".ifc"}};
    for (size_t i = 0; i < VXL_COUNT_OF(ours) && !result->job->text; i++) {
        if (strstr(result->importer, ours[i].importer))
            return VXL_FAIL(context, VXL_ERROR_DATA, "it seems to be %s; give it a name that ends in %s",
                            ours[i].format, ours[i].extension);
    }
    return VXL_OK;
}

/* Assimp's log and its error string each belong to the whole process. In a process of our own we can listen
 * to the first; in the caller's, imports must take turns for the second. */
static vxl_status run_and_listen(assimp_run *run, const struct aiScene **theirs) {
    vxl_import *import = run->import;
    vxl_status status = VXL_OK;
    if (import->allow) {
        const struct aiLogStream listener = {watch_log, (char *)run};
        vxl_assimp.aiAttachLogStream(&listener);
        status = run_assimp(run, theirs);
        vxl_assimp.aiDetachLogStream(&listener);
        import->allow(UINT64_MAX);
    } else {
        vxl_lock_foreign_code();
        status = run_assimp(run, theirs);
        vxl_unlock_foreign_code();
    }
    vxl_table_free(&run->opened);
    return status;
}

vxl_status vxl_assimp_open(vxl_import *import, vxl_assimp_result *result) {
    const vxl_assimp_job *job = result->job;
    assimp_run run = {import, import->path, import->file};
    char name[VXL_PATH_BYTES];
    if (job->text) {
        snprintf(name, sizeof name, "%.*s%s", VXL_PATH_BYTES - 16, import->path, job->extension);
        run = (assimp_run){import, name, vxl_input_from_memory(import->path, job->text, job->bytes)};
    }
    VXL_TRY(run_and_listen(&run, &result->scene));
    result->importer = importer_of(result->scene);
    result->is_collada = strstr(result->importer, "Collada");
    result->is_ifc = strstr(result->importer, "(IFC)");
    VXL_TRY(refuse_our_formats(import->context, result));
    if (*run.damage)
        return VXL_FAIL(import->context, VXL_ERROR_DATA, "it is damaged, and would be read only in part: %s",
                        run.damage);
    if (*run.doubt)
        VXL_WARN(import, "Assimp skipped a fault in it: %s", run.doubt);
    return VXL_OK;
}
