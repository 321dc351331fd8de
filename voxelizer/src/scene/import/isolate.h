/* A reader in a child process with limited time and memory, which hands its scene back baked. */
#pragma once

#include "scene/import/import.h"

#include <sys/types.h>

typedef struct vxl_child {
    pid_t process;
    int pipe;
} vxl_child;

/* Held while Assimp runs in the caller's process: its last error belongs to the whole process, and a child
 * that was forked meanwhile could inherit one of its locks. */
void vxl_lock_assimp(void);
void vxl_unlock_assimp(void);

/* The child runs `read` on its copy of `import`. If this succeeds, vxl_child_end() must follow. */
vxl_status vxl_child_start(vxl_import *import, vxl_status (*read)(vxl_import *), vxl_child *child);
/* With VXL_OK, passes the child's messages on and takes its scene into the empty one of `import`. Otherwise
 * only ends it. Returns the final status. */
vxl_status vxl_child_end(vxl_import *import, vxl_child *child, vxl_status status);
