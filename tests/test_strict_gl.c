/* The strict layer notices each kind of mistake, and the library's results do not depend on its harshness. */
#include "support/support.h"

#include <headless_gl.h>
#include <strict_gl.h>

#define assert_complaint(call, words)                                                                        \
    do {                                                                                                     \
        faults.expects_complaint = true;                                                                     \
        call;                                                                                                \
        assert_false(faults.expects_complaint);                                                              \
        assert_non_null(strstr(faults.complaint, words));                                                    \
    } while (0)

enum { WORDS = 64 };
static GLuint buffer, program;

static GLuint program_of(const char *body) {
    const char *sources[] = {"#version 450 core\nlayout(local_size_x = 1) in;\n", body};
    const GLuint shader = glCreateShader(GL_COMPUTE_SHADER);
    const GLuint made = glCreateProgram();
    glShaderSource(shader, COUNT_OF(sources), sources, NULL);
    glCompileShader(shader);
    glAttachShader(made, shader);
    glDeleteShader(shader);
    glLinkProgram(made);
    return made;
}

static int open_gl(__attribute__((unused)) void **state) {
    if (!open_headless_gl())
        return -1;
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, WORDS * sizeof(uint32_t), NULL, GL_DYNAMIC_COPY);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    program = program_of("layout(std430, binding = 0) buffer Words { uint words[]; };\n"
                         "layout(location = 0) uniform uint index;\n"
                         "layout(location = 1) uniform uint unused;\n"
                         "void main() { words[index] = 0u; }\n");
    glUseProgram(program);
    return 0;
}

static int close_gl(__attribute__((unused)) void **state) {
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glDeleteBuffers(1, &buffer);
    glDeleteProgram(program);
    close_headless_gl();
    return 0;
}

TEST(the_drivers_messages_are_complaints) {
    assert_complaint(glEnable(GL_TRIANGLES), "");
    static const GLenum types[] = {GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR, GL_DEBUG_TYPE_PORTABILITY,
                                   GL_DEBUG_TYPE_DEPRECATED_BEHAVIOR};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        assert_complaint(glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, types[i], 0, GL_DEBUG_SEVERITY_LOW,
                                              -1, "doubtful"),
                         "doubtful");
}

TEST(a_missing_barrier_is_a_complaint) {
    uint32_t word = 0;
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    assert_complaint(glGetNamedBufferSubData(buffer, 0, sizeof word, &word), "without barrier");
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glUseProgram(program);
    assert_complaint(glDispatchCompute(1, 1, 1), "without barrier");
}

TEST(so_is_what_only_some_devices_allow) {
    GLint blocks = 0;
    glGetIntegerv(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, &blocks);
    assert_int_equal(blocks, 8);
    assert_complaint(glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 8, buffer), "binding 8");
    assert_complaint(glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, buffer, 128, 4), "offset 128");
    assert_complaint(glUniform1ui(1, 0), "uniform 1");
    assert_complaint(glDeleteProgram(program_of("layout(std430) buffer Word { uint word; } all[8];\n"
                                                "layout(r32ui) uniform uimage2D image;\n"
                                                "void main() {\n"
                                                "    for (int i = 0; i < 8; i++)\n"
                                                "        all[i].word = imageLoad(image, ivec2(i)).x;\n"
                                                "}\n")),
                     "9 storage blocks and images");
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, 0);
    assert_complaint(glDispatchCompute(1, 1, 1), "0 bytes at binding 0");
}

TEST(storage_starts_as_garbage_and_has_a_guard) {
    uint32_t word = 0;
    glGetNamedBufferSubData(buffer, 0, sizeof word, &word);
    assert_int_not_equal(word, 0);
    glUniform1ui(0, WORDS);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    assert_complaint(glNamedBufferData(buffer, 4, NULL, GL_DYNAMIC_COPY), "past the end");
}

static void set_words(GLuint first, GLuint second, GLuint third) {
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glNamedBufferSubData(buffer, 0, 3 * sizeof(GLuint), (GLuint[]){first, second, third});
}

static uint32_t word_at(GLintptr index) {
    uint32_t word = 0;
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glGetNamedBufferSubData(buffer, index * 4, sizeof word, &word);
    return word;
}

