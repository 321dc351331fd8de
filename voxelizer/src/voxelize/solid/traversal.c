/* Passes faces and winding numbers down the octree. The root's winding number comes from a ray along x. */
#include "voxelize/solid/traversal.h"

#include "voxelize/region.h"

#include <stdlib.h>

/* In fixed point. A smaller face is assigned to children by its bounding box alone. */
enum { LARGE_FACE = 64 * VXL_FIXED_ONE };
/* The root's ray starts 2^RAY_LEVELS cells before the grid, which is beyond the guard band. */
enum { RAY_LEVELS = 16 };
enum { DIGIT_BITS = 12, DIGITS = 1 << DIGIT_BITS }; /* of the radix sort into bins */

typedef struct vxl_traversal_level level;

void vxl_traversal_free(vxl_traversal *traversal) {
    free(traversal->path[0].node.binned.at);
    for (level *own = traversal->path; own < traversal->path + VXL_MAX_LEVELS; own++)
        VXL_FREE_ALL(own->node.faces.at, own->children_of_faces.at);
}

static uint32_t levels_above_chunk(uint32_t levels) {
    return levels > VXL_CHUNK_LEVELS ? levels - VXL_CHUNK_LEVELS : 0;
}

/* If the face crosses at most one of the planes through the chunks' first centres, adds it to the bins that
 * it reaches in a grid of these levels, and returns true. It is given relative to the grid's first centre. */
static bool bin_face(const vxl_local_face *face, uint32_t number, uint32_t levels, vxl_binned_faces *binned) {
    assert(binned->capacity - binned->count >= 2);
    int32_t ends[2][3];
    int32_t planes_crossed = 0;
    for (int axis = 0; axis < 3; axis++) {
        ends[0][axis] = (face->low[axis] - 1) >> (VXL_CHUNK_LEVELS + VXL_FIXED_BITS);
        ends[1][axis] = face->high[axis] >> (VXL_CHUNK_LEVELS + VXL_FIXED_BITS);
        planes_crossed += ends[1][axis] - ends[0][axis];
    }
    for (int32_t end = 0; end <= planes_crossed && planes_crossed <= 1; end++) {
        const uint32_t *chunk = (const uint32_t *)ends[end]; /* so that negative ones are too large */
        if ((chunk[0] | chunk[1] | chunk[2]) >> levels_above_chunk(levels) == 0)
            binned->at[binned->count++] =
                (uint64_t)vxl_interleave_bits(chunk[0], chunk[1], chunk[2]) << 32 | number;
    }
    return planes_crossed <= 1;
}

/* A counting sort. It is stable, so the faces of a chunk keep their order. */
static void sort_by_digit(const vxl_binned_faces *from, uint32_t shift, uint64_t *to) {
    uint32_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < from->count; i++)
        starts[(from->at[i] >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < from->count; i++)
        to[starts[(from->at[i] >> shift) % DIGITS]++] = from->at[i];
}

static vxl_status sort_bins(vxl_context *context, uint32_t levels, vxl_binned_faces *binned) {
    for (uint32_t done = 0; done < 3 * levels_above_chunk(levels); done += DIGIT_BITS) {
        uint64_t *sorted = NULL;
        VXL_TRY(VXL_ALLOCATE_LARGE(context, sorted, binned->count + 1));
        sort_by_digit(binned, 32 + done, sorted);
        free(binned->at);
        *binned = (vxl_binned_faces){sorted, binned->count, binned->count};
        VXL_TRY(vxl_poll(context));
    }
    return VXL_OK;
}

/* The slice of a sorted list that belongs to the cube. */
static vxl_binned_faces bins_in(const vxl_binned_faces *sorted, const vxl_cube *cube) {
    assert(cube->levels >= VXL_CHUNK_LEVELS);
    const vxl_cell_range cells = vxl_cells_of(cube);
    const uint64_t per_chunk = vxl_cells_in(VXL_CHUNK_LEVELS);
    const size_t first = vxl_count_below(sorted->at, sorted->count, cells.first / per_chunk << 32);
    const size_t end = vxl_count_below(sorted->at, sorted->count, cells.end / per_chunk << 32);
    return (vxl_binned_faces){sorted->at + first, end - first};
}

