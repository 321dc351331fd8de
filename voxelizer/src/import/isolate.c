#include "import/isolate.h"

#include "import/readers.h"
#include "platform/process.h"
#include "scene/baked/baked.h"

/* The child's limits. They grow with the bytes that it reads, and allow for compressed files and for IFC's
 * solid modelling. */
enum { BASE_SECONDS = 5, SECONDS_PER_MIB = 10, BASE_MIB = 2048, MEMORY_PER_BYTE = 512 };
enum { MILLISECONDS_BETWEEN_REPORTS = 50, REPORT_INPUT = 100, REPORT_FILE_READ };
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
    vxl_import *import;
    const vxl_isolated_reader *reader;
    int stall_seconds;
    vxl_child process;
    bool has_started, ran_out_of_time;
    size_t messages_to_skip; /* how many the children that it replaces have already logged */
    size_t messages;
} child_process;

/* The pipe carries reports, each followed by its text. The scene follows a last report of VXL_OK. */
typedef struct report {
    uint32_t is_last;
    uint32_t code; /* a vxl_log_kind or a REPORT_ value; in the last report, the status */
    uint32_t text_bytes;
} report;

static void send_report(vxl_file pipe, bool is_last, uint32_t code, const char *text) {
    struct {
        report head;
        char text[VXL_MESSAGE_BYTES];
    } whole = {{is_last, code, (uint32_t)vxl_min_size(strlen(text), VXL_MESSAGE_BYTES - 1)}};
    memcpy(whole.text, text, whole.head.text_bytes);
    if (!vxl_write_next(pipe, &whole, sizeof whole.head + whole.head.text_bytes))
        _Exit(EXIT_FAILURE);
}

static void send_log(void *pipe, vxl_log_kind kind, const char *text) {
    send_report(*(const vxl_file *)pipe, false, kind, text);
}

static void send_input(void *pipe, const char *path) {
    send_report(*(const vxl_file *)pipe, false, REPORT_INPUT, path);
}

static void allow(uint64_t bytes_read) {
    const double mib = 1 << 20;
    const double bytes = bytes_read == UINT64_MAX ? HUGE_VAL : (double)bytes_read;
    vxl_child_set_limits((vxl_process_limits){BASE_SECONDS + SECONDS_PER_MIB * bytes / mib,
                                              BASE_MIB * mib + MEMORY_PER_BYTE * bytes});
}

static void run_child(void *argument, vxl_file pipe) {
    vxl_unlock_foreign_code();
    const child_process *child = argument;
    vxl_import *import = child->import;
    vxl_context own = {
        .log = send_log, .note_input = import->context->note_input ? send_input : NULL, .user = &pipe};
#ifndef CHILD_HAS_ONE_THREAD
    own.threads = import->context->threads;
#endif
    import->context = &own;
    import->other_work = NULL;
    import->allow = allow;
    const vxl_status status =
        vxl_finish_reading(import, child->reader->read(import, child->reader->argument));
    for (size_t i = 0; status == VXL_OK && i < import->scene->files.count; i++)
        send_report(pipe, false, REPORT_FILE_READ, import->scene->files.at[i]);
    send_report(pipe, true, status, own.message);
    if (status == VXL_OK)
        vxl_baked_write(&own, import->scene, "", pipe, VXL_BETWEEN_PROCESSES);
}

static bool has_stalled(const child_process *child) {
    return child->process.idle_milliseconds >= 1000 * child->stall_seconds;
}

static vxl_status receive(vxl_context *context, child_process *child, void *data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        VXL_TRY(vxl_progress(context, VXL_STAGE_LOAD, 0.5));
        done +=
            vxl_child_read(&child->process, (char *)data + done, bytes - done, MILLISECONDS_BETWEEN_REPORTS);
        if (has_stalled(child))
            return VXL_FAIL(
                context, VXL_ERROR_LIMIT,
                "%s did nothing for %d s, waiting for storage or for a lock of this program; copy "
                "the model to a local disk, or use " VXL_NAME("inProcess"),
                child->reader->name, child->stall_seconds);
        if (!vxl_file_is_open(child->process.pipe))
            return VXL_ERROR_DATA; /* run_once() says why it has gone */
    }
    return VXL_OK;
}

