#include "voxelize/solid/descent.h"

#include "voxelize/region.h"
#include "voxelize/solid/tint.h"

#include <stdlib.h>

/* In fixed point. A smaller face's bounds are test enough. */
enum { LARGE_FACE = 64 * VXL_FIXED_ONE };
/* A ray starts 2^these cells before the grid, which is beyond the guard band. */
enum { RAY_LEVELS = 16 };

typedef struct vxl_descent_level level;

void vxl_descent_free(vxl_descent *descent) {
    free(descent->path[0].site.lodgers.at);
    for (level *own = descent->path; own < descent->path + VXL_MAX_LEVELS; own++) {
        free(own->site.faces.at);
        free(own->children_of_faces.at);
    }
}

/* Of 2x2x2 cubes that are `side` wide, from the corner of the lattice's first cell on. */
static uint8_t cubes_beside(const vxl_lattice_face *face, const double direction[3], double side) {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (int k = 0; k < 3; k++) {
        const double along =
            vxl_dot(direction, (double[]){face->corners[k][0], face->corners[k][1], face->corners[k][2]});
        least = vxl_min(least, along);
        most = vxl_max(most, along);
    }
    const double reach = vxl_sum_abs(direction) * side / 2;
    uint8_t beside = 0;
    for (int child = 0; child < VXL_BLOCK_NODES; child++) {
        double middle = 0;
        for (int axis = 0; axis < 3; axis++)
            middle += direction[axis] * (side * (0.5 + (child >> axis & 1)) - VXL_FIXED_HALF);
        beside |= (uint8_t)((middle + reach < least || middle - reach > most) << child);
    }
    return beside;
}

/* The separating-axis test. It takes whole cells, and the half around their centres dwarfs its rounding. */
static uint8_t children_missed(const vxl_lattice_face *face, int32_t side) {
    double edges[3][3];
    double direction[3];
    uint8_t missed = 0;
    for (int k = 0; k < 3; k++) {
        for (int axis = 0; axis < 3; axis++)
            edges[k][axis] = face->corners[(k + 1) % 3][axis] - face->corners[k][axis];
        for (int axis = 0; axis < 3; axis++) {
            vxl_cross(edges[k], (double[]){axis == 0, axis == 1, axis == 2}, direction);
            missed |= cubes_beside(face, direction, side);
        }
    }
    vxl_cross(edges[0], edges[1], direction);
    return missed | cubes_beside(face, direction, side);
}

/* The lattice is that of the children's first cells. */
static uint8_t children_reached(const vxl_lattice_face *face, int32_t side) {
    static const uint8_t lower_halves[3] = {0x55, 0x33, 0x0F};
    uint32_t children = UINT8_MAX;
    int32_t extent = 0;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t lower = (face->high[axis] >= 0) & (face->low[axis] <= side - VXL_FIXED_ONE);
        const uint32_t upper = (face->high[axis] >= side) & (face->low[axis] <= 2 * side - VXL_FIXED_ONE);
        children &= lower * lower_halves[axis] | upper * (lower_halves[axis] ^ UINT8_MAX);
        extent |= face->high[axis] - face->low[axis];
    }
    return (uint8_t)(extent >= LARGE_FACE && children != 0 ? children & ~children_missed(face, side)
                                                           : children);
}

static void add_to_child(void *counts, const int32_t point[3], int32_t change) {
    ((int32_t *)counts)[point[0] | point[1] << 1 | point[2] << 2] += change;
}

static vxl_status survey_children(vxl_context *context, const vxl_shell *shell, level *own) {
    const vxl_site *site = &own->site;
    const vxl_line_grid lattice = vxl_lattice_from(site->cube.corner, site->cube.levels - 1, 1);
    VXL_TRY(VXL_RESERVE(context, own->children_of_faces, site->faces.count));
    int32_t changes[VXL_BLOCK_NODES] = {0};
    for (size_t i = 0; i < site->faces.count; i++) {
        VXL_TRY(vxl_poll_at(context, i + 1));
        const vxl_lattice_face face = vxl_face_in_lattice(shell, site->faces.at[i], &lattice);
        own->children_of_faces.at[i] = children_reached(&face, 1 << lattice.shift);
        vxl_cross_lattice(&face, lattice, add_to_child, add_to_child, changes);
    }
    own->counts[0] = site->count;
    for (uint32_t child = 1; child < VXL_BLOCK_NODES; child++)
        own->counts[child] = own->counts[child & (child - 1)] + changes[child];
    own->next_child = 0;
    return VXL_OK;
}

