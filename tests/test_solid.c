/* Solids on each device: their three kinds, their colours and their storage. */
#include "support/bodies.h"

static const uint8_t red[3] = {255, 0, 0};
static const uint8_t blue[3] = {0, 0, 255};

/* Moves the body's triangles into the scene, in this colour. */
static void add_in_colour(vxl_scene *scene, body *own, const uint8_t rgb[3]) {
    uint8_t *colours = allocate(9, own->count);
    for (size_t i = 0; i < 9 * own->count; i++)
        colours[i] = rgb[i % 3];
    add_triangles(scene, own->at, own->count, colours);
    free(colours);
    free(own->at);
    *own = (body){0};
}

static uint64_t voxels_in(const vxl_scene *scene, const vxl_grid *grid, vxl_solid solid) {
    vxl_octree *octree = shaped_octree(context, scene, grid, 0, solid);
    const uint64_t voxels = info_of(octree).voxels;
    vxl_octree_destroy(octree);
    return voxels;
}

TEST(a_solid_is_its_surface_as_it_was_and_the_centres) {
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, 100);
    for (uint32_t flags = 0; flags <= VXL_SHAPE_THIN; flags++) {
        vxl_octree *surface = shaped_octree(context, scene, &grid, flags, VXL_SOLID_NONE);
        vxl_octree *centres = shaped_octree(context, scene, &grid, flags, VXL_SOLID_CENTRES);
        vxl_octree *solid = shaped_octree(context, scene, &grid, flags, VXL_SOLID_FILLED);
        FOR_EACH_CELL(grid.size) {
            const uint32_t own = vxl_octree_cell(surface, x, y, z);
            const uint32_t inner = vxl_octree_cell(centres, x, y, z);
            if (vxl_octree_cell(solid, x, y, z) != (own ? own : inner) || (own && inner && own != inner))
                fail_msg("%u %u %u differs", x, y, z);
        }
        assert_true(info_of(solid).voxels > 2 * info_of(surface).voxels);
        vxl_octree_destroy(surface);
        vxl_octree_destroy(centres);
        vxl_octree_destroy(solid);
    }
    vxl_scene_destroy(scene);
}

/* Adds a wall. Numbers 0 to 5 close the grid's sides, and the others cross it at random. */
static void add_wall(body *own, const vxl_grid *grid, uint32_t number, bool is_halved) {
    const uint32_t across = number % 3;
    float low[3] = {0};
    float high[3] = {(float)grid->size[0], (float)grid->size[1], (float)grid->size[2]};
    const double last = high[across] - 3.3;
    low[across] = (float)(number < 3 ? 1.3 : number < 6 ? last : random_between(0, last));
    high[across] = low[across] + (float)random_between(0.2, 2);
    high[(across + 1) % 3] /= is_halved ? 2 : 1;
    add_box(own, low, high);
}

static void assert_fills_all_but(const vxl_octree *octree, const vxl_grid *grid, const bool *left_out) {
    FOR_EACH_CELL(grid->size) {
        if (*left_out++ == !!vxl_octree_cell(octree, x, y, z))
            fail_msg("%u %u %u differs", x, y, z);
    }
}

/* Walls at random make rooms of every size, across chunks and around empty cubes. */
TEST(enclosed_is_what_a_flood_does_not_reach) {
    uint64_t cavities = 0;
    seed_random(1);
    for (uint32_t round = 0; round < 8; round++) {
        const uint32_t side = round == 0 ? 260 : round % 2 ? 135 : 30;
        const vxl_grid grid = unit_grid(side, side - 2, round == 0 ? 200 : side - 5);
        body own = {0};
        for (uint32_t wall = 0; wall < (round == 0 ? 6 : 14); wall++)
            add_wall(&own, &grid, wall, round > 0 && random_below(6) == 0);
        vxl_octree *solid = shaped_body(&own, &grid, round % 3 == 2, VXL_SOLID_FILLED);
        vxl_octree *enclosed = shaped_body(&own, &grid, round % 3 == 2, VXL_SOLID_ENCLOSED);
        bool *reached = reached_from_outside(solid);
        assert_fills_all_but(enclosed, &grid, reached);
        cavities += info_of(enclosed).voxels - info_of(solid).voxels;
        free(reached);
        vxl_octree_destroy(solid);
        vxl_octree_destroy(enclosed);
        free(own.at);
    }
    assert_true(cavities > 10000000);
}

