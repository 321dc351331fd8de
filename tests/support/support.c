#include "support.h"

#include "base/context.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

vxl_context *context;
static char scratch_folder[] = "scratch-XXXXXX";
static uint64_t random_state;

int open_shared_context(__attribute__((unused)) void **state) {
    context = context_on(NULL, 0, 0);
    return !mkdtemp(scratch_folder);
}

int close_shared_context(__attribute__((unused)) void **state) {
    vxl_context_destroy(context);
    if (rmdir(scratch_folder) != 0) {
        fprintf(stderr, "a file was left in %s\n", scratch_folder);
        exit(EXIT_FAILURE); /* cmocka would not count a failed teardown */
    }
    return 0;
}

void check_status(const vxl_context *used, vxl_status found, vxl_status wanted, const char *words,
                  const char *file, int line) {
    if (found == wanted && strstr(vxl_message(used), words))
        return;
    print_error("status %d \"%s\", not %d \"%s\"\n", found, found ? vxl_message(used) : "", wanted, words);
    _fail(file, line);
}

vxl_context *context_on(const char *device, uint32_t threads, uint64_t memory) {
    const vxl_context_options options = {sizeof options, threads,
                                         device ? device : getenv("VOXELIZER_TEST_DEVICE"), .memory = memory};
    vxl_context *made = NULL;
    assert_ok(vxl_context_create(&options, &made));
    return made;
}

vxl_context *limited_context(size_t buffer_limit, size_t hold_limit) {
    vxl_context *limited = context_on(NULL, 0, 0);
    limited->budget = (vxl_budget){.gl_buffer = buffer_limit,
                                   .bins = buffer_limit / 4,
                                   .cpu_chunks = buffer_limit,
                                   .spans = buffer_limit / 256,
                                   .held = hold_limit,
                                   .staged = 4096,
                                   .fill = buffer_limit,
                                   .most_view_side = limited->budget.most_view_side};
    return limited;
}

void *allocate(size_t count, size_t each) {
    void *memory = calloc(count + 1, each);
    if (!memory)
        abort();
    return memory;
}

void seed_random(uint64_t seed) {
    random_state = seed;
}

static uint32_t random_word(void) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 32);
}

uint32_t random_below(uint32_t limit) {
    return (uint32_t)((uint64_t)random_word() * limit >> 32);
}

double random_between(double low, double high) {
    return low + (high - low) * ldexp(random_word(), -32);
}

vxl_scene *empty_scene(void) {
    vxl_scene *scene = NULL;
    assert_ok(vxl_scene_create(context, &scene));
    return scene;
}

void add_triangles(vxl_scene *scene, const triangle *triangles, size_t count, const uint8_t *rgb) {
    const vxl_mesh_desc mesh = {.struct_size = sizeof mesh,
                                .vertex_count = 3 * (uint32_t)count,
                                .triangle_count = (uint32_t)count,
                                .positions = {triangles},
                                .colours = {rgb, VXL_TYPE_UINT8}};
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
}

vxl_scene *scene_of(const triangle *triangles, size_t count) {
    vxl_scene *scene = empty_scene();
    add_triangles(scene, triangles, count, NULL);
    return scene;
}

void box_triangles(const float low[3], const float high[3], triangle out[12]) {
    static const int quad[2][3][2] = {{{0, 0}, {1, 0}, {1, 1}}, {{0, 0}, {1, 1}, {0, 1}}};
    for (int i = 0; i < 12; i++) {
        const int axis = i / 4;
        const bool far = i / 2 % 2;
        const int u = (axis + (far ? 1 : 2)) % 3;
        const int v = 3 - axis - u;
        for (int k = 0; k < 3; k++) {
            out[i].corners[k][axis] = far ? high[axis] : low[axis];
            out[i].corners[k][u] = quad[i % 2][k][0] ? high[u] : low[u];
            out[i].corners[k][v] = quad[i % 2][k][1] ? high[v] : low[v];
        }
    }
}

vxl_scene *box_scene(const float low[3], const float high[3]) {
    triangle triangles[12];
    box_triangles(low, high, triangles);
    return scene_of(triangles, 12);
}

vxl_scene *demo_scene(void) {
    vxl_scene *scene = NULL;
    assert_ok(vxl_scene_load(context, DEMO_MODEL, NULL, &scene));
    return scene;
}

vxl_grid unit_grid(uint32_t x, uint32_t y, uint32_t z) {
    return (vxl_grid){.struct_size = sizeof(vxl_grid), .size = {x, y, z}, .voxel_size = 1};
}

