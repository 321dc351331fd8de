/* A resident scene that moves has the cells that the CPU gives an equal scene. */
#include "support/frames.h"

#include <float.h>
#include <strict_gl.h>

static void scatter_instances(moving_mesh *mesh, double reach) {
    for (uint32_t i = 0; i < mesh->instance_count; i++)
        place(mesh->transforms[i], random_between(0.7, 1.3), random_between(0, 6),
              random_between(-reach, reach), random_between(-reach, reach), random_between(-reach, reach));
}

static void shake_vertices(moving_mesh *mesh, uint32_t first, uint32_t count) {
    for (uint32_t i = 3 * first; i < 3 * (first + count); i++)
        mesh->positions[i / 3][i % 3] += (float)random_between(-1.5, 1.5);
}

static moving_mesh *add_moving_box(moving_model *model, float low, float high) {
    triangle box[12];
    box_triangles((float[]){low, low, low}, (float[]){high, high, high}, box);
    return add_moving_mesh(model, box, COUNT_OF(box), 1);
}

TEST(each_kind_of_surface_moves_and_deforms) {
    for (surface_look look = ONE_COLOUR; look <= BLENDED; look++) {
        seed_random(look);
        moving_model model = {look, .grid = centred_grid(48)};
        add_moving_ball(&model, 9, 5, 2);
        add_moving_ball(&model, 6, 3, 3);
        make_resident(&model);
        for (uint32_t frame = 0; frame < 4; frame++) {
            model.shape_flags = frame % 2 ? VXL_SHAPE_THIN : 0;
            assert_true(submit_and_check(&model) > 500);
            assert_int_equal(header_of_result(&model).submission, frame + 1);
            moving_mesh *mesh = &model.meshes[frame % 2];
            scatter_instances(mesh, 20);
            shake_vertices(mesh, 0, mesh->vertex_count);
            send_transforms(&model);
            send_positions(&model);
        }
        free_model(&model);
    }
}

TEST(the_grid_may_mirror_and_rotate_the_model_anew_in_every_frame) {
    seed_random(11);
    moving_model model = {VERTEX_COLOURS, .grid = centred_grid(40), .channels = 1 << VXL_CHANNEL_NORMAL};
    /* They lie apart. A ball could cancel the normals on the box's edge, where two equal fragments tie. */
    scatter_instances(add_moving_ball(&model, 7, 4, 3), 4);
    add_moving_box(&model, 10, 16);
    make_resident(&model);
    model.colour_mode = VXL_COLOUR_MEAN;
    for (uint32_t frame = 0; frame < 4; frame++) {
        model.grid.mirror = frame;
        model.grid.rotate[frame % 3] = frame < 2 ? 90 : random_between(0, 360);
        assert_true(submit_and_check(&model) > 500);
    }
    free_model(&model);
}

TEST(the_colour_mode_and_the_channels_may_change_in_every_frame) {
    seed_random(7);
    moving_model model = {VERTEX_COLOURS, .grid = centred_grid(32)};
    moving_mesh *smooth = add_moving_ball(&model, 9, 5, 1);
    smooth->normals = memcpy(allocate(smooth->vertex_count, sizeof *smooth->normals), smooth->positions,
                             smooth->vertex_count * sizeof *smooth->normals);
    moving_mesh *lamp = add_moving_ball(&model, 5, 3, 2);
    lamp->metallic = lamp->emission[1] = 0.5F;
    make_resident(&model);
    const vxl_gl_positions normals = {sizeof normals, .vertex_count = smooth->vertex_count,
                                      .data = smooth->normals};
    for (uint32_t frame = 0; frame < 6; frame++) {
        model.colour_mode = frame % 2 ? VXL_COLOUR_MEAN : VXL_COLOUR_SEEN;
        model.channels = (uint32_t[]){15, 0, 3}[frame % 3] << VXL_CHANNEL_NORMAL;
        assert_true(submit_and_check(&model) > 500);
        scatter_instances(lamp, 8);
        for (uint32_t vertex = 0; vertex < smooth->vertex_count; vertex++)
            smooth->normals[vertex][1] += 0.5F;
        send_transforms(&model);
        assert_ok(vxl_gl_scene_set_normals(context, model.gl, model.resident, 0, &normals));
    }
    assert_fails(vxl_gl_scene_set_normals(context, model.gl, model.resident, 1, &normals), VXL_ERROR_ARGUMENT,
                 "no normals");
    free_model(&model);
}

