#include "commands.h"

#include <stdlib.h>
#include <string.h>

#define BATCH_USAGE "batch JOB.json [--shard K/N | --finish]"

// clang-format off
const command commands[] = {
    {NULL, VXL_IN_VOXELIZE, .summary = "Turns a 3D model into a coloured sparse voxel octree.",
     .run = run_voxelize},
    {"info", VXL_IN_INFO, 1, "info FILE", "describe a voxel file or a model",
     "Describes a voxel file (.svo, .svoz, .vox, .binvox, .npy, .npz or .nrrd), which it validates, a\n"
     "tileset.json, or a model: its objects, materials, textures and animations. PACK.svoz#N is one tile.\n"
     "The JSON has every list in full.", run_info},
    {"compare", VXL_IN_COMPARE, 2, "compare A B", "compare two voxel files",
     "Compares two voxel files of any formats that can be read, cell by cell. Exits with 0 only if the same\n"
     "cells hold the same colours.", run_compare},
    {"convert", VXL_IN_CONVERT, 2, "convert IN OUT", "write a voxel file in another format, edited or coarser",
     "Writes a voxel file in another format, after any operations, or at a coarser level. Operations may be\n"
     "repeated, and run in the order given, before --level. Cells connect through their faces.", run_convert},
    {"combine", VXL_IN_COMBINE, 4, "combine union|intersect|subtract A B OUT", "make one voxel file of two",
     "Writes the voxels that are in A or B, in both, or in A but not B. The files must store their placement,\n"
     "with equal voxel sizes and origins a whole number of cells apart. A union's grid\n"
     "holds both, and A's values win; the others have A's grid. Two distance fields give a distance field.",
     run_combine},
    {"bake", VXL_IN_BAKE, 2, "bake MODEL OUT.vxb[.gz]", "keep a model in a form that loads at once",
     "Writes a model as a baked scene, which loads at once and gives the same voxels. It keeps the decoded\n"
     "textures, the skins and the animations. A pose that is chosen here becomes the one that it opens in.",
     run_bake},
    {"batch", VXL_IN_BATCH, 1, "batch JOB.json", "a folder of models, or tilesets with levels of detail",
     "Turns each model in a folder into a file or a tileset. What is up to date is skipped, so a run that\n"
     "was stopped goes on where it was. An option overrides the job's key of the same name.", run_batch},
    {"devices", VXL_IN_DEVICES, 0, "devices", "list the devices for --device",
     "Lists the GPUs that have OpenGL 4.5, the preferred one first, and then the CPU.", run_devices},
    {0}};

const vxl_option own_options[] = {
    {"shard", "--shard", "K/N", VXL_OPTION_TEXT, "running", VXL_IN_BATCH,
     .help = "do only share K of N, counted from 0"},
    {"finish", "--finish", NULL, VXL_OPTION_FLAG, "running", VXL_IN_BATCH,
     .help = "after the shards: check that all is there, and write the hierarchy"},
    {"json", "--json", NULL, VXL_OPTION_FLAG, "running", VXL_IN_ALL_COMMANDS,
     .help = "print the result as one JSON object"},
    {"quiet", "-q, --quiet", NULL, VXL_OPTION_FLAG, "running", VXL_IN_ALL_COMMANDS,
     .help = "no summary, notes or progress bar"},
    {"help", "-h, --help", NULL, VXL_OPTION_FLAG, "running", VXL_IN_ALL_COMMANDS, .help = "print this help"},
    {"version", "--version", NULL, VXL_OPTION_FLAG, "running", VXL_IN_VOXELIZE, .help = "print the version"},
    {0}};
// clang-format on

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

/* Returns the command if it is the only one that takes the option, and else NULL. */
static const command *only_taker(const vxl_option *option) {
    const command *taker = commands + 1;
    while (taker->run && taker->bit != (option->traits & VXL_IN_ALL_COMMANDS))
        taker++;
    return taker->run ? taker : NULL;
}

static bool check_taken(const arguments *parsed, const given_option *given) {
    const command *chosen = parsed->command;
    const vxl_option *option = given->option;
    const command *taker = only_taker(option);
    const bool lacks_model =
        chosen->bit == VXL_IN_INFO
            ? vxl_is_voxel_file(parsed->inputs[0]) || vxl_is_tileset_file(parsed->inputs[0])
            : chosen->bit & (VXL_IN_COMPARE | VXL_IN_CONVERT | VXL_IN_COMBINE | VXL_IN_DEVICES);
    if (lacks_model && strcmp(option->section, "model") == 0)
        return WRONG("%s is for a model, and %s has none here", given->word, chosen->name);
    if (option->traits & chosen->bit)
        return true;
    if (taker && taker->bit == VXL_IN_BATCH)
        return WRONG("--shard and --finish are for batch: voxelizer " BATCH_USAGE);
    if (chosen->bit == VXL_IN_BATCH && option->traits & VXL_IS_OPERATION)
        return WRONG("batch does not take %s; the job file has the key operations for it", given->word);
    if (taker)
        return WRONG("%s is for %s: voxelizer %s %s%s%s", option->flag, taker->name, taker->usage,
                     option->flag, option->value ? " " : "", option->value ? option->value : "");
    if (chosen->bit == VXL_IN_BATCH && option->traits & VXL_IN_JOB)
        return WRONG("batch does not take %s; the job file has a key for it", given->word);
    if (chosen->bit == VXL_IN_BATCH && strcmp(option->name, "force") == 0)
        return WRONG("batch does not take --force; the job file has the key forceUpdate for it");
    return WRONG("%s does not take %s", chosen->name ? chosen->name : "voxelizing", given->word);
}

