/* The values of 3MF's attributes. */
#pragma once

#include "import/3mf/document.h"

/* Each of these moves `*at` past one value of a list and the blanks around it. It is false if the text there
 * is something else, or has ended. An index is below 2^31. */
bool vxl_3mf_take_number(const char **at, double *value);
bool vxl_3mf_take_index(const char **at, uint32_t *index);

/* These are false if `text` is NULL, or is anything but one such value. The result is then unchanged. */
bool vxl_3mf_is_number(const char *text, double *value);
bool vxl_3mf_is_index(const char *text, uint32_t *index);
/* #RRGGBB or #RRGGBBAA. */
bool vxl_3mf_is_colour(const vxl_3mf *document, const char *text, float rgba[4]);

/* The attribute `name` has this text, or is missing if that is NULL. `expected` is such as "a number". */
vxl_status vxl_3mf_fail_attribute(const vxl_3mf *document, const char *name, const char *text,
                                  const char *expected);
vxl_status vxl_3mf_required_index(const vxl_3mf *document, const char **attributes, const char *name,
                                  uint32_t *index);
/* VXL_ABSENT if it is missing or is no index. */
uint32_t vxl_3mf_optional_index(const char **attributes, const char *name);
/* Adds it to the scene's text. If `text` is NULL or empty, the name is `stem`, an underscore and `number`. */
vxl_status vxl_3mf_add_name(const vxl_3mf *document, const char *text, const char *stem, uint32_t number,
                            uint32_t *name);
