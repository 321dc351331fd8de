set(system_libraries PkgConfig::VOXELIZER_ASSIMP PkgConfig::VOXELIZER_JANSSON PkgConfig::VOXELIZER_ZLIB
    PkgConfig::VOXELIZER_ZSTD Threads::Threads ${CMAKE_DL_LIBS} m resolv) # resolv has the C library's base64

function(voxelizer_add_objects target)
    add_library(${target} OBJECT ${ARGN})
    voxelizer_compile_settings(${target})
    set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} PRIVATE include src ../common ../shaders)
    target_compile_definitions(${target} PRIVATE VXL_EXPORT_SYMBOLS)
    target_sources(voxelizer PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# The CPU's kernels, for one instruction set. The library picks among them at run time.
function(voxelizer_add_kernels set)
    voxelizer_add_objects(voxelizer_${set}
        src/cpu/kernels/cut.c src/cpu/kernels/rasterize.c src/cpu/kernels/shade.c src/cpu/kernels/small.c
        src/cpu/kernels/tile.c)
    target_compile_definitions(voxelizer_${set} PRIVATE VXL_INSTRUCTION_SET=${set})
    target_compile_options(voxelizer_${set} PRIVATE ${ARGN})
endfunction()

add_library(voxelizer $<TARGET_OBJECTS:voxelizer_third_party>)
add_library(voxelizer::voxelizer ALIAS voxelizer)
set_target_properties(voxelizer PROPERTIES
    LINKER_LANGUAGE C VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(voxelizer PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(voxelizer PRIVATE ${system_libraries})

voxelizer_add_objects(voxelizer_objects
    ../common/whole_file.c
    src/api/convert.c src/api/job.c
    src/base/context.c src/base/conveyor.c src/base/decimal.c src/base/file.c
    src/base/fork_lock.c src/base/gzip.c src/base/json.c src/base/list.c
    src/base/mapping.c src/base/parallel.c src/base/spool.c src/base/stream.c src/base/table.c src/base/text.c
    src/base/worker.c
    src/batch/crew.c src/batch/destination.c src/batch/file_name.c src/batch/job.c src/batch/json_file.c
    src/batch/keys.c src/batch/model.c src/batch/one_file.c src/batch/patterns.c src/batch/record.c src/batch/run.c
    src/batch/sources.c src/batch/statistics.c src/batch/worker.c
    src/batch/tiles/content.c src/batch/tiles/hierarchy.c src/batch/tiles/layout.c src/batch/tiles/options.c
    src/batch/tiles/plan.c src/batch/tiles/read.c src/batch/tiles/sweep.c src/batch/tiles/tile_dice.c
    src/batch/tiles/tileset.c src/batch/tiles/tree.c src/batch/tiles/units.c src/batch/tiles/windows.c
    src/cpu/backend.c src/cpu/bins.c src/cpu/crew.c src/cpu/deal.c
    src/formats/formats.c src/formats/nrrd.c src/formats/numpy.c src/formats/ply.c src/formats/reading.c
    src/formats/schem.c src/formats/svo.c src/formats/vdb.c src/formats/writing.c src/formats/zip.c
    src/formats/binvox/read.c src/formats/binvox/write.c src/formats/glb/faces.c src/formats/glb/write.c
    src/formats/svoz/chunk.c src/formats/svoz/chunker.c src/formats/svoz/colours.c src/formats/svoz/directory.c
    src/formats/svoz/masks.c src/formats/svoz/pack.c src/formats/svoz/read.c src/formats/svoz/runs.c
    src/formats/svoz/write.c src/formats/vox/parse.c src/formats/vox/read.c src/formats/vox/write.c
    src/objects/keep_list.c src/objects/label_dice.c src/objects/labels.c src/objects/outliers.c
    src/objects/selection.c
    src/octree/builder.c src/octree/coarse.c src/octree/coarsen.c src/octree/compare.c src/octree/dag.c
    src/octree/dice.c src/octree/ids.c src/octree/join.c src/octree/leaves.c src/octree/levels.c src/octree/masks.c
    src/octree/node_reader.c src/octree/octree.c src/octree/planter.c src/octree/query.c src/octree/scan.c
    src/octree/store.c src/octree/tally.c src/octree/validate.c
    src/palette/block_colours.c src/palette/blocks.c src/palette/matcher.c src/palette/palette.c
    src/palette/quantize.c
    src/pipeline/area_bound.c src/pipeline/cursor.c src/pipeline/grid.c src/pipeline/paint.c src/pipeline/placement.c
    src/pipeline/polygon.c src/pipeline/region.c src/pipeline/triangles.c src/pipeline/voxels.c
    src/pipeline/walk.c
    src/resources/context.c src/resources/devices.c
    src/scene/animation.c src/scene/contents.c src/scene/deindex.c src/scene/extremes.c
    src/scene/instances.c src/scene/load/load.c src/scene/measure.c
    src/scene/mesh.c src/scene/mipmaps.c src/scene/pose.c src/scene/scene.c src/scene/texture.c
    src/scene/assimp/animations.c src/scene/assimp/fbx_weights.c src/scene/assimp/materials.c
    src/scene/assimp/mesh.c src/scene/assimp/open.c src/scene/assimp/scene.c src/scene/assimp/stl.c
    src/scene/baked/check.c src/scene/baked/read.c src/scene/baked/write.c
    src/scene/gltf/accessor.c src/scene/gltf/animations.c src/scene/gltf/document.c
    src/scene/gltf/extract.c src/scene/gltf/materials.c src/scene/gltf/nodes.c src/scene/gltf/primitives.c
    src/scene/gltf/plain.c src/scene/gltf/read.c
    src/scene/import/decode.c src/scene/import/import.c src/scene/import/isolate.c
    src/scene/import/locate.c src/scene/import/mesh.c src/scene/import/textures.c
    src/scene/readers/mtl.c src/scene/readers/obj.c src/scene/readers/obj_chunk.c
    src/scene/readers/obj_count.c src/scene/readers/obj_materials.c src/scene/readers/off.c
    src/scene/readers/ply.c src/scene/readers/ply_syntax.c src/scene/readers/soup.c
    src/scene/readers/soup_import.c src/scene/readers/stl.c src/scene/readers/triangulate.c
    src/solid/beyond.c src/solid/descent.c src/solid/filler.c src/solid/lodgers.c src/solid/pockets.c
    src/solid/rows.c src/solid/solid.c src/solid/spaces.c src/solid/surface.c src/solid/tint.c src/solid/tree.c
    src/solid/shell/caps.c src/solid/shell/clusters.c src/solid/shell/edges.c src/solid/shell/field.c
    src/solid/shell/orient.c src/solid/shell/parts.c src/solid/shell/patches.c src/solid/shell/seamless.c
    src/solid/shell/shell.c src/solid/shell/stitch.c src/solid/shell/untangle.c src/solid/shell/weld.c)
target_compile_definitions(voxelizer_objects PRIVATE VXL_VERSION="${PROJECT_VERSION}")
target_link_libraries(voxelizer_objects PRIVATE voxelizer_third_party ${system_libraries})

voxelizer_add_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
    set(avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
    voxelizer_add_kernels(avx2 ${avx2})
    voxelizer_add_kernels(avx512 ${avx2} -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi -mavx512vbmi2)
    target_compile_definitions(voxelizer_objects PRIVATE VXL_HAS_X86_SETS)
endif()

if(VOXELIZER_WITH_GL)
    target_sources(voxelizer_objects PRIVATE
        ../common/egl_context.c src/gl/backend.c src/gl/caller_context.c src/gl/device.c src/gl/engine.c
        src/gl/headless.c src/gl/rasterize.c src/gl/shade.c src/gl/state.c src/gl/tiers.c)
    target_link_libraries(voxelizer_objects PRIVATE voxelizer_shaders)
else()
    target_sources(voxelizer_objects PRIVATE src/gl/absent.c)
endif()
