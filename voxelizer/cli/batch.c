#include "commands.h"
#include "json.h"

#include <stdlib.h>

static void print_summary(const arguments *wanted, const vxl_batch_report *report) {
    print_text(stdout, wanted->inputs[0]);
    if (wanted->batch.shard_count > 0)
        printf(", shard %u/%u", wanted->batch.shard, wanted->batch.shard_count);
    if (wanted->batch.flags & VXL_BATCH_FINISH)
        printf(": %s complete, %s missing", with_commas(report->written).text,
               with_commas(report->missing).text);
    else
        printf(": %s written, %s up to date", with_commas(report->written).text,
               with_commas(report->skipped).text);
    printf(", %s failed; %s voxels, %s, %.2f s\n", with_commas(report->failed).text,
           with_commas(report->voxels).text, as_bytes(report->bytes).text, report->seconds);
}

/* With the warnings of the job itself, which are no source's. */
static bool print_statistics(const invocation *call, const vxl_batch_report *report) {
    json_t *statistics = json_loads(report->statistics, 0, NULL);
    json_object_set(statistics, "warnings", call->warnings);
    return print_json(statistics);
}

int run_batch(invocation *call) {
    const arguments *wanted = &call->arguments;
    vxl_batch_report report = {.struct_size = sizeof report};
    const vxl_status status = vxl_run_batch(call->context, wanted->inputs[0], &wanted->batch, &report);
    clear_progress();
    const int exit_status = status == VXL_OK ? EXIT_SUCCESS : report_failure(call, status);
    if (status != VXL_OK && status != VXL_ERROR_INCOMPLETE)
        return exit_status;
    if (wanted->json)
        return print_statistics(call, &report) ? exit_status : EXIT_FAILURE;
    if (!wanted->quiet)
        print_summary(wanted, &report);
    return exit_status;
}
