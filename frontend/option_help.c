#include "option_help.h"

#include <stdio.h>
#include <string.h>

enum { MEANING_COLUMN = 30, LINE_WIDTH = 100 };

/* The length of as many of the text's words as fit on a line, and at least of the first. */
static size_t line_length(const char *text) {
    size_t length = strcspn(text, " ");
    while (text[length]) {
        const size_t longer = length + 1 + strcspn(text + length + 1, " ");
        if (longer > LINE_WIDTH - MEANING_COLUMN)
            break;
        length = longer;
    }
    return length;
}

void print_help_entry(const char *term, const char *meaning) {
    int column = printf("  %s", term);
    if (column + 2 > MEANING_COLUMN) {
        putchar('\n');
        column = 0;
    }
    for (; *meaning; column = 0) {
        const size_t length = line_length(meaning);
        printf("%*s%.*s\n", MEANING_COLUMN - column, "", (int)length, meaning);
        meaning += length + (meaning[length] == ' ');
    }
}

/* An option that may stand alone gets an entry for that, and one for each choice. */
static void print_option(const vxl_option *option) {
    const bool stands_alone = option->traits & VXL_MAY_STAND_ALONE;
    const bool shows_value = option->value && !stands_alone;
    const char *help = option->help;
    char term[128];
    char meaning[1024];
    snprintf(term, sizeof term, "%s%s%s", option->flag, shows_value ? " " : "",
             shows_value ? option->value : "");
    snprintf(meaning, sizeof meaning, "%s%s%.*s%s", option->format ? option->format : "",
             option->format ? ": " : "", (int)strcspn(help, "\n"), help,
             option->traits & VXL_MAY_REPEAT ? "; may be repeated" : "");
    print_help_entry(term, meaning);
    for (const char *choice = option->value; stands_alone && choice && (help = strchr(help, '\n')); help++) {
        const size_t length = strcspn(choice, "|");
        snprintf(term, sizeof term, "%s=%.*s", option->flag, (int)length, choice);
        snprintf(meaning, sizeof meaning, "%.*s", (int)strcspn(help + 1, "\n"), help + 1);
        print_help_entry(term, meaning);
        choice += length + (choice[length] == '|');
    }
}

void print_options(const vxl_option *options, const char *section, uint32_t takers) {
    for (const vxl_option *option = options; option->name; option++) {
        if (option->flag && option->traits & takers && strcmp(option->section, section) == 0)
            print_option(option);
    }
}
