/* The viewer's flat pictures, against the library's ray cast. */
#include "support/studio.h"

#include <notice.h>
#include <pick.h>
#include <srgb.h>

#define GREEN 0x7F00FF00U
#define GREY 0x808080U

static view flat_view(viewpoint side) {
    view how = default_view();
    how.camera = camera_from(side);
    how.flat = true;
    how.background = GREY;
    return how;
}

static view view_from_inside(void) {
    view how = flat_view(VIEW_ISO);
    for (int axis = 0; axis < 3; axis++)
        how.camera.target.raw[axis] = (float)random_between(0.1, 0.9) * (float)shown.info.size[axis];
    how.camera.distance = 0.5F;
    camera_turn(&how.camera, (float)random_between(-3, 3), (float)random_between(-1.5, 0.5), false);
    return how;
}

/* Floats and doubles may disagree where a ray grazes an edge. Returns how many rays found a voxel. */
static int assert_pixels_are_hits(view how, int most_wrong) {
    const photo *taken = photograph(&how);
    int hits = 0;
    int wrong = 0;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const picked cast = pick(&how, &shown, WIDTH, HEIGHT, x + 0.5, y + 0.5);
            hits += cast.found;
            wrong += taken->at[y][x] != (cast.found ? cast.values.of[VXL_CHANNEL_COLOUR] & 0xFFFFFF : GREY);
            if (cast.found)
                assert_int_equal(
                    cast.values.of[VXL_CHANNEL_COLOUR],
                    vxl_octree_cell(document_tree(&shown)->octree, cast.cell[0], cast.cell[1], cast.cell[2]));
        }
    }
    assert_in_range(wrong, 0, most_wrong);
    return hits;
}

static void assert_all_sides(void) {
    for (viewpoint side = VIEW_X; side <= VIEW_ISO; side++)
        assert_in_range(assert_pixels_are_hits(flat_view(side), 3), WIDTH * HEIGHT / 10,
                        WIDTH * HEIGHT * 2 / 3);
}

static void show_the_demo(uint32_t height) {
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, height);
    put_on_show(octree_of(context, scene, &grid), NULL);
    vxl_scene_destroy(scene);
}

TEST(every_level_of_a_model_from_every_side) {
    show_the_demo(150);
    for (uint32_t level = shown.info.levels; level >= 2; level -= 2) {
        assert_true(document_show_level(&shown, level));
        for (viewpoint side = VIEW_X; side <= VIEW_ISO; side++)
            assert_true(assert_pixels_are_hits(flat_view(side), 3) > WIDTH * HEIGHT / 10);
    }
}

TEST(coarse_leaves_and_shared_subtrees_from_outside_and_inside) {
    seed_random(1);
    for (uint32_t levels = 1; levels <= 9; levels += 2) {
        put_on_show(random_tree(levels, 9, 0.4, false), NULL);
        assert_all_sides();
        int hits = 0;
        for (int round = 0; round < 4; round++)
            hits += assert_pixels_are_hits(view_from_inside(), 8);
        assert_true(hits > WIDTH * HEIGHT / 10);
    }
}

TEST(a_cut_shows_what_lies_behind_it) {
    seed_random(2);
    put_on_show(random_tree(5, 9, 0.6, false), NULL);
    for (int round = 0; round < 24; round++) {
        view how = round % 4 == 0 ? view_from_inside() : flat_view((viewpoint)random_below(4));
        how.cut = (cutting_plane){round % 3, (int)random_below(33), round % 2};
        assert_true(document_show_level(&shown, 4 + random_below(2)));
        assert_pixels_are_hits(how, 8);
    }
    put_on_show(tree_of(3, (uint32_t[8]){RED, GREEN}, 1), NULL);
    view how = flat_view(VIEW_X);
    assert_int_equal(colour_at(photograph(&how), &how, 0, (vec3s){{0, 2, 2}}), GREEN & 0xFFFFFF);
    how.cut = (cutting_plane){0, 3, true};
    assert_int_equal(colour_at(photograph(&how), &how, 0, (vec3s){{0, 2, 2}}), RED & 0xFFFFFF);
    assert_int_equal(pick(&how, &shown, WIDTH, HEIGHT, WIDTH * 0.6, HEIGHT * 0.7).cell[0], 2);
}

TEST(a_tree_may_span_bindings_and_is_shown_coarser_beyond_them) {
    const node_buffers limits = drawer.nodes;
    release_nodes(&drawer.nodes);
    drawer.nodes = (node_buffers){.bits = 13, .most = 5};
    show_the_demo(51);
    assert_all_sides();
    assert_true(drawer.nodes.count == 5 && !shown.coarse.octree);
    show_the_demo(200);
    assert_all_sides();
    assert_int_equal(shown.level.levels, 6);
    assert_non_null(strstr(last_notice(), "so this is level 6"));
    drawer.nodes.bits = limits.bits;
    drawer.nodes.most = limits.most;
}

