/* The file system that Assimp sees. */
#pragma once

#include "import/assimp/assimp.h"

#include <assimp/cfileio.h>

/* Set the first three, and zero the rest. Free `opened` afterwards. */
typedef struct vxl_assimp_files {
    vxl_import *import;
    const char *model_name; /* by which Assimp asks for `model` */
    vxl_input model;
    vxl_table opened;
    uint64_t bytes_opened;
    bool lacked_memory;     /* to open a file, which Assimp may then go without */
    char outside[PATH_MAX]; /* the first name that was lost by being outside the allowed folders, or "" */
} vxl_assimp_files;

struct aiFileIO vxl_assimp_file_system(vxl_assimp_files *files);
