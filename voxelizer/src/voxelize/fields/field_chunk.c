/* Finds which centres are inside, then the distances and the coverage, and from those which cells are voxels.
 */
#include "voxelize/fields/field_chunk.h"

#include "voxelize/fields/appearance.h"
#include "voxelize/solid/borders.h"

/* A surface voxel's centre is nearer than this to its own triangles. */
#define HALF_DIAGONAL 0.87

static bool needs_distances(const vxl_field_plan *plan) {
    return plan->band > 0 || plan->enclosed;
}

static bool needs_distance_array(const vxl_field_plan *plan) {
    return needs_distances(plan) || plan->seams.pieces.count > 0;
}

static bool needs_nearest(const vxl_field_plan *plan) {
    return plan->appearance || plan->enclosed;
}

uint32_t vxl_count_field_arrays(const vxl_field_plan *plan) {
    return vxl_count_bits(plan->appearance | (plan->shape.channels & VXL_WITH_COVERAGE)) +
           needs_distance_array(plan) + needs_nearest(plan);
}

static uint32_t *take_array(bool is_needed, uint32_t **next) {
    *next += is_needed ? VXL_FIELD_CELLS : 0;
    return is_needed ? *next - VXL_FIELD_CELLS : NULL;
}

static vxl_status allocate_arrays(const vxl_field_plan *plan, vxl_field_scratch *scratch) {
    VXL_TRY(VXL_ALLOCATE(NULL, scratch->arrays, (size_t)vxl_count_field_arrays(plan) * VXL_FIELD_CELLS));
    uint32_t *next = scratch->arrays;
    uint32_t **values = scratch->cells.values;
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        values[channel] = take_array(vxl_has_channel(plan->appearance, channel), &next);
    scratch->coverage.sums = values[VXL_CHANNEL_COVERAGE] =
        take_array(plan->shape.channels & VXL_WITH_COVERAGE, &next);
    scratch->distances = take_array(needs_distance_array(plan), &next);
    values[VXL_CHANNEL_DISTANCE] = plan->band > 0 ? scratch->distances : NULL;
    scratch->coverage.last_piece = scratch->nearest = take_array(needs_nearest(plan), &next);
    scratch->cells.uniform = plan->uniform;
    return VXL_OK;
}

void vxl_field_scratch_free(vxl_field_scratch *scratch) {
    VXL_FREE_ALL(scratch->row_scratch.steps.at, scratch->candidates.at, scratch->shortlist.at,
                 scratch->leaves.at, scratch->arrays);
}

/* Finds the distances to the scratch's candidates, which are the boundary's or else the seams'. */
static vxl_status find_distances(const vxl_field_plan *plan, bool of_seams, const vxl_pool_thread *thread,
                                 vxl_field_scratch *scratch) {
    VXL_TRY(VXL_RESERVE(NULL, scratch->shortlist, scratch->candidates.count + 1));
    const double reach = of_seams ? VXL_SEAM_REACH : vxl_field_reach(plan);
    const double limit = of_seams || plan->band == 0 ? reach : plan->band;
    const double voxel_size = plan->placement->grid.voxel_size;
    vxl_brick_masks *near = of_seams ? &scratch->in_seam : &scratch->near;
    *near = (vxl_brick_masks){0};
    return plan->kernels->find_distances(&(vxl_distance_task){
        of_seams ? plan->seams.frames : plan->boundary.frames, scratch->candidates.at,
        scratch->candidates.count, scratch->shortlist.at, scratch->cells.cube.corner, (float)reach,
        (float)voxel_size, (float)(limit * voxel_size), scratch->wanted.at, scratch->inside.at, thread,
        near->at, scratch->distances, of_seams ? NULL : scratch->nearest});
}

static void turn_inside(vxl_field_scratch *scratch, size_t cell) {
    scratch->inside.at[cell / 64] |= (uint64_t)1 << cell % 64;
    scratch->distances[cell] ^= 1U << 31;
}

/* A centre on a seam is inside, even if the snapped faces leave it in a crack. One on the boundary too keeps
 * its side. */
static void close_seams(const vxl_field_plan *plan, vxl_field_scratch *scratch) {
    const double least = VXL_SEAM_REACH * plan->placement->grid.voxel_size;
    for (size_t brick = 0; brick < VXL_FILL_BRICKS; brick++) {
        for (uint64_t left = scratch->in_seam.at[brick] & ~scratch->inside.at[brick]; left != 0;
             left &= left - 1) {
            const size_t cell = brick * 64 + vxl_lowest_bit(left);
            if (scratch->near.at[brick] == 0 || vxl_float_of_value(scratch->distances[cell]) > least)
                turn_inside(scratch, cell);
        }
    }
}

/* Whether a surface voxel's centre lies in an enclosed space: behind a piece that faces one, or so far from
 * the boundary that its own triangles must be buried. */
