/* <voxelizer/gl.h>, in a context of the caller's. */
#include "support/frames.h"

typedef struct gpu_job {
    vxl_scene *scene;
    vxl_grid grid;
    vxl_gl *gl;
    vxl_gl_voxels *voxels;
    vxl_gl_voxels_info info;
} gpu_job;

static gpu_job start_job(vxl_context *used, uint32_t height) {
    gpu_job job = {.scene = demo_scene(), .info.struct_size = sizeof job.info};
    job.grid = fitted_grid(job.scene, height);
    assert_int_equal(vxl_gl_create(used, eglGetProcAddress, &job.gl), VXL_OK);
    assert_ok(vxl_gl_voxelize(context, job.gl, job.scene, &job.grid, NULL, &job.voxels));
    assert_ok(vxl_gl_voxels_get_info(context, job.voxels, &job.info));
    return job;
}

static void end_job(gpu_job *job) {
    vxl_gl_voxels_destroy(job->gl, job->voxels);
    vxl_gl_destroy(job->gl);
    vxl_scene_destroy(job->scene);
    assert_false(glIsBuffer(job->info.buffer));
}

static GLuint buffer_of(size_t bytes) {
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    void *filler = memset(allocate(bytes, 1), 0xAB, bytes);
    glNamedBufferStorage(buffer, (GLsizeiptr)bytes, filler, GL_MAP_READ_BIT);
    free(filler);
    return buffer;
}

static void assert_buffer_holds(GLuint buffer, size_t offset, const void *expected, size_t bytes) {
    void *found = allocate(bytes, 1);
    glGetNamedBufferSubData(buffer, (GLintptr)offset, (GLsizeiptr)bytes, found);
    assert_true(memcmp(found, expected, bytes) == 0);
    free(found);
}

static void assert_matches_the_host(const gpu_job *job) {
    const voxel_array voxels = voxels_of(context, job->scene, &job->grid);
    assert_int_equal(job->info.voxels, voxels.count);
    assert_buffer_holds(job->info.buffer, 0, voxels.at, voxels.count * sizeof *voxels.at);
    free(voxels.at);

    enum { OFFSET = 260 };
    uint8_t untouched[OFFSET];
    memset(untouched, 0xAB, sizeof untouched);
    vxl_octree *octree = octree_of(context, job->scene, &job->grid);
    const size_t bytes = job->info.octree_bytes;
    assert_int_equal(bytes, info_of(octree).node_count * sizeof(uint32_t));
    assert_int_equal(job->info.octree_levels, info_of(octree).levels);
    const GLuint buffer = buffer_of(OFFSET + bytes + OFFSET);
    assert_ok(vxl_gl_build_octree(context, job->gl, job->voxels, buffer, OFFSET));
    assert_buffer_holds(buffer, 0, untouched, OFFSET);
    assert_buffer_holds(buffer, OFFSET, info_of(octree).nodes, bytes);
    assert_buffer_holds(buffer, OFFSET + bytes, untouched, OFFSET);
    glDeleteBuffers(1, &buffer);
    vxl_octree_destroy(octree);
}

TEST(the_list_and_the_octree_match_the_hosts) {
    static const uint32_t heights[] = {1, 40, 70};
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        gpu_job job = start_job(context, heights[i]);
        assert_matches_the_host(&job);
        end_job(&job);
    }
}

TEST(regions_are_joined_on_the_gpu) {
    vxl_context *limited = limited_context(1 << 17, SIZE_MAX);
    gpu_job job = start_job(limited, 60);
    vxl_context_destroy(limited);
    assert_matches_the_host(&job);
    end_job(&job);
}

TEST(regions_of_one_colour_are_joined_on_the_gpu) {
    vxl_context *limited = limited_context(1 << 17, SIZE_MAX);
    gpu_job job = start_job(limited, 8);
    vxl_context_destroy(limited);
    vxl_gl_voxels_destroy(job.gl, job.voxels);
    vxl_scene_destroy(job.scene);
    job.scene = box_scene((float[]){0, 0, 0}, (float[]){1, 1, 1});
    job.grid = fitted_grid(job.scene, 100);
    assert_ok(vxl_gl_voxelize(context, job.gl, job.scene, &job.grid, NULL, &job.voxels));
    assert_ok(vxl_gl_voxels_get_info(context, job.voxels, &job.info));
    assert_true(job.info.voxels * sizeof(uint32_t) > 1 << 17); /* its colours exceed a working buffer */
    assert_matches_the_host(&job);
    end_job(&job);
}

