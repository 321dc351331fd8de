/* Buffers on the device, and read-back through mapped memory. The device's GL context must be current. */
#pragma once

#include "voxelize/gl/device.h"

/* Grows the buffer if need be, keeping its first `keep` bytes. VXL_ERROR_LIMIT past the binding limit. */
vxl_status vxl_buffer_reserve(vxl_device *device, vxl_buffer *buffer, uint64_t bytes, size_t keep);
/* These three write `bytes` from `offset` on. They grow the buffer if need be, and then keep only what lies
 * before `offset`. */
vxl_status vxl_buffer_fill(vxl_device *device, vxl_buffer *buffer, size_t offset, uint64_t bytes,
                           uint32_t word);
vxl_status vxl_buffer_upload(vxl_device *device, vxl_buffer *buffer, size_t offset, uint64_t bytes,
                             const void *data);
vxl_status vxl_buffer_copy(vxl_device *device, vxl_buffer *buffer, size_t offset, uint64_t bytes,
                           const vxl_buffer *from);
void vxl_buffer_free(vxl_device *device, vxl_buffer *buffer);

/* A buffer in the host's memory that stays mapped. The device copies into it, and a fence tells when the
 * copies have arrived. Zeroed, it has no storage. */
typedef struct vxl_readback {
    vxl_buffer buffer;
    uint8_t *data; /* only to be read */
    GLsync fence;  /* NULL unless copies are on their way */
} vxl_readback;

/* Forgets any copies that are on their way, and makes room for new ones. */
vxl_status vxl_readback_begin(vxl_device *device, vxl_readback *readback, size_t bytes);
void vxl_readback_copy(vxl_device *device, const vxl_readback *readback, size_t offset, size_t bytes,
                       const vxl_buffer *from);
/* Places the fence after the copies, and sends all queued commands to the device. */
vxl_status vxl_readback_send(vxl_device *device, vxl_readback *readback);
/* Clears `fence` if the copies have arrived. With `waits` it blocks until they have, or the job is cancelled.
 */
vxl_status vxl_readback_receive(vxl_device *device, vxl_readback *readback, bool waits);
void vxl_readback_forget(vxl_device *device, vxl_readback *readback);
void vxl_readback_free(vxl_device *device, vxl_readback *readback);
