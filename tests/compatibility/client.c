/* A user's program, which calls the library as the docs describe and includes only public headers.
 * Its argument is the folder of golden files. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <voxelizer/voxelizer.h>
#if WITH_GL
#include <headless_gl.h>
#include <voxelizer/gl.h>
#endif

#define CHECK(truth) check(truth, #truth)
#define CALL(call) check((call) == VXL_OK, #call)
#define RED 0x7F0000FFU

static vxl_context *context;
static char folder[] = "/tmp/voxelizer-client-XXXXXX";
static const char *golden;

static void check(bool holds, const char *text) {
    if (holds)
        return;
    fprintf(stderr, "failed: %s (%s)\n", text, vxl_message(context));
    exit(EXIT_FAILURE);
}

static const char *golden_file(const char *name) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", golden, name);
    return path;
}

static void hear(void *notes, vxl_log_kind kind, const char *text) {
    *(int *)notes += kind == VXL_LOG_NOTE && *text;
}

static bool go_on(void *notes, vxl_stage stage, double fraction) {
    return *(int *)notes >= 0 && stage <= VXL_STAGE_WRITE && fraction <= 1;
}

static void find_cpu(void *found, const char *id, const char *name, bool hardware) {
    *(bool *)found |= strcmp(id, "cpu") == 0 && *name && hardware;
}

static bool count_leaf(void *cells, const vxl_leaf *leaf) {
    *(uint32_t *)cells += leaf->colour == RED && leaf->cell[0] < 4 ? leaf->side * leaf->side * leaf->side : 0;
    return true;
}

static void count_block(void *total, const char *name, uint64_t count) {
    *(uint64_t *)total += strstr(name, "minecraft:") ? count : 0;
}

/* A red cube of side 2. */
static vxl_scene *make_scene(void) {
    static const float places[8][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0},
                                       {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}};
    static const uint32_t corners[36] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                         2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
    static const double doubled[12] = {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0};
    const vxl_attribute attribute = {sizeof attribute, 8, sizeof places[0], .values = places,
                                     .indices = corners};
    const vxl_texture_desc image = {sizeof image, 3, 1, 1, "\xFF\0", .alpha_mode = VXL_ALPHA_OPAQUE};
    float vertices[36][3];
    uint32_t indices[36];
    vxl_mesh_desc mesh = {.struct_size = sizeof mesh,
                          .triangle_count = 12,
                          .positions = {vertices, VXL_TYPE_FLOAT},
                          .indices = {indices, VXL_TYPE_UINT32},
                          .uvs = {vertices, .stride = sizeof vertices[0]},
                          .transforms = doubled,
                          .instance_count = 1,
                          .wrap_u = VXL_WRAP_CLAMP};
    vxl_scene *scene = NULL;
    CALL(vxl_deindex(context, &attribute, 1, 36, vertices, indices, &mesh.vertex_count));
    CALL(vxl_scene_create(context, &scene));
    CALL(vxl_scene_add_texture(context, scene, &image, &mesh.texture));
    CALL(vxl_scene_add_mesh(context, scene, &mesh));
    return scene;
}

static void use_models(const vxl_scene *cube) {
    const vxl_load_options bent = {sizeof bent, VXL_LOAD_OPAQUE, .animation = "bend", .time = 0.5};
    vxl_scene *scene = NULL;
    vxl_scene_info info = {sizeof info};
    vxl_texture_desc texture = {sizeof texture};
    vxl_mesh_desc mesh = {sizeof mesh};
    vxl_instance_info instance = {sizeof instance};
    vxl_object_info object = {sizeof object};
    vxl_material_info material = {sizeof material};
    vxl_animation_info animation = {sizeof animation};
    CALL(vxl_scene_load(context, golden_file("puppet-v1.vxb"), &bent, &scene));
    CALL(vxl_scene_get_info(context, scene, &info));
    CHECK(info.triangles == 2 && info.animations == 2 && info.metres_per_unit == 1);
    CALL(vxl_scene_get_texture(context, scene, 1, &texture));
    CALL(vxl_scene_get_instance(context, scene, 0, &instance));
    CALL(vxl_scene_get_mesh(context, scene, instance.mesh, &mesh));
    CHECK(texture.width == 2 && mesh.texture == 1 && mesh.triangle_count == 2);
    CALL(vxl_scene_get_object(context, scene, 0, &object));
    CALL(vxl_scene_get_material(context, scene, 0, &material));
    CALL(vxl_scene_get_animation(context, scene, 1, &animation));
    CHECK(object.parent == -1 && strcmp(material.name, "felt") == 0 && animation.seconds == 1);
    vxl_scene_destroy(scene);
    CALL(vxl_scene_save(context, cube, "cube.vxb"));
    CHECK(vxl_is_baked_file("cube.vxb") && vxl_is_voxel_file("cube.svo") && !vxl_is_tileset_file("cube.svo"));
}

