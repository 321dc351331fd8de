#include "budget.h"

#include "platform/system.h"

/* The driver may keep a copy, and a file that is read again is there twice for a moment. */
enum { SHARE_OF_MEMORY = 4 };

uint64_t default_node_bytes(void) {
    return vxl_memory_limit() / SHARE_OF_MEMORY;
}
