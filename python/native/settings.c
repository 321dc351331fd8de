/* The table of options and vxl_settings, for _options.py. */
#include "native.h"

#include <assert.h>
#include <units.h>

const vxl_option *vxl_py_options(void) {
    return vxl_options;
}

const size_t *vxl_py_settings_layout(void) {
    static const size_t layout[] = {offsetof(vxl_settings, context),    offsetof(vxl_settings, load),
                                    offsetof(vxl_settings, grid),       offsetof(vxl_settings, shape),
                                    offsetof(vxl_settings, level),      offsetof(vxl_settings, save),
                                    offsetof(vxl_settings, operations), sizeof(vxl_settings)};
    return layout;
}

double vxl_py_parse_value(const vxl_option *option, const char *text) {
    if (option->kind == VXL_OPTION_BYTES) {
        char *unit = NULL;
        const double number = vxl_strtod(text, &unit);
        return number * vxl_bytes_in_unit(unit);
    }
    if (option->kind != VXL_OPTION_CHOICES)
        return vxl_choice_value(option, text);
    const uint32_t bits = vxl_choice_bits(option, text);
    return bits ? (double)bits : -1;
}

bool vxl_py_set_item(vxl_settings *settings, const vxl_option *option, uint32_t index, double number,
                     const char *text) {
    assert(index < VXL_MAX_LENGTHS);
    vxl_length length = {number};
    const char *rest = text ? vxl_scan_length(text, &length) : "";
    settings->lengths[option - vxl_options][index] = length.value;
    settings->grid.in_metres |= length.is_in_metres ? option->bit << index : 0;
    return rest && !*rest && isfinite(length.value);
}

bool vxl_py_set_option(vxl_settings *settings, const vxl_option *option, double number, const void *pointer) {
    const double *items = settings->lengths[option - vxl_options];
    if ((option->kind == VXL_OPTION_BOX && !vxl_is_valid_box(option, items)) ||
        (option->kind == VXL_OPTION_LENGTH && *items < option->least))
        return false;
    vxl_set_option(settings, option, option->kind == VXL_OPTION_LENGTH ? *items : number,
                   option->kind == VXL_OPTION_LENGTHS ? items : pointer);
    return true;
}

void vxl_py_finish_settings(vxl_settings *settings) {
    vxl_finish_settings(settings);
    settings->load.flags |= VXL_LOAD_ISOLATED; /* so that a crash in Assimp does not end the interpreter */
    settings->save.flags |= VXL_SAVE_SPARE_MODELS;
}
