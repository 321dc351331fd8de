#include "scenes.h"

#include "compare.h"

#include <math.h>
#include <stdlib.h>

enum { TEXTURE_SIDE = 512 };

/* The vertices form a lattice of `segments` + 1 columns. The last column and row repeat the positions of the
 * first, so that the texture has a seam and the surface has none. */
float *torus_positions(scene_recipe recipe, uint32_t *vertex_count) {
    const uint32_t segments = recipe.segments;
    const uint32_t rings = 2 * segments;
    *vertex_count = (rings + 1) * (segments + 1);
    float *positions = allocate_or_exit(*vertex_count, 3 * sizeof *positions);
    for (size_t i = 0; i < *vertex_count; i++) {
        const double along = 2 * M_PI * (double)(i / (segments + 1) % rings) / rings;
        const double around = 2 * M_PI * (double)(i % (segments + 1) % segments) / segments;
        const double tube = 0.42 + 0.09 * sin(5 * along + 0.7 * recipe.frame) * cos(3 * around);
        const double radius = 1 + tube * cos(around);
        positions[3 * i] = (float)(radius * cos(along));
        positions[3 * i + 1] = (float)(radius * sin(along));
        positions[3 * i + 2] = (float)(tube * sin(around) + 0.3 * sin(2 * along));
    }
    return positions;
}

static uint32_t *torus_indices(uint32_t segments, uint32_t *triangle_count) {
    const uint32_t columns = segments + 1;
    const uint32_t corners[6] = {0, columns, columns + 1, 0, columns + 1, 1};
    *triangle_count = 4 * segments * segments;
    uint32_t *indices = allocate_or_exit(*triangle_count, 3 * sizeof *indices);
    for (uint32_t i = 0; i < 3 * *triangle_count; i++) {
        const uint32_t quad = i / 6;
        indices[i] = quad / segments * columns + quad % segments + corners[i % 6];
    }
    return indices;
}

/* The texture repeats twice along the torus. */
static float *torus_uvs(uint32_t segments, uint32_t vertex_count) {
    float *uvs = allocate_or_exit(vertex_count, 2 * sizeof *uvs);
    for (size_t i = 0; i < vertex_count; i++) {
        const size_t ring = i / (segments + 1);
        uvs[2 * i] = (float)ring / (float)segments;
        uvs[2 * i + 1] = (float)(i % (segments + 1)) / (float)segments;
    }
    return uvs;
}

/* Returns red, green and blue for each vertex, from 0.1 to 0.9. */
static float *colours_by_position(const vxl_mesh_desc *mesh) {
    const size_t stride = mesh->positions.stride ? mesh->positions.stride / sizeof(float) : 3;
    const float *positions = mesh->positions.data;
    float *colours = allocate_or_exit(mesh->vertex_count, 3 * sizeof *colours);
    for (size_t i = 0; i < 3 * (size_t)mesh->vertex_count; i++)
        colours[i] = 0.5F + 0.4F * sinf(7 * positions[i / 3 * stride + i % 3]);
    return colours;
}

/* Its colours are gradients and checks, and its alpha is waves. They stay above 0, so that blending cuts
 * nothing away. */
static vxl_status add_texture(vxl_context *context, vxl_scene *scene, vxl_alpha_mode mode,
                              vxl_texture_content content, uint32_t *texture) {
    uint8_t *pixels = allocate_or_exit((size_t)TEXTURE_SIDE * TEXTURE_SIDE, 4);
    uint8_t *pixel = pixels;
    for (int y = 0; y < TEXTURE_SIDE; y++) {
        for (int x = 0; x < TEXTURE_SIDE; x++, pixel += 4) {
            const double wave = sin(x * 12 * M_PI / TEXTURE_SIDE) * sin(y * 8 * M_PI / TEXTURE_SIDE);
            pixel[0] = (uint8_t)(x * 256 / TEXTURE_SIDE);
            pixel[1] = (x / 16 + y / 16) % 2 ? 220 : 40;
            pixel[2] = (uint8_t)(y * 256 / TEXTURE_SIDE);
            pixel[3] = (uint8_t)fmin(fmax(150 + 200 * wave, 64), 255);
        }
    }
    const vxl_texture_desc desc = {
        sizeof desc, 4, TEXTURE_SIDE, TEXTURE_SIDE, pixels, .alpha_mode = mode, .content = content};
    const vxl_status status = vxl_scene_add_texture(context, scene, &desc, texture);
    free(pixels);
    return status;
}

