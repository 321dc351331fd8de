/* What operations and combinations do with placements, ids, new voxels' values and fields. */
#include "support/support.h"

enum { RED = 0x7F0000FF, BLUE = 0x7FFF0000, CHANNELS = VXL_CHANNEL_DISTANCE + 1 };

static vxl_voxels_info facts_of(const vxl_voxels *voxels) {
    vxl_voxels_info info = {sizeof info};
    assert_ok(vxl_voxels_get_info(context, voxels, &info));
    return info;
}

/* Gives the description its size, and the values of one channel. */
static vxl_voxels *create(vxl_voxels_desc desc, uint32_t channel, const void *values) {
    vxl_array channels[CHANNELS] = {{0}};
    channels[channel].data = values;
    desc.struct_size = sizeof desc;
    desc.channels = channels;
    desc.channel_count = CHANNELS;
    vxl_voxels *voxels = NULL;
    assert_ok(vxl_voxels_create(context, &desc, &voxels));
    return voxels;
}

/* These two replace their first volume. */
static void apply(vxl_voxels **voxels, vxl_operation operation) {
    vxl_voxels *result = NULL;
    assert_ok(vxl_voxels_apply(context, *voxels, &operation, 1, &result));
    vxl_voxels_destroy(*voxels);
    *voxels = result;
}

static void combine(vxl_voxels **voxels, vxl_combination how, vxl_voxels *other) {
    vxl_voxels *result = NULL;
    assert_ok(vxl_voxels_combine(context, how, *voxels, other, &result));
    vxl_voxels_destroy(*voxels);
    vxl_voxels_destroy(other);
    *voxels = result;
}

