/* The table of readers: one for each format of model, and Assimp for the rest. */
#pragma once

#include "import/import.h"

typedef struct vxl_reader {
    const char *const *extensions; /* with their dots; the list ends in NULL */
    /* Whether the import's `head` is that of this format. NULL if the format has no signature. */
    bool (*has_signature)(const vxl_import *import);
    /* From the import's `file` into its empty scene. Its messages leave out the model's name. */
    vxl_status (*read)(vxl_import *import);
    /* It may start a process, and so calls vxl_import_start_other_work() itself once it knows. */
    bool may_fork;
} vxl_reader;

#define VXL_EXTENSIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

extern const vxl_reader vxl_3mf_reader, vxl_assimp_reader, vxl_baked_reader, vxl_fbx_reader, vxl_gltf_reader,
    vxl_ifc_reader, vxl_obj_reader, vxl_off_reader, vxl_ply_reader, vxl_stl_reader, vxl_zip_reader;
/* These only refuse their files. */
extern const vxl_reader vxl_other_archive_reader, vxl_step_reader, vxl_usd_reader;

/* Reads the import's `file` with the reader that its name and its first bytes call for, and poses the scene
 * as it was saved. */
vxl_status vxl_read_model(vxl_import *import);
/* What follows a reader, given its status. */
vxl_status vxl_finish_reading(vxl_import *import, vxl_status status);

/* For a reader that parses a copy of the whole file, which it may replace or release. */
vxl_status vxl_read_copy(vxl_import *import, vxl_status (*read)(vxl_import *import, vxl_mapping *file));
