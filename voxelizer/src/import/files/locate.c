#include "import/files/locate.h"

#include "import/words.h"
#include "platform/folder.h"

#include <errno.h>
#include <stdio.h>

enum { MAX_PACKAGE_DEPTH = 4 }; /* folders from a model up to the one that holds its package */

typedef struct search {
    vxl_context *context;
    vxl_finder *finder;
    vxl_allowed *allowed;
    bool takes_folders; /* whether a folder can be the result; if so, no inputs are noted */
    char path[VXL_PATH_BYTES];
    bool found;
} search;

void vxl_finder_free(vxl_finder *finder) {
    vxl_table_free(&finder->entries);
    free(finder->names.at);
    vxl_path_index_free(&finder->below_texture_dir);
}

enum { KEY_BYTES = VXL_PATH_BYTES + (VXL_MOST_NAME_BYTES + 1) * sizeof(wchar_t) };

/* Writes the key of a name in the current folder, and returns its length. With an empty name, the key marks
 * the folder as listed. */
static size_t make_key(const search *state, const char *name, char key[KEY_BYTES]) {
    wchar_t letters[VXL_PATH_BYTES];
    const size_t count = vxl_min_size(vxl_fold_case(name, letters, VXL_PATH_BYTES), VXL_MOST_NAME_BYTES);
    char *after_folder = vxl_stpcpy(key, state->path) + 1;
    return (size_t)((char *)vxl_mempcpy(after_folder, letters, count * sizeof *letters) - key);
}

/* Of names that differ only in case the first stays, which in a listing is the first in byte order. */
static vxl_status remember(search *state, const char *name) {
    vxl_finder *finder = state->finder;
    char key[KEY_BYTES];
    const size_t length = make_key(state, name, key);
    if (vxl_table_get(&finder->entries, key, length) != VXL_ABSENT)
        return VXL_OK;
    const uint32_t offset = (uint32_t)finder->names.count;
    VXL_TRY(VXL_APPEND(state->context, finder->names, name, strlen(name) + 1));
    return vxl_table_set(state->context, &finder->entries, key, length, offset);
}

static const char *remembered(search *state, const char *name) {
    char key[KEY_BYTES];
    const uint32_t place = vxl_table_get(&state->finder->entries, key, make_key(state, name, key));
    return place == VXL_ABSENT ? NULL : state->finder->names.at + place;
}

static vxl_status list_folder(search *state) {
    if (remembered(state, ""))
        return VXL_OK;
    vxl_status status = remember(state, "");
    vxl_listing listing;
    if (!vxl_listing_open(*state->path ? state->path : ".", &listing))
        return errno == ENOMEM ? VXL_OUT_OF_MEMORY(state->context) : status;
    for (const char *name = NULL; status == VXL_OK && (name = vxl_listing_next(&listing));)
        status = remember(state, name);
    vxl_listing_close(&listing);
    return status;
}

static bool append(search *state, const char *text) {
    const size_t length = strlen(state->path);
    return (size_t)snprintf(state->path + length, VXL_PATH_BYTES - length, "%s", text) <
           VXL_PATH_BYTES - length;
}

/* Appends `name` to the path, and returns whether that exists. An absent file is noted as an input too, since
 * the result changes when it appears. */
static bool finds(search *state, const char *name, vxl_file_kind *kind) {
    if (!append(state, name))
        return false;
    *kind = vxl_info_of_path(state->path).kind;
    if (!state->takes_folders && *kind != VXL_FOLDER)
        vxl_note_input(state->context, state->path);
    return *kind != VXL_NO_FILE;
}

/* Goes from the folder in `path` to its entry of that name, in any letter case. */
static vxl_status enter(search *state, const char *name, vxl_file_kind *kind) {
    const size_t length = strlen(state->path);
    state->found = finds(state, name, kind);
    if (state->found)
        return VXL_OK;
    state->path[length] = '\0';
    VXL_TRY(list_folder(state));
    const char *actual = remembered(state, name);
    state->found = actual && finds(state, actual, kind);
    return VXL_OK;
}

