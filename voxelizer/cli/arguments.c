#include "arguments.h"

#include <stdlib.h>
#include <string.h>

enum {
    THIN = FIRST_OWN_OPTION,
    SOLID,
    DAG,
    PALETTE,
    BLOCKS,
    DITHER,
    FORCE,
    LEVEL,
    SHARD,
    FINISH,
    DEVICE,
    THREADS,
    MEMORY,
    JSON,
    VERSION
};

enum { MOST_LEVELS = 16 };

static const struct option options[] = {GRID_OPTIONS,
                                        MODEL_OPTIONS,
                                        {"thin", no_argument, NULL, THIN},
                                        {"solid", optional_argument, NULL, SOLID},
                                        {"dag", no_argument, NULL, DAG},
                                        {"palette", required_argument, NULL, PALETTE},
                                        {"blocks", required_argument, NULL, BLOCKS},
                                        {"dither", no_argument, NULL, DITHER},
                                        {"force", no_argument, NULL, FORCE},
                                        {"level", required_argument, NULL, LEVEL},
                                        {"shard", required_argument, NULL, SHARD},
                                        {"finish", no_argument, NULL, FINISH},
                                        {"device", required_argument, NULL, DEVICE},
                                        {"threads", required_argument, NULL, THREADS},
                                        {"memory", required_argument, NULL, MEMORY},
                                        {"json", no_argument, NULL, JSON},
                                        {"quiet", no_argument, NULL, 'q'},
                                        {"help", no_argument, NULL, 'h'},
                                        {"version", no_argument, NULL, VERSION},
                                        {0}};

/* The commands that are chosen by their first operand. */
static const struct {
    const char *name, *usage;
    int files;
} queries[COMMAND_COUNT] = {[COMMAND_INFO] = {"info", "info FILE", 1},
                            [COMMAND_COMPARE] = {"compare", "compare A B", 2},
                            [COMMAND_CONVERT] = {"convert", "convert IN OUT [--level N]", 2},
                            [COMMAND_BAKE] = {"bake", "bake MODEL OUT.vxb[.gz]", 2},
                            [COMMAND_BATCH] = {"batch", "batch JOB.json [--shard K/N | --finish]", 1},
                            [COMMAND_DEVICES] = {"devices", "devices", 0}};

typedef struct parser {
    arguments *parsed;
    operand_list operands;
    const char *job_option;   /* the last one given that only voxelizing takes */
    const char *model_option; /* and the last that needs a model */
    const char *save_option;  /* and the last that is for a voxel file's format */
} parser;

static bool parse_count(const char *name, const char *text, long most, uint32_t *count) {
    char *end = NULL;
    const long value = strtol(text, &end, 10);
    if (*end != '\0' || value < 1 || value > most)
        return WRONG("%s must be a whole number from 1 to %ld, not '%s'", name, most, text);
    *count = (uint32_t)value;
    return true;
}

static bool parse_solid(const char *text, uint32_t *solid) {
    if (!text)
        *solid = VXL_SOLID_FILLED;
    else if (strcmp(text, "centres") == 0 || strcmp(text, "centers") == 0)
        *solid = VXL_SOLID_CENTRES;
    else if (strcmp(text, "enclosed") == 0)
        *solid = VXL_SOLID_ENCLOSED;
    else
        return WRONG("--solid stands alone, or is --solid=centres or --solid=enclosed, not '%s'", text);
    return true;
}

static bool parse_shard(const char *text, vxl_batch_options *batch) {
    const char *const digits = "0123456789";
    const char *slash = text + strspn(text, digits);
    const bool is_fraction = slash > text && *slash == '/' && slash[1 + strspn(slash + 1, digits)] == '\0';
    const long shard = strtol(text, NULL, 10);
    const long count = is_fraction ? strtol(slash + 1, NULL, 10) : 0;
    if (shard >= count || count < 1 || count > VXL_MAX_SHARDS)
        return WRONG("--shard takes K/N, such as 0/8, with K from 0 to N - 1 and N up to %d, not '%s'",
                     VXL_MAX_SHARDS, text);
    batch->shard = (uint32_t)shard;
    batch->shard_count = (uint32_t)count;
    return true;
}

static bool take_option(void *user, int option, const char *word, const char *value) {
    parser *state = user;
    arguments *parsed = state->parsed;
    parsed->json |= option == JSON;
    parsed->quiet |= option == 'q';
    parsed->help |= option == 'h';
    parsed->version |= option == VERSION;
    parsed->shape.flags |= option == THIN ? VXL_SHAPE_THIN : 0;
    parsed->save.flags |= option == DAG ? VXL_SAVE_DAG : 0;
    parsed->save.flags |= option == DITHER ? VXL_SAVE_DITHER : 0;
    parsed->save.flags |= option == FORCE ? VXL_SAVE_FORCE : 0;
    parsed->batch.flags |= option == FINISH ? VXL_BATCH_FINISH : 0;
    parsed->save.palette = option == PALETTE ? value : parsed->save.palette;
    parsed->save.blocks = option == BLOCKS ? value : parsed->save.blocks;
    if (option >= DAG && option <= DITHER)
        state->save_option = word;
    if (option == DEVICE)
        parsed->device = value;
    if (option == THIN || option == SOLID || is_grid_option(option))
        state->job_option = word;
    if (option == SOLID)
        return parse_solid(value, &parsed->shape.solid);
    if (option == SHARD)
        return parse_shard(value, &parsed->batch);
    if (option == LEVEL)
        return parse_count("--level", value, MOST_LEVELS, &parsed->level.level);
    if (option == THREADS)
        return parse_count("--threads", value, VXL_MAX_THREADS, &parsed->threads);
    if (option == MEMORY)
        return parse_memory(value, &parsed->memory);
    if (is_model_option(option)) {
        state->model_option = word;
        return take_model_option(&parsed->load, option, value);
    }
    return !is_grid_option(option) || take_grid_option(&parsed->grid, option, value);
}

