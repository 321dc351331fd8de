#include "base/fork_lock.h"
#include "platform/thread.h"

static vxl_mutex lock;

void vxl_lock_forking(void) {
    vxl_mutex_lock(&lock);
}

void vxl_unlock_forking(void) {
    vxl_mutex_unlock(&lock);
}
