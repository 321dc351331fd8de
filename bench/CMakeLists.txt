add_executable(bench_frames frames.c)
voxelizer_compile_settings(bench_frames)
target_link_libraries(bench_frames PRIVATE viewer_core)

add_executable(bench_load load.c)
voxelizer_compile_settings(bench_load)
target_link_libraries(bench_load PRIVATE voxelizer_frontend PkgConfig::VOXELIZER_ASSIMP)
