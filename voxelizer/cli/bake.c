/* `bake`: a model as a baked scene. */
#include "commands.h"
#include "json.h"

#include <stdlib.h>
#include <sys/stat.h>

/* 0 if it is gone. */
static uint64_t file_bytes(const char *path) {
    struct stat facts = {0};
    (void)stat(path, &facts);
    return (uint64_t)facts.st_size;
}

int run_bake(invocation *call) {
    const char *output = call->arguments.inputs[1];
    const double start = vxl_seconds();
    vxl_scene *scene = NULL;
    vxl_scene_info info;
    vxl_status status = load_model(call, &scene, &info);
    const double loaded = vxl_seconds();
    if (status == VXL_OK)
        status = vxl_scene_save(call->context, scene, output);
    vxl_scene_destroy(scene);
    clear_progress();
    if (status != VXL_OK)
        return report_failure(call, status);

    const double end = vxl_seconds();
    const uint64_t bytes = file_bytes(output);
    if (call->arguments.json) {
        json_t *facts =
            json_pack("{sI sI sI s{sf sf sf}}", "triangles", (json_int_t)info.triangles, "vertices",
                      (json_int_t)info.vertices, "bytes", (json_int_t)bytes, "seconds", "load",
                      loaded - start, "write", end - loaded, "total", end - start);
        return print_json(facts, call->warnings);
    }
    if (!call->arguments.quiet) {
        print_text(stdout, output);
        printf(": %s triangle%s, %s vertices, %s, %.2f s\n", with_commas(info.triangles).text,
               info.triangles == 1 ? "" : "s", with_commas(info.vertices).text, as_bytes(bytes).text,
               end - start);
    }
    return EXIT_SUCCESS;
}
