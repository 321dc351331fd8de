# A user's project, which takes the library in through add_subdirectory.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

add_subdirectory("${VOXELIZER_DIR}" voxelizer)

foreach(setting CMAKE_BUILD_TYPE CMAKE_RUNTIME_OUTPUT_DIRECTORY CMAKE_EXPORT_COMPILE_COMMANDS CMAKE_C_STANDARD)
    if(${setting} AND NOT DEFINED ENV{${setting}})
        message(FATAL_ERROR "the library set its parent's ${setting}")
    endif()
endforeach()
if(TARGET voxelizer_cli OR TARGET viewer OR TARGET test_support OR TARGET example_minimal)
    message(FATAL_ERROR "the library added programs that its parent did not ask for")
endif()

add_executable(from_c "${VOXELIZER_DIR}/examples/minimal.c")
add_executable(from_cxx app.cpp)
target_compile_options(from_cxx PRIVATE -Wall -Wextra -Wpedantic -Wpadded -Werror)
target_link_libraries(from_c PRIVATE voxelizer)
target_link_libraries(from_cxx PRIVATE voxelizer)

enable_testing()
add_test(NAME from_c COMMAND from_c "${VOXELIZER_DIR}/models/lighthouse.glb" 16 out.svo)
set_tests_properties(from_c PROPERTIES PASS_REGULAR_EXPRESSION "^1005 voxels")
add_test(NAME from_cxx COMMAND from_cxx)
add_test(NAME symbols COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DLIBRARY=$<TARGET_FILE:voxelizer>"
                              "-DSHARED=${BUILD_SHARED_LIBS}" "-DHEADERS=${VOXELIZER_DIR}/voxelizer/include/voxelizer"
                              -P "${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake")
