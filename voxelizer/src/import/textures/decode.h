/* From images to one texture, a few rows at a time. */
#pragma once

#include "import/textures/plan.h"

/* Reads only the header. VXL_ERROR_FILE and VXL_ERROR_DATA mean that the image is of no use. */
vxl_status vxl_image_measure(const vxl_import *import, vxl_image *image);

typedef struct vxl_texture_task {
    const vxl_import *import;
    vxl_context *context; /* the thread's own */
    const vxl_recipe *recipe;
    uint32_t texture; /* which has its room in the scene */
    /* Told the number of texels that have been read since the last call. Any failure ends the decoding. */
    vxl_status (*advance)(void *user, uint64_t texels);
    void *user;
    uint32_t image; /* the one being read, and so the one that failed */
} vxl_texture_task;

/* Any thread may call it. Each image is stretched over the texture, and the mask only lowers the alpha. */
vxl_status vxl_decode_texture(vxl_texture_task *task);

/* The most that decoding it takes beside the texture itself. Some images cannot be read a few rows at a time,
 * so it counts each as whole. */
uint64_t vxl_bytes_to_decode(const vxl_import *import, const vxl_recipe *recipe);
