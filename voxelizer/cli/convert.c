#include "json.h"
#include "result.h"

#include <stdlib.h>

int run_convert(invocation *call) {
    const arguments *wanted = &call->arguments;
    const char *output = wanted->inputs[1];
    const vxl_save_options save = save_options(call);
    vxl_report report = {.struct_size = sizeof report};
    const vxl_status status =
        vxl_convert_file(call->context, wanted->inputs[0], &wanted->read, output, &save, &report);
    clear_progress();
    if (status != VXL_OK)
        return report_failure(call, status);

    if (wanted->json) {
        json_t *facts =
            json_pack("{so sI sI sO}", "size", json_size(report.size), "voxels", (json_int_t)report.voxels,
                      "bytes", (json_int_t)report.bytes, "warnings", call->warnings);
        return print_result_json(call, json_with_placement(facts, report.origin, report.voxel_size))
                   ? EXIT_SUCCESS
                   : EXIT_FAILURE;
    }
    if (!wanted->quiet) {
        print_text(stdout, output);
        printf(": %ux%ux%u, %s voxel%s, %s\n", report.size[0], report.size[1], report.size[2],
               with_commas(report.voxels).text, report.voxels == 1 ? "" : "s", as_bytes(report.bytes).text);
        print_blocks(call);
    }
    return EXIT_SUCCESS;
}
