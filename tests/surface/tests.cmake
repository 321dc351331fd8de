# What a release has promised. surface/v1 is frozen: a later release adds a folder beside it.

foreach(headers frozen present)
    add_executable(client_${headers} surface/v1/client.c)
    voxelizer_compile_settings(client_${headers})
    target_link_libraries(client_${headers} PRIVATE voxelizer headless_gl)
    add_test_on(gpu client_${headers} client_${headers} "${CMAKE_CURRENT_SOURCE_DIR}/golden")
endforeach()
target_include_directories(client_frozen BEFORE PRIVATE surface/v1)

add_command_tests(auto golden surface)
set_property(TEST command_surface@auto APPEND PROPERTY ENVIRONMENT "CC=${CMAKE_C_COMPILER}")
