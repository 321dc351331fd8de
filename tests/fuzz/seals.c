#include "batch/record.h"
#include "fuzz.h"

#include <zlib.h>

static uint64_t number_at(const uint8_t *at, size_t bytes) {
    uint64_t number = 0;
    memcpy(&number, at, bytes);
    return number;
}

static void put_checksum(uint8_t *data, size_t bytes, uint64_t offset, uint64_t length, size_t place) {
    if (offset > bytes || length > bytes - offset)
        return;
    const uint32_t checksum = (uint32_t)crc32_z(0, data + offset, length);
    memcpy(data + place, &checksum, sizeof checksum);
}

/* The offsets are those of docs/vxb-format.md and docs/svoz-format.md. */
void seal_baked(uint8_t *data, size_t bytes) {
    if (bytes > 16 && *data == 0x89)
        put_checksum(data, bytes, 16, bytes - 16, 12);
}

void seal_svoz(uint8_t *data, size_t bytes) {
    enum { HEADER_BYTES = 208, SECTION_HEAD = 8, ENTRY_BYTES = 24 };
    if (bytes < HEADER_BYTES)
        return;
    const uint64_t directory = number_at(data + 64, 8);
    if (directory < bytes - SECTION_HEAD) {
        const uint64_t end =
            vxl_min_size(directory + SECTION_HEAD + number_at(data + directory + 4, 4), bytes);
        for (uint64_t at = directory + SECTION_HEAD; at + ENTRY_BYTES <= end; at += ENTRY_BYTES)
            put_checksum(data, bytes, number_at(data + at + 8, 8), number_at(data + at + 16, 4), at + 20);
    }
    put_checksum(data, bytes, directory, number_at(data + 72, 4), 76);
    put_checksum(data, bytes, 12, HEADER_BYTES - 12, 8);
}

/* The record follows a byte that says which one it replaces. */
void seal_record(uint8_t *data, size_t bytes) {
    uint64_t checksum = 0;
    if (bytes <= 1 + sizeof checksum)
        return;
    checksum = vxl_record_checksum(data + 1, bytes - 1);
    memcpy(data + 1, &checksum, sizeof checksum);
}

/* Corrects each stored member's checksum, both in the central directory and in its local header. */
void seal_zip(uint8_t *data, size_t bytes) {
    enum { ENTRY_BYTES = 46, LOCAL_BYTES = 30 };
    for (size_t entry = 0; entry + ENTRY_BYTES <= bytes; entry++) {
        const uint64_t local = number_at(data + entry + 42, 4);
        if (memcmp(data + entry, "PK\1\2", 4) != 0 || number_at(data + entry + 10, 2) != 0 ||
            local + LOCAL_BYTES > bytes)
            continue;
        const uint64_t start =
            local + LOCAL_BYTES + number_at(data + local + 26, 2) + number_at(data + local + 28, 2);
        const uint64_t length = number_at(data + entry + 20, 4);
        put_checksum(data, bytes, start, length, entry + 16);
        put_checksum(data, bytes, start, length, local + 14);
    }
}