TEST(an_indirect_dispatch_is_checked_like_a_direct_one) {
    glBindBuffer(GL_DISPATCH_INDIRECT_BUFFER, buffer);
    glUniform1ui(0, 9);
    set_words(1, 1, 1);
    faults.runs_nothing = true;
    glDispatchComputeIndirect(0);
    faults.runs_nothing = false;
    assert_int_not_equal(word_at(9), 0);
    glDispatchComputeIndirect(0);
    assert_int_equal(word_at(9), 0);

    glDispatchComputeIndirect(0);
    glDispatchComputeIndirect(0); /* the same pass needs no barrier */
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    glUseProgram(program);
    glDispatchCompute(1, 1, 1);
    assert_complaint(glDispatchComputeIndirect(0), "without barrier 0x40");

    set_words(1, 65536, 1);
    assert_complaint(glDispatchComputeIndirect(0), "1 x 65536 x 1 groups");
    assert_complaint(glDispatchComputeIndirect((GLintptr)(WORDS - 2) * 4), "past the end");
    set_words(0, 1, 1);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, 0);
    assert_complaint(glDispatchComputeIndirect(0), "0 bytes at binding 0");
}

TEST(a_shader_may_use_part_of_a_uniform_array_but_not_none) {
    const GLuint values[4] = {5, 77, 1, 2};
    const GLuint partly = program_of("layout(std430, binding = 0) buffer Words { uint words[]; };\n"
                                     "layout(location = 0) uniform uint values[4];\n"
                                     "layout(location = 4) uniform uint unused[4];\n"
                                     "void main() { words[values[0]] = values[1]; }\n");
    glUseProgram(partly);
    glUniform1uiv(0, 4, values);
    assert_complaint(glUniform1uiv(4, 4, values), "uniform 4");
    glDispatchCompute(1, 1, 1);
    assert_int_equal(word_at(5), 77);
    glDeleteProgram(partly);
}

static const uint32_t *create_mapped(GLuint *name) {
    const GLbitfield flags = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    glCreateBuffers(1, name);
    glNamedBufferStorage(*name, 8, NULL, flags);
    return glMapNamedBufferRange(*name, 0, 8, flags);
}

/* Copies the word of the buffer at index `from` to index `to` of another, and returns a fence behind that. */
static GLsync copy_word(GLintptr from, GLuint other, GLintptr to) {
    glCopyNamedBufferSubData(buffer, other, from * 4, to * 4, 4);
    return glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

static void wait_for(GLsync fence) {
    while (glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, 1000000) == GL_TIMEOUT_EXPIRED)
        continue;
}

TEST(the_host_sees_a_copy_only_after_its_fence) {
    GLuint mapped = 0;
    const uint32_t *seen = create_mapped(&mapped);
    set_words(10, 11, 12);
    GLsync fences[] = {copy_word(0, mapped, 0), copy_word(1, mapped, 1), copy_word(2, mapped, 1)};
    assert_int_not_equal(seen[0], 10);
    wait_for(fences[0]);
    assert_int_equal(seen[0], 10);
    wait_for(fences[1]); /* the third copy may be overwriting the second */
    assert_true(seen[1] != 11 && seen[1] != 12);
    glFinish();
    assert_int_equal(seen[1], 12);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, mapped);
    assert_complaint(glDispatchCompute(1, 1, 1), "mapped at binding 0");
    for (size_t i = 0; i < COUNT_OF(fences); i++)
        glDeleteSync(fences[i]);
    glDeleteBuffers(1, &mapped);
}

