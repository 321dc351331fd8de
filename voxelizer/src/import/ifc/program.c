#include "import/ifc/program.h"

#include "base/file.h"
#include "import/isolate.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MILLISECONDS_BETWEEN_LOOKS = 10, TRIES_TO_REMOVE = 100, CANNOT_RUN = 127 };

bool vxl_find_program(const char *name, char path[PATH_MAX]) {
    for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
        const size_t length = strcspn(at, ":");
        struct stat facts;
        if (*at == '/' && snprintf(path, PATH_MAX, "%.*s/%s", (int)length, at, name) < PATH_MAX &&
            stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0)
            return true;
        at += length;
    }
    return false;
}

/* Other threads may hold locks at a fork, so all that runs after one makes only system calls. */
static void remove_files(const char *path) {
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct dirent64 entries[16];
    for (ssize_t bytes = 0; (bytes = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (const char *at = (char *)entries; at < (char *)entries + bytes;
             at += ((const struct dirent64 *)at)->d_reclen)
            unlinkat(folder, ((const struct dirent64 *)at)->d_name, 0);
    }
    close(folder);
}

/* A program that has just been killed may still make one more file. */
static void clean_up(const char *folder, pid_t process) {
    if (process > 0)
        kill(-process, SIGKILL);
    for (int tries = 0; tries < TRIES_TO_REMOVE; tries++) {
        remove_files(folder);
        if (rmdir(folder) == 0 || errno != ENOTEMPTY)
            return;
        poll(NULL, 0, MILLISECONDS_BETWEEN_LOOKS);
    }
}

/* It keeps none of the caller's files open, and outlasts a signal to the caller's process group. */
static _Noreturn void become_cleaner(const char *folder, int socket) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setpgid(0, 0);
    dup2(socket, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    pid_t process = 0;
    while (read(STDIN_FILENO, &process, sizeof process) > 0)
        continue;
    clean_up(folder, process);
    _exit(EXIT_SUCCESS);
}

static void tell_cleaner(const vxl_workspace *workspace, pid_t process) {
    send(workspace->socket, &process, sizeof process, MSG_NOSIGNAL);
}

static vxl_status fail_to_start(vxl_context *context, const char *what) {
    char cause[128];
    return VXL_FAIL(context, VXL_ERROR_MEMORY, "cannot start %s: %s", what,
                    strerror_r(errno, cause, sizeof cause));
}

static vxl_status start_cleaner(vxl_context *context, vxl_workspace *workspace) {
    int ends[2] = {-1, -1};
    workspace->cleaner = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (workspace->cleaner == 0) {
        close(ends[1]);
        become_cleaner(workspace->folder, ends[0]);
    }
    const vxl_status status = workspace->cleaner > 0 ? VXL_OK : fail_to_start(context, "a process");
    close(ends[0]);
    workspace->socket = ends[1];
    return status;
}

vxl_status vxl_workspace_open(vxl_context *context, vxl_workspace *workspace) {
    const char *chosen = getenv("TMPDIR");
    const char *parent = chosen && *chosen ? chosen : "/tmp";
    workspace->process = 0;
    snprintf(workspace->folder, sizeof workspace->folder, "%s/voxelizer-XXXXXX", parent);
    if (!mkdtemp(workspace->folder)) {
        const vxl_status status = vxl_file_error(context, "make a temporary folder in", parent);
        return VXL_FAIL(context, status, "%s; TMPDIR names another place", context->message);
    }
    const vxl_status status = start_cleaner(context, workspace);
    if (status != VXL_OK)
        vxl_workspace_close(workspace);
    return status;
}

void vxl_workspace_close(vxl_workspace *workspace) {
    clean_up(workspace->folder, workspace->process);
    if (workspace->cleaner > 0) {
        kill(workspace->cleaner, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(workspace->cleaner, NULL, 0));
    }
    if (workspace->process > 0)
        TEMP_FAILURE_RETRY(waitpid(workspace->process, NULL, 0));
    close(workspace->socket);
}

static const char *path_in(const vxl_workspace *workspace, const char *name, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%s", workspace->folder, name);
    return path;
}

vxl_status vxl_workspace_write(vxl_context *context, const vxl_workspace *workspace, const char *name,
                               const char *const parts[2], const size_t bytes[2]) {
    char path[PATH_MAX];
    vxl_output output;
    vxl_status status = vxl_output_open(context, path_in(workspace, name, path), &output);
    for (int i = 0; i < 2 && status == VXL_OK; i++)
        status = vxl_output_write(context, &output, i == 0 ? 0 : bytes[0], parts[i], bytes[i]);
    return vxl_output_close(context, &output, status);
}

vxl_status vxl_workspace_read(vxl_context *context, const vxl_workspace *workspace, const char *name,
                              vxl_mapping *copy) {
    char path[PATH_MAX];
    return vxl_map_file(context, path_in(workspace, name, path), copy);
}

static void lower_limits(vxl_program_limits limits) {
    struct rlimit seconds;
    struct rlimit memory;
    getrlimit(RLIMIT_CPU, &seconds);
    getrlimit(RLIMIT_DATA, &memory);
    seconds.rlim_cur = limits.seconds < (double)seconds.rlim_cur ? (rlim_t)limits.seconds : seconds.rlim_cur;
    memory.rlim_cur = limits.bytes < (double)memory.rlim_cur ? (rlim_t)limits.bytes : memory.rlim_cur;
    setrlimit(RLIMIT_CPU, &seconds);
    setrlimit(RLIMIT_DATA, &memory);
}

static _Noreturn void become_program(pid_t parent, const vxl_workspace *workspace,
                                     const char *const *arguments, vxl_program_limits limits) {
    vxl_detach_child();
    setpgid(0, 0);
    tell_cleaner(workspace, getpid());
    if (getppid() != parent || chdir(workspace->folder) != 0)
        _exit(CANNOT_RUN);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    const int log = open(VXL_PROGRAM_LOG, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    lower_limits(limits);
    execv(arguments[0], (char *const *)(uintptr_t)arguments); // NOLINT(performance-no-int-to-ptr)
    _exit(CANNOT_RUN);
}

/* It gets a process group, so that a script that wraps the real program is ended along with that. */
vxl_status vxl_workspace_start(vxl_context *context, vxl_workspace *workspace, const char *const *arguments,
                               vxl_program_limits limits) {
    const pid_t parent = getpid();
    const pid_t process = fork();
    if (process == 0)
        become_program(parent, workspace, arguments, limits);
    if (process < 0)
        return fail_to_start(context, arguments[0]);
    setpgid(process, process);
    workspace->process = process;
    return VXL_OK;
}

vxl_status vxl_workspace_wait(vxl_context *context, vxl_workspace *workspace, int *outcome) {
    *outcome = 0;
    while (waitpid(workspace->process, outcome, WNOHANG) == 0) {
        VXL_TRY(vxl_progress(context, VXL_STAGE_LOAD, 0.5));
        poll(NULL, 0, MILLISECONDS_BETWEEN_LOOKS);
    }
    workspace->process = 0;
    tell_cleaner(workspace, 0);
    return VXL_OK;
}