/* Where a search starts: a folder, and a relative path from it that may have any letter case. */
typedef struct place {
    const char *folder;
    size_t length;
    const char *below;
} place;

static vxl_status try_path(search *state, place start, const char *name) {
    char steps[VXL_PATH_BYTES];
    if (state->found || (size_t)snprintf(steps, sizeof steps, "%s%s", start.below, name) >= sizeof steps ||
        (size_t)snprintf(state->path, VXL_PATH_BYTES, "%.*s", (int)start.length, start.folder) >=
            VXL_PATH_BYTES)
        return VXL_OK;
    vxl_file_kind kind = VXL_FOLDER;
    char *rest = steps + strspn(steps, "/");
    while (*rest && kind == VXL_FOLDER) {
        const char *step = rest;
        rest += strcspn(rest, "/");
        if (*rest)
            *rest++ = '\0';
        rest += strspn(rest, "/");
        const size_t length = strlen(state->path);
        if (length > 0 && state->path[length - 1] != '/')
            append(state, "/");
        VXL_TRY(enter(state, step, &kind));
        if (!state->found)
            return VXL_OK;
    }
    state->found = (state->takes_folders || kind != VXL_FOLDER) && !*rest;
    return VXL_OK;
}

/* Tries a name that may lead anywhere. Sets `*is_outside` if it leads out of the allowed folders. */
static vxl_status try_if_allowed(search *state, place start, const char *name, bool *is_outside) {
    char steps[VXL_PATH_BYTES];
    if (state->found || (size_t)snprintf(steps, sizeof steps, "%s%s", start.below, name) >= sizeof steps)
        return VXL_OK;
    vxl_tidy_path(steps);
    vxl_allowed_path path;
    VXL_TRY(vxl_confine(state->context, state->allowed, start.folder, start.length, steps, &path));
    *is_outside |= !path.folder;
    return path.folder ? try_path(state, (place){path.folder, path.folder_length, ""}, path.below) : VXL_OK;
}

/* Tries the name's last folders and its file, with ever fewer of the folders. */
static vxl_status try_endings(search *state, place start, const char *name) {
    const char *ending = name + strlen(name);
    for (int folders = 0; ending > name && folders <= VXL_MAX_FOLDERS_KEPT;)
        folders += *--ending == '/';
    for (; ending; ending = strchr(ending + 1, '/')) {
        const char *steps = ending + strspn(ending, "/");
        VXL_TRY(strstr(steps, "..") ? try_if_allowed(state, start, steps, &(bool){0})
                                    : try_path(state, start, steps));
        if (!*ending)
            break;
    }
    return VXL_OK;
}

/* Gazebo's model://NAME/path and ROS's package://NAME/path start in the folder called NAME. That lies beside
 * a folder that holds the naming file, or in or beside an allowed one. */
static vxl_status try_packages(search *state, place own, const char *name, bool *is_outside) {
    if (!vxl_starts_in_any_case(name, "model://") && !vxl_starts_in_any_case(name, "package://"))
        return VXL_OK;
    name = strstr(name, "//") + 2;
    char upward[3 * MAX_PACKAGE_DEPTH + 1] = "";
    own.below = upward;
    for (char *end = upward; own.folder && end < upward + sizeof upward - 1;) {
        end = vxl_stpcpy(end, "../");
        VXL_TRY(try_if_allowed(state, own, name, is_outside));
    }
    for (const char *const *folder = state->allowed->allow_dirs; folder && *folder; folder++) {
        VXL_TRY(try_if_allowed(state, (place){*folder, strlen(*folder), ""}, name, is_outside));
        VXL_TRY(try_if_allowed(state, (place){*folder, strlen(*folder), "../"}, name, is_outside));
    }
    return VXL_OK;
}

