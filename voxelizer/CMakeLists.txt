set(system_libraries PkgConfig::VOXELIZER_ASSIMP PkgConfig::VOXELIZER_JANSSON PkgConfig::VOXELIZER_ZLIB
    Threads::Threads ${CMAKE_DL_LIBS} m resolv) # resolv has the C library's base64

add_library(voxelizer_objects OBJECT
    src/api/devices.c src/api/job.c
    src/base/context.c src/base/file.c src/base/list.c src/base/mapping.c src/base/parallel.c
    src/base/table.c src/base/worker.c
    src/formats/formats.c src/formats/svo.c
    src/gl/backend.c src/gl/caller_context.c src/gl/device.c src/gl/egl.c src/gl/engine.c
    src/gl/headless.c src/gl/rasterize.c src/gl/shade.c src/gl/state.c src/gl/tiers.c
    src/octree/coarsen.c src/octree/compare.c src/octree/join.c src/octree/octree.c src/octree/query.c
    src/octree/validate.c
    src/pipeline/area_bound.c src/pipeline/grid.c src/pipeline/paint.c src/pipeline/placement.c
    src/pipeline/polygon.c src/pipeline/region.c src/pipeline/triangles.c src/pipeline/voxels.c
    src/pipeline/walk.c
    src/scene/animation.c src/scene/contents.c src/scene/deindex.c src/scene/load.c src/scene/measure.c
    src/scene/mesh.c src/scene/mipmaps.c src/scene/pose.c src/scene/scene.c src/scene/texture.c
    src/scene/assimp/animations.c src/scene/assimp/fbx_weights.c src/scene/assimp/materials.c
    src/scene/assimp/mesh.c src/scene/assimp/open.c src/scene/assimp/scene.c src/scene/assimp/stl.c
    src/scene/baked/check.c src/scene/baked/read.c src/scene/baked/write.c
    src/scene/gltf/accessor.c src/scene/gltf/animations.c src/scene/gltf/document.c
    src/scene/gltf/extract.c src/scene/gltf/materials.c src/scene/gltf/nodes.c src/scene/gltf/primitives.c
    src/scene/gltf/read.c
    src/scene/import/decode.c src/scene/import/import.c src/scene/import/isolate.c
    src/scene/import/locate.c src/scene/import/mesh.c src/scene/import/textures.c
    src/scene/readers/mtl.c src/scene/readers/obj.c src/scene/readers/obj_chunk.c
    src/scene/readers/obj_count.c src/scene/readers/obj_materials.c src/scene/readers/off.c
    src/scene/readers/ply.c src/scene/readers/ply_syntax.c src/scene/readers/soup.c
    src/scene/readers/soup_import.c src/scene/readers/text.c src/scene/readers/triangulate.c)
voxelizer_compile_settings(voxelizer_objects)
set_target_properties(voxelizer_objects PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
target_include_directories(voxelizer_objects PRIVATE include src)
target_compile_definitions(voxelizer_objects PRIVATE VXL_EXPORT_SYMBOLS VXL_VERSION="${PROJECT_VERSION}")
target_link_libraries(voxelizer_objects PRIVATE voxelizer_third_party voxelizer_shaders ${system_libraries})

add_library(voxelizer $<TARGET_OBJECTS:voxelizer_objects> $<TARGET_OBJECTS:voxelizer_third_party>)
set_target_properties(voxelizer PROPERTIES LINKER_LANGUAGE C)
target_include_directories(voxelizer PUBLIC include)
target_link_libraries(voxelizer PRIVATE ${system_libraries})