static vxl_status receive_scene(vxl_import *import, child_process *child, vxl_mapping *baked) {
    vxl_context *context = import->context;
    for (report head = {0}; !head.is_last;) {
        char text[VXL_MESSAGE_BYTES] = {0};
        VXL_TRY(receive(context, child, &head, sizeof head));
        VXL_TRY(receive(context, child, text, vxl_min_size(head.text_bytes, sizeof text - 1)));
        if (!head.is_last && head.code == REPORT_INPUT)
            vxl_note_input(context, text);
        else if (!head.is_last && head.code == REPORT_FILE_READ)
            VXL_TRY(vxl_import_list_file(import, text));
        else if (!head.is_last && ++child->messages > child->messages_to_skip)
            vxl_log(context, (vxl_log_kind)head.code, "%s", text);
        else if (head.is_last && head.code != VXL_OK)
            return VXL_FAIL(context, head.code, "%s", text);
    }
    vxl_baked_header header;
    VXL_TRY(receive(context, child, &header, sizeof header));
    VXL_TRY(vxl_map_zeros(context, vxl_max_size(header.bytes, sizeof header), baked));
    VXL_TRY(receive(context, child, vxl_mempcpy(baked->data, &header, sizeof header),
                    baked->bytes - sizeof header));
    import->is_posed = true;
    return vxl_baked_read(context, baked, VXL_BETWEEN_PROCESSES, import->scene);
}

vxl_status vxl_explain_death(vxl_context *context, const char *name, vxl_process_end end) {
    if (end.kind == VXL_PROCESS_OUT_OF_TIME)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "%s did not finish reading it in the time allowed, so it is probably damaged; "
                        "export it again",
                        name);
    if (end.kind == VXL_PROCESS_KILLED)
        return VXL_FAIL(context, VXL_ERROR_MEMORY,
                        "the process that was reading it was killed, probably for lack of memory");
    return VXL_FAIL(context, VXL_ERROR_DATA,
                    "%s crashed on it (%s), so it is probably damaged; export it again", name,
                    end.crash ? end.crash : "no result");
}

/* Starts the child, logs its messages, receives its scene, and ends it. */
static vxl_status run_once(vxl_import *import, child_process *child) {
    vxl_lock_foreign_code();
    child->has_started = vxl_child_start(&child->process, run_child, child);
    if (!child->has_started)
        vxl_set_message(import->context, "cannot start a process to read it: %s", vxl_last_error().text);
    vxl_unlock_foreign_code();
    if (!child->has_started)
        return VXL_ERROR_MEMORY;
    vxl_mapping baked = {0};
    vxl_status status = vxl_import_start_other_work(import);
    if (status == VXL_OK)
        status = receive_scene(import, child, &baked);
    vxl_unmap(&baked);
    const bool died = !vxl_file_is_open(child->process.pipe);
    const vxl_process_end end = vxl_child_end(&child->process, status != VXL_OK);
    child->ran_out_of_time = died && end.kind == VXL_PROCESS_OUT_OF_TIME;
    return died ? vxl_explain_death(import->context, child->reader->name, end) : status;
}

static vxl_status read_in_child(vxl_import *import, child_process *child) {
    for (int overruns = 0;;) {
        const vxl_status status = run_once(import, child);
        const bool tries_again = has_stalled(child) ? child->stall_seconds < LAST_STALL_SECONDS
                                                    : child->ran_out_of_time && overruns++ == 0;
        if (!child->process.may_inherit_locks || !tries_again)
            return status;
        *child = (child_process){import, child->reader, 2 * child->stall_seconds,
                                 .messages_to_skip = vxl_max_size(child->messages_to_skip, child->messages)};
    }
}

vxl_status vxl_run_isolated(vxl_import *import, const vxl_isolated_reader *reader) {
    const bool needs_child = import->flags & VXL_LOAD_ISOLATED;
    if (needs_child || !(import->flags & VXL_LOAD_IN_PROCESS)) {
        child_process child = {import, reader, FIRST_STALL_SECONDS};
        const vxl_status status = read_in_child(import, &child);
        if (child.has_started || needs_child)
            return status;
        VXL_NOTE(import, "%s; so some kinds of damage would go unnoticed", import->context->message);
    }
    VXL_TRY(vxl_import_start_other_work(import));
    return reader->read(import, reader->argument);
}
