/* `compare`: how two voxel files differ. */
#include "channels.h"
#include "commands.h"
#include "json.h"

#include <stdlib.h>
#include <string.h>

/* The channels that are compared beside the colour. */
enum { FIRST_CHANNEL = VXL_CHANNEL_NORMAL, LAST_CHANNEL = VXL_CHANNEL_DISTANCE };
enum { COMPARED_CHANNELS = (2 << LAST_CHANNEL) - (1 << FIRST_CHANNEL) };

/* Returns NULL unless both files have the channel. */
static const vxl_channel_difference *difference_in(const vxl_comparison *found, uint32_t channel) {
    const vxl_channel_difference *const all[] = {&found->normal,   &found->metallic, &found->roughness,
                                                 &found->emission, &found->coverage, &found->distance};
    return (found->channels_a & found->channels_b) >> channel & 1 ? all[channel - FIRST_CHANNEL] : NULL;
}

static int print_as_json(const invocation *call, const vxl_comparison *found) {
    json_t *differences = json_object();
    for (uint32_t channel = FIRST_CHANNEL; channel <= LAST_CHANNEL; channel++) {
        const vxl_channel_difference *own = difference_in(found, channel);
        if (own)
            json_object_set_new(differences, channel_name(channel),
                                json_pack("{sI sf sf}", "changed", (json_int_t)own->changed, "mean",
                                          own->mean, "max", own->max));
    }
    return print_json(json_pack("{sI sI sI sI sf si so so so so so}", "both", (json_int_t)found->both,
                                "only_a", (json_int_t)found->only_a, "only_b", (json_int_t)found->only_b,
                                "changed", (json_int_t)found->changed, "mean_colour_difference",
                                found->mean_colour_difference, "max_colour_difference",
                                (int)found->max_colour_difference, "size_a", json_size(found->size_a),
                                "size_b", json_size(found->size_b), "channels_a",
                                json_channels(found->channels_a), "channels_b",
                                json_channels(found->channels_b), "channel_differences", differences),
                      call->warnings);
}

static void print_differences(const vxl_comparison *found) {
    static const char *const units[] = {"in degrees", "of 255", "of 255",
                                        "of 255",     "of 1",   "in the model's units"};
    bool is_only_alpha = found->changed > 0 && found->max_colour_difference == 0;
    for (uint32_t channel = FIRST_CHANNEL; channel <= LAST_CHANNEL; channel++) {
        const vxl_channel_difference *own = difference_in(found, channel);
        is_only_alpha = is_only_alpha && !(own && own->changed > 0);
    }
    printf("only in A  %s\n", with_commas(found->only_a).text);
    printf("only in B  %s\n", with_commas(found->only_b).text);
    printf("changed    %s%s\n", with_commas(found->changed).text, is_only_alpha ? ", in alpha only" : "");
    printf("colours    differ by %.3g on average and %u at most, of 255\n", found->mean_colour_difference,
           found->max_colour_difference);
    for (uint32_t channel = FIRST_CHANNEL; channel <= LAST_CHANNEL; channel++) {
        const vxl_channel_difference *own = difference_in(found, channel);
        if (own)
            printf("%-10s differs in %s, by %.3g on average and %.3g at most, %s\n", channel_name(channel),
                   with_commas(own->changed).text, own->mean, own->max, units[channel - FIRST_CHANNEL]);
    }
}

static void print_as_text(const vxl_comparison *found, bool equal) {
    const uint32_t *a = found->size_a;
    const uint32_t *b = found->size_b;
    const uint32_t shared = found->channels_a & found->channels_b & COMPARED_CHANNELS;
    const uint32_t unshared = (found->channels_a ^ found->channels_b) & COMPARED_CHANNELS;
    puts(equal ? "the same cells hold the same colours" : "the files differ");
    if (memcmp(a, b, sizeof found->size_a) != 0)
        printf("sizes      %ux%ux%u and %ux%ux%u\n", a[0], a[1], a[2], b[0], b[1], b[2]);
    printf("in both    %s\n", with_commas(found->both).text);
    if (!equal)
        print_differences(found);
    else if (shared)
        print_channels("also same", shared);
    if (unshared)
        print_channels("in one file only, and not compared:", unshared);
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
