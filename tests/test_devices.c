/* The back ends against each other, and the CPU against itself however it is run. */
#include "support/support.h"

enum { SIDE = 150, TEXTURE_SIDE = 40, MIB = 1 << 20 };

typedef enum surface_kind {
    PLAIN,
    VERTEX_COLOURS,
    TEXTURED,
    TRANSLUCENT,
    CUT_OUT,
    BLENDED,
    KIND_COUNT
} surface_kind;

static uint32_t noise_texture(vxl_scene *scene, vxl_alpha_mode alpha) {
    uint8_t pixels[TEXTURE_SIDE * TEXTURE_SIDE * 4];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = (uint8_t)random_below(256);
    const vxl_texture_desc image = {sizeof image, .width = TEXTURE_SIDE, .height = TEXTURE_SIDE - 7,
                                    .pixels = pixels, .alpha_mode = alpha};
    uint32_t texture = 0;
    assert_ok(vxl_scene_add_texture(context, scene, &image, &texture));
    return texture;
}

/* Adds random triangles, of which every third is a sliver. Small ones are crowded into a corner of the grid,
 * so that they share cells. */
static void add_random_mesh(vxl_scene *scene, surface_kind kind, double size, uint32_t texture) {
    const uint32_t count = (uint32_t)fmin(1500, 3 + 10000 / (size * size));
    triangle *triangles = allocate(count, sizeof *triangles);
    float *values = allocate(count, 9 * sizeof *values);
    float *uvs = allocate(count, 6 * sizeof *uvs);
    for (uint32_t i = 0; i < 3 * count; i++) {
        float(*corners)[3] = triangles[i / 3].corners;
        corners[0][i % 3] = (float)random_between(0, fmin(SIDE, 12 + 8 * size));
        corners[1][i % 3] = corners[0][i % 3] + (float)random_between(-size, size);
        corners[2][i % 3] = corners[0][i % 3] + (float)(random_between(-size, size) / (i / 3 % 3 ? 1 : 300));
    }
    for (uint32_t i = 0; i < 9 * count; i++)
        values[i] = (float)random_between(0, 1);
    for (uint32_t i = 0; i < 6 * count; i++)
        uvs[i] = (float)random_between(-1, 2);
    const vxl_mesh_desc mesh = {sizeof mesh,
                                3 * count,
                                count,
                                texture,
                                .positions = {triangles},
                                .uvs = {texture ? uvs : NULL},
                                .colours = {kind == VERTEX_COLOURS ? values : NULL},
                                .colour = values,
                                .wrap_u = random_below(3),
                                .wrap_v = random_below(3),
                                .alphas = {kind == TRANSLUCENT ? values : NULL}};
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    free(uvs);
    free(values);
    free(triangles);
}

static vxl_scene *random_scene(surface_kind kind) {
    seed_random(kind);
    vxl_scene *scene = empty_scene();
    const vxl_alpha_mode alpha = kind == CUT_OUT   ? VXL_ALPHA_CUT_OUT
                                 : kind == BLENDED ? VXL_ALPHA_BLEND
                                                   : VXL_ALPHA_OPAQUE;
    const uint32_t texture = kind == TEXTURED || alpha != VXL_ALPHA_OPAQUE ? noise_texture(scene, alpha) : 0;
    for (int power = -3; power <= 7; power += 2)
        add_random_mesh(scene, kind, ldexp(1, power), texture);
    return scene;
}

#if WITH_GL
TEST(both_back_ends_agree) {
    vxl_context *gpu = context_on("gpu", 0, 0);
    vxl_context *cpu = context_on("cpu", 0, 0);
    const vxl_grid grid = unit_grid(SIDE, SIDE - 21, SIDE - 3);
    for (surface_kind kind = 0; kind < KIND_COUNT; kind++) {
        vxl_scene *scene = random_scene(kind);
        vxl_octree *on_gpu = octree_of(gpu, scene, &grid);
        vxl_octree *on_cpu = octree_of(cpu, scene, &grid);
        const vxl_comparison found = compared(on_gpu, on_cpu);
        assert_true(found.both > 20000);
        /* A sample on a texel's very edge may fall to either side. */
        assert_true(found.only_a + found.only_b <= (kind >= CUT_OUT ? found.both / 2000 : 0));
        assert_true(found.mean_colour_difference < 0.25);
        assert_true(kind >= TEXTURED || found.max_colour_difference <= 2);
        vxl_octree_destroy(on_cpu);
        vxl_octree_destroy(on_gpu);
        vxl_scene_destroy(scene);
    }
    vxl_context_destroy(cpu);
    vxl_context_destroy(gpu);
}

