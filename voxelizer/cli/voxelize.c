#include "json.h"
#include "result.h"

#include <math.h>
#include <stdlib.h>

static double volume_of(const vxl_report *report) {
    return (double)report->voxels * pow(report->voxel_size, 3);
}

static json_t *report_as_json(const vxl_report *report, json_t *warnings) {
    json_t *seconds = json_pack("{sf sf sf sf sf}", "load", report->load_seconds, "voxelize",
                                report->voxelize_seconds, "build", report->build_seconds, "write",
                                report->write_seconds, "total", report->total_seconds);
    return json_pack("{so so sf sI so? sI sI so sO so}", "size", json_size(report->size), "origin",
                     json_point(report->origin), "voxel_size", report->voxel_size, "voxels",
                     (json_int_t)report->voxels, "volume", json_real(volume_of(report)), "triangles",
                     (json_int_t)report->triangles, "bytes", (json_int_t)report->bytes, "device",
                     json_text(report->device), "warnings", warnings, "seconds", seconds);
}

static void print_summary(const arguments *wanted, const vxl_report *report) {
    print_text(stdout, wanted->output);
    printf(": %ux%ux%u, %s voxel%s from %s triangle%s, ", report->size[0], report->size[1], report->size[2],
           with_commas(report->voxels).text, report->voxels == 1 ? "" : "s",
           with_commas(report->triangles).text, report->triangles == 1 ? "" : "s");
    if (wanted->shape.solid != VXL_SOLID_NONE)
        printf("volume %.6g, ", volume_of(report));
    printf("%s, %.2f s on %s\n", as_bytes(report->bytes).text, report->total_seconds, report->device);
}

int run_voxelize(invocation *call) {
    const arguments *wanted = &call->arguments;
    const vxl_save_options save = save_options(call);
    const vxl_job job = {.struct_size = sizeof job,
                         .model = wanted->inputs[0],
                         .grid = &wanted->grid.options,
                         .output = wanted->output,
                         .load = &wanted->load,
                         .shape = &wanted->shape,
                         .save = &save};
    vxl_report report = {.struct_size = sizeof report};
    const vxl_status status = vxl_run(call->context, &job, &report);
    clear_progress();
    if (status != VXL_OK)
        return report_failure(call, status);
    if (wanted->json)
        return print_result_json(call, report_as_json(&report, call->warnings)) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (!wanted->quiet) {
        print_summary(wanted, &report);
        print_blocks(call);
    }
    return EXIT_SUCCESS;
}