static bool finish_job(arguments *parsed, const operand_list *operands) {
    const bool sized = parsed->grid.options.voxel_size > 0;
    for (int i = 1; i < operands->count && parsed->shape.solid == VXL_SOLID_FILLED; i++) {
        if (strcmp(operands->at[i], "centres") == 0 || strcmp(operands->at[i], "enclosed") == 0)
            return WRONG("write it with an equals sign: --solid=%s", operands->at[i]);
    }
    if (sized && operands->count == 3)
        return WRONG("--voxel-size replaces HEIGHT: voxelizer MODEL OUT --voxel-size S");
    if (operands->count != (sized ? 2 : 3))
        return WRONG("usage: voxelizer MODEL HEIGHT OUT, or MODEL OUT --voxel-size S; see voxelizer --help");
    parsed->inputs[0] = operands->at[0];
    parsed->output = operands->at[operands->count - 1];
    return finish_grid_arguments(&parsed->grid) &&
           (sized || parse_count("HEIGHT", operands->at[1], VXL_MAX_SIDE, &parsed->grid.options.height));
}

static bool finish_batch(const parser *state) {
    arguments *parsed = state->parsed;
    const char *for_job_file = state->job_option     ? state->job_option
                               : state->model_option ? state->model_option
                                                     : state->save_option;
    if (for_job_file)
        return WRONG("batch does not take %s; the job file has a key for it", for_job_file);
    if (parsed->save.flags & VXL_SAVE_FORCE)
        return WRONG("batch does not take --force; the job file has the key forceUpdate for it");
    if (parsed->batch.shard_count > 0 && parsed->batch.flags & VXL_BATCH_FINISH)
        return WRONG("--finish comes after all shards, so it does not go with --shard");
    parsed->inputs[0] = state->operands.at[1];
    return state->operands.count == 2 || WRONG("usage: voxelizer %s [--json]", queries[COMMAND_BATCH].usage);
}

static bool finish_query(const parser *state) {
    arguments *parsed = state->parsed;
    if (state->job_option || parsed->device)
        return WRONG("%s does not take %s", queries[parsed->command].name,
                     state->job_option ? state->job_option : "--device");
    if (parsed->command != COMMAND_CONVERT && (state->save_option || parsed->memory))
        return WRONG("%s does not take %s", queries[parsed->command].name,
                     state->save_option ? state->save_option : "--memory");
    if (parsed->save.flags & VXL_SAVE_FORCE && parsed->command != COMMAND_CONVERT &&
        parsed->command != COMMAND_BAKE)
        return WRONG("%s does not take --force", queries[parsed->command].name);
    if (state->operands.count != 1 + queries[parsed->command].files)
        return WRONG("usage: voxelizer %s [--json]", queries[parsed->command].usage);
    memcpy(parsed->inputs, state->operands.at + 1, sizeof parsed->inputs);
    const bool reads_model = parsed->command == COMMAND_BAKE ||
                             (parsed->command == COMMAND_INFO && !vxl_is_voxel_file(parsed->inputs[0]) &&
                              !vxl_is_tileset_file(parsed->inputs[0]));
    if (state->model_option && !reads_model)
        return WRONG("%s is for a model, and %s has none here", state->model_option,
                     queries[parsed->command].name);
    if (parsed->command == COMMAND_BAKE && !vxl_is_baked_file(parsed->inputs[1]))
        return WRONG("%s: a baked scene's name ends in .vxb or .vxb.gz", parsed->inputs[1]);
    return true;
}

bool parse_arguments(int argc, char **argv, arguments *parsed) {
    *parsed = (arguments){.shape = {sizeof parsed->shape},
                          .level = {sizeof parsed->level},
                          .save = {sizeof parsed->save},
                          .batch = {sizeof parsed->batch, VXL_BATCH_ISOLATED}};
    parser state = {.parsed = parsed};
    if (!read_command_line(argc, argv, options, "qh", take_option, &state, &state.operands))
        return false;
    for (command_name command = COMMAND_INFO; command < COMMAND_COUNT && state.operands.count > 0;
         command++) {
        if (strcmp(state.operands.at[0], queries[command].name) == 0)
            parsed->command = command;
    }
    if (parsed->help || parsed->version)
        return true;
    finish_model_arguments(&parsed->load, &parsed->grid);
    if (parsed->level.level && parsed->command != COMMAND_CONVERT)
        return WRONG("--level is for convert: voxelizer convert IN OUT --level N");
    if (parsed->command == COMMAND_BATCH)
        return finish_batch(&state);
    if (parsed->batch.shard_count > 0 || parsed->batch.flags & VXL_BATCH_FINISH)
        return WRONG("--shard and --finish are for batch: voxelizer %s", queries[COMMAND_BATCH].usage);
    return parsed->command == COMMAND_VOXELIZE ? finish_job(parsed, &state.operands) : finish_query(&state);
}
