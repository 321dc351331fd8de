/* The viewer's stream of tiles: what is on show at each step, and within which memory. */
#include "support/studio.h"

#include <stdio.h>

enum { RAYS = 400, STEPS = 40 };

static void build_tileset(const char *source, const char *more_keys) {
    char job[4096];
    snprintf(job, sizeof job, "{\"source\": \"%s\", \"destination\": \"tiles\", \"format\": \"tiles\", %s}",
             source, more_keys);
    write_bytes(scratch_path("job.json"), job, strlen(job));
    assert_ok(vxl_run_batch(context, scratch_path("job.json"), NULL, NULL));
    assert_int_equal(remove(scratch_path("job.json")), 0);
}

static void open_tileset(uint64_t most_bytes) {
    document_close(&shown);
    shown = (document){.context = context, .most_tile_bytes = most_bytes};
    assert_true(document_open_octree(&shown, scratch_path("tiles/tileset.json")) && document_align(&shown));
}

static void close_tileset(void) {
    document_close(&shown);
    shown = (document){0};
    remove_folder(scratch_path("tiles"));
}

static vxl_octree *demo_octree(double voxel_size) {
    vxl_scene *scene = demo_scene();
    vxl_grid grid = {sizeof grid};
    assert_ok(vxl_grid_fit(context, scene,
                           &(vxl_grid_options){sizeof(vxl_grid_options), .voxel_size = voxel_size}, &grid));
    vxl_octree *octree = octree_of(context, scene, &grid);
    vxl_scene_destroy(scene);
    return octree;
}

/* A coarser voxel is met no later than the finest, unless rounding took a sliver from it. With `is_exact`, it
 * must be the same one. */
static void check_rays(const vxl_octree *finest, bool is_exact) {
    int hits = 0;
    int holes = 0;
    for (int i = 0; i < RAYS; i++) {
        double origin[3];
        double direction[3];
        for (int axis = 0; axis < 3; axis++) {
            origin[axis] = random_between(0, shown.info.size[axis]);
            direction[axis] = random_between(-1, 1);
        }
        vxl_hit expected;
        vxl_hit found;
        const bool meets = vxl_octree_raycast(finest, origin, direction, &expected);
        const bool is_met = stream_raycast(shown.tiles, origin, direction, &found);
        hits += meets;
        holes += meets && !(is_met && found.distance <= expected.distance + 1e-6);
        assert_true(!is_exact || is_met == meets);
        assert_true(
            !meets || !is_exact ||
            (found.colour == expected.colour && memcmp(found.cell, expected.cell, sizeof found.cell) == 0));
    }
    assert_in_range(holes, 0, RAYS / 100);
    assert_true(hits > RAYS / 8);
}

TEST(joined_tiles_are_the_voxels_of_a_single_run_and_fewer_from_afar) {
    build_tileset(DEMO_MODEL, "\"voxelSize\": 0.23, \"tileSize\": 16, \"subtreeSize\": 30");
    open_tileset(64 << 20);
    vxl_octree *finest = demo_octree(0.23);
    view how = default_view();
    view_keep_framed(&how, &shown, 2000, 2000);
    assert_true(renderer_stream_all(&drawer, &shown, &how, 2000, 2000));
    assert_int_equal(shown.level.voxels, info_of(finest).voxels);
    check_rays(finest, true);
    camera_zoom(&how.camera, 80, how.camera.target, shown.extent);
    assert_true(renderer_stream_all(&drawer, &shown, &how, 2000, 2000));
    assert_true(shown.level.voxels < info_of(finest).voxels / 8);
    check_rays(finest, false);
    vxl_octree_destroy(finest);
    close_tileset();
}

TEST(a_flight_on_a_small_budget_never_shows_a_hole_and_ends_in_the_same_picture) {
    enum { BUDGET = 1 << 20 };
    build_tileset(DEMO_MODEL, "\"voxelSize\": 0.11, \"tileSize\": 32, \"subtreeSize\": 30");
    open_tileset(BUDGET);
    vxl_octree *finest = demo_octree(0.11);
    const stream_state *tiles = stream_state_of(shown.tiles);
    view first = default_view();
    first.flat = true;
    view_keep_framed(&first, &shown, WIDTH, HEIGHT);
    assert_true(renderer_stream_all(&drawer, &shown, &first, WIDTH, HEIGHT));
    const photo before = *photograph(&first);
    bool was_full = false;
    view how = first;
    for (int step = 0; step < STEPS; step++) {
        for (int axis = 0; axis < 3 && step % 4 == 0; axis++)
            how.camera.target.raw[axis] = (float)random_between(0, shown.info.size[axis]);
        how.camera.distance = 20;
        assert_true(renderer_stream(&drawer, &shown, &how, 1000, 1000, &(bool){false}));
        assert_true(shown.level.node_count * sizeof(uint32_t) <= BUDGET);
        was_full |= tiles->lacks_memory;
        check_rays(finest, false);
        if (step % 2 == 0)
            stream_wait(shown.tiles);
    }
    assert_true(was_full && !tiles->has_failed &&
                renderer_stream_all(&drawer, &shown, &first, WIDTH, HEIGHT));
    assert_memory_equal(photograph(&first), &before, sizeof before);
    vxl_octree_destroy(finest);
    close_tileset();
}

TEST(a_tileset_beyond_65536_cells_shows_its_finest_voxels_at_the_far_end) {
    static const char model[] = "v 0 0 0 1 0 0\nv 9 0 0 1 0 0\nv 0 9 0 1 0 0\nf 1 2 3\n"
                                "v 300000 0 0 0 1 0\nv 300016 0 0 0 1 0\nv 300000 16 0 0 1 0\nf 4 5 6\n";
    write_bytes(scratch_path("far.obj"), model, strlen(model));
    build_tileset("far.obj", "\"voxelSize\": 1");
    assert_int_equal(remove(scratch_path("far.obj")), 0);
    open_tileset(16 << 20);
    view how = default_view();
    how.flat = true;
    how.background = 0;
    how.camera = (camera){{{300008, 8, 0}}, .distance = 40};
    assert_true(renderer_stream_all(&drawer, &shown, &how, WIDTH, HEIGHT));
    const photo *taken = photograph(&how);
    assert_int_equal(colour_at(taken, &how, 0, (vec3s){{300007.5F, 8.5F, 1}}), 0x00FF00);
    assert_int_equal(colour_at(taken, &how, 0, (vec3s){{300008.5F, 8.5F, 1}}), 0);
    close_tileset();
}

int main(void) {
    seed_random(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joined_tiles_are_the_voxels_of_a_single_run_and_fewer_from_afar),
        cmocka_unit_test(a_flight_on_a_small_budget_never_shows_a_hole_and_ends_in_the_same_picture),
        cmocka_unit_test(a_tileset_beyond_65536_cells_shows_its_finest_voxels_at_the_far_end)};
    return RUN_IN_STUDIO(tests);
}
