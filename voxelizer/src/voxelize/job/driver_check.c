/* Builds the scene of the known job, voxelizes it on two back ends, and compares the results. */
#include "voxelize/job/driver_check.h"

#include "volume/voxels.h"
#include "voxelize/region_walk.h"

/* Cells are one unit wide and start at the origin, so that the coordinates below are also cell coordinates.
 */
enum { GRID_SIDE = 16 };
/* Drivers decode and filter sRGB textures a little differently. These count in steps of 1/255. */
enum { MOST_MEAN_DIFFERENCE = 1, MOST_DIFFERENCE = 16 };

/* Adds a slanted triangle, one that shares cells with it, and two that lie in a cell boundary and face
 * opposite ways. */
static vxl_status add_coloured_triangles(vxl_context *context, vxl_scene *scene) {
    static const float positions[4][9] = {{0.3F, 0.6F, 1.2F, 10.7F, 3.1F, 5.4F, 2.9F, 14.2F, 12.8F},
                                          {1.4F, 9.3F, 0.7F, 9.6F, 7.8F, 2.2F, 4.1F, 2.5F, 13.3F},
                                          {1, 4, 9, 7, 4, 9, 1, 4, 15},
                                          {2, 8, 14, 2, 15, 14, 9, 8, 14}};
    static const uint8_t colours[4][9] = {{250, 60, 40, 50, 240, 60, 60, 50, 230},
                                          {240, 230, 70, 200, 200, 200, 90, 220, 230},
                                          {120, 60, 200, 130, 90, 60, 220, 140, 150},
                                          {70, 110, 90, 180, 70, 120, 100, 170, 240}};
    const vxl_mesh_desc mesh = {sizeof mesh, 12, 4, .positions = {positions},
                                .colours = {colours, VXL_TYPE_UINT8}};
    return vxl_scene_add_mesh(context, scene, &mesh);
}

static vxl_status add_textured_triangle(vxl_context *context, vxl_scene *scene) {
    enum { SIDE = 8 };
    uint8_t texels[SIDE][SIDE][3];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            texels[y][x][0] = (uint8_t)(60 + 24 * x);
            texels[y][x][1] = (uint8_t)(230 - 24 * y);
            texels[y][x][2] = (uint8_t)(50 + 12 * (x + y));
        }
    }
    static const float positions[] = {0.8F, 1.7F, 6.3F, 10.2F, 0.4F, 15.1F, 8.5F, 15.6F, 3.9F};
    static const float uvs[] = {0.1F, 0.1F, 0.9F, 0.2F, 0.3F, 0.9F};
    const vxl_texture_desc image = {sizeof image, 3, SIDE, SIDE, texels};
    vxl_mesh_desc mesh = {sizeof mesh, 3, 1, .positions = {positions}, .uvs = {uvs}};
    VXL_TRY(vxl_scene_add_texture(context, scene, &image, &mesh.texture));
    return vxl_scene_add_mesh(context, scene, &mesh);
}

/* Adds instances of a small triangle whose first corner lies millions of units from its mesh's origin. Each
 * transform brings that corner exactly half a fixed-point step past a cell boundary, or one rounding error
 * further. So the last bit of the transform's sum decides whether the triangle enters the next cell, and some
 * instances fill other cells if a driver fuses, reorders or shortens double arithmetic. */
static vxl_status add_rounding_cases(vxl_context *context, vxl_scene *scene) {
    enum { X = 5000011, Y = 6000101, Z = 7000003, ROW = GRID_SIDE / 2, INSTANCES = ROW * ROW };
    /* The second triangle lands far outside the grid. It keeps the scene from recentring the mesh. */
    static const float positions[2][9] = {{X, Y, Z, X - 1, Y, Z, X - 1, Y + 1, Z + 1},
                                          {-X, -Y, -Z, 1 - X, -Y, -Z, -X, 1 - Y, -Z}};
    const double tie = GRID_SIDE - 1 + VXL_SNAP_NOISE;
    vxl_affine transforms[INSTANCES];
    for (int i = 0; i < INSTANCES; i++) {
        const double factors[3] = {1.3 + i / 701.0, 0.4 + i / 907.0, 0.3 + i / 503.0};
        const double shift = tie - (factors[0] * X + factors[1] * Y + factors[2] * Z);
        const int cell[2] = {2 * (i % ROW), 2 * (i / ROW)};
        transforms[i] =
            (vxl_affine){{{factors[0], factors[1], factors[2], i % 2 ? nextafter(shift, 0) : shift},
                          {0, 1, 0, cell[0] + 0.5 - Y},
                          {0, 0, 1, cell[1] + 0.5 - Z}}};
    }
    const vxl_mesh_desc mesh = {sizeof mesh,
                                6,
                                2,
                                .positions = {positions},
                                .transforms = (const double *)transforms,
                                .instance_count = INSTANCES};
    return vxl_scene_add_mesh(context, scene, &mesh);
}

