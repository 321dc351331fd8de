# Failing allocations, full disks, signals and files that are cut short.

add_library(faults OBJECT faults/faults.c)
voxelizer_compile_settings(faults)
set_target_properties(faults PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(faults PRIVATE -fno-sanitize=all -fno-builtin) # it runs before a sanitizer is ready

set(samples "${CMAKE_CURRENT_BINARY_DIR}/samples")
add_test(NAME samples COMMAND "${CMAKE_COMMAND}" -E env "VOXELIZER_BIN=$<TARGET_FILE_DIR:voxelizer_cli>"
                              "${VOXELIZER_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/command/samples.py" "${samples}")
set_property(TEST samples PROPERTY FIXTURES_SETUP samples)

foreach(name faults truncation)
    add_executable(test_${name} faults/test_${name}.c)
    voxelizer_compile_settings(test_${name})
    target_compile_definitions(test_${name} PRIVATE SAMPLES_DIR="${samples}")
    target_link_libraries(test_${name} PRIVATE test_support)
    add_test_on(cpu ${name} test_${name})
    set_property(TEST ${name}@cpu PROPERTY FIXTURES_REQUIRED samples)
endforeach()
set_property(TEST faults@cpu PROPERTY COST 50) # it is long, so it starts early
target_link_libraries(test_faults PRIVATE faults PkgConfig::VOXELIZER_ZLIB)

# A sanitizer's own allocator and signal handling would come before a preloaded library's, and it needs terabytes of
# address space.
if(NOT VOXELIZER_SANITIZE)
    add_library(preloaded_faults MODULE $<TARGET_OBJECTS:faults>)
    set_target_properties(preloaded_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
    add_command_tests(cpu bombs faults texture_faults)
endif()
