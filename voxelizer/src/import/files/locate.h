/* Finding a file that a model names, where a person would look for it. */
#pragma once

#include "import/files/allowed.h"
#include "import/files/names.h"

/* Remembers the folders that it has listed. Zeroed, it knows none. One thread may use it at a time. */
typedef struct vxl_finder {
    vxl_table entries; /* a folder and a name in lower case, to the name's place in `names` */
    VXL_LIST(char) names;
    vxl_path_index below_texture_dir;
    bool has_walked; /* whether `below_texture_dir` has been filled */
} vxl_finder;

typedef struct vxl_reference {
    const char *name;
    bool is_uri;          /* try it with percent escapes decoded first */
    const char *named_by; /* a file, in whose folder the name starts; for vxl_locate(), NULL if it has none */
} vxl_reference;

typedef struct vxl_location {
    char *path;      /* NULL if it is nowhere; else free it */
    bool is_outside; /* the name points outside the allowed folders, so any `path` was found by searching */
    bool is_absolute;
    const char *rival; /* another file that fits the name as well, or NULL */
} vxl_location;

/* Looks only in the allowed folders. The context's `note_input` is told each path that it tries, whether or
 * not anything is there. */
vxl_status vxl_locate(vxl_context *context, vxl_finder *finder, vxl_allowed *allowed,
                      const vxl_reference *reference, vxl_location *found);

/* For a path that `note_input` was told and that does not exist: the file or folder in another letter case
 * that the search would now take for it. `other` gets that one's last steps, from the first that differs, or
 * "" if there is none.
 *
 * A load finds the same files again as long as every path that it noted is unchanged: the same file where
 * there was one, and the same `other` where there was none. Share a finder among many paths, since it lists
 * each folder once, but make a new one for each run. */
vxl_status vxl_find_other_case(vxl_context *context, vxl_finder *finder, const char *path,
                               char other[VXL_PATH_BYTES]);

void vxl_finder_free(vxl_finder *finder);
