/* The scans and the sort that hardware runs give the same voxels as those of a software driver. */
#include "support/support.h"

#include "base/context.h"

static vxl_context *context_with(vxl_gl_forms forms) {
    vxl_context *made = context_on("gpu", 0, 0);
    made->budget.gl_forms = forms;
    return made;
}

/* The largest has more slices of bricks than one workgroup has invocations. */
TEST(both_forms_give_the_same_voxels) {
    static const uint32_t heights[] = {1, 9, 70, 380};
    vxl_scene *scene = demo_scene();
    vxl_context *serial = context_with(VXL_GL_SERIAL_FORMS);
    vxl_context *parallel = context_with(VXL_GL_PARALLEL_FORMS);
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        const vxl_grid grid = fitted_grid(scene, heights[i]);
        vxl_octree *expected = octree_of(serial, scene, &grid);
        vxl_octree *found = octree_of(parallel, scene, &grid);
        assert_same_nodes(found, expected);
        if (i + 1 == COUNT_OF(heights))
            assert_true(info_of(found).voxels > 16 * 256 * 256);
        vxl_octree_destroy(found);
        vxl_octree_destroy(expected);
    }
    vxl_context_destroy(parallel);
    vxl_context_destroy(serial);
    vxl_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_forms_give_the_same_voxels)};
    return RUN_TESTS(tests);
}
