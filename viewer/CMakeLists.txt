pkg_check_modules(VOXELIZER_GLFW REQUIRED IMPORTED_TARGET glfw3>=3.3)
pkg_check_modules(VOXELIZER_CGLM REQUIRED IMPORTED_TARGET cglm)
pkg_check_modules(VOXELIZER_EGL REQUIRED IMPORTED_TARGET egl)
add_subdirectory(shaders)

# All that works without a window. The tests and the benchmark use it too.
add_library(viewer_core STATIC
    ../common/egl_context.c ../common/thread_pool.c
    align.c camera.c channels.c distances.c document.c leaves.c list.c notice.c outline.c pick.c samples.c slice.c
    view.c voxel_tree.c
    draw/coverage.c draw/model.c draw/nodes.c draw/offscreen.c draw/program.c draw/renderer.c draw/screenshot.c
    draw/slice_texture.c draw/targets.c
    tiles/choose.c tiles/hierarchy.c tiles/loaders.c tiles/pages.c tiles/raycast.c tiles/regrid.c
    tiles/stream.c)
voxelizer_compile_settings(viewer_core ISO)
target_include_directories(viewer_core PUBLIC .)
target_include_directories(viewer_core SYSTEM PUBLIC ${VOXELIZER_CGLM_INCLUDE_DIRS})
target_link_libraries(viewer_core PUBLIC voxelizer_frontend viewer_third_party
                                  PRIVATE viewer_shaders PkgConfig::VOXELIZER_EGL Threads::Threads)

add_executable(viewer
    arguments.c budget.c main.c
    window/canvas.c window/files.c window/hud.c window/keyboard.c window/mouse.c window/window.c)
voxelizer_compile_settings(viewer ISO)
target_link_libraries(viewer PRIVATE viewer_core viewer_shaders PkgConfig::VOXELIZER_GLFW)
