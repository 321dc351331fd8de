option(VOXELIZER_TEST_PACKAGING "Test installs, packages, clients, Clang and ARM64, which builds the library six more times" OFF)
if(NOT VOXELIZER_TEST_PACKAGING)
    return()
endif()
if(BUILD_SHARED_LIBS OR NOT VOXELIZER_INSTALL)
    message(FATAL_ERROR "VOXELIZER_TEST_PACKAGING starts from a static build that installs, and makes a shared one itself")
endif()

cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_dir)
foreach(name arm64 completion extending man_pages minimal shared static subproject)
    add_test(NAME packaging_${name} COMMAND "${VOXELIZER_PYTHON}" -B -m unittest -v test_${name}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(packaging_${name} PROPERTIES
        LABELS packaging TIMEOUT 900 FAIL_REGULAR_EXPRESSION "skipped=;Ran 0 tests"
        ENVIRONMENT "VOXELIZER_BUILD=${PROJECT_BINARY_DIR};VOXELIZER_VERSION=${PROJECT_VERSION};VOXELIZER_CMAKE_DIR=${cmake_dir}")
endforeach()
# The long ones start first, so that the others fill in around them.
set_tests_properties(packaging_arm64 packaging_shared packaging_subproject PROPERTIES COST 100)
# Each install writes a manifest in the build folder.
set_tests_properties(packaging_completion packaging_man_pages packaging_static PROPERTIES RESOURCE_LOCK install_manifest)
