#include "import/files/walk.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_ENTRIES = 1 << 20 };

typedef struct walk {
    vxl_context *context;
    vxl_path_index *index;
    vxl_texts folders; /* in the order that they are listed in; each ends in a slash */
    vxl_table seen;    /* the same by device and inode, since links may lead back */
    size_t entries;
} walk;

static vxl_status add_folder(walk *walking, const char *path, const struct stat *facts) {
    const uint64_t key[2] = {facts->st_dev, facts->st_ino};
    if (vxl_table_get(&walking->seen, key, sizeof key) != VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(vxl_table_set(walking->context, &walking->seen, key, sizeof key, 0));
    char text[PATH_MAX + 1];
    snprintf(text, sizeof text, "%s%s", path, vxl_path_ends_in(path, "/") ? "" : "/");
    return vxl_keep_text(walking->context, &walking->folders, text, &path);
}

static vxl_status add_entry(walk *walking, const char *folder, const struct dirent *entry) {
    const char *root = walking->folders.at[0];
    if (++walking->entries > MOST_ENTRIES)
        return VXL_FAIL(
            walking->context, VXL_ERROR_LIMIT,
            "%s exceeds the limit of 1,048,576 files and folders; give --texture-dir a smaller one", root);
    VXL_TRY(vxl_poll(walking->context));
    char path[PATH_MAX];
    struct stat facts = {.st_mode = S_IFREG};
    if ((size_t)snprintf(path, sizeof path, "%s%s", folder, entry->d_name) >= sizeof path ||
        (entry->d_type != DT_REG && stat(path, &facts) != 0))
        return VXL_OK;
    return S_ISDIR(facts.st_mode) ? add_folder(walking, path, &facts)
                                  : vxl_path_index_add(walking->context, walking->index, path, strlen(root));
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

/* So that a folder with several names is always listed by the same one. */
static int compare_names(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static vxl_status list_folder(walk *walking, const char *folder) {
    vxl_note_input(walking->context, folder);
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_visible, compare_names);
    vxl_status status = count < 0 && errno == ENOMEM ? VXL_OUT_OF_MEMORY(walking->context) : VXL_OK;
    for (int i = 0; i < count; i++) {
        if (status == VXL_OK)
            status = add_entry(walking, folder, entries[i]);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

vxl_status vxl_index_folder(vxl_context *context, const char *folder, vxl_path_index *index) {
    walk walking = {context, index};
    struct stat facts;
    vxl_status status = stat(folder, &facts) == 0 ? add_folder(&walking, folder, &facts) : VXL_OK;
    for (size_t i = 0; i < walking.folders.count && status == VXL_OK; i++)
        status = list_folder(&walking, walking.folders.at[i]);
    vxl_texts_free(&walking.folders);
    vxl_table_free(&walking.seen);
    return status;
}
