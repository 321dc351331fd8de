pkg_check_modules(VOXELIZER_CMOCKA REQUIRED IMPORTED_TARGET cmocka)
# The system's own first, which is the one that sees the system's PIL and Xlib modules.
find_program(VOXELIZER_PYTHON python3 HINTS /usr/bin REQUIRED)
set(demo_model "${PROJECT_SOURCE_DIR}/models/lighthouse.glb")

add_library(test_support STATIC support/reference.c support/support.c support/trees.c)
voxelizer_compile_settings(test_support)
# The private headers are only for lowering a context's limits, and for forging baked scenes.
target_include_directories(test_support PUBLIC "${PROJECT_SOURCE_DIR}/voxelizer/src")
target_compile_definitions(test_support PUBLIC
    DEMO_MODEL="${demo_model}" GOLDEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/golden")
target_link_libraries(test_support PUBLIC voxelizer PkgConfig::VOXELIZER_CMOCKA Threads::Threads m)

foreach(name alpha api baked boundaries coarsen colour compare deindex gl grid lighting loading octree overlap regions
             render svo textures traversal)
    add_executable(test_${name} test_${name}.c)
    voxelizer_compile_settings(test_${name})
    target_link_libraries(test_${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND test_${name})
endforeach()
target_link_libraries(test_baked PRIVATE PkgConfig::VOXELIZER_ZLIB)
target_link_libraries(test_gl PRIVATE headless_gl)
target_link_libraries(test_traversal PRIVATE headless_gl)

add_library(test_studio STATIC support/studio.c)
voxelizer_compile_settings(test_studio)
target_link_libraries(test_studio PUBLIC test_support viewer_core)
target_link_libraries(test_lighting PRIVATE test_studio)
target_link_libraries(test_render PRIVATE test_studio)

foreach(name assimp_models baked examples gltf materials models obj output ply poses screenshots usage window)
    add_test(NAME command_${name} COMMAND "${VOXELIZER_PYTHON}" -B -m unittest -v test_${name}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/command")
    set_tests_properties(command_${name} PROPERTIES ENVIRONMENT
        "VOXELIZER_BIN=$<TARGET_FILE_DIR:voxelizer_cli>;VOXELIZER_SANITIZED=$<BOOL:${VOXELIZER_SANITIZE}>")
endforeach()

if(NOT VOXELIZER_SANITIZE) # it builds the library again, with its own flags
    foreach(shared OFF ON)
        add_test(NAME consumer_shared_${shared}
                 COMMAND "${CMAKE_CTEST_COMMAND}" --build-and-test "${CMAKE_CURRENT_SOURCE_DIR}/consumer" consumer_${shared}
                         --build-generator "${CMAKE_GENERATOR}" --build-noclean
                         --build-options -DBUILD_SHARED_LIBS=${shared} "-DVOXELIZER_DIR=${PROJECT_SOURCE_DIR}"
                         --test-command "${CMAKE_CTEST_COMMAND}" --output-on-failure --no-tests=error)
    endforeach()
endif()

get_property(all_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION "SKIPPED;skipped=")
# Up to GCC 13, LeakSanitizer now and then misreads a driver's thread-local storage and crashes at exit.
set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT "ASAN_OPTIONS=intercept_tls_get_addr=0")
