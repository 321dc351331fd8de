# Declares the option VOXELIZER_WITH_DRACO, which is on if Draco's static library and a C++ compiler are found.
#
# Draco has only a C++ interface, so it cannot be loaded on first use. Linking it and libstdc++ as shared libraries
# would add over 2 ms to the start of every job. So our wrapper, and the parts of both that it needs, are linked into
# one object whose only global symbols are the wrapper's. The library's clients then need nothing of C++, and neither
# does CMake: a parent project that enables only C can still link us.
function(voxelizer_use_draco)
    find_path(VOXELIZER_DRACO_INCLUDE_DIR draco/compression/decode.h)
    find_library(VOXELIZER_DRACO_LIBRARY libdraco.a)
    set(compilers ${CMAKE_CXX_COMPILER})
    if(NOT CMAKE_CROSSCOMPILING)
        list(APPEND compilers $ENV{CXX} c++ g++ clang++)
    endif()
    if(compilers)
        find_program(VOXELIZER_CXX NAMES ${compilers})
    endif()
    mark_as_advanced(VOXELIZER_DRACO_INCLUDE_DIR VOXELIZER_DRACO_LIBRARY VOXELIZER_CXX)
    set(found OFF)
    if(VOXELIZER_DRACO_INCLUDE_DIR AND VOXELIZER_DRACO_LIBRARY AND VOXELIZER_CXX)
        set(found ON)
    endif()
    set(purpose "glTF that is compressed with Draco")
    if(NOT found AND NOT DEFINED VOXELIZER_WITH_DRACO)
        message(NOTICE "voxelizer: libdraco.a or a C++ compiler was not found, so the build goes without ${purpose}.")
        return()
    endif()
    option(VOXELIZER_WITH_DRACO "Link Draco, for ${purpose}" ON)
    if(NOT VOXELIZER_WITH_DRACO)
        return()
    elseif(NOT found)
        message(FATAL_ERROR "libdraco.a or a C++ compiler was not found. Install both, or set VOXELIZER_WITH_DRACO to OFF.")
    endif()

    set(wrapper "${PROJECT_SOURCE_DIR}/voxelizer/src/import/gltf/draco_decoder")
    set(object "${PROJECT_BINARY_DIR}/draco_decoder.o")
    set(sysroot "$<$<BOOL:${CMAKE_SYSROOT}>:--sysroot=${CMAKE_SYSROOT}>")
    add_custom_command(OUTPUT "${object}" COMMENT "Linking Draco's decoder into one object"
        COMMAND "${VOXELIZER_CXX}" ${sysroot} -std=c++17 -O2 -fPIC -DNDEBUG -Wall -Wextra
                $<$<BOOL:${VOXELIZER_WARNINGS_AS_ERRORS}>:-Werror> -idirafter "${VOXELIZER_DRACO_INCLUDE_DIR}"
                -r -nostdlib "${wrapper}.cpp" "${VOXELIZER_DRACO_LIBRARY}" -l:libstdc++.a -lgcc_eh
                -Wl,--force-group-allocation,--gc-sections,-u,vxl_draco_decode,-u,vxl_draco_free -o "${object}.part"
        # C++ has "unique" symbols, which must be weak before they can be made local. The name arc4random is left over
        # from code that was dropped, and would make every build need glibc 2.36.
        COMMAND "${CMAKE_OBJCOPY}" --weaken --strip-unneeded-symbol=arc4random "${object}.part"
        COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=vxl_draco_* "${object}.part" "${object}"
        DEPENDS "${wrapper}.cpp" "${wrapper}.h" "${VOXELIZER_DRACO_LIBRARY}" VERBATIM COMMAND_EXPAND_LISTS)
    add_custom_target(voxelizer_draco DEPENDS "${object}")
    add_dependencies(voxelizer voxelizer_draco)
    target_sources(voxelizer PRIVATE "${object}")
    target_compile_definitions(voxelizer_objects PRIVATE VXL_HAS_DRACO)
endfunction()
