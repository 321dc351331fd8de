#include "fuzz.h"

#include "import/images/images.h"

static void look_through(const vxl_scene *scene) {
    vxl_scene_info info = {sizeof info};
    REQUIRE(vxl_scene_get_info(context, scene, &info) == VXL_OK);
    for (uint64_t i = 0; i < info.objects; i++) {
        vxl_object_info object = {sizeof object};
        REQUIRE(vxl_scene_get_object(context, scene, i, &object) == VXL_OK);
        REQUIRE(strlen(object.name) < UINT32_MAX && object.parent < (int64_t)i);
    }
    for (uint32_t i = 0; i < info.materials; i++) {
        vxl_material_info material = {sizeof material};
        REQUIRE(vxl_scene_get_material(context, scene, i, &material) == VXL_OK);
        REQUIRE(strlen(material.name) < UINT32_MAX && material.texture <= info.textures);
        for (int channel = 0; channel < 4; channel++)
            REQUIRE(material.colour[channel] >= 0 && material.colour[channel] <= 1);
    }
    for (uint64_t i = 0; i < info.meshes; i++) {
        vxl_mesh_desc mesh = {sizeof mesh};
        REQUIRE(vxl_scene_get_mesh(context, scene, i, &mesh) == VXL_OK);
        for (size_t corner = 0; corner < 3 * (size_t)mesh.triangle_count; corner++)
            REQUIRE(((const uint32_t *)mesh.indices.data)[corner] < mesh.vertex_count);
    }
}

/* Some choices ask for normals, metallic, roughness and emission. */
static uint32_t channels_for(uint32_t choice) {
    return choice % 11 < 4 ? 15U << VXL_CHANNEL_NORMAL : 0;
}

static void voxelize(const vxl_scene *scene, uint32_t choice) {
    const vxl_grid_options options = {sizeof options, 6, VXL_FIT_LONGEST};
    const vxl_shape_options shape = {sizeof shape, choice % 2,
                                     choice / 2 % 8 < 4 ? choice / 2 % 8 : VXL_SOLID_NONE,
                                     .channels = channels_for(choice)};
    vxl_grid grid = {sizeof grid};
    vxl_voxels *voxels = NULL;
    if (succeeded(vxl_grid_fit(context, scene, &options, &grid)))
        succeeded(vxl_voxelize(context, scene, &grid, &shape, &voxels));
    vxl_voxels_destroy(voxels);
}

void try_model(const char *path, uint32_t choice) {
    const bool is_posed =
        choice % 3 == 0 && (strstr(path, "vxb") || strstr(path, "gltf") || strstr(path, "fbx"));
    const vxl_load_options options = {sizeof options,
                                      VXL_LOAD_IN_PROCESS | (choice % 5 == 0 ? VXL_LOAD_OPAQUE : 0) |
                                          (channels_for(choice) ? VXL_LOAD_PBR_MAPS : 0),
                                      NULL,
                                      !is_posed    ? NULL
                                      : choice % 2 ? "0"
                                                   : "1",
                                      is_posed ? 0.4 : 0};
    if (choice % 7 < 2) { /* a whole job loads only what a voxel needs, by routes of its own */
        const vxl_grid_options grid = {sizeof grid, 6, VXL_FIT_LONGEST};
        succeeded(vxl_run(
            context, &(vxl_job){sizeof(vxl_job), .model = path, .grid = &grid, "copy.svo", &options}, NULL));
        return;
    }
    vxl_scene *scene = NULL;
    const vxl_status status = vxl_scene_load(context, path, &options, &scene);
    if (!succeeded(status)) {
        REQUIRE(!scene && (status == VXL_CANCELLED || strstr(vxl_message(context), path)));
        return;
    }
    look_through(scene);
    voxelize(scene, choice);
    vxl_scene_destroy(scene);
}

void try_materials(__attribute__((unused)) const char *path, uint32_t choice) {
    try_model("painted.obj", choice);
}

/* A few bytes can be a valid image that needs more memory than the fuzzer allows. */
static bool is_huge_image(const char *path) {
    vxl_input file;
    uint32_t size[2] = {0};
    if (vxl_input_open(context, path, &file) != VXL_OK)
        return false;
    const vxl_status status = vxl_measure_image(context, &file, size);
    vxl_input_close(&file);
    return status == VXL_OK && size[0] * size[1] > 4096 * 4096;
}

void try_image(const char *path, uint32_t choice) {
    if (!is_huge_image(path))
        try_model("pictured.obj", choice);
}
