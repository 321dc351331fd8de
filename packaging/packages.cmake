# CPack's settings: a tarball, and a .deb where Debian's tools are.
set(CPACK_GENERATOR TGZ)
find_program(VOXELIZER_SHLIBDEPS dpkg-shlibdeps)
if(VOXELIZER_SHLIBDEPS AND NOT CMAKE_CROSSCOMPILING) # it looks libraries up among this machine's packages
    list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_CONTACT "The voxelizer authors" CACHE STRING "The .deb's maintainer, as Name <address>")
set(CPACK_PACKAGE_VENDOR "The voxelizer authors")
set(CPACK_PACKAGE_FILE_NAME "voxelizer-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DESCRIPTION
    "Fills every cell that a triangle passes through, or the interior too, with the
colours of the model's textures and materials. It reads OBJ, glTF, FBX and
more, and writes octrees, tilesets and the formats of other voxel tools.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_SOURCE_GENERATOR TGZ)
string(REGEX REPLACE "[][.+*?()^$|]" "\\\\\\0" root_pattern "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${root_pattern}/(build[^/]*|\\.git|\\.mypy_cache)(/|$)" /__pycache__/)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake")
# dpkg-shlibdeps cannot see the libraries that are loaded at run time.
set(depends "")
get_property(loaded_libraries GLOBAL PROPERTY VOXELIZER_LOADED_LIBRARIES)
if(DEB IN_LIST CPACK_GENERATOR AND loaded_libraries)
    list(TRANSFORM loaded_libraries REPLACE "^/usr/" "*/") # dpkg knows some of them under /lib
    execute_process(COMMAND dpkg-query --search ${loaded_libraries} OUTPUT_VARIABLE owners ERROR_QUIET)
    string(REGEX REPLACE ":[^\n]*\n" ";" owners "${owners}")
    list(APPEND depends ${owners})
endif()
if(is_static)
    list(APPEND depends "libjansson-dev (>= 2.14)" libzstd-dev zlib1g-dev "pkgconf | pkg-config")
    if(VOXELIZER_WITH_LIBDEFLATE)
        list(APPEND depends libdeflate-dev)
    endif()
else()
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
if(VOXELIZER_WITH_GL)
    # These are loaded at run time too, but the CPU back end works without them.
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libegl1, libgl1-mesa-dri")
endif()

include(CPack)
