/* Paths. Every system takes '/' between names, so the library joins names with that, and the paths that come
 * from here have no other separator. A user's path may have, so it is taken apart only with these calls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { VXL_PATH_BYTES = 4096 };     /* room for the longest path and its terminator */
enum { VXL_MOST_NAME_BYTES = 255 }; /* of one file's or folder's name */

bool vxl_path_is_absolute(const char *path);
/* The bytes before the file's name, up to and including the last separator. */
size_t vxl_path_folder_length(const char *path);

/* The absolute path of something that exists, without links, "." or "..". */
bool vxl_real_path(const char *path, char real[VXL_PATH_BYTES]);
bool vxl_current_folder(char path[VXL_PATH_BYTES]);
/* The file that writing to `path` would replace, even if it does not exist yet. From malloc(), or NULL. */
char *vxl_follow_links(const char *path);
