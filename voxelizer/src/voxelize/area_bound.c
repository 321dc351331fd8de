/* Proves a lower bound on an octree's size from the triangles' areas.
 *
 * Summed area proves nothing, since triangles may overlap. But one triangle fills a cell in every column
 * under its largest projection. So we sum over cubes that do not overlap, counting only the largest triangle
 * in each. */
#include "voxelize/area_bound.h"

#include "voxelize/region.h"

/* A projection of A cells needs A/4 blocks on the last level, A/16 on the one above, then A/64 and A/256. */
#define LEAST_BYTES_PER_COLUMN 10.625
enum { SMALLEST_CUBE_LEVELS = 5, CLIP_BUDGET = 1500000, CLIPS_PER_TRIANGLE = 6 };

typedef struct bound_search {
    vxl_context *context;
    const vxl_placement *placement;
    uint64_t clips_left;
    double good_share; /* a cube whose largest triangle has this share of its area is not split */
} bound_search;

/* The cube's box, shrunk where it meets another, so that a face between the two is not counted twice. */
static vxl_box surely_inside(const vxl_placement *placement, const vxl_cube *cube) {
    vxl_box box = vxl_cube_box(placement, cube, -VXL_REGION_MARGIN);
    for (int axis = 0; axis < 3; axis++) {
        if (placement->ends_low[axis] && box.low[axis] < placement->low[axis] + 1)
            box.low[axis] -= 2 * VXL_REGION_MARGIN;
        if (placement->ends_high[axis] && box.high[axis] > placement->high[axis] - 1)
            box.high[axis] += 2 * VXL_REGION_MARGIN;
    }
    return box;
}

typedef struct projected_areas {
    double largest, total;
} projected_areas;

static vxl_status find_projected_areas(vxl_context *context, const vxl_placement *placement,
                                       const vxl_region *region, projected_areas *found) {
    const vxl_box box = surely_inside(placement, &region->cube);
    *found = (projected_areas){0};
    uint64_t seen = 0;
    vxl_triangle_cursor cursor = vxl_cursor_over_spans(placement, region->spans.at, region->spans.count);
    for (vxl_cell_triangle triangle; vxl_next_triangle(&cursor, &triangle);) {
        if (++seen % VXL_FACES_PER_POLL == 0)
            VXL_TRY(vxl_poll(context));
        if (vxl_may_be_cut(placement->scene, &triangle.mesh->appearance))
            continue;
        const vxl_box bounds = vxl_triangle_bounds(&triangle);
        double normal[3];
        vxl_normal_within(&triangle, &bounds, &box, normal);
        found->largest = vxl_max(found->largest, vxl_max_abs(normal));
        found->total += vxl_max_abs(normal);
    }
    return VXL_OK;
}

/* Finds how many columns of cells the region is certain to fill, and stops once it has `enough`. */
static vxl_status least_columns(bound_search *search, const vxl_region *region, double enough,
                                double *columns) {
    projected_areas found;
    VXL_TRY(find_projected_areas(search->context, search->placement, region, &found));
    /* Snapping may take a rim off, and a thin surface the columns whose centres it misses. */
    const double rim = 4.0 * (1U << region->cube.levels) / (search->placement->is_thin ? 1 : VXL_FIXED_ONE);
    *columns = vxl_max(found.largest - rim, 0);
    if (*columns >= enough || found.largest >= search->good_share * found.total ||
        region->cube.levels <= SMALLEST_CUBE_LEVELS || region->triangles > search->clips_left)
        return VXL_OK;
    search->clips_left -= region->triangles;

    vxl_region children[VXL_BLOCK_NODES];
    vxl_status status = vxl_region_split(search->context, search->placement, region, children);
    double sum = 0;
    for (int child = 0; child < VXL_BLOCK_NODES; child++) {
        double part = 0;
        if (status == VXL_OK && children[child].triangles > 0 && sum < enough)
            status = least_columns(search, &children[child], enough - sum, &part);
        sum += part;
        vxl_region_free(&children[child]);
    }
    *columns = vxl_max(*columns, sum);
    return status;
}

vxl_status vxl_area_proves_larger(vxl_context *context, const vxl_placement *placement, uint64_t bytes,
                                  bool *proven) {
    const double enough = (double)bytes / LEAST_BYTES_PER_COLUMN + 1;
    double columns = 0;
    vxl_region whole;
    vxl_status status = vxl_region_whole(context, placement, &whole);
    projected_areas found = {0};
    if (status == VXL_OK)
        status = find_projected_areas(context, placement, &whole, &found);
    if (status == VXL_OK && found.total >= enough) {
        bound_search search = {context, placement, CLIP_BUDGET + CLIPS_PER_TRIANGLE * whole.triangles,
                               vxl_min(1.1 * enough / found.total, 0.99)};
        status = least_columns(&search, &whole, enough, &columns);
    }
    vxl_region_free(&whole);
    *proven = columns >= enough;
    return status;
}
