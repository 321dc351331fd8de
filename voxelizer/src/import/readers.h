/* The table of readers: one for each format of model, and Assimp for the rest. */
#pragma once

#include "import/import.h"

/* A row NAME stands for `const vxl_reader vxl_NAME_reader`, which the reader's own file defines. Signatures
 * are tried in this order, and Assimp gets the files that no other reader claims. */
/* clang-format off */
#define VXL_READERS(X)                                                                                       \
    X(baked) X(obj) X(ply) X(stl) X(off) X(gltf) X(fbx) X(3mf) X(ifc) X(zip) X(las) X(pcd) X(xyz)            \
    X(usd) X(step) X(other_archive) X(other_scan) X(assimp)
/* clang-format on */

/* A reader sets one of `read`, `read_copy` and `refusal`. Its messages leave out the model's name. */
typedef struct vxl_reader {
    const char *const *extensions; /* from VXL_NAMES(), the usual one first */
    /* Whether the import's `head` starts as this format does. NULL if the format has no signature. */
    bool (*has_signature)(const vxl_import *import);
    /* Fills the import's empty scene from its `file`. */
    vxl_status (*read)(vxl_import *import);
    /* Fills the scene from a copy of the whole file, which it may change, replace or release. */
    vxl_status (*read_copy)(vxl_import *import, vxl_mapping *file);
    const char *refusal; /* the error message for a format that is recognized but not read */
    /* The reader may start a process, so it calls vxl_import_start_other_work() itself after that. */
    bool may_fork;
    /* Files of other formats have its extensions too, as with .txt, so their signatures go first. */
    bool has_common_names;
} vxl_reader;

#define VXL_DECLARE_READER(name) extern const vxl_reader vxl_##name##_reader;
VXL_READERS(VXL_DECLARE_READER)
extern const vxl_reader *const vxl_readers[]; /* ends in NULL */

/* Reads `file` with the reader that its name and first bytes call for, and poses the scene as saved. */
vxl_status vxl_read_model(vxl_import *import);
/* Given a reader's status, checks that no file changed while it was read, and poses the scene. */
vxl_status vxl_finish_reading(vxl_import *import, vxl_status status);
/* Copies the import's file into memory, and calls `read` with the copy. */
vxl_status vxl_read_copy(vxl_import *import, vxl_status (*read)(vxl_import *import, vxl_mapping *file));
