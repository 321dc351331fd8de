/* A lower bound on an octree's size, to refuse a hopeless job at once.
 *
 * Summed area is no proof, since triangles may overlap. One triangle's largest shadow is: it fills a cell in
 * every column under it. So is a sum over cubes that do not overlap, each counting only its largest triangle. */
#include "pipeline/region.h"

#include <math.h>

/* A shadow of A cells needs A/4 blocks on the last level and A/16 on the one above. */
#define LEAST_BYTES_PER_COLUMN 10.0
enum { SMALLEST_CUBE_LEVELS = 5, CLIP_BUDGET = 1500000, CLIPS_PER_TRIANGLE = 6 };

typedef struct bound_search {
    vxl_context *context;
    const vxl_placement *placement;
    uint64_t clips_left;
} bound_search;

/* Short of the seams, so that a face lying in one is not counted on both sides. */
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

static double largest_shadow(const vxl_placement *placement, const vxl_region *region) {
    const vxl_box box = surely_inside(placement, &region->cube);
    const double rim = 4.0 * (1U << region->cube.levels) * VXL_REGION_MARGIN; /* which snapping may take off */
    double largest = 0;
    vxl_cursor cursor = vxl_cursor_over(placement, region->spans.at, region->spans.count);
    for (vxl_cell_triangle triangle; vxl_cursor_next(&cursor, &triangle);) {
        if (vxl_max_abs(triangle.normal) <= largest)
            continue;
        vxl_polygon polygon;
        double normal[3];
        vxl_polygon_from(&triangle, &polygon);
        vxl_polygon_clip(&polygon, &box);
        vxl_polygon_normal(&polygon, normal);
        largest = vxl_max(largest, vxl_max_abs(normal));
    }
    return vxl_max(largest - rim, 0);
}

/* Stops looking once it has `enough`. */
static vxl_status least_columns(bound_search *search, const vxl_region *region, double enough, double *columns) {
    *columns = largest_shadow(search->placement, region);
    const double cube_face = ldexp(1, 2 * (int)region->cube.levels);
    const bool little_to_gain = *columns > vxl_min(region->expected_voxels / 4, cube_face / 2) &&
                                (region->triangles < 3 || region->cube.levels <= 2 * SMALLEST_CUBE_LEVELS);
    if (*columns >= enough || little_to_gain || region->cube.levels <= SMALLEST_CUBE_LEVELS ||
        region->triangles > search->clips_left)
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
    bound_search search = {context, placement, CLIP_BUDGET + CLIPS_PER_TRIANGLE * whole.triangles};
    if (status == VXL_OK && whole.expected_voxels >= enough)
        status = least_columns(&search, &whole, enough, &columns);
    vxl_region_free(&whole);
    *proven = columns >= enough;
    return status;
}