/* A face that lies between two cells fills the one behind it, so a mirror must not turn the box inside out.
 */
TEST(an_instance_is_mirrored_flattened_hidden_and_shown_again) {
    static const struct {
        affine transform;
        uint64_t voxels;
    } poses[] = {{{-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}, 6 * 6 * 6 - 4 * 4 * 4},
                 {{1, 0, 0, 0, 0, 0, 0, 0.5, 0, 0, 1, 0}, 6 * 6},
                 {{1, 0, 0, 0, 0, 0, 0, 0.5, 0, 0, 0, 0.5}, 0},
                 {{0}, 0},
                 {{0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0.5, 0.5}, 6 * 6 * 3 - 4 * 4}};
    seed_random(1);
    moving_model model = {VERTEX_COLOURS, .grid = centred_grid(20)};
    moving_mesh *box = add_moving_box(&model, 1, 7);
    memset(box->transforms[0], 0, sizeof(affine)); /* it is hidden when the scene is made */
    make_resident(&model);
    for (size_t i = 0; i < COUNT_OF(poses); i++) {
        memcpy(box->transforms[0], poses[i].transform, sizeof(affine));
        send_transforms(&model);
        assert_int_equal(submit_and_check(&model), poses[i].voxels);
    }
    free_model(&model);
}

TEST(only_the_named_instances_and_vertices_move) {
    enum { FIRST = 10, COUNT = 50, STRIDE = 5 };
    seed_random(2);
    moving_model model = {TEXTURED, .grid = centred_grid(48)};
    scatter_instances(add_moving_ball(&model, 7, 4, 2), 14);
    moving_mesh *mesh = add_moving_ball(&model, 8, 4, 3);
    scatter_instances(mesh, 14);
    make_resident(&model);
    place(mesh->transforms[1], 1.5, 1, 3, 2, 1);
    assert_ok(vxl_gl_scene_set_transforms(context, model.gl, model.resident, 3, 1, mesh->transforms[1]));
    shake_vertices(mesh, FIRST, COUNT);
    float *strided = calloc((COUNT - 1) * STRIDE + 3, sizeof(float)); /* it ends with the last position */
    assert_non_null(strided);
    for (size_t i = 0; i < COUNT; i++)
        memcpy(strided + i * STRIDE, mesh->positions[FIRST + i], sizeof *mesh->positions);
    const vxl_gl_positions positions = {sizeof positions, FIRST, COUNT, STRIDE * sizeof(float), strided};
    assert_ok(vxl_gl_scene_set_positions(context, model.gl, model.resident, 1, &positions));
    free(strided);
    assert_true(submit_and_check(&model) > 2000);
    free_model(&model);
}

/* The strict layer complains of any barrier that is missing, and this test places none. */
TEST(positions_come_from_a_buffer_that_a_shader_has_just_written) {
    enum { FIRST = 7, COUNT = 100 };
    const GLchar *source = "#version 450\n"
                           "layout(local_size_x = 1) in;\n"
                           "layout(std430, binding = 0) buffer Vertices { vec4 vertices[]; };\n"
                           "void main() { vertices[gl_GlobalInvocationID.x].yzw *= vec3(0.5, 2, 1); }";
    seed_random(3);
    moving_model model = {VERTEX_COLOURS, .grid = centred_grid(48)};
    moving_mesh *mesh = add_moving_ball(&model, 5, 4, 1);
    make_resident(&model);
    float vertices[COUNT][4] = {{0}};
    for (size_t i = 0; i < COUNT; i++)
        memcpy(&vertices[i][1], mesh->positions[FIRST + i], sizeof *mesh->positions);
    vxl_gl_positions positions = {sizeof positions, FIRST, COUNT, sizeof *vertices, .offset = sizeof(float)};
    glCreateBuffers(1, &positions.buffer);
    glNamedBufferStorage(positions.buffer, sizeof vertices, vertices, 0);
    const GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source);
    glUseProgram(program);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, positions.buffer);
    for (int frame = 0; frame < 2; frame++) {
        glDispatchCompute(COUNT, 1, 1);
        assert_ok(vxl_gl_scene_set_positions(context, model.gl, model.resident, 0, &positions));
        for (size_t i = FIRST; i < FIRST + COUNT; i++) {
            mesh->positions[i][0] /= 2;
            mesh->positions[i][1] *= 2;
        }
        assert_true(submit_and_check(&model) > 300);
    }
    /* What the shader writes from now on does not reach the scene. */
    glDispatchCompute(COUNT, 1, 1);
    send_transforms(&model);
    glDispatchCompute(COUNT, 1, 1);
    submit_and_check(&model);
    glUseProgram(0);
    glDeleteProgram(program);
    glDeleteBuffers(1, &positions.buffer);
    free_model(&model);
}

