/* Each allocation and each write fails in turn. The call then gives the same result or a clear error, leaks
 * nothing, and leaves the earlier file. Under the sanitizers, LeakSanitizer watches the heap. */
#include "../support/support.h"
#include "faults.h"

#include <dirent.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

typedef struct task task;
struct task {
    vxl_status (*run)(vxl_context *own, const task *what, const char *output);
    const char *input; /* among the samples */
    const char *output;
    vxl_load_options load;
    vxl_shape_options shape;
    vxl_save_options save;
    vxl_level_options level;
};

#define SAMPLE(name) SAMPLES_DIR "/" name
#define SIZED(options) ((options).struct_size = sizeof(options), &(options))

/* libzip 1.7 leaks a source of its own when it cannot allocate the next one. */
const char *known_leaks(void) __asm__("__lsan_default_suppressions");
const char *known_leaks(void) {
    return "leak:libzip.so";
}

static const char earlier[] = "an earlier result";

static vxl_status voxelize(vxl_context *own, const task *what, const char *output) {
    task copy = *what;
    const vxl_grid_options grid = {sizeof grid, 12, VXL_FIT_LONGEST};
    const vxl_job job = {sizeof job,       .model = what->input, .grid = &grid,   output,
                         SIZED(copy.load), SIZED(copy.shape),    SIZED(copy.save)};
    return vxl_run(own, &job, NULL);
}

static vxl_status convert(vxl_context *own, const task *what, const char *output) {
    task copy = *what;
    return vxl_convert_file(own, what->input, SIZED(copy.level), output, SIZED(copy.save), NULL);
}

static vxl_status bake_file(vxl_context *own, const task *what, const char *output) {
    return vxl_bake_file(own, what->input, NULL, output, 0, NULL);
}

static vxl_status bake(vxl_context *own, const task *what, const char *output) {
    vxl_scene *scene = NULL;
    vxl_status status = vxl_scene_load(own, what->input, NULL, &scene);
    if (status == VXL_OK)
        status = vxl_scene_save(own, scene, output);
    vxl_scene_destroy(scene);
    return status;
}

static vxl_status make_scene(vxl_context *own, vxl_scene **scene) {
    static const uint8_t pixels[] = {255, 0, 0, 255, 0, 0, 255, 90};
    static const double places[] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 0, 1, 0, 0, 1, 1};
    triangle box[12];
    box_triangles((float[]){0, 0, 0}, (float[]){2, 3, 1}, box);
    const vxl_attribute corners = {sizeof corners, 36, sizeof box[0].corners[0], .values = box};
    float vertices[36][3];
    uint32_t indices[36];
    const vxl_texture_desc image = {sizeof image,   4, 2, 1, pixels, .alpha_mode = VXL_ALPHA_BLEND,
                                    .name = "glass"};
    vxl_mesh_desc mesh = {sizeof mesh,
                          .triangle_count = 12,
                          .positions = {vertices},
                          .indices = {indices},
                          .uvs = {vertices, .stride = sizeof vertices[0]},
                          .transforms = places,
                          .instance_count = 2,
                          .id = 5};
    vxl_status status = vxl_deindex(own, &corners, 1, 36, vertices, indices, &mesh.vertex_count);
    if (status == VXL_OK && (status = vxl_scene_create(own, scene)) == VXL_OK &&
        (status = vxl_scene_add_texture(own, *scene, &image, &mesh.texture)) == VXL_OK)
        status = vxl_scene_add_mesh(own, *scene, &mesh);
    return status;
}

static vxl_status go_through_stages(vxl_context *own, const task *what, const char *output) {
    task copy = *what;
    const vxl_grid grid = {sizeof grid, {16, 16, 16}, .voxel_size = 0.25};
    vxl_scene *scene = NULL;
    vxl_voxels *voxels = NULL;
    vxl_octree *fine = NULL;
    vxl_octree *coarse = NULL;
    vxl_status status = make_scene(own, &scene);
    if (status == VXL_OK &&
        (status = vxl_voxelize(own, scene, &grid, SIZED(copy.shape), &voxels)) == VXL_OK &&
        (status = vxl_octree_build(own, voxels, &fine)) == VXL_OK &&
        (status = vxl_octree_coarsen(own, fine, 3, &coarse)) == VXL_OK &&
        (status = vxl_octree_compare(own, fine, coarse, &(vxl_comparison){sizeof(vxl_comparison)})) == VXL_OK)
        status = vxl_octree_save(own, coarse, output, NULL);
    vxl_octree_destroy(coarse);
    vxl_octree_destroy(fine);
    vxl_voxels_destroy(voxels);
    vxl_scene_destroy(scene);
    return status;
}