static void use_stages(const vxl_scene *scene, const vxl_grid *grid) {
    const vxl_shape_options solid = {sizeof solid, VXL_SHAPE_THIN, VXL_SOLID_FILLED};
    vxl_voxels *voxels = NULL;
    vxl_voxel last;
    vxl_octree *octree = NULL;
    vxl_octree *coarse = NULL;
    CALL(vxl_voxelize(context, scene, grid, &solid, &voxels));
    CHECK(vxl_voxels_count(voxels) == 64 && vxl_voxels_read(voxels, 63, 9, &last) == 1);
    CHECK(last.x == 3 && last.y == 3 && last.z == 3 && last.colour == RED);
    CALL(vxl_octree_build(context, voxels, &octree));
    vxl_voxels_destroy(voxels);

    vxl_octree_info info = {sizeof info};
    vxl_comparison comparison = {sizeof comparison};
    vxl_hit hit;
    uint32_t cells = 0;
    CALL(vxl_octree_get_info(context, octree, &info));
    CHECK(info.levels == 2 && info.node_count >= 8 && info.nodes[7] != 0 && info.voxel_size == 0.5);
    CHECK(vxl_octree_cell(octree, 1, 2, 3) == RED && vxl_octree_iterate(octree, count_leaf, &cells) &&
          cells == 64);
    CHECK(vxl_octree_raycast(octree, (double[]){-2, 1.5, 2.5}, (double[]){1, 0, 0}, &hit));
    CHECK(hit.distance == 2 && hit.cell[2] == 2 && hit.normal[0] == -1 && hit.colour == RED);
    CALL(vxl_octree_coarsen(context, octree, 1, &coarse));
    CALL(vxl_octree_compare(context, octree, coarse, &comparison));
    CHECK(comparison.both == 8 && comparison.only_a == 56 && comparison.size_b[0] == 2);
    CALL(vxl_octree_save(context, octree, "cube.svo",
                         &(vxl_save_options){sizeof(vxl_save_options), VXL_SAVE_DAG}));
    vxl_octree_destroy(coarse);
    vxl_octree_destroy(octree);
}

static void use_files(const vxl_grid_options *grid) {
    const vxl_job job = {sizeof job, .model = "cube.vxb", .grid = grid, .output = "cube.svoz"};
    vxl_report report = {sizeof report};
    CALL(vxl_run(context, &job, &report));
    CHECK(report.voxels == 56 && report.triangles == 12 && report.size[2] == 4 && *report.device);

    vxl_octree_info info = {sizeof info};
    vxl_comparison comparison = {sizeof comparison};
    uint64_t blocks = 0;
    const vxl_level_options level = {sizeof level, 1};
    const vxl_save_options save = {sizeof save, .visit_block = count_block, .user = &blocks};
    CALL(vxl_describe_file(context, "cube.svoz", &info));
    CALL(vxl_compare_files(context, "cube.svoz", "cube.svo", &comparison));
    CALL(vxl_convert_file(context, "cube.svoz", &level, "cube.schem", &save, &report));
    CHECK(info.voxels == 56 && comparison.only_b == 8 && report.voxel_size == 1 && blocks == 8);
}

