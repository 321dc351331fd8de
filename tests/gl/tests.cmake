# The tests that need OpenGL or the viewer, and the strict layer under every test's OpenGL (see strict/strict_gl.h).

add_c_tests(gpu gl traversal)
add_c_tests(auto auto channel_views lighting render streaming)
add_command_tests(auto models_on_screen screenshots slices tiles_on_screen window)
target_link_libraries(test_gl PRIVATE test_frames)
target_link_libraries(test_traversal PRIVATE headless_gl)

# For scripts/test-shaders.
add_executable(compile_shaders gl/compile_shaders.c)
voxelizer_compile_settings(compile_shaders)
target_link_libraries(compile_shaders PRIVATE headless_gl)
add_dependencies(compile_shaders voxelizer_shaders viewer_shaders)

if(NOT BUILD_SHARED_LIBS) # which would hide the functions that it calls
    add_c_tests(gpu shader_set_up)
    target_link_libraries(test_shader_set_up PRIVATE headless_gl voxelizer_shaders)
    target_include_directories(test_shader_set_up SYSTEM PRIVATE
        $<TARGET_PROPERTY:voxelizer_third_party,INTERFACE_INCLUDE_DIRECTORIES>)
endif()

add_library(test_studio STATIC support/studio.c)
voxelizer_compile_settings(test_studio)
target_link_libraries(test_studio PUBLIC test_support viewer_core)
target_link_libraries(test_channel_views PRIVATE test_studio)
target_link_libraries(test_lighting PRIVATE test_studio)
target_link_libraries(test_render PRIVATE test_studio)
target_link_libraries(test_streaming PRIVATE test_studio)

find_package(OpenGL REQUIRED COMPONENTS EGL)
file(GLOB strict_gl_sources CONFIGURE_DEPENDS gl/strict/*.c)
add_library(strict_gl SHARED ${strict_gl_sources})
voxelizer_compile_settings(strict_gl)
set_target_properties(strict_gl PROPERTIES OUTPUT_NAME EGL SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY strict_gl)
target_compile_definitions(strict_gl PRIVATE SYSTEM_EGL="${OPENGL_egl_LIBRARY}")
target_include_directories(strict_gl SYSTEM PRIVATE ${VOXELIZER_GLFW_INCLUDE_DIRS})
target_link_libraries(strict_gl PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
# It is also preloaded into Python and the X server, which have no sanitizer.
target_compile_options(strict_gl PRIVATE -fno-sanitize=all)
target_link_options(strict_gl PRIVATE -fno-sanitize=all)

# As a plain option, it comes before the system's libEGL on the command line, and CMake sees no conflict.
add_library(gl_faults INTERFACE)
add_dependencies(gl_faults strict_gl)
target_include_directories(gl_faults INTERFACE gl/strict)
target_link_options(gl_faults INTERFACE LINKER:--no-as-needed "$<TARGET_SONAME_FILE:strict_gl>"
                    "LINKER:-rpath,$<TARGET_FILE_DIR:strict_gl>")

add_c_tests(gpu gl_memory strict_gl viewer_memory)
target_link_libraries(test_auto PRIVATE gl_faults)
target_include_directories(test_auto PRIVATE ${PROJECT_SOURCE_DIR}/shaders)
target_link_libraries(test_strict_gl PRIVATE gl_faults headless_gl)
target_link_libraries(test_viewer_memory PRIVATE gl_faults test_studio)
add_command_tests(gpu strict_gl)

add_command_tests(gpu gpu_report)
add_c_tests(auto gpu_report_compare)
target_link_libraries(test_gpu_report_compare PRIVATE gpu_report_compare)

add_library(test_frames STATIC support/frames.c)
voxelizer_compile_settings(test_frames)
target_link_libraries(test_frames PUBLIC test_support headless_gl)
add_c_tests(gpu gl_counts gl_frames gl_submissions)
foreach(name counts frames memory submissions)
    target_link_libraries(test_gl_${name} PRIVATE gl_faults test_frames)
endforeach()

# Hardware sets triangles up, scans and sorts in other ways than a software driver, which therefore passes for a GPU here.
foreach(name accuracy alpha boundaries colour gl gl_frames octree overlap regions scale seen surface_channels textures thin volume)
    add_test_on(gpu ${name}_as_hardware test_${name})
    set_property(TEST ${name}_as_hardware@gpu APPEND PROPERTY ENVIRONMENT STRICT_GL_CLAIMS_HARDWARE=1)
endforeach()

# Tests of the CPU alone make no context, though other people's programs that they run may.
get_property(watched_tests DIRECTORY PROPERTY TESTS)
list(FILTER watched_tests INCLUDE REGEX "@(gpu|auto)$")
set(log "${CMAKE_CURRENT_BINARY_DIR}/strict_gl/complaints.log")
# LD_PRELOAD cannot hold a path with a space in it.
string(JOIN ":" library_path "$<TARGET_FILE_DIR:strict_gl>" $ENV{LD_LIBRARY_PATH})
set_property(TEST ${watched_tests} APPEND PROPERTY ENVIRONMENT
             "LD_LIBRARY_PATH=${library_path}" LD_PRELOAD=libEGL.so.1 "STRICT_GL_LOG=${log}")

# The log catches a complaint in a child process whose exit status its test does not look at.
add_test(NAME gl_log_starts_empty COMMAND truncate --size=0 "${log}")
add_test(NAME gl_stayed_silent COMMAND diff /dev/null "${log}")
set_property(TEST gl_log_starts_empty PROPERTY FIXTURES_SETUP gl_log)
set_property(TEST gl_stayed_silent PROPERTY FIXTURES_CLEANUP gl_log)
set_property(TEST ${watched_tests} APPEND PROPERTY FIXTURES_REQUIRED gl_log)
