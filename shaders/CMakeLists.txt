set(passes
    split.comp rasterize.comp mark.comp scan.comp shade_plain.comp shade_textured.comp resolve.comp
    build.comp pack.comp unpack.comp)
set(parts rules.h common.glsl wide.glsl overlap.glsl seeds.glsl surface.glsl texture.glsl colour.glsl shade.glsl)
set(script "${PROJECT_SOURCE_DIR}/cmake/embed_shaders.cmake")

add_custom_command(
    OUTPUT shader_sources.h
    COMMAND ${CMAKE_COMMAND} "-DSHADERS=${passes}" "-DSOURCE_DIR=${CMAKE_CURRENT_SOURCE_DIR}"
            "-DOUTPUT_DIR=${CMAKE_CURRENT_BINARY_DIR}" -P "${script}"
    DEPENDS ${passes} ${parts} "${script}"
    VERBATIM)
add_library(voxelizer_shaders INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/shader_sources.h")
target_include_directories(voxelizer_shaders INTERFACE . "${CMAKE_CURRENT_BINARY_DIR}")
