/* Shaders set a resident scene's triangles up to the same bits as the host does. */
#include "voxelize/gl/engine.h"
#include "voxelize/triangles.h"

/* Last, since those headers use its names for their parameters. */
#include "support/support.h"

#include <egl_context.h>

enum { SIDE = 16, FACES_IN_MESH = 60, MESHES = 24, INSTANCES = 3 };
enum { MOST_TRIANGLES = FACES_IN_MESH * MESHES * INSTANCES * VXL_MAX_SUBTRIANGLES };

typedef struct record {
    vxl_triangle_shape shape;
    vxl_triangle_shading shading;
    vxl_alpha_test alpha_test;
    uint32_t id;
    vxl_triangle_plane plane;
    vxl_channel_shading channels[4];
} record;

typedef enum looks { ONE_COLOUR, VERTEX_COLOURS, TEXTURES, ALPHA, CHANNELS } looks;

static vxl_egl egl;

/* Ordinary, in cell boundaries, collapsed by snapping, tiny, or past the guard band. */
static void random_face(bool may_be_vast, float corners[3][3]) {
    const uint32_t kind = random_below(may_be_vast ? 6 : 5);
    const uint32_t flat_axis = random_below(3);
    for (uint32_t axis = 0; axis < 3; axis++) {
        const double near = random_between(-1, SIDE + 1);
        const double boundary = random_below(3) * SIDE / 2.0;
        for (int k = 0; k < 3; k++) {
            const double choices[] = {near + random_between(-3, 3),
                                      axis == flat_axis ? boundary : random_below(SIDE + 1),
                                      (axis == flat_axis ? near + k : round(near)) +
                                          random_between(-1e-3, 1e-3),
                                      round(near) + random_between(-3e-3, 3e-3),
                                      round(near * 512) / 512 + random_below(4),
                                      k == 0 ? near : random_between(-3e5, 3e5)};
            corners[k][axis] = (float)choices[kind];
        }
    }
}

static uint32_t random_texture(vxl_scene *scene, looks kind) {
    static uint8_t texels[256 * 256 * 4];
    const vxl_texture_desc image = {
        sizeof image,          4,      random_below(2) ? 256 : 1 + random_below(200),
        1U << random_below(9), texels, .alpha_mode = kind == ALPHA ? random_below(3) : VXL_ALPHA_OPAQUE};
    for (size_t i = 0; i < (size_t)4 * image.width * image.height; i++)
        texels[i] = (uint8_t)random_below(256);
    uint32_t texture = 0;
    assert_ok(vxl_scene_add_texture(context, scene, &image, &texture));
    return texture;
}

static void add_random_alpha(vxl_scene *scene, const void *mask_uvs, float (*colours)[4],
                             vxl_mesh_desc *mesh) {
    mesh->mask = random_below(2) ? random_texture(scene, ALPHA) : 0;
    mesh->mask_uvs.data = mesh->mask ? mask_uvs : NULL;
    mesh->alphas = (vxl_array){random_below(2) ? &colours[0][3] : NULL, .stride = sizeof colours[0]};
    mesh->transparency = random_below(2) ? 0.3F : 0;
    mesh->alpha_cutoff = random_below(2) ? 0.4F : 0;
}

/* `values` serve as factors and as normals. */
static void add_random_channels(vxl_scene *scene, const void *uvs, float (*values)[4], vxl_mesh_desc *mesh) {
    static const float glow[3] = {3, 0.5F, 0};
    mesh->normals = (vxl_array){random_below(3) ? values : NULL, .stride = sizeof values[0]};
    mesh->metallic = values[0];
    mesh->roughness = values[1];
    mesh->emission = random_below(2) ? values[2] : glow;
    if (random_below(2))
        mesh->emission_map = (vxl_mesh_map){.texture = random_texture(scene, TEXTURES), .uvs = {uvs}};
}

