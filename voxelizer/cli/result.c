#include "result.h"

#include "json.h"

static void count_block(void *blocks, const char *name, uint64_t count) {
    json_object_set_new(blocks, name, json_integer((json_int_t)count));
}

vxl_save_options save_options(invocation *call) {
    vxl_save_options options = call->arguments.save;
    options.count_block = count_block;
    options.user = call->blocks;
    return options;
}

bool print_result_json(const invocation *call, json_t *facts) {
    if (json_object_size(call->blocks) > 0)
        json_object_set(facts, "blocks", call->blocks);
    return print_json(facts);
}

void print_blocks(const invocation *call) {
    const char *name = NULL;
    const json_t *count = NULL;
    json_object_foreach(call->blocks, name, count)
        printf("%13s  %s\n", with_commas((uint64_t)json_integer_value(count)).text, name);
}
