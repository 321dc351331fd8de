set(system_libraries PkgConfig::VOXELIZER_ASSIMP Threads::Threads ${CMAKE_DL_LIBS} m)

add_library(voxelizer_objects OBJECT
    src/api/devices.c src/api/job.c
    src/base/context.c src/base/file.c src/base/list.c src/base/worker.c
    src/formats/formats.c src/formats/svo.c
    src/gl/backend.c src/gl/caller_context.c src/gl/device.c src/gl/egl.c src/gl/engine.c src/gl/headless.c
    src/gl/rasterize.c src/gl/shade.c src/gl/state.c src/gl/tiers.c
    src/octree/coarsen.c src/octree/compare.c src/octree/join.c src/octree/octree.c src/octree/query.c
    src/octree/validate.c
    src/pipeline/area_bound.c src/pipeline/grid.c src/pipeline/paint.c src/pipeline/placement.c
    src/pipeline/polygon.c src/pipeline/region.c src/pipeline/triangles.c src/pipeline/voxels.c
    src/pipeline/walk.c
    src/scene/assimp_import.c src/scene/assimp_materials.c src/scene/contents.c src/scene/image.c
    src/scene/mesh.c src/scene/scene.c src/scene/texture.c)
voxelizer_compile_settings(voxelizer_objects)
set_target_properties(voxelizer_objects PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
target_include_directories(voxelizer_objects PRIVATE include src)
target_compile_definitions(voxelizer_objects PRIVATE VXL_EXPORT_SYMBOLS VXL_VERSION="${PROJECT_VERSION}")
target_link_libraries(voxelizer_objects PRIVATE voxelizer_third_party voxelizer_shaders ${system_libraries})

add_library(voxelizer $<TARGET_OBJECTS:voxelizer_objects> $<TARGET_OBJECTS:voxelizer_third_party>)
set_target_properties(voxelizer PROPERTIES LINKER_LANGUAGE C)
target_include_directories(voxelizer PUBLIC include)
target_link_libraries(voxelizer PRIVATE ${system_libraries})
