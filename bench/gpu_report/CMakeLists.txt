# The comparison needs no OpenGL, and has a test of its own.
add_library(gpu_report_compare STATIC compare.c)
voxelizer_compile_settings(gpu_report_compare)
target_include_directories(gpu_report_compare PUBLIC .)
target_link_libraries(gpu_report_compare PUBLIC voxelizer)

# It opens EGL at run time as the library does, and shares the library's glad, so it links no GL library.
cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../..")
add_executable(gpu_report devices.c frames.c jobs.c main.c probe.c scenes.c table.c "${root}/common/egl_context.c")
voxelizer_compile_settings(gpu_report)
target_include_directories(gpu_report PRIVATE "${root}/common" "${root}/voxelizer/src")
target_compile_definitions(gpu_report PRIVATE MODELS_DIR="${root}/models")
target_link_libraries(gpu_report PRIVATE gpu_report_compare voxelizer_third_party ${CMAKE_DL_LIBS} m)
