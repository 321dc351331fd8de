/* vxl_scene_load(): numbers, polygons, cancelling, and files that are cut short. */
#include "support/support.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static vxl_scene *load_and_remove(const char *path) {
    vxl_scene *scene = NULL;
    assert_ok(vxl_scene_load(context, path, NULL, &scene));
    unlink(path);
    return scene;
}

TEST(numbers_are_read_as_strtod_reads_them) {
    static const char *const forms[] = {"%.0f",  "%.3f", "%.6f",   "%.8f",    "%.9f",
                                        "%.17g", "%e",   "%+.25E", "%020.12f"};
    seed_random(5);
    for (int round = 0; round < 400; round++) {
        char number[96];
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        snprintf(number, sizeof number, forms[random_below(COUNT_OF(forms))],
                 random_between(-1, 1) * pow(10, random_between(-9, 14)));
        const char *path = scratch_path("number.obj");
        FILE *file = fopen(path, "w");
        fprintf(file, "v %s 0 0\nv %s 1 0\nv %s 0 1\nf 1 2 3\n", number, number, number);
        fclose(file);
        vxl_scene *scene = load_and_remove(path);
        vxl_scene_info info = {.struct_size = sizeof info};
        assert_ok(vxl_scene_get_info(context, scene, &info));
        const double wanted = strtod(number, NULL);
        assert_true(fabs(info.bounds_min[0] - wanted) <= 5e-16 * fabs(wanted));
        vxl_scene_destroy(scene);
    }
}

static double cross(const float *a, const float *b, const float *c) {
    return ((double)b[0] - a[0]) * ((double)c[2] - a[2]) - ((double)b[2] - a[2]) * ((double)c[0] - a[0]);
}

/* Triangles that are all wound like the polygon, and add up to its area, cover it and nothing else. */
static void check_polygon(float (*corners)[3], int count) {
    const char *path = scratch_path("polygon.obj");
    FILE *file = fopen(path, "w");
    double wanted = 0;
    for (int i = 0; i < count; i++) {
        fprintf(file, "v %.9g 0 %.9g\n", corners[i][0], corners[i][2]);
        wanted += cross(corners[0], corners[i], corners[(i + 1) % count]);
    }
    fputc('f', file);
    for (int i = 0, start = (int)random_below((uint32_t)count), step = random_below(2) ? 1 : count - 1;
         i < count; i++)
        fprintf(file, " %d", (int)((start + (int64_t)i * step) % count) + 1);
    fputc('\n', file);
    fclose(file);
    vxl_scene *scene = load_and_remove(path);
    vxl_mesh_desc mesh = {.struct_size = sizeof mesh};
    assert_ok(vxl_scene_get_mesh(context, scene, 0, &mesh));
    const float *points = mesh.positions.data;
    const uint32_t *face = mesh.indices.data;
    double found = 0;
    for (uint32_t i = 0; i < mesh.triangle_count; i++, face += 3)
        found += fabs(cross(points + 3 * face[0], points + 3 * face[1], points + 3 * face[2]));
    assert_true(fabs(found / fabs(wanted) - 1) < 1e-6);
    vxl_scene_destroy(scene);
}

TEST(stars_spirals_and_keyholes_are_covered_exactly) {
    enum { MOST = 20000 };
    float(*corners)[3] = allocate(MOST, sizeof *corners);
    seed_random(6);
    for (int round = 0; round < 200; round++) {
        const int count = round < 2 ? MOST : 4 + 2 * (int)random_below(40);
        const bool is_spiral = round % 2 == 1 && count > 40;
        for (int i = 0; i < count; i++) {
            const int along = i < count / 2 ? i : count - 1 - i;
            const double angle = is_spiral ? 30.0 * along / count : 2 * M_PI * i / count;
            const double radius = is_spiral ? 2 + angle + (i < count / 2 ? 2 : 0) : random_between(0.1, 1);
            corners[i][0] = (float)(radius * cos(angle));
            corners[i][2] = (float)(radius * sin(angle));
        }
        check_polygon(corners, count);
    }
    float keyhole[][3] = {{0, 0, 0}, {2, 0, 0}, {4, 0, 0}, {4, 0, 4}, {0, 0, 4}, {0, 0, 0},
                          {1, 0, 1}, {1, 0, 3}, {3, 0, 3}, {3, 0, 1}, {1, 0, 1}};
    for (int round = 0; round < 60; round++)
        check_polygon(keyhole, COUNT_OF(keyhole));
    free(corners);
}

