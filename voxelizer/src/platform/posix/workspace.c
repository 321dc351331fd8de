#include "platform/workspace.h"

#include "platform/posix/posix.h"

#include <dirent.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { MILLISECONDS_BETWEEN_LOOKS = 10, TRIES_TO_REMOVE = 100, CANNOT_RUN = 127 };

bool vxl_find_program(const char *name, char path[VXL_PATH_BYTES]) {
    for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
        const size_t length = strcspn(at, ":");
        if (*at == '/' && snprintf(path, VXL_PATH_BYTES, "%.*s/%s", (int)length, at, name) < VXL_PATH_BYTES &&
            vxl_info_of_path(path).kind == VXL_REGULAR_FILE && access(path, X_OK) == 0)
            return true;
        at += length;
    }
    return false;
}

const char *vxl_temporary_folder(void) {
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

static void remove_files(const char *path) {
    DIR *folder = opendir(path);
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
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
#ifdef __GLIBC__
    closefrom(STDIN_FILENO + 1);
#else
    for (int descriptor = getdtablesize() - 1; descriptor > STDIN_FILENO; descriptor--)
        close(descriptor);
#endif
    pid_t process = 0;
    while (read(STDIN_FILENO, &process, sizeof process) > 0)
        continue;
    clean_up(folder, process);
    _exit(EXIT_SUCCESS);
}

static void tell_cleaner(const vxl_workspace *workspace, pid_t process) {
    send(vxl_descriptor_of(workspace->socket), &process, sizeof process, MSG_NOSIGNAL);
}

static bool open_sockets(int ends[2]) {
#ifdef __linux__
    return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
#else
    return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && vxl_close_on_exec(ends);
#endif
}

bool vxl_workspace_open(vxl_workspace *workspace) {
    *workspace = (vxl_workspace){0};
    snprintf(workspace->folder, sizeof workspace->folder, "%s/voxelizer-XXXXXX", vxl_temporary_folder());
    if (!mkdtemp(workspace->folder)) {
        *workspace->folder = '\0';
        return false;
    }
    int ends[2] = {-1, -1};
    workspace->cleaner = open_sockets(ends) ? fork() : -1;
    if (workspace->cleaner == 0) {
        close(ends[1]);
        become_cleaner(workspace->folder, ends[0]);
    }
    const int cause = errno;
    close(ends[0]);
    workspace->socket = vxl_file_of(ends[1]);
    if (workspace->cleaner < 0)
        vxl_workspace_close(workspace);
    errno = cause;
    return workspace->cleaner > 0;
}

void vxl_workspace_close(vxl_workspace *workspace) {
    clean_up(workspace->folder, (pid_t)workspace->process);
    if (workspace->cleaner > 0) {
        kill((pid_t)workspace->cleaner, SIGKILL);
        vxl_reap(workspace->cleaner, true, &(vxl_process_end){0});
    }
    if (workspace->process > 0)
        vxl_reap(workspace->process, true, &(vxl_process_end){0});
    vxl_close_file(&workspace->socket);
}

static _Noreturn void become_program(pid_t parent, const vxl_workspace *workspace,
                                     const char *const *arguments, vxl_process_limits limits) {
    vxl_detach_child();
    setpgid(0, 0);
    tell_cleaner(workspace, getpid());
    if (getppid() != parent || chdir(workspace->folder) != 0)
        _exit(CANNOT_RUN);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    const int log = open(VXL_PROGRAM_LOG, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    vxl_limit_child(RLIMIT_CPU, limits.seconds);
    vxl_limit_child(RLIMIT_DATA, limits.bytes);
    execv(arguments[0], (char *const *)(uintptr_t)arguments); // NOLINT(performance-no-int-to-ptr)
    _exit(CANNOT_RUN);
}

/* It gets a process group, so that a script that wraps the real program is ended along with that. */
bool vxl_workspace_start(vxl_workspace *workspace, const char *const *arguments, vxl_process_limits limits) {
    const pid_t parent = getpid();
    const pid_t process = fork();
    if (process == 0)
        become_program(parent, workspace, arguments, limits);
    if (process < 0)
        return false;
    setpgid(process, process);
    workspace->process = process;
    return true;
}

bool vxl_workspace_wait(vxl_workspace *workspace, vxl_process_end *end) {
    if (!vxl_reap(workspace->process, false, end)) {
        poll(NULL, 0, MILLISECONDS_BETWEEN_LOOKS);
        return false;
    }
    workspace->process = 0;
    tell_cleaner(workspace, 0);
    return true;
}
