/* The contexts that exist, whether EGL or GLFW made them. */
#include "layer.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static watched_context *contexts;
static _Thread_local watched_context *entered;

watched_context *current(void) {
    static _Thread_local watched_context none;
    return entered ? entered : &none;
}

void watch_context(const void *handle, const mock_gpu *gpu) {
    watched_context *added = must_allocate(sizeof *added);
    pthread_mutex_lock(&lock);
    *added = (watched_context){contexts, handle, faults.is_lenient, gpu};
    contexts = added;
    pthread_mutex_unlock(&lock);
    faults.objects++;
    faults.contexts++;
}

static watched_context *find(const void *handle, bool removes) {
    pthread_mutex_lock(&lock);
    watched_context **link = &contexts;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    watched_context *found = *link;
    if (found && removes)
        *link = found->next;
    pthread_mutex_unlock(&lock);
    return found;
}

void enter_context(const void *handle) {
    entered = find(handle, false);
    if (entered)
        listen_to_driver();
}

void forget_context(const void *handle) {
    watched_context *gone = find(handle, true);
    if (!gone)
        return;
    if (gone->objects != 0)
        complain("a context ends with %d objects that were never deleted", gone->objects);
    faults.objects -= 1 + gone->objects;
    if (entered == gone)
        entered = NULL;
    forget_fences(gone);
    forget_mappings(gone);
    free(gone);
}
