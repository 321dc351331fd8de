/* Measures how far rounding to floats has moved the triangles that reach a grid. */
#include "voxelize/precision.h"

#include "base/arrays.h"

/* A gap between floats of over this many cells gives a warning, and a refusal. */
#define COARSE_STEP (1.0 / 16)
#define DISTORTING_STEP 0.5

/* A rounded translation shifts everything below its node alike, so it distorts the model only if the grid
 * also holds something else. */
typedef struct node_rounding {
    double scale;  /* from the node's space to the world */
    double step;   /* between floats at `node`'s translation, in world units */
    uint32_t node; /* the nearest node at or above it with too coarse a translation, or VXL_ABSENT */
} node_rounding;

static double step_at(double size) {
    return isnormal(size) ? vxl_float_step(size) : 0;
}

static void find_node_rounding(const vxl_scene *scene, double most, node_rounding *nodes) {
    for (size_t i = 0; i < scene->nodes.count; i++) {
        const vxl_node *node = &scene->nodes.at[i];
        nodes[i] = node->parent == VXL_ABSENT ? (node_rounding){1, 0, VXL_ABSENT} : nodes[node->parent];
        const double(*rows)[4] = node->to_parent.rows;
        const double step =
            nodes[i].scale * step_at(vxl_max_abs((double[]){rows[0][3], rows[1][3], rows[2][3]}));
        if (step > most)
            nodes[i] = (node_rounding){nodes[i].scale, step, (uint32_t)i};
        nodes[i].scale *= cbrt(fabs(vxl_determinant(&node->to_parent)));
    }
}

static vxl_bounds box_of(const vxl_affine *transform, double corners[3][3]) {
    vxl_bounds box = VXL_NO_BOUNDS;
    for (int k = 0; k < 3; k++) {
        double moved[3];
        vxl_transform(transform, corners[k], moved);
        vxl_bounds_extend(&box, moved);
    }
    return box;
}

/* The gap between floats where the box is nearest to its origin, so that a vast floor or a long sliver is not
 * refused. */
static double finest_step(const vxl_bounds *box, const vxl_affine *to_world) {
    double step = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double column[3] = {to_world->rows[0][axis], to_world->rows[1][axis], to_world->rows[2][axis]};
        const double nearest = vxl_max(vxl_max(box->low[axis], -box->high[axis]), 0);
        step = vxl_max(step, step_at(nearest) * vxl_max_abs(column));
    }
    return step;
}

/* The largest such gap among the triangles that reach the grid, in world units. Negative if none does. */
static double step_of_instance(const vxl_precision_check *check, const vxl_instance *instance) {
    const vxl_scene *scene = check->scene;
    const vxl_mesh *mesh = &scene->meshes.at[instance->mesh];
    const vxl_affine to_cell = vxl_compose(check->world_to_cell, &instance->to_world);
    const vxl_affine to_own = vxl_uncentred(&VXL_IDENTITY, mesh);
    double coarsest = -1;
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        double corners[3][3];
        vxl_face_corners(scene, mesh, face, corners);
        vxl_bounds box = box_of(&to_cell, corners);
        bool reaches_grid = true;
        for (int axis = 0; axis < 3; axis++)
            reaches_grid &= box.high[axis] >= check->low[axis] && box.low[axis] <= check->high[axis];
        if (!reaches_grid)
            continue;
        box = box_of(&to_own, corners);
        coarsest = vxl_max(coarsest, finest_step(&box, &instance->to_world));
    }
    return coarsest;
}

static double distorting_step(const vxl_precision_check *check, const node_rounding *nodes) {
    const vxl_scene *scene = check->scene;
    const node_rounding exact = {.node = VXL_ABSENT};
    /* Assimp rounds each IFC element's world position, so even a translation that all share distorts. */
    const node_rounding *first = scene->conversion.rounding == VXL_MAP_ROUNDED ? &exact : NULL;
    double coarsest = 0;
    for (const vxl_instance *instance = scene->instances.at; instance != VXL_END(scene->instances);
         instance++) {
        const double step = step_of_instance(check, instance);
        if (step < 0)
            continue;
        const node_rounding *own = instance->node == VXL_ABSENT ? &exact : &nodes[instance->node];
        first = first ? first : own;
        coarsest =
            vxl_max(coarsest, vxl_max(step, own->node != first->node ? vxl_max(own->step, first->step) : 0));
    }
    return coarsest;
}

static vxl_status refuse_distortion(vxl_context *context, const vxl_precision_check *check) {
    const vxl_scene *scene = check->scene;
    const double cell = check->voxel_size;
    node_rounding *nodes = NULL;
    VXL_TRY(VXL_ALLOCATE(context, nodes, scene->nodes.count + 1));
    find_node_rounding(scene, DISTORTING_STEP * cell, nodes);
    const double step = distorting_step(check, nodes);
    free(nodes);
    if (step <= DISTORTING_STEP * cell)
        return VXL_OK;
    const bool is_ifc = scene->conversion.rounding == VXL_MAP_ROUNDED;
    return VXL_FAIL(
        context, VXL_ERROR_LIMIT,
        "the model %s, and Assimp reads it into floats, which lack the precision for this voxel size: "
        "they step by %.3g there, or %.2g cells; %s, or use voxels of %.3g or more",
        is_ifc ? "is in map coordinates" : "lies far from its origin", step, step / cell,
        is_ifc ? VXL_INSTALL_IFC_CONVERT : "move it to the origin before exporting it, export it as OBJ",
        1.005 * step / DISTORTING_STEP);
}

vxl_status vxl_check_precision(vxl_context *context, const vxl_precision_check *check) {
    const vxl_scene *scene = check->scene;
    const double cells = scene->totals.float_step / check->voxel_size;
    if (cells > DISTORTING_STEP && scene->conversion.rounding != VXL_NOT_ROUNDED)
        VXL_TRY(refuse_distortion(context, check));
    if (cells > COARSE_STEP)
        vxl_log(context, VXL_LOG_WARNING,
                "the model's float coordinates are too coarse for this voxel size: they step by up to %.3g, "
                "or %.2g cells, so precision is lost; %s",
                scene->totals.float_step, cells,
                scene->conversion.rounding == VXL_MAP_ROUNDED
                    ? VXL_INSTALL_IFC_CONVERT
                    : "move the model to the origin before exporting it, or use OBJ");
    return VXL_OK;
}
