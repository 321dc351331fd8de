#include "import/readers.h"

static vxl_status read_ifc(vxl_import *import) {
    return vxl_assimp_reader.read(import);
}

const vxl_reader vxl_ifc_reader = {VXL_EXTENSIONS(".ifc"), NULL, read_ifc, .may_fork = true};
