/* Guesses how long a job's lists will be, from its triangles and their projected area. A guess that is too
 * low costs a second try, and one that is too high costs memory and the time to clear or copy it. */
#include "voxelize/gl/engine.h"

/* Room for the rims of small models, whose area says little. */
enum { SPARE_ELEMENTS = 4096, SPARE_CUBES = 128 };
/* On a coarse grid any cell may have layers, and room for this many costs little. */
enum { CHEAP_LAYERED_CELLS = 1 << 15 };

/* A dense level's side is at most 128 cubes. */
enum { MOST_DENSE_CUBES = 1 << 21, CHEAP_CUBES = 1 << 15 };

/* About the length of all the edges, in cells, if the triangles are of one size. */
static double edge_cells(double triangles, double voxels) {
    return sqrt(triangles * voxels);
}

/* A triangle covers about a brick for each 16 cells, plus its rim. */
static double likely_items(double triangles, double voxels) {
    return 1.25 * triangles + voxels / 16 + 0.9 * edge_cells(triangles, voxels);
}

uint64_t vxl_cubes_in_level(const vxl_cube *cube, uint32_t level) {
    const uint32_t cube_levels = 2 * level + VXL_BRICK_LEVELS;
    return cube->levels > cube_levels ? (uint64_t)1 << 3 * (cube->levels - cube_levels) : 1;
}

/* Takes the lowest level that has fewer cubes than half of the items, since a cube costs less than an item.
 * On hardware a level of a few thousand cubes costs less than the passes that it saves. */
uint32_t vxl_choose_dense_level(const vxl_device *device, const vxl_gl_job *job) {
    const vxl_region *region = job->region;
    const double items =
        job->bricks ? job->bricks->count : likely_items((double)region->triangles, region->expected_voxels);
    const double most = vxl_min(vxl_max(items / 2, device->is_software ? 0 : CHEAP_CUBES),
                                vxl_min((double)job->buffer_limit / 4 / VXL_CUBE_BYTES, MOST_DENSE_CUBES));
    uint32_t level = vxl_tree64_depth(&region->cube) - 1;
    while (level > 1 && (double)vxl_cubes_in_level(&region->cube, level - 1) <= vxl_max(most, VXL_SLICE))
        level--;
    return level;
}

double vxl_estimate_region_list(const vxl_gl_job *job, uint32_t list) {
    const vxl_region *region = job->region;
    const double edges = edge_cells((double)region->triangles, region->expected_voxels);
    const double voxels = 1.06 * region->expected_voxels + 0.25 * edges + SPARE_ELEMENTS;
    const bool has_every_cell = job->placement->colour_mode == VXL_COLOUR_DOMINANT;
    const double shared =
        has_every_cell ? voxels : vxl_min(3.5 * edges + voxels / 16 + SPARE_ELEMENTS, voxels);
    const double layered = has_every_cell ? voxels : vxl_clamp(CHEAP_LAYERED_CELLS, shared / 8, shared);
    switch (list) {
    case VXL_VOXELS_LIST:
        return voxels;
    case VXL_SHARED_CELLS_LIST:
        return shared;
    case VXL_LAYERED_CELLS_LIST:
        return layered;
    case VXL_WEIGHTS_LIST:
        return 4 * layered + 2 * (double)region->triangles;
    case VXL_BLOCKS_LIST:
        return 0.36 * voxels;
    default: /* a surface enters about 16 of a cube's children */
        return vxl_min(voxels / 14 / pow(10, list) + SPARE_CUBES,
                       (double)vxl_cubes_in_level(&region->cube, list));
    }
}

double vxl_estimate_batch_list(const vxl_gl_job *job, uint32_t faces, uint32_t list) {
    if (job->bricks)
        return list == VXL_ITEMS_LIST ? job->bricks->count : 0;
    /* A batch's triangles may be larger than the others. */
    const double share = vxl_min(1.5 * faces / vxl_max((double)job->region->triangles, 1), 1);
    const double items = 1.15 * likely_items(faces, share * job->region->expected_voxels) + SPARE_ELEMENTS;
    if (list >= VXL_WAITING_LIST)
        return items / 3;
    return list == VXL_ITEMS_LIST ? items : list == VXL_CLIPPED_LIST ? faces : faces + faces / 64.0 + 64;
}
