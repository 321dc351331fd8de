/* Built octrees: their layout and their queries. */
#include "support/support.h"

typedef struct comparison {
    voxel_array voxels;
    size_t seen, stop_at;
} comparison;

static bool compare_leaf(void *user, const vxl_leaf *leaf) {
    comparison *state = user;
    assert_true(state->seen < state->voxels.count);
    const vxl_voxel *voxel = &state->voxels.at[state->seen++];
    const vxl_leaf expected = {{voxel->x, voxel->y, voxel->z}, 1, voxel->colour};
    assert_memory_equal(leaf, &expected, sizeof expected);
    return state->seen != state->stop_at;
}

/* With only blocks in use, in Morton order level after level, the parents point to blocks 1, 2, 3 and so on.
 */
static void assert_canonical(const vxl_octree *octree) {
    const vxl_octree_info info = info_of(octree);
    uint32_t next_child = 8;
    uint32_t in_block = 0;
    for (uint64_t i = 0; i < info.node_count; i++) {
        if (info.nodes[i] & VXL_NODE_PARENT) {
            assert_int_equal(info.nodes[i], VXL_NODE_PARENT | next_child);
            next_child += 8;
        }
        in_block = (i % 8 ? in_block : 0) | info.nodes[i];
        assert_true(i % 8 < 7 || in_block != 0);
    }
    assert_int_equal(next_child, info.node_count);
}

TEST(the_octree_holds_the_voxel_list_at_every_depth) {
    static const uint32_t heights[] = {1, 3, 5, 9, 20, 40, 70};
    vxl_scene *scene = demo_scene();
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        const vxl_grid grid = fitted_grid(scene, heights[i]);
        vxl_octree *octree = octree_of(context, scene, &grid);
        assert_int_equal(info_of(octree).levels, i + 1);
        assert_canonical(octree);
        comparison all = {.voxels = voxels_of(context, scene, &grid)};
        assert_true(vxl_octree_iterate(octree, compare_leaf, &all));
        assert_int_equal(all.seen, all.voxels.count);
        for (const vxl_voxel *voxel = all.voxels.at; voxel < all.voxels.at + all.voxels.count; voxel++)
            assert_int_equal(vxl_octree_cell(octree, voxel->x, voxel->y, voxel->z), voxel->colour);
        assert_int_equal(vxl_octree_cell(octree, all.voxels.at->x + 128U, all.voxels.at->y, all.voxels.at->z),
                         0);

        comparison first = {.voxels = all.voxels, .stop_at = 1};
        assert_false(vxl_octree_iterate(octree, compare_leaf, &first));
        assert_int_equal(first.seen, 1);
        free(all.voxels.at);
        vxl_octree_destroy(octree);
    }
    vxl_scene_destroy(scene);
}

TEST(a_list_can_be_read_in_parts) {
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, 40);
    const voxel_array all = voxels_of(context, scene, &grid);
    vxl_context *limited = limited_context(1 << 17, SIZE_MAX);
    vxl_voxels *list = NULL;
    assert_int_equal(vxl_voxelize(limited, scene, &grid, NULL, &list), VXL_OK);
    vxl_context_destroy(limited);
    vxl_voxel part[37];
    size_t done = 0;
    for (uint64_t got = 0; (got = vxl_voxels_read(list, done, COUNT_OF(part), part)); done += got)
        assert_memory_equal(part, all.at + done, got * sizeof *part);
    assert_int_equal(done, all.count);
    vxl_voxels_destroy(list);
    free(all.at);
    vxl_scene_destroy(scene);
}

static double distance_to(const vxl_voxel *voxel, const double origin[3], const double direction[3]) {
    const double cell[3] = {voxel->x, voxel->y, voxel->z};
    double enters = 0;
    double leaves = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const double low = (cell[axis] - origin[axis]) / direction[axis];
        const double high = (cell[axis] + 1 - origin[axis]) / direction[axis];
        enters = fmax(enters, fmin(low, high));
        leaves = fmin(leaves, fmax(low, high));
    }
    return enters < leaves ? enters : HUGE_VAL;
}

static void assert_hit_on(const vxl_hit *hit, const vxl_voxel *voxel, const double origin[3],
                          const double direction[3]) {
    assert_memory_equal(hit->cell, ((uint32_t[]){voxel->x, voxel->y, voxel->z}), sizeof hit->cell);
    assert_int_equal(hit->colour, voxel->colour);
    assert_true(fabs(hit->distance - distance_to(voxel, origin, direction)) < 1e-9);
    assert_int_equal(abs(hit->normal[0]) + abs(hit->normal[1]) + abs(hit->normal[2]), hit->distance > 0);
    for (int axis = 0; axis < 3; axis++) {
        const double face = hit->cell[axis] + (hit->normal[axis] > 0);
        assert_true(hit->normal[axis] == 0 ||
                    fabs(origin[axis] + hit->distance * direction[axis] - face) < 1e-9);
    }
}

TEST(rays_find_the_nearest_voxel) {
    seed_random(1);
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, 20);
    const voxel_array voxels = voxels_of(context, scene, &grid);
    vxl_octree *octree = octree_of(context, scene, &grid);
    int hits = 0;
    for (int ray = 0; ray < 2000; ray++) {
        double origin[3];
        double direction[3];
        for (int axis = 0; axis < 3; axis++) {
            origin[axis] = random_between(-3, 25);
            direction[axis] = ray % 6 == axis ? 0 : random_between(-2, 2);
        }
        const vxl_voxel *nearest = NULL;
        double least = INFINITY;
        for (size_t i = 0; i < voxels.count; i++) {
            const double distance = distance_to(&voxels.at[i], origin, direction);
            nearest = distance < least ? &voxels.at[i] : nearest;
            least = fmin(least, distance);
        }
        vxl_hit hit;
        assert_int_equal(vxl_octree_raycast(octree, origin, direction, &hit), nearest != NULL);
        if (nearest)
            assert_hit_on(&hit, nearest, origin, direction);
        hits += nearest != NULL;
    }
    assert_in_range(hits, 300, 1700);
    vxl_hit hit;
    assert_false(vxl_octree_raycast(octree, (double[]){12, 0.5, 12}, (double[]){0, 0, 0}, &hit));
    assert_false(vxl_octree_raycast(octree, (double[]){NAN, 0.5, 12}, (double[]){1, 0, 0}, &hit));
    vxl_octree_destroy(octree);
    free(voxels.at);
    vxl_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_octree_holds_the_voxel_list_at_every_depth),
        cmocka_unit_test(a_list_can_be_read_in_parts),
        cmocka_unit_test(rays_find_the_nearest_voxel),
    };
    return RUN_TESTS(tests);
}
