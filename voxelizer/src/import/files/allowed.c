#include "import/files/allowed.h"

#include "base/file.h"
#include "import/words.h"

#include <stdio.h>

static bool starts_upward(const char *path) {
    return strncmp(path, "..", 2) == 0 && (path[2] == '/' || path[2] == '\0');
}

void vxl_tidy_path(char *path) {
    const bool is_absolute = *path == '/';
    char *const start = path + is_absolute;
    char *end = start;
    size_t depth = 0;
    for (const char *step = start; *(step += strspn(step, "/"));) {
        const size_t length = strcspn(step, "/");
        const bool is_upward = starts_upward(step);
        if (is_upward && depth > 0) {
            while (end > start && *--end != '/')
                continue;
            depth--;
        } else if (is_upward ? !is_absolute : length > 1 || *step != '.') {
            if (end > start)
                *end++ = '/';
            end = (char *)memmove(end, step, length) + length;
            depth += !is_upward;
        }
        step += length;
    }
    *end = '\0';
}

/* Writes absolute path number `which` of `folder`, followed by `name`, or "" if that cannot be found. */
static void absolute_text(const char *folder, int which, const char *name, char text[VXL_PATH_BYTES]) {
    char start[VXL_PATH_BYTES] = "";
    const bool follows_links = which == 0;
    const bool has_start = follows_links ? vxl_real_path(*folder ? folder : ".", start)
                                         : vxl_path_is_absolute(folder) || vxl_current_folder(start);
    if (!has_start || (size_t)snprintf(text, VXL_PATH_BYTES, "%s/%s/%s", start, follows_links ? "" : folder,
                                       name) >= VXL_PATH_BYTES)
        *text = '\0';
    vxl_tidy_path(text);
}

static vxl_status keep_with_slash(vxl_context *context, vxl_allowed *allowed, const char *folder,
                                  const char **kept) {
    char text[VXL_PATH_BYTES + 1];
    snprintf(text, sizeof text, "%s%s", folder, !*folder || vxl_path_ends_in(folder, "/") ? "" : "/");
    return vxl_keep_text(context, &allowed->texts, text, kept);
}

static vxl_status add_folder(vxl_context *context, vxl_allowed *allowed, const char *path, bool is_parent) {
    vxl_allowed_folder folder = {.is_parent = is_parent};
    VXL_TRY(keep_with_slash(context, allowed, path, &folder.path));
    for (int which = 0; which < VXL_FOLDER_TEXTS; which++) {
        char text[VXL_PATH_BYTES];
        absolute_text(path, which, "", text);
        VXL_TRY(keep_with_slash(context, allowed, text, &folder.texts[which]));
    }
    return VXL_APPEND(context, allowed->folders, &folder, 1);
}

static vxl_status add_models_folder(vxl_context *context, vxl_allowed *allowed, bool parent) {
    char folder[VXL_PATH_BYTES];
    if (!allowed->model ||
        (size_t)snprintf(folder, sizeof folder, "%.*s%s", (int)vxl_path_folder_length(allowed->model),
                         allowed->model, parent ? ".." : "") >= sizeof folder)
        return VXL_OK;
    return add_folder(context, allowed, folder, parent);
}

static vxl_status list_folders(vxl_context *context, vxl_allowed *allowed) {
    VXL_TRY(add_models_folder(context, allowed, false));
    if (allowed->texture_dir)
        VXL_TRY(add_folder(context, allowed, allowed->texture_dir, false));
    for (const char *const *more = allowed->allow_dirs; more && *more; more++)
        VXL_TRY(add_folder(context, allowed, *more, false));
    return add_models_folder(context, allowed, true);
}

static void place(const char *folder, size_t length, const char *below, vxl_allowed_path *path) {
    path->folder = folder;
    path->folder_length = length;
    snprintf(path->below, sizeof path->below, "%s", below);
}

static bool place_in_any_folder(const vxl_allowed *allowed, const char *text, vxl_allowed_path *path) {
    static const char *const usual[] = {"textures/", "materials/",    "images/", "maps/",
                                        "tex/",      "sourceimages/", NULL};
    for (const vxl_allowed_folder *folder = allowed->folders.at; folder < VXL_END(allowed->folders);
         folder++) {
        for (int which = 0; which < VXL_FOLDER_TEXTS; which++) {
            const char *below = text;
            if (*folder->texts[which] && vxl_take_prefix(&below, folder->texts[which]) &&
                (!folder->is_parent || vxl_matches_any(below, vxl_starts_in_any_case, usual))) {
                place(folder->path, strlen(folder->path), below, path);
                return true;
            }
        }
    }
    return false;
}

vxl_status vxl_confine(vxl_context *context, vxl_allowed *allowed, const char *folder, size_t length,
                       const char *name, vxl_allowed_path *path) {
    path->folder = NULL;
    if (!vxl_path_is_absolute(name) && !starts_upward(name)) {
        place(folder, length, name, path);
        return VXL_OK;
    }
    if (allowed->folders.count == 0)
        VXL_TRY(list_folders(context, allowed));
    char start[VXL_PATH_BYTES] = "/";
    if (!vxl_path_is_absolute(name))
        snprintf(start, sizeof start, "%.*s", (int)length, folder);
    for (int which = 0; which < VXL_FOLDER_TEXTS; which++) {
        char text[VXL_PATH_BYTES];
        absolute_text(start, which, name, text);
        if (place_in_any_folder(allowed, text, path))
            break;
    }
    return VXL_OK;
}

void vxl_allowed_free(vxl_allowed *allowed) {
    free(allowed->folders.at);
    vxl_texts_free(&allowed->texts);
}
