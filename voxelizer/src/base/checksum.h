/* The CRC-32 of gzip and zip. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Continues `checksum`, which is 0 at first, over more bytes. */
uint32_t vxl_crc32(uint32_t checksum, const void *data, size_t bytes);
