#include "import/readers.h"

static vxl_status read_fbx(vxl_import *import) {
    return vxl_assimp_reader.read(import);
}

const vxl_reader vxl_fbx_reader = {VXL_EXTENSIONS(".fbx"), NULL, read_fbx, .may_fork = true};
