#include "draw/model.h"

#include "notice.h"

#include <srgb.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <viewer_stb.h>

/* As in model_colour.glsl, model.frag and model.vert. */
enum { MASK_UNIT = 2, EMISSION_UNIT = 3, EMISSION_UV_ATTRIBUTE = 6 };

enum { MOST_POINTS = 1 << 21, POINT_PIXELS = 2 };

typedef struct vertex {
    float position[3], uvs[4], colour[4]; /* the UVs of the texture, then of the mask */
} vertex;

typedef struct cell_transform {
    float rows[3][4];
} cell_transform;

typedef struct gpu_mesh {
    vxl_mesh_desc desc;
    /* Taken from the positions and added to the transforms in doubles, for a model far from its origin. */
    double pivot[3];
    size_t first_vertex, first_triangle, first_instance, instance_count;
} gpu_mesh;

/* A copy with its colours multiplied by alpha, so that filtering takes no colour from what is cut away. NULL
 * if memory runs out. */
static uint8_t *premultiplied(vxl_texture_desc image) {
    double factors[256];
    for (int alpha = 0; alpha < 256; alpha++)
        factors[alpha] = pow(alpha / 255.0, 1 / 2.2);
    const uint8_t *bytes = image.pixels;
    const size_t count = image.height * image.row_stride;
    uint8_t *result = malloc(count);
    for (size_t i = 0; result && i < count; i++)
        result[i] = i % 4 == 3 ? bytes[i] : (uint8_t)lround(bytes[i] * factors[bytes[i | 3]]);
    return result;
}

/* Uploads an image, or reports an error and returns 0. */
static GLuint texture_of(vxl_texture_desc image) {
    const uint32_t most = (uint32_t)gl_limit(GL_MAX_TEXTURE_SIZE);
    const int width = (int)(image.width < most ? image.width : most);
    const int height = (int)(image.height < most ? image.height : most);
    void *shrunk = NULL;
    if (image.width > most || image.height > most) {
        shrunk = viewer_shrink_image(image.pixels, (int)image.width, (int)image.height, (int)image.row_stride,
                                     width, height);
        if (!shrunk)
            return FAILED("out of memory");
    }
    GLuint texture = 0;
    glCreateTextures(GL_TEXTURE_2D, 1, &texture);
    glTextureStorage2D(texture, 1 + ilogb(width > height ? width : height), GL_SRGB8_ALPHA8, width, height);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, shrunk ? 0 : (GLint)(image.row_stride / 4));
    glTextureSubImage2D(texture, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE,
                        shrunk ? shrunk : image.pixels);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glGenerateTextureMipmap(texture);
    free(shrunk);
    if (gl_succeeded("load the model's textures"))
        return texture;
    glDeleteTextures(1, &texture);
    return 0;
}

static bool upload_textures(gpu_model *model, const document *shown, uint32_t count) {
    static const GLint wraps[WRAP_MODES] = {[VXL_WRAP_REPEAT] = GL_REPEAT,
                                            [VXL_WRAP_CLAMP] = GL_CLAMP_TO_EDGE,
                                            [VXL_WRAP_MIRROR] = GL_MIRRORED_REPEAT};
    for (int i = 0; i < WRAP_MODES * WRAP_MODES; i++) {
        GLuint *sampler = &model->samplers[i / WRAP_MODES][i % WRAP_MODES];
        glCreateSamplers(1, sampler);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_S, wraps[i / WRAP_MODES]);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_T, wraps[i % WRAP_MODES]);
        glSamplerParameteri(*sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
        glSamplerParameteri(*sampler, GL_TEXTURE_MAG_FILTER,
                            GL_NEAREST); /* voxelizing also treats texels as squares */
    }
    static const uint32_t white = UINT32_MAX;
    for (uint32_t number = 0; number <= count; number++) {
        vxl_texture_desc image = {sizeof image, 4, 1, 1, &white, sizeof white};
        if (number > 0)
            vxl_scene_get_texture(shown->context, shown->scene, number, &image);
        uint8_t *weighted = image.alpha_mode == VXL_ALPHA_OPAQUE ? NULL : premultiplied(image);
        if (image.alpha_mode != VXL_ALPHA_OPAQUE && !weighted)
            return FAILED("out of memory");
        image.pixels = weighted ? weighted : image.pixels;
        model->textures[model->texture_count++] = texture_of(image);
        free(weighted);
        if (!model->textures[number])
            return false;
    }
    return true;
}

