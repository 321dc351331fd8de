#include "import/files/locate.h"

#include "base/file.h"
#include "import/files/walk.h"
#include "platform/folder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PACKAGE_DEPTH = 4 }; /* folders from a model up to the one that holds its package */

typedef struct search {
    vxl_context *context;
    vxl_finder *finder;
    vxl_allowed *allowed;
    bool takes_folders; /* as well as files; and then it notes no inputs */
    char path[VXL_PATH_BYTES];
    bool found;
} search;

void vxl_finder_free(vxl_finder *finder) {
    vxl_table_free(&finder->entries);
    free(finder->names.at);
    vxl_case_table_free(finder->letters);
    vxl_path_index_free(&finder->below_texture_dir);
}

typedef struct entry_key {
    char bytes[VXL_PATH_BYTES + (VXL_MOST_NAME_BYTES + 1) * sizeof(wchar_t)];
    size_t length;
} entry_key;

/* With an empty name, the key marks the folder as listed. */
static void make_key(vxl_finder *finder, const char *folder, const char *name, entry_key *key) {
    wchar_t letters[VXL_PATH_BYTES];
    const size_t count =
        vxl_min_size(vxl_fold_case(&finder->letters, name, letters, VXL_PATH_BYTES), VXL_MOST_NAME_BYTES);
    key->length =
        (size_t)((char *)vxl_mempcpy(vxl_stpcpy(key->bytes, folder) + 1, letters, count * sizeof *letters) -
                 key->bytes);
}