static bool is_in_void(const vxl_field_plan *plan, const vxl_field_scratch *scratch, uint32_t cell) {
    if (!(scratch->near.at[cell / 64] >> cell % 64 & 1))
        return true;
    const vxl_piece *piece = &plan->boundary.pieces.at[scratch->nearest[cell]];
    double centre[3];
    double normal[3];
    vxl_centre_in_cube(&scratch->cells.cube, cell, centre);
    vxl_area_normal(piece->corners[0], piece->corners[1], piece->corners[2], normal);
    return vxl_float_of_value(scratch->distances[cell]) > HALF_DIAGONAL * plan->placement->grid.voxel_size ||
           (piece->kind == VXL_PIECE_OF_VOID && vxl_height_above(centre, piece->corners[0], normal) < 0);
}

/* Adds the cells of a node of the enclosed solid to those that are inside. */
static void add_voids(const vxl_field_plan *plan, uint32_t node, uint32_t first, uint32_t levels,
                      vxl_field_scratch *scratch) {
    const uint32_t count = 1U << 3 * levels;
    for (uint32_t child = 0; child < VXL_BLOCK_NODES && node & VXL_NODE_PARENT; child++)
        add_voids(plan, vxl_children_of(plan->enclosed, node)[child], first + child * count / 8, levels - 1,
                  scratch);
    for (uint32_t cell = first; cell < first + count && node != 0 && !(node & VXL_NODE_PARENT); cell++) {
        if (!(scratch->inside.at[cell / 64] >> cell % 64 & 1) &&
            (node != VXL_PROXY_SURFACE || is_in_void(plan, scratch, cell)))
            turn_inside(scratch, cell);
    }
}

/* Decides a brick's voxels, and completes their distances and coverage. */
static void finish_brick(const vxl_field_plan *plan, vxl_field_scratch *scratch, size_t brick) {
    const uint64_t inside = scratch->inside.at[brick];
    const uint64_t near = plan->band > 0 ? scratch->near.at[brick] : 0;
    uint64_t voxels = plan->lists_all ? scratch->wanted.at[brick] : near;
    const uint64_t of_shape = scratch->of_shape.at[brick];
    if (scratch->coverage.sums && voxels | inside | of_shape | scratch->coverage.entered.at[brick]) {
        const uint64_t covered =
            vxl_finish_coverage(&scratch->coverage, brick, inside, scratch->fillable.at[brick]);
        voxels |= of_shape | covered;
    }
    scratch->cells.voxels.at[brick] = voxels;
    if (plan->band == 0 || voxels == 0 || near != 0)
        return;
    const uint32_t far[2] = {vxl_value_beyond_band(plan, false), vxl_value_beyond_band(plan, true)};
    for (size_t cell = 0; cell < 64; cell++)
        scratch->distances[brick * 64 + cell] = far[inside >> cell & 1];
}

vxl_status vxl_make_field_chunk(const vxl_field_plan *plan, const vxl_traversal_node *node,
                                const vxl_chunk *shape, const vxl_pool_thread *thread,
                                vxl_field_scratch *scratch, vxl_builder *made) {
    const vxl_cube *cube = &node->cube;
    if (!scratch->arrays)
        VXL_TRY(allocate_arrays(plan, scratch));
    scratch->cells.cube = *cube;
    scratch->cells.voxels = (vxl_brick_masks){0};
    if (shape->voxels > 0)
        VXL_TRY(vxl_cells_from_chunk(shape, plan->appearance, &scratch->leaves, &scratch->cells));
    scratch->of_shape = scratch->cells.voxels;
    VXL_TRY(vxl_find_inside(&plan->traversal, node, thread, &scratch->row_scratch, &scratch->rows));
    vxl_masks_of_rows(&scratch->rows, &scratch->inside);

    const bool has_seams = plan->seams.pieces.count > 0;
    if (scratch->distances)
        vxl_masks_of_placement(&plan->padded, cube, &scratch->wanted);
    if (has_seams) {
        VXL_TRY(vxl_list_near_pieces(&plan->seams, cube, VXL_SEAM_REACH, &scratch->candidates));
        VXL_TRY(find_distances(plan, true, thread, scratch));
    }
    VXL_TRY(vxl_list_near_pieces(&plan->boundary, cube, vxl_field_reach(plan), &scratch->candidates));
    if (scratch->coverage.sums) {
        vxl_masks_of_placement(plan->placement, cube, &scratch->fillable);
        VXL_TRY(vxl_sum_coverage(&plan->boundary, &scratch->candidates, cube, thread, &scratch->coverage));
    }
    if (needs_distances(plan))
        VXL_TRY(find_distances(plan, false, thread, scratch));
    if (has_seams)
        close_seams(plan, scratch);
    if (plan->enclosed)
        add_voids(plan, vxl_node_of(plan->enclosed, cube), 0, cube->levels, scratch);
    for (size_t brick = 0; brick * 64 < vxl_cells_in(cube->levels); brick++)
        finish_brick(plan, scratch, brick);
    if (plan->appearance)
        vxl_spread_appearance(plan, scratch);
    return vxl_cells_to_chunk(&scratch->cells, made);
}