TEST(a_file_cut_at_any_length_loads_or_is_refused) {
    static const char *const files[][2] = {
        {"cut.obj", "mtllib a b.mtl\no a\nv 0 0 0 1 0 0\nv 1.5e0 0 0\nv 1 1 \\\n0\nv .2 .1 0\nvt 0 0\nvn 0 0 "
                    "1\nusemtl a\nf 1/1/1 2/1/1 3/1/1 -1/1/1\nf 1 2 3\nf 1 2 4\n"},
        {"cut.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty "
                    "float z\nelement face 1\n"
                    "property list uchar int vertex_index\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"},
        {"cut.off", "COFF\n3 1 0\n0 0 0 1 0 0\n1 0 0 1 0 0\n0 1 0 1 0 0\n3 0 1 2\n"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = scratch_path(files[i][0]);
        vxl_status status = VXL_OK;
        for (size_t length = 0; length <= strlen(files[i][1]); length++) {
            write_bytes(path, files[i][1], length);
            vxl_scene *scene = NULL;
            status = vxl_scene_load(context, path, NULL, &scene);
            assert_true(status == VXL_OK || ((status == VXL_ERROR_DATA || status == VXL_ERROR_EMPTY) &&
                                             strstr(vxl_message(context), path)));
            vxl_scene_destroy(scene);
        }
        assert_ok(status);
        unlink(path);
    }
}

static bool count_down(void *user, vxl_stage stage, double fraction) {
    (void)stage;
    (void)fraction;
    return --*(int *)user >= 0;
}

TEST(loading_can_be_cancelled_at_any_point_and_leaves_no_child) {
    for (uint32_t flags = 0; flags <= VXL_LOAD_ISOLATED; flags += VXL_LOAD_ISOLATED) {
        int calls_left = 0;
        vxl_context *counting = NULL;
        assert_ok(vxl_context_create(
            &(vxl_context_options){sizeof(vxl_context_options), .progress = count_down, .user = &calls_left},
            &counting));
        vxl_scene *scene = NULL;
        int allowed = 0;
        for (vxl_status status = VXL_CANCELLED; status != VXL_OK; allowed++) {
            assert_true(status == VXL_CANCELLED && !scene);
            calls_left = allowed;
            status = vxl_scene_load(counting, DEMO_MODEL,
                                    &(vxl_load_options){sizeof(vxl_load_options), flags}, &scene);
            assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
        }
        assert_true(allowed > 3);
        vxl_scene_destroy(scene);
        vxl_context_destroy(counting);
    }
}

TEST(wrong_options_are_refused) {
    vxl_scene *scene = NULL;
    assert_fails(
        vxl_scene_load(context, DEMO_MODEL, &(vxl_load_options){sizeof(vxl_load_options), 64}, &scene),
        VXL_ERROR_ARGUMENT, "newer library");
    assert_fails(
        vxl_scene_load(context, DEMO_MODEL, &(vxl_load_options){sizeof(vxl_load_options), .time = 1}, &scene),
        VXL_ERROR_ARGUMENT, "needs an animation");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_as_strtod_reads_them),
        cmocka_unit_test(stars_spirals_and_keyholes_are_covered_exactly),
        cmocka_unit_test(a_file_cut_at_any_length_loads_or_is_refused),
        cmocka_unit_test(loading_can_be_cancelled_at_any_point_and_leaves_no_child),
        cmocka_unit_test(wrong_options_are_refused)};
    return RUN_TESTS(tests);
}
