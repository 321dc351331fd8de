/* Listing all the files below a folder. */
#include "import/files/names.h"

#include "base/file.h"
#include "platform/folder.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ENTRIES = 1 << 20 };

typedef struct walk {
    vxl_context *context;
    vxl_path_index *index;
    vxl_texts folders; /* in the order that they are listed in; each ends in a slash */
    vxl_table seen;    /* the same by their ids, since links may lead back */
    size_t entries;
} walk;

static vxl_status add_folder(walk *state, const char *path, vxl_file_id id) {
    if (vxl_table_get(&state->seen, &id, sizeof id) != VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(vxl_table_set(state->context, &state->seen, &id, sizeof id, 0));
    char text[VXL_PATH_BYTES + 1];
    snprintf(text, sizeof text, "%s%s", path, vxl_path_ends_in(path, "/") ? "" : "/");
    return vxl_keep_text(state->context, &state->folders, text, &path);
}

static vxl_status add_entry(walk *state, const char *folder, const char *name, bool is_regular_file) {
    const char *root = state->folders.at[0];
    if (++state->entries > MOST_ENTRIES)
        return VXL_FAIL(state->context, VXL_ERROR_LIMIT,
                        "%s exceeds the limit of 1,048,576 files and folders; "
                        "give " VXL_NAME("textureDir") " a smaller one",
                        root);
    VXL_TRY(vxl_poll(state->context));
    char path[VXL_PATH_BYTES];
    vxl_file_info info = {VXL_REGULAR_FILE};
    if ((size_t)snprintf(path, sizeof path, "%s%s", folder, name) >= sizeof path ||
        (!is_regular_file && (info = vxl_info_of_path(path)).kind == VXL_NO_FILE))
        return VXL_OK;
    return info.kind == VXL_FOLDER ? add_folder(state, path, info.id)
                                   : vxl_path_index_add(state->context, state->index, path, strlen(root));
}

/* Names come in order, so a folder that has several is always listed by the same one. */
static vxl_status list_folder(walk *state, const char *folder) {
    vxl_note_input(state->context, folder);
    vxl_listing listing;
    vxl_status status =
        !vxl_listing_open(folder, &listing) && errno == ENOMEM ? VXL_OUT_OF_MEMORY(state->context) : VXL_OK;
    for (const char *name = NULL; status == VXL_OK && (name = vxl_listing_next(&listing));) {
        if (*name != '.')
            status = add_entry(state, folder, name, listing.is_regular_file);
    }
    vxl_listing_close(&listing);
    return status;
}

vxl_status vxl_index_folder(vxl_context *context, const char *folder, vxl_path_index *index) {
    walk state = {context, index};
    const vxl_file_info info = vxl_info_of_path(folder);
    vxl_status status = info.kind != VXL_NO_FILE ? add_folder(&state, folder, info.id) : VXL_OK;
    for (size_t i = 0; i < state.folders.count && status == VXL_OK; i++)
        status = list_folder(&state, state.folders.at[i]);
    vxl_texts_free(&state.folders);
    vxl_table_free(&state.seen);
    return status;
}
