#include "probe.h"

#include "table.h"

#include <stdio.h>
#include <string.h>

enum { MAX_QUERIES = 1024 };

/* GL's functions take no user pointer, so the wrappers share this. */
static struct {
    const GladGLContext *gl;
    vxl_gl_loader loader;
    probe_clock clock;
    probe_record record;
    GLuint program;
    bool has_dispatched; /* since the last glUseProgram() */
    GLsync awaited;      /* the library waits for a fence in several short calls, which count as one */
    probe_step *step;    /* of the command that is being timed */
    double started;
    GLuint queries[MAX_QUERIES];
    probe_step *query_steps[MAX_QUERIES];
    int query_count;
} probe;

/* Once the record is full, its last step takes all new names. */
static probe_step *find_step(const char *name) {
    probe_record *record = &probe.record;
    for (int i = 0; i < record->step_count; i++) {
        if (strcmp(record->steps[i].name, name) == 0)
            return &record->steps[i];
    }
    const bool is_full = record->step_count == MAX_STEPS;
    probe_step *step = &record->steps[is_full ? MAX_STEPS - 1 : record->step_count++];
    snprintf(step->name, sizeof step->name, "%s", is_full ? "others" : name);
    return step;
}

static void collect_queries(void) {
    for (int i = 0; i < probe.query_count; i++) {
        GLuint64 nanoseconds = 0;
        probe.gl->GetQueryObjectui64v(probe.queries[i], GL_QUERY_RESULT, &nanoseconds);
        probe.query_steps[i]->seconds += (double)nanoseconds * 1e-9;
    }
    probe.query_count = 0;
}

static void begin_command(const char *name) {
    if (probe.clock == PROBE_UNTIMED)
        return;
    probe.step = find_step(name);
    probe.step->commands++;
    if (probe.clock == PROBE_WALL_CLOCK) {
        probe.gl->Finish();
        probe.started = wall_clock();
        return;
    }
    if (probe.query_count == MAX_QUERIES)
        collect_queries();
    probe.query_steps[probe.query_count] = probe.step;
    probe.gl->BeginQuery(GL_TIME_ELAPSED, probe.queries[probe.query_count++]);
}

static void end_command(void) {
    if (probe.clock == PROBE_TIMER_QUERIES) {
        probe.gl->EndQuery(GL_TIME_ELAPSED);
    } else if (probe.clock == PROBE_WALL_CLOCK) {
        probe.gl->Finish();
        probe.step->seconds += wall_clock() - probe.started;
    }
}

static void begin_dispatch(void) {
    const bool begins_pass = !probe.has_dispatched;
    probe.has_dispatched = true;
    probe.record.passes += begins_pass;
    if (probe.clock == PROBE_UNTIMED)
        return;
    char label[sizeof probe.step->name] = "";
    probe.gl->GetObjectLabel(GL_PROGRAM, probe.program, sizeof label, NULL, label);
    begin_command(label[0] ? label : "unnamed");
    probe.step->passes += begins_pass;
}

static void wrap_UseProgram(GLuint program) {
    probe.program = program;
    probe.has_dispatched = false;
    probe.gl->UseProgram(program);
}

static void wrap_DispatchCompute(GLuint x, GLuint y, GLuint z) {
    begin_dispatch();
    probe.gl->DispatchCompute(x, y, z);
    end_command();
}

static void wrap_DispatchComputeIndirect(GLintptr offset) {
    begin_dispatch();
    probe.gl->DispatchComputeIndirect(offset);
    end_command();
}

static void wrap_ClearNamedBufferSubData(GLuint buffer, GLenum internal_format, GLintptr offset,
                                         GLsizeiptr bytes, GLenum format, GLenum type, const void *data) {
    begin_command("buffer clears");
    probe.gl->ClearNamedBufferSubData(buffer, internal_format, offset, bytes, format, type, data);
    end_command();
}

static void wrap_CopyNamedBufferSubData(GLuint from, GLuint to, GLintptr from_offset, GLintptr to_offset,
                                        GLsizeiptr bytes) {
    begin_command("buffer copies");
    probe.gl->CopyNamedBufferSubData(from, to, from_offset, to_offset, bytes);
    end_command();
}

