/* `bake`: a model as a baked scene. */
#include "commands.h"
#include "json.h"

#include <stdlib.h>

int run_bake(invocation *call) {
    const arguments *wanted = &call->arguments;
    const char *output = wanted->inputs[1];
    vxl_report report = {.struct_size = sizeof report};
    const vxl_status status = vxl_bake_file(call->context, wanted->inputs[0], &wanted->settings.load, output,
                                            wanted->settings.save.flags, &report);
    clear_progress();
    if (status != VXL_OK)
        return report_failure(call, status);
    if (wanted->json) {
        json_t *facts =
            json_pack("{sI sI sI s{sf sf sf}}", "triangles", (json_int_t)report.triangles, "vertices",
                      (json_int_t)report.vertices, "bytes", (json_int_t)report.bytes, "seconds", "load",
                      report.load_seconds, "write", report.write_seconds, "total", report.total_seconds);
        return print_json(json_with_unit(facts, report.metres_per_unit), call->warnings);
    }
    if (!wanted->quiet) {
        print_text(stdout, output);
        printf(": %s triangle%s, %s vertices, %s, %.2f s\n", with_commas(report.triangles).text,
               report.triangles == 1 ? "" : "s", with_commas(report.vertices).text,
               as_bytes(report.bytes).text, report.total_seconds);
    }
    return EXIT_SUCCESS;
}
