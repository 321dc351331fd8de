/* Mapped buffers. For a persistent mapping that is only for reading, the host gets a copy of the buffer. A
 * range that a command writes is garbage in that copy until the command has finished (see fences.c). */
#include "layer.h"

#include <stdlib.h>
#include <string.h>

typedef struct pending_write {
    struct pending_write *next;
    uint64_t time;     /* on the context's clock */
    size_t first, end; /* bytes of the mapping */
} pending_write;

struct watched_mapping {
    watched_mapping *next;
    GLuint buffer;
    GLintptr offset, length;
    const char *real;
    char *shown; /* what the host sees */
    pending_write *writes;
};

static watched_mapping **link_to(GLuint buffer) {
    watched_mapping **link = &current()->mappings;
    while (*link && (*link)->buffer != buffer)
        link = &(*link)->next;
    return link;
}

bool is_mapped_as_copy(GLuint buffer) {
    return *link_to(buffer) != NULL;
}

void *glMapNamedBufferRange(GLuint buffer, GLintptr offset, GLsizeiptr length, GLbitfield access) {
    watched_context *context = current();
    need_barrier(GL_BUFFER_UPDATE_BARRIER_BIT, __func__);
    faults.waits += !(access & (GL_MAP_PERSISTENT_BIT | GL_MAP_UNSYNCHRONIZED_BIT));
    void *real = runs_out_of_memory() ? NULL : REAL(glMapNamedBufferRange)(buffer, offset, length, access);
    if (!real || context->is_lenient || !(access & GL_MAP_PERSISTENT_BIT) || (access & GL_MAP_WRITE_BIT))
        return real;
    if (!(access & GL_MAP_COHERENT_BIT))
        complain("a persistent mapping for reading is not coherent");
    watched_mapping *added = must_allocate(sizeof *added);
    *added =
        (watched_mapping){context->mappings, buffer, offset, length, real, must_allocate((size_t)length)};
    context->mappings = added;
    return memcpy(added->shown, real, (size_t)length);
}

void *glMapNamedBuffer(GLuint buffer, GLenum access) {
    faults.waits++;
    return runs_out_of_memory() ? NULL : REAL(glMapNamedBuffer)(buffer, access);
}

static void remove_write(pending_write **link) {
    pending_write *gone = *link;
    *link = gone->next;
    free(gone);
}

static void remove_mapping(watched_mapping **link) {
    watched_mapping *gone = *link;
    *link = gone->next;
    while (gone->writes)
        remove_write(&gone->writes);
    free(gone->shown);
    free(gone);
}

void forget_mapping(GLuint buffer) {
    if (is_mapped_as_copy(buffer))
        remove_mapping(link_to(buffer));
}

void forget_mappings(watched_context *context) {
    while (context->mappings)
        remove_mapping(&context->mappings);
}

GLboolean glUnmapNamedBuffer(GLuint buffer) {
    forget_mapping(buffer);
    return REAL(glUnmapNamedBuffer)(buffer);
}

static void hide(const watched_mapping *mapping, const pending_write *write) {
    memset(mapping->shown + write->first, GARBAGE, write->end - write->first);
}

void note_write(GLuint buffer, GLintptr offset, GLsizeiptr size) {
    watched_mapping *mapping = *link_to(buffer);
    if (!mapping)
        return;
    const GLintptr start = offset - mapping->offset;
    const GLintptr first = start > 0 ? start : 0;
    const GLintptr end = start + size < mapping->length ? start + size : mapping->length;
    if (first >= end)
        return;
    pending_write *added = must_allocate(sizeof *added);
    *added = (pending_write){mapping->writes, ++current()->clock, (size_t)first, (size_t)end};
    mapping->writes = added;
    hide(mapping, added);
}

void deliver_writes(void) {
    const watched_context *context = current();
    for (watched_mapping *mapping = context->mappings; mapping && !context->is_lost;
         mapping = mapping->next) {
        for (pending_write **link = &mapping->writes; *link;) {
            const pending_write *write = *link;
            if (write->time > context->finished) {
                link = &(*link)->next;
                continue;
            }
            memcpy(mapping->shown + write->first, mapping->real + write->first, write->end - write->first);
            remove_write(link);
        }
        /* A later write to the same bytes may be under way. */
        for (const pending_write *write = mapping->writes; write; write = write->next)
            hide(mapping, write);
    }
}
