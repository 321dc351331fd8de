# Man pages and shell completion, written from what each program's --help prints.
find_program(VOXELIZER_PYTHON python3 HINTS /usr/bin)
if(NOT VOXELIZER_PYTHON OR (CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR))
    message(WARNING "Man pages and shell completion are left out. They need Python 3 and, in a cross build, "
                    "CMAKE_CROSSCOMPILING_EMULATOR.")
    return()
endif()

foreach(program IN LISTS programs)
    string(REGEX REPLACE "_cli$" "" name ${program})
    set(stem "${CMAKE_CURRENT_BINARY_DIR}/${name}")
    set(files "${stem}.1" "${stem}.bash" "${stem}.zsh" "${stem}.fish")
    add_custom_command(
        OUTPUT ${files}
        COMMAND "${VOXELIZER_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/generate.py" "${CMAKE_CURRENT_BINARY_DIR}"
                ${CMAKE_CROSSCOMPILING_EMULATOR} "$<TARGET_FILE:${program}>"
        DEPENDS ${program} generate.py help_text.py man_page.py completion.py ${name}.1.in completion.bash.in
        COMMENT "Writing the man page and the completion of ${name}"
        VERBATIM)
    add_custom_target(${program}_manual ALL DEPENDS ${files})

    set(data "${CMAKE_INSTALL_DATADIR}")
    install(FILES "${stem}.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT voxelizer_runtime)
    install(FILES "${stem}.bash" DESTINATION "${data}/bash-completion/completions" RENAME ${name} COMPONENT voxelizer_runtime)
    install(FILES "${stem}.zsh" DESTINATION "${data}/zsh/site-functions" RENAME _${name} COMPONENT voxelizer_runtime)
    install(FILES "${stem}.fish" DESTINATION "${data}/fish/vendor_completions.d" COMPONENT voxelizer_runtime)
endforeach()
