/* The values of 3MF's attributes. */
#pragma once

#include "import/3mf/document.h"

/* Each of these moves `*at` past one value of a list and the blanks around it. It is false if the text there
 * is something else, or has ended. An index is below 2^31. */
bool vxl_3mf_take_number(const char **at, double *value);
bool vxl_3mf_take_index(const char **at, uint32_t *index);

/* These read a text that is exactly one such value. For NULL or anything else they return false, and leave
 * the result unchanged. */
bool vxl_3mf_is_number(const char *text, double *value);
bool vxl_3mf_is_index(const char *text, uint32_t *index);
/* Reads #RRGGBB or #RRGGBBAA as a linear colour, in the same way. */
bool vxl_3mf_is_colour(const vxl_3mf *document, const char *text, float rgba[4]);

/* Fails because the attribute `name` has this text, or is missing if that is NULL. `expected` is such as "a
 * number". */
vxl_status vxl_3mf_fail_attribute(const vxl_3mf *document, const char *name, const char *text,
                                  const char *expected);
vxl_status vxl_3mf_required_index(const vxl_3mf *document, const char **attributes, const char *name,
                                  uint32_t *index);
/* The attribute's value as an index, or VXL_ABSENT if it is missing or is not one. */
uint32_t vxl_3mf_optional_index(const char **attributes, const char *name);
/* Adds a name to the scene's text. If `text` is NULL or empty, the name is "<stem>_<number>". */
vxl_status vxl_3mf_add_name(const vxl_3mf *document, const char *text, const char *stem, uint32_t number,
                            uint32_t *name);
