#include "command_line.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <units.h>

enum { MAX_REPEATS = 256 };

/* What a value comes to: a number, or what the option's field is to point to. */
typedef struct parsed_value {
    double number;
    const void *pointer;
} parsed_value;

static bool parse_whole(const vxl_option *option, const char *label, const char *text, double *number) {
    char *end = NULL;
    *number = (double)strtoll(text, &end, 10);
    return (end != text && !*end && *number >= option->least && *number <= option->most) ||
           WRONG("%s must be a whole number from %.0f to %.0f, not '%s'", label, option->least, option->most,
                 text);
}

static bool parse_number(const vxl_option *option, const char *label, const char *text, double *number) {
    char *end = NULL;
    *number = strtod(text, &end);
    return (end != text && !*end && isfinite(*number) && *number >= option->least) ||
           WRONG("%s takes %s, not '%s'", label, option->wanted, text);
}

/* Reads a triple or a box. */
static bool parse_numbers(const vxl_option *option, const char *text, double *numbers) {
    const int last = option->kind == VXL_OPTION_BOX ? 5 : 2;
    const char *at = text;
    for (int i = 0; i <= last; i++) {
        char *end = NULL;
        numbers[i] = strtod(at, &end);
        if (end == at || !isfinite(numbers[i]) || *end != (i < last ? ',' : '\0') ||
            (i == 5 && !vxl_is_valid_box(option, numbers)))
            return WRONG("%s takes %s, not '%s'", option->flag, option->wanted, text);
        at = end + 1;
    }
    return true;
}

static bool parse_bytes(const vxl_option *option, const char *label, const char *text, double *bytes) {
    char *unit = NULL;
    *bytes = strtod(text, &unit);
    *bytes *= vxl_bytes_in_unit(unit);
    return (*bytes >= option->least && *bytes <= option->most) ||
           WRONG("%s must be %s, not '%s'", label, option->wanted, text);
}

/* `text` is NULL for an option that stands alone. */
static bool parse_choice(const vxl_option *option, const char *label, const char *text, double *number) {
    *number = text ? vxl_choice_value(option, text) : 1;
    if (*number >= 0)
        return true;
    char choices[256];
    if (!(option->traits & VXL_MAY_STAND_ALONE))
        return WRONG("%s takes %s, not '%s'", label, vxl_list_choices(option, "", "", choices), text);
    char start[64];
    snprintf(start, sizeof start, "%s=", label);
    return WRONG("%s stands alone, or is %s, not '%s'", label, vxl_list_choices(option, start, "", choices),
                 text);
}

static bool parse_choices(const vxl_option *option, const char *label, const char *text, double *bits) {
    char choices[256];
    *bits = vxl_choice_bits(option, text);
    return *bits > 0 || WRONG("%s takes any of %s, with commas between them, not '%s'", label,
                              vxl_list_choices(option, "", "", choices), text);
}

/* Reads `count` lengths with commas between them, and notes in the grid which of them have a unit. */
static bool scan_lengths(vxl_settings *settings, const vxl_option *option, const char *text, int count) {
    assert(count <= VXL_MAX_LENGTHS);
    for (int i = 0; i < count; i++) {
        vxl_length length;
        const char *end = vxl_scan_length(text, &length);
        if (!end || *end != (i + 1 < count ? ',' : '\0'))
            return false;
        settings->lengths[option - vxl_options][i] = length.value;
        settings->grid.in_metres &= ~(option->bit << i);
        settings->grid.in_metres |= length.is_in_metres ? option->bit << i : 0;
        text = end + 1;
    }
    return true;
}

static bool parse_lengths(vxl_settings *settings, const vxl_option *option, const char *text,
                          parsed_value *parsed) {
    const bool is_list = option->kind == VXL_OPTION_LENGTHS;
    const double *lengths = settings->lengths[option - vxl_options];
    if (!scan_lengths(settings, option, text, is_list ? (int)option->most : 1) ||
        (!is_list && *lengths < option->least))
        return WRONG("%s takes %s, %s may end in " VXL_UNIT_NAMES ", not '%s'", option->flag, option->wanted,
                     is_list ? "each of which" : "which", text);
    *parsed = (parsed_value){*lengths, is_list ? lengths : NULL};
    return true;
}

