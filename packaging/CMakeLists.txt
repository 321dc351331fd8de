# What `cmake --install` and CPack deliver. Every path is relative to the prefix, so that the result can be moved.
include(GNUInstallDirs)

get_target_property(library_type voxelizer TYPE)
string(COMPARE EQUAL "${library_type}" STATIC_LIBRARY is_static)

set(programs "")
if(VOXELIZER_BUILD_CLI)
    list(APPEND programs voxelizer_cli)
endif()
if(VOXELIZER_BUILD_VIEWER)
    list(APPEND programs viewer)
endif()

add_subdirectory(library)
if(programs)
    if(NOT is_static)
        file(RELATIVE_PATH to_library "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
        set_property(TARGET ${programs} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${to_library}")
    endif()
    install(TARGETS ${programs} COMPONENT voxelizer_runtime)
    add_subdirectory(manual)
endif()

# These keep their places in the source tree, so that the manual's links lead to them.
set(root "${PROJECT_SOURCE_DIR}")
set(documents "${CMAKE_INSTALL_DOCDIR}")
if(NOT PROJECT_IS_TOP_LEVEL) # where that may be the parent's own folder
    set(documents "${CMAKE_INSTALL_DATAROOTDIR}/doc/voxelizer")
endif()
install(FILES "${root}/LICENSE" DESTINATION "${documents}" COMPONENT voxelizer_runtime)
install(FILES "${root}/third_party/block-colours.txt" "${root}/third_party/draco.txt"
        DESTINATION "${documents}/third_party" COMPONENT voxelizer_runtime)
install(FILES "${root}/README.md" "${root}/CHANGELOG.md" DESTINATION "${documents}"
        COMPONENT voxelizer_documentation)
install(FILES "${root}/shaders/traverse.glsl" DESTINATION "${documents}/shaders" COMPONENT voxelizer_documentation)
install(DIRECTORY "${root}/docs" "${root}/examples" DESTINATION "${documents}" COMPONENT voxelizer_documentation
        PATTERN CMakeLists.txt EXCLUDE
        PATTERN *.sh PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

if(PROJECT_IS_TOP_LEVEL)
    include(packages.cmake)
endif()