static void add_random_mesh(vxl_scene *scene, looks kind, bool may_be_vast) {
    float positions[FACES_IN_MESH][3][3];
    float uvs[2][FACES_IN_MESH * 3][2];
    float colours[FACES_IN_MESH * 3][4];
    for (size_t face = 0; face < FACES_IN_MESH; face++)
        random_face(may_be_vast, positions[face]);
    /* Where the UVs follow the positions, a footprint is exactly on the border between two levels. */
    const bool is_projected = random_below(2);
    for (size_t vertex = 0; vertex < COUNT_OF(colours); vertex++) {
        for (size_t i = 0; i < 4; i++) {
            colours[vertex][i] = random_below(4) ? (float)random_between(0, 1) : 0;
            uvs[i / 2][vertex][i % 2] =
                is_projected ? positions[vertex / 3][vertex % 3][i % 2] / (i % 2 ? 4.0F : 64.0F)
                             : (float)random_between(-5, 5);
        }
    }
    const double turn = random_between(0, 6);
    const double transforms[INSTANCES][12] = {
        {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0},
        {-1, 0, 0, SIDE, 0, 0, 1, 0, 0, random_below(4) ? -1 : 0, 0, SIDE},
        {cos(turn), sin(turn), 0, 0.1, -sin(turn), cos(turn), 0, 7.3, 0, 0, 0.9, 0}};
    vxl_mesh_desc mesh = {sizeof mesh,
                          3 * FACES_IN_MESH,
                          FACES_IN_MESH,
                          .positions = {positions},
                          .transforms = transforms[0],
                          .instance_count = INSTANCES,
                          .wrap_u = random_below(3),
                          .wrap_v = random_below(3),
                          .mask_wrap_u = random_below(3),
                          .id = 1 + random_below(9)};
    if (kind >= VERTEX_COLOURS && random_below(3))
        mesh.colours = (vxl_array){colours, .stride = sizeof colours[0]};
    if (kind >= TEXTURES && random_below(4)) {
        mesh.texture = random_texture(scene, kind);
        mesh.uvs.data = uvs[0];
    }
    if (kind == ALPHA)
        add_random_alpha(scene, uvs[1], colours, &mesh);
    if (kind == CHANNELS)
        add_random_channels(scene, uvs[1], colours, &mesh);
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
}

/* Shaders leave out faces that are far from the grid, so only those whose bounds reach it are compared. */
static bool reaches_grid(const vxl_triangle_shape *shape) {
    bool reaches = true;
    for (int axis = 0; axis < 3; axis++)
        reaches &=
            vxl_max_int(shape->a[axis], vxl_max_int(shape->b[axis], shape->c[axis])) > 0 &&
            vxl_min_int(shape->a[axis], vxl_min_int(shape->b[axis], shape->c[axis])) < SIDE * VXL_FIXED_ONE;
    return reaches;
}

static int compare_records(const void *a, const void *b) {
    return memcmp(a, b, sizeof(record));
}

/* GLSL need not keep the sign of a zero, which changes no result. */
static void drop_signs_of_zeros(record *own) {
    for (int i = 0; i < 2; i++) {
        own->shading.tap_step[i] += 0.0F;
        for (size_t channel = 0; channel < COUNT_OF(own->channels); channel++)
            own->channels[channel].shading.tap_step[i] += 0.0F;
    }
    for (int axis = 0; axis < 3; axis++)
        own->plane.normal[axis] += 0.0F;
    own->plane.offset += 0.0F;
}

/* `id_stride` is in words. Returns how many records there are. */
static size_t sorted_records(vxl_triangle_arrays from, size_t id_stride, size_t count, record *records) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!reaches_grid(&from.shapes[i]))
            continue;
        record *own = &records[kept++];
        *own = (record){
            from.shapes[i], from.shadings ? from.shadings[i] : (vxl_triangle_shading){.unused = 0},
            from.alpha_tests ? from.alpha_tests[i] : (vxl_alpha_test){.rule = 0}, from.ids[i * id_stride],
            from.planes ? from.planes[i] : (vxl_triangle_plane){.offset = 0}};
        if (from.channels)
            memcpy(own->channels, from.channels + i * COUNT_OF(own->channels), sizeof own->channels);
        drop_signs_of_zeros(own);
    }
    qsort(records, kept, sizeof *records, compare_records);
    return kept;
}

static size_t records_of_host(const vxl_placement *placement, const vxl_region *region, record *records) {
    vxl_triangle_arrays arrays;
    assert_true(vxl_allocate_triangles(placement, MOST_TRIANGLES, &arrays));
    vxl_triangle_cursor cursor = vxl_cursor_over_spans(placement, region->spans.at, region->spans.count);
    const size_t made = vxl_prepare_triangles(&cursor, vxl_snap_ordinary, MOST_TRIANGLES, arrays);
    assert_false(vxl_cursor_has_face(&cursor));
    const size_t count = sorted_records(arrays, 1, made, records);
    vxl_free_triangles(&arrays);
    return count;
}

