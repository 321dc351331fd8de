#include "samples.h"

typedef struct triangle_point {
    const uint32_t *corners;
    double weights[3];
} triangle_point;

/* Successive numbers spread evenly over a triangle, by Roberts' R2 sequence. */
static triangle_point point_on(const vxl_mesh_desc *mesh, uint64_t triangle, int number) {
    const double u = fmod(0.3 + number * 0.7548776662, 1);
    const double v = fmod(0.6 + number * 0.5698402910, 1);
    return (triangle_point){element_of(mesh->indices, triangle), {fmin(u, v), fabs(u - v), 1 - fmax(u, v)}};
}

static double value_at(triangle_point where, vxl_array array, int component) {
    double value = 0;
    for (int k = 0; k < 3; k++)
        value += where.weights[k] * ((const float *)element_of(array, where.corners[k]))[component];
    return value;
}

static size_t texel_along(double coordinate, uint32_t wrap, uint32_t side) {
    if (wrap == VXL_WRAP_REPEAT)
        coordinate -= floor(coordinate);
    if (wrap == VXL_WRAP_MIRROR)
        coordinate = fabs(coordinate - 2 * round(coordinate / 2));
    return (size_t)fmin(fmax(coordinate * side, 0), side - 1);
}

static double texture_alpha(const document *shown, uint32_t texture, vxl_array uvs, const uint32_t wraps[2],
                            triangle_point where) {
    vxl_texture_desc image = {.struct_size = sizeof image};
    if (texture == 0 || vxl_scene_get_texture(shown->context, shown->scene, texture, &image) != VXL_OK)
        return 1;
    const size_t x = texel_along(value_at(where, uvs, 0), wraps[0], image.width);
    const size_t y = texel_along(value_at(where, uvs, 1), wraps[1], image.height);
    return ((const uint8_t *)image.pixels)[y * image.row_stride + 4 * x + 3] / 255.0;
}

static bool has_surface(const document *shown, const vxl_mesh_desc *mesh, triangle_point where) {
    const double alpha =
        (1 - mesh->transparency) * (mesh->alphas.data ? value_at(where, mesh->alphas, 0) : 1) *
        texture_alpha(shown, mesh->texture, mesh->uvs, (uint32_t[]){mesh->wrap_u, mesh->wrap_v}, where) *
        texture_alpha(shown, mesh->mask, mesh->mask_uvs, (uint32_t[]){mesh->mask_wrap_u, mesh->mask_wrap_v},
                      where);
    return alpha > 0 && alpha >= mesh->alpha_cutoff;
}

static void add_sample(surface_samples *samples, const vxl_mesh_desc *mesh, triangle_point where,
                       const double transform[12]) {
    double *point = samples->points[samples->count++];
    for (int row = 0; row < 3; row++) {
        point[row] = transform[4 * row + 3];
        for (int axis = 0; axis < 3; axis++)
            point[row] += transform[4 * row + axis] * value_at(where, mesh->positions, axis);
    }
}

void sample_surface(const document *shown, surface_samples *samples) {
    const vxl_scene_info info = document_scene_info(shown);
    uint64_t points = 0;
    if (info.triangles == 0)
        vxl_scene_read_points(shown->context, shown->scene, SAMPLES, *samples->points, NULL, &points);
    samples->count = (int)points;
    int tried = 0;
    for (uint64_t i = 0, passed = 0; i < info.instances; i++) {
        const vxl_instance_info instance = document_instance(shown, i);
        vxl_mesh_desc mesh = {.struct_size = sizeof mesh};
        vxl_scene_get_mesh(shown->context, shown->scene, instance.mesh, &mesh);
        for (; tried < SAMPLES; tried++) {
            const uint64_t triangle = (uint64_t)tried * info.triangles / SAMPLES - passed;
            if (triangle >= mesh.triangle_count)
                break;
            const triangle_point where = point_on(&mesh, triangle, tried);
            if (has_surface(shown, &mesh, where))
                add_sample(samples, &mesh, where, instance.transform);
        }
        passed += mesh.triangle_count;
    }
}