static vxl_status add_textured(vxl_context *context, vxl_scene *scene, vxl_mesh_desc mesh, uint32_t segments,
                               vxl_alpha_mode mode) {
    vxl_status status = add_texture(context, scene, mode, VXL_TEXTURE_COLOURS, &mesh.texture);
    float *uvs = torus_uvs(segments, mesh.vertex_count);
    mesh.uvs.data = uvs;
    if (status == VXL_OK)
        status = vxl_scene_add_mesh(context, scene, &mesh);
    free(uvs);
    return status;
}

static vxl_status add_coloured(vxl_context *context, vxl_scene *scene, vxl_mesh_desc mesh) {
    float *colours = colours_by_position(&mesh);
    mesh.colours.data = colours;
    const vxl_status status = vxl_scene_add_mesh(context, scene, &mesh);
    free(colours);
    return status;
}

/* Instances turn about the x axis, each at its own speed, and slide along it. The last is mirrored. */
void moving_transforms(int frame, double transforms[MOVING_INSTANCES][12]) {
    for (int i = 0; i < MOVING_INSTANCES; i++) {
        const double angle = i + 0.23 * (i + 1) * frame;
        const double scale = i == MOVING_INSTANCES - 1 ? -0.6 : 0.8;
        double *matrix = transforms[i];
        for (int k = 0; k < 12; k++)
            matrix[k] = 0;
        matrix[0] = scale;
        matrix[3] = 0.3 * sin(angle);
        matrix[5] = matrix[10] = scale * cos(angle);
        matrix[9] = scale * sin(angle);
        matrix[6] = -matrix[9];
    }
}

static vxl_status add_translucent(vxl_context *context, vxl_scene *scene, vxl_mesh_desc torus,
                                  uint32_t segments, const double *opaque_transform) {
    vxl_mesh_desc opaque = torus;
    opaque.transforms = opaque_transform;
    opaque.instance_count = 1;
    float *values = colours_by_position(&torus);
    torus.alphas = (vxl_array){values, VXL_TYPE_FLOAT, 3 * sizeof *values};
    const vxl_status status = add_textured(context, scene, torus, segments, VXL_ALPHA_BLEND);
    free(values);
    return status == VXL_OK ? add_coloured(context, scene, opaque) : status;
}

/* The textured torus has a back face on each face. A torus with vertex colours and normals is moved a little
 * against it, so that the two cross at a flat angle. */
static vxl_status add_layers(vxl_context *context, vxl_scene *scene, vxl_mesh_desc torus, uint32_t segments) {
    const uint32_t *indices = torus.indices.data;
    const size_t index_count = 3 * (size_t)torus.triangle_count;
    uint32_t *reversed = allocate_or_exit(index_count, sizeof *reversed);
    for (size_t i = 0; i < index_count; i++)
        reversed[i] = indices[index_count - 1 - i];
    vxl_mesh_desc back = torus;
    back.indices.data = reversed;
    vxl_status status = vxl_scene_add_mesh(context, scene, &back);
    free(reversed);

    vxl_mesh_desc moved = torus;
    moved.transforms = (const double[]){1, 0, 0, 0.01, 0, 1, 0, 0.02, 0, 0, 1, 0.005};
    moved.instance_count = 1;
    moved.normals = torus.positions;
    moved.metallic = &(float){0.5F};
    if (status == VXL_OK)
        status = add_coloured(context, scene, moved);

    torus.emission = (const float[]){0.2F, 0.1F, 0.3F};
    if (status == VXL_OK)
        status =
            add_texture(context, scene, VXL_ALPHA_OPAQUE, VXL_TEXTURE_COLOURS, &torus.emission_map.texture);
    if (status == VXL_OK)
        status = add_texture(context, scene, VXL_ALPHA_OPAQUE, VXL_TEXTURE_METALLIC_ROUGHNESS,
                             &torus.metallic_map.texture);
    torus.roughness_map = torus.metallic_map;
    return status == VXL_OK ? add_textured(context, scene, torus, segments, VXL_ALPHA_OPAQUE) : status;
}

