/* Normals, metallic, roughness and emission through the library: of meshes from memory, and of loaded scenes.
 */
#include "support/support.h"

#include <unistd.h>

enum { ALL_CHANNELS = 15 << VXL_CHANNEL_NORMAL };

/* A wall across the middle of two cells, which lie side by side along x. */
static const float corners[] = {0, 0, 0.5F, 2, 0, 0.5F, 2, 1, 0.5F, 0, 1, 0.5F};
static const float uvs[] = {0, 1, 1, 1, 1, 0, 0, 0};
static const float mirrored_uvs[] = {1, 1, 0, 1, 0, 0, 1, 0};
static const double leaning[] = {3, 0, 4, 3, 0, 4, 3, 0, 4, 3, 0, 4};
static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};

static vxl_mesh_desc wall(vxl_mesh_desc mesh) {
    mesh.struct_size = sizeof mesh;
    mesh.vertex_count = 4;
    mesh.triangle_count = 2;
    mesh.positions.data = corners;
    mesh.indices.data = indices;
    return mesh;
}

/* Adds a texture of two RGB pixels, side by side. */
static uint32_t add_halves(vxl_scene *scene, const uint8_t pixels[6], vxl_texture_content content) {
    uint32_t texture = 0;
    const vxl_texture_desc image = {sizeof image, 3, 2, 1, pixels, .content = content};
    assert_ok(vxl_scene_add_texture(context, scene, &image, &texture));
    return texture;
}

static vxl_scene *scene_with(vxl_mesh_desc mesh) {
    vxl_scene *scene = empty_scene();
    mesh = wall(mesh);
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    return scene;
}

static vxl_status voxelize(const vxl_scene *scene, uint32_t channels, vxl_voxels **voxels) {
    const vxl_grid grid = unit_grid(2, 1, 1);
    return vxl_voxelize(context, scene, &grid,
                        &(vxl_shape_options){sizeof(vxl_shape_options), .channels = channels}, voxels);
}

/* Checks the channel's three low bytes in each of the two cells, to within 1. */
static void assert_cells(const vxl_scene *scene, uint32_t channels, vxl_channel channel, uint32_t left,
                         uint32_t right) {
    vxl_voxels *voxels = NULL;
    assert_ok(voxelize(scene, channels, &voxels));
    assert_int_equal(vxl_voxels_count(voxels), 2);
    for (uint32_t x = 0; x < 2; x++) {
        const uint32_t wanted = x == 0 ? left : right;
        assert_colour(vxl_voxels_cell(voxels, channel, x, 0, 0) | 127U << 24, channel_of(wanted, 0),
                      channel_of(wanted, 1), channel_of(wanted, 2), 1);
    }
    vxl_voxels_destroy(voxels);
}

TEST(a_plain_mesh_is_rough_and_no_metal) {
    vxl_scene *scene = scene_with((vxl_mesh_desc){0});
    assert_cells(scene, ALL_CHANNELS, VXL_CHANNEL_NORMAL, 0x7F0000, 0x7F0000);
    assert_cells(scene, ALL_CHANNELS, VXL_CHANNEL_METALLIC, 0, 0);
    assert_cells(scene, ALL_CHANNELS, VXL_CHANNEL_ROUGHNESS, 255, 255);
    assert_cells(scene, ALL_CHANNELS, VXL_CHANNEL_EMISSION, 0, 0);
    vxl_scene_destroy(scene);
}

TEST(a_mesh_has_its_normals_and_values) {
    vxl_scene *scene = scene_with((vxl_mesh_desc){.normals = {leaning, VXL_TYPE_DOUBLE},
                                                  .metallic = &(float){0.2F},
                                                  .roughness = &(float){0},
                                                  .emission = (float[]){3, 0.5F, 0}});
    assert_cells(scene, ALL_CHANNELS, VXL_CHANNEL_NORMAL, 0x66004C, 0x66004C);
    assert_cells(scene, ALL_CHANNELS, VXL_CHANNEL_METALLIC, 51, 51);
    assert_cells(scene, ALL_CHANNELS, VXL_CHANNEL_ROUGHNESS, 0, 0);
    assert_cells(scene, ALL_CHANNELS, VXL_CHANNEL_EMISSION, 0x00BCFF, 0x00BCFF);
    assert_cells(scene, ALL_CHANNELS, VXL_CHANNEL_COLOUR, 0, 0);
    assert_cells(scene, 0, VXL_CHANNEL_COLOUR, 0x00BCFF, 0x00BCFF);
    vxl_scene_destroy(scene);
}

