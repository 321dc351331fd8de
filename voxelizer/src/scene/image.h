/* Image files as textures. */
#pragma once

#include "scene/scene.h"

/* Both give the id that vxl_scene_add_texture() gives. An image that cannot be used is VXL_ERROR_FILE or
 * VXL_ERROR_DATA. */
vxl_status vxl_image_load(vxl_context *context, vxl_scene *scene, const char *path, uint32_t *texture);
vxl_status vxl_image_decode(vxl_context *context, vxl_scene *scene, const void *data, size_t bytes,
                            uint32_t *texture);
