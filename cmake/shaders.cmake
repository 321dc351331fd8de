# An interface library with shader_sources.h, which holds each of SHADERS. PARTS are what they include.
# With VERSION, each compute shader gets that #version line.
function(voxelizer_add_shaders target)
    cmake_parse_arguments(PARSE_ARGV 1 listed "" "VERSION" "SHADERS;PARTS")
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_shaders.cmake")
    add_custom_command(
        OUTPUT shader_sources.h
        COMMAND ${CMAKE_COMMAND} "-DSHADERS=${listed_SHADERS}" "-DSOURCE_DIR=${CMAKE_CURRENT_SOURCE_DIR}"
                "-DVERSION=${listed_VERSION}" "-DOUTPUT_DIR=${CMAKE_CURRENT_BINARY_DIR}" -P "${script}"
        DEPENDS ${listed_SHADERS} ${listed_PARTS} "${script}"
        VERBATIM)
    add_library(${target} INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/shader_sources.h")
    target_include_directories(${target} INTERFACE . "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
