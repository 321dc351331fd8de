#include "arguments.h"

#include "terminal.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OPERAND = 1, FIT = 256, CUBE, VOXEL_SIZE, BOUNDS, UP, DEVICE, JSON, VERSION, MAX_OPERANDS = 3 };

static const struct option options[] = {{"fit", required_argument, NULL, FIT},
                                        {"cube", no_argument, NULL, CUBE},
                                        {"voxel-size", required_argument, NULL, VOXEL_SIZE},
                                        {"bounds", required_argument, NULL, BOUNDS},
                                        {"up", required_argument, NULL, UP},
                                        {"device", required_argument, NULL, DEVICE},
                                        {"json", no_argument, NULL, JSON},
                                        {"quiet", no_argument, NULL, 'q'},
                                        {"help", no_argument, NULL, 'h'},
                                        {"version", no_argument, NULL, VERSION},
                                        {0}};

typedef struct parser {
    arguments *parsed;
    const char *operands[MAX_OPERANDS + 1];
    int operand_count;
    bool cube;
    const char *fit;
    const char *job_option; /* the last one given that only voxelizing takes */
} parser;

#define WRONG(...) (print_error(__VA_ARGS__), false)

static bool parse_numbers(const char *text, double *values, int count) {
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        values[i] = strtod(text, &end);
        if (end == text || !isfinite(values[i]) || *end != (i + 1 < count ? ',' : '\0'))
            return false;
        text = end + 1;
    }
    return true;
}

static bool parse_height(const char *text, uint32_t *height) {
    char *end = NULL;
    const long value = strtol(text, &end, 10);
    if (*end != '\0' || value < 1 || value > VXL_MAX_SIDE)
        return WRONG("HEIGHT must be a whole number from 1 to 65536, not '%s'", text);
    *height = (uint32_t)value;
    return true;
}

static bool take_job_option(parser *state, int option, const char *value) {
    arguments *parsed = state->parsed;
    switch (option) {
    case FIT:
        state->fit = value;
        return strcmp(value, "height") == 0 || strcmp(value, "longest") == 0 ||
               WRONG("--fit takes height or longest, not '%s'", value);
    case CUBE:
        state->cube = true;
        return true;
    case VOXEL_SIZE:
        return (parse_numbers(value, &parsed->grid.voxel_size, 1) && parsed->grid.voxel_size > 0) ||
               WRONG("--voxel-size takes a positive number such as 0.05, not '%s'", value);
    case BOUNDS:
        parsed->grid.bounds = parsed->bounds;
        return parse_numbers(value, parsed->bounds, 6) ||
               WRONG("--bounds takes six numbers, X0,Y0,Z0,X1,Y1,Z1, not '%s'", value);
    case UP:
        parsed->grid.up = strcasecmp(value, "z") == 0 ? VXL_UP_Z : VXL_UP_Y;
        return parsed->grid.up == VXL_UP_Z || strcasecmp(value, "y") == 0 ||
               WRONG("--up takes y or z, not '%s'", value);
    default:
        parsed->device = value;
        return true;
    }
}

static void take_operand(parser *state, const char *operand) {
    if (state->operand_count <= MAX_OPERANDS)
        state->operands[state->operand_count++] = operand;
}

/* An abbreviation that works today would break when a longer option is added, so none does. */
static bool is_spelt_out(const char *word, int index) {
    return index < 0 || strcspn(word + 2, "=") == strlen(options[index].name);
}

static bool take_word(parser *state, const char *word, int option, int index) {
    if (option == '?' && isdigit((unsigned char)word[1]))
        return parse_height(word, &state->parsed->grid.height);
    if (option == '?' || !is_spelt_out(word, index))
        return WRONG("unknown option '%s'; see voxelizer --help", word);
    if (option == ':')
        return WRONG("%s needs a value", word);
    if (option == OPERAND)
        take_operand(state, optarg);
    state->parsed->json |= option == JSON;
    state->parsed->quiet |= option == 'q';
    state->parsed->help |= option == 'h';
    state->parsed->version |= option == VERSION;
    if (option < FIT || option > DEVICE)
        return true;
    state->job_option = word;
    return take_job_option(state, option, optarg);
}

static bool finish_job(parser *state) {
    arguments *parsed = state->parsed;
    const bool sized = parsed->grid.voxel_size > 0;
    if (sized && (state->operand_count == 3 || state->cube || state->fit))
        return WRONG("--voxel-size replaces HEIGHT, --fit and --cube: voxelizer MODEL OUT --voxel-size S");
    if (state->operand_count != (sized ? 2 : 3))
        return WRONG("usage: voxelizer MODEL HEIGHT OUT, or MODEL OUT --voxel-size S; see voxelizer --help");
    const bool longest = state->fit && strcmp(state->fit, "longest") == 0;
    if (state->cube && state->fit && !longest)
        return WRONG("--cube is always fitted to the longest side; leave out --fit height");
    parsed->grid.fit = state->cube ? VXL_FIT_CUBE : longest ? VXL_FIT_LONGEST : VXL_FIT_HEIGHT;
    parsed->input = state->operands[0];
    parsed->output = state->operands[state->operand_count - 1];
    return sized || parse_height(state->operands[1], &parsed->grid.height);
}

static bool finish_query(parser *state) {
    const bool info = state->parsed->command == COMMAND_INFO;
    if (state->job_option)
        return WRONG("%s does not take %s", state->operands[0], state->job_option);
    if (state->operand_count != (info ? 2 : 1))
        return WRONG("usage: voxelizer %s [--json]", info ? "info FILE" : "devices");
    state->parsed->input = state->operands[1];
    return true;
}

bool parse_arguments(int argc, char **argv, arguments *parsed) {
    *parsed = (arguments){.grid.struct_size = sizeof parsed->grid};
    parser state = {.parsed = parsed};
    while (optind < argc) {
        const char *word = argv[optind];
        int index = -1;
        const int option = getopt_long(argc, argv, "-:qh", options, &index);
        if (option == -1)
            break;
        if (!take_word(&state, word, option, index))
            return false;
    }
    for (int i = optind; i < argc; i++)
        take_operand(&state, argv[i]);

    if (state.operand_count > 0 && strcmp(state.operands[0], "info") == 0)
        parsed->command = COMMAND_INFO;
    if (state.operand_count > 0 && strcmp(state.operands[0], "devices") == 0)
        parsed->command = COMMAND_DEVICES;
    if (parsed->help || parsed->version)
        return true;
    return parsed->command == COMMAND_VOXELIZE ? finish_job(&state) : finish_query(&state);
}
