/* Batches, ids and tilesets through the library. */
#include "support/support.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

#define GOLDEN_TILESET GOLDEN_DIR "/job-v1/tiles/tileset.json"

typedef struct listener {
    pthread_t thread;
    int failures, calls_left;
    double fraction;
} listener;

static void on_log(void *user, vxl_log_kind kind, const char *text) {
    listener *heard = user;
    assert_true(pthread_equal(heard->thread, pthread_self()));
    heard->failures += kind == VXL_LOG_FAILURE && strstr(text, "bad.obj");
}

static bool on_progress(void *user, vxl_stage stage, double fraction) {
    listener *heard = user;
    assert_true(pthread_equal(heard->thread, pthread_self()));
    if (stage != VXL_STAGE_VOXELIZE)
        return true;
    assert_true(fraction >= heard->fraction);
    heard->fraction = fraction;
    return --heard->calls_left != 0;
}

static const char *job_with_a_bad_source(void) {
    static const char triangle_text[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    static const char job[] =
        "{\"source\": \".\", \"destination\": \"out\", \"format\": \"svo\", \"height\": 4}";
    assert_int_equal(mkdir(scratch_path("job"), 0777), 0);
    write_bytes(scratch_path("job/a.obj"), triangle_text, strlen(triangle_text));
    write_bytes(scratch_path("job/bad.obj"), "", 0);
    write_bytes(scratch_path("job/c.obj"), triangle_text, strlen(triangle_text));
    write_bytes(scratch_path("job/job.json"), job, strlen(job));
    return scratch_path("job/job.json");
}

TEST(a_batch_reports_on_the_calling_thread_and_can_be_cancelled) {
    listener heard = {pthread_self(), .calls_left = 1};
    vxl_context *own = NULL;
    assert_ok(vxl_context_create(
        &(vxl_context_options){sizeof(vxl_context_options), 3, "cpu", on_log, on_progress, &heard}, &own));
    const char *job = job_with_a_bad_source();
    vxl_batch_report report = {sizeof report};
    check_status(own, vxl_run_batch(own, job, NULL, &report), VXL_CANCELLED, "cancelled", __FILE__, __LINE__);
    check_status(own, vxl_run_batch(own, job, NULL, &report), VXL_ERROR_INCOMPLETE, "1 of 3 sources failed",
                 __FILE__, __LINE__);
    assert_true(report.written == 2 && report.failed == 1 && report.voxels == 20 && heard.failures == 1 &&
                heard.fraction == 1);
    assert_non_null(strstr(report.statistics, "\"output\": \"c.svo\""));
    vxl_context_destroy(own);
    remove_folder(scratch_path("job"));
}

TEST(wrong_calls_are_refused) {
    const uint32_t size = sizeof(vxl_batch_options);
    assert_fails(vxl_run_batch(context, NULL, NULL, NULL), VXL_ERROR_ARGUMENT, "NULL");
    assert_fails(vxl_run_batch(context, "a.json", &(vxl_batch_options){size, 0, 2, 2}, NULL),
                 VXL_ERROR_ARGUMENT, "below their count");
    assert_fails(vxl_run_batch(context, "a.json", &(vxl_batch_options){size, VXL_BATCH_FINISH, 0, 2}, NULL),
                 VXL_ERROR_ARGUMENT, "takes neither");
    assert_fails(vxl_run_batch(context, "a.json", &(vxl_batch_options){size, 4}, NULL), VXL_ERROR_ARGUMENT,
                 "newer library");
    assert_fails(vxl_run_batch(context, scratch_path("a.json"), NULL, NULL), VXL_ERROR_FILE, "a.json");
}

typedef struct tile_totals {
    const vxl_octree *octree;
    uint64_t tiles, voxels_by_id[4];
} tile_totals;

static bool count_leaf(void *user, const vxl_leaf *leaf) {
    tile_totals *totals = user;
    const uint32_t id = vxl_octree_id(totals->octree, leaf->cell[0], leaf->cell[1], leaf->cell[2]);
    assert_in_range(id, 1, 3);
    assert_string_equal(vxl_octree_id_name(totals->octree, id), id == 1 ? "tower" : "wall");
    totals->voxels_by_id[id]++;
    return true;
}

static void count_tile(const vxl_tile_info *tile, tile_totals *totals) {
    vxl_octree *octree = NULL;
    assert_ok(vxl_octree_load(context, tile->path, NULL, &octree));
    const vxl_octree_info info = info_of(octree);
    assert_true(info.voxels == tile->voxels && info.node_count == tile->node_count && info.ids > 0);
    assert_true(info.voxel_size == 0.5 * (1 << tile->level));
    for (int axis = 0; axis < 3; axis++)
        assert_true(info.origin[axis] < tile->bounds_max[axis] &&
                    info.origin[axis] + 8 * info.voxel_size > tile->bounds_min[axis]);
    totals->tiles++;
    totals->octree = octree;
    assert_true(tile->level > 0 || vxl_octree_iterate(octree, count_leaf, totals));
    assert_null(vxl_octree_id_name(octree, 2));
    assert_int_equal(vxl_octree_id(octree, 8, 0, 0), 0);
    vxl_octree_destroy(octree);
}

static void count_below(const vxl_tileset *tileset, uint32_t number, tile_totals *totals) {
    vxl_tile_info tile = {sizeof tile};
    assert_ok(vxl_tileset_get_tile(context, tileset, number, &tile));
    if (tile.content == VXL_TILE_VOXELS)
        count_tile(&tile, totals);
    if (tile.content == VXL_TILE_LINK) {
        vxl_tileset *linked = NULL;
        assert_ok(vxl_tileset_load(context, tile.path, &linked));
        count_below(linked, 0, totals);
        vxl_tileset_destroy(linked);
    }
    for (uint32_t child = 0; child < tile.child_count; child++)
        count_below(tileset, tile.first_child + child, totals);
}

/* A tower of 4x12x4 cells, and a wall of 20x4x2 whose first four columns lie in it. */
TEST(the_golden_tileset_opens_whole_with_its_ids) {
    vxl_tileset *tileset = NULL;
    assert_ok(vxl_tileset_load(context, GOLDEN_TILESET, &tileset));
    tile_totals totals = {0};
    count_below(tileset, 0, &totals);
    assert_int_equal(totals.voxels_by_id[1], 4 * 12 * 4 - 2 * 10 * 2);
    assert_int_equal(totals.voxels_by_id[3], 16 * 4 * 2 + 2 * 3);
    assert_fails(vxl_tileset_get_tile(context, tileset, 2, &(vxl_tile_info){sizeof(vxl_tile_info)}),
                 VXL_ERROR_ARGUMENT, "no tile 2");
    vxl_tileset_destroy(tileset);
    vxl_tileset_info info = {sizeof info};
    assert_ok(vxl_describe_tileset(context, GOLDEN_TILESET, &info));
    assert_true(info.tiles == totals.tiles && info.voxels == 286 && info.levels == 3 && info.tile_size == 8);
    assert_true(info.size[0] == 20 && info.origin[0] == -4 && info.voxel_size == 0.5 &&
                info.content == VXL_TILE_VOXELS);
}

TEST(an_octree_keeps_its_ids_when_it_is_coarsened_and_saved) {
    vxl_octree *trees[3] = {NULL};
    assert_ok(vxl_octree_load(context, GOLDEN_DIR "/job-v1/tiles/castle.tiles/L0/0-0.svoz", NULL, &trees[0]));
    assert_ok(vxl_octree_coarsen(context, trees[0], 2, &trees[1]));
    assert_ok(vxl_octree_save(context, trees[1], scratch_path("coarse.svoz"), NULL));
    assert_ok(vxl_octree_load(context, scratch_path("coarse.svoz"), NULL, &trees[2]));
    assert_int_equal(vxl_octree_id(trees[0], 5, 0, 0), 3);
    assert_int_equal(vxl_octree_id(trees[2], 0, 0, 0), 1);
    assert_int_equal(vxl_octree_id(trees[2], 1, 0, 0), 3);
    assert_string_equal(vxl_octree_id_name(trees[2], 3), "wall");
    for (size_t i = 0; i < COUNT_OF(trees); i++)
        vxl_octree_destroy(trees[i]);
    assert_int_equal(remove(scratch_path("coarse.svoz")), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_reports_on_the_calling_thread_and_can_be_cancelled),
        cmocka_unit_test(wrong_calls_are_refused),
        cmocka_unit_test(the_golden_tileset_opens_whole_with_its_ids),
        cmocka_unit_test(an_octree_keeps_its_ids_when_it_is_coarsened_and_saved)};
    return RUN_TESTS(tests);
}
