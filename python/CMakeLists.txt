# The whole library and the code in native/, as one file that the package loads through ctypes. It uses nothing of
# Python's, so one wheel serves every version.
add_library(voxelizer_python MODULE native/listener.c native/queries.c native/settings.c)
voxelizer_compile_settings(voxelizer_python ISO)
set_target_properties(voxelizer_python PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_definitions(voxelizer_python PRIVATE VXL_EXPORT_SYMBOLS)
target_include_directories(voxelizer_python PRIVATE ../common ../voxelizer/src)
target_link_libraries(voxelizer_python PRIVATE -Wl,--whole-archive voxelizer -Wl,--no-whole-archive m)
target_link_options(voxelizer_python PRIVATE LINKER:-Bsymbolic) # so that another voxelizer in the process cannot clash

if(VOXELIZER_BUILD_WHEEL)
    install(TARGETS voxelizer_python voxelizer_cli DESTINATION ${voxelizer_wheel_folder})
    install(PROGRAMS launcher.py DESTINATION "${SKBUILD_SCRIPTS_DIR}" RENAME voxelizer)
endif()
