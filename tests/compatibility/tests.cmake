# A program that follows the user docs keeps working, and stored files keep opening.

add_executable(client compatibility/client.c)
voxelizer_compile_settings(client)
target_compile_definitions(client PRIVATE WITH_GL=$<BOOL:${VOXELIZER_WITH_GL}>)
target_link_libraries(client PRIVATE voxelizer $<TARGET_NAME_IF_EXISTS:headless_gl>)
add_test_on(auto client client "${CMAKE_CURRENT_SOURCE_DIR}/golden")

add_command_tests(auto compatibility golden)
set_property(TEST command_compatibility@auto APPEND PROPERTY ENVIRONMENT "CC=${CMAKE_C_COMPILER}")
