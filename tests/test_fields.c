/* Signed distance and coverage, against shapes whose fields are known. Grids are unit grids. */
#include "support/bodies.h"

enum { DISTANCE = 1 << VXL_CHANNEL_DISTANCE, COVERAGE = 1 << VXL_CHANNEL_COVERAGE };

/* One channel for every cell, with z the fastest. */
typedef struct field {
    uint32_t size[3];
    uint8_t *filled;
    float *values;
} field;

static field field_of(const vxl_voxels *volume, const vxl_grid *grid, uint32_t channel) {
    const size_t cells = (size_t)grid->size[0] * grid->size[1] * grid->size[2];
    const field own = {{grid->size[0], grid->size[1], grid->size[2]}, allocate(cells, 1), allocate(cells, 4)};
    assert_ok(vxl_voxels_read_dense(context, volume, channel, NULL, own.filled, (uint32_t *)own.values));
    return own;
}

static field body_field(const body *own, const vxl_grid *grid, vxl_shape_options shape) {
    vxl_scene *scene = scene_of(own->at, own->count);
    vxl_voxels *volume = volume_with(context, scene, grid, shape);
    const field made =
        field_of(volume, grid, shape.channels & DISTANCE ? VXL_CHANNEL_DISTANCE : VXL_CHANNEL_COVERAGE);
    vxl_voxels_destroy(volume);
    vxl_scene_destroy(scene);
    return made;
}

static size_t index_in(const field *own, uint32_t x, uint32_t y, uint32_t z) {
    return ((size_t)x * own->size[1] + y) * own->size[2] + z;
}

static void free_field(field own) {
    free(own.filled);
    free(own.values);
}

static double sum_of(field own) {
    double sum = 0;
    for (size_t i = 0; i < index_in(&own, own.size[0], 0, 0); i++) {
        assert_true(own.values[i] >= 0 && own.values[i] <= 1);
        sum += own.values[i];
    }
    free_field(own);
    return sum;
}

#define assert_near(found, wanted, tolerance) check_near(found, wanted, tolerance, __LINE__)

static void check_near(double found, double wanted, double tolerance, int line) {
    if (!(fabs(found - wanted) <= tolerance))
        fail_msg("line %d: %.7f is not within %g of %.7f", line, found, tolerance, wanted);
}

typedef double (*distance_fn)(const void *shape, const double point[3]);

/* The voxels must be the cells of the band, with their distances. It frees the field. */
static void assert_distances(field found, double band, distance_fn reference, const void *shape,
                             double tolerance) {
    FOR_EACH_CELL(found.size) {
        const double wanted = reference(shape, (double[]){x + 0.5, y + 0.5, z + 0.5});
        const size_t i = index_in(&found, x, y, z);
        if (found.filled[i] ? fabs(found.values[i] - wanted) > tolerance : fabs(wanted) < band - tolerance)
            fail_msg("cell %u %u %u has %d, %f for %f", x, y, z, found.filled[i], found.values[i], wanted);
        assert_true(fabsf(found.values[i]) <= band);
    }
    free_field(found);
}

/* Boxes whose sides lie on four planes across each axis, so that many touch, and share planes and edges. The
 * outermost cells of the lattice reach far out, and are empty. All is turned about the grid's centre. */
typedef struct boxes {
    double planes[3][6];
    bool is_filled[5][5][5];
    double turn[3][3], centre;
    body mesh;
} boxes;

static void choose_turn(bool is_turned, double turn[3][3]) {
    double q[4] = {1};
    for (int i = 0; i < 4 && is_turned; i++)
        q[i] = random_between(-1, 1);
    const double scale = 2 / (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        turn[i][i] = 1 - scale * (q[1 + j] * q[1 + j] + q[1 + k] * q[1 + k]);
        turn[i][j] = scale * (q[1 + i] * q[1 + j] - q[0] * q[1 + k]);
        turn[j][i] = scale * (q[1 + i] * q[1 + j] + q[0] * q[1 + k]);
    }
}

static void turn_corners(boxes *own) {
    for (size_t i = 0; i < 3 * own->mesh.count; i++) {
        float *corner = own->mesh.at[i / 3].corners[i % 3];
        const double from[3] = {corner[0], corner[1], corner[2]};
        for (int axis = 0; axis < 3; axis++)
            corner[axis] = (float)(own->centre + own->turn[axis][0] * from[0] + own->turn[axis][1] * from[1] +
                                   own->turn[axis][2] * from[2]);
    }
}