/* From the caller's cells to the bytes of a file in the format that `input` names, back, and to the output.
 */
static vxl_status go_through_memory(vxl_context *own, const task *what, const char *output) {
    static const uint32_t cells[] = {70, 2, 3, 0, 0, 0, 1, 0, 0};
    static const uint32_t colours[] = {0xFF, 0xFF00, 0x40FF0000};
    static const uint32_t ids[] = {1, 2, 0};
    const vxl_voxels_desc desc = {sizeof desc,
                                  {80, 4, 4},
                                  .cell_count = 3,
                                  .cells = {cells},
                                  .channels = (vxl_array[]){{colours}, {ids}},
                                  .channel_count = 2,
                                  .name_count = 1,
                                  .names = &(vxl_named_id){2, .name = "two"}};
    vxl_voxels *made = NULL;
    vxl_voxels *loaded = NULL;
    void *data = NULL;
    uint64_t bytes = 0;
    vxl_status status = vxl_voxels_create(own, &desc, &made);
    if (status == VXL_OK &&
        (status = vxl_voxels_save_memory(own, made, what->input, NULL, &data, &bytes)) == VXL_OK &&
        (status = vxl_voxels_load_memory(own, data, bytes, what->input, NULL, &loaded)) == VXL_OK)
        status = vxl_voxels_save(own, loaded, output, NULL);
    vxl_free(data);
    vxl_voxels_destroy(loaded);
    vxl_voxels_destroy(made);
    return status;
}

/* Edits two cells, which have names or distances, and combines them with themselves as they were. */
static vxl_status edit_and_combine(vxl_context *own, const task *what, const char *output) {
    static const uint32_t cells[] = {66, 2, 3, 1, 0, 0};
    const bool has_distance = what->level.operation_count == 0;
    const vxl_array channels[] = {
        {(uint32_t[]){0xFF, 0xFF00}}, {(uint32_t[]){1, 2}}, [VXL_CHANNEL_DISTANCE] = {(float[]){-1, 0.5F}}};
    const vxl_voxels_desc desc = {sizeof desc,
                                  {80, 4, 4},
                                  .voxel_size = 1,
                                  .cell_count = 2,
                                  .cells = {cells},
                                  .channels = channels,
                                  .channel_count = has_distance ? COUNT_OF(channels) : 2,
                                  .name_count = 1,
                                  .names = &(vxl_named_id){2, .name = "two"},
                                  .band = has_distance};
    vxl_voxels *made[3] = {0};
    vxl_status status = vxl_voxels_create(own, &desc, &made[0]);
    if (status == VXL_OK &&
        (status = vxl_voxels_apply(own, made[0], what->level.operations, what->level.operation_count,
                                   &made[1])) == VXL_OK &&
        (status = vxl_voxels_combine(own, VXL_UNION, made[0], made[1], &made[2])) == VXL_OK)
        status = vxl_voxels_save(own, made[2], output, NULL);
    for (size_t i = 0; i < COUNT_OF(made); i++)
        vxl_voxels_destroy(made[i]);
    return status;
}

static vxl_status combine(vxl_context *own, const task *what, const char *output) {
    return vxl_combine_files(own, VXL_INTERSECT, what->input, what->input, output, NULL, NULL);
}

