/* A reader in a child process with limited time and memory, which hands its scene back baked. */
#pragma once

#include "import/import.h"

/* Held while Assimp runs in the caller's process: its last error belongs to the whole process, and a child
 * that was forked meanwhile could inherit one of its locks. */
void vxl_lock_assimp(void);
void vxl_unlock_assimp(void);

typedef struct vxl_isolated_reader {
    const char *name; /* for messages, such as "Assimp" */
    vxl_status (*read)(vxl_import *import, const void *argument);
    const void *argument;
} vxl_isolated_reader;

/* Runs it in a child, or in this process where the import's flags say so. Starts the import's other work. */
vxl_status vxl_run_isolated(vxl_import *import, const vxl_isolated_reader *reader);
