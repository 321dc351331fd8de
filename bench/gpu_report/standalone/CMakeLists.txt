# What scripts/gpu-report builds: the library and the report's program. As a project of its own, it needs none of the
# libraries that the viewer and the tests do.
cmake_minimum_required(VERSION 3.21)
project(voxelizer_gpu_report C)

set(BUILD_SHARED_LIBS OFF)
# These three only save time and memory, and the machine that runs a packed report may lack them.
set(VOXELIZER_WITH_LIBDEFLATE OFF)
set(VOXELIZER_WITH_PNG OFF)
set(VOXELIZER_WITH_JPEG OFF)
set(VOXELIZER_WITH_DRACO OFF) # it would need a C++ compiler
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_BUILD_RPATH "$ORIGIN") # --pack puts libraries beside the program
add_subdirectory(../../.. library)
add_subdirectory(.. program)
