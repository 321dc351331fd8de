set(system_libraries PkgConfig::VOXELIZER_JANSSON PkgConfig::VOXELIZER_ZLIB PkgConfig::VOXELIZER_ZSTD
    Threads::Threads ${CMAKE_DL_LIBS} m)
if(VOXELIZER_WITH_LIBDEFLATE)
    list(APPEND system_libraries PkgConfig::VOXELIZER_DEFLATE)
endif()

function(voxelizer_add_objects target)
    add_library(${target} OBJECT ${ARGN})
    voxelizer_compile_settings(${target} ISO)
    set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} PRIVATE include src ../common ../shaders)
    target_compile_definitions(${target} PRIVATE VXL_EXPORT_SYMBOLS)
    target_sources(voxelizer PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# The CPU's kernels, for one instruction set. The library picks among them at run time.
function(voxelizer_add_kernels set)
    file(GLOB kernels CONFIGURE_DEPENDS src/voxelize/cpu/kernels/*.c)
    voxelizer_add_objects(voxelizer_${set} ${kernels})
    target_compile_definitions(voxelizer_${set} PRIVATE VXL_INSTRUCTION_SET=${set})
    target_compile_options(voxelizer_${set} PRIVATE ${ARGN})
endfunction()

add_library(voxelizer $<TARGET_OBJECTS:voxelizer_third_party>)
add_library(voxelizer::voxelizer ALIAS voxelizer)
set_target_properties(voxelizer PROPERTIES
    LINKER_LANGUAGE C VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(voxelizer PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(voxelizer PRIVATE ${system_libraries})

file(GLOB sources CONFIGURE_DEPENDS src/platform/*.c src/platform/posix/*.c)
voxelizer_add_objects(voxelizer_platform ${sources})
target_compile_definitions(voxelizer_platform PRIVATE _GNU_SOURCE) # no other part may call the system
target_link_libraries(voxelizer_platform PRIVATE Threads::Threads)

voxelizer_add_objects(voxelizer_objects ../common/options.c ../common/thread_pool.c)
# Every C file in these folders is part of the library, so a new file needs no line here.
foreach(folder api base batch formats octree scene tileset volume voxelize/fields voxelize/job voxelize/points voxelize/solid)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${folder}/*.c)
    target_sources(voxelizer_objects PRIVATE ${sources})
endforeach()
file(GLOB sources CONFIGURE_DEPENDS src/voxelize/*.c src/voxelize/cpu/*.c)
target_sources(voxelizer_objects PRIVATE ${sources})
voxelizer_use_library(LZ4 HEADER lz4.h LIBRARY lz4 FOR "compressing .vdb files faster")
add_subdirectory(src/import) # whose readers can be switched off
target_compile_definitions(voxelizer_objects PRIVATE VXL_VERSION="${PROJECT_VERSION}"
    $<$<BOOL:${VOXELIZER_WITH_LIBDEFLATE}>:VXL_HAS_LIBDEFLATE>)
target_link_libraries(voxelizer_objects PRIVATE voxelizer_third_party ${system_libraries})

voxelizer_add_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
    set(avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
    voxelizer_add_kernels(avx2 ${avx2})
    voxelizer_add_kernels(avx512 ${avx2} -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi -mavx512vbmi2)
    target_compile_definitions(voxelizer_objects PRIVATE VXL_HAS_X86_SETS)
endif()

if(VOXELIZER_WITH_GL)
    file(GLOB sources CONFIGURE_DEPENDS src/voxelize/gl/*.c)
    list(FILTER sources EXCLUDE REGEX "/absent\\.c$")
    target_sources(voxelizer_objects PRIVATE ../common/egl_context.c ${sources})
    target_link_libraries(voxelizer_objects PRIVATE voxelizer_shaders)
else()
    target_sources(voxelizer_objects PRIVATE src/voxelize/gl/absent.c)
endif()
