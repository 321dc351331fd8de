/* Running another program in a private temporary folder. */
#pragma once

#include "base/mapping.h"

#include <limits.h>
#include <sys/types.h>

/* Looks in the folders of PATH. A relative one is passed over: it would depend on where the job is run. */
bool vxl_find_program(const char *name, char path[PATH_MAX]);

typedef struct vxl_workspace {
    char folder[PATH_MAX - NAME_MAX];
    pid_t process; /* 0 unless a program runs there */
    pid_t cleaner; /* waits to do what closing does, in case this process dies first */
    int socket;    /* tells the cleaner each new `process`, and by closing, that this process has died */
} vxl_workspace;

/* The file in a workspace that gets all that its program prints. */
#define VXL_PROGRAM_LOG "log"

typedef struct vxl_program_limits {
    double seconds, bytes; /* of processor time, and of memory */
} vxl_program_limits;

/* Under TMPDIR. If this succeeds, close it: that ends its program, and removes it with its files. */
vxl_status vxl_workspace_open(vxl_context *context, vxl_workspace *workspace);
void vxl_workspace_close(vxl_workspace *workspace);

/* A file of these two parts. */
vxl_status vxl_workspace_write(vxl_context *context, const vxl_workspace *workspace, const char *name,
                               const char *const parts[2], const size_t bytes[2]);
vxl_status vxl_workspace_read(vxl_context *context, const vxl_workspace *workspace, const char *name,
                              vxl_mapping *copy);

/* `arguments` starts with the program's whole path, and ends in NULL. It dies with the calling thread. */
vxl_status vxl_workspace_start(vxl_context *context, vxl_workspace *workspace, const char *const *arguments,
                               vxl_program_limits limits);
/* It can be cancelled. `outcome` is as waitpid() gives it, or 0 if the caller's process reaps its children.
 */
vxl_status vxl_workspace_wait(vxl_context *context, vxl_workspace *workspace, int *outcome);
