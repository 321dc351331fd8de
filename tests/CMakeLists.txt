pkg_check_modules(VOXELIZER_CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(demo_model "${PROJECT_SOURCE_DIR}/models/lighthouse.glb")

add_library(test_support STATIC support/reference.c support/support.c support/trees.c)
voxelizer_compile_settings(test_support)
# The private headers are only for lowering a context's limits.
target_include_directories(test_support PUBLIC "${PROJECT_SOURCE_DIR}/voxelizer/src")
target_compile_definitions(test_support PUBLIC
    DEMO_MODEL="${demo_model}" GOLDEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/golden")
target_link_libraries(test_support PUBLIC voxelizer PkgConfig::VOXELIZER_CMOCKA Threads::Threads m)

foreach(name api boundaries coarsen colour compare gl grid octree overlap regions svo textures)
    add_executable(test_${name} test_${name}.c)
    voxelizer_compile_settings(test_${name})
    target_link_libraries(test_${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND test_${name})
endforeach()
target_link_libraries(test_gl PRIVATE headless_gl)

foreach(name examples models output usage)
    add_test(NAME command_${name} COMMAND Python3::Interpreter -B -m unittest -v test_${name}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/command")
    set_tests_properties(command_${name} PROPERTIES ENVIRONMENT "VOXELIZER_BIN=$<TARGET_FILE_DIR:voxelizer_cli>")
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
