# What differs when pip builds the project. python/CMakeLists.txt has the package's own targets.
option(VOXELIZER_BUILD_WHEEL "Build the Python package's native files; pyproject.toml sets it" OFF)
if(NOT VOXELIZER_BUILD_WHEEL)
    return()
endif()

# pip hides the system's Python modules through this variable, and glad is one of them.
set(voxelizer_tool_launcher "${CMAKE_COMMAND}" -E env --unset=PYTHONPATH)

find_program(VOXELIZER_GLAD glad)
find_path(VOXELIZER_EGL_DIR EGL/egl.h)
if(NOT (VOXELIZER_GLAD AND VOXELIZER_EGL_DIR) AND NOT DEFINED VOXELIZER_WITH_GL)
    message(NOTICE "voxelizer: glad or EGL's headers were not found, so the package goes without the OpenGL back end.")
    set(VOXELIZER_WITH_GL OFF CACHE BOOL "")
endif()

# All native files go into one folder of the package, and find each other there. Unlike a RUNPATH, an RPATH lets a
# conda environment's own copy of a library such as zstd come before the system's, as its other packages expect.
set(voxelizer_wheel_folder voxelizer/_lib)
set(CMAKE_INSTALL_RPATH "$ORIGIN")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_link_options(LINKER:--disable-new-dtags)

# auditwheel copies only the libraries that are linked, and ours are loaded when a file needs them. So each gets a
# forwarder: an empty library that links it, and that is loaded in its place. Sets `result` to the forwarder's name.
function(voxelizer_add_forwarder name library result)
    string(TOLOWER "voxelizer_${name}" target)
    add_library(${target} MODULE "${PROJECT_SOURCE_DIR}/python/native/forwarder.c")
    target_link_libraries(${target} PRIVATE -Wl,--push-state,--no-as-needed "${library}" -Wl,--pop-state)
    install(TARGETS ${target} DESTINATION ${voxelizer_wheel_folder})
    set(${result} "${CMAKE_SHARED_MODULE_PREFIX}${target}${CMAKE_SHARED_MODULE_SUFFIX}" PARENT_SCOPE)
endfunction()
