/* Assimp's row in the table of readers. */
#include "import/assimp/read.h"

#include "base/file.h"
#include "base/library.h"
#include "import/isolate.h"
#include "import/readers.h"

static bool is_collada(const vxl_import *import) {
    return vxl_path_ends_in(import->path, ".dae") || strstr(import->head, "<COLLADA");
}

#ifdef VXL_ASSIMP_FILE

vxl_status vxl_run_assimp(vxl_import *import, const vxl_assimp_job *job) {
    VXL_TRY(vxl_load_assimp(import->context));
    return vxl_run_isolated(import, &(vxl_isolated_reader){"Assimp", vxl_read_with_assimp, job});
}

/* Assimp follows the manifest of a .zae that holds several. */
static vxl_status read_zae(vxl_import *import) {
    vxl_archive *zip = NULL;
    VXL_TRY(vxl_archive_open(import->context, &import->file, &zip));
    size_t count = 0;
    for (uint32_t i = 0; i < vxl_archive_count(zip); i++)
        count += vxl_path_ends_in(vxl_archive_name(zip, i), ".dae");
    vxl_archive_close(zip);
    return count == 1 ? vxl_zip_reader.read(import) : vxl_run_assimp(import, &(vxl_assimp_job){0});
}

static vxl_status read_any(vxl_import *import) {
    if (vxl_is_zip(import->head) && vxl_path_ends_in(import->path, ".zae"))
        return read_zae(import);
    if (is_collada(import) && !vxl_is_zip(import->head))
        return vxl_read_copy(import, vxl_read_collada);
    return vxl_run_assimp(import, &(vxl_assimp_job){0});
}

#else

vxl_status vxl_run_assimp(vxl_import *import, const vxl_assimp_job *job) {
    (void)job;
    if (is_collada(import) || vxl_path_ends_in(import->path, ".zae"))
        return VXL_FAIL_WITHOUT(import->context, "COLLADA", "Assimp");
    if (vxl_path_ends_in(import->path, ".gltf") || vxl_path_ends_in(import->path, ".glb"))
        return VXL_FAIL_WITHOUT(import->context, "glTF 1", "Assimp");
    return VXL_FAIL(import->context, VXL_ERROR_DATA,
                    "only Assimp could read %s%s, and this voxelizer was built without Assimp; build it with "
                    "that, or convert the file to glTF",
                    *vxl_path_extension(import->path) ? "a " : "it", vxl_path_extension(import->path));
}

static vxl_status read_any(vxl_import *import) {
    return vxl_run_assimp(import, NULL);
}

#endif

const vxl_reader vxl_assimp_reader = {.read = read_any, .may_fork = true};
