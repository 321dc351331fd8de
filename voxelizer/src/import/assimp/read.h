/* Reading a model with Assimp. A build without Assimp has these calls too, and refuses the file. */
#pragma once

#include "import/import.h"

#ifdef VXL_ASSIMP_FILE
#define VXL_HAS_ASSIMP true
#else
#define VXL_HAS_ASSIMP false
#endif

/* An <image> of a COLLADA file. */
typedef struct vxl_collada_image {
    VXL_LIST(char) id, uri; /* each ends in a zero */
    vxl_bytes data;         /* if it is embedded */
} vxl_collada_image;

/* The text that Assimp gets calls an image's file by this letter and the image's number. */
#define VXL_COLLADA_IMAGE_MARK '@'

/* What to give Assimp. If this is zeroed, Assimp reads the import's file as it is. */
typedef struct vxl_assimp_job {
    const char *text; /* read in place of that file */
    size_t bytes;
    const char *extension; /* of the text's format */
    double metres;         /* for IFC, the metres in its unit of length, or 0 */
    const vxl_collada_image *images;
    size_t image_count;
} vxl_assimp_job;

/* read.c. Loads Assimp, and runs the job in a child process if the import's flags allow that. */
vxl_status vxl_run_assimp(vxl_import *import, const vxl_assimp_job *job);

/* Whether vxl_run_assimp() failed on the file's content and left the scene empty, so that another way may be
 * tried. */
static inline bool vxl_assimp_gave_up(const vxl_import *import, vxl_status status) {
    return status == VXL_ERROR_DATA && import->scene->nodes.count == 0;
}

/* These exist only in a build with Assimp, in open.c, scene.c and collada.c. */
vxl_status vxl_load_assimp(vxl_context *context);
vxl_status vxl_read_with_assimp(vxl_import *import, const void *job);
vxl_status vxl_read_collada(vxl_import *import, vxl_mapping *file);
