#include "command_line.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OPERAND = 1 };

static void take_operand(operand_list *operands, const char *operand) {
    if (operands->count <= MAX_OPERANDS)
        operands->at[operands->count++] = operand;
}

/* An abbreviation that works today would break when a longer option is added, so none does. */
static bool is_spelt_out(const char *word, const struct option *options, int index) {
    return index < 0 || strcspn(word + 2, "=") == strlen(options[index].name);
}

bool read_command_line(int argc, char **argv, const struct option *options, const char *letters,
                       option_fn take, void *user, operand_list *operands) {
    char short_options[16];
    snprintf(short_options, sizeof short_options, "-:%s", letters);
    while (optind < argc) {
        const char *word = argv[optind];
        if (word[0] == '-' && isdigit((unsigned char)word[1])) {
            take_operand(operands, argv[optind++]);
            continue;
        }
        int index = -1;
        const int option = getopt_long(argc, argv, short_options, options, &index);
        if (option == -1)
            break;
        if (option == '?' || !is_spelt_out(word, options, index))
            return WRONG("unknown option '%s'; see %s --help", word, program_name);
        if (option == ':')
            return WRONG("%s needs a value", word);
        if (option == OPERAND)
            take_operand(operands, optarg);
        else if (!take(user, option, word, optarg))
            return false;
    }
    for (int i = optind; i < argc; i++)
        take_operand(operands, argv[i]);
    return true;
}

bool parse_number(const char *text, double *value) {
    char *end = NULL;
    *value = strtod(text, &end);
    return end != text && isfinite(*value) && *end == '\0';
}

bool parse_memory(const char *text, uint64_t *memory) {
    char *unit = NULL;
    const double number = strtod(text, &unit);
    const double bytes = number * vxl_bytes_in_unit(unit);
    if (!(bytes >= VXL_MIN_MEMORY && bytes < 0x1p63))
        return WRONG("--memory must be a size such as 512M or 2G, and at least 1M, not '%s'", text);
    *memory = (uint64_t)bytes;
    return true;
}

int exit_status_after_flush(int status) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    report_error("cannot write to standard output: %s", strerror(errno));
    return EXIT_FAILURE;
}