static vxl_scene *mapped_scene(void) {
    vxl_scene *scene = empty_scene();
    const uint32_t values =
        add_halves(scene, (uint8_t[]){9, 100, 200, 9, 240, 20}, VXL_TEXTURE_METALLIC_ROUGHNESS);
    const uint32_t glow = add_halves(scene, (uint8_t[]){255, 0, 0, 0, 0, 99}, VXL_TEXTURE_COLOURS);
    const vxl_mesh_desc mesh = wall((vxl_mesh_desc){.uvs = {uvs},
                                                    .normals = {leaning, VXL_TYPE_DOUBLE},
                                                    .roughness = &(float){0.5F},
                                                    .metallic_map = {values},
                                                    .roughness_map = {values},
                                                    .emission_map = {glow, .uvs = {mirrored_uvs}}});
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    return scene;
}

static void assert_mapped(const vxl_scene *scene) {
    assert_cells(scene, ALL_CHANNELS, VXL_CHANNEL_NORMAL, 0x66004C, 0x66004C);
    assert_cells(scene, ALL_CHANNELS, VXL_CHANNEL_METALLIC, 200, 20);
    assert_cells(scene, ALL_CHANNELS, VXL_CHANNEL_ROUGHNESS, 50, 120);
    assert_cells(scene, ALL_CHANNELS, VXL_CHANNEL_EMISSION, 0x630000, 0x0000FF);
}

TEST(maps_multiply_the_values_and_come_back_as_they_can_be_added) {
    vxl_scene *scenes[2] = {mapped_scene(), empty_scene()};
    for (uint32_t texture = 1; texture <= 2; texture++) {
        vxl_texture_desc image = {sizeof image};
        assert_ok(vxl_scene_get_texture(context, scenes[0], texture, &image));
        assert_ok(vxl_scene_add_texture(context, scenes[1], &image, &(uint32_t){0}));
    }
    vxl_mesh_desc mesh = {sizeof mesh};
    assert_ok(vxl_scene_get_mesh(context, scenes[0], 0, &mesh));
    assert_int_equal(mesh.positions.stride, sizeof(float[3 + 3 + 2 + 2])); /* two maps share their UVs */
    assert_ok(vxl_scene_add_mesh(context, scenes[1], &mesh));
    for (int i = 0; i < 2; i++) {
        assert_mapped(scenes[i]);
        vxl_scene_destroy(scenes[i]);
    }
}

TEST(a_saved_scene_keeps_them) {
    vxl_scene *scenes[2] = {mapped_scene()};
    const char *path = scratch_path("mapped.vxb");
    assert_ok(vxl_scene_save(context, scenes[0], path));
    assert_ok(vxl_scene_load(context, path, NULL, &scenes[1]));
    unlink(path);
    assert_mapped(scenes[1]);
    for (int i = 0; i < 2; i++)
        vxl_scene_destroy(scenes[i]);
}

