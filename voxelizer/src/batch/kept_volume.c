#include "batch/kept_volume.h"

static vxl_status rewind_chunks(vxl_volume *volume) {
    vxl_kept_volume *kept = (vxl_kept_volume *)volume;
    kept->next = 0;
    if (kept->is_whole)
        return VXL_OK;
    VXL_TRY(vxl_store_fill(&kept->store, kept->input, &(vxl_store_limits){0}));
    kept->is_whole = true;
    volume->voxels = kept->store.voxels;
    volume->must_exceed = NULL;
    return VXL_OK;
}

static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    vxl_kept_volume *kept = (vxl_kept_volume *)volume;
    *chunk = (vxl_chunk){0};
    if (kept->next == kept->store.chunks.count)
        return VXL_OK;
    VXL_TRY(vxl_poll(kept->store.context));
    return vxl_store_read(&kept->store, &kept->store.chunks.at[kept->next++], chunk);
}

static vxl_status must_exceed(vxl_volume *volume, uint64_t bytes, bool *proven) {
    vxl_volume *input = ((vxl_kept_volume *)volume)->input;
    return input->must_exceed(input, bytes, proven);
}

void vxl_keep_volume(vxl_context *context, vxl_volume *input, const vxl_output *scratch,
                     vxl_kept_volume *kept) {
    vxl_kept_volume_free(kept);
    *kept = (vxl_kept_volume){vxl_volume_like(input), input,
                              vxl_store_for(context, input, input->channels, scratch)};
    kept->volume.bytes_to_hold = UINT64_MAX;
    kept->volume.rewind = rewind_chunks;
    kept->volume.next = next_chunk;
    kept->volume.must_exceed = input->must_exceed ? must_exceed : NULL;
}

void vxl_kept_volume_free(vxl_kept_volume *kept) {
    if (kept->store.context)
        vxl_store_free(&kept->store);
    *kept = (vxl_kept_volume){0};
}
