#include "volume/editing/apply.h"

#include "volume/editing/combine.h"
#include "volume/editing/crop.h"
#include "volume/editing/morphology.h"
#include "volume/editing/regions.h"
#include "volume/voxels.h"

#include <inttypes.h>

static const char *const doings[] = {
    [VXL_OPERATION_CROP] = "cropping",    [VXL_OPERATION_DILATE] = "dilating",
    [VXL_OPERATION_ERODE] = "eroding",    [VXL_OPERATION_FILL] = "filling",
    [VXL_OPERATION_HOLLOW] = "hollowing", [VXL_OPERATION_LARGEST] = "keeping the largest part"};

static const char *fault_of(const vxl_operation *operation) {
    const uint32_t *box = operation->box;
    if (operation->kind < VXL_OPERATION_CROP || operation->kind > VXL_OPERATION_LARGEST)
        return "its kind is no vxl_operation_kind";
    if (operation->kind == VXL_OPERATION_DILATE || operation->kind == VXL_OPERATION_ERODE
            ? operation->cells < 1 || operation->cells > VXL_MAX_OPERATION_CELLS
            : operation->cells != 0)
        return "its cells must be from 1 to 1,024 to dilate or erode, and otherwise 0";
    if (operation->kind == VXL_OPERATION_CROP ? box[0] >= box[3] || box[1] >= box[4] || box[2] >= box[5]
                                              : box[0] != 0 || !vxl_are_all_equal(box, 6))
        return "its box must start before it ends on each axis to crop, and otherwise be zeros";
    return NULL;
}

vxl_status vxl_check_operations(vxl_context *context, const vxl_operation *operations, uint64_t count) {
    if (count > 0 && !operations)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the operations are NULL, but their count is not 0");
    for (uint64_t i = 0; i < count; i++) {
        if (fault_of(&operations[i]))
            return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "operation %" PRIu64 ": %s", i,
                            fault_of(&operations[i]));
    }
    return VXL_OK;
}

/* The part of a crop's box that lies in the grid. */
static vxl_status find_box(const vxl_editing *editing, const uint32_t wanted[6], const uint32_t size[3],
                           vxl_cell_box *box) {
    for (int axis = 0; axis < 3; axis++) {
        if (wanted[axis] >= size[axis])
            return VXL_FAIL(editing->context, VXL_ERROR_ARGUMENT,
                            "%s: the box to crop starts at cell %u, %u, %u, outside the grid of %ux%ux%u",
                            editing->name, wanted[0], wanted[1], wanted[2], size[0], size[1], size[2]);
        box->low[axis] = (int32_t)wanted[axis];
        box->high[axis] = (int32_t)vxl_min_size(wanted[3 + axis], size[axis]);
    }
    return VXL_OK;
}

static vxl_status apply(const vxl_editing *editing, const vxl_operation *operation, vxl_operand **operand) {
    vxl_cell_box box;
    switch (operation->kind) {
    case VXL_OPERATION_CROP:
        VXL_TRY(find_box(editing, operation->box, (*operand)->volume.size, &box));
        return vxl_crop(editing, &box, operand);
    case VXL_OPERATION_DILATE:
        return vxl_dilate(editing, operation->cells, operand);
    case VXL_OPERATION_ERODE:
        return vxl_erode(editing, operation->cells, operand);
    case VXL_OPERATION_FILL:
        return vxl_fill_cavities(editing, operand);
    case VXL_OPERATION_HOLLOW:
        VXL_TRY(vxl_fill_cavities(editing, operand));
        return vxl_keep_boundary(editing, operand);
    default:
        return vxl_keep_largest(editing, operand);
    }
}

/* Only cropping keeps a distance right. The coverage also stays right where whole parts are kept. */
vxl_channel_set vxl_channels_spoilt_by(const vxl_operation *operations, uint64_t count) {
    vxl_channel_set spoilt = 0;
    for (uint64_t i = 0; i < count; i++) {
        if (operations[i].kind != VXL_OPERATION_CROP)
            spoilt |= operations[i].kind == VXL_OPERATION_LARGEST ? VXL_WITH_DISTANCE : VXL_WITH_FIELDS;
    }
    return spoilt;
}

/* The voxels of a distance field lie on both sides of its surface, so its shape must be made first. */
static vxl_status make_solid(const vxl_editing *editing, const char *doing, vxl_operand **operand) {
    if (vxl_known_band(&(*operand)->volume) < 1)
        return VXL_FAIL(editing->context, VXL_ERROR_DATA, VXL_NO_BAND, editing->name);
    VXL_TRY(vxl_keep_inside(editing, operand));
    if ((*operand)->volume.voxels == 0 && !editing->may_be_empty)
        return VXL_FAIL(
            editing->context, VXL_ERROR_EMPTY,
            "%s: %s needs the cells that are inside, but every distance is positive; voxelize the "
            "model without the distance",
            editing->name, doing);
    return VXL_OK;
}