/* The planes lie at multiples of `step`, so some pass through cells' centres or between cells. */
static boxes random_boxes(uint32_t side, double step, flaw kind, bool is_turned) {
    boxes own = {.centre = side / 2.0};
    for (int axis = 0; axis < 3; axis++) {
        own.planes[axis][0] = -1e3;
        own.planes[axis][5] = 1e3;
        for (int i = 0; i < 4; i++)
            own.planes[axis][1 + i] = round((i - 1.5 + random_between(-0.2, 0.2)) * side / 6.2 / step) * step;
    }
    for (uint32_t count = 1 + random_below(5); count > 0; count--) {
        uint32_t low[3];
        uint32_t size[3];
        float corners[2][3];
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = 1 + random_below(3);
            size[axis] = 1 + random_below(4 - low[axis]);
            corners[0][axis] = (float)own.planes[axis][low[axis]];
            corners[1][axis] = (float)own.planes[axis][low[axis] + size[axis]];
        }
        add_box(&own.mesh, corners[0], corners[1]);
        add_flaw(&own.mesh, random_below(2) ? kind : NO_FLAW);
        FOR_EACH_CELL(size) {
            own.is_filled[low[0] + x][low[1] + y][low[2] + z] = true;
        }
    }
    choose_turn(is_turned, own.turn);
    turn_corners(&own);
    return own;
}

static double distance_to_boxes(const void *shape, const double point[3]) {
    const boxes *own = shape;
    double squared_gaps[3][5];
    for (int axis = 0; axis < 3; axis++) {
        double at = 0;
        for (int i = 0; i < 3; i++)
            at += own->turn[i][axis] * (point[i] - own->centre);
        for (int i = 0; i < 5; i++) {
            const double *ends = &own->planes[axis][i];
            const double gap = at < ends[0] ? ends[0] - at : at > ends[1] ? at - ends[1] : 0;
            squared_gaps[axis][i] = gap * gap;
        }
    }
    double least[2] = {HUGE_VAL, HUGE_VAL};
    FOR_EACH_CELL(((uint32_t[]){5, 5, 5})) {
        const double squared = squared_gaps[0][x] + squared_gaps[1][y] + squared_gaps[2][z];
        double *own_least = &least[own->is_filled[x][y][z]];
        *own_least = squared < *own_least ? squared : *own_least;
    }
    return sqrt(least[true]) - sqrt(least[false]);
}

/* The volume of the boxes within a box that is given before the turn. */
static double volume_within(const boxes *own, const double low[3], double side) {
    double volume = 0;
    FOR_EACH_CELL(((uint32_t[]){5, 5, 5})) {
        double part = own->is_filled[x][y][z];
        for (int axis = 0; axis < 3 && part > 0; axis++) {
            const double *ends = &own->planes[axis][axis == 0 ? x : axis == 1 ? y : z];
            part *= fmax(fmin(ends[1], low[axis] + side) - fmax(ends[0], low[axis]), 0);
        }
        volume += part;
    }
    return volume;
}

TEST(boxes_that_touch_and_overlap_have_the_fields_of_their_union) {
    enum { SIDE = 14 };
    const vxl_grid grid = unit_grid(SIDE, SIDE, SIDE);
    seed_random(99);
    for (int round = 0; round < 200; round++) {
        const bool is_turned = round % 2;
        boxes own =
            random_boxes(SIDE, round % 4 < 2 ? 0.5 : 1.0 / 1024, (flaw)(round / 4 % FLAWS), is_turned);
        const double band = round % 3 == 0 ? INFINITY : 1.75;
        assert_distances(
            body_field(&own.mesh, &grid, (vxl_shape_options){.channels = DISTANCE, .band = band}), band,
            distance_to_boxes, &own, 0.01);
        const field coverage = body_field(&own.mesh, &grid, (vxl_shape_options){.channels = COVERAGE});
        FOR_EACH_CELL(grid.size) {
            if (!is_turned)
                assert_near(
                    coverage.values[index_in(&coverage, x, y, z)],
                    volume_within(&own, (double[]){x - own.centre, y - own.centre, z - own.centre}, 1), 1e-4);
        }
        assert_near(sum_of(coverage), volume_within(&own, (double[]){-99, -99, -99}, 198), 0.01);
        free(own.mesh.at);
    }
}

