/* `convert` and `combine`: a voxel file that is made of others. */
#include "result.h"

int run_convert(invocation *call) {
    const arguments *wanted = &call->arguments;
    const char *output = wanted->inputs[1];
    const vxl_save_options save = save_options(call);
    vxl_report report = {.struct_size = sizeof report};
    const vxl_status status =
        vxl_convert_file(call->context, wanted->inputs[0], &wanted->settings.level, output, &save, &report);
    return report_result(call, status, output, &report);
}

int run_combine(invocation *call) {
    const arguments *wanted = &call->arguments;
    const vxl_save_options save = save_options(call);
    vxl_report report = {.struct_size = sizeof report};
    const vxl_status status = vxl_combine_files(call->context, wanted->combination, wanted->inputs[0],
                                                wanted->inputs[1], wanted->output, &save, &report);
    return report_result(call, status, wanted->output, &report);
}
