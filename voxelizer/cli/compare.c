/* `compare`: how two voxel files differ. */
#include "commands.h"
#include "json.h"

#include <stdlib.h>
#include <string.h>

static int print_as_json(const invocation *call, const vxl_comparison *found) {
    return print_json(json_pack("{sI sI sI sI sf si so so}", "both", (json_int_t)found->both, "only_a",
                                (json_int_t)found->only_a, "only_b", (json_int_t)found->only_b, "changed",
                                (json_int_t)found->changed, "mean_colour_difference",
                                found->mean_colour_difference, "max_colour_difference",
                                (int)found->max_colour_difference, "size_a", json_size(found->size_a),
                                "size_b", json_size(found->size_b)),
                      call->warnings);
}

static void print_as_text(const vxl_comparison *found, bool equal) {
    const uint32_t *a = found->size_a;
    const uint32_t *b = found->size_b;
    puts(equal ? "the same cells hold the same colours" : "the files differ");
    if (memcmp(a, b, sizeof found->size_a) != 0)
        printf("sizes      %ux%ux%u and %ux%ux%u\n", a[0], a[1], a[2], b[0], b[1], b[2]);
    printf("in both    %s\n", with_commas(found->both).text);
    if (equal)
        return;
    printf("only in A  %s\n", with_commas(found->only_a).text);
    printf("only in B  %s\n", with_commas(found->only_b).text);
    printf("changed    %s%s\n", with_commas(found->changed).text,
           found->changed > 0 && found->max_colour_difference == 0 ? ", in alpha only" : "");
    printf("colours    differ by %.3g on average and %u at most, of 255\n", found->mean_colour_difference,
           found->max_colour_difference);
}

int run_compare(invocation *call) {
    const char *const *inputs = call->arguments.inputs;
    vxl_comparison found = {.struct_size = sizeof found};
    const vxl_status status = vxl_compare_files(call->context, inputs[0], inputs[1], &found);
    clear_progress();
    if (status != VXL_OK)
        return report_failure(call, status);

    const bool equal = found.only_a == 0 && found.only_b == 0 && found.changed == 0;
    if (call->arguments.json && print_as_json(call, &found) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    if (!call->arguments.json && !call->arguments.quiet)
        print_as_text(&found, equal);
    return equal ? EXIT_SUCCESS : EXIT_FAILURE;
}