/* Of names that differ only in case the first stays, which in a listing is the first in byte order. */
static vxl_status remember(search *looking, const char *name) {
    vxl_finder *finder = looking->finder;
    entry_key key;
    make_key(finder, looking->path, name, &key);
    if (vxl_table_get(&finder->entries, key.bytes, key.length) != VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(VXL_RESERVE(looking->context, finder->names, strlen(name) + 1));
    VXL_TRY(vxl_table_set(looking->context, &finder->entries, key.bytes, key.length,
                          (uint32_t)finder->names.count));
    finder->names.count =
        (size_t)(vxl_stpcpy(finder->names.at + finder->names.count, name) + 1 - finder->names.at);
    return VXL_OK;
}

static const char *remembered(search *looking, const char *name) {
    entry_key key;
    make_key(looking->finder, looking->path, name, &key);
    const uint32_t place = vxl_table_get(&looking->finder->entries, key.bytes, key.length);
    return place == VXL_ABSENT ? NULL : looking->finder->names.at + place;
}

static vxl_status list_folder(search *looking) {
    if (remembered(looking, ""))
        return VXL_OK;
    vxl_status status = remember(looking, "");
    vxl_listing listing;
    if (!vxl_listing_open(*looking->path ? looking->path : ".", &listing))
        return errno == ENOMEM ? VXL_OUT_OF_MEMORY(looking->context) : status;
    for (const char *name = NULL; status == VXL_OK && (name = vxl_listing_next(&listing));)
        status = remember(looking, name);
    vxl_listing_close(&listing);
    return status;
}

static bool append(search *looking, const char *text) {
    const size_t length = strlen(looking->path);
    return (size_t)snprintf(looking->path + length, VXL_PATH_BYTES - length, "%s", text) <
           VXL_PATH_BYTES - length;
}

/* One that is absent is an input too, since the result changes when it appears. */
static bool finds(search *looking, const char *name, vxl_file_kind *kind) {
    if (!append(looking, name))
        return false;
    *kind = vxl_info_of_path(looking->path).kind;
    if (!looking->takes_folders && *kind != VXL_FOLDER)
        vxl_note_input(looking->context, looking->path);
    return *kind != VXL_NO_FILE;
}

/* Goes from the folder in `path` to its entry of that name, in any letter case. */
static vxl_status enter(search *looking, const char *name, vxl_file_kind *kind) {
    const size_t length = strlen(looking->path);
    looking->found = finds(looking, name, kind);
    if (looking->found)
        return VXL_OK;
    looking->path[length] = '\0';
    VXL_TRY(list_folder(looking));
    const char *actual = remembered(looking, name);
    looking->found = actual && finds(looking, actual, kind);
    return VXL_OK;
}

/* A folder, and a way on from it whose letter case is open too. */
typedef struct place {
    const char *folder;
    size_t length;
    const char *below;
} place;

static vxl_status try_path(search *looking, place start, const char *name) {
    char steps[VXL_PATH_BYTES];
    if (looking->found || (size_t)snprintf(steps, sizeof steps, "%s%s", start.below, name) >= sizeof steps ||
        (size_t)snprintf(looking->path, VXL_PATH_BYTES, "%.*s", (int)start.length, start.folder) >=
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
        const size_t length = strlen(looking->path);
        if (length > 0 && looking->path[length - 1] != '/')
            append(looking, "/");
        VXL_TRY(enter(looking, step, &kind));
        if (!looking->found)
            return VXL_OK;
    }
    looking->found = (looking->takes_folders || kind != VXL_FOLDER) && !*rest;
    return VXL_OK;
}

/* For a name that may lead anywhere. Sets `*is_outside` if it leads out of the allowed folders. */
static vxl_status try_if_allowed(search *looking, place start, const char *name, bool *is_outside) {
    char steps[VXL_PATH_BYTES];
    if (looking->found || (size_t)snprintf(steps, sizeof steps, "%s%s", start.below, name) >= sizeof steps)
        return VXL_OK;
    vxl_tidy_path(steps);
    vxl_allowed_path path;
    VXL_TRY(vxl_confine(looking->context, looking->allowed, start.folder, start.length, steps, &path));
    *is_outside |= !path.folder;
    return path.folder ? try_path(looking, (place){path.folder, path.folder_length, ""}, path.below) : VXL_OK;
}

/* The name's last folders and its file, with ever fewer of the folders. */
static vxl_status try_endings(search *looking, place start, const char *name) {
    const char *ending = name + strlen(name);
    for (int folders = 0; ending > name && folders <= VXL_MAX_FOLDERS_KEPT;)
        folders += *--ending == '/';
    for (; ending; ending = strchr(ending + 1, '/')) {
        const char *steps = ending + strspn(ending, "/");
        bool is_outside = false;
        VXL_TRY(strstr(steps, "..") ? try_if_allowed(looking, start, steps, &is_outside)
                                    : try_path(looking, start, steps));
        if (!*ending)
            break;
    }
    return VXL_OK;
}

/* Gazebo's model://NAME/path and ROS's package://NAME/path start in the folder called NAME. That lies beside
 * a folder that holds the naming file, or in or beside an allowed one. */
static vxl_status try_packages(search *looking, place own, const char *name, bool *is_outside) {
    if (vxl_strncasecmp(name, "model://", 8) != 0 && vxl_strncasecmp(name, "package://", 10) != 0)
        return VXL_OK;
    name = strstr(name, "//") + 2;
    char upward[3 * MAX_PACKAGE_DEPTH + 1] = "";
    own.below = upward;
    for (char *end = upward; own.folder && end < upward + sizeof upward - 1;) {
        end = vxl_stpcpy(end, "../");
        VXL_TRY(try_if_allowed(looking, own, name, is_outside));
    }
    for (const char *const *folder = looking->allowed->allow_dirs; folder && *folder; folder++) {
        VXL_TRY(try_if_allowed(looking, (place){*folder, strlen(*folder), ""}, name, is_outside));
        VXL_TRY(try_if_allowed(looking, (place){*folder, strlen(*folder), "../"}, name, is_outside));
    }
    return VXL_OK;
}

static vxl_status try_as_named(search *looking, place own, const vxl_spellings *name, vxl_location *found) {
    for (int i = 0; i < name->count; i++) {
        if (own.folder || vxl_path_is_absolute(name->at[i]))
            VXL_TRY(try_if_allowed(looking, own.folder ? own : (place){"", 0, ""}, name->at[i],
                                   &found->is_outside));
        VXL_TRY(try_packages(looking, own, name->at[i], &found->is_outside));
    }
    found->is_outside &= !looking->found;
    found->is_absolute = vxl_path_is_absolute(name->at[0]);
    return VXL_OK;
}

static vxl_status guess(search *looking, place start, const vxl_spellings *name) {
    for (int i = 0; start.folder && i < name->count; i++)
        VXL_TRY(try_endings(looking, start, name->at[i]));
    return VXL_OK;
}

static vxl_status try_usual_places(search *looking, place own, const vxl_spellings *name) {
    static const char *const from_model[] = {
        "", "textures/", "../textures/", "materials/textures/", "../materials/textures/", "../sourceimages/"};
    const char *extra = looking->allowed->texture_dir;
    const char *model = looking->allowed->model;
    VXL_TRY(guess(looking, (place){extra, extra ? strlen(extra) : 0, ""}, name));
    VXL_TRY(guess(looking, own, name));
    for (size_t i = 0; model && i < sizeof from_model / sizeof *from_model; i++)
        VXL_TRY(guess(looking, (place){model, vxl_path_folder_length(model), from_model[i]}, name));
    return VXL_OK;
}

static vxl_status search_below_texture_dir(search *looking, const vxl_spellings *name, vxl_location *found) {
    vxl_finder *finder = looking->finder;
    if (looking->found || !looking->allowed->texture_dir)
        return VXL_OK;
    if (!finder->has_walked)
        VXL_TRY(
            vxl_index_folder(looking->context, looking->allowed->texture_dir, &finder->below_texture_dir));
    finder->has_walked = true;
    const vxl_path_match match = vxl_path_index_find(&finder->below_texture_dir, name);
    if (!match.path)
        return VXL_OK;
    vxl_note_input(looking->context, match.path);
    looking->found = true;
    found->rival = match.rival;
    snprintf(looking->path, VXL_PATH_BYTES, "%s", match.path);
    return VXL_OK;
}

vxl_status vxl_locate(vxl_context *context, vxl_finder *finder, vxl_allowed *allowed,
                      const vxl_reference *reference, vxl_location *found) {
    search looking = {context, finder, allowed};
    *found = (vxl_location){0};
    vxl_spellings name;
    vxl_spell_name(reference->name, reference->is_uri, &name);
    const char *named_by = reference->named_by;
    const place own = {named_by, named_by ? vxl_path_folder_length(named_by) : 0, ""};
    VXL_TRY(try_as_named(&looking, own, &name, found));
    VXL_TRY(try_usual_places(&looking, own, &name));
    VXL_TRY(search_below_texture_dir(&looking, &name, found));
    found->path = looking.found ? vxl_strdup(looking.path) : NULL;
    return looking.found && !found->path ? VXL_OUT_OF_MEMORY(context) : VXL_OK;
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
    search looking = {context, finder, .takes_folders = true};
    const vxl_status status = try_path(&looking, (place){path, length, ""}, path + length);
    snprintf(other, VXL_PATH_BYTES, "%s", status == VXL_OK && looking.found ? looking.path + length : "");
    return status;
}
