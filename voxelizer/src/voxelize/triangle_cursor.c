/* Transforms the faces under a cursor, and their normals, to cell space. */
#include "voxelize/triangle_cursor.h"

#include <assert.h>
#include <string.h>

void vxl_cursor_enter_instance(vxl_triangle_cursor *cursor, uint32_t instance) {
    const vxl_scene *scene = cursor->placement->scene;
    cursor->instance = instance;
    cursor->mesh = &scene->meshes.at[scene->instances.at[instance].mesh];
    cursor->faces = scene->faces.at + cursor->mesh->first_face;
    cursor->vertices = vxl_vertex_of(scene, cursor->mesh, 0);

    const vxl_affine to_cell =
        vxl_compose(&cursor->placement->world_to_cell, &scene->instances.at[instance].to_world);
    for (int column = 0; column < 4; column++)
        cursor->columns[column] =
            (vxl_wide_point){{to_cell.rows[0][column], to_cell.rows[1][column]}, {to_cell.rows[2][column]}};
    /* The cofactor matrix transforms an area normal. A mirror reverses the winding, so the sign is flipped to
     * keep the normal pointing outward. */
    const double determinant = vxl_determinant(&to_cell);
    for (int row = 0; row < 3; row++) {
        double *cofactors = cursor->normal_to_cell[row];
        vxl_cross(to_cell.rows[(row + 1) % 3], to_cell.rows[(row + 2) % 3], cofactors);
        for (int column = 0; column < 3; column++)
            cofactors[column] *= determinant < 0 ? -1 : 1;
    }
    cursor->may_flatten = !vxl_keeps_volume(&to_cell);
}

/* The normal is computed in the mesh's own space, where no translation can round a tiny triangle away. */
void vxl_triangle_normal(const vxl_cell_triangle *triangle, double normal[3]) {
    assert(triangle->cursor->instance == triangle->instance);
    double own[3][3];
    double own_normal[3];
    vxl_face_corners(triangle->cursor->placement->scene, triangle->mesh, triangle->face, own);
    vxl_area_normal(own[0], own[1], own[2], own_normal);
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = vxl_dot(triangle->cursor->normal_to_cell[axis], own_normal);
}

bool vxl_take_triangle(vxl_triangle_cursor *cursor, vxl_cell_triangle *triangle) {
    assert(cursor->face < cursor->end_face);
    vxl_pair sum = {0};
    for (int k = 0; k < 3; k++) {
        const size_t vertex = cursor->faces[cursor->face].corners[k];
        const vxl_wide_point corner =
            vxl_placed_vertex(cursor->columns, cursor->vertices + vertex * cursor->mesh->stride);
        memcpy(triangle->corners[k], &corner, sizeof triangle->corners[k]);
        sum += corner.xy + corner.z;
    }
    triangle->cursor = cursor;
    triangle->mesh = cursor->mesh;
    triangle->instance = cursor->instance;
    triangle->face = cursor->face++;
    if (!isfinite(sum[0] + sum[1]))
        return false;
    double normal[3] = {1};
    if (cursor->may_flatten)
        vxl_triangle_normal(triangle, normal);
    return vxl_sum_abs(normal) > 0;
}
