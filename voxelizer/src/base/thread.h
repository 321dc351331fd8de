/* Starting a thread that is to work beside the calling one. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* As pthread_create(), and says whether it succeeded. The thread begins on another core if there is one. */
bool vxl_start_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                      void *argument);