/* Returns a room from 0 to `side`, whose walls are a tenth of that thick. */
static vxl_scene *room_of_slabs(float side, int walls) {
    body own = {0};
    for (int wall = 0; wall < walls; wall++) {
        float box[2][3] = {{0, 0, 0}, {side, side, side}};
        box[wall / 3 == 0][wall % 3] = wall < 3 ? side / 10 : side - side / 10;
        add_box(&own, box[0], box[1]);
    }
    vxl_scene *scene = scene_of(own.at, own.count);
    free(own.at);
    return scene;
}

TEST(a_room_stays_enclosed_where_bounds_cut_it_open) {
    for (int i = 0; i < 8; i++) {
        const float side = i % 4 < 2 ? 100 : 1000;
        const bool is_closed = i % 2;
        vxl_scene *scene = room_of_slabs(side, is_closed ? 6 : 5);
        const triangle stray = {{{0, 1e9F, -1e9F}, {640, 1e9F, -1e9F}, {0, 2e9F, -1e9F}}};
        if (i >= 4)
            add_triangles(scene, &stray, 1, NULL);
        vxl_grid grid = unit_grid(side < 500 ? 30 : 130, 20, 25);
        grid.origin[0] = -10;
        grid.origin[1] = grid.origin[2] = side / 2;
        const uint64_t wall = (uint64_t)side / 10 * 500;
        assert_int_equal(voxels_in(scene, &grid, VXL_SOLID_FILLED), wall);
        assert_int_equal(voxels_in(scene, &grid, VXL_SOLID_ENCLOSED),
                         is_closed ? (grid.size[0] - 10) * 500 : wall);
        vxl_scene_destroy(scene);
    }
}

TEST(an_interior_has_the_colour_of_its_own_part) {
    vxl_scene *scene = empty_scene();
    body own = {0};
    add_box(&own, (float[]){0, 0, 0}, (float[]){197.3F, 200, 200});
    add_in_colour(scene, &own, red);
    add_box(&own, (float[]){199, 0, 0}, (float[]){230, 200, 200});
    add_in_colour(scene, &own, blue);
    const vxl_grid grid = unit_grid(230, 200, 200);
    vxl_octree *solid = shaped_octree(context, scene, &grid, 0, VXL_SOLID_FILLED);
    assert_int_equal(info_of(solid).voxels, 229 * 200 * 200);
    FOR_EACH_CELL(grid.size) {
        if (x != 198 && (y + z) % 7 == 0)
            assert_colour(vxl_octree_cell(solid, x, y, z), x < 198 ? 255 : 0, 0, x < 198 ? 0 : 255, 0);
    }
    vxl_octree_destroy(solid);

    vxl_grid within = unit_grid(70, 5, 5);
    within.origin[0] = within.origin[1] = within.origin[2] = 60;
    solid = shaped_octree(context, scene, &within, 0, VXL_SOLID_FILLED);
    FOR_EACH_CELL(within.size) {
        assert_colour(vxl_octree_cell(solid, x, y, z), 255, 0, 0, 0);
    }
    vxl_octree_destroy(solid);
    vxl_scene_destroy(scene);
}

TEST(cut_outs_do_not_open_a_solid_but_an_invisible_part_adds_none) {
    static const uint8_t texels[2][4] = {{0, 255, 0, 255}, {255, 0, 0, 0}};
    vxl_scene *scene = empty_scene();
    const vxl_texture_desc image = {sizeof image, 4, 2, 1, texels, .alpha_mode = VXL_ALPHA_CUT_OUT};
    uint32_t texture = 0;
    assert_ok(vxl_scene_add_texture(context, scene, &image, &texture));
    triangle faces[12];
    float uvs[36][2];
    box_triangles((float[]){0, 0, 0}, (float[]){130, 130, 130}, faces);
    for (int i = 0; i < 36; i++)
        uvs[i][0] = uvs[i][1] = i < 6 ? 0.25F : 0.75F;
    vxl_mesh_desc mesh = {sizeof mesh, 36, 12, texture, .positions = {faces}, .uvs = {uvs}};
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    box_triangles((float[]){132, 0, 0}, (float[]){140, 8, 8}, faces);
    mesh = (vxl_mesh_desc){sizeof mesh, 36, 12, .positions = {faces}, .transparency = 1};
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));

    const vxl_grid grid = unit_grid(140, 130, 130);
    for (vxl_solid kind = VXL_SOLID_FILLED; kind <= VXL_SOLID_ENCLOSED; kind++) {
        vxl_octree *solid = shaped_octree(context, scene, &grid, 0, kind);
        assert_int_equal(info_of(solid).voxels, 130 * 130 * 130);
        for (uint32_t i = 0; i < 130; i++)
            assert_colour(vxl_octree_cell(solid, i, i, 129 - i), 0, 255, 0, 0);
        vxl_octree_destroy(solid);
    }
    vxl_scene_destroy(scene);
}

