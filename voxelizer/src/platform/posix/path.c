#include "platform/path.h"

#include "platform/text.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

_Static_assert(PATH_MAX <= VXL_PATH_BYTES, "realpath() may fill PATH_MAX bytes");

enum { MAX_LINK_HOPS = 40 }; /* Linux's own limit */

bool vxl_path_is_absolute(const char *path) {
    return *path == '/';
}

size_t vxl_path_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

bool vxl_real_path(const char *path, char real[VXL_PATH_BYTES]) {
    return realpath(path, real) != NULL;
}

bool vxl_current_folder(char path[VXL_PATH_BYTES]) {
    return getcwd(path, VXL_PATH_BYTES) != NULL;
}

char *vxl_follow_links(const char *path) {
    char *current = vxl_strdup(path);
    char link[VXL_PATH_BYTES];
    for (int hops = 0; current && hops < MAX_LINK_HOPS; hops++) {
        const ssize_t length = readlink(current, link, sizeof link - 1);
        if (length < 0)
            break;
        link[length] = '\0';
        char *next =
            vxl_new_text("%.*s%s", *link == '/' ? 0 : (int)vxl_path_folder_length(current), current, link);
        free(current);
        current = next;
    }
    return current;
}
