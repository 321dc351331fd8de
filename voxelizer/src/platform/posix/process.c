#include "platform/posix/posix.h"

#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { PIPE_BYTES = 1 << 20 };

/* Set only in a child: the limits that it inherited, and the address space that it started with. */
static struct rlimit inherited[RLIM_NLIMITS];
static double bytes_at_start;

static pthread_mutex_t foreign_code_lock = PTHREAD_MUTEX_INITIALIZER;

void vxl_lock_foreign_code(void) {
    pthread_mutex_lock(&foreign_code_lock);
}

void vxl_unlock_foreign_code(void) {
    pthread_mutex_unlock(&foreign_code_lock);
}

uint64_t vxl_process_id(void) {
    return (uint64_t)getpid();
}

void vxl_limit_child(uint8_t resource, double most) {
    struct rlimit limit = inherited[resource];
    if (most < (double)limit.rlim_cur)
        limit.rlim_cur = (rlim_t)most;
    setrlimit(resource, &limit);
}

void vxl_child_set_limits(vxl_process_limits limits) {
    vxl_limit_child(RLIMIT_CPU, limits.seconds);
    vxl_limit_child(RLIMIT_AS, bytes_at_start > 0 ? bytes_at_start + limits.bytes : HUGE_VAL);
}

void vxl_detach_child(void) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    for (int number = 1; number < NSIG; number++) {
        if (signal(number, SIG_DFL) == SIG_IGN && number != SIGXCPU)
            signal(number, SIG_IGN);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (size_t resource = 0; resource < RLIM_NLIMITS; resource++)
        getrlimit((uint8_t)resource, &inherited[resource]);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

static _Noreturn void become_child(void (*run)(void *argument, vxl_file pipe), void *argument, int pipe) {
    vxl_detach_child();
    pipe = fcntl(pipe, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    bytes_at_start = (double)vxl_number_in_file("/proc/self/statm") * (double)vxl_page_bytes();
    run(argument, vxl_file_of(pipe));
    _exit(EXIT_SUCCESS);
}

static bool open_pipe(int ends[2]) {
#ifdef __linux__
    return pipe2(ends, O_CLOEXEC) == 0 && (fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES), true);
#else
    return pipe(ends) == 0 && vxl_close_on_exec(ends);
#endif
}

bool vxl_child_start(vxl_child *child, void (*run)(void *argument, vxl_file pipe), void *argument) {
    struct stat threads; /* its link count is two more than the process's threads */
    const bool has_other_threads = stat("/proc/self/task", &threads) == 0 && threads.st_nlink > 3;
    int ends[2] = {-1, -1};
    vxl_lock_forking(); /* also so that no other child gets this one's end of the pipe */
    const pid_t process = open_pipe(ends) ? fork() : -1;
    if (process == 0) {
        vxl_unlock_forking();
        close(ends[0]);
        become_child(run, argument, ends[1]);
    }
    vxl_file childs_end = vxl_file_of(ends[1]);
    vxl_close_file(&childs_end);
    vxl_unlock_forking();
    *child = (vxl_child){process, vxl_file_of(ends[0]), has_other_threads};
    if (process < 0)
        vxl_close_file(&child->pipe);
    return process > 0;
}

/* The child's processor time, or -1. */
static int64_t nanoseconds_used_by(pid_t process) {
#ifdef __linux__
    clockid_t clock = 0;
    struct timespec used;
    if (clock_getcpuclockid(process, &clock) == 0 && clock_gettime(clock, &used) == 0)
        return used.tv_sec * INT64_C(1000000000) + used.tv_nsec;
#endif
    (void)process;
    return -1;
}

size_t vxl_child_read(vxl_child *child, void *data, size_t bytes, int milliseconds) {
    const int ready = poll(&(struct pollfd){vxl_descriptor_of(child->pipe), POLLIN, 0}, 1, milliseconds);
    const int64_t used =
        ready == 0 && child->may_inherit_locks ? nanoseconds_used_by((pid_t)child->process) : -1;
    if (used >= 0) {
        child->idle_milliseconds =
            used == child->nanoseconds_used ? child->idle_milliseconds + milliseconds : 0;
        child->nanoseconds_used = used;
    }
    if (ready <= 0)
        return 0;
    ssize_t got = 0;
    VXL_RETRY(got, read(vxl_descriptor_of(child->pipe), data, bytes));
    if (got <= 0)
        vxl_close_file(&child->pipe);
    return got > 0 ? (size_t)got : 0;
}

bool vxl_reap(intptr_t process, bool waits, vxl_process_end *end) {
    int outcome = 0;
    pid_t reaped = 0;
    VXL_RETRY(reaped, waitpid((pid_t)process, &outcome, waits ? 0 : WNOHANG));
    const int number = WIFSIGNALED(outcome) ? WTERMSIG(outcome) : 0;
    *end = number == SIGXCPU   ? (vxl_process_end){VXL_PROCESS_OUT_OF_TIME}
           : number == SIGKILL ? (vxl_process_end){VXL_PROCESS_KILLED}
           : number != 0       ? (vxl_process_end){VXL_PROCESS_CRASHED, strsignal(number)}
                               : (vxl_process_end){outcome == 0 ? VXL_PROCESS_SUCCEEDED : VXL_PROCESS_FAILED};
    return reaped != 0;
}

vxl_process_end vxl_child_end(vxl_child *child, bool kills) {
    vxl_process_end end;
    const bool may_run = kills && vxl_file_is_open(child->pipe);
    const bool has_ended = may_run && vxl_reap(child->process, false, &end);
    if (may_run && !has_ended)
        kill((pid_t)child->process, SIGKILL);
    vxl_close_file(&child->pipe);
    if (!has_ended)
        vxl_reap(child->process, true, &end);
    return end;
}

void vxl_handle_stop_signals(void (*handler)(int)) {
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof stopping / sizeof stopping[0]; i++) {
        if (signal(stopping[i], handler) == SIG_IGN)
            signal(stopping[i], SIG_IGN);
    }
}

void vxl_ignore_write_signals(void) {
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

void vxl_before_fork(void) {
    vxl_lock_foreign_code();
    vxl_lock_forking();
}

void vxl_after_fork(void) {
    vxl_unlock_forking();
    vxl_unlock_foreign_code();
}

bool vxl_stderr_is_terminal(void) {
    return isatty(STDERR_FILENO);
}
