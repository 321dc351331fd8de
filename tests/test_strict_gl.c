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
        cmocka_unit_test(a_leak_is_a_complaint),
        cmocka_unit_test(garbage_and_the_least_limits_change_no_byte),
    };
    return RUN_TESTS(tests);
}
