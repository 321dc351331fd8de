/* Connections can make a small file use one cluster or blend shape over and over. So the numbers that are
 * read for deformers are limited to as many as the file could hold, and some more for each vertex that is
 * made. */
#include "import/fbx/fbx.h"

enum { NUMBERS_IN_BYTE = 256 }; /* about what deflate can reach with integers */

vxl_status vxl_fbx_count_deformer_numbers(vxl_fbx *fbx, uint64_t count) {
    fbx->deformer_numbers += count;
    if (fbx->deformer_numbers >
        NUMBERS_IN_BYTE * (uint64_t)fbx->document.file->bytes + fbx->numbers_for_vertices)
        return VXL_FAIL(
            fbx->context, VXL_ERROR_LIMIT,
            "it uses the same skin weights or blend shapes over and over, and would take too long; "
            "export it again");
    return VXL_OK;
}

void vxl_fbx_allow_deformer_numbers(vxl_fbx *fbx, const vxl_fbx_geometry *geometry) {
    enum { FOR_SKIN = 128, FOR_SHAPE = 5 };
    fbx->numbers_for_vertices +=
        geometry->vertex_count * (FOR_SKIN + FOR_SHAPE * (uint64_t)geometry->shape_count);
}

vxl_status vxl_fbx_read_deformer_array(vxl_fbx *fbx, vxl_fbx_array *array) {
    VXL_TRY(vxl_fbx_read_array(&fbx->document, array));
    return vxl_fbx_count_deformer_numbers(fbx, array->count);
}
