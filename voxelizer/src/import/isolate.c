#include "import/isolate.h"

#include "import/readers.h"
#include "platform/posix/posix.h"
#include "platform/thread.h"
#include "scene/baked/baked.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* What Assimp may use. The shares are for each MiB that it reads, and allow for compressed files and for
 * IFC's solid modelling. */
enum { BASE_SECONDS = 5, SECONDS_PER_MIB = 10, BASE_MIB = 2048, MEMORY_PER_BYTE = 512 };
enum { PIPE_BYTES = 1 << 20, MILLISECONDS_BETWEEN_REPORTS = 50, AN_INPUT = 100, A_FILE_READ };
/* A child inherits the locks that the caller's other threads held at the fork, such as their allocator's. It
 * may then sleep for ever, or spin until its time is up. So where there are such threads, a child that runs
 * out of time is replaced once, and one that stalls is replaced with twice as long to wait, in case the cause
 * is slow storage. */
enum { FIRST_STALL_SECONDS = 1, LAST_STALL_SECONDS = 32 };

/* ThreadSanitizer ends a forked child that starts a thread. */
#if defined(__SANITIZE_THREAD__)
#define CHILD_HAS_ONE_THREAD
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define CHILD_HAS_ONE_THREAD
#endif
#endif

typedef struct child_process {
    pid_t process;
    int pipe;
    const char *name;
    bool may_inherit_locks, ran_out_of_time;
    int stall_seconds, idle_milliseconds;
    int64_t nanoseconds_used;
    size_t messages_to_skip; /* how many the children that it replaces have already logged */
    size_t messages;
} child_process;

static vxl_mutex assimp_lock;

void vxl_lock_assimp(void) {
    vxl_mutex_lock(&assimp_lock);
}

void vxl_unlock_assimp(void) {
    vxl_mutex_unlock(&assimp_lock);
}

/* The pipe carries these, each followed by its text. After a last one of VXL_OK comes the scene. */
typedef struct report {
    uint32_t is_last;
    uint32_t code; /* the kind, AN_INPUT or A_FILE_READ, or in the last one the status */
    uint32_t text_bytes;
} report;

static void send_report(int pipe, bool is_last, uint32_t code, const char *text) {
    struct {
        report head;
        char text[VXL_MESSAGE_BYTES];
    } whole = {{is_last, code, (uint32_t)strnlen(text, VXL_MESSAGE_BYTES - 1)}};
    memcpy(whole.text, text, whole.head.text_bytes);
    if (write(pipe, &whole, sizeof whole.head + whole.head.text_bytes) < 0)
        _exit(EXIT_FAILURE);
}

static void send_log(void *pipe, vxl_log_kind kind, const char *text) {
    send_report(*(const int *)pipe, false, kind, text);
}

static void send_input(void *pipe, const char *path) {
    send_report(*(const int *)pipe, false, AN_INPUT, path);
}

typedef struct allowance {
    struct rlimit seconds, memory; /* as they were inherited */
    uint64_t bytes_in_use;
} allowance;

static struct rlimit at_most(struct rlimit inherited, double most) {
    if (most < (double)inherited.rlim_cur)
        inherited.rlim_cur = (rlim_t)most;
    return inherited;
}

static void allow(void *user, uint64_t bytes_read) {
    const allowance *start = user;
    const double mib = 1 << 20;
    const double bytes = bytes_read == UINT64_MAX ? HUGE_VAL : (double)bytes_read;
    const struct rlimit seconds = at_most(start->seconds, BASE_SECONDS + SECONDS_PER_MIB * bytes / mib);
    const struct rlimit memory =
        at_most(start->memory, (double)start->bytes_in_use + BASE_MIB * mib + MEMORY_PER_BYTE * bytes);
    setrlimit(RLIMIT_CPU, &seconds);
    setrlimit(RLIMIT_AS, &memory);
}

static allowance starting_allowance(void) {
    allowance start = {.bytes_in_use = UINT64_MAX};
    getrlimit(RLIMIT_CPU, &start.seconds);
    getrlimit(RLIMIT_AS, &start.memory);
    char pages[32] = {0};
    const int usage = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (usage >= 0 && read(usage, pages, sizeof pages - 1) > 0)
        start.bytes_in_use = (uint64_t)strtoull(pages, NULL, 10) * (uint64_t)getpagesize();
    close(usage);
    return start;
}