TEST(snapping_opens_no_crack_between_bodies_that_touch) {
    enum { SIDE = 60 };
    const vxl_grid grid = unit_grid(SIDE, SIDE, SIDE);
    seed_random(27);
    for (int round = 0; round < 6; round++) {
        boxes own = {
            {{-1e3, -14, 0, 7, 14, 1e3}, {-1e3, -15, -13, 13, 15, 1e3}, {-1e3, -15, -13, 13, 15, 1e3}},
            .centre = SIDE / 2.0};
        add_box(&own.mesh, (float[]){-14, -15, -15}, (float[]){0, 15, 15});
        add_box(&own.mesh, (float[]){0, -13, -13}, (float[]){7, 13, 13});
        FOR_EACH_CELL(((uint32_t[]){1, 3, 3})) {
            own.is_filled[1][1 + y][1 + z] = own.is_filled[2][2][2] = true;
        }
        choose_turn(true, own.turn);
        turn_corners(&own);
        assert_distances(body_field(&own.mesh, &grid, (vxl_shape_options){.channels = DISTANCE, .band = 20}),
                         20, distance_to_boxes, &own, 0.01);
        assert_near(sum_of(body_field(&own.mesh, &grid, (vxl_shape_options){.channels = COVERAGE})),
                    14 * 900 + 7 * 676, 0.05);
        free(own.mesh.at);
    }
}

TEST(fields_are_right_across_chunks_and_in_large_leaves) {
    seed_random(25);
    boxes own = random_boxes(90, 1.0 / 1024, NO_FLAW, true);
    const vxl_grid grid = unit_grid(90, 70, 67);
    for (int band = 3; band < 10000; band *= 33)
        assert_distances(
            body_field(&own.mesh, &grid, (vxl_shape_options){.channels = DISTANCE, .band = band}), band,
            distance_to_boxes, &own, 0.01);
    free(own.mesh.at);

    vxl_scene *scene = box_scene((float[]){3.25F, 3.25F, 3.25F}, (float[]){396.5F, 396.5F, 396.5F});
    const vxl_grid large = unit_grid(400, 400, 400);
    vxl_voxels *volume =
        volume_with(context, scene, &large, (vxl_shape_options){.channels = DISTANCE | COVERAGE});
    const struct {
        uint32_t x;
        float distance, coverage;
    } cells[] = {{0, 2.75F, 0}, {3, -0.25F, 0.75F}, {7, -3, 1}, {200, -3, 1}, {396, 0, 0.5F}, {399, 3, 0}};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        const uint32_t bits[2] = {vxl_voxels_cell(volume, VXL_CHANNEL_DISTANCE, cells[i].x, 200, 200),
                                  vxl_voxels_cell(volume, VXL_CHANNEL_COVERAGE, cells[i].x, 200, 200)};
        float values[2];
        memcpy(values, bits, sizeof values);
        assert_near(values[0], cells[i].distance, 1e-3);
        assert_near(values[1], cells[i].coverage, 1e-3);
    }
    vxl_voxels_destroy(volume);
    vxl_scene_destroy(scene);
}

/* Two balls of one radius, whose centres lie `apart` along x on either side of `centre`. */
typedef struct balls {
    double centre[3], radius, apart;
} balls;

static void add_ball(body *to, const double centre[3], double radius, int rings) {
    for (int i = 0; i < 2 * rings * rings; i++) {
        float corners[4][3];
        for (int k = 0; k < 4; k++) {
            const int ring = i % rings + (k == 1 || k == 2);
            const double around =
                (i / rings + k / 2) % (2 * rings) * M_PI / rings; // NOLINT(bugprone-integer-division)
            const double reach = ring % rings == 0 ? 0 : radius * sin(ring * M_PI / rings);
            corners[k][0] = (float)(centre[0] + reach * cos(around));
            corners[k][1] = (float)(centre[1] + reach * sin(around));
            corners[k][2] = (float)(centre[2] + radius * cos(ring * M_PI / rings));
        }
        add_quad(to, (const float(*)[3])corners);
    }
}

