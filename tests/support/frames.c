#include "frames.h"

#include "bodies.h"

#include "base/context.h"

enum { TEXTURE_SIDE = 16 };

moving_mesh *add_moving_mesh(moving_model *model, const triangle *triangles, size_t count,
                             uint32_t instances) {
    assert_true(model->mesh_count < MOST_MESHES);
    moving_mesh *mesh = &model->meshes[model->mesh_count++];
    *mesh = (moving_mesh){3 * (uint32_t)count,
                          instances,
                          allocate(3 * count, sizeof *mesh->positions),
                          allocate(3 * count, sizeof *mesh->colours),
                          allocate(3 * count, sizeof *mesh->uvs),
                          allocate(instances, sizeof *mesh->transforms)};
    memcpy(mesh->positions, triangles, count * sizeof *triangles);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        for (int i = 0; i < 3; i++)
            mesh->colours[vertex][i] = (float)random_between(0, 1);
        for (int i = 0; i < 2; i++)
            mesh->uvs[vertex][i] = (float)random_between(0, 1);
    }
    for (uint32_t i = 0; i < instances; i++)
        place(mesh->transforms[i], 1, 0, 0, 0, 0);
    return mesh;
}

moving_mesh *add_moving_ball(moving_model *model, double radius, int rings, uint32_t instances) {
    body ball = {0};
    add_blob(&ball, (double[]){0, 0, 0}, radius, rings, 1.0 / 1024);
    moving_mesh *mesh = add_moving_mesh(model, ball.at, ball.count, instances);
    free(ball.at);
    return mesh;
}

void place(affine transform, double scale, double angle, double x, double y, double z) {
    const double cosine = scale * cos(angle);
    const double sine = scale * sin(angle);
    memcpy(transform, (affine){cosine, 0, sine, x, 0, scale, 0, y, -sine, 0, cosine, z}, sizeof(affine));
}

vxl_grid centred_grid(uint32_t side) {
    vxl_grid grid = unit_grid(side, side, side);
    grid.origin[0] = grid.origin[1] = grid.origin[2] = side / -2.0;
    return grid;
}

/* Its colours are a gradient, and its lower half has an alpha of 64. */
static uint32_t add_texture(vxl_scene *scene, surface_look look) {
    uint32_t texels[TEXTURE_SIDE * TEXTURE_SIDE];
    for (uint32_t i = 0; i < COUNT_OF(texels); i++)
        texels[i] = i % TEXTURE_SIDE * 16 | i << 8 | (i < COUNT_OF(texels) / 2 ? 255U : 64U) << 24;
    const vxl_texture_desc image = {sizeof image,
                                    4,
                                    TEXTURE_SIDE,
                                    TEXTURE_SIDE,
                                    texels,
                                    .alpha_mode = look == CUT_OUT   ? VXL_ALPHA_CUT_OUT
                                                  : look == BLENDED ? VXL_ALPHA_BLEND
                                                                    : VXL_ALPHA_OPAQUE};
    uint32_t texture = 0;
    assert_ok(vxl_scene_add_texture(context, scene, &image, &texture));
    return texture;
}

vxl_scene *scene_of_model(const moving_model *model) {
    vxl_scene *scene = empty_scene();
    const uint32_t texture = model->look >= TEXTURED ? add_texture(scene, model->look) : 0;
    for (const moving_mesh *mesh = model->meshes; mesh < model->meshes + model->mesh_count; mesh++) {
        const vxl_mesh_desc desc = {sizeof desc,
                                    mesh->vertex_count,
                                    mesh->vertex_count / 3,
                                    texture,
                                    .positions = {mesh->positions},
                                    .uvs = {texture ? mesh->uvs : NULL},
                                    .colours = {model->look == VERTEX_COLOURS ? mesh->colours : NULL},
                                    .normals = {mesh->normals},
                                    .metallic = &mesh->metallic,
                                    .emission = mesh->emission,
                                    .transforms = mesh->transforms[0],
                                    .instance_count = mesh->instance_count};
        assert_ok(vxl_scene_add_mesh(context, scene, &desc));
    }
    return scene;
}

