/* The stages one by one, on a mesh and a texture from memory: from_memory OUT */
#include <stdio.h>
#include <voxelizer/voxelizer.h>

typedef struct vertex {
    float position[3];
    float uv[2];
} vertex;

static const vertex wall[] = {
    {{0, 0, 0}, {0, 1}}, {{2, 0, 0}, {1, 1}}, {{2, 1, 0}, {1, 0}}, {{0, 1, 0}, {0, 0}}};
static const uint16_t triangles[] = {0, 1, 2, 0, 2, 3};
static const uint8_t red_and_blue[] = {255, 0, 0, 0, 0, 255};

static bool add_wall(vxl_context *context, vxl_scene *scene) {
    const vxl_texture_desc image = {
        .struct_size = sizeof image, .channels = 3, .width = 2, .height = 1, .pixels = red_and_blue};
    vxl_mesh_desc mesh = {.struct_size = sizeof mesh,
                          .vertex_count = 4,
                          .triangle_count = 2,
                          .positions = {wall[0].position, VXL_TYPE_FLOAT, sizeof(vertex)},
                          .uvs = {wall[0].uv, VXL_TYPE_FLOAT, sizeof(vertex)},
                          .indices = {triangles, VXL_TYPE_UINT16, 0}};
    return vxl_scene_add_texture(context, scene, &image, &mesh.texture) == VXL_OK &&
           vxl_scene_add_mesh(context, scene, &mesh) == VXL_OK;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s OUT\n", argv[0]);
        return 2;
    }
    const vxl_grid_options options = {.struct_size = sizeof options, .height = 16};
    vxl_grid grid = {.struct_size = sizeof grid};
    vxl_context *context = NULL;
    vxl_scene *scene = NULL;
    vxl_voxels *voxels = NULL;
    vxl_octree *octree = NULL;
    const bool done = vxl_context_create(NULL, &context) == VXL_OK &&
                      vxl_scene_create(context, &scene) == VXL_OK && add_wall(context, scene) &&
                      vxl_grid_fit(context, scene, &options, &grid) == VXL_OK &&
                      vxl_voxelize(context, scene, &grid, NULL, &voxels) == VXL_OK &&
                      vxl_octree_build(context, voxels, &octree) == VXL_OK &&
                      vxl_octree_save(context, octree, argv[1], NULL) == VXL_OK;
    if (done)
        printf("%llu voxels, left %08x, right %08x\n", (unsigned long long)vxl_voxels_count(voxels),
               vxl_octree_cell(octree, 0, 8, 0), vxl_octree_cell(octree, 31, 8, 0));
    else
        fprintf(stderr, "%s\n", vxl_message(context));
    vxl_octree_destroy(octree);
    vxl_voxels_destroy(voxels);
    vxl_scene_destroy(scene);
    vxl_context_destroy(context);
    return done ? 0 : 1;
}