/* From within the cones between the centres and the circle in which they meet, that circle is the nearest. */
static double distance_to_balls(const void *shape, const double point[3]) {
    const balls *own = shape;
    const double along = fabs(point[0] - own->centre[0]);
    const double off = hypot(point[1] - own->centre[1], point[2] - own->centre[2]);
    const double circle = sqrt(own->radius * own->radius - own->apart * own->apart);
    return along / own->apart + off / circle < 1 ? -hypot(along, circle - off)
                                                 : hypot(along - own->apart, off) - own->radius;
}

TEST(what_one_ball_buries_of_another_is_no_surface) {
    const balls own = {{12.3, 10.1, 9.8}, 7, 3.5};
    body mesh = {0};
    for (int side = -1; side <= 1; side += 2)
        add_ball(&mesh, (double[]){own.centre[0] + side * own.apart, own.centre[1], own.centre[2]},
                 own.radius, 61 + side);
    turn_triangles(&mesh, 0, 2 * 2 * 60 * 60);
    const vxl_grid grid = unit_grid(25, 20, 20);
    assert_distances(body_field(&mesh, &grid, (vxl_shape_options){.channels = DISTANCE, .band = INFINITY}),
                     INFINITY, distance_to_balls, &own, 0.01);
    const double cap = own.radius - own.apart;
    const double volume = 2 * M_PI * (4 * pow(own.radius, 3) - cap * cap * (3 * own.radius - cap)) / 3;
    assert_near(sum_of(body_field(&mesh, &grid, (vxl_shape_options){.channels = COVERAGE})) / volume, 1,
                0.002);
    free(mesh.at);
}

TEST(coverage_sums_to_the_volume_of_a_ball_at_any_size) {
    for (uint32_t side = 1; side <= 96; side += side < 3 ? 1 : side) {
        body mesh = {0};
        add_ball(&mesh, (double[]){side / 2.0, side / 2.0, side / 2.0}, side / 2.0, 64);
        const vxl_grid grid = unit_grid(side, side, side);
        const double sum = sum_of(body_field(&mesh, &grid, (vxl_shape_options){.channels = COVERAGE}));
        assert_near(sum / (M_PI / 6 * side * side * side), 0.999, 0.0001);
        free(mesh.at);
    }
}

/* A box from 4 to 12, and a sheet at y = 8.25 that passes through it and far beyond the grid. */
static double distance_to_box_in_sheet(const void *shape, const double point[3]) {
    (void)shape;
    double outside = 0;
    double depth = HUGE_VAL;
    for (int axis = 0; axis < 3; axis++) {
        outside = hypot(outside, fmax(fabs(point[axis] - 8) - 4, 0));
        depth = fmin(depth, 4 - fabs(point[axis] - 8));
    }
    return depth > 0 ? -depth : fmin(outside, fabs(point[1] - 8.25));
}

TEST(a_sheet_has_no_inside_and_is_buried_by_a_body) {
    const vxl_grid grid = unit_grid(16, 16, 16);
    for (int round = 0; round < 4; round++) {
        const float reach = round % 2 ? 3e6F : 30;
        body mesh = {0};
        add_quad(&mesh, (const float[4][3]){{-reach, 8.25F, -reach},
                                            {-reach, 8.25F, reach},
                                            {reach, 8.25F, reach},
                                            {reach, 8.25F, -reach}});
        if (round >= 2)
            add_backs(&mesh, false);
        add_cube(&mesh, 4, 12);
        assert_distances(
            body_field(&mesh, &grid, (vxl_shape_options){.channels = DISTANCE, .band = INFINITY}), INFINITY,
            distance_to_box_in_sheet, NULL, 0.01);
        assert_near(sum_of(body_field(&mesh, &grid, (vxl_shape_options){.channels = COVERAGE})), 512, 1e-3);
        free(mesh.at);
    }
}

static float value_at(field own, uint32_t x, uint32_t y, uint32_t z) {
    const float value = own.values[index_in(&own, x, y, z)];
    free_field(own);
    return value;
}

