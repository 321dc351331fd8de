pkg_check_modules(VOXELIZER_CMOCKA REQUIRED IMPORTED_TARGET cmocka)
# The system's own first, which is the one that sees the system's PIL and Xlib modules.
find_program(VOXELIZER_PYTHON python3 HINTS /usr/bin REQUIRED)
set(demo_model "${PROJECT_SOURCE_DIR}/models/lighthouse.glb")

add_library(test_support STATIC support/bodies.c support/reference.c support/sheets.c support/support.c support/trees.c)
voxelizer_compile_settings(test_support)
# The private headers are only for lowering a context's limits, and for forging baked scenes.
target_include_directories(test_support PUBLIC ../voxelizer/src ../common)
target_compile_definitions(test_support PUBLIC WITH_GL=$<BOOL:${VOXELIZER_WITH_GL}>
    DEMO_MODEL="${demo_model}" GOLDEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/golden")
target_link_libraries(test_support PUBLIC voxelizer PkgConfig::VOXELIZER_CMOCKA Threads::Threads m)

# "cpu" takes the best instruction set, and test_devices compares AVX2 where that is not the best.
set(devices gpu cpu cpu:baseline)

# add_test_on(DEVICES NAME COMMAND...) runs a test once on each of the devices that this build has.
function(add_test_on devices name)
    if(NOT VOXELIZER_WITH_GL)
        list(REMOVE_ITEM devices gpu)
    endif()
    foreach(device IN LISTS devices)
        add_test(NAME ${name}@${device} COMMAND ${ARGN})
        set_property(TEST ${name}@${device} PROPERTY ENVIRONMENT "VOXELIZER_TEST_DEVICE=${device}")
    endforeach()
endfunction()

function(add_c_tests devices)
    foreach(name IN LISTS ARGN)
        add_executable(test_${name} test_${name}.c)
        voxelizer_compile_settings(test_${name})
        target_link_libraries(test_${name} PRIVATE test_support)
        add_test_on("${devices}" ${name} test_${name})
    endforeach()
endfunction()

function(add_command_tests devices)
    foreach(name IN LISTS ARGN)
        add_test_on("${devices}" command_${name} "${CMAKE_COMMAND}" -E env
            "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/command" "VOXELIZER_BIN=$<TARGET_FILE_DIR:voxelizer_cli>"
            "VOXELIZER_SANITIZED=$<BOOL:${VOXELIZER_SANITIZE}>" "VOXELIZER_WITH_GL=$<BOOL:${VOXELIZER_WITH_GL}>"
            "${VOXELIZER_PYTHON}" -B -m unittest -v test_${name})
    endforeach()
endfunction()

add_c_tests("${devices}" accuracy alpha api boundaries colour octree overlap regions seen surface_channels textures thin)
add_c_tests("gpu;cpu" dag scale solid threads volume)
add_c_tests(auto baked batch coarsen compare deindex devices files grid inside loading mending sheets svo touching)
add_c_tests(auto channel_queries fbx_materials gltf_reader in_memory inputs int128 isolation mtl options)
target_sources(test_options PRIVATE ../common/options.c) # which a shared library hides
target_link_libraries(test_baked PRIVATE PkgConfig::VOXELIZER_ZLIB)

add_c_tests("${devices}" fields)
add_command_tests("gpu;cpu" fields)
add_command_tests(auto operations)
add_c_tests(auto operation_channels operations volume_channels)
add_command_tests(auto stored_fields stored_channels)
add_command_tests(auto images named_files stated_axes)
add_command_tests("gpu;cpu" exports materials output shapes shards)
add_command_tests(auto assimp_models baked batch batch_files job_units masters confinement examples gltf imports models obj palettes parts ply poses svoz
                  tilesets usage layers circles platform)
add_command_tests(auto format_lists job_scenes locations property_tables)
add_command_tests(auto option_names replacing strays units)
add_command_tests(auto 3mf archives collada fbx fbx_poses gltf_compression gltf_textures ifc image_formats stl texture_search)
add_command_tests("gpu;cpu" large_textures udim)
add_command_tests("gpu;cpu" pbr_models solid_channels surface_options)
add_c_tests("gpu;cpu" mesh_materials)
add_c_tests("gpu;cpu" placing)
add_command_tests("gpu;cpu" assemblies ids placing)
add_command_tests("${devices}" hashes)
add_c_tests(auto points)
add_command_tests(auto point_files points)

set(VOXELIZER_NODE_READERS "" CACHE PATH "Where tests/readers is installed, to open our files with other people's readers")
if(VOXELIZER_NODE_READERS)
    add_command_tests(cpu array_reading field_readers job_readers operations_scipy point_readers readers)
    set_property(TEST command_job_readers@cpu command_readers@cpu
                 APPEND PROPERTY ENVIRONMENT "VOXELIZER_NODE_READERS=${VOXELIZER_NODE_READERS}")
endif()

include(faults/tests.cmake)
add_c_tests(auto pbr)
target_compile_definitions(test_pbr PRIVATE SAMPLES_DIR="${samples}")
set_property(TEST pbr@auto PROPERTY FIXTURES_REQUIRED samples)
include(compatibility/tests.cmake)

if(NOT VOXELIZER_SANITIZE)
    # A sanitizer has memory of its own.
    add_command_tests("gpu;cpu" memory)
    add_command_tests(cpu resources)
    if(VOXELIZER_NODE_READERS AND VOXELIZER_WITH_GL) # it needs the readers' tools and the viewer
        add_command_tests(auto manual)
        set_property(TEST command_manual@auto APPEND PROPERTY ENVIRONMENT
                     "CC=${CMAKE_C_COMPILER}" "VOXELIZER_LIBRARY=$<TARGET_FILE:voxelizer>")
    endif()
    add_subdirectory(packaging)
endif()

if(VOXELIZER_WITH_GL)
    include(gl/tests.cmake) # after all other tests that may use OpenGL
endif()

get_property(all_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION "SKIPPED;skipped=")
# Up to GCC 13, LeakSanitizer now and then misreads a driver's thread-local storage and crashes at exit.
# The strict layer is loaded before ASan, and replaces nothing of its.
set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT "ASAN_OPTIONS=intercept_tls_get_addr=0:verify_asan_link_order=0")
