#include "import/load_options.h"

#include "platform/file.h"

#include <math.h>

vxl_status vxl_load_options_read(vxl_context *context, const vxl_load_options *theirs,
                                 vxl_load_options *ours) {
    *ours = (vxl_load_options){0};
    if (theirs)
        VXL_TRY(vxl_struct_read(context, "vxl_load_options", theirs, ours, sizeof *ours));
    VXL_TRY(vxl_struct_refuse(context, "vxl_load_options",
                              ours->flags & ~(uint32_t)(VXL_LOAD_OPAQUE | VXL_LOAD_ISOLATED |
                                                        VXL_LOAD_OWN_AXES | VXL_LOAD_IN_PROCESS |
                                                        VXL_LOAD_PBR_MAPS | VXL_LOAD_STREAM_POINTS)));
    VXL_TRY(vxl_struct_refuse(context, "vxl_load_options", ours->reserved));
    if (ours->ids > VXL_IDS_FILE)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_load_options.ids must be a vxl_ids value");
    if (!isfinite(ours->time) || ours->time < 0 || (ours->time > 0 && !ours->animation))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the time needs an animation, and cannot be negative");
    if (!isfinite(ours->metres_per_unit) || ours->metres_per_unit < 0)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "metres_per_unit must be finite, and cannot be negative");
    if (ours->texture_dir && !vxl_is_folder(ours->texture_dir))
        return VXL_FAIL(context, VXL_ERROR_FILE, "there is no texture folder %s", ours->texture_dir);
    for (const char *const *folder = ours->allow_dirs; folder && *folder; folder++) {
        if (!vxl_is_folder(*folder))
            return VXL_FAIL(context, VXL_ERROR_FILE, "there is no folder %s to allow", *folder);
    }
    return VXL_OK;
}
