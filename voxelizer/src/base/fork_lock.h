/* A forked child has only the thread that forked it, and would wait for ever on a lock that another held. So
 * this one is held while forking, and around the C library's calls that lock locales and converters. */
#pragma once

void vxl_lock_forking(void);
/* After a fork, both processes call it. */
void vxl_unlock_forking(void);