static vxl_status drop_spoilt_channels(const vxl_editing *editing, const vxl_operation *operation,
                                       vxl_operand **operand) {
    const char *doing = doings[operation->kind];
    const vxl_channel_set channels = (*operand)->volume.channels;
    vxl_channel_set spoilt = vxl_channels_spoilt_by(operation, 1) & channels;
    if (spoilt & VXL_WITH_DISTANCE) {
        spoilt = channels & VXL_WITH_FIELDS;
        VXL_TRY(make_solid(editing, doing, operand));
        vxl_log(editing->context, VXL_LOG_WARNING,
                "%s: the distance is left out, since %s would make it wrong; the voxels are the cells that "
                "are inside",
                editing->name, doing);
    }
    if (spoilt & VXL_WITH_COVERAGE)
        vxl_log(editing->context, VXL_LOG_WARNING,
                "%s: the coverage is left out, since %s would make it wrong", editing->name, doing);
    (*operand)->volume.channels &= ~spoilt;
    return VXL_OK;
}

static vxl_status apply_all(const vxl_editing *editing, const vxl_operation *operations, uint64_t count,
                            vxl_volume *input, vxl_operand **operand) {
    vxl_cell_box needed = vxl_box_of_grid(input->size);
    if (operations->kind == VXL_OPERATION_CROP &&
        !(editing->may_be_empty && input->channels & VXL_WITH_DISTANCE))
        VXL_TRY(find_box(editing, operations->box, input->size, &needed));
    VXL_TRY(vxl_load_operand(editing, input, &needed, operand));
    for (const vxl_operation *own = operations; own < operations + count; own++) {
        VXL_TRY(drop_spoilt_channels(editing, own, operand));
        VXL_TRY(apply(editing, own, operand));
        if ((*operand)->volume.voxels == 0 && !editing->may_be_empty)
            return VXL_FAIL(
                editing->context, VXL_ERROR_EMPTY, "%s: the result would be empty: %s leaves no voxel%s",
                editing->name, doings[own->kind],
                own->kind == VXL_OPERATION_ERODE ? "; erode by fewer cells, or fill a surface first" : "");
    }
    return VXL_OK;
}

vxl_status vxl_apply_operations(const vxl_editing *editing, const vxl_operation *operations, uint64_t count,
                                vxl_volume *input, vxl_volume **result) {
    *result = NULL;
    VXL_TRY(vxl_check_operations(editing->context, operations, count));
    vxl_operand *operand = NULL;
    const vxl_status status = count > 0 ? apply_all(editing, operations, count, input, &operand) : VXL_OK;
    *result = operand ? &operand->volume : NULL;
    return status;
}

/* Holds and closes the result of an operation, which came with that status. */
static vxl_status hold(vxl_context *context, vxl_status status, vxl_volume *volume, vxl_voxels **voxels) {
    if (status == VXL_OK)
        status = vxl_voxels_from_volume(context, volume, voxels);
    if (volume && volume->close)
        volume->close(volume);
    return status;
}

vxl_status vxl_voxels_apply(vxl_context *context, const vxl_voxels *voxels, const vxl_operation *operations,
                            uint64_t count, vxl_voxels **result) {
    VXL_REQUIRE_TO_CREATE(context, result, voxels);
    VXL_TRY(vxl_progress(context, VXL_STAGE_BUILD, 0));
    vxl_held_volume held = vxl_voxels_as_volume(voxels);
    vxl_volume *made = NULL;
    const vxl_status status = vxl_apply_operations(
        &(vxl_editing){context, "the volume", .may_be_empty = true}, operations, count, &held.volume, &made);
    return hold(context, status, made ? made : &held.volume, result);
}

vxl_status vxl_voxels_combine(vxl_context *context, vxl_combination how, const vxl_voxels *a,
                              const vxl_voxels *b, vxl_voxels **result) {
    VXL_REQUIRE_TO_CREATE(context, result, a && b);
    VXL_TRY(vxl_progress(context, VXL_STAGE_BUILD, 0));
    vxl_held_volume held[2] = {vxl_voxels_as_volume(a), vxl_voxels_as_volume(b)};
    const vxl_combining wanted = {
        how, {&held[0].volume, &held[1].volume}, {"the first volume", "the second volume"}, true};
    vxl_volume *made = NULL;
    const vxl_status status =
        vxl_combine_volumes(&(vxl_editing){context, "the combination", .may_be_empty = true}, &wanted, &made);
    return hold(context, status, made, result);
}
