# The library, its headers, and the two ways for a client to find them.
include(CMakePackageConfigHelpers)

install(TARGETS voxelizer EXPORT voxelizer_targets
        LIBRARY COMPONENT voxelizer_runtime NAMELINK_COMPONENT voxelizer_development
        ARCHIVE COMPONENT voxelizer_development
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
set(without_gl "")
if(NOT VOXELIZER_WITH_GL)
    set(without_gl PATTERN gl.h EXCLUDE)
endif()
install(DIRECTORY "${PROJECT_SOURCE_DIR}/voxelizer/include/voxelizer" TYPE INCLUDE COMPONENT voxelizer_development
        ${without_gl})

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/voxelizer")
configure_package_config_file(voxelizer-config.cmake.in voxelizer-config.cmake
                              INSTALL_DESTINATION "${package_dir}" NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(voxelizer-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT voxelizer_targets NAMESPACE voxelizer:: FILE voxelizer-targets.cmake
        DESTINATION "${package_dir}" COMPONENT voxelizer_development)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/voxelizer-config.cmake"
              "${CMAKE_CURRENT_BINARY_DIR}/voxelizer-config-version.cmake"
        DESTINATION "${package_dir}" COMPONENT voxelizer_development)

if(IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}")
    set(pc_prefix "${CMAKE_INSTALL_PREFIX}")
else()
    file(RELATIVE_PATH to_prefix "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /)
    string(REGEX REPLACE "/$" "" pc_prefix "\${pcfiledir}/${to_prefix}")
endif()
# An absolute folder replaces what it is appended to.
cmake_path(APPEND pc_libdir "\${prefix}" "${CMAKE_INSTALL_LIBDIR}")
cmake_path(APPEND pc_includedir "\${prefix}" "${CMAKE_INSTALL_INCLUDEDIR}")
# A static library's dependencies are public, so that it links without --static, which would ask for theirs too.
# A shared one names none, since even Requires.private would make its clients install their development files.
set(pc_requires "")
set(pc_libraries -lvoxelizer)
if(is_static)
    set(pc_requires "jansson >= 2.14, zlib, libzstd")
    if(VOXELIZER_WITH_LIBDEFLATE)
        string(APPEND pc_requires ", libdeflate")
    endif()
    string(APPEND pc_libraries " -pthread -ldl -lm")
endif()
configure_file(voxelizer.pc.in voxelizer.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/voxelizer.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT voxelizer_development)