static void use_batches(void) {
    FILE *job = fopen("job.json", "w");
    CHECK(job &&
          fputs("{\"source\": \"cube.vxb\", \"destination\": \".\", \"format\": \"npy\", \"height\": 4}",
                job) >= 0 &&
          fclose(job) == 0);
    vxl_batch_report report = {sizeof report};
    CHECK(vxl_run_batch(context, "job.json",
                        &(vxl_batch_options){sizeof(vxl_batch_options), VXL_BATCH_FINISH},
                        &report) == VXL_ERROR_INCOMPLETE);
    CHECK(report.missing == 1 && strstr(report.statistics, "cube.npy"));

    vxl_tileset *tileset = NULL;
    vxl_tileset_info info = {sizeof info};
    vxl_tile_info tile = {sizeof tile};
    vxl_octree *octree = NULL;
    CALL(vxl_describe_tileset(context, golden_file("job-v1/tiles/tileset.json"), &info));
    CHECK(info.levels == 3 && info.tile_size == 8 && info.all_voxels > info.voxels);
    CALL(vxl_tileset_load(context, golden_file("job-v1/tiles/castle.tiles/tileset.json"), &tileset));
    CALL(vxl_tileset_get_info(context, tileset, &info));
    CALL(vxl_tileset_get_tile(context, tileset, 0, &tile));
    CHECK(info.voxel_size == 0.5 && tile.content == VXL_TILE_VOXELS && tile.level == 2 &&
          tile.first_child == 1);
    CALL(vxl_octree_load(context, tile.path, NULL, &octree));
    CHECK(vxl_octree_id(octree, 0, 0, 0) == 1 && strcmp(vxl_octree_id_name(octree, 3), "wall") == 0);
    vxl_octree_destroy(octree);
    vxl_tileset_destroy(tileset);
}

#if WITH_GL
static void use_gl(const vxl_scene *scene, const vxl_grid *grid) {
    vxl_gl *gl = NULL;
    vxl_gl_voxels *voxels = NULL;
    vxl_gl_voxels_info info = {sizeof info};
    uint32_t buffer = 0;
    uint32_t nodes[9] = {0};
    CHECK(open_headless_gl() && strstr(vxl_gl_traversal_source(), "vxl_walk_next"));
    CALL(vxl_gl_create(context, eglGetProcAddress, &gl));
    CALL(vxl_gl_voxelize(context, gl, scene, grid, NULL, &voxels));
    CALL(vxl_gl_voxels_get_info(context, voxels, &info));
    CHECK(info.voxels == 56 && info.octree_bytes == 288 && info.octree_levels == 2);
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, 4 + 288, NULL, 0);
    CALL(vxl_gl_build_octree(context, gl, voxels, buffer, 4));
    glGetNamedBufferSubData(buffer, 4, sizeof nodes, nodes);
    CHECK(nodes[0] == (VXL_NODE_PARENT | 8) && nodes[8] == RED);
    glDeleteBuffers(1, &buffer);
    vxl_gl_voxels_destroy(gl, voxels);
    vxl_gl_destroy(gl);
    close_headless_gl();
}
#endif

int main(int argc, char **argv) {
    CHECK(argc == 2 && mkdtemp(folder) && chdir(folder) == 0 && *vxl_version());
    golden = argv[1];
    int notes = 0;
    bool has_cpu = false;
    const vxl_context_options options = {sizeof options, 2, "cpu", hear, go_on, &notes, VXL_MIN_MEMORY};
    CALL(vxl_context_create(&options, &context));
    CALL(vxl_list_devices(context, find_cpu, &has_cpu));
    CHECK(has_cpu);

    const vxl_grid_options fit = {sizeof fit, 4, VXL_FIT_LONGEST, VXL_UP_Y};
    vxl_grid grid = {sizeof grid};
    vxl_scene *scene = make_scene();
    CALL(vxl_grid_fit(context, scene, &fit, &grid));
    use_models(scene);
    use_stages(scene, &grid);
    use_files(&fit);
    use_batches();
#if WITH_GL
    use_gl(scene, &grid);
#endif
    vxl_scene_destroy(scene);

    CALL(vxl_convert_file(context, "cube.svo", NULL, "cube.binvox", NULL, NULL));
    CHECK(notes > 0);
    notes = -1;
    CHECK(vxl_scene_load(context, "cube.vxb", NULL, &scene) == VXL_CANCELLED && !scene);
    vxl_context_destroy(context);
    static const char *const made[] = {"cube.vxb",    "cube.svo", "cube.svoz",  "cube.schem",
                                       "cube.binvox", "job.json", ".voxelizer", folder};
    for (size_t i = 0; i < sizeof made / sizeof made[0]; i++)
        remove(made[i]);
    return EXIT_SUCCESS;
}
