if(VOXELIZER_WITH_GL)
    add_executable(bench_frames frames.c)
    voxelizer_compile_settings(bench_frames)
    target_link_libraries(bench_frames PRIVATE viewer_core)
    add_subdirectory(gpu_report)
endif()

# The library loads Assimp only when a file needs it. This program links it, to time it on its own.
if(VOXELIZER_WITH_ASSIMP)
    add_executable(bench_load load.c)
    voxelizer_compile_settings(bench_load)
    target_include_directories(bench_load SYSTEM PRIVATE "${VOXELIZER_ASSIMP_INCLUDE_DIR}")
    target_link_libraries(bench_load PRIVATE voxelizer_frontend "${VOXELIZER_ASSIMP_LIBRARY}")
endif()
