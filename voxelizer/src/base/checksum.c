#include "base/checksum.h"

#ifdef VXL_HAS_LIBDEFLATE
#include <libdeflate.h>

uint32_t vxl_crc32(uint32_t checksum, const void *data, size_t bytes) {
    return libdeflate_crc32(checksum, data, bytes);
}
#else
#include <zlib.h>

uint32_t vxl_crc32(uint32_t checksum, const void *data, size_t bytes) {
    return (uint32_t)crc32_z(checksum, data, bytes);
}
#endif
