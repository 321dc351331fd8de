# What the command and the viewer share.
add_library(voxelizer_frontend STATIC command_line.c grid_arguments.c model_arguments.c signals.c terminal.c)
voxelizer_compile_settings(voxelizer_frontend)
target_include_directories(voxelizer_frontend PUBLIC . ../common)
target_link_libraries(voxelizer_frontend PUBLIC voxelizer m)