static float number_at(const vxl_voxels *voxels, uint32_t channel, uint32_t x, uint32_t y, uint32_t z) {
    const uint32_t bits = vxl_voxels_cell(voxels, channel, x, y, z);
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static const uint8_t row[] = {1, 1, 1, 1, 1};

TEST(ids_are_matched_by_name_and_clashes_get_new_numbers) {
    const vxl_named_id first[] = {{1, 0, "wall"}, {2, 0, "door"}, {3, 0, "bolt"}, {4, 0, "bolt"}};
    const vxl_named_id second[] = {{1, 0, "door"}, {2, 0, "roof"}, {5, 0, "bolt"}};
    vxl_voxels *a = create(
        (vxl_voxels_desc){
            .size = {5, 1, 1}, .voxel_size = 1, .filled = {row}, .name_count = 4, .names = first},
        VXL_CHANNEL_ID, (uint32_t[]){1, 2, 3, 4, 9});
    combine(&a, VXL_UNION,
            create(
                (vxl_voxels_desc){
                    .size = {5, 1, 1}, {0, 1, 0}, 1, .filled = {row}, .name_count = 3, .names = second},
                VXL_CHANNEL_ID, (uint32_t[]){1, 2, 3, 5, 9}));
    const uint32_t expected[2][5] = {{1, 2, 3, 4, 9}, {2, 10, 11, 5, 9}};
    for (uint32_t i = 0; i < 10; i++)
        assert_int_equal(vxl_voxels_cell(a, VXL_CHANNEL_ID, i % 5, i / 5, 0), expected[i / 5][i % 5]);
    const vxl_voxels_info info = facts_of(a);
    assert_int_equal(info.name_count, 6);
    assert_string_equal(info.names[4].name, "bolt");
    assert_int_equal(info.names[5].id, 10);
    assert_string_equal(info.names[5].name, "roof");
    vxl_voxels_destroy(a);
}

TEST(volumes_that_are_not_on_one_lattice_are_refused) {
    const struct {
        vxl_voxels_desc desc;
        vxl_status status;
        const char *words;
    } others[] = {{{.voxel_size = 0.25}, VXL_ERROR_DATA, "different voxel sizes, 0.5 and 0.25"},
                  {{.origin = {0, 0, 1.2}, 0.5}, VXL_ERROR_DATA, "2.400 cells apart along z"},
                  {{.voxel_size = 0.5, 0.001}, VXL_ERROR_DATA, "different units"},
                  {{0}, VXL_ERROR_DATA, "the second volume stores no placement"},
                  {{.origin = {-4e4}, 0.5}, VXL_ERROR_LIMIT, "span 80001 cells along x"}};
    vxl_voxels *a =
        create((vxl_voxels_desc){.size = {1, 1, 1}, .voxel_size = 0.5, 1, .filled = {row}}, 0, NULL);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        vxl_voxels_desc desc = others[i].desc;
        desc.size[0] = desc.size[1] = desc.size[2] = 1;
        vxl_voxels *b = create(desc, 0, NULL);
        vxl_voxels *result = NULL;
        assert_fails(vxl_voxels_combine(context, VXL_UNION, a, b, &result), others[i].status,
                     others[i].words);
        assert_null(result);
        vxl_voxels_destroy(b);
    }
    combine(&a, VXL_INTERSECT,
            create((vxl_voxels_desc){.size = {1, 1, 1}, {1e15}, 0.5, .filled = {row}}, 0, NULL));
    for (uint32_t kind = VXL_OPERATION_DILATE; kind <= VXL_OPERATION_LARGEST; kind++)
        apply(&a, (vxl_operation){kind, kind <= VXL_OPERATION_ERODE});
    assert_int_equal(vxl_voxels_count(a), 0);
    const vxl_operation wrong[] = {{0},
                                   {VXL_OPERATION_DILATE},
                                   {VXL_OPERATION_ERODE, 1025},
                                   {VXL_OPERATION_FILL, 1},
                                   {VXL_OPERATION_CROP},
                                   {VXL_OPERATION_HOLLOW, .box = {[5] = 1}}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_fails(vxl_voxels_apply(context, a, &wrong[i], 1, &(vxl_voxels *){NULL}), VXL_ERROR_ARGUMENT,
                     "operation 0: its");
    vxl_voxels_destroy(a);
}

TEST(a_dilation_grows_the_grid_only_as_needed_and_takes_the_nearest_colour) {
    vxl_voxels *voxels = create((vxl_voxels_desc){.size = {100, 90, 1},
                                                  .voxel_size = 1,
                                                  .cell_count = 2,
                                                  .cells = {(uint32_t[]){50, 45, 0, 71, 45, 0}}},
                                VXL_CHANNEL_COLOUR, (uint32_t[]){RED, BLUE});
    apply(&voxels, (vxl_operation){VXL_OPERATION_DILATE, 40});
    const vxl_voxels_info info = facts_of(voxels);
    assert_memory_equal(info.size, ((uint32_t[]){112, 90, 81}), sizeof info.size);
    assert_true(info.origin[0] == 0 && info.origin[1] == 0 && info.origin[2] == -40);
    assert_int_equal(vxl_voxels_cell(voxels, VXL_CHANNEL_COLOUR, 60, 75, 40), RED);
    assert_int_equal(vxl_voxels_cell(voxels, VXL_CHANNEL_COLOUR, 61, 75, 40), BLUE);
    vxl_voxels_destroy(voxels);
}

TEST(a_dilated_voxel_is_an_octahedron_of_any_size) {
    for (uint32_t n = 1; n <= 34; n++) {
        const uint64_t cells = (2 * n + 1) * (2 * n * n + 2 * n + 3) / 3;
        for (uint32_t count = 1; count <= 2; count++) { /* one colour takes another way than two */
            vxl_voxels *voxels = create((vxl_voxels_desc){.size = {71, 1, 1},
                                                          .cell_count = count,
                                                          .cells = {(uint32_t[]){0, 0, 0, 70, 0, 0}}},
                                        VXL_CHANNEL_COLOUR, (uint32_t[]){RED, BLUE});
            apply(&voxels, (vxl_operation){VXL_OPERATION_DILATE, n});
            assert_int_equal(vxl_voxels_count(voxels), count * cells);
            apply(&voxels, (vxl_operation){VXL_OPERATION_ERODE, n});
            assert_int_equal(vxl_voxels_count(voxels), count);
            vxl_voxels_destroy(voxels);
        }
    }
}

static vxl_voxels *solid_cube(float start, uint32_t side) {
    const float end = start + (float)side;
    vxl_scene *scene = box_scene((float[]){start, start, start}, (float[]){end, end, end});
    vxl_grid grid = unit_grid(side, side, side);
    grid.origin[0] = grid.origin[1] = grid.origin[2] = start;
    vxl_voxels *voxels = volume_with(context, scene, &grid, (vxl_shape_options){.solid = VXL_SOLID_CENTRES});
    vxl_scene_destroy(scene);
    return voxels;
}

TEST(a_large_solid_keeps_large_leaves) {
    const uint64_t side = 700;
    vxl_voxels *voxels = solid_cube(0, (uint32_t)side);
    combine(&voxels, VXL_SUBTRACT, solid_cube(101, 400));
    assert_int_equal(vxl_voxels_count(voxels), side * side * side - 64000000);
    apply(&voxels, (vxl_operation){VXL_OPERATION_HOLLOW});
    assert_int_equal(vxl_voxels_count(voxels), side * side * side - (side - 2) * (side - 2) * (side - 2));
    apply(&voxels, (vxl_operation){VXL_OPERATION_FILL});
    apply(&voxels, (vxl_operation){VXL_OPERATION_ERODE, 3});
    apply(&voxels, (vxl_operation){VXL_OPERATION_LARGEST});
    assert_int_equal(vxl_voxels_count(voxels), (side - 6) * (side - 6) * (side - 6));
    apply(&voxels, (vxl_operation){VXL_OPERATION_CROP, .box = {3, 3, 3, 515, 515, 643}});
    vxl_octree *octree = NULL;
    assert_ok(vxl_octree_build(context, voxels, &octree));
    assert_int_equal(info_of(octree).node_count, 8 * (1 + 1 + 4));
    vxl_octree_destroy(octree);
    vxl_voxels_destroy(voxels);
}

typedef struct ball {
    double centre[3], radius, band; /* in cells of one unit */
} ball;

static double distance_to(const ball *shape, const double origin[3], const uint32_t cell[3],
                          double voxel_size) {
    double squared = 0;
    for (int axis = 0; axis < 3; axis++)
        squared += pow(origin[axis] + (cell[axis] + 0.5) * voxel_size - shape->centre[axis], 2);
    return sqrt(squared) - shape->radius;
}

static vxl_voxels *level_set(const ball *shape, double pad) {
    const uint32_t side = (uint32_t)(2 * (shape->radius + pad));
    vxl_voxels_desc desc = {.size = {side, side, side}, .voxel_size = 1, .band = shape->band};
    for (int axis = 0; axis < 3; axis++)
        desc.origin[axis] = shape->centre[axis] - side / 2.0;
    float *distances = allocate((size_t)side * side * side, sizeof *distances);
    uint8_t *filled = allocate((size_t)side * side * side, 1);
    for (uint32_t i = 0; i < side * side * side; i++) {
        distances[i] = (float)distance_to(shape, desc.origin,
                                          (uint32_t[]){i / side / side, i / side % side, i % side}, 1);
        filled[i] = fabsf(distances[i]) <= shape->band;
    }
    desc.filled.data = filled;
    vxl_voxels *voxels = create(desc, VXL_CHANNEL_DISTANCE, distances);
    free(distances);
    free(filled);
    return voxels;
}

/* Every cell within the band must be a voxel, and every voxel must have its distance, clamped to the band. */
static void check_level_set(const vxl_voxels *voxels, vxl_combination how, const ball *a, const ball *b,
                            double tolerance) {
    const vxl_voxels_info info = facts_of(voxels);
    const double limit = info.band * info.voxel_size;
    for (uint32_t i = 0; i < info.size[0] * info.size[1] * info.size[2]; i++) {
        const uint32_t p[3] = {i / info.size[2] / info.size[1], i / info.size[2] % info.size[1],
                               i % info.size[2]};
        const double own = distance_to(a, info.origin, p, info.voxel_size);
        const double other = distance_to(b, info.origin, p, info.voxel_size);
        const double expected =
            how == VXL_UNION ? fmin(own, other) : fmax(own, how == VXL_SUBTRACT ? -other : other);
        if (vxl_voxels_cell(voxels, VXL_CHANNEL_COLOUR, p[0], p[1], p[2])
                ? fabs(number_at(voxels, VXL_CHANNEL_DISTANCE, p[0], p[1], p[2]) -
                       fmax(-limit, fmin(expected, limit))) > tolerance
                : fabs(expected) < limit - 1e-4)
            fail_msg("combination %d is wrong at %u, %u, %u", (int)how, p[0], p[1], p[2]);
    }
}

TEST(level_sets_combine_to_a_level_set_and_coarsen_to_a_narrower_band) {
    const ball a = {{0, 0, 0}, 36, 4};
    const ball b = {{-25, 7, 10}, 20, 3};
    for (int how = VXL_UNION; how <= VXL_SUBTRACT; how++) {
        vxl_voxels *voxels = level_set(&a, 4);
        combine(&voxels, (vxl_combination)how, level_set(&b, 3));
        assert_true(facts_of(voxels).band == 3);
        check_level_set(voxels, (vxl_combination)how, &a, &b, 1e-4);
        vxl_voxels_destroy(voxels);
    }
    vxl_voxels *fine = level_set(&a, 4);
    for (uint32_t level = 5; level <= 6; level++) {
        vxl_voxels *coarse = NULL;
        assert_ok(vxl_voxels_coarsen(context, fine, level, &coarse));
        assert_int_equal(facts_of(coarse).channels >> VXL_CHANNEL_DISTANCE, level == 6);
        assert_true(fabs(facts_of(coarse).band - (level == 6 ? (4 - sqrt(3) / 2) / 2 : 0)) < 1e-9);
        if (level == 6)
            check_level_set(coarse, VXL_UNION, &a, &a, 0.25);
        vxl_voxels_destroy(coarse);
    }
    vxl_voxels *cut = level_set(&b, 1);
    vxl_voxels *shape = solid_cube(0, 4);
    vxl_voxels *result = NULL;
    assert_fails(vxl_voxels_combine(context, VXL_UNION, fine, cut, &result), VXL_ERROR_DATA,
                 "second volume: its distances end");
    assert_fails(vxl_voxels_combine(context, VXL_UNION, shape, fine, &result), VXL_ERROR_DATA,
                 "the second volume is a distance field");
    apply(&fine, (vxl_operation){VXL_OPERATION_CROP, .box = {5, 9, 30, 70, 80, 77}});
    check_level_set(fine, VXL_UNION, &a, &a, 1e-4);
    apply(&fine, (vxl_operation){VXL_OPERATION_LARGEST});
    assert_int_equal(facts_of(fine).channels >> VXL_CHANNEL_DISTANCE, 0);
    assert_true(facts_of(fine).band == 0);
    vxl_voxels_destroy(shape);
    vxl_voxels_destroy(cut);
    vxl_voxels_destroy(fine);
}

TEST(coverage_is_averaged_with_empty_cells_and_left_out_where_it_would_be_wrong) {
    vxl_voxels *voxels = create((vxl_voxels_desc){.size = {5, 1, 1}, .filled = {row}}, VXL_CHANNEL_COVERAGE,
                                (float[]){1, 1, 1, 1, 1});
    vxl_voxels *coarse = NULL;
    assert_ok(vxl_voxels_coarsen(context, voxels, 2, &coarse));
    assert_true(number_at(coarse, VXL_CHANNEL_COVERAGE, 0, 0, 0) == 0.25F);
    apply(&coarse, (vxl_operation){VXL_OPERATION_LARGEST});
    assert_true(number_at(coarse, VXL_CHANNEL_COVERAGE, 2, 0, 0) == 0.125F);
    apply(&coarse, (vxl_operation){VXL_OPERATION_DILATE, 1});
    assert_int_equal(facts_of(coarse).channels, 1 << VXL_CHANNEL_COLOUR);
    combine(&voxels, VXL_UNION, create((vxl_voxels_desc){.size = {5, 1, 1}}, 0, NULL));
    assert_int_equal(facts_of(voxels).channels, 1 << VXL_CHANNEL_COLOUR);
    vxl_voxels_destroy(coarse);
    vxl_voxels_destroy(voxels);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_are_matched_by_name_and_clashes_get_new_numbers),
        cmocka_unit_test(volumes_that_are_not_on_one_lattice_are_refused),
        cmocka_unit_test(a_dilation_grows_the_grid_only_as_needed_and_takes_the_nearest_colour),
        cmocka_unit_test(a_dilated_voxel_is_an_octahedron_of_any_size),
        cmocka_unit_test(a_large_solid_keeps_large_leaves),
        cmocka_unit_test(level_sets_combine_to_a_level_set_and_coarsen_to_a_narrower_band),
        cmocka_unit_test(coverage_is_averaged_with_empty_cells_and_left_out_where_it_would_be_wrong)};
    return RUN_TESTS(tests);
}
