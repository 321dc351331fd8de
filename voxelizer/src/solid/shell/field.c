/* Down the octree, what has become far from a cube is summed once at its corners and then only interpolated.
 * What is near is bounded. So single cells are reached only where the whole turns may change. */
#include "solid/shell/field.h"

#define PER_SPHERE (1 / (4 * M_PI))
/* A cluster is a dipole from this many times its radius on. */
#define DIPOLE_RADII 2.5
/* A face's edge this many sides from a cube's middle is interpolated to within about 0.01. */
#define SMOOTH_SIDES 1.5

/* Off a cell's centre, so that no face lies exactly on the point. It falls on the side that crossings.h
 * takes. */
static const double nudge[3] = {0x1p-22, 0x1p-27, 0x1p-32};

/* The angle of (x, y) in whole turns, to within 0.0003. Without a branch, so that loops become vectors. */
static inline double turns_of(double y, double x) {
    const double slope = (fabs(x) - fabs(y)) / (fabs(x) + fabs(y) + DBL_MIN);
    const double squared = slope * slope;
    const double from_axis = 0.125 - slope * (0.158416 + squared * (-0.045947 + squared * 0.012531));
    return copysign(0.25 - copysign(0.25 - from_axis, x), y);
}

/* Van Oosterom and Strackee's solid angle, from the offsets of the corners and twice the area normal. */
static inline double winding_of_face(const double a[3], const double b[3], const double c[3],
                                     const double normal[3]) {
    const double lengths[3] = {sqrt(vxl_dot(a, a)), sqrt(vxl_dot(b, b)), sqrt(vxl_dot(c, c))};
    return turns_of(vxl_dot(a, normal), (lengths[0] * lengths[1] + vxl_dot(a, b)) * lengths[2] +
                                            vxl_dot(b, c) * lengths[0] + vxl_dot(c, a) * lengths[1]);
}

static inline double winding_of_dipole(const vxl_cluster *cluster, double x, double y, double z) {
    const double to[3] = {cluster->centre[0] - x, cluster->centre[1] - y, cluster->centre[2] - z};
    const double squared = vxl_dot(to, to);
    return (to[0] * cluster->normal[0] + to[1] * cluster->normal[1] + to[2] * cluster->normal[2]) *
           PER_SPHERE / (squared * sqrt(squared));
}

typedef struct face_shape {
    const double *corners[3];
    double normal[3]; /* twice the area */
} face_shape;

static inline face_shape shape_of(const vxl_clusters *clusters, const vxl_cluster *cluster) {
    face_shape shape;
    for (int k = 0; k < 3; k++)
        shape.corners[k] = vxl_corner_of(clusters->mesh, cluster->link & ~VXL_ONE_FACE, k);
    vxl_area_normal(shape.corners[0], shape.corners[1], shape.corners[2], shape.normal);
    for (int axis = 0; axis < 3; axis++)
        shape.normal[axis] *= 2;
    return shape;
}

static inline double winding_from(const face_shape *shape, double x, double y, double z) {
    double to[3][3];
    for (int k = 0; k < 3; k++)
        vxl_subtract(shape->corners[k], (double[]){x, y, z}, to[k]);
    return winding_of_face(to[0], to[1], to[2], shape->normal);
}

static double winding_of(const vxl_clusters *clusters, const vxl_cluster *cluster, const double point[3],
                         uint64_t *visits) {
    const double reach = DIPOLE_RADII * cluster->radius;
    ++*visits;
    if (vxl_squared_distance(cluster->centre, point) > reach * reach)
        return winding_of_dipole(cluster, point[0], point[1], point[2]);
    if (!(cluster->link & VXL_ONE_FACE))
        return winding_of(clusters, cluster + 1, point, visits) +
               winding_of(clusters, &clusters->all.at[cluster->link], point, visits);
    const face_shape shape = shape_of(clusters, cluster);
    return winding_from(&shape, point[0], point[1], point[2]);
}

double vxl_winding_at(const vxl_clusters *clusters, const double point[3], uint64_t *visits) {
    return clusters->all.count > 0 ? winding_of(clusters, clusters->all.at, point, visits) : 0;
}

vxl_field vxl_field_of_child(const vxl_field *field, const vxl_cube *cube, uint32_t child) {
    vxl_field own = *field;
    const double half = 1U << (cube->levels - 1);
    const double inward = half / (2 * half - 1); /* how far a corner moves towards the one that stays */
#pragma GCC unroll 3
    for (uint32_t bit = 1; bit < VXL_BLOCK_NODES; bit *= 2) {
        const double shares[2] = {child & bit ? inward : 0, child & bit ? 1 : 1 - inward};
#pragma GCC unroll 8
        for (uint32_t low = 0; low < VXL_BLOCK_NODES; low++) {
            if (low & bit)
                continue;
            const double rise = own.far[low + bit] - own.far[low];
            own.far[low + bit] = own.far[low] + shares[1] * rise;
            own.far[low] += shares[0] * rise;
        }
    }
    return own;
}

typedef struct narrowing {
    double x[VXL_BLOCK_NODES], y[VXL_BLOCK_NODES], z[VXL_BLOCK_NODES], far[VXL_BLOCK_NODES]; /* by corner */
    const vxl_clusters *clusters;
    double middle[3];
    double side, reach; /* between the corners, and from the middle to them */
    bool is_exact;      /* its corners are all of its cells */
    double least, most; /* of what is near */
    vxl_numbers *near;
} narrowing;

