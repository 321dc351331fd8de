/* Running Assimp, and judging what it reports. */
#include "base/file.h"
#include "import/assimp/assimp.h"
#include "import/isolate.h"

#include <assimp/commonMetaData.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <stdio.h>

struct vxl_assimp_functions vxl_assimp;
static vxl_library library = {VXL_ASSIMP_FILE, VXL_ASSIMP_FUNCTIONS(VXL_FUNCTION_NAME), &vxl_assimp};

vxl_status vxl_load_assimp(vxl_context *context) {
    return vxl_library_load(context, &library);
}

enum { COMPLAINT_BYTES = 256 };

typedef struct assimp_run {
    vxl_assimp_files files;
    char damage[COMPLAINT_BYTES],
        doubt[COMPLAINT_BYTES]; /* the first in its log: about faces, and about the rest */
} assimp_run;

static bool mentions(const char *text, const char *const *signs) {
    while (*signs && !vxl_strcasestr(text, *signs))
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

static vxl_status run_assimp(vxl_assimp_files *files, const struct aiScene **theirs) {
    vxl_context *context = files->import->context;
    struct aiFileIO system = vxl_assimp_file_system(files);
    struct aiPropertyStore *properties = vxl_assimp.aiCreatePropertyStore();
    vxl_assimp.aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    /* Assimp's other steps are slow, or merge vertices and delete UVs that matter. */
    *theirs = vxl_assimp.aiImportFileExWithProperties(
        files->model_name, aiProcess_Triangulate | aiProcess_ValidateDataStructure, &system, properties);
    vxl_assimp.aiReleasePropertyStore(properties);
    if (files->lacked_memory)
        return VXL_OUT_OF_MEMORY(context);
    if (*files->outside && (!*theirs || (*theirs)->mNumMeshes == 0))
        return VXL_FAIL(context, VXL_ERROR_FILE, "it needs %s, which " VXL_IS_OUTSIDE, files->outside);
    if (*files->outside)
        VXL_WARN(files->import, "%s is left out: it " VXL_IS_OUTSIDE, files->outside);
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
    vxl_import *import = run->files.import;
    vxl_status status = VXL_OK;
    if (import->allow) {
        const struct aiLogStream listener = {watch_log, (char *)run};
        vxl_assimp.aiAttachLogStream(&listener);
        status = run_assimp(&run->files, theirs);
        vxl_assimp.aiDetachLogStream(&listener);
        import->allow(UINT64_MAX);
    } else {
        vxl_lock_assimp();
        status = run_assimp(&run->files, theirs);
        vxl_unlock_assimp();
    }
    vxl_table_free(&run->files.opened);
    return status;
}

vxl_status vxl_assimp_open(vxl_import *import, vxl_assimp_result *result) {
    const vxl_assimp_job *job = result->job;
    assimp_run run = {{import, import->path, import->file}};
    char name[VXL_PATH_BYTES];
    if (job->text) {
        snprintf(name, sizeof name, "%.*s%s", VXL_PATH_BYTES - 16, import->path, job->extension);
        run.files =
            (vxl_assimp_files){import, name, vxl_input_from_memory(import->path, job->text, job->bytes)};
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
