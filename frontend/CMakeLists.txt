# What the command and the viewer share. Of the library's private headers they may include only platform/, and they
# get their own copy of its code, since a shared library hides it.
add_library(voxelizer_frontend STATIC ../common/options.c command_line.c option_help.c terminal.c
    $<TARGET_OBJECTS:voxelizer_platform>)
voxelizer_compile_settings(voxelizer_frontend ISO)
target_include_directories(voxelizer_frontend PUBLIC . ../common ../voxelizer/src)
target_link_libraries(voxelizer_frontend PUBLIC voxelizer m PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