static void wrap_NamedBufferSubData(GLuint buffer, GLintptr offset, GLsizeiptr bytes, const void *data) {
    begin_command("buffer uploads");
    probe.gl->NamedBufferSubData(buffer, offset, bytes, data);
    end_command();
}

static void wrap_NamedBufferData(GLuint buffer, GLsizeiptr bytes, const void *data, GLenum usage) {
    probe.record.allocations++;
    probe.gl->NamedBufferData(buffer, bytes, data, usage);
}

static void wrap_NamedBufferStorage(GLuint buffer, GLsizeiptr bytes, const void *data, GLbitfield flags) {
    probe.record.allocations++;
    probe.gl->NamedBufferStorage(buffer, bytes, data, flags);
}

static void wrap_TextureStorage3D(GLuint texture, GLsizei levels, GLenum format, GLsizei width,
                                  GLsizei height, GLsizei depth) {
    probe.record.allocations++;
    probe.gl->TextureStorage3D(texture, levels, format, width, height, depth);
}

static GLenum wrap_ClientWaitSync(GLsync fence, GLbitfield flags, GLuint64 nanoseconds) {
    const GLenum answer = probe.gl->ClientWaitSync(fence, flags, nanoseconds);
    if (nanoseconds > 0) {
        probe.record.waits += fence != probe.awaited;
        probe.awaited = answer == GL_TIMEOUT_EXPIRED ? fence : NULL;
    }
    return answer;
}

static void wrap_Finish(void) {
    probe.record.waits++;
    probe.gl->Finish();
}

static void wrap_GetNamedBufferSubData(GLuint buffer, GLintptr offset, GLsizeiptr bytes, void *data) {
    probe.record.waits++;
    probe.gl->GetNamedBufferSubData(buffer, offset, bytes, data);
}

static void *wrap_MapNamedBufferRange(GLuint buffer, GLintptr offset, GLsizeiptr bytes, GLbitfield access) {
    probe.record.waits += !(access & (GL_MAP_PERSISTENT_BIT | GL_MAP_UNSYNCHRONIZED_BIT));
    return probe.gl->MapNamedBufferRange(buffer, offset, bytes, access);
}

static vxl_gl_proc load_wrapped(const char *name) {
#define WRAPPER(function)                                                                                    \
    { "gl" #function, (vxl_gl_proc)wrap_##function }
    static const struct {
        const char *name;
        vxl_gl_proc function;
    } wrappers[] = {WRAPPER(UseProgram),
                    WRAPPER(DispatchCompute),
                    WRAPPER(DispatchComputeIndirect),
                    WRAPPER(ClearNamedBufferSubData),
                    WRAPPER(CopyNamedBufferSubData),
                    WRAPPER(NamedBufferSubData),
                    WRAPPER(NamedBufferData),
                    WRAPPER(NamedBufferStorage),
                    WRAPPER(TextureStorage3D),
                    WRAPPER(ClientWaitSync),
                    WRAPPER(Finish),
                    WRAPPER(GetNamedBufferSubData),
                    WRAPPER(MapNamedBufferRange)};
    for (size_t i = 0; i < sizeof wrappers / sizeof *wrappers; i++) {
        if (strcmp(wrappers[i].name, name) == 0)
            return wrappers[i].function;
    }
    return probe.loader(name);
}

vxl_gl_loader probe_install(const GladGLContext *gl, vxl_gl_loader loader) {
    probe.gl = gl;
    probe.loader = loader;
    return load_wrapped;
}

void probe_begin(probe_clock clock) {
    probe.clock = clock;
    probe.record = (probe_record){0};
    if (clock == PROBE_TIMER_QUERIES)
        probe.gl->GenQueries(MAX_QUERIES, probe.queries);
}

int probe_waits(void) {
    return probe.record.waits;
}

probe_record probe_end(void) {
    if (probe.clock == PROBE_TIMER_QUERIES) {
        collect_queries();
        probe.gl->DeleteQueries(MAX_QUERIES, probe.queries);
    }
    probe.clock = PROBE_UNTIMED;
    return probe.record;
}
