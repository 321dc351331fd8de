/* Direct3D's block compression. Each function unpacks a block to 4 by 4 texels, row by row. */
#pragma once

#include <stdint.h>

typedef void (*vxl_block_fn)(const uint8_t *block, uint32_t texels[16]);

/* Blocks of 8 bytes. BC4 is grey. */
void vxl_unpack_bc1(const uint8_t *block, uint32_t texels[16]);
void vxl_unpack_bc4(const uint8_t *block, uint32_t texels[16]);
/* Blocks of 16 bytes. BC5 is red and green. */
void vxl_unpack_bc2(const uint8_t *block, uint32_t texels[16]);
void vxl_unpack_bc3(const uint8_t *block, uint32_t texels[16]);
void vxl_unpack_bc5(const uint8_t *block, uint32_t texels[16]);
void vxl_unpack_bc7(const uint8_t *block, uint32_t texels[16]);
