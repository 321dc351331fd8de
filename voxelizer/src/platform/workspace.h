/* Running another program in a private temporary folder, which is removed even if this process is killed. */
#pragma once

#include "platform/path.h"
#include "platform/process.h"

/* Looks in the folders of PATH. A relative one is passed over: it would depend on where the job is run. */
bool vxl_find_program(const char *name, char path[VXL_PATH_BYTES]);
/* TMPDIR, or else the system's folder for temporary files. */
const char *vxl_temporary_folder(void);

typedef struct vxl_workspace {
    char folder[VXL_PATH_BYTES - VXL_MOST_NAME_BYTES];
    intptr_t process; /* 0 unless a program runs there */
    intptr_t cleaner; /* a process that does what closing does, if this one dies first */
    vxl_file socket;  /* tells the cleaner each new `process`, and by closing, that this process has died */
} vxl_workspace;

/* The file in a workspace that gets all that its program prints. */
#define VXL_PROGRAM_LOG "log"

/* If it fails, `folder` is empty if that could not be made; otherwise no process could be started. If it
 * succeeds, close it: that ends its program, and removes the folder with its files. */
bool vxl_workspace_open(vxl_workspace *workspace);
void vxl_workspace_close(vxl_workspace *workspace);

/* `arguments` starts with the program's whole path, and ends in NULL. The program dies with the calling
 * thread. */
bool vxl_workspace_start(vxl_workspace *workspace, const char *const *arguments, vxl_process_limits limits);
/* Returns whether the program has ended. If it has not, this sleeps for a moment first. */
bool vxl_workspace_wait(vxl_workspace *workspace, vxl_process_end *end);
