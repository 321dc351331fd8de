/* What the C tests share. Any helper that fails, fails the test. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <voxelizer/voxelizer.h>

#define ASSIMP_MODELS "/usr/share/assimp/models/" /* Debian's assimp-testmodels */
#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define RUN_TESTS(tests) cmocka_run_group_tests(tests, open_shared_context, close_shared_context)
#define TEST(name) static void name(__attribute__((unused)) void **state)

/* A whole test program shares this context, since a device is slow to start. */
extern vxl_context *context;
int open_shared_context(void **state);
int close_shared_context(void **state);

#define assert_ok(call) check_status(context, call, VXL_OK, "", __FILE__, __LINE__)
#define assert_fails(call, status, words) check_status(context, call, status, words, __FILE__, __LINE__)
void check_status(const vxl_context *used, vxl_status found, vxl_status wanted, const char *words,
                  const char *file, int line);

/* Creates a context. If `device` is NULL, it is on the device that VOXELIZER_TEST_DEVICE names. */
vxl_context *context_on(const char *device, uint32_t threads, uint64_t memory);
/* Creates a context on VOXELIZER_TEST_DEVICE whose buffers and held nodes are limited to so many bytes. */
vxl_context *limited_context(size_t buffer_limit, size_t hold_limit);

void *allocate(size_t count, size_t each);

void seed_random(uint64_t seed);
uint32_t random_below(uint32_t limit);
double random_between(double low, double high);

typedef struct triangle {
    float corners[3][3];
} triangle;

vxl_scene *empty_scene(void);
/* `rgb` is sRGB, three bytes for each corner, or NULL. */
void add_triangles(vxl_scene *scene, const triangle *triangles, size_t count, const uint8_t *rgb);
vxl_scene *scene_of(const triangle *triangles, size_t count);
/* Writes a box's twelve triangles, facing out. */
void box_triangles(const float low[3], const float high[3], triangle out[12]);
vxl_scene *box_scene(const float low[3], const float high[3]);
vxl_scene *demo_scene(void);

/* Returns a grid that starts at the origin and has cells of one unit. */
vxl_grid unit_grid(uint32_t x, uint32_t y, uint32_t z);
vxl_grid fitted_grid(const vxl_scene *scene, uint32_t height);

typedef struct voxel_array {
    vxl_voxel *at;
    size_t count;
} voxel_array;

/* Sets the shape's `struct_size` itself. */
vxl_voxels *volume_with(vxl_context *used, const vxl_scene *scene, const vxl_grid *grid,
                        vxl_shape_options shape);
/* Destroys the volume. */
voxel_array list_voxels(vxl_voxels *volume);
voxel_array voxels_of(vxl_context *used, const vxl_scene *scene, const vxl_grid *grid);
vxl_octree *octree_of(vxl_context *used, const vxl_scene *scene, const vxl_grid *grid);
vxl_octree_info info_of(const vxl_octree *octree);
vxl_comparison compared(const vxl_octree *a, const vxl_octree *b);
void assert_same_nodes(const vxl_octree *a, const vxl_octree *b);

uint64_t morton_code(uint32_t x, uint32_t y, uint32_t z);
int channel_of(uint32_t colour, int channel);
void assert_colour(uint32_t colour, int red, int green, int blue, int tolerance);

/* Returns a path in this test program's scratch folder, which must be empty again when the program ends. The
 * string stays valid for a few more calls.
 */
const char *scratch_path(const char *name);
void write_bytes(const char *path, const void *data, size_t bytes);
/* Reads a whole file. The caller frees the result. */
void *read_bytes(const char *path, size_t *bytes);
/* Removes the folder and everything in it. */
void remove_folder(const char *path);