/* The lists last as long as the process, like the arguments that they point to. */
static bool add_to_list(const vxl_option *option, const char *text, parsed_value *parsed) {
    static const char *lists[VXL_MAX_OPTIONS][MAX_REPEATS + 1];
    const char **list = lists[option - vxl_options];
    int count = 0;
    while (list[count])
        count++;
    if (count == MAX_REPEATS)
        return WRONG("%s may be given up to %d times%s", option->flag, MAX_REPEATS,
                     strcmp(option->value, "DIR") == 0 ? "; name a folder that holds several of them" : "");
    list[count] = text;
    parsed->pointer = (const void *)list;
    return true;
}

static bool parse_value(vxl_settings *settings, const vxl_option *option, const char *label, const char *text,
                        parsed_value *parsed) {
    switch (option->kind) {
    case VXL_OPTION_FLAG:
        return true;
    case VXL_OPTION_WHOLE:
        return parse_whole(option, label, text, &parsed->number);
    case VXL_OPTION_NUMBER:
        return parse_number(option, label, text, &parsed->number);
    case VXL_OPTION_BYTES:
        return parse_bytes(option, label, text, &parsed->number);
    case VXL_OPTION_LENGTH:
    case VXL_OPTION_LENGTHS:
        return parse_lengths(settings, option, text, parsed);
    case VXL_OPTION_TRIPLE:
    case VXL_OPTION_BOX:
        return parse_numbers(option, text, settings->lengths[option - vxl_options]);
    case VXL_OPTION_CHOICE:
    case VXL_OPTION_UNIT:
        return parse_choice(option, label, text, &parsed->number);
    case VXL_OPTION_CHOICES:
        return parse_choices(option, label, text, &parsed->number);
    default:
        parsed->pointer = text;
        return !(option->traits & VXL_MAY_REPEAT) || add_to_list(option, text, parsed);
    }
}

bool take_value(vxl_settings *settings, const vxl_option *option, const char *label, const char *value) {
    parsed_value parsed = {0};
    if (option->traits & VXL_IS_OPERATION && settings->level.operation_count == VXL_MOST_OPERATIONS)
        return WRONG("one run takes up to %d operations; convert its result again for more",
                     VXL_MOST_OPERATIONS);
    if (!parse_value(settings, option, label, value, &parsed))
        return false;
    vxl_set_option(settings, option, parsed.number, parsed.pointer);
    return true;
}

const given_option *find_given(const command_line *line, const char *name) {
    for (int i = 0; i < line->given_count; i++) {
        if (strcmp(line->given[i].option->name, name) == 0)
            return &line->given[i];
    }
    return NULL;
}

static const char *long_flag(const vxl_option *option) {
    return strstr(option->flag, "--");
}

static bool take_option(command_line *line, const vxl_option *option, const char *word, const char *value) {
    const given_option *earlier = find_given(line, option->name);
    line->given[earlier ? earlier - line->given : line->given_count++] = (given_option){option, word, value};
    if (option == vxl_find_option(option->name))
        return take_value(line->settings, option, option->flag, value);
    return option->kind != VXL_OPTION_CHOICE || parse_choice(option, long_flag(option), value, &(double){0});
}

/* An abbreviation that works today would break when a longer flag is added, so only whole flags match. */
static bool is_spelt(const char *word, const char *name) {
    const size_t length = strcspn(word, "=");
    return name && strlen(name) == length && strncmp(name, word, length) == 0;
}

/* `word` starts with two dashes. */
static const vxl_option *find_flag(const vxl_option *options, uint32_t takers, const char *word) {
    for (const vxl_option *option = options; option->name; option++) {
        if (option->flag && option->traits & takers &&
            (is_spelt(word, long_flag(option)) || is_spelt(word + 2, option->alias)))
            return option;
    }
    return NULL;
}

