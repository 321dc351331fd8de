#include "import/files/archives.h"

#include "import/words.h"

#include <errno.h>
#include <stdio.h>

/* macOS adds a file of attributes for each real one, under __MACOSX or with a name that starts with a dot. */
static bool is_users_file(const char *name) {
    const char first = name[vxl_path_folder_length(name)];
    return first != '\0' && first != '.' && !strstr(name, "__MACOSX/");
}

static vxl_status index_members(vxl_context *context, vxl_open_archive *archive) {
    for (uint32_t member = 0; member < vxl_archive_count(archive->zip); member++) {
        const char *name = vxl_archive_name(archive->zip, member);
        char path[VXL_PATH_BYTES];
        VXL_TRY(vxl_poll(context));
        if (!is_users_file(name) ||
            (size_t)snprintf(path, sizeof path, "%s%s", archive->root, name) >= sizeof path)
            continue;
        VXL_TRY(vxl_path_index_add(context, &archive->members, path, strlen(archive->root)));
        VXL_TRY(vxl_table_set(context, &archive->folders, path, vxl_path_folder_length(path), 0));
    }
    return VXL_OK;
}

vxl_status vxl_archives_open(vxl_context *context, const vxl_input *file, vxl_open_archive **innermost) {
    vxl_open_archive *archive = NULL;
    VXL_TRY(VXL_ALLOCATE(context, archive, 1));
    *archive = (vxl_open_archive){*innermost, *file, .model = vxl_input_from_memory("", NULL, 0)};
    *innermost = archive;
    archive->root = vxl_new_text("%s/", file->path);
    if (!archive->root)
        return VXL_OUT_OF_MEMORY(context);
    VXL_TRY(vxl_archive_open(context, &archive->file, &archive->zip));
    return index_members(context, archive);
}

void vxl_archives_close(vxl_open_archive *innermost) {
    while (innermost) {
        vxl_open_archive *archive = innermost;
        innermost = archive->outer;
        vxl_input_close(&archive->model);
        vxl_archive_close(archive->zip);
        vxl_path_index_free(&archive->members);
        vxl_table_free(&archive->folders);
        VXL_FREE_ALL(archive->root, archive);
    }
}

static uint32_t member_at(const vxl_open_archive *archive, const char *path) {
    return vxl_take_prefix(&path, archive->root) ? vxl_archive_find(archive->zip, path) : VXL_ABSENT;
}

const vxl_open_archive *vxl_archive_holding(const vxl_open_archive *innermost, const char *path) {
    while (innermost && member_at(innermost, path) == VXL_ABSENT)
        innermost = innermost->outer;
    return innermost;
}

vxl_status vxl_archive_unpack(vxl_context *context, const vxl_open_archive *archive, const char *path,
                              vxl_input *input) {
    vxl_mapping copy;
    VXL_TRY(vxl_archive_copy(context, archive->zip, member_at(archive, path), &copy));
    *input = (vxl_input){path, .bytes = copy.bytes, .data = copy.data, .owns_data = true};
    return VXL_OK;
}

/* Whether a member lies at `below` and `name` from the folder of the file `named_by`. */
static bool has_member(const vxl_open_archive *archive, const char *named_by, const char *below,
                       const char *name, char path[VXL_PATH_BYTES]) {
    if (!vxl_starts_with(named_by, archive->root) ||
        (size_t)snprintf(path, VXL_PATH_BYTES, "%.*s%s%s", (int)vxl_path_folder_length(named_by), named_by,
                         below, name) >= VXL_PATH_BYTES)
        return false;
    vxl_tidy_path(path + strlen(archive->root));
    return member_at(archive, path) != VXL_ABSENT;
}

/* Finds the member that the name points to; else the member whose path ends most like it; and of several
 * such, one that lies by the naming file. A file that is missing from a folder which is there is not taken
 * from some other folder, since wood/colour.png is not metal/colour.png. `path` may be used for the
 * result. */
static vxl_path_match find_member(vxl_open_archive *archive, const char *named_by, const vxl_spellings *name,
                                  char path[VXL_PATH_BYTES]) {
    static const char *const near[] = {"", "textures/", "../textures/"};
    char folder[VXL_PATH_BYTES] = ""; /* where the name points, if that exists and is not named_by's */
    for (int i = 0; i < name->count; i++) {
        *path = '\0';
        if (has_member(archive, named_by, "", name->at[i], path))
            return (vxl_path_match){path};
        const size_t length = vxl_path_folder_length(path);
        if (vxl_table_get(&archive->folders, path, length) != VXL_ABSENT &&
            (length != vxl_path_folder_length(named_by) || strncmp(path, named_by, length) != 0))
            snprintf(folder, sizeof folder, "%.*s", (int)length, path);
    }
    const vxl_path_match match = vxl_path_index_find(&archive->members, name);
    if (!match.path)
        return match;
    const bool is_elsewhere = !vxl_starts_with(match.path, folder);
    const char *file = match.path + vxl_path_folder_length(match.path);
    for (size_t i = 0; (match.rival || is_elsewhere) && i < VXL_COUNT_OF(near); i++) {
        if (has_member(archive, named_by, near[i], file, path))
            return (vxl_path_match){path};
    }
    return is_elsewhere ? (vxl_path_match){0} : match;
}

static vxl_path_match find_in_any(vxl_open_archive *innermost, const vxl_reference *reference,
                                  char path[VXL_PATH_BYTES]) {
    vxl_path_match match = {0};
    vxl_spellings name;
    vxl_spell_name(reference->name, reference->is_uri, &name);
    for (vxl_open_archive *archive = innermost; archive && !match.path; archive = archive->outer)
        match = find_member(archive, reference->named_by, &name, path);
    return match;
}

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* Windows stores members' names in the local code page, such as GBK, as its programs do the names in a model.
 * libzip takes those as CP437, so the two match once the model's name is converted likewise. */
static vxl_status find_by_stored_bytes(vxl_context *context, vxl_open_archive *innermost,
                                       vxl_reference reference, char path[VXL_PATH_BYTES],
                                       vxl_path_match *match) {
    char converted[VXL_PATH_BYTES];
    if (!vxl_convert_to_utf8("CP437", reference.name, strlen(reference.name) + 1, converted,
                             &(size_t){sizeof converted}))
        return errno == ENOMEM ? VXL_OUT_OF_MEMORY(context) : VXL_OK;
    reference.name = converted;
    const vxl_path_match other = find_in_any(innermost, &reference, path);
    if (other.path && (!match->path || !other.rival))
        *match = other;
    return VXL_OK;
}

vxl_status vxl_archives_locate(vxl_context *context, vxl_open_archive *innermost,
                               const vxl_reference *reference, vxl_location *found) {
    *found = (vxl_location){0};
    char path[VXL_PATH_BYTES];
    vxl_path_match match = find_in_any(innermost, reference, path);
    if (innermost && (!match.path || match.rival) && !is_ascii(reference->name))
        VXL_TRY(find_by_stored_bytes(context, innermost, *reference, path, &match));
    *found = (vxl_location){match.path ? vxl_strdup(match.path) : NULL, .rival = match.rival};
    return match.path && !found->path ? VXL_OUT_OF_MEMORY(context) : VXL_OK;
}
