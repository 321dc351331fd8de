/* A reader in a child process with limited time and memory, which hands its scene back baked. */
#pragma once

#include "import/import.h"

/* Held while Assimp runs in the caller's process: its last error belongs to the whole process, and a child
 * that was forked meanwhile could inherit one of its locks. */
void vxl_lock_assimp(void);
void vxl_unlock_assimp(void);

/* Runs `read` in a child, or in this process where the import's flags say so. Starts the import's other work.
 */
vxl_status vxl_read_isolated(vxl_import *import, vxl_status (*read)(vxl_import *import));