vxl_grid fitted_grid(const vxl_scene *scene, uint32_t height) {
    const vxl_grid_options options = {.struct_size = sizeof options, .height = height};
    vxl_grid grid = {.struct_size = sizeof grid};
    assert_ok(vxl_grid_fit(context, scene, &options, &grid));
    return grid;
}

vxl_voxels *volume_with(vxl_context *used, const vxl_scene *scene, const vxl_grid *grid,
                        vxl_shape_options shape) {
    shape.struct_size = sizeof shape;
    vxl_voxels *volume = NULL;
    check_status(used, vxl_voxelize(used, scene, grid, &shape, &volume), VXL_OK, "", __FILE__, __LINE__);
    return volume;
}

voxel_array list_voxels(vxl_voxels *volume) {
    const voxel_array voxels = {allocate(vxl_voxels_count(volume), sizeof(vxl_voxel)),
                                vxl_voxels_count(volume)};
    assert_int_equal(vxl_voxels_read(volume, 0, UINT64_MAX, voxels.at), voxels.count);
    vxl_voxels_destroy(volume);
    return voxels;
}

voxel_array voxels_of(vxl_context *used, const vxl_scene *scene, const vxl_grid *grid) {
    return list_voxels(volume_with(used, scene, grid, (vxl_shape_options){0}));
}

vxl_octree *octree_of(vxl_context *used, const vxl_scene *scene, const vxl_grid *grid) {
    vxl_voxels *list = volume_with(used, scene, grid, (vxl_shape_options){0});
    vxl_octree *octree = NULL;
    check_status(used, vxl_octree_build(used, list, &octree), VXL_OK, "", __FILE__, __LINE__);
    vxl_voxels_destroy(list);
    return octree;
}

vxl_octree_info info_of(const vxl_octree *octree) {
    vxl_octree_info info = {.struct_size = sizeof info};
    assert_ok(vxl_octree_get_info(context, octree, &info));
    return info;
}

vxl_comparison compared(const vxl_octree *a, const vxl_octree *b) {
    vxl_comparison found = {.struct_size = sizeof found};
    assert_ok(vxl_octree_compare(context, a, b, &found));
    return found;
}

void assert_same_nodes(const vxl_octree *a, const vxl_octree *b) {
    assert_int_equal(info_of(a).voxels, info_of(b).voxels);
    assert_int_equal(info_of(a).node_count, info_of(b).node_count);
    assert_true(memcmp(info_of(a).nodes, info_of(b).nodes, info_of(a).node_count * sizeof(uint32_t)) == 0);
}

uint64_t morton_code(uint32_t x, uint32_t y, uint32_t z) {
    uint64_t code = 0;
    for (int bit = 0; bit < 16; bit++)
        code |= (uint64_t)((x >> bit & 1) | (y >> bit & 1) << 1 | (z >> bit & 1) << 2) << 3 * bit;
    return code;
}

int channel_of(uint32_t colour, int channel) {
    return (int)(colour >> 8 * channel & 0xFF);
}

void assert_colour(uint32_t colour, int red, int green, int blue, int tolerance) {
    if (colour >> 24 != 127 || abs(channel_of(colour, 0) - red) > tolerance ||
        abs(channel_of(colour, 1) - green) > tolerance || abs(channel_of(colour, 2) - blue) > tolerance)
        fail_msg("the colour is %d %d %d %d, not %d %d %d 127", channel_of(colour, 0), channel_of(colour, 1),
                 channel_of(colour, 2), channel_of(colour, 3), red, green, blue);
}

const char *scratch_path(const char *name) {
    static char paths[4][128];
    static size_t next;
    char *path = paths[next++ % COUNT_OF(paths)];
    snprintf(path, sizeof paths[0], "%s/%s", scratch_folder, name);
    return path;
}

void write_bytes(const char *path, const void *data, size_t bytes) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    assert_int_equal(fclose(file), 0);
}

void *read_bytes(const char *path, size_t *bytes) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    fseek(file, 0, SEEK_END);
    *bytes = (size_t)ftell(file);
    rewind(file);
    void *data = allocate(*bytes, 1);
    assert_int_equal(fread(data, 1, *bytes, file), *bytes);
    fclose(file);
    return data;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *facts,
                        __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *place) {
    return remove(path);
}

void remove_folder(const char *path) {
    assert_int_equal(nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}
