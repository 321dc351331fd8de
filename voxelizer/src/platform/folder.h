/* Listing, making and removing the entries of folders. */
#pragma once

#include "platform/file.h"

/* A folder's names, but "." and "..", in byte order. They are all read on opening, so it holds no open file,
 * and entries may be removed meanwhile. */
typedef struct vxl_listing {
    void *entries;
    size_t count, next;
    bool is_regular_file; /* true if the last name is known to be one, which saves asking for its info */
} vxl_listing;

/* If it fails the listing is empty, and closing is optional. */
bool vxl_listing_open(const char *folder, vxl_listing *listing);
/* NULL after the last name. Names last until the listing is closed. */
const char *vxl_listing_next(vxl_listing *listing);
void vxl_listing_close(vxl_listing *listing);

/* Its parent must exist. Succeeds too if the name is already taken. */
bool vxl_make_folder(const char *path);
/* Removes a file or a link. errno is ENOENT if there is none. */
bool vxl_delete_file(const char *path);
/* Fails unless the folder is empty. */
bool vxl_delete_folder(const char *path);

/* Waits until no other process or thread holds the folder's lock, and holds that until the file is closed.
 * Where the file system has no locks, it does not wait. */
vxl_file vxl_lock_folder(const char *path);
