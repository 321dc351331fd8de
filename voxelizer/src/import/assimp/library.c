#include "import/assimp/assimp.h"

struct vxl_assimp_functions vxl_assimp;
static vxl_library library = {VXL_ASSIMP_FILE, VXL_ASSIMP_FUNCTIONS(VXL_FUNCTION_NAME), &vxl_assimp};

vxl_status vxl_load_assimp(vxl_context *context) {
    return vxl_library_load(context, &library);
}