TEST(an_empty_result_has_no_list_and_one_empty_block) {
    gpu_job job = start_job(context, 8);
    vxl_scene *scenes[] = {empty_scene(), box_scene((float[]){-9, 0, 0}, (float[]){-5, 4, 4})};
    const vxl_grid grid = unit_grid(20, 20, 20);
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        vxl_gl_voxels *voxels = NULL;
        vxl_gl_voxels_info info = {sizeof info};
        assert_ok(vxl_gl_voxelize(context, job.gl, scenes[i], &grid, NULL, &voxels));
        assert_ok(vxl_gl_voxels_get_info(context, voxels, &info));
        assert_true(info.voxels == 0 && info.buffer == 0 && info.octree_bytes == 32 &&
                    info.octree_levels == 5);
        const GLuint buffer = buffer_of(32);
        assert_ok(vxl_gl_build_octree(context, job.gl, voxels, buffer, 0));
        assert_buffer_holds(buffer, 0, (uint32_t[8]){0}, 32);
        glDeleteBuffers(1, &buffer);
        vxl_gl_voxels_destroy(job.gl, voxels);
        vxl_scene_destroy(scenes[i]);
    }
    assert_matches_the_host(&job);
    end_job(&job);
}

TEST(a_list_survives_later_jobs) {
    gpu_job job = start_job(context, 30);
    const vxl_grid other = fitted_grid(job.scene, 50);
    vxl_gl_voxels *later = NULL;
    assert_ok(vxl_gl_voxelize(context, job.gl, job.scene, &other, NULL, &later));
    vxl_gl_voxels_destroy(job.gl, later);
    assert_matches_the_host(&job);
    end_job(&job);
}

static GLint state_of(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

static GLint binding_of(GLenum name, GLuint index) {
    GLint value = 0;
    glGetIntegeri_v(name, index, &value);
    return value;
}

/* Makes each call of a frame. The model grows so much that the wait queues it again. */
static void run_a_frame(void) {
    seed_random(1);
    moving_model model = {TEXTURED, .grid = centred_grid(64)};
    moving_mesh *mesh = add_moving_ball(&model, 3, 4, 1);
    make_resident(&model);
    place(mesh->transforms[0], 8, 0, 0, 0, 0);
    send_transforms(&model);
    send_positions(&model);
    assert_ok(submit_model(&model));
    assert_false(poll_model(&model));
    wait_and_check(&model);
    free_model(&model);
}

TEST(the_callers_state_neither_matters_nor_changes) {
    const GLchar *source = "#version 450\nlayout(local_size_x = 1) in; void main() {}";
    const GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source);
    const GLuint buffers[] = {buffer_of(1024), buffer_of(1024)};
    GLuint texture = 0;
    GLuint sampler = 0;
    glCreateTextures(GL_TEXTURE_2D_ARRAY, 1, &texture);
    glCreateSamplers(1, &sampler);
    glUseProgram(program);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 2, buffers[0], 256, 512);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 7, buffers[0]);
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffers[1]);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffers[1]);
    glBindBuffer(GL_DISPATCH_INDIRECT_BUFFER, buffers[0]);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 5);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 2);
    glBindTextureUnit(0, texture);
    glBindSampler(0, sampler);
    GLuint buffer_texture = 0;
    glCreateTextures(GL_TEXTURE_BUFFER, 1, &buffer_texture);
    glBindTextureUnit(2, buffer_texture);
    glActiveTexture(GL_TEXTURE3);
    EGLContext own = eglGetCurrentContext();

    gpu_job job = start_job(context, 20);
    assert_matches_the_host(&job);
    end_job(&job);
    run_a_frame();

    assert_ptr_equal(eglGetCurrentContext(), own);
    assert_int_equal(state_of(GL_CURRENT_PROGRAM), program);
    assert_int_equal(binding_of(GL_SHADER_STORAGE_BUFFER_BINDING, 0), 0);
    assert_int_equal(binding_of(GL_SHADER_STORAGE_BUFFER_START, 2), 256);
    assert_int_equal(binding_of(GL_SHADER_STORAGE_BUFFER_SIZE, 2), 512);
    assert_int_equal(binding_of(GL_SHADER_STORAGE_BUFFER_BINDING, 7), buffers[0]);
    assert_int_equal(state_of(GL_SHADER_STORAGE_BUFFER_BINDING), buffers[1]);
    assert_int_equal(state_of(GL_PIXEL_UNPACK_BUFFER_BINDING), buffers[1]);
    assert_int_equal(state_of(GL_DISPATCH_INDIRECT_BUFFER_BINDING), buffers[0]);
    assert_int_equal(state_of(GL_UNPACK_ROW_LENGTH), 5);
    assert_int_equal(state_of(GL_UNPACK_SKIP_PIXELS), 2);
    assert_int_equal(state_of(GL_ACTIVE_TEXTURE), GL_TEXTURE3);
    glActiveTexture(GL_TEXTURE2);
    assert_int_equal(state_of(GL_TEXTURE_BINDING_BUFFER), buffer_texture);
    glActiveTexture(GL_TEXTURE1);
    assert_int_equal(state_of(GL_TEXTURE_BINDING_BUFFER), 0);
    glActiveTexture(GL_TEXTURE0);
    assert_int_equal(state_of(GL_TEXTURE_BINDING_2D_ARRAY), texture);
    assert_int_equal(state_of(GL_SAMPLER_BINDING), sampler);
    glDeleteSamplers(1, &sampler);
    glDeleteTextures(1, &buffer_texture);
    glDeleteTextures(1, &texture);
    glDeleteBuffers(2, buffers);
    glDeleteProgram(program);
}

