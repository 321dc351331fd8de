/* How much memory the viewer may count on. */
#pragma once

#include <stdint.h>

/* What an octree's nodes may take if the user names no cap. */
uint64_t default_node_bytes(void);