static size_t records_of_shaders(vxl_engine *engine, const vxl_placement *placement, const vxl_region *region,
                                 bool has_moved, record *records) {
    vxl_device *device = &engine->device;
    vxl_device_scene scene = {0};
    assert_ok(vxl_upload_geometry(device, placement->scene, &scene));
    assert_ok(vxl_upload_spans(device, placement->scene, &region->spans, &scene));
    assert_ok(vxl_upload_texels(device, placement->scene, true, &scene));
    vxl_gl_capacities capacities = {0};
    const vxl_gl_job job = {placement,
                            &scene,
                            region,
                            .is_shaded = !placement->uniform_colour,
                            .has_ids = true,
                            .has_moved = has_moved,
                            .buffer_limit = device->binding_limit,
                            .capacities = &capacities};
    vxl_gl_report report = {0};
    assert_ok(vxl_engine_complete(engine, &job, &report, &(vxl_gl_outcome){0}));
    assert_int_equal(engine->batches_in_use, 1);
    const vxl_gl_batch *batch = engine->batches.at;
    const vxl_gl_list *list =
        (const vxl_gl_list *)(report.readback.data + vxl_list_offset(batch->first_list + VXL_TRIANGLES_LIST));
    uint32_t(*units)[4] = allocate(batch->triangles.bytes, 1);
    device->gl.GetNamedBufferSubData(batch->triangles.name, 0, (GLsizeiptr)batch->triangles.bytes, units);
    const vxl_triangle_arrays arrays = {(void *)units,
                                        batch->shadings_start ? (void *)units[batch->shadings_start] : NULL,
                                        batch->alpha_tests_start ? (void *)units[batch->alpha_tests_start]
                                                                 : NULL,
                                        units[batch->ids_start],
                                        batch->planes_start ? (void *)units[batch->planes_start] : NULL,
                                        batch->channels_start ? (void *)units[batch->channels_start] : NULL};
    const size_t count = sorted_records(arrays, COUNT_OF(units[0]), list->count, records);
    VXL_FREE_ALL(units, capacities.least.at);
    vxl_readback_free(device, &report.readback);
    vxl_device_scene_free(device, &scene);
    return count;
}

static void compare_random_scene(vxl_engine *engine, looks kind, uint32_t seed) {
    seed_random(seed);
    vxl_scene *scene = empty_scene();
    for (int mesh = 0; mesh < MESHES; mesh++)
        add_random_mesh(scene, kind, seed % 2);
    vxl_grid grid = unit_grid(SIDE, SIDE, SIDE);
    if (seed % 3 == 0) {
        grid.voxel_size = 1.1;
        grid.up = VXL_UP_Z;
        grid.origin[2] = -17.3;
    }
    vxl_placement placement;
    vxl_region region;
    assert_ok(
        vxl_place(context,
                  &(vxl_voxel_spec){
                      scene, &grid, {.channels = kind == CHANNELS ? VXL_WITH_SHADING : 0}, .has_ids = true},
                  &placement));
    assert_ok(vxl_region_whole(context, &placement, &region));
    record *expected = allocate(MOST_TRIANGLES, sizeof *expected);
    record *found = allocate(MOST_TRIANGLES, sizeof *found);
    const size_t count = records_of_host(&placement, &region, expected);
    assert_true(count > (size_t)FACES_IN_MESH * MESHES);
    assert_int_equal(records_of_shaders(engine, &placement, &region, seed % 4 == 0, found), count);
    for (size_t i = 0; i < count; i++)
        assert_memory_equal(&found[i], &expected[i], sizeof *found);
    VXL_FREE_ALL(found, expected);
    vxl_region_free(&region);
    vxl_scene_destroy(scene);
}

static void compare_scenes(vxl_gl_loader loader, looks first) {
    vxl_engine engine = {0};
    assert_ok(vxl_device_open(context, loader, &engine.device));
    for (looks kind = first; kind <= CHANNELS; kind++) {
        for (uint32_t seed = 1; seed <= 6; seed++)
            compare_random_scene(&engine, kind, 12 * kind + seed);
    }
    vxl_engine_close(&engine);
}

TEST(every_kind_of_triangle_has_the_hosts_bits) {
    compare_scenes(eglGetProcAddress, ONE_COLOUR);
}

/* Leaves each quotient and root only a float's 24 bits. */
static void set_rough_source(GLuint shader, GLsizei count, const GLchar *const *sources,
                             const GLint *lengths) {
    assert_true(count == 1 && !lengths);
    const char *after_version = strchr(sources[0], '\n') + 1;
    const GLchar *parts[] = {
        sources[0],
        "#define ROUGH(result) packDouble2x32(unpackDouble2x32(result) & uvec2(0xE0000000u, ~0u))\n",
        after_version};
    const GLint part_lengths[] = {(GLint)(after_version - sources[0]), -1, -1};
    ((PFNGLSHADERSOURCEPROC)eglGetProcAddress("glShaderSource"))(shader, COUNT_OF(parts), parts,
                                                                 part_lengths);
}

static vxl_gl_proc load_rough_driver(const char *name) {
    return strcmp(name, "glShaderSource") == 0 ? (vxl_gl_proc)set_rough_source : eglGetProcAddress(name);
}

TEST(so_it_has_on_a_driver_that_divides_roughly) {
    compare_scenes(load_rough_driver, ALPHA);
}

int main(void) {
    if (!vxl_egl_load(&egl, eglGetProcAddress) || !vxl_egl_enter(&egl, 0))
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_triangle_has_the_hosts_bits),
        cmocka_unit_test(so_it_has_on_a_driver_that_divides_roughly),
    };
    const int failures = RUN_TESTS(tests);
    vxl_egl_leave(&egl);
    return failures;
}
