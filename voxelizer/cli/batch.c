/* `batch`: a job file, and its summary. */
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
           with_commas(report->voxels).text, as_bytes(report->bytes).text, report->total_seconds);
    if (report->tile_content == VXL_TILE_VOXELS && wanted->batch.shard_count == 0)
        puts("The tiles are .svoz packs, for our viewer and library. CesiumJS needs \"content\": \"glb\".");
}

int run_batch(invocation *call) {
    const arguments *wanted = &call->arguments;
    vxl_batch_report report = {.struct_size = sizeof report};
    const vxl_status status = vxl_run_batch(call->context, wanted->inputs[0], &wanted->batch, &report);
    clear_progress();
    const int exit_status = status == VXL_OK ? EXIT_SUCCESS : report_failure(call, status);
    if (status != VXL_OK && status != VXL_ERROR_INCOMPLETE)
        return exit_status;
    if (wanted->json && print_json(json_loads(report.statistics, 0, NULL), call->warnings) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    if (!wanted->json && !wanted->quiet)
        print_summary(wanted, &report);
    return exit_status;
}
