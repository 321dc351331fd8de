/* Follows PKWARE's APPNOTE. Sizes and offsets always take the ZIP64 form, so large archives need no more. */
#include "formats/zip.h"

enum { ZIP64_VERSION = 45, ZIP64_FIELD = 1, DEFLATED = 8, FIRST_DATE = 0x21 };
enum { CHECKSUM_OFFSET = 14, FIXED_HEADER_BYTES = 30, END64_BYTES = 44 };

typedef struct vxl_zip_entry entry;

/* The directory's header for a member has more fields than the one before its bytes. */
static void put_header(vxl_stream *archive, const entry *member, bool is_in_directory) {
    const uint64_t wide[] = {member->bytes, member->packed_bytes, member->offset};
    const size_t wide_bytes = (is_in_directory ? 3 : 2) * sizeof *wide;
    vxl_put(archive, is_in_directory ? "PK\1\2" : "PK\3\4", 4);
    if (is_in_directory)
        vxl_put_number(archive, ZIP64_VERSION, 2);
    vxl_put_number(archive, ZIP64_VERSION, 2);
    vxl_put(archive, (const uint16_t[]){0, DEFLATED, 0, FIRST_DATE}, 8); /* flags, method, time and date */
    vxl_put_number(archive, member->checksum, 4);
    vxl_put_repeated(archive, 0xFF, 8); /* the narrow sizes */
    vxl_put_number(archive, strlen(member->name), 2);
    vxl_put_number(archive, 4 + wide_bytes, 2);
    if (is_in_directory) {
        vxl_put_repeated(archive, 0, 10);   /* comment, disk and attributes */
        vxl_put_repeated(archive, 0xFF, 4); /* the narrow offset */
    }
    vxl_put(archive, member->name, strlen(member->name));
    vxl_put_number(archive, ZIP64_FIELD, 2);
    vxl_put_number(archive, wide_bytes, 2);
    vxl_put(archive, wide, wide_bytes);
}

vxl_status vxl_zip_begin_member(vxl_zip *zip, const char *name, size_t stride) {
    assert(zip->count < VXL_MOST_ZIP_MEMBERS);
    entry *added = &zip->entries[zip->count++];
    *added = (entry){name, vxl_stream_position(zip->archive)};
    put_header(zip->archive, added, false);
    return vxl_deflater_open(zip->archive, VXL_BARE_DEFLATE, stride, &zip->member);
}

vxl_status vxl_zip_end_member(vxl_zip *zip, vxl_status status) {
    VXL_TRY(vxl_deflater_close(&zip->member, status));
    entry *ended = &zip->entries[zip->count - 1];
    uint64_t sizes[2] = {zip->member.plain.offset};
    const uint64_t sizes_offset =
        ended->offset + FIXED_HEADER_BYTES + strlen(ended->name) + 2 * sizeof(uint16_t);
    ended->bytes = sizes[0];
    ended->packed_bytes = sizes[1] = vxl_stream_position(zip->archive) - sizes_offset - sizeof sizes;
    ended->checksum = zip->member.checksum;
    vxl_stream_amend(zip->archive, ended->offset + CHECKSUM_OFFSET, ended->checksum);
    vxl_stream_amend_bytes(zip->archive, sizes_offset, sizes, sizeof sizes);
    return zip->archive->status;
}

vxl_status vxl_zip_finish(vxl_zip *zip) {
    vxl_stream *archive = zip->archive;
    const uint64_t start = vxl_stream_position(archive);
    for (size_t i = 0; i < zip->count; i++)
        put_header(archive, &zip->entries[i], true);
    const uint64_t end = vxl_stream_position(archive);

    vxl_put(archive, "PK\6\6", 4);
    vxl_put_number(archive, END64_BYTES, 8);
    vxl_put(archive, (const uint16_t[]){ZIP64_VERSION, ZIP64_VERSION}, 4);
    vxl_put_repeated(archive, 0, 8); /* disks */
    vxl_put(archive, (const uint64_t[]){zip->count, zip->count, end - start, start}, 32);

    vxl_put(archive, "PK\6\7\0\0\0\0", 8);
    vxl_put_number(archive, end, 8);
    vxl_put_number(archive, 1, 4); /* disks in all */

    vxl_put(archive, "PK\5\6\0\0\0\0", 8);
    vxl_put_repeated(archive, 0xFF, 12); /* the narrow counts, size and offset */
    vxl_put_number(archive, 0, 2);       /* comment */
    return archive->status;
}
