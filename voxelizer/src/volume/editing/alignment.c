#include "volume/editing/alignment.h"

#include <math.h>

/* Two lattices are one if no cell's corner is farther from its match than this share of a cell. */
#define TOLERANCE 1e-3
#define WAY_OUT                                                                                              \
    "voxelize both with the same " VXL_NAME("voxelSize") ", or the same height and " VXL_NAME("bounds")

static vxl_status check_placed(const vxl_editing *editing, const vxl_combining *wanted) {
    const vxl_volume *a = wanted->inputs[0];
    const vxl_volume *b = wanted->inputs[1];
    const bool is_placed[2] = {a->lattice.voxel_size > 0, b->lattice.voxel_size > 0};
    if (is_placed[0] && is_placed[1])
        return VXL_OK;
    if (wanted->may_lack_placement && is_placed[0] == is_placed[1])
        return memcmp(a->size, b->size, sizeof a->size) == 0
                   ? VXL_OK
                   : VXL_FAIL(
                         editing->context, VXL_ERROR_DATA,
                         "%s and %s have no placement, so they need one size, but are %ux%ux%u and %ux%ux%u",
                         wanted->names[0], wanted->names[1], a->size[0], a->size[1], a->size[2], b->size[0],
                         b->size[1], b->size[2]);
    return VXL_FAIL(
        editing->context, VXL_ERROR_DATA,
        "%s stores no placement, so it is not known where its cells lie among those of %s; " WAY_OUT
        ", to a format that keeps it, such as .svoz",
        wanted->names[is_placed[0]], wanted->names[!is_placed[0]]);
}

/* Finds the first input's cell at which the second's grid starts. */
static vxl_status find_start(const vxl_editing *editing, const vxl_combining *wanted, double start[3]) {
    const vxl_lattice *a = &wanted->inputs[0]->lattice;
    const vxl_lattice *b = &wanted->inputs[1]->lattice;
    const char *const *names = wanted->names;
    const uint32_t *size = wanted->inputs[1]->size;
    if (a->metres_per_unit > 0 && b->metres_per_unit > 0 &&
        fabs(a->metres_per_unit / b->metres_per_unit - 1) > 1e-6)
        return VXL_FAIL(
            editing->context, VXL_ERROR_DATA,
            "%s and %s have different units, of %.9g m and %.9g m; export the models in one unit, or if a "
            "file states the wrong one, voxelize it with " VXL_NAME("units"),
            names[0], names[1], a->metres_per_unit, b->metres_per_unit);
    const double longest = (double)vxl_max_size(size[0], vxl_max_size(size[1], size[2]));
    if (fabs(a->voxel_size - b->voxel_size) * longest > TOLERANCE * a->voxel_size)
        return VXL_FAIL(editing->context, VXL_ERROR_DATA,
                        "%s and %s have different voxel sizes, %.9g and %.9g; " WAY_OUT, names[0], names[1],
                        a->voxel_size, b->voxel_size);
    for (int axis = 0; axis < 3; axis++) {
        const double cells = a->voxel_size > 0 ? (b->origin[axis] - a->origin[axis]) / a->voxel_size : 0;
        start[axis] = round(cells);
        if (!(fabs(cells - start[axis]) <= TOLERANCE))
            return VXL_FAIL(
                editing->context, VXL_ERROR_DATA,
                "the origins of %s and %s are %.3f cells apart along %c, not a whole number; " WAY_OUT,
                names[0], names[1], fabs(cells), "xyz"[axis]);
    }
    return VXL_OK;
}