static vxl_status try_as_named(search *state, place own, const vxl_spellings *name, vxl_location *found) {
    for (int i = 0; i < name->count; i++) {
        if (own.folder || vxl_path_is_absolute(name->at[i]))
            VXL_TRY(try_if_allowed(state, own.folder ? own : (place){"", 0, ""}, name->at[i],
                                   &found->is_outside));
        VXL_TRY(try_packages(state, own, name->at[i], &found->is_outside));
    }
    found->is_outside &= !state->found;
    found->is_absolute = vxl_path_is_absolute(name->at[0]);
    return VXL_OK;
}

static vxl_status guess(search *state, place start, const vxl_spellings *name) {
    for (int i = 0; start.folder && i < name->count; i++)
        VXL_TRY(try_endings(state, start, name->at[i]));
    return VXL_OK;
}

static vxl_status try_usual_places(search *state, place own, const vxl_spellings *name) {
    static const char *const from_model[] = {
        "", "textures/", "../textures/", "materials/textures/", "../materials/textures/", "../sourceimages/"};
    const char *extra = state->allowed->texture_dir;
    const char *model = state->allowed->model;
    VXL_TRY(guess(state, (place){extra, extra ? strlen(extra) : 0, ""}, name));
    VXL_TRY(guess(state, own, name));
    for (size_t i = 0; model && i < VXL_COUNT_OF(from_model); i++)
        VXL_TRY(guess(state, (place){model, vxl_path_folder_length(model), from_model[i]}, name));
    return VXL_OK;
}

static vxl_status search_below_texture_dir(search *state, const vxl_spellings *name, vxl_location *found) {
    vxl_finder *finder = state->finder;
    if (state->found || !state->allowed->texture_dir)
        return VXL_OK;
    if (!finder->has_walked)
        VXL_TRY(vxl_index_folder(state->context, state->allowed->texture_dir, &finder->below_texture_dir));
    finder->has_walked = true;
    const vxl_path_match match = vxl_path_index_find(&finder->below_texture_dir, name);
    if (!match.path)
        return VXL_OK;
    vxl_note_input(state->context, match.path);
    state->found = true;
    found->rival = match.rival;
    snprintf(state->path, VXL_PATH_BYTES, "%s", match.path);
    return VXL_OK;
}

vxl_status vxl_locate(vxl_context *context, vxl_finder *finder, vxl_allowed *allowed,
                      const vxl_reference *reference, vxl_location *found) {
    search state = {context, finder, allowed};
    *found = (vxl_location){0};
    vxl_spellings name;
    vxl_spell_name(reference->name, reference->is_uri, &name);
    const char *named_by = reference->named_by;
    const place own = {named_by, named_by ? vxl_path_folder_length(named_by) : 0, ""};
    VXL_TRY(try_as_named(&state, own, &name, found));
    VXL_TRY(try_usual_places(&state, own, &name));
    VXL_TRY(search_below_texture_dir(&state, &name, found));
    found->path = state.found ? vxl_strdup(state.path) : NULL;
    return state.found && !found->path ? VXL_OUT_OF_MEMORY(context) : VXL_OK;
}

vxl_status vxl_find_other_case(vxl_context *context, vxl_finder *finder, const char *path,
                               char other[VXL_PATH_BYTES]) {
    size_t length = 0; /* of the last of its folders that exists */
    snprintf(other, VXL_PATH_BYTES, "%s", path);
    while ((length = vxl_path_folder_length(other)) > 1) {
        other[length - 1] = '\0';
        if (vxl_exists(other))
            break;
    }
    search state = {context, finder, .takes_folders = true};
    const vxl_status status = try_path(&state, (place){path, length, ""}, path + length);
    snprintf(other, VXL_PATH_BYTES, "%s", status == VXL_OK && state.found ? state.path + length : "");
    return status;
}
