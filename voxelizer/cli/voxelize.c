/* The command without a name: a model as a voxel file. */
#include "result.h"

int run_voxelize(invocation *call) {
    const arguments *wanted = &call->arguments;
    const vxl_save_options save = save_options(call);
    const vxl_job job = {.struct_size = sizeof job,
                         .model = wanted->inputs[0],
                         .grid = &wanted->settings.grid,
                         .output = wanted->output,
                         .load = &wanted->settings.load,
                         .shape = &wanted->settings.shape,
                         .save = &save};
    vxl_report report = {.struct_size = sizeof report};
    return report_result(call, vxl_run(call->context, &job, &report), wanted->output, &report);
}
