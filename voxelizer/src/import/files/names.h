/* Names of files as models give them, and a search among many files by how their paths end. */
#pragma once

#include "base/list.h"
#include "base/table.h"

enum { VXL_MAX_FOLDERS_KEPT = 16 }; /* of a stale path's end */

/* What a name may mean, the likelier first: with its percent escapes read as such, or not. Each is without
 * quotes, blanks around it or a file: scheme, and has forward slashes. */
typedef struct vxl_spellings {
    char at[2][VXL_PATH_BYTES];
    int count;
} vxl_spellings;

void vxl_spell_name(const char *name, bool is_uri, vxl_spellings *spellings);

/* Zeroed, it has no paths. */
typedef struct vxl_path_index {
    vxl_texts paths;
    vxl_table endings; /* a path's last steps in lower case, to their place in `matches` */
    VXL_LIST(struct vxl_path_match {
        const char
            *path; /* of those that end so, the one with the fewest folders, then first in byte order */
        const char *rival; /* another that ends so, or NULL */
    })
    matches;
    vxl_case_table *letters;
} vxl_path_index;

typedef struct vxl_path_match vxl_path_match;

/* Only what follows its first `root_length` bytes can match. */
vxl_status vxl_path_index_add(vxl_context *context, vxl_path_index *index, const char *path,
                              size_t root_length);
/* The path that shares the most of its last steps with `name`, in any letter case. It is NULL if none
 * has that file name. */
vxl_path_match vxl_path_index_find(vxl_path_index *index, const vxl_spellings *name);
void vxl_path_index_free(vxl_path_index *index);
