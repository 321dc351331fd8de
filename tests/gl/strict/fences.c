/* llvmpipe finishes every command at once. Here the GPU is behind instead: a command counts as finished only
 * when the program has seen a later fence signalled, or has called glFinish(). */
#include "layer.h"

#include <stdlib.h>

struct watched_fence {
    watched_fence *next;
    GLsync handle;
    uint64_t time; /* on its context's clock */
    int polls_left;
    bool was_awaited;
};

static watched_fence **link_to(GLsync handle) {
    watched_fence **link = &current()->fences;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

GLsync glFenceSync(GLenum condition, GLbitfield flags) {
    watched_context *context = current();
    GLsync handle = runs_out_of_memory() ? NULL : REAL(glFenceSync)(condition, flags);
    if (!handle)
        return NULL;
    watched_fence *added = must_allocate(sizeof *added);
    *added = (watched_fence){context->fences, handle, ++context->clock, faults.polls_to_signal};
    context->fences = added;
    count_objects(1);
    return handle;
}

static void remove_fence(watched_fence **link) {
    watched_fence *gone = *link;
    *link = gone->next;
    free(gone);
}

void glDeleteSync(GLsync sync) {
    watched_fence **link = link_to(sync);
    if (*link) {
        remove_fence(link);
        count_objects(-1);
    }
    REAL(glDeleteSync)(sync);
}

void forget_fences(watched_context *context) {
    while (context->fences)
        remove_fence(&context->fences);
}

void glFlush(void) {
    current()->flushed = current()->clock;
    REAL(glFlush)();
}

static void finish_until(uint64_t time) {
    current()->finished = time;
    deliver_writes();
}

void glFinish(void) {
    faults.waits++;
    REAL(glFinish)();
    finish_until(current()->clock);
}

GLenum glClientWaitSync(GLsync sync, GLbitfield flags, GLuint64 timeout) {
    watched_context *context = current();
    watched_fence *fence = *link_to(sync);
    if (!fence || fence->time <= context->finished)
        return REAL(glClientWaitSync)(sync, flags, timeout);
    if (flags & GL_SYNC_FLUSH_COMMANDS_BIT)
        glFlush();
    if (fence->time > context->flushed)
        complain("a fence is polled or awaited, but was never flushed, so it may never be signalled");
    if (timeout == 0 && fence->polls_left > 0 && !context->is_lost) {
        fence->polls_left--;
        return GL_TIMEOUT_EXPIRED;
    }
    faults.waits += timeout > 0 && !fence->was_awaited;
    fence->was_awaited |= timeout > 0;
    const GLenum answer = REAL(glClientWaitSync)(sync, flags, timeout);
    if (answer == GL_ALREADY_SIGNALED || answer == GL_CONDITION_SATISFIED)
        finish_until(fence->time);
    return answer;
}

void glGetSynciv(GLsync sync, GLenum pname, GLsizei count, GLsizei *length, GLint *values) {
    REAL(glGetSynciv)(sync, pname, count, length, values);
    if (pname == GL_SYNC_STATUS && count > 0)
        *values = glClientWaitSync(sync, 0, 0) == GL_TIMEOUT_EXPIRED ? GL_UNSIGNALED : GL_SIGNALED;
}

void glGetQueryObjectiv(GLuint id, GLenum pname, GLint *params) {
    faults.waits += pname == GL_QUERY_RESULT;
    REAL(glGetQueryObjectiv)(id, pname, params);
}

void glGetQueryObjectuiv(GLuint id, GLenum pname, GLuint *params) {
    faults.waits += pname == GL_QUERY_RESULT;
    REAL(glGetQueryObjectuiv)(id, pname, params);
}

void glGetQueryObjecti64v(GLuint id, GLenum pname, GLint64 *params) {
    faults.waits += pname == GL_QUERY_RESULT;
    REAL(glGetQueryObjecti64v)(id, pname, params);
}

void glGetQueryObjectui64v(GLuint id, GLenum pname, GLuint64 *params) {
    faults.waits += pname == GL_QUERY_RESULT;
    REAL(glGetQueryObjectui64v)(id, pname, params);
}