void make_resident(moving_model *model) {
    vxl_scene *scene = scene_of_model(model);
    if (!model->gl)
        assert_ok(vxl_gl_create(context, eglGetProcAddress, &model->gl));
    assert_ok(vxl_gl_scene_create(context, model->gl, scene, &model->resident));
    assert_ok(vxl_gl_voxels_create(context, model->gl, model->voxels_flags, &model->voxels));
    vxl_scene_destroy(scene);
}

void free_model(moving_model *model) {
    vxl_gl_voxels_destroy(model->gl, model->voxels);
    vxl_gl_scene_destroy(model->gl, model->resident);
    vxl_gl_destroy(model->gl);
    for (size_t i = 0; i < model->mesh_count; i++) {
        free(model->meshes[i].positions);
        free(model->meshes[i].colours);
        free(model->meshes[i].uvs);
        free(model->meshes[i].normals);
        free(model->meshes[i].transforms);
    }
}

void send_transforms(const moving_model *model) {
    uint64_t first = 0;
    for (const moving_mesh *mesh = model->meshes; mesh < model->meshes + model->mesh_count; mesh++) {
        assert_ok(vxl_gl_scene_set_transforms(context, model->gl, model->resident, first,
                                              mesh->instance_count, mesh->transforms[0]));
        first += mesh->instance_count;
    }
}

void send_positions(const moving_model *model) {
    for (size_t i = 0; i < model->mesh_count; i++) {
        const vxl_gl_positions positions = {sizeof positions, .vertex_count = model->meshes[i].vertex_count,
                                            .data = model->meshes[i].positions};
        assert_ok(vxl_gl_scene_set_positions(context, model->gl, model->resident, i, &positions));
    }
}

static vxl_shape_options shape_of(const moving_model *model) {
    return (vxl_shape_options){sizeof(vxl_shape_options), model->shape_flags, .colour = model->colour_mode,
                               .channels = model->channels};
}

vxl_status submit_model(const moving_model *model) {
    const vxl_shape_options shape = shape_of(model);
    return vxl_gl_submit(context, model->gl, model->resident, &model->grid, &shape, model->voxels);
}

bool poll_model(const moving_model *model) {
    bool is_done = false;
    assert_ok(vxl_gl_poll(context, model->gl, model->voxels, &is_done));
    return is_done;
}

vxl_gl_voxels_info info_of_result(const moving_model *model) {
    vxl_gl_voxels_info info = {.struct_size = sizeof info};
    assert_ok(vxl_gl_voxels_get_info(context, model->voxels, &info));
    return info;
}

result_header header_of_result(const moving_model *model) {
    result_header header;
    glGetNamedBufferSubData(info_of_result(model).header_buffer, 0, sizeof header, &header);
    return header;
}

vxl_voxels *expected_of_scene(const moving_model *model, const vxl_scene *scene) {
    vxl_context *cpu = context_on("cpu", 1, 0);
    if (!model->is_one_call) /* a submission has no depth maps */
        cpu->budget.most_view_side = 0;
    vxl_voxels *voxels = volume_with(cpu, scene, &model->grid, shape_of(model));
    vxl_context_destroy(cpu);
    return voxels;
}

vxl_voxels *expected_of(const moving_model *model) {
    vxl_scene *scene = scene_of_model(model);
    vxl_voxels *voxels = expected_of_scene(model, scene);
    vxl_scene_destroy(scene);
    return voxels;
}

static void *contents_of(GLuint buffer, size_t count, size_t each) {
    void *contents = allocate(count, each);
    if (count > 0)
        glGetNamedBufferSubData(buffer, 0, (GLsizeiptr)(count * each), contents);
    return contents;
}

/* The two back ends round a texture's samples differently. */
static void assert_close(const moving_model *model, uint32_t found, uint32_t wanted) {
    for (int channel = 0; channel < 4; channel++) {
        if (abs(channel_of(found, channel) - channel_of(wanted, channel)) > (model->look >= TEXTURED ? 4 : 2))
            fail_msg("the colour is %08x, not %08x", found, wanted);
    }
}

static void assert_list_holds(const moving_model *model, GLuint buffer, const vxl_voxels *expected) {
    const size_t count = vxl_voxels_count(expected);
    vxl_voxel *found = contents_of(buffer, count, sizeof *found);
    vxl_voxel *wanted = allocate(count, sizeof *wanted);
    vxl_voxels_read(expected, 0, count, wanted);
    for (size_t i = 0; i < count; i++) {
        assert_true(memcmp(&found[i], &wanted[i], offsetof(vxl_voxel, colour)) == 0);
        assert_close(model, found[i].colour, wanted[i].colour);
    }
    free(wanted);
    free(found);
}

