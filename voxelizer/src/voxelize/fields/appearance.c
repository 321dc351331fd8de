/* A voxel of the band that the surface does not enter looks like the surface voxel at its nearest point.
 * Where that is in another chunk, or missing as under a cap, the point itself is shaded. */
#include "voxelize/fields/appearance.h"

#include "volume/normal.h"
#include "voxelize/solid/surface_point.h"

/* In cells. A face that lies between two cells fills the one behind it, so the point is moved off the face.
 */
#define NUDGE (1.0 / 64)

/* The number of the shape's voxel at a point, or VXL_ABSENT if the chunk has none there. */
static uint32_t voxel_at(const vxl_field_scratch *scratch, const double point[3], const double normal[3],
                         double shift) {
    uint32_t at[3];
    for (int axis = 0; axis < 3; axis++) {
        const double along = point[axis] + shift * normal[axis] - scratch->cells.cube.corner[axis];
        if (!(along >= 0 && along < VXL_CHUNK_SIDE))
            return VXL_ABSENT;
        at[axis] = (uint32_t)along;
    }
    const uint32_t cell = vxl_interleave_bits(at[0], at[1], at[2]);
    return scratch->of_shape.at[cell / 64] >> cell % 64 & 1 ? cell : VXL_ABSENT;
}

static vxl_voxel_values shade_point(const vxl_field_plan *plan, const vxl_piece *piece, const double point[3],
                                    const double normal[3]) {
    const vxl_shell_face *face = &plan->shell.mesh.faces.at[piece->face];
    vxl_voxel_values values = {{[VXL_CHANNEL_ID] = vxl_id_of_instance(plan->placement->scene, face->instance),
                                [VXL_CHANNEL_NORMAL] = vxl_pack_normal(
                                    (float[]){(float)normal[0], (float)normal[1], (float)normal[2]})}};
    if (plan->appearance & ~(vxl_channel_set)(VXL_WITH_ID | VXL_WITH_NORMAL)) {
        const vxl_surface_point on_face =
            vxl_point_on_face(plan->placement, &plan->shape, face->instance, face->face, point);
        values.of[VXL_CHANNEL_COLOUR] = vxl_colour_at(&on_face);
        vxl_material_at(&on_face, values.of);
    }
    return values;
}

static void spread_to(const vxl_field_plan *plan, vxl_field_scratch *scratch, uint32_t cell) {
    const vxl_piece *piece = &plan->boundary.pieces.at[scratch->nearest[cell]];
    double centre[3];
    double point[3];
    double normal[3];
    vxl_centre_in_cube(&scratch->cells.cube, cell, centre);
    vxl_nearest_on_piece(piece, centre, point);
    vxl_area_normal(piece->corners[0], piece->corners[1], piece->corners[2], normal);
    const double scale = 1 / vxl_max(vxl_max_abs(normal), DBL_MIN);
    for (int axis = 0; axis < 3; axis++)
        normal[axis] *= scale;
    uint32_t source = voxel_at(scratch, point, normal, -NUDGE);
    source = source != VXL_ABSENT ? source : voxel_at(scratch, point, normal, NUDGE);
    const vxl_voxel_values shaded =
        source == VXL_ABSENT ? shade_point(plan, piece, point, normal) : (vxl_voxel_values){0};
    for (uint32_t left = plan->appearance; left != 0; left &= left - 1) {
        uint32_t *values = scratch->cells.values[vxl_lowest_bit(left)];
        values[cell] = source == VXL_ABSENT ? shaded.of[vxl_lowest_bit(left)] : values[source];
    }
}

void vxl_spread_appearance(const vxl_field_plan *plan, vxl_field_scratch *scratch) {
    for (uint32_t brick = 0; brick < VXL_FILL_BRICKS; brick++) {
        uint64_t lacking = scratch->cells.voxels.at[brick] & ~scratch->of_shape.at[brick];
        /* Only a cell with a piece can be shaded. The shape has every other, unless rounding decided. */
        const uint64_t with_piece = scratch->near.at[brick] | scratch->coverage.entered.at[brick];
        scratch->cells.voxels.at[brick] &= ~lacking | with_piece;
        for (lacking &= with_piece; lacking != 0; lacking &= lacking - 1)
            spread_to(plan, scratch, brick * 64 + vxl_lowest_bit(lacking));
    }
}