/* Gives each mesh its ranges in the three buffers, and returns where the last ones end. */
static gpu_mesh lay_out(gpu_model *model, const document *shown, uint64_t instances) {
    for (uint64_t i = 0; i < instances; i++)
        model->meshes[document_instance(shown, i).mesh].instance_count++;
    gpu_mesh next = {.desc.struct_size = sizeof next.desc};
    for (size_t i = 0; i < model->mesh_count; i++) {
        gpu_mesh *mesh = &model->meshes[i];
        const size_t instance_count = mesh->instance_count;
        *mesh = next;
        vxl_scene_get_mesh(shown->context, shown->scene, i, &mesh->desc);
        for (int axis = 0; axis < 3 && mesh->desc.triangle_count > 0; axis++) {
            const uint32_t first_used = *(const uint32_t *)mesh->desc.indices.data;
            mesh->pivot[axis] = ((const float *)element_of(mesh->desc.positions, first_used))[axis];
        }
        next.first_vertex += mesh->desc.vertex_count;
        next.first_triangle += mesh->desc.triangle_count;
        next.first_instance += instance_count;
    }
    return next;
}

static void write_mesh(const gpu_mesh *mesh, vertex *vertices, uint32_t (*triangles)[3]) {
    const vxl_mesh_desc *desc = &mesh->desc;
    for (size_t i = 0; i < desc->vertex_count; i++) {
        vertex made = {{0}};
        for (int k = 0; k < 3; k++) {
            made.position[k] = (float)(((const float *)element_of(desc->positions, i))[k] - mesh->pivot[k]);
            made.colour[k] =
                desc->colour[k] * (desc->colours.data ? ((const float *)element_of(desc->colours, i))[k] : 1);
        }
        if (desc->uvs.data)
            memcpy(made.uvs, element_of(desc->uvs, i), sizeof(float[2]));
        if (desc->mask_uvs.data)
            memcpy(made.uvs + 2, element_of(desc->mask_uvs, i), sizeof(float[2]));
        made.colour[3] =
            (1 - desc->transparency) * (desc->alphas.data ? *(const float *)element_of(desc->alphas, i) : 1);
        vertices[mesh->first_vertex + i] = made;
    }
    for (size_t i = 0; i < desc->triangle_count; i++)
        memcpy(triangles[mesh->first_triangle + i], element_of(desc->indices, i), sizeof *triangles);
}

static cell_transform cell_transform_of(const document *shown, const double transform[12],
                                        const double pivot[3]) {
    double moved[3] = {transform[3], transform[7], transform[11]};
    vec3s columns[4];
    for (int column = 0; column < 3; column++) {
        const double direction[3] = {transform[column], transform[4 + column], transform[8 + column]};
        columns[column] = cells_along(&shown->grid, direction);
        for (int row = 0; row < 3; row++)
            moved[row] += direction[row] * pivot[column];
    }
    columns[3] = cell_of(&shown->grid, moved);
    cell_transform result;
    for (int i = 0; i < 12; i++)
        result.rows[i / 4][i % 4] = columns[i % 4].raw[i / 4];
    return result;
}

static void *mapped_buffer(GLuint *buffer, size_t bytes) {
    glCreateBuffers(1, buffer);
    glNamedBufferStorage(*buffer, (GLsizeiptr)bytes, NULL, GL_MAP_WRITE_BIT);
    return glMapNamedBuffer(*buffer, GL_WRITE_ONLY);
}

/* Reports that a buffer could not be made, and returns false. */
static bool has_no_room(const document *shown) {
    take_gl_error();
    return FAILED("%s does not fit in the device's memory", shown->model_file.path);
}

static bool unmap(GLuint buffer, const document *shown) {
    return glUnmapNamedBuffer(buffer) ||
           FAILED("the device lost %s while it was loaded", shown->model_file.path);
}

