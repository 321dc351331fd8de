/* Assimp's row in the table of readers. */
#include "import/assimp/assimp.h"
#include "import/isolate.h"
#include "import/readers.h"

static vxl_status read_isolated(vxl_import *import) {
    return vxl_read_isolated(import, vxl_read_with_assimp);
}

const vxl_reader vxl_assimp_reader = {.read = read_isolated, .may_fork = true};