static vxl_status query(vxl_context *own, const task *what, const char *output) {
    vxl_tileset_info tiles = {sizeof tiles};
    vxl_comparison comparison = {sizeof comparison};
    vxl_octree *octree = NULL;
    vxl_status status = vxl_describe_tileset(own, SAMPLE("kept/tileset.json"), &tiles);
    if (status == VXL_OK &&
        (status = vxl_describe_file(own, what->input, &(vxl_octree_info){sizeof(vxl_octree_info)})) ==
            VXL_OK &&
        (status = vxl_compare_files(own, what->input, SAMPLE("svo/shared.svo"), &comparison)) == VXL_OK &&
        (status = vxl_octree_load(own, what->input, NULL, &octree)) == VXL_OK)
        status = vxl_octree_save(own, octree, output, NULL);
    vxl_octree_destroy(octree);
    return status;
}

static size_t entries_in(const char *path) {
    DIR *folder = opendir(path);
    size_t count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static uLong folder_sum;

static int add_file(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    (void)place;
    size_t bytes = 0;
    void *data = kind == FTW_F && !strstr(path, "/.voxelizer/") ? read_bytes(path, &bytes) : NULL;
    if (data)
        folder_sum += crc32_z(crc32_z(0, (const Bytef *)path, strlen(path)), data, bytes);
    free(data);
    return 0;
}

/* Returns a checksum of the names and contents of the scratch folder's files, except a batch's records. */
static uLong checksum_of_results(void) {
    folder_sum = 0;
    assert_int_equal(nftw(scratch_path("."), add_file, 8, FTW_PHYS), 0);
    return folder_sum;
}

typedef struct attempt {
    vxl_context *own;
    vxl_status status;
    bool met_fault, names_cause;
} attempt;

static const char *cause;
static bool has_logged_cause;

static void listen(void *user, vxl_log_kind kind, const char *text) {
    (void)user;
    has_logged_cause |= kind == VXL_LOG_FAILURE && strstr(text, cause);
}

static attempt try_with(const task *what, fault_kind kind, size_t turn) {
    /* One thread meets its allocations in a fixed order. Several must also stop together. */
    const vxl_context_options options = {sizeof options, kind == FAULT_MEMORY ? 1 : 3, "cpu", listen};
    const char *output = scratch_path(what->output);
    const size_t descriptors = entries_in("/proc/self/fd");
    const size_t mapped = mapped_bytes();
    attempt made = {0};
    cause = kind == FAULT_DISK_FULL ? "No space left" : "memory";
    has_logged_cause = false;
    arm_fault(kind, turn);
    if ((made.status = vxl_context_create(&options, &made.own)) == VXL_OK)
        made.status = what->run(made.own, what, output);
    made.met_fault = disarm_fault();
    made.names_cause = made.status == VXL_ERROR_INCOMPLETE
                           ? has_logged_cause
                           : strstr(vxl_message(made.own), cause) &&
                                 made.status == (kind == FAULT_DISK_FULL ? VXL_ERROR_FILE : VXL_ERROR_MEMORY);
    assert_int_equal(entries_in("/proc/self/fd"), descriptors);
    assert_int_equal(mapped_bytes(), mapped);
    return made;
}

static vxl_status run_batch(vxl_context *own, const task *what, const char *output) {
    (void)what;
    (void)output;
    return vxl_run_batch(own, scratch_path("job.json"), NULL, NULL);
}

static void start_over(const task *what) {
    if (what->run != run_batch)
        write_bytes(scratch_path(what->output), earlier, sizeof earlier);
    else if (access(scratch_path(what->output), F_OK) == 0)
        remove_folder(scratch_path(what->output));
}

/* A batch keeps what it has finished, so it is judged by going on to the right result. */
static const char *flaw_in(const task *what, const attempt *made, uLong before, uLong wanted) {
    if (made->status == VXL_OK)
        return checksum_of_results() == wanted ? NULL : "another result";
    if (!made->names_cause)
        return "another cause";
    if (what->run != run_batch && checksum_of_results() != before)
        return "a changed or stray file";
    const bool recovers = !made->own || (what->run(made->own, what, scratch_path(what->output)) == VXL_OK &&
                                         checksum_of_results() == wanted);
    return recovers ? NULL : "no recovery";
}

/* Runs the task with the fault at each call in turn, and returns how many runs handled it wrongly. */
static size_t fail_in_turn(const task *what, fault_kind kind) {
    start_over(what);
    const uLong before = checksum_of_results();
    attempt made = try_with(what, FAULT_NONE, 1);
    check_status(made.own, made.status, VXL_OK, "", __FILE__, __LINE__);
    vxl_context_destroy(made.own);
    const uLong wanted = checksum_of_results();
    size_t failures = 0;
    size_t flaws = 0;
    for (size_t turn = 1; turn == 1 || made.met_fault; turn++) {
        start_over(what);
        made = try_with(what, kind, turn);
        const char *flaw = flaw_in(what, &made, before, wanted);
        if (flaw && flaws++ < 5)
            print_error("%s to %s, fault %d at turn %zu: %s, with status %d: %s\n", what->input, what->output,
                        kind, turn, flaw, made.status, vxl_message(made.own));
        failures += made.status != VXL_OK;
        vxl_context_destroy(made.own);
    }
    remove_folder(scratch_path(what->output));
    assert_true(failures > 0);
    return flaws;
}

static void fail_all(const task *tasks, size_t count) {
    size_t flaws = 0;
    for (size_t i = 0; i < count; i++) {
        for (fault_kind kind = FAULT_MEMORY; kind <= FAULT_DISK_FULL; kind++)
            flaws += fail_in_turn(&tasks[i], kind);
    }
    assert_int_equal(flaws, 0);
}

TEST(reading_models) {
    const task tasks[] = {{bake, SAMPLE("obj/house.obj"), "a.vxb"},
                          {bake_file, SAMPLE("obj/cube.obj"), "a.vxb.gz"},
                          {bake, SAMPLE("ply/mapped.ply"), "a.vxb"},
                          {bake, SAMPLE("ply/strips.ply"), "a.vxb"},
                          {bake, SAMPLE("off/faces.off"), "a.vxb"},
                          {bake, SAMPLE("stl/coloured.stl"), "a.vxb"},
                          {bake, SAMPLE("ply/plain.ply"), "a.vxb"},
                          {voxelize, SAMPLE("gltf/crowd.gltf"), "a.svo"},
                          {bake, SAMPLE("gltf/puppet.glb"), "a.vxb"},
                          {bake, SAMPLE("gltf/packed.glb"), "a.vxb"},
                          {bake, SAMPLE("gltf/shiny.glb"), "a.vxb"},
                          {bake, SAMPLE("stl/solids.stl"), "a.vxb"},
                          {bake, SAMPLE("ply/materials.ply"), "a.vxb"},
                          {bake, SAMPLE("ifc/inches.ifc"), "a.vxb"},
                          {bake, SAMPLE("dae/wall.dae"), "a.vxb"},
                          {voxelize,
                           SAMPLE("vxb/puppet.vxb.gz"),
                           "a.svo",
                           {.flags = VXL_LOAD_OPAQUE, .animation = "bend", .time = 0.5}}};
    fail_all(tasks, COUNT_OF(tasks));
}

TEST(reading_fbx_3mf_and_archives) {
    const task tasks[] = {
        {bake, SAMPLE("fbx/moving.fbx"), "a.vxb"},    {voxelize, SAMPLE("fbx/still-text.fbx"), "a.svo"},
        {bake, SAMPLE("fbx/old-text.fbx"), "a.vxb"},  {bake, SAMPLE("3mf/materials.3mf"), "a.vxb"},
        {voxelize, SAMPLE("3mf/bambu.3mf"), "a.svo"}, {bake, SAMPLE("3mf/prusa.3mf"), "a.vxb"},
        {bake, SAMPLE("zip/wall.zip"), "a.vxb"},      {bake, SAMPLE("zip/nested.zip"), "a.vxb"}};
    fail_all(tasks, COUNT_OF(tasks));
}

TEST(point_clouds) {
    const task tasks[] = {
        {voxelize, SAMPLE("ply/cloud.ply"), "a.svoz", .shape.channels = 1U << VXL_CHANNEL_NORMAL},
        {voxelize, SAMPLE("ply/cloud-text.ply"), "a.svo"},
        {voxelize, SAMPLE("ply/cloud-lists.ply"), "a.svo"},
        {voxelize, SAMPLE("xyz/sheet.xyz"), "a.svo"},
        {voxelize, SAMPLE("pcd/binary_compressed.pcd"), "a.svo"},
        {voxelize, SAMPLE("las/old.las"), "a.svo"}};
    fail_all(tasks, COUNT_OF(tasks));
}

TEST(reading_images) {
    glob_t images;
    assert_int_equal(glob(SAMPLE("image/*"), 0, NULL, &images), 0);
    for (size_t i = 0; i < images.gl_pathc; i++) {
        FILE *model = fopen(scratch_path("a.ply"), "w");
        fprintf(model,
                "ply\nformat ascii 1.0\ncomment TextureFile %s\nelement vertex 3\nproperty float x\nproperty "
                "float y\n"
                "property float z\nproperty float u\nproperty float v\nelement face 1\nproperty list uchar "
                "int vertex_index\n"
                "end_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n",
                images.gl_pathv[i]);
        fclose(model);
        char *path = strdup(scratch_path("a.ply"));
        fail_all(&(task){voxelize, path, "a.svo",
                         .load = {.flags = VXL_LOAD_OPAQUE, .texture_dir = SAMPLE("image")}},
                 1);
        unlink(path);
        free(path);
    }
    globfree(&images);
}

TEST(voxelizing) {
    const task tasks[] = {{voxelize, SAMPLE("obj/house.obj"), "a.svo", .shape.flags = VXL_SHAPE_THIN},
                          {voxelize, SAMPLE("in/ball.obj"), "a.svoz", .shape.solid = VXL_SOLID_CENTRES},
                          {voxelize, SAMPLE("in/castle.obj"), "a.svo", .shape.solid = VXL_SOLID_ENCLOSED,
                           .save.flags = VXL_SAVE_DAG},
                          {voxelize, SAMPLE("in/castle.obj"), "a.svoz", .shape.solid = VXL_SOLID_ENCLOSED,
                           .shape.channels = 1 << VXL_CHANNEL_DISTANCE | 1 << VXL_CHANNEL_COVERAGE},
                          {go_through_stages, "arrays", "a.svo"},
                          {go_through_stages, "arrays", "a.npz", .shape.solid = VXL_SOLID_FILLED}};
    fail_all(tasks, COUNT_OF(tasks));
}

static vxl_status voxelize_turned_scene(vxl_context *own, const task *what, const char *output) {
    task copy = *what;
    const vxl_grid_options grid = {sizeof grid, 6, VXL_FIT_LONGEST, .pad = 1, .rotate = {10, 20, 30}};
    vxl_scene *scene = NULL;
    vxl_status status = vxl_scene_load(own, what->input, SIZED(copy.load), &scene);
    const vxl_job job = {sizeof job, .scene = scene, .grid = &grid, output, .shape = SIZED(copy.shape)};
    if (status == VXL_OK)
        status = vxl_run(own, &job, NULL);
    vxl_scene_destroy(scene);
    return status;
}

TEST(assemblies_with_ids) {
    const char *const added[] = {SAMPLE("in/puppet.vxb"), SAMPLE("in/ball.obj"), NULL};
    const char *const skipped[] = {"{scaf*,absent}", NULL};
    const task tasks[] = {{voxelize_turned_scene, SAMPLE("in/castle.obj"), "a.svoz",
                           .load = {.add = added, .skip = skipped, .ids = VXL_IDS_MATERIAL}},
                          {voxelize, SAMPLE("in/ball.obj"), "a.svoz",
                           .load = {.add = added, .ids = VXL_IDS_FILE}, .shape.solid = VXL_SOLID_ENCLOSED}};
    fail_all(tasks, COUNT_OF(tasks));
}

TEST(reading_voxel_files) {
    const task tasks[] = {{convert, SAMPLE("vox/graph.vox"), "a.svo"},
                          {convert, SAMPLE("binvox/ball.binvox"), "a.svoz"},
                          {convert, SAMPLE("npy/distances.npy"), "a.svo"},
                          {convert, SAMPLE("npz/house.npz"), "a.vdb"},
                          {convert, SAMPLE("npz/rows.npz"), "a.npz"},
                          {convert, SAMPLE("nrrd/ids.nrrd"), "a.vti"},
                          {convert, SAMPLE("svo/shared.svo"), "a.svo", .level.level = 2},
                          {convert, SAMPLE("svoz/pack.svoz"), "a.svoz", .level.level = 2},
                          {query, SAMPLE("svoz/pack.svoz#0"), "a.svoz"}};
    fail_all(tasks, COUNT_OF(tasks));
}

TEST(volumes_in_memory) {
    const task tasks[] = {{go_through_memory, ".svoz", "a.svoz"},
                          {go_through_memory, ".svo", "a.npz"},
                          {go_through_memory, ".vox", "a.svo"},
                          {go_through_memory, ".binvox", "a.svo"}};
    fail_all(tasks, COUNT_OF(tasks));
}

TEST(operations) {
    const vxl_operation all[] = {{VXL_OPERATION_CROP, .box = {1, 0, 0, 99, 99, 99}},
                                 {VXL_OPERATION_DILATE, 1},
                                 {VXL_OPERATION_HOLLOW},
                                 {VXL_OPERATION_LARGEST}};
    const task tasks[] = {{edit_and_combine, "shapes", "a.svoz", .level = {.operations = all, COUNT_OF(all)}},
                          {edit_and_combine, "distances", "a.svoz"},
                          {convert, SAMPLE("svo/shared.svo"), "a.svo", .level = {.operations = all + 1, 1}},
                          {combine, SAMPLE("binvox/ball.binvox"), "a.svo"}};
    fail_all(tasks, COUNT_OF(tasks));
}

TEST(writing_each_format) {
    const char *input = SAMPLE("svoz/pack.svoz");
    const task tasks[] = {
        {convert, input, "a.vox", .save.palette = SAMPLE("materials/art/quarters.png")},
        {convert, GOLDEN_DIR "/lighthouse-v1.svoz", "a.vox", .level.level = 5},
        {convert, input, "a.schem", .save = {.flags = VXL_SAVE_DITHER, .blocks = SAMPLE("blocks/list.txt")}},
        {convert, input, "a.binvox"},
        {convert, input, "a.npy"},
        {convert, input, "a.npz"},
        {convert, input, "a.vdb"},
        {convert, input, "a.nrrd"},
        {convert, input, "a.ply", .save.flags = VXL_SAVE_FORCE},
        {convert, input, "a.glb", .save.flags = VXL_SAVE_FORCE}};
    fail_all(tasks, COUNT_OF(tasks));
}

TEST(batches) {
    static const char *const keys[] = {
        "\"format\": \"schem\", \"height\": 4, \"pattern\": \"{ball,puppet}.*\"",
        "\"format\": \"tiles\", \"voxelSize\": 0.9, \"tileSize\": 8, \"subtreeSize\": 2, \"pattern\": "
        "\"castle.*\", \"discardOutliers\": true, \"keepList\": \"" SAMPLE("keep/names.txt") "\"",
        "\"format\": [\"npy\", \"glb\", \"svoz\"], \"height\": 4, \"ids\": \"object\", \"pattern\": "
        "\"castle.*\"",
        "\"format\": \"tiles\", \"content\": \"glb\", \"voxelSize\": 4, \"ids\": \"file\", \"pattern\": "
        "\"ball.*\", "
        "\"location\": {\"longitude\": 2, \"latitude\": 48}"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        FILE *job = fopen(scratch_path("job.json"), "w");
        fprintf(job, "{\"source\": \"%s\", \"destination\": \"out\", %s}", SAMPLE("in"), keys[i]);
        fclose(job);
        fail_all(&(task){run_batch, "job.json", "out"}, 1);
    }
    unlink(scratch_path("job.json"));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_models),      cmocka_unit_test(reading_fbx_3mf_and_archives),
        cmocka_unit_test(point_clouds),        cmocka_unit_test(reading_images),
        cmocka_unit_test(voxelizing),          cmocka_unit_test(reading_voxel_files),
        cmocka_unit_test(volumes_in_memory),   cmocka_unit_test(operations),
        cmocka_unit_test(writing_each_format), cmocka_unit_test(batches),
        cmocka_unit_test(assemblies_with_ids)};
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return RUN_TESTS(tests);
}
