#include "scene/image.h"

#include "base/file.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <vxl_stb.h>

vxl_status vxl_image_decode(vxl_context *context, vxl_scene *scene, const void *data, size_t bytes,
                            uint32_t *texture) {
    int width = 0;
    int height = 0;
    int channels = 0;
    const char *reason = NULL;
    unsigned char *pixels =
        vxl_stb_decode(data, (int)vxl_min_size(bytes, INT_MAX), &width, &height, &channels, &reason);
    if (!pixels)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it cannot be decoded (%s)", reason);
    const vxl_texture_desc desc = {.struct_size = sizeof desc,
                                   .channels = (uint32_t)channels,
                                   .width = (uint32_t)width,
                                   .height = (uint32_t)height,
                                   .pixels = pixels};
    const vxl_status status = width > 0 && height > 0 ? vxl_scene_add_texture(context, scene, &desc, texture)
                                                      : VXL_FAIL(context, VXL_ERROR_DATA, "it has no pixels");
    free(pixels);
    return status;
}

vxl_status vxl_image_load(vxl_context *context, vxl_scene *scene, const char *path, uint32_t *texture) {
    int descriptor = -1;
    uint64_t bytes = 0;
    VXL_TRY(vxl_file_open(context, path, &descriptor, &bytes));
    bytes = vxl_min_size(bytes, INT_MAX);
    void *data = malloc(bytes + 1);
    vxl_status status =
        data ? vxl_file_read(context, path, descriptor, data, bytes) : VXL_OUT_OF_MEMORY(context);
    if (status == VXL_OK)
        status = vxl_image_decode(context, scene, data, bytes, texture);
    free(data);
    close(descriptor);
    return status;
}