TEST(a_fence_needs_a_flush_and_may_take_several_polls) {
    const int objects = faults.objects;
    faults.polls_to_signal = 3;
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    faults.polls_to_signal = 0;
    assert_int_equal(faults.objects, objects + 1);
    assert_complaint(glClientWaitSync(fence, 0, 0), "never flushed");
    glFlush();
    GLint status = GL_SIGNALED;
    glGetSynciv(fence, GL_SYNC_STATUS, 1, NULL, &status);
    assert_int_equal(status, GL_UNSIGNALED);
    assert_int_equal(glClientWaitSync(fence, 0, 0), GL_TIMEOUT_EXPIRED);
    faults.waits = 0;
    while (glClientWaitSync(fence, 0, 0) == GL_TIMEOUT_EXPIRED)
        continue;
    wait_for(fence);
    assert_int_equal(faults.waits, 0);
    glDeleteSync(fence);

    faults.allocations_to_failure = 1;
    assert_null(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
    assert_int_equal(glGetError(), GL_OUT_OF_MEMORY);
    assert_int_equal(faults.objects, objects);
}

TEST(a_lost_context_stays_lost_and_delivers_nothing) {
    GLuint mapped = 0;
    const uint32_t *seen = create_mapped(&mapped);
    set_words(10, 11, 12);
    GLsync fence = copy_word(0, mapped, 0);
    faults.checks_to_reset = 1;
    assert_int_not_equal(glGetGraphicsResetStatus(), GL_NO_ERROR);
    wait_for(fence);
    assert_int_not_equal(seen[0], 10);
    assert_int_equal(glGetError(), GL_CONTEXT_LOST);
    glDeleteSync(fence);
    glDeleteBuffers(1, &mapped);
}

TEST(waits_passes_allocations_and_uploads_are_counted) {
    faults.waits = faults.passes = faults.storage_allocations = 0;
    faults.uploaded_bytes = faults.uploaded_texels = 0;
    GLuint mapped = 0;
    GLuint texture = 0;
    create_mapped(&mapped);
    glCreateTextures(GL_TEXTURE_2D_ARRAY, 1, &texture);
    glTextureStorage3D(texture, 1, GL_RGBA8, 2, 3, 4);
    glTextureSubImage3D(texture, 0, 0, 0, 0, 2, 3, 4, GL_RGBA, GL_UNSIGNED_BYTE, (uint32_t[24]){0});
    glDispatchCompute(1, 1, 1);
    glDispatchCompute(1, 1, 1);
    set_words(1, 2, 3);
    glUseProgram(program);
    glUseProgram(program);
    glDispatchCompute(1, 1, 1);
    assert_int_equal(faults.waits, 0);

    word_at(0);
    GLsync fences[] = {copy_word(0, mapped, 0), copy_word(1, mapped, 1)};
    wait_for(fences[1]);
    wait_for(fences[1]);
    wait_for(fences[0]);
    glFinish();
    assert_non_null(glMapNamedBufferRange(buffer, 0, 4, GL_MAP_READ_BIT));
    assert_int_equal(faults.waits, 4);
    assert_int_equal(faults.passes, 2);
    assert_int_equal(faults.storage_allocations, 2);
    assert_int_equal(faults.uploaded_bytes, 12);
    assert_int_equal(faults.uploaded_texels, 24);
    glDeleteSync(fences[0]);
    glDeleteSync(fences[1]);
    glDeleteTextures(1, &texture);
    glDeleteBuffers(1, &mapped);
}

TEST(the_device_can_report_video_memory) {
    enum { CURRENT_AVAILABLE_VIDMEM_NVX = 0x9049 };
    GLint count = 0;
    GLint kibibytes = 0;
    faults.video_memory_kib = 8 << 20;
    glGetIntegerv(GL_NUM_EXTENSIONS, &count);
    assert_string_equal((const char *)glGetStringi(GL_EXTENSIONS, (GLuint)count - 1),
                        "GL_NVX_gpu_memory_info");
    glGetIntegerv(CURRENT_AVAILABLE_VIDMEM_NVX, &kibibytes);
    faults.video_memory_kib = 0;
    assert_int_equal(kibibytes, 8 << 20);
}

TEST(a_leak_is_a_complaint) {
    assert_true(open_headless_gl());
    glCreateBuffers(1, &buffer);
    assert_complaint(close_headless_gl(), "1 objects");
}

TEST(garbage_and_the_least_limits_change_no_byte) {
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, 90);
    vxl_octree *found[2];
    for (int lenient = 0; lenient < 2; lenient++) {
        faults.is_lenient = lenient;
        vxl_context *used = limited_context(1 << 19, 0);
        found[lenient] = octree_of(used, scene, &grid);
        vxl_context_destroy(used);
    }
    faults.is_lenient = false;
    assert_same_nodes(found[0], found[1]);
    vxl_octree_destroy(found[0]);
    vxl_octree_destroy(found[1]);
    vxl_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_drivers_messages_are_complaints, open_gl, close_gl),
        cmocka_unit_test_setup_teardown(a_missing_barrier_is_a_complaint, open_gl, close_gl),
        cmocka_unit_test_setup_teardown(so_is_what_only_some_devices_allow, open_gl, close_gl),
        cmocka_unit_test_setup_teardown(storage_starts_as_garbage_and_has_a_guard, open_gl, close_gl),
        cmocka_unit_test_setup_teardown(an_indirect_dispatch_is_checked_like_a_direct_one, open_gl, close_gl),
        cmocka_unit_test_setup_teardown(a_shader_may_use_part_of_a_uniform_array_but_not_none, open_gl,
                                        close_gl),
        cmocka_unit_test_setup_teardown(the_host_sees_a_copy_only_after_its_fence, open_gl, close_gl),
        cmocka_unit_test_setup_teardown(a_fence_needs_a_flush_and_may_take_several_polls, open_gl, close_gl),
        cmocka_unit_test_setup_teardown(a_lost_context_stays_lost_and_delivers_nothing, open_gl, close_gl),
        cmocka_unit_test_setup_teardown(waits_passes_allocations_and_uploads_are_counted, open_gl, close_gl),
        cmocka_unit_test_setup_teardown(the_device_can_report_video_memory, open_gl, close_gl),
        cmocka_unit_test(a_leak_is_a_complaint),
        cmocka_unit_test(garbage_and_the_least_limits_change_no_byte),
    };
    return RUN_TESTS(tests);
}