static bool upload_geometry(gpu_model *model, const document *shown, uint64_t instances) {
    const gpu_mesh end = lay_out(model, shown, instances);
    if (end.first_vertex > INT32_MAX || 3 * end.first_triangle > INT32_MAX)
        return FAILED("%s has too many triangles to draw", shown->model_file.path);
    vertex *vertices = mapped_buffer(&model->vertices, end.first_vertex * sizeof *vertices);
    uint32_t(*triangles)[3] = mapped_buffer(&model->indices, end.first_triangle * sizeof *triangles);
    cell_transform *transforms = mapped_buffer(&model->instances, end.first_instance * sizeof *transforms);
    if (!vertices || !triangles || !transforms)
        return has_no_room(shown);
    for (size_t i = 0; i < model->mesh_count; i++)
        write_mesh(&model->meshes[i], vertices, triangles);
    for (uint64_t i = 0; i < instances; i++) {
        const vxl_instance_info instance = document_instance(shown, i);
        gpu_mesh *mesh = &model->meshes[instance.mesh];
        transforms[mesh->first_instance + mesh->instance_count++] =
            cell_transform_of(shown, instance.transform, mesh->pivot);
    }
    return unmap(model->vertices, shown) && unmap(model->indices, shown) && unmap(model->instances, shown);
}