TEST(our_program_is_not_left_in_place_of_a_deleted_one) {
    const GLchar *source = "#version 450\nlayout(local_size_x = 1) in; void main() {}";
    const GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source);
    glUseProgram(program);
    glDeleteProgram(program);
    gpu_job job = start_job(context, 4);
    assert_int_equal(state_of(GL_CURRENT_PROGRAM), 0);
    end_job(&job);
}

TEST(a_wrong_destination_is_refused) {
    gpu_job job = start_job(context, 8);
    const GLuint buffer = buffer_of(job.info.octree_bytes);
    assert_fails(vxl_gl_build_octree(context, job.gl, job.voxels, buffer, 4), VXL_ERROR_LIMIT,
                 "the buffer has");
    assert_fails(vxl_gl_build_octree(context, job.gl, job.voxels, buffer, 2), VXL_ERROR_ARGUMENT,
                 "multiple of 4");
    assert_fails(vxl_gl_build_octree(context, job.gl, job.voxels, 98765, 0), VXL_ERROR_ARGUMENT, "buffer");
    assert_ok(vxl_gl_build_octree(context, job.gl, job.voxels, buffer, 0));
    assert_non_null(glMapNamedBuffer(buffer, GL_READ_ONLY));
    assert_fails(vxl_gl_build_octree(context, job.gl, job.voxels, buffer, 0), VXL_ERROR_ARGUMENT, "mapped");
    glDeleteBuffers(1, &buffer);
    end_job(&job);
}

TEST(a_result_larger_than_one_buffer_is_refused) {
    vxl_scene *scene = box_scene((float[]){0, 0, 0}, (float[]){1, 1, 1});
    vxl_gl *gl = NULL;
    vxl_gl_voxels *voxels = NULL;
    assert_ok(vxl_gl_create(context, load_with_small_buffers, &gl));
    vxl_grid grid = fitted_grid(scene, 130);
    assert_fails(vxl_gl_voxelize(context, gl, scene, &grid, NULL, &voxels), VXL_ERROR_LIMIT, "one buffer");
    assert_null(voxels);
    grid = fitted_grid(scene, 120);
    assert_ok(vxl_gl_voxelize(context, gl, scene, &grid, NULL, &voxels));
    vxl_gl_voxels_destroy(gl, voxels);
    vxl_gl_destroy(gl);
    vxl_scene_destroy(scene);
}

TEST(a_thin_surface_is_offered_and_a_solid_is_not) {
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, 30);
    vxl_shape_options shape = {sizeof shape, VXL_SHAPE_THIN};
    vxl_gl *gl = NULL;
    vxl_gl_voxels *voxels = NULL;
    vxl_voxels *list = NULL;
    vxl_gl_voxels_info info = {.struct_size = sizeof info};
    assert_ok(vxl_gl_create(context, eglGetProcAddress, &gl));
    assert_ok(vxl_gl_voxelize(context, gl, scene, &grid, &shape, &voxels));
    assert_ok(vxl_gl_voxels_get_info(context, voxels, &info));
    assert_ok(vxl_voxelize(context, scene, &grid, &shape, &list));
    assert_int_equal(info.voxels, vxl_voxels_count(list));
    vxl_voxels_destroy(list);
    vxl_gl_voxels_destroy(gl, voxels);
    shape.solid = VXL_SOLID_FILLED;
    assert_fails(vxl_gl_voxelize(context, gl, scene, &grid, &shape, &voxels), VXL_ERROR_ARGUMENT,
                 "vxl_voxelize");
    vxl_gl_destroy(gl);
    vxl_scene_destroy(scene);
}

TEST(without_a_current_context_there_is_an_error) {
    close_headless_gl();
    vxl_gl *gl = NULL;
    assert_fails(vxl_gl_create(context, eglGetProcAddress, &gl), VXL_ERROR_DEVICE, "no OpenGL context");
    assert_null(gl);
}

int main(void) {
    if (!open_headless_gl())
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_list_and_the_octree_match_the_hosts),
        cmocka_unit_test(regions_are_joined_on_the_gpu),
        cmocka_unit_test(regions_of_one_colour_are_joined_on_the_gpu),
        cmocka_unit_test(an_empty_result_has_no_list_and_one_empty_block),
        cmocka_unit_test(a_list_survives_later_jobs),
        cmocka_unit_test(the_callers_state_neither_matters_nor_changes),
        cmocka_unit_test(our_program_is_not_left_in_place_of_a_deleted_one),
        cmocka_unit_test(a_wrong_destination_is_refused),
        cmocka_unit_test(a_result_larger_than_one_buffer_is_refused),
        cmocka_unit_test(a_thin_surface_is_offered_and_a_solid_is_not),
        cmocka_unit_test(without_a_current_context_there_is_an_error),
    };
    return RUN_TESTS(tests);
}