TEST(a_mirrored_instance_is_no_cavity) {
    static const double transforms[2][12] = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0},
                                             {-0.5, 0, 0, 6, 0, 0.5, 0, 2, 0, 0, 0.5, 2}};
    triangle faces[12];
    box_triangles((float[]){0, 0, 0}, (float[]){8, 8, 8}, faces);
    const vxl_mesh_desc mesh = {sizeof mesh,        36, 12, .positions = {faces}, .transforms = transforms[0],
                                .instance_count = 2};
    vxl_scene *scene = empty_scene();
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    vxl_grid grid = unit_grid(8, 8, 8);
    assert_int_equal(voxels_in(scene, &grid, VXL_SOLID_CENTRES), 512);
    grid.margin[0] = 1;
    grid.margin[2] = 3;
    for (vxl_solid kind = VXL_SOLID_FILLED; kind <= VXL_SOLID_ENCLOSED; kind++)
        assert_int_equal(voxels_in(scene, &grid, kind), 6 * 8 * 2);
    vxl_scene_destroy(scene);
}

TEST(its_nodes_follow_its_surface_and_no_limit_changes_them) {
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, 200);
    vxl_context *limited = limited_context(1 << 19, 0);
    vxl_context *many = context_on("cpu", 7, 0);
    vxl_octree *surface = octree_of(context, scene, &grid);
    for (vxl_solid kind = VXL_SOLID_FILLED; kind <= VXL_SOLID_ENCLOSED; kind++) {
        vxl_octree *solid = shaped_octree(context, scene, &grid, 0, kind);
        assert_true(info_of(solid).node_count < info_of(surface).node_count * 5 / 4);
        vxl_octree *other = shaped_octree(limited, scene, &grid, 0, kind);
        assert_same_nodes(solid, other);
        vxl_octree_destroy(other);

        other = shaped_octree(many, scene, &grid, 0, kind);
        const vxl_comparison found = compared(solid, other);
        assert_true(found.only_a == 0 && found.only_b == 0 && found.mean_colour_difference < 1);
        vxl_octree_destroy(other);
        vxl_octree_destroy(solid);
    }
    vxl_octree_destroy(surface);
    vxl_context_destroy(many);
    vxl_context_destroy(limited);
    vxl_scene_destroy(scene);
}

TEST(its_list_can_be_read_from_anywhere) {
    vxl_scene *scene = box_scene((float[]){0, 0, 0}, (float[]){256, 256, 256});
    const vxl_grid grid = unit_grid(256, 256, 256);
    vxl_shape_options shape = {sizeof shape, .solid = VXL_SOLID_FILLED};
    vxl_voxels *list = NULL;
    assert_ok(vxl_voxelize(context, scene, &grid, &shape, &list));
    assert_int_equal(vxl_voxels_count(list), 1 << 24);
    vxl_voxel read[700];
    for (uint64_t first = 0; first < 1 << 24; first += 1198367) {
        const uint64_t count = vxl_voxels_read(list, first, COUNT_OF(read), read);
        assert_int_equal(count, first + COUNT_OF(read) < 1 << 24 ? COUNT_OF(read) : (1 << 24) - first);
        for (uint64_t i = 0; i < count; i++) {
            assert_int_equal(morton_code(read[i].x, read[i].y, read[i].z), first + i);
            assert_colour(read[i].colour, 200, 200, 200, 0);
        }
    }
    vxl_voxels_destroy(list);
    shape.solid = VXL_SOLID_ENCLOSED + 1;
    assert_fails(vxl_voxelize(context, scene, &grid, &shape, &list), VXL_ERROR_ARGUMENT, "vxl_shape_options");
    vxl_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_solid_is_its_surface_as_it_was_and_the_centres),
        cmocka_unit_test(enclosed_is_what_a_flood_does_not_reach),
        cmocka_unit_test(a_room_stays_enclosed_where_bounds_cut_it_open),
        cmocka_unit_test(an_interior_has_the_colour_of_its_own_part),
        cmocka_unit_test(cut_outs_do_not_open_a_solid_but_an_invisible_part_adds_none),
        cmocka_unit_test(a_mirrored_instance_is_no_cavity),
        cmocka_unit_test(its_nodes_follow_its_surface_and_no_limit_changes_them),
        cmocka_unit_test(its_list_can_be_read_from_anywhere)};
    return RUN_TESTS(tests);
}