static vxl_status enter_child(vxl_context *context, vxl_descent *descent, uint32_t child) {
    const level *parent = &descent->path[descent->depth - 1];
    level *own = &descent->path[descent->depth++];
    vxl_site *site = &own->site;
    own->leaf = 0;
    site->cube = vxl_child_cube(&parent->site.cube, child);
    site->count = parent->counts[child];
    site->lodgers = vxl_lodgers_in(&parent->site.lodgers, &site->cube);
    const vxl_numbers faces = parent->site.faces;
    const uint8_t *children = parent->children_of_faces.at;
    size_t count = 0;
    for (size_t i = 0; i < faces.count; i++)
        count += children[i] >> child & 1;
    site->faces.count = 0;
    VXL_TRY(VXL_RESERVE(context, site->faces, count));
    for (size_t i = 0, taken = 0; taken < count; i++) {
        site->faces.at[taken] = faces.at[i];
        taken += children[i] >> child & 1;
    }
    site->faces.count = count;
    return VXL_OK;
}

/* The next one of the present cube's, or of its nearest ancestor's that has one. */
static vxl_status enter_next_child(vxl_context *context, vxl_descent *descent) {
    for (; descent->depth > 0; descent->depth--) {
        level *own = &descent->path[descent->depth - 1];
        while (own->next_child < VXL_BLOCK_NODES) {
            const vxl_cube cube = vxl_child_cube(&own->site.cube, own->next_child++);
            const vxl_box box = vxl_cube_box(descent->placement, &cube, 0);
            if (vxl_boxes_meet(&box, &box))
                return enter_child(context, descent, own->next_child - 1);
        }
    }
    return VXL_OK;
}

vxl_status vxl_descent_split(vxl_context *context, vxl_descent *descent) {
    VXL_TRY(survey_children(context, descent->shell, &descent->path[descent->depth - 1]));
    return enter_next_child(context, descent);
}

vxl_status vxl_descent_pass(vxl_context *context, vxl_descent *descent) {
    descent->depth--;
    return enter_next_child(context, descent);
}

static void add_to_count(void *count, const int32_t point[3], int32_t change) {
    (void)point;
    *(int32_t *)count += change;
}

/* A face that is no lodger. */
static vxl_status add_to_root(vxl_context *context, const vxl_shell *shell, uint32_t number, vxl_site *root) {
    const int32_t ray_length = VXL_FIXED_ONE << RAY_LEVELS;
    vxl_line_grid ray = vxl_lattice_from(root->cube.corner, RAY_LEVELS, 0);
    ray.first[0] -= ray_length;
    ray.last[0] = 1;
    const vxl_lattice_face face = vxl_face_in_lattice(shell, number, &ray);
    vxl_cross_lines(&face, &ray, 0, add_to_count, &root->count);
    const int32_t side = VXL_FIXED_ONE << root->cube.levels;
    if (face.high[0] < ray_length || (face.high[1] | face.high[2]) < 0 || face.low[0] >= ray_length + side ||
        face.low[1] >= side || face.low[2] >= side)
        return VXL_OK;
    VXL_TRY(VXL_RESERVE(context, root->faces, 1));
    root->faces.at[root->faces.count++] = number;
    return VXL_OK;
}

static vxl_status find_root(vxl_context *context, const vxl_shell *shell, vxl_site *root) {
    enum { FACES_AHEAD = 16 };
    const vxl_line_grid centres = vxl_lattice_from(root->cube.corner, 0, 0);
    VXL_TRY(VXL_RESERVE(context, root->lodgers, 2 * shell->faces.count + 1));
    for (size_t i = 0; i < shell->faces.count; i++) {
        VXL_TRY(vxl_poll_at(context, i));
        if (i + FACES_AHEAD < shell->faces.count)
            vxl_fetch_corners(shell, shell->faces.at[i + FACES_AHEAD]);
        const vxl_lattice_face face = vxl_face_in_lattice(shell, shell->faces.at[i], &centres);
        if (!vxl_lodge(&face, shell->faces.at[i], root->cube.levels, &root->lodgers))
            VXL_TRY(add_to_root(context, shell, shell->faces.at[i], root));
    }
    return vxl_sort_lodgers(context, root->cube.levels, &root->lodgers);
}

vxl_status vxl_descent_rewind(vxl_context *context, vxl_descent *descent) {
    vxl_site *root = &descent->path[0].site;
    descent->depth = 1;
    if (root->cube.levels > 0)
        return VXL_OK;
    root->cube.levels = vxl_levels_for(descent->placement->grid.size);
    return find_root(context, descent->shell, root);
}

/* From its parent's faces, which are its own and its neighbours'. Without any, it has its parent's colour. */
static uint32_t leaf_at_depth(vxl_descent *descent, uint32_t depth) {
    level *own = &descent->path[depth];
    if (own->leaf == 0)
        own->leaf = vxl_nearest_leaf(descent->placement, &descent->shell->mesh,
                                     depth > 0 ? &own[-1].site : NULL, &own->site.cube);
    if (own->leaf == 0)
        own->leaf = depth > 0 ? leaf_at_depth(descent, depth - 1) : VXL_OPAQUE;
    return own->leaf;
}

uint32_t vxl_descent_leaf(vxl_descent *descent) {
    return leaf_at_depth(descent, descent->depth - 1);
}
