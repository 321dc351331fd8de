function(add_example name)
    add_executable(example_${name} ${name}.c)
    voxelizer_compile_settings(example_${name})
    target_link_libraries(example_${name} PRIVATE voxelizer m ${ARGN})
endfunction()

foreach(example minimal from_memory frames render volume)
    add_example(${example})
endforeach()

if(VOXELIZER_WITH_GL)
    find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

    # Stands in for an engine's window and context.
    add_library(headless_gl STATIC headless_gl.c)
    voxelizer_compile_settings(headless_gl)
    target_include_directories(headless_gl PUBLIC .)
    target_link_libraries(headless_gl PUBLIC OpenGL::OpenGL OpenGL::EGL)

    add_example(gl_buffer headless_gl)
    add_example(gl_frames headless_gl)
endif()
