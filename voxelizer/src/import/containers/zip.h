/* Reading zip archives, with libzip. Messages leave out the archive's name, and call it "it". */
#pragma once

#include "base/input.h"
#include "base/table.h"

/* An archive past one of these is refused when it is opened, before anything is unpacked. */
enum {
    VXL_ARCHIVE_MAX_MEMBERS = 1000000,
    VXL_ARCHIVE_MAX_GIB = 64, /* all members, unpacked */
    VXL_ARCHIVE_FREE_MIB = 512,
    VXL_ARCHIVE_MAX_RATIO = 200 /* unpacked bytes beyond the free ones, for each byte of the archive */
};

typedef struct vxl_archive vxl_archive;

/* Whether a file with these first four bytes starts as an archive does. */
bool vxl_is_zip(const char *head);

/* `input` must stay open until the archive is closed. On failure `*zip` is NULL, which may be closed too. */
vxl_status vxl_archive_open(vxl_context *context, const vxl_input *input, vxl_archive **zip);
/* The same for a caller that never holds a member in memory, and so needs no limit on the ratio. */
vxl_status vxl_archive_open_to_stream(vxl_context *context, const vxl_input *input, vxl_archive **zip);
void vxl_archive_close(vxl_archive *zip);

/* Any thread may call the rest, with a context of its own or NULL. Members count from 0. */
uint32_t vxl_archive_count(const vxl_archive *zip);
/* A member's name in UTF-8; a name stored in any other encoding is taken as CP437. It has slashes for
 * backslashes, and no "/" or "./" at the start. A folder's name ends in a slash. */
const char *vxl_archive_name(const vxl_archive *zip, uint32_t member);
/* The unpacked size. A member that turns out to have another size fails when it is read. */
uint64_t vxl_archive_bytes(const vxl_archive *zip, uint32_t member);
/* The first member of exactly that name, else the first that differs only in the case of ASCII letters, else
 * VXL_ABSENT. */
uint32_t vxl_archive_find(const vxl_archive *zip, const char *name);

/* A member that is being unpacked. Several may be open at once. Zeroed, it is closed. */
typedef struct vxl_open_member {
    vxl_archive *zip;
    uint32_t member;
    struct zip_file *file;
    uint64_t bytes_left;
} vxl_open_member;

vxl_status vxl_member_open(vxl_context *context, vxl_archive *zip, uint32_t member, vxl_open_member *open);
/* Reads up to `room` bytes. It gets 0 only at the end, once the checksum has proved right. */
vxl_status vxl_member_read(vxl_context *context, vxl_open_member *open, void *data, size_t room,
                           size_t *bytes);
void vxl_member_close(vxl_open_member *open);

typedef vxl_status (*vxl_archive_piece_fn)(void *user, const char *data, size_t bytes);
/* Unpacks a member a piece at a time, until `take` fails. It can be cancelled. The checksum is known to be
 * right only once this has succeeded. */
vxl_status vxl_archive_stream(vxl_context *context, vxl_archive *zip, uint32_t member,
                              vxl_archive_piece_fn take, void *user);
vxl_status vxl_archive_copy(vxl_context *context, vxl_archive *zip, uint32_t member, vxl_mapping *copy);
