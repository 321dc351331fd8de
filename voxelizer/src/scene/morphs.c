#include "scene/morphs.h"

#include <stdlib.h>

/* Writes each vertex's three floats at `offset`, plus `centre`. */
static void read_attribute(const vxl_scene *scene, const vxl_mesh *mesh, uint32_t offset,
                           const double centre[3], double *values) {
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        for (size_t axis = 0; axis < 3; axis++)
            values[3 * vertex + axis] = centre[axis] + vxl_vertex_of(scene, mesh, vertex)[offset + axis];
    }
}

/* Adds the three floats at `offset` in each target's deltas, by the target's weight. */
static void add_deltas(const vxl_scene *scene, const vxl_mesh *mesh, const double *weights, size_t offset,
                       double *values) {
    const size_t width = vxl_morph_width(mesh);
    for (uint32_t morph = 0; morph < mesh->morph_count; morph++) {
        const float *deltas = scene->floats.at + scene->morphs.at[mesh->first_morph + morph].first_float;
        for (size_t vertex = 0; weights[morph] != 0 && vertex < mesh->vertex_count; vertex++) {
            for (size_t axis = 0; axis < 3; axis++)
                values[3 * vertex + axis] += weights[morph] * deltas[width * vertex + offset + axis];
        }
    }
}

/* The sum of the normals of a vertex's faces, weighted by area. */
typedef struct face_normals {
    double at_rest[3], morphed[3];
} face_normals;

static void sum_face_normals(const vxl_scene *scene, const vxl_mesh *mesh, const double *positions,
                             face_normals *sums) {
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        const uint32_t *vertices = scene->faces.at[mesh->first_face + face].corners;
        double corners[3][3];
        face_normals own;
        vxl_face_corners(scene, mesh, face, corners);
        vxl_area_normal(corners[0], corners[1], corners[2], own.at_rest);
        vxl_area_normal(positions + 3 * (size_t)vertices[0], positions + 3 * (size_t)vertices[1],
                        positions + 3 * (size_t)vertices[2], own.morphed);
        for (int i = 0; i < 9; i++) {
            sums[vertices[i / 3]].at_rest[i % 3] += own.at_rest[i % 3];
            sums[vertices[i / 3]].morphed[i % 3] += own.morphed[i % 3];
        }
    }
}

/* Turns the normal by the least rotation that takes one direction to the other (Rodrigues's formula). Where
 * there is none, the normal becomes zero, which stands for the face's. */
static void turn_normal(const double from[3], const double to[3], double normal[3]) {
    const double lengths = sqrt(vxl_dot(from, from) * vxl_dot(to, to));
    const double cosine = lengths > 0 ? vxl_dot(from, to) / lengths : -1;
    double axis[3];
    double across[3];
    vxl_cross(from, to, axis);
    vxl_cross(axis, normal, across);
    const double along = vxl_dot(axis, normal);
    for (int i = 0; i < 3; i++)
        normal[i] = cosine > 1e-9 - 1 ? cosine * normal[i] +
                                            (across[i] + axis[i] * along / (lengths * (1 + cosine))) / lengths
                                      : 0;
}

/* For targets that have no normals of their own: each normal turns as its vertex's faces do. */
static vxl_status turn_with_faces(vxl_context *context, const vxl_scene *scene, const vxl_mesh *mesh,
                                  const double *positions, double *normals) {
    face_normals *sums = NULL;
    VXL_TRY(VXL_ALLOCATE(context, sums, (size_t)mesh->vertex_count + 1));
    sum_face_normals(scene, mesh, positions, sums);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        turn_normal(sums[vertex].at_rest, sums[vertex].morphed, normals + 3 * vertex);
    free(sums);
    return VXL_OK;
}

vxl_status vxl_morph_vertices(vxl_context *context, const vxl_scene *scene, const vxl_mesh *mesh,
                              const double *weights, double *positions, double *normals) {
    read_attribute(scene, mesh, 0, mesh->centre, positions);
    add_deltas(scene, mesh, weights, 0, positions);
    if (!normals)
        return VXL_OK;
    read_attribute(scene, mesh, mesh->offsets[VXL_SLOT_NORMAL], (double[3]){0}, normals);
    if (mesh->morphs_have_normals) {
        add_deltas(scene, mesh, weights, 3, normals);
        return VXL_OK;
    }
    bool is_morphed = false;
    for (uint32_t morph = 0; morph < mesh->morph_count; morph++)
        is_morphed |= weights[morph] != 0;
    return is_morphed ? turn_with_faces(context, scene, mesh, positions, normals) : VXL_OK;
}
