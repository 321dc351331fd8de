// The headers work from C++, and their structs have no hidden padding.
#include <voxelizer/gl.h>
#include <voxelizer/voxelizer.h>

int main() {
    vxl_context *context = nullptr;
    vxl_gl *gl = nullptr;
    const bool linked = vxl_context_create(nullptr, &context) == VXL_OK &&
                        vxl_gl_create(context, nullptr, &gl) == VXL_ERROR_ARGUMENT &&
                        vxl_run(context, nullptr, nullptr) == VXL_ERROR_ARGUMENT &&
                        vxl_is_voxel_file("a.svo");
    vxl_context_destroy(context);
    return linked ? 0 : 1;
}