TEST(a_mesh_may_start_without_positions) {
    seed_random(4);
    moving_model model = {TEXTURED, .grid = centred_grid(90)};
    moving_mesh *mesh = add_moving_ball(&model, 35, 6, 1);
    float(*positions)[3] = mesh->positions;
    mesh->positions = allocate(mesh->vertex_count, sizeof *positions);
    make_resident(&model);
    assert_int_equal(submit_and_check(&model), 0);
    free(mesh->positions);
    mesh->positions = positions;
    send_positions(&model);
    assert_true(submit_and_check(&model) > 10000);
    free_model(&model);
}

TEST(triangles_that_are_not_finite_are_ignored_until_they_are) {
    static const float values[] = {NAN, INFINITY, -INFINITY};
    seed_random(5);
    moving_model model = {VERTEX_COLOURS, .grid = centred_grid(32)};
    moving_mesh *mesh = add_moving_ball(&model, 10, 4, 1);
    mesh->positions[0][0] = NAN; /* the scene puts this triangle last */
    make_resident(&model);
    mesh->positions[0][0] = 1;
    send_positions(&model);
    uint64_t voxels = submit_and_check(&model);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        for (size_t vertex = i * 4; vertex < mesh->vertex_count; vertex += 18)
            mesh->positions[vertex][i] = values[i];
        send_positions(&model);
        const uint64_t fewer = submit_and_check(&model);
        assert_in_range(fewer, 1, voxels - 1);
        voxels = fewer;
    }
    place(mesh->transforms[0], DBL_MAX, 1, 0, 0, 0);
    send_transforms(&model);
    assert_ok(submit_model(&model));
    assert_ok(vxl_gl_wait(context, model.gl, model.voxels));
    assert_int_equal(info_of_result(&model).voxels, 0);
    free_model(&model);
}

/* A face in a border is moved inside only if the model ends there. */
TEST(faces_in_the_grids_borders_follow_where_the_model_ends) {
    seed_random(6);
    moving_model model = {VERTEX_COLOURS, .grid = unit_grid(8, 8, 8)};
    moving_mesh *box = add_moving_box(&model, 0, 8);
    moving_mesh *speck = add_moving_box(&model, 0.25F, 0.75F);
    make_resident(&model);
    enum { SHELL = 8 * 8 * 8 - 6 * 6 * 6, SIDE = 6 * 6 };
    assert_int_equal(submit_and_check(&model), SHELL);
    for (int border = 0; border < 6; border++) {
        place(box->transforms[0], 1, 0, 0, 0, 0);
        box->transforms[0][border / 2 * 4 + 3] = border % 2 ? 8 : -8; /* it touches the grid from outside */
        send_transforms(&model);
        assert_int_equal(submit_and_check(&model), 1);
    }
    place(box->transforms[0], 1, 0, 0, 0, 0);
    for (uint32_t first = 0; first < box->vertex_count; first += 3) { /* now the faces point inwards */
        float corner[3];
        memcpy(corner, box->positions[first], sizeof corner);
        memcpy(box->positions[first], box->positions[first + 1], sizeof corner);
        memcpy(box->positions[first + 1], corner, sizeof corner);
    }
    send_positions(&model);
    for (int border = 0; border <= 6; border++) {
        place(speck->transforms[0], 1, 0, 0, 0, 0);
        if (border < 6)
            speck->transforms[0][border / 2 * 4 + 3] = border % 2 ? 20 : -20;
        send_transforms(&model);
        assert_int_equal(submit_and_check(&model), border < 6 ? SHELL - SIDE : SHELL);
    }
    free_model(&model);
}

