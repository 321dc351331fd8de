#include "base/fork_lock.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void vxl_lock_forking(void) {
    pthread_mutex_lock(&lock);
}

void vxl_unlock_forking(void) {
    pthread_mutex_unlock(&lock);
}
