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
if(is_static)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS
        "libassimp-dev (>= 5.2), libjansson-dev (>= 2.14), libzstd-dev, zlib1g-dev, pkgconf | pkg-config")
    if(VOXELIZER_WITH_LIBDEFLATE)
        string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libdeflate-dev")
    endif()
else()
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
endif()
if(VOXELIZER_WITH_GL)
    # dpkg-shlibdeps cannot see what is loaded at run time. The CPU back end works without any of it.
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libegl1, libgl1-mesa-dri")
endif()

include(CPack)
