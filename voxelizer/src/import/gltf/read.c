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

static vxl_status open_and_read(vxl_import *import) {
    vxl_gltf gltf;
    vxl_status status = vxl_gltf_open(import, &gltf);
    if (status == VXL_OK && gltf.root)
        status = read_document(&gltf);
    vxl_gltf_close(&gltf);
    return status;
}

/* Draco allocates whatever a damaged stream announces, so it gets a process with limits. */
static vxl_status read_gltf(vxl_import *import) {
    if (!vxl_gltf_has_signature(import))
        return VXL_FAIL(import->context, VXL_ERROR_DATA,
                        "not readable as glTF: it starts with neither JSON nor a GLB's header");
    vxl_gltf gltf;
    vxl_status status = vxl_gltf_open(import, &gltf);
    const bool is_version_1 = status == VXL_OK && !gltf.root;
    const bool needs_draco = status == VXL_OK && vxl_gltf_needs_draco(&gltf);
    if (status == VXL_OK && !is_version_1 && !needs_draco)
        status = read_document(&gltf);
    vxl_gltf_close(&gltf);
    if (is_version_1)
        return vxl_assimp_reader.read(import);
    return needs_draco ? vxl_read_isolated(import, open_and_read) : status;
}

const vxl_reader vxl_gltf_reader = {VXL_EXTENSIONS(".gltf", ".glb"), vxl_gltf_has_signature, read_gltf,
                                    .may_fork = true};
