# Run by CPack on the staged files, to arrange a .deb's as Debian's policy asks.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()
set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")

file(GLOB pages "${share}/man/man1/*.1")
if(pages)
    execute_process(COMMAND gzip --best --no-name ${pages} COMMAND_ERROR_IS_FATAL ANY)
endif()

# Debian's zsh looks in site-functions only under /usr/local.
if(EXISTS "${share}/zsh/site-functions")
    file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
endif()

set(documents "${share}/doc/voxelizer")
file(COPY_FILE "${documents}/LICENSE" "${documents}/copyright")
foreach(notice block-colours draco)
    file(READ "${documents}/third_party/${notice}.txt" text)
    file(APPEND "${documents}/copyright" "\n${text}")
endforeach()
