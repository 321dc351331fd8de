/* Runs a reader in a child process with limited time and memory. The scene comes back in baked form. */
#pragma once

#include "import/import.h"
#include "platform/process.h"

typedef struct vxl_isolated_reader {
    const char *name; /* for messages, such as "Assimp" */
    vxl_status (*read)(vxl_import *import,
                       const void *argument); /* in a child, `import->context` is a new one */
    const void *argument;
} vxl_isolated_reader;

/* Runs the reader in a child, unless the flags ask for this process. Starts the import's other work. */
vxl_status vxl_run_isolated(vxl_import *import, const vxl_isolated_reader *reader);

/* Fails with the reason why a child that ran the named library ended before its result. */
vxl_status vxl_explain_death(vxl_context *context, const char *name, vxl_process_end end);
