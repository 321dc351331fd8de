/* An octree's cells and leaves, and rays through an octree or a volume in memory. */
#include "base/vector.h"
#include "octree/octree.h"
#include "volume/voxels.h"

#include <math.h>
#include <string.h>

uint32_t vxl_octree_cell(const vxl_octree *octree, uint32_t x, uint32_t y, uint32_t z) {
    if (!octree || x >= octree->size[0] || y >= octree->size[1] || z >= octree->size[2])
        return 0;
    return vxl_node_of(octree, &(vxl_cube){{x, y, z}});
}

uint32_t vxl_octree_id(const vxl_octree *octree, uint32_t x, uint32_t y, uint32_t z) {
    return vxl_octree_cell(octree, x, y, z)
               ? vxl_label_at(vxl_runs_in(&octree->id_runs), (uint32_t[]){x, y, z})
               : 0;
}

bool vxl_octree_leaf_id(const vxl_octree *octree, const vxl_leaf *leaf, uint32_t *id) {
    if (!octree || !leaf || !id)
        return false;
    const uint64_t first = vxl_morton_number(leaf->cell);
    const vxl_cell_range cells = {first, first + (uint64_t)leaf->side * leaf->side * leaf->side};
    const vxl_runs runs = vxl_runs_meeting(vxl_runs_in(&octree->id_runs), cells);
    *id = runs.count > 0 && runs.at->first <= first ? runs.at->value : 0;
    /* Neighbouring runs differ, and a cell that lies in no run has the id 0. */
    return runs.count == 0 ||
           (runs.count == 1 &&
            (runs.at->value == 0 || (runs.at->first <= first && runs.at->last >= cells.end - 1)));
}

const char *vxl_octree_id_name(const vxl_octree *octree, uint32_t id) {
    return octree ? vxl_name_of_id(&octree->id_names, id) : NULL;
}

static bool walk(const vxl_octree *octree, uint32_t node, const vxl_cube *cube, vxl_leaf_fn visit,
                 void *user) {
    if (!(node & VXL_NODE_PARENT)) {
        const vxl_leaf leaf = {{cube->corner[0], cube->corner[1], cube->corner[2]}, 1U << cube->levels, node};
        return visit(user, &leaf);
    }
    const uint32_t *children = vxl_children_of(octree, node);
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
        const vxl_cube part = vxl_child_cube(cube, child);
        if (children[child] != 0 && !walk(octree, children[child], &part, visit, user))
            return false;
    }
    return true;
}

bool vxl_octree_iterate(const vxl_octree *octree, vxl_leaf_fn visit, void *user) {
    return octree && visit && walk(octree, VXL_NODE_PARENT, &octree->counts.cube, visit, user);
}

typedef struct cell_ray {
    const vxl_octree *octree; /* one of these two is set */
    const vxl_voxels *voxels;
    const double *origin, *direction;
    double max_distance;
    uint32_t nearest_child; /* XOR with it turns Morton order into front-to-back order */
} cell_ray;

/* Whether the ray spends any time in the cube. `axis` is that of the face entered, or -1 from inside. */
static bool enters(const cell_ray *ray, const vxl_cube *cube, double *distance, int *axis) {
    double leaves = INFINITY;
    *distance = 0;
    *axis = -1;
    for (int a = 0; a < 3; a++) {
        const double low = cube->corner[a] - ray->origin[a];
        const double high = cube->corner[a] + (1U << cube->levels) - ray->origin[a];
        const double step = ray->direction[a];
        if (step == 0) {
            if (low > 0 || high <= 0)
                return false;
            continue;
        }
        const double near = (step > 0 ? low : high) / step;
        if (near >= *distance) {
            *distance = fabs(near);
            *axis = a;
        }
        leaves = vxl_min(leaves, (step > 0 ? high : low) / step);
    }
    return *distance < leaves && *distance <= ray->max_distance;
}

static bool cast(const cell_ray *ray, const vxl_tree_node *node, const vxl_cube *cube, vxl_hit *hit) {
    double distance = 0;
    int axis = -1;
    if (!enters(ray, cube, &distance, &axis))
        return false;
    if (node->word & VXL_NODE_PARENT) {
        vxl_tree_node children[VXL_BLOCK_NODES];
        const uint32_t *words = ray->octree ? vxl_children_of(ray->octree, node->word) : NULL;
        const uint32_t mask = words ? 0 : vxl_split_node(ray->voxels, *node, cube->levels, children);
        for (uint32_t order = 0; order < VXL_BLOCK_NODES; order++) {
            const uint32_t child = order ^ ray->nearest_child;
            if (words ? (children[child].word = words[child]) == 0 : !(mask >> child & 1))
                continue;
            const vxl_cube part = vxl_child_cube(cube, child);
            if (cast(ray, &children[child], &part, hit))
                return true;
        }
        return false;
    }
    *hit = (vxl_hit){.distance = distance, .colour = node->word};
    for (int a = 0; a < 3; a++) {
        const double last = cube->corner[a] + (1U << cube->levels) - 1;
        const double reached = ray->origin[a] + distance * ray->direction[a];
        /* On a boundary within a coarse leaf, the cell that the ray goes on into. */
        hit->cell[a] =
            (uint32_t)vxl_clamp(ray->direction[a] < 0 ? ceil(reached) - 1 : reached, cube->corner[a], last);
    }
    if (axis >= 0)
        hit->normal[axis] = ray->direction[axis] > 0 ? -1 : 1;
    return true;
}

static bool cast_from_root(cell_ray *ray, vxl_tree_node root, uint32_t levels, vxl_hit *hit) {
    if (!ray->origin || !ray->direction || !hit || !isfinite(vxl_sum_abs(ray->origin)) ||
        !isnormal(vxl_sum_abs(ray->direction)))
        return false;
    for (int axis = 0; axis < 3; axis++)
        ray->nearest_child |= (uint32_t)(ray->direction[axis] < 0) << axis;
    return cast(ray, &root, &(vxl_cube){.levels = levels}, hit);
}

bool vxl_octree_raycast(const vxl_octree *octree, const double origin[3], const double direction[3],
                        vxl_hit *hit) {
    return octree && cast_from_root(&(cell_ray){octree, NULL, origin, direction, INFINITY},
                                    (vxl_tree_node){VXL_NODE_PARENT}, octree->counts.cube.levels, hit);
}

bool vxl_voxels_raycast(const vxl_voxels *voxels, const double origin[3], const double direction[3],
                        double max_distance, vxl_hit *hit) {
    if (vxl_voxels_count(voxels) == 0)
        return false;
    const uint32_t levels = vxl_levels_for(voxels->description.size);
    return cast_from_root(&(cell_ray){NULL, voxels, origin, direction, max_distance},
                          vxl_node_of_chunks(voxels, 0, voxels->store.chunks.count, levels), levels, hit);
}
