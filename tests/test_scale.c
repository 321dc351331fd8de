/* Jobs that would take minutes if their time followed anything but triangles and voxels, or if they could not
 * be stopped. The limits are far from the speed of either outcome. */
#include "support/support.h"

#include "base/context.h"

#include <time.h>

enum { INSTANCES = 50000, TRIANGLES = 20000, AMPLE_SECONDS = 10 };

static double processor_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

/* A thousand million triangles: copies of a cell full of them, this far apart along x. */
static vxl_scene *crowd(double spacing) {
    seed_random(1);
    float *positions = allocate(TRIANGLES, sizeof(triangle));
    for (size_t i = 0; i < 9 * (size_t)TRIANGLES; i++)
        positions[i] = (float)random_between(0.1, 0.9);
    double(*transforms)[12] = allocate(INSTANCES, sizeof *transforms);
    for (int i = 0; i < INSTANCES; i++)
        memcpy(transforms[i], (double[]){1, 0, 0, i * spacing, 0, 1, 0, 0, 0, 0, 1, 0}, sizeof *transforms);
    const vxl_mesh_desc mesh = {sizeof mesh,
                                3 * TRIANGLES,
                                TRIANGLES,
                                .positions = {positions},
                                .transforms = transforms[0],
                                .instance_count = INSTANCES};
    vxl_scene *scene = empty_scene();
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    free(transforms);
    free(positions);
    return scene;
}

TEST(instances_outside_the_grid_cost_none_of_their_triangles) {
    vxl_scene *scene = crowd(2);
    vxl_grid grid = unit_grid(4, 4, 4);
    grid.origin[0] = INSTANCES;
    free(voxels_of(context, scene, &grid).at); /* starts the device */
    const double start = processor_seconds();
    const voxel_array voxels = voxels_of(context, scene, &grid);
    assert_true(processor_seconds() - start < AMPLE_SECONDS);
    assert_int_equal(voxels.count, 2);
    free(voxels.at);
    vxl_scene_destroy(scene);
}

TEST(turned_instances_get_exact_bounds_without_a_walk_over_each) {
    seed_random(2);
    float(*positions)[3] = allocate(3 * (size_t)TRIANGLES + 1, sizeof *positions);
    for (size_t i = 0; i < 9 * (size_t)TRIANGLES; i++)
        positions[i / 3][i % 3] = (float)random_between(-1, 1);
    positions[3 * (size_t)TRIANGLES][0] = 50; /* of no triangle */
    double(*transforms)[12] = allocate(INSTANCES, sizeof *transforms);
    for (size_t i = 0; i < 12 * (size_t)INSTANCES; i++)
        transforms[i / 12][i % 12] = random_between(-1, 1) * (i / 12 == INSTANCES - 1 ? 100 : 1);
    vxl_mesh_desc mesh = {sizeof mesh, 3 * TRIANGLES + 1, TRIANGLES, .positions = {positions}};
    vxl_scene_info infos[2] = {{sizeof infos[0]}, {sizeof infos[0]}};
    const double start = processor_seconds();
    for (int all = 0; all < 2; all++) { /* the last encloses the rest */
        vxl_scene *scene = empty_scene();
        mesh.transforms = transforms[all ? 0 : INSTANCES - 1];
        mesh.instance_count = all ? INSTANCES : 1;
        assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
        assert_ok(vxl_scene_get_info(context, scene, &infos[all]));
        vxl_scene_destroy(scene);
    }
    assert_true(processor_seconds() - start < AMPLE_SECONDS);
    for (int axis = 0; axis < 3; axis++)
        assert_true(infos[0].bounds_min[axis] == infos[1].bounds_min[axis] &&
                    infos[0].bounds_max[axis] == infos[1].bounds_max[axis]);
    free(transforms);
    free(positions);
}

static bool cancel_soon(void *calls, vxl_stage stage, double fraction) {
    (void)stage;
    (void)fraction;
    return ++*(int *)calls < 5;
}

/* The triangles lie in one cell, which cannot be split, or in a grid where they must first be binned. */
TEST(a_long_step_can_be_cancelled) {
    vxl_scene *scene = crowd(0);
    for (uint32_t side = 1; side <= 1000; side *= 1000) {
        int calls = 0;
        context->progress = cancel_soon;
        context->user = &calls;
        const vxl_grid grid = unit_grid(side, side, side);
        vxl_voxels *voxels = NULL;
        const double start = processor_seconds();
        assert_fails(vxl_voxelize(context, scene, &grid, NULL, &voxels), VXL_CANCELLED, "cancelled");
        assert_true(processor_seconds() - start < AMPLE_SECONDS);
        assert_int_equal(calls, 5);
        context->progress = NULL;
        context->user = NULL;
    }
    vxl_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turned_instances_get_exact_bounds_without_a_walk_over_each),
        cmocka_unit_test(a_long_step_can_be_cancelled),
        cmocka_unit_test(instances_outside_the_grid_cost_none_of_their_triangles),
    };
    return RUN_TESTS(tests);
}
