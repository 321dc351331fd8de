#include "base/spool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

vxl_status vxl_spool_extend(vxl_spool *spool, size_t bytes, void **room) {
    vxl_context *context = spool->context;
    const size_t most =
        spool->spilled.file.descriptor < 0 ? context->budget.held / 2 : context->budget.staged;
    if (spool->tail.count > most) {
        if (spool->spilled.file.descriptor < 0)
            VXL_TRY(vxl_scratch_open(context, spool->beside, &spool->spilled.file.descriptor));
        VXL_TRY(vxl_output_write(context, &spool->spilled, spool->spilled.bytes, spool->tail.at,
                                 spool->tail.count));
        spool->tail.count = 0;
    }
    VXL_TRY(VXL_RESERVE(context, spool->tail, bytes));
    *room = spool->tail.at + spool->tail.count;
    spool->tail.count += bytes;
    return VXL_OK;
}

vxl_status vxl_spool_append(vxl_spool *spool, const void *data, size_t bytes) {
    if (bytes == 0)
        return VXL_OK;
    void *room = NULL;
    VXL_TRY(vxl_spool_extend(spool, bytes, &room));
    memcpy(room, data, bytes);
    return VXL_OK;
}

vxl_status vxl_spool_read(const vxl_spool *spool, uint64_t offset, void *data, size_t bytes) {
    const uint64_t filed = spool->spilled.bytes;
    const size_t from_file = offset < filed ? vxl_min_size(bytes, filed - offset) : 0;
    VXL_TRY(vxl_file_read(spool->context, spool->spilled.path, spool->spilled.file.descriptor, offset, data,
                          from_file));
    if (from_file < bytes)
        memcpy((char *)data + from_file, spool->tail.at + (offset + from_file - filed), bytes - from_file);
    return VXL_OK;
}

void vxl_spool_free(vxl_spool *spool) {
    if (spool->spilled.file.descriptor >= 0)
        close(spool->spilled.file.descriptor);
    free(spool->tail.at);
}
