# Cross-compiles for ARM64 Linux, against the libraries that scripts/arm64-sysroot puts in CMAKE_SYSROOT.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

if(NOT IS_ABSOLUTE "${CMAKE_SYSROOT}")
    message(FATAL_ERROR "Run scripts/arm64-sysroot FOLDER, and give that folder's full path as -DCMAKE_SYSROOT=")
endif()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${CMAKE_SYSROOT}")
set(ENV{PKG_CONFIG_LIBDIR} "${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig")

find_program(VOXELIZER_QEMU qemu-aarch64)
if(VOXELIZER_QEMU)
    set(CMAKE_CROSSCOMPILING_EMULATOR "${VOXELIZER_QEMU}" -L "${CMAKE_SYSROOT}")
endif()