/* The points are placed here, so their one instance moves nothing. */
static bool write_points(gpu_model *model, const document *shown, double (*positions)[3],
                         uint8_t (*colours)[3], uint64_t count) {
    if (!succeeded(shown->context,
                   vxl_scene_read_points(shown->context, shown->scene, count, *positions, *colours, &count)))
        return false;
    vertex *vertices = mapped_buffer(&model->vertices, count * sizeof *vertices);
    cell_transform *transform = mapped_buffer(&model->instances, sizeof *transform);
    if (!vertices || !transform)
        return has_no_room(shown);
    float linear[256];
    for (int byte = 0; byte < 256; byte++)
        linear[byte] = (float)vxl_srgb_to_linear(byte / 255.0);
    for (size_t i = 0; i < count; i++) {
        const vec3s cell = cell_of(&shown->grid, positions[i]);
        vertices[i] =
            (vertex){{cell.x, cell.y, cell.z},
                     .colour = {linear[colours[i][0]], linear[colours[i][1]], linear[colours[i][2]], 1}};
    }
    *transform = (cell_transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    model->point_count = count;
    return unmap(model->vertices, shown) && unmap(model->instances, shown);
}

static bool upload_points(gpu_model *model, const document *shown, uint64_t points) {
    const uint64_t count = points < MOST_POINTS ? points : MOST_POINTS;
    double(*positions)[3] = calloc(count, sizeof *positions);
    uint8_t(*colours)[3] = calloc(count, sizeof *colours);
    const bool is_uploaded = positions && colours ? write_points(model, shown, positions, colours, count)
                                                  : FAILED("out of memory");
    free(positions);
    free(colours);
    return is_uploaded;
}

static bool upload_emission_uvs(gpu_model *model, const document *shown) {
    const gpu_mesh *end = model->meshes + model->mesh_count;
    float(*uvs)[2] = NULL;
    for (const gpu_mesh *mesh = model->meshes; mesh < end; mesh++) {
        const vxl_mesh_map *map = &mesh->desc.emission_map;
        if (map->texture == 0)
            continue;
        const size_t vertex_count = end[-1].first_vertex + end[-1].desc.vertex_count;
        if (!uvs && !(uvs = mapped_buffer(&model->emission_uvs, vertex_count * sizeof *uvs)))
            return has_no_room(shown);
        for (size_t i = 0; i < mesh->desc.vertex_count; i++)
            memcpy(uvs[mesh->first_vertex + i], element_of(map->uvs.data ? map->uvs : mesh->desc.uvs, i),
                   sizeof *uvs);
    }
    return !uvs || unmap(model->emission_uvs, shown);
}

static void describe_buffers(gpu_model *model) {
    static const struct {
        GLuint binding, offset;
        GLint floats;
    } attributes[] = {{0, offsetof(vertex, position), 3},        {0, offsetof(vertex, uvs), 4},
                      {0, offsetof(vertex, colour), 4},          {1, offsetof(cell_transform, rows[0]), 4},
                      {1, offsetof(cell_transform, rows[1]), 4}, {1, offsetof(cell_transform, rows[2]), 4}};
    glCreateVertexArrays(1, &model->vertex_array);
    const GLuint array = model->vertex_array;
    glVertexArrayElementBuffer(array, model->indices);
    glVertexArrayVertexBuffer(array, 0, model->vertices, 0, sizeof(vertex));
    glVertexArrayVertexBuffer(array, 1, model->instances, 0, sizeof(cell_transform));
    glVertexArrayBindingDivisor(array, 1, 1);
    for (GLuint i = 0; i < sizeof attributes / sizeof attributes[0]; i++) {
        glEnableVertexArrayAttrib(array, i);
        glVertexArrayAttribBinding(array, i, attributes[i].binding);
        glVertexArrayAttribFormat(array, i, attributes[i].floats, GL_FLOAT, GL_FALSE, attributes[i].offset);
    }
    if (model->emission_uvs) { /* a new attribute reads the binding of its own number */
        glVertexArrayVertexBuffer(array, EMISSION_UV_ATTRIBUTE, model->emission_uvs, 0, sizeof(float[2]));
        glEnableVertexArrayAttrib(array, EMISSION_UV_ATTRIBUTE);
        glVertexArrayAttribFormat(array, EMISSION_UV_ATTRIBUTE, 2, GL_FLOAT, GL_FALSE, 0);
    }
}

bool upload_model(gpu_model *model, const document *shown) {
    const vxl_scene_info info = document_scene_info(shown);
    model->textures = calloc((size_t)info.textures + 1, sizeof *model->textures);
    model->meshes = calloc(info.meshes + 1, sizeof *model->meshes);
    if (!model->textures || !model->meshes)
        return FAILED("out of memory");
    const bool is_cloud = info.points > 0 && info.triangles == 0;
    model->mesh_count = is_cloud ? 0 : info.meshes;
    if (!upload_textures(model, shown, info.textures) ||
        !(is_cloud ? upload_points(model, shown, info.points)
                   : upload_geometry(model, shown, info.instances)) ||
        !upload_emission_uvs(model, shown))
        return false;
    describe_buffers(model);
    return gl_succeeded("load the model");
}

void release_model(gpu_model *model) {
    glDeleteVertexArrays(1, &model->vertex_array);
    glDeleteBuffers(4, (GLuint[]){model->vertices, model->indices, model->instances, model->emission_uvs});
    glDeleteSamplers(WRAP_MODES * WRAP_MODES, (GLuint *)model->samplers);
    glDeleteTextures((GLsizei)model->texture_count, model->textures);
    free(model->textures);
    free(model->meshes);
    *model = (gpu_model){0};
}

static void set_emission(const gpu_model *model, const vxl_mesh_desc *desc) {
    const vxl_mesh_map *map = &desc->emission_map;
    glBindTextureUnit(EMISSION_UNIT, model->textures[map->texture]);
    glBindSampler(EMISSION_UNIT, model->samplers[map->wrap_u][map->wrap_v]);
    glUniform3fv(3, 1, desc->emission);
    glUniform1i(4, map->texture != 0);
}

static void set_material(const gpu_model *model, const vxl_mesh_desc *desc, bool from_sun) {
    glBindTextureUnit(0, model->textures[desc->texture]);
    glBindSampler(0, model->samplers[desc->wrap_u][desc->wrap_v]);
    glBindTextureUnit(MASK_UNIT, model->textures[desc->mask]);
    glBindSampler(MASK_UNIT, model->samplers[desc->mask_wrap_u][desc->mask_wrap_v]);
    glUniform1f(1, desc->alpha_cutoff);
    glUniform1i(2, desc->mask != 0);
    if (!from_sun)
        set_emission(model, desc);
}

void draw_model(const gpu_model *model, bool from_sun) {
    glBindVertexArray(model->vertex_array);
    if (model->point_count > 0 && !from_sun) {
        set_material(model, &(vxl_mesh_desc){.emission = (const float[3]){0}}, from_sun);
        glPointSize(POINT_PIXELS);
        glDrawArrays(GL_POINTS, 0, (GLsizei)model->point_count);
    }
    for (const gpu_mesh *mesh = model->meshes; mesh < model->meshes + model->mesh_count; mesh++) {
        set_material(model, &mesh->desc, from_sun);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes the offset as a pointer
        const void *offset = (const void *)(mesh->first_triangle * sizeof(uint32_t[3]));
        glDrawElementsInstancedBaseVertexBaseInstance(
            GL_TRIANGLES, (GLsizei)(3 * mesh->desc.triangle_count), GL_UNSIGNED_INT, offset,
            (GLsizei)mesh->instance_count, (GLint)mesh->first_vertex, (GLuint)mesh->first_instance);
    }
}
