/* Each of a screenshot's GL allocations fails in turn. */
#include "support/studio.h"

#include <draw/offscreen.h>
#include <draw/screenshot.h>
#include <notice.h>
#include <strict_gl.h>
#include <unistd.h>

enum { SIDE = 16 };
static const char earlier[] = "an earlier picture";

static bool shoot(const char *path) {
    view how = default_view();
    view_keep_framed(&how, &shown, SIDE, SIDE);
    return renderer_load(&drawer, &shown) && save_screenshot(&drawer, &shown, &how, SIDE, SIDE, path);
}

static bool file_holds(const char *path, const void *expected, size_t count) {
    size_t bytes = 0;
    void *found = read_bytes(path, &bytes);
    const bool same = bytes == count && memcmp(found, expected, count) == 0;
    free(found);
    return same;
}

static void start_afresh(const char *path) {
    shown.model_changed = true;
    assert_true(document_show_level(&shown, shown.info.levels));
    write_bytes(path, earlier, sizeof earlier);
    forget_notice();
}

TEST(a_context_without_memory_is_named) {
    const int objects = faults.objects;
    faults.stays_full = true;
    for (int allocation = 1; allocation <= 2; allocation++) {
        faults.allocations_to_failure = allocation;
        assert_false(open_offscreen());
        assert_non_null(strstr(last_notice(), "no memory for an OpenGL context"));
        assert_int_equal(faults.objects, objects);
    }
    faults.stays_full = false;
}

TEST(a_screenshot_fails_or_is_coarser_and_the_next_one_works) {
    vxl_scene *scene = box_scene((float[]){0, 0, 0}, (float[]){3, 4, 2});
    const vxl_grid grid = unit_grid(4, 4, 4);
    put_on_show(octree_of(context, scene, &grid), scene);
    shown.model_file.path = strdup("box.obj");
    const char *path = scratch_path("out.png");
    assert_true(open_offscreen());
    const int objects = faults.objects;
    assert_true(renderer_open(&drawer) && shoot(path));
    renderer_close(&drawer);
    size_t bytes = 0;
    void *expected = read_bytes(path, &bytes);

    int failures = 0;
    for (bool failed = true; failed; failures += failed) {
        start_afresh(path);
        faults.allocations_to_failure = 1 + failures;
        const bool opened = renderer_open(&drawer);
        const bool saved = opened && shoot(path);
        failed = atomic_exchange(&faults.allocations_to_failure, 0) <= 0;
        if (failed && saved) {
            assert_non_null(strstr(last_notice(), "cannot hold level 2, so this is level 1"));
        } else if (failed) {
            assert_true(strstr(last_notice(), "memory") || strstr(last_notice(), "no room"));
            assert_true(file_holds(path, earlier, sizeof earlier));
        }
        if (opened && !saved)
            assert_true(shoot(path));
        assert_true(!opened || shown.coarse.octree || file_holds(path, expected, bytes));
        renderer_close(&drawer);
        assert_int_equal(faults.objects, objects);
    }
    assert_true(failures > 40);
    close_offscreen();
    document_close(&shown);
    unlink(path);
    free(expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_context_without_memory_is_named),
        cmocka_unit_test(a_screenshot_fails_or_is_coarser_and_the_next_one_works),
    };
    return RUN_TESTS(tests);
}