TEST(a_cavity_is_outside_unless_the_solid_is_enclosed) {
    body mesh = {0};
    add_cube(&mesh, 1, 15);
    add_cube(&mesh, 5, 11);
    turn_triangles(&mesh, 12, 24);
    const vxl_grid grid = unit_grid(16, 16, 16);
    vxl_shape_options shape = {.channels = DISTANCE, .band = INFINITY};
    assert_near(value_at(body_field(&mesh, &grid, shape), 7, 7, 7), 2.5, 1e-4);
    shape.solid = VXL_SOLID_ENCLOSED;
    assert_near(value_at(body_field(&mesh, &grid, shape), 7, 7, 7), -6.5, 1e-4);
    shape = (vxl_shape_options){.channels = COVERAGE};
    assert_near(sum_of(body_field(&mesh, &grid, shape)), 14 * 14 * 14 - 6 * 6 * 6, 1e-3);
    shape.solid = VXL_SOLID_ENCLOSED;
    assert_near(sum_of(body_field(&mesh, &grid, shape)), 14 * 14 * 14, 1e-3);
    free(mesh.at);
}

TEST(sheets_that_cross_bound_what_they_enclose) {
    body mesh = {0};
    const float places[3] = {4.3F, 9.6F, 15.2F}; /* the middle ones part the space into rooms */
    for (int i = 0; i < 9; i++) {
        float corners[4][3];
        for (int k = 0; k < 4; k++) {
            corners[k][i % 3] = places[i / 3];
            corners[k][(i + 1) % 3] = k % 3 == 0 ? 1 : 19;
            corners[k][(i + 2) % 3] = k < 2 ? 1 : 19;
        }
        add_quad(&mesh, (const float(*)[3])corners);
    }
    const vxl_grid grid = unit_grid(20, 20, 20);
    vxl_shape_options shape = {.solid = VXL_SOLID_ENCLOSED, .channels = DISTANCE, .band = INFINITY};
    const field found = body_field(&mesh, &grid, shape);
    FOR_EACH_CELL(grid.size) {
        double depth = HUGE_VAL;
        for (int axis = 0; axis < 3; axis++)
            depth = fmin(depth, 5.45 - fabs((axis == 0 ? x : axis == 1 ? y : z) + 0.5 - 9.75));
        if (depth > 0)
            assert_near(found.values[index_in(&found, x, y, z)], -depth, 0.01);
        else
            assert_true(found.values[index_in(&found, x, y, z)] > 0);
    }
    free_field(found);
    shape = (vxl_shape_options){.solid = VXL_SOLID_ENCLOSED, .channels = COVERAGE};
    assert_near(sum_of(body_field(&mesh, &grid, shape)), 10.9 * 10.9 * 10.9, 0.01);
    free(mesh.at);
}

TEST(the_sign_is_the_solids_and_the_field_has_no_jump) {
    seed_random(26);
    const vxl_grid grid = unit_grid(30, 30, 30);
    for (int round = 0; round < 12; round++) {
        body mesh = {0};
        add_blobs(&mesh, 30, 9, 1.0 / 256);
        drop_triangles(&mesh, random_below(200), round % 2 ? 12 : 0);
        const field found =
            body_field(&mesh, &grid, (vxl_shape_options){.channels = DISTANCE, .band = INFINITY});
        vxl_octree *solid = shaped_body(&mesh, &grid, 0, VXL_SOLID_CENTRES);
        FOR_EACH_CELL(grid.size) {
            const float value = found.values[index_in(&found, x, y, z)];
            assert_int_equal(value < 0, vxl_octree_cell(solid, x, y, z) != 0);
            assert_near(found.values[index_in(&found, x - (x > 0), y, z)], value, 1.01);
            assert_near(found.values[index_in(&found, x, y, z - (z > 0))], value, 1.01);
        }
        vxl_octree_destroy(solid);
        free_field(found);
        free(mesh.at);
    }
}

