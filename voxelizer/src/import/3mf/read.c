#include "import/readers.h"

static vxl_status read_3mf(vxl_import *import) {
    return vxl_assimp_reader.read(import);
}

const vxl_reader vxl_3mf_reader = {VXL_EXTENSIONS(".3mf"), NULL, read_3mf, .may_fork = true};
