/* `convert`: a voxel file in another format, or coarser. */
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
