/* FNV-1a, for the signatures, names and checksums of records. */
#pragma once

#include <stdint.h>
#include <string.h>

#define VXL_EMPTY_HASH 0xCBF29CE484222325U

static inline uint64_t vxl_hash(uint64_t hash, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001B3U;
    return hash;
}

static inline uint64_t vxl_hash_text(uint64_t hash, const char *text) {
    return vxl_hash(hash, text, strlen(text) + 1);
}
