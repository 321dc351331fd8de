/* A .zip that holds one model, as download sites give it. */
#include "base/file.h"
#include "import/readers.h"

enum { MOST_NAMES_SHOWN = 4, MOST_RANKS = 64 };

/* If a model comes in several formats, the earliest here is read. The usual extension of any other reader
 * ranks after these. */
static const char *const model_extensions[] = {
    ".vxb",  ".vxb.gz", ".glb", ".gltf",    ".vrm", ".fbx", ".obj", ".dae", ".zae", ".3mf", ".ply",
    ".ifc",  ".ifczip", ".amf", ".x3d",     ".3ds", ".lwo", ".off", ".stl", ".ase", ".ac",  ".b3d",
    ".ms3d", ".md2",    ".md3", ".md5mesh", ".iqm", ".pmx", ".smd", ".x",   ".dxf", NULL};

/* These count only if the archive has no model of those kinds. They often come beside an export, and under
 * another name. */
static const char *const fallback_extensions[] = {".zip",  ".blend", ".usd", ".usda", ".usdc", ".usdz",
                                                  ".step", ".stp",   ".7z",  ".rar",  ".las",  ".laz",
                                                  ".pcd",  ".xyz",   ".pts", NULL};

/* The members that have one of some extensions. */
typedef struct candidates {
    size_t count;
    const char *first[MOST_NAMES_SHOWN];
    const char *best;
    size_t best_rank, stem_length;
    uint64_t ranks;     /* a bit for each extension that one of them has */
    bool are_different; /* they are not just one model in several formats */
} candidates;

static const char *file_name(const char *path) {
    return path + vxl_path_folder_length(path);
}

static void add_candidate(candidates *found, const char *path, size_t rank, size_t stem_length) {
    if (found->count < MOST_NAMES_SHOWN)
        found->first[found->count] = path;
    if (found->count++ > 0)
        found->are_different |= (found->ranks >> rank & 1) || stem_length != found->stem_length ||
                                vxl_strncasecmp(file_name(path), file_name(found->best), stem_length) != 0;
    if (!found->best || rank < found->best_rank) {
        found->best = path;
        found->best_rank = rank;
    }
    found->stem_length = stem_length;
    found->ranks |= UINT64_C(1) << rank;
}

static candidates find_candidates(const vxl_texts *paths, const char *const *extensions) {
    candidates found = {0};
    for (size_t i = 0; i < paths->count; i++) {
        for (size_t rank = 0; extensions[rank]; rank++) {
            if (vxl_path_ends_in(paths->at[i], extensions[rank]))
                add_candidate(&found, paths->at[i], rank,
                              strlen(file_name(paths->at[i])) - strlen(extensions[rank]));
        }
    }
    return found;
}

static candidates find_models(const vxl_texts *paths) {
    const char *extensions[MOST_RANKS + 1] = {NULL};
    memcpy(extensions, model_extensions, sizeof model_extensions);
    size_t count = VXL_COUNT_OF(model_extensions) - 1;
    for (const vxl_reader *const *row = vxl_readers; *row && count < MOST_RANKS; row++) {
        const char *const *own = (*row)->extensions;
        if (own && !vxl_is_listed(*own, extensions) && !vxl_is_listed(*own, fallback_extensions))
            extensions[count++] = *own;
    }
    const candidates found = find_candidates(paths, extensions);
    return found.count > 0 ? found : find_candidates(paths, fallback_extensions);
}

static vxl_status refuse_several(vxl_context *context, const candidates *found, size_t root_length) {
    vxl_set_message(context, "it holds %zu models: %s", found->count, found->first[0] + root_length);
    for (size_t i = 1; i < vxl_min_size(found->count, MOST_NAMES_SHOWN); i++)
        vxl_set_message(context, "%s, %s", context->message, found->first[i] + root_length);
    return VXL_FAIL(context, VXL_ERROR_DATA, "%s%s; unpack it, and name the one that you want",
                    context->message, found->count > MOST_NAMES_SHOWN ? " and others" : "");
}

/* Reads a member as the model. The import keeps the member's path, which messages then give. */
static vxl_status read_member(vxl_import *import, const char *path) {
    vxl_open_archive *archive = import->archives;
    const vxl_input whole = import->file;
    VXL_TRY(vxl_archive_unpack(import->context, archive, path, &archive->model));
    import->path = path;
    import->allowed.model = NULL;
    import->file = archive->model;
    const vxl_status status = vxl_read_model(import);
    import->file = whole;
    return status;
}

/* Browsers save a 3MF as a .zip. A slicer's project may have other models as attachments. */
static bool is_3mf(const vxl_open_archive *archive) {
    return vxl_archive_find(archive->zip, "3D/3dmodel.model") != VXL_ABSENT ||
           (vxl_archive_find(archive->zip, "_rels/.rels") != VXL_ABSENT &&
            find_candidates(&archive->members.paths, VXL_NAMES(".model")).count > 0);
}

static vxl_status read_zip(vxl_import *import) {
    vxl_context *context = import->context;
    if (import->archives && import->archives->outer)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "it lies more than two archives deep; unpack it");
    VXL_TRY(vxl_archives_open(context, &import->file, &import->archives));
    const vxl_open_archive *archive = import->archives;
    if (is_3mf(archive)) {
        VXL_TRY(vxl_import_start_other_work(import));
        return vxl_3mf_reader.read(import);
    }
    const size_t root_length = strlen(archive->root);
    const candidates found = find_models(&archive->members.paths);
    if (found.count == 0)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "it holds no model in a common format; unpack it, and name the model");
    if (found.are_different)
        return refuse_several(context, &found, root_length);
    if (found.count > 1)
        VXL_NOTE(import, "it holds its model in %zu formats, of which %s is read", found.count,
                 found.best + root_length);
    return read_member(import, found.best);
}

/* A zipped format of its own is left to its reader. */
static bool has_signature(const vxl_import *import) {
    return vxl_is_zip(import->head) &&
           !vxl_matches_any(import->path, vxl_path_ends_in,
                            VXL_NAMES(".amf", ".ifczip", ".pk3", ".usdz", ".zae"));
}

const vxl_reader vxl_zip_reader = {VXL_NAMES(".zip", ".kmz"), has_signature, read_zip, .may_fork = true};