static bool refuse_unknown(const char *word) {
    return WRONG("unknown option '%s'; see %s --help", word, program_name);
}

/* Takes a word such as "-q" or "-qh". */
static bool take_letters(command_line *line, const char *word) {
    for (const char *letter = word + 1; *letter; letter++) {
        const vxl_option *option = line->own_options;
        while (option->name && (option->flag == long_flag(option) || option->flag[1] != *letter))
            option++;
        if (!option->name || !take_option(line, option, word, NULL))
            return refuse_unknown(word);
    }
    return true;
}

/* Takes the word at `*next`, and moves past it and its value. The words end in NULL. */
static bool take_flag(command_line *line, char ***next) {
    const char *word = *(*next)++;
    const vxl_option *option = find_flag(line->own_options, line->takers, word);
    option = option ? option : find_flag(vxl_options, line->likely_taker, word);
    option = option ? option : find_flag(vxl_options, line->takers, word);
    const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
    if (!option || (value && option->kind == VXL_OPTION_FLAG))
        return refuse_unknown(word);
    if (!value && option->kind != VXL_OPTION_FLAG && !(option->traits & VXL_MAY_STAND_ALONE)) {
        if (!**next)
            return WRONG("%s needs a value", word);
        value = *(*next)++;
    }
    return take_option(line, option, word, value);
}

bool read_command_line(command_line *line, int argc, char **argv) {
    bool has_ended_options = false;
    for (char **next = argv + 1; next < argv + argc;) {
        const char *word = *next;
        if (has_ended_options || word[0] != '-' || !word[1] || isdigit((unsigned char)word[1])) {
            if (line->operand_count <= MAX_OPERANDS)
                line->operands[line->operand_count++] = word;
            next++;
        } else if (strcmp(word, "--") == 0) {
            has_ended_options = true;
            next++;
        } else if (!(word[1] == '-' ? take_flag(line, &next) : take_letters(line, *next++))) {
            return false;
        }
    }
    return true;
}

bool finish_settings(const command_line *line) {
    const vxl_grid_options *grid = &line->settings->grid;
    const bool is_cube = find_given(line, "cube");
    const bool has_fit = find_given(line, "fit");
    if (grid->voxel_size > 0 && (is_cube || has_fit))
        return WRONG("--voxel-size cannot be combined with --fit or --cube");
    if (is_cube && has_fit && grid->fit != VXL_FIT_LONGEST)
        return WRONG("--cube is always fitted to the longest side; leave out --fit height");
    if (is_cube && grid->height > 0 && 2 * grid->pad >= grid->height)
        return WRONG("--pad %u leaves nothing of a cube of %u cells; pad less, or use a larger HEIGHT",
                     grid->pad, grid->height);
    for (int axis = 0; grid->bounds && axis < 3; axis++) {
        /* Ends of which only one has a unit can be compared once the model's is known. */
        const uint32_t ends = grid->in_metres / VXL_METRES_FIRST_BOUND >> axis;
        if ((ends & 1) == (ends >> 3 & 1) && grid->bounds[axis] >= grid->bounds[3 + axis])
            return WRONG("--bounds needs each minimum below its maximum");
    }
    vxl_finish_settings(line->settings);
    line->settings->load.flags |= VXL_LOAD_ISOLATED; /* so that a crash in Assimp does not end the program */
    line->settings->context.spellings = command_line_spellings();
    return true;
}

const vxl_spelling *command_line_spellings(void) {
    static vxl_spelling spellings[VXL_MAX_OPTIONS];
    if (spellings->name)
        return spellings;
    size_t count = 0;
    for (const vxl_option *option = vxl_options; option->name; option++) {
        if (option->flag)
            spellings[count++] = (vxl_spelling){option->name, option->flag};
    }
    return spellings;
}

int exit_status_after_flush(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    report_error("cannot write to standard output: %s", strerror(errno));
    return EXIT_FAILURE;
}
