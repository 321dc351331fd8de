/* `devices`: what --device can name. */
#include "commands.h"
#include "json.h"

#include <stdlib.h>

static void print_device(void *user, const char *id, const char *name, bool hardware) {
    (void)user;
    printf("%-6s %s%s\n", id, name, hardware ? "" : " [software]");
}

static void collect_device(void *list, const char *id, const char *name, bool hardware) {
    json_array_append_new(
        list, json_pack("{ss so sb}", "id", id, "name", vxl_json_text(name), "hardware", hardware));
}

int run_devices(invocation *call) {
    const bool json = call->arguments.json;
    json_t *list = json_array();
    const vxl_status status = vxl_list_devices(call->context, json ? collect_device : print_device, list);
    int exit_status = status == VXL_OK ? EXIT_SUCCESS : report_failure(call, status);
    if (status == VXL_OK && json)
        exit_status = print_json(json_pack("{sO}", "devices", list), call->warnings);
    json_decref(list);
    return exit_status;
}