/* The ray is cast again from just past each cell that it finds. */
static void blend_along(ray sight, double light[3]) {
    const double direction[3] = {sight.direction.x, sight.direction.y, sight.direction.z};
    double origin[3] = {sight.origin.x, sight.origin.y, sight.origin.z};
    double passing = 1;
    uint32_t before = 0;
    for (vxl_hit hit; passing > 0 && vxl_octree_raycast(shown.finest.octree, origin, direction, &hit);) {
        const double opacity =
            hit.colour == before && hit.distance == 0 ? 0 : channel_of(hit.colour, 3) / 127.0;
        double exit = INFINITY;
        for (int k = 0; k < 3; k++) {
            light[k] += passing * opacity * vxl_srgb_to_linear(channel_of(hit.colour, k) / 255.0);
            exit = fmin(exit, fabs((hit.cell[k] + (direction[k] >= 0) - origin[k]) / direction[k]));
        }
        for (int k = 0; k < 3; k++)
            origin[k] += (exit + 1e-9) * direction[k];
        passing *= 1 - opacity;
        before = hit.colour;
    }
    for (int k = 0; k < 3; k++)
        light[k] += passing * vxl_srgb_to_linear(channel_of(GREY, k) / 255.0);
}

TEST(translucent_voxels_blend_front_to_back) {
    seed_random(3);
    put_on_show(random_tree(4, 9, 0.5, true), NULL);
    for (viewpoint side = VIEW_X; side <= VIEW_ISO + 1; side++) {
        view how = side <= VIEW_ISO ? flat_view(side) : view_from_inside();
        const photo *taken = photograph(&how);
        const frustum eye = camera_frustum(&how.camera, shown.extent, (float)WIDTH / HEIGHT);
        int wrong = 0;
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            const int x = i % WIDTH;
            const int y = i / WIDTH;
            double light[3] = {0};
            blend_along(
                frustum_ray(&eye, (float)(2 * x + 1 - WIDTH) / WIDTH, (float)(HEIGHT - 2 * y - 1) / HEIGHT),
                light);
            for (int k = 0; k < 3; k++)
                wrong += abs(channel_of(taken->at[y][x], k) - vxl_linear_to_srgb_byte(light[k])) > 1;
        }
        assert_in_range(wrong, 0, 12);
    }
}

TEST(a_leaf_without_alpha_is_opaque) {
    put_on_show(tree_of(1, (uint32_t[8]){0x0000FF}, 1), NULL);
    assert_true(assert_pixels_are_hits(flat_view(VIEW_Z), 0) > 0);
}

TEST(the_far_corner_of_the_largest_tree_is_sharp) {
    uint32_t nodes[16][8] = {[15] = {RED, GREEN, GREEN, RED, GREEN, RED, RED, GREEN}};
    for (int level = 0; level < 15; level++)
        nodes[level][7] = TO(level + 1);
    put_on_show(tree_of(16, (uint32_t *)nodes, 16), NULL);
    view how = flat_view(VIEW_ISO);
    how.camera.follows_frame = false;
    how.camera.target = glms_vec3_broadcast(65535);
    how.camera.distance = 7;
    assert_true(assert_pixels_are_hits(how, 80) > WIDTH * HEIGHT / 5);
}

static void show_a_row_along_z(uint32_t levels) {
    uint32_t nodes[16][8] = {{0}};
    for (uint32_t level = 0; level + 1 < levels; level++)
        nodes[level][0] = nodes[level][4] = TO(level + 1);
    nodes[levels - 1][0] = nodes[levels - 1][4] = RED;
    put_on_show(tree_of(levels, (uint32_t *)nodes, levels), NULL);
}

TEST(rays_that_skim_for_too_long_invent_nothing_and_get_a_warning) {
    view how = flat_view(VIEW_Z);
    how.camera.follows_frame = false;
    how.camera.distance = 100;
    for (uint32_t levels = 12; levels <= 16; levels += 4) {
        show_a_row_along_z(levels);
        forget_notice();
        assert_true(assert_pixels_are_hits(how, 0) > 0);
        assert_int_equal(strstr(last_notice(), "gave up") != NULL, levels == 16);
    }
}

TEST(a_few_cells_in_a_vast_volume_are_framed) {
    uint32_t nodes[16][8] = {[15] = {RED, GREEN}};
    for (int level = 0; level < 15; level++)
        nodes[level][level < 5 ? 0 : 3] = TO(level + 1);
    put_on_show(tree_of(16, (uint32_t *)nodes, 16), NULL);
    assert_true(assert_pixels_are_hits(flat_view(VIEW_ISO), 8) > WIDTH * HEIGHT / 5);
}