static void add_dipole(narrowing *restrict cube, const vxl_cluster *restrict cluster) {
    for (int i = 0; i < VXL_BLOCK_NODES; i++)
        cube->far[i] += winding_of_dipole(cluster, cube->x[i], cube->y[i], cube->z[i]);
}

static void add_face(narrowing *restrict cube, const face_shape *restrict shape) {
    for (int i = 0; i < VXL_BLOCK_NODES; i++)
        cube->far[i] += winding_from(shape, cube->x[i], cube->y[i], cube->z[i]);
}

/* No point of the cube is closer to it than `gap`. */
static double largest_winding(const vxl_cluster *cluster, double gap) {
    return gap > 0 ? cluster->area * PER_SPHERE / (gap * gap) : HUGE_VAL;
}

static vxl_status keep(narrowing *cube, const vxl_cluster *cluster, double least, double most) {
    cube->least += least;
    cube->most += most;
    if (cube->near->count == cube->near->capacity)
        VXL_TRY(VXL_RESERVE(NULL, *cube->near, 1));
    cube->near->at[cube->near->count++] = (uint32_t)(cluster - cube->clusters->all.at);
    return VXL_OK;
}

static bool has_near_edge(const narrowing *cube, const face_shape *shape) {
    double nearest = HUGE_VAL;
    double share = 0;
    for (int k = 0; k < 3; k++)
        nearest = vxl_min(nearest, vxl_distance_to_edge(shape->corners[k], shape->corners[(k + 1) % 3],
                                                        cube->middle, &share));
    return nearest < SMOOTH_SIDES * SMOOTH_SIDES * cube->side * cube->side;
}

static bool lies_over(const face_shape *shape, const double point[3]) {
    bool is_within = true;
    for (int k = 0; k < 3; k++) {
        double normal[3];
        vxl_area_normal(shape->corners[k], shape->corners[(k + 1) % 3], point, normal);
        is_within &= vxl_dot(normal, shape->normal) >= 0;
    }
    return is_within;
}

static vxl_status take_face(narrowing *cube, const vxl_cluster *cluster, double gap) {
    const face_shape shape = shape_of(cube->clusters, cluster);
    if (cube->is_exact) {
        add_face(cube, &shape);
        return VXL_OK;
    }
    double to_corner[3];
    vxl_subtract(shape.corners[0], cube->middle, to_corner);
    const double depth = vxl_dot(to_corner, shape.normal);
    const double clearance = fabs(depth) - (cube->side / 2 + 0x1p-10) * vxl_sum_abs(shape.normal);
    if (!has_near_edge(cube, &shape) && (clearance > 0 || !lies_over(&shape, cube->middle))) {
        add_face(cube, &shape);
        return VXL_OK;
    }
    const double largest =
        vxl_min(largest_winding(cluster, vxl_max(gap, clearance / (2 * cluster->area))), 0.5);
    return keep(cube, cluster, clearance > 0 && depth > 0 ? 0 : -largest,
                clearance > 0 && depth < 0 ? 0 : largest);
}

static vxl_status take(narrowing *cube, const vxl_cluster *cluster) {
    const double to_centre = sqrt(vxl_squared_distance(cluster->centre, cube->middle)) - cube->reach;
    if (to_centre > DIPOLE_RADII * cluster->radius && (cube->is_exact || to_centre > cube->side)) {
        add_dipole(cube, cluster);
        return VXL_OK;
    }
    const double gap = to_centre - cluster->radius;
    if (cluster->link & VXL_ONE_FACE)
        return take_face(cube, cluster, gap);
    if (!cube->is_exact && cluster->radius < cube->side / 2)
        return keep(cube, cluster, -largest_winding(cluster, gap), largest_winding(cluster, gap));
    VXL_TRY(take(cube, cluster + 1));
    return take(cube, &cube->clusters->all.at[cluster->link]);
}

vxl_status vxl_field_narrow(const vxl_clusters *clusters, const vxl_numbers *near_parent,
                            const vxl_cube *cube, vxl_field *field, vxl_numbers *near) {
    near->count = 0;
    if (field->is_settled)
        return VXL_OK;
    const double side = (1U << cube->levels) - 1;
    narrowing own = {.clusters = clusters,
                     .side = side,
                     .reach = side * sqrt(0.75),
                     .is_exact = cube->levels == 1,
                     .near = near};
    for (int axis = 0; axis < 3; axis++)
        own.middle[axis] = cube->corner[axis] + 0.5 + side / 2;
    for (int i = 0; i < VXL_BLOCK_NODES; i++) {
        own.x[i] = cube->corner[0] + 0.5 + nudge[0] + side * (i & 1);
        own.y[i] = cube->corner[1] + 0.5 + nudge[1] + side * (i >> 1 & 1);
        own.z[i] = cube->corner[2] + 0.5 + nudge[2] + side * (i >> 2);
    }
    for (size_t i = 0; i < near_parent->count; i++)
        VXL_TRY(take(&own, &clusters->all.at[near_parent->at[i]]));

    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (int i = 0; i < VXL_BLOCK_NODES; i++) {
        field->far[i] += own.far[i];
        least = vxl_min(least, field->far[i]);
        most = vxl_max(most, field->far[i]);
    }
    field->turns = vxl_whole_turns(least + own.least);
    field->is_settled = field->turns == vxl_whole_turns(most + own.most);
    return VXL_OK;
}
