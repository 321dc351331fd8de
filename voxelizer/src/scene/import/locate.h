/* Finding a file that a model names, where a person would look for it. */
#pragma once

#include "base/list.h"
#include "base/table.h"

#include <locale.h>

/* Remembers the folders that it has listed. Zeroed, it knows none. */
typedef struct vxl_finder {
    vxl_table entries; /* a folder and a name in lower case, to the name's place in `names` */
    VXL_LIST(char) names;
    locale_t letters;
} vxl_finder;

typedef struct vxl_reference {
    const char *name;
    bool is_uri;          /* its percent escapes are more likely meant than not */
    const char *named_by; /* a file, in whose folder the name starts */
    const char *model;
    const char *extra_folder; /* or NULL */
} vxl_reference;

/* `*path` is NULL if it is nowhere; else free it. */
vxl_status vxl_locate(vxl_context *context, vxl_finder *finder, const vxl_reference *reference, char **path);
void vxl_finder_free(vxl_finder *finder);