TEST(a_ground_plane_may_reach_far_past_the_guard_band) {
    static const triangle ground[] = {{{{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}}},
                                      {{{-1, 0, -1}, {1, 0, 1}, {1, 0, -1}}}};
    for (surface_look look = ONE_COLOUR; look <= TEXTURED; look++) {
        seed_random(7);
        moving_model model = {look, .grid = centred_grid(40)};
        moving_mesh *plane = add_moving_mesh(&model, ground, COUNT_OF(ground), 1);
        add_moving_ball(&model, 8, 4, 1);
        make_resident(&model);
        for (int frame = 0; frame < 3; frame++) {
            place(plane->transforms[0], 1e5 * pow(100, frame), 0.4 * frame, 3, -4.25, 0);
            plane->transforms[0][4] = 0.1 * frame * plane->transforms[0][5]; /* a slope */
            send_transforms(&model);
            assert_true(submit_and_check(&model) > 40 * 40);
        }
        free_model(&model);
    }
}

/* Clipping makes four triangles of each of these, which is more than a batch holds. All but the first and the
 * last miss the grid, to keep the test quick. */
TEST(batches_are_halved_when_clipping_overfills_them) {
    enum { INSTANCES = (1 << 16) + 10 };
    static const triangle slope = {{{1e6F, 0, -1e6F}, {-1e6F, 1e6F, 0}, {0, -1e6F, 1e6F}}};
    moving_model model = {.grid = centred_grid(4)};
    moving_mesh *mesh = add_moving_mesh(&model, &slope, 1, INSTANCES);
    for (uint32_t i = 1; i + 1 < INSTANCES; i++)
        place(mesh->transforms[i], 1, 0, 98000, 0, 0);
    place(mesh->transforms[INSTANCES - 1], 1, 0, 3.5, 0, 0);
    make_resident(&model);
    assert_true(submit_and_check(&model) > 30);
    faults.passes = 0;
    assert_ok(submit_model(&model));
    const int of_several_batches = faults.passes;
    vxl_gl_voxels_destroy(model.gl, model.voxels);
    assert_ok(vxl_gl_voxels_create(context, model.gl, 0, &model.voxels));
    faults.passes = 0;
    faults.runs_nothing = true;
    assert_ok(submit_model(&model));
    faults.runs_nothing = false;
    assert_true(faults.passes < of_several_batches);
    free_model(&model);
}

TEST(a_scene_of_several_batches_moves) {
    for (surface_look look = ONE_COLOUR; look <= CUT_OUT; look += CUT_OUT) {
        seed_random(8);
        moving_model model = {look, .grid = centred_grid(40)};
        moving_mesh *mesh = add_moving_ball(&model, 9, 20, 6); /* a batch has at most 8,192 of its 9,120 */
        assert_ok(vxl_gl_create(context, load_with_small_buffers, &model.gl));
        make_resident(&model);
        for (int frame = 0; frame < 2; frame++) {
            scatter_instances(mesh, 12);
            send_transforms(&model);
            assert_true(submit_and_check(&model) > 3000);
        }
        free_model(&model);
    }
}

TEST(a_new_result_and_an_empty_scene_have_one_empty_block) {
    moving_model model = {.grid = centred_grid(2)};
    make_resident(&model);
    assert_true(poll_model(&model));
    assert_int_equal(wait_and_check(&model), 0);
    assert_int_equal(header_of_result(&model).submission, 0);
    assert_ok(vxl_gl_scene_set_transforms(context, model.gl, model.resident, 0, 0, NULL));
    model.grid = centred_grid(300);
    assert_int_equal(submit_and_check(&model), 0);
    assert_int_equal(header_of_result(&model).submission, 1);
    free_model(&model);
}

TEST(the_list_or_the_octree_may_be_left_out) {
    for (uint32_t i = 0; i < 6; i++) {
        seed_random(9);
        moving_model model = {i % 2 ? VERTEX_COLOURS : ONE_COLOUR, .grid = centred_grid(64),
                              .voxels_flags = 1 + i / 2};
        moving_mesh *mesh = add_moving_ball(&model, 3, 4, 1);
        make_resident(&model);
        static const double scales[] = {1, 9, 0};
        for (size_t frame = 0; frame < COUNT_OF(scales); frame++) {
            place(mesh->transforms[0], scales[frame], 0, 0, 0, 0);
            send_transforms(&model);
            assert_int_equal(submit_and_check(&model) > 0, scales[frame] > 0);
        }
        free_model(&model);
    }
}