TEST(surface_voxels_keep_their_values_and_the_band_takes_the_nearest) {
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, 70);
    const uint32_t normal = 1 << VXL_CHANNEL_NORMAL;
    for (uint32_t solid = VXL_SOLID_NONE; solid <= VXL_SOLID_FILLED; solid++) {
        vxl_voxels *plain =
            volume_with(context, scene, &grid, (vxl_shape_options){.solid = solid, .channels = normal});
        vxl_voxels *with = volume_with(
            context, scene, &grid, (vxl_shape_options){.channels = normal | (solid ? COVERAGE : DISTANCE)});
        uint64_t both = 0;
        FOR_EACH_CELL(grid.size) {
            const bool is_voxel = vxl_voxels_cell(with, VXL_CHANNEL_COLOUR, x, y, z) != 0;
            assert_true(is_voxel == (vxl_voxels_cell(with, VXL_CHANNEL_NORMAL, x, y, z) != 0));
            if (!is_voxel || vxl_voxels_cell(plain, VXL_CHANNEL_COLOUR, x, y, z) == 0)
                continue;
            both++;
            for (uint32_t channel = VXL_CHANNEL_COLOUR; channel <= VXL_CHANNEL_NORMAL;
                 channel += VXL_CHANNEL_NORMAL)
                assert_int_equal(vxl_voxels_cell(with, channel, x, y, z),
                                 vxl_voxels_cell(plain, channel, x, y, z));
        }
        assert_true(solid ? both == vxl_voxels_count(plain) : 10 * both > 8 * vxl_voxels_count(plain));
        vxl_voxels_destroy(plain);
        vxl_voxels_destroy(with);
    }
    vxl_scene_destroy(scene);

    /* The red box ends with its chunk, so the cells beyond have no surface voxel in theirs. */
    scene = empty_scene();
    for (int i = 0; i < 2; i++) {
        triangle box[12];
        uint8_t colours[12 * 9] = {0};
        box_triangles((float[]){i ? 72 : 50, 4, 4}, (float[]){i ? 80 : 63.5F, 9, 9}, box);
        for (int corner = 0; corner < 36; corner++)
            colours[3 * corner + i] = 255;
        add_triangles(scene, box, 12, colours);
    }
    const vxl_grid long_grid = unit_grid(84, 13, 13);
    vxl_voxels *band =
        volume_with(context, scene, &long_grid, (vxl_shape_options){.channels = DISTANCE, .band = 5});
    for (uint32_t x = 46; x < 84; x++)
        assert_colour(vxl_voxels_cell(band, VXL_CHANNEL_COLOUR, x, 6, 6), x < 68 ? 255 : 0, x < 68 ? 0 : 255,
                      0, 0);
    vxl_voxels_destroy(band);
    vxl_scene_destroy(scene);
}

TEST(threads_memory_and_devices_change_no_bit) {
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, 70);
    vxl_context *other = context_on("cpu:baseline", 1, VXL_MIN_MEMORY);
    const vxl_shape_options shape = {.channels = DISTANCE | COVERAGE};
    vxl_voxels *volumes[2] = {volume_with(context, scene, &grid, shape),
                              volume_with(other, scene, &grid, shape)};
    for (uint32_t channel = VXL_CHANNEL_COVERAGE; channel <= VXL_CHANNEL_DISTANCE; channel++) {
        const field found[2] = {field_of(volumes[0], &grid, channel), field_of(volumes[1], &grid, channel)};
        assert_memory_equal(found[0].values, found[1].values,
                            index_in(found, grid.size[0], 0, 0) * sizeof(float));
        free_field(found[0]);
        free_field(found[1]);
    }
    vxl_voxels_destroy(volumes[0]);
    vxl_voxels_destroy(volumes[1]);
    vxl_context_destroy(other);
    vxl_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_that_touch_and_overlap_have_the_fields_of_their_union),
        cmocka_unit_test(snapping_opens_no_crack_between_bodies_that_touch),
        cmocka_unit_test(fields_are_right_across_chunks_and_in_large_leaves),
        cmocka_unit_test(what_one_ball_buries_of_another_is_no_surface),
        cmocka_unit_test(coverage_sums_to_the_volume_of_a_ball_at_any_size),
        cmocka_unit_test(a_sheet_has_no_inside_and_is_buried_by_a_body),
        cmocka_unit_test(a_cavity_is_outside_unless_the_solid_is_enclosed),
        cmocka_unit_test(sheets_that_cross_bound_what_they_enclose),
        cmocka_unit_test(the_sign_is_the_solids_and_the_field_has_no_jump),
        cmocka_unit_test(surface_voxels_keep_their_values_and_the_band_takes_the_nearest),
        cmocka_unit_test(threads_memory_and_devices_change_no_bit)};
    return RUN_TESTS(tests);
}
