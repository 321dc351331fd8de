/* Signals, as a program that writes files wants them. */
#pragma once

/* For SIGINT, SIGTERM and SIGHUP. One that is ignored, as under nohup, stays so. */
void handle_stop_signals(void (*handler)(int));
/* A closed pipe or a limit on file size then makes the write fail, which can be reported. */
void ignore_write_signals(void);
