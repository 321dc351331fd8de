# The fuzzer. A project of its own, since it needs Clang and a library built for it. scripts/fuzz runs it.
cmake_minimum_required(VERSION 3.21)
project(voxelizer_fuzzer C)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(sanitizers -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -O1 -gline-tables-only -fno-omit-frame-pointer)
add_link_options(${sanitizers})
set(VOXELIZER_WITH_GL OFF)
add_subdirectory(../.. library)

add_executable(fuzzer confine.c heap_mapping.c jobs.c main.c models.c seals.c voxel_files.c)
voxelizer_compile_settings(fuzzer)
target_include_directories(fuzzer PRIVATE ../../voxelizer/src ../../common)
target_link_libraries(fuzzer PRIVATE voxelizer)
foreach(function vxl_load_file vxl_load_input vxl_map_zeros vxl_unmap vxl_output_open mkdir unlink
        vxl_batch_job_read vxl_read_with_assimp)
    target_link_options(fuzzer PRIVATE LINKER:--wrap=${function})
endforeach()
