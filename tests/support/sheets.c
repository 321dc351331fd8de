#include "sheets.h"

const float white[3] = {1, 1, 1}, black[3] = {0, 0, 0}, red[3] = {1, 0, 0}, green[3] = {0, 1, 0},
            blue[3] = {0, 0, 1};

void add_sheet(vxl_scene *scene, const float corner[3], const float u[3], const float v[3],
               vxl_mesh_desc mesh) {
    static const float uvs[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    float positions[4][3];
    for (int i = 0; i < 12; i++)
        positions[i / 3][i % 3] = corner[i % 3] + uvs[i / 3][0] * u[i % 3] + uvs[i / 3][1] * v[i % 3];
    mesh.struct_size = sizeof mesh;
    mesh.vertex_count = 4;
    mesh.triangle_count = 2;
    mesh.positions.data = positions;
    mesh.indices.data = indices;
    mesh.uvs.data = uvs;
    mesh.mask_uvs.data = mesh.mask ? uvs : NULL;
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
}

void add_square(vxl_scene *scene, float low, float high, float z, vxl_mesh_desc mesh) {
    add_sheet(scene, (float[]){low, fminf(low, high), z}, (float[]){high - low, 0, 0},
              (float[]){0, fabsf(high - low), 0}, mesh);
}

void add_painted_cube(vxl_scene *scene, float low, float high, vxl_mesh_desc mesh) {
    triangle box[12];
    box_triangles((float[]){low, low, low}, (float[]){high, high, high}, box);
    mesh.struct_size = sizeof mesh;
    mesh.vertex_count = 3 * COUNT_OF(box);
    mesh.triangle_count = COUNT_OF(box);
    mesh.positions.data = box;
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
}