/* The mask of the children, each `side` wide, whose projections on `direction` do not overlap the face's. */
static uint8_t cubes_beside(const vxl_local_face *face, const double direction[3], double side) {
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

/* The children that the separating-axis test rules out. It tests whole cells though only their centres
 * matter, and that margin of half a cell is far more than its rounding. */
static uint8_t children_missed(const vxl_local_face *face, int32_t side) {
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

/* The mask of the children that a face may reach. It is given relative to the first child's first centre. */
static uint8_t children_reached(const vxl_local_face *face, int32_t side) {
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

static void add_to_child(void *windings, const int32_t point[3], int32_t change) {
    ((int32_t *)windings)[point[0] | point[1] << 1 | point[2] << 2] += change;
}

static vxl_status enter_child(vxl_context *context, vxl_traversal *traversal, uint32_t child) {
    const level *parent = &traversal->path[traversal->depth - 1];
    level *own = &traversal->path[traversal->depth++];
    vxl_traversal_node *node = &own->node;
    own->values = (vxl_voxel_values){0};
    node->cube = vxl_child_cube(&parent->node.cube, child);
    node->winding = parent->windings[child];
    node->binned = bins_in(&parent->node.binned, &node->cube);
    const vxl_numbers faces = parent->node.faces;
    const uint8_t *children = parent->children_of_faces.at;
    size_t count = 0;
    for (size_t i = 0; i < faces.count; i++)
        count += children[i] >> child & 1;
    node->faces.count = 0;
    VXL_TRY(VXL_RESERVE(context, node->faces, count));
    for (size_t i = 0, taken = 0; taken < count; i++) {
        node->faces.at[taken] = faces.at[i];
        taken += children[i] >> child & 1;
    }
    node->faces.count = count;
    return VXL_OK;
}

/* Enters the current node's next child, or else that of its nearest ancestor that has one left. */
static vxl_status enter_next_child(vxl_context *context, vxl_traversal *traversal) {
    for (; traversal->depth > 0; traversal->depth--) {
        level *own = &traversal->path[traversal->depth - 1];
        while (own->next_child < VXL_BLOCK_NODES) {
            const vxl_cube cube = vxl_child_cube(&own->node.cube, own->next_child++);
            const vxl_box box = vxl_cube_box(traversal->placement, &cube, 0);
            if (vxl_boxes_meet(&box, &box)) /* which fails only if the box is empty */
                return enter_child(context, traversal, own->next_child - 1);
        }
    }
    return VXL_OK;
}

/* Finds which children each face reaches, and the winding number at each child's first cell. */
vxl_status vxl_traversal_split(vxl_context *context, vxl_traversal *traversal) {
    level *own = &traversal->path[traversal->depth - 1];
    const vxl_traversal_node *node = &own->node;
    assert(node->cube.levels > VXL_CHUNK_LEVELS);
    const vxl_line_grid grid = vxl_line_grid_from(node->cube.corner, node->cube.levels - 1, 1);
    VXL_TRY(VXL_RESERVE(context, own->children_of_faces, node->faces.count));
    int32_t changes[VXL_BLOCK_NODES] = {0};
    for (size_t i = 0; i < node->faces.count; i++) {
        VXL_TRY(vxl_poll_at(context, i + 1));
        const vxl_local_face face = vxl_face_in_grid(traversal->shell, node->faces.at[i], &grid);
        own->children_of_faces.at[i] = children_reached(&face, 1 << grid.shift);
        vxl_cross_grid(&face, grid, add_to_child, add_to_child, changes);
    }
    own->windings[0] = node->winding;
    for (uint32_t child = 1; child < VXL_BLOCK_NODES; child++)
        own->windings[child] = own->windings[child & (child - 1)] + changes[child];
    own->next_child = 0;
    return enter_next_child(context, traversal);
}

vxl_status vxl_traversal_skip(vxl_context *context, vxl_traversal *traversal) {
    traversal->depth--;
    return enter_next_child(context, traversal);
}

/* Adds a face without a bin to the root's winding number, and lists it if it reaches the root's cube. */
static vxl_status add_to_root(vxl_context *context, const vxl_shell *shell, uint32_t number,
                              vxl_traversal_node *root) {
    const int32_t ray_length = VXL_FIXED_ONE << RAY_LEVELS;
    vxl_line_grid ray = vxl_line_grid_from(root->cube.corner, RAY_LEVELS, 0);
    ray.first[0] -= ray_length;
    ray.last[0] = 1;
    const vxl_local_face face = vxl_face_in_grid(shell, number, &ray);
    int32_t changes[VXL_BLOCK_NODES] = {0};
    vxl_cross_lines(&face, &ray, 0, add_to_child, changes);
    root->winding += changes[1]; /* at the ray's second point, which is the root's first cell */
    const int32_t side = VXL_FIXED_ONE << root->cube.levels;
    if (face.high[0] < ray_length || (face.high[1] | face.high[2]) < 0 || face.low[0] >= ray_length + side ||
        face.low[1] >= side || face.low[2] >= side)
        return VXL_OK;
    return VXL_PUSH(context, root->faces, number);
}

vxl_status vxl_traversal_rewind(vxl_context *context, vxl_traversal *traversal) {
    vxl_traversal_node *root = &traversal->path[0].node;
    traversal->depth = 1;
    if (root->cube.levels > 0) /* an earlier pass has set it up */
        return VXL_OK;
    root->cube.levels = vxl_levels_for(traversal->placement->grid.size);
    enum { FACES_AHEAD = 16 };
    const vxl_shell *shell = traversal->shell;
    const vxl_line_grid centres = vxl_line_grid_from(root->cube.corner, 0, 0);
    VXL_TRY(VXL_RESERVE(context, root->binned, 2 * shell->faces.count + 1));
    for (size_t i = 0; i < shell->faces.count; i++) {
        VXL_TRY(vxl_poll_at(context, i));
        if (i + FACES_AHEAD < shell->faces.count)
            vxl_fetch_corners(shell, shell->faces.at[i + FACES_AHEAD]);
        const vxl_local_face face = vxl_face_in_grid(shell, shell->faces.at[i], &centres);
        if (!bin_face(&face, shell->faces.at[i], root->cube.levels, &root->binned))
            VXL_TRY(add_to_root(context, shell, shell->faces.at[i], root));
    }
    return sort_bins(context, root->cube.levels, &root->binned);
}

bool vxl_may_be_one_leaf(const vxl_placement *placement, const vxl_wanted_cells *wanted,
                         const vxl_cube *cube) {
    const vxl_box box = vxl_cube_box(placement, cube, 0);
    bool is_within = !wanted || cube->levels <= wanted->grain;
    for (int axis = 0; axis < 3; axis++)
        is_within &= box.high[axis] - box.low[axis] == 1U << cube->levels;
    return is_within;
}
