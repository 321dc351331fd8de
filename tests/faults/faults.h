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

/* Makes the fault happen at the `turn`th call that it applies to, counted from 1. */
void arm_fault(fault_kind kind, size_t turn);
/* Turns the fault off, and returns whether it happened. */
bool disarm_fault(void);
/* Returns the bytes that have been mapped and not unmapped. */
size_t mapped_bytes(void);