static void assert_nodes_hold(const moving_model *model, GLuint buffer, const vxl_octree_info *wanted) {
    uint32_t *found = contents_of(buffer, wanted->node_count, sizeof *found);
    for (size_t i = 0; i < wanted->node_count; i++) {
        if (wanted->nodes[i] == 0 || wanted->nodes[i] >> 31)
            assert_int_equal(found[i], wanted->nodes[i]);
        else
            assert_close(model, found[i], wanted->nodes[i]);
    }
    free(found);
}

static void assert_channels_hold(const moving_model *model, GLuint buffer, const vxl_voxels *expected) {
    const size_t count = vxl_voxels_count(expected);
    uint32_t(*found)[4] = contents_of(buffer, count, sizeof *found);
    uint32_t *wanted = allocate(count, sizeof *wanted);
    for (uint32_t channel = VXL_CHANNEL_NORMAL; channel <= VXL_CHANNEL_EMISSION; channel++) {
        memset(wanted, 0, count * sizeof *wanted);
        if (model->channels >> channel & 1)
            assert_ok(vxl_voxels_read_sparse(context, expected, channel, 0, count, NULL, wanted));
        /* That makes a normal's signed bytes compare as a colour's do. */
        const uint32_t signs = channel == VXL_CHANNEL_NORMAL ? 0x808080 : 0;
        for (size_t i = 0; i < count; i++)
            assert_close(model, found[i][channel - VXL_CHANNEL_NORMAL] ^ signs, wanted[i] ^ signs);
    }
    free(wanted);
    free(found);
}

void assert_buffers_hold(const moving_model *model, const vxl_voxels *expected) {
    vxl_octree *octree = NULL;
    assert_ok(vxl_octree_build(context, expected, &octree));
    const vxl_octree_info wanted = info_of(octree);
    const vxl_gl_voxels_info info = info_of_result(model);
    const result_header header = header_of_result(model);
    assert_int_equal(header.voxels, wanted.voxels);
    assert_int_equal(header.octree_words, wanted.node_count);
    assert_int_equal(header.octree_levels, wanted.levels);
    if (model->voxels_flags & VXL_GL_WITHOUT_LIST)
        assert_int_equal(info.buffer, 0);
    else
        assert_list_holds(model, info.buffer, expected);
    if (model->channels)
        assert_channels_hold(model, info.channel_buffer, expected);
    else
        assert_int_equal(info.channel_buffer, 0);
    if (model->voxels_flags & VXL_GL_WITHOUT_OCTREE)
        assert_int_equal(info.octree_buffer, 0);
    else
        assert_nodes_hold(model, info.octree_buffer, &wanted);
    vxl_octree_destroy(octree);
}

uint64_t wait_and_check(const moving_model *model) {
    assert_ok(vxl_gl_wait(context, model->gl, model->voxels));
    vxl_voxels *expected = expected_of(model);
    assert_buffers_hold(model, expected);
    vxl_voxels_destroy(expected);
    const vxl_gl_voxels_info info = info_of_result(model);
    const result_header header = header_of_result(model);
    assert_int_equal(info.voxels, header.voxels);
    assert_int_equal(info.octree_bytes, header.octree_words * sizeof(uint32_t));
    assert_int_equal(info.octree_levels, header.octree_levels);
    assert_true(info.voxels > 0 || info.buffer == 0);
    return info.voxels;
}

uint64_t submit_and_check(const moving_model *model) {
    assert_ok(submit_model(model));
    return wait_and_check(model);
}

static void report_small_buffers(GLenum name, GLint64 *value) {
    glGetInteger64v(name, value);
    if (name == GL_MAX_SHADER_STORAGE_BLOCK_SIZE)
        *value = SMALL_BUFFER_BYTES;
}

vxl_gl_proc load_with_small_buffers(const char *name) {
    return strcmp(name, "glGetInteger64v") == 0 ? (vxl_gl_proc)report_small_buffers : eglGetProcAddress(name);
}