TEST(either_back_end_builds_the_others_voxel_list) {
    vxl_context *devices[] = {context_on("gpu", 0, 0), context_on("cpu", 0, 0)};
    vxl_scene *scene = demo_scene();
    for (uint32_t i = 0; i < 6; i++) {
        const vxl_grid grid = fitted_grid(scene, (uint32_t[]){1, 3, 70}[i / 2]);
        vxl_voxels *list = NULL;
        vxl_octree *built[2] = {0};
        assert_int_equal(vxl_voxelize(devices[i % 2], scene, &grid, NULL, &list), VXL_OK);
        for (int k = 0; k < 2; k++)
            assert_int_equal(vxl_octree_build(devices[k], list, &built[k]), VXL_OK);
        assert_same_nodes(built[0], built[1]);
        vxl_octree_destroy(built[0]);
        vxl_octree_destroy(built[1]);
        vxl_voxels_destroy(list);
    }
    vxl_scene_destroy(scene);
    vxl_context_destroy(devices[0]);
    vxl_context_destroy(devices[1]);
}
#endif

/* "cpu" and the baseline leave AVX2 out where there is AVX-512. */
static const char *second_best_set(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f"))
        return "cpu:avx2";
#endif
    return "cpu";
}

TEST(instruction_sets_threads_and_memory_change_no_byte) {
    vxl_context *ways[] = {context_on("cpu", 1, 0), context_on("cpu:baseline", 2, 0),
                           context_on(second_best_set(), 3, MIB), context_on("cpu:baseline", 5, 9 * MIB),
                           context_on("cpu", 64, 0)};
    const vxl_grid grid = unit_grid(SIDE, SIDE - 21, SIDE - 3);
    for (surface_kind kind = 0; kind < KIND_COUNT; kind++) {
        vxl_scene *scene = random_scene(kind);
        vxl_octree *expected = octree_of(ways[0], scene, &grid);
        for (size_t i = 1; i < COUNT_OF(ways); i++) {
            vxl_octree *found = octree_of(ways[i], scene, &grid);
            assert_same_nodes(found, expected);
            vxl_octree_destroy(found);
        }
        vxl_octree_destroy(expected);
        vxl_scene_destroy(scene);
    }
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        vxl_context_destroy(ways[i]);
}

/* The crowded cube is split between several threads, and its parts are split again. */
TEST(a_crowd_of_triangles_in_one_corner_changes_no_byte) {
    enum { COUNT = 90000 };
    seed_random(9);
    triangle *triangles = allocate(COUNT, sizeof *triangles);
    uint8_t *rgb = allocate(COUNT, 9);
    for (size_t i = 0; i < 9 * (size_t)COUNT; i++) {
        const bool is_stray = i / 9 % 3000 == 0;
        triangles[i / 9].corners[i / 3 % 3][i % 3] =
            (float)(is_stray ? random_between(0, 300) : random_between(131, 133));
        rgb[i] = (uint8_t)random_below(256);
    }
    vxl_scene *scene = empty_scene();
    add_triangles(scene, triangles, COUNT, rgb);
    const vxl_grid grid = unit_grid(4096, 300, 300);
    vxl_octree *found[2];
    for (uint32_t i = 0; i < 2; i++) {
        vxl_context *cpu = context_on("cpu", 1 + 2 * i, 0);
        found[i] = octree_of(cpu, scene, &grid);
        vxl_context_destroy(cpu);
    }
    assert_same_nodes(found[0], found[1]);
    vxl_octree_destroy(found[0]);
    vxl_octree_destroy(found[1]);
    vxl_scene_destroy(scene);
    free(rgb);
    free(triangles);
}

/* The CPU decodes sRGB by a polynomial. */
TEST(every_texel_value_comes_back) {
    uint8_t pixels[256];
    for (int i = 0; i < 256; i++)
        pixels[i] = (uint8_t)i;
    vxl_scene *scene = empty_scene();
    const vxl_texture_desc image = {sizeof image, 1, 256, 1, pixels};
    vxl_mesh_desc mesh = {sizeof mesh, 3, 1,
                          .positions = {(float[]){0, -1, 0.5F, 2048, -1, 0.5F, 0, 9, 0.5F}},
                          .uvs = {(float[]){0, 0, 2, 0, 0, 1}}};
    assert_ok(vxl_scene_add_texture(context, scene, &image, &mesh.texture));
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    vxl_context *cpu = context_on("cpu", 0, 0);
    const vxl_grid grid = unit_grid(1024, 1, 1);
    const voxel_array row = voxels_of(cpu, scene, &grid);
    assert_int_equal(row.count, 1024);
    for (int i = 0; i < 256; i++)
        assert_colour(row.at[4 * i + 1].colour, i, i, i, 0);
    free(row.at);
    vxl_context_destroy(cpu);
    vxl_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
#if WITH_GL
        cmocka_unit_test(both_back_ends_agree),
        cmocka_unit_test(either_back_end_builds_the_others_voxel_list),
#endif
        cmocka_unit_test(instruction_sets_threads_and_memory_change_no_byte),
        cmocka_unit_test(a_crowd_of_triangles_in_one_corner_changes_no_byte),
        cmocka_unit_test(every_texel_value_comes_back),
    };
    return RUN_TESTS(tests);
}
