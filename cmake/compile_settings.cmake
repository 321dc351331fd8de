# The language and warnings of our own code. Set on each target, so that a parent project keeps its own.
# With ISO after the target, the C library declares only what ISO C has, and any other call is an error.
function(voxelizer_compile_settings target)
    set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
    target_compile_definitions(${target} PRIVATE _FILE_OFFSET_BITS=64)
    if(NOT "ISO" IN_LIST ARGN)
        target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    endif()
    # Fused multiply-adds would snap some vertices differently from one processor to another.
    target_compile_options(${target} PRIVATE
        -ffp-contract=off -fno-math-errno
        -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
        -Wvla -Wundef $<$<COMPILE_LANGUAGE:C>:-Werror=implicit-function-declaration> -Wno-missing-field-initializers
        $<$<BOOL:${VOXELIZER_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()
