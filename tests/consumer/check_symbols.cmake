# A static library may define only vxl_ names, so that nothing clashes with a caller's glad or stb.
# A shared one exports exactly what compatibility/symbols.txt lists.
cmake_minimum_required(VERSION 3.21)

if(SHARED)
    set(table --dynamic)
endif()
execute_process(COMMAND "${NM}" ${table} --extern-only --defined-only "${LIBRARY}"
                OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [A-Z] [^\n]+" symbols "${listing}")
list(TRANSFORM symbols REPLACE "^ . " "")

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../compatibility/symbols.txt" declared)
set(missing ${declared})
list(REMOVE_ITEM missing ${symbols})
list(REMOVE_ITEM symbols ${declared})
if(NOT SHARED)
    list(FILTER symbols EXCLUDE REGEX "^vxl_")
endif()
if(symbols OR missing OR NOT declared)
    message(FATAL_ERROR "unexpected symbols: ${symbols}; missing symbols: ${missing}")
endif()