TEST(the_grid_may_change_in_every_frame) {
    static const uint32_t sides[] = {1, 2, 3, 5, 65536, 17, 4, 1025, 1};
    seed_random(10);
    moving_model model = {VERTEX_COLOURS};
    moving_mesh *mesh = add_moving_ball(&model, 6, 4, 3);
    make_resident(&model);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const uint32_t side = sides[i];
        const double end = side / 2.0;
        model.grid = centred_grid(side);
        model.grid.up = i % 2 ? VXL_UP_Z : VXL_UP_Y;
        place(mesh->transforms[0], 0.05, 0, 0, 0, 0);
        place(mesh->transforms[1], 1, 1, end - 2, end - 2, end - 2);
        place(mesh->transforms[2], 1, 2, 2 - end, 2 - end, 2 - end);
        send_transforms(&model);
        assert_true(submit_and_check(&model) > 0);
    }
    model.grid = (vxl_grid){sizeof model.grid, {70, 9, 33}, {-7.1, -1.3, -4}, 0.17, .margin = {3, 0, 5}};
    assert_true(submit_and_check(&model) > 100);
    free_model(&model);
}

TEST(a_loaded_model_keeps_its_own_transforms_and_positions) {
    vxl_scene *scene = demo_scene();
    moving_model model = {TEXTURED, .grid = fitted_grid(scene, 50)};
    assert_ok(vxl_gl_create(context, eglGetProcAddress, &model.gl));
    assert_ok(vxl_gl_scene_create(context, model.gl, scene, &model.resident));
    assert_ok(vxl_gl_voxelize(context, model.gl, scene, &(vxl_grid){sizeof(vxl_grid), {9, 9, 9}, {0}, 1},
                              NULL, &model.voxels));
    vxl_scene_info info = {.struct_size = sizeof info};
    assert_ok(vxl_scene_get_info(context, scene, &info));
    for (uint64_t i = 0; i < info.instances; i++) {
        vxl_instance_info instance = {.struct_size = sizeof instance};
        vxl_mesh_desc mesh = {.struct_size = sizeof mesh};
        assert_ok(vxl_scene_get_instance(context, scene, i, &instance));
        assert_ok(vxl_scene_get_mesh(context, scene, instance.mesh, &mesh));
        const vxl_gl_positions positions = {sizeof positions, 0, mesh.vertex_count, mesh.positions.stride,
                                            mesh.positions.data};
        assert_ok(vxl_gl_scene_set_positions(context, model.gl, model.resident, instance.mesh, &positions));
        assert_ok(vxl_gl_scene_set_transforms(context, model.gl, model.resident, i, 1, instance.transform));
    }
    vxl_voxels *expected = expected_of_scene(&model, scene);
    vxl_scene_destroy(scene);
    assert_ok(submit_model(&model));
    assert_ok(vxl_gl_wait(context, model.gl, model.voxels));
    assert_buffers_hold(&model, expected);
    assert_int_equal(header_of_result(&model).submission, 2);
    vxl_voxels_destroy(expected);
    free_model(&model);
}

int main(void) {
    if (!open_headless_gl())
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_surface_moves_and_deforms),
        cmocka_unit_test(the_grid_may_mirror_and_rotate_the_model_anew_in_every_frame),
        cmocka_unit_test(the_colour_mode_and_the_channels_may_change_in_every_frame),
        cmocka_unit_test(an_instance_is_mirrored_flattened_hidden_and_shown_again),
        cmocka_unit_test(only_the_named_instances_and_vertices_move),
        cmocka_unit_test(positions_come_from_a_buffer_that_a_shader_has_just_written),
        cmocka_unit_test(a_mesh_may_start_without_positions),
        cmocka_unit_test(triangles_that_are_not_finite_are_ignored_until_they_are),
        cmocka_unit_test(faces_in_the_grids_borders_follow_where_the_model_ends),
        cmocka_unit_test(a_ground_plane_may_reach_far_past_the_guard_band),
        cmocka_unit_test(batches_are_halved_when_clipping_overfills_them),
        cmocka_unit_test(a_scene_of_several_batches_moves),
        cmocka_unit_test(a_new_result_and_an_empty_scene_have_one_empty_block),
        cmocka_unit_test(the_list_or_the_octree_may_be_left_out),
        cmocka_unit_test(the_grid_may_change_in_every_frame),
        cmocka_unit_test(a_loaded_model_keeps_its_own_transforms_and_positions),
    };
    const int failures = RUN_TESTS(tests);
    close_headless_gl();
    return failures;
}