/* "--solid centres" would otherwise be taken for --solid and one operand too many. */
static bool check_detached_choices(const command_line *line, const given_option *given) {
    for (int i = 1; i < line->operand_count && given->option->traits & VXL_MAY_STAND_ALONE && !given->value;
         i++) {
        if (vxl_choice_value(given->option, line->operands[i]) >= 0)
            return WRONG("write it with an equals sign: %s=%s", given->word, line->operands[i]);
    }
    return true;
}

static bool take_voxelizing_operands(const command_line *line, arguments *parsed) {
    const bool is_sized = parsed->settings.grid.voxel_size > 0;
    if (is_sized && line->operand_count == 3)
        return WRONG("--voxel-size replaces HEIGHT: voxelizer MODEL OUT --voxel-size S");
    if (line->operand_count != (is_sized ? 2 : 3))
        return WRONG("usage: voxelizer MODEL HEIGHT OUT, or MODEL OUT --voxel-size S; see voxelizer --help");
    parsed->inputs[0] = line->operands[0];
    parsed->output = line->operands[line->operand_count - 1];
    return is_sized || take_value(&parsed->settings, vxl_find_option("height"), "HEIGHT", line->operands[1]);
}

static bool take_combining_operands(const command_line *line, arguments *parsed) {
    const vxl_option ways = {.value = "union|intersect|subtract", VXL_OPTION_CHOICE};
    const double how = vxl_choice_value(&ways, line->operands[1]);
    if (how < 0)
        return WRONG("combine takes union, intersect or subtract first, not '%s'", line->operands[1]);
    parsed->combination = (vxl_combination)how;
    parsed->inputs[0] = line->operands[2];
    parsed->inputs[1] = line->operands[3];
    parsed->output = line->operands[4];
    return true;
}

static bool check_operands(const command_line *line, arguments *parsed) {
    const command *chosen = parsed->command;
    if (line->operand_count != 1 + chosen->file_count)
        return WRONG("usage: voxelizer %s [options]; see voxelizer %s --help", chosen->usage, chosen->name);
    if (chosen->bit == VXL_IN_BAKE && !vxl_is_baked_file(parsed->inputs[1]))
        return WRONG("%s: a baked scene's name ends in .vxb or .vxb.gz", parsed->inputs[1]);
    return chosen->bit != VXL_IN_COMBINE || take_combining_operands(line, parsed);
}

static bool take_batch_options(const command_line *line, vxl_batch_options *batch) {
    const given_option *shard = find_given(line, "shard");
    const bool finishes = find_given(line, "finish");
    *batch = (vxl_batch_options){sizeof *batch, VXL_BATCH_ISOLATED | (finishes ? VXL_BATCH_FINISH : 0U)};
    if (shard && finishes)
        return WRONG("--finish comes after all shards, so it does not go with --shard");
    return !shard || parse_shard(shard->value, batch);
}

bool parse_arguments(int argc, char **argv, arguments *parsed) {
    *parsed = (arguments){commands};
    command_line line = {VXL_IN_ALL_COMMANDS, own_options, &parsed->settings};
    for (const command *named = commands + 1; named->run && argc > 1; named++)
        line.likely_taker |= strcmp(argv[1], named->name) == 0 ? named->bit : 0;
    if (!read_command_line(&line, argc, argv))
        return false;
    for (const command *named = commands + 1; named->run && line.operand_count > 0; named++) {
        if (strcmp(line.operands[0], named->name) == 0)
            parsed->command = named;
    }
    parsed->help = find_given(&line, "help");
    parsed->version = find_given(&line, "version");
    parsed->json = find_given(&line, "json");
    parsed->quiet = find_given(&line, "quiet");
    if (parsed->help || parsed->version)
        return true;

    parsed->inputs[0] = line.operands[1];
    parsed->inputs[1] = line.operands[2];
    for (int i = 0; i < line.given_count; i++) {
        if (!check_taken(parsed, &line.given[i]) || !check_detached_choices(&line, &line.given[i]))
            return false;
    }
    return take_batch_options(&line, &parsed->batch) &&
           (parsed->command->name ? check_operands(&line, parsed)
                                  : take_voxelizing_operands(&line, parsed)) &&
           finish_settings(&line);
}
