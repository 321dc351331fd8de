/* The process: callbacks, signals and the exit status. */
#include "commands.h"
#include "json.h"
#include "platform/process.h"

#include <signal.h>
#include <stdlib.h>

const char program_name[] = "voxelizer";

/* Until loading is over there is nothing to clean up, so a signal may end the process at once. */
static volatile sig_atomic_t may_be_writing;
static volatile sig_atomic_t stop_signal;

static void die_of(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

static void on_signal(int number) {
    if (!may_be_writing || stop_signal)
        die_of(number);
    stop_signal = number;
}

static bool on_progress(void *user, vxl_stage stage, double fraction) {
    (void)user;
    may_be_writing = stage != VXL_STAGE_LOAD || fraction == 1;
    show_progress(stage, fraction);
    return !stop_signal;
}

static void on_log(void *user, vxl_log_kind kind, const char *text) {
    const invocation *call = user;
    static const char *const kinds[] = {
        [VXL_LOG_NOTE] = "note", [VXL_LOG_WARNING] = "warning", [VXL_LOG_FAILURE] = "error"};
    if (kind != VXL_LOG_FAILURE)
        json_array_append_new(call->warnings, vxl_json_text(text));
    if (kind != VXL_LOG_NOTE || !call->arguments.quiet)
        report_message(kinds[kind], text);
}

int report_failure(const invocation *call, vxl_status status) {
    report_message("error", vxl_message(call->context));
    return status == VXL_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
}

static int run(invocation *call) {
    vxl_context_options options = call->arguments.settings.context;
    options.log = on_log;
    options.progress = on_progress;
    options.user = call;
    const vxl_status status = vxl_context_create(&options, &call->context);
    if (status != VXL_OK)
        return report_failure(call, status);
    vxl_handle_stop_signals(on_signal);
    if (!call->arguments.quiet)
        start_progress();
    watch_json_memory();
    call->warnings = json_array();
    call->blocks = json_object();
    const int exit_status = call->arguments.command->run(call);
    json_decref(call->warnings);
    json_decref(call->blocks);
    vxl_context_destroy(call->context);
    return exit_status;
}

int main(int argc, char **argv) {
    vxl_ignore_write_signals();
    invocation call = {0};
    if (!parse_arguments(argc, argv, &call.arguments))
        return EXIT_USAGE;
    int exit_status = EXIT_SUCCESS;
    if (call.arguments.help)
        print_help(call.arguments.command);
    else if (call.arguments.version)
        printf("voxelizer %s\n", vxl_version());
    else
        exit_status = run(&call);

    exit_status = exit_status_after_flush(exit_status);
    if (stop_signal)
        die_of(stop_signal); /* so that a shell's loop stops too */
    return exit_status;
}
