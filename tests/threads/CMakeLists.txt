# tests/test_threads.c under ThreadSanitizer. A project of its own, since it needs a library built for that.
cmake_minimum_required(VERSION 3.21)
project(voxelizer_threads C)

add_compile_options(-fsanitize=thread -O1 -g1)
add_link_options(-fsanitize=thread)
set(VOXELIZER_WITH_GL OFF) # a driver's own threads are not ours to check
add_subdirectory(../.. library)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
add_executable(test_threads ../test_threads.c ../support/support.c)
voxelizer_compile_settings(test_threads)
target_include_directories(test_threads PRIVATE ../../voxelizer/src ../../common)
target_compile_definitions(test_threads PRIVATE
    DEMO_MODEL="${PROJECT_SOURCE_DIR}/../../models/lighthouse.glb" GOLDEN_DIR="${PROJECT_SOURCE_DIR}/../golden")
target_link_libraries(test_threads PRIVATE voxelizer PkgConfig::CMOCKA m)

enable_testing()
add_test(NAME threads COMMAND test_threads)
# Without TZ, glibc reallocates the time zone's name at each of libzip's calls to mktime(). It holds a lock meanwhile, but
# one that ThreadSanitizer cannot see.
set_property(TEST threads PROPERTY ENVIRONMENT VOXELIZER_TEST_DEVICE=cpu TSAN_OPTIONS=halt_on_error=1 TZ=UTC0)