static vxl_status add_with_ids(vxl_context *context, vxl_scene *scene, vxl_mesh_desc torus,
                               const double *transforms) {
    static const uint32_t ids[MOVING_INSTANCES] = {70000, 3, 12};
    vxl_status status = VXL_OK;
    for (size_t i = 0; i < MOVING_INSTANCES && status == VXL_OK; i++) {
        torus.id = ids[i];
        torus.transforms = transforms + 12 * i;
        torus.instance_count = 1;
        status = add_coloured(context, scene, torus);
    }
    return status;
}

static vxl_status add_with_far_corners(vxl_context *context, vxl_scene *scene, vxl_mesh_desc torus) {
    static const float corners[][3] = {{-1e6F, -1e6F, -3e5F}, {1e6F, -1e6F, 1e5F}, {0, 2e6F, 2e5F},
                                       {0.1F, 0.2F, -1},      {0.3F, -0.9F, 1},    {1e6F, 3e5F, 2e5F},
                                       {-1, 0.5F, 0.2F},      {9e5F, -7e5F, 1e5F}, {8e5F, 1e5F, -6e5F}};
    const vxl_mesh_desc far = {sizeof far, 9, 3, .positions.data = corners};
    const vxl_status status = add_coloured(context, scene, torus);
    return status == VXL_OK ? add_coloured(context, scene, far) : status;
}

static vxl_status add_meshes(vxl_context *context, vxl_scene *scene, scene_recipe recipe,
                             vxl_mesh_desc torus) {
    double transforms[MOVING_INSTANCES][12];
    moving_transforms(recipe.frame, transforms);
    switch (recipe.kind) {
    case SCENE_ONE_COLOUR:
        return vxl_scene_add_mesh(context, scene, &torus);
    case SCENE_VERTEX_COLOURS:
        return add_coloured(context, scene, torus);
    case SCENE_TEXTURED:
        return add_textured(context, scene, torus, recipe.segments, VXL_ALPHA_OPAQUE);
    case SCENE_CUT_OUT:
        return add_textured(context, scene, torus, recipe.segments, VXL_ALPHA_CUT_OUT);
    case SCENE_TRANSLUCENT:
        return add_translucent(context, scene, torus, recipe.segments, transforms[1]);
    case SCENE_LAYERS:
        return add_layers(context, scene, torus, recipe.segments);
    case SCENE_IDS:
        return add_with_ids(context, scene, torus, (const double *)transforms);
    case SCENE_FAR_CORNERS:
        return add_with_far_corners(context, scene, torus);
    case SCENE_MOVING:
        break;
    }
    torus.transforms = (const double *)transforms;
    torus.instance_count = MOVING_INSTANCES;
    return add_textured(context, scene, torus, recipe.segments, VXL_ALPHA_OPAQUE);
}

vxl_status generate_scene(vxl_context *context, scene_recipe recipe, vxl_scene **scene) {
    vxl_mesh_desc torus = {sizeof torus};
    float *positions = torus_positions(recipe, &torus.vertex_count);
    uint32_t *indices = torus_indices(recipe.segments, &torus.triangle_count);
    torus.positions.data = positions;
    torus.indices.data = indices;
    vxl_status status = vxl_scene_create(context, scene);
    if (status == VXL_OK)
        status = add_meshes(context, *scene, recipe, torus);
    free(positions);
    free(indices);
    return status;
}

static vxl_status copy_instance(vxl_context *context, const vxl_scene *scene, uint64_t number,
                                vxl_scene *to) {
    vxl_instance_info instance = {sizeof instance};
    vxl_mesh_desc mesh = {sizeof mesh};
    vxl_status status = vxl_scene_get_instance(context, scene, number, &instance);
    if (status == VXL_OK)
        status = vxl_scene_get_mesh(context, scene, instance.mesh, &mesh);
    if (status != VXL_OK)
        return status;
    return add_coloured(context, to,
                        (vxl_mesh_desc){sizeof mesh, mesh.vertex_count, mesh.triangle_count,
                                        .positions = mesh.positions, .indices = mesh.indices,
                                        .transforms = instance.transform, .instance_count = 1});
}

vxl_status copy_with_vertex_colours(vxl_context *context, const vxl_scene *scene, vxl_scene **coloured) {
    vxl_scene_info info = {sizeof info};
    vxl_status status = vxl_scene_create(context, coloured);
    if (status == VXL_OK)
        status = vxl_scene_get_info(context, scene, &info);
    for (uint64_t i = 0; i < info.instances && status == VXL_OK; i++)
        status = copy_instance(context, scene, i, *coloured);
    return status;
}
