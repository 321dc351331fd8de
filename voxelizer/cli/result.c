#include "result.h"

#include "json.h"

#include <math.h>
#include <stdlib.h>

static void count_block(void *blocks, const char *name, uint64_t count) {
    json_object_set_new(blocks, name, json_integer((json_int_t)count));
}

vxl_save_options save_options(invocation *call) {
    vxl_save_options options = call->arguments.settings.save;
    options.visit_block = count_block;
    options.user = call->blocks;
    return options;
}

/* The volume of the voxels. It is the model's own only with --solid=centres: the other shapes fill every cell
 * that the surface touches, which can double it. */
static double volume_of(const vxl_report *report) {
    return (double)report->voxels * pow(report->voxel_size, 3);
}

/* The shape whose volume the voxels have. With the distance they are a band, and coverage keeps the surface.
 */
static uint32_t solid_of(const invocation *call) {
    const vxl_shape_options *shape = &call->arguments.settings.shape;
    return shape->channels & (1 << VXL_CHANNEL_DISTANCE | 1 << VXL_CHANNEL_COVERAGE) ? VXL_SOLID_NONE
                                                                                     : shape->solid;
}

static json_t *as_json(const invocation *call, const vxl_report *report) {
    json_t *facts =
        json_pack("{so sI sI s{sf sf sf sf sf} sO*}", "size", json_size(report->size), "voxels",
                  (json_int_t)report->voxels, "bytes", (json_int_t)report->bytes, "seconds", "load",
                  report->load_seconds, "voxelize", report->voxelize_seconds, "build", report->build_seconds,
                  "write", report->write_seconds, "total", report->total_seconds, "blocks",
                  json_object_size(call->blocks) > 0 ? call->blocks : NULL);
    facts = json_with_placement(facts, report->origin, report->voxel_size);
    facts = json_with_unit(facts, report->metres_per_unit);
    if (call->arguments.command->bit != VXL_IN_VOXELIZE)
        return facts;
    const double volume = volume_of(report);
    json_t *filled = isfinite(volume) ? json_real(volume) : json_null();
    const bool is_models = solid_of(call) == VXL_SOLID_CENTRES;
    facts = vxl_json_joined(facts,
                            json_pack("{sO sO sO sI sI so}", "model_volume", is_models ? filled : json_null(),
                                      "filled_volume", filled, "volume", filled, "triangles",
                                      (json_int_t)report->triangles, "points", (json_int_t)report->points,
                                      "device", vxl_json_text(report->device)));
    json_decref(filled);
    return facts;
}

static void print_volume(const invocation *call, const vxl_report *report) {
    const short_text volume = as_measure(volume_of(report), 3, report->metres_per_unit);
    if (solid_of(call) == VXL_SOLID_CENTRES)
        printf(", volume %s", volume.text);
    else if (solid_of(call) != VXL_SOLID_NONE)
        printf(", filling %s (--solid=centres measures the model itself)", volume.text);
}

static void print_summary(const invocation *call, const char *output, const vxl_report *report) {
    const bool is_job = call->arguments.command->bit == VXL_IN_VOXELIZE;
    print_text(stdout, output);
    printf(": %ux%ux%u, %s voxel%s", report->size[0], report->size[1], report->size[2],
           with_commas(report->voxels).text, report->voxels == 1 ? "" : "s");
    const uint64_t sources = report->points > 0 ? report->points : report->triangles;
    if (is_job)
        printf(" from %s %s%s", with_commas(sources).text, report->points > 0 ? "point" : "triangle",
               sources == 1 ? "" : "s");
    if (report->metres_per_unit > 0)
        printf(", voxel size %s", as_measure(report->voxel_size, 1, report->metres_per_unit).text);
    print_volume(call, report);
    printf(", %s", as_bytes(report->bytes).text);
    if (is_job)
        printf(", %.2f s on %s", report->total_seconds, report->device);
    putchar('\n');

    const char *name = NULL;
    const json_t *count = NULL;
    json_object_foreach(call->blocks, name, count)
        printf("%13s  %s\n", with_commas((uint64_t)json_integer_value(count)).text, name);
}

int report_result(const invocation *call, vxl_status status, const char *output, const vxl_report *report) {
    clear_progress();
    if (status != VXL_OK)
        return report_failure(call, status);
    if (call->arguments.json)
        return print_json(as_json(call, report), call->warnings);
    if (!call->arguments.quiet)
        print_summary(call, output, report);
    return json_exit_status();
}
