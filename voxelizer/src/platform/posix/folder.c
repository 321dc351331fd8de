#include "platform/folder.h"

#include "platform/posix/posix.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

static int is_listed(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool vxl_listing_open(const char *folder, vxl_listing *listing) {
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_listed, compare_names);
    *listing = count < 0 ? (vxl_listing){0} : (vxl_listing){entries, (size_t)count};
    return count >= 0;
}

const char *vxl_listing_next(vxl_listing *listing) {
    if (listing->next == listing->count)
        return NULL;
    const struct dirent *entry = ((struct dirent **)listing->entries)[listing->next++];
    listing->is_regular_file = entry->d_type == DT_REG;
    return entry->d_name;
}

void vxl_listing_close(vxl_listing *listing) {
    for (size_t i = 0; i < listing->count; i++)
        free(((struct dirent **)listing->entries)[i]);
    free(listing->entries);
}

bool vxl_make_folder(const char *path) {
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

bool vxl_delete_file(const char *path) {
    return unlink(path) == 0;
}

bool vxl_delete_folder(const char *path) {
    return rmdir(path) == 0;
}

vxl_file vxl_lock_folder(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        (void)flock(descriptor, LOCK_EX);
    return vxl_file_of(descriptor);
}
