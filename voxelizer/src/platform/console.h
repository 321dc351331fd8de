/* Signals and the terminal. These belong to a whole program, so the library itself never calls them. */
#pragma once

#include <stdbool.h>

/* Handles Ctrl-C and other requests to stop. A signal that is ignored, as under nohup, stays so. */
void vxl_handle_stop_signals(void (*handler)(int));
/* A closed pipe or a limit on file size then makes the write fail, which can be reported. */
void vxl_ignore_write_signals(void);

bool vxl_stderr_is_terminal(void);
