add_executable(voxelizer_cli arguments.c bake.c batch.c channels.c compare.c convert.c devices.c help.c info.c json.c model_info.c result.c
               main.c voxelize.c)
voxelizer_compile_settings(voxelizer_cli ISO)
set_target_properties(voxelizer_cli PROPERTIES OUTPUT_NAME voxelizer)
target_link_libraries(voxelizer_cli PRIVATE voxelizer_frontend PkgConfig::VOXELIZER_JANSSON)
