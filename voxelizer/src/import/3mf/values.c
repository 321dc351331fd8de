/* The values of 3MF's attributes. */
#include "import/3mf/document.h"

#include <stdio.h>

/* vxl_read_number() would read past the text's end, where Expat leaves no room. */
bool vxl_3mf_take_number(const char **at, double *value) {
    const char *end = vxl_read_any_number(vxl_skip_blanks(*at), value);
    if (!end || !vxl_ends_word(*end))
        return false;
    *at = vxl_skip_blanks(end);
    return true;
}

bool vxl_3mf_take_index(const char **at, uint32_t *index) {
    const char *start = vxl_skip_blanks(*at);
    start += *start == '+';
    const char *end = start;
    uint64_t value = 0;
    while (vxl_is_digit(*end) && value <= INT32_MAX)
        value = 10 * value + (uint64_t)(*end++ - '0');
    if (end == start || value > INT32_MAX || !vxl_ends_word(*end))
        return false;
    *index = (uint32_t)value;
    *at = vxl_skip_blanks(end);
    return true;
}

bool vxl_3mf_is_number(const char *text, double *value) {
    double read = 0;
    if (!text || !vxl_3mf_take_number(&text, &read) || *text)
        return false;
    *value = read;
    return true;
}

bool vxl_3mf_is_index(const char *text, uint32_t *index) {
    uint32_t read = 0;
    if (!text || !vxl_3mf_take_index(&text, &read) || *text)
        return false;
    *index = read;
    return true;
}

bool vxl_3mf_is_colour(const vxl_3mf *document, const char *text, float rgba[4]) {
    if (!text || *(text = vxl_skip_blanks(text)) != '#')
        return false;
    const size_t digits = strspn(text + 1, "0123456789abcdefABCDEF");
    if ((digits != 6 && digits != 8) || *vxl_skip_blanks(text + 1 + digits))
        return false;
    rgba[3] = 1;
    for (size_t channel = 0; channel < digits / 2; channel++) {
        const int byte =
            vxl_escaped_byte((const char[]){'%', text[1 + 2 * channel], text[2 + 2 * channel], 0});
        rgba[channel] = channel < 3 ? document->linear[byte] : (float)byte / 255;
    }
    return true;
}

vxl_status vxl_3mf_fail_attribute(const vxl_3mf *document, const char *name, const char *text,
                                  const char *expected) {
    if (!text)
        return VXL_FAIL(document->context, VXL_ERROR_DATA, "the attribute %s is missing", name);
    return VXL_FAIL(document->context, VXL_ERROR_DATA, "%s=\"%.200s\" is not %s", name, text, expected);
}

vxl_status vxl_3mf_required_index(const vxl_3mf *document, const char **attributes, const char *name,
                                  uint32_t *index) {
    const char *text = vxl_xml_attribute(attributes, name);
    return vxl_3mf_is_index(text, index) ? VXL_OK
                                         : vxl_3mf_fail_attribute(document, name, text, "a whole number");
}

uint32_t vxl_3mf_optional_index(const char **attributes, const char *name) {
    uint32_t index = VXL_ABSENT;
    vxl_3mf_is_index(vxl_xml_attribute(attributes, name), &index);
    return index;
}

vxl_status vxl_3mf_add_name(const vxl_3mf *document, const char *text, const char *stem, uint32_t number,
                            uint32_t *name) {
    char numbered[64];
    if (!text || !*text) {
        snprintf(numbered, sizeof numbered, "%s_%u", stem, number);
        text = numbered;
    }
    return vxl_scene_add_name(document->context, document->import->scene, vxl_word_of(text), name);
}