TEST(an_overlay_is_depth_correct_beyond_its_wipe) {
    /* A slab of model lies between a voxel block at the back and one in front. */
    put_on_show(tree_of(3, (uint32_t[8]){[0] = RED, [5] = GREEN}, 1),
                box_scene((float[]){0, 1, 4.5F}, (float[]){8, 3, 5}));
    view how = flat_view(VIEW_Z);
    how.overlaid = true;
    how.wipe = 0;
    const photo *taken = photograph(&how);
    assert_int_equal(colour_at(taken, &how, 0, (vec3s){{2, 2, 0}}), 0xC8C8C8);
    assert_int_equal(colour_at(taken, &how, 0, (vec3s){{2, 3.5F, 0}}), RED & 0xFFFFFF);
    assert_int_equal(colour_at(taken, &how, 0, (vec3s){{5, 2, 0}}), GREEN & 0xFFFFFF);
    how.wipe = 2.0F / 3;
    taken = photograph(&how);
    assert_int_equal(colour_at(taken, &how, 0, (vec3s){{2, 3.5F, 0}}), GREY);
    assert_int_equal(colour_at(taken, &how, 0, (vec3s){{5, 2, 0}}), 0xC8C8C8);
    assert_int_equal(colour_at(taken, &how, 0, (vec3s){{7, 2, 0}}), GREEN & 0xFFFFFF);
}

TEST(voxels_cover_a_model_whose_faces_lie_in_theirs) {
    put_on_show(tree_of(8, (uint32_t[8]){RED}, 1), box_scene((float[]){0, 0, 0}, (float[]){128, 128, 128}));
    view how = flat_view(VIEW_ISO);
    how.overlaid = true;
    how.wipe = 0;
    assert_true(assert_pixels_are_hits(how, 3) > WIDTH * HEIGHT / 5);
}

TEST(the_model_has_the_colours_of_its_voxels) {
    for (uint32_t wrap = 0; wrap < 3; wrap++) {
        vxl_scene *scene = empty_scene();
        const vxl_texture_desc image = {sizeof image, 3, 2, 2,
                                        (uint8_t[]){255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255}};
        vxl_mesh_desc mesh = {.struct_size = sizeof mesh,
                              .vertex_count = 4,
                              .triangle_count = 2,
                              .positions = {(float[]){0, 0, 0.5F, 48, 0, 0.5F, 48, 48, 0.5F, 0, 48, 0.5F}},
                              .indices = {(uint32_t[]){0, 1, 2, 0, 2, 3}},
                              .uvs = {(float[]){-1, -1, 2, -1, 2, 2, -1, 2}},
                              .colours = {(float[]){1, 0.2F, 1, 0.2F, 1, 1, 0.2F, 1, 0.3F, 1, 0.2F, 0.3F}},
                              .colour = (float[]){0.9F, 0.7F, 0.5F},
                              .wrap_u = wrap,
                              .wrap_v = (wrap + 1) % 3};
        assert_ok(vxl_scene_add_texture(context, scene, &image, &mesh.texture));
        assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
        const vxl_grid grid = unit_grid(48, 48, 1);
        put_on_show(octree_of(context, scene, &grid), scene);
        view how = flat_view(VIEW_Z);
        const photo *taken = photograph(&how);
        for (uint32_t texel = 0; texel < 36; texel++) {
            const uint32_t x = 4 + texel % 6 * 8;
            const uint32_t y = 4 + texel / 6 * 8;
            const uint32_t drawn = colour_at(taken, &how, 0, (vec3s){{(float)x + 0.5F, (float)y + 0.5F, 0}});
            assert_colour(vxl_octree_cell(shown.finest.octree, x, y, 0), channel_of(drawn, 0),
                          channel_of(drawn, 1), channel_of(drawn, 2), 3);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_level_of_a_model_from_every_side),
        cmocka_unit_test(coarse_leaves_and_shared_subtrees_from_outside_and_inside),
        cmocka_unit_test(a_cut_shows_what_lies_behind_it),
        cmocka_unit_test(a_tree_may_span_bindings_and_is_shown_coarser_beyond_them),
        cmocka_unit_test(translucent_voxels_blend_front_to_back),
        cmocka_unit_test(a_leaf_without_alpha_is_opaque),
        cmocka_unit_test(the_far_corner_of_the_largest_tree_is_sharp),
        cmocka_unit_test(rays_that_skim_for_too_long_invent_nothing_and_get_a_warning),
        cmocka_unit_test(a_few_cells_in_a_vast_volume_are_framed),
        cmocka_unit_test(the_model_has_the_colours_of_its_voxels),
        cmocka_unit_test(an_overlay_is_depth_correct_beyond_its_wipe),
        cmocka_unit_test(voxels_cover_a_model_whose_faces_lie_in_theirs),
    };
    return RUN_IN_STUDIO(tests);
}
