#include "terminal.h"

#include "platform/process.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <units.h>

enum { BAR_WIDTH = 30, BAR_LINE_WIDTH = BAR_WIDTH + 20 };
#define REDRAW_SECONDS 0.05

static struct {
    bool enabled, visible;
    vxl_stage stage;
    double next_draw;
} bar;

void start_progress(void) {
    bar.enabled = vxl_stderr_is_terminal();
}

void show_progress(vxl_stage stage, double fraction) {
    static const char *const names[] = {"loading", "counting", "voxelizing", "building", "writing"};
    if (!bar.enabled || (stage == bar.stage && vxl_seconds() < bar.next_draw))
        return;
    bar.stage = stage;
    bar.next_draw = vxl_seconds() + REDRAW_SECONDS;
    bar.visible = true;
    char filled[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        filled[i] = i + 0.5 < fraction * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r%-10s [%s] %3.0f%%", stage < sizeof names / sizeof names[0] ? names[stage] : "working",
            filled, 100 * fraction);
}

void clear_progress(void) {
    if (bar.visible)
        fprintf(stderr, "\r%*s\r", BAR_LINE_WIDTH, "");
    bar.visible = false;
}

void print_text(FILE *stream, const char *text) {
    for (; *text; text++)
        fputc(iscntrl((unsigned char)*text) ? '?' : *text, stream);
}

void report_message(const char *kind, const char *text) {
    clear_progress();
    fprintf(stderr, "%s: %s: ", program_name, kind);
    print_text(stderr, text);
    fputc('\n', stderr);
}

void report_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = vxl_new_text_from(format, arguments);
    va_end(arguments);
    report_message("error", text ? text : "out of memory");
    free(text);
}

short_text with_commas(uint64_t number) {
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, number);
    short_text result = {{0}};
    char *out = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

short_text as_bytes(uint64_t bytes) {
    static const char *const units[] = {"bytes", "kB", "MB", "GB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1000 && unit + 1 < sizeof units / sizeof units[0]; unit++)
        amount /= 1000;
    short_text result;
    snprintf(result.text, sizeof result.text, "%.*f %s", unit > 0, amount, units[unit]);
    return result;
}

short_text as_unit(double metres_per_unit) {
    const char *name = metres_per_unit > 0 ? vxl_unit_name(metres_per_unit) : "not stated";
    short_text result = as_measure(1, 1, metres_per_unit);
    if (name)
        snprintf(result.text, sizeof result.text, "%s", name);
    return result;
}

short_text as_measure(double value, int power, double metres_per_unit) {
    const char *name = vxl_unit_name(metres_per_unit);
    short_text result;
    if (metres_per_unit > 0)
        snprintf(result.text, sizeof result.text, "%.6g %s%s",
                 name ? value : value * pow(metres_per_unit, power), name ? name : "m",
                 power == 3 ? "3" : "");
    else
        snprintf(result.text, sizeof result.text, "%.6g", value);
    return result;
}
