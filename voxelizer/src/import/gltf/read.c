/* glTF's row in the table of readers. */
#include "import/gltf/primitive.h"
#include "import/isolate.h"
#include "import/readers.h"

static vxl_status read_document(vxl_gltf *gltf) {
    VXL_TRY(vxl_import_start_other_work(gltf->import));
    gltf->import->scene->origin.metres_per_unit = 1;
    VXL_TRY(vxl_gltf_nodes(gltf));
    VXL_TRY(vxl_gltf_materials(gltf));
    VXL_TRY(vxl_gltf_meshes(gltf));
    return gltf->import->is_still ? VXL_OK : vxl_gltf_animations(gltf);
}

static vxl_status read_with_draco(vxl_import *import, const void *argument) {
    vxl_gltf *gltf = *(vxl_gltf *const *)argument;
    gltf->context = import->context; /* a child process has its own */
    return read_document(gltf);
}

/* Draco allocates whatever a damaged stream announces, so it gets a process with limits. */
static vxl_status read_version_2(vxl_gltf *gltf) {
    return vxl_gltf_needs_draco(gltf)
               ? vxl_run_isolated(gltf->import, &(vxl_isolated_reader){"Draco", read_with_draco, &gltf})
               : read_document(gltf);
}

static vxl_status read_gltf(vxl_import *import) {
    const bool starts_blank = vxl_skip_space(import->head) == import->head + VXL_HEAD_BYTES;
    if (!vxl_gltf_has_signature(import) && !starts_blank)
        return VXL_FAIL(import->context, VXL_ERROR_DATA,
                        "not readable as glTF: it starts with neither JSON nor a GLB's header");
    vxl_gltf gltf;
    vxl_status status = vxl_gltf_open(import, &gltf);
    const bool is_version_1 = status == VXL_OK && !gltf.root;
    if (status == VXL_OK && !is_version_1)
        status = read_version_2(&gltf);
    vxl_gltf_close(&gltf);
    return is_version_1 ? vxl_assimp_reader.read(import) : status;
}

const vxl_reader vxl_gltf_reader = {VXL_NAMES(".gltf", ".glb"), vxl_gltf_has_signature, read_gltf,
                                    .may_fork = true};
