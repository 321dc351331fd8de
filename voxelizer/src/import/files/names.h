/* Names of files as models give them, and a search among many files by how their paths end. */
#pragma once

#include "base/list.h"
#include "base/table.h"

enum { VXL_MAX_FOLDERS_KEPT = 16 }; /* how many of a path's last folders a search compares */

/* What a name may mean, the likelier first: with its percent escapes read as such, or not. Each is without
 * quotes, blanks around it or a file: scheme, and has forward slashes. */
typedef struct vxl_spellings {
    char at[2][VXL_PATH_BYTES];
    int count;
} vxl_spellings;

void vxl_spell_name(const char *name, bool is_uri, vxl_spellings *spellings);

typedef struct vxl_path_match {
    const char *path;  /* of the paths with one ending: the one with the fewest folders, then by byte order */
    const char *rival; /* another with that ending, or NULL */
} vxl_path_match;

/* Finds paths by their endings. Zeroed, it is empty. */
typedef struct vxl_path_index {
    vxl_texts paths;
    vxl_table endings; /* a path's last steps in lower case, to their place in `matches` */
    VXL_LIST(vxl_path_match) matches;
} vxl_path_index;

/* Adds a path. Only what follows its first `root_length` bytes can match. */
vxl_status vxl_path_index_add(vxl_context *context, vxl_path_index *index, const char *path,
                              size_t root_length);
/* The path with the longest ending in common with `name`, in any case. NULL if no file name matches. */
vxl_path_match vxl_path_index_find(vxl_path_index *index, const vxl_spellings *name);
void vxl_path_index_free(vxl_path_index *index);

/* walk.c. Adds all the files below a folder to the index. It follows links, and passes over names that start
 * with a dot and folders that it cannot list. Each folder is noted as an input, since a new file in it can
 * change what a search finds. */
vxl_status vxl_index_folder(vxl_context *context, const char *folder, vxl_path_index *index);
