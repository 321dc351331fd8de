# cmake -DSHADERS=... -DSOURCE_DIR=... -DOUTPUT_DIR=... [-DVERSION=...] -P embed_shaders.cmake
# GLSL has no #include. This writes each shader out whole, and all of them as arrays in shader_sources.h.

function(read_with_includes name result)
    file(READ "${SOURCE_DIR}/${name}" text)
    while(text MATCHES "#include \"([^\"]+)\"")
        set(directive "${CMAKE_MATCH_0}")
        read_with_includes("${CMAKE_MATCH_1}" included)
        string(REPLACE "${directive}" "${included}" text "${text}")
    endwhile()
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

file(GLOB earlier "${OUTPUT_DIR}/*.comp")
file(REMOVE ${earlier} "${OUTPUT_DIR}/shader_sources.h")

set(header "#pragma once\n")
foreach(name IN LISTS SHADERS)
    read_with_includes("${name}" text)
    if(VERSION AND name MATCHES "\\.comp$")
        string(PREPEND text "#version ${VERSION}\n")
    endif()
    file(WRITE "${OUTPUT_DIR}/${name}" "${text}")
    string(HEX "${text}" digits)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
    string(MAKE_C_IDENTIFIER "${name}" identifier)
    string(APPEND header "static const unsigned char ${identifier}[] = {${bytes}0};\n")
endforeach()
file(WRITE "${OUTPUT_DIR}/shader_sources.h" "${header}")
