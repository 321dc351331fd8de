find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

# Stands in for an engine's window and context.
add_library(headless_gl STATIC headless_gl.c)
voxelizer_compile_settings(headless_gl)
target_include_directories(headless_gl PUBLIC .)
target_link_libraries(headless_gl PUBLIC OpenGL::OpenGL OpenGL::EGL)

foreach(example minimal from_memory frames gl_buffer render)
    add_executable(example_${example} ${example}.c)
    voxelizer_compile_settings(example_${example})
    target_link_libraries(example_${example} PRIVATE voxelizer m)
endforeach()
target_link_libraries(example_gl_buffer PRIVATE headless_gl)
