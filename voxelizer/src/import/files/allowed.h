/* Which files a model may name. A path is judged by its text, and is then opened by way of the folder that
 * allows it, with no ".." after that. So links within such a folder work, and no name leads out of it. */
#pragma once

#include "base/list.h"

/* Each folder has two absolute paths: one with its links followed, and one as it is written. */
enum { VXL_FOLDER_TEXTS = 2 };

typedef struct vxl_allowed_folder {
    const char *path;                    /* empty, or it ends in a slash */
    const char *texts[VXL_FOLDER_TEXTS]; /* each ends in a slash, or is empty if it cannot be had */
    bool is_parent;                      /* of the model's: only its usual folders for textures are allowed */
} vxl_allowed_folder;

/* The allowed folders. Set the first three fields, and zero the rest. */
typedef struct vxl_allowed {
    const char *model;             /* NULL if it is not in a folder */
    const char *texture_dir;       /* or NULL */
    const char *const *allow_dirs; /* as in vxl_load_options */
    VXL_LIST(vxl_allowed_folder) folders;
    vxl_texts texts;
} vxl_allowed;

typedef struct vxl_allowed_path {
    const char *folder; /* NULL if the file is outside */
    size_t folder_length;
    char below[VXL_PATH_BYTES];
} vxl_allowed_path;

/* Resolves a tidy `name` from an allowed folder, which is the first `length` bytes of `folder`. */
vxl_status vxl_confine(vxl_context *context, vxl_allowed *allowed, const char *folder, size_t length,
                       const char *name, vxl_allowed_path *path);
void vxl_allowed_free(vxl_allowed *allowed);

/* Takes out ".", doubled slashes, a last slash, and each ".." but those that a relative path starts with. */
void vxl_tidy_path(char *path);
