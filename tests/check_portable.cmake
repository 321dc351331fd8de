# A build without GL and without x86's intrinsics refuses the GPU by name, and gives the usual build's bytes.
cmake_minimum_required(VERSION 3.21)

execute_process(COMMAND "${PORTABLE}" "${MODEL}" 8 out.svo --device gpu ERROR_VARIABLE refusal)
if(NOT refusal MATCHES "no OpenGL back end; use --device cpu")
    message(FATAL_ERROR "--device gpu gave: ${refusal}")
endif()
foreach(height 40 700)
    execute_process(COMMAND "${PORTABLE}" "${MODEL}" ${height} portable.svo --device cpu:baseline
                    COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND "${NATIVE}" "${MODEL}" ${height} native.svo --device cpu COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND "${CMAKE_COMMAND}" -E compare_files portable.svo native.svo COMMAND_ERROR_IS_FATAL ANY)
endforeach()