void vxl_detach_child(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int number = 1; number < NSIG; number++) {
        if (signal(number, SIG_DFL) == SIG_IGN && number != SIGXCPU)
            signal(number, SIG_IGN);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

static void silence(int *pipe) {
    *pipe = fcntl(*pipe, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
}

static _Noreturn void run_child(vxl_import *import, const vxl_isolated_reader *reader, int pipe) {
    vxl_detach_child();
    silence(&pipe);
    allowance start = starting_allowance();
    vxl_context own = {
        .log = send_log, .note_input = import->context->note_input ? send_input : NULL, .user = &pipe};
#ifndef CHILD_HAS_ONE_THREAD
    own.threads = import->context->threads;
#endif
    import->context = &own;
    import->other_work = NULL;
    import->allow = allow;
    import->allow_user = &start;
    const vxl_status status = vxl_finish_reading(import, reader->read(import, reader->argument));
    for (size_t i = 0; status == VXL_OK && i < import->scene->files.count; i++)
        send_report(pipe, false, A_FILE_READ, import->scene->files.at[i]);
    send_report(pipe, true, status, own.message);
    if (status == VXL_OK)
        vxl_baked_write(&own, import->scene, "", pipe, VXL_HANDED_OVER);
    _exit(EXIT_SUCCESS);
}

/* The link count of /proc/self/task is two more than the process's threads. */
static bool has_other_threads(void) {
    struct stat facts;
    return stat("/proc/self/task", &facts) == 0 && facts.st_nlink > 3;
}

/* If this succeeds, end_child() must follow. */
static vxl_status start_child(vxl_import *import, const vxl_isolated_reader *reader, child_process *child) {
    int ends[2] = {-1, -1};
    child->may_inherit_locks = has_other_threads();
    vxl_lock_assimp();
    vxl_lock_forking(); /* also so that no other child gets this one's end of the pipe */
    const pid_t process = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    vxl_unlock_assimp();
    if (process == 0) {
        vxl_unlock_forking();
        close(ends[0]);
        run_child(import, reader, ends[1]);
    }
    char cause[128];
    const vxl_status status =
        process > 0 ? VXL_OK
                    : VXL_FAIL(import->context, VXL_ERROR_MEMORY, "cannot start a process to read it: %s",
                               strerror_r(errno, cause, sizeof cause));
    close(ends[1]);
    vxl_unlock_forking();
    if (status == VXL_OK)
        fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    else
        close(ends[0]);
    child->process = process;
    child->pipe = ends[0];
    return status;
}

/* Call it after each wait in which the child sent nothing. */
static void count_idle_time(child_process *child) {
    clockid_t clock = 0;
    struct timespec used = {0};
    if (clock_getcpuclockid(child->process, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return;
    const int64_t nanoseconds = used.tv_sec * INT64_C(1000000000) + used.tv_nsec;
    child->idle_milliseconds =
        nanoseconds == child->nanoseconds_used ? child->idle_milliseconds + MILLISECONDS_BETWEEN_REPORTS : 0;
    child->nanoseconds_used = nanoseconds;
}

static bool has_stalled(const child_process *child) {
    return child->idle_milliseconds >= 1000 * child->stall_seconds;
}

/* Sets the pipe to -1 if the child has gone. */
static vxl_status receive(vxl_context *context, child_process *child, void *data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        VXL_TRY(vxl_progress(context, VXL_STAGE_LOAD, 0.5));
        const int ready = poll(&(struct pollfd){child->pipe, POLLIN, 0}, 1, MILLISECONDS_BETWEEN_REPORTS);
        if (ready == 0 && child->may_inherit_locks)
            count_idle_time(child);
        if (has_stalled(child))
            return VXL_FAIL(
                context, VXL_ERROR_LIMIT,
                "%s did nothing for %d s, waiting for storage or for a lock of this program; copy "
                "the model to a local disk, or use VXL_LOAD_IN_PROCESS",
                child->name, child->stall_seconds);
        if (ready <= 0)
            continue;
        const ssize_t got = TEMP_FAILURE_RETRY(read(child->pipe, (char *)data + done, bytes - done));
        if (got <= 0) {
            close(child->pipe);
            child->pipe = -1;
            return VXL_ERROR_DATA;
        }
        done += (size_t)got;
    }
    return VXL_OK;
}

static vxl_status receive_scene(vxl_import *import, child_process *child, vxl_mapping *baked) {
    vxl_context *context = import->context;
    for (report head = {0}; !head.is_last;) {
        char text[VXL_MESSAGE_BYTES] = {0};
        VXL_TRY(receive(context, child, &head, sizeof head));
        VXL_TRY(receive(context, child, text, vxl_min_size(head.text_bytes, sizeof text - 1)));
        if (!head.is_last && head.code == AN_INPUT)
            vxl_note_input(context, text);
        else if (!head.is_last && head.code == A_FILE_READ)
            VXL_TRY(vxl_import_list_file(import, text));
        else if (!head.is_last && ++child->messages > child->messages_to_skip)
            vxl_log(context, (vxl_log_kind)head.code, "%s", text);
        else if (head.is_last && head.code != VXL_OK)
            return VXL_FAIL(context, head.code, "%s", text);
    }
    vxl_baked_header header;
    VXL_TRY(receive(context, child, &header, sizeof header));
    VXL_TRY(vxl_map_zeros(context, vxl_max_size(header.bytes, sizeof header), baked));
    VXL_TRY(
        receive(context, child, mempcpy(baked->data, &header, sizeof header), baked->bytes - sizeof header));
    import->is_posed = true;
    return vxl_baked_read(context, baked, VXL_HANDED_OVER, import->scene);
}

static vxl_status explain_death(vxl_context *context, const char *name, int outcome) {
    const int number = WIFSIGNALED(outcome) ? WTERMSIG(outcome) : 0;
    if (number == SIGXCPU)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "%s did not finish reading it in the time allowed, so it is probably damaged; "
                        "export it again",
                        name);
    if (number == SIGKILL)
        return VXL_FAIL(context, VXL_ERROR_MEMORY,
                        "the process that was reading it was killed, probably for lack of memory");
    return VXL_FAIL(context, VXL_ERROR_DATA,
                    "%s crashed on it (%s), so it is probably damaged; export it again", name,
                    number ? strsignal(number) : "no result");
}

/* With VXL_OK, passes the child's messages on and takes its scene. Otherwise only ends it. */
static vxl_status end_child(vxl_import *import, child_process *child, vxl_status status) {
    vxl_mapping baked = {0};
    if (status == VXL_OK)
        status = receive_scene(import, child, &baked);
    vxl_unmap(&baked);
    const bool died = child->pipe < 0;
    if (!died) {
        if (status != VXL_OK && waitpid(child->process, NULL, WNOHANG) == 0)
            kill(child->process, SIGKILL);
        close(child->pipe);
    }
    int outcome = 0;
    TEMP_FAILURE_RETRY(waitpid(child->process, &outcome, 0));
    child->ran_out_of_time = died && WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGXCPU;
    return died ? explain_death(import->context, child->name, outcome) : status;
}

static vxl_status read_in_child(vxl_import *import, const vxl_isolated_reader *reader, bool *could_fork) {
    child_process child = {.name = reader->name, .stall_seconds = FIRST_STALL_SECONDS};
    for (int overruns = 0;;) {
        vxl_status status = start_child(import, reader, &child);
        *could_fork = status == VXL_OK;
        if (*could_fork)
            status = end_child(import, &child, vxl_import_start_other_work(import));
        const bool tries_again = has_stalled(&child) ? child.stall_seconds < LAST_STALL_SECONDS
                                                     : child.ran_out_of_time && overruns++ == 0;
        if (!child.may_inherit_locks || !tries_again)
            return status;
        child = (child_process){.name = reader->name,
                                .stall_seconds = 2 * child.stall_seconds,
                                .messages_to_skip = vxl_max_size(child.messages_to_skip, child.messages)};
    }
}

vxl_status vxl_run_isolated(vxl_import *import, const vxl_isolated_reader *reader) {
    const bool needs_child = import->flags & VXL_LOAD_ISOLATED;
    if (needs_child || !(import->flags & VXL_LOAD_IN_PROCESS)) {
        bool could_fork = true;
        const vxl_status status = read_in_child(import, reader, &could_fork);
        if (could_fork || needs_child)
            return status;
        vxl_log(import->context, VXL_LOG_NOTE, "%s: %s; so some kinds of damage would go unnoticed",
                import->path, import->context->message);
    }
    VXL_TRY(vxl_import_start_other_work(import));
    return reader->read(import, reader->argument);
}