TEST(wrong_values_and_maps_are_refused) {
    vxl_scene *scene = mapped_scene();
    const struct {
        vxl_mesh_desc mesh;
        const char *words;
    } cases[] = {{{.metallic = &(float){1.5F}}, "from 0 to 1"},
                 {{.roughness = &(float){NAN}}, "from 0 to 1"},
                 {{.emission = (float[]){0, -1, 0}}, "not negative"},
                 {{.emission = (float[]){0, 0, INFINITY}}, "finite"},
                 {{.normals = {leaning, VXL_TYPE_UINT8}}, "normals"},
                 {{.normals = {leaning, VXL_TYPE_DOUBLE, 8}}, "stride"},
                 {{.metallic_map = {1}}, "needs uvs"},
                 {{.uvs = {uvs}, .emission_map = {3}}, "not one of"},
                 {{.uvs = {uvs}, .roughness_map = {1, .wrap_v = 3}}, "vxl_wrap"},
                 {{.uvs = {uvs}, .roughness_map = {2}}, "VXL_TEXTURE_METALLIC_ROUGHNESS"},
                 {{.uvs = {uvs}, .texture = 1}, "VXL_TEXTURE_METALLIC_ROUGHNESS"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const vxl_mesh_desc mesh = wall(cases[i].mesh);
        assert_fails(vxl_scene_add_mesh(context, scene, &mesh), VXL_ERROR_ARGUMENT, cases[i].words);
    }
    const vxl_texture_desc image = {sizeof image, 1, 1, 1, "", .content = 3};
    assert_fails(vxl_scene_add_texture(context, scene, &image, &(uint32_t){0}), VXL_ERROR_ARGUMENT,
                 "content");
    vxl_scene_destroy(scene);
}

static const char *const model_files[][2] = {
    {"a.obj",
     "mtllib a.mtl\nusemtl a\nv 0 0 .5\nv 2 0 .5\nv 2 1 .5\nv 0 1 .5\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
     "f 1/1 2/2 3/3 4/4\n"},
    {"a.mtl", "newmtl a\nPr 0.2\nmap_Pm a.pgm\n"},
    {"a.pgm", "P5 2 1 255\n\x10\xF0"}};

TEST(a_scene_without_its_maps_refuses_their_channel_even_when_saved) {
    for (size_t i = 0; i < COUNT_OF(model_files); i++)
        write_bytes(scratch_path(model_files[i][0]), model_files[i][1], strlen(model_files[i][1]));
    const vxl_load_options with_maps = {sizeof with_maps, VXL_LOAD_PBR_MAPS};
    vxl_scene *scenes[3] = {NULL};
    assert_ok(vxl_scene_load(context, scratch_path("a.obj"), &with_maps, &scenes[0]));
    assert_ok(vxl_scene_load(context, scratch_path("a.obj"), NULL, &scenes[1]));
    assert_ok(vxl_scene_save(context, scenes[1], scratch_path("a.vxb")));
    assert_ok(vxl_scene_load(context, scratch_path("a.vxb"), &with_maps, &scenes[2]));
    assert_cells(scenes[0], ALL_CHANNELS, VXL_CHANNEL_METALLIC, 0x10, 0xF0);
    assert_non_null(strstr(vxl_scene_file(scenes[0], 2), "a.pgm"));
    assert_null(vxl_scene_file(scenes[1], 2));
    for (int i = 1; i < 3; i++) {
        assert_fails(voxelize(scenes[i], ALL_CHANNELS, &(vxl_voxels *){NULL}), VXL_ERROR_ARGUMENT,
                     "VXL_LOAD_PBR_MAPS");
        assert_cells(scenes[i], 1 << VXL_CHANNEL_ROUGHNESS, VXL_CHANNEL_ROUGHNESS, 51, 51);
    }
    for (size_t i = 0; i < COUNT_OF(model_files); i++) {
        vxl_scene_destroy(scenes[i]);
        unlink(scratch_path(model_files[i][0]));
    }
    unlink(scratch_path("a.vxb"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_mesh_is_rough_and_no_metal),
        cmocka_unit_test(a_mesh_has_its_normals_and_values),
        cmocka_unit_test(maps_multiply_the_values_and_come_back_as_they_can_be_added),
        cmocka_unit_test(a_saved_scene_keeps_them),
        cmocka_unit_test(wrong_values_and_maps_are_refused),
        cmocka_unit_test(a_scene_without_its_maps_refuses_their_channel_even_when_saved)};
    return RUN_TESTS(tests);
}
