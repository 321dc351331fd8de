/* Follows PKWARE's APPNOTE. Sizes and offsets always take the ZIP64 form, so large archives need no more. */
#include "formats/zip.h"

#include "base/checksum.h"

enum { ZIP64_VERSION = 45, ZIP64_FIELD = 1, FIRST_DATE = 0x21, CHECKSUM_OFFSET = 14, END64_BYTES = 44 };

typedef struct vxl_zip_entry entry;

static vxl_status drain(vxl_stream *member) {
    entry *open = (entry *)member;
    open->checksum = vxl_crc32(open->checksum, member->buffer, member->used);
    return vxl_output_write(member->context, member->output, member->offset, member->buffer, member->used);
}

/* The directory's header for a member has more fields than the one before its bytes. */
static void put_header(vxl_stream *archive, const entry *member, bool is_in_directory) {
    const uint64_t wide[] = {member->bytes, member->bytes, member->offset};
    const size_t wide_bytes = (is_in_directory ? 3 : 2) * sizeof *wide;
    vxl_put(archive, is_in_directory ? "PK\1\2" : "PK\3\4", 4);
    if (is_in_directory)
        vxl_put_number(archive, ZIP64_VERSION, 2);
    vxl_put_number(archive, ZIP64_VERSION, 2);
    vxl_put_repeated(archive, 0, 6); /* flags, method and time */
    vxl_put_number(archive, FIRST_DATE, 2);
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

vxl_status vxl_zip_add(vxl_zip *zip, const char *name, uint64_t bytes, vxl_stream **member) {
    vxl_stream *archive = zip->archive;
    assert(zip->count < VXL_MOST_ZIP_MEMBERS);
    entry *added = &zip->entries[zip->count++];
    *added = (entry){.name = name, vxl_stream_position(archive), bytes};
    put_header(archive, added, false);
    vxl_stream_flush(archive);
    *member = &added->stream;
    VXL_TRY(vxl_stream_open(archive->context, archive->output, archive->offset, *member));
    added->stream.drain = drain;
    archive->offset += bytes;
    return archive->status;
}

vxl_status vxl_zip_close(vxl_zip *zip, vxl_status status) {
    vxl_stream *archive = zip->archive;
    for (entry *member = zip->entries; member < zip->entries + zip->count; member++) {
        status = vxl_stream_close(&member->stream, status);
        if (status == VXL_OK)
            vxl_stream_amend(archive, member->offset + CHECKSUM_OFFSET, member->checksum);
    }
    VXL_TRY(status);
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
