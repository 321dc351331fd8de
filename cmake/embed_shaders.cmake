# cmake -DSHADERS=... -DSOURCE_DIR=... -DOUTPUT_DIR=... -P embed_shaders.cmake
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

set(header "#pragma once\n")
foreach(name IN LISTS SHADERS)
    read_with_includes("${name}" text)
    file(WRITE "${OUTPUT_DIR}/${name}" "${text}")
    string(HEX "${text}" digits)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
    string(MAKE_C_IDENTIFIER "${name}" identifier)
    string(APPEND header "static const unsigned char ${identifier}[] = {${bytes}0};\n")
endforeach()
file(WRITE "${OUTPUT_DIR}/shader_sources.h" "${header}")