static vxl_status build_scene(vxl_context *context, vxl_scene **scene) {
    VXL_TRY(vxl_scene_create(context, scene));
    VXL_TRY(add_coloured_triangles(context, *scene));
    VXL_TRY(add_textured_triangle(context, *scene));
    return add_rounding_cases(context, *scene);
}

static vxl_status voxelize(vxl_context *context, vxl_backend *backend, const vxl_scene *scene,
                           vxl_voxels **voxels) {
    const vxl_grid grid = {sizeof grid, {GRID_SIDE, GRID_SIDE, GRID_SIDE}, .voxel_size = 1};
    const vxl_voxel_spec spec = {scene, &grid, .may_be_empty = true};
    vxl_region_walk walk;
    vxl_status status = vxl_region_walk_begin(context, backend, &spec, &walk);
    if (status == VXL_OK)
        status = vxl_voxels_from_volume(context, &walk.volume, voxels);
    vxl_region_walk_end(&walk);
    return status;
}

/* Returns what is wrong with `found`, or NULL if nothing is. */
static const char *find_fault(const vxl_voxels *expected, const vxl_voxels *found) {
    const uint64_t count = vxl_voxels_count(expected);
    if (vxl_voxels_count(found) != count)
        return "cells";
    uint64_t sum = 0;
    int most = 0;
    for (uint64_t i = 0; i < count; i++) {
        vxl_voxel voxel = {0};
        vxl_voxels_read(expected, i, 1, &voxel);
        const uint32_t colour = vxl_voxels_cell(found, VXL_CHANNEL_COLOUR, voxel.x, voxel.y, voxel.z);
        if (colour == 0)
            return "cells";
        for (int shift = 0; shift < 32; shift += 8) {
            const int difference = abs((uint8_t)(colour >> shift) - (uint8_t)(voxel.colour >> shift));
            sum += (uint64_t)difference;
            most = vxl_max_int(most, difference);
        }
    }
    return most > MOST_DIFFERENCE || sum > 3 * count * MOST_MEAN_DIFFERENCE ? "colours" : NULL;
}

static bool poll_caller(void *caller, vxl_stage stage, double fraction) {
    (void)stage;
    (void)fraction;
    return vxl_poll(caller) == VXL_OK;
}

vxl_status vxl_check_driver(vxl_context *context, vxl_backend *gpu, vxl_backend *cpu) {
    VXL_TRY(vxl_progress(context, VXL_STAGE_VOXELIZE, 0)); /* the polls repeat this */
    /* The known job's warnings and progress are not the caller's. */
    vxl_context quiet = {.progress = poll_caller, .user = context, .threads = 1, .budget = context->budget};
    vxl_scene *scene = NULL;
    vxl_voxels *expected = NULL;
    vxl_voxels *found = NULL;
    vxl_status status = build_scene(&quiet, &scene);
    if (status == VXL_OK)
        status = voxelize(&quiet, cpu, scene, &expected);
    if (status == VXL_OK)
        status = voxelize(&quiet, gpu, scene, &found);
    const char *fault = status == VXL_OK ? find_fault(expected, found) : NULL;
    if (fault)
        status = VXL_FAIL(&quiet, VXL_ERROR_DEVICE,
                          "the OpenGL driver of %s gets the %s of a known job wrong", gpu->name, fault);
    vxl_voxels_destroy(found);
    vxl_voxels_destroy(expected);
    vxl_scene_destroy(scene);
    return status == VXL_OK ? VXL_OK : VXL_FAIL(context, status, "%s", quiet.message);
}
