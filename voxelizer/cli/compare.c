#include "commands.h"
#include "json.h"

#include <stdlib.h>
#include <string.h>

static bool print_as_json(const invocation *call, const vxl_comparison *found,
                          const vxl_octree_info infos[2]) {
    return print_json(json_pack(
        "{sI sI sI sI sf si so so sO}", "both", (json_int_t)found->both, "only_a", (json_int_t)found->only_a,
        "only_b", (json_int_t)found->only_b, "changed", (json_int_t)found->changed, "mean_colour_difference",
        found->mean_colour_difference, "max_colour_difference", (int)found->max_colour_difference, "size_a",
        json_size(infos[0].size), "size_b", json_size(infos[1].size), "warnings", call->warnings));
}

static void print_as_text(const vxl_comparison *found, const vxl_octree_info infos[2], bool equal) {
    const uint32_t *a = infos[0].size;
    const uint32_t *b = infos[1].size;
    puts(equal ? "the same cells hold the same colours" : "the files differ");
    if (memcmp(a, b, sizeof infos[0].size) != 0)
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
    vxl_octree *octrees[2] = {NULL};
    vxl_octree_info infos[2];
    vxl_comparison found = {.struct_size = sizeof found};
    vxl_status status = load_octree(call, 0, &octrees[0], &infos[0]);
    if (status == VXL_OK)
        status = load_octree(call, 1, &octrees[1], &infos[1]);
    if (status == VXL_OK)
        status = vxl_octree_compare(call->context, octrees[0], octrees[1], &found);
    vxl_octree_destroy(octrees[0]);
    vxl_octree_destroy(octrees[1]);
    if (status != VXL_OK)
        return report_failure(call, status);

    const bool equal = found.only_a == 0 && found.only_b == 0 && found.changed == 0;
    if (call->arguments.json && !print_as_json(call, &found, infos))
        return EXIT_FAILURE;
    if (!call->arguments.json && !call->arguments.quiet)
        print_as_text(&found, infos, equal);
    return equal ? EXIT_SUCCESS : EXIT_FAILURE;
}
