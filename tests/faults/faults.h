/* Makes the C library fail on cue. A test links it, or preloads it into a program with FAULT=KIND:TURN.
 * With TRACE_DISK set, each sync and each rename is a line on standard error. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum fault_kind {
    FAULT_NONE,
    FAULT_MEMORY,      /* one allocation or mapping fails */
    FAULT_MEMORY_GONE, /* that and all later ones */
    FAULT_DISK_FULL,   /* whatever needs room on the disk fails from then on */
    FAULT_INTERRUPT,   /* SIGINT, halfway through a write */
    FAULT_KILL         /* SIGKILL, likewise */
} fault_kind;

/* The fault comes at its `turn`th chance, counted from 1. */
void arm_fault(fault_kind kind, size_t turn);
/* Returns whether it came. */
bool disarm_fault(void);
/* Of mappings made, less those given back. */
size_t mapped_bytes(void);