/* A union's grid holds both. Any other result has the first's. */
static vxl_status choose_grid(const vxl_editing *editing, const vxl_combining *wanted, const double start[3],
                              vxl_alignment *alignment) {
    const double most = 1 << VXL_MAX_LEVELS;
    const vxl_volume *b = wanted->inputs[1];
    vxl_volume *result = &alignment->result;
    for (int axis = 0; axis < 3; axis++) {
        const bool is_union = wanted->how == VXL_UNION;
        const double low = is_union ? fmin(start[axis], 0) : 0;
        const double high = fmax(is_union ? start[axis] + b->size[axis] : 0, result->size[axis]);
        if (high - low > most)
            return VXL_FAIL(
                editing->context, VXL_ERROR_LIMIT,
                "%s and %s together span %.0f cells along %c, and the limit is 65,536; use larger cells",
                wanted->names[0], wanted->names[1], high - low, "xyz"[axis]);
        result->size[axis] = (uint32_t)(high - low);
        result->lattice.origin[axis] = low < 0 ? b->lattice.origin[axis] : result->lattice.origin[axis];
        alignment->offsets[0][axis] = (int32_t)low;
        alignment->offsets[1][axis] = (int32_t)fmax(-2 * most, fmin(low - start[axis], 2 * most));
    }
    if (result->lattice.metres_per_unit == 0)
        result->lattice.metres_per_unit = b->lattice.metres_per_unit;
    return VXL_OK;
}

static vxl_status choose_band(const vxl_editing *editing, const vxl_combining *wanted, vxl_volume *result) {
    for (int i = 0; i < 2; i++) {
        if (!(wanted->inputs[i]->channels & VXL_WITH_DISTANCE))
            return VXL_FAIL(
                editing->context, VXL_ERROR_DATA,
                "%s is a distance field, and %s is not; voxelize both with the distance, or neither",
                wanted->names[!i], wanted->names[i]);
        if (vxl_known_band(wanted->inputs[i]) < 1)
            return VXL_FAIL(editing->context, VXL_ERROR_DATA, VXL_NO_BAND, wanted->names[i]);
    }
    result->band = fmin(vxl_known_band(wanted->inputs[0]), vxl_known_band(wanted->inputs[1]));
    return VXL_OK;
}

static void choose_channels(const vxl_editing *editing, const vxl_combining *wanted,
                            vxl_alignment *alignment) {
    const vxl_channel_set own[2] = {wanted->inputs[0]->channels,
                                    wanted->inputs[alignment->takes_from_both]->channels};
    alignment->result.channels = (own[0] | own[1]) & ~(vxl_channel_set)VXL_WITH_COVERAGE;
    if ((own[0] | own[1]) & VXL_WITH_COVERAGE)
        vxl_log(editing->context, VXL_LOG_WARNING,
                "%s: the coverage is left out, since that of two shapes in one cell does not tell their "
                "combination's",
                editing->name);
    for (uint32_t left = (own[0] ^ own[1]) & alignment->result.channels; left != 0; left &= left - 1)
        vxl_log(editing->context, VXL_LOG_WARNING, "%s has no %s, so those of its voxels are 0",
                wanted->names[vxl_has_channel(own[0], vxl_lowest_bit(left))],
                vxl_channel_types[vxl_lowest_bit(left)]->name);
}

vxl_status vxl_align_inputs(const vxl_editing *editing, const vxl_combining *wanted,
                            vxl_alignment *alignment) {
    if (wanted->how != VXL_UNION && wanted->how != VXL_INTERSECT && wanted->how != VXL_SUBTRACT)
        return VXL_FAIL(editing->context, VXL_ERROR_ARGUMENT, "%d is no vxl_combination", (int)wanted->how);
    const bool has_distance = (wanted->inputs[0]->channels | wanted->inputs[1]->channels) & VXL_WITH_DISTANCE;
    *alignment = (vxl_alignment){vxl_volume_like(wanted->inputs[0]),
                                 .takes_from_both = wanted->how == VXL_UNION || has_distance};
    double start[3];
    VXL_TRY(check_placed(editing, wanted));
    VXL_TRY(find_start(editing, wanted, start));
    VXL_TRY(choose_grid(editing, wanted, start, alignment));
    VXL_TRY(has_distance ? choose_band(editing, wanted, &alignment->result) : VXL_OK);
    choose_channels(editing, wanted, alignment);
    return VXL_OK;
}
